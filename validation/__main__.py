"""Run every grid and write the page: `python -m validation`."""

import shutil
from pathlib import Path

import click

from validation.page import FOLDER, render

RESULTS = FOLDER.parent / "build" / "validation"


@click.command()
@click.option("--resume", is_flag=True, help="Keep the results so far, if ogive has not changed.")
@click.option("--workers", type=int, help="Local processes. Default: one per processor.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
def main(resume: bool, **options) -> None:
    """Run the grids in validation/grids, and write docs/validation.md."""
    if not resume:
        shutil.rmtree(RESULTS, ignore_errors=True)
    page = render(RESULTS, **options)
    Path(FOLDER.parent, "docs", "validation.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()

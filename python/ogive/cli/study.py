"""`ogive study`"""

import warnings
from pathlib import Path
from typing import Any

import click

from ogive.cli import Exit
from ogive.cli.saving import staged
from ogive.errors import OgiveWarning
from ogive.study import run_study

_MOST_ROWS_SHOWN = 200


@click.command("study")
@click.argument("grid", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for summary.csv, replicates.csv, plot.png and the results so far.",
)
@click.option("--workers", type=int, help="Local processes. Default: one per processor.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--replications", type=int, help="In place of the grid's number.")
@click.option("--retry-failed", is_flag=True, help="Run the failed replicates again.")
def command(grid: Path, out: Path, replications: int | None, **options: Any) -> None:
    """Run the simulation study in the TOML file GRID.

    Stop it at any time: the same command resumes it. The exit code is 3 if some cell has no result.

    \b
    Example:
      ogive study grid.toml --out study

    \b
    where grid.toml holds:
      recipe = "dual"
      replications = 200
      [factors]
      n_persons = [200, 500]
      n_items = [10, 20]
    """
    if replications is not None:
        options["replications"] = replications
    with warnings.catch_warnings(action="always", category=OgiveWarning):
        warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
        study = run_study(grid, out, **options)
    table = study.table
    usable = table["failed"] + table["not_converged"] < table["replications"]
    with staged(out, stale=[out / "plot.png"]) as staging:
        if table["n_used"].any():
            study.plot().savefig(staging / "plot.png", dpi=110)
    click.echo(
        table.to_string(index=False, float_format="{:.4g}".format, max_rows=_MOST_ROWS_SHOWN)
    )
    click.echo(
        f"\nRan {study.n_run:,} of {study.n_replicates:,} replicates; in all, {study.n_failed:,} "
        f"failed and {study.n_not_converged:,} did not converge. Results are in {out}."
    )
    if not usable.all():
        raise click.exceptions.Exit(Exit.NOT_CONVERGED)

"""What the three fitting commands share: their common options, and what becomes of the fit."""

import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from ogive.errors import OgiveWarning
from ogive.fit import Fit

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def comma_list(
    context: click.Context, option: click.Parameter, text: str | None
) -> list[str] | None:
    return None if text is None else [part.strip() for part in text.split(",")]


def fit_command(fit: Callable[..., Fit]) -> Callable[..., None]:
    """Adds the common options, and prints and saves the fit that the function returns.

    The function receives `id`, `items`, `na_codes`, `categories` and `threads`, ready to pass on.
    """

    @click.option("--id", help="The column that identifies persons.")
    @click.option("--items", callback=comma_list, help="The item columns, as A,B,C.")
    @click.option("--na-codes", callback=comma_list, help="Codes that mean missing, as 9,-99.")
    @click.option(
        "--categories", callback=comma_list, help="Worded answers, from lowest to highest."
    )
    @click.option("--threads", type=click.IntRange(1), help="Default: all processors.")
    @click.option(
        "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the results."
    )
    @wraps(fit)
    def command(out: Path | None, **options: Any) -> None:
        with warnings.catch_warnings(action="ignore", category=OgiveWarning):  # in the summary
            result = fit(**options)
            summary = result.summary()
            if out is not None:
                _save(result, out)
        click.echo(summary)
        if not result.converged:
            raise SystemExit(3)

    return command


def _save(fit: Fit, folder: Path) -> None:
    tables = fit.tables()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".partial") as staging:
        for name, table in tables.items():
            table.to_csv(Path(staging, f"{name}.csv"), index=False)
        if fit.has_bank:
            fit.bank.save(Path(staging, "bank.json"))
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)

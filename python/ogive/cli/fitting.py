"""What the three fitting commands share: their common options, and what becomes of the fit."""

import json
import math
import re
import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

import click
import numpy as np

import ogive
from ogive.cli import Exit
from ogive.cli.progress import elapsed_time
from ogive.cli.reading import Reader, comma_list, reading_options
from ogive.cli.saving import overwrite_option, refuse_overwriting, staged
from ogive.data.files.output import as_arrow, write_csv
from ogive.errors import OgiveWarning
from ogive.fit import Fit

_RECORD = "summary.json"
_USUAL_FILES = ("items.csv", "persons.csv", "bank.json", "report.html", _RECORD)
# Results that are not tables; each family has some of them.
_STATISTICS = (
    *("loglik", "person_sd", "person_sd_se", "mode", "n", "iterations"),
    *("model", "mean_pdd", "marker", "fit_indices", "reliability", "lr_test"),
)


def _categories(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    labels = comma_list(context, option, text) or []
    pairs = [re.fullmatch(r"(.+?)\s*=\s*(-?\d+(?:\.\d+)?)", label) for label in labels]
    coded = {pair[1]: float(pair[2]) for pair in pairs if pair}
    return (coded if len(coded) == len(labels) else labels) or None


def fit_command(fit: Callable[..., Fit]) -> Callable[..., None]:
    """Adds the common options, and prints and saves the fit that the function returns.

    The function receives `reader`, to read its files with, and `id`, `items`, `na_codes`,
    `categories` and `threads`, ready to pass on.
    """

    @click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="A folder for the tables, the bank and the report.",
    )
    @overwrite_option
    @click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
    @click.option("--items", metavar="A,B,C", callback=comma_list, help="The item columns.")
    @click.option(
        "--categories",
        metavar="LOW,HIGH",
        callback=_categories,
        help="Worded answers from lowest to highest, or with their codes: No=0,Yes=1.",
    )
    @reading_options
    @wraps(fit)
    def command(
        out: Path | None, overwrite: bool, as_json: bool, reader: Reader, **options: Any
    ) -> None:
        if out is not None:
            refuse_overwriting(_earlier_results(out), overwrite)
        # The summary repeats every warning.
        with (
            warnings.catch_warnings(action="ignore", category=OgiveWarning),
            elapsed_time("Fitting"),
        ):
            result = fit(reader=reader, id=reader.roles.id, **options)
            if out is not None:
                _save(result, out, overwrite)
            text = _as_json(result) if as_json else result.summary()
        click.echo(text)
        if not result.converged:
            click.echo("Error: The fit did not converge, so there is no bank.", err=True)
            raise SystemExit(Exit.NOT_CONVERGED)

    return command


def _earlier_results(folder: Path) -> list[Path]:
    """The usual files, and any others that an earlier run recorded as its own."""
    try:
        recorded = list(json.loads((folder / _RECORD).read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        recorded = []
    present = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in present if path.name in (*_USUAL_FILES, *recorded))


def _save(fit: Fit, folder: Path, overwrite: bool) -> None:
    earlier = _earlier_results(folder)
    with staged(folder, stale=earlier) as staging:
        for name, table in fit.tables().items():
            with (staging / f"{name}.csv").open("wb") as file:
                write_csv(table, file)
        if fit.has_bank:
            fit.bank.save(staging / "bank.json")
        fit.report(staging / "report.html")
        names = sorted(file.name for file in staging.iterdir())
        record = json.dumps(_record(fit) | {"files": names}, indent=2)
        (staging / _RECORD).write_text(record + "\n")
        refuse_overwriting({*earlier, *(folder / name for name in names)}, overwrite)


def _record(fit: Fit) -> dict[str, Any]:
    statistics = {name: getattr(fit, name) for name in _STATISTICS if hasattr(fit, name)}
    facts = {section.title: section.facts for section in fit.sections() if section.facts}
    return {
        "version": ogive.__version__,
        "title": fit.title,
        "converged": fit.converged,
        "failure": fit.failure,
        "attention": fit.attention,
        "notes": fit.notes,
        "facts": facts,
        **_plain(statistics),
    }


def _as_json(fit: Fit) -> str:
    tables = {name: _plain(as_arrow(table).to_pylist()) for name, table in fit.tables().items()}
    return json.dumps(_record(fit) | tables, default=str)


def _plain(value: Any) -> Any:
    """With null for numbers that JSON lacks."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, Mapping):
        return {str(name): _plain(entry) for name, entry in value.items()}
    return value

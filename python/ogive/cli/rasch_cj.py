"""`ogive rasch-cj`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ogive.cli.fitting import fit_command
from ogive.cli.reading import FILE, Reader, comma_list
from ogive.data.files.judgements import SharedName
from ogive.errors import InputError, quoted
from ogive.fit import Fit
from ogive.rasch_cj.fit import DIRECTIONS, OBJECTS, UNIT_ESTIMATORS, fit_rasch_cj

_COMPARISON_COLUMNS = ("object_a", "object_b", "winner", "threshold_a", "threshold_b")
_RANKING_COLUMNS = ("ranking", "item", "rank", "threshold")
_SHARED_COLUMNS = ("judge", "count")


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    owners = {
        "comparisons": _COMPARISON_COLUMNS,
        "rankings": _RANKING_COLUMNS,
        "judgements": _SHARED_COLUMNS,
    }
    for owner, roles in reversed(owners.items()):
        for role in reversed(roles):
            flag = f"--{role.replace('_', '-')}"
            click.option(flag, metavar="COLUMN", help=f"Of the {owner}. Default: {role}.")(command)
    return command


def _places(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is None or text == "all":
        return True if text else None
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise click.BadParameter(f"{text!r} is neither a number of places from 1 nor 'all'.")
    return int(text)


@click.command("rasch-cj", context_settings={"show_default": True})
@click.argument("files", metavar="[FILE]...", type=FILE, nargs=-1)
@click.option("--comparisons", type=FILE, help="Columns object_a, object_b and winner.")
@click.option("--rankings", type=FILE, help="Columns ranking, item and rank.")
@click.option("--objects", type=click.Choice(OBJECTS), default="items", help="What was judged.")
@click.option("--anchors", type=FILE, help="A bank.json, or a table of item, k and tau.")
@click.option("--tests", metavar="A,B", callback=comma_list, help="Names for the FILEs.")
@click.option("--units", metavar="FRAME=1", multiple=True, help="Fix a frame's unit. Repeatable.")
@click.option(
    "--unit-estimator",
    type=click.Choice(UNIT_ESTIMATORS),
    default="corrected",
    help="joint is the published estimator.",
)
@click.option(
    "--winner-is",
    type=click.Choice(DIRECTIONS),
    default="higher",
    help="Where winners and first ranks lie on the scale.",
)
@click.option(
    "--top-k",
    metavar="K|all",
    callback=_places,
    help="Rankings order only the top K. With all they are ballots, which list only their choices.",
)
@click.option("--prior-sd", type=float, help="A normal prior that makes every location finite.")
@click.option("--maxit", type=click.IntRange(1), default=200, metavar="N")
@click.option("--tol", type=float, default=1e-8)
@click.option("--exact/--sampled", default=None, help="Standard errors. Default: by size.")
@_column_options
@fit_command
def command(
    files: tuple[Path, ...],
    comparisons: Path | None,
    rankings: Path | None,
    anchors: Path | None,
    tests: list[str] | None,
    units: tuple[str, ...],
    reader: Reader,
    **options: Any,
) -> Fit:
    """Put items, or persons, on one Rasch scale from responses, comparisons and rankings.

    Each FILE is a test, with a row per person and a column per item. The first sets the unit.

    \b
    Calibrate items from answers and from judgements of their difficulty:
      ogive rasch-cj responses.csv --comparisons comparisons.csv --out items

    \b
    Then measure pupils from their answers and from comparisons of their work:
      ogive rasch-cj pupils.csv --id pupil --objects persons \\
        --anchors items/bank.json --comparisons essays.csv --out pupils
    """
    given = {role: options.pop(role) for role in _SHARED_COLUMNS}
    shared = {role: SharedName(name) for role, name in given.items() if name is not None}
    paired = {role: options.pop(role) for role in _COMPARISON_COLUMNS} | shared
    ranked = {role: options.pop(role) for role in _RANKING_COLUMNS} | shared
    judgements = (
        None if comparisons is None else reader.comparisons(comparisons, **paired),
        None if rankings is None else reader.rankings(rankings, **ranked),
    )
    for role, name in shared.items():
        if name != role and not name.was_found:
            raise InputError(f"No judgement file has a column '{name}'. Correct --{role}.")
        options[role] = role
    return fit_rasch_cj(
        _responses(files, tests, reader),
        *judgements,
        anchors=reader.anchors(anchors),
        units=dict(map(_fixed_unit, units)),
        **options,
    )


def _fixed_unit(text: str) -> tuple[str, float]:
    match = re.fullmatch(r"(.+)=\s*(\d*\.?\d+)", text)
    return (match[1], float(match[2])) if match else (text, 1)


def _responses(files: tuple[Path, ...], names: list[str] | None, reader: Reader) -> object:
    if names is None and len(files) < 2:
        return reader.responses(files[0]) if files else None
    names = names or [file.stem for file in files]
    if len(set(names)) != len(files) or len(names) != len(files):
        raise InputError(f"The tests are named {quoted(names)}. Give each FILE its own in --tests.")
    return {name: reader.responses(file) for name, file in zip(names, files, strict=True)}

"""A grid, read and checked before any work starts."""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ogive.errors import InputError, quoted
from ogive.options import seed_value, whole_number
from ogive.study.recipe import LEADING, REQUIRED, Recipe, read_recipe

GridLike: TypeAlias = Mapping[str, Any] | str | PathLike[str] | None

MOST_CELLS = 100_000
MOST_REPLICATES = 10_000_000
_FIELDS = (*LEADING, "factors", "cells", "fixed", "replications", "seed")
# The result tables' own columns.
_SUMMARY_COLUMNS = ("measure", "statistic", "value", "mc_se", "n_used")
RESERVED = (
    *_SUMMARY_COLUMNS,
    "replications",
    "failed",
    "not_converged",
    "replicate",
    "status",
    "message",
)


@dataclass(frozen=True)
class Cell:
    """`key` names the cell however it was written: in any order, with or without defaults."""

    settings: dict[str, Any]
    key: str


@dataclass(frozen=True)
class Grid:
    recipe: Recipe
    factors: list[str]
    cells: list[Cell]
    replications: int
    seed: int


def read_grid(grid: GridLike, overrides: Mapping[str, Any]) -> Grid:
    folder = Path()
    if isinstance(grid, str | PathLike):
        folder, grid = Path(grid).parent, _read_toml(Path(grid))
    fields = _mapping("The grid", grid) | dict(overrides)
    _refuse_unknown(fields, _FIELDS, "A grid has no field")
    if "replications" not in fields:
        raise InputError("The grid lacks replications. Give the number for each cell.")
    replications = whole_number("replications", fields["replications"], 1, MOST_REPLICATES)
    seed = seed_value(fields.get("seed", 0))
    recipe = read_recipe({role: fields[role] for role in LEADING if role in fields}, folder)

    crossed = {
        name: _levels(name, levels)
        for name, levels in _mapping("factors", fields.get("factors")).items()
    }
    rows = _rows(fields.get("cells"))
    fixed = {k: _plain(k, v) for k, v in _mapping("fixed", fields.get("fixed")).items()}
    listed = list(dict.fromkeys(name for row in rows for name in row))
    if twice := [name for name in crossed if name in fixed or name in listed]:
        raise InputError(f"{quoted(twice)} is a factor, and is also in fixed or cells. Keep one.")
    factors = [*listed, *crossed]
    if not recipe.takes_any:
        _refuse_unknown([*factors, *fixed], recipe.defaults, "The recipe has no factor")
    if taken := [name for name in factors if name in RESERVED]:
        raise InputError(f"The results have their own column {quoted(taken)}. Rename the factor.")
    count = len(rows) * math.prod(map(len, crossed.values()))
    if count > MOST_CELLS or count * replications > MOST_REPLICATES:
        raise InputError(
            f"The grid has {count:,} cells and {count * replications:,} replicates; the limits are "
            f"{MOST_CELLS:,} and {MOST_REPLICATES:,}. Split it into several studies."
        )

    cells: dict[str, Cell] = {}
    for row, levels in product(rows, product(*crossed.values())):
        cell = _cell(recipe, fixed | row | dict(zip(crossed, levels, strict=True)), factors)
        if cells.setdefault(cell.key, cell) is not cell:
            raise InputError(f"{_place(cell.settings, factors)} occurs twice. List it once.")
    return Grid(recipe, factors, list(cells.values()), replications, seed)


def _read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} could not be read as a UTF-8 TOML file: {error}.") from error


def _mapping(name: str, value: Any) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise InputError(f"{name} is {value!r}. Give a mapping by name.")
    return dict(value)


def _refuse_unknown(names: Iterable[str], known: Collection[str], lead: str) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(name, list(known), 1)
            guess = f" Did you mean '{close[0]}'?" if close else ""
            raise InputError(f"{lead} '{name}'.{guess} It has {quoted(known, 40) or 'none'}.")


def _levels(name: str, levels: Any) -> list[Any]:
    plain = _plain(name, levels)
    if plain == []:
        raise InputError(f"The factor '{name}' has no levels. Give at least one.")
    return plain if isinstance(plain, list) else [plain]


def _rows(cells: Any) -> list[dict[str, Any]]:
    if cells is None:
        return [{}]
    rows = cells.to_dict("records") if isinstance(cells, pd.DataFrame) else cells
    if not isinstance(rows, list | tuple) or not rows:
        raise InputError("cells must list at least one mapping from settings to values.")
    return [{k: _plain(k, v) for k, v in _mapping("A cell", row).items()} for row in rows]


def _plain(name: str, value: Any) -> Any:
    """Only what JSON holds can name a cell in the same way in every run."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, range) and value[MOST_CELLS:]:
        raise InputError(f"'{name}' is {value!r}, which is past the limits of a grid. Shorten it.")
    if isinstance(value, list | tuple | range):
        return [_plain(name, part) for part in value]
    if isinstance(value, Mapping):
        return {key: _plain(name, part) for key, part in _mapping(name, value).items()}
    if value is None or (isinstance(value, str | int | float) and value == value):
        return value
    raise InputError(
        f"'{name}' has the value {value!r}. Use numbers, text, true or false, or lists of these."
    )


def _canonical(value: Any) -> str:
    """1 and 1.0 are one level."""

    def whole(text: str) -> float:
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.dumps(json.loads(json.dumps(value), parse_float=whole), sort_keys=True)


def _is_default(value: Any, default: Any) -> bool:
    try:
        return _canonical(value) == _canonical(default)
    except TypeError:
        return False


def _cell(recipe: Recipe, settings: dict[str, Any], factors: list[str]) -> Cell:
    defaults = recipe.defaults
    if lacking := [k for k, own in defaults.items() if own is REQUIRED and k not in settings]:
        raise InputError(f"The recipe needs {quoted(lacking)}. Give it in factors or fixed.")
    try:
        recipe.check(settings)
    except (ValueError, TypeError, AssertionError) as error:
        raise InputError(f"{_place(settings, factors)} is impossible: {error}") from error

    def is_default(name: str) -> bool:
        steps = [own for own in recipe.steps.values() if own.takes_any or name in own.defaults]
        return all(_is_default(settings[name], own.defaults.get(name, REQUIRED)) for own in steps)

    return Cell(settings, _canonical({k: v for k, v in settings.items() if not is_default(k)}))


def _place(settings: Mapping[str, Any], factors: list[str]) -> str:
    levels = ", ".join(f"{name}={settings[name]!r}" for name in factors if name in settings)
    return f"The cell {levels}" if levels else "The grid's cell"

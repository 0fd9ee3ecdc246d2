"""A summary's sections, formatted for a reader."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ogive.summary import Section, figure

# A table that starts with one of these columns has a row for each, and can be long.
_LISTED = ("item", "person", "judge")
_HEADINGS = {
    "se": "SE",
    "sd": "SD",
    "idd": "IDD",
    "df": "df",
    "m": "m",
    "n": "n",
    "n_right": "n right",
    "p": "p",
    "p_adj": "p (Holm)",
    "lower": "95% lower",
    "upper": "95% upper",
    "mean_se": "SE of mean",
    "sd_se": "SE of SD",
    "se_unit": "SE of unit",
    "se_shift": "SE of shift",
    "se_clustered": "SE (clustered)",
}
_SMALLEST_P = 0.001


@dataclass(frozen=True)
class Block:
    """A section with every cell as text."""

    title: str
    facts: dict[str, str]
    headings: list[str]
    is_number: list[bool]
    rows: list[tuple[str, ...]]
    hidden_rows: int
    is_listing: bool


def as_block(section: Section, most_rows: int) -> Block:
    table = section.table if section.table is not None and len(section.table) else pd.DataFrame()
    shown = table.head(most_rows)
    columns = [[_cell(str(name), value) for value in own.tolist()] for name, own in shown.items()]
    return Block(
        section.title,
        section.facts,
        [_heading(str(name)) for name in table.columns],
        [dtype.kind in "iuf" for dtype in table.dtypes],
        list(zip(*columns, strict=True)),
        len(table) - len(shown),
        any(name in _LISTED for name in table.columns[:1]),
    )


def _heading(name: str) -> str:
    if name.startswith("location_"):
        return f"Location in {name.removeprefix('location_')}"
    return _HEADINGS.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column in _LISTED or not isinstance(value, int | float):
        return str(value)
    if isinstance(value, int) or column == "threshold":
        return f"{value:,g}" if isinstance(value, float) else f"{value:,}"
    if column in ("p", "p_adj") and value < _SMALLEST_P:
        return f"< {_SMALLEST_P}"
    return (figure(value) if math.isfinite(value) else f"{value}".replace("inf", "∞")).replace(
        "-", "−"
    )

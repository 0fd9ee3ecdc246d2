"""A study's statistics by factor."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ogive.errors import InputError
from ogive.options import one_of
from ogive.plotting.canvas import NotebookFigure

_MOST_PANELS = 36
_MOST_IN_LEGEND = 24
_TARGETS = {"bias": 0, "coverage": 0.95}


def plot_by_factor(
    table: pd.DataFrame,
    factors: list[str],
    by: str | None,
    measure: str | Sequence[str] | None,
    statistic: str | Sequence[str] | None,
) -> Figure:
    """Each combination of the other factors is a line."""
    varying = [name for name in factors if table[name].nunique(dropna=False) > 1]
    by = next(iter(varying or factors), "replications") if by is None else one_of("by", by, factors)
    table = table[table["n_used"] > 0]
    if table.empty:
        raise InputError("No replicate gave a result, so there is nothing to plot.")
    for column, wanted in (("measure", measure), ("statistic", statistic)):
        if wanted is not None and len(wanted):
            names = [wanted] if isinstance(wanted, str) else wanted
            known = list(table[column].unique())
            table = table[table[column].isin([one_of(column, name, known) for name in names])]

    panels = list(table.groupby(["measure", "statistic"], sort=False))
    shown = panels[:_MOST_PANELS]
    columns = min(len(shown), 3 if len(shown) <= 9 else 4)
    rows = -(-len(shown) // columns)
    figure = NotebookFigure(figsize=(3.4 * columns + 1.5, 2.6 * rows + 0.6), layout="constrained")
    others = [name for name in varying if name != by]
    labels = _texts(table[by])
    is_numeric = table[by].dtype.kind in "iuf" and table[by].notna().all()
    levels = list(labels.unique())
    table = table.assign(
        _x=table[by] if is_numeric else labels.map(levels.index),
        _line=[", ".join(f"{k}={row[k]}" for k in others) for row in table.to_dict("records")],
    )
    colours = {line: f"C{k % 10}" for k, line in enumerate(table["_line"].unique())}
    handles: dict[str, Any] = {}
    for k, ((name, kind), panel) in enumerate(shown):
        axes = figure.add_subplot(rows, columns, k + 1)
        for line, own in table.loc[panel.index].sort_values("_x").groupby("_line", sort=False):
            style = ("o-", "s--", "^:")[list(colours).index(line) // 10 % 3]
            handles[str(line)] = axes.errorbar(
                own["_x"], own["value"], 2 * own["mc_se"], fmt=style, color=colours[line], ms=4
            )
        if kind in _TARGETS:
            axes.axhline(_TARGETS[str(kind)], color="grey", linewidth=0.8, zorder=0)
        if not is_numeric:
            axes.set_xticks(range(len(levels)), levels, parse_math=False)
        axes.set_title(f"{name}: {kind}", fontsize="medium", parse_math=False)
        axes.set_xlabel(by, parse_math=False)
    if 1 < len(handles) <= _MOST_IN_LEGEND:
        legend = figure.legend(
            handles.values(), handles, loc="outside lower center", ncols=min(columns, 2)
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    if len(panels) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(panels)} statistics")
    return figure


def _texts(column: "pd.Series[Any]") -> "pd.Series[str]":
    return pd.Series([str(level) for level in column], column.index)

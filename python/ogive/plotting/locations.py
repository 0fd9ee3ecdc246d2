"""Plots of where items and persons lie on the scale."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ogive import _core
from ogive.errors import InputError
from ogive.plotting import canvas
from ogive.plotting.canvas import BLUE, FAINT, GREY, INK, ORANGE, RED, Numbers
from ogive.report.prose import MISFIT

_MOST_ROWS = 60
_SAMPLED_ROWS = 30
_MOST_CHOSEN = 300
_MOST_INTERVALS = 150
_BINS = 28
_LINE_LETTERS = 66


def finite(values: Any) -> Numbers:
    numbers: Numbers = np.asarray(values, dtype=float)
    return np.compress(np.isfinite(numbers), numbers)


def item_person_map(
    persons: pd.DataFrame, items: pd.DataFrame, unit: str, meaning: str, figure: Figure
) -> str:
    """`meaning` is a sentence on what it means for a person to be level with an item."""
    items = items[np.isfinite(items["location"])].sort_values("location", kind="stable")
    measures = finite(persons["location"])
    edges = np.histogram_bin_edges(np.concatenate([measures, items["location"]]), _BINS)
    bins = np.digitize(items["location"], edges[1:-1])
    names = pd.Series(canvas.labels(items["item"], 26), dtype=object)
    lines = {place: ",  ".join(own) for place, own in names.groupby(bins)}
    letters = max(map(len, lines.values()), default=0)
    widths = (3, 2) if letters < _LINE_LETTERS / 2 else (2, 3)
    left, right = canvas.panels(figure, 2, 2, 4.8, sharey=True, width_ratios=widths)
    _histogram(left, measures, edges, BLUE, "Persons")
    left.invert_xaxis()
    left.set_ylabel(f"Location ({unit})")
    if letters > _LINE_LETTERS:
        _histogram(right, items["location"], edges, ORANGE, "Items")
    else:
        canvas.title(right, f"Items ({len(items):,})")
        right.set_xticks([])
        right.spines["bottom"].set_visible(False)
        for place, line in lines.items():
            middle = edges[place : place + 2].mean()
            right.text(0.055, middle, line, va="center", fontsize=8.5, in_layout=False)
            canvas.dots(right, [0.02], [middle], ORANGE, marker="s")
        right.set_xlim(0, 1)
    return f"Persons and items on one scale; dashed lines mark means. {meaning}"


def _histogram(axes: Axes, values: Any, edges: Numbers, color: str, name: str) -> None:
    counts, _ = np.histogram(values, edges)
    axes.barh(edges[:-1], counts, 0.9 * np.diff(edges), align="edge", color=color, alpha=0.85)
    if len(values):
        axes.axhline(np.mean(values), color=INK, linewidth=0.8, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlabel(f"Number of {name.lower()}")
    canvas.title(axes, f"{name} ({len(values):,})")


def _rows(
    table: pd.DataFrame, column: str, wanted: Any, most: int = _SAMPLED_ROWS
) -> tuple[pd.DataFrame, str]:
    """The rows asked for, or some from all over the scale, lowest first; and a caption's end."""
    table = table[np.isfinite(table["location"])]
    if table.empty:
        raise InputError(f"No {column} has a finite location, so there is nothing to draw.")
    if wanted is not None:
        table = table.iloc[canvas.chosen(f"{column}s", wanted, list(table[column]), _MOST_CHOSEN)]
    if wanted is not None or len(table) <= _MOST_ROWS:
        most = len(table)
    rows = table.iloc[canvas.evenly(table["location"], most)]
    return rows, canvas.share_shown(len(rows), len(table), f"{column}s")


def _labelled_rows(figure: Figure, names: Any, unit: str) -> Axes:
    (axes,) = canvas.panels(figure, height=0.7 + max(0.165 * len(names), 1.2))
    axes.set_yticks(range(len(names)), canvas.labels(names, 40), fontsize=8.5)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(-0.7, len(names) - 0.3)
    axes.grid(axis="y", color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.set_xlabel(f"Location ({unit})")
    return axes


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """Adds 95% normal intervals, from `se_total` where the table has it."""
    margin = _core.Z_95 * table["se_total" if "se_total" in table else "se"]
    return table.assign(lower=table["location"] - margin, upper=table["location"] + margin)


def _labelled_intervals(figure: Figure, rows: pd.DataFrame, column: str, unit: str) -> None:
    axes = _labelled_rows(figure, rows[column], unit)
    axes.hlines(range(len(rows)), rows["lower"], rows["upper"], color=BLUE, linewidth=1.4)
    canvas.dots(axes, rows["location"], range(len(rows)), INK, markersize=4.5)


def item_map(table: pd.DataFrame, unit: str, figure: Figure, items: Any = None) -> str:
    rows, shown = _rows(table, "item", items)
    _labelled_intervals(figure, rows, "item", unit)
    return f"Each item's location with its 95% interval, highest at the top.{shown}"


def person_intervals(table: pd.DataFrame, unit: str, figure: Figure, persons: Any = None) -> str:
    """Persons are named only if they were asked for."""
    rows, shown = _rows(table, "person", persons, _MOST_INTERVALS)
    if persons is not None:
        _labelled_intervals(figure, rows, "person", unit)
    else:
        (axes,) = canvas.panels(figure, height=3.2)
        ranks = np.linspace(0, 100, len(rows))
        axes.vlines(ranks, rows["lower"], rows["upper"], color=BLUE, linewidth=1.3, alpha=0.7)
        canvas.dots(axes, ranks, rows["location"], INK, markersize=3, alpha=1)
        axes.set(xlabel="Persons, by percentile of location", ylabel=f"Location ({unit})")
    return f"Each person's location with its 95% interval.{shown}"


def threshold_map(
    table: pd.DataFrame, thresholds: pd.DataFrame, unit: str, figure: Figure, items: Any = None
) -> str:
    """`table` has item, location and disordered; `thresholds` has item, k and threshold."""
    rows, shown = _rows(table, "item", items)
    axes = _labelled_rows(figure, rows["item"], unit)
    steps = thresholds.assign(row=pd.Index(rows["item"]).get_indexer(pd.Index(thresholds["item"])))
    steps = steps[(steps["row"] >= 0) & np.isfinite(steps["threshold"])]
    spans = steps.groupby("row")["threshold"].agg(["min", "max"])
    axes.hlines(spans.index, spans["min"], spans["max"], color=GREY, linewidth=1)
    for number, own in steps.groupby("k"):
        k = int(str(number))
        shape = "osD^v"[(k - 1) % 5]
        name = f"Threshold {k}"
        canvas.dots(
            axes, own["threshold"], own["row"], canvas.colour(k - 1), marker=shape, label=name
        )
    for tick, disordered in zip(axes.get_yticklabels(), rows["disordered"], strict=True):
        if disordered:
            tick.set(color=RED, fontweight="bold")
    canvas.legend(axes)
    marked = " Items in bold red have disordered thresholds." if rows["disordered"].any() else ""
    return f"An item's first threshold parts its lowest two categories, and so on.{marked}{shown}"


def mean_squares(table: pd.DataFrame, column: str, x: str, x_label: str, figure: Figure) -> str:
    """Infit and outfit against the column `x`; `column` names the items or judges."""
    grid = canvas.panels(figure, 2, 2, 3.0)
    for axes, statistic in zip(grid, ("infit", "outfit"), strict=True):
        own = table[np.isfinite(table[statistic]) & np.isfinite(table[x])]
        high = own[own[statistic] > MISFIT].sort_values(statistic, ascending=False)
        usual = own[own[statistic] <= MISFIT]
        usual = usual.iloc[canvas.evenly(usual[statistic], canvas.MOST_POINTS)]
        high = high.head(canvas.MOST_POINTS)
        axes.axhline(1, color=GREY, linewidth=0.8)
        axes.axhline(MISFIT, color=RED, linewidth=0.8, linestyle="--")
        canvas.dots(axes, usual[x], usual[statistic])
        canvas.dots(axes, high[x], high[statistic], RED, marker="D")
        axes.update_datalim([(own[x].min(), 0.45), (own[x].max(), 1.6)])
        named = high if len(own) > canvas.MOST_LABELS else pd.concat([high, usual])
        canvas.name_points(axes, named[column], named[x], named[statistic])
        axes.set(xlabel=x_label, ylabel=f"{statistic.capitalize()} mean square")
    return (
        f"A point per {column}. The model expects mean squares near 1; those above the dashed line "
        f"at {MISFIT} are noisier than that, though they vary much by chance with few observations."
    ) + (" Short tests pull them below 1." if column == "item" else "")

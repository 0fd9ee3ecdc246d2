"""Item curves and information. The core computes both; this only draws them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ogive import _core
from ogive.bank import Bank
from ogive.data.responses import Responses
from ogive.errors import InputError
from ogive.plotting import canvas
from ogive.plotting.canvas import BLUE, GREY, INK, ORANGE, Numbers, Plot, label
from ogive.plotting.locations import finite
from ogive.scoring_arguments import score_options

_COLUMNS = 4
_MOST_CURVES = 12
_MOST_CHOSEN = 60
_GRID_POINTS = 121
_FEWEST_ANSWERS = 5

# Takes item names, each person's band or −1, and the number of bands. Gives the counts and the mean
# scores, with a row per item and a column per band.
Observe = Callable[[list[str], NDArray[np.int32], int], tuple[Numbers, Numbers]]


@dataclass(frozen=True)
class TestView:
    """A test's items (item, location, perhaps infit) and its persons (location, se)."""

    bank: Bank
    items: pd.DataFrame
    persons: pd.DataFrame
    observe: Observe
    name: str | None = None

    def curves(self, item: str, grid: Numbers) -> dict[str, Any]:
        (index,) = self.bank._core.match([item])
        return dict(self.bank._core.curves(index, grid, score_options(test=self.name)))


def plots(
    tests: Callable[[], Sequence[TestView]],
    unit: str,
    score: str,
    remark: str,
    obstacle: str | None,
) -> dict[str, Plot]:
    """`tests` is called only when a plot is drawn, since a fit may have no bank."""
    return {
        "curves": Plot(
            "Item curves",
            lambda figure, items=None: _item_curves(tests(), unit, score, figure, items),
            obstacle,
        ),
        "information": Plot(
            "Information and standard error",
            lambda figure: _information(tests(), unit, remark, figure),
            obstacle,
        ),
    }


def observer(bank: Bank, data: Responses, threads: int, test: str | None = None) -> Observe:
    def observe(names: list[str], bands: NDArray[np.int32], count: int) -> Any:
        columns = pd.Index(data.items).get_indexer(pd.Index(names))
        return _core.plots.observed_scores(
            bank._core,
            data.core,
            bank._core.match(names),
            columns,
            bands,
            count,
            score_options(test=test),
            threads,
        )

    return observe


def bands_of(persons: pd.DataFrame) -> tuple[NDArray[np.int32], Numbers]:
    """Up to ten bands of about equal size, and their mean locations. Ties share a band.

    Extreme persons are left out, as their scores are at an end by definition.
    """
    locations = persons["location"].to_numpy()
    used = np.isfinite(locations) & ~np.asarray(persons.get("extreme", False))
    bands = np.full(len(locations), -1, np.int32)
    if not used.any():
        return bands, np.empty(0)
    cuts = _cuts(np.sort(locations[used]))
    _, bands[used] = np.unique(np.digitize(locations[used], cuts), return_inverse=True)
    return bands, np.bincount(bands[used], locations[used]) / np.bincount(bands[used])


def _cuts(ordered: Numbers) -> Numbers:
    """The widest gap near each quantile.

    In a short test locations cluster by raw score. A cut inside a cluster would sort persons by
    which items they got right, and scatter the points wildly, so such cuts are dropped.
    """
    count = int(np.clip(len(ordered) // 40, 3, 10))
    gaps = np.diff(ordered, prepend=ordered[0])
    ends = ((np.arange(count) + 0.5) / count * len(ordered)).astype(int)
    places = np.array([low + gaps[low : high + 1].argmax() for low, high in pairwise(ends)])
    widest = gaps[places].max()
    is_clustered = widest > 0.1 * ordered.std()
    cuts: Numbers = ordered[places[gaps[places] >= 0.3 * widest * is_clustered]]
    return cuts


def _grid(tests: Sequence[TestView]) -> Numbers:
    """Over nearly all persons and the bulk of the items."""
    ends = [
        np.quantile(values, (share, 1 - share))
        for test in tests
        for table, share in ((test.persons, 0.001), (test.items, 0.1))
        if len(values := finite(table["location"]))
    ]
    return np.linspace(np.min(ends) - 0.5, np.max(ends) + 0.5, _GRID_POINTS)


def _items_to_draw(tests: Sequence[TestView], wanted: Any) -> tuple[pd.DataFrame, str]:
    """Rows of item and test, and a caption's end."""
    listed = pd.concat(
        [test.items.assign(test=k) for k, test in enumerate(tests)], ignore_index=True
    )
    if wanted is not None:
        places = canvas.chosen("items", wanted, list(listed["item"]), _MOST_CHOSEN)
        names = listed["item"].iloc[places].unique()
        return pd.concat([listed[listed["item"] == name] for name in names]), ""
    if len(listed) <= _MOST_CURVES:
        return listed, ""
    worst = listed.nlargest(_COLUMNS, "infit") if "infit" in listed else listed.iloc[:0]
    rest = listed.drop(worst.index)
    spread = rest.iloc[canvas.evenly(rest["location"].fillna(0), _MOST_CURVES - len(worst))]
    if worst.empty:
        return spread, canvas.share_shown(len(spread), len(listed), "items")
    return pd.concat([spread, worst]), (
        f" Of the {len(listed):,} items, the first rows show {len(spread)} from across the scale, "
        f"and the last row the {len(worst)} with the highest infit."
    )


def _item_curves(
    tests: Sequence[TestView], unit: str, score: str, figure: Figure, items: Any
) -> str:
    rows, shown = _items_to_draw(tests, items)
    columns = 3 if len(rows) in (5, 6, 9) else _COLUMNS
    height = 1.75 if len(rows) > 4 else 2.6
    grid = canvas.panels(figure, len(rows), columns, height, sharex=True, sharey=True)
    several = len(tests) > 1
    names = canvas.labels(rows["item"], 13 if several else 24)
    rows = rows.assign(panel=range(len(rows)))
    locations = _grid(tests)
    for number, own in rows.groupby("test"):
        test = tests[int(str(number))]
        for item, panel in zip(own["item"], own["panel"], strict=True):
            axes, curves = grid[panel], test.curves(item, locations)
            axes.plot(locations, curves["expected_score"], color=BLUE, linewidth=1.6)
            axes.update_datalim([(locations[0], score) for score in curves["scores"]])
            canvas.title(axes, names[panel] + (f" ({label(test.name, 9)})" if several else ""))
        bands, centres = bands_of(test.persons)
        counts, means = test.observe(list(own["item"]), bands, len(centres))
        for panel, count, mean in zip(own["panel"], counts, means, strict=True):
            enough = count >= _FEWEST_ANSWERS
            canvas.dots(grid[panel], centres[enough], mean[enough], INK, markersize=4.5)
    grid[0].set_xlim(locations[0], locations[-1])
    grid[0].xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    grid[0].yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    figure.supxlabel(f"Person location ({unit})", fontsize=10)
    figure.supylabel(score, fontsize=10)
    points = (
        " Points are the observed means in bands of persons. Each item helps to place those "
        "persons, so in a short test the points run more steeply than the line even if it fits."
    )
    return f"Lines show the model.{points}{shown}"


def _information(tests: Sequence[TestView], unit: str, remark: str, figure: Figure) -> str:
    """`remark` is a sentence on how the persons' standard errors relate to the line."""
    left, right = canvas.panels(figure, 2, 2, 3.0, sharex=True)
    locations = _grid(tests)
    highest = 0.0
    for number, test in enumerate(tests):
        total = np.zeros(len(locations))
        for item in test.items["item"]:
            total += test.curves(item, locations)["information"]
        if not total.any():
            raise InputError("The items give no information where the persons are.")
        color = canvas.colour(number)
        error = 1 / np.sqrt(np.where(total > 0, total, np.nan))
        name = label(test.name) if len(tests) > 1 else None
        left.plot(locations, total, color=color, label=name)
        right.plot(locations, error, color=color)
        # Persons with one raw score share a point, which need not be drawn twice.
        points = test.persons[["location", "se"]]
        points = points.iloc[canvas.evenly(points["location"], canvas.MOST_POINTS // len(tests))]
        points = points.round(3).drop_duplicates()
        dot_colour = ORANGE if len(tests) == 1 else color
        canvas.dots(right, points["location"], points["se"], dot_colour, zorder=1)
        highest = max(highest, 2 * np.nanmin(error), 1.15 * finite(points["se"]).max(initial=0))
    left.set(xlabel=f"Location ({unit})", ylabel="Test information")
    left.set_ylim(0, 1.08 * left.dataLim.y1)
    right.set(xlabel=f"Location ({unit})", ylabel="Standard error", ylim=(0, highest))
    right.set_xlim(locations[0], locations[-1])
    for axes in (left, right):
        axes.grid(color=GREY, alpha=0.15)
    canvas.legend(left)
    return (
        "Lines show the information from answering every item, and the standard error that it "
        f"implies. Points are persons' own standard errors. {remark}"
    )

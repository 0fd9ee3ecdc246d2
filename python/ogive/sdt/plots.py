"""The plots of a signal detection fit, with Figures 2 to 5 of Bradley and Massof (2019)."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ogive.errors import InputError
from ogive.plotting import canvas, curves, locations
from ogive.plotting.canvas import Plot, label
from ogive.sdt.analyses import _numbered, rasch_comparison
from ogive.sdt.result import SdtFit

_UNIT = "d′"
_MOST_PANELS = 12
_MOST_STEPS = 400


def plots(fit: SdtFit) -> dict[str, Plot]:
    no_bank = None if fit.converged else "the fit did not converge"
    meaning = "A person level with an item answers it at chance, and does better on those below."
    remark = "They lie above the line for persons who left items out."
    return {
        "map": Plot(
            "Item-person map",
            partial(locations.item_person_map, fit.persons, fit.items, _UNIT, meaning),
        ),
        "items": Plot("Item map", partial(locations.item_map, fit.items, _UNIT)),
        "item_fit": Plot(
            "Item fit",
            partial(locations.mean_squares, fit.items, "item", "location", f"Location ({_UNIT})"),
        ),
        **curves.plots(lambda: [_view(fit)], _UNIT, "Proportion right", remark, no_bank),
        "precision": Plot("Precision of items and persons", partial(_precision, fit)),
        "distributions": Plot(
            "Distributions of person locations", partial(_distributions, fit), in_report=False
        ),
        "rasch": Plot("Rasch against d′ locations", partial(_rasch, fit), in_report=False),
    }


def _view(fit: SdtFit) -> curves.TestView:
    def observe(names: list[str], bands: Any, count: int) -> Any:
        rows = fit.bank._core.match(names)
        return tuple(matrix[rows] for matrix in fit._core.observed(bands, count))

    return curves.TestView(fit.bank, fit.items[fit.items["location"].notna()], fit.persons, observe)


def _task_fits(tasks: Any) -> dict[str, SdtFit]:
    if tasks is None:
        return {}
    if not isinstance(tasks, Mapping) or not all(isinstance(own, SdtFit) for own in tasks.values()):
        raise InputError("tasks must map names to fits. Make it with ogive.sdt.fit_tasks.")
    if len(tasks) > _MOST_PANELS:
        raise InputError(f"There are {len(tasks)} tasks. Plot at most {_MOST_PANELS} at a time.")
    return {label(name): own for name, own in tasks.items()}


def _precision(fit: SdtFit, figure: Figure, tasks: Any = None) -> str:
    left, right = canvas.panels(figure, 2, 2, 3.2)
    fits = _task_fits(tasks)
    sets = {name: own.items for name, own in fits.items()} or {
        f"m = {m}": own for m, own in fit.items.groupby("m")
    }
    for number, (name, items) in enumerate(sets.items()):
        items = items[~items["anchored"]]
        items = items.iloc[canvas.evenly(items["location"], canvas.MOST_POINTS)]
        width = items["upper"] - items["lower"]
        canvas.dots(
            left, items["location"], width, canvas.colour(number), markersize=4.5, label=name
        )
    for number, own in enumerate(fits.values() or [fit]):
        persons = own.persons.iloc[canvas.evenly(own.persons["location"], canvas.MOST_POINTS)]
        color = canvas.colour(number) if fits else canvas.GREY
        canvas.dots(right, persons["location"], persons["se"], color, markersize=4.5)
    left.set(xlabel=f"Item location ({_UNIT})", ylabel="Width of the 95% interval")
    right.set(xlabel=f"Person location ({_UNIT})", ylabel="Standard error")
    canvas.legend(left)
    return (
        "Items (left) and persons (right) are placed most precisely near the bulk of the data. "
        "The arcs differ with m, the number of alternatives."
    )


def _distributions(fit: SdtFit, figure: Figure, condition: Any = None, tasks: Any = None) -> str:
    fits = [("All items", fit), *_task_fits(tasks).items()]
    if any(len(own.persons) != len(fit.persons) for _, own in fits):
        raise InputError("Give tasks fitted to the same persons, as fit_tasks makes them.")
    codes, names = (
        (np.zeros(len(fit.persons)), [""])
        if condition is None
        else _numbered("condition", condition, fit)
    )
    if len(names) > len(canvas.PALETTE):
        raise InputError(
            f"There are {len(names):,} conditions. Give at most {len(canvas.PALETTE)}."
        )
    grid = canvas.panels(figure, len(fits), 2, 2.8, sharex=True, sharey=True)
    for axes, (name, own) in zip(grid, fits, strict=True):
        for code, condition_name in enumerate(names):
            values = np.sort(locations.finite(own.persons["location"][codes == code]))
            ranks = canvas.evenly(values, _MOST_STEPS)
            axes.step(
                np.r_[values[:1], values[ranks]],
                np.r_[np.zeros_like(values[:1]), (ranks + 1) / max(len(values), 1)],
                where="post",
                color=canvas.colour(code),
                label=label(condition_name) or None,
            )
        canvas.title(axes, name)
    figure.supxlabel(f"Person location ({_UNIT})", fontsize=10)
    figure.supylabel("Cumulative proportion", fontsize=10)
    canvas.legend(grid[0])
    return "The share of persons at or below each location."


def _rasch(fit: SdtFit, figure: Figure, sets: Any = "all") -> str:
    comparison = rasch_comparison(fit, sets)
    by_set = comparison.items.dropna(subset=["location", "rasch"]).groupby("set")
    if not 0 < len(by_set) <= _MOST_PANELS:
        raise InputError(f"There are {len(by_set)} sets to draw. Give 1 to {_MOST_PANELS}.")
    alternatives = pd.Index(sorted(set(comparison.items["m"])))
    grid = canvas.panels(figure, len(by_set), 2, sharex=True, sharey=True)
    for axes, (name, items) in zip(grid, by_set, strict=True):
        for line in comparison.lines[comparison.lines["set"] == name].to_dict("records"):
            own = items[items["m"] == line["m"]]
            color = canvas.colour(alternatives.get_indexer(pd.Index([line["m"]]))[0])
            slope = f", slope {line['slope']:.2f}" if np.isfinite(line["slope"]) else ""
            canvas.dots(axes, own["location"], own["rasch"], color, label=f"m = {line['m']}{slope}")
            ends = np.array([own["location"].min(), own["location"].max()])
            axes.plot(ends, line["intercept"] + line["slope"] * ends, color=color, linewidth=1)
        axes.legend(frameon=False, fontsize=9, loc="upper left")
        canvas.title(axes, label(name) if len(by_set) > 1 else "")
    figure.supxlabel(f"Item location ({_UNIT})", fontsize=10)
    figure.supylabel("Rasch location (logits)", fontsize=10)
    return "Rasch locations, centred within each set, with a least-squares line for each m."

"""The plots of a dual fit."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from ogive import _core
from ogive.dual.result import DualFit
from ogive.errors import InputError
from ogive.plotting import canvas, curves, locations
from ogive.plotting.canvas import BLUE, GREY, INK, ORANGE, Plot, label

_UNIT = "trait SDs"
# Locations are divided by loadings, so those of nearly unrelated items run off any useful scale.
_FARTHEST = 6
_FARTHEST_THRESHOLD = 8
_MOST_PERSONS = 24
_MOST_UNCROWDED = 50
_USUAL_PERSONS = {"Consistent": 0.05, "Typical": 0.5, "Inconsistent": 0.95}


def plots(fit: DualFit) -> dict[str, Plot]:
    near = fit.items[fit.items["location"].abs() <= _FARTHEST]
    off_scale = len(fit.items) - len(near)
    meaning = "A person level with an item tends to give it a middling answer." + (
        f" Not shown: {off_scale:,} of the items, located beyond ±{_FARTHEST}." if off_scale else ""
    )
    no_bank = None if fit.converged else "the fit did not converge"
    no_items = None if len(near) else f"no item lies within ±{_FARTHEST}"
    remark = (
        "The lines hold for the mean person variance. The points are posterior SDs, which reflect "
        "each person's own variance and the prior."
    )
    return {
        "map": Plot(
            "Item-person map",
            partial(locations.item_person_map, fit.persons, near, _UNIT, meaning),
        ),
        "variance": Plot(
            "Trait against person variance",
            partial(_variance, fit),
            "everyone has the same variance" if fit.constant_pdd else None,
        ),
        "person_curves": Plot(
            "Person response curves", partial(_person_curves, fit, near), no_bank or no_items
        ),
        "intervals": Plot(
            "Intervals by person", partial(locations.person_intervals, fit.persons, _UNIT)
        ),
        "thresholds": Plot(
            "Threshold map",
            partial(_thresholds, fit, near),
            "continuous items have no thresholds" if fit.model == "continuous" else no_items,
            in_report=fit.model == "graded",
        ),
        **curves.plots(lambda: [_view(fit)], _UNIT, "Mean answer", remark, no_bank),
    }


def _view(fit: DualFit) -> curves.TestView:
    items = fit.items.assign(location=fit.items["location"].clip(-_FARTHEST, _FARTHEST))
    observe = curves.observer(fit.bank, fit._data, fit._threads)
    persons = fit.persons.assign(extreme=fit.persons["uniform"] & (fit.model == "binary"))
    return curves.TestView(fit.bank, items, persons, observe)


def _thresholds(fit: DualFit, near: pd.DataFrame, figure: Figure, items: Any = None) -> str:
    steps = fit.thresholds.rename(columns={"delta": "threshold"})
    caption = locations.threshold_map(near.assign(disordered=False), steps, _UNIT, figure, items)
    if (near["loading"] < 0).any():
        caption += " Those of reversed items run from right to left."
    low, high = figure.axes[0].get_xlim()
    if items is not None or max(-low, high) <= _FARTHEST_THRESHOLD:
        return caption
    figure.axes[0].set_xlim(max(low, -_FARTHEST_THRESHOLD), min(high, _FARTHEST_THRESHOLD))
    return f"{caption} The scale is cut off at ±{_FARTHEST_THRESHOLD}."


def _variance(fit: DualFit, figure: Figure) -> str:
    (axes,) = canvas.panels(figure)
    rows = fit.persons.iloc[canvas.evenly(fit.persons["pdd"], canvas.MOST_POINTS)]
    uniform, varied = rows[rows["uniform"]], rows[~rows["uniform"]]
    canvas.dots(axes, varied["location"], varied["pdd"])
    if len(uniform):
        name = "One answer throughout"
        canvas.dots(axes, uniform["location"], uniform["pdd"], ORANGE, marker="s", label=name)
    axes.axhline(fit.mean_pdd, color=INK, linewidth=0.8, linestyle="--", label="Calibrated mean")
    axes.set(xlabel="Trait (SDs)", ylabel="Person variance (log scale)", yscale="log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    canvas.legend(axes)
    return (
        "A point per person. Those near the top answer least consistently, so their traits are "
        "measured least well."
    ) + canvas.share_shown(len(rows), fit.n, "persons")


def _person_curves(fit: DualFit, items: pd.DataFrame, figure: Figure, persons: Any = None) -> str:
    """Each curve is that of the item with the median loading, slid along the scale."""
    rows, names = _persons_to_draw(fit, persons)
    bands = np.full(len(fit.persons), -1, np.int32)
    bands[rows] = range(len(rows))
    observe = curves.observer(fit.bank, fit._data, fit._threads)
    _, answers = observe(list(items["item"]), bands, len(rows))
    reversed_items = (items["loading"] < 0).to_numpy()
    answers[reversed_items] = sum(fit.scale) - answers[reversed_items]

    typical = int(np.argsort(items["loading"].abs().to_numpy())[len(items) // 2])
    index, centre = int(items.index[typical]), items["location"].iloc[typical]
    places = np.linspace(
        min(-2.5, items["location"].min() - 0.3), max(2.5, items["location"].max() + 0.3), 81
    )
    is_crowded = len(items) > _MOST_UNCROWDED
    size = 2.5 if is_crowded else 4
    spread = 0.04 * np.ptp(fit.scale) if is_crowded and fit.model != "continuous" else 0
    jitter = np.random.default_rng(0).uniform(-spread, spread, len(items))
    grid = canvas.panels(figure, len(rows), 3, 2.7, sharex=True, sharey=True)
    for axes, row, name, own in zip(grid, rows, names, answers.T, strict=True):
        trait, pdd = fit.persons[["location", "pdd"]].iloc[row]
        expected = _core.plots.dual_expected_score(
            fit.bank._core, index, trait - places + centre, pdd
        )
        axes.axvline(trait, color=GREY, linewidth=0.8, linestyle="--")
        axes.plot(places, sum(fit.scale) - expected if reversed_items[typical] else expected, BLUE)
        canvas.dots(axes, items["location"], own + jitter, INK, markersize=size, alpha=0.5)
        canvas.title(axes, f"{name}\ntrait {trait:z.2f}, variance {pdd:.2f}")
    if fit.model != "continuous":
        grid[0].update_datalim([(0, end) for end in fit.scale])
        grid[0].autoscale_view()
    grid[0].yaxis.set_major_locator(MaxNLocator(6, integer=fit.model != "continuous"))
    figure.supxlabel(f"Item location ({_UNIT})", fontsize=10)
    figure.supylabel("Answer", fontsize=10)
    return (
        "Points are one person's answers, and the dashed line is that person's trait. The curve is "
        "the answer expected to an item of median loading at each location. A larger variance "
        "scatters the points"
        + ("." if fit.model == "continuous" else " and flattens the curve.")
        + (" Points are jittered to keep them apart." if spread else "")
        + (" Answers to reversed items are reflected." if reversed_items.any() else "")
    )


def _persons_to_draw(fit: DualFit, wanted: Any) -> tuple[list[int], list[str]]:
    """By default, among persons of middling trait, three from across the range of variances."""
    persons = fit.persons
    if wanted is not None:
        labels = list(persons["person"])
        rows = list(dict.fromkeys(canvas.chosen("persons", wanted, labels, _MOST_PERSONS)))
        if empty := [row for row in rows if not persons["n_answered"].iloc[row]]:
            raise InputError(f"Person '{labels[empty[0]]}' gave no answer. Choose another.")
        return rows, [label(labels[row]) for row in rows]
    distance = (persons["location"] - persons["location"].median()).abs()
    middling = distance <= distance.median()
    middling &= persons["n_answered"] >= persons["n_answered"][middling].median()
    order = canvas.evenly(persons["pdd"].where(middling), len(persons))
    found = {
        int(order[round(share * (len(order) - 1))]): name for name, share in _USUAL_PERSONS.items()
    }
    if fit.constant_pdd or len(found) < len(_USUAL_PERSONS):
        return list(found), [f"Example {k + 1}" for k in range(len(found))]
    return list(found), [f"{name} person" for name in found.values()]

"""The plots of a Rasch fit."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ogive.plotting import canvas, curves, locations
from ogive.plotting.canvas import GREY, RED, Plot, label
from ogive.rasch_cj.prose import LEVEL, contrasts
from ogive.rasch_cj.result import RaschFit

_UNIT = "logits"
_MOST_PAIRS = 12


def plots(fit: RaschFit) -> dict[str, Plot]:
    failed = None if fit.converged else "the fit did not converge"
    no_responses = failed or (None if fit._tests else "there are no responses")
    of_items = fit.mode == "items"
    is_binary = len(fit.thresholds) <= len(fit.items)
    meaning = (
        "A person level with an item has an even chance of the higher score."
        if is_binary
        else "An item's location is the mean of its thresholds."
    )
    on_scale = fit.items
    if not of_items and len(fit._tests) > 1:
        on_scale = on_scale[on_scale["test"] == fit.reference]
        meaning += (
            f" Only the items of {fit.reference} are shown: other tests have their own scale."
        )
    remark = "They lie above the line for persons who left items out" + (
        "." if of_items else ", and below it where judgements add information."
    )
    no_contrasts = (
        "there is only one frame" if len(fit.frames) == 1 else "no two frames could be compared"
    )
    return {
        "map": Plot(
            "Item-person map",
            lambda figure: locations.item_person_map(fit.persons, on_scale, _UNIT, meaning, figure),
            no_responses,
        ),
        "items": Plot(
            "Item map",
            lambda figure, items=None: locations.item_map(
                locations.with_intervals(fit.items), _UNIT, figure, items
            ),
            None if of_items else "the items are anchors, which 'thresholds' shows",
        ),
        "intervals": Plot(
            "Intervals by person",
            lambda figure, persons=None: locations.person_intervals(
                locations.with_intervals(fit.persons), _UNIT, figure, persons
            ),
            no_responses,
            in_report=not of_items,
        ),
        "frames": Plot(
            "One frame against another",
            partial(_frames, fit),
            failed or (None if contrasts(fit)["reference"].count() else no_contrasts),
        ),
        "judges": Plot(
            "Judge fit",
            lambda figure: locations.mean_squares(
                pd.DataFrame(fit.judges), "judge", "n", "Judgements made", figure
            ),
            failed or (None if fit.has_judges else "the judgements name no judges"),
        ),
        "thresholds": Plot("Threshold map", partial(_thresholds, fit), in_report=not is_binary),
        "item_fit": Plot(
            "Item fit",
            lambda figure: locations.mean_squares(
                _located_fit(fit), "item", "location", f"Location ({_UNIT})", figure
            ),
            no_responses,
        ),
        **curves.plots(partial(_views, fit), _UNIT, "Mean score", remark, no_responses),
    }


def _located_fit(fit: RaschFit) -> pd.DataFrame:
    """A row per test and item that the test scores."""
    keys = ["test", "item"] if "test" in fit.items else ["item"]
    return fit.item_fit[fit.item_fit["n"] > 0].merge(fit.items[[*keys, "location"]], on=keys)


def _views(fit: RaschFit) -> list[curves.TestView]:
    items, views, first = _located_fit(fit), [], 0
    for name, data in fit._tests.items():
        # In both modes the persons come test after test.
        persons = fit.persons.iloc[first : first + len(data.persons)]
        first += len(data.persons)
        own = items if name is None else items[items["test"] == name]
        observe = curves.observer(fit.bank, data, fit._threads, name)
        views.append(curves.TestView(fit.bank, own, persons, observe, name))
    return views


def _thresholds(fit: RaschFit, figure: Figure, items: Any = None) -> str:
    table = fit.items.drop_duplicates("item")
    disordered = fit.item_fit["item"][fit.item_fit["disordered"]]
    table = table.assign(disordered=table["item"].isin(disordered))
    caption = locations.threshold_map(table, fit.thresholds, _UNIT, figure, items)
    has_own_scales = fit.mode == "persons" and len(fit._tests) > 1
    return caption + (" Each test's thresholds are on its own scale." if has_own_scales else "")


def _frames(fit: RaschFit, figure: Figure) -> str:
    table = contrasts(fit).dropna(subset=["reference", "judgements"])
    pairs = list(table.groupby(["frame", "against"], sort=False))
    grid = canvas.panels(figure, min(len(pairs), _MOST_PAIRS), 2, 3.8)
    for axes, ((frame, against), rows) in zip(grid, pairs, strict=False):
        differs = rows["p_adj"] < LEVEL
        marked = rows[differs].sort_values("p_adj").head(canvas.MOST_POINTS)
        usual = rows[~differs]
        usual = usual.iloc[canvas.evenly(usual["reference"], canvas.MOST_POINTS)]
        values = rows[["reference", "judgements"]].to_numpy()
        ends = np.array([values.min(), values.max()])
        axes.plot(ends, ends, color=GREY, linewidth=0.8)
        canvas.dots(axes, usual["reference"], usual["judgements"])
        canvas.dots(axes, marked["reference"], marked["judgements"], RED, marker="D")
        is_few = len(rows) <= canvas.MOST_LABELS and fit.mode == "items"
        named = pd.concat([marked, usual]) if is_few else marked
        canvas.name_points(axes, named["object"], named["reference"], named["judgements"])
        axes.set(xlabel=f"Location in {label(against)}", ylabel=f"Location in {label(frame)}")
        canvas.title(axes, f"{differs.sum():,} of {len(rows):,} differ")
    hidden = f" The first {_MOST_PAIRS} of {len(pairs)} pairs of frames are shown."
    return (
        "Each frame's own estimates, in the common unit and centred. Where frames agree, points "
        f"lie near the line. Red diamonds differ significantly (Holm-adjusted p < {LEVEL})."
    ) + (hidden if len(pairs) > _MOST_PAIRS else "")

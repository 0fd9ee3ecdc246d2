"""The analyses of Bradley and Massof (2019). Pairs with a missing estimate are dropped."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ogive import _core
from ogive.arguments import is_single, numbered_groups, per_item, per_person
from ogive.data.pairing import pair, refusal
from ogive.data.responses import item_columns
from ogive.data.tables import TableLike, label_text
from ogive.errors import InputError, quoted
from ogive.sdt.choices import options_per_item
from ogive.sdt.fit import fit_sdt
from ogive.sdt.result import SdtFit


@dataclass(frozen=True)
class RaschComparison:
    """`items` has item, set, m, location and rasch; `lines` has set, m, n, slope, intercept, r."""

    items: pd.DataFrame
    lines: pd.DataFrame


def fit_tasks(responses: TableLike, m: Any, tasks: Any, **options: Any) -> dict[str, SdtFit]:
    """A fit to each task's items. `tasks` is a sequence or a mapping by item.

    `options` go to `fit_sdt`, with those that go by item given as for all the items.
    """
    chosen = options.pop("items", None)
    names = item_columns(responses, id=options.get("id"), items=chosen).items
    if isinstance(options.get("groups"), str):
        names = [name for name in names if name != options["groups"]]

    def by_item(name: str, value: Any) -> Any:
        is_list = not is_single(value) and not isinstance(value, Mapping) and np.ndim(value) == 1
        return dict(zip(names, per_item(name, value, names), strict=True)) if is_list else value

    options |= {name: by_item(name, options.get(name)) for name in ("key", "trials")}
    if isinstance(options["trials"], list | np.ndarray):
        options["trials"] = pd.DataFrame(options["trials"], columns=names)
    if options.get("options") is not None:
        options["options"] = dict(
            zip(names, options_per_item(options["options"], names), strict=True)
        )
    categories = options.pop("categories", None)

    def categories_of(own: list[str]) -> Any:
        if not isinstance(categories, Mapping) or all(map(is_single, categories.values())):
            return categories
        others = set(names) - set(own)
        return {k: v for k, v in categories.items() if label_text(k) not in others} or None

    members: dict[str, list[str]] = {}
    for name, task in zip(names, per_item("task", tasks, names), strict=True):
        members.setdefault(label_text(task), []).append(name)
    return {
        task: fit_sdt(
            responses, by_item("m", m), items=own, categories=categories_of(own), **options
        )
        for task, own in members.items()
    }


def method_agreement(first: SdtFit, second: SdtFit) -> pd.DataFrame:
    """n, mean_abs_diff and r2 between two fits to the same data, for items and for persons."""
    if list(first.items["item"]) != list(second.items["item"]):
        raise InputError("The two fits have different items. Fit the same table with each method.")
    rows = {}
    for name, other in (("items", second.items["location"]), ("persons", _beside(first, second))):
        found = _compare(getattr(first, name)["location"], other)
        rows[name] = {
            "n": found["n"],
            "mean_abs_diff": found["mean_abs_diff"],
            "r2": found["r"] ** 2,
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def compare_conditions(
    fits: SdtFit | Mapping[str, SdtFit], subject: Any, condition: Any, *, baseline: object = None
) -> pd.DataFrame:
    """Two-sided paired t-tests on person locations: each other condition minus the baseline.

    `subject` and `condition` have a value per person. The baseline defaults to the first condition.
    """
    from scipy.special import stdtr, stdtrit

    rows = []
    for name, fit in _named(fits).items():
        subjects, _ = _numbered("subject", subject, fit)
        conditions, names = _numbered("condition", condition, fit)
        base = names[0] if baseline is None else label_text(baseline)
        if base not in names or len(names) < 2:
            raise InputError(
                f"The conditions are {quoted(names)}. Give at least two, with '{base}' among them."
            )
        if (
            repeats := np.flatnonzero(pd.Index(subjects * len(names) + conditions).duplicated())
        ).size:
            raise InputError(
                f"The subject in {fit._persons.describe(repeats[0])} has an earlier row in that "
                "condition. Give one row per subject and condition."
            )
        wide = np.full((len(names), subjects.max() + 1), np.nan)
        wide[conditions, subjects] = fit.persons["location"]
        for other, locations in zip(names, wide, strict=True):
            if other == base:
                continue
            found = _compare(wide[names.index(base)], locations)
            margin = stdtrit(found["df"], 0.975) * found["se"]
            rows.append(
                {"fit": name, "condition": other, "baseline": base}
                | {own: found[own] for own in ("n", "mean_diff", "se")}
                | {"lower": found["mean_diff"] - margin, "upper": found["mean_diff"] + margin}
                | {
                    "t": found["t"],
                    "df": found["df"],
                    "p": 2 * stdtr(found["df"], -abs(found["t"])),
                }
            )
    return pd.DataFrame(rows)


def item_correlations(fits: Mapping[str, SdtFit], trial: Any = None) -> pd.DataFrame:
    """Pearson correlations between tasks' item locations.

    `trial` maps each item to the stimulus that it shares with other tasks. Without it, items are
    matched by their order.
    """
    locations = {}
    for task, fit in fits.items():
        names = list(fit.items["item"])
        trials = pd.Index(range(len(names)) if trial is None else per_item("trial", trial, names))
        if not trials.is_unique:
            raise InputError(f"Two items of task '{task}' have the same trial. Give each its own.")
        locations[task] = fit.items["location"].set_axis(trials)
    if trial is None and len(set(map(len, locations.values()))) > 1:
        raise InputError("The tasks differ in their number of items. Match the items with trial.")
    return pd.DataFrame(_correlations(pd.DataFrame(locations)))


def person_correlations(fits: Mapping[str, SdtFit], condition: Any = None) -> pd.DataFrame:
    """Pearson correlations between tasks' person locations, in "all" rows and each condition."""
    if not fits:
        raise InputError("There are no fits. Give one per task, as fit_tasks makes them.")
    first = next(iter(fits.values()))
    locations = pd.DataFrame({task: _beside(first, fit) for task, fit in fits.items()})
    rows = _correlations(locations, condition="all")
    if condition is not None:
        conditions, names = _numbered("condition", condition, first)
        for k, name in enumerate(names):
            rows += _correlations(locations[conditions == k], condition=name)
    return pd.DataFrame(rows)


def rasch_comparison(fit: SdtFit, sets: Any = "all") -> RaschComparison:
    """Regress Rasch item locations on the fit's, for each set of items and each m.

    The Rasch model is fitted by the joint method with a logistic link, and centred within each
    set. `sets` is a sequence or a mapping by item; give each disconnected part its own.
    """
    items = fit.items[["item", "m", "location"]].copy()
    items.insert(1, "set", per_item("set", sets, list(items["item"])))
    items["rasch"] = fit._core.rasch_locations(fit._threads)
    items["rasch"] -= items.groupby("set")["rasch"].transform("mean")
    lines = []
    for (name, m), own in items.groupby(["set", "m"]):
        found = _compare(own["location"], own["rasch"])
        lines.append(
            {"set": name, "m": m} | {k: found[k] for k in ("n", "slope", "intercept", "r")}
        )
    return RaschComparison(items, pd.DataFrame(lines))


def _beside(first: SdtFit, fit: SdtFit) -> Any:
    """The fit's person locations, in the order of the first fit's persons."""
    refuse = refusal(
        "The fits' persons cannot be paired",
        "Give fits to the same rows, or to persons who each have an identifier of their own.",
    )
    rows = pair(first._persons, fit._persons, refuse)
    if pd.Index(rows[rows >= 0]).has_duplicates:
        refuse("the first fit repeats a person")
    return np.append(fit.persons["location"], np.nan)[rows]


def _compare(x: ArrayLike, y: ArrayLike) -> dict[str, Any]:
    found = dict(_core.sdt.compare_measures(np.asarray(x), np.asarray(y)))
    return found | {"n": int(found["n"]), "df": max(0, int(found["df"]))}


def _correlations(locations: pd.DataFrame, **labels: str) -> list[dict[str, Any]]:
    rows = []
    for a, b in combinations(locations.columns, 2):
        found = _compare(locations[a], locations[b])
        rows.append({"a": a, "b": b, **labels, "n": found["n"], "r": found["r"]})
    return rows


def _named(fits: SdtFit | Mapping[str, SdtFit]) -> Mapping[str, SdtFit]:
    return {"all": fits} if isinstance(fits, SdtFit) else fits


def _numbered(name: str, values: Any, fit: SdtFit) -> tuple[Any, list[str]]:
    codes, names = numbered_groups(per_person(name, values, fit._persons))
    if (blank := np.flatnonzero(codes < 0)).size:
        raise InputError(
            f"The person in {fit._persons.describe(blank[0])} has no {name}. Give one."
        )
    return codes.astype(np.int64), names

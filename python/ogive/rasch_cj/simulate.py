"""Seeded responses, comparisons and rankings from one Rasch scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ogive.arguments import per_item
from ogive.bank import Bank
from ogive.data.tables import default_names
from ogive.errors import InputError
from ogive.options import number, one_of, whole_number
from ogive.simulation import Seed, check_missing, check_size, generator, item_values

PAIRINGS = ("random", "adaptive", "classes")
_CLASS_SIZE = 25
_SHARE_ACROSS_CLASSES = 0.1
_MOST_ROWS = 10**8
_MOST_JUDGES = 10**6


@dataclass(frozen=True)
class Simulation:
    """Data, and the true `persons`, `items` and `anchors` (item, k, tau) behind them.

    `responses` is None without persons, and each table of judgements is None without any.
    """

    responses: pd.DataFrame | None
    comparisons: pd.DataFrame | None
    rankings: pd.DataFrame | None
    persons: pd.DataFrame
    items: pd.DataFrame
    anchors: pd.DataFrame
    units: dict[str, float]
    _distribution: dict[str, Any]

    @cached_property
    def bank(self) -> Bank:
        """The true thresholds and person distribution."""
        return Bank.from_table(self.anchors, **self._distribution)


def simulate(
    n_persons: int = 500,
    n_items: int = 20,
    *,
    n_comparisons: int = 0,
    n_rankings: int = 0,
    ranking_size: int = 4,
    objects: str = "items",
    units: Mapping[str, float] | None = None,
    n_categories: int | Sequence[int] = 2,
    locations: ArrayLike | None = None,
    person_mean: float = 0,
    person_sd: float = 1,
    missing: float = 0,
    n_judges: int = 0,
    pairing: str = "random",
    shifts: Sequence[float] = (),
    seed: Seed = None,
) -> Simulation:
    """Draw normal persons, their scores, and judgements of the items or of the persons.

    Args:
        units: The true units of "comparisons" and "rankings"; by default 1.
        n_categories: Scored from 0. One value, or one per item.
        locations: One per item. By default evenly spaced on [−1.5, 1.5], in random order.
        missing: The share of cells left empty at random.
        n_judges: Adds a `judge` column. The judges are all alike.
        pairing: How comparisons are chosen. "adaptive" pairs objects that are close on the results
            so far; "classes" keeps nine pairs in ten within classes of 25.
        shifts: Added to the first objects' locations in the judgements alone, so that the sources
            disagree.
    """
    check_size(n_persons, n_items, fewest_persons=0, most_items=10**6)
    check_missing(missing)
    check_rows(n_persons, n_comparisons, n_rankings, ranking_size)
    whole_number("n_judges", n_judges, 0, _MOST_JUDGES)
    if not 0 < number("person_sd", person_sd) < 1000:
        raise InputError(f"person_sd is {person_sd}. Give a number above 0 and below 1000.")
    true_units = {"comparisons": 1.0, "rankings": 1.0}
    for frame, unit in (units or {}).items():
        true_units[one_of("A key of units", frame, true_units)] = number("A unit", unit)
    random = generator(seed)
    labels = default_names(n_items)
    location, thresholds = _items(random, labels, n_categories, locations)
    ability = random.normal(number("person_mean", person_mean), person_sd, n_persons)
    items = pd.DataFrame({"item": labels, "location": location})
    persons = pd.DataFrame({"person": [f"P{i + 1}" for i in range(n_persons)], "location": ability})
    anchors = pd.DataFrame(
        {
            "item": items["item"].array.repeat([len(own) for own in thresholds]),
            "k": np.concatenate([np.arange(1, len(own) + 1) for own in thresholds]),
            "tau": np.concatenate(thresholds),
        }
    )
    scores = np.array([_scores(random, ability, own) for own in thresholds])
    if missing:
        scores = np.where(random.random(scores.shape) < missing, np.nan, scores)
    responses = pd.DataFrame(scores.T, columns=labels, copy=False)

    judged = items if one_of("objects", objects, ("items", "persons")) == "items" else persons
    names, truth = judged.iloc[:, 0].array, judged["location"].to_numpy(copy=True)
    whole_number("The number of shifts", len(shifts), 0, len(truth))
    truth[: len(shifts)] += [number("A shift", shift) for shift in shifts]
    judges = pd.array([f"J{k + 1}" for k in range(n_judges)], "str")
    comparisons = rankings = None
    one_of("pairing", pairing, PAIRINGS)
    if n_comparisons:
        whole_number(f"The number of {objects} to compare", len(truth), 2)
        a, b, a_won = _comparisons(
            random, true_units["comparisons"] * truth, n_comparisons, pairing
        )
        sides = {"object_a": a, "object_b": b, "winner": np.where(a_won, a, b)}
        comparisons = pd.DataFrame({role: names.take(rows) for role, rows in sides.items()})
        if n_judges:
            comparisons["judge"] = judges.take(random.integers(n_judges, size=n_comparisons))
    if n_rankings:
        size = whole_number("ranking_size", ranking_size, 2, len(truth))
        lists = _rankings(random, true_units["rankings"] * truth, n_rankings, size)
        rankings = pd.DataFrame(
            {
                "ranking": np.arange(1, n_rankings + 1).repeat(size),
                "item": names.take(lists.ravel()),
                "rank": np.tile(np.arange(1, size + 1), n_rankings),
            }
        )
        if n_judges:
            rankings["judge"] = judges.take(random.integers(n_judges, size=n_rankings).repeat(size))
    distribution = {"person_mean": person_mean, "person_sd": person_sd}
    return Simulation(
        responses if n_persons else None,
        comparisons,
        rankings,
        persons,
        items,
        anchors,
        true_units,
        distribution,
    )


def check_rows(n_persons: int, n_comparisons: int, n_rankings: int, ranking_size: int) -> None:
    whole_number("n_persons", n_persons, 0, _MOST_ROWS)
    whole_number("n_comparisons", n_comparisons, 0, _MOST_ROWS)
    if count := whole_number("n_rankings", n_rankings, 0):
        rows = count * whole_number("ranking_size", ranking_size, 2)
        whole_number("n_rankings times ranking_size", rows, 0, _MOST_ROWS)


def _items(
    random: np.random.Generator, items: list[str], n_categories: Any, locations: ArrayLike | None
) -> tuple[NDArray[np.float64], list[NDArray[np.float64]]]:
    """Thresholds are evenly spaced about the location, a logit apart or over three logits."""
    if locations is None:
        spaced = np.linspace(-1.5, 1.5, len(items)) if len(items) > 1 else np.zeros(1)
        location = random.permutation(spaced)
    else:
        location = item_values("locations", locations, items)
    categories = per_item("n_categories", n_categories, items)
    steps = [whole_number("n_categories", own, 2, 250) - 1 for own in categories]
    return location, [
        centre + np.linspace(-0.5, 0.5, m) * min(m - 1, 3)
        for centre, m in zip(location, steps, strict=True)
    ]


def _scores(
    random: np.random.Generator, ability: NDArray[np.float64], thresholds: NDArray[np.float64]
) -> NDArray[Any]:
    logs = np.zeros((len(thresholds) + 1, len(ability)))
    np.cumsum(ability - thresholds[:, None], axis=0, out=logs[1:])
    cumulative = np.exp(logs - logs.max(axis=0)).cumsum(axis=0)
    return np.asarray((cumulative[:-1] < random.random(len(ability)) * cumulative[-1]).sum(axis=0))


def _comparisons(
    random: np.random.Generator, worth: NDArray[np.float64], count: int, pairing: str
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """In rounds that use every object once, so that all are judged about equally often."""
    size, half = len(worth), len(worth) // 2
    rounds = -(-count // half)
    if pairing == "adaptive":
        order, outcomes = np.empty((rounds, 2 * half), np.int64), np.empty((rounds, half), bool)
        rating = np.zeros(size)
        for k in range(rounds):
            present = random.permutation(size)[: 2 * half]
            order[k] = present[np.argsort(rating[present] + random.normal(0, 0.2, 2 * half))]
            a, b = order[k, ::2], order[k, 1::2]
            outcomes[k] = worth[a] - worth[b] > random.logistic(size=half)
            step = (outcomes[k] - 0.5) * 4 / (k + 4)
            rating[a] += step
            rating[b] -= step
    else:
        keys = random.random((rounds, size))
        if pairing == "classes":
            visits = random.random(keys.shape) < _SHARE_ACROSS_CLASSES / 2
            classes = np.arange(size) // _CLASS_SIZE
            keys += np.where(visits, random.integers(classes[-1] + 1, size=keys.shape), classes)
        order = np.argsort(keys, axis=1)[:, : 2 * half]
        gaps = worth[order[:, ::2]] - worth[order[:, 1::2]]
        outcomes = gaps > random.logistic(size=gaps.shape)
    return order[:, ::2].ravel()[:count], order[:, 1::2].ravel()[:count], outcomes.ravel()[:count]


def _rankings(
    random: np.random.Generator, worth: NDArray[np.float64], count: int, size: int
) -> NDArray[Any]:
    """Sorting worth plus Gumbel noise draws from the Plackett-Luce model."""
    per_round = len(worth) // size
    order = np.argsort(random.random((-(-count // per_round), len(worth))), axis=1)
    lists = order[:, : per_round * size].reshape(-1, size)[:count]
    places = np.argsort(-(worth[lists] + random.gumbel(size=lists.shape)), axis=1)
    return np.take_along_axis(lists, places, axis=1)

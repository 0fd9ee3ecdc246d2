"""Seeded ratings from a dual model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ogive.bank import Bank
from ogive.data.tables import default_names
from ogive.errors import InputError
from ogive.options import number, one_of, whole_number
from ogive.simulation import Seed, check_missing, check_size, generator, item_values

# Five categories with a near-normal shape (Muthén & Kaplan, 1985).
_FIVE_CUTS = (-1.645, -0.643, 0.643, 1.645)
# Continuous answers are 50 + 10 × the latent response.
_CENTRE, _SPREAD = 50, 10


@dataclass(frozen=True)
class Simulation:
    """Ratings, and the true `persons` (location, pdd) and `items` behind them."""

    responses: pd.DataFrame
    persons: pd.DataFrame
    items: pd.DataFrame
    _settings: dict[str, Any]

    @cached_property
    def bank(self) -> Bank:
        """The true item parameters and prior."""
        return Bank.from_table(self.items, **self._settings)


def simulate(
    n_persons: int = 500,
    n_items: int = 20,
    model: str = "graded",
    *,
    loadings: ArrayLike | None = None,
    locations: ArrayLike | None = None,
    n_categories: int | Sequence[int] = 5,
    mean_pdd: float | None = None,
    prior_df: float = 5,
    constant_pdd: bool = False,
    missing: float = 0.0,
    seed: Seed = None,
) -> Simulation:
    """Draw standard normal traits, variances from the prior, and ratings.

    Args:
        loadings: One value, or one per item. By default uniform on [0.5, 0.75].
        locations: Likewise. By default uniform on [−1.5, 1.5].
        n_categories: For the graded model, coded from 1. One value, or one per item.
        mean_pdd: By default the most that the loadings allow, as a fit assumes.
        missing: The share of cells left empty at random.
    """
    one_of("model", model, ("binary", "graded", "continuous"))
    check_size(n_persons, n_items)
    check_missing(missing)
    if not 4 < number("prior_df", prior_df) <= 1000:
        raise InputError(f"prior_df is {prior_df}. Give a number above 4, and at most 1000.")
    random, names = generator(seed), default_names(n_items)
    loadings = random.uniform(0.5, 0.75, n_items) if loadings is None else loadings
    locations = random.uniform(-1.5, 1.5, n_items) if locations is None else locations
    loading = item_values("loading", loadings, names)
    location = item_values("location", locations, names)
    if not np.all((np.abs(loading) < 1) & (loading != 0)):
        raise InputError("Give loadings between -1 and 1, and not 0.")
    error = 1 / loading**2 - 1
    mean = float(error.min()) if mean_pdd is None else number("mean_pdd", mean_pdd)
    if not 0 < mean <= error.min():
        raise InputError(
            f"mean_pdd is {mean}. These loadings allow more than 0 and at most {error.min():.4g}."
        )

    trait = random.standard_normal(n_persons)
    pdd = (
        np.full(n_persons, mean)
        if constant_pdd
        else (prior_df - 2) * mean / random.chisquare(prior_df, n_persons)
    )
    items = pd.DataFrame(
        {"item": names, "loading": loading, "location": location, "idd": error - mean}
    )
    counts = item_values("n_categories", 2 if model == "binary" else n_categories, names)
    cuts = [_cuts(count) for count in counts]
    answers = np.empty(
        (n_items, n_persons), float if model == "continuous" or missing else np.int64
    )
    for j in range(n_items):
        latent = loading[j] * (
            trait - location[j] + np.sqrt(pdd + error[j] - mean) * random.standard_normal(n_persons)
        )
        if model == "continuous":
            answers[j] = _CENTRE + _SPREAD * latent
        else:
            answers[j] = np.searchsorted(cuts[j], latent) + (model == "graded")
        if missing:
            answers[j, random.random(n_persons) < missing] = np.nan

    if model == "continuous":
        # A normal answer has no bounds, so the true bank's scale is one that none will pass.
        scale = (_CENTRE - 1e6, _CENTRE + 1e6)
        items = items.assign(mean=_CENTRE - _SPREAD * loading * location, sd=float(_SPREAD))
    else:
        scale = (0, 1) if model == "binary" else (1, counts.max())
        deltas = pd.DataFrame(
            [dict(enumerate(location[j] + cuts[j] / loading[j])) for j in range(n_items)]
        )
        items = items.join(deltas.rename(columns=lambda k: f"delta_{k + 1}"))
    return Simulation(
        pd.DataFrame(answers.T, columns=names, copy=False),
        pd.DataFrame({"location": trait, "pdd": pdd}),
        items,
        {"scale": scale, "mean_pdd": mean, "prior_df": prior_df},
    )


def _cuts(count: float) -> NDArray[np.float64]:
    categories = whole_number("n_categories", int(count) if count.is_integer() else count, 2, 101)
    if categories == len(_FIVE_CUTS) + 1:
        return np.array(_FIVE_CUTS)
    return np.array([NormalDist().inv_cdf(k / categories) for k in range(1, categories)])

"""Simulated forced-choice answers with known truth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ogive.arguments import is_by_name, numbers_per_item
from ogive.bank import Bank
from ogive.data.tables import default_names
from ogive.errors import InputError
from ogive.options import number, whole_number
from ogive.sdt.link import dprime, log_probabilities
from ogive.simulation import Seed, check_missing, check_size, generator


@dataclass(frozen=True)
class Simulation:
    """`persons` has `person` and `location`; `items` has `item`, `m`, `location` and any `key`."""

    responses: pd.DataFrame
    persons: pd.DataFrame
    items: pd.DataFrame
    _distribution: dict[str, Any]

    @cached_property
    def bank(self) -> Bank:
        """The true items and, unless the persons were listed, their distribution."""
        return Bank.from_table(self.items, **self._distribution)


def simulate(
    n_persons: int = 500,
    n_items: int = 20,
    m: Any = 4,
    *,
    locations: ArrayLike | None = None,
    person_locations: ArrayLike | None = None,
    person_mean: float = 0,
    person_sd: float = 1,
    trials: int = 1,
    choices: bool = False,
    missing: float = 0,
    seed: Seed = 0,
) -> Simulation:
    """Draw answers from the model. The same arguments give the same answers.

    Args:
        m: The number of alternatives: one value, a sequence, or a mapping by item.
        locations: One per item, in place of `n_items` drawn uniformly from −2.5 to 0.3. The index
            of a series names them.
        person_locations: One per person, in place of `n_persons` drawn from a normal distribution.
        trials: With more than one, the responses are numbers right.
        choices: Give raw choices from 1 to m, and a `key` in `items`, in place of 0 and 1.
        missing: The chance that a cell is missing.
    """
    trials = whole_number("trials", trials)
    if choices and trials > 1:
        raise InputError("Raw choices come from single trials. Leave out choices or trials.")
    check_missing(missing)
    if not 0 <= number("person_sd", person_sd) < np.inf or np.isinf(
        number("person_mean", person_mean)
    ):
        raise InputError("Give a finite person_mean, and a finite person_sd of at least 0.")
    theta = _locations("person_locations", person_locations, whole_number("n_persons", n_persons))
    b = _locations("locations", locations, whole_number("n_items", n_items))
    rows, columns = (own if isinstance(own, int) else len(own) for own in (theta, b))
    check_size(rows, columns, most_items=1_000_000)

    # Separate streams keep the items the same when the number of persons changes.
    for_items, for_persons, random = generator(seed).spawn(3)
    b = for_items.uniform(-2.5, 0.3, b) if isinstance(b, int) else b
    theta = for_persons.normal(person_mean, person_sd, theta) if isinstance(theta, int) else theta
    names = default_names(columns)
    if isinstance(locations, pd.Series) and is_by_name(locations):
        names = list(map(str, locations.index))
    alternatives = np.array(numbers_per_item("m", m, names))
    dprime(0.5, alternatives)  # refuses an impossible m before any drawing
    truth = pd.DataFrame({"item": names, "m": alternatives.astype(int), "location": b})

    p = np.exp(log_probabilities(theta - b[:, None], alternatives[:, None])[0])
    answers: NDArray[Any] = (
        (random.random(p.shape) < p).astype(int) if trials == 1 else random.binomial(trials, p)
    )
    if choices:
        count = truth["m"].to_numpy()[:, None]
        key = for_items.integers(count)
        answers = (key + (1 - answers) * random.integers(1, count, p.shape)) % count + 1
        truth["key"] = key[:, 0] + 1
    if missing:
        answers = np.where(random.random(p.shape) < missing, np.nan, answers)
    return Simulation(
        pd.DataFrame(answers.T, columns=names, copy=False),
        pd.DataFrame({"person": [f"P{k + 1}" for k in range(rows)], "location": theta}),
        truth,
        {"person_mean": person_mean, "person_sd": person_sd} if person_locations is None else {},
    )


def _locations(name: str, value: Any, count: int) -> int | NDArray[np.float64]:
    if value is None:
        return count
    locations = np.array(value)
    if (
        locations.ndim != 1
        or not locations.size
        or locations.dtype.kind not in "fiu"
        or not np.isfinite(locations).all()
    ):
        raise InputError(f"Give {name} as a list of finite numbers.")
    return locations.astype(np.float64)

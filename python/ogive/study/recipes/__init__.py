"""Built-in recipes. Each module's `Design` has the settings of one cell as its fields."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ogive.study.measures import Estimate

LEVEL = 0.05
# Simulators refuse impossible values, so a check simulates this many persons.
TRIAL_SIZE = 8


class BuiltIn(ABC):
    @abstractmethod
    def check(self) -> None:
        """Raises InputError if no replicate could work."""

    @abstractmethod
    def run(self, rng: np.random.Generator) -> dict[str, Any]: ...

    @classmethod
    def checked(cls, **settings: Any) -> None:
        cls(**settings).check()

    @classmethod
    def replicate(cls, rng: np.random.Generator, **settings: Any) -> dict[str, Any]:
        return cls(**settings).run(rng)


def person_estimates(persons: pd.DataFrame, truth: ArrayLike) -> dict[str, Any]:
    """With `se`, and with `se_total` where the table has it."""
    location = persons["location"].to_numpy()
    errors = {"person": "se", "person_total": "se_total"}
    return {
        name: Estimate(location, truth, persons[column].to_numpy())
        for name, column in errors.items()
        if column in persons
    } | {"person_correlation": correlation(location, truth)}


def correlation(estimate: ArrayLike, truth: ArrayLike) -> float:
    pairs = np.array([estimate, truth], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if pairs.shape[1] < 2 or not np.ptp(pairs, axis=1).all():
        return np.nan
    return float(np.corrcoef(pairs)[0, 1])

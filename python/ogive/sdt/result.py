"""The result of `fit_sdt`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ogive import _core
from ogive.bank import Bank, bank_with_codes
from ogive.cached import cached_table
from ogive.data.labels import Labels, MissingCodes
from ogive.data.persons import Persons
from ogive.errors import Note
from ogive.fit import Fit
from ogive.scores import status_column
from ogive.summary import Section, figure

_PERSON_ESTIMATORS = {"marginal": "wle", "approximate": "ml", "joint": "joint"}
_ESTIMATOR_NAMES = {
    "wle": "weighted likelihood (WLE)",
    "ml": "maximum likelihood",
    "joint": "joint maximum likelihood",
}


class SdtFit(Fit):
    """Items and persons in d′. A larger item location is harder."""

    family = "sdt"

    def __init__(
        self,
        core: Any,
        method: str,
        persons: Persons,
        labels: list[Labels],
        missing: MissingCodes,
        notes: Iterable[Note],
        threads: int,
    ) -> None:
        self._core = core
        self._persons = persons
        self._labels = labels
        self._missing = missing
        self._threads = threads
        self.method = method
        self.estimator = _PERSON_ESTIMATORS[method]
        self.iterations: int = core.iterations
        self.components: int = core.components
        super().__init__([*notes, *core.notes], core.failure or None)

    @property
    def title(self) -> str:
        return (
            f"Forced-choice signal detection, {self.method} method: "
            f"{len(self._persons):,} persons, {len(self._labels):,} items"
        )

    @cached_table
    def items(self) -> pd.DataFrame:
        """Locations with standard errors and 95% intervals, counts, fit and flags."""
        return pd.DataFrame(self._core.items(self._threads), copy=False)

    @cached_table
    def persons(self) -> pd.DataFrame:
        """Locations by `estimator`, with standard errors, counts, fit and flags."""
        return person_frame(self._persons, self._core.persons(self._threads))

    @cached_table
    def groups(self) -> pd.DataFrame:
        """Each group's normal distribution. It has no rows unless the method is marginal."""
        return pd.DataFrame(self._core.groups(), copy=False)

    @cached_property
    def loglik(self) -> float:
        """Methods cover different cells and models, so compare values within one method only."""
        return float(self._core.loglik(self._threads))

    @property
    def person_mean(self) -> float:
        """Of the first group: 0 unless there are anchors, and NaN unless the method is marginal."""
        return self._first_group("mean")

    @property
    def person_sd(self) -> float:
        """Of the first group; NaN unless the method is marginal."""
        return self._first_group("sd")

    @property
    def person_sd_se(self) -> float:
        return self._first_group("sd_se")

    @cached_property
    def reliability(self) -> dict[str, float]:
        """The share of variance that is not error, among `persons` and among `items`."""
        return dict(self._core.reliability(self._threads))

    @property
    def below_chance(self) -> pd.DataFrame:
        """The items on which the average respondent is significantly below chance."""
        return self.items[self.items["below_chance"]]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | ({"groups": self.groups} if len(self.groups) else {})

    def sections(self) -> list[Section]:
        persons, items = self.persons, self.items
        model = {"Log-likelihood": figure(self.loglik, 2)}
        if len(self.groups) == 1:
            mean, mean_se, sd, sd_se = self.groups.iloc[0][["mean", "mean_se", "sd", "sd_se"]]
            if items["anchored"].any():
                model["Person mean"] = f"{figure(mean)} (SE {figure(mean_se)})"
            model["Person SD"] = f"{figure(sd)} (SE {figure(sd_se)})"
        model["Origin"] = self._origin()
        measured = {
            "Estimator": _ESTIMATOR_NAMES[self.estimator],
            "Measured": f"{persons['location'].count():,}",
            "All right or all wrong": f"{persons['extreme'].sum():,}",
            "No usable answer": f"{(persons['status'] == 'empty').sum():,}",
            "Mean": figure(persons["location"].mean()),
            "SD": figure(persons["location"].std()),
            "Mean SE": figure(persons["se"].mean()),
            "Separation reliability": figure(self.reliability["persons"]),
        }
        calibrated = {"Separation reliability": figure(self.reliability["items"])}
        if anchored := items["anchored"].sum():
            calibrated["Anchored"] = f"{anchored:,}"
        shown = items.drop(columns=["extreme", "anchored", "below_chance"])
        return [
            Section("Model", model, self.groups if len(self.groups) > 1 else None),
            Section("Persons, in d'", measured),
            Section("Items, in d' (larger is harder), with 95% intervals", calibrated, shown),
        ]

    def _origin(self) -> str:
        if self.items["anchored"].any():
            return "the anchors"
        if len(self.groups) > 1:
            return f"the mean of group '{self.groups['group'].iloc[0]}'"
        return "each item's respondents" if self.method == "approximate" else "the mean person"

    def _first_group(self, column: str) -> float:
        return float(self._core.groups()[column][0]) if self.method == "marginal" else np.nan

    def _bank(self) -> Bank:
        return bank_with_codes(self._core.bank(), self._labels, self._missing)


def person_frame(persons: Persons, columns: dict[str, Any]) -> pd.DataFrame:
    codes = pd.Index(_core.STATUS_NAMES, dtype=object).get_indexer(
        pd.Index(columns["status"], dtype=object)
    )
    return persons.table(columns | {"status": status_column(codes.astype(np.int8))})

"""The result of a dual calibration."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ogive import _core
from ogive.bank import Bank, bank_with_codes
from ogive.cached import cached_table
from ogive.data.responses import Responses
from ogive.dual.persons import MOST_REPLICATES, PersonAnalysis, as_mapping
from ogive.dual.summary import dual_sections
from ogive.errors import InputError, warn
from ogive.fit import Fit
from ogive.options import number, seed_value, whole_number
from ogive.summary import Section

# A summary does not wait for adjusted chi-squares that would take more than a few seconds.
_SUMMARY_OPERATIONS = 2e11
# Nor for a test of Q that would take more than about a second.
_SUMMARY_ANSWERS = 2e7
_UNSETTLED = "the loadings did not settle. The items may share no single factor; try other items."
_TOO_LARGE = (
    "The adjusted chi-square, RMSEA and CFI are out of reach for this many items and persons. "
    "Fit a sample of the persons to get them."
)
_AT_EDGE = (
    "The posteriors of {:,} persons pile up at an edge of the grid, which biases their scores "
    "(status 'edge')."
)
_INTERVAL_NAMES = ("mean_pdd", "rmsr", "gfi", "ecv", "h", "rmsea", "cfi", "cfi_uls_baseline")


class DualFit(PersonAnalysis, Fit):
    """Made by `ogive.fit_dual`.

    Attributes:
        model: "binary", "graded" or "continuous".
        scale: The lowest and highest answer.
        mean_pdd: The mean person variance. It includes the marker item's own variance.
        marker: The item with the largest loading.
        prior: `df` and `scale` of the person variance's prior.
        n: The persons with at least one answer.
    """

    family = "dual"

    def __init__(self, calibration: Any, data: Responses, options: Any, threads: int) -> None:
        PersonAnalysis.__init__(self, calibration.bank, data, threads)
        self._calibration = calibration
        self._options = options
        self._description = description = _core.dual.describe(calibration.bank)
        self.model: str = description.model
        self.scale: tuple[float, float] = (description.scale.lowest, description.scale.highest)
        self.mean_pdd: float = description.mean_pdd
        self.marker: str = data.items[calibration.marker]
        self.n: int = calibration.persons
        scoring = description.scoring
        self.prior: dict[str, float] = {"df": scoring.prior_df, "scale": scoring.prior_scale}
        self.pdd_max: float | None = scoring.pdd_max
        self.quadrature: int | str = scoring.quadrature or "auto"
        self.constant_pdd: bool = scoring.constant_pdd
        Fit.__init__(
            self, [*data.notes, *calibration.notes], None if calibration.converged else _UNSETTLED
        )

    @property
    def title(self) -> str:
        size = f"{self.n:,} persons, {len(self._data.items):,} items"
        return f"Dual Thurstonian {self.model} model: {size}"

    @cached_table
    def items(self) -> pd.DataFrame:
        return pd.DataFrame(self._description.items)

    @cached_table
    def thresholds(self) -> pd.DataFrame:
        """In trait units; infinite beside an unused outer category. Empty if continuous."""
        return pd.DataFrame(self._description.thresholds)

    @cached_table
    def correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self._calibration.correlations, self._data.items, self._data.items)

    @cached_table
    def trait_prior(self) -> pd.DataFrame | None:
        """The nodes and weights, given or estimated; None for the standard normal."""
        scoring = self._description.scoring
        columns = {"node": scoring.trait_nodes, "weight": scoring.trait_weights}
        return pd.DataFrame(columns) if scoring.trait_nodes else None

    @cached_property
    def fit_indices(self) -> dict[str, float]:
        """Fit of the one-factor model to the correlations."""
        indices = self._fit_indices(_core.dual.MOST_OPERATIONS)
        if indices["df"] > 0 and math.isnan(indices["baseline_chisq"]):
            self._add_notes([(_TOO_LARGE, True)])
        return indices

    @cached_table
    def t_size(self) -> pd.DataFrame:
        """The continuous model's T-size indices, each with its cut-offs and label."""
        if self.model != "continuous":
            raise InputError(f"T-size indices need the continuous model, not the {self.model} one.")
        return pd.DataFrame(
            _core.dual.t_size_table(list(self._quick_indices.items()), len(self._data.items))
        )

    def bootstrap_fit(
        self, replicates: int = 500, *, seed: int = 0, level: float = 0.95
    ) -> pd.DataFrame:
        """Percentile intervals for `mean_pdd` and the fit indices, from resampled persons."""
        if not 0 < number("level", level) < 1:
            raise InputError(f"level is {level}. Give a number between 0 and 1, such as 0.95.")
        count = whole_number("replicates", replicates, 2, MOST_REPLICATES)
        estimates = {**self.fit_indices, "mean_pdd": self.mean_pdd}
        names = [
            *_INTERVAL_NAMES,
            *(name for name in estimates if name.startswith(("rmsea_t", "cfi_t"))),
        ]
        columns = _core.dual.bootstrap_fit(
            self._calibration,
            self._data.core,
            self._options,
            count,
            seed_value(seed),
            self._threads,
        )
        draws = pd.DataFrame(columns)[names].replace([-np.inf, np.inf], np.nan)
        if failed := int(np.isnan(columns["mean_pdd"]).sum()):
            warn(f"{failed} of {count} resamples could not be calibrated, and are left out.")
        return pd.DataFrame(
            {
                "index": names,
                "estimate": [estimates[name] for name in names],
                "lower": draws.quantile((1 - level) / 2).to_numpy(),
                "upper": draws.quantile((1 + level) / 2).to_numpy(),
                "replicates": draws.count().to_numpy(),
            }
        )

    def sections(self) -> list[Section]:
        if edge := int((self.persons["status"] == "edge").sum()):
            remedy = "" if self.quadrature == "auto" else " The default grid avoids this."
            self._add_notes([(_AT_EDGE.format(edge) + remedy, True)])
        return dual_sections(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | ({"thresholds": self.thresholds} if len(self.thresholds) else {})

    def _columns(self) -> dict[str, Any]:
        total: dict[str, Any] = _core.dual.total_errors(
            self._calibration, self._data.core, self._table, self._threads
        )
        return super()._columns() | total

    def _bank(self) -> Bank:
        return bank_with_codes(self._core_bank, self._data.labels, self._data.missing)

    @cached_property
    def _quick_indices(self) -> dict[str, float]:
        return self.__dict__.get("fit_indices") or self._fit_indices(_SUMMARY_OPERATIONS)

    @cached_property
    def _quick_q_test(self) -> dict[str, Any] | None:
        # Each person costs about as much as a dozen more answers, on a grid of about 40 × 40.
        size = 40 if isinstance(self.quadrature, str) else max(self.quadrature, 40)
        nodes = size if self.trait_prior is None else max(len(self.trait_prior), size)
        answers = self.n * (len(self._data.items) + 12) * size * nodes / 40**2
        affordable = [count for count in (199, 39) if count * answers <= _SUMMARY_ANSWERS]
        return self.bootstrap_q(affordable[0]) if affordable and self.converged else None

    def _fit_indices(self, most_operations: float) -> dict[str, float]:
        return as_mapping(
            _core.dual.fit_indices(
                self._calibration, self._data.core, most_operations, self._threads
            )
        )

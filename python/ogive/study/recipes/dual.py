"""Ratings from a dual model, calibrated and scored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ogive.bank import Bank
from ogive.dual import PersonAnalysis, Simulation, analyse_persons, simulate
from ogive.dual.fit import fit_dual
from ogive.dual.persons import MOST_REPLICATES
from ogive.errors import InputError
from ogive.options import one_of, whole_number
from ogive.simulation import check_size
from ogive.study.measures import Estimate, require_convergence
from ogive.study.recipes import (
    LEVEL,
    TRIAL_SIZE,
    BuiltIn,
    correlation,
    person_estimates,
)

_MOST_ITEMS = 2000  # that a calibration takes


@dataclass(frozen=True)
class Design(BuiltIn):
    n_persons: int = 500
    n_items: int = 20
    model: str = "graded"
    loadings: Any = None
    locations: Any = None
    n_categories: int = 5
    mean_pdd: float | None = None
    prior_df: float = 5
    constant_pdd: bool = False
    missing: float = 0
    item_parameters: str = "estimated"
    pdd_max: float | None = None
    quadrature: int | str = "auto"
    bootstrap: int = 0
    reliability: bool = False

    def check(self) -> None:
        check_size(self.n_persons, self.n_items, 3, 3, _MOST_ITEMS)
        one_of("item_parameters", self.item_parameters, ("estimated", "true"))
        whole_number("bootstrap", self.bootstrap, 0, MOST_REPLICATES)
        whole_number("n_categories", self.n_categories, 2, 101)
        for name in ("constant_pdd", "reliability"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} is {getattr(self, name)!r}. Give true or false.")
        if self.loadings is None and self.mean_pdd is not None:
            raise InputError("Random loadings may not allow mean_pdd. Give the loadings too.")
        self._true_bank(self._simulate(TRIAL_SIZE, np.random.default_rng(0)))

    def run(self, rng: np.random.Generator) -> dict[str, Any]:
        data = self._simulate(self.n_persons, rng)
        fit = fit_dual(data.responses, self.model, **self._scoring, threads=1)
        require_convergence(fit)
        known = self.item_parameters == "true"
        analysis: PersonAnalysis = (
            analyse_persons(self._true_bank(data), data.responses, threads=1) if known else fit
        )
        # A fit orients the trait so that the loadings' sum is positive.
        sign = 1 if data.items["loading"].sum() >= 0 else -1
        persons, pdd = analysis.persons, data.persons["pdd"].to_numpy()
        indices = fit._fit_indices(0)  # leaves out the costly adjusted chi-squares
        measures = {
            "loading": Estimate(fit.items["loading"], sign * data.items["loading"].to_numpy()),
            "mean_pdd": fit.mean_pdd,
            "gfi": indices["gfi"],
            "rmsr": indices["rmsr"],
            **person_estimates(
                persons, (1 if known else sign) * data.persons["location"].to_numpy()
            ),
            # A fit's pdd includes the marker item's variance, so no interval aims at the truth.
            "pdd": Estimate(persons["pdd"], pdd, persons["pdd_se"] if known else None),
            "q_per_person": analysis.lr_test["q"] / analysis.lr_test["df"],
        }
        if not self.constant_pdd:
            measures["pdd_correlation"] = correlation(persons["pdd"], pdd)
        if self.reliability:
            measures |= {f"reliability_{k}": own for k, own in analysis.reliability.items()}
        if self.bootstrap:
            test = analysis.bootstrap_q(self.bootstrap, seed=int(rng.integers(2**63)))
            measures["q_rejected"] = test["p"] <= LEVEL
        return measures

    @property
    def _scoring(self) -> dict[str, Any]:
        return {"prior_df": self.prior_df, "pdd_max": self.pdd_max, "quadrature": self.quadrature}

    def _simulate(self, n_persons: int, rng: np.random.Generator) -> Simulation:
        return simulate(
            n_persons,
            self.n_items,
            self.model,
            loadings=self.loadings,
            locations=self.locations,
            n_categories=self.n_categories,
            mean_pdd=self.mean_pdd,
            prior_df=self.prior_df,
            constant_pdd=self.constant_pdd,
            missing=self.missing,
            seed=rng,
        )

    def _true_bank(self, data: Simulation) -> Bank:
        return Bank.from_table(data.items, **data._settings | self._scoring)

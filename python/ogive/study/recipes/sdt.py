"""Forced-choice answers, calibrated by one of the three methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ogive.errors import InputError
from ogive.options import one_of
from ogive.sdt.fit import METHODS, fit_sdt
from ogive.sdt.simulate import Simulation, simulate
from ogive.simulation import check_size
from ogive.study.measures import Estimate, require_convergence
from ogive.study.recipes import TRIAL_SIZE, BuiltIn, person_estimates


@dataclass(frozen=True)
class Design(BuiltIn):
    """The items are the same in every replicate. A list of m is repeated along them."""

    n_persons: int = 500
    n_items: int = 20
    m: Any = 4
    locations: Any = None
    person_sd: float = 1
    trials: int = 1
    missing: float = 0
    method: str = "marginal"

    def check(self) -> None:
        check_size(self.n_persons, self.n_items, 2, 2)
        one_of("method", self.method, METHODS)
        if self.locations is not None and np.shape(self.locations) != (self.n_items,):
            raise InputError(f"Give a list of {self.n_items} locations, one for each item.")
        self._simulate(TRIAL_SIZE, 0)

    def run(self, rng: np.random.Generator) -> dict[str, Any]:
        data = self._simulate(self.n_persons, int(rng.integers(2**63)))
        trials = None if self.trials == 1 else self.trials
        fit = fit_sdt(data.responses, self._m, trials=trials, method=self.method, threads=1)
        require_convergence(fit)
        items, truth = fit.items, data.items["location"]
        bounds = {"lower": items["lower"], "upper": items["upper"]}
        measures = {
            "item": Estimate(items["location"], truth, fixed=True, **bounds),
            **person_estimates(fit.persons, data.persons["location"].to_numpy()),
        }
        if self.method == "marginal":
            measures["person_sd"] = Estimate(fit.person_sd, self.person_sd, fit.person_sd_se)
        return measures

    @property
    def _m(self) -> Any:
        return (self.m * self.n_items)[: self.n_items] if isinstance(self.m, list) else self.m

    def _simulate(self, n_persons: int, seed: int) -> Simulation:
        spaced = np.linspace(-2.5, 0.3, self.n_items)
        return simulate(
            n_persons,
            m=self._m,
            locations=spaced if self.locations is None else self.locations,
            person_sd=self.person_sd,
            trials=self.trials,
            missing=self.missing,
            seed=seed,
        )

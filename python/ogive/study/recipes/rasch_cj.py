"""Responses and judgements from one Rasch scale, with or without a disagreement between them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ogive.errors import InputError
from ogive.options import number, one_of, whole_number
from ogive.rasch_cj.fit import UNIT_ESTIMATORS, fit_rasch_cj
from ogive.rasch_cj.result import RaschFit
from ogive.rasch_cj.simulate import Simulation, check_rows, simulate
from ogive.simulation import check_size
from ogive.study.measures import Estimate, require_convergence
from ogive.study.recipes import LEVEL, BuiltIn, person_estimates

_FRAMES = ("comparisons", "rankings")


@dataclass(frozen=True)
class Design(BuiltIn):
    """In the judgements, the first `n_shifted` objects lie `shift` logits higher."""

    n_persons: int = 500
    n_items: int = 20
    n_categories: Any = 2
    locations: Any = None
    person_sd: float = 1
    missing: float = 0
    objects: str = "items"
    n_comparisons: int = 0
    n_rankings: int = 0
    ranking_size: int = 4
    pairing: str = "random"
    unit: float = 1
    unit_estimator: str = "corrected"
    shift: float = 0
    n_shifted: int = 1
    invariance: bool = True

    def check(self) -> None:
        check_size(self.n_persons, self.n_items, 0, 2)
        one_of("unit_estimator", self.unit_estimator, UNIT_ESTIMATORS)
        if not 0 < number("unit", self.unit) < math.inf or math.isinf(number("shift", self.shift)):
            raise InputError("Give a positive unit and a finite shift.")
        if not isinstance(self.invariance, bool):
            raise InputError(f"invariance is {self.invariance!r}. Give true or false.")
        check_rows(self.n_persons, self.n_comparisons, self.n_rankings, self.ranking_size)
        if self.n_persons < 2 and (self.objects == "persons" or self.n_persons or not self._frames):
            raise InputError("Give at least 2 persons, or none and some judgements of items.")
        if self.shift and not (self._frames and self.n_persons):
            raise InputError("A shift needs responses, and comparisons or rankings.")
        count = self.n_items if self.objects == "items" else self.n_persons
        whole_number("n_shifted", self.n_shifted, 1, count - 1 if count else 1)
        enough = min(self.n_persons, whole_number("ranking_size", self.ranking_size, 2))
        few: dict[str, Any] = {f"n_{frame}": 1 for frame in self._frames}
        replace(self, n_persons=enough, n_shifted=1, **few)._simulate(np.random.default_rng(0))

    def run(self, rng: np.random.Generator) -> dict[str, Any]:
        data = self._simulate(rng)
        fit = fit_rasch_cj(
            data.responses,
            data.comparisons,
            data.rankings,
            objects=self.objects,
            anchors=data.anchors if self.objects == "persons" else None,
            unit_estimator=self.unit_estimator,
            threads=1,
        )
        require_convergence(fit)
        # Without responses the first frame of judgements sets the unit.
        scale = 1 if self.n_persons else self.unit
        measures, origin = {}, 0.0
        if self.objects == "items":
            origin = data.items["location"].mean()
            truth = data.items.set_index("item")["location"].reindex(fit.items["item"]) - origin
            measures["item"] = Estimate(fit.items["location"], scale * truth, fit.items["se"])
        if self.n_persons:
            measures |= person_estimates(fit.persons, data.persons["location"].to_numpy() - origin)
        for frame, unit, se in list(fit.units[["frame", "unit", "se"]].to_numpy())[1:]:
            measures[f"{frame}_unit"] = Estimate(unit, self.unit / scale, se)
        if self.invariance and len(fit.frames) > 1:
            measures |= self._tests(fit, data)
        return measures

    @property
    def _frames(self) -> list[str]:
        return [frame for frame in _FRAMES if getattr(self, f"n_{frame}")]

    def _tests(self, fit: RaschFit, data: Simulation) -> dict[str, Any]:
        """Shares of the tests that have a p-value."""
        kind = self.objects.removesuffix("s")
        contrasts: pd.DataFrame = getattr(fit.invariance, self.objects)
        p, holm = contrasts["p"].to_numpy(), contrasts["p_adj"].to_numpy()
        shifted = getattr(data, self.objects)[kind][: self.n_shifted if self.shift else 0]
        is_shifted = contrasts[kind].isin(shifted).to_numpy()
        measures = {"contrast_rejected": _rejected(p[~is_shifted])}
        if self.shift:
            measures["shifted_contrast_rejected"] = _rejected(p[is_shifted])
        measures["any_holm_rejected"] = _rejected(
            np.fmin.reduce(holm, initial=np.nan, keepdims=True)
        )
        if (lr := fit.invariance.lr) is not None:
            measures["lr_rejected"] = _rejected(lr["p"].to_numpy())
        return measures

    def _simulate(self, rng: np.random.Generator) -> Simulation:
        return simulate(
            self.n_persons,
            self.n_items,
            n_comparisons=self.n_comparisons,
            n_rankings=self.n_rankings,
            ranking_size=self.ranking_size,
            objects=self.objects,
            units=dict.fromkeys(_FRAMES, self.unit),
            n_categories=self.n_categories,
            locations=self.locations,
            person_sd=self.person_sd,
            missing=self.missing,
            pairing=self.pairing,
            shifts=[self.shift] * self.n_shifted if self.shift else [],
            seed=rng,
        )


def _rejected(p: Any) -> float:
    tested = p[np.isfinite(p)]
    return float(np.mean(tested <= LEVEL)) if len(tested) else math.nan

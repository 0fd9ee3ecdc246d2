"""What a replicate returns, and the numbers that are kept of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogive import _core

# A number, or what `Estimate.reduced` gives.
Kept: TypeAlias = float | dict[str, Any]


class NotConverged(Exception):
    """Raised by a replicate whose fit did not converge, so that it is counted as such."""


@dataclass(frozen=True)
class Estimate:
    """Estimates of one parameter or many beside the truth, for bias, RMSE and coverage.

    The 95% interval is `lower` to `upper`, or else `estimate` ± 1.96 `se`. `fixed` says that every
    replicate of a cell has the same parameters in the same order, which adds `rms_bias`.
    """

    estimate: ArrayLike
    truth: ArrayLike
    se: ArrayLike | None = None
    lower: ArrayLike | None = None
    upper: ArrayLike | None = None
    fixed: bool = False

    def reduced(self) -> dict[str, Any]:
        """Means over the parameters that have a finite estimate, and the share that has none."""
        estimate = np.atleast_1d(np.asarray(self.estimate, float))

        def like_estimate(values: ArrayLike | None) -> NDArray[np.float64]:
            return np.broadcast_to(np.asarray(values, float), estimate.shape)

        truth = like_estimate(self.truth)
        error = estimate - truth
        found = np.isfinite(error)
        kept: dict[str, Any] = {"missing": 1 - _mean(found)}
        kept |= {"error": _mean(error[found]), "squared_error": _mean(error[found] ** 2)}
        if (self.lower is None) != (self.upper is None):
            raise ValueError("An Estimate needs both lower and upper, or neither.")
        # An estimate without an interval does not cover.
        if self.lower is not None:
            inside = (like_estimate(self.lower) <= truth) & (truth <= like_estimate(self.upper))
            kept["covered"] = _mean(inside[found])
        elif self.se is not None:
            kept["covered"] = _mean((np.abs(error) <= _core.Z_95 * like_estimate(self.se))[found])
        if self.fixed:
            kept["errors"] = np.where(found, error, np.nan).ravel().tolist()
        return kept


def require_convergence(fit: Any) -> None:
    if not getattr(fit, "converged", True):
        raise NotConverged(getattr(fit, "failure", None) or "The fit did not converge.")


def reduce_measures(measures: Any) -> dict[str, Kept]:
    if not hasattr(measures, "items"):
        raise TypeError(
            f"A replicate returned {type(measures).__name__}. Return a mapping from names to "
            "numbers or Estimates."
        )
    named: Mapping[str, Any] = {str(name): value for name, value in measures.items()}
    if not named.get("converged", True):
        raise NotConverged("The replicate returned converged=False.")
    return {name: _kept(name, value) for name, value in named.items() if name != "converged"}


def _kept(name: str, value: Any) -> Kept:
    if isinstance(value, Estimate):
        return value.reduced()
    try:
        return np.nan if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"The measure '{name}' is neither one number nor an Estimate.") from error


def _mean(values: NDArray[Any]) -> float:
    return float(values.sum() / values.size) if values.size else np.nan

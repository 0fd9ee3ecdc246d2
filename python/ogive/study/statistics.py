"""A cell's statistics, each with its Monte Carlo standard error.

Replicates are independent and the parameters within one are not, so every error comes from the
spread between replicates.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ogive.study.measures import Kept

# A larger number counts as infinite, since its square would be.
_LARGEST = 1e150


class Statistic(NamedTuple):
    statistic: str
    value: float
    mc_se: float
    n_used: int


def summarise(values: list[Kept]) -> Iterator[Statistic]:
    """Of one measure over the replicates that gave it."""
    if numbers := [value for value in values if not isinstance(value, dict)]:
        yield _mean("mean", numbers)
    if not (estimates := [value for value in values if isinstance(value, dict)]):
        return

    def part(name: str) -> list[Any]:
        return [estimate[name] for estimate in estimates if name in estimate]

    yield _mean("bias", part("error"))
    if errors := part("errors"):
        yield _rms_bias(errors)
    yield _root(_mean("rmse", part("squared_error")))
    if covered := part("covered"):
        yield _mean("coverage", covered)
    if any(missing := part("missing")):
        yield _mean("missing", missing)


def _mean(name: str, values: Sequence[float]) -> Statistic:
    """Sums are exact, so that no order of addition can change a bit."""
    finite = np.array([value for value in values if abs(value) < _LARGEST])
    n = len(finite)
    mean = math.fsum(finite) / n if n else math.nan
    variance = math.fsum((finite - mean) ** 2) / (n - 1) if n > 1 else math.nan
    return Statistic(name, mean, math.sqrt(variance / max(n, 1)), n)


def _root(square: Statistic) -> Statistic:
    """The delta method, with the error near zero bounded by the root of the square's error."""
    root = math.sqrt(max(square.value, 0))
    error = square.mc_se and square.mc_se / max(2 * root, math.sqrt(square.mc_se))
    return square._replace(value=root, mc_se=error)


def _rms_bias(rows: list[list[float]]) -> Statistic:
    """√(mean over parameters of bias²), with the Monte Carlo variance taken out of each square."""
    if len({len(row) for row in rows}) > 1:
        return Statistic("rms_bias", math.nan, math.nan, 0)
    errors = np.array(rows)
    errors = errors[:, np.isfinite(errors).sum(axis=0) > 1]
    if not errors.size:
        return Statistic("rms_bias", math.nan, math.nan, 0)
    counts, bias = np.isfinite(errors).sum(axis=0), np.nanmean(errors, axis=0)
    noise = np.nanvar(errors, axis=0, ddof=1) / counts
    influence = np.nan_to_num(2 * bias * (errors - bias) / counts).mean(axis=1)
    square, error = float(np.mean(bias**2 - noise)), math.sqrt(math.fsum(influence**2))
    return _root(Statistic("rms_bias", square, error, len(rows)))

"""The arguments that fits and published banks share, in the core's form."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ogive import _core
from ogive.errors import InputError
from ogive.options import number, whole_number

# Nodes and their weights, as a pair or as a frame with the columns `node` and `weight`.
TraitPrior: TypeAlias = tuple[ArrayLike, ArrayLike] | pd.DataFrame


def prior_from_limit(mean: float, upper: float) -> tuple[int, float]:
    """`prior_df` and `prior_scale` for person variances with this mean and 95% upper limit.

    It treats the prior as normal, with variance 2·mean²/(prior_df − 4).
    """
    if not 0 < number("mean", mean) < number("upper", upper) < math.inf:
        raise InputError(f"mean is {mean} and upper is {upper}. Give 0 < mean < upper.")
    # The rule is defined with the rounded quantile.
    df = 4 + math.ceil(2 * (1.96 * mean / (upper - mean)) ** 2)
    return df, (df - 2) * mean


def optional_number(name: str, value: float | None) -> float | None:
    return None if value is None else number(name, value)


def core_scale(scale: Sequence[float] | None) -> Any:
    if scale is None:
        return None
    if np.ndim(scale) != 1 or len(scale) != 2:
        raise InputError(f"scale is {scale!r}. Give the lowest and highest answer, as in (1, 5).")
    return _core.dual.Scale(*(number("An end of scale", end) for end in scale))


def core_scoring(
    prior_df: float,
    prior_scale: float | None,
    pdd_max: float | None,
    quadrature: int | str,
    constant_pdd: bool,
    trait_prior: TraitPrior | None,
) -> Any:
    nodes, weights = _nodes_and_weights(trait_prior)
    grid = (
        0
        if quadrature == "auto"
        else whole_number("quadrature, unless 'auto',", quadrature, 3, 400)
    )
    return _core.dual.Scoring(
        prior_df=number("prior_df", prior_df),
        prior_scale=optional_number("prior_scale", prior_scale),
        pdd_max=None if pdd_max == math.inf else optional_number("pdd_max", pdd_max),
        quadrature=grid,
        constant_pdd=constant_pdd,
        trait_nodes=nodes,
        trait_weights=weights,
    )


def _nodes_and_weights(prior: Any) -> tuple[list[float], list[float]]:
    if prior is None:
        return [], []
    try:
        nodes, weights = (prior["node"], prior["weight"]) if hasattr(prior, "keys") else prior
        return [float(node) for node in nodes], [float(weight) for weight in weights]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            "trait_prior must be (nodes, weights), a frame with the columns node and weight, or, "
            "in a fit, 'empirical'."
        ) from error

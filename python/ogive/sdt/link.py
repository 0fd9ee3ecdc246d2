"""The probability of a right answer, and its inverse."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogive import _core
from ogive.errors import InputError


def log_probabilities(d: ArrayLike, m: ArrayLike) -> tuple[Any, Any]:
    """log P and log(1 − P) at `d` with `m` alternatives. The arguments broadcast."""
    values, alternatives, shape = _broadcast("d", d, m)
    logs = _core.sdt.log_probabilities(values, alternatives)
    return logs["log_p"].reshape(shape)[()], logs["log_q"].reshape(shape)[()]


def dprime(p: ArrayLike, m: ArrayLike) -> Any:
    """The d′ that gives the proportion right `p` with `m` alternatives; infinite at 0 and 1."""
    values, alternatives, shape = _broadcast("p", p, m)
    return _core.sdt.dprime(values, alternatives).reshape(shape)[()]


def _broadcast(
    name: str, values: ArrayLike, m: ArrayLike
) -> tuple[NDArray[Any], NDArray[Any], tuple[int, ...]]:
    try:
        alternatives = np.asarray(m, dtype=np.float64)
        numbers, spread = np.broadcast_arrays(np.asarray(values, dtype=np.float64), alternatives)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Give {name} and m as numbers whose shapes broadcast ({error})."
        ) from error
    return (
        numbers.ravel(),
        (alternatives if alternatives.size == 1 else spread).ravel(),
        numbers.shape,
    )

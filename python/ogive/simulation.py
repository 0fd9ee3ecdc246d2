"""The arguments that the families' simulators share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ogive.arguments import numbers_per_item
from ogive.errors import InputError
from ogive.options import number, whole_number

Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

_MOST_CELLS = 10**9


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"seed is {seed!r:.80}. Give a whole number from 0, or a NumPy generator."
        ) from error


def check_size(
    n_persons: int,
    n_items: int,
    fewest_persons: int = 1,
    fewest_items: int = 1,
    most_items: int = 10_000,
) -> None:
    persons = whole_number("n_persons", n_persons, fewest_persons)
    if persons * whole_number("n_items", n_items, fewest_items, most_items) > _MOST_CELLS:
        raise InputError(
            f"{n_persons:,} persons by {n_items:,} items is past the limit of {_MOST_CELLS:,} "
            "cells. Simulate fewer at a time."
        )


def check_missing(missing: float) -> None:
    if not 0 <= number("missing", missing) < 1:
        raise InputError(f"missing is {missing}. Give a share from 0 to below 1.")


def item_values(name: str, values: Any, items: Sequence[str]) -> NDArray[np.float64]:
    """From one number, one per item, or a mapping by item. A series counts by position."""
    return np.array(
        numbers_per_item(name, values.tolist() if hasattr(values, "tolist") else values, items)
    )

"""Results that are computed once, and cannot be changed by those who read them."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import pandas as pd

Result = TypeVar("Result")

_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def cached_table(compute: Callable[[Any], Result]) -> "cached_property[Result]":
    """Each reading is a copy. Plots and covariances go by row, so a sort in place would mislead."""
    name = compute.__name__

    @wraps(compute)
    def read(owner: Any) -> Any:
        if name not in vars(owner):
            vars(owner)[name] = compute(owner)
        table = vars(owner)[name]
        return table.copy(deep=not _COPIES_ON_WRITE) if isinstance(table, pd.DataFrame) else table

    return cast("cached_property[Result]", property(read))

"""What scoring returns, and what it could not use."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive import _core
from ogive.data.labels import NONE_IS_MISSING
from ogive.errors import quoted


class Status(IntEnum):
    """The `status` codes of `Bank.score_array`. Tables hold their names, in lower case."""

    OK = 0
    EXTREME = 1
    UNIFORM = 2
    EDGE = 3
    EMPTY = 4
    INVALID = 5


class Scores(NamedTuple):
    location: NDArray[np.float64]
    se: NDArray[np.float64]
    status: NDArray[np.uint8]
    n_answered: NDArray[np.int32]
    n_ignored: NDArray[np.int32]


class DualScores(NamedTuple):
    location: NDArray[np.float64]
    se: NDArray[np.float64]
    pdd: NDArray[np.float64]
    pdd_se: NDArray[np.float64]
    status: NDArray[np.uint8]
    n_answered: NDArray[np.int32]
    n_ignored: NDArray[np.int32]


class Findings:
    """What scoring could not use, over one table or many."""

    def __init__(self) -> None:
        self.unknown_items: dict[str, None] = {}
        self.rows_with_ignored = 0
        self.invalid_rows = 0
        self.has_dropped_none = False

    def add(self, unknown_items: list[str], scores: dict[str, Any]) -> None:
        invalid = scores["status"].codes == Status.INVALID
        self.unknown_items |= dict.fromkeys(unknown_items)
        self.rows_with_ignored += int(np.count_nonzero(scores["n_ignored"][~invalid]))
        self.invalid_rows += int(np.count_nonzero(invalid))

    def warnings(self) -> list[str]:
        return self._ignored() + [NONE_IS_MISSING] * self.has_dropped_none

    def _ignored(self) -> list[str]:
        if unknown := quoted(self.unknown_items):
            return [f"The bank has no item {unknown}; values there count in n_ignored."]
        if rows := self.rows_with_ignored:
            return [
                f"{rows} rows have answers to items or categories that the calibration could not "
                "use. They were treated as missing; see n_ignored."
            ]
        return []


_STATUS_TYPE: Any = pd.CategoricalDtype(_core.STATUS_NAMES)


def status_column(codes: NDArray[Any]) -> Any:
    return pd.Categorical.from_codes(codes.view(np.int8), dtype=_STATUS_TYPE, validate=False)

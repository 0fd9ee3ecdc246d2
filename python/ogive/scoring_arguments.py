"""The arguments of scoring and of curves, in the core's form."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive import _core
from ogive.data.tables import as_matrix, is_other_order, label_text
from ogive.errors import InputError, quoted
from ogive.options import one_of


def score_options(
    estimator: str | None = None,
    test: str | None = None,
    group: object = None,
    scored: bool = False,
    on_invalid: str = "raise",
) -> Any:
    try:
        return _score_options(estimator, test, group, scored, on_invalid)
    except TypeError as error:
        raise InputError(
            "estimator, test, group, scored and on_invalid each take one value for the whole "
            "table. Score each test or group in its own call."
        ) from error


@lru_cache(maxsize=256, typed=True)
def _score_options(
    estimator: str | None, test: str | None, group: object, scored: bool, on_invalid: str
) -> Any:
    names = ("" if name is None else label_text(name) for name in (estimator, test, group))
    flag_invalid = one_of("on_invalid", on_invalid, ("raise", "flag")) == "flag"
    return _core.ScoreOptions(*names, bool(scored), flag_invalid)


def curve_arguments(locations: Any, items: Any, test: str | None) -> tuple[Any, ...]:
    try:
        places = np.asarray(locations, dtype=np.float64).ravel()
    except (TypeError, ValueError) as error:
        raise InputError(f"locations must be numbers ({error}).") from error
    listed = [] if items is None else [items] if np.isscalar(items) else list(items)
    if items is not None and not listed:
        raise InputError("items is empty. Name at least one, or leave it out.")
    return places, [label_text(item) for item in listed], score_options(test=test)


def answer_matrix(answers: Any, items: Sequence[str]) -> NDArray[Any]:
    """Answers count by position, so labels that put `items` in another order are refused."""
    labels = answers.index if isinstance(answers, pd.Series) else getattr(answers, "columns", ())
    if len(labels) == len(items):
        names = list(labels)
        if names != list(items) and is_other_order(names, items):
            raise InputError(
                f"score_array takes answers in the bank's order, {quoted(items)}, but they are in "
                f"the order {quoted(names)}. Reorder them, or use score, which matches by name."
            )
    try:
        numbers = np.asanyarray(answers, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"score_array takes rows of numbers of one length ({error}). For text, use score."
        ) from error
    return as_matrix(numbers[None] if numbers.ndim == 1 else numbers, "answers")

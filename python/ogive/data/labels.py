"""Answers as people write them, turned into numeric codes."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from ogive.data.tables import Column, declared_order, distinct_values, is_polars, label_text
from ogive.errors import InputError, quoted

# One item's labels, and the code that each stands for.
Labels: TypeAlias = dict[str, float]
# Labels from lowest to highest, or a mapping from label to code, or either of these by item.
Categories: TypeAlias = Sequence[Any] | Mapping[Any, Any]

# No item accepts infinity, so it carries an unreadable answer to the core's check of its row.
UNREADABLE = math.inf
MISSING_SPELLINGS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "-"})
# "None" and "-" may be the lowest of several categories.
NEVER_ANSWERS = MISSING_SPELLINGS - {"none", "-"}
NONE_IS_MISSING = (
    "The answer 'None' was taken as missing. If it is a real answer, calibrate with it among the "
    "categories; if it does mean missing, list it in na_codes."
)
CORE_TYPES = frozenset(map(np.dtype, ("f8", "f4", "i8", "i4", "i2", "i1", "u1", "?")))

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
# What word processors make of the minus sign, the hyphen and the apostrophe; and invisible marks.
_TYPOGRAPHY = str.maketrans("−–’", "--'", "\xad\u200b\u200e\u200f\u2060\ufeff")
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}


class Choices(dict[str, float]):
    """Labels whose codes are ogive's own, so that a number in their place is a mistake."""


class Listed(dict[str, float]):
    """Labels that are the whole scale, so that a number can stand only for one of their codes."""


@dataclass(frozen=True)
class MissingCodes:
    numbers: tuple[float, ...] = ()
    texts: frozenset[str] = frozenset()

    @classmethod
    def declared(cls, na_codes: object) -> "MissingCodes":
        """From the `na_codes` argument: nothing, one code or several."""
        if na_codes is None:
            return cls()
        several = isinstance(na_codes, Iterable) and not isinstance(na_codes, str)
        keys = [answer_key(code) for code in (na_codes if several else [na_codes])]  # type: ignore[attr-defined]
        return cls(
            tuple(key for key in keys if isinstance(key, float)),
            frozenset(key for key in keys if isinstance(key, str)),
        )

    def covers(self, key: str | float) -> bool:
        return key in self.numbers or key in self.texts or key in MISSING_SPELLINGS

    def is_doubtful(self, answer: object, code: float) -> bool:
        """Whether the answer is a "None" that counts as missing only by default."""
        return math.isnan(code) and "none" not in self.texts and answer_key(answer) == "none"


def folded(text: str) -> str:
    """Without the differences of case, spacing and typography that readers overlook."""
    text = " ".join(text.split()).casefold()
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def answer_key(answer: object) -> str | float:
    """What answers are compared by: the number if it is one, else the text in one letter case."""
    text = folded(str(answer))
    if _NUMBER.fullmatch(text):
        return float(text)
    return _TRUTH_VALUES.get(text, text)


def labels_by_item(
    categories: Categories | None, items: list[str], first_code: int, keep_numbers: bool = False
) -> list[Labels]:
    """The `categories` argument for each item.

    A list is coded from `first_code` upwards; with `keep_numbers`, unless it counts upwards itself.
    """

    def labels(own: Categories) -> Labels:
        start = _own_start(own) if keep_numbers else None
        return _labels(own, first_code if start is None else start)

    if categories is None:
        return [{} for _ in items]
    if isinstance(categories, pd.Series) and (
        categories.index.dtype.kind not in "iu" or any(map(is_list_like, categories))
    ):
        categories = categories.to_dict()
    if not isinstance(categories, Mapping) or not any(map(is_list_like, categories.values())):
        return [labels(categories)] * len(items)
    by_item = {label_text(item): labels(own) for item, own in categories.items()}
    if (unknown := sorted(by_item.keys() - set(items))) and not by_item.keys() >= set(items):
        raise InputError(f"categories names {quoted(unknown)}, but the items are {quoted(items)}.")
    return [by_item.get(item, {}) for item in items]


def _own_start(categories: Categories) -> int | None:
    """The first of a list of consecutive whole numbers."""
    if isinstance(categories, Mapping) or not isinstance(categories, Collection):
        return None
    keys = enumerate(map(answer_key, categories))
    starts = {key - k if isinstance(key, float) else math.inf for k, key in keys}
    return int(min(starts)) if len(starts) == 1 and min(starts) % 1 == 0 else None


def ordered_labels(column: Column, first_code: int, missing: MissingCodes) -> Labels:
    """From the order that a column of words declares for itself, less the words for missing."""
    keys = {level: answer_key(level) for level in declared_order(column)}
    skipped = {*NEVER_ANSWERS, *missing.texts, *missing.numbers}
    levels = [level for level, key in keys.items() if key not in skipped]
    # Numbers stand for themselves, and a word among them, such as "Refused", is no further step.
    numbers = sum(isinstance(keys[level], float) for level in levels)
    has_words = any(isinstance(key := keys[own], str) and not missing.covers(key) for own in levels)
    return _labels(levels, first_code) if has_words and numbers < 2 else {}


def _labels(categories: Categories, first_code: int) -> Labels:
    if isinstance(categories, Mapping):
        pairs = list(categories.items())
    elif isinstance(categories, Iterable) and not isinstance(categories, str | set | frozenset):
        pairs = [(label, first_code + k) for k, label in enumerate(categories)]
    else:
        raise InputError(f"categories is {categories!r}. List the answers from lowest to highest.")
    labels: Labels = {} if isinstance(categories, Mapping) else Listed()
    seen = set()
    for label, code in pairs:
        key, number = answer_key(label), answer_key(code)
        if key in seen or not isinstance(number, float):
            raise InputError(
                f"In categories, give '{label}' one entry, with a numeric code; or if it means "
                "missing, list it in na_codes instead."
            )
        seen.add(key)
        # Arrays hold truth values as numbers.
        labels[label_text(key if isinstance(label, bool | np.bool_) else label)] = number
    return labels


def code_answers(answers: Iterable[object], labels: Labels, missing: MissingCodes) -> list[float]:
    """Each answer's code: NaN if missing, and UNREADABLE if it has none.

    Numbers stand for themselves unless some label is a number, or the labels are `Choices`.
    """
    codes = {answer_key(label): code for label, code in labels.items()}
    numbers_are_codes = not isinstance(labels, Choices) and float not in map(type, codes)

    def code(key: str | float) -> float:
        if key in codes and key not in missing.texts and key not in missing.numbers:
            return codes[key]
        if missing.covers(key):
            return math.nan
        is_code = numbers_are_codes and (not isinstance(labels, Listed) or key in labels.values())
        return key if isinstance(key, float) and is_code else UNREADABLE

    return [code(answer_key(answer)) for answer in answers]


def as_numbers(column: Column) -> NDArray[Any] | None:
    """A numeric column in a type that the core reads, copied only if need be; else nothing."""
    if is_polars(column):
        kind = str(column.dtype)
        if not (column.dtype.is_numeric() or kind in ("Boolean", "Null")) or "Int128" in kind:
            return None
        values = column.to_numpy()
        return values if not column.has_nulls() and values.dtype in CORE_TYPES else _compact(values)
    if column.dtype.kind not in "fiub":
        return None
    if isinstance(column.dtype, np.dtype):
        values = column.to_numpy() if isinstance(column, pd.Series) else column
        return values if values.dtype in CORE_TYPES else _compact(values)
    if not column.hasnans and getattr(column.dtype, "numpy_dtype", None) in CORE_TYPES:
        return np.asarray(column.to_numpy(dtype=column.dtype.numpy_dtype))
    return _compact(column.to_numpy(dtype=np.float64, na_value=np.nan))


def code_column(
    column: Column,
    labels: Labels,
    missing: MissingCodes,
    code: Callable[..., list[float]] = code_answers,
) -> NDArray[Any]:
    """A column's codes. The core applies the numeric missing codes to a column without labels."""
    if not labels and (numbers := as_numbers(column)) is not None:
        return numbers
    rows, answers = distinct_values(column)
    codes = np.array(code(answers, labels, missing))
    if rows.min(initial=0) < 0:
        return _compact(np.append(codes, math.nan)).take(rows)
    are_bytes = ((np.abs(codes) < 128) & (codes == np.trunc(codes))).all()
    return (codes.astype(np.int8) if are_bytes else _compact(codes)).take(rows)


def _compact(values: NDArray[Any]) -> NDArray[Any]:
    """Floating-point values, in single precision where that loses nothing."""
    double = values.astype(np.float64, copy=False)
    with np.errstate(over="ignore"):
        single = double.astype(np.float32)
    return single if np.array_equal(single, double, equal_nan=True) else double

"""Arguments that hold a value per item or per person, lined up with the responses."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.data.labels import MISSING_SPELLINGS, answer_key
from ogive.data.persons import Persons, text_index
from ogive.data.tables import as_series, distinct_values, is_count, is_polars, label_text
from ogive.errors import InputError, quoted


def is_blank(value: Any) -> bool:
    return (isinstance(value, str) and not value.strip()) or (
        is_single(value) and bool(pd.isna(value))
    )


def is_single(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0


def is_by_name(value: object) -> bool:
    """A mapping, or a series whose index is not a count."""
    if isinstance(value, pd.Series):
        return value.index.dtype.kind not in "iu"
    return isinstance(value, Mapping)


def look_up(name: str, mapping: Any, items: Sequence[str]) -> list[Any]:
    """Each item's entry, or None. Letter case counts only where it tells items apart."""
    exact = {label_text(item): value for item, value in mapping.items()}
    if len(exact) < len(mapping):
        raise InputError(f"{name} lists an item twice. Give each item once.")
    taken = set(items)
    loose = {item.casefold(): value for item, value in exact.items() if item not in taken}
    return [exact[item] if item in exact else loose.get(item.casefold()) for item in items]


def _names_items(numbers: pd.Index, items: Sequence[str]) -> bool:
    """A count from 0 meets some numbered items by chance, so it must name them all."""
    named = text_index(items).isin(text_index(numbers))
    return bool(named.all() if is_count(numbers) else named.any())


def per_item(name: str, value: Any, items: Sequence[str], required: bool = True) -> list[Any]:
    """From one value, a sequence or a mapping by item. Absent entries are None."""
    if is_single(value):
        values = [value] * len(items)
    elif is_by_name(value) or (isinstance(value, pd.Series) and _names_items(value.index, items)):
        values = look_up(name, value, items)
    elif isinstance(value, set | frozenset) or hasattr(value, "columns"):
        raise InputError(f"{name} is a {type(value).__name__}. Give one column, list or mapping.")
    elif len(value) != len(items):
        raise InputError(
            f"{name} has {len(value)} values for the {len(items)} items {quoted(items)}. Give one "
            "value, a list with one per item, or a mapping by item; if a column is no item, use "
            "id or items."
        )
    else:
        values = list(value)
    values = [None if is_blank(own) else own for own in values]
    if required and (
        absent := [item for item, own in zip(items, values, strict=True) if own is None]
    ):
        raise InputError(
            f"There is no {name} for {quoted(absent)}. Give one; if a column is no item, use id "
            "or items."
        )
    return values


def numbers_per_item(
    name: str, value: Any, items: Sequence[str], required: bool = True
) -> list[float]:
    """Absent entries are NaN."""
    numbers = []
    for item, own in zip(items, per_item(name, value, items, required), strict=True):
        number = float(own) if type(own) in (int, float) and abs(own) < 1e300 else answer_key(own)
        if isinstance(number, str) and (required or number not in MISSING_SPELLINGS):
            raise InputError(f"The {name} of item '{item}' is {own!r}. Give a finite number.")
        numbers.append(math.nan if isinstance(number, str) else number)
    return numbers


def per_person(name: str, value: Any, persons: Persons) -> "pd.Series[Any]":
    """From a value per row, or a mapping by identifier. A series aligns on its index if it can."""
    if is_single(value) or (not isinstance(value, Mapping) and np.ndim(value) != 1):
        raise InputError(f"{name} is {value!r:.80}. Give a value per person.")
    if isinstance(value, Mapping):
        return _by_label(name, pd.Series(list(value.values()), text_index(value)), persons)
    if isinstance(value, pd.Series) and (aligned := _aligned(name, value, persons)) is not None:
        return aligned
    values = as_series(value if is_polars(value) or hasattr(value, "dtype") else list(value))
    if len(values) != len(persons):
        raise InputError(
            f"{name} has {len(values)} values for {len(persons)} persons. Give one each."
        )
    return values


def _by_label(name: str, values: "pd.Series[Any]", persons: Persons) -> "pd.Series[Any]":
    """Persons who are not listed get a blank."""
    labels = text_index(persons.labels())
    if not labels.isin(values.index).any():
        raise InputError(
            f"{name} lists {quoted(values.index, 3)}, but the persons are {quoted(labels, 3)}. Use "
            "their labels, or give a list with a value per row."
        )
    return values[~values.index.duplicated(keep="last")].reindex(labels)


def _aligned(name: str, values: "pd.Series[Any]", persons: Persons) -> "pd.Series[Any] | None":
    """Matched by identifier or row label; nothing if the labels say no more than the position."""
    index, identifiers = values.index, persons.identifiers
    is_by_identifier = identifiers is not None and index.name == identifiers.name
    if not is_by_identifier and persons.is_indexed and index.equals(persons.index):
        return None
    if not (own := text_index(index)).is_unique:
        return None
    if is_by_identifier:
        return _by_label(name, values.set_axis(own), persons)
    keys = []
    if persons.is_indexed and (persons.index.is_unique or len(values) != len(persons)):
        keys.append(persons.index)
    if (identifiers is not None or not persons.has_labels) and not is_count(index):
        keys.append(pd.Index(persons.labels()))
    unmatched = None
    for key in keys:
        rows = own.get_indexer(labels := text_index(key))
        if (rows >= 0).all():
            return values.iloc[rows]
        if (rows >= 0).any() and not is_count(key) and not is_count(index):
            unmatched = labels[rows < 0]
    if unmatched is not None:
        raise InputError(
            f"{name} has some of the persons' labels, but not {quoted(unmatched, 3)}. Label it as "
            "the responses are, or give a list with a value per row."
        )
    return None


def numbered_groups(values: "pd.Series[Any]") -> tuple[NDArray[np.int32], list[str]]:
    """Each person's group, or −1, and the names: in a categorical's order, else as first seen."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        used = values.cat.remove_unused_categories().cat
        codes, labels = used.codes.to_numpy(), list(used.categories)
    else:
        codes, labels = distinct_values(values)
    texts = [label_text(label) or None for label in labels]
    merged, names = pd.factorize(np.array([*texts, None], dtype=object))
    return merged[codes].astype(np.int32), names.tolist()

"""Arguments that hold a value per item or per person, lined up with the responses."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.data import pairing
from ogive.data.labels import MISSING_SPELLINGS, answer_key
from ogive.data.long import UnorderedItems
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
    """A count from 0 meets some numbered items by chance, so it must name them all, and 0 too."""
    named = text_index(items).isin(text_index(numbers))
    return bool(named.all() and "0" in items if is_count(numbers) else named.any())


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
    elif isinstance(items, UnorderedItems) and len(set(map(str, value))) > 1:
        raise InputError(
            f"{name} is a list, but the long data do not settle the order of {quoted(items)}. Give "
            "a mapping by item, or the order as items."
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
    """From a value per row, a series, or a mapping by identifier. Absent persons get a blank."""
    if is_single(value) or (not isinstance(value, Mapping) and np.ndim(value) != 1):
        given = repr(value)[:80] if is_single(value) else f"a {type(value).__name__}"
        raise InputError(f"{name} is {given}. Give one column or list, with a value per person.")
    refuse = pairing.refusal(
        f"{name} cannot be paired with the persons",
        "Label it as the persons are, or give a list with a value per row, in their order.",
    )
    if isinstance(value, Mapping):
        rows = pairing.look_up(text_index(persons.labels()), text_index(value), refuse)
        if (rows < 0).any() and set(value) >= set(range(len(persons))):
            refuse("its keys count from 0, and seem to be row numbers")
        value = list(value.values())
    elif isinstance(value, pd.Series):
        rows = pairing.pair(persons, Persons(value.index, is_indexed=True), refuse)
    elif len(value) == len(persons):
        rows = None
    else:
        raise InputError(
            f"{name} has {len(value)} values for {len(persons)} persons. Give one each."
        )
    values = as_series(value if is_polars(value) or hasattr(value, "dtype") else list(value))
    return values if rows is None else values.reset_index(drop=True).reindex(rows)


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

"""Which row of another table or series belongs to each person.

Row labels are weak evidence. A count from 0 may be the labels from before a sort, or may have
replaced them after it, and other integers may be row numbers or identifiers. So rows are paired
only where every reading agrees.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.data.labels import answer_key
from ogive.data.persons import Persons, text_index
from ogive.data.tables import is_count
from ogive.errors import InputError, quoted

Rows: TypeAlias = NDArray[np.intp]
# Raises an error that gives the cause.
Refusal: TypeAlias = Callable[[str], NoReturn]

_TWO_WAYS = "the row labels and the positions pair them differently"


@dataclass(frozen=True)
class _Key:
    labels: pd.Index
    may_be_row_numbers: bool = False


def refusal(problem: str, remedy: str) -> Refusal:
    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{problem}: {cause}. {remedy}")

    return refuse


def pair(persons: Persons, others: Persons, refuse: Refusal) -> Rows:
    """Each person's row among the `others`; or −1, if a common identifier shows them absent."""
    are_indexed = persons.is_indexed and others.is_indexed
    if common := _common_identifier(persons, others):
        own, theirs = common
        if not own.equals(theirs):
            return look_up(own, theirs, refuse)
        if not own.is_unique and are_indexed and _is_reordered(persons.index, others.index):
            refuse("identifiers are repeated, and the row labels are in another order")
        return np.arange(len(own))
    if are_indexed and persons.index.equals(others.index):
        return np.arange(len(persons))
    if (rows := _by_labels(persons, others, refuse)) is not None:
        return rows
    if are_indexed and _is_from(persons.index, others.index):
        if len(persons) == len(others):
            refuse(_TWO_WAYS)
        return others.index.get_indexer(persons.index)
    if _is_labelled(persons) and _is_labelled(others):
        own, theirs = text_index(persons.labels()), text_index(others.labels())
        absent = own[~own.isin(theirs)]
        refuse(f"there is no {quoted(absent, 3)}" if len(absent) else "the labels are unclear")
    if are_indexed and _is_reordered(persons.index, others.index):
        refuse(_TWO_WAYS)
    if len(persons) != len(others):
        refuse(f"there are {len(others)} values for {len(persons)} persons")
    return np.arange(len(persons))


def look_up(own: pd.Index, theirs: pd.Index, refuse: Refusal) -> Rows:
    """Where each identifier stands among `theirs`, or −1. Both are text."""
    if not theirs.is_unique:
        refuse(f"the labels repeat {quoted(theirs[theirs.duplicated()].unique(), 3)}")
    rows = theirs.get_indexer(own)
    if (rows < 0).all() and len(own):
        refuse(f"the labels are {quoted(theirs, 3)}, but the persons are {quoted(own, 3)}")
    if len(absent := own[rows < 0]):
        unused = {answer_key(label): label for label in theirs[~theirs.isin(own)]}
        for label in absent if unused else ():
            if (other := unused.get(answer_key(label))) is not None:
                refuse(f"'{label}' is written as '{other}'")
    return rows


def _common_identifier(persons: Persons, others: Persons) -> tuple[pd.Index, pd.Index] | None:
    """Both identifier columns; or else the columns and index levels that have the same names."""
    if persons.identifiers is not None and others.identifiers is not None:
        return text_index(persons.identifiers), text_index(others.identifiers)
    own, theirs = _named(persons), _named(others)
    if not (names := [name for name in own if name in theirs]):
        return None

    def joined(levels: dict[str, pd.Index]) -> pd.Index:
        return text_index(map(", ".join, zip(*(text_index(levels[k]) for k in names), strict=True)))

    return joined(own), joined(theirs)


def _levels(index: pd.Index) -> list[pd.Index]:
    return [index.get_level_values(k) for k in range(index.nlevels)]


def _named(persons: Persons) -> dict[str, pd.Index]:
    columns = [] if persons.identifiers is None else [pd.Index(persons.identifiers)]
    found = _levels(persons.index) + columns
    return {str(own.name).casefold(): own for own in found if own.name is not None}


def _by_labels(persons: Persons, others: Persons, refuse: Refusal) -> Rows | None:
    """The pairing on which all labels that cover the persons agree, if there are any."""
    if not _is_labelled(others):
        return None
    found: list[Rows] = []
    rivals: list[Rows] = []  # too weak to be taken, but enough to cast doubt
    own_keys = _keys(persons) or [_Key(text_index(persons.labels()))]
    for theirs in _keys(others):
        for own in own_keys if theirs.labels.is_unique else ():
            if ((rows := theirs.labels.get_indexer(own.labels)) < 0).any():
                continue
            if own.may_be_row_numbers == theirs.may_be_row_numbers:
                found.append(rows)
            elif theirs.may_be_row_numbers:
                (rivals if is_count(others.index.sort_values()) else found).append(rows)
            elif persons.identifiers is None and len(persons) == len(others):
                found.append(rows)
    # Among many row numbers, numeric identifiers may all occur by chance.
    are_numbered = persons.is_indexed and _are_numbers(persons.index) and _are_numbers(others.index)
    is_doubtful = are_numbered and len(persons) != len(others) and others.index.is_unique
    if is_doubtful and persons.index.isin(others.index).any():
        rivals.append(others.index.get_indexer(persons.index))
    if found and any((rows != found[0]).any() for rows in found + rivals):
        refuse("the labels fit the persons in two ways")
    return found[0] if found else None


def _keys(persons: Persons) -> list[_Key]:
    index = persons.index
    keys = [] if persons.identifiers is None else [_Key(text_index(persons.identifiers))]
    if index.nlevels > 1:
        return keys + [_Key(text_index(own)) for own in (index, *_levels(index))]
    return keys if _is_counted(index) else [*keys, _Key(text_index(index), _are_numbers(index))]


def _is_labelled(persons: Persons) -> bool:
    return persons.identifiers is not None or not _is_counted(persons.index)


def _are_numbers(index: pd.Index) -> bool:
    return index.name is None and index.dtype.kind in "iu"


def _is_counted(index: pd.Index) -> bool:
    """A count from 0, or several in a row, as concatenated frames have."""
    if not _are_numbers(index):
        return not len(index)
    numbers = index.to_numpy(np.int64, na_value=-1)
    return bool(((numbers == 0) | (np.diff(numbers, prepend=-1) == 1)).all())


def _is_from(index: pd.Index, count: pd.Index) -> bool:
    """Whether sorting, filtering or sampling a frame that had the `count` could give the index."""
    is_drawn = _are_numbers(index) and is_count(count) and not _is_counted(index)
    return is_drawn and bool(index.isin(count).all())


def _is_reordered(labels: pd.Index, others: pd.Index) -> bool:
    return len(labels) == len(others) and not labels.equals(others) and set(labels) == set(others)


def refuse_reordered(id: object, *tables: object) -> None:
    """pandas would pair the two by label, and ogive by position. Other tables have no labels."""
    indexes = [table.index for table in tables if isinstance(table, pd.DataFrame)]
    if not isinstance(id, pd.Series) or len(indexes) < len(tables):
        return
    if _is_reordered(id.index, indexes[0].append(indexes[1:])):
        raise InputError(
            "id has the table's row labels in another order. Sort both alike, or give a list."
        )

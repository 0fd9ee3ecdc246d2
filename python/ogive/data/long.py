"""Responses with a row per answer, which reach the core in its sparse form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.data.tables import Table, TableLike, as_series, as_table, distinct_values, label_text
from ogive.errors import InputError, quoted


class UnorderedItems(list[str]):
    """Items whose order of first appearance may not be the one that a user's list follows."""


@dataclass(frozen=True, repr=False)
class LongResponses:
    """Accepted wherever a persons × items table is. Make one with `long_responses`.

    Person i's answers are entries `starts[i]` to `starts[i + 1] - 1`, in ascending order of item.
    """

    persons: "pd.Series[Any]"
    items: list[str]
    starts: NDArray[np.int64]
    item_indices: NDArray[np.int32]
    answers: "pd.Series[Any]"
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return (
            f"<LongResponses: {len(self.answers)} answers, {len(self.persons)} persons, "
            f"{len(self.items)} items>"
        )

    def select(self, positions: list[int]) -> "LongResponses":
        """Only these items, in this order."""
        renumbered = np.full(len(self.items), -1)
        renumbered[positions] = np.arange(len(positions))
        item_of = renumbered[self.item_indices]
        person_of = np.repeat(np.arange(len(self.persons)), np.diff(self.starts))
        kept = item_of >= 0
        items = [self.items[position] for position in positions]
        selected = _by_person(
            self.persons, items, person_of[kept], item_of[kept], self.answers[kept], self.notes
        )
        return replace(selected, items=items)


def long_responses(
    table: TableLike, *, id: str = "id", item: str = "item", response: str = "resp"
) -> LongResponses:
    """Responses from a table with a row per answer. Persons and items keep their first order."""
    source = as_table(table, "the long table")
    roles = {"id": id, "item": item, "response": response}
    positions = [source.position(name, role) for role, name in roles.items()]
    if len(set(positions)) < len(roles):
        raise InputError(f"id, item and response are {quoted(roles.values())}. Name three columns.")
    return long_part(source, positions)


def long_part(
    source: Table, positions: Sequence[int], all_items: Sequence[str] = (), rows_before: int = 0
) -> LongResponses:
    """From the columns of persons, items and answers, in what may be part of a larger table."""
    person_of, persons = _numbered(source, positions[0], rows_before)
    item_of, labels = _numbered(source, positions[1], rows_before)
    names = list(map(label_text, labels))
    items = {name: k for k, name in enumerate(dict.fromkeys([*all_items, *names]))}
    return _by_person(
        pd.Series(persons, name=source.names[positions[0]]),
        list(items),
        person_of,
        np.array([items[name] for name in names], np.int32)[item_of],
        as_series(source.columns[positions[2]]),
        source.notes,
        rows_before,
    )


def _numbered(source: Table, position: int, rows_before: int) -> tuple[NDArray[Any], list[Any]]:
    rows, values = distinct_values(source.columns[position])
    trimmed = [(value.strip() or None) if isinstance(value, str) else value for value in values]
    merged, labels = pd.factorize(np.array([*trimmed, None], dtype=object))
    numbers = merged[rows]
    if (blank := np.flatnonzero(numbers < 0)).size:
        raise InputError(
            f"Row {rows_before + blank[0] + 1} has no '{source.names[position]}'. Fill it in, or "
            "remove the row."
        )
    return numbers, labels.tolist()


def _by_person(
    persons: "pd.Series[Any]",
    items: list[str],
    person_of: NDArray[Any],
    item_of: NDArray[Any],
    answers: "pd.Series[Any]",
    notes: tuple[str, ...],
    rows_before: int = 0,
) -> LongResponses:
    cells = person_of.astype(np.int64) * len(items) + item_of
    order = np.argsort(cells, kind="stable")
    if (repeats := np.flatnonzero(np.diff(cells[order]) == 0)).size:
        first, second = order[repeats[0] : repeats[0] + 2]
        raise InputError(
            f"Rows {rows_before + first + 1} and {rows_before + second + 1} both hold the answer "
            f"of '{persons.iloc[person_of[first]]}' to item '{items[item_of[first]]}'. Keep one "
            "wave, make the wave part of the identifier, or count repeated trials."
        )
    starts = np.zeros(len(persons) + 1, dtype=np.int64)
    np.cumsum(np.bincount(person_of, minlength=len(persons)), out=starts[1:])
    sorted_answers = answers.take(order).reset_index(drop=True)
    item_indices = item_of[order].astype(np.int32)
    if not _is_order_clear(items, item_indices, starts, order):
        items = UnorderedItems(items)
    return LongResponses(persons, items, starts, item_indices, sorted_answers, notes)


def _is_order_clear(
    items: list[str], item_indices: NDArray[Any], starts: NDArray[Any], rows: NDArray[Any]
) -> bool:
    """Either the items count upwards, or the persons' rows all show one order that no sort gave.

    The order of first appearance is upset by a skipped answer or by booklets, and text sorts as Q1,
    Q10, Q2.
    """
    if items == sorted(items, key=_natural):
        return True
    is_same_person = np.ones(len(rows) + 1, bool)
    is_same_person[starts] = False
    is_same_person = is_same_person[1:-1]
    if items == sorted(items) or (is_same_person & (rows[1:] < rows[:-1])).any():
        return False
    is_followed = is_same_person & (np.diff(item_indices) == 1)
    return bool(np.bincount(item_indices[:-1][is_followed], minlength=len(items) - 1).all())


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]

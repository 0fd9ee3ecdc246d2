"""From a user's table to the core's responses: choose the columns, then code the answers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive import _core
from ogive.data.labels import (
    NONE_IS_MISSING,
    UNREADABLE,
    Labels,
    MissingCodes,
    as_numbers,
    code_answers,
    code_column,
    ordered_labels,
)
from ogive.data.long import LongResponses
from ogive.data.pairing import refuse_reordered
from ogive.data.persons import Persons, identify
from ogive.data.tables import (
    Column,
    Table,
    TableLike,
    as_series,
    as_table,
    distinct_values,
    label_text,
)
from ogive.errors import InputError, Note, quoted

# Columns whose values can pass for answers, so that only their names give them away.
_COVARIATE = re.compile(
    r"age|sex|gender|((.*[ _.])?total|sum)([ _.]?score)?|(raw[ _.]?)?score", re.IGNORECASE
)


@dataclass(frozen=True)
class ItemColumns:
    """The item columns of a wide or long table, with the answers as they were written."""

    items: list[str]
    answers: list[Column] | LongResponses
    persons: Persons
    named: bool
    notes: list[Note]
    assumed: bool = False  # neither the user nor a bank said that these columns are items

    def with_declared_order(
        self, labels: Sequence[Labels], first_code: int, missing: MissingCodes
    ) -> list[Labels]:
        """For a fit: an item without labels takes those that its ordered column declares."""
        if isinstance(self.answers, LongResponses):
            orders = [ordered_labels(self.answers.answers, first_code, missing)] * len(labels)
        else:
            orders = [ordered_labels(column, first_code, missing) for column in self.answers]
        # Where most items share their levels, or have none, a lone scale is more likely education.
        shared = Counter(map(tuple, orders))
        if self.assumed and 2 * max(shared.values(), default=0) > max(2, len(orders)):
            orders = [own if shared[tuple(own)] > 1 else {} for own in orders]
        if taken := [k for k, own in enumerate(orders) if own and not labels[k]]:
            self.notes.append(
                f"The answers to {quoted((self.items[k] for k in taken), 3)} were coded from "
                f"{first_code} in the order that their columns declare."
            )
        return [given or own for given, own in zip(labels, orders, strict=True)]

    def to_core(
        self, labels: Sequence[Labels], missing: MissingCodes, lenient: Sequence[bool] | None = None
    ) -> Any:
        """Borrowing the numbers. An unreadable answer is an error unless its item is `lenient`."""
        if self.assumed:
            _refuse_covariates(self.items)
        strict = np.ones(len(self.items), bool) if lenient is None else ~np.array(lenient, bool)
        if isinstance(self.answers, LongResponses):
            long = self.answers
            codes = self._long_codes(long, labels, missing, strict)
            core = _core.Responses(len(self.items), long.starts, long.item_indices, codes)
        else:
            columns = [
                self._wide_codes(item, column, labels[item], missing, strict[item])
                for item, column in enumerate(self.answers)
            ]
            core = _core.Responses(len(self.persons), tuple(columns))
        if self.named:
            core.set_item_names(self.items)
        if self.persons.has_labels:
            core.set_identifier(self.persons.label)
        for label, code in (pair for own in labels if missing.numbers for pair in own.items()):
            if code in missing.numbers:
                raise InputError(
                    f"The code {code:g}, which '{label}' gets, is in both categories and na_codes. "
                    "Change one: categories may map each answer to its code."
                )
        core.missing_codes = missing.numbers
        return core

    @property
    def has_dropped_none(self) -> bool:
        return (NONE_IS_MISSING, True) in self.notes

    def _code(self, answers: list[Any], labels: Labels, missing: MissingCodes) -> list[float]:
        codes = code_answers(answers, labels, missing)
        if not self.has_dropped_none and any(map(missing.is_doubtful, answers, codes)):
            self.notes.append((NONE_IS_MISSING, True))
        return codes

    def _wide_codes(
        self, item: int, column: Column, labels: Labels, missing: MissingCodes, strict: bool
    ) -> NDArray[Any]:
        if not labels and (numbers := as_numbers(column)) is not None:
            return numbers
        codes = code_column(column, labels, missing, self._code)
        if strict and (rows := np.flatnonzero(codes == UNREADABLE)).size:
            self._refuse(as_series(column).iloc[rows[0]], int(rows[0]), item, labels)
        return codes

    def _long_codes(
        self,
        long: LongResponses,
        labels: Sequence[Labels],
        missing: MissingCodes,
        strict: NDArray[Any],
    ) -> NDArray[np.float64]:
        if all(own == labels[0] for own in labels):
            codes = code_column(
                long.answers, labels[0] if labels else {}, missing, self._code
            ).astype(np.float64)
        else:
            rows, answers = distinct_values(long.answers)
            answers.append("")
            cells = long.item_indices.astype(np.int64) * len(answers) + rows % len(answers)
            entry, pairs = pd.factorize(cells)
            items, which = np.divmod(pairs, len(answers))
            coded = np.empty(len(pairs))
            for item, places in pd.Series(items).groupby(items).indices.items():
                written = [answers[k] for k in which[places]]
                coded[places] = self._code(written, labels[item], missing)  # type: ignore[call-overload]
            codes = coded[entry]
        if (bad := np.flatnonzero((codes == UNREADABLE) & strict[long.item_indices])).size:
            row = int(np.searchsorted(long.starts, bad[0], side="right")) - 1
            position = int(long.item_indices[bad[0]])
            self._refuse(long.answers.iloc[bad[0]], row, position, labels[position])
        return codes

    def _refuse(self, answer: object, row: int, item: int, labels: Labels) -> NoReturn:
        problem = (
            f"is not one of {quoted(labels, 12)}. Correct it"
            if labels
            else "is not a number. List worded answers in order in categories"
        )
        raise InputError(
            f"The answer '{str(answer)[:80]}' in {self.persons.describe(row)}, "
            f"item '{self.items[item]}' {problem}, or put it in na_codes if it means missing; "
            "if the column is no item, use id or items."
        )

    def checked(self, labels: Sequence[Labels], missing: MissingCodes, threads: int) -> "Responses":
        if not self.items or not len(self.persons):
            raise InputError(
                f"The responses have {len(self.persons)} rows and {len(self.items)} item columns. "
                "Give a row per person and a column per item."
            )
        core = self.to_core(labels, missing).copy(threads)
        return Responses(core, self.items, self.persons, list(labels), missing, self.notes)


@dataclass(frozen=True)
class Responses:
    """What a fit keeps. `core` owns its numbers, so later edits to the table change nothing."""

    core: Any
    items: list[str]
    persons: Persons
    labels: list[Labels]
    missing: MissingCodes
    notes: list[Note]


def item_columns(
    data: TableLike,
    *,
    id: object = None,
    items: Sequence[Any] | None = None,
    is_item: Callable[[str], bool] | None = None,
    what: str = "responses",
) -> ItemColumns:
    """Apply the `id` and `items` arguments. A column that `is_item` is no evident identifier."""
    if items is not None:
        if isinstance(items, str) or not hasattr(items, "__iter__"):
            raise InputError(f"items is {items!r}. Give a list of column names.")
        items = [label_text(item) for item in items]
    if isinstance(data, LongResponses):
        table = Table(data.items, [], pd.RangeIndex(len(data.persons)), True)
        long = data if items is None else data.select(_positions(table, items))
        return ItemColumns(
            long.items, long, Persons(table.index, long.persons), True, list(long.notes)
        )

    refuse_reordered(id, data)
    table = as_table(data, what)
    # Columns counted from 0 meet a bank's items from 1 by chance, so it must have an item 0.
    if is_item and (table.named or is_item("0")):
        table = table.named_as(is_item)
    elif items is not None and not table.named:
        table = table.named_as(set(items).__contains__)
    chosen = None if items is None else _positions(table, items)
    known = chosen or [k for k, name in enumerate(table.names) if is_item and is_item(name)]
    persons, identifying, notes = identify(table, id, set(known))
    if chosen is None:
        chosen = [k for k in range(len(table.names)) if k not in identifying]
    elif both := set(chosen) & set(identifying):
        raise InputError(f"Column '{table.names[min(both)]}' is in both id and items. Choose one.")
    return ItemColumns(
        [table.names[k] for k in chosen],
        [table.columns[k] for k in chosen],
        persons,
        table.named or items is not None or id is not None,
        [*table.notes, *notes],
        assumed=items is None and is_item is None,
    )


def _refuse_covariates(items: list[str]) -> None:
    """Where most columns are totals, they are the items."""
    found = list(filter(_COVARIATE.fullmatch, items))
    if 0 < 2 * len(found) < len(items):
        raise InputError(
            f"By its name, {quoted(found)} is a covariate or a total, not an item. Leave it out, "
            "or say what the columns are with id and items."
        )


def _positions(table: Table, names: Sequence[str]) -> list[int]:
    exact = {name: k for k, name in enumerate(table.named_as(set(names).__contains__).names)}
    positions = [exact[name] if name in exact else table.position(name, "items") for name in names]
    if len(set(positions)) < len(positions):
        raise InputError("items names a column twice. List each item once.")
    return positions

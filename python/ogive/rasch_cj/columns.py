"""Columns of labels and numbers, in the forms that the core takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.data.labels import UNREADABLE, MissingCodes, as_numbers, code_column
from ogive.data.tables import (
    Column,
    Table,
    TableLike,
    as_series,
    as_table,
    distinct_values,
    label_text,
)
from ogive.errors import InputError, Note

# Each row's index into the labels, or -1 for a blank, and the labels.
LabelColumn: TypeAlias = tuple[NDArray[np.int32], list[str]]

_TEXT_ROLES = ("object_a", "object_b", "winner", "item", "judge")
_REQUIRED_ROLES = ("object_a", "object_b", "winner", "ranking", "item", "rank")


def label_column(column: Column) -> LabelColumn:
    """Labels are compared as trimmed text."""
    rows, values = distinct_values(column)
    labels = [value.strip() if type(value) is str else label_text(value) for value in values]
    if "" in labels or len(set(labels)) < len(labels):
        merged, kept = pd.factorize(np.array([label or None for label in [*labels, ""]], object))
        rows, labels = merged[rows], kept.tolist()
    return np.ascontiguousarray(rows, np.int32), labels


def texts(column: Column) -> list[str]:
    """A blank is an empty string."""
    rows, labels = label_column(column)
    listed: list[str] = np.array([*labels, ""], object)[rows].tolist()
    return listed


def numbers(table: Table, position: int, what: str) -> NDArray[np.float64]:
    column = table.columns[position]
    values = np.ascontiguousarray(code_column(column, {}, MissingCodes()), np.float64)
    if (bad := np.flatnonzero(np.abs(values) == UNREADABLE)).size:
        raise InputError(
            f"Row {bad[0] + 1} of the {what} has '{as_series(column).iloc[bad[0]]}' in column "
            f"'{table.names[position]}'. Give a finite number."
        )
    return values


def with_names(table: Table, names: Sequence[str]) -> Table:
    """An array's columns have no names, and are taken in this order."""
    if table.named or len(table.columns) != len(names):
        return table
    return replace(table, names=list(names), named=True)


def judgement_columns(
    data: TableLike, what: str, names: dict[str, str | None], notes: list[Note]
) -> dict[str, Any]:
    """The columns by role. An optional one is taken where the table has it."""
    table = as_table(data, what)
    required = [role for role in names if role in _REQUIRED_ROLES]
    if all(names[role] == role for role in required):
        table = with_names(table, required)
    notes += table.notes
    columns: dict[str, Any] = {}
    for role, name in names.items():
        if role in _REQUIRED_ROLES or (role.startswith("threshold") and name != role):
            position = None if name is None else table.position(name, f"the {what}' {role}")
        else:
            position = table.find(role if name is None else name)
        if position is None:
            continue
        column = table.columns[position]
        if role == "ranking":
            columns[role] = _ranking_numbers(column)
        elif role in _TEXT_ROLES:
            columns[role] = label_column(column)
        else:
            columns[role] = numbers(table, position, what)
    if names["judge"] is None and "judge" in columns and (columns["judge"][0] < 0).any():
        del columns["judge"]
        notes.append(f"Column 'judge' of the {what} has blanks, so judges were not analysed.")
    if names["count"] is None and "count" in columns:
        notes.append(f"Column 'count' gave the number of {what} that each entry stands for.")
    return columns


def _ranking_numbers(column: Column) -> NDArray[np.int32]:
    if (values := as_numbers(column)) is None:
        return label_column(column)[0]
    return pd.factorize(values)[0].astype(np.int32)

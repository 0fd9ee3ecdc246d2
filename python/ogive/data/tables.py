"""pandas, Polars and NumPy tables as one plain type, without copying their numbers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ogive.errors import InputError, quoted

# A pandas or Polars frame, a two-dimensional array, a list of rows or a mapping of columns.
TableLike: TypeAlias = Any
# A NumPy array, or a pandas or Polars series.
Column: TypeAlias = Any


@dataclass(frozen=True)
class Table:
    names: list[str]
    columns: list[Column]
    index: pd.Index
    named: bool  # False if the names are the default I1, I2, ...
    notes: tuple[str, ...] = ()

    def position(self, name: object, role: str) -> int:
        """Where the column is. Letter case counts only where it tells columns apart."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"There is no column '{name}' for {role}. The columns are {quoted(self.names)}."
            )
        return found

    def find(self, name: object) -> int | None:
        text = label_text(name)
        if text in self.names:
            return self.names.index(text)
        loose = [k for k, own in enumerate(self.names) if own.casefold() == text.casefold()]
        return loose[0] if len(loose) == 1 else None


def label_text(label: object) -> str:
    """A name or answer as trimmed text; 3.0 is "3", as it was before a gap made it a float."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label).strip()


def is_polars(value: object) -> bool:
    return type(value).__module__.startswith("polars.")


def as_table(data: TableLike, what: str) -> Table:
    """`what` names the argument in messages."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | bytes | PathLike):
        raise InputError(f"{what} must be a table, not a file name. Read the file first.")
    if isinstance(data, pd.Series):
        data = data.to_frame().T
    elif isinstance(data, Mapping):
        data = _frame_from_mapping(data, what)
    elif is_polars(data) and hasattr(data, "collect"):
        data = data.collect()

    if isinstance(data, pd.DataFrame):
        labels: list[Any] = data.columns.tolist()
        named = labels != list(range(len(labels)))
        notes = tuple(data.attrs.get("notes", ()))
        return _checked(labels if named else None, _frame_columns(data), data.index, what, notes)
    if is_polars(data) and hasattr(data, "get_columns"):
        return _checked(data.columns, data.get_columns(), pd.RangeIndex(data.height), what)
    if getattr(getattr(data, "dtype", None), "names", None):
        return as_table(pd.DataFrame(data), what)
    matrix = as_matrix(data, what)
    return _checked(None, list(matrix.T), pd.RangeIndex(len(matrix)), what)


def _frame_columns(frame: pd.DataFrame) -> list[Column]:
    # Making a series of each column costs more than copying a small frame of one number type.
    types = set(frame.dtypes.tolist()) if frame.size <= 200_000 else set()
    if len(types) == 1 and isinstance(only := types.pop(), np.dtype) and only.kind in "fiub":
        return list(frame.to_numpy().T)
    return [column for _, column in frame.items()]


def as_matrix(data: object, what: str) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.nan, np.ma.getdata(data))
    try:
        matrix = np.asarray(data)
    except ValueError as error:
        raise InputError(f"The rows of {what} differ in length. Fill gaps with NaN.") from error
    if matrix.ndim != 2:
        raise InputError(
            f"{what} must be a pandas or Polars frame, or an array with two dimensions, but is "
            f"{type(data).__name__} with {matrix.ndim}. For a single row, pass [row]."
        )
    return matrix


def as_series(column: Column) -> "pd.Series[Any]":
    if isinstance(column, pd.Series):
        return column
    return pd.Series(column.to_numpy() if is_polars(column) else column, copy=False)


def distinct_values(column: Column) -> tuple[NDArray[np.integer[Any]], list[Any]]:
    """Each row's index into the distinct values, or -1 where it is null, and those values."""
    if is_polars(column) and str(column.dtype).startswith(("String", "Categorical", "Enum")):
        import polars as pl

        text = column.cast(pl.String)
        values = text.drop_nulls().unique(maintain_order=True)
        codes = text.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(-1)
        return codes.to_numpy(), values.to_list()
    try:
        codes, values = pd.factorize(as_series(column))
    except TypeError as error:
        name = getattr(column, "name", None)
        raise InputError(
            f"A cell{f' in column {name!r}' if name else ''} holds a list or another container. "
            "Give one value per cell."
        ) from error
    return codes, values.tolist()


def _frame_from_mapping(columns: Mapping[Any, Any], what: str) -> pd.DataFrame:
    try:
        return pd.DataFrame(
            [columns] if all(np.ndim(v) == 0 for v in columns.values()) else dict(columns)
        )
    except ValueError as error:
        raise InputError(f"The columns of {what} must be lists of one length.") from error


def _checked(
    labels: list[Any] | None,
    columns: list[Column],
    index: pd.Index,
    what: str,
    notes: tuple[str, ...] = (),
) -> Table:
    if labels is None:
        return Table([f"I{k + 1}" for k in range(len(columns))], columns, index, False, notes)
    names = [label_text(label) for label in labels]
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"In {what}, the column name {quoted(repeated)} is repeated. Rename one.")
    return Table(names, columns, index, True, notes)

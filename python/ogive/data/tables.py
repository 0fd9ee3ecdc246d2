"""pandas, Polars and NumPy tables as one plain type, without copying their numbers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ogive import _core
from ogive.data.text_columns import contiguous, distinct_texts, is_text
from ogive.errors import InputError, quoted

# A pandas or Polars frame, a two-dimensional array, a list of rows or a mapping of columns.
TableLike: TypeAlias = Any
# A NumPy array, or a pandas or Polars series.
Column: TypeAlias = Any
# Text that a 64-bit integer holds and writes back the same, unlike "007".
INTEGER_TEXT = r"0|-?[1-9][0-9]{0,17}"


@dataclass(frozen=True)
class Table:
    names: list[str]
    columns: list[Column]
    index: pd.Index
    named: bool  # False if the names are the default I1, I2, ...
    notes: tuple[str, ...] = ()
    levels: pd.Index | None = None  # the columns' own labels, where the names are not those
    identifier: str | None = None  # the column that its file's reader was told identifies persons
    is_indexed: bool = False  # whether the index is the user's, or only counts an unlabelled table

    def named_as(self, is_wanted: Callable[[str], bool]) -> "Table":
        """With its whole labels, such as ("resp", "Q1"), if they are what the caller asks for."""
        whole = [] if self.levels is None else list(map(label_text, self.levels))
        return replace(self, names=whole, named=True) if any(map(is_wanted, whole)) else self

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


def is_count(index: pd.Index) -> bool:
    """Whether the index is pandas' default, which says nothing but the position."""
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def is_other_order(names: Sequence[object], items: Sequence[object]) -> bool:
    own, theirs = ([label_text(name).casefold() for name in side] for side in (names, items))
    return own != theirs and sorted(own) == sorted(theirs)


def default_names(count: int) -> list[str]:
    return [f"I{k + 1}" for k in range(count)]


def refuse_shuffled_defaults(items: Sequence[str]) -> None:
    """Unnamed columns go by position, which contradicts items named after other positions."""
    count = len(items)
    if is_other_order(items, range(count)) or is_other_order(items, default_names(count)):
        raise InputError(
            f"The items are in the order {quoted(items)}, so columns without names could be meant "
            "in two ways. Give a table whose columns are named with text."
        )


def is_polars(value: object) -> bool:
    return type(value).__module__.startswith("polars.")


def as_table(data: TableLike, what: str) -> Table:
    """`what` names the argument in messages."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | bytes | PathLike):
        raise InputError(f"{what} must be a table, not a file name. Read the file first.")
    is_pandas = isinstance(data, pd.DataFrame | pd.Series)
    if isinstance(data, pd.Series):
        data = data.to_frame().T
    elif isinstance(data, Mapping):
        data = _frame_from_mapping(data, what)
    elif isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        data = pd.DataFrame(data)
    elif is_polars(data) and hasattr(data, "collect"):
        data = data.collect()
    elif hasattr(type(data), "map_partitions"):  # Dask
        return as_table(data.compute(), what)
    elif isinstance(data, pa.Table | pa.RecordBatch):
        data = data.to_pandas(types_mapper=_nullable_integers)

    if isinstance(data, pd.DataFrame):
        _core.Responses.check_size(*data.shape)
        labels: list[Any] = _without_constant_levels(data.columns).tolist()
        named = labels != list(range(len(labels)))
        notes = tuple(data.attrs.get("notes", ()))
        table = _checked(labels if named else None, _frame_columns(data), data.index, what, notes)
        return replace(
            table,
            levels=data.columns if data.columns.nlevels > 1 or not named else None,
            identifier=data.attrs.get("identifier"),
            is_indexed=is_pandas or not is_count(data.index),
        )
    if is_polars(data) and hasattr(data, "get_columns"):
        return _checked(data.columns, data.get_columns(), pd.RangeIndex(data.height), what)
    if hasattr(data, "columns"):  # as an array, it would lose its names
        raise InputError(
            f"{what} is a table from {type(data).__module__.partition('.')[0]}. Convert it to "
            "pandas, Polars or Arrow."
        )
    if getattr(getattr(data, "dtype", None), "names", None):
        return as_table(pd.DataFrame(data), what)
    matrix = as_matrix(data, what)
    _core.Responses.check_size(*matrix.shape)
    return _checked(None, list(matrix.T), pd.RangeIndex(len(matrix)), what)


def _nullable_integers(kind: Any) -> Any:
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None


def _without_constant_levels(names: Any) -> Any:
    """A pivot names its columns ("resp", "Q1"), ("resp", "Q2") and so on."""
    while names.nlevels > 1 and len(names.unique(0)) == 1:
        names = names.droplevel(0)
    return names


def _frame_columns(frame: pd.DataFrame) -> list[Column]:
    # Making a series of each column costs more than viewing a frame of one number type as a matrix,
    # or copying a small one.
    types = set(frame.dtypes.tolist())
    is_matrix = (
        len(types) == 1 and isinstance(only := types.pop(), np.dtype) and only.kind in "fiub"
    )
    if is_matrix and (frame.size <= 200_000 or _is_one_array(frame)):
        return list(frame.to_numpy().T)
    return [column for _, column in frame.items()]


def _is_one_array(frame: pd.DataFrame) -> bool:
    """Otherwise each conversion would be a new copy."""
    row = frame.iloc[:1]
    return np.may_share_memory(row.to_numpy(), row.to_numpy())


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
    if not is_polars(column):
        return pd.Series(column, copy=False)
    if str(column.dtype).endswith("Int128"):  # which Arrow lacks
        column = column.cast(str)
    # As floats, long identifiers would lose digits.
    needs_arrow = column.dtype.is_integer() and column.has_nulls()
    return column.to_pandas(use_pyarrow_extension_array=needs_arrow)  # type: ignore[no-any-return]


def distinct_values(column: Column) -> tuple[NDArray[np.integer[Any]], list[Any]]:
    """Each row's index into the distinct values, or -1 where it is null, and those values."""
    rows, values = numbered(column)
    return rows, values.tolist()


def numbered(column: Column) -> tuple[NDArray[np.integer[Any]], Any]:
    """`distinct_values`, with the values left in an array."""
    if (texts := _arrow_texts(column)) is not None:
        return distinct_texts(texts)
    if is_polars(column) and str(column.dtype).startswith(("Categorical", "Enum")):
        rows, _ = pd.factorize(column.to_physical().to_numpy())
        return rows, column.unique(maintain_order=True).drop_nulls().to_numpy()
    try:
        return pd.factorize(as_series(column))
    except TypeError as error:
        name = getattr(column, "name", None)
        raise InputError(
            f"A cell{f' in column {name!r}' if name else ''} holds a list or another container. "
            "Give one value per cell."
        ) from error


def declared_order(column: Column) -> list[Any]:
    """The levels of an ordered Categorical or a Polars Enum; none for other columns."""
    kind = column.dtype
    if is_polars(column):
        return list(getattr(kind, "categories", ())) if str(kind).startswith("Enum") else []
    return kind.categories.tolist() if getattr(kind, "ordered", False) else []


def _arrow_texts(column: Column) -> Any:
    """The column's text, if it is held in Arrow's form."""
    if is_polars(column) and str(column.dtype) == "String":
        array = column.to_arrow()
    elif isinstance(getattr(column, "array", None), pd.arrays.ArrowExtensionArray):
        array = pa.array(column.array)
    else:
        return None
    return contiguous(array) if is_text(array.type) else None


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
        return Table(default_names(len(columns)), columns, index, False, notes)
    names = [label_text(label) for label in labels]
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"In {what}, the column name {quoted(repeated)} is repeated. Rename one.")
    return Table(names, columns, index, True, notes)

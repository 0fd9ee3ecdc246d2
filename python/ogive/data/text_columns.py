"""Arrow's text arrays, lent to the core's passes over their cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ogive import _core

_NO_NULLS = np.empty(0, bool)


def is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def contiguous(column: Any) -> Any:
    """One array from a chunked one, with wide offsets if its text needs them."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    is_large = column.get_total_buffer_size() >= 2**31
    return (column.cast(pa.large_string()) if is_large else column).combine_chunks()


def distinct_texts(array: Any) -> tuple[NDArray[np.int32], Any]:
    """Each row's index into the distinct texts, or -1 where it is null, and those texts."""
    is_null = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else _NO_NULLS
    rows, first_rows = _core.number_texts(*_buffers(array), is_null)
    return rows, array.take(first_rows)


def short_decimals(
    array: Any, mark: str, missing: Sequence[str]
) -> tuple[NDArray[np.float64], bool, bool] | None:
    """The numbers, whether any has the mark, and whether any is missing; if all are like -0.25."""
    if array.null_count or not pa.types.is_string(array.type):
        return None
    return _core.read_decimals(*_buffers(array), mark, missing)  # type: ignore[no-any-return]


def is_trimmed_ascii(array: Any) -> bool:
    """Whether every cell is ASCII, and has no space or apostrophe at either end."""
    return bool(_core.is_trimmed_ascii(*_buffers(array)))


def has_character(array: Any, first: str, last: str) -> bool:
    """Whether any cell has one in this range of ASCII."""
    offsets, data = _buffers(array)
    above_first = data[offsets[0] : offsets[-1]] - np.uint8(ord(first))  # those below wrap around
    return bool(above_first.min(initial=255) <= ord(last) - ord(first))


def may_have_three_decimals(array: Any) -> NDArray[np.bool_]:
    """Whether the fourth byte before each cell's end is a point. Far quicker than a pattern."""
    offsets, data = _buffers(array)
    if not data.size:
        return np.zeros(len(array), bool)
    return np.asarray(data.take(offsets[1:] - 4, mode="clip") == ord("."))


def without_empty(array: Any) -> Any:
    """With nulls in place of empty texts."""
    offsets, data = _buffers(array)
    is_filled = offsets[1:] > offsets[:-1]
    if is_filled.all():
        return array
    if array.null_count:
        is_filled &= array.is_valid().to_numpy(zero_copy_only=False)
    buffers = np.packbits(is_filled, bitorder="little"), offsets, data
    return pa.Array.from_buffers(array.type, len(array), list(map(pa.py_buffer, buffers)))


def _buffers(array: Any) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    kind = np.dtype(np.int32 if pa.types.is_string(array.type) else np.int64)
    if not len(array):  # which may have no buffers
        return np.zeros(1, kind), np.empty(0, np.uint8)
    _, starts, data = array.buffers()
    offsets = np.frombuffer(starts, kind, len(array) + 1, array.offset * kind.itemsize)
    return offsets, np.frombuffer(data or b"", np.uint8)

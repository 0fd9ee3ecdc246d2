"""A sheet's rows as data frames, whole or a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ogive.data.files.cells import Cells, is_blank
from ogive.data.files.limits import check_cells
from ogive.data.files.sheet import Batch, Sheet, text_table
from ogive.data.labels import folded


def data_batches(sheet: Sheet, columns: list[str], keep_empty_rows: bool) -> Iterator[Batch]:
    """At least one batch of the named columns, in which "" asks for the row names.

    Rows of empty cells are dropped, unless they are to be kept and a filled row follows.
    """
    position = {name: k for k, name in enumerate(sheet.names)} | {"": sheet.row_names_at}
    for name in filter(sheet.unreadable.__contains__, columns):
        sheet.refuse(sheet.unreadable[name])
    held = 0
    for k, batch in enumerate(sheet.batches()):
        if not sheet.typed:
            _refuse_unnamed_columns(sheet, batch.table)
            if k == 0 and not keep_empty_rows:
                batch = _without_units(sheet, batch)
            batch, empty_at_end = _without_empty_rows(batch, keep_empty_rows)
            if held and len(batch.table):
                width = len(sheet.names)
                check_cells(sheet.file, held * width)
                empty = text_table([[""] * width], width).take(np.zeros(held, np.int32))
                yield Batch(_select(empty, position, columns), batch.progress)
                held = 0
            held += empty_at_end
        yield replace(batch, table=_select(batch.table, position, columns))


def read_frame(
    sheet: Sheet,
    columns: list[str],
    text: set[str],
    decimal: str | None,
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """All rows. The columns in `text` are never taken for numbers."""
    tables, cells = [], 0
    for batch in data_batches(sheet, columns, keep_empty_rows):
        tables.append(batch.table)
        cells += len(batch.table) * len(columns)
        check_cells(sheet.file, cells / batch.progress)
    return as_frame(pa.concat_tables(tables), Cells(sheet, decimal), text)


def as_frame(table: Any, cells: Cells, text: set[str]) -> pd.DataFrame:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return pd.DataFrame(cells.convert(columns, text), copy=False)


def _select(table: Any, position: dict[str, Any], columns: list[str]) -> Any:
    return table.select([position[name] for name in columns]).rename_columns(columns)


def _refuse_unnamed_columns(sheet: Sheet, table: Any) -> None:
    for k, name in enumerate(sheet.names):
        if not name and k != sheet.row_names_at and not is_blank(table.column(k)).all():
            sheet.refuse(
                f"column {k + 1} has values but no name. Name or remove it; if the header is in "
                "another row, give header_row."
            )


def _without_units(sheet: Sheet, batch: Batch) -> Batch:
    """A first row of hyphens, which could be a person only where rows need no identifier."""
    table = batch.table
    first = (table.column(k)[0].as_py() for k in range(table.num_columns))
    if not len(table) or not all(folded(cell) in ("", "-") for cell in first):
        return batch
    sheet.notes.append(f"In {sheet.file}, the first row holds no answers and was skipped.")
    return Batch(table[1:], batch.progress, _renumbered(batch.line, np.arange(1, len(table))))


def _without_empty_rows(batch: Batch, keep_inner: bool) -> tuple[Batch, int]:
    """The batch, and how many empty rows were held back from its end."""
    table = batch.table
    empty = np.flatnonzero(is_blank(table.column(0)))
    for k in range(1, table.num_columns):
        if not empty.size:
            break
        empty = empty[is_blank(table.column(k).take(empty))]
    if not empty.size:
        return batch, 0
    kept = np.delete(np.arange(len(table)), empty)
    if keep_inner:
        end = int(kept[-1]) + 1 if kept.size else 0
        return replace(batch, table=table.slice(0, end)), len(table) - end
    return Batch(table.take(kept), batch.progress, _renumbered(batch.line, kept)), 0


def _renumbered(line: Callable[[int], int] | None, kept: NDArray[Any]) -> Any:
    return line and (lambda row: line(int(kept[row])))

"""Response files, wide or long, and plain tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ogive.data.files.cells import Cells
from ogive.data.files.formats import FilePath, open_sheet
from ogive.data.files.long import LongSheet
from ogive.data.files.rows import as_frame, data_batches, read_frame
from ogive.data.files.sheet import Batch, ReadOptions, Sheet
from ogive.data.labels import folded
from ogive.data.long import LongResponses
from ogive.data.persons import EVIDENT_NAMES
from ogive.data.tables import numbered
from ogive.errors import quoted
from ogive.options import one_of

_LONG_PERSON = ("id", "person", "person_id", "subject", "participant")
_LONG_ITEM = ("item", "item_id")
_LONG_RESPONSE = ("resp", "response", "answer", "score")
# What people keep in the rows just below the header, or at the foot of a sheet.
_NOT_PERSONS = {"key", "answer key", "total", "totals", "sum", "mean", "average", "median"}
_FIRST_ROWS, _LAST_ROWS = 2, 10


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns."""

    id: str | None = None
    items: Sequence[Any] | None = None
    ignore: Sequence[Any] = ()
    item: str | None = None
    response: str | None = None
    layout: str = "auto"

    @property
    def wanted(self) -> set[str]:
        return {folded(str(name)) for name in self.items or ()}

    def is_long(self, sheet: Sheet) -> bool:
        if one_of("layout", self.layout, ("auto", "wide", "long")) != "auto":
            return self.layout == "long"
        named = self.item is not None or self.response is not None
        return named or bool(sheet.find(*_LONG_ITEM) and sheet.find(*_LONG_RESPONSE))


def read_responses(
    path: FilePath,
    *,
    id: str | None = None,
    items: Sequence[Any] | None = None,
    ignore: Sequence[Any] = (),
    item: str | None = None,
    response: str | None = None,
    layout: str = "auto",
    **options: Unpack[ReadOptions],
) -> pd.DataFrame | LongResponses:
    """Read answers from a CSV, TSV, Excel, Parquet or SPSS file, for a fit or a bank.

    A wide file gives a data frame whose `attrs["notes"]` says how it was read. A long file, with
    columns such as `id`, `item` and `resp`, gives `LongResponses`.

    Args:
        id: The column that identifies persons. It is kept as text, and fits and banks use it.
        items: Columns to keep even if they look like a survey's metadata.
        ignore: Columns to leave out, such as covariates.
        item, response: The columns of a long file, if they have other names.
        layout: "wide" or "long", where the column names mislead.
        options: `encoding`, `separator`, `decimal`, `header_row`, `sheet`, `case_sensitive`.
    """
    roles = Roles(
        id, items, [ignore] if isinstance(ignore, str) else ignore, item, response, layout
    )
    with open_sheet(path, options) as sheet:
        return whole_responses(sheet, roles, options)


def whole_responses(
    sheet: Sheet, roles: Roles, options: ReadOptions
) -> pd.DataFrame | LongResponses:
    if roles.is_long(sheet):
        return LongSheet(sheet, _long_columns(sheet, roles), options).whole()
    columns, identifiers = _wide_columns(sheet, roles)
    frame = read_frame(sheet, columns, set(identifiers), options.get("decimal"), not identifiers)
    if identifiers and (repeats := _repeats(frame[identifiers[0]])):
        sheet.notes.append(
            f"In {sheet.file}, the identifiers {quoted(repeats, 3)} are repeated. Each row was "
            "taken as a separate person."
        )
    if roles.id is not None and identifiers:
        frame.attrs["identifier"] = identifiers[0]
    return _finished(sheet, frame, identifiers)


def response_batches(
    sheet: Sheet, roles: Roles, options: ReadOptions
) -> Iterator[tuple[pd.DataFrame | LongResponses, Batch]]:
    """`whole_responses` in parts. Those of a long file come without their rows."""
    if roles.is_long(sheet):
        for part, progress in LongSheet(sheet, _long_columns(sheet, roles), options).parts():
            yield part, Batch(None, progress)
        return
    columns, identifiers = _wide_columns(sheet, roles)
    cells = Cells(sheet, options.get("decimal"))
    for batch in data_batches(sheet, columns, not identifiers):
        yield _finished(sheet, as_frame(batch.table, cells, set(identifiers)), identifiers), batch


def read_table(path: FilePath, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a plain table, such as a key or anchors, without its empty rows and row names."""
    with open_sheet(path, options) as sheet:
        labels = {sheet.find(name) or "" for name in ("id", "person", "item", "object", "options")}
        frame = read_frame(
            sheet, [name for name in sheet.names if name], labels, options.get("decimal")
        )
        for name, column in frame.select_dtypes(exclude="number").items():
            if name not in labels and len(column) and column.isin(["true", "false"]).all():
                frame[name] = column == "true"
        frame.attrs["notes"] = sheet.all_notes()
        return frame


def _wide_columns(sheet: Sheet, roles: Roles) -> tuple[list[str], list[str]]:
    """The columns to read, and those of them that identify persons, the chosen one first."""
    identifiers = [] if roles.id is None else [sheet.require("id", roles.id)]
    identifiers += [name for own in EVIDENT_NAMES for name in sheet.names if name.casefold() == own]
    wanted = roles.wanted | set(map(folded, identifiers))
    if left_out := [name for name in sheet.metadata if folded(name) not in wanted]:
        sheet.notes.append(f"In {sheet.file}, the metadata {quoted(left_out, 4)} were left out.")
    skipped = {"", *left_out, *(sheet.require("ignore", name) for name in roles.ignore)}
    identifiers = [name for name in identifiers if name not in skipped]
    columns = [name for name in sheet.names if name not in skipped]
    if sheet.row_names_at is not None:
        return ["", *columns], [*identifiers, ""]
    return columns, identifiers


def _repeats(labels: "pd.Series[Any]") -> list[Any]:
    rows, _ = numbered(labels)
    is_repeat = np.bincount(rows + 1)[rows + 1] > 1
    return list(labels[is_repeat].dropna().unique())


def _finished(sheet: Sheet, frame: pd.DataFrame, identifiers: list[str]) -> pd.DataFrame:
    if identifiers:
        labels = frame[identifiers[0]].array
        for label in [*labels[:_FIRST_ROWS], *labels[-_LAST_ROWS:]]:
            if str(label).casefold().rstrip(":") in _NOT_PERSONS:
                sheet.refuse(
                    f"the row '{label}' is a summary or a key, not a person. Remove all such rows."
                )
    frame.attrs["notes"] = sheet.all_notes()
    return frame


def _long_columns(sheet: Sheet, roles: Roles) -> list[str]:
    person = sheet.require("id", *([roles.id] if roles.id else _LONG_PERSON))
    item = sheet.require("item", *([roles.item] if roles.item else _LONG_ITEM))
    response = sheet.require("response", *([roles.response] if roles.response else _LONG_RESPONSE))
    columns = [person, item, response]
    if len(set(columns)) < 3:
        sheet.refuse(f"id, item and response are {quoted(columns)}. Name three different columns.")
    sheet.form += f", with a row per answer ({quoted(columns)})"
    wanted = roles.wanted
    sheet.note_ignored([*columns, *(name for name in sheet.names if folded(name) in wanted)])
    return columns

"""Opening a file of any format, which is told from its first bytes."""

import json
import math
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from types import ModuleType
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from ogive.data.files.header import HEAD_ROWS, check_names, find_header, qualtrics_metadata
from ogive.data.files.sheet import Batch, ReadOptions, Sheet, text_table
from ogive.data.files.text import open_text, whole_text
from ogive.data.tables import label_text
from ogive.errors import InputError, quoted
from ogive.options import one_of, whole_number

FilePath: TypeAlias = str | PathLike[str]
_BATCH_CELLS = 1 << 21
_DAMAGE = (pa.ArrowInvalid, pa.ArrowNotImplementedError, EOFError, UnicodeError, zlib.error)


@contextmanager
def open_bytes(path: FilePath) -> Iterator[tuple[str, IO[bytes]]]:
    """The file's name and contents. A pipe, or "-" for standard input, is copied to disk first."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the name of a file, not a {type(path).__name__}.")
    is_input = str(path) == "-"
    with ExitStack() as stack:
        raw: IO[bytes] = (
            sys.stdin.buffer
            if is_input
            else stack.enter_context(Path(path).expanduser().open("rb"))
        )
        if is_input or not raw.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(raw, copy)
            copy.seek(0)
            raw = copy
        yield "standard input" if is_input else Path(path).name, raw


@contextmanager
def open_sheet(path: FilePath, options: ReadOptions) -> Iterator[Sheet]:
    check_options(options)
    with open_bytes(path) as (file, raw), refusing_damage(file):
        start = raw.read(8)
        raw.seek(0)
        if start.startswith(b"PAR1"):
            yield _parquet(file, raw)
        elif start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            yield open_arrow(file, raw.read())
        elif start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield _workbook(file, raw, options)
        elif start.startswith((b"$FL2", b"$FL3")):
            yield _spss(file, raw)
        elif file.lower().endswith((".json", ".jsonl")):
            yield _json(file, raw, options)
        else:
            yield open_text(file, raw, options)


@contextmanager
def refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise _damaged(file, error) from error


def check_options(options: ReadOptions) -> None:
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"There is no option {quoted(sorted(unknown))}.")
    if options.get("decimal") is not None:
        one_of("decimal", options["decimal"], (".", ","))
    if options.get("header_row") is not None:
        whole_number("header_row", options["header_row"], 0)


def open_arrow(file: str, contents: bytes, most_cells: float = math.inf) -> Sheet:
    reader = pa.ipc.open_file if contents.startswith(b"ARROW1") else pa.ipc.open_stream
    try:
        table = reader(contents).read_all()
        table.validate(full=True)
    except (OSError, pa.ArrowException) as error:
        raise _damaged(file, error) from error
    if table.num_rows * table.num_columns > most_cells:
        raise InputError(f"{file} has over {most_cells:,} cells, the limit. Send it in parts.")
    return _typed(file, "Arrow", table.schema, iter([Batch(table)]))


def _damaged(file: str, error: Exception) -> InputError:
    return InputError(f"{file} is damaged or incomplete ({error}). Export it again.")


def _extra(module: str, extra: str, file: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading {file} needs an extra: pip install 'ogive[{extra}]'. Or save it as CSV."
        ) from error


def _typed(file: str, form: str, schema: Any, batches: Iterator[Batch]) -> Sheet:
    # pandas stores an unnamed index under this name; it plays the part of R's row names.
    names = ["" if name == "__index_level_0__" else label_text(name) for name in schema.names]
    check_names(file, names)
    return Sheet(
        file,
        form,
        names,
        batches,
        typed=True,
        metadata=qualtrics_metadata(names, []),
        row_names_at=names.index("") if "" in names else None,
    )


def _from_frame(file: str, form: str, frame: pd.DataFrame) -> Sheet:
    mixed = {name: "string" for name, kind in frame.dtypes.items() if kind == "object"}
    table = pa.Table.from_pandas(frame.astype(mixed), preserve_index=False)
    return _typed(file, form, table.schema, iter([Batch(table)]))


def _parquet(file: str, raw: IO[bytes]) -> Sheet:
    from pyarrow import parquet

    reader = parquet.ParquetFile(raw, buffer_size=1 << 16, pre_buffer=False)
    schema = reader.schema_arrow

    def batches() -> Iterator[Batch]:
        done, rows = 0, max(1024, _BATCH_CELLS // max(1, len(schema)))
        for batch in reader.iter_batches(rows, use_threads=False):
            done += len(batch)
            yield Batch(pa.Table.from_batches([batch]), done / reader.metadata.num_rows)
        if not done:
            yield Batch(schema.empty_table())

    return _typed(file, "Parquet", schema, batches())


def _spss(file: str, raw: IO[bytes]) -> Sheet:
    pyreadstat = _extra("pyreadstat", "spss", file)
    try:
        frame, _ = pyreadstat.read_sav(raw)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise _damaged(file, error) from error
    return _from_frame(file, "SPSS, with its declared missing codes as missing", frame)


def _json(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    text = whole_text(file, raw, options.get("encoding")).strip()
    try:
        lines = filter(str.strip, text.split("\n"))
        records = json.loads(text) if text.startswith("[") else list(map(json.loads, lines))
    except (ValueError, RecursionError) as error:
        raise _damaged(file, error) from error
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{file} holds no records. Give a JSON object per row.")
    frame = pd.DataFrame(records)
    return _from_frame(file, "JSON records", frame)


def _workbook(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    calamine = _extra("python_calamine", "excel", file)
    try:
        book = calamine.CalamineWorkbook.from_filelike(raw)
        open_tab = partial(book.get_sheet_by_name, load_merged_cells=False)
        titles = book.sheet_names
        if (title := options.get("sheet")) is None:
            tables = (name for name in titles if open_tab(name).width > 1)
            title = next(tables, titles[0])
        elif title not in titles:
            raise InputError(f"{file} has no sheet '{title}'. Its sheets are {quoted(titles)}.")
        cells = open_tab(title).to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.CalamineError as error:
        raise _damaged(file, error) from error
    failed = calamine.CellError
    rows = [
        [cell.value if type(cell) is failed else label_text(cell) for cell in row] for row in cells
    ]
    head = list(enumerate(rows[: HEAD_ROWS + (options.get("header_row") or 0)], 1))
    header = find_header(file, head, options.get("header_row"))
    table = text_table(rows[header.last_line :], len(header.names))
    others = [name for name in titles if name != title]
    return Sheet(
        file,
        f"a workbook, from sheet '{title}'" + (f" and not {quoted(others)}" if others else ""),
        header.names,
        iter([Batch(table, line=lambda row: header.last_line + row + 1)]),
        notes=header.notes,
        metadata=qualtrics_metadata(header.names, head),
        row_names_at=header.row_names_at,
    )

"""CSV and its relatives, read a block at a time so that memory stays flat."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from ogive.data.files.decoding import count_character, decompressed, find_encoding, row_blocks
from ogive.data.files.header import HEAD_ROWS, Row, find_header, first_rows, qualtrics_metadata
from ogive.data.files.limits import MOST_LOOSE_CELLS, check_cells, check_columns
from ogive.data.files.sheet import Batch, ReadOptions, Sheet, text_table
from ogive.errors import InputError

# In order of preference: commas also stand in numbers and titles, so they lose a draw.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\n', re.IGNORECASE)
_END = "\0end"


def open_text(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    size = raw.seek(0, io.SEEK_END)
    stream = decompressed(file, raw)
    encoding = options.get("encoding") or find_encoding(file, stream)
    first = next(row_blocks(file, stream, encoding), b"")
    hint = _EXCEL_HINT.match(first)
    separator = options.get("separator") or (hint[1].decode() if hint else _separator(first))
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"separator is {separator!r}. Give one character, 'tab' or 'space'.")

    rows = _rows(file, first[hint.end() - 1 :] if hint else first, separator, 0)
    head = first_rows(rows, options.get("header_row"))
    header = find_header(file, head, options.get("header_row"))
    width = len(header.names)

    def batches() -> Iterator[Batch]:
        line = max(header.last_line, bool(hint))
        for k, block in enumerate(row_blocks(file, stream, encoding)):
            if k == 0:
                block = block.split(b"\n", line)[-1]
            rows = partial(_rows, file, block, separator, line)
            table = _parse_regular(block, separator, width)
            if table is None:
                table = _parse_ragged(file, list(rows()), width)
            yield Batch(table, raw.tell() / size, partial(_line, rows))
            line += count_character(block, "\n")

    words = _SEPARATORS.get(separator, repr(separator))
    form = f"{encoding.replace('_', '-').upper()} text separated by {words}"
    metadata = qualtrics_metadata(header.names, head)
    return Sheet(
        file,
        form,
        header.names,
        batches,
        False,
        separator,
        header.notes,
        metadata,
        header.row_names_at,
    )


def _separator(block: bytes) -> str:
    """The one that splits most rows into the same number of cells."""
    lines = [
        line[:100_000].decode(errors="ignore")
        for line in islice(io.BytesIO(block[: 1 << 20]), HEAD_ROWS)
    ]
    present = [own for own in (*_SEPARATORS, " ") if any(own in line for line in lines)]
    if len(present) < 2 and " " not in present:
        return next(iter(present), ",")

    def agreement(separator: str) -> int:
        if separator not in present:
            return 0
        rows = csv.reader(lines, delimiter=separator)
        try:
            return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        except csv.Error:
            return 0

    best = max(_SEPARATORS, key=agreement)
    if agreement(best):
        return best
    return " " if 2 * agreement(" ") > len(lines) - lines.count("\n") else ","


def _rows(file: str, block: bytes, separator: str, lines_before: int) -> Iterator[Row]:
    """The rows that are not blank lines, each with the line on which it ends."""
    lines = chain(map(bytes.decode, io.BytesIO(block)), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = lines_before
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            line = lines_before + reader.line_num
            check_columns(file, len(cells))
            if len(cells) > 1 or (cells and cells[0].strip()):
                yield line, cells
    except csv.Error:
        pass
    raise InputError(
        f"In {file}, line {line + 1} has a quotation mark that is never closed, or a cell of more "
        f"than {csv.field_size_limit():,} characters. Correct it."
    )


def _line(rows: "partial[Iterator[Row]]", row: int) -> int:
    return next(islice(rows(), row, None), (0, []))[0]


def _parse_regular(block: bytes, separator: str, width: int) -> Any:
    """Arrow's fast parser, or nothing if the rows are ragged or their quotes are padded or open."""
    from pyarrow import csv as arrow_csv

    has_quotes = b'"' in block
    is_padded = (
        has_quotes
        and b" " in block
        and any(f'{before} "'.encode() in block for before in (separator, "\n"))
    )
    if width == 1 or separator == " " or is_padded:
        return None
    names = list(map(str, range(width)))
    # A part should fit the processor's cache, yet hold many rows.
    part = max(1 << 18, width << 12)
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(block),
            arrow_csv.ReadOptions(
                column_names=names, block_size=part, use_threads=len(block) > 4 * part
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, quote_char=has_quotes and '"', newlines_in_values=has_quotes
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quote that is never closed run to the end, taking the rows there as one cell.
    is_open = len(table) and table.column(width - 1)[-1].as_py().endswith("\n")
    return None if is_open else table


def _parse_ragged(file: str, rows: list[Row], width: int) -> Any:
    check_cells(file, len(rows) * width, MOST_LOOSE_CELLS)
    return text_table([_fitted(file, row, width) for row in rows], width)


def _fitted(file: str, row: Row, width: int) -> list[str]:
    """Surplus empty cells are harmless. A short row has lost a cell, and nobody knows which."""
    line, cells = row
    if not "".join(cells).strip():
        return [""] * width
    if len(cells) < width or "".join(cells[width:]).strip():
        raise InputError(
            f"In {file}, line {line} has {len(cells)} cells ('{cells[0][:40]}', ...) but the "
            f"header has {width}. Give every row a cell per column, and quote cells that hold the "
            "separator; or give separator or header_row."
        )
    return cells[:width]

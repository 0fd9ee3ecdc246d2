"""CSV and its relatives, read a block at a time so that memory stays flat."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from ogive.data.files.header import HEAD_ROWS, Row, find_header, qualtrics_metadata
from ogive.data.files.sheet import Batch, ReadOptions, Sheet, text_table
from ogive.errors import InputError

BLOCK_SIZE = 1 << 22
# In order of preference: commas also stand in numbers and titles, so they lose a draw.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
# Other code pages cannot be told from these by a few accents, so they must be named.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_END = "\0end"


class _BorrowingText(io.TextIOWrapper):
    def close(self) -> None:
        """The bytes are their owner's to close."""

    __del__ = close


def whole_text(file: str, raw: IO[bytes], encoding: str | None) -> str:
    return "".join(_decoded(file, raw, encoding)[1]).lstrip("\ufeff")


def _decoded(file: str, raw: IO[bytes], encoding: str | None) -> tuple[str, Iterator[str]]:
    """The encoding, and the text in blocks that end with a row."""
    is_compressed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    stream: Any = gzip.GzipFile(fileobj=raw) if is_compressed else raw
    encoding = encoding or _encoding(file, stream)
    stream.seek(0)
    try:
        return encoding, _blocks(file, _BorrowingText(stream, encoding))
    except (LookupError, ValueError) as error:
        raise InputError(f"The encoding '{encoding}' is unknown. Try utf-8 or cp1252.") from error


def open_text(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    size = raw.seek(0, io.SEEK_END)
    raw.seek(0)
    encoding, blocks = _decoded(file, raw, options.get("encoding"))
    first = next(blocks, "").lstrip("\ufeff")
    if hint := _EXCEL_HINT.match(first):
        first = first[hint.end() - 1 :]
    separator = options.get("separator") or (hint[1] if hint else _separator(first))
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"separator is {separator!r}. Give one character, 'tab' or 'space'.")

    head = list(
        islice(_rows(file, first, separator, 0), HEAD_ROWS + (options.get("header_row") or 0))
    )
    header = find_header(file, head, options.get("header_row"))
    width = len(header.names)

    def batches() -> Iterator[Batch]:
        line = header.last_line
        for block in chain(first.split("\n", line)[line:] or [""], blocks):
            rows = partial(_rows, file, block, separator, line)
            table = _parse_regular(block, separator, width)
            if table is None:
                table = text_table([_fitted(file, row, width) for row in rows()], width)
            yield Batch(table, raw.tell() / size, partial(_line, rows))
            line += block.count("\n")

    words = _SEPARATORS.get(separator, repr(separator))
    form = f"{encoding.replace('_', '-').upper()} text separated by {words}"
    metadata = qualtrics_metadata(header.names, head)
    return Sheet(
        file,
        form,
        header.names,
        batches(),
        False,
        separator,
        header.notes,
        metadata,
        header.row_names_at,
    )


def _encoding(file: str, stream: Any) -> str:
    from charset_normalizer import from_bytes

    # Plain ASCII tells nothing, and the first accent may be far down.
    blocks = iter(lambda: stream.read(1 << 18) + stream.readline(), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    if len(sample) % 2:
        sample = sample.removesuffix(b"\n")  # half a character, in UTF-16
    # Tables are not prose, and rating them as prose turns a UTF-8 "ü" into "Ã¼". With an empty
    # chunk to rate, all that counts is whether the sample decodes.
    match = from_bytes(sample, steps=1, chunk_size=0, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(
            f"{file} is not text in UTF-8, UTF-16 or Windows-1252, nor an Excel, Parquet or SPSS "
            "file. Save it as CSV in UTF-8, or give its encoding."
        )
    return match.encoding


def _blocks(file: str, text: _BorrowingText) -> Iterator[str]:
    try:
        while block := text.read(BLOCK_SIZE):
            parts = [block, text.readline()]
            # An odd number of quotes means that the line ended inside a cell, or a stray quote.
            quotes, extra = sum(part.count('"') for part in parts), 0
            while quotes % 2 and extra < BLOCK_SIZE and (line := text.readline()):
                parts.append(line)
                quotes, extra = quotes + line.count('"'), extra + len(line)
            yield "".join(parts)
    except UnicodeError as error:
        raise InputError(
            f"{file} is not {text.encoding} throughout. Save it as UTF-8, or give its encoding."
        ) from error


def _separator(text: str) -> str:
    """The one that splits most rows into the same number of cells."""
    lines = text[: 1 << 20].split("\n")[:HEAD_ROWS]

    def agreement(separator: str) -> int:
        rows = csv.reader((line[:100_000] for line in lines), delimiter=separator)
        try:
            return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        except csv.Error:
            return 0

    best = max(_SEPARATORS, key=agreement)
    if agreement(best):
        return best
    return " " if 2 * agreement(" ") > sum(map(bool, lines)) else ","


def _rows(file: str, block: str, separator: str, lines_before: int) -> Iterator[Row]:
    """The rows that are not blank lines, each with the line on which it ends."""
    lines = chain(io.StringIO(block), ["\n", _END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = lines_before
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            line = lines_before + reader.line_num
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


def _parse_regular(block: str, separator: str, width: int) -> Any:
    """Arrow's fast parser, or nothing if the rows are ragged or their quotes are padded or odd."""
    from pyarrow import csv as arrow_csv

    quotes = block.count('"') if '"' in block else 0
    if width == 1 or separator == " " or quotes % 2 or (quotes and f'{separator} "' in block):
        return None
    names = [str(k) for k in range(width)]
    try:
        return arrow_csv.read_csv(
            pa.py_buffer(block.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=len(block) > 1 << 20),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quotes > 0),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None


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

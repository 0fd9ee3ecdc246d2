"""Opening a file of any format, which is told from its first bytes."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeAlias

from ogive.data.files.failures import refusing_damage
from ogive.data.files.sheet import ReadOptions, Sheet
from ogive.data.files.text import open_text
from ogive.data.files.typed import open_arrow, open_json, open_parquet, open_spss
from ogive.data.files.workbooks import open_workbook
from ogive.errors import InputError, quoted
from ogive.options import one_of, whole_number

FilePath: TypeAlias = str | PathLike[str]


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
            yield open_parquet(file, raw)
        elif start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            yield open_arrow(file, raw.read())
        elif start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield open_workbook(file, raw, options)
        elif start.startswith((b"$FL2", b"$FL3")):
            yield open_spss(file, raw)
        elif file.lower().endswith((".json", ".jsonl")):
            yield open_json(file, raw, options)
        else:
            yield open_text(file, raw, options)


def check_options(options: ReadOptions) -> None:
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"There is no option {quoted(sorted(unknown))}.")
    if options.get("decimal") is not None:
        one_of("decimal", options["decimal"], (".", ","))
    if options.get("header_row") is not None:
        whole_number("header_row", options["header_row"], 0)

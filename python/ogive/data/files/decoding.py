"""From a file's bytes to its text, whole or in blocks."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import numpy as np

from ogive.data.files.limits import LONGEST_LINE, check_expansion, most_expanded
from ogive.errors import InputError

BLOCK_SIZE = 1 << 22
# Other code pages cannot be told from these by a few accents, so they must be named.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_SIZE = 1 << 18


def whole_text(file: str, raw: IO[bytes], encoding: str | None) -> str:
    stream = decompressed(file, raw)
    with _decoding(file, stream, encoding or find_encoding(file, stream)) as text:
        return _checked(file, text.read()).lstrip("\ufeff")


def decompressed(file: str, raw: IO[bytes]) -> Any:
    size = raw.seek(0, io.SEEK_END)
    raw.seek(0)
    if raw.read(2) != b"\x1f\x8b":
        return raw
    raw.seek(0)
    stream = gzip.GzipFile(fileobj=raw, mode="rb")
    check_expansion(file, size, stream.seek(most_expanded(size) + 1))
    return stream


def find_encoding(file: str, stream: Any) -> str:
    from charset_normalizer import from_bytes

    # Plain ASCII tells nothing, and the first accent may be far down.
    stream.seek(0)
    blocks = iter(partial(stream.read, _SAMPLE_SIZE), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    sample += b"".join(stream.readline(LONGEST_LINE).partition(b"\r")[:2])
    if len(sample) % 2:
        sample = sample.removesuffix(b"\n").removesuffix(b"\r")  # half a character, in UTF-16
    # Tables are not prose, and rating them as prose turns a UTF-8 "ü" into "Ã¼". With an empty
    # chunk to rate, all that counts is whether the sample decodes.
    match = from_bytes(sample, steps=1, chunk_size=0, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(
            f"{file} is not text in UTF-8, UTF-16 with a byte-order mark or Windows-1252, nor an "
            "Excel, Parquet or SPSS file. Save it as CSV in UTF-8, or give its encoding."
        )
    return match.encoding


def row_blocks(file: str, stream: Any, encoding: str) -> Iterator[bytes]:
    """The text from its start, in UTF-8, in blocks that end with a row and its line end."""
    with _decoding(file, stream, encoding) as text:

        def rest_of_line() -> str:
            if len(line := text.readline(LONGEST_LINE)) == LONGEST_LINE:
                raise InputError(
                    f"{file} has a line of over {LONGEST_LINE:,} characters, the limit. Check "
                    "its line ends, or save it with a row per answer."
                )
            return line

        start = text.read(BLOCK_SIZE).lstrip("\ufeff")
        while start:
            parts = [_checked(file, start + rest_of_line()).encode()]
            # An odd number of quotes means that the line ended inside a cell, or a stray quote.
            quotes, extra = count_character(parts[0], '"'), 0
            while quotes % 2 and extra < BLOCK_SIZE and (line := rest_of_line()):
                parts.append(_checked(file, line).encode())
                quotes, extra = quotes + line.count('"'), extra + len(line)
            yield b"".join(parts if parts[-1].endswith(b"\n") else [*parts, b"\n"])
            start = text.read(BLOCK_SIZE)


def count_character(block: bytes, character: str) -> int:
    """Several times faster than `bytes.count`."""
    code = ord(character)
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == code)) if code in block else 0


class _BorrowingText(io.TextIOWrapper):
    def close(self) -> None:
        """The bytes are their owner's to close."""

    __del__ = close


@contextmanager
def _decoding(file: str, stream: Any, encoding: str) -> Iterator[_BorrowingText]:
    stream.seek(0)
    try:
        text = _BorrowingText(stream, encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"The encoding '{encoding}' is unknown. Try utf-8 or cp1252.") from error
    try:
        yield text
    except UnicodeError as error:
        raise InputError(
            f"{file} is not {encoding} throughout. Save it as UTF-8, or give its encoding"
            f"{' as utf-16-le or utf-16-be' if '16' in encoding else ''}."
        ) from error


def _checked(file: str, text: str) -> str:
    if "\0" in text:
        raise InputError(
            f"{file} has zero bytes, so it is damaged, is not text, or is UTF-16 without a "
            "byte-order mark. Save it as CSV in UTF-8, or give its encoding, such as utf-16-le."
        )
    return text

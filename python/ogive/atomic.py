"""A file that is replaced in one step."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ogive.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` if all goes well."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise InputError(f"{path} is a device or a pipe, which saving would replace. Name a file.")
    target = Path(path).resolve()
    partial = target.parent / f".ogive-{secrets.token_hex(8)}.partial"
    try:
        try:
            with partial.open("xb") as file:
                if target.is_file():
                    shutil.copymode(target, partial)  # a private file stays private
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None

"""What the libraries that read files raise, or lack, as errors that name the remedy."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

import pyarrow as pa

from ogive.errors import InputError

_DAMAGE = (
    pa.ArrowInvalid,
    pa.ArrowNotImplementedError,
    EOFError,
    UnicodeError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise damaged(file, error) from error
    except OSError as error:
        if error.errno is not None:  # from the system, not from Arrow or gzip
            raise
        raise damaged(file, error) from error


def damaged(file: str, error: Exception) -> InputError:
    return InputError(f"{file} is damaged or incomplete ({error}). Export it again.")


def import_extra(module: str, extra: str, file: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading {file} needs an extra: pip install 'ogive[{extra}]'. Or save it as CSV."
        ) from error

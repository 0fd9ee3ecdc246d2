"""Digests that change when a function's results may have changed."""

import dataclasses
import dis
import hashlib
import inspect
import io
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial, partialmethod, singledispatchmethod
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from ogive.bank import Bank
from ogive.dual import PersonAnalysis
from ogive.errors import InputError
from ogive.fit import Fit
from ogive.study.generators import shared_name

_ALWAYS_INSTALLED = frozenset({"ogive", *sys.stdlib_module_names})
_PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def fingerprints(functions: dict[str, Any]) -> dict[str, str]:
    """A digest of each function, and of each helper and value that it reads, by name.

    Installed packages count by name alone. Comments, layout and file names do not count.
    Refuses a random generator among the values, whose draws no digest could stand for.
    """
    walk = _Walk()
    for name, function in functions.items():
        walk.add(name, function)
    return {name: digest(text) for name, text in walk.texts.items()}


class _OwnGenerator(Exception):
    pass


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> str | None:
        return shared_name(value)


class _Walk:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        # Holds the objects too, so that no id is used twice.
        self._seen: dict[int, tuple[Any, str]] = {}

    def add(self, name: str, value: Any) -> None:
        try:
            text = self._text(value)
        except _OwnGenerator:
            raise InputError(
                f"The recipe reads a random generator through '{name}'. Workers would each start "
                "from a copy of it, and repeat each other's draws. Draw from the argument rng."
            ) from None
        self.texts[name] = self.texts.get(name, "") + text

    def _text(self, value: Any) -> str:
        if value is None or isinstance(value, str | bytes | int | float | complex | np.generic):
            return repr(value)
        if isinstance(value, tuple):
            return repr([self._text(part) for part in value])
        if isinstance(value, set | frozenset):
            return repr(sorted(map(self._text, value)))
        if shared_name(value):
            return "a shared generator"
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            raise _OwnGenerator
        if id(value) not in self._seen:
            self._seen[id(value)] = value, ""  # stands for a value that contains itself
            self._seen[id(value)] = value, digest(self._code_text(value) or self._data_text(value))
        return self._seen[id(value)][1]

    def _code_text(self, value: Any) -> str | None:
        if isinstance(value, CodeType):
            return self._text((value.co_code, value.co_consts, value.co_names, value.co_varnames))
        if isinstance(value, partial | partialmethod):
            return self._text((value.func, value.args, value.keywords))
        if inspect.ismethod(value):
            return self._text((value.__func__, value.__self__))
        if isinstance(value, property):
            return self._text((value.fget,))
        if isinstance(value, cached_property | singledispatchmethod):
            return self._text((value.func,))
        if isinstance(value, np.vectorize):
            return self._text((value.pyfunc,))
        if inspect.ismodule(value):
            return str(value.__name__)
        # Any descriptor passes for a routine, but one without a name is data.
        if not (
            (inspect.isroutine(value) and hasattr(value, "__name__")) or inspect.isclass(value)
        ):
            return None
        if _is_installed(value) or not (inspect.isfunction(value) or inspect.isclass(value)):
            return self._text((value.__name__, getattr(value, "__wrapped__", None)))
        if inspect.isclass(value):
            members = [item for item in vars(value).items() if _is_member(*item)]
            return self._text((value.__bases__, *members))
        loads = list(_loads(value.__code__))
        names = [own.argval for own in loads if own.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        read = {name: value.__globals__[name] for name in names if name in value.__globals__}
        imported = (own.argval for own in loads if own.opname == "IMPORT_NAME")
        read |= {name: module for name in imported if (module := _own_module(name))}
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                read[name] = cell.cell_contents
        for name, own in read.items():
            self.add(name, own)
            if inspect.ismodule(own) and not _is_installed(own):
                for member in filter(vars(own).__contains__, (load.argval for load in loads)):
                    self.add(member, vars(own)[member])
        return self._text((value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)))

    def _data_text(self, value: Any) -> str:
        if isinstance(value, list | dict):
            return self._text(tuple(value.items() if isinstance(value, dict) else value))
        if isinstance(value, Bank):
            return value.to_json()
        if isinstance(value, Fit | PersonAnalysis):
            return self._text((getattr(value, "items", None), value.persons))
        if dataclasses.is_dataclass(value) and _is_installed(type(value)):  # without its caches
            return self._text(tuple(getattr(value, own.name) for own in dataclasses.fields(value)))
        if isinstance(value, pd.DataFrame):
            columns = ((name, column.to_numpy()) for name, column in value.items())
            return self._text((value.index.to_numpy(), *columns))
        if isinstance(value, pd.Series):
            return self._text((value.to_frame(),))
        if isinstance(value, np.ndarray):
            cells = (
                self._text(tuple(value.flat)).encode() if value.dtype == object else value.tobytes()
            )
            return f"{value.dtype}{value.shape}{hashlib.sha256(cells).hexdigest()}"
        if hasattr(value, "__dict__") and not _is_installed(type(value)):
            fields = {
                name: own
                for name, own in vars(value).items()
                if not isinstance(getattr(type(value), name, None), cached_property)
            }
            return self._text((type(value), fields))
        try:
            _Pickler(file := io.BytesIO(), 5).dump(value)
            return hashlib.sha256(file.getvalue()).hexdigest()
        except Exception:  # a lock, an open file or the like
            return type(value).__name__


def _is_member(name: str, value: Any) -> bool:
    return inspect.isfunction(value) or not name.startswith(("__", "_abc"))


def _is_installed(value: Any) -> bool:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or ""
    if name.split(".")[0] in _ALWAYS_INSTALLED and name != "__main__":
        return True
    return _is_in_packages(getattr(sys.modules.get(name), "__file__", None))


def _is_in_packages(file: str | None) -> bool:
    return not _PACKAGE_FOLDERS.isdisjoint(PurePath(file or "").parts)


def _own_module(name: str) -> ModuleType | None:
    """The user's module that a function imports as it runs. Installed ones are left unloaded."""
    package = name.partition(".")[0]
    if package in _ALWAYS_INSTALLED:
        return None
    try:
        found = find_spec(package)
        return None if found is None or _is_in_packages(found.origin) else import_module(name)
    except (ImportError, ValueError):  # the function will say so itself, if it gets there
        return None


def _loads(code: CodeType) -> Iterator[dis.Instruction]:
    """Those that name a global or an attribute, in nested functions too."""
    yield from (own for own in dis.get_instructions(code) if own.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _loads(constant)

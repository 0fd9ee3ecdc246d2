"""Digests that change when a function's results may have changed."""

import dis
import hashlib
import inspect
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from ogive.bank import Bank

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def fingerprints(functions: dict[str, Any]) -> dict[str, str]:
    """A digest of each function, and of each helper and value that it reads, by name.

    Installed packages count by name alone. Comments, layout and file names do not count.
    """
    walk = _Walk()
    for name, function in functions.items():
        walk.add(name, function)
    return {name: digest(text) for name, text in walk.texts.items()}


class _Walk:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._seen: dict[int, Any] = {}  # holds the objects, so that no id is used twice

    def add(self, name: str, value: Any) -> None:
        text = self._text(value)
        self.texts[name] = self.texts.get(name, "") + text

    def _text(self, value: Any) -> str:
        if value is None or isinstance(value, str | bytes | int | float | complex | np.generic):
            return repr(value)
        if isinstance(value, tuple):
            return repr([self._text(part) for part in value])
        if isinstance(value, set | frozenset):
            return repr(sorted(map(self._text, value)))
        if id(value) in self._seen:
            return ""
        self._seen[id(value)] = value
        return self._code_text(value) or self._data_text(value)

    def _code_text(self, value: Any) -> str | None:
        if isinstance(value, CodeType):
            return self._text((value.co_code, value.co_consts, value.co_names, value.co_varnames))
        if isinstance(value, partial):
            return self._text((value.func, value.args, value.keywords))
        if inspect.ismethod(value):
            return self._text((value.__func__, value.__self__))
        if isinstance(value, property):
            return self._text((value.fget,))
        if inspect.ismodule(value):
            return str(value.__name__)
        if not (inspect.isroutine(value) or inspect.isclass(value)):
            return None
        if _is_installed(value) or not (inspect.isfunction(value) or inspect.isclass(value)):
            return self._text((value.__name__, getattr(value, "__wrapped__", None)))
        if inspect.isclass(value):
            members = [item for item in vars(value).items() if _is_member(*item)]
            return self._text((value.__bases__, *members))
        loads = list(_loads(value.__code__))
        names = [own.argval for own in loads if own.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        read = {name: value.__globals__[name] for name in names if name in value.__globals__}
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                read[name] = cell.cell_contents
        for name, own in read.items():
            self.add(name, own)
            if inspect.ismodule(own) and not _is_installed(own):
                for member in filter(vars(own).__contains__, (load.argval for load in loads)):
                    self.add(member, vars(own)[member])
        return self._text((value.__code__, value.__defaults__, value.__kwdefaults__))

    def _data_text(self, value: Any) -> str:
        if isinstance(value, list | dict):
            return self._text(tuple(value.items() if isinstance(value, dict) else value))
        if isinstance(value, Bank):
            return value.to_json()
        if isinstance(value, pd.DataFrame | pd.Series):
            return value.to_csv()
        if isinstance(value, np.ndarray) and value.dtype != object:
            return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if hasattr(value, "__dict__") and not _is_installed(type(value)):
            return self._text((type(value), vars(value)))
        try:
            return hashlib.sha256(pickle.dumps(value, 5)).hexdigest()
        except (TypeError, AttributeError, pickle.PicklingError):  # a lock or an open file
            return type(value).__name__


def _is_member(name: str, value: Any) -> bool:
    return inspect.isfunction(value) or not name.startswith(("__", "_abc"))


def _is_installed(value: Any) -> bool:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or ""
    if name.split(".")[0] in ("ogive", *sys.stdlib_module_names) and name != "__main__":
        return True
    return (getattr(sys.modules.get(name), "__file__", None) or "").startswith(_INSTALLED)


def _loads(code: CodeType) -> Iterator[dis.Instruction]:
    """Those that name a global or an attribute, in nested functions too."""
    yield from (own for own in dis.get_instructions(code) if own.opcode in dis.hasname)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _loads(constant)

"""The error and the warning that users see."""

import inspect
import warnings
from collections.abc import Iterable
from typing import TypeAlias

# A remark on a fit, or that and whether to warn of it.
Note: TypeAlias = str | tuple[str, bool]


class InputError(ValueError):
    """Input that cannot be used. The message names the row, column or item, and the remedy."""


class OgiveWarning(UserWarning):
    """A result that needs attention before it is used."""


def warn(message: str) -> None:
    """Warn, pointing at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ("ogive", "functools"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, OgiveWarning, stacklevel=level)


def quoted(names: Iterable[object], shown: int = 8) -> str:
    """For messages: 'a', 'b', 'c' and 7 more."""
    listed = list(names)
    text = ", ".join(f"'{name}'" for name in listed[:shown])
    return text + (f" and {len(listed) - shown} more" if len(listed) > shown else "")

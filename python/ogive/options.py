"""Checks on the types of arguments, made before they reach the core."""

from collections.abc import Collection
from numbers import Integral, Real

from ogive.errors import InputError, quoted

_LARGEST_COUNT = 2**31 - 1


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Use one of {quoted(choices, len(choices))}.")
    return value


def number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise InputError(f"{name} is {value!r}. Give a number.")
    try:
        return float(value)
    except OverflowError as error:
        raise InputError(f"{name} is too large. Give a number of ordinary size.") from error


def whole_number(name: str, value: object, lowest: int = 1, highest: int = _LARGEST_COUNT) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not lowest <= int(value) <= highest
    ):
        raise InputError(f"{name} is {value!r}. Give a whole number from {lowest} to {highest}.")
    return int(value)


def thread_count(threads: int | None) -> int:
    """The core's form of `threads`, in which 0 asks for the default."""
    return 0 if threads is None else whole_number("threads", threads)


def seed_value(seed: int) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)

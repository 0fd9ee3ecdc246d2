"""The generators behind `numpy.random.normal`, `random.gauss` and SciPy's `rvs`.

A process has one of each, and a recipe may draw from them without naming them.
"""

import io
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cloudpickle
import numpy as np

_SHARED: dict[str, Any] = {
    "numpy": np.random.random.__self__,  # type: ignore[attr-defined]
    "python": random.random.__self__,  # type: ignore[attr-defined]
}


def shared_name(value: object) -> str | None:
    return next((name for name, own in _SHARED.items() if own is value), None)


def seed_shared(seed: int) -> None:
    np.random.seed(np.frombuffer(seed.to_bytes(16, "little"), "<u4"))
    random.seed(hex(seed))  # as a number, it would give NumPy's own stream


@contextmanager
def shared_restored() -> Iterator[None]:
    states = np.random.get_state(legacy=False), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


def _shared(name: str) -> Any:
    return _SHARED[name]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        name = shared_name(value)
        return (_shared, (name,)) if name else super().reducer_override(value)


def pickled(value: Any) -> bytes:
    """These generators go by name. Sent as copies, they would give every batch the same draws."""
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()

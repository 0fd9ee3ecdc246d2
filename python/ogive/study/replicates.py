"""What a worker does: some replicates of one cell."""

import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ogive.study.fingerprint import digest
from ogive.study.generators import seed_shared, shared_restored
from ogive.study.grid import Cell
from ogive.study.measures import Kept, NotConverged, reduce_measures
from ogive.study.recipe import Recipe

_LONGEST_MESSAGE = 1000


class Outcome(NamedTuple):
    """`status` is ok, not_converged or failed. `message` is the reason, or the first warning."""

    replicate: int
    status: str
    message: str
    measures: dict[str, Kept]


def run_batch(
    recipe: Recipe, seed: int, cell: Cell, numbers: Sequence[int]
) -> tuple[list[Outcome], float]:
    """The outcomes, and the seconds that they took."""
    with _isolated():
        start = time.perf_counter()
        outcomes = [_run(recipe, seed, cell, number) for number in numbers]
        return outcomes, time.perf_counter() - start


def _run(recipe: Recipe, seed: int, cell: Cell, number: int) -> Outcome:
    _thread.warning = ""
    own_seed = int(digest(f"{seed} {number} {cell.key}"), 16)
    seed_shared(own_seed)
    rng = np.random.default_rng(own_seed)
    try:
        # A copy, so that a function that changes a list cannot reach the next replicate.
        measures = reduce_measures(recipe.run(deepcopy(cell.settings), rng))
    except NotConverged as error:
        return Outcome(number, "not_converged", _short(str(error)), {})
    except (Exception, SystemExit) as error:
        return Outcome(number, "failed", _short(f"{type(error).__name__}: {error}"), {})
    return Outcome(number, "ok", _short(_thread.warning), measures)


def _short(message: str) -> str:
    return message[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode()


_thread = threading.local()
_lock = threading.Lock()
_process_settings = ExitStack()
_running: set[object] = set()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _keep_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _thread.warning = getattr(_thread, "warning", "") or str(message)


@contextmanager
def _isolated() -> Iterator[None]:
    """One thread for numerical work, and warnings kept with their replicate.

    A Dask worker runs batches on several threads. Warning filters, BLAS limits and the shared
    generators belong to the process, so the first batch in sets them and the last out restores
    them; OpenMP's limit belongs to the thread.
    """
    pools, token = _thread_pools(), object()
    with _lock:
        if not _running:
            _process_settings.enter_context(pools.select(user_api="blas").limit(limits=1))
            _process_settings.enter_context(warnings.catch_warnings(action="always"))
            _process_settings.enter_context(shared_restored())
            warnings.showwarning = _keep_warning
        _running.add(token)
    try:
        with pools.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _running.remove(token)
            if not _running:
                _process_settings.close()

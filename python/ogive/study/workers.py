"""Batches of replicates, handed to this process, a pool of processes or a Dask cluster."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing, contextmanager
from typing import Any, Protocol

from ogive.cluster import connect
from ogive.errors import InputError, warn
from ogive.study.grid import Cell, Grid
from ogive.study.replicates import Outcome, run_batch

# Long enough to hide the cost of a message, and short enough that stopping loses little.
_BATCH_SECONDS = 0.2
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA")
_DIED = "The worker process died while it ran this replicate."


class Workers(Protocol):
    @property
    def lost(self) -> tuple[type[BaseException], ...]:
        """The errors that mean a batch's process died."""

    def capacity(self) -> int:
        """How many batches to have under way."""

    def submit(self, *batch: Any) -> Future[Any]: ...


class _ThisProcess:
    lost = ()

    def capacity(self) -> int:
        return 1

    def submit(self, *batch: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(run_batch(*batch))
        return future


class _Pool:
    """Loky starts clean processes, needs no main guard and sends notebook functions by value."""

    def __init__(self, count: int) -> None:
        from loky.process_executor import TerminatedWorkerError

        self.lost = (TerminatedWorkerError,)
        self._count = count
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        threads = {f"{name}_NUM_THREADS": "1" for name in _THREAD_VARIABLES}
        self._executor = ProcessPoolExecutor(
            self._count, initializer=_follow_parent, initargs=(os.getpid(),), env=threads
        )

    def capacity(self) -> int:
        return 2 * self._count

    def submit(self, *batch: Any) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(run_batch, *batch)
        except self.lost:
            self.close()
            self._start()
            future = self._executor.submit(run_batch, *batch)
        return future

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker ends when its parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class _Cluster:
    def __init__(self, client: Any) -> None:
        from distributed import KilledWorker

        self.lost = (KilledWorker,)
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._threads, self._counted = 0, -float("inf")
        if not client.nthreads():
            warn("The Dask scheduler has no workers yet. The study waits for `dask worker`.")

    def capacity(self) -> int:
        """Workers may come and go. Waiting batches let an adaptive cluster see the demand."""
        if time.monotonic() > self._counted + 1:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return 2 * self._threads + 2

    def submit(self, *batch: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(run_batch, *batch)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)


@contextmanager
def open_workers(count: int | None, scheduler: Any, grid: Grid, most: int) -> Iterator[Workers]:
    """`most` is the number of replicates to run, beyond which more workers are no use."""
    if scheduler is not None:
        _require_portable(grid)
        with connect(scheduler) as client, closing(_Cluster(client)) as cluster, _explained():
            yield cluster
        return
    from loky import cpu_count

    if count == 1 or (count is None and min(cpu_count(), most) == 1):
        yield _ThisProcess()
        return
    _require_portable(grid)
    with closing(_Pool(min(count or cpu_count(), most))) as pool, _explained():
        yield pool


@contextmanager
def _explained() -> Iterator[None]:
    """Errors inside replicates are recorded, so these come from the workers or the connection."""
    try:
        yield
    except (CancelledError, ImportError, OSError, RuntimeError) as error:
        raise InputError(
            f"The workers could not go on ({error!r}). Check that they are running, and can import "
            "ogive and the recipe's modules; then run the study again to resume it."
        ) from error


def _require_portable(grid: Grid) -> None:
    try:
        pickle.dumps(grid.recipe)
    except Exception as error:
        raise InputError(
            f"The recipe cannot be sent to other processes ({error}). Create such objects inside "
            "its functions, or use workers=1."
        ) from error


def run_replicates(
    grid: Grid,
    missing: list[tuple[Cell, deque[int]]],
    workers: Workers,
    keep: Callable[[Cell, list[Outcome]], None],
) -> None:
    """Calls `keep` with each batch as it ends. Batches are sized from the cell's pace so far."""
    waiting, left = deque(missing), sum(len(numbers) for _, numbers in missing)
    pace: dict[str, float] = {}
    running: dict[Future[Any], tuple[Cell, list[int]]] = {}
    suspects: list[tuple[Cell, int]] = []
    while waiting or running:
        capacity = workers.capacity()
        while waiting and len(running) < capacity:
            cell, numbers = waiting[0]
            size = min(int(_BATCH_SECONDS / pace.get(cell.key, 1)), left // capacity, len(numbers))
            batch = [numbers.popleft() for _ in range(max(size, 1))]
            left -= len(batch)
            if not numbers:
                waiting.popleft()
            running[workers.submit(grid.recipe, grid.seed, cell, batch)] = (cell, batch)
        for future in wait(running, 1, FIRST_COMPLETED).done:
            cell, batch = running.pop(future)
            try:
                outcomes, seconds = future.result()
            except workers.lost:
                suspects += [(cell, number) for number in batch]
            else:
                # One quick failure says little of the pace, so batches grow by steps.
                pace[cell.key] = max(seconds, _BATCH_SECONDS / 16) / len(batch)
                keep(cell, outcomes)

    # Alone, a replicate that kills its process takes no others with it.
    for cell, number in suspects:
        try:
            keep(cell, workers.submit(grid.recipe, grid.seed, cell, [number]).result()[0])
        except workers.lost:
            keep(cell, [Outcome(number, "failed", _DIED, {})])

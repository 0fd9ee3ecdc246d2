"""Running the replicates that a study still lacks."""

from collections import deque
from os import PathLike
from pathlib import Path
from typing import Any

from ogive import _core
from ogive.errors import InputError, warn
from ogive.options import whole_number
from ogive.study.grid import Cell, GridLike, read_grid
from ogive.study.replicates import Outcome
from ogive.study.result import Study

_MOST_WORKERS = 1024


def run_study(
    grid: GridLike = None,
    out: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    retry_failed: bool = False,
    progress: bool = True,
    **fields: Any,
) -> Study:
    """Simulate, fit and measure every cell of a grid many times.

    Args:
        grid: A TOML file or a mapping, with `recipe` (or `simulate`, `fit` and `measure`),
            `replications`, and optionally `factors`, `cells`, `fixed`, `check` and `seed`.
        out: A folder that receives results as they finish. A rerun does only what is missing.
        workers: The number of local processes; by default one per processor. With 1, the
            replicates run in this process.
        scheduler: A Dask scheduler's address, or a client, in place of local processes.
        retry_failed: Also run the replicates that are recorded as failed.
        progress: Show a bar where standard error is a terminal.
        fields: The grid's fields as keywords. They replace those of `grid`.
    """
    from ogive.cli.progress import progress_bar
    from ogive.study.store import open_store
    from ogive.study.workers import open_workers, run_replicates

    if workers is not None:
        whole_number("workers", workers, 1, _MOST_WORKERS)
        if scheduler is not None:
            raise InputError("A Dask cluster has its own workers. Give workers or scheduler.")
    plan = read_grid(grid, fields)
    folder = None if out is None else Path(out)
    identity = {"seed": str(plan.seed), "ogive version": _core.version(), **plan.recipe.identity()}

    with open_store(folder, identity) as store:
        if others := len(store.cell_keys() - {cell.key for cell in plan.cells}):
            warn(f"{folder} also holds {others:,} cells that this grid lacks. They are left out.")
        missing = []
        for cell in plan.cells:
            statuses = store.statuses(cell)
            finished = {k for k in statuses if not (retry_failed and statuses[k] == "failed")}
            if numbers := deque(k for k in range(1, plan.replications + 1) if k not in finished):
                missing.append((cell, numbers))
        count, done = sum(len(numbers) for _, numbers in missing), 0
        if count:
            with (
                open_workers(workers, scheduler, plan, count) as pool,
                progress_bar(f"Running {count:,} replicates", progress) as show,
            ):

                def keep(cell: Cell, outcomes: list[Outcome]) -> None:
                    nonlocal done
                    store.add(cell, outcomes)
                    done += len(outcomes)
                    show(done / count)

                run_replicates(plan, missing, pool, keep)
        study = Study(plan, [store.outcomes(cell, plan.replications) for cell in plan.cells], count)
        if folder is not None:
            study._save(folder)
    if study.problems:
        warn(study.problems)
    return study

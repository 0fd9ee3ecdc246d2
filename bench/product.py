"""Targets that span the families: import time, growth with size, and each kind of table."""

import subprocess
import sys
from functools import partial

import numpy as np

import ogive
from bench.harness import Row, benchmark, duration, extra_memory, python_peer, timed

# For each kind of work: how to make `data` of size n, and the call.
GROWING = {
    "Dual graded fit and persons, × 35": (
        "data = ogive.dual.simulate(n, 35, missing=0.1, seed=1)",
        "ogive.fit_dual(data.responses, threads=1).persons",
    ),
    "SDT fit and persons, × 50": (
        "data = ogive.sdt.simulate(n, 50, missing=0.1, seed=1)",
        "ogive.fit_sdt(data.responses, 4, threads=1).persons",
    ),
    "Rasch fit and persons, × 30": (
        "data = ogive.rasch_cj.simulate(n, 30, n_categories=3, missing=0.1, seed=1)",
        "ogive.fit_rasch_cj(data.responses, threads=1).persons",
    ),
    "Bradley-Terry, 200 objects": (
        "data = ogive.rasch_cj.simulate(10, 200, n_comparisons=n, seed=1)",
        "ogive.fit_rasch_cj(comparisons=data.comparisons, threads=1).items",
    ),
}


@benchmark("import")
def import_time():
    def seconds(module):
        script = (
            f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
        )
        return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7))

    ours, theirs = seconds("ogive"), seconds("pandas")
    detail = f"{duration(ours)}; pandas {duration(theirs)}"
    yield Row("Time to import, relative to pandas", ours / theirs, detail, ceiling=1.3)


@benchmark("growth")
def ten_times_the_size():
    for work, (setup, call) in GROWING.items():
        seconds, megabytes = [], []
        for n in (30_000, 300_000):
            names = {"ogive": ogive, "n": n}
            exec(setup, names)
            seconds.append(timed(partial(eval, call, names), 1)[0])
            # Memory includes the input, as the call may reuse what making it has freed.
            megabytes.append(extra_memory(f"n = {n}", f"{setup}; {call}")[0])
        detail = f"{duration(seconds[0])} at 30,000; {duration(seconds[1])} at 300,000"
        yield Row(f"{work}: time", seconds[1] / seconds[0], detail, ceiling=12)
        detail = "{:.0f} MB; {:.0f} MB".format(*megabytes)
        yield Row(f"{work}: memory", megabytes[1] / megabytes[0], detail, ceiling=12)


@benchmark("tables")
def kinds_of_table():
    polars = python_peer("polars")
    frame = ogive.sdt.simulate(100_000, 50, seed=1).responses.astype(np.int64)
    bank = ogive.fit_sdt(frame[:5000], 4).bank
    rows = np.ascontiguousarray(frame.to_numpy(float))
    reading, _ = timed(rows.max, 0.3)
    tables = {
        "pandas": frame,
        "pandas, nullable": frame.astype("Int64"),
        "pandas, text": frame.astype(str),
        "Polars": polars.from_pandas(frame),
        "NumPy, row by row": rows,
        "NumPy, bytes": rows.astype(np.int8),
    }
    for kind, table in tables.items():
        seconds, _ = timed(partial(bank.score, table, threads=1), 0.5)
        detail = f"NumPy reads 40 MB in {duration(reading)}"
        yield Row(f"S1 from {kind}", seconds * 1e3, detail, unit=" ms")

"""Targets that span the families: import time, growth with size, and each kind of table."""

import os
import subprocess
import sys
from functools import partial
from timeit import timeit

import numpy as np

import ogive
from bench.dual_peers import graded_table
from bench.harness import Row, benchmark, duration, extra_memory, growth, python_peer, timed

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
        return float(subprocess.check_output([sys.executable, "-c", script]))

    ours, theirs = np.min([(seconds("ogive"), seconds("pandas")) for _ in range(9)], axis=0)
    detail = f"{duration(ours)}; pandas {duration(theirs)}"
    yield Row("Time to import, relative to pandas", ours / theirs, detail, ceiling=1.3)


@benchmark("growth")
def ten_times_the_size():
    for work, (setup, call) in GROWING.items():
        calls, megabytes = [], []
        for n in (30_000, 300_000):
            names = {"ogive": ogive, "n": n}
            exec(setup, names)
            calls.append(partial(eval, call, names))
            # Memory includes the input, as the call may reuse what making it has freed.
            megabytes.append(extra_memory(f"n = {n}", f"{setup}; {call}")[0])
        seconds = growth(*calls)
        detail = f"{duration(seconds[0])} at 30,000; {duration(seconds[1])} at 300,000"
        yield Row(f"{work}: time", seconds[1] / seconds[0], detail, ceiling=12)
        detail = "{:.0f} MB; {:.0f} MB".format(*megabytes)
        yield Row(f"{work}: memory", megabytes[1] / megabytes[0], detail, ceiling=12)


@benchmark("busy")
def on_busy_cores():
    """Mean times, as the best run is the one that met no other process."""
    answers = ogive.sdt.simulate(20_000, 50, seed=1).responses
    spin = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        one, two = (
            timeit(partial(ogive.fit_sdt, answers, 4, threads=threads), number=60) / 60
            for threads in (1, 2)
        )
    finally:
        for other in others:
            other.kill()
            other.wait()
    detail = f"{duration(two)}; one thread {duration(one)}"
    yield Row("Time on two threads over one, with every core busy", two / one, detail)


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


@benchmark("limits")
def distance_from_the_hardware():
    """The least time that D1's arithmetic and S1's memory traffic allow, over ogive's time."""
    square = np.random.default_rng(0).random((2000, 2000))
    per_second = 2000**3 / timed(lambda: square @ square)[0]  # multiply-adds

    ratings = ogive.dual.simulate(100_000, 35, seed=1).responses
    fit = ogive.fit_dual(ratings[:5000])
    table, log_weight, _ = graded_table(fit)
    chosen = ratings.to_numpy()[:500] - 1 + 5 * np.arange(35)
    logs = table[chosen].sum(axis=1) + log_weight
    nodes = np.mean(np.sum(logs > logs.max(axis=1, keepdims=True) - 18, axis=1))
    # Per node that matters: a sum over 18 pairs of items, 14 steps of exp, and 5 moments.
    least = len(ratings) * nodes * (18 + 14 + 5) / per_second
    ours = timed(partial(fit.bank.score, ratings, threads=1))[0]
    detail = (
        f"{nodes:.0f} nodes a person at {per_second / 1e9:.0f} G operations/s: {duration(least)}"
    )
    yield Row("D1: share of the arithmetic limit", 100 * least / ours, detail, unit="%")

    answers = ogive.sdt.simulate(100_000, 50, seed=1)
    bank, values = ogive.Bank.from_table(answers.items), answers.responses.to_numpy()
    least = timed(values.max, 0.5)[0]
    ours = timed(partial(bank.score, answers.responses, threads=1))[0]
    detail = f"reading the 40 MB once: {duration(least)}"
    yield Row("S1: share of the memory limit", 100 * least / ours, detail, unit="%")

"""Timing, peers and the table of results.

A benchmark is a function marked with `@benchmark("D1")` that yields `Row`s. It times ogive and the
peer in the same run, on the same data, one thread each, and asserts that their answers agree.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Row:
    """`value` should be at least `floor`, or at most `ceiling`."""

    work: str
    value: float
    detail: str
    floor: float | None = None
    goal: float | None = None
    ceiling: float | None = None
    unit: str = "x"

    @property
    def holds(self) -> bool:
        return (self.floor or -np.inf) <= self.value <= (self.ceiling or np.inf)


class MissingPeer(Exception):
    """Skips the benchmark, naming the peer."""


BENCHMARKS: dict[str, Callable[[], Iterator[Row]]] = {}


def benchmark(name: str) -> Callable[[Callable[[], Iterator[Row]]], Callable[[], Iterator[Row]]]:
    return lambda function: BENCHMARKS.setdefault(name, function)


def timed(call: Callable[[], Any], budget: float = 1.5) -> tuple[float, Any]:
    """The best time of the runs that fit in about `budget` seconds, and the last result."""
    best, deadline = np.inf, time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        result = call()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline:
            return best, result


def in_turns(*calls: Callable[[], Any]) -> list[tuple[float, Any]]:
    """`timed` for each, over three rounds, so that a busy spell on the machine slows all alike."""
    rounds = [[timed(call, budget=0.5) for call in calls] for _ in range(3)]
    return [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]


def growth(small: Callable[[], Any], large: Callable[[], Any]) -> tuple[float, float]:
    """The small call is timed ten at a go, as short runs would escape noise that long ones meet."""
    (ten, _), (whole, _) = in_turns(lambda: [small() for _ in range(10)], large)
    return ten / 10, whole


def duration(seconds: float) -> str:
    for limit, unit in ((1, "s"), (1e-3, "ms")):
        if seconds >= limit:
            return f"{seconds / limit:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def against(
    work: str, ours: float, peer: str, theirs: float, floor: float, goal: float | None = None
) -> Row:
    return Row(work, theirs / ours, f"{duration(ours)}; {peer} {duration(theirs)}", floor, goal)


def thread_scaling(work: str, call: Callable[[int], Any]) -> Row:
    """`call` takes a thread count."""
    (one, _), (two, _) = in_turns(lambda: call(1), lambda: call(2))
    return Row(f"{work}, two threads", one / two, f"{duration(two)}; one {duration(one)}", 1.7)


def python_peer(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingPeer(name) from error


def r_peer(package: str, data: pd.DataFrame, call: str, result: str) -> tuple[float, np.ndarray]:
    """Times the R expression `call` on the frame `data`, and returns `result`, made from `fit`."""
    check = ["Rscript", "-e", f"library({package})"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        raise MissingPeer(f"R package {package}")
    script = f"""
        suppressMessages(library({package})); data <- read.csv("data.csv")
        seconds <- system.time(fit <- {call})[["elapsed"]]
        writeLines(format(c(seconds, {result}), digits = 15), "result.txt")
    """
    with TemporaryDirectory() as folder:
        data.to_csv(Path(folder, "data.csv"), index=False)
        subprocess.run(["Rscript", "-e", script], cwd=folder, check=True, capture_output=True)
        numbers = np.loadtxt(Path(folder, "result.txt"))
    return numbers[0], numbers[1:]


def with_holes(table: pd.DataFrame, share: float = 0.1, seed: int = 0) -> pd.DataFrame:
    """A copy with cells missing at random."""
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def extra_memory(setup: str, call: str) -> tuple[float, str]:
    """The peak megabytes that `call` adds after `setup`, in a fresh process, and its time."""
    if sys.platform != "linux":
        raise MissingPeer("Linux's /proc")
    script = f"""
import pathlib, re, time, ogive
{setup}
def kilobytes(field):
    return int(re.search(field + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
pathlib.Path("/proc/self/clear_refs").write_text("5")  # resets the peak
before, start = kilobytes("VmRSS"), time.perf_counter()
{call}
print(time.perf_counter() - start, (kilobytes("VmHWM") - before) / 1024)
"""
    seconds, megabytes = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
    return megabytes, duration(seconds)

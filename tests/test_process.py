"""How the core behaves inside a process: forks, signals, threads, imports and old processors."""

import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ogive
from tests.support import ROOT, run_python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGINT")


@posix_only
def test_a_forked_child_scores_after_its_parent_used_threads():
    script = """
import multiprocessing, ogive
data = ogive.dual.simulate(10_000, 10, seed=1)
def total(_):
    return data.bank.score(data.responses, threads=2)["location"].sum()
expected = total(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(total, range(2)) == [expected] * 2
"""
    run_python("-c", script, timeout=120)


@posix_only
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_long_work(threads):
    """Uninterrupted, the bootstrap would take an hour."""
    script = f"""
import os, signal, threading, ogive
signal.signal(signal.SIGINT, signal.default_int_handler)
fit = ogive.fit_dual(ogive.dual.simulate(5000, 20, seed=1).responses, threads={threads})
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    fit.bootstrap_q(1_000_000)
except KeyboardInterrupt:
    print("stopped", len(fit.persons))
"""
    assert run_python("-c", script, timeout=120).stdout == "stopped 5000\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_threads_that_cannot_start_are_done_without():
    script = """
import pathlib, resource, ogive
data = ogive.dual.simulate(300_000, 3, seed=1)
expected = data.bank.score(data.responses, threads=1)
used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
assert data.bank.score(data.responses, threads=128).equals(expected)
"""
    run_python("-c", script, timeout=120)


def test_a_thread_with_a_small_stack_can_fit_and_score():
    """musl gives a thread 128 kB."""
    script = """
import concurrent.futures, threading, ogive
def work():
    sdt = ogive.fit_sdt(ogive.sdt.simulate(300, 150).responses, 4)
    rasch = ogive.fit_rasch_cj(ogive.rasch_cj.simulate(300, 150, missing=0.1, seed=1).responses)
    dual = ogive.fit_dual(ogive.dual.simulate(300, 30, seed=1).responses)
    print(len(sdt.persons), len(rasch.persons), len(dual.persons), dual.fit_indices["n"] == 300)
threading.stack_size(128 * 1024)
concurrent.futures.ThreadPoolExecutor().submit(work).result()
"""
    assert run_python("-c", script, timeout=120).stdout == "300 300 300 True\n"


def test_threads_share_a_new_bank():
    data = ogive.dual.simulate(3000, 12, seed=1)
    answers = data.responses.to_numpy()
    fresh = ogive.Bank.from_json(data.bank.to_json())
    with ThreadPoolExecutor(6) as pool:
        for scores in pool.map(fresh.score_array, [answers] * 12):
            np.testing.assert_array_equal(scores, data.bank.score_array(answers))


def test_importing_ogive_loads_nothing_heavy():
    loaded = run_python("-c", "import sys, ogive; print(*sys.modules)").stdout.split()
    assert not {"scipy", "matplotlib", "jinja2", "polars", "fastapi", "dask", "click"} & set(loaded)


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-user on x86-64",
)
@pytest.mark.parametrize(("processor", "expected"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_an_older_processor_meets_no_newer_instruction(processor, expected):
    command = ["qemu-x86_64", "-cpu", processor, sys.executable, "-m", "tests.tour"]
    environment = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    chosen, *numbers = run.stdout.split()
    assert chosen == expected
    native = run_python("-m", "tests.tour").stdout.split()[1:]
    np.testing.assert_allclose(np.array(numbers, float), np.array(native, float), 1e-8, 1e-8)

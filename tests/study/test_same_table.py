"""One table, bit for bit, however the work is shared out."""

import signal
import sqlite3
import subprocess
import sys
import time

import pytest
from pandas.testing import assert_frame_equal

import ogive
from ogive.study.store import Store

GRID = """
recipe = "dual"
replications = 30
seed = 7
[factors]
n_persons = [100, 200]
model = ["graded", "continuous"]
[fixed]
n_items = 8
"""


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    path = tmp_path_factory.mktemp("grid") / "grid.toml"
    path.write_text(GRID)
    return path


@pytest.fixture(scope="module")
def expected(grid):
    return ogive.run_study(grid, workers=1)


def assert_same(study, expected):
    assert_frame_equal(study.table, expected.table, check_exact=True)
    assert_frame_equal(study.replicates, expected.replicates, check_exact=True)


def after_batches(monkeypatch, count, action):
    add, seen = Store.add, []

    def counting(self, cell, outcomes):
        add(self, cell, outcomes)
        seen.append(len(outcomes))
        if len(seen) == count:
            action()

    monkeypatch.setattr(Store, "add", counting)
    return seen


def test_two_workers(grid, expected):
    assert_same(ogive.run_study(grid, workers=2), expected)


def test_interrupted_and_resumed(grid, expected, tmp_path, monkeypatch):
    seen = after_batches(monkeypatch, 3, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        ogive.run_study(grid, tmp_path, workers=1)
    finished = sum(seen)
    resumed = ogive.run_study(grid, tmp_path, workers=1)
    assert 0 < resumed.n_run == 120 - finished
    assert_same(resumed, expected)
    assert ogive.run_study(grid, tmp_path).n_run == 0


def test_killed_command_is_resumed(grid, expected, tmp_path):
    store = tmp_path / "study.sqlite"
    command = [sys.executable, "-m", "ogive", "study", grid, "--out", tmp_path, "--workers", "1"]
    with subprocess.Popen([*command, "--replications", "10000"]) as process:
        while process.poll() is None and not (store.exists() and store.stat().st_size > 30_000):
            time.sleep(0.02)
        process.kill()
    connection = sqlite3.connect(store)
    assert connection.execute("SELECT count(*) FROM replicates").fetchone()[0] > 0
    connection.close()
    resumed = ogive.run_study(grid, tmp_path, workers=1)
    assert resumed.n_run < 120
    assert_same(resumed, expected)


def test_dask_with_a_worker_stopped(grid, expected, cluster, tmp_path, monkeypatch):
    seen = after_batches(monkeypatch, 8, cluster.workers[0].kill)
    study = ogive.run_study(grid, tmp_path, scheduler=cluster.address)
    assert len(seen) > 8
    assert len(cluster.client.nthreads()) == 1
    assert_same(study, expected)


def test_dask_client_runs_local_functions_and_stays_open(cluster):
    def draw(rng, scale):
        return {"value": scale * rng.random()}

    grid = {"recipe": draw, "replications": 9, "factors": {"scale": [1, 2]}}
    assert_same(ogive.run_study(grid, scheduler=cluster.client), ogive.run_study(grid, workers=1))
    assert cluster.client.status == "running"


def test_a_grown_grid_keeps_its_results(grid, expected, tmp_path):
    small = {"factors": {"model": ["continuous"]}, "fixed": {"n_items": 8, "n_persons": 200}}
    small["fixed"] |= {"missing": 0.0, "prior_df": 5}
    ogive.run_study(grid, tmp_path, workers=1, replications=10, **small)
    grown = ogive.run_study(grid, tmp_path, workers=1)
    assert grown.n_run == 110
    assert_same(grown, expected)

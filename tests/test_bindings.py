"""What the bindings ask of arrays, pickle, paths and the interpreter."""

import gc
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import ogive
from tests.report import fits
from tests.support import run_python

DATA = ogive.dual.simulate(300, 6, seed=1)
ANSWERS = DATA.responses.to_numpy(float)


@pytest.mark.parametrize(
    "array",
    [
        *(ANSWERS.astype(kind) for kind in (">f8", ">i2", "f2", "g", "u8", "O")),
        np.frombuffer(b"\0" + ANSWERS.tobytes(), offset=1).reshape(ANSWERS.shape),  # read-only too
        ANSWERS[::-1, ::-1].copy()[::-1, ::-1],
        ANSWERS.repeat(2, axis=1)[:, ::2],
    ],
)
def test_byte_order_alignment_and_strides_change_nothing(array):
    np.testing.assert_array_equal(DATA.bank.score_array(array), DATA.bank.score_array(ANSWERS))
    assert ogive.fit_dual(array).bank == ogive.fit_dual(ANSWERS).bank


@pytest.mark.parametrize("family", ["sdt", "rasch_cj", "dual"])
def test_lazy_results_outlive_the_table_and_may_be_asked_for_by_many_threads(family):
    def fitted(table):
        return getattr(ogive, f"fit_{family}")(table, *[4] * (family == "sdt"))

    table = getattr(ogive, family).simulate(500, 8, seed=1).responses.to_numpy(float, copy=True)
    expected, fit = fitted(table).summary(), fitted(table)
    table[:] = np.nan
    del table
    gc.collect()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fit.summary(), range(4))) == {expected}


@pytest.mark.parametrize("family", fits.FAMILIES)
def test_a_fit_says_what_to_pickle_in_its_place(family):
    fit = family()
    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        with pytest.raises(TypeError, match="Keep what you need of it: its bank"):
            pickle.dumps(fit, protocol)
    bank, tables, summary = pickle.loads(pickle.dumps((fit.bank, fit.tables(), fit.summary())))
    assert (bank, summary) == (fit.bank, fit.summary())
    pd.testing.assert_frame_equal(tables["persons"], fit.persons)


def test_daemon_threads_at_work_let_the_interpreter_end():
    script = """
import threading, time, ogive
data = ogive.dual.simulate(2000, 10, seed=1)
fit = ogive.fit_dual(data.responses, threads=2)
def score():
    while True:
        data.bank.score_array(answers)
answers = data.responses.to_numpy()
for work in (score, lambda: fit.bootstrap_q(1_000_000)):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    assert run_python("-c", script, timeout=120).stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, and any bytes in file names")
def test_unusual_paths(tmp_path):
    path = tmp_path / "\udcff.json"
    with pytest.raises(FileNotFoundError) as caught:
        ogive.load_bank(path)
    assert caught.value.filename == str(path)
    path.write_text("x")
    with pytest.raises(ogive.InputError, match="not valid JSON"):
        ogive.load_bank(path)

    DATA.bank.save(longest := tmp_path / ("a" * 255))
    assert ogive.load_bank(longest) == DATA.bank

    os.mkfifo(pipe := tmp_path / "pipe")
    for save in (DATA.bank.save, fits.sdt(["a", "b", "c"]).report):
        with pytest.raises(ogive.InputError, match="device or a pipe"):
            save(pipe)
    assert pipe.is_fifo()

"""What must not change a result."""

import pickle
import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import ogive

MODELS = ["binary", "graded", "continuous"]
ESTIMATES = ["location", "se", "pdd", "pdd_se"]


def assert_same(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


@pytest.fixture(scope="module", params=MODELS)
def responses(request):
    table = ogive.dual.simulate(4500, 9, request.param, missing=0.15, seed=1).responses
    table.iloc[7] = np.nan
    return table


@pytest.mark.kernel
def test_threads_change_no_bit(responses):
    one, *others = (ogive.fit_dual(responses, threads=threads) for threads in (1, 2, 5))
    for fit in others:
        assert fit.bank == one.bank
        assert_same(fit.persons, one.persons)
        assert (fit.fit_indices, fit.reliability) == (one.fit_indices, one.reliability)
        assert_same(fit.bootstrap_fit(3), one.bootstrap_fit(3))
        assert list(fit.bootstrap_q(2)["simulated"]) == list(one.bootstrap_q(2)["simulated"])


@pytest.mark.kernel
@pytest.mark.parametrize("quadrature", ["auto", 40])
def test_batching_saving_and_the_form_of_the_table_change_no_bit(responses, quadrature, tmp_path):
    fit = ogive.fit_dual(responses, quadrature=quadrature)
    whole = fit.bank.score(responses)
    assert_same(fit.persons[list(whole)], whole.astype({"n_answered": int, "n_ignored": int}))
    fit.bank.save(tmp_path / "bank.json")
    for bank in (ogive.load_bank(tmp_path / "bank.json"), pickle.loads(pickle.dumps(fit.bank))):
        edges = [0, 1, 2, 9, 80, 3000, 4500]
        assert_same(
            pd.concat(bank.score(responses[a:b]) for a, b in pairwise(edges)),
            whole,
        )
    for table in (
        responses.iloc[:, ::-1],
        responses.to_numpy(),
        pl.from_pandas(responses),
        responses.convert_dtypes(),
    ):
        assert_same(fit.bank.score(table), whole)
    assert_same(
        fit.bank.score(responses.drop(columns="I3")), fit.bank.score(responses.assign(I3=np.nan))
    )


def test_sparse_responses_give_the_dense_result(responses):
    long = responses.rename_axis("id").reset_index().melt("id", var_name="item", value_name="resp")
    dense, sparse = ogive.fit_dual(responses), ogive.fit_dual(ogive.long_responses(long))
    assert sparse.bank == dense.bank
    assert_same(sparse.persons[ESTIMATES], dense.persons[ESTIMATES])


def test_order_and_reversal_change_nothing(responses):
    fit = ogive.fit_dual(responses)
    low, high = fit.scale
    shuffled = responses.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    other = ogive.fit_dual(shuffled.assign(I2=low + high - shuffled["I2"]), scale=fit.scale)
    np.testing.assert_allclose(
        other.persons.sort_index()[ESTIMATES], fit.persons[ESTIMATES], rtol=1e-8, atol=1e-8
    )
    assert other.fit_indices == pytest.approx(fit.fit_indices, rel=1e-8)


def test_a_fit_does_not_see_later_edits(responses):
    values = responses.to_numpy(copy=True)
    fit = ogive.fit_dual(values)
    values[:] = 1
    assert_same(fit.persons, ogive.fit_dual(responses).persons)


def test_a_fits_tables_rebuild_its_bank(responses):
    fit = ogive.fit_dual(responses)
    for items in (fit.items, fit.items.drop(columns="idd")):
        bank = ogive.Bank.from_table(items, thresholds=fit.thresholds, scale=fit.scale)
        np.testing.assert_allclose(
            bank.score(responses)[ESTIMATES], fit.persons[ESTIMATES], rtol=1e-8, atol=1e-8
        )
    assert ogive.dual.analyse_persons(fit.bank, responses).lr_test == fit.lr_test


def test_published_continuous_slopes():
    responses = ogive.dual.simulate(200, 5, "continuous", seed=2).responses
    fit = ogive.fit_dual(responses, scale=(-100, 200))
    items = fit.items.assign(slope=fit.items["loading"] * fit.items["sd"] / 300).drop(
        columns=["mean", "sd"]
    )
    scores = ogive.Bank.from_table(items, scale=(-100, 200)).score(responses)
    np.testing.assert_allclose(scores[ESTIMATES], fit.persons[ESTIMATES], rtol=1e-8, atol=1e-8)


CELLS = st.sampled_from([0, 1, 1, 2, 2, 3, np.nan]) | st.sampled_from(
    [0, 1, 0.5, -1, 1e300, np.inf, 1e-300]
)


@given(
    st.sampled_from(["auto", *MODELS]),
    st.integers(0, 12),
    st.integers(0, 5),
    st.booleans(),
    st.data(),
)
def test_degenerate_data_is_refused_or_scored(model, rows, columns, tame, data):
    cells = st.sampled_from([0, 1, 1, 0, np.nan]) if tame else CELLS
    table = data.draw(arrays(float, (rows, columns), elements=cells, fill=st.nothing()))
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        try:
            fit = ogive.fit_dual(table, model)
        except ogive.InputError:
            return
        assert fit.title in fit.summary()
    answered = fit.persons["status"] != "empty"
    assert np.isfinite(fit.persons.loc[answered, ESTIMATES]).all(axis=None)

"""What must not change a result: labels, any order, and how trials are laid out."""

import numpy as np
import pandas as pd
import pytest

import ogive
from ogive import sdt

METHODS = ["marginal", "approximate", "joint"]
MEASURES = ["location", "se"]
M = [2, 3, 4, 6] * 3


def assert_same(actual, expected):
    np.testing.assert_allclose(actual[MEASURES], expected[MEASURES], rtol=0, atol=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_shuffling_and_relabelling_persons_items_and_options(method):
    data = sdt.simulate(400, 12, M, choices=True, missing=0.1, seed=1)
    truth = data.items.set_index("item")
    fit = ogive.fit_sdt(data.responses, truth["m"], key=truth["key"], method=method)

    shuffled = data.responses.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    words = dict(enumerate(["pear", "fig", "lime", "date", "plum", "apple"], 1))
    other = ogive.fit_sdt(
        shuffled.map(words.get).add_prefix("new ").add_prefix("person ", axis=0),
        truth["m"].add_prefix("new "),
        key=truth["key"].map(words).add_prefix("new "),
        method=method,
    )
    assert_same(other.items, fit.items.set_index("item").loc[shuffled.columns])
    assert_same(other.persons, fit.persons.loc[shuffled.index])
    assert other.loglik == pytest.approx(fit.loglik, rel=1e-10)


def test_relabelling_groups():
    responses = sdt.simulate(400, 12, M, seed=2).responses
    fit, other = (
        ogive.fit_sdt(responses, M, groups=names * 100)
        for names in (["a", "b", "c", "a"], [9, 5, 7, 9])
    )
    assert_same(other.items, fit.items)
    np.testing.assert_allclose(other.groups[["mean", "sd"]], fit.groups[["mean", "sd"]], atol=1e-8)


def expanded(right, trials, axis):
    """A 0 or 1 for each trial, in further rows (axis 0) or further columns."""
    parts = [(right > trial).astype(int).add_suffix(f" {trial}", axis) for trial in range(trials)]
    return pd.concat(parts, axis=axis)


@pytest.mark.parametrize("estimator", ["wle", "ml", "eap"])
def test_counts_score_as_their_trials_do_one_by_one(estimator):
    data = sdt.simulate(200, 12, M, trials=3, seed=3)
    copies = pd.concat([data.items.assign(item=data.items["item"] + f" {k}") for k in range(3)])
    one_by_one = ogive.Bank.from_table(copies, person_sd=1)
    assert_same(
        sdt.score_counts(data.bank, data.responses, 3, estimator=estimator),
        one_by_one.score(expanded(data.responses, 3, 1), estimator=estimator),
    )


def test_counts_calibrate_as_expanded_rows_do():
    """Under the approximate method, the only one in which it does not matter whose a trial is."""
    right = sdt.simulate(200, 12, M, trials=3, seed=4).responses
    assert_same(
        ogive.fit_sdt(right, M, trials=3, method="approximate").items,
        ogive.fit_sdt(expanded(right, 3, 0), M, method="approximate").items,
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_fit_scores_batches_bit_for_bit(method, tmp_path):
    responses = sdt.simulate(3000, 12, M, missing=0.1, seed=5).responses
    bank = ogive.fit_sdt(responses, M, method=method).bank
    bank.save(tmp_path / "bank.json")
    loaded = ogive.load_bank(tmp_path / "bank.json")
    batches = (responses[a:b] for a, b in ((0, 1), (1, 70), (70, 3000)))
    pd.testing.assert_frame_equal(
        pd.concat(loaded.score(batch, threads=3) for batch in batches),
        bank.score(responses, threads=1),
        check_exact=True,
    )


def test_the_simulator_draws_from_a_generator():
    first, second = (sdt.simulate(seed=np.random.default_rng(k)).responses for k in (1, 2))
    assert first.equals(sdt.simulate(seed=1).responses)
    assert not first.equals(second)

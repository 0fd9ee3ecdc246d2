import json
import pickle

import numpy as np
import pandas as pd
import pytest

import ogive
from ogive import sdt
from tests.sdt import twin

ESTIMATORS = ["wle", "ml", "eap"]
BANKS = {
    "one item": ([0.4], 1),
    "short": (np.linspace(-2, 1, 6), 1),
    "usual": (np.linspace(-2.5, 0.3, 50), 1),
    "long": (np.linspace(-2, 1, 401), 1),
    "wide": (np.linspace(-9, 9, 30), 3),
    "far clusters": ([-11, -10, -10.5, 9, 10, 11], 3),
    "wide prior": (np.linspace(-2, 1, 10), 5),
    "narrow prior": (np.linspace(-2, 1, 10), 0.01),
}


def case(name, missing=0.0, persons=150):
    b, sd = BANKS[name]
    m = np.resize([2, 3, 4, 1000, 8], len(b))
    data = sdt.simulate(persons, m=m, locations=b, person_sd=max(sd, 1.5), missing=missing, seed=3)
    responses = data.responses.copy()
    responses.iloc[0], responses.iloc[1] = 0, 1
    bank = ogive.Bank.from_table(data.items, person_mean=0.3, person_sd=sd)
    return bank, responses.dropna(how="all"), np.array(b), m, sd


@pytest.mark.kernel
@pytest.mark.parametrize("missing", [0, 0.4])
@pytest.mark.parametrize("name", BANKS)
def test_estimates_solve_their_equations(name, missing):
    bank, responses, b, m, sd = case(name, missing)
    right, wrong = twin.split(responses)
    extreme = (right.sum(axis=1) == 0) | (wrong.sum(axis=1) == 0)
    wle, ml, eap = (bank.score(responses, estimator=own) for own in ESTIMATORS)
    for scores in (wle, ml, eap):
        np.testing.assert_array_equal(scores["status"] == "extreme", extreme)

    def warm(theta):
        s, _, e, er = twin.person_sums(right, wrong, b, m, theta.to_numpy())
        return s + er / (2 * e), e

    assert (warm(wle["location"] - 1e-7)[0] > 0).all()
    assert (warm(wle["location"] + 1e-7)[0] < 0).all()
    np.testing.assert_allclose(wle["se"], warm(wle["location"])[1] ** -0.5, rtol=1e-6)

    assert ml["location"][extreme].isna().all()
    s, h, _, _ = twin.person_sums(right, wrong, b, m, ml["location"].fillna(0).to_numpy())
    informed = ~extreme & (h > 1e-5)  # the twin's own error is absolute
    np.testing.assert_allclose((s / h)[informed], 0, atol=1e-7)
    np.testing.assert_allclose(ml["se"][informed], h[informed] ** -0.5, rtol=1e-6)

    u, joint = twin.log_posterior(right, wrong, b, m, 0.3, sd, 1601)
    weights = np.exp(joint - joint.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(eap["location"], 0.3 + sd * weights @ u, atol=1e-7)
    np.testing.assert_allclose(
        eap["se"], sd * np.sqrt(weights @ u**2 - (weights @ u) ** 2), atol=1e-7
    )


@pytest.mark.kernel
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("trials", [1, 12, 10**5])
@pytest.mark.parametrize("name", ["short", "usual", "long", "wide"])
def test_tables_agree_with_direct_evaluation(name, trials, estimator):
    b, sd = BANKS[name]
    m = np.resize([2, 3, 4, 1000, 8], len(b))
    data = sdt.simulate(40, m=m, locations=b, person_sd=2, trials=trials, missing=0.2, seed=3)
    counts = data.responses.copy()
    counts.iloc[0], counts.iloc[1] = 0, trials

    def score(unanswered):
        """Over 5,000 items are scored directly."""
        extra = pd.DataFrame(
            {"item": [f"x{k}" for k in range(unanswered)], "m": 2, "location": 0.0}
        )
        items = pd.concat([data.items[list(extra)], extra]) if unanswered else data.items
        bank = ogive.Bank.from_table(items, person_mean=0.3, person_sd=sd)
        table = pd.DataFrame(
            counts.reindex(columns=items["item"]).to_numpy(float), columns=items["item"]
        )
        if trials == 1:
            return bank.score(table, estimator=estimator)
        return sdt.score_counts(bank, table, trials, estimator=estimator)

    tabulated, direct = score(0), score(5001)
    np.testing.assert_array_equal(tabulated["status"], direct["status"])
    np.testing.assert_allclose(tabulated["location"], direct["location"], rtol=0, atol=1e-8)
    np.testing.assert_allclose(tabulated["se"], direct["se"], rtol=0, atol=1e-8)


@pytest.mark.kernel
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_batching_threads_form_and_saving_change_no_bit(estimator, tmp_path):
    bank, responses, *_ = case("usual", 0.03, 1300)
    bank.save(tmp_path / "bank.json")
    whole = bank.score(responses, estimator=estimator, threads=1)[["location", "se"]].to_numpy()
    for other, table in [
        (bank, responses.iloc[:, ::-1]),
        (ogive.load_bank(tmp_path / "bank.json"), responses),
        (pickle.loads(pickle.dumps(bank)), twin.as_long(responses)),
    ]:
        scores = other.score(table, estimator=estimator, threads=3)
        np.testing.assert_array_equal(scores[["location", "se"]], whole)
    for row in range(0, len(responses), 37):
        one = bank.score_array(responses.iloc[row].to_numpy(), estimator=estimator)
        np.testing.assert_array_equal([one.location[0], one.se[0]], whole[row])


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("size", [60, 5200])
def test_a_subset_scores_as_a_bank_of_its_own(estimator, size):
    data = sdt.simulate(40, size, 4, seed=2)
    subset = data.items.iloc[3 :: size // 15]
    responses = data.responses[subset["item"]]
    scores = [
        ogive.Bank.from_table(items, person_sd=1).score(responses, estimator=estimator)
        for items in (data.items, subset)
    ]
    pd.testing.assert_frame_equal(*scores, rtol=0, atol=1e-8)


def test_rows_say_what_was_used():
    table = {"item": ["a", "b", "c"], "m": [3, 3, 3], "location": [0, 1, None], "key": list("ABC")}
    bank = ogive.Bank.from_table(table)
    rows = pd.DataFrame(
        [["a", "C", "C"], [None, None, "A"], ["A", "B", None], ["D", "B", None]],
        columns=table["item"],
    )
    with pytest.warns(ogive.OgiveWarning, match="n_ignored"):
        scores = bank.score(rows, on_invalid="flag")
    assert list(scores["status"]) == ["ok", "empty", "extreme", "invalid"]
    assert list(scores["n_answered"]) == [2, 0, 2, 0]
    assert list(scores["n_ignored"]) == [1, 1, 0, 2]
    assert bank.score_array([1, 0, np.nan], scored=True).location[0] == scores["location"][0]
    assert ogive.Bank.from_table(sdt.bank_table(bank)) == bank
    with pytest.raises(ogive.InputError, match="person distribution"):
        bank.score(rows[:1], estimator="eap")


def test_eap_takes_the_group():
    items = sdt.simulate(1, 5).items
    bank = ogive.Bank.from_table(items, groups={"young": (0, 1), "old": (1, 0.5)})
    alone = ogive.Bank.from_table(items, person_mean=1, person_sd=0.5)
    row = [1, 0, 1, 1, 0]
    assert bank.score_array(row, estimator="eap", group="old") == alone.score_array(
        row, estimator="eap"
    )
    for group in (None, "middle"):
        with pytest.raises(ogive.InputError, match="'young', 'old'"):
            bank.score_array(row, estimator="eap", group=group)


@pytest.mark.parametrize(
    "damage",
    [
        {"m": 1},
        {"m": 2.5},
        {"location": 1e9},
        {"location": "a"},
        {"key": 7},
        {"key": None},
        {"options": [1, 1, 2, 3]},
        {"options": []},
    ],
)
def test_a_damaged_bank_is_refused(damage):
    saved = json.loads(ogive.Bank.from_table(sdt.simulate(1, 3, choices=True).items).to_json())
    saved["items"][1] |= damage
    with pytest.raises(ogive.InputError, match="cannot be read"):
        ogive.Bank.from_json(json.dumps(saved))

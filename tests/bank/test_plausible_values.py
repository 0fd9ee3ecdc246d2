import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ogive
from tests.bank import twins
from tests.bank.archive import NAMES, answers_and_cases, bank_path

pytestmark = pytest.mark.filterwarnings("ignore:.*n_ignored")
PERSONS, COUNT = 4000, 5


def saved_case(name):
    answers, cases = answers_and_cases(name)
    options = {key: value for key, value in cases[0]["options"].items() if key != "estimator"}
    saved = json.loads(bank_path(name).read_bytes())
    for item in saved["items"]:
        item.pop("labels", None)  # the answers are codes
    return ogive.Bank.from_json(json.dumps(saved)), answers, options


def assert_from_posterior(bank, answers, **options):
    """Few draws each for many copies of a person, as users ask for them."""
    values = bank.plausible_values(np.tile(answers, (PERSONS, 1)), COUNT, seed=1, **options)
    locations, pdd = (values.filter(regex=f"^{name}_").to_numpy() for name in ("location", "pdd"))
    assert len(np.unique(locations)) == PERSONS * COUNT
    assert abs(np.corrcoef(locations[:, :2].T)[0, 1]) < 4 / np.sqrt(PERSONS)
    window = locations.mean() + 9 * locations.std() * np.array([-1, 1])
    edges, pdd_edges, shares = twins.posterior(
        json.loads(bank.to_json()), answers, window, **options
    )

    def ranks(draws, edges, margin):
        return np.interp(draws.ravel(), edges, np.r_[0, margin.cumsum()])

    uniforms = [ranks(locations, edges, shares.sum(axis=0))]
    if pdd_edges is not None:
        uniforms.append(ranks(np.log(pdd), pdd_edges, shares.sum(axis=1)))
        # The location's rank given pdd tests how the two go together.
        rows = np.searchsorted(pdd_edges, np.log(pdd)) - 1
        given = [
            ranks(locations[rows == row], edges, shares[row] / shares[row].sum())
            for row in np.unique(rows)
        ]
        uniforms.append(np.concatenate(given))
    # Narrow bins at the ends watch the tails.
    bins = np.r_[0, 0.002, 0.01, np.linspace(0.05, 0.95, 13), 0.99, 0.998, 1]
    for uniform in uniforms:
        counts = np.histogram(uniform.clip(0, 1), bins)[0]
        assert stats.chisquare(counts, np.diff(bins) * len(uniform)).pvalue > 1e-4


@pytest.mark.parametrize("row", [0, 3, 4], ids=["usual", "highest", "one answer"])
@pytest.mark.parametrize("name", NAMES)
def test_draws_follow_the_posterior(name, row):
    bank, answers, options = saved_case(name)
    assert_from_posterior(bank, answers[row], **options)


@pytest.mark.kernel
@pytest.mark.parametrize(
    "prior",
    [{}, {"quadrature": 3}, {"pdd_max": 0.3}, {"trait_prior": ([-3, 0, 0.1, 3], [1, 9, 1, 1])}],
    ids=str,
)
def test_a_narrow_posterior_is_found_whatever_the_scoring_grid(prior):
    data = ogive.dual.simulate(1, 60, seed=3)
    bank = ogive.Bank.from_table(data.items, scale=(1, 5), **prior)
    assert_from_posterior(bank, data.responses.to_numpy(float)[0])


def test_a_perfect_score_under_a_wide_prior():
    items = pd.DataFrame({"item": list("ABCDEF"), "m": 4, "location": np.linspace(-1, 1, 6)})
    assert_from_posterior(ogive.Bank.from_table(items, person_sd=3), np.ones(6))


@pytest.mark.parametrize("name", ["v1_dual_graded", "v1_rasch_cj_recoded", "v1_sdt"])
def test_draws_depend_on_the_seed_and_row_alone(name):
    bank, answers, _ = saved_case(name)
    table = pd.DataFrame(np.tile(answers, (300, 1)), columns=bank.item_names)
    values = bank.plausible_values(table, 3, seed=7, threads=1)
    for rows, threads in ((len(table), 3), (5, 1)):
        again = bank.plausible_values(table.iloc[:rows, ::-1], 3, seed=7, threads=threads)
        pd.testing.assert_frame_equal(again, values[:rows], check_exact=True)
    assert not (bank.plausible_values(table, 3, seed=8).location_1 == values.location_1).any()


def test_rows_keep_their_identifier_and_status():
    bank, answers, _ = saved_case("v1_dual_graded")
    table = pd.DataFrame(answers[:3], columns=bank.item_names).assign(id=["a", "b", "c"])
    table.iloc[1, 0] = 7
    values = bank.plausible_values(table, 2, seed=1, on_invalid="flag")
    draws = ["location_1", "location_2", "pdd_1", "pdd_2"]
    assert list(values) == ["id", *draws, "status", "n_answered", "n_ignored"]
    assert list(values.status) == ["ok", "invalid", "empty"]
    assert list(values[draws].notna().sum(axis=1)) == [4, 0, 0]
    assert len(bank.plausible_values(table[:0], seed=1)) == 0


def test_a_prior_without_spread_gives_its_one_value():
    items = pd.DataFrame({"item": ["A"], "m": 2, "location": 0})
    bank = ogive.Bank.from_table(items, person_mean=0.5, person_sd=0)
    assert bank.plausible_values(np.ones((1, 1)), seed=1).location_5[0] == 0.5
    bank, answers, _ = saved_case("v1_dual_binary_trait_prior")
    mean_pdd = json.loads(bank.to_json())["model"]["mean_pdd"]
    assert bank.plausible_values(answers[:1], seed=1).pdd_5[0] == pytest.approx(mean_pdd, 1e-14)


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("v1_sdt", {"count": 0}, "count is 0"),
        ("v1_sdt", {"count": 10**9}, "Ask for 1 to"),
        ("v1_sdt", {"seed": -1}, "seed is -1"),
        ("v1_sdt_keyed_groups", {}, "Choose one with group"),
    ],
)
def test_refusals(name, arguments, reason):
    bank, answers, _ = saved_case(name)
    with pytest.raises(ogive.InputError, match=reason):
        bank.plausible_values(answers, **{"seed": 1, **arguments})

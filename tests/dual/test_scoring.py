"""The EAP kernels against sums over whole grids."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import special

import ogive
from tests.dual import twins
from tests.support import assert_close

pytestmark = pytest.mark.kernel

MODELS = ["binary", "graded", "continuous"]
ESTIMATES = ["location", "se", "pdd", "pdd_se"]


def awkward_answers(model, n_items, n_persons=6, **settings):
    """A simulation, and its answers followed by the patterns that strain a grid."""
    signs = np.where(np.arange(n_items) % 5 == 4, -1, 1)
    settings.setdefault("loadings", signs * np.linspace(0.3, 0.85, n_items))
    data = ogive.dual.simulate(n_persons, n_items, model, missing=0.1, seed=n_items, **settings)
    low, middle, high = {"binary": (0, 1, 1), "graded": (1, 3, 5), "continuous": (20, 50, 80)}[
        model
    ]
    patterns = [
        np.where(signs > 0, high, low),
        np.full(n_items, middle),
        np.resize([low, high], n_items),
        np.r_[high, np.full(n_items - 1, np.nan)],
    ]
    return data, np.vstack([data.responses, *patterns])


def bank_of(data, **options):
    saved = json.loads(data.bank.to_json())
    saved["model"].update(options)
    return ogive.Bank.from_json(json.dumps(saved)), saved


def converged(saved, answers, spacing=0.04, reach=10):
    traits = np.arange(-reach, reach, spacing)
    # Finer where posteriors have their peaks than in the long tail.
    x = np.arange(-7.5, 15, 0.07)
    log_v = x + np.exp(x - 11)
    v = np.exp(log_v)
    weights = twins.log_variance_prior(saved, v) + log_v + np.log1p(np.exp(x - 11))
    return twins.eap(saved, answers, traits, v, weights[:, None] - traits**2 / 2)


def assert_scores(bank, answers, expected, tolerance):
    scores, expected = np.column_stack(bank.score_array(answers)[:4]), np.array(expected)
    np.testing.assert_allclose(scores[:, :2], expected[:, :2], rtol=0, atol=tolerance)
    np.testing.assert_allclose(scores[:, 2:], expected[:, 2:], rtol=tolerance)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("n_items", [4, 18])
def test_default_grid_is_converged(model, n_items):
    data, answers = awkward_answers(model, n_items, 3)
    bank, saved = bank_of(data)
    assert_scores(bank, answers, [converged(saved, row, spacing=0.06) for row in answers], 1e-4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("n_items", "cap"), [(5, None), (35, None), (35, 8), (200, None)])
def test_published_grid(model, n_items, cap):
    data, answers = awkward_answers(model, n_items, 20 if n_items < 100 else 2)
    bank, saved = bank_of(data, quadrature=40, pdd_max=cap)
    traits, v = np.linspace(-4, 4, 40), np.linspace(0.02, cap or 4, 40)
    weights = twins.log_variance_prior(saved, v)[:, None] - traits**2 / 2
    expected = [twins.eap(saved, row, traits, v, weights) for row in answers]
    assert_close(np.column_stack(bank.score_array(answers)[:4]), expected, 1e-6)


@pytest.mark.parametrize("seed", range(18))
def test_any_fixed_grid_gives_its_full_sum(seed):
    """The core sums over fewer variances than the grid has. Erratic persons strain that."""
    rng = np.random.default_rng(seed)
    n_items, nodes = rng.choice([3, 12, 40]), int(rng.choice([4, 15, 40, 90]))
    cap, df, scale = rng.choice([0.5, 4, 500]), rng.choice([4.1, 5, 30]), rng.choice([0.01, 3])
    data, answers = awkward_answers(MODELS[seed % 3], n_items, 4)
    answers = np.vstack([answers, rng.permuted(answers, axis=0)])
    answers = answers[~np.isnan(answers).all(axis=1)]
    bank, saved = bank_of(data, quadrature=nodes, pdd_max=cap, prior_df=df, prior_scale=scale)
    traits, v = np.linspace(-4, 4, nodes), np.linspace(0.02, cap, nodes)
    weights = twins.log_variance_prior(saved, v)[:, None] - traits**2 / 2
    expected = [twins.eap(saved, row, traits, v, weights) for row in answers]
    assert_close(np.column_stack(bank.score_array(answers)[:4]), expected, 1e-6)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("cap", [0.05, 4])
def test_truncated_prior(model, cap):
    data, answers = awkward_answers(model, 12, 3)
    bank, saved = bank_of(data, pdd_max=cap)
    nodes, weights = special.roots_legendre(120)
    traits, v = np.arange(-8, 8, 0.05), cap * np.exp(3.5 * (nodes - 1))
    weights = (twins.log_variance_prior(saved, v) + np.log(v * weights))[:, None] - traits**2 / 2
    assert_scores(
        bank, answers, [twins.eap(saved, row, traits, v, weights) for row in answers], 1e-4
    )


@pytest.mark.parametrize("model", MODELS)
def test_bimodal_trait_prior(model):
    data, answers = awkward_answers(model, 12)
    traits, weights = (
        np.array([-3, -2.5, -1, 0, 0.2, 1, 1.5, 2, 3, 5]),
        np.array([3, 4, 0, 0, 0.1, 1, 5, 2, 1, 0.5]),
    )
    bank, saved = bank_of(
        data, trait_nodes=list(traits), trait_weights=list(weights), quadrature=30
    )
    v = np.linspace(0.02, 4, 30)
    with np.errstate(divide="ignore"):
        log_weights = twins.log_variance_prior(saved, v)[:, None] + np.log(weights)
    expected = [twins.eap(saved, row, traits, v, log_weights) for row in answers]
    assert_close(np.column_stack(bank.score_array(answers)[:4]), expected, 1e-6)


def test_two_distant_modes_of_the_variance_are_both_found():
    """Consistent on sharp items and erratic on blunt ones: the lesser mode is near the prior."""
    data = ogive.dual.simulate(1, 360, loadings=np.repeat([0.9, 0.2], 180), locations=0, seed=1)
    bank, saved = bank_of(data)
    answers = np.r_[np.full(180, 5), np.resize([1, 5], 180)]
    expected = converged(saved, answers, spacing=0.25, reach=15)
    assert expected[2] > 100
    assert_scores(bank, [answers], [expected], 1e-4)


def test_a_trait_far_outside_the_usual_range():
    items = pd.DataFrame({"item": range(60), "loading": 0.9, "location": np.linspace(9, 11, 60)})
    bank = ogive.Bank.from_table(items)
    answers = (np.arange(60) < 40).astype(float)
    expected = converged(json.loads(bank.to_json()), answers, spacing=0.06, reach=14)
    assert expected[0] > 9
    assert_scores(bank, [answers], [expected], 1e-4)


def test_a_few_answers_to_a_large_bank_score_as_on_their_own():
    data = ogive.dual.simulate(40, 1000, seed=2)
    short = ogive.Bank.from_table(
        data.items[:30], mean_pdd=ogive._core.dual.describe(data.bank._core).mean_pdd
    )
    responses = data.responses.iloc[:, :30]
    np.testing.assert_allclose(
        data.bank.score(responses)[ESTIMATES],
        short.score(responses)[ESTIMATES],
        rtol=1e-4,
        atol=1e-4,
    )


def test_tiles_past_the_cache_budget_give_the_same_bits():
    data = ogive.dual.simulate(150, 1500, seed=3)
    together = data.bank.score_array(data.responses.to_numpy())
    assert np.corrcoef(together.location, data.persons["location"])[0, 1] > 0.995
    for row in (0, 149):
        fresh = ogive.Bank.from_json(data.bank.to_json())
        for bank in (data.bank, fresh):
            alone = bank.score_array(data.responses.to_numpy()[row])
            assert [column[0] for column in alone] == [column[row] for column in together]


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_edges_of_the_published_grid_are_flagged(model):
    data, answers = awkward_answers(model, 35, 1, constant_pdd=True)
    on_grid = bank_of(data, quadrature=40)[0].score(answers)["status"]
    assert on_grid[[0, 3]].tolist() == ["ok", "edge"]
    assert data.bank.score(answers)["status"].tolist() == ["ok", "ok", "uniform", "ok", "ok"]


@pytest.mark.parametrize("model", MODELS)
def test_curves(model):
    """Information is the expected squared score, here by finite differences."""
    bank = ogive.dual.simulate(1, 3, model, loadings=[0.6, -0.5, 0.8], seed=1).bank
    theta, step = np.linspace(-3, 3, 11), 1e-5
    at, up, down = (
        bank._core.curves(1, theta + shift, ogive.bank.score_options())
        for shift in (0, step, -step)
    )
    assert (np.diff(at["expected_score"]) < 0).all()
    if model == "continuous":
        assert_close(at["information"], np.full(11, 1 / (1 / 0.25 - 1)), 1e-12)
        return
    slopes = (up["probabilities"] - down["probabilities"]) / (2 * step)
    assert_close(at["probabilities"].sum(axis=1), np.ones(11), 1e-14)
    assert_close(at["information"], (slopes**2 / at["probabilities"]).sum(axis=1), 1e-8)

"""The three likelihood blocks against enumeration, logarithms and finite differences."""

import numpy as np
import pandas as pd
import pytest

import ogive
from ogive.rasch_cj import simulate
from tests.rasch_cj import twins
from tests.support import assert_close

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize(("spread", "missing"), [(0, 0), (1, 0), (1, 0.3), (2.5, 0.2)])
def test_symmetric_functions_match_enumeration(spread, missing):
    """With every item anchored, the log-likelihood is that of the given thresholds."""
    data = simulate(60, 7, n_categories=[2, 3, 3, 4, 2, 5, 3], missing=missing, seed=1)
    anchors = data.anchors.assign(tau=np.random.default_rng(2).normal(0, spread, len(data.anchors)))
    thresholds = twins.by_item(anchors, "tau")
    expected = twins.conditional_loglik(data.responses, thresholds, twins.log_gamma_by_enumeration)
    assert_close(ogive.fit_rasch_cj(data.responses, anchors=anchors).loglik, expected, 1e-11)


@pytest.mark.parametrize("steps", [[0.0], [-2, 0, 2], [3, -3], [2, 2, -2, -2]])
def test_symmetric_functions_of_long_tests_with_holes(steps):
    """Identical and disordered items put zeros and second peaks in the Fourier transform."""
    random = np.random.default_rng(3)
    thresholds = [np.array(steps, float)] * 120
    scores = random.binomial(len(steps), random.uniform(0.01, 0.99, (25, 1)), (25, 120))
    scores = np.where(random.random(scores.shape) < random.random((25, 1)), np.nan, scores)
    rows = [(f"I{j + 1}", k + 1, tau) for j in range(120) for k, tau in enumerate(steps)]
    fit = ogive.fit_rasch_cj(scores, anchors=pd.DataFrame(rows, columns=["item", "k", "tau"]))
    assert_close(fit.loglik, twins.conditional_loglik(scores, thresholds), 1e-10)


@pytest.mark.parametrize(("winner_is", "top_k"), [("higher", None), ("lower", 2)])
def test_joint_gradient_and_hessian_match_finite_differences(winner_is, top_k):
    sign = 1 if winner_is == "higher" else -1
    units = {"comparisons": 0.7 * sign, "rankings": 1.4 * sign}
    sizes = {"n_categories": [2, 3, 2, 3], "n_comparisons": 150, "n_rankings": 60}
    data = simulate(80, 4, **sizes, units=units, missing=0.1, seed=4)
    fit = ogive.fit_rasch_cj(
        data.responses, data.comparisons, data.rankings, winner_is=winner_is, top_k=top_k
    )
    pairs, rankings = (
        twins.lists_of(own, data.items["item"]) for own in (data.comparisons, data.rankings)
    )

    def loglik(x):
        thresholds = np.split(np.r_[0, x[:5]], [1, 3, 4])
        eta = sign * np.array([own.mean() for own in thresholds])
        return (
            twins.conditional_loglik(data.responses, thresholds)
            + twins.choice_loglik(pairs, np.exp(x[5]) * eta)
            + twins.choice_loglik(rankings, np.exp(x[6]) * eta, top_k)
        )

    psi = fit.thresholds["threshold"].to_numpy()
    x = np.r_[psi[1:] - psi[0], np.log(fit.units["unit"][1:])]
    gradient, hessian = twins.differences(loglik, x)
    covariance = np.linalg.inv(-hessian)
    against_first = np.c_[-np.ones(5), np.eye(5)]
    assert_close(fit.loglik, loglik(x), 1e-12)
    assert_close(gradient, np.zeros(7), 1e-6)
    assert_close(against_first @ fit.cov.to_numpy() @ against_first.T, covariance[:5, :5], 1e-5)
    assert_close((fit.units["se"] / fit.units["unit"])[1:], np.sqrt(np.diag(covariance)[5:]), 1e-5)


def test_sparse_designs_have_the_information_of_their_likelihood():
    """Three answers of 18 take the scattered route to the Hessian."""
    data = simulate(900, 18, locations=0, seed=5)
    places = np.random.default_rng(5).random((900, 18)).argsort(axis=1)
    scores = data.responses.where(places < 3)
    fit = ogive.fit_rasch_cj(scores)
    items = np.nonzero(places < 3)[1].reshape(-1, 3)
    answers = np.take_along_axis(data.responses.to_numpy(), items, axis=1)
    # Of three binary answers, the odd one out is a single choice.
    information = np.zeros((18, 18))
    for raw, sign in ((1, -1), (2, 1)):
        lists = items[answers.sum(axis=1) == raw]
        chances = np.exp(sign * fit.items["location"].to_numpy()[lists])
        for own, p in zip(lists, chances / chances.sum(axis=1, keepdims=True), strict=True):
            information[np.ix_(own, own)] += np.diag(p) - np.outer(p, p)
    assert_close(fit.cov, np.linalg.pinv(information, 1e-10), 1e-10)


@pytest.mark.parametrize(("items", "categories"), [(2000, 2), (300, 5)])
def test_long_tests_solve_the_score_equations_and_cover(items, categories):
    data = simulate(
        1500,
        items,
        n_categories=categories,
        locations=np.linspace(-2, 2, items),
        person_sd=1.5,
        seed=6,
    )
    fit = ogive.fit_rasch_cj(data.responses)
    scores = data.responses.to_numpy()
    expected = twins.expected_counts(scores, twins.by_item(fit.thresholds, "threshold"))
    observed = [np.bincount(column) for column in scores.T]
    assert np.abs(np.array(expected) - observed).max() < 1e-6
    z = (fit.thresholds["threshold"] - data.anchors["tau"]) / fit.thresholds["se"]
    assert 0.935 < (z.abs() < 1.96).mean() < 0.965


def test_rankings_too_spread_out_for_plain_exponentials():
    names = [f"I{j + 1}" for j in range(5)]
    table = simulate(0, 5, n_rankings=30, seed=7).rankings
    tau = np.array([-190, -189, 0, 180, 181.0])
    fit = ogive.fit_rasch_cj(rankings=table, anchors={"item": names, "tau": tau})
    assert_close(fit.loglik, twins.choice_loglik(twins.lists_of(table, names), tau), 1e-12)

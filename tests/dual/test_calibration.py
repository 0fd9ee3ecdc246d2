"""Correlations, loadings and the analyses built on them."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import ogive
from tests.dual import twins
from tests.support import assert_close


def from_counts(counts):
    cells = np.repeat(np.argwhere(np.ones_like(counts)), np.ravel(counts), axis=0)
    return pd.DataFrame(cells, columns=["a", "b"])


@pytest.mark.kernel
@pytest.mark.parametrize("loading", [0.2, 0.7, 0.97])
def test_polychoric_against_quadrature(loading):
    responses = ogive.dual.simulate(
        400,
        3,
        loadings=[loading, -loading, 0.6],
        locations=[0, 0.3, -0.4],
        n_categories=[5, 3, 2],
        missing=0.1,
        seed=4,
    ).responses
    matrix = ogive.dual.polychoric(responses)
    for first, second in (("I1", "I2"), ("I1", "I3"), ("I2", "I3")):
        exact, _ = twins.polychoric(responses[first], responses[second])
        assert matrix.loc[first, second] == pytest.approx(exact, abs=1e-9)


@pytest.mark.kernel
def test_an_outlier_among_near_duplicates():
    table = from_counts([[500, 20, 0, 1], [20, 2000, 30, 0], [0, 30, 2000, 20], [0, 0, 20, 500]])
    exact, rarest = twins.polychoric(table["a"], table["b"])
    assert rarest < 1e-60
    assert ogive.dual.polychoric(table).iloc[0, 1] == pytest.approx(exact, abs=1e-9)


def test_bounds_and_the_half_count():
    assert ogive.dual.polychoric(from_counts(np.diag([9, 9, 9]))).iloc[0, 1] == 0.999
    assert ogive.dual.polychoric(from_counts([[0, 9], [9, 0]])).iloc[0, 1] == -0.999
    doubled = from_counts([[59, 1], [21, 39]])
    exact, _ = twins.polychoric(doubled["a"], doubled["b"])
    assert ogive.dual.polychoric(from_counts([[30, 0], [10, 20]])).iloc[0, 1] == pytest.approx(
        exact
    )


@pytest.mark.kernel
@pytest.mark.parametrize("missing", [0, 0.2])
def test_continuous_calibration_against_pandas_and_scipy(missing):
    responses = ogive.dual.simulate(1500, 7, "continuous", missing=missing, seed=5).responses + 1e6
    fit = ogive.fit_dual(responses)
    assert_close(fit.correlations, responses.corr(), 1e-9)
    upper = np.triu_indices(7, 1)
    solution = optimize.least_squares(
        lambda a: (fit.correlations.to_numpy() - np.outer(a, a))[upper],
        np.full(7, 0.5),
        xtol=1e-14,
        ftol=1e-14,
        gtol=1e-14,
    )
    assert_close(fit.items["loading"], solution.x, 1e-7)
    assert_close(fit.items[["mean", "sd"]].T, responses.agg(["mean", "std"]), 1e-9)


@pytest.mark.parametrize("n_persons", [30, 200])
def test_adjusted_chi_square_against_whole_matrices(n_persons):
    """With fewer persons than pairs, the core works on the other Gram matrix."""
    responses = ogive.dual.simulate(n_persons, 10, "continuous", seed=6).responses
    fit = ogive.fit_dual(responses)
    z, a = stats.zscore(responses.to_numpy(), ddof=1), fit.items["loading"].to_numpy()
    j, k = np.triu_indices(10, 1)
    influence = z[:, j] * z[:, k] - (z[:, j] * z[:, k]).mean(axis=0)
    jacobian = np.eye(10)[j] * a[k, None] + np.eye(10)[k] * a[j, None]
    residual = influence - influence @ jacobian @ np.linalg.pinv(jacobian)
    m = residual.T @ residual / n_persons
    gamma = np.sqrt(35 / np.trace(m @ m))
    assert fit.fit_indices["chisq"] == pytest.approx(
        gamma * (fit.fit_indices["chisq_uls"] - np.trace(m)) + 35
    )


def test_t_size_rmsea_inverts_the_noncentral_chi_square():
    fit = ogive.fit_dual(ogive.dual.simulate(800, 12, "continuous", seed=7).responses)
    indices = fit.fit_indices
    noncentrality = indices["rmsea_t"] ** 2 * indices["df"] * 799
    assert stats.ncx2.cdf(indices["chisq_ml"], indices["df"], noncentrality) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("model", "shown"), [("binary", "binary"), ("graded", "graded"), ("continuous", "continuous")]
)
def test_loadings_are_recovered_and_the_model_is_recognised(model, shown):
    data = ogive.dual.simulate(
        20_000, 8, model, loadings=[0.7, -0.5] * 4, constant_pdd=True, seed=8
    )
    fit = ogive.fit_dual(data.responses)
    assert f"Dual Thurstonian {shown} model" in fit.summary()
    assert_close(fit.items["loading"], data.items["loading"], 0.03)
    assert any("Reversed: 'I2', 'I4'" in note for note in fit.notes)
    if model != "continuous":
        assert_close(fit.items["location"], data.items["location"], 0.1)


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_constant_variance_is_the_ordinary_model(model):
    responses = ogive.dual.simulate(300, 8, model, seed=9).responses
    free, fixed = ogive.fit_dual(responses), ogive.fit_dual(responses, restrict="constant_pdd")
    assert_close(fixed.persons["location"], free.persons["theta_constant"], 0)
    assert (fixed.bank.score(responses)["pdd"] == fixed.mean_pdd).all()
    assert "differ in variance" not in fixed.summary()


def test_a_smaller_mean_variance_moves_to_the_items():
    responses = ogive.dual.simulate(300, 8, seed=9).responses
    default, smaller = ogive.fit_dual(responses), ogive.fit_dual(responses, mean_pdd=0.2)
    assert_close(smaller.items["idd"] + 0.2, default.items["idd"] + default.mean_pdd, 1e-12)
    assert smaller.prior["scale"] == pytest.approx(0.6)


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_the_empirical_trait_prior_finds_two_groups(model):
    data = ogive.dual.simulate(12_000, 30, model, locations=0, seed=10)
    responses = data.responses[(data.persons["location"].abs() - 1).abs() < 0.25]
    fit = ogive.fit_dual(responses, trait_prior="empirical")
    prior = fit.trait_prior.set_index("node")["weight"]
    assert prior.sum() == pytest.approx(1)
    assert prior[np.abs(prior.index) < 0.3].sum() < 0.03
    again = ogive.fit_dual(responses, trait_prior=fit.trait_prior)
    assert again.bank == fit.bank
    assert fit.persons["location"].mean() == pytest.approx((prior * prior.index).sum(), abs=1e-3)


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_the_bootstrap_of_q_tells_constant_variances_from_varying_ones(model):
    tests = [
        ogive.fit_dual(
            ogive.dual.simulate(
                400, 15, model, constant_pdd=constant, missing=0.05, seed=11
            ).responses
        ).bootstrap_q(39, seed=1)
        for constant in (True, False)
    ]
    assert tests[0]["p"] > 0.05
    assert tests[1]["p"] == 1 / 40
    assert len(set(tests[1]["simulated"])) == 39


def test_bootstrap_intervals_narrow_with_the_sample():
    widths = []
    for n_persons in (200, 3200):
        table = (
            ogive.fit_dual(ogive.dual.simulate(n_persons, 6, seed=12).responses)
            .bootstrap_fit(200, seed=1)
            .set_index("index")
        )
        assert table.loc["h", "lower"] < table.loc["h", "estimate"] < table.loc["h", "upper"]
        widths.append(table.loc["h", "upper"] - table.loc["h", "lower"])
    assert 2.5 < widths[0] / widths[1] < 6


def test_moderation_against_least_squares():
    data = ogive.dual.simulate(300, 12, seed=13)
    fit = ogive.fit_dual(data.responses)
    x, v, y = fit.persons["location"], fit.persons["pdd"], data.persons["location"]
    design = np.column_stack([np.ones(300), x, v, x * v])
    without, with_product = (np.linalg.lstsq(design[:, :k], y, rcond=None)[1][0] for k in (3, 4))
    result = fit.moderation(criterion=y.set_axis(fit.persons["person"])[::-1])
    assert result["f"] == pytest.approx((without - with_product) / (with_product / 296))
    assert result["p"] == pytest.approx(stats.f.sf(result["f"], 1, 296))


def test_the_prior_helper_gives_the_articles_prior():
    assert ogive.dual.prior_from_limit(1, 5) == (5, 3)
    assert ogive.dual.prior_from_limit(1, 1.013) == (45_467, 45_465)

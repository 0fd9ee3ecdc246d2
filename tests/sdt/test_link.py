import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit, log_ndtr
from scipy.stats import logistic

import ogive
from ogive.sdt import dprime, log_probabilities


def test_chance_is_one_in_m():
    m = np.array([*range(2, 40), 100, 333, 999, 1000])
    log_p, log_q = log_probabilities(0, m)
    np.testing.assert_allclose(np.exp(log_p), 1 / m, rtol=1e-11)
    np.testing.assert_allclose(log_q, np.log1p(-1 / m), rtol=1e-11)
    np.testing.assert_allclose(dprime(1 / m, m), 0, atol=1e-11)


def test_two_alternatives_have_a_closed_form():
    d = np.concatenate([np.linspace(-45, 45, 4001), [-1e3, 1e3, -1e6, 1e6, -1e9, 1e9]])
    log_p, log_q = log_probabilities(d, 2)
    np.testing.assert_allclose(log_p, log_ndtr(d / np.sqrt(2)), rtol=1e-10, atol=1e-300)
    np.testing.assert_allclose(log_q, log_ndtr(-d / np.sqrt(2)), rtol=1e-10, atol=1e-300)


@pytest.mark.parametrize(("d", "m"), [(-3.3, 7), (1.7, 41), (4.9, 640), (-0.6, 999)])
def test_link_against_the_defining_integral(d, m):
    exact = mpmath.quad(lambda x: mpmath.npdf(x - d) * mpmath.ncdf(x) ** (m - 1), range(-8, 15))
    assert log_probabilities(d, m)[0] == pytest.approx(float(mpmath.log(exact)), rel=1e-10)


@pytest.mark.parametrize("m", [2, 3, 26, 1000])
def test_dprime_inverts_the_link(m):
    p = np.array([1e-300, 1e-40, 1e-5, 0.2, 0.5, 0.9, 1 - 1e-12])
    log_p, log_q = log_probabilities(dprime(p, m), m)
    np.testing.assert_allclose([log_p, log_q], [np.log(p), np.log1p(-p)], rtol=1e-9)


def test_published_two_alternative_values():
    found = dprime([44 / 46, 48 / 51, 43 / 46], 2)
    np.testing.assert_allclose(found, [2.421, 2.213, 2.139], atol=5e-4)


def test_shapes_and_limits():
    assert log_probabilities(np.zeros((3, 1)), [2, 4])[0].shape == (3, 2)
    assert isinstance(dprime(0.7, 2), float)
    assert dprime([], 3).shape == (0,)
    np.testing.assert_array_equal(dprime([0, 1, np.nan], 4), [-np.inf, np.inf, np.nan])
    limits = log_probabilities([-np.inf, np.inf, np.nan], 4)
    np.testing.assert_array_equal(limits, [[-np.inf, 0, np.nan], [0, -np.inf, np.nan]])


@pytest.mark.parametrize(
    ("p", "m"), [(1.1, 2), (-0.1, 2), (0.5, 1), (0.5, 2.5), (0.5, 1001), ("a", 2)]
)
def test_bad_arguments(p, m):
    with pytest.raises(ogive.InputError):
        dprime(p, m)


def test_rasch_is_a_special_case():
    """One logistic wrong response below a correct response fixed at d gives the Rasch model."""

    def general_integral(d, width=1e-5):
        return quad(lambda x: logistic.cdf(x) / width, d - width / 2, d + width / 2)[0]

    np.testing.assert_allclose([general_integral(d) for d in (-3, 0, 2)], expit([-3, 0, 2]), 1e-9)

    # Two items and only mixed rows: each person sits midway, so P(first right) = P(gap / 2).
    answers = np.array([[1, 0]] * 30 + [[0, 1]] * 10)
    fit = ogive.fit_sdt(answers, 2, method="joint")
    rasch = ogive.sdt.rasch_comparison(fit).items["rasch"]
    assert general_integral((rasch[1] - rasch[0]) / 2) == pytest.approx(0.75, abs=1e-8)
    np.testing.assert_allclose(fit.items["location"], np.array([-1, 1]) * dprime(0.75, 2))

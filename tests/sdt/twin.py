"""Slow and obvious versions of the model, on dense grids."""

from functools import cache

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import log_ndtr, logsumexp

import ogive


@cache
def _spline(m):
    d, x = np.arange(-45, 45, 1 / 16), np.arange(-32, 32, 1 / 16)
    log_g = np.log((m - 1) / 16 / np.sqrt(2 * np.pi)) - x**2 / 2 + (m - 2) * log_ndtr(x)
    logs = [logsumexp(log_g + log_ndtr(sign * (d[:, None] - x)), axis=1) for sign in (1, -1)]
    return make_interp_spline(d, np.transpose(logs), k=7)


def link(theta, b, m, derivative=0):
    """log P and log Q, or a derivative, as items × locations."""
    rows = [
        _spline(int(own))(np.atleast_1d(theta) - at, derivative)
        for at, own in zip(b, m, strict=True)
    ]
    return np.moveaxis(np.array(rows), 2, 0)


def split(responses, trials=1):
    right = np.asarray(responses, dtype=float)
    return np.nan_to_num(right), np.nan_to_num(trials - right)


def log_posterior(right, wrong, b, m, mean, sd, nodes=801):
    u = np.linspace(-8, 8, nodes)
    log_p, log_q = link(mean + sd * u, b, m)
    prior = -(u**2) / 2 + np.log((u[1] - u[0]) / np.sqrt(2 * np.pi))
    return u, right @ log_p + wrong @ log_q + prior


def marginal(right, wrong, b, m, mean, sd, nodes=801):
    """The log-likelihood, and its gradient in the locations, the mean and the SD."""
    u, joint = log_posterior(right, wrong, b, m, mean, sd, nodes)
    loglik = logsumexp(joint, axis=1, keepdims=True)
    weights = np.exp(joint - loglik)
    a, minus_c = link(mean + sd * u, b, m, 1)
    scores = (right.T @ weights) * a + (wrong.T @ weights) * minus_c
    return loglik.sum(), np.array([*-scores.sum(axis=1), scores.sum(), scores.sum(axis=0) @ u])


def person_sums(right, wrong, b, m, theta):
    """Σs, Σh, Σe and Σer, each person at their own θ."""
    (a, minus_c), (da, minus_dc) = link(theta, b, m, 1), link(theta, b, m, 2)
    e = -(right + wrong).T * a * minus_c
    r = np.where(
        a > -minus_c,
        a + da / np.maximum(a, 1e-300),
        minus_c + minus_dc / np.minimum(minus_c, -1e-300),
    )
    terms = (right.T * a + wrong.T * minus_c, -right.T * da - wrong.T * minus_dc, e, e * r)
    return [term.sum(axis=0) for term in terms]


def as_long(responses):
    cells = responses.rename_axis("id").reset_index().melt("id", var_name="item", value_name="resp")
    return ogive.long_responses(cells)

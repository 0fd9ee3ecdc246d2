"""Slow, obvious versions of the dual family's numerical work."""

import numpy as np
import pandas as pd
from scipy import integrate, optimize, special


def log_interval(lower, upper):
    """log(Φ(upper) − Φ(lower)), taken in the lower tail."""
    mirrored = lower > -upper
    lower, upper = np.where(mirrored, -upper, lower), np.where(mirrored, -lower, upper)
    top = special.log_ndtr(upper)
    with np.errstate(divide="ignore"):
        return top + np.log(-np.expm1(special.log_ndtr(lower) - top))


def polychoric(first, second):
    """The correlation, and the probability of the rarest observed cell, by adaptive quadrature."""
    counts = pd.crosstab(first, second)
    cuts = [
        special.ndtri(np.r_[0, x.value_counts().sort_index().cumsum() / x.count()])
        for x in (first, second)
    ]
    a, b = cuts
    assert counts.shape == (len(a) - 1, len(b) - 1)
    cells = np.argwhere(counts.to_numpy())

    def probability(i, k, r):
        def density(x):
            return np.exp(-x * x / 2 + log_interval(*(b[k : k + 2] - r * x) / np.sqrt(1 - r * r)))

        return integrate.quad(density, max(a[i], -12), min(a[i + 1], 12), epsabs=0, epsrel=1e-12)[
            0
        ] / np.sqrt(2 * np.pi)

    def slope(i, k, r):
        corners = [(a[i + p], b[k + q], (-1) ** (p + q)) for p in (0, 1) for q in (0, 1)]
        terms = (
            sign * np.exp(-(x * x - 2 * r * x * y + y * y) / (2 * (1 - r * r)))
            for x, y, sign in corners
            if np.isfinite(x) and np.isfinite(y)
        )
        return sum(terms)

    def score(r):
        return sum(counts.iloc[i, k] * slope(i, k, r) / probability(i, k, r) for i, k in cells)

    start = np.arctanh(first.corr(second))
    r = optimize.brentq(score, np.tanh(start - 1), np.tanh(start + 1), xtol=1e-12)
    return r, min(probability(i, k, r) for i, k in cells)


def log_likelihood(bank_model, answers, theta, v):
    """One person's, on arrays of traits and variances, from the fields of a bank file."""
    total = np.zeros(np.broadcast(theta, v).shape)
    model = bank_model["model"]
    for item, answer in zip(bank_model["items"], answers, strict=True):
        if np.isnan(answer):
            continue
        sd = np.sqrt(item["loading"] ** 2 * v + item["specific_variance"])
        mean = item["loading"] * theta
        if model["kind"] == "continuous":
            total += -np.log(sd) - (((answer - item["mean"]) / item["sd"] - mean) / sd) ** 2 / 2
        else:
            cuts = np.array([None, *item["thresholds"], None], dtype=float)
            first = np.flatnonzero(~np.isnan(cuts))[0]
            cuts = np.where(
                np.isnan(cuts), np.where(np.arange(len(cuts)) < first, -np.inf, np.inf), cuts
            )
            k = int(answer - model["lowest"])
            total += log_interval((cuts[k] - mean) / sd, (cuts[k + 1] - mean) / sd)
    return total


def eap(bank_model, answers, traits, variances, log_weights):
    """location, se, pdd and pdd_se on a product grid; `log_weights` is variances × traits."""
    theta, v = np.meshgrid(traits, variances)
    logs = log_likelihood(bank_model, answers, theta, v) + log_weights
    weights = np.exp(logs - special.logsumexp(logs))
    location, pdd = (weights * theta).sum(), (weights * v).sum()
    return (
        location,
        np.sqrt((weights * (theta - location) ** 2).sum()),
        pdd,
        np.sqrt((weights * (v - pdd) ** 2).sum()),
    )


def log_variance_prior(bank_model, v):
    model = bank_model["model"]
    return -(model["prior_df"] / 2 + 1) * np.log(v) - model["prior_scale"] / (2 * v)

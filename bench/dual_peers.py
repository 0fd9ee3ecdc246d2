"""Dual EAP scoring in NumPy, as matrix products over the same grids."""

import numpy as np
from scipy.special import ndtr

BLOCK = 256  # persons at a time: larger and smaller blocks are no faster on the graded grids


def variance_nodes(fit, step_factor, knee):
    n, df, scale = len(fit.items), fit.prior["df"], fit.prior["scale"]
    top = knee + np.log(min(4 + 26 / (df - 4), 280))
    x = np.arange(-np.log(2 * (n + df) + 40), top, step_factor * np.sqrt(2 / (n + df + 10)))
    u = x + np.exp(x - knee)
    return scale * np.exp(u), np.log1p(np.exp(x - knee)) - df * u / 2 - np.exp(-u) / 2


def graded_grid(fit):
    """The trait, variance and log weight of every node."""
    if fit.quadrature != "auto":
        theta, v = (
            a.ravel() for a in np.meshgrid(np.linspace(-4, 4, 40), np.linspace(0.02, 4, 40))
        )
        log_prior = -(fit.prior["df"] / 2 + 1) * np.log(v) - fit.prior["scale"] / (2 * v)
        return theta, v, log_prior - theta**2 / 2
    rows = []
    for v, log_weight in zip(*variance_nodes(fit, 1.2, 4), strict=True):
        spacing = 1.2 / np.sqrt(1 + np.sum(1 / (v + fit.items["idd"].to_numpy())))
        theta = spacing * np.arange(-np.ceil(8 / spacing), np.ceil(8 / spacing) + 1)
        rows.append([theta, np.full(len(theta), v), log_weight + np.log(spacing) - theta**2 / 2])
    return np.hstack(rows)


def estimates(sums):
    _, theta, theta2, v, v2 = (sums / sums[:, :1]).T
    return np.column_stack([theta, np.sqrt(theta2 - theta**2), v, np.sqrt(v2 - v**2)])


def graded_table(fit):
    """Each answer's log probability at each node, and the nodes' log weights and moments."""
    theta, v, log_weight = graded_grid(fit)
    n = len(fit.items)
    delta = np.pad(
        fit.thresholds["delta"].to_numpy().reshape(n, -1),
        ((0, 0), (1, 1)),
        constant_values=(-np.inf, np.inf),
    )
    z = (delta[:, :, None] - theta) / np.sqrt(v + fit.items["idd"].to_numpy()[:, None, None])
    probability = np.where(z[:, :-1] > 0, -np.diff(ndtr(-z), axis=1), np.diff(ndtr(z), axis=1))
    table = np.log(np.maximum(probability, 1e-300)).reshape(-1, len(theta))
    return table, log_weight, np.column_stack([np.ones_like(v), theta, theta**2, v, v**2])


def graded_scorer(fit):
    """Builds the table once, as a bank does, and returns the function to time."""
    table, log_weight, moments = graded_table(fit)
    codes = np.arange(1, len(table) // len(fit.items) + 1)

    def score(responses):
        answers = responses.to_numpy()
        sums = np.empty((len(answers), 5))
        for first in range(0, len(answers), BLOCK):
            block = answers[first : first + BLOCK]
            logs = (block[:, :, None] == codes).reshape(len(block), -1).astype(float) @ table
            logs += log_weight
            logs -= logs.max(axis=1, keepdims=True)
            np.maximum(logs, -700, out=logs)  # exp is slow where it underflows
            sums[first : first + BLOCK] = np.exp(logs, out=logs) @ moments
        return estimates(sums)

    return score


def continuous_scorer(fit):
    v, log_weight = variance_nodes(fit, 0.6, 8)
    mean, slope = fit.items["mean"].to_numpy(), (fit.items["loading"] * fit.items["sd"]).to_numpy()
    w = 1 / (v + fit.items["idd"].to_numpy()[:, None])
    log_w, moments = np.log(w), np.column_stack([np.ones_like(v), v, v**2])

    def score(responses):
        answers = responses.to_numpy()
        sums = np.empty((len(answers), 5))
        for first in range(0, len(answers), BLOCK):
            y = (answers[first : first + BLOCK] - mean) / slope
            missing = np.isnan(y)
            present = (~missing).astype(float) if missing.any() else np.ones((1, len(w)))
            y[missing] = 0
            a, b = 1 + present @ w, y @ w
            centre = b / a
            logs = (b * centre - (y * y) @ w) / 2 + (log_weight + (present @ log_w - np.log(a)) / 2)
            mass = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -700))
            out = sums[first : first + BLOCK]
            out[:, [0, 3, 4]] = mass @ moments
            out[:, 1] = np.einsum("ij,ij->i", mass, centre)
            out[:, 2] = np.einsum("ij,ij->i", mass, centre * centre + 1 / a)
        return estimates(sums)

    return score

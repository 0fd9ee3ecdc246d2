"""Signal detection: scoring and marginal calibration beside NumPy."""

import subprocess
import sys
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.special import log_ndtr, logsumexp

import ogive
from bench.harness import (
    Row,
    against,
    benchmark,
    duration,
    in_turns,
    thread_scaling,
    timed,
    with_holes,
)

M = np.resize([2, 3, 4, 8], 50)
BLOCK = 4096


@cache
def data():
    return ogive.sdt.simulate(100_000, len(M), M, seed=1)


@cache
def link_spline(m):
    """log P and log Q, whose derivatives give the scores and information."""
    d, x = np.arange(-14, 14, 1 / 32), np.arange(-16, 16, 1 / 16)
    log_g = np.log((m - 1) / 16 / np.sqrt(2 * np.pi)) - x**2 / 2 + (m - 2) * log_ndtr(x)
    logs = [logsumexp(log_g + log_ndtr(sign * (d[:, None] - x)), axis=1) for sign in (1, -1)]
    return CubicSpline(d, np.array(logs), axis=1)


def link_tables(theta, b, derivative):
    """For right and for wrong answers, items × nodes."""
    tables = np.empty((2, len(b), len(theta)))
    for m in np.unique(M):
        tables[:, m == M] = link_spline(m)(theta - b[m == M, None], derivative)
    return tables


def numpy_scores(frame, b):
    """ML: scores on a grid as one matrix product, and the root by interpolation."""
    answers = frame.to_numpy(dtype=float)
    grid = np.linspace(-6, 6, 121)
    right, wrong = link_tables(grid, b, 1)
    has_holes = np.isnan(answers).any()
    location, se = np.empty((2, len(answers)))
    for start in range(0, len(answers), BLOCK):
        y = answers[start : start + BLOCK]
        if has_holes:
            scores = np.hstack([y == 1, y == 0]).astype(float) @ np.vstack([right, wrong])
        else:
            scores = y @ (right - wrong)
            scores += wrong.sum(axis=0)
        upper = np.maximum(np.argmax(scores < 0, axis=1), 1)
        rows = np.arange(len(y))
        before = scores[rows, upper - 1]
        information = (before - scores[rows, upper]) / (grid[1] - grid[0])
        location[start : start + BLOCK] = grid[upper - 1] + before / information
        se[start : start + BLOCK] = information**-0.5
    return location, se


def numpy_calibration(frame):
    """Newton's method on 61 nodes, with the observed information from matrix products."""
    answers = frame.to_numpy(dtype=float)
    u = np.linspace(-6, 6, 61)
    items = len(M)
    x = np.append(-1.2 * ogive.sdt.dprime(answers.mean(axis=0), M), 1.0)
    while True:
        (log_p, log_q), (a, c), (da, dc) = (link_tables(x[-1] * u, x[:-1], k) for k in range(3))
        pairs = np.zeros((len(u), items + 1, items + 1))  # Σ w z zᵀ per node, for z = (y, 1)
        means = np.zeros((items + 1, items + 1))
        gradient = np.zeros(items + 1)
        for start in range(0, len(answers), BLOCK):
            y = answers[start : start + BLOCK]
            z = np.column_stack([y, np.ones(len(y))])
            w = y @ (log_p - log_q) + (log_q.sum(axis=0) - u**2 / 2)
            w = np.exp(w - w.max(axis=1, keepdims=True))
            w /= w.sum(axis=1, keepdims=True)
            total = y @ (a - c) + c.sum(axis=0)
            mean = np.column_stack([-(y * (w @ (a - c).T) + w @ c.T), (w * total) @ u])
            gradient += mean.sum(axis=0)
            means += mean.T @ mean
            for node, root in enumerate(np.sqrt(w.T)):
                weighted = z * root[:, None]
                pairs[node] += weighted.T @ weighted
        information = means
        for node, moments in enumerate(pairs):
            score = np.column_stack([np.diag((a - c)[:, node]), c[:, node]])
            chain = np.vstack([-np.eye(items), np.full(items, u[node])])
            counts = moments[-1]
            curvature = counts[:-1] * (da - dc)[:, node] + counts[-1] * dc[:, node]
            information -= chain @ (np.diag(curvature) + score @ moments @ score.T) @ chain.T
        step = np.linalg.solve(information, gradient)
        x += step
        if np.abs(step).max() < 1e-6:
            return x, np.sqrt(np.diag(np.linalg.inv(information)))


@benchmark("S1")
def scoring():
    bank = ogive.Bank.from_table(data().items, person_sd=1)
    b = data().items["location"].to_numpy()
    complete = data().responses
    for work, frame, goal in (("", complete, 4), (", 10% missing", with_holes(complete), None)):
        (ours, _), (theirs, (location, _)) = in_turns(
            partial(bank.score, frame, threads=1), partial(numpy_scores, frame, b)
        )
        ml = bank.score(frame, estimator="ml")["location"].to_numpy()
        assert np.nanmax(np.abs(ml - location)) < 0.01
        yield against(f"SDT scoring, WLE, 100,000 × 50{work}", ours, "NumPy", theirs, 2, goal)


@benchmark("S2")
def calibration():
    frame = data().responses

    def calibrate(threads):
        return ogive.fit_sdt(frame, M, threads=threads).items

    (ours, items), (theirs, (x, se)) = in_turns(
        lambda: calibrate(1), lambda: numpy_calibration(frame)
    )
    assert np.abs(items["location"] - x[:-1]).max() < 1e-4
    assert np.abs(items["se"] / se[:-1] - 1).max() < 1e-3
    yield against("SDT marginal calibration with SEs, 100,000 × 50", ours, "NumPy", theirs, 15, 40)
    yield thread_scaling("SDT marginal calibration", calibrate)


FIRST_CALL = """
import time
start = time.perf_counter()
import pandas
imported = time.perf_counter() - start
import numpy as np, ogive
random = np.random.default_rng(0)
ability = random.normal(size=(100, 1)) + random.normal(1, 1, size=192)
frame = pandas.DataFrame((ability + random.normal(size=ability.shape) > 0).astype(int))
start = time.perf_counter()
fit = ogive.fit_sdt(frame, [2, 3, 3] * 64, threads=1)
fit.items, fit.persons
print(time.perf_counter() - start, imported)
"""


@benchmark("S3")
def other_shapes():
    command = [sys.executable, "-W", "ignore", "-c", FIRST_CALL]
    runs = [subprocess.check_output(command).split() for _ in range(3)]
    first, imported = np.array(runs, dtype=float).min(axis=0)
    yield against("SDT first fit in a process, 100 × 192", first, "import pandas", imported, 1)

    small = ogive.sdt.simulate(500, 20, M[:20]).responses
    seconds, _ = timed(lambda: ogive.fit_sdt(small, M[:20], threads=1).items, 0.5)
    yield Row("SDT calibration, 500 × 20", seconds * 1e3, duration(seconds), unit=" ms")

    for work, trials, method in (("20 trials a cell", 20, "marginal"), ("joint", None, "joint")):
        table = ogive.sdt.simulate(20_000, len(M), M, trials=trials or 1).responses
        calibrate = partial(ogive.fit_sdt, table, M, trials=trials, method=method, threads=1)
        seconds, _ = timed(lambda calibrate=calibrate: calibrate().items)
        yield Row(f"SDT calibration, 20,000 × 50, {work}", seconds * 1e3, "", unit=" ms")

    random = np.random.default_rng(0)
    theta, b = random.normal(size=100_000), random.uniform(-2.5, 0.3, 1000)
    person = np.repeat(np.arange(len(theta)), 50)
    item = ((25 * random.integers(40, size=len(theta)))[:, None] + np.arange(50)).ravel() % len(b)
    right = (
        np.log(random.random(len(item)))
        < ogive.sdt.log_probabilities(theta[person] - b[item], 4)[0]
    )
    long = ogive.long_responses(pd.DataFrame({"id": person, "item": item, "resp": right}))
    seconds, items = timed(lambda: ogive.fit_sdt(long, 4, threads=1).items)
    assert np.abs(items["location"] - b[items["item"].astype(int)]).max() < 0.15
    work = "SDT calibration, 100,000 persons, 40 booklets of 50 from 1,000 items"
    yield Row(work, seconds, duration(seconds), unit=" s")

"""Slow, obvious versions of what the core computes."""

import itertools
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp

import ogive


def numbers(fit):
    return fit.items.set_index("item").sort_index()[["location", "se"]]


def fit_quietly(*tables, **options):
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        return ogive.fit_rasch_cj(*tables, **options)


def fit_persons(data, **options):
    options = {"objects": "persons", "anchors": data.anchors, **options}
    return fit_quietly(data.responses, data.comparisons, data.rankings, **options)


def streamed(count, seed):
    """Pupils who are compared within classes of 25, which were set by ability."""
    data = ogive.rasch_cj.simulate(count, 10, seed=seed)
    random, ability = np.random.default_rng([seed, 1]), data.persons["location"].to_numpy()
    classes = np.argsort(ability + random.normal(0, 0.7, count))[: count // 25 * 25].reshape(-1, 25)
    a, b = np.vstack([random.permuted(classes, axis=1)[:, :24] for _ in range(20)]).reshape(-1, 2).T
    winner = np.where(ability[a] - ability[b] > random.logistic(size=len(a)), a, b)
    names = data.persons["person"].to_numpy()
    sides = {"object_a": names[a], "object_b": names[b], "winner": names[winner]}
    return replace(data, comparisons=pd.DataFrame(sides))


def by_item(table, column):
    return [own[column].to_numpy() for _, own in table.groupby("item", sort=False)]


def log_weights(thresholds):
    return [np.r_[0, -np.cumsum(own)] for own in thresholds]


def log_gamma_by_enumeration(weights):
    patterns = np.array(list(itertools.product(*(range(len(own)) for own in weights))))
    logs = sum(own[patterns[:, j]] for j, own in enumerate(weights))
    totals = patterns.sum(axis=1)
    return np.array([logsumexp(logs[totals == r]) for r in range(totals.max() + 1)])


def with_item(logs, weights):
    out = np.full(len(logs) + len(weights) - 1, -np.inf)
    for score, weight in enumerate(weights):
        part = out[score : score + len(logs)]
        np.logaddexp(part, logs + weight, out=part)
    return out


def log_gamma(weights):
    logs = np.zeros(1)
    for own in weights:
        logs = with_item(logs, own)
    return logs


def conditional_loglik(scores, thresholds, gamma=log_gamma):
    weights, total, known = log_weights(thresholds), 0.0, {}
    for row in np.asarray(scores, float):
        items = tuple(np.flatnonzero(~np.isnan(row)))
        if len(items) < 2:
            continue
        if items not in known:
            known[items] = gamma([weights[j] for j in items])
        total += sum(weights[j][int(row[j])] for j in items) - known[items][int(np.nansum(row))]
    return total


def expected_counts(scores, thresholds):
    """Of each item's scores, given complete rows' totals: a pass forward and one back, in logs."""
    weights = log_weights(thresholds)
    forward = list(itertools.accumulate(weights, with_item, initial=np.zeros(1)))
    with np.errstate(divide="ignore"):
        back = np.log(np.bincount(scores.sum(axis=1), minlength=len(forward[-1]))) - forward[-1]
    counts = []
    for before, own in zip(forward[-2::-1], weights[::-1], strict=True):
        shifted = np.array([back[x : x + len(before)] + weight for x, weight in enumerate(own)])
        counts.append(np.exp(shifted + before).sum(axis=1))
        back = np.logaddexp.reduce(shifted)
    return counts[::-1]


def lists_of(table, names):
    """Comparisons or rankings, as rows of indices from first to last."""
    index = pd.Index(names).get_indexer
    if "winner" not in table:
        return index(table["item"]).reshape(table["ranking"].nunique(), -1)
    a, b, winner = (index(table[name]) for name in ("object_a", "object_b", "winner"))
    return np.column_stack([winner, a + b - winner])


def choice_loglik(lists, eta, places=None):
    values = eta[lists]
    terms = values - np.logaddexp.accumulate(values[:, ::-1], axis=1)[:, ::-1]
    return terms[:, :places].sum()


def choice_derivatives(lists, eta, places=None):
    gradient, information = np.zeros(len(eta)), np.zeros((len(eta), len(eta)))
    for stage in range(places or lists.shape[1] - 1):
        left = lists[:, stage:]
        chances = np.exp(eta[left] - np.logaddexp.reduce(eta[left], axis=1, keepdims=True))
        np.add.at(gradient, left[:, 0], 1)
        np.add.at(gradient, left, -chances)
        np.add.at(information, (left, left), chances)
        products = chances[:, :, None] * chances[:, None, :]
        np.add.at(information, (left[:, :, None], left[:, None, :]), -products)
    return gradient, information


def item_moments(thresholds, locations):
    """The log normaliser, mean and variance: each an array of locations × items."""
    columns = []
    for own in log_weights(thresholds):
        scores = np.arange(len(own))
        logs = np.outer(locations, scores) + own
        normaliser = np.logaddexp.reduce(logs, axis=1)
        chances = np.exp(logs - normaliser[:, None])
        mean = chances @ scores
        columns.append([normaliser, mean, (chances * (scores - mean[:, None]) ** 2).sum(axis=1)])
    return np.transpose(columns, (1, 2, 0))


def differences(function, x, step=1e-3):
    """The gradient and Hessian by central differences."""
    moves = step * np.eye(len(x))
    gradient = np.array([function(x + e / 100) - function(x - e / 100) for e in moves]) * 50 / step
    hessian = np.zeros((len(x), len(x)))
    for i, j in itertools.combinations_with_replacement(range(len(x)), 2):
        corners = itertools.product((1, -1), repeat=2)
        total = sum(a * b * function(x + a * moves[i] + b * moves[j]) for a, b in corners)
        hessian[i, j] = hessian[j, i] = total / (4 * step**2)
    return gradient, hessian

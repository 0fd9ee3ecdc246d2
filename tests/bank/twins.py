"""Each family's likelihood and priors, written plainly from the fields of a bank file."""

import numpy as np
from scipy import special, stats

import ogive
from tests.dual import twins as dual


def named(entries, name):
    return next(entry for entry in entries if name in (None, entry["name"]))


def log_likelihood(saved, answers, theta, pdd=None, test=None):
    """One person's, at arrays of locations."""
    if saved["family"] == "dual":
        return dual.log_likelihood(saved, answers, theta, pdd)
    total = np.zeros_like(theta)
    for item, answer in zip(saved["items"], answers, strict=True):
        if np.isnan(answer):
            continue
        if saved["family"] == "sdt" and item["location"] is not None:
            log_p, log_q = ogive.sdt.log_probabilities(theta - item["location"], item["m"])
            total += log_p if answer == item.get("key", 1) else log_q
        elif saved["family"] == "rasch_cj" and item["thresholds"]:
            own = named(saved["model"]["tests"], test)
            if item["name"] not in own["items"]:
                continue
            thresholds = own["threshold_unit"] * np.array(item["thresholds"])
            steps = np.subtract.outer(own["unit"] * theta - own["shift"], thresholds)
            logs = special.log_softmax(np.insert(steps, 0, 0, axis=-1).cumsum(axis=-1), axis=-1)
            total += logs[..., int(item["scores"][item["codes"].index(answer)])]
    return total


def cells(lowest, highest, count):
    edges = np.linspace(lowest, highest, count + 1)
    return edges, (edges[1:] + edges[:-1]) / 2


def posterior(saved, answers, window, test=None, group=None):
    """The edges of fine cells of location and of log pdd, and each cell's share."""
    model = saved["model"]
    if saved["family"] != "dual":
        edges, theta = cells(*window, 4000)
        if saved["family"] == "sdt":
            prior = stats.norm(*(named(model["groups"], group)[key] for key in ("mean", "sd")))
        else:
            own = named(model["tests"], test)
            prior = stats.norm(own["person_mean"], own["person_sd"])
        logs = log_likelihood(saved, answers, theta, test=test) + prior.logpdf(theta)
        return edges, None, special.softmax(logs)[None]

    nodes, fixed_grid = np.array(model["trait_nodes"]), model["quadrature"] > 0
    limits = nodes[[0, -1]] if len(nodes) else (-4, 4) if fixed_grid else window
    edges, theta = cells(*np.clip(window, *limits), 300)
    prior = stats.norm.logpdf(theta)
    if len(nodes):
        widths = np.diff(np.r_[nodes[0], (nodes[1:] + nodes[:-1]) / 2, nodes[-1]])
        prior = np.log(np.interp(theta, nodes, model["trait_weights"] / widths))
    highest = model["pdd_max"] or (4 if fixed_grid else 1e4)
    pdd_edges, log_pdd = cells(np.log(0.02 if fixed_grid else 0.005), np.log(highest), 300)
    if model["constant_pdd"]:
        pdd_edges, log_pdd = None, np.log([model["mean_pdd"]])
    pdd = np.exp(log_pdd)[:, None]
    prior = prior + dual.log_variance_prior(saved, pdd) + np.log(pdd)
    return edges, pdd_edges, special.softmax(log_likelihood(saved, answers, theta, pdd) + prior)

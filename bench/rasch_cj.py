"""Rasch calibration and scoring beside psychotools, evalica, choix and mirt."""

from functools import cache, partial

import numpy as np

import ogive
from bench.harness import (
    against,
    benchmark,
    in_turns,
    python_peer,
    r_peer,
    thread_scaling,
    timed,
    with_holes,
)
from ogive.rasch_cj import simulate


def calibrate(*tables, threads=1):
    fit = ogive.fit_rasch_cj(*tables, threads=threads)
    assert fit.items["se"].notna().all()
    return fit


def long_test():
    return simulate(
        5000, 40, n_categories=4, n_comparisons=5000, n_rankings=500, ranking_size=5, seed=1
    )


def pcmodel(responses):
    thresholds = "unlist(threshpar(fit, vcov = FALSE))"
    return r_peer(
        "psychotools",
        responses,
        "pcmodel(as.matrix(data), reltol = 1e-10, maxit = 500)",
        thresholds,
    )


@cache
def pcmodel_on_long_test():
    return pcmodel(long_test().responses)


def assert_same_scale(ours, theirs, tolerance):
    np.testing.assert_allclose(ours, theirs - np.mean(theirs), atol=tolerance)


def conditional(work, responses, peer, floor, goal):
    ours, thresholds = timed(lambda: calibrate(responses).thresholds)
    assert_same_scale(thresholds["threshold"], peer[1], 5e-3)
    return against(work, ours, "psychotools", peer[0], floor, goal)


@benchmark("R1")
def complete_responses():
    work = "Conditional ML with SEs, 5,000 × 40"
    yield conditional(work, long_test().responses, pcmodel_on_long_test(), 100, 300)


@benchmark("R2")
def responses_with_holes():
    responses = simulate(500, 20, n_categories=4, missing=0.1, seed=2).responses
    yield conditional("The same, 500 × 20, 10% missing", responses, pcmodel(responses), 200, 1000)


@benchmark("R3")
def three_frames():
    data = long_test()
    tables = (with_holes(data.responses), data.comparisons, data.rankings)

    def with_tests(threads):
        invariance = calibrate(*tables, threads=threads).invariance
        return invariance.lr, invariance.items

    work = "Three frames, 10% missing, with invariance tests"
    ours = timed(lambda: with_tests(1))[0]
    yield against(work, ours, "psychotools on R1", pcmodel_on_long_test()[0], 1, 10)
    yield thread_scaling("Three frames", with_tests)


@benchmark("R4")
def many_comparisons():
    evalica = python_peer("evalica")
    table = simulate(0, 200, n_comparisons=1_000_000, seed=4).comparisons

    def peer():
        sides = np.array([evalica.Winner.Y, evalica.Winner.X], object)
        winners = sides[(table["winner"] == table["object_a"]).to_numpy(int)]
        return evalica.bradley_terry(table["object_a"], table["object_b"], winners.tolist())

    (ours, fit), (theirs, result) = in_turns(lambda: calibrate(None, table), peer)
    assert_same_scale(fit.items["location"], np.log(result.scores[fit.items["item"]]), 1e-3)
    yield against("Bradley-Terry with SEs, 1,000,000 of 200", ours, "evalica", theirs, 2.5, 4)


def against_choix(work, tables, peer, floor, goal):
    (ours, fit), (theirs, locations) = in_turns(lambda: calibrate(*tables), peer)
    assert_same_scale(fit.items["location"], locations[numbers(fit.items["item"])], 1e-4)
    return against(work, ours, "choix", theirs, floor, goal)


def numbers(labels):
    return labels.str[1:].astype(int).to_numpy() - 1


@benchmark("R5")
def many_objects():
    choix = python_peer("choix")
    table = simulate(0, 2000, n_comparisons=40_000, seed=5).comparisons
    a, b, winners = (numbers(table[name]) for name in ("object_a", "object_b", "winner"))
    pairs = np.column_stack([winners, a + b - winners]).tolist()
    work = "Bradley-Terry with SEs, 40,000 of 2,000"
    yield against_choix(work, (None, table), lambda: choix.ilsr_pairwise(2000, pairs), 5, 10)


@benchmark("R6")
def rankings():
    choix = python_peer("choix")
    table = simulate(0, 200, n_rankings=20_000, ranking_size=6, seed=6).rankings
    lists = numbers(table["item"]).reshape(-1, 6).tolist()
    work = "Plackett-Luce with SEs, 20,000 of six"
    yield against_choix(work, (None, None, table), lambda: choix.ilsr_rankings(200, lists), 20, 50)


def scorers(persons):
    """The data, and mirt's scoring function for the same items."""
    mirt = python_peer("mirt")
    data = simulate(persons, 50, seed=7)
    model = mirt.OneParameterLogistic(50)
    model.set_parameters(difficulty=data.items["location"].to_numpy())
    model._is_fitted = True
    return data, lambda answers, method: mirt.fscores(model, answers, method=method.upper()).theta


@benchmark("R7")
def scoring():
    data, fscores = scorers(100_000)
    cases = (
        ("", data.responses, {"wle": (50, 150), "eap": (4, 10)}),
        (", 10% missing", with_holes(data.responses), {"wle": (20, None), "eap": (4, None)}),
    )
    for holes, table, limits in cases:
        answers = table.fillna(-1).to_numpy(int)
        for method, (floor, goal) in limits.items():
            (ours, scores), (theirs, expected) = in_turns(
                partial(data.bank.score, table, estimator=method, threads=1),
                partial(fscores, answers, method),
            )
            # mirt's 49 nodes are too far apart for 50 items.
            np.testing.assert_allclose(
                scores["location"], expected.ravel(), atol=0.1 if method == "eap" else 1e-3
            )
            work = f"Rasch {method.upper()}, 100,000 × 50{holes}"
            yield against(work, ours, "mirt", theirs, floor, goal)


@benchmark("L1")
def one_person():
    data, fscores = scorers(200)
    answers = data.responses.to_numpy(int)
    rows = [row[None].copy() for row in answers]
    (ours, scores), (theirs, expected), (default, _) = in_turns(
        lambda: [data.bank.score_array(row) for row in rows],
        lambda: [fscores(row, "wle") for row in rows],
        lambda: [fscores(row, "eap") for row in rows],
    )
    np.testing.assert_allclose([own.location[0] for own in scores], np.ravel(expected), atol=1e-3)
    work = "One person per call, Rasch, 50 items"
    yield against(work, ours / len(rows), "mirt", min(theirs, default) / len(rows), 30, 100)

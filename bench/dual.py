"""The dual family: scoring, polychoric correlations and memory."""

from functools import partial

import numpy as np

import ogive
from bench.dual_peers import continuous_scorer, graded_scorer
from bench.harness import (
    Row,
    against,
    benchmark,
    extra_memory,
    in_turns,
    r_peer,
    thread_scaling,
    timed,
    with_holes,
)


def scoring_rows(work, model, peer_of, floor, goal, **options):
    responses = ogive.dual.simulate(100_000, 35, model, seed=1).responses
    fit = ogive.fit_dual(responses[:5000], model, **options)
    peer = peer_of(fit)
    for label, table in ((work, responses), ("The same, 10% missing", with_holes(responses))):
        (ours, scores), (theirs, expected) = in_turns(
            partial(fit.bank.score, table, threads=1), partial(peer, table)
        )
        np.testing.assert_allclose(
            scores[["location", "se", "pdd", "pdd_se"]], expected, 1e-4, 1e-4
        )
        yield against(label, ours, "NumPy", theirs, floor, goal if table is responses else None)
    if model == "graded" and not options:
        yield thread_scaling("Complete", lambda threads: fit.bank.score(responses, threads=threads))


@benchmark("D1")
def graded():
    yield from scoring_rows("Dual graded EAP, 100,000 × 35", "graded", graded_scorer, 8, 15)


@benchmark("D1q")
def graded_on_the_published_grid():
    yield from scoring_rows("D1 on the 40 × 40 grid", "graded", graded_scorer, 8, 15, quadrature=40)


@benchmark("D2")
def continuous():
    yield from scoring_rows(
        "Dual continuous EAP, 100,000 × 35", "continuous", continuous_scorer, 2, 4
    )


@benchmark("D3")
def polychoric():
    # Varying pdd would put persons in cells so rare that lavaan floors their probability.
    responses = ogive.dual.simulate(10_000, 40, constant_pdd=True, seed=1).responses
    ours, matrix = timed(lambda: ogive.dual.polychoric(responses, threads=1))
    theirs, expected = r_peer("lavaan", responses, "lavCor(data, ordered = names(data))", "fit")
    np.testing.assert_allclose(matrix.to_numpy().ravel(), expected, atol=1e-5)
    yield against("Polychoric matrix, 10,000 × 40", ours, "lavaan", theirs, 100, 200)


@benchmark("dual-memory")
def memory():
    for persons, items, ceiling in ((1_000_000, 35, 200), (5_000, 1_000, 500)):
        setup = f"data = ogive.dual.simulate({persons}, {items}, seed=1); bank = data.bank"
        megabytes, detail = extra_memory(setup, "bank.score(data.responses, threads=2)")
        work = f"Memory beyond the input, scoring {persons:,} × {items:,}"
        yield Row(work, megabytes, detail, ceiling=ceiling, unit=" MB")

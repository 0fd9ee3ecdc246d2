"""Simulation studies: what the tool costs, how it scales, and its pace beside loops over peers."""

import warnings
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import ogive
from bench.harness import Row, benchmark, duration, in_turns, python_peer, r_peer, timed
from bench.sdt import M, numpy_calibration, numpy_scores
from ogive.study.recipes import dual, rasch_cj, sdt

DESIGNS = {"dual": dual.Design, "sdt": sdt.Design, "rasch_cj": rasch_cj.Design}


def study(recipe, replications, workers=1, **fixed):
    """From nothing to the table, with results written to disk and the workers' start included."""
    with TemporaryDirectory() as out:
        grid = {"recipe": recipe, "replications": replications, "fixed": fixed}
        return ogive.run_study(grid, out, workers=workers, progress=False).table


def loop(replicate, replications):
    with warnings.catch_warnings(action="ignore"):
        return [replicate(np.random.default_rng(seed)) for seed in range(replications)]


@benchmark("G1")
def overhead():
    for recipe, design in DESIGNS.items():
        (ours, _), (plain, _) = in_turns(
            partial(study, recipe, 300), partial(loop, design().run, 300)
        )
        work = f"Study of 500 × 20 over a plain loop, {recipe}"
        yield Row(work, ours / plain, f"{duration(ours)}; loop {duration(plain)}", ceiling=1.2)


@benchmark("G2")
def two_workers():
    (one, table), (two, same) = (timed(partial(study, "dual", 4000, n), 0) for n in (1, 2))
    assert table.equals(same)
    detail = f"{duration(two)}; one {duration(one)}"
    yield Row("4,000 dual replicates, two workers", one / two, detail, 1.7)


def pace(work, recipe, peers, **fixed):
    """`peers` has the seconds that each takes for a replicate."""
    ours = timed(partial(study, recipe, 300, **fixed))[0] / 300
    rates = "; ".join(f"{name} {1 / seconds:,.1f}" for name, seconds in peers.items())
    detail = f"replicates a second: {1 / ours:,.0f}; {rates}"
    return Row(f"Replicates of {work}", min(peers.values()) / ours, detail)


def r_loop(package, responses, call, replications):
    """Fits one sample repeatedly, so the peer is spared the simulation."""
    return r_peer(package, responses, f"for (k in 1:{replications}) {call}", "0")[0] / replications


@benchmark("G3")
def dual_pace():
    responses = ogive.dual.simulate(500, 20, seed=1).responses
    seconds = r_loop("lavaan", responses, "lavCor(data, ordered = names(data))", 5)
    yield pace("dual, 500 × 20", "dual", {"lavaan's correlations alone": seconds})


@benchmark("G4")
def sdt_pace():
    def replicate(rng):
        spaced, seed = np.linspace(-2.5, 0.3, len(M)), int(rng.integers(2**63))
        responses = ogive.sdt.simulate(500, m=M, locations=spaced, seed=seed).responses
        return numpy_scores(responses, numpy_calibration(responses)[0][:-1])

    seconds = timed(partial(loop, replicate, 10))[0] / 10
    yield pace(f"SDT, 500 × {len(M)}", "sdt", {"NumPy": seconds}, n_items=len(M), m=M)


@benchmark("G5")
def rasch_pace():
    mirt = python_peer("mirt")

    def replicate(rng):
        answers = ogive.rasch_cj.simulate(500, 20, seed=rng).responses.to_numpy()
        return mirt.fscores(mirt.fit_mirt(answers, "1PL"), answers)

    responses = ogive.rasch_cj.simulate(500, 20, seed=1).responses
    peers = {
        "mirt": timed(partial(loop, replicate, 10))[0] / 10,
        "psychotools, items alone": r_loop("psychotools", responses, "raschmodel(data)", 50),
    }
    yield pace("Rasch, 500 × 20", "rasch_cj", peers)

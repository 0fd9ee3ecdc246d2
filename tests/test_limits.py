"""Input past a stated limit is refused before it takes much memory or time."""

import json
import sys

import pytest

from tests.support import run_python

# The caps turn a missing refusal into a failed test, in place of a stalled machine.
SCRIPT = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
import numpy as np, pandas as pd, ogive
from ogive import Bank, dual, fit_dual, fit_rasch_cj, fit_sdt, rasch_cj, run_study, sdt

random = np.random.default_rng(0)
def codes(persons, items, categories=2):
    return random.integers(categories, size=(persons, items), dtype=np.int16)
def chain(persons, items):
    rows = np.arange(persons).repeat(2)
    own = (rows + np.tile([0, 1], persons)) % items
    return ogive.long_responses({"id": rows, "item": own, "resp": codes(len(rows), 1)[:, 0]})
def items(count, **columns):
    return pd.DataFrame({"item": np.arange(count), **columns})
def judged(**options):
    data = rasch_cj.simulate(10_500, 10, n_comparisons=50_000, objects="persons", seed=1)
    return fit_rasch_cj(
        data.responses, data.comparisons, objects="persons", anchors=data.anchors, **options
    )
ratings, right = dual.simulate(100, 6, seed=1).responses, sdt.simulate(100, 6).responses
fit, folder = fit_dual(ratings), sys.argv[2]
with open(f"{folder}/large.json", "wb") as file:
    file.truncate(1 << 28 | 1)

for call in json.loads(sys.argv[1]):
    try:
        eval(call)
        print("accepted")
    except Exception as error:
        print(repr(error))
"""
REFUSALS = {
    "dual.simulate(10**6, 10**4)": "1,000,000,000 cells",
    "dual.simulate(10, 10_001)": "to 10000",
    "sdt.simulate(10**9, 2)": "1,000,000,000 cells",
    "sdt.simulate(1, 10**9)": "to 1000000",
    "rasch_cj.simulate(10**7, 1000)": "1,000,000,000 cells",
    "rasch_cj.simulate(0, 10**9)": "to 1000000.",
    "rasch_cj.simulate(10**9, 1)": "to 100000000.",
    "rasch_cj.simulate(n_comparisons=10**9)": "to 100000000.",
    "rasch_cj.simulate(n_rankings=10**7, ranking_size=20)": "to 100000000.",
    "rasch_cj.simulate(n_comparisons=10, n_judges=10**9)": "to 1000000.",
    "fit_dual(codes(20, 2001))": "2000 items",
    "dual.polychoric(codes(20, 2001))": "2000 items",
    "fit_dual(chain(600_000, 2000))": "1e9 cells",
    "fit_dual(codes(5000, 4, 251), 'graded')": "250 categories",
    "fit_dual(codes(5000, 4, 102), 'graded')": "101 of them",
    "fit_dual(ratings, quadrature=401)": "to 400",
    "fit_dual(ratings, trait_prior=(np.arange(1001), np.ones(1001)))": "1000 nodes",
    "fit_dual(ratings, prior_df=10**400)": "too large",
    "fit_dual(ratings, threads=2**31)": "threads",
    "fit.bootstrap_q(10**6 + 1)": "to 1000000",
    "fit.bootstrap_fit(10**6 + 1)": "to 1000000",
    "fit_sdt(right, 1001)": "to 1000",
    "fit_sdt(right, 4, anchors={'I1': 101})": "-100 and 100",
    "fit_sdt(chain(10_001, 10_001), 2)": "10000",
    "fit_sdt(codes(12_000, 4), 2, groups=np.arange(12_000) // 2)": "10000",
    "fit_sdt(right, 4, trials=10**9 + 1)": "to 1000000000",
    "fit_sdt(right * 10**5, 4, trials=10**6)": "too many",
    "fit_rasch_cj(codes(20, 10_002))": "10000",
    "fit_rasch_cj(codes(5000, 4, 300))": "250",
    "fit_rasch_cj({f'T{k}': right for k in range(501)})": "500",
    "fit_rasch_cj(codes(1000, 4)).dif(np.arange(1000) % 201)": "200",
    "fit_rasch_cj(right, anchors={'I1': 201})": "200",
    "judged(exact=True)": "10000",
    "judged().cov": "10000",
    "Bank.from_table(items(10_001, loading=0.5, location=0))": "10000",
    "Bank.from_table(items(3, m=10**9, location=0, key=1))": "to 1000",
    "Bank.from_table(items(1, k=2e9, tau=0))": "249",
    "ogive.load_bank(f'{folder}/large.json')": "256 MB",
    "fit.bank.score_array(np.broadcast_to(1.0, (3 * 10**9, 6)))": "2000000000",
    "fit.bank.score_array(np.broadcast_to(1.0, (1, 10**9)))": "1000000",
    "fit_sdt(np.broadcast_to(1, (3, 10**8)), 2)": "rows are persons",
    "fit.bank.plausible_values(ratings, 100_001, seed=1)": "100000",
    "fit.bank.plausible_values(codes(10_001, 6) + 1, 100_000, seed=1)": "in all",
    "fit.bank.item_curves(np.zeros(2 * 10**7))": "limit",
    "run_study(recipe='dual', replications=10**7 + 1)": "to 10000000",
    "run_study(recipe='dual', replications=1, factors={'n_persons': range(10**10)})": "limits",
    "run_study(recipe='sdt', replications=1, fixed={'n_persons': 10**9})": "cells",
    "run_study(recipe='dual', replications=1, workers=1025)": "to 1024",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_input_past_each_limit_is_refused(tmp_path):
    serial = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    run = run_python("-c", SCRIPT, json.dumps(list(REFUSALS)), tmp_path, timeout=300, **serial)
    for (call, words), outcome in zip(REFUSALS.items(), run.stdout.splitlines(), strict=True):
        assert outcome.startswith("InputError"), call
        assert words in outcome, call

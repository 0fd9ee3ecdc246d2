"""The report for 100,000 persons: its size, and its time with all results still to compute."""

import time
import warnings

import ogive
from bench.harness import Row, benchmark

PERSONS, ITEMS = 100_000, 50


def fits():
    yield "SDT", ogive.fit_sdt(ogive.sdt.simulate(PERSONS, ITEMS, 4, seed=1).responses, 4)
    data = ogive.rasch_cj.simulate(
        PERSONS, ITEMS, n_categories=4, n_comparisons=5000, n_judges=50, seed=1
    )
    yield "Rasch", ogive.fit_rasch_cj(data.responses, data.comparisons)
    yield "Dual", ogive.fit_dual(ogive.dual.simulate(PERSONS, ITEMS, seed=1).responses)


@benchmark("report")
def report():
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        for name, fit in fits():
            start = time.perf_counter()
            fit.summary()
            results = time.perf_counter() - start
            page = fit.report()
            work = f"{name} report, {PERSONS:,} × {ITEMS}"
            detail = f"{results:.2f} s of it for person scores and fit statistics"
            yield Row(work, time.perf_counter() - start, detail, ceiling=10, unit=" s")
            yield Row(f"{work}, size", len(page.encode()) / 1e6, "", ceiling=5, unit=" MB")

"""Memory, growth and accuracy of Rasch fits at large sizes."""

import numpy as np

import ogive
from bench.harness import Row, benchmark, duration, extra_memory, growth
from ogive.rasch_cj import simulate

SPARSE = """
import numpy as np, pandas as pd
random = np.random.default_rng(1)
items = {items}
logits = random.normal(size=(len(items), 1)) - random.normal(size=items.max() + 1)[items]
table = pd.DataFrame(dict(
    id=np.arange(len(items)).repeat(items.shape[1]),
    item=items.ravel(),
    resp=(logits > random.logistic(size=items.shape)).ravel().astype(int),
))
"""
DESIGNS = (
    (
        "20,000 persons, each 60 of 600 items",
        "random.random((20_000, 600)).argsort()[:, :60]",
        1000,
    ),
    (
        "100,000 persons, 40 booklets of 50",
        "(random.integers(40, size=(100_000, 1)) * 25 + np.arange(50)) % 1000",
        1500,
    ),
)


@benchmark("rasch-sparse")
def sparse_designs():
    call = "fit = ogive.fit_rasch_cj(ogive.long_responses(table)); fit.items, fit.persons, fit.bank"
    for work, items, ceiling in DESIGNS:
        megabytes, time = extra_memory(SPARSE.format(items=items), call)
        yield Row(work, megabytes, time, ceiling=ceiling, unit=" MB")


def pupils(count, pairing="random"):
    return simulate(count, 20, objects="persons", n_comparisons=10 * count, pairing=pairing, seed=1)


def measure(data, **options):
    fit = ogive.fit_rasch_cj(
        data.responses, data.comparisons, objects="persons", anchors=data.anchors, **options
    )
    assert fit.persons["se"].notna().all()
    return fit


@benchmark("rasch-persons")
def national_scale():
    small, large = pupils(10_000), pupils(100_000)
    tenth, whole = growth(lambda: measure(small, threads=1), lambda: measure(large, threads=1))
    detail = f"{duration(whole)}; a tenth {duration(tenth)}"
    yield Row("100,000 persons over 10,000", whole / tenth, detail, ceiling=15)
    setup = "from bench.rasch_cj_scale import measure, pupils; data = pupils(100_000)"
    megabytes, time = extra_memory(setup, "measure(data).invariance.persons")
    yield Row("100,000 persons, with contrasts", megabytes, time, ceiling=2000, unit=" MB")


@benchmark("rasch-sampling")
def sampling_error():
    for pairing in ("random", "adaptive", "classes"):
        data = pupils(5000, pairing)
        sampled, exact = (measure(data, exact=own) for own in (False, True))
        for name, ceiling, take in (
            ("SEs", 1, lambda fit: fit.persons["se"]),
            ("contrast SEs", 2, lambda fit: fit.invariance.persons["se"]),
            ("unit", 0.5, lambda fit: fit.units["unit"][1]),
        ):
            error = 100 * np.sqrt(np.mean((take(sampled) / take(exact) - 1) ** 2))
            yield Row(f"5,000 persons, {pairing}: {name}", error, "RMS", ceiling=ceiling, unit="%")

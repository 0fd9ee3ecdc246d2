"""Labels and codes change no result, and nor does how often each row is repeated."""

import numpy as np
import pandas as pd
import pytest

import ogive

ESTIMATES = ["location", "se", "se_total", "pdd", "pdd_se"]
WORDS = ["never", "seldom", "at times", "often", "always"]


def assert_same(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize(
    ("model", "recode", "options"),
    [
        ("binary", lambda code: ("no", "yes")[int(code)], {"categories": ["no", "yes"]}),
        ("binary", lambda code: code + 1, {}),
        ("graded", lambda code: WORDS[int(code) - 1], {"categories": WORDS}),
        ("graded", lambda code: code - 3, {}),
        ("continuous", lambda code: code / 100 - 7, {}),
    ],
)
def test_relabelling_persons_items_and_answers(model, recode, options):
    responses = ogive.dual.simulate(400, 8, model, missing=0.1, seed=1).responses
    relabelled = responses.map(recode, na_action="ignore").set_axis(list("zyxwvuts"), axis=1)
    fit = ogive.fit_dual(responses)
    other = ogive.fit_dual(relabelled.add_prefix("person ", axis=0), **options)
    assert_same(other.persons[ESTIMATES], fit.persons[ESTIMATES])
    columns = ["loading", "location", "idd"]
    assert_same(other.items[columns], fit.items[columns])
    assert other.fit_indices == pytest.approx(fit.fit_indices, rel=1e-8)


@pytest.mark.parametrize("model", ["binary", "graded", "continuous"])
def test_every_row_three_times_gives_the_same_loadings(model):
    responses = ogive.dual.simulate(400, 8, model, missing=0.1, seed=2).responses
    once, thrice = (ogive.fit_dual(pd.concat([responses] * count)) for count in (1, 3))
    assert_same(thrice.correlations, once.correlations)
    assert_same(thrice.items[["loading", "idd"]], once.items[["loading", "idd"]])

"""Results from an independent implementation of the same models."""

import json
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest

import ogive
from tests.dual import twins
from tests.support import assert_close, reference

pytestmark = pytest.mark.kernel

CASES = [
    "sim_long",
    "sim_sparse",
    "sim_heywood",
    "ctac35_graded",
    "ctac35_continuous",
    "ability_binary",
    "bfi_graded",
    "bfi_continuous",
]


def fit_case(case, **options):
    folder = reference("dual", case)
    call = json.loads((folder / "call.json").read_text())
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        return ogive.fit_dual(pd.read_csv(folder / "responses.csv"), **call, **options)


@cache
def fit_and_expected(case):
    return fit_case(case), json.loads((reference("dual", case) / "expected.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_calibration(case):
    fit, expected = fit_and_expected(case)
    items = pd.DataFrame(expected["items"])
    assert fit.converged
    assert fit.marker == expected["marker"]
    assert fit.items["item"].tolist() == items["item"].tolist()
    assert_close(fit.items["loading"], items["loading"], 1e-6, "loading")
    for column in ("location", "idd"):
        assert_close(fit.items[column], items[column], 1e-4, column)
    assert_close(fit.thresholds["delta"], [row["delta"] for row in expected["thresholds"]], 1e-4)
    assert fit.mean_pdd == pytest.approx(expected["mean_pdd"], abs=1e-4)
    assert fit.prior == pytest.approx(expected["prior"], abs=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_correlations(case):
    """In sim_long, eight pairs have an observed cell so rare that its probability, taken as a
    difference of distribution functions, is mostly rounding error. There the stored values are off
    by up to 3e-5, so the twin, which integrates each cell directly, is the judge."""
    fit, expected = fit_and_expected(case)
    disputed = np.argwhere(
        np.triu(~(np.abs(fit.correlations.to_numpy() - expected["correlations"]) <= 1e-6))
    )
    assert len(disputed) == (8 if case == "sim_long" else 0)
    responses = pd.read_csv(reference("dual", case) / "responses.csv")
    for j, k in disputed:
        exact, rarest = twins.polychoric(responses.iloc[:, j], responses.iloc[:, k])
        assert rarest < 2e-12
        assert fit.correlations.iloc[j, k] == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("case", CASES)
def test_persons(case):
    fit, expected = fit_and_expected(case)
    wanted = pd.DataFrame(expected["persons"], dtype=float).rename(
        columns={"theta": "location", "theta_se": "se"}
    )
    persons = fit.persons.head(len(wanted))
    for column in wanted:
        assert_close(persons[column], wanted[column], 1e-4, column)
    np.testing.assert_allclose(persons[["pdd", "pdd_se"]], wanted[["pdd", "pdd_se"]], rtol=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_summaries(case):
    fit, expected = fit_and_expected(case)
    assert fit.fit_indices.keys() == expected["fit"].keys()
    borderline = (fit.persons["s_signed"].abs() < 1e-4).sum()
    assert abs(fit.lr_test["n_floored"] - expected["lr_test"]["n_floored"]) <= borderline
    assert (fit.moderation() is None) == (expected["moderation"] is None)
    results = {
        "fit": fit.fit_indices,
        "reliability": fit.reliability,
        "lr_test": fit.lr_test,
        "moderation": fit.moderation(),
    }
    for name, result in results.items():
        for key, value in (expected[name] or {}).items():
            if key != "n_floored":
                assert_close(result[key], value, 1e-4, f"{name}.{key}")


@pytest.mark.parametrize(
    ("case", "options", "person", "q"),
    [
        ("ctac35_continuous", {"pdd_max": 4}, [0.158981, 0.302353, 2.597625, 0.626824], 3142.818),
        ("ctac35_graded", {"pdd_max": 4}, [0.188768, 0.342177, 2.971231, 0.673130], 2941.188),
        (
            "ctac35_graded",
            {"trait_prior": (np.linspace(-4, 4, 41), np.ones(41))},
            [0.228742, 0.489568, 5.789784, 3.497391],
            None,
        ),
    ],
)
def test_further_options(case, options, person, q):
    fit = fit_case(case, **options)
    assert_close(fit.persons.loc[703, ["location", "se", "pdd", "pdd_se"]], person, 1e-5)
    assert q is None or fit.lr_test["q"] == pytest.approx(q, abs=2e-3)


@pytest.mark.parametrize(
    ("case", "loading"), [("ctac35_continuous", 0.581104), ("ctac35_graded", 0.624090)]
)
def test_equal_item_variances(case, loading):
    fit = fit_case(case, restrict="equal_idd")
    assert_close(fit.items["loading"], np.full(35, loading), 1e-6)
    assert (fit.items["idd"] == 0).all()


def test_t_size_cut_offs():
    table = fit_and_expected("ctac35_continuous")[0].t_size.set_index("index")
    grades = ["excellent", "close", "fair", "mediocre"]
    assert_close(table.loc["rmsea_t", grades], [0.01579, 0.05285, 0.08266, 0.10262], 1e-5)
    assert_close(
        table.loc["cfi_t_uls_baseline", grades], [0.98761, 0.94500, 0.91351, 0.89261], 1e-5
    )
    assert table["label"].tolist() == ["fair", "poor", "close"]

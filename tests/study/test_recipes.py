"""Each built-in recipe compares its estimates with the right truth."""

import pytest

import ogive

JUDGED = {"n_comparisons": 600, "n_rankings": 60, "unit": 1.5}


def statistics(recipe, **fixed):
    study = ogive.run_study(recipe=recipe, fixed=fixed, replications=30, workers=1)
    return study.table.set_index(["measure", "statistic"])["value"]


@pytest.mark.parametrize(
    ("recipe", "fixed", "measures"),
    [
        ("dual", {"item_parameters": "true", "missing": 0.1}, ["person", "pdd"]),
        ("dual", {"loadings": -0.7, "model": "continuous"}, ["person_total"]),
        ("sdt", {"m": [2, 4], "trials": 2, "person_sd": 0.7}, ["item", "person", "person_sd"]),
        ("rasch_cj", {"locations": [0, 1, 2] * 4, "n_categories": 3}, ["item", "person_total"]),
        ("rasch_cj", JUDGED, ["item", "comparisons_unit", "rankings_unit"]),
        ("rasch_cj", JUDGED | {"n_persons": 0}, ["item", "rankings_unit"]),
        ("rasch_cj", JUDGED | {"objects": "persons", "n_persons": 100}, ["comparisons_unit"]),
    ],
)
def test_estimates_are_near_the_truth(recipe, fixed, measures):
    found = statistics(recipe, **{"n_persons": 300, "n_items": 12} | fixed)
    for measure in measures:
        assert abs(found[measure, "bias"]) < 0.15
        assert found[measure, "coverage"] > 0.8


def test_tests_find_what_is_there():
    shifted = statistics("rasch_cj", n_items=8, n_comparisons=1000, shift=1.5)
    assert shifted["lr_rejected", "mean"] > 0.9
    assert shifted["shifted_contrast_rejected", "mean"] > 0.9
    assert statistics("dual", n_persons=100, bootstrap=19)["q_rejected", "mean"] > 0.7


@pytest.mark.parametrize(
    "fixed",
    [
        {"objects": "judges"},
        {"unit": 0},
        {"n_comparisons": -1},
        {"n_persons": 0},
        {"shift": 1},
        {"n_rankings": 5, "ranking_size": 30},
        {"n_categories": 1},
    ],
)
def test_impossible_rasch_settings(fixed):
    with pytest.raises(ogive.InputError, match="impossible"):
        statistics("rasch_cj", **fixed)

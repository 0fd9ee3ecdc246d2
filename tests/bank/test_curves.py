import json

import numpy as np
import pytest

import ogive
from tests.bank import twins
from tests.bank.archive import bank_path
from tests.support import assert_close

LOCATIONS = np.array([-3, -0.4, 0, 1.5])


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("name", "codes", "scores", "test"),
    [
        ("v1_dual_graded", range(1, 6), range(1, 6), None),
        ("v1_sdt", [0, 1], [0, 1], None),
        ("v1_rasch_cj_recoded", [1, 2, 3], range(3), None),
        ("v1_rasch_cj_two_tests", range(3), range(3), "second"),
    ],
)
def test_item_curves_match_finite_differences(name, codes, scores, test):
    bank = ogive.load_bank(bank_path(name))
    saved, step = json.loads(bank.to_json()), 1e-4
    rows = np.full((len(codes), len(bank.item_names)), np.nan)
    rows[:, 1] = codes

    def logs(theta):
        pdd = saved["model"].get("mean_pdd")
        return np.array([twins.log_likelihood(saved, row, theta, pdd, test) for row in rows])

    probabilities = np.exp(logs(LOCATIONS))
    slopes = (logs(LOCATIONS + step) - logs(LOCATIONS - step)) / (2 * step)
    curves = bank.item_curves(LOCATIONS, items=bank.item_names[1], test=test)
    assert list(curves) == ["item", "location", "expected_score", "information"]
    assert_close(curves.expected_score, np.array(scores) @ probabilities, 1e-10)
    assert_close(curves.information, (probabilities * slopes**2).sum(axis=0), 1e-6)


@pytest.mark.parametrize("name", ["v1_dual_continuous", "v1_sdt", "v1_rasch_cj_recoded"])
def test_a_test_adds_up_its_calibrated_items(name):
    bank = ogive.load_bank(bank_path(name))
    for items in (None, bank.item_names[:3]):
        each = bank.item_curves(LOCATIONS, items=items)
        assert tuple(each.item.unique()) == (items or bank.item_names)
        sums = each.groupby("location")[["expected_score", "information"]].sum().reset_index()
        total = bank.test_curves(LOCATIONS, items=items)
        assert_close(total, sums.assign(se=sums.information**-0.5), 1e-12)


def test_the_rasch_test_curve_passes_through_the_ml_scores():
    bank = ogive.load_bank(bank_path("v1_rasch_cj_binary"))
    scores = bank.score_array(np.tri(5, 6), estimator="ml")
    curves = bank.test_curves(scores.location)
    assert_close(curves.expected_score, range(1, 6), 1e-8)
    assert_close(curves.se, scores.se, 1e-8)


@pytest.mark.parametrize(
    ("locations", "items", "reason"),
    [
        (np.nan, None, "not finite"),
        (["low"], None, "must be numbers"),
        (0, ["Z"], "no item 'Z'"),
        (0, [], "items is empty"),
    ],
)
def test_refusals(locations, items, reason):
    with pytest.raises(ogive.InputError, match=reason):
        ogive.load_bank(bank_path("v1_sdt")).test_curves(locations, items=items)

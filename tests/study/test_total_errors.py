"""`se_total` against plain sums, and against the spread over repeated calibrations."""

import numpy as np
import pandas as pd
import pytest

import ogive

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")


def added(fit):
    return (fit.persons["se_total"] ** 2 - fit.persons["se"] ** 2).to_numpy()


def sdt_information(d, m, step=1e-5):
    log_p, log_q = ogive.sdt.log_probabilities(d, m)
    above, below = (np.exp(ogive.sdt.log_probabilities(d + h, m)[0]) for h in (step, -step))
    return ((above - below) / (2 * step)) ** 2 / np.exp(log_p + log_q)


@pytest.mark.parametrize(("missing", "trials"), [(0, 1), (0.3, 1), (0.3, 3)])
def test_sdt_with_independent_items_is_the_weighted_sum(missing, trials):
    answers = ogive.sdt.simulate(200, 12, 3, missing=missing, trials=trials, seed=1).responses
    fit = ogive.fit_sdt(answers, 3, method="joint", trials=None if trials == 1 else trials)
    measured = fit.persons["location"].notna().to_numpy()
    d = fit.persons["location"].to_numpy()[measured, None] - fit.items["location"].to_numpy()
    weights = sdt_information(d, 3) * answers.notna().to_numpy()[measured]
    expected = weights**2 @ fit.items["se"].to_numpy() ** 2 / weights.sum(axis=1) ** 2
    np.testing.assert_allclose(added(fit)[measured], expected, rtol=2e-3)
    assert fit.persons["se_total"][~measured].isna().all()


def test_sdt_anchors_add_nothing():
    data = ogive.sdt.simulate(100, 8, 4, missing=0.2, seed=2)
    fit = ogive.fit_sdt(data.responses, 4, anchors=data.items)
    np.testing.assert_array_equal(fit.persons["se_total"], fit.persons["se"])


def draw_sdt(seed, missing):
    spaced = np.linspace(-2, 0, 16)
    return ogive.sdt.simulate(150, locations=spaced, missing=missing, seed=seed).responses


def draw_dual(seed, missing):
    items = {"loadings": np.linspace(0.55, 0.75, 16), "locations": np.linspace(-1, 1, 16)}
    return ogive.dual.simulate(150, 16, "continuous", missing=missing, seed=seed, **items).responses


def draw_rasch(seed, missing):
    items = {"locations": np.linspace(-1, 1, 8), "n_categories": 3}
    return ogive.rasch_cj.simulate(150, 8, missing=missing, seed=seed, **items).responses


@pytest.mark.parametrize("missing", [0, 0.3, 0.88])
def test_rasch_is_the_quadratic_form_in_the_slopes_of_warms_estimate(missing):
    sizes = {"n_categories": [2, 3, 4] * 4, "missing": missing}
    answers = ogive.rasch_cj.simulate(2000, 12, **sizes, seed=3).responses
    fit = ogive.fit_rasch_cj(answers)

    def measures(move):
        bank = ogive.Bank.from_table(fit.anchors.assign(tau=fit.anchors["tau"] + move))
        return bank.score_array(answers[:60]).location

    slopes = np.array([measures(e) - measures(-e) for e in 1e-3 * np.eye(24)]) / 2e-3
    expected = (slopes * (fit.cov.to_numpy() @ slopes)).sum(axis=0)
    np.testing.assert_allclose(added(fit)[:60], expected, rtol=1e-4)


def test_rasch_includes_the_error_of_a_later_tests_unit():
    def calibrate(seed):
        return ogive.fit_rasch_cj({"a": draw_rasch(seed, 0), "b": draw_rasch(seed + 500, 0)})

    fits = [calibrate(seed) for seed in range(150)]
    tables = [fit.score_table.query("test == 'b'").set_index("raw")["location"] for fit in fits]
    later = [fit.persons.assign(added=added(fit)).query("test == 'b'") for fit in fits]
    claimed = pd.concat(later).groupby("raw")["added"].mean()
    spread = pd.concat(tables, axis=1).var(axis=1)
    np.testing.assert_allclose(claimed[[1, 4, 12, 15]], spread[[1, 4, 12, 15]], rtol=0.3)


def test_a_dual_fits_intervals_use_the_total_error():
    persons = ogive.fit_dual(draw_dual(0, 0)).persons
    np.testing.assert_allclose(persons["upper"] - persons["lower"], 3.919928 * persons["se_total"])


FAMILIES = {
    "rasch_cj": (draw_rasch, ogive.fit_rasch_cj),
    "sdt": (draw_sdt, lambda answers, **options: ogive.fit_sdt(answers, 4, **options)),
    "dual": (draw_dual, ogive.fit_dual),
}


@pytest.mark.parametrize("missing", [0, 0.25])
@pytest.mark.parametrize("family", FAMILIES)
def test_added_variance_is_the_spread_over_calibrations(family, missing):
    """150 calibrations give that spread to about a tenth."""
    draw, calibrate = FAMILIES[family]
    fits = [calibrate(draw(seed, missing), threads=1) for seed in range(1, 151)]
    new = pd.concat([draw(seed, missing) for seed in range(200, 208)])
    scores = [fit.bank.score(new, threads=1)["location"] for fit in fits]
    claimed = np.nanmean([added(fit) for fit in fits])
    assert claimed == pytest.approx(np.var(scores, axis=0, ddof=1).mean(), rel=0.25)


@pytest.mark.parametrize("family", FAMILIES)
def test_threads_order_and_empty_rows_change_nothing(family):
    draw, calibrate = FAMILIES[family]
    answers = pd.concat([draw(seed, 0.2) for seed in range(4)], ignore_index=True)
    answers.iloc[:40, 3:] = answers.iloc[7] = np.nan
    expected = calibrate(answers, threads=1).persons["se_total"]
    assert list(expected.index[expected.isna()]) == list(answers.index[answers.isna().all(axis=1)])
    np.testing.assert_array_equal(calibrate(answers, threads=2).persons["se_total"], expected)
    shuffled = calibrate(answers.dropna(how="all").iloc[::-1, ::-1]).persons["se_total"]
    np.testing.assert_allclose(shuffled[::-1], expected.dropna(), atol=1e-8, rtol=0)

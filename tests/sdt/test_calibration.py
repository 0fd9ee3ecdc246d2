import numpy as np
import pandas as pd
import pytest

import ogive
from ogive import sdt
from tests.sdt import twin

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")
METHODS = ["marginal", "approximate", "joint"]
MEASURES = ["location", "se"]


def mixed(items):
    return np.resize([2, 3, 4, 8], items)


def check_maximum(fit, responses, m, trials=1, groups=None, nodes=401):
    """The twin's gradient vanishes, and differences of it give the standard errors."""
    right, wrong = twin.split(responses, trials)
    items = len(m)
    groups = np.zeros(len(right), int) if groups is None else groups
    x = np.append(fit.items["location"], fit.groups[["mean", "sd"]])
    se = np.append(fit.items["se"], fit.groups[["mean_se", "sd_se"]])
    free = np.flatnonzero(np.isfinite(se))

    def evaluate(x):
        loglik, gradient = 0, np.zeros(len(x))
        for group in range(len(fit.groups)):
            own = np.r_[:items, items + 2 * group, items + 2 * group + 1]
            rows = groups == group
            value, slope = twin.marginal(
                right[rows], wrong[rows], x[:items], m, *x[own[-2:]], nodes
            )
            loglik += value
            gradient[own] += slope
        return loglik, gradient[free]

    loglik, gradient = evaluate(x)
    steps = 1e-4 * np.eye(len(x))[free]
    covariance = np.linalg.inv([(evaluate(x - h)[1] - evaluate(x + h)[1]) / 2e-4 for h in steps])
    assert fit.loglik == pytest.approx(loglik, rel=1e-9)
    np.testing.assert_allclose(covariance @ gradient, 0, atol=1e-7)
    np.testing.assert_allclose(se[free], np.sqrt(np.diag(covariance)), rtol=1e-5)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("persons", "items", "options"),
    [
        (400, 3, {}),
        (300, 7, {"person_sd": 3}),
        (500, 12, {"person_sd": 0.25}),
        (400, 30, {"missing": 0.8}),
        (40, 5, {"trials": 60, "missing": 0.1}),
    ],
)
def test_marginal_against_the_twin(persons, items, options):
    responses = sdt.simulate(
        persons, m=mixed(items), locations=np.linspace(-1, 1, items), seed=1, **options
    ).responses
    trials = options.get("trials")
    fit = ogive.fit_sdt(responses, mixed(items), trials=trials)
    check_maximum(fit, responses, mixed(items), trials or 1)


@pytest.mark.kernel
def test_a_sample_large_enough_for_a_pilot():
    responses = sdt.simulate(12_000, 5, mixed(5), seed=4).responses
    fit = ogive.fit_sdt(responses, mixed(5))
    check_maximum(fit, responses, mixed(5), nodes=81)
    shuffled = ogive.fit_sdt(responses.sample(frac=1, random_state=0), mixed(5))
    np.testing.assert_allclose(shuffled.items[MEASURES], fit.items[MEASURES], rtol=0, atol=1e-8)


def two_cohorts(seed, size):
    """Ten items for both; ten more for the second, which is 1 d′ abler."""
    b = np.tile(np.linspace(-1.5, 0.8, 10), 2)
    first = sdt.simulate(size, m=mixed(10), locations=b[:10], seed=2 * seed).responses
    second = sdt.simulate(
        size, m=mixed(20), locations=b, person_mean=1, seed=2 * seed + 1
    ).responses
    return b, first, second, pd.concat([first, second], ignore_index=True), np.repeat([0, 1], size)


@pytest.mark.kernel
@pytest.mark.parametrize("anchors", [None, {"I1": -1.5, "I12": -1.2}])
def test_groups_and_anchors_against_the_twin(anchors):
    *_, both, cohort = two_cohorts(0, 150)
    fit = ogive.fit_sdt(both, mixed(20), groups=cohort, anchors=anchors)
    check_maximum(fit, both, mixed(20), groups=cohort, nodes=161)
    assert (fit.person_mean == 0) == (anchors is None)
    assert fit.items.set_index("item").query("anchored")["location"].to_dict() == (anchors or {})


def test_linking_recovers_new_items():
    errors = []
    for seed in range(100):
        b, first, second, both, cohort = two_cohorts(seed, 2000)
        fits = (
            ogive.fit_sdt(second, mixed(20), anchors=ogive.fit_sdt(first, mixed(10))),
            ogive.fit_sdt(both, mixed(20), groups=cohort),
            ogive.fit_sdt(both, mixed(20)),
        )
        errors.append([(fit.items["location"] - b)[10:] for fit in fits])
    anchored, grouped, unlinked = np.mean(errors, axis=0)
    assert np.abs([anchored, grouped]).max() < 0.02
    assert unlinked.max() < -0.2


@pytest.mark.parametrize("method", METHODS)
def test_threads_form_and_order_change_nothing(method):
    m = dict(zip([f"I{k + 1}" for k in range(22)], mixed(22), strict=True))
    responses = sdt.simulate(5000, 22, m, missing=0.1, seed=5).responses
    fit = ogive.fit_sdt(responses, m, method=method, threads=1)
    for table in (responses, twin.as_long(responses)):
        same = ogive.fit_sdt(table, m, method=method, threads=3)
        pd.testing.assert_frame_equal(same.items, fit.items, check_exact=True)
        np.testing.assert_array_equal(same.persons[MEASURES], fit.persons[MEASURES])
        assert same.loglik == fit.loglik
    turned = ogive.fit_sdt(responses.iloc[::-1, ::-1], m, method=method)
    counted = ogive.fit_sdt(responses, m, method=method, trials=1)
    for other, step in ((turned, -1), (counted, 1)):
        for name in ("items", "persons"):
            own = getattr(other, name)[MEASURES][::step]
            np.testing.assert_allclose(own, getattr(fit, name)[MEASURES], rtol=0, atol=1e-8)


@pytest.mark.kernel
@pytest.mark.parametrize("trials", [1, 9])
def test_infit_outfit_and_reliability(trials):
    responses = sdt.simulate(200, 141, mixed(141), missing=0.2, trials=trials).responses
    responses.iloc[0] = trials
    fit = ogive.fit_sdt(responses, mixed(141), trials=trials if trials > 1 else None)
    theta = fit.persons["location"].mask(fit.persons["extreme"]).to_numpy()
    b = fit.items["location"].to_numpy()
    p = np.exp(sdt.log_probabilities(theta[:, None] - b, mixed(141))[0])
    squares = (responses - trials * p) ** 2
    variances = pd.DataFrame(trials * p * (1 - p), columns=responses.columns).where(squares.notna())
    for axis, table in enumerate([fit.items, fit.persons]):
        infit = squares.sum(axis=axis) / variances.sum(axis=axis)
        np.testing.assert_allclose(table["infit"], infit, rtol=1e-8)
        np.testing.assert_allclose(
            table["outfit"], (squares / variances).mean(axis=axis), rtol=1e-8
        )
    error = (fit.persons["se"] ** 2).mean() / fit.persons["location"].var()
    assert fit.reliability["persons"] == pytest.approx(1 - error)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables_are_answered_flagged_or_refused(method):
    random = np.random.default_rng(0)
    answered = 0
    for _ in range(150):
        shape = random.integers(1, 9, 2)
        answers = np.where(
            random.random(shape) < random.random() / 2, np.nan, random.integers(0, 2, shape)
        )
        try:
            fit = ogive.fit_sdt(answers, random.choice([2, 4, 1000], shape[1]), method=method)
        except ogive.InputError:
            continue
        assert fit.summary().startswith("NOT CONVERGED") != fit.converged
        if fit.converged:
            answered += 1
            assert np.isfinite(fit.items.query("not extreme")[MEASURES]).all(axis=None)
            assert np.isfinite(fit.persons.query("status == 'ok'")[MEASURES]).all(axis=None)
            assert len(fit.bank.score_array(answers).location) == len(answers)
    assert answered > 50


def test_a_runaway_sd_fails_and_gives_no_bank():
    with pytest.warns(ogive.OgiveWarning, match="grows without limit"):
        fit = ogive.fit_sdt(np.repeat([[0, 0, 0], [1, 1, 1]], 20, axis=0), 2)
    with pytest.raises(ogive.InputError, match="no bank"):
        _ = fit.bank


def test_joint_refuses_a_perfect_order():
    answers = [[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 0, 1]]
    with pytest.raises(ogive.InputError, match="no finite maximum"):
        ogive.fit_sdt(answers, 2, method="joint")


@pytest.mark.parametrize("method", METHODS)
def test_disconnected_designs_warn(method):
    responses = sdt.simulate(200, 12, seed=1).responses.astype(float)
    responses.iloc[:100, :6] = responses.iloc[100:, 6:] = np.nan
    with pytest.warns(ogive.OgiveWarning, match="disconnected.*'I1'.*'I7'"):
        assert ogive.fit_sdt(responses, 4, method=method).components == 2
    with pytest.raises(ogive.InputError, match="No item links"):
        ogive.fit_sdt(responses, 4, groups=np.repeat(["a", "b"], 100))

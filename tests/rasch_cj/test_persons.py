"""Person mode beyond the reference cases, and judges."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares, minimize

import ogive
from ogive.rasch_cj import prose, simulate
from tests.rasch_cj import twins
from tests.rasch_cj.twins import fit_persons, fit_quietly
from tests.support import assert_close


def pupils(count=120, items=10, each=16, **options):
    return simulate(count, items, objects="persons", n_comparisons=count * each // 2, **options)


DATA = pupils(n_judges=30, seed=1)


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.kernel
def test_corrected_scales_maximise_the_laplace_approximation():
    data = pupils(60, 6, 12, n_rankings=60, n_categories=3, seed=2)
    scores = data.responses.to_numpy()
    fit = fit_persons(
        replace(
            data,
            responses={"A": data.responses[:30], "B": data.responses[30:].reset_index(drop=True)},
        )
    )
    thresholds = twins.by_item(data.anchors, "tau")
    lists = [
        twins.lists_of(own, data.persons["person"]) for own in (data.comparisons, data.rankings)
    ]
    theta = np.zeros(60)

    def marginal(x):
        unit, shift, mean, sd = (
            np.repeat(own, 30) for own in ([1, np.exp(x[0])], [0, x[3]], x[4:6], np.exp(x[6:]))
        )
        while True:
            e = unit * theta - shift
            normaliser, expected, variance = twins.item_moments(thresholds, e).sum(axis=2)
            value = (
                scores.sum(axis=1) * e - normaliser - ((theta - mean) / sd) ** 2 / 2 - np.log(sd)
            ).sum()
            gradient = unit * (scores.sum(axis=1) - expected) - (theta - mean) / sd**2
            information = np.diag(unit**2 * variance + sd**-2)
            for own, u in zip(lists, np.exp(x[1:3]), strict=True):
                slope, curvature = twins.choice_derivatives(own, u * theta)
                value += twins.choice_loglik(own, u * theta)
                gradient, information = gradient + u * slope, information + u**2 * curvature
            if np.abs(gradient).max() < 1e-10:
                return value - np.linalg.slogdet(information)[1] / 2 + x[6:].sum()
            theta[:] += np.linalg.solve(information, gradient)

    scales = np.r_[np.log(fit.units["unit"][1:]), fit.tests["shift"][1]]
    best = minimize(lambda own: -marginal(np.r_[scales, own]), np.zeros(4), jac="3-point", tol=1e-6)
    gradient, hessian = twins.differences(marginal, np.r_[scales, best.x])
    assert_close(gradient, np.zeros(8), 1e-5)
    errors = np.r_[(fit.units["se"] / fit.units["unit"])[1:], fit.tests["se_shift"][1]]
    assert_close(errors / np.sqrt(np.diag(np.linalg.inv(-hessian))[:4]), np.ones(4), 0.01)


@pytest.mark.parametrize("pairing", ["random", "adaptive", "streamed"])
def test_the_default_is_unbiased_and_its_intervals_and_contrasts_have_their_size(pairing):
    rows = []
    for seed in range(40):
        if pairing == "streamed":
            data = twins.streamed(300, seed)
        else:
            data = pupils(300, 12, 20, units={"comparisons": 1.5}, pairing=pairing, seed=seed)
        fit = fit_persons(data, threads=1)
        truth, location = data.persons["location"], fit.persons["location"]
        rows.append(
            [
                fit.units["unit"][1] / data.units["comparisons"],
                location.cov(truth) / truth.var(),
                ((location - truth).abs() < 1.96 * fit.persons["se"]).mean(),
                (fit.invariance.persons["p"] < 0.05).mean(),
                fit.is_adaptive,
            ]
        )
    ratio, slope, coverage, size, share = np.mean(rows, axis=0)
    assert abs(ratio - 1) < (0.045 if pairing == "streamed" else 0.03)  # 2.5 standard errors
    assert 0.96 < slope < 1.1
    assert coverage > 0.93
    assert 0.04 < size < 0.065
    assert abs(share - (pairing == "adaptive")) < 0.1


@pytest.mark.parametrize("size", [2, 3, 8])
def test_random_rankings_are_not_taken_for_adaptive(size):
    data = simulate(400, 10, objects="persons", n_rankings=3200 // size, ranking_size=size, seed=1)
    assert not fit_persons(data).is_adaptive


@pytest.mark.parametrize("frame", ["comparisons", "rankings"])
def test_random_sets_that_are_judged_repeatedly_are_not_taken_for_adaptive(frame):
    for seed in range(40):
        data = simulate(60, 10, objects="persons", n_comparisons=90, n_rankings=30, seed=seed)
        tables = {"comparisons": None, "rankings": None}
        tables[frame] = getattr(data, frame).assign(count=10)
        fit = fit_persons(replace(data, **tables), units={frame: 1}, prior_sd=3, threads=1)
        assert not fit.is_adaptive


def test_the_methods_paragraph_names_each_treatment():
    adaptive, streamed = pupils(pairing="adaptive", seed=1), twins.streamed(300, 1)
    words = ["was adaptive", "within classes", "prior with SD 2.5."]
    fits = [fit_persons(adaptive), fit_persons(streamed), fit_persons(DATA, prior_sd=2.5)]
    for fit, own in zip(fits, words, strict=True):
        assert [word for word in words if word in str(prose.methods(fit))] == [own]


def test_adaptive_pairing_divides_each_prior_out_of_the_posterior():
    data = pupils(80, 10, 20, pairing="adaptive", n_judges=60, seed=1)
    fit = fit_persons(data, units={"comparisons": 1})
    location, variance = fit.persons["location"], fit.persons["se"] ** 2
    lists = twins.lists_of(data.comparisons, data.persons["person"])
    thresholds = twins.by_item(data.anchors, "tau")

    def misfit(x):
        mean, precision, theta = x[0], np.exp(x[1]), np.zeros(80)
        for _ in range(8):
            _, expected, own = twins.item_moments(thresholds, theta).sum(axis=2)
            slope, information = twins.choice_derivatives(lists, theta)
            inverse = np.linalg.inv(information + np.diag(own + precision))
            slope += data.responses.sum(axis=1).to_numpy() - expected - precision * (theta - mean)
            theta += inverse @ slope
        left = 1 / np.diag(inverse) - precision
        return np.r_[theta + precision * (theta - mean) / left - location, 1 / left - variance]

    assert np.abs(least_squares(misfit, np.zeros(2)).fun).max() < 1e-7
    assert_close(np.diag(fit.cov), variance, 1e-12)
    assert abs((fit.clustered_se["se_clustered"] / fit.persons["se"]).mean() - 1) < 0.05


def test_few_sharp_judgements_give_no_false_unit():
    fits = [fit_persons(pupils(80, 8, 4, units={"comparisons": 4}, seed=s)) for s in range(30)]
    found = np.array([fit.units.loc[1, ["unit", "se"]] for fit in fits if fit.converged], float)
    assert 0 < len(found) < 30
    assert (np.log(found[:, 0] / 4) < 3 * found[:, 1] / found[:, 0]).all()


def test_no_default_measure_is_vague_without_being_flagged():
    flagged = 0
    for seed in range(150):
        data = pupils(15, 4, 6, units={"comparisons": 0.5}, seed=seed)
        try:
            fit = fit_persons(replace(data, responses=data.responses[:10]), threads=1)
        except ogive.InputError:
            continue
        flagged += any("hardly place" in note for note in fit.notes)
        assert not (fit.persons["se"] > 15).any()
    assert flagged


def test_a_person_whose_work_belies_their_answers_is_found():
    data = pupils(200, 40, 30, seed=3)
    weakest = data.persons["location"].idxmin()
    data.responses.iloc[weakest] = 1
    contrasts = fit_persons(data).invariance.persons
    assert list(contrasts["person"][contrasts["p_adj"] < 0.01]) == [f"P{weakest + 1}"]


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("pairing", "estimator"),
    [("random", "joint"), ("adaptive", "corrected"), ("classes", "corrected")],
)
def test_sampled_results_are_close_to_exact_ones(pairing, estimator):
    data = pupils(600, 20, 20, pairing=pairing, n_judges=150, seed=4)
    exact, sampled = (
        fit_persons(data, exact=own, unit_estimator=estimator) for own in (True, False)
    )
    assert any("approximate" in note for note in sampled.notes)
    assert abs(sampled.units["unit"][1] / exact.units["unit"][1] - 1) < 0.005
    assert root_mean_square(sampled.persons["se"] / exact.persons["se"] - 1) < 0.01
    assert (
        root_mean_square(sampled.invariance.persons["se"] / exact.invariance.persons["se"] - 1)
        < 0.02
    )
    assert (
        root_mean_square(
            sampled.clustered_se["se_clustered"] / exact.clustered_se["se_clustered"] - 1
        )
        < 0.02
    )


def test_threads_change_no_bit_at_large_sizes_where_cov_is_refused():
    data = pupils(14_000, 10, 16, n_rankings=14_000, seed=5)
    one, two = (fit_persons(data, threads=count) for count in (1, 2))
    assert one.persons.equals(two.persons)
    assert one.invariance.persons.equals(two.invariance.persons)
    with pytest.raises(ogive.InputError, match="limit is 10000 persons"):
        _ = one.cov


@pytest.mark.parametrize("estimator", ["corrected", "joint"])
def test_full_scorers_who_lose_only_to_each_other_are_extreme(estimator):
    responses = pd.concat([DATA.responses, DATA.responses[:2] * 0 + 1], ignore_index=True)
    rows = [("P121", "P122"), ("P122", "P121"), ("P121", "P1"), ("P122", "P2")]
    more = pd.DataFrame([(a, b, a, "J1") for a, b in rows], columns=DATA.comparisons.columns)
    data = replace(DATA, responses=responses, comparisons=pd.concat([DATA.comparisons, more]))
    fit = fit_persons(data, unit_estimator=estimator)
    assert fit.persons["extreme"][120:].all()
    assert fit.persons["se"].notna().all()
    assert_close(np.diag(fit.cov), fit.persons["se"][~fit.persons["extreme"]] ** 2, 1e-9)
    assert not fit_persons(data, prior_sd=3).persons["extreme"].any()


def test_reversed_judgements_collapse_the_default_unit():
    fit = fit_persons(DATA, winner_is="lower")
    assert fit.collapsed_units == ["comparisons"]
    assert not fit.converged


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": ["same", "same", *range(118)]}, "identifier 'same' is repeated"),
        ({"id": [" ", *range(119)]}, "Row 1 .* no identifier"),
        ({"id": [f"S{k}" for k in range(120)]}, "judged persons 'P.*check id"),
        ({"anchors": DATA.anchors[2:]}, "no anchors for 'I1', 'I2'"),
        ({"anchors": None}, "needs responses, and anchors"),
        ({"responses": DATA.responses.replace(1, 2)}, "value 2 in row 1, item 'I"),
        ({"comparisons": DATA.comparisons.assign(threshold_a=1)}, "persons have none"),
        ({"responses": DATA.responses * 0, "comparisons": None}, "Every person is extreme"),
    ],
)
def test_refusals_name_the_place(options, message):
    given = {"responses": DATA.responses, "comparisons": DATA.comparisons, "anchors": DATA.anchors}
    with pytest.raises(ogive.InputError, match=message):
        ogive.fit_rasch_cj(**(given | options), objects="persons")


def test_judge_statistics_match_their_definition():
    table = simulate(0, 12, n_comparisons=900, n_judges=15, seed=6).comparisons
    contrary = table["judge"] == "J3"
    table.loc[contrary, "winner"] = table["object_a"].where(
        table["winner"] != table["object_a"], table["object_b"]
    )
    fit = ogive.fit_rasch_cj(comparisons=table, judge="judge")
    lists, eta = twins.lists_of(table, fit.items["item"]), fit.items["location"].to_numpy()
    upset = 1 / (1 + np.exp(eta[lists[:, 0]] - eta[lists[:, 1]]))
    terms = pd.DataFrame(
        {"square": upset**2, "variance": upset * (1 - upset), "odds": upset / (1 - upset)}
    )
    means = terms.groupby(table["judge"], sort=False).mean()
    assert_close(fit.judges["infit"], means["square"] / means["variance"], 1e-10)
    assert_close(fit.judges["outfit"], means["odds"], 1e-10)
    assert fit.judges["judge"][fit.judges["infit"].idxmax()] == "J3"
    scores = np.array(
        [twins.choice_derivatives(lists[table["judge"] == own], eta)[0] for own in means.index]
    )
    sandwich = ((scores @ fit.cov.to_numpy()) ** 2).sum(axis=0) * 15 / 14
    assert_close(fit.clustered_se["se_clustered"], np.sqrt(sandwich), 1e-9)
    assert_close(fit.reliability["comparisons_separation"], fit.reliability["items"], 1e-8)


def test_clustered_errors_agree_with_the_model_when_judges_are_alike():
    data = simulate(300, 10, n_comparisons=2000, n_rankings=400, n_judges=200, seed=7)
    items, persons = fit_quietly(data.responses, data.comparisons, data.rankings), fit_persons(DATA)
    assert abs((items.clustered_se["se_clustered"] / items.items["se"]).mean() - 1) < 0.05
    assert abs((persons.clustered_se["se_clustered"] / persons.persons["se"]).mean() - 1) < 0.05
    assert abs(items.judges["infit"].mean() - 1) < 0.05


def test_split_halves_expose_what_adaptive_pairing_inflates():
    table = simulate(
        0, 200, locations=0, n_comparisons=1500, pairing="adaptive", n_judges=20, seed=8
    ).comparisons
    fit = fit_quietly(comparisons=table)
    with pytest.warns(ogive.OgiveWarning, match="Adaptive pairing"):
        reliability = fit.reliability
    assert reliability["comparisons_split_half"] < 0.1 < 0.4 < reliability["comparisons_separation"]

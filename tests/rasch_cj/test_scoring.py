"""The bank against a fine grid."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import ogive
from ogive.rasch_cj import simulate
from tests.rasch_cj import twins
from tests.support import assert_close

GRID = np.linspace(-22, 22, 8801)
BANKS = {
    "binary": [[tau] for tau in np.linspace(-2, 2, 19)],
    "gaps": [[-5], [-4.6], [0.3], [5], [6.1]],
    "disordered": [[2, -2.2], [1, 0, -1.5], [0.5], [-3, 3.3]],
    "many scores": [np.linspace(-2, 2.5, 30), np.linspace(-1, 1, 12), [0.4]],
}


def bank_of(thresholds, **parameters):
    rows = [
        (f"I{j + 1}", k + 1, tau) for j, own in enumerate(thresholds) for k, tau in enumerate(own)
    ]
    return ogive.Bank.from_table(pd.DataFrame(rows, columns=["item", "k", "tau"]), **parameters)


@pytest.mark.kernel
@pytest.mark.parametrize("name", BANKS)
def test_estimators_match_a_fine_grid(name):
    thresholds, random = BANKS[name], np.random.default_rng(1)
    bank = bank_of(thresholds, person_mean=0.4, person_sd=1.5)
    scores = random.binomial(
        [len(own) for own in thresholds], random.beta(0.5, 0.5, (150, 1))
    ).astype(float)
    scores[:, 1:][
        random.random((150, len(thresholds) - 1)) < random.choice([0, 0.2, 0.8], (150, 1))
    ] = np.nan
    answered, raw = ~np.isnan(scores), np.nansum(scores, axis=1)
    normaliser, _, variance = twins.item_moments(thresholds, GRID)
    loglik = np.outer(raw, GRID) - answered @ normaliser.T

    def at(locations):
        moments = twins.item_moments(thresholds, locations)
        return (moments * answered).sum(axis=2)

    wle, ml, eap = (bank.score_array(scores, estimator=own) for own in ("wle", "ml", "eap"))
    heights = loglik + np.log(answered @ variance.T) / 2
    own_normaliser, own_mean, own_variance = at(wle.location)
    assert (
        raw * wle.location - own_normaliser + np.log(own_variance) / 2 > heights.max(axis=1) - 1e-8
    ).all()
    slope = np.log(at(wle.location + 1e-5)[2] / at(wle.location - 1e-5)[2]) / 4e-5
    assert_close(own_mean - slope, raw, 1e-7)
    assert_close(wle.se, own_variance**-0.5, 1e-9)

    extreme = (raw == 0) | (raw == answered @ [len(own) for own in thresholds])
    assert list(ml.status == ogive.Status.EXTREME) == list(np.isnan(ml.location)) == list(extreme)
    assert_close(at(np.nan_to_num(ml.location))[1][~extreme], raw[~extreme], 1e-9)

    posterior = loglik - (GRID - 0.4) ** 2 / 4.5
    posterior = np.exp(posterior - logsumexp(posterior, axis=1, keepdims=True))
    assert_close(eap.location, posterior @ GRID, 1e-7)
    assert_close(eap.se, np.sqrt(posterior @ GRID**2 - (posterior @ GRID) ** 2), 1e-7)

    copy = pickle.loads(pickle.dumps(bank))
    for estimator, together in (("wle", wle), ("eap", eap)):
        alone = [copy.score_array(row, estimator=estimator).location[0] for row in scores]
        assert alone == list(together.location)


def test_of_two_equal_roots_the_lower_is_taken():
    assert bank_of([[-4], [4]]).score_array([1, 0]).location[0] < -2


def test_the_person_distribution_maximises_the_marginal_likelihood():
    data = simulate(300, 6, n_categories=3, person_mean=0.7, person_sd=1.4, missing=0.1, seed=2)
    fit = ogive.fit_rasch_cj(data.responses)
    test = json.loads(fit.bank.to_json())["model"]["tests"][0]
    normaliser = twins.item_moments(twins.by_item(fit.anchors, "tau"), GRID[::20])[0]
    loglik = (
        np.outer(data.responses.sum(axis=1), GRID[::20])
        - data.responses.notna().to_numpy() @ normaliser.T
    )

    def marginal(x):
        return (
            logsumexp(loglik - ((GRID[::20] - x[0]) / x[1]) ** 2 / 2, axis=1) - np.log(x[1])
        ).sum()

    gradient = twins.differences(marginal, np.array([test["person_mean"], test["person_sd"]]))[0]
    assert_close(gradient, [0, 0], 1e-4)


def test_new_answers_are_read_in_the_original_codes():
    responses = simulate(300, 5, n_categories=4, seed=3).responses + 1
    responses["I1"] = responses["I1"].replace(3, 2)
    fit = ogive.fit_rasch_cj(responses)
    assert any("codes 1, 2, 4 are scored 0, 1, 2" in note for note in fit.notes)
    assert fit.bank.score(responses)["location"].equals(fit.persons["location"])
    scores = fit.bank.score_array(
        [[3, 2, 2, 2, 2], [np.nan, 2, 2, 2, 2], [0, 2, 2, 2, 2]], on_invalid="flag"
    )
    assert scores.location[0] == scores.location[1]
    assert (scores.n_ignored[0], scores.status[2]) == (1, ogive.Status.INVALID)


def test_the_items_or_the_caller_settle_the_test():
    locations = np.linspace(-1.5, 1.5, 9)
    first = simulate(900, 9, locations=locations, seed=4).responses.iloc[:, :7]
    second = simulate(900, 9, locations=2 * locations, seed=5).responses.iloc[:, 2:]
    fit = ogive.fit_rasch_cj({"A": first, "B": second})
    assert abs(fit.units["unit"][1] - 2) < 0.4
    assert list(fit.bank.score(second)["location"]) == list(fit.persons["location"][900:])
    shared = second.iloc[:, :5]
    with pytest.raises(ogive.InputError, match=r"row 1 do not settle.*'A', 'B'"):
        fit.bank.score(shared)
    unit = fit.units["unit"][1]
    own = ogive.Bank.from_table(fit.anchors.assign(tau=unit * fit.anchors["tau"])).score(shared)
    assert_close(fit.bank.score(shared, test="B")["location"], own["location"] / unit, 1e-8)


@pytest.mark.parametrize(
    "damage",
    [
        lambda bank: bank["model"]["tests"][0].update(unit=0),
        lambda bank: bank["model"]["tests"][0].update(person_sd=-1),
        lambda bank: bank["model"]["tests"][0].update(items=["Q"]),
        lambda bank: bank["model"].update(tests=[]),
        lambda bank: bank["items"][0].update(scores=[0, 5]),
        lambda bank: bank["items"][0].update(codes=[1, 1]),
        lambda bank: bank["items"][0].update(thresholds=[]),
        lambda bank: bank["items"][0].update(thresholds=[1e300]),
    ],
)
def test_damaged_banks_are_refused(damage):
    document = json.loads(bank_of([[0], [1]]).to_json())
    damage(document)
    with pytest.raises(ogive.InputError, match="cannot be read"):
        ogive.Bank.from_json(json.dumps(document))

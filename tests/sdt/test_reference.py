"""The stored reference results, under every method."""

import json

import numpy as np
import pandas as pd
import pytest

import ogive
from ogive import sdt
from tests.support import assert_close, reference

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")
METHODS = ["marginal", "approximate", "joint"]
TOLERANCE = 1e-7


def read_case(case):
    folder = reference("sdt", case)
    responses = pd.read_csv(folder / "responses.csv", skip_blank_lines=False)
    return folder, responses, pd.read_csv(folder / "items.csv")


def check(fit, expected, score):
    assert fit.converged
    assert fit.loglik == pytest.approx(expected["loglik"], abs=1e-5)
    items, persons = pd.DataFrame(expected["items"]), pd.DataFrame(expected["persons"])
    for column in ("location", "se", "lower", "upper"):
        assert_close(fit.items[column], items[column], TOLERANCE, column)
    own = fit.persons.head(len(persons))
    assert list(own["extreme"]) == list(persons["extreme"])
    results = [(own, "wle" if fit.method == "marginal" else "theta")]
    if fit.method == "marginal":
        assert_close(fit.person_sd, expected["person_sd"], TOLERANCE)
        assert_close(fit.person_sd_se, expected["person_sd_se"], TOLERANCE)
        results += [(score("wle"), "wle"), (score("ml"), "ml"), (score("eap"), "theta")]
    if fit.method == "joint":
        assert fit.components == expected["components"]
    for table, name in results:
        assert_close(table["location"][: len(persons)], persons[name], TOLERANCE, name)
        assert_close(table["se"][: len(persons)], persons[f"{name}_se"], TOLERANCE, f"{name}_se")


@pytest.mark.kernel
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", ["edge_sim", "faces_sim", "flat_sim", "iqitems", "sat12"])
def test_case(case, method):
    folder, responses, items = read_case(case)
    fit = ogive.fit_sdt(responses, items["m"], method=method)
    expected = json.loads((folder / "expected.json").read_text())[method]
    check(fit, expected, lambda estimator: fit.bank.score(responses, estimator=estimator))


@pytest.mark.parametrize("case", ["iqitems", "sat12"])
def test_raw_choices_give_the_scored_result(case):
    folder, responses, items = read_case(case)
    raw = pd.read_csv(folder / "raw.csv", skip_blank_lines=False)
    fit = ogive.fit_sdt(raw, items["m"], key=items["key"])
    pd.testing.assert_frame_equal(fit.items, ogive.fit_sdt(responses, items["m"]).items)
    pd.testing.assert_frame_equal(fit.bank.score(raw), fit.bank.score(responses, scored=True))
    assert list(fit.below_chance["item"]) == (["Item.6", "Item.32"] if case == "sat12" else [])


@pytest.mark.kernel
@pytest.mark.parametrize("method", METHODS)
def test_counts(method):
    case = json.loads(reference("sdt", "counts.json").read_text())
    right, trials = case["correct"], case["trials"]
    fit = ogive.fit_sdt(right, case["m"], trials=trials, method=method)
    check(
        fit,
        case["expected"][method],
        lambda estimator: sdt.score_counts(fit.bank, right, trials, estimator=estimator),
    )


@pytest.mark.parametrize("name", ["link.csv", "link_far.csv"])
def test_link(name):
    table = pd.read_csv(reference("sdt", name))
    log_p, log_q = sdt.log_probabilities(table["d"], table["m"])
    np.testing.assert_allclose(log_p, table["log_p"], rtol=1e-10, atol=1e-300)
    np.testing.assert_allclose(log_q, table["log_q"], rtol=1e-10, atol=1e-300)
    for m, own in table.groupby("m"):
        bank = ogive.Bank.from_table({"item": ["a"], "m": [m], "location": [0.0]})
        information = bank._core.curves(0, own["d"].to_numpy(), ogive.bank.score_options())
        np.testing.assert_allclose(
            information["information"], -own["dlogp"] * own["dlogq"], rtol=1e-10, atol=1e-300
        )


def test_the_articles_analyses():
    folder, responses, items = read_case("faces_sim")
    persons = pd.read_csv(folder / "persons.csv")
    expected = json.loads((folder / "analyses.json").read_text())

    def agrees(table, rows, keys):
        rows = pd.DataFrame(rows)
        both = rows.merge(table, on=keys, suffixes=("", "_own"))
        assert len(both) == len(rows) == len(table)
        for column in rows.columns.difference(keys):
            np.testing.assert_allclose(both[f"{column}_own"], both[column], rtol=1e-6)

    combined = ogive.fit_sdt(responses, items["m"], method="approximate")
    tasks = sdt.fit_tasks(responses, items["m"], items["task"], method="approximate")
    for task, fit in tasks.items():
        assert_close(fit.persons["location"], expected["task_theta"][task], TOLERANCE)
    joint = ogive.fit_sdt(responses, items["m"], method="joint")
    agreement = sdt.method_agreement(combined, joint).reset_index()
    agrees(agreement, [{"index": k, **v} for k, v in expected["agreement"].items()], ["index"])
    paired = sdt.compare_conditions(
        {"combined": combined, **tasks}, persons["subject"], persons["condition"]
    )
    agrees(paired, [{"fit": k, **v} for k, v in expected["paired"].items()], ["fit"])
    by_trial = sdt.item_correlations(tasks, items.set_index("item")["trial"])
    agrees(by_trial, expected["item_correlations"], ["a", "b"])
    by_person = sdt.person_correlations(tasks, persons["condition"]).replace("all", "both")
    agrees(by_person, expected["person_correlations"], ["a", "b", "condition"])
    assert list(combined.below_chance["item"]) == expected["below_chance"]
    rasch = sdt.rasch_comparison(combined, np.where(items["block"] % 2, "odd", "even"))
    assert_close(rasch.items["rasch"], expected["rasch_locations"], TOLERANCE)
    agrees(rasch.lines.rename(columns={"set": "blocks"}), expected["rasch"], ["blocks", "m"])

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import ogive
from ogive import sdt
from ogive.cli import main
from tests.sdt import twin
from tests.support import run_python

DATA = sdt.simulate(300, locations=np.linspace(-1, 1, 6), choices=True, missing=0.05, seed=7)
RAW, KEY = DATA.responses, DATA.items.set_index("item")["key"]
SCORED = (RAW == KEY).astype(float).where(RAW.notna())
FIT = ogive.fit_sdt(SCORED, 4)
COHORT = np.resize(["young", "old"], len(RAW))


def written(table, labels):
    return table.map(lambda code: labels[int(code) - 1], na_action="ignore")


def changed(table, value):
    table = table.astype(object if isinstance(value, str) else table.dtypes.iloc[0])
    table.iloc[4, 2] = value
    return table


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, twin.as_long])
@pytest.mark.parametrize("declared", [None, "options", "categories"])
@pytest.mark.parametrize(
    "labels",
    [[1, 2, 3, 4], [0, 1, 2, 3], [10, 20, 30, 40], list("ABCD"), ["up", "down", "left", "right"]],
)
def test_choices_however_written(labels, declared, form):
    raw = form(written(RAW, labels))
    options = {declared: labels} if declared else {}
    fit = ogive.fit_sdt(raw, 4, key=written(KEY, labels), **options)
    pd.testing.assert_frame_equal(fit.items, FIT.items)
    bank = ogive.Bank.from_json(fit.bank.to_json())
    for scores in (bank.score(raw), bank.score(SCORED, scored=True)):
        np.testing.assert_array_equal(scores["location"], FIT.persons["location"])
    with pytest.raises(ogive.InputError, match="I3"):
        bank.score(changed(written(RAW, labels), "x" if isinstance(labels[0], str) else 7))


def test_a_missing_code_of_the_choices_is_no_missing_score():
    fit = ogive.fit_sdt(RAW.fillna(0), 4, key=KEY, na_codes=0)
    for scores in (fit.bank.score(SCORED, scored=True), fit.bank.score(RAW.fillna(0))):
        np.testing.assert_array_equal(scores["location"], FIT.persons["location"])


def test_worded_scores_and_per_item_forms():
    words = SCORED.replace({0: "miss", 1: "hit"})
    for m in (
        [4] * 6,
        np.full(6, 4.0),
        pd.Series(4, KEY.index[::-1]),
        dict.fromkeys(KEY.index.str.lower(), "4"),
    ):
        fit = ogive.fit_sdt(words, m, categories=["miss", "hit"])
        pd.testing.assert_frame_equal(fit.items, FIT.items)


@pytest.mark.parametrize(
    ("responses", "arguments", "message"),
    [
        *(
            (SCORED, {"m": [4, 4, m, 4, 4, 4]}, "I3")
            for m in (1, 2.5, 0, -3, 1001, np.nan, np.inf, "x", None, True)
        ),
        (SCORED, {"m": [4, 4]}, "2 values for the 6 items"),
        (SCORED, {"m": {"I1": 4}}, "no m for 'I2'"),
        *((changed(SCORED, value), {}, "row 5, item 'I3'") for value in (2, -1, 0.5, np.inf, "x")),
        (RAW, {}, "need a key"),
        (RAW, {"key": {**KEY, "I3": 5}}, "key of item 'I3'"),
        (RAW, {"key": {**KEY, "I3": "B"}}, "'I3'"),
        (RAW, {"key": KEY[1:]}, "no key for 'I1'"),
        (RAW, {"key": KEY, "options": [1, 2, 3, 4, 5]}, "m = 4 and 5 options"),
        (changed(RAW, 9), {"key": KEY}, "row 5, item 'I3'"),
        (RAW.replace({"I3": {4: 99}}), {"key": {**KEY, "I3": 1}}, "99"),
        (written(RAW, "ABCD"), {"key": "E"}, "key of item 'I1'"),
        (changed(written(RAW, "ABCD"), "Z"), {"key": "A"}, "row 5, item 'I3'"),
        (changed(SCORED, 4), {"trials": 3}, "row 5, item 'I3', but only 3"),
        (changed(SCORED, 0.5), {"trials": 3}, "row 5, item 'I3'"),
        (SCORED, {"trials": changed(SCORED * 0 + 3, -1)}, "row 5, item 'I3'"),
        (SCORED, {"trials": np.ones((3, 6))}, "3 rows"),
        (SCORED, {"trials": 10**9}, "too many to integrate"),
        (RAW, {"trials": 4, "key": KEY}, "key or trials"),
        (SCORED, {"method": "em"}, "marginal"),
        (SCORED, {"method": "joint", "groups": COHORT}, "marginal"),
        (SCORED, {"method": "approximate", "anchors": FIT}, "marginal"),
        (SCORED, {"groups": COHORT[1:]}, "299 values"),
        (SCORED, {"groups": [None, *COHORT[1:]]}, "row 1 has no group"),
        (SCORED, {"anchors": {"Q1": 0}}, "Q1"),
        (SCORED, {"anchors": {"I1": np.inf}}, "I1"),
        (SCORED, {"anchors": FIT, "m": 3}, "m = 3, but 4"),
        (np.eye(2, 10_001), {}, "10000"),
        (SCORED[:1], {}, "both right and wrong"),
        (SCORED[:0], {}, "0 rows"),
    ],
)
def test_refusals_name_the_place(responses, arguments, message):
    with pytest.raises(ogive.InputError, match=message):
        ogive.fit_sdt(responses, **{"m": 4, **arguments})


def test_anchors_in_every_form():
    fixed = FIT.items[:3].assign(location=lambda items: items["location"] + 2)
    by_name = fixed.set_index("item")["location"]
    for anchors in (
        fixed,
        pl.from_pandas(fixed),
        by_name,
        dict(by_name),
        ogive.Bank.from_table(fixed),
    ):
        fit = ogive.fit_sdt(SCORED, 4, anchors=anchors)
        np.testing.assert_allclose(fit.items["location"], FIT.items["location"] + 2, atol=1e-7)
        assert fit.person_mean == pytest.approx(2)
        assert fit.below_chance["item"].tolist() == FIT.below_chance["item"].tolist()
    eap = [own.bank.score(SCORED, estimator="eap")["location"] for own in (fit, FIT)]
    np.testing.assert_allclose(eap[0], eap[1] + 2, atol=1e-7)


def test_anchors_bring_their_options():
    labels = ["up", "down", "left", "right"]
    raw, key = written(RAW, labels), written(KEY, labels)
    earlier = ogive.fit_sdt(raw[["I1", "I2"]], 4, key=key)
    raw["I1"] = key["I1"]  # too few answers to show the options, and all of them right
    fit = ogive.fit_sdt(raw, 4, key=key[2:], anchors=earlier)
    pd.testing.assert_frame_equal(sdt.bank_table(fit.bank)[:2], sdt.bank_table(earlier.bank))
    other = next(label for label in labels if label != key["I1"])
    with pytest.raises(ogive.InputError, match="I1"):
        ogive.fit_sdt(raw, 4, key={**key, "I1": other}, anchors=earlier)


def test_groups_in_every_form():
    expected = ogive.fit_sdt(SCORED, 4, groups=COHORT).groups
    assert list(expected["group"]) == ["young", "old"]
    for responses, groups in [
        (SCORED.assign(cohort=COHORT), "cohort"),
        (pl.from_pandas(SCORED), pl.Series(COHORT)),
        (SCORED.rename_axis("row"), pd.Series(COHORT).rename_axis("row")[::-1]),
        (twin.as_long(SCORED), dict(enumerate(COHORT))),
        (SCORED.assign(id=SCORED.index[::-1]), pd.Series(COHORT[::-1]).rename_axis("id")),
    ]:
        pd.testing.assert_frame_equal(ogive.fit_sdt(responses, 4, groups=groups).groups, expected)
    ordered = ogive.fit_sdt(SCORED, 4, groups=pd.Categorical(COHORT)).groups
    assert ordered["mean"].tolist() == pytest.approx([0, -expected["mean"][1]])


def test_trials_in_every_form():
    right = sdt.simulate(30, 4, trials=8).responses
    expected = ogive.fit_sdt(right, 4, trials=8).items
    table = right * 0 + 8
    for responses, trials in [
        (right, [8] * 4),
        (right, dict.fromkeys(right, 8)),
        (right, table.iloc[:, ::-1]),
        (right, table.to_numpy()),
        (twin.as_long(right), 8),
        (twin.as_long(right), twin.as_long(table)),
    ]:
        pd.testing.assert_frame_equal(ogive.fit_sdt(responses, 4, trials=trials).items, expected)


def test_the_simulator_is_seeded():
    pd.testing.assert_frame_equal(sdt.simulate(seed=1).responses, sdt.simulate(seed=1).responses)
    assert not sdt.simulate(seed=1).responses.equals(sdt.simulate(seed=2).responses)


def test_command(tmp_path, monkeypatch):
    def run(arguments):
        return CliRunner().invoke(main, ["sdt", *arguments.split()])

    monkeypatch.chdir(tmp_path)
    written(RAW, "ABCD").assign(cohort=COHORT).to_csv("raw.csv", index_label="id")
    key = DATA.items[["item", "m"]].assign(key=written(KEY, "ABCD").array, options="A|B|C|D")
    key.to_csv("key.csv", index=False)
    SCORED.to_csv("scored.csv", index=False)
    (SCORED * 0 + 1).to_csv("trials.csv", index=False)

    assert "Person SD" in run("raw.csv --key key.csv --ignore cohort --out first").output
    np.testing.assert_allclose(pd.read_csv("first/items.csv")["se"], FIT.items["se"])
    for anchors in ("first/bank.json", "first/items.csv"):
        assert "young" in run(f"raw.csv --key key.csv --groups cohort --anchors {anchors}").output
    for arguments in ("--method joint", "--trials 1", "--trials trials.csv"):
        assert run(f"scored.csv --m 4 {arguments}").exit_code == 0
    assert run("scored.csv").exit_code == run("raw.csv --m 4 --key key.csv").exit_code == 2
    assert "whole number" in run("scored.csv --m 2.5").output


def test_the_example_script_runs():
    assert "Rasch against" in run_python("examples/sdt_article.py").stdout


def test_an_unchosen_zero_is_still_an_option():
    item = KEY.index[KEY != 1][0]
    raw = (RAW - 1).replace({item: {0: np.nan}})
    bank = ogive.fit_sdt(raw, 4, key=KEY - 1).bank
    assert sdt.bank_table(bank)["options"].tolist() == [[0, 1, 2, 3]] * 6


def test_subject_numbers_are_not_counts():
    counts = sdt.simulate(20, 5, 2, trials=100, seed=1).responses.assign(subject=range(1, 21))
    with pytest.raises(ogive.InputError, match="'subject' does not look like an item"):
        ogive.fit_sdt(counts, 2, trials=100)
    assert len(ogive.fit_sdt(counts, 2, trials=100, items=list(counts)).items) == 6


@pytest.mark.parametrize("form", [pd.DataFrame, twin.as_long])
@pytest.mark.parametrize("labels", [[1, 2, 3, 4], list("ABCD")])
def test_anchors_bring_their_keys(labels, form):
    raw = written(RAW, labels)
    earlier = ogive.fit_sdt(raw, 4, key=written(KEY, labels))
    for answers in (raw, SCORED):
        assert ogive.fit_sdt(form(answers), 4, anchors=earlier).loglik == pytest.approx(FIT.loglik)
    with pytest.raises(ogive.InputError, match="no key for 'new'"):
        ogive.fit_sdt(form(raw.assign(new=raw["I1"])), 4, anchors=earlier)


def test_anchors_whose_options_are_0_and_1_need_the_key():
    earlier = ogive.fit_sdt(1 - SCORED, 2, key=0)
    with pytest.raises(ogive.InputError, match="choices or scores"):
        ogive.fit_sdt(1 - SCORED, 2, anchors=earlier)
    for answers, given in ((1 - SCORED, {"key": 0}), (SCORED, {"anchors": earlier.items})):
        fit = ogive.fit_sdt(answers, 2, **{"anchors": earlier, **given})
        assert fit.loglik == pytest.approx(earlier.loglik)


def test_tasks_take_options_and_categories_for_all_items():
    tasks = list("aaabbb")
    expected = sdt.fit_tasks(SCORED, 4, tasks)["b"].items
    words = SCORED.replace({0: "miss", 1: "hit"})
    for fits in (
        sdt.fit_tasks(RAW, 4, tasks, key=KEY, options=[[1, 2, 3, 4]] * 6),
        sdt.fit_tasks(words, 4, tasks, categories={item: ["miss", "hit"] for item in words}),
    ):
        pd.testing.assert_frame_equal(fits["b"].items, expected)


def test_an_array_of_trials_pairs_with_shuffled_rows_by_position():
    counts = sdt.simulate(60, 5, trials=9, seed=1).responses.sample(frac=1, random_state=1)
    fit = ogive.fit_sdt(counts, 4, trials=np.full(counts.shape, 9))
    assert fit.bank == ogive.fit_sdt(counts, 4, trials=9).bank

"""Columns and values per item meet their own item, whatever their order."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ogive
from tests.samples import WORDS, ratings, worded

M = [2, 3, 4, 5, 6, 8]
ANSWERS = ogive.sdt.simulate(300, 6, m=M, seed=1).responses
FROM_ZERO, FROM_ONE = (ANSWERS.set_axis(range(k, k + 6), axis=1) for k in (0, 1))


def melted(table):
    return table.rename_axis("id").reset_index().melt("id", var_name="item", value_name="resp")


def test_columns_counted_from_zero_are_names_if_the_bank_has_such_items():
    fit = ogive.fit_sdt(FROM_ZERO.iloc[:, ::-1], M[::-1])
    np.testing.assert_allclose(fit.bank.score(FROM_ZERO)["location"], fit.persons["location"])
    fit = ogive.fit_sdt(FROM_ONE, M)
    np.testing.assert_allclose(fit.bank.score(FROM_ZERO)["location"], fit.persons["location"])


def test_unnamed_columns_are_refused_beside_default_names_in_another_order():
    array = ANSWERS.to_numpy()
    bank = ogive.fit_sdt(array, M[::-1], items=list(ANSWERS)[::-1]).bank
    for call in (
        lambda: bank.score(array),
        lambda: ogive.sdt.score_counts(bank, array, 2),
        lambda: ogive.fit_sdt(FROM_ZERO, M, trials=(FROM_ZERO + 1).iloc[:, ::-1]),
    ):
        with pytest.raises(ogive.InputError, match="columns without names could be meant in two"):
            call()


@pytest.mark.parametrize("table", [FROM_ONE, ANSWERS.rename(columns=str.lower)])
def test_an_array_score_refuses_labels_in_another_order(table):
    bank = ogive.fit_sdt(table.rename(columns=lambda name: str(name).upper()), M).bank
    np.testing.assert_array_equal(bank.score_array(table).location, bank.score(table)["location"])
    for reordered in (table.iloc[:, ::-1], table.iloc[0, ::-1]):
        with pytest.raises(ogive.InputError, match="in the bank's order"):
            bank.score_array(reordered)


def test_a_series_counted_from_zero_does_not_name_items_counted_from_one():
    assert ogive.fit_sdt(FROM_ONE, pd.Series(M)).items["m"].tolist() == M
    assert ogive.fit_sdt(FROM_ZERO, pd.Series(M), items=[2, 0, 1]).items["m"].tolist() == [4, 2, 3]
    with pytest.raises(ogive.InputError, match="6 values for the 5 items"):
        ogive.fit_sdt(FROM_ONE.drop(columns=6), pd.Series(M))


@pytest.mark.parametrize("names", [list("fbcdea"), [f"Q{k}" for k in range(7, 13)]])
def test_a_list_needs_long_data_in_a_clear_order(names):
    rows = melted(ANSWERS.set_axis(names, axis=1))
    by_person = rows.sort_values("id", kind="stable")
    for clear in (rows, by_person):
        assert ogive.fit_sdt(ogive.long_responses(clear), M).items["m"].tolist() == M
    unclear = [by_person.drop(by_person.index[1]), rows.sample(frac=1, random_state=1)]
    for own in unclear + [rows.sort_values("item")] * ("Q7" in names):
        long = ogive.long_responses(own)
        with pytest.raises(ogive.InputError, match="m is a list, but the long data do not settle"):
            ogive.fit_sdt(long, M)
        fit = ogive.fit_sdt(long, M, items=names)
        assert fit.items["m"].tolist() == M
        assert ogive.fit_sdt(long, dict(zip(names, M, strict=True)), anchors=fit).converged
        keyed = replace(long, answers=long.answers ^ (long.item_indices % 2))
        key = {name: 1 - k % 2 for k, name in enumerate(long.items)}
        assert ogive.fit_sdt(keyed, 2, key=key).loglik == ogive.fit_sdt(long, 2).loglik
        assert ogive.fit_sdt(long, [4] * 6).converged


def test_numeric_categories_by_item_keep_their_codes():
    table = ratings() - 1
    by_item = ogive.fit_dual(table, categories=dict.fromkeys(table, range(5)), scale=(0, 4))
    assert_frame_equal(by_item.bank.test_curves([0]), ogive.fit_dual(table).bank.test_curves([0]))


def test_categories_by_item_may_cover_more_than_the_items_chosen():
    table, chosen = worded(ratings()), ["Q1", "Q2", "Q3", "Q4"]
    found = ogive.fit_dual(table, items=chosen, categories=dict.fromkeys(table, WORDS))
    assert_frame_equal(found.items, ogive.fit_dual(ratings(), items=chosen).items)


@pytest.mark.parametrize("options", [[1, 2, 3, 4], ["it's", "b, c", "d|e", "f"]])
def test_a_keyed_bank_survives_a_csv_table(options, tmp_path):
    table = ratings().clip(1, 4).map(lambda code: options[code - 1])
    bank = ogive.fit_sdt(table, 4, key=options[3], options=options).bank
    ogive.sdt.bank_table(bank).to_csv(tmp_path / "items.csv", index=False)
    published = ogive.Bank.from_table(pd.read_csv(tmp_path / "items.csv"))
    assert_frame_equal(published.score(table), bank.score(table))


@pytest.mark.parametrize("floated", [["object_b"], ["object_b", "winner"], ["object_a"]])
def test_labels_that_a_file_writes_as_floats_are_the_same_objects(floated, tmp_path):
    table = ogive.rasch_cj.simulate(0, 8, n_comparisons=300, seed=1).comparisons
    table = table[["object_a", "object_b", "winner"]].map(lambda name: int(name[1:]))
    table.astype(dict.fromkeys(floated, float)).to_csv(tmp_path / "pairs.csv", index=False)
    found = ogive.fit_rasch_cj(comparisons=ogive.read_comparisons(tmp_path / "pairs.csv"))
    assert_frame_equal(found.items, ogive.fit_rasch_cj(comparisons=table).items)


def test_a_list_does_not_follow_booklets_or_a_sort_as_text():
    rows = melted(ANSWERS.set_axis([*"abcdef"], axis=1)).sort_values("id", kind="stable")
    is_given = ~rows["item"].isin([*"cd"]).where(rows["id"] % 2 == 0, rows["item"].isin([*"ef"]))
    named = melted(ANSWERS.set_axis([f"Q1_{k}" for k in range(7, 13)], axis=1))
    for own in (rows[is_given], named.sort_values(["id", "item"])):
        with pytest.raises(ogive.InputError, match="long data do not settle"):
            ogive.fit_sdt(ogive.long_responses(own), M)


@pytest.mark.parametrize("fit", [ogive.fit_dual, ogive.fit_rasch_cj, partial(ogive.fit_sdt, m=4)])
def test_changing_a_result_table_changes_no_later_result(fit):
    edited, untouched = fit(ANSWERS), fit(ANSWERS)
    for table in (edited.items, edited.persons):
        table["location"] = table["location"].to_numpy()[::-1]
        table.loc[:, "se"] = 0.0
    assert edited.summary() == untouched.summary()
    for name, table in untouched.tables().items():
        assert_frame_equal(edited.tables()[name], table)

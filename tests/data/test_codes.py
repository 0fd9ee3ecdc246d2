"""Codes and words that could be taken for something else."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ogive
from ogive.server.scoring import Scorer
from tests.samples import WORDS, ratings, worded, worded_bank

FITS = [ogive.fit_dual, ogive.fit_rasch_cj]


@pytest.mark.parametrize("fit", FITS)
def test_a_number_beside_listed_words_must_be_one_of_their_codes(fit):
    table = worded(ratings()).astype(object)
    table.iloc[::15, 2] = 6
    with pytest.raises(ogive.InputError, match=r"'6' in row 1, item 'Q3'.*na_codes"):
        fit(table, categories=WORDS)
    assert fit(table, categories=WORDS, na_codes=6).converged


def test_a_wave_in_words_and_one_in_codes_from_one_need_a_mapping():
    table = pd.concat([worded(ratings()[:150]), ratings()[150:]])
    with pytest.raises(ogive.InputError, match="answer '5'"):
        ogive.fit_rasch_cj(table, categories=WORDS)
    found = ogive.fit_rasch_cj(table, categories=dict(zip(WORDS, range(1, 6), strict=True)))
    assert_frame_equal(found.persons, ogive.fit_rasch_cj(ratings()).persons)


@pytest.mark.parametrize("categories", [WORDS, [1, 2, 3, 4, 5]])
def test_zero_can_mean_missing_beside_rasch_categories(categories):
    holes = np.random.default_rng(0).random((300, 6)) < 0.1
    table = ratings().map(lambda code: categories[code - 1]).astype(object).mask(holes, 0)
    fit = ogive.fit_rasch_cj(table, categories=categories, na_codes=0)
    plain = ogive.fit_rasch_cj(ratings().mask(holes))
    assert_frame_equal(fit.persons, plain.persons)
    assert_frame_equal(fit.bank.score(table), plain.bank.score(ratings().mask(holes)))
    anchored = ogive.fit_rasch_cj(table, categories=categories, anchors=fit)
    np.testing.assert_allclose(anchored.persons["location"], fit.persons["location"])


@pytest.mark.parametrize(("top", "code"), [(7, 9), (5, -1)])
def test_a_repeated_end_code_is_stray_beyond_one_unused_code(top, code):
    table = ogive.dual.simulate(300, 6, n_categories=top, locations=0, seed=1).responses
    table.iloc[2:20:6, 1] = code
    for fit in FITS:
        with pytest.raises(ogive.InputError, match=f"value {code} in row 3, item 'I2'.*na_codes"):
            fit(table)
    assert ogive.fit_dual(table, scale=(-1, 9)).converged


@pytest.mark.parametrize(
    ("top", "codes"), [(5, [7, 8, 9]), (6, [8, 9]), (5, [-1, -2]), (5, [-1, -2, -3])]
)
def test_so_is_a_run_of_end_codes(top, codes):
    table = ogive.dual.simulate(300, 6, n_categories=top, locations=0, seed=1).responses
    table.iloc[2:14, 1] = np.resize(codes, 12)
    for fit in FITS:
        with pytest.raises(ogive.InputError, match=r"in row 3, item 'I2'.*na_codes"):
            fit(table)
        assert fit(table, na_codes=codes).converged


def test_minus_one_is_stray_on_a_slider():
    table = ogive.dual.simulate(300, 6, "continuous", seed=1).responses
    table = (table.rank(pct=True) * 100).round()
    table.iloc[2:20:6, 1] = -1
    with pytest.raises(ogive.InputError, match=r"value -1 in row 3, item 'I2'.*na_codes"):
        ogive.fit_dual(table)
    assert ogive.fit_dual(table.mask(table < 0) - 1.5).converged


def test_a_scale_without_its_middle_is_not_stray():
    table = ogive.dual.simulate(300, 6, n_categories=8, locations=-1, seed=1).responses
    assert ogive.fit_dual(table + (table > 4)).converged
    assert ogive.fit_dual(table + (table > 4) - 5).converged


@pytest.mark.parametrize("codes", [[1, 3, 5, 7, 9], [-2, -1, 1, 2, 3], [1, 2, 3, 4, 6]])
def test_other_single_gaps_are_not_stray(codes):
    assert ogive.fit_dual(ratings().map(lambda code: codes[code - 1])).converged


@pytest.mark.parametrize("is_long", [False, True])
def test_none_is_not_dropped_silently(is_long):
    table = ratings().clip(1, 4).replace(1, "None").astype(str)
    if is_long:
        cells = table.rename_axis("id").reset_index().melt("id", var_name="item", value_name="resp")
        table = ogive.long_responses(cells)
    with pytest.warns(ogive.OgiveWarning, match="'None' was taken as missing"):
        assert len(ogive.fit_sdt(table, 4, key="4").attention) == 1
    assert not ogive.fit_sdt(table, 4, key="4", na_codes="None").attention
    assert not ogive.fit_sdt(table, 4, key="4", categories=["None", 2, 3, 4]).attention


def test_truth_values_as_categories_mean_the_same_in_arrays():
    table = ratings() > 2
    bank = ogive.fit_rasch_cj(table, categories=[True, False]).bank
    by_array = bank.score_array(table.to_numpy()).location
    np.testing.assert_array_equal(by_array, bank.score(table)["location"])
    assert np.corrcoef(by_array, table.sum(axis=1))[0, 1] < -0.9


@pytest.mark.parametrize("categories", [["wrong", "right"], [1, 0]])
def test_the_words_for_wrong_and_right_travel_with_tables_and_anchors(categories, tmp_path):
    table = (ratings() > 2).map(lambda is_right: categories[is_right])
    fit = ogive.fit_sdt(table, 4, categories=categories)
    ogive.sdt.bank_table(fit.bank).to_csv(tmp_path / "items.csv", index=False)
    published = ogive.Bank.from_table(pd.read_csv(tmp_path / "items.csv"))
    assert_frame_equal(published.score(table), fit.bank.score(table))
    anchored = ogive.fit_sdt(table, 4, anchors=fit)
    np.testing.assert_allclose(anchored.persons["location"], fit.persons["location"])


def test_counts_do_not_take_the_anchors_words():
    anchors = ogive.fit_sdt((ratings() > 2) + 1, 4, categories=[1, 2])
    found, expected = (
        ogive.fit_sdt(ratings(), 4, trials=6, anchors=own) for own in (anchors, anchors.items)
    )
    assert_frame_equal(found.persons, expected.persons)


@pytest.mark.parametrize("is_worded", [False, True])
def test_a_list_of_categories_takes_the_anchors_codes(is_worded):
    mapping = dict(zip(WORDS, range(1, 6), strict=True)) if is_worded else None
    anchors = ogive.fit_rasch_cj(worded(ratings()) if is_worded else ratings(), categories=mapping)
    later = ratings(seed=1).clip(2, 5)
    found = ogive.fit_rasch_cj(worded(later), anchors=anchors, categories=WORDS)
    assert_frame_equal(found.persons, ogive.fit_rasch_cj(later, anchors=anchors).persons)
    if is_worded:
        with pytest.raises(ogive.InputError, match="'Always' the code 1, but the anchor"):
            ogive.fit_rasch_cj(worded(later), anchors=anchors, categories=WORDS[::-1])


@pytest.mark.parametrize("categories", [[0, 2, 4, 6, 8], WORDS])
def test_a_list_of_categories_takes_spaced_codes_too(categories):
    anchors = ogive.fit_rasch_cj(2 * ratings() - 2)
    later = ratings(seed=1).rename(columns={"Q1": "new"})
    table = later.map(lambda code: categories[code - 1])
    found = ogive.fit_rasch_cj(table, anchors=anchors, categories=categories)
    assert_frame_equal(found.persons, ogive.fit_rasch_cj(2 * later - 2, anchors=anchors).persons)


def test_a_list_of_categories_overlooks_anchors_on_another_scale():
    anchors = ogive.fit_rasch_cj(ratings().assign(Q1=(ratings()["Q1"] > 2).astype(int)))
    later = ratings(seed=1).drop(columns="Q1")
    found = ogive.fit_rasch_cj(worded(later), anchors=anchors, categories=WORDS)
    assert_frame_equal(found.persons, ogive.fit_rasch_cj(later, anchors=anchors).persons)


def test_categories_may_be_a_series_by_answer_but_need_codes():
    codes = pd.Series(range(1, 6), WORDS)
    found = ogive.fit_dual(worded(ratings()), categories=codes[::-1])
    assert_frame_equal(found.items, ogive.fit_dual(ratings()).items)
    with pytest.raises(ogive.InputError, match=r"'Unsure' one entry.*na_codes"):
        ogive.fit_dual(worded(ratings()), categories={**codes, "Unsure": None})


def test_scoring_warns_of_none_too():
    table = worded(ratings()).replace("Never", "None")
    for score in (worded_bank().score, partial(ogive.dual.analyse_persons, worded_bank())):
        with pytest.warns(ogive.OgiveWarning, match="'None' was taken as missing"):
            score(table)
        score(table, na_codes="none")
    reply = Scorer(worded_bank()).single(b'{"responses": {"Q1": "None", "Q2": "Often"}}', {})
    assert b"'None' was taken as missing" in reply()


def test_records_are_a_table():
    bank = ogive.fit_dual(ratings()).bank
    records = [{"Q1": 1, "Q2": 2}, {"Q1": 3}]
    assert_frame_equal(bank.score(records), bank.score(pd.DataFrame(records)))


def test_numbers_can_name_items_beside_an_identifier(tmp_path):
    names = ["1.1", "1.2", "1.3", "2.1", "2.2", "2.3"]
    ratings().set_axis(names, axis=1).to_csv(tmp_path / "answers.csv", index_label="id")
    assert list(ogive.read_responses(tmp_path / "answers.csv")) == ["id", *names]

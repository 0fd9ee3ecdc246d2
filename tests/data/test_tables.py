"""Every way of writing the same answers gives the same fit, and mistakes are placed."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ogive
from ogive import InputError
from tests.samples import WORDS, ratings, ratings_bank, with_ids, worded, worded_bank

TABLE = ratings().mask(np.random.default_rng(1).random((300, 6)) < 0.05)


@cache
def expected():
    return ogive.fit_dual(TABLE).persons.location.to_numpy()


def as_long(table):
    long = with_ids(table).melt("id", var_name="item", value_name="resp")
    return ogive.long_responses(long.sort_values("id", kind="stable"))


def spelled(missing):
    return TABLE.map(lambda code: f" {code:.0f}", na_action="ignore").fillna(missing)


ORDERED = pd.CategoricalDtype(WORDS, ordered=True)
FORMS = {
    "array": (TABLE.to_numpy(), {}),
    "Fortran float32": (np.asfortranarray(TABLE, np.float32), {}),
    "big-endian": (TABLE.to_numpy().astype(">f8"), {}),
    "masked": (np.ma.masked_equal(TABLE.fillna(0).to_numpy(int), 0), {}),
    "rows with None": (TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist(), {}),
    "mapping": (TABLE.to_dict("list"), {}),
    "nullable": (TABLE.astype("Int8"), {}),
    "Arrow-backed": (TABLE.astype("int16[pyarrow]"), {}),
    "categorical": (TABLE.astype("category"), {}),
    "Polars": (pl.from_pandas(TABLE.astype("UInt16")), {}),
    "Polars, lazy": (pl.from_pandas(TABLE).lazy(), {}),
    "Polars, 128 bits": (pl.from_pandas(TABLE).cast(pl.Int128), {}),
    "pivoted": (pd.concat({"resp": TABLE}, axis=1), {}),
    "text": (spelled("N/A"), {}),
    "missing code": (TABLE.fillna(-99).astype(np.int16), {"na_codes": -99}),
    "missing codes as text": (TABLE.fillna(9), {"na_codes": ["9", "refused"]}),
    "missing text": (spelled("Refused"), {"na_codes": "refused"}),
    "words": (worded(TABLE), {"categories": WORDS}),
    "words in Polars": (pl.from_pandas(worded(TABLE)), {"categories": WORDS}),
    "categorical words in Polars": (
        pl.from_pandas(worded(TABLE)).cast(pl.Categorical),
        {"categories": WORDS},
    ),
    "ordered words": (worded(TABLE).astype(ORDERED), {}),
    "ordered words, with some for missing": (
        worded(TABLE)
        .fillna("Refused")
        .astype(pd.CategoricalDtype([*WORDS, "N/A", "Refused"], ordered=True)),
        {"na_codes": "Refused"},
    ),
    "Polars Enum": (pl.from_pandas(worded(TABLE)).cast(pl.Enum(WORDS)), {}),
    "long Polars Enum": (
        ogive.long_responses(
            pl.from_pandas(with_ids(worded(TABLE)))
            .unpivot(index="id")
            .cast({"value": pl.Enum(WORDS)}),
            item="variable",
            response="value",
        ),
        {},
    ),
    "words in capitals": (worded(TABLE), {"categories": [word.upper() for word in WORDS]}),
    "words with codes": (worded(TABLE), {"categories": dict(zip(WORDS, range(1, 6), strict=True))}),
    "words by item": (TABLE.assign(Q2=worded(TABLE).Q2), {"categories": {"Q2": WORDS}}),
    "half points": (TABLE / 2, {"categories": [0.5, 1, 1.5, 2, 2.5]}),
    "chosen items": (TABLE.assign(age=40, sex="f"), {"items": list(TABLE)}),
    "long": (as_long(TABLE), {}),
    "long words": (as_long(worded(TABLE)), {"categories": WORDS}),
    "long by item": (as_long(TABLE.assign(Q2=worded(TABLE).Q2)), {"categories": {"Q2": WORDS}}),
    "long, chosen items": (as_long(TABLE.assign(age=40)), {"items": list(TABLE)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_same_answers_same_fit(form):
    table, options = FORMS[form]
    fit = ogive.fit_dual(table, **options)
    np.testing.assert_allclose(fit.persons.location, expected(), atol=1e-8)
    if "items" not in options:
        np.testing.assert_allclose(fit.bank.score(table).location, expected(), atol=1e-8)


@pytest.mark.parametrize("name", ["id", "ID", "ResponseId", "", "Unnamed: 0"])
def test_evident_identifier(name):
    fit = ogive.fit_dual(with_ids(TABLE, name))
    assert (fit.persons.person[7], len(fit.items)) == ("007", 6)
    assert "taken as the identifier" in fit.summary()


def test_identifier_by_name_values_or_index():
    names = [f"p{k}" for k in range(300)]
    for fit in (
        ogive.fit_dual(TABLE.assign(who=names, id=1), id="who"),
        ogive.fit_dual(TABLE, id=names),
        ogive.fit_dual(TABLE.set_axis(names)),
    ):
        assert (fit.persons.person.tolist(), len(fit.items)) == (names, 6)


def test_later_edits_do_not_reach_the_fit():
    array = TABLE.to_numpy(copy=True)
    fit = ogive.fit_dual(array)
    array[:] = 1
    np.testing.assert_array_equal(fit.persons.location, expected())


def with_cell(table, value):
    table = table.astype(object if isinstance(value, str) else float)
    table.loc[4, "Q3"] = value
    return table


@pytest.mark.parametrize(
    "shape", [with_ids, as_long, lambda table: pl.from_pandas(with_ids(table.astype(str)))]
)
@pytest.mark.parametrize("value", [9, -99, "dunno", np.inf])
def test_errors_name_the_cell(shape, value):
    with pytest.raises(InputError, match=r"row 5 \(id '004'\), item 'Q3'"):
        ogive.fit_dual(shape(with_cell(ratings(), value)))
    with pytest.raises(InputError, match=r"row 5 \(id '004'\), item 'Q3'"):
        ratings_bank().score(shape(with_cell(ratings(), value)))


def test_evenly_spaced_codes_and_gaps_in_one_item_are_not_stray():
    with pytest.warns(ogive.OgiveWarning, match="few different values"):
        assert ogive.fit_dual((ratings() - 1) * 25).converged
    assert ogive.fit_dual(ratings().replace({"Q1": {2: 1, 3: 1, 4: 5}})).converged


def test_a_repeated_code_far_from_a_slider_is_stray():
    sliders = ratings() * 15 + np.random.default_rng(0).uniform(0, 15, (300, 6))
    sliders.iloc[[4, 9], 2] = -999
    with pytest.raises(InputError, match=r"-999.*row 5, item 'Q3'.*na_codes"):
        ogive.fit_dual(sliders)


def test_words_are_never_ordered_alphabetically():
    with pytest.raises(InputError, match="categories"):
        ogive.fit_dual(worded(TABLE))


def test_an_ordered_covariate_is_no_item():
    school = pd.Categorical(["lower", "upper"] * 150, ordered=True)
    for table in (TABLE, worded(TABLE).astype(ORDERED)):
        with pytest.raises(InputError, match="item 'school'"):
            ogive.fit_dual(table.assign(school=school))
    assert len(ogive.fit_dual(TABLE.assign(school=school), items=[*TABLE, "school"]).items) == 7


def test_a_word_among_ordered_numbers_is_no_category():
    def ordered(word):
        return spelled(word).astype(pd.CategoricalDtype([" 1", " 2", " 3", " 4", " 5", word], True))

    with pytest.warns(ogive.OgiveWarning, match="'None' was taken as missing"):
        np.testing.assert_allclose(ogive.fit_dual(ordered("None")).persons.location, expected())
    with pytest.raises(InputError, match="'Refused'"):
        ogive.fit_dual(ordered("Refused"))


def test_columns_with_levels_answer_to_their_whole_labels():
    scales = pd.concat({"mood": TABLE.iloc[:, :4], "sleep": TABLE.iloc[:, 4:]}, axis=1)
    bank = ogive.fit_dual(scales).bank
    without_sleep = scales.mask(np.tile(np.arange(6) > 3, (300, 1)))
    pd.testing.assert_frame_equal(bank.score(scales[["mood"]]), bank.score(without_sleep))
    assert len(ogive.fit_dual(scales[["mood"]], items=scales.columns[:4]).items) == 4


def test_a_series_of_identifiers_goes_by_position_with_an_unlabelled_table():
    table = with_ids(TABLE)[::-1]
    for answers in (table[list(TABLE)].to_numpy(), pl.from_pandas(table[list(TABLE)])):
        assert ogive.fit_dual(answers, id=table.id).persons.person.tolist() == table.id.tolist()


def test_a_dask_frame_keeps_its_names():
    frame = pytest.importorskip("dask.dataframe").from_pandas(TABLE.iloc[:, ::-1], npartitions=2)
    pd.testing.assert_frame_equal(ratings_bank().score(frame), ratings_bank().score(TABLE))


def test_an_arrow_table_keeps_its_names():
    table = pa.Table.from_pandas(ratings().iloc[:, ::-1])
    pd.testing.assert_frame_equal(ratings_bank().score(table), ratings_bank().score(ratings()))


def test_long_identifiers_beside_a_null_keep_their_digits():
    table = pl.DataFrame({"id": [2**60 + 1, None], "Q1": [1, 2]})
    assert ratings_bank().score(table).id[0] == 2**60 + 1


def test_a_word_outside_the_categories_can_fail_only_its_row():
    table = with_cell(worded(ratings(8)), "Oftn")
    with pytest.raises(InputError, match=r"'Oftn' in row 5.*'Often'"):
        worded_bank().score(table)
    statuses = worded_bank().score(table, on_invalid="flag").status
    assert np.flatnonzero(statuses == "invalid").tolist() == [4]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("answers.csv", {}, "not a file name"),
        (np.ones(5), {}, "two dimensions"),
        ([[1, 2], [1]], {}, "differ in length"),
        (TABLE[:0], {}, "0 rows"),
        (TABLE.rename(columns={"Q2": "Q1"}), {}, "'Q1' is repeated"),
        (TABLE.assign(subject=range(300)), {}, "'subject' does not look like an item"),
        (TABLE.assign(Q1=[[1]] * 300), {}, "one value per cell"),
        (TABLE, {"id": "who"}, "no column 'who'"),
        (TABLE, {"id": [1, 2]}, "2 values for 300 rows"),
        (TABLE, {"id": pd.Series(range(300))[::-1]}, "another order"),
        (SimpleNamespace(columns=["Q1"]), {}, "Convert it"),
        (TABLE, {"items": ["Q1", "Q9"]}, "no column 'Q9'"),
        (TABLE, {"items": ["Q1", "q1"]}, "twice"),
        (TABLE, {"id": "Q1", "items": list(TABLE)}, "both id and items"),
        (TABLE, {"categories": set(WORDS)}, "lowest to highest"),
        (TABLE, {"categories": {"Q9": WORDS}}, "'Q9'"),
        (worded(TABLE), {"categories": WORDS, "na_codes": 5}, "both categories and na_codes"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        ogive.fit_dual(table, **options)


@pytest.mark.parametrize("name", ["Sex", "Total", "phq_total", "Sum score"])
@pytest.mark.parametrize(
    "fit",
    [ogive.fit_dual, ogive.fit_rasch_cj, lambda table, **more: ogive.fit_sdt(table, 4, **more)],
)
def test_a_covariate_that_passes_for_an_item_is_refused_unless_listed(name, fit):
    table = (ratings() > 2).astype(int).rename(columns={"Q1": name})
    with pytest.raises(InputError, match=f"'{name}' is a covariate"):
        fit(table)
    bank = fit(table, items=list(table)).bank
    assert bank.score(table).n_answered.eq(6).all()


def test_totals_can_be_the_items():
    assert len(ogive.fit_dual(ratings().add_suffix("_total")).items) == 6

"""Surveys, workbooks, statistics packages and long files."""

import re
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import ogive
from ogive import InputError, read_responses
from tests.samples import WORDS, ratings, with_ids, worded


def qualtrics(answers, header_rows=3):
    count = len(answers)
    metadata = {"StartDate": "2024-01-01", "Status": 0, "Progress": 100, "Finished": 1}
    table = pd.DataFrame(metadata | {"ResponseId": [f"R_{k}" for k in range(count)]})
    table = table.join(answers).assign(**{"Q6_TEXT": "fine", "T_Page Submit": 2.5})
    texts = ["Start Date", *(f"How often, if ever,\n{name}?" for name in table.columns[1:])]
    if header_rows == 3:
        table["condition"] = 1
    imports = [f'{{"ImportId":"{name.replace("Q", "QID")}"}}' for name in table]
    header = [[*texts, "condition"], imports] if header_rows == 3 else [texts]
    return pd.concat([pd.DataFrame(header, columns=table.columns), table])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_qualtrics_export_with_choice_text(tmp_path, suffix):
    path = tmp_path / f"survey.{suffix}"
    if suffix == "csv":
        qualtrics(worded(ratings())).to_csv(path, index=False)
    else:
        qualtrics(worded(ratings()), header_rows=2).to_excel(path, index=False)
    fit = ogive.fit_dual(read_responses(path), categories=WORDS)
    pd.testing.assert_frame_equal(fit.items, ogive.fit_dual(ratings()).items)
    assert fit.persons.person[0] == "R_0"
    assert "Qualtrics" in fit.summary()


def test_timings_are_left_out_under_their_spss_names(tmp_path):
    known = {"StartDate": "2024-01-01", "ResponseId": [*"abcde"], "Q9_Click_Count": 1}
    ratings(5).assign(**known).to_csv(tmp_path / "survey.csv", index=False)
    assert list(read_responses(tmp_path / "survey.csv")) == [*ratings(), "ResponseId"]


def test_metadata_can_be_asked_for(tmp_path):
    qualtrics(ratings(5)).to_csv(tmp_path / "survey.csv", index=False)
    assert "condition" in read_responses(tmp_path / "survey.csv", items=["condition"])


def test_spss_missing_codes_are_honoured(tmp_path):
    table = pd.DataFrame({"id": ["007", "008"], "Q1": [1.0, 9.0], "Q2": [-99.0, 2.0]})
    missing = {"Q1": [9], "Q2": [{"lo": -99, "hi": -90}]}
    pyreadstat.write_sav(table, tmp_path / "data.sav", missing_ranges=missing)
    expected = table.replace([9, -99], np.nan)
    pd.testing.assert_frame_equal(read_responses(tmp_path / "data.sav"), expected)


def test_workbook_with_notes_a_title_and_a_margin(tmp_path):
    table, path = with_ids(ratings(5)), tmp_path / "data.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["text"]}).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="First", index=False, startrow=2, startcol=1)
        book.sheets["First"]["B1"] = "Wave 1"
        table[:2].to_excel(book, sheet_name="Second", index=False)
    first = read_responses(path)
    pd.testing.assert_frame_equal(first, table)
    assert "'First' and not 'Notes', 'Second'" in first.attrs["notes"][0]
    assert len(read_responses(path, sheet="Second")) == 2
    with pytest.raises(InputError, match="no sheet 'Third'"):
        read_responses(path, sheet="Third")


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_typed_formats(tmp_path, save):
    table = with_ids(ratings(5)).astype({"Q1": "Int8"})
    table.loc[0, "Q1"] = None
    table["Q2"] = worded(table[["Q2"]]).Q2.astype("category")
    save(table, tmp_path / "data")
    expected = table.astype({"Q1": float}).assign(Q2=table.Q2.tolist())
    pd.testing.assert_frame_equal(read_responses(tmp_path / "data"), expected)


def test_ordered_words_keep_their_order_in_parquet(tmp_path):
    worded(ratings()).astype(pd.CategoricalDtype(WORDS, ordered=True)).to_parquet(tmp_path / "data")
    fit = ogive.fit_dual(read_responses(tmp_path / "data"))
    pd.testing.assert_frame_equal(fit.items, ogive.fit_dual(ratings()).items)


def test_long_identifiers_in_json_keep_their_digits(file):
    path = file(f'[{{"id": {2**60 + 1}, "Q1": 1}}, {{"id": null, "Q1": 2}}]', "data.json")
    assert read_responses(path).id[0] == str(2**60 + 1)


def test_a_named_index_that_counts_is_the_identifier(tmp_path):
    ratings(3).set_axis(pd.RangeIndex(7, 10, name="id")).to_parquet(tmp_path / "data")
    assert read_responses(tmp_path / "data").id.tolist() == [7, 8, 9]


def test_a_hidden_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        ratings(2).to_excel(book, sheet_name="Old", index=False)
        ratings(5).to_excel(book, sheet_name="New", index=False)
        book.sheets["Old"].sheet_state = "hidden"
    assert len(read_responses(tmp_path / "data.xlsx")) == 5


def test_a_formula_without_its_result_is_not_missing(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        ratings(2).assign(Q2=[1, "=A3+1"]).to_excel(book, sheet_name="Sums", index=False)
        ratings(5).to_excel(book, sheet_name="Plain", index=False)
    with pytest.raises(InputError, match="cell B3 is a formula"):
        read_responses(path)
    assert read_responses(path, ignore="Q2").shape == (2, 5)
    assert read_responses(path, sheet="Plain").shape == (5, 6)


@pytest.mark.parametrize(("stored", "is_missing"), [("<v></v>", True), ("<v>3</v>", False)])
def test_a_formula_with_its_result_is_read(tmp_path, stored, is_missing):
    ratings(2).assign(Q2=[1, "=A3"]).to_excel(tmp_path / "in.xlsx", index=False)
    cell = f'<c r="B3" t="str"><f>A3</f>{stored}</c>'.encode()
    with ZipFile(tmp_path / "in.xlsx") as source, ZipFile(tmp_path / "out.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(b'<c r="B3".*?</c>', cell, source.read(name)))
    assert read_responses(tmp_path / "out.xlsx").Q2.isna().tolist() == [False, is_missing]


def test_truth_values_and_ordered_numbers_keep_their_types(file, tmp_path):
    assert ogive.read_table(file('[{"fixed": true}, {"fixed": false}]', "a.json")).fixed.sum() == 1
    pd.DataFrame({"m": pd.Categorical([2, 4], ordered=True)}).to_feather(tmp_path / "key")
    assert ogive.read_table(tmp_path / "key").m.sum() == 6


def test_parquet_that_is_damaged_within(file):
    contents = ratings().to_parquet()
    with pytest.raises(InputError, match="damaged"):
        read_responses(file(contents[:10] + bytes(190) + contents[200:]))


def test_categories_saved_by_polars(tmp_path):
    pl.from_pandas(worded(ratings(5))).cast(pl.Categorical).write_ipc(tmp_path / "data")
    pd.testing.assert_frame_equal(read_responses(tmp_path / "data"), worded(ratings(5)))


def test_a_parquet_index_is_no_item(tmp_path):
    ratings().iloc[[5, 1, *range(9, 300)]].to_parquet(tmp_path / "data.parquet")
    fit = ogive.fit_dual(read_responses(tmp_path / "data.parquet"))
    assert (len(fit.items), fit.persons.person[0]) == (6, 5)


@pytest.mark.parametrize("start", [b"PAR1", b"PK\x03\x04", b"$FL2", b"ARROW1"])
def test_damaged_files(file, start):
    with pytest.raises(InputError, match="damaged"):
        read_responses(file(start + bytes(50)))


@pytest.mark.parametrize(
    ("start", "module", "extra"),
    [(b"PK\x03\x04", "python_calamine", "excel"), (b"$FL2", "pyreadstat", "spss")],
)
def test_an_absent_extra_is_named(file, monkeypatch, start, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"pip install 'ogive\[{extra}\]'"):
        read_responses(file(start))


def test_covariates_need_roles(file):
    table = with_ids(ratings(), "subject").assign(age=np.arange(300) % 50 + 18)
    path, expected = file(table.to_csv(index=False)), ogive.fit_dual(ratings()).items
    with pytest.raises(InputError, match=r"\bid\b.*\bitems\b"):
        ogive.fit_dual(read_responses(path))
    fit = ogive.fit_dual(read_responses(path, ignore=["age"]), id="subject")
    pd.testing.assert_frame_equal(fit.items, expected)
    assert fit.persons.person[7] == "007"


def test_long_file_matches_the_wide_one(file):
    wide = with_ids(ratings())
    long = wide.melt("id", var_name="Item", value_name="RESP").assign(rt=1.5)
    responses = read_responses(file(long.to_csv(index=False, sep=";")))
    assert isinstance(responses, ogive.LongResponses)
    fit = ogive.fit_dual(responses)
    pd.testing.assert_frame_equal(fit.persons, ogive.fit_dual(wide).persons, atol=1e-8)
    assert "a row per answer" in fit.summary()


def test_long_columns_can_be_named(file):
    path = file("who,what,said\na,Q1,1\nb,Q2,0\n")
    assert read_responses(path, id="who", item="what", response="said").items == ["Q1", "Q2"]
    assert list(read_responses(file("item,score\n1,2\n"), layout="wide")) == ["item", "score"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("id,item,resp\na,Q1,1\nb,Q1,0\na,Q1,0\n", "Rows 1 and 3 .* wave"),
        ("id,item,resp\na,Q1,1\n,Q1,0\n", "Row 2 has no 'id'"),
        ("id,item,resp\na,Q1,1\nb,q1,0\n", "'Q1' and 'q1' differ only in letter case"),
        ("who,item,resp\na,Q1,1\n", "no column 'id'"),
    ],
)
def test_long_refusals(file, contents, message):
    with pytest.raises(InputError, match=message):
        read_responses(file(contents))


def test_a_failed_formula_is_not_a_missing_answer(tmp_path):
    table = ratings().astype(object)
    table.loc[2, "Q1"], table.loc[4, "Q3"] = "#N/A", "#REF!"  # saved as error cells
    table.to_excel(tmp_path / "data.xlsx", index=False)
    responses = read_responses(tmp_path / "data.xlsx")
    assert np.isnan(responses.Q1[2])
    with pytest.raises(InputError, match="'#REF!' in row 5, item 'Q3'"):
        ogive.fit_dual(responses)

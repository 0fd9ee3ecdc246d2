"""Surveys, workbooks, statistics packages and long files."""

import sys

import numpy as np
import pandas as pd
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

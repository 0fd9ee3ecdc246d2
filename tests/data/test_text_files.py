"""Delimited text as people save it gives the clean file's table, or a message naming the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogive import InputError, read_responses, read_table
from ogive.data.files import decoding
from ogive.data.files.output import write_csv

CLEAN = "id,Q1,Q2,Q3\n007,1,2.5,3\nZoë,2,,1\nPeña,3,-0.25,2\n"
EXPECTED = pd.DataFrame(
    {"id": ["007", "Zoë", "Peña"], "Q1": [1, 2, 3], "Q2": [2.5, np.nan, -0.25], "Q3": [3, 1, 2]}
)
SEMICOLONS = CLEAN.replace(",", ";")
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())

SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "byte-order mark": QUOTED.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": QUOTED.replace(",", ", "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n   \n"),
    "rows of separators": CLEAN.replace("\n", "\n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("Q3,", "Q3"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "title": "Wave 2, spring\n\n" + CLEAN,
    "long title": "Wave 2, spring, all sites\n" + CLEAN,
    "groups above the names": "Person,Mood,,Sleep\n" + CLEAN,
    "padded title": "Wave 2;;;\n;;;\n" + SEMICOLONS,
    "comments": "# Exported: today\n# Source: a, b\n" + CLEAN,
    "units of dashes": CLEAN.replace("Q3\n", "Q3\n-,-,[-],\n"),
    "a rule below the header": CLEAN.replace("Q3\n", "Q3\n----,--,--,--\n"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "SPSS's full stop": CLEAN.replace(",,", ",.,"),
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_table(file, form):
    pd.testing.assert_frame_equal(read_responses(file(SAME[form])), EXPECTED)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "is empty"),
        ("Q1,Q2,Q3\n1,2,3\n\n1,2\n", "line 4 has 2 cells"),
        ("Q1,Q2\n1,2\n1,2,5\n2,1\n", "line 3 has 3 cells"),
        ('Q1,Q2\n1,2\n1,"2\n2,1\n', "line 3 has a quotation mark"),
        ("Q1,Q2,Q1\n1,2,3\n", "'Q1' is repeated"),
        ("Q1,,Q3\n1,2,3\n", "column 2 has values but no name"),
        ("1,3,2\n2,1,3\n3,3,1\n", "holds answers"),
        ("id,Q1\na,1\nb,2\nTotal,3\n", "'Total' is a summary"),
        ("Q1;Q2\n1,5;1.234\n2,5;980\n", "'1.234'.*give decimal"),
        ("Q1;Q2\n1,5;1.000\n2,5;2.000\n", "'1.000'.*give decimal"),
        ('Q1,note\n1,5" disk\n2,"open\n3,x\n', "line 3 has a quotation mark"),
        ("id,Q1\na,1\n".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (CLEAN.encode("utf-16-be"), "UTF-16 without a byte-order mark"),
        (bytes(range(256)) * 8, "not text"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
    ],
)
def test_names_the_cause(file, contents, message):
    with pytest.raises(InputError, match=message):
        read_responses(file(contents))


def test_notes_say_how_the_file_was_read(file):
    contents = ("Title\n" + SAME["decimal commas"]).encode("cp1252")
    notes = " ".join(read_responses(file(contents)).attrs["notes"])
    for fact in ("data.csv", "CP1252", "semicolons", "row 2", "decimal commas"):
        assert fact in notes


def test_options_override_what_is_detected(file):
    assert read_responses(file("id,Q\nŁoś,1\n".encode("cp1250")), encoding="cp1250").id[0] == "Łoś"
    assert read_responses(file("a:b\n1:2\n"), separator=":").b[0] == 2
    assert list(read_responses(file("x,y\na,b\n1,2\n"), header_row=2)) == ["a", "b"]
    assert read_responses(file("1,3\n2,1\n"), header_row=0).I2.tolist() == [3, 1]
    grouped = file("a;b\n1.234,5;1.000\n2,5;980\n")
    assert read_responses(grouped, decimal=",").to_numpy().tolist() == [[1234.5, 1000], [2.5, 980]]
    with pytest.raises(InputError, match="not utf-8"):
        read_responses(file(SAME["Windows-1252"]), encoding="utf-8")


def test_utf16_without_a_mark_can_be_named(file):
    table = read_responses(file(CLEAN.encode("utf-16-le")), encoding="utf-16-le")
    pd.testing.assert_frame_equal(table, EXPECTED)


@pytest.mark.parametrize("rows", ["-,-\n1,2\n1,-", "-,\n1,2\n2,3", "--,--\n+,--\n++,+"])
def test_dashes_that_may_be_answers_are_a_person(file, rows):
    assert len(read_responses(file(f"a,b\n{rows}"))) == 3


def test_hyphens_are_no_person_where_there_is_an_identifier(file):
    table = read_responses(file("who,b\n-,-\nAnn,2\nBo,-\n"), id="who")
    assert table.who.tolist() == ["Ann", "Bo"]
    assert "skipped" in table.attrs["notes"][1]


def test_a_comma_that_may_mark_thousands_is_not_guessed(file):
    path = file("a\tb\n1,234\t1\n2,500\t2\n")
    assert read_responses(path).a.tolist() == ["1,234", "2,500"]
    assert read_responses(path, decimal=",").a.tolist() == [1.234, 2.5]
    assert read_responses(path, decimal=".").a.tolist() == [1234, 2500]


def test_numbers_can_name_items(file):
    assert list(read_responses(file("1,2,3\n2,1,3\n3,3,1\n"))) == ["1", "2", "3"]
    assert list(read_responses(file("104,101,250\n2,1,3\n"))) == ["104", "101", "250"]


@pytest.mark.parametrize(
    "contents",
    [
        '"","a","b"\n"1",4,5\n"2",6,7\n',
        '"a","b"\n"1",4,5\n"2",6,7\n',
        '"a" "b"\n"1" 4 5\n"2" 6 7\n',
    ],
)
def test_row_names_from_r(file, contents):
    assert read_responses(file(contents)).to_dict("list") == {
        "": ["1", "2"],
        "a": [4, 6],
        "b": [5, 7],
    }
    assert list(read_table(file(contents))) == ["a", "b"]


def test_identifiers_stay_text_under_any_name(file):
    table = read_responses(
        file("subject,code,n,Q\n007,12345678901234567890,1.10,1\n8,2,1.1,2\n"), id="N"
    )
    assert table.iloc[0].tolist() == ["007", "12345678901234567890", "1.10", 1]
    assert read_responses(file("ID,Q\nNA,1\n1,2\n")).ID.tolist() == ["NA", "1"]


@pytest.mark.parametrize("block_size", [12, 20, 1 << 20])
def test_separators_alone_are_a_person_only_between_rows(file, monkeypatch, block_size):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", block_size)
    table = read_responses(file("a,b\n1,2\n1,2\n" + ",\n" * 20 + "3,4\n" + ",\n" * 20))
    np.testing.assert_array_equal(table.a, [1, 1, *[np.nan] * 20, 3])


def test_blocks_do_not_cut_quoted_line_breaks(file, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 50)
    table = read_responses(file("id,Q\n" + "".join(f'"a\n{k}, ""b""",{k}\n' for k in range(99))))
    assert table.id.tolist() == [f'a\n{k}, "b"' for k in range(99)]


def test_the_first_accent_may_come_late(file):
    contents = "id,Q\n" + "somebody,1\n" * 100_000 + "José Müller,2\n"
    assert read_responses(file(contents.encode("cp1252"))).id.iloc[-1] == "José Müller"


def test_large_columns_agree_with_pandas(file):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "digits": random.integers(0, 10, 3000),
            "gaps": random.choice([1, 2, np.nan], 3000),
            "codes": random.choice([-99, 1, 10, np.nan], 3000),
            "letters": random.choice(["A", "B", None], 3000),
            "slider": random.normal(size=3000),
        }
    )
    path = file(table.to_csv(index=False, float_format="%.17g"))
    pd.testing.assert_frame_equal(read_responses(path), table, check_exact=True)


def written(table):
    buffer = io.BytesIO()
    write_csv(table, buffer)
    return buffer.getvalue()


def test_formulas_are_written_as_text():
    table = pd.DataFrame({"=a": ["=SUM(A1)", "+x", "-x", "@x", "-5", "'=x"], "b": -1.5})
    firsts = [line.split(",")[0] for line in written(table).decode().splitlines()]
    assert firsts == ["'=a", "'=SUM(A1)", "'+x", "'-x", "'@x", "-5", "''=x"]
    assert written(table).count(b",-1.5\n") == 6


def test_formulas_stay_text_after_spaces_and_in_names():
    table = pd.DataFrame({"a;=b": [" =1", "＝1"], "n": [2**70, 1]})
    assert written(table).decode() == f"\"a;=b\",n\n' =1,{2**70}\n'＝1,1\n"


@given(
    st.lists(st.text("='\"+-@,;07a é<\n", min_size=1).map(str.strip).filter(bool), min_size=1),
    st.floats(allow_infinity=False),
)
def test_output_reads_back_unchanged(tmp_path_factory, labels, number):
    table = pd.DataFrame({"item": labels, "=x": number, "flag": True, "n": 3})
    path = tmp_path_factory.mktemp("output") / "items.csv"
    path.write_bytes(written(table))
    pd.testing.assert_frame_equal(read_table(path), table, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_that_shows_its_encoding(file, encoding):
    contents = "id,Q\n" + "".join(f"é{row},1\n" for row in range(40_000))
    assert read_responses(file(contents.encode(encoding))).id.iloc[-1] == "é39999"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["Müller", "é", "à la", "Å", "5 €", "20°", "½", "–1"])
def test_a_few_accents_among_numbers(file, encoding, label):
    table = read_table(file(f"item,location\n{label},-0.25\nQ2,0.125\n".encode(encoding)))
    assert table["item"].tolist() == [label, "Q2"]
    assert list(read_table(file(f"{label},k\nQ1,1\n".encode(encoding)))) == [label, "k"]


@pytest.mark.parametrize(
    ("contents", "label"),
    [
        (CLEAN + "Mean:,2,1.1,2\nSD,1,1.9,1\nN,3,2,3\n", "Mean:"),
        ("id,Q1,Q2\nKEY,A,C\n" + "".join(f"{k},A,B\n" for k in range(20)), "KEY"),
    ],
)
def test_summaries_and_keys_are_not_persons(file, contents, label):
    with pytest.raises(InputError, match=f"'{label}' is a summary or a key"):
        read_responses(file(contents))


def test_repeated_identifiers_are_reported(file):
    notes = read_responses(file(CLEAN + "007,1,1,1\n,1,1,1\n,2,2,2\n")).attrs["notes"]
    assert "the identifiers '007' are repeated" in notes[-1]

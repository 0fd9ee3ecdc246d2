"""What the fitting commands share, tried through `ogive dual`."""

import json
import os
import re
import signal
from pathlib import Path

import pandas as pd
import pytest

import ogive
from ogive.cli import fitting, main
from tests.samples import WORDS, ratings, with_ids, worded


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_results_are_those_of_python(run):
    result, fit = run("dual ratings.csv --out a/b"), ogive.fit_dual(with_ids(ratings()))
    assert "ratings.csv was read as UTF-8 text separated by commas" in result.stdout
    assert result.stderr == ""
    assert ogive.load_bank("a/b/bank.json") == fit.bank
    for name in ("items", "persons"):
        saved, table = ogive.read_table(f"a/b/{name}.csv"), getattr(fit, name)
        assert saved.to_csv(float_format="%.17g") == table.to_csv(float_format="%.17g")


def test_json(run):
    results = json.loads(run("dual ratings.csv --json").stdout, parse_constant=pytest.fail)
    fit = ogive.fit_dual(ratings())
    assert results["converged"] is True
    assert results["mean_pdd"] == fit.mean_pdd
    assert [row["location"] for row in results["persons"]] == fit.persons.location.tolist()


def test_reader_options(run):
    table = with_ids(worded(ratings()).replace("Often", "Often, très"), "who").assign(age=30)
    text = "a:b:c:d:e:f:g:h\n" + table.to_csv(index=False, sep=":")
    Path("odd.txt").write_bytes(text.encode("mac_roman"))
    words = ",".join(WORDS).replace("Often", '"Often, très"')
    options = "--separator : --encoding mac_roman --header-row 2 --id who --ignore age --json"
    results = json.loads(run(f"dual odd.txt {options} --categories", words).stdout)
    assert results["items"] == json.loads(run("dual ratings.csv --json").stdout)["items"]


def test_categories_with_codes_and_a_long_file(run):
    long = with_ids(worded(ratings())).melt("id", var_name="what", value_name="said")
    long.to_csv("long.csv", index=False)
    codes = "Always=5,Never=1,Rarely=2,Sometimes=3,Often=4"
    run(f"dual long.csv --item-column what --response-column said --categories {codes} --out o")
    expected = ogive.fit_dual(ratings()).persons.location
    pd.testing.assert_series_equal(ogive.read_table("o/persons.csv").location, expected, atol=1e-8)


def test_formulas_stay_text(run):
    table = with_ids(ratings()).rename(columns={"Q1": "=SUM(A1)"}).replace({"id": {"000": "@me"}})
    table.to_csv("ratings.csv", index=False)
    run("dual ratings.csv --out o")
    assert "\n'=SUM(A1)," in Path("o/items.csv").read_text()
    assert not any(b"\n=" in text or b",=" in text for text in contents("o").values())
    assert ogive.read_table("o/items.csv").item[0] == "=SUM(A1)"
    assert ogive.read_table("o/persons.csv").person[:2].tolist() == ["@me", "001"]


def test_nothing_is_overwritten_unless_asked(run):
    run("dual ratings.csv --out o")
    Path("o/mine.txt").write_text("keep")
    before = contents("o")
    assert "--overwrite" in run("dual ratings.csv --items Q1,Q2,Q3,Q4 --out o", code=1).stderr
    assert contents("o") == before
    run("dual ratings.csv --items Q1,Q2,Q3,Q4 --out o --overwrite")
    assert len(ogive.read_table("o/items.csv")) == 4
    assert Path("o/mine.txt").exists()


def test_input_is_never_overwritten(run):
    Path("ratings.csv").rename("persons.csv")
    assert "input file" in run("dual persons.csv --out . --overwrite", code=1).stderr


def test_a_failed_fit_leaves_no_stale_results(run, monkeypatch):
    run("dual ratings.csv --out o")
    kind = type(ogive.fit_dual(ratings()))
    monkeypatch.setattr(kind, "converged", False)
    monkeypatch.setattr(kind, "tables", ogive.fit.Fit.tables)
    assert "did not converge" in run("dual ratings.csv --out o --overwrite", code=3).stderr
    assert not {"bank.json", "thresholds.csv"} & set(os.listdir("o"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_changes_nothing(run, monkeypatch, number):
    run("dual ratings.csv --out o")
    before = contents(".")
    monkeypatch.setattr(fitting, "_record", lambda fit: signal.raise_signal(number))
    run("dual ratings.csv --items Q1,Q2,Q3,Q4 --out o --overwrite", code=130)
    run("dual ratings.csv --out new", code=130)
    assert contents(".") == before


def test_exit_codes_and_messages(run, monkeypatch):
    Path("bad.csv").write_text("Q1,Q2,Q3\n1,2,x\n2,1,1\n")
    message = run("dual bad.csv", code=1).stderr
    assert "row 1, item 'Q3'" in message
    assert set(re.findall(r"--([\w-]+)", message)) == {
        "id",
        "items",
        "ignore",
        "categories",
        "na-codes",
        "help",
    }
    assert "does not exist" in run("dual absent.csv", code=2).stderr
    assert "ratings.csv" in run("dual ratings.csv --out ratings.csv/o", code=1).stderr
    monkeypatch.setattr(fitting, "_record", lambda fit: 1 / 0)
    assert "OGIVE_TRACEBACK" in run("dual ratings.csv --json", code=70).stderr


@pytest.mark.parametrize("name", main.list_commands(None))
def test_help_has_an_example(run, name):
    assert f"  ogive {name} " in run(f"{name} --help").stdout


def test_groups_from_a_long_file(run):
    wide = with_ids((ratings() > 2).astype(int)).assign(Cohort=["b", "a", "a"] * 100)
    long = wide.melt(["id", "Cohort"], var_name="item", value_name="resp")
    long.to_csv("long.csv", index=False)
    printed = json.loads(run("sdt long.csv --m 4 --groups cohort --json").stdout)
    expected = ogive.fit_sdt(wide, 4, groups="Cohort").items.location.tolist()
    assert [item["location"] for item in printed["items"]] == pytest.approx(expected, abs=1e-8)
    assert not any("not used" in note for note in printed["notes"])
    long.loc[1, "Cohort"] = "b"
    long.to_csv("long.csv", index=False)
    assert "rows of '001'" in run("sdt long.csv --m 4 --groups cohort", code=1).stderr

import io
import os
import pty
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import ogive
from ogive.data.files import decoding, typed
from tests.samples import ratings, ratings_bank, with_ids, worded, worded_bank


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 500)
    monkeypatch.setattr(typed, "_BATCH_CELLS", 1)


def assert_scores(path, table, bank=None, **options):
    expected = (bank or ratings_bank()).score(table, **options)
    pd.testing.assert_frame_equal(
        ogive.read_table(path),
        expected.astype({"status": str}),
        check_dtype=False,
        check_exact=True,
    )


@pytest.mark.parametrize("source", ["csv", "parquet"])
@pytest.mark.parametrize("target", ["csv", "parquet"])
def test_batches_change_no_bit(run, source, target):
    table = with_ids(ratings(2500)).astype({"Q2": "Int64"})
    table.loc[2400:, "Q2"] = None
    getattr(table, f"to_{source}")(f"in.{source}", index=False)
    assert run(f"score bank.json in.{source} --out out.{target}").output == ""
    assert_scores(f"out.{target}", table)


def test_standard_input_and_output(run):
    result = run("score bank.json -", input=Path("ratings.csv").read_bytes())
    assert result.stdout.startswith("id,location,se,pdd,pdd_se,status,n_answered,n_ignored\n000,")
    Path("out.csv").write_text(result.stdout)
    assert_scores("out.csv", with_ids(ratings()))


def test_a_real_file_with_words_and_a_named_identifier(run):
    worded_bank().save("bank.json")
    table = with_ids(worded(ratings()), "Subject")
    saved = table.rename(columns=str.lower).iloc[:, ::-1].rename(columns={"subject": "Subject"})
    Path("in.csv").write_bytes(f"Wave 2\n{saved.to_csv(index=False, sep=';')}".encode("utf-16"))
    run("score bank.json in.csv --id subject --out out.csv")
    assert_scores("out.csv", table, worded_bank(), id="Subject")


def test_long_file(run):
    with_ids(ratings()).melt("id", var_name="item", value_name="resp").to_csv("in.csv")
    run("score bank.json in.csv --out out.csv")
    assert_scores("out.csv", with_ids(ratings()))


def grouped(table):
    long = with_ids(table).melt("id", var_name="item", value_name="resp").dropna()
    return long.sort_values("id", kind="stable", ignore_index=True)


@pytest.mark.parametrize(("latecomer", "is_split"), [(False, True), (True, False)])
def test_a_long_file_is_split_only_if_grouped_by_person(run, monkeypatch, latecomer, is_split):
    table, sizes = ratings(60).astype(float), []
    table.loc[1:40, "Q6"] = None
    long = grouped(table)
    (pd.concat([long.drop(5), long[5:6]]) if latecomer else long).to_csv("in.csv", index=False)
    score = ogive.Bank._score_table

    def recorded(bank, part, *others, **options):
        sizes.append(len(part.persons))
        return score(bank, part, *others, **options)

    with monkeypatch.context() as patch:
        patch.setattr(ogive.Bank, "_score_table", recorded)
        run("score bank.json in.csv --out out.csv")
    assert (max(sizes) < 20) == is_split
    assert_scores("out.csv", with_ids(table))


@pytest.mark.parametrize(
    ("row", "message"),
    [("p59,Q1,1", "Rows 355 and 361"), ("P00,Q1,1", "letter case"), (",Q1,1", "Row 361 has no")],
)
def test_a_split_long_file_keeps_its_checks(run, row, message):
    long = grouped(ratings(60))
    long["id"] = "p" + long.id.str[1:]
    Path("in.csv").write_text(long.to_csv(index=False) + row)
    assert message in run("score bank.json in.csv", code=1).stderr


def test_a_doubtful_point_is_remembered_until_commas_come(run):
    rows = [f"{k};Q1;2.0" for k in range(600)]
    rows[300], rows[599] = "300;Q1;1.000", "599;Q1;2,0"
    Path("in.csv").write_text("\n".join(["id;item;resp", *rows]))
    assert "'1.000'" in run("score bank.json in.csv --out out.csv", code=1).stderr
    assert not Path("out.csv").exists()


def test_repeated_trials(run):
    assert "dual" in run("score bank.json ratings.csv --trials 9", code=1).stderr
    right = with_ids(ogive.sdt.simulate(60, 6, m=2, trials=40, seed=4).responses, "who")
    trials = right.assign(**dict.fromkeys(right.columns[1:], 40))
    right.to_csv("right.csv", index=False)
    trials.to_csv("trials.csv", index=False)
    trials[::-1].to_csv("reversed.csv", index=False)
    bank = ogive.fit_sdt(right, 2, trials=40, id="who").bank
    bank.save("bank.json")
    expected = ogive.sdt.score_counts(bank, right, 40, id="who")
    for given in ("40", "trials.csv"):
        run(f"score bank.json right.csv --id who --trials {given} --out {given}.csv")
        scores = ogive.read_table(f"{given}.csv")
        assert scores.who.tolist() == right.who.tolist()
        assert scores.location.tolist() == expected.location.tolist()
    for command in ("score bank.json", "sdt --m 2"):
        refusal = run(f"{command} right.csv --id who --trials reversed.csv", code=1)
        assert "another order" in refusal.stderr


def test_only_a_header(run):
    assert run("score bank.json -", input="id,item,resp\n").stdout.startswith("id,location")
    assert run("score bank.json -", input="id,Q1,Q2\n").stdout.count("\n") == 1


@pytest.mark.parametrize("answer", ["7", "seven"])
def test_an_error_gives_the_files_line_and_leaves_no_output(run, answer):
    lines = Path("ratings.csv").read_text().splitlines()
    lines[250] = f"249,1,1,{answer},1,1,1"
    lines[3:3] = ["", ",,,,,,"]
    lines[249:249] = ["", ",,,,,,"]
    Path("in.csv").write_text("\n".join(["Title", *lines]))
    before = set(os.listdir())
    message = run("score bank.json in.csv --out out.csv", code=1).stderr
    assert "line 256 of in.csv, data row 250 (id '249'), item 'Q3'" in message
    assert set(os.listdir()) == before

    result = run("score bank.json in.csv --on-invalid flag")
    statuses = pd.read_csv(io.StringIO(result.stdout)).status
    assert statuses.index[statuses == "invalid"].tolist() == [249]
    assert "flagged invalid" in result.stderr


def test_unknown_columns_are_reported_once(run):
    with_ids(ratings()).assign(age=30).to_csv("in.csv", index=False)
    assert run("score bank.json in.csv").stderr.count("no item 'age'") == 1
    assert run("score bank.json in.csv --ignore age").stderr == ""


def test_nothing_is_overwritten_unless_asked(run):
    Path("out.csv").write_text("mine")
    Path("out.csv").chmod(0o600)
    run("score bank.json ratings.csv --out out.csv", code=1)
    run("score bank.json ratings.csv --out ratings.csv --overwrite", code=1)
    assert Path("out.csv").read_text() == "mine"
    run("score bank.json ratings.csv --out out.csv --overwrite")
    assert_scores("out.csv", with_ids(ratings()))
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_a_damaged_bank(run):
    Path("bank.json").write_text("{")
    assert "bank" in run("score bank.json ratings.csv", code=1).stderr


def test_progress_shows_on_a_terminal(run):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "ogive", "score", "bank.json", "ratings.csv", "--out", "o.csv"]
    subprocess.run(command, stderr=terminal, check=True, timeout=60)
    shown = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown


def test_an_item_named_like_metadata_is_scored(run):
    table = ratings().rename(columns={"Q1": "Progress"})
    bank = ogive.fit_dual(table).bank
    bank.save("bank.json")
    with_ids(table, "ResponseId").assign(StartDate="2024-01-01").to_csv("new.csv", index=False)
    run("score bank.json new.csv --out scores.csv")
    assert_scores("scores.csv", with_ids(table, "ResponseId"), bank)


def test_an_error_in_a_long_file_gives_no_row_number(run):
    Path("long.csv").write_text("id,item,resp\na,Q1,1\na,Q2,2\nb,Q1,7\n")
    assert "7 in long.csv (id 'b'), item 'Q1'" in run("score bank.json long.csv", code=1).stderr


@pytest.mark.parametrize("id", [Decimal("12345678901234567891"), b"12345678901234567891"])
def test_identifiers_from_a_database_are_kept(run, id):
    pd.DataFrame({"id": [id], "Q1": [2]}).to_parquet("new.parquet")
    assert "\n12345678901234567891," in run("score bank.json new.parquet").stdout


def test_a_long_identifier_stored_as_a_float_is_written_in_full(run):
    pd.DataFrame({"id": [19800101123.0, None], "Q1": [2, 3]}).to_parquet("new.parquet")
    rows = run("score bank.json new.parquet").stdout.splitlines()
    assert [row.split(",")[0] for row in rows] == ["id", "19800101123", ""]


def test_csv_is_not_written_under_another_formats_name(run):
    assert ".parquet" in run("score bank.json ratings.csv --out scores.feather", code=1).stderr

"""Troublesome data, as someone at the command line meets it."""

import json

import numpy as np
import pandas as pd
import pytest

LOCATIONS = np.linspace(-2, 2, 6)


def answers(persons=300, locations=LOCATIONS):
    random = np.random.default_rng(0)
    margins = random.normal(size=(persons, 1)) - locations
    return pd.DataFrame(1.0 * (random.logistic(size=margins.shape) < margins)).add_prefix("Q")


def easier_wins():
    random = np.random.default_rng(1)
    a = random.integers(0, 6, 300)
    b = (a + random.integers(1, 6, 300)) % 6
    winner = np.where(random.logistic(size=300) < LOCATIONS[a] - LOCATIONS[b], b, a)
    return pd.DataFrame({"object_a": a, "object_b": b, "winner": winner}).map("Q{}".format)


def remarks(result):
    printed = json.loads(result.stdout)
    return " ".join([printed["failure"] or "", *printed["attention"], *printed["notes"]])


def test_frames_that_oppose(run):
    answers().to_csv("answers.csv", index=False)
    easier_wins().to_csv("pairs.csv", index=False)
    line = "rasch-cj answers.csv --comparisons pairs.csv --json"
    assert "winner_is" in remarks(run(line, code=3))
    assert json.loads(run(line, "--winner-is", "lower").stdout)["converged"]


def test_only_one_judgement_file_names_its_judges(run):
    easier_wins().assign(who=["Ann", "Bo", "Cy"] * 100).to_csv("pairs.csv", index=False)
    ranks = pd.DataFrame({"ranking": np.arange(60) // 3, "item": [f"Q{k % 5}" for k in range(60)]})
    ranks.assign(rank=np.arange(60) % 3 + 1).to_csv("ranks.csv", index=False)
    line = "rasch-cj --comparisons pairs.csv --rankings ranks.csv --units rankings --json --judge"
    judges = json.loads(run(line, "who").stdout)["judges"]
    assert [row["judge"] for row in judges] == ["Ann", "Bo", "Cy"]
    assert "a column 'whom'" in run(line, "whom", code=1).stderr


@pytest.mark.parametrize("row", [["Q1", "Q1", "Q1"], ["Q1", "Q2", "Q3"]])
def test_an_impossible_comparison_is_placed(run, row):
    pairs = easier_wins()
    pairs.loc[2] = row
    pairs.to_csv("pairs.csv", index=False)
    assert "Row 3 " in run("rasch-cj --comparisons pairs.csv", code=1).stderr


@pytest.mark.parametrize("command", ["rasch-cj", "dual"])
def test_unlinked_booklets_are_listed(run, command):
    table = answers()
    table.iloc[:150, :3] = table.iloc[150:, 3:] = np.nan
    table.to_csv("answers.csv", index=False)
    assert "{'Q0', 'Q1', 'Q2'}; {'Q3', 'Q4', 'Q5'}" in run(f"{command} answers.csv", code=1).stderr


def test_a_pair_never_answered_together_is_named(run):
    table = answers()
    table.iloc[:150, 0] = table.iloc[150:, 1] = np.nan
    table.to_csv("answers.csv", index=False)
    assert "'Q0' and 'Q1'" in run("dual answers.csv", code=1).stderr


def test_an_indefinite_matrix_is_reported(run):
    answers(30, np.zeros(14)).to_csv("answers.csv", index=False)
    assert "indefinite" in remarks(run("dual answers.csv --quadrature 10 --json"))

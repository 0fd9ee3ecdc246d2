"""What must change no result, for each kind of design and each of its tables."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import ogive
from ogive.rasch_cj import simulate
from tests.rasch_cj.twins import fit_quietly, streamed
from tests.support import assert_close

KEYS = ["test", "frame", "against", "person", "item", "object", "threshold", "k", "judge", "raw"]
MIXED = {"n_categories": [2, 3, 4] * 3, "missing": 0.1, "n_judges": 12, "seed": 1}
PUPILS = {"objects": "persons", "n_comparisons": 900, **MIXED}


def ballots():
    data = simulate(0, 9, n_rankings=150, ranking_size=9, **MIXED)
    return replace(data, rankings=data.rankings.query("rank <= 3"))


DESIGNS = {
    "items": (lambda: simulate(300, 9, n_comparisons=400, n_rankings=80, **MIXED), {}),
    "sparse": (lambda: simulate(0, 60, n_comparisons=200, n_rankings=100, n_judges=9, seed=1), {}),
    "ballots": (ballots, {"top_k": 3}),
    "joint": (lambda: simulate(90, 9, n_rankings=200, **PUPILS), {"unit_estimator": "joint"}),
    "persons": (lambda: simulate(90, 9, n_rankings=200, **PUPILS), {}),
    "adaptive": (lambda: simulate(90, 9, pairing="adaptive", **PUPILS), {}),
    "streamed": (lambda: streamed(150, 1), {}),
}
pytestmark = [
    pytest.mark.parametrize("design", DESIGNS),
    pytest.mark.filterwarnings("ignore::ogive.OgiveWarning"),
]


@cache
def inputs(design):
    draw, options = DESIGNS[design]
    data = draw()
    given = {name: getattr(data, name) for name in ("responses", "comparisons", "rankings")}
    given = {name: table for name, table in given.items() if table is not None}
    if "responses" in given:
        given["responses"] = data.responses.assign(id=data.persons["person"])
    if "comparisons" in given and given["comparisons"]["winner"][0].startswith("P"):
        given["anchors"], options = data.anchors, options | {"objects": "persons"}
    return given, options


def refit(design, change=lambda name, table: table, threads=1):
    given, options = inputs(design)
    changed = {name: change(name, table) for name, table in given.items()}
    fit = fit_quietly(**changed, **options, threads=threads)
    assert fit.converged
    return fit


usual = cache(refit)


def assert_alike(fit, expected, label=str):
    def arranged(table, label):
        keys = [key for key in KEYS if key in table and table[key].dtype.kind != "f"]
        table = table.assign(**{key: table[key].astype(str).map(label) for key in keys})
        return (table.sort_values(keys) if keys else table).select_dtypes(["number", "bool"])

    tables = fit.tables()
    assert fit.n == expected.n
    assert tables.keys() == expected.tables().keys()
    for name, table in expected.tables().items():
        assert_close(arranged(tables[name], label), arranged(table, str), 1e-8, name)


def test_threads_change_no_bit(design):
    fit = refit(design, threads=2)
    for name, table in usual(design).tables().items():
        pd.testing.assert_frame_equal(fit.tables()[name], table, check_exact=True)
    assert fit.reliability == usual(design).reliability


def test_the_order_of_persons_items_and_judgements_changes_nothing(design):
    def shuffle(name, table):
        if name == "comparisons":
            table = table.rename(columns={"object_a": "object_b", "object_b": "object_a"})
        return table.sample(frac=1, random_state=1).iloc[:, ::-1]

    assert_alike(refit(design, shuffle), usual(design))


def test_labels_change_nothing(design):
    def new(label):
        return f"é {label[::-1]}" if isinstance(label, str) and label[1:].isdigit() else label

    def old(label):
        return label[:1:-1] if label.startswith("é") else label

    def relabel(name, table):
        table = table.rename(columns=new).map(new)
        return table.assign(ranking=-table["ranking"]) if name == "rankings" else table

    assert_alike(refit(design, relabel), usual(design), old)


def test_counts_agree_with_expanded_rows(design):
    def counted(name, table):
        if name not in ("comparisons", "rankings"):
            return table
        return table.assign(count=1 + np.asarray(table.get("ranking", table.index)) % 7 // 6)

    def expanded(name, table):
        if "count" not in (table := counted(name, table)):
            return table
        again = table.query("count == 2")
        if name == "rankings":
            again = again.assign(ranking=-again["ranking"])
        return pd.concat([table, again]).drop(columns="count")

    assert_alike(refit(design, counted), refit(design, expanded))


def test_batching_threads_and_saving_change_no_bit_of_a_score(design, tmp_path):
    fit = usual(design)
    if "responses" not in inputs(design)[0]:
        assert not fit.has_bank
        return
    answers = inputs(design)[0]["responses"].drop(columns="id")
    fit.bank.save(tmp_path / "bank.json")
    copies = ogive.load_bank(tmp_path / "bank.json"), pickle.loads(pickle.dumps(fit.bank))
    for estimator in ("wle", "ml", "eap"):
        whole = fit.bank.score_array(answers, estimator=estimator, threads=1)
        for bank in copies:
            batches = np.split(answers.to_numpy(), [1, 2, 9, 50])
            parts = [bank.score_array(own, estimator=estimator, threads=2) for own in batches]
            for field in ("location", "se"):
                joined = np.concatenate([getattr(own, field) for own in parts])
                np.testing.assert_array_equal(joined, getattr(whole, field))

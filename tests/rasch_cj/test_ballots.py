"""Rankings of which only the top choices are known."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ogive
from ogive.cli import main
from ogive.rasch_cj import simulate
from tests.rasch_cj import twins
from tests.rasch_cj.twins import fit_quietly, numbers
from tests.support import assert_close


def test_top_choices_alone_are_set_against_all_ranked_objects():
    table = simulate(0, 6, n_rankings=200, ranking_size=6, seed=3).rankings
    listed = ogive.fit_rasch_cj(rankings=table, top_k=2)
    blank = table.assign(rank=table["rank"].where(table["rank"] <= 2))
    for own, top_k in (
        (table[table["rank"] <= 2], 2),
        (table[table["rank"] <= 2], True),
        (blank, True),
    ):
        assert_close(numbers(ogive.fit_rasch_cj(rankings=own, top_k=top_k)), numbers(listed), 1e-8)


@pytest.mark.parametrize(("objects", "size"), [(50, 5), (6, 5), (20, 2)])
def test_full_rankings_of_subsets_are_not_taken_for_ballots(objects, size):
    table = simulate(0, objects, n_rankings=400, ranking_size=size, seed=3).rankings
    with pytest.warns(ogive.OgiveWarning, match="read as full rankings.*top_k=True"):
        fit = ogive.fit_rasch_cj(rankings=table, top_k=size)
    assert_close(numbers(fit), numbers(ogive.fit_rasch_cj(rankings=table)), 1e-8)
    with pytest.warns(ogive.OgiveWarning, match="among all .* leave top_k out"):
        ogive.fit_rasch_cj(rankings=table, top_k=True)


@pytest.mark.parametrize(("objects", "size"), [(50, 5), (6, 5), (6, 6), (10, 1)])
def test_ballots_are_recognised(objects, size):
    table = simulate(0, objects, n_rankings=400, ranking_size=objects, seed=3).rankings
    expected = numbers(ogive.fit_rasch_cj(rankings=table, top_k=size))
    ballots = table[table["rank"] <= size]
    fit = ogive.fit_rasch_cj(rankings=ballots, top_k=size)
    assert_close(numbers(fit), expected, 1e-8)
    assert any("among all" in note and "leave top_k out" in note for note in fit.notes)
    with pytest.warns(ogive.OgiveWarning, match="among all"):
        assert_close(numbers(ogive.fit_rasch_cj(rankings=ballots, top_k=size + 1)), expected, 1e-8)


def test_small_sets_of_subsets_and_of_ballots_are_told_apart():
    for seed in range(10):
        subsets = simulate(0, 10, n_rankings=40, ranking_size=3, seed=seed).rankings
        full = simulate(0, 10, n_rankings=40, ranking_size=10, seed=seed).rankings
        for table, reading in ((subsets, "as full"), (full[full["rank"] <= 3], "as top")):
            assert any(reading in note for note in fit_quietly(rankings=table, top_k=3).notes)


@pytest.mark.parametrize(
    ("top_k", "output"), [("all", "as top choices"), ("4", "as full"), ("x", "nor 'all'")]
)
def test_the_command_line_can_declare_ballots(tmp_path, top_k, output):
    simulate(0, 10, n_rankings=100, seed=1).rankings.to_csv(tmp_path / "r.csv", index=False)
    arguments = ["rasch-cj", "--rankings", str(tmp_path / "r.csv"), "--top-k", top_k]
    assert output in CliRunner().invoke(main, arguments).output


@pytest.mark.kernel
def test_the_information_of_ballots_matches_its_definition():
    table = simulate(0, 30, n_rankings=700, ranking_size=30, seed=3).rankings
    fit = ogive.fit_rasch_cj(rankings=table, top_k=3)
    lists = twins.lists_of(table, fit.items["item"])
    gradient, information = twins.choice_derivatives(lists, fit.items["location"].to_numpy(), 3)
    assert_close(gradient, np.zeros(30), 1e-6)
    assert_close(fit.cov, np.linalg.pinv(information, 1e-10), 1e-9)


def test_rankings_that_could_be_ballots_or_subsets_are_refused():
    spaced = np.linspace(-1.5, 1.5, 20)
    table = simulate(0, 20, locations=spaced, n_rankings=2000, ranking_size=3, seed=3).rankings
    shown = table["item"].isin(["I3", "I10", "I18"]).groupby(table["ranking"]).transform("any")
    turns = np.arange(30).repeat(2)
    level = pd.DataFrame({"ranking": turns, "item": (turns + [0, 1] * 30) % 5, "rank": [1, 2] * 30})
    for own, top_k in ((table[shown], 3), (level, 2)):
        with pytest.raises(ogive.InputError, match=r"do not show which.*top_k=True"):
            ogive.fit_rasch_cj(rankings=own, top_k=top_k)

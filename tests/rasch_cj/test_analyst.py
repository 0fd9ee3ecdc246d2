"""Untidy data and combinations of options, as an analyst brings them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ogive import InputError, OgiveWarning, fit_rasch_cj
from ogive.cli import main
from ogive.rasch_cj import simulate


def with_essay(lowest, highest):
    answers = simulate(500, 6, seed=2).responses
    marks = answers.sum(axis=1) / 6 + np.random.default_rng(0).normal(0, 0.2, 500)
    return answers.assign(essay=(lowest + (highest - lowest) * marks.clip(0, 1)).round())


def test_a_long_scale_among_binary_items_can_be_vouched_for():
    answers = with_essay(0, 20)
    with pytest.raises(InputError, match="'essay' does not look like an item"):
        fit_rasch_cj(answers)
    listed = fit_rasch_cj(answers, items=list(answers))
    declared = fit_rasch_cj(answers, categories={"essay": list(range(21))})
    anchored = fit_rasch_cj(answers, anchors=listed.anchors.query("item == 'essay'"))
    assert len(listed.thresholds) == 26
    for other in (declared, anchored):
        np.testing.assert_allclose(other.items["location"], listed.items["location"], atol=1e-7)


@pytest.mark.parametrize(("code", "message"), [(-1, "negative"), (99, "lies far")])
def test_categories_for_one_item_leave_the_others_checked(code, message):
    answers = with_essay(4, 10)
    answers.loc[:20, "I1"] = code
    with pytest.raises(InputError, match=f"'I1'.*{message}"):
        fit_rasch_cj(answers, categories={"essay": list(range(4, 11))})


@pytest.mark.parametrize("seed", range(8))
def test_one_binary_link_does_not_determine_a_unit(seed):
    data = simulate(400, 8, seed=seed)
    first, second = data.responses.iloc[:200, :4], data.responses.iloc[200:, 3:]
    anchors = data.anchors.query("item in ['I1', 'I7']")
    for other, options in [(second, {}), (second.iloc[:, 1:], {"anchors": anchors})]:
        with pytest.warns(OgiveWarning, match="did not converge"):
            assert not fit_rasch_cj({"A": first, "B": other}, **options).has_bank
        assert fit_rasch_cj({"A": first, "B": other}, units={"B": 1}, **options).converged


@pytest.mark.parametrize("objects", ["items", "persons"])
def test_answers_that_the_anchors_cannot_score_are_counted(objects):
    answers = simulate(400, 5, n_categories=4, seed=1).responses
    earlier = fit_rasch_cj(answers.replace({"I2": {2: 1}}))
    with pytest.warns(OgiveWarning, match=f"'I2' were left out.*: {(answers['I2'] == 2).sum()}"):
        fit_rasch_cj(answers, anchors=earlier, objects=objects)


def test_an_anchor_that_only_judgements_placed_is_coded_like_the_rest():
    data = simulate(300, 6, n_comparisons=300, seed=1)
    raw = []
    for first in (0, 1):
        answers = data.responses + first
        earlier = fit_rasch_cj(answers.assign(I1=np.nan), data.comparisons)
        raw.append(fit_rasch_cj(answers, anchors=earlier, objects="persons").persons["raw"])
    np.testing.assert_array_equal(raw, [data.responses.sum(axis=1)] * 2)


def test_anchors_by_item_and_those_that_match_nothing():
    answers = simulate(300, 4, n_categories=[2, 3, 2, 2], seed=1).responses
    fit = fit_rasch_cj(answers, anchors={"I1": 0.5, "I2": [-1, 1], "I33": 0})
    assert fit.anchors["tau"][:3].tolist() == [0.5, -1, 1]
    assert "'I33' match no item" in " ".join(fit.notes)
    for anchors in (pd.Series({"I1": 0.5}), fit.items[:1], fit.anchors[:1].to_numpy()):
        assert fit_rasch_cj(answers, anchors=anchors).items["location"][0] == 0.5


def test_tests_with_their_own_anchors_for_one_item_have_no_bank():
    data = simulate(200, 8, objects="persons", n_comparisons=1500, seed=1)
    answers = data.responses.set_axis(data.persons["person"])
    tests = {"A": answers.iloc[:100, :5], "B": answers.iloc[100:, 3:]}
    anchors = {name: fit_rasch_cj(test) for name, test in tests.items()}
    fit = fit_rasch_cj(tests, data.comparisons, objects="persons", anchors=anchors)
    assert fit.converged
    assert not fit.has_bank
    assert fit_rasch_cj(tests, data.comparisons, objects="persons", anchors=data.anchors).has_bank


@pytest.mark.parametrize("objects", ["items", "persons"])
@pytest.mark.parametrize("frame", ["comparisons", "rankings"])
def test_reversed_judgements_warn_although_their_unit_is_fixed(objects, frame):
    data = simulate(200, 10, objects=objects, n_comparisons=1500, n_rankings=400, seed=1)
    options = {frame: getattr(data, frame), "objects": objects, "units": {frame: 1}}
    options["anchors"] = data.anchors if objects == "persons" else None
    assert not fit_rasch_cj(data.responses, **options).attention
    with pytest.warns(OgiveWarning, match=f"{frame} run against"):
        fit_rasch_cj(data.responses, winner_is="lower", **options)


def test_identifiers_that_lost_their_zeros_are_pointed_out():
    data = simulate(120, 10, objects="persons", n_comparisons=1000, seed=1)
    numbered = data.comparisons.map(lambda name: int(name[1:]) + 90)
    padded = [f"{number:03}" for number in range(91, 211)]
    with pytest.warns(OgiveWarning, match="'91' is the respondent '091'"):
        fit_rasch_cj(data.responses, numbered, objects="persons", anchors=data.anchors, id=padded)


def test_top_k_beyond_every_ranking_changes_nothing():
    rankings = simulate(0, 10, n_rankings=100, seed=1).rankings
    plain, top = (fit_rasch_cj(rankings=rankings, top_k=k).items for k in (None, 5))
    pd.testing.assert_frame_equal(plain, top)


def test_arrays_of_judgements_are_read_by_position():
    data = simulate(100, 6, n_comparisons=200, n_rankings=50, seed=1)
    tables = (data.responses, data.comparisons, data.rankings)
    arrays = [table.to_numpy() for table in tables]
    pd.testing.assert_frame_equal(fit_rasch_cj(*arrays).items, fit_rasch_cj(*tables).items)


@pytest.mark.parametrize(("unit", "output"), [("1.0", "False"), ("2", "Only 1 can be fixed")])
def test_the_command_line_reads_a_unit_as_a_number(tmp_path, monkeypatch, unit, output):
    monkeypatch.chdir(tmp_path)
    data = simulate(100, 6, n_comparisons=200, seed=1)
    data.responses.to_csv("r.csv", index=False)
    data.comparisons.to_csv("c.csv", index=False)
    arguments = f"rasch-cj r.csv --comparisons c.csv --units comparisons={unit}"
    assert output in CliRunner().invoke(main, arguments.split()).output


@pytest.mark.kernel
def test_eap_is_the_same_whether_an_item_is_empty_or_absent():
    """Whole tables list each row's missing items, and others its answered ones."""
    data = simulate(600, 6, n_categories=[2, 3, 4] * 2, missing=0.3, seed=1)
    first = data.responses.columns[0]
    empty = data.bank.score(data.responses.assign(**{first: np.nan}), estimator="eap")
    absent = data.bank.score(data.responses.drop(columns=first), estimator="eap")
    assert (empty["status"] == "extreme").any()
    pd.testing.assert_frame_equal(empty, absent, check_exact=True)

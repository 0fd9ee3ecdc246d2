"""Item mode beyond the reference cases."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import ogive
from ogive.cli import main
from ogive.rasch_cj import prose, simulate
from tests.rasch_cj import twins
from tests.rasch_cj.twins import fit_quietly, numbers
from tests.support import assert_close

DATA = simulate(
    400, 8, n_categories=3, n_comparisons=400, n_rankings=80, missing=0.1, n_judges=12, seed=1
)
TABLES = (DATA.responses, DATA.comparisons, DATA.rankings)


def wins(*pairs):
    return pd.DataFrame([(a, b, a) for a, b in pairs], columns=["object_a", "object_b", "winner"])


def test_threads_and_table_types_change_no_bit():
    data = simulate(
        3000, 30, n_categories=3, n_comparisons=900, n_rankings=9000, missing=0.1, seed=2
    )
    tables = (data.responses, data.comparisons, data.rankings)
    one, two = (ogive.fit_rasch_cj(*tables, threads=count) for count in (1, 2))
    polars = ogive.fit_rasch_cj(*map(pl.from_pandas, tables))
    long = (
        data.responses.rename_axis("id")
        .reset_index()
        .melt("id", var_name="item", value_name="resp")
    )
    sparse = ogive.fit_rasch_cj(ogive.long_responses(long), *tables[1:])
    for other in (two, polars, sparse):
        assert one.items.equals(other.items)
        assert one.invariance.items.equals(other.invariance.items)
        assert one.bank == other.bank


def test_an_object_named_tie_can_win():
    fit = ogive.fit_rasch_cj(comparisons=wins(("tie", "a"), ("tie", "a"), ("a", "tie")))
    assert_close(fit.items["location"], [np.log(2) / 2, -np.log(2) / 2], 1e-8)


def test_extreme_groups_are_flagged_and_cost_the_rest_nothing():
    table = DATA.comparisons.drop(columns="judge")
    more = pd.concat([table, wins(("x", "y"), ("y", "x"), ("x", "I1"), ("I2", "z"))])
    with pytest.warns(ogive.OgiveWarning, match="no finite location to 'x', 'y', 'z'"):
        fit = ogive.fit_rasch_cj(comparisons=more)
    assert fit.converged
    assert fit.items["location"].isna().equals(fit.items["extreme"])
    assert_close(numbers(fit).dropna(), numbers(ogive.fit_rasch_cj(comparisons=table)), 1e-8)
    placed = ogive.fit_rasch_cj(comparisons=more, prior_sd=3).items
    lists = twins.lists_of(more, placed["item"])
    gradient = twins.choice_derivatives(lists, placed["location"].to_numpy())[0]
    assert_close(gradient, placed["location"] / 9, 1e-6)


def test_items_that_responses_separate_are_extreme():
    easy = simulate(200, 5, seed=4).responses
    hard = pd.DataFrame(
        {"H1": [1, 0, 0, 0], "H2": [0, 1, 0, 0], "I1": [1, 1, 1, 1], "I2": [1, 1, 0, 1]}
    )
    fit = fit_quietly(pd.concat([easy, hard], ignore_index=True))
    assert list(fit.items["item"][fit.items["extreme"]]) == ["H1", "H2"]
    assert fit.items["se"].count() == 5
    assert fit.persons["n_ignored"].sum() == 8


def test_anchors_set_the_origin_and_bring_their_codes():
    first = ogive.fit_rasch_cj(DATA.responses.iloc[:, :5] + 1)
    later = DATA.responses + 1
    later["I1"] = later["I1"].replace(2, 3)
    for anchors in (first, first.bank):
        fit = ogive.fit_rasch_cj(later, anchors=anchors)
        assert fit.thresholds["threshold"][:10].equals(first.thresholds["threshold"])
        assert list(fit.items["se"] > 0) == [False] * 5 + [True] * 3
    free = ogive.fit_rasch_cj(*TABLES)
    moved = free.anchors.assign(tau=free.anchors["tau"] + 2)
    anchored = ogive.fit_rasch_cj(*TABLES, anchors=moved[:4])
    assert_close(anchored.anchors["tau"], moved["tau"], 1e-7)
    assert anchored.invariance.lr["df"][0] == free.invariance.lr["df"][0] + 3
    eap = [own.bank.score(DATA.responses, estimator="eap")["location"] for own in (anchored, free)]
    assert_close(eap[0], eap[1] + 2, 1e-6)


def test_a_unit_is_never_called_converged_below_its_limit():
    """Judgements that fit any order perfectly gain log 2 each as the unit grows."""
    outcomes = []
    for seed in range(40):
        data = simulate(12, 6, n_comparisons=9, seed=seed)
        try:
            fit = fit_quietly(data.responses, data.comparisons)
        except ogive.InputError:
            continue
        outcomes.append(fit.converged)
        lists = twins.lists_of(data.comparisons, fit.items["item"])
        consistent = (np.diff(fit.items["location"].to_numpy()[lists]) < 0).all()
        assert not (fit.converged and consistent)
        assert fit.converged or (not fit.has_bank and fit.items["se"].isna().all())
    assert 0 < np.mean(outcomes) < 1


def test_the_unit_between_sparse_tables_of_judgements_is_corrected():
    rows = []
    for seed in range(40):
        data = simulate(0, 200, n_comparisons=400, n_rankings=200, seed=seed)
        fit = fit_quietly(None, data.comparisons, data.rankings, threads=1)
        rows.append([np.log(fit.units["unit"][1]), fit.units["se"][1] / fit.units["unit"][1]])
    errors, se = np.transpose(rows)
    assert abs(errors.mean()) < 0.08
    assert np.mean(np.abs(errors) < 1.96 * se) >= 0.9
    published = fit_quietly(None, data.comparisons, data.rankings, unit_estimator="joint")
    assert (fit.unit_estimator, published.unit_estimator) == ("corrected", "joint")
    assert published.loglik > fit.loglik


def test_a_joint_unit_stands_if_correction_would_hardly_move_it():
    kept = {1: 0, 3: 0}
    for seed, sharpness in enumerate([1, 3] * 10):
        units = {"rankings": sharpness}
        data = simulate(0, 20, n_comparisons=200, n_rankings=40, units=units, seed=seed)
        tables = (None, data.comparisons, data.rankings)
        fit, published = fit_quietly(*tables), fit_quietly(*tables, unit_estimator="joint")
        unit, se = fit.units.loc[1, ["unit", "se"]]
        is_kept = fit.unit_estimator == "joint"
        assert is_kept == fit.items.equals(published.items)
        if published.converged:
            assert is_kept == (abs(np.log(published.units["unit"][1] / unit)) < se / unit)
        assert is_kept != ("integrated out" in str(prose.methods(fit)))
        kept[sharpness] += is_kept
    assert kept[3] < 8 < kept[1]


@pytest.mark.parametrize("seed", range(2, 6))
def test_sparse_tables_that_are_unrelated_have_no_unit(seed):
    comparisons = simulate(0, 100, n_comparisons=400, seed=1).comparisons
    rankings = simulate(0, 100, n_rankings=150, seed=seed).rankings
    assert not fit_quietly(None, comparisons, rankings).converged


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"n_persons": 0, "n_comparisons": 1500, "pairing": "adaptive"}, "looks adaptive"),
        ({"n_persons": 10, "n_comparisons": 500}, "fewer than 20 answers each"),
    ],
)
def test_designs_that_bias_maximum_likelihood_are_pointed_out(sizes, message):
    data = simulate(n_items=60, **sizes, seed=1)
    assert any(message in own for own in fit_quietly(data.responses, data.comparisons).attention)


def test_too_few_iterations_are_reported():
    with pytest.warns(ogive.OgiveWarning, match="maxit"):
        assert not ogive.fit_rasch_cj(*TABLES, maxit=1).converged


def test_fit_statistics_match_their_definition():
    fit = ogive.fit_rasch_cj(DATA.responses)
    kept = ~fit.persons["extreme"]
    thresholds = twins.by_item(fit.thresholds, "threshold")
    _, mean, variance = twins.item_moments(thresholds, fit.persons["location"][kept])
    squares = (DATA.responses[kept] - mean) ** 2
    variance = squares * 0 + variance
    for axis, table in ((0, fit.item_fit), (1, fit.persons[kept])):
        assert_close(table["infit"], squares.sum(axis=axis) / variance.sum(axis=axis), 1e-10)
        assert_close(table["outfit"], (squares / variance).mean(axis=axis), 1e-10)
    persons = fit.persons
    expected = 1 - (persons["se"] ** 2).mean() / persons["location"].var()
    assert_close(fit.reliability["persons"], expected, 1e-12)
    whole = persons[persons["n_answered"] == 8]
    assert_close(fit.score_table["location"][whole["raw"]], whole["location"], 1e-12)


def test_disordered_thresholds_are_flagged():
    responses = DATA.responses.copy()
    responses.loc[:340, "I2"] = responses["I2"].replace(1, 2)
    fit = ogive.fit_rasch_cj(responses)
    assert list(fit.item_fit["item"][fit.item_fit["disordered"]]) == ["I2"]


def test_differential_functioning_is_found_and_its_tests_have_their_size():
    locations = np.linspace(-1, 1, 30)
    shifted = locations + 0.8 * (np.arange(30) == 3)
    parts = [
        simulate(2000, 30, locations=own, person_mean=k, seed=k)
        for k, own in enumerate((locations, shifted))
    ]
    fit = ogive.fit_rasch_cj(pd.concat([own.responses for own in parts], ignore_index=True))
    found = fit.dif(np.repeat(["a", "b"], 2000)).query("group == 'b' and p_adj < 0.01")
    assert list(found["item"]) == ["I4"]
    assert abs(found["difference"].iloc[0] - 0.8) < 0.2
    null = fit.dif(np.random.default_rng(1).integers(20, size=4000))
    assert 0.03 < (null["p"] < 0.05).mean() < 0.07


def test_many_judged_objects_have_sampled_errors():
    table = simulate(0, 600, n_comparisons=5000, n_judges=200, seed=5).comparisons
    exact, sampled = (fit_quietly(comparisons=table, exact=own) for own in (True, False))
    assert exact.items["extreme"].any()
    assert_close(sampled.items["location"], exact.items["location"], 1e-7)
    assert (sampled.items["se"] / exact.items["se"] - 1).pow(2).mean() < 0.01**2
    ratio = sampled.clustered_se["se_clustered"] / exact.clustered_se["se_clustered"]
    assert (ratio - 1).pow(2).mean() < 0.02**2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"comparisons": wins(("I1", "I2"), ("I3", "I3"))},
            "Row 2 of the comparisons compares 'I3' with itself",
        ),
        ({"comparisons": wins(("I1", "I2")).assign(winner="I3")}, "Row 1 .* winner 'I3'"),
        ({"comparisons": wins(("I1", " "))}, "Row 1 .* no object_b"),
        ({"comparisons": wins(("I1", "I2")).assign(winner="Tie")}, "No comparison has a winner"),
        ({"comparisons": wins(("I1", "Q9"))}, "Judgements name 'Q9'"),
        ({"comparisons": wins(("I1", "I2")).assign(threshold_a=3)}, "'I1:3', but that item has 2"),
        ({"comparisons": wins(("I1", "I2")).assign(count=-1)}, "count -1"),
        ({"comparisons": wins(("I1", "I2")), "judge": "who"}, "column 'who'"),
        ({"comparisons": DATA.rankings}, "no column 'object_a'"),
        ({"rankings": DATA.rankings.assign(rank="first")}, "Row 1 of the rankings has 'first'"),
        ({"rankings": DATA.rankings.assign(rank=1)}, "Every ranking"),
        ({"units": {"responses": 1}}, "the reference"),
        ({"units": {"judges": 1}}, "no frame"),
        ({"rankings": DATA.rankings, "units": {"rankings": 2}}, "Only 1"),
        ({"responses": DATA.responses.fillna(-1)}, "row .* is negative.*na_codes"),
        ({"responses": DATA.responses.fillna(9)}, "value 9 .*na_codes"),
        ({"responses": DATA.responses / 2}, "not a whole number"),
        ({"responses": DATA.responses[["I1"]]}, "fewer than two items"),
        ({"responses": {"rankings": DATA.responses}}, "cannot be named"),
        ({"responses": None}, "no data"),
        ({"anchors": DATA.anchors[1:]}, "thresholds of item 'I1'"),
        ({"anchors": {"item": ["Q"], "tau": [0]}}, "No anchor names"),
    ],
)
def test_refusals_name_the_place(options, message):
    with pytest.raises(ogive.InputError, match=message):
        ogive.fit_rasch_cj(**{"responses": DATA.responses, **options})


@pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")
@given(st.integers(0, 10**6), st.sampled_from(["items", "persons"]))
def test_tiny_data_give_an_answer_a_failure_or_a_refusal(seed, objects):
    random = np.random.default_rng(seed)
    for _ in range(10):
        sizes = {name: int(random.integers(12)) for name in ("n_comparisons", "n_rankings")}
        data = simulate(
            int(random.integers(3, 12)),
            int(random.integers(3, 6)),
            **sizes,
            ranking_size=3,
            n_judges=3,
            objects=objects,
            n_categories=int(random.integers(2, 5)),
            missing=random.random() * 0.6,
            seed=random,
        )
        options = {"anchors": data.anchors if objects == "persons" else None, "objects": objects}
        options |= {
            "prior_sd": random.choice([None, None, 3]),
            "unit_estimator": random.choice(["joint", "corrected"]),
        }
        try:
            fit = fit_quietly(data.responses, data.comparisons, data.rankings, **options)
        except ogive.InputError:
            continue
        table = fit.tables()[objects]
        assert fit.title in fit.summary()
        if fit.converged:
            assert np.isfinite(table[~table["extreme"]][["location", "se"]]).all(axis=None)
            assert fit.bank.score_array(data.responses).location.shape == (len(data.persons),)


def test_command_line_calibrates_items_then_measures_persons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pupils = simulate(
        80,
        8,
        n_categories=3,
        objects="persons",
        n_comparisons=600,
        locations=DATA.items["location"],
        seed=6,
    )
    files = dict(zip("rck", TABLES, strict=True)) | {"e": pupils.comparisons}
    for name, table in (
        files | {"p": pupils.responses.assign(pupil=pupils.persons["person"])}
    ).items():
        table.to_csv(f"{name}.csv", index=False)
    for command in (
        "r.csv --comparisons c.csv --rankings k.csv --judge judge --units rankings=1 --out items",
        "p.csv --id pupil --objects persons --anchors items/bank.json --comparisons e.csv --out p",
        "p.csv --id pupil --objects persons --anchors items/anchors.csv --json",
        "--comparisons c.csv --out judged",
    ):
        result = CliRunner().invoke(main, ["rasch-cj", *command.split()])
        assert result.exit_code == 0, result.output
    items = ogive.fit_rasch_cj(*TABLES, units={"rankings": 1})
    assert_close(pd.read_csv("items/items.csv")["se"], items.items["se"], 1e-9)
    assert_close(
        pd.read_csv("p/persons.csv")["se"],
        twins.fit_persons(pupils, anchors=items).persons["se"],
        1e-8,
    )
    assert (
        CliRunner()
        .invoke(main, ["rasch-cj", "r.csv", "--comparisons", "c.csv", "--winner-is", "lower"])
        .exit_code
        == 3
    )


def test_counts_stay_with_their_pairs_among_thousands_of_objects():
    """So many pairs are sorted for the cache. At the mode, wins less expected wins are θ/sd²."""
    table = simulate(0, 2500, n_comparisons=20_000, seed=1).comparisons
    table["count"] = 1 + np.arange(len(table)) % 3
    location = fit_quietly(None, table, prior_sd=2).items.set_index("item")["location"]
    a, b = (location[table[side]].to_numpy() for side in ("object_a", "object_b"))
    surplus = table["count"] * ((table["winner"] == table["object_a"]) - 1 / (1 + np.exp(b - a)))
    by_a, by_b = (surplus.groupby(table[side]).sum() for side in ("object_a", "object_b"))
    assert_close(by_a.sub(by_b, fill_value=0)[location.index], location / 4, 1e-6)

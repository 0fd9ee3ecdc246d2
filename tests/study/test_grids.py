"""Grids, user functions, failures and the results folder."""

import os
import random
import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import ogive
from ogive.cli import main
from ogive.study import Estimate, NotConverged
from ogive.study.store import open_store

OUTSIDE = np.random.default_rng(1)


def sample_mean(rng, n=10, shift=0):
    values = rng.normal(size=n)
    return {"mean": Estimate(values.mean() + shift, 0, 1 / np.sqrt(n)), "first": values[0]}


def run(out=None, **fields):
    fields = {"recipe": sample_mean, "replications": 5, "workers": 1} | fields
    return ogive.run_study(out=out, **fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"factors": {"n_person": [100]}}, "no factor 'n_person'. Did you mean 'n_persons'"),
        ({"factors": {"n_persons": [100, -5]}}, "n_persons=-5 is impossible"),
        ({"factors": {"n_items": [10, 2]}}, "n_items is 2"),
        ({"factors": {"loadings": [0.5, 1.2]}}, "loadings=1.2 is impossible"),
        ({"factors": {"model": ["graded", "rated"]}}, "model is 'rated'"),
        ({"factors": {"missing": [0, 0.0]}}, "occurs twice"),
        ({"factors": {"missing": []}}, "no levels"),
        ({"factors": {"missing": [float("nan")]}}, "has the value nan"),
        ({"fixed": {"pdd_max": -1}}, "pdd_max"),
        ({"fixed": {"n_items": 5}, "factors": {"n_items": [6]}}, "Keep one"),
        ({"factors": {"n_persons": range(3, 2000), "n_items": range(3, 99)}}, "limits"),
        ({"factors": {"n_items": [10, 2001]}}, "n_items is 2001"),
        ({"recipe": lambda rng: {"x": OUTSIDE.normal()}}, "generator through 'OUTSIDE'"),
        ({"recipe": "sdt", "factors": {"m": [2, 1]}}, "m=1 is impossible"),
        ({"recipe": "sdt", "fixed": {"method": "em"}}, "method is 'em'"),
        ({"recipe": "irt"}, "recipe is 'irt'"),
        ({"recipe": "absent.py:f"}, "could not be loaded"),
        ({"recipe": sample_mean, "fixed": {"size": 3}}, "no factor 'size'"),
        ({"recipe": lambda rng, n: {}}, "needs 'n'"),
        ({"recipe": lambda: {}}, "must begin with"),
        ({"recipe": lambda rng, value: {}, "factors": {"value": [1]}}, "own column"),
        ({"replications": 0}, "replications is 0"),
        ({"replicatons": 5}, "Did you mean 'replications'"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "Give workers or scheduler"),
    ],
)
def test_refused_before_any_work(fields, message, tmp_path):
    with pytest.raises(ogive.InputError, match=message):
        run(tmp_path / "out", **{"recipe": "dual"} | fields)
    assert not (tmp_path / "out").exists()


def test_statistics_match_their_definitions():
    study = run(replications=400, factors={"shift": [0, 0.2]})
    table = study.table.set_index(["shift", "measure", "statistic"])
    for shift, own in study.replicates.groupby("shift"):
        error = own["mean.error"]
        rmse, covered = np.sqrt((error**2).mean()), error.abs() <= 1.959964 / np.sqrt(10)
        expected = [
            [error.mean(), error.sem()],
            [rmse, (error**2).sem() / (2 * rmse)],
            [covered.mean(), covered.sem()],
        ]
        found = table.loc[[(shift, "mean", name) for name in ("bias", "rmse", "coverage")]]
        np.testing.assert_allclose(found[["value", "mc_se"]], expected)
        assert abs(error.mean() - shift) < 3 * error.sem()
    assert study.replicates["first"].is_unique


def test_rms_bias_leaves_out_the_noise():
    def noisy(rng, size):
        estimates = rng.normal([size, -size] * 20)
        estimates[0] = np.nan
        return {"x": Estimate(estimates, 0, fixed=True)}

    table = run(recipe=noisy, replications=200, cells=[{"size": 0}, {"size": 0.3}]).table
    bias = table[table["statistic"] == "rms_bias"]
    assert (abs(bias["value"] - bias["size"]) < 3 * bias["mc_se"]).all()
    assert (bias["mc_se"] < 0.04).all()
    np.testing.assert_allclose(table[table["statistic"] == "missing"]["value"], 1 / 40)


def test_failures_are_counted_and_warnings_kept(tmp_path):
    def simulate(rng, chance):
        return rng.random() / chance

    def fit(data):
        if data < 0.3:
            raise RuntimeError("too small")
        warnings.warn("watch out", stacklevel=1)
        return SimpleNamespace(converged=data > 0.6)

    grid = {"simulate": simulate, "fit": fit, "measure": lambda fit, data: {"x": data}}
    grid |= {"replications": 50, "factors": {"chance": [1, 100]}}
    with pytest.warns(ogive.OgiveWarning, match="too small"):
        study = ogive.run_study(grid, tmp_path, workers=1)
    some, none = study.table.to_dict("records")
    assert min(some["n_used"], some["failed"], some["not_converged"]) > 0
    assert some["n_used"] + some["failed"] + some["not_converged"] == none["failed"] == 50
    assert set(study.replicates.query("status == 'ok'")["message"]) == {"watch out"}
    with pytest.warns(ogive.OgiveWarning):
        again = ogive.run_study(grid, tmp_path, workers=1, retry_failed=True)
    assert again.n_run == study.n_failed


def test_workers_have_one_thread_and_a_crash_fails_one_replicate():
    def fragile(rng, role):
        import threadpoolctl

        if role == "crash":
            os._exit(1)
        if role == "stall":
            raise NotConverged("stalled")
        return {"threads": max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}

    factors = {"role": ["work", "crash", "stall"]}
    with pytest.warns(ogive.OgiveWarning, match="1 failed and 1 did not converge"):
        study = run(recipe=fragile, replications=1, workers=2, factors=factors)
    assert list(study.replicates["status"]) == ["ok", "failed", "not_converged"]
    assert study.table["value"][0] == 1
    assert run(recipe=fragile, fixed={"role": "work"}).table["value"][0] == 1


def defined(text):
    names = {"__name__": "notebook"}
    exec(text, names)
    return names["draw"]


SOURCE = """
import numpy as np
TRUTH = np.array([1.0, 2.0])
def helper(x): return x + 1
def draw(rng): return {"x": helper(rng.random()) + TRUTH[0]}
"""


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"recipe": "sdt"}, "recipe"),
        ({"recipe": defined(SOURCE.replace("[0]", "[1]"))}, "'recipe'"),
        ({"recipe": defined(SOURCE.replace("+ 1", "+ 2"))}, "'helper'"),
        ({"recipe": defined(SOURCE.replace("1.0", "1.5"))}, "'TRUTH'"),
    ],
)
def test_a_changed_study_is_not_mixed_in(change, named, tmp_path):
    run(tmp_path, recipe=defined(SOURCE))
    with pytest.raises(ogive.InputError, match=f"differs in: {named}\\."):
        run(tmp_path, **{"recipe": defined(SOURCE)} | change)
    unrelated = "# a comment\nrandom = 'named like an attribute that draw reads'"
    assert run(tmp_path, recipe=defined(unrelated + SOURCE)).n_run == 0


def test_a_recipe_may_use_a_class_with_descriptors(tmp_path):
    source = """
import functools
class Unit:
    def __get__(self, instance, owner): return 1.0
class Design:
    unit = Unit()
    @functools.cached_property
    def shift(self): return 1.5
design = Design()
def draw(rng): return {"x": rng.random() + design.shift * design.unit}
"""
    recipe = defined(source)
    assert [run(tmp_path, recipe=recipe).n_run for _ in range(2)] == [5, 0]
    with pytest.raises(ogive.InputError, match="differs in"):
        run(tmp_path, recipe=defined(source.replace("1.5", "2.5")))


@pytest.mark.parametrize(
    "helper",
    [
        "import numpy\nV = 1\nf = numpy.vectorize(lambda x: x + V)",
        "def f(x): return f.shift\nf.shift = 1",
    ],
)
def test_values_behind_wrappers_and_attributes_count(helper, tmp_path):
    source = helper + "\ndef draw(rng): return {'x': float(f(0))}"
    run(tmp_path, recipe=defined(source))
    with pytest.raises(ogive.InputError, match="differs in"):
        run(tmp_path, recipe=defined(source.replace("= 1", "= 2")))


def test_a_helper_that_is_imported_inside_the_recipe_counts(tmp_path, monkeypatch):
    def recipe(rng):
        from own_helpers import shift

        return {"x": shift()}

    (tmp_path / "own_helpers.py").write_text("def shift(): return 0")
    monkeypatch.syspath_prepend(tmp_path)
    run(tmp_path / "out", recipe=recipe)
    (tmp_path / "own_helpers.py").write_text("def shift(): return 0.5")
    monkeypatch.delitem(sys.modules, "own_helpers")
    with pytest.raises(ogive.InputError, match="differs in: 'shift'"):
        run(tmp_path / "out", recipe=recipe)


def test_a_value_that_is_read_twice_counts_both_times(tmp_path):
    source = "A, B = [1], [2]\nPICKED = A\ndef draw(rng): return {'x': A[0] + B[0] + PICKED[0]}"
    run(tmp_path, recipe=defined(source))
    with pytest.raises(ogive.InputError, match="differs in: 'PICKED'"):
        run(tmp_path, recipe=defined(source.replace("= A", "= B")))


def test_ogives_own_objects_count_by_their_contents(tmp_path):
    data = ogive.sdt.simulate(100, 6)
    fit = ogive.fit_sdt(data.responses, 4)

    def recipe(rng):
        return {"x": len(data.bank.item_names) + fit.person_sd}

    assert [run(tmp_path, recipe=recipe).n_run for _ in range(2)] == [5, 0]
    fit = ogive.fit_sdt(data.responses[:80], 4)
    with pytest.raises(ogive.InputError, match="differs in: 'fit'"):
        run(tmp_path, recipe=recipe)


def test_the_processs_own_generators_give_each_replicate_its_own_draws(tmp_path):
    frozen, gauss = stats.t(3), random.gauss

    def recipe(rng):
        return {"scipy": frozen.rvs(), "python": gauss(), "numpy": np.random.normal()}

    before = np.random.get_state()[1].tolist(), random.getstate()
    here = run(tmp_path, recipe=recipe).replicates
    assert (np.random.get_state()[1].tolist(), random.getstate()) == before
    assert here[["scipy", "python", "numpy"]].stack().nunique() == 15
    pd.testing.assert_frame_equal(run(recipe=recipe, workers=2).replicates, here, check_exact=True)
    frozen.rvs()
    assert run(tmp_path, recipe=recipe).n_run == 0


def test_huge_levels_and_measures_still_give_a_table(tmp_path):
    study = run(tmp_path, recipe=lambda rng, x: {"y": 1e308 / x}, factors={"x": [1, 10**200]})
    assert list(study.table["n_used"]) == [0, 5]


def test_changed_settings_get_their_own_results(tmp_path):
    run(tmp_path, fixed={"n": 3})
    with pytest.warns(ogive.OgiveWarning, match="also holds 1 cells"):
        changed = run(tmp_path, fixed={"n": 4})
    assert changed.table.equals(run(fixed={"n": 4}).table)


def test_folders_that_cannot_be_used(tmp_path):
    with open_store(tmp_path, {}), pytest.raises(ogive.InputError, match="Another run"):
        run(tmp_path)
    (tmp_path / "study.sqlite").write_text("not a database, though long enough to look at")
    with pytest.raises(ogive.InputError, match="cannot be used"):
        run(tmp_path)
    (tmp_path / "study.sqlite").rename(tmp_path / "summary.csv")
    with pytest.raises(ogive.InputError, match="not from a study"):
        run(tmp_path)


def test_plot_has_a_panel_per_statistic_and_a_line_per_level():
    study = run(factors={"n": [5, 10, 20], "shift": [0, 1]})
    (axes,) = study.plot("n", measure="mean", statistic="rmse").axes
    rmse = study.table.query("statistic == 'rmse' and shift == 1")
    np.testing.assert_array_equal(axes.containers[1][0].get_xydata(), rmse[["n", "value"]])
    assert len(study.plot().axes) == 4
    with pytest.raises(ogive.InputError, match="by is 'size'"):
        study.plot("size")


def test_command_with_functions_beside_the_grid(tmp_path):
    (tmp_path / "mine.py").write_text("def draw(rng, k):\n    return {'x': rng.random() / k}\n")
    grid = tmp_path / "grid.toml"
    grid.write_text("recipe = 'mine.py:draw'\nreplications = 4\nfactors = {k = [1, 2]}")
    line = ["study", str(grid), "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(main, [*line, "--workers", "2"])
    assert result.exit_code == 0, result.output
    assert list(pd.read_csv(tmp_path / "out" / "summary.csv")["n_used"]) == [4, 4]
    assert (tmp_path / "out" / "plot.png").read_bytes().startswith(b"\x89PNG")

    grid.write_text(grid.read_text().replace("[1, 2]", "[0, 1, 2]"))
    result = CliRunner().invoke(main, [*line, "--workers", "1"])
    assert result.exit_code == 3
    assert "Ran 4 of 12" in result.output
    assert "ZeroDivisionError" in result.output

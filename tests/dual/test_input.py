"""Bad and awkward input."""

import numpy as np
import pandas as pd
import pytest

import ogive
from tests.support import reference, run_python


@pytest.fixture
def ratings():
    return ogive.dual.simulate(300, 6, locations=0, seed=1).responses.astype(float)


def with_cell(table, value):
    table = table.astype(object) if isinstance(value, str) else table.copy()
    table.loc[4, "I3"] = value
    return table


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (9, {}, "value 9 in row 5, item 'I3'.*na_codes.*scale"),
        (99, {}, "value 99 in row 5, item 'I3'.*na_codes"),
        (6, {"scale": (1, 5)}, "value 6 in row 5, item 'I3' is outside the scale"),
        (2.5, {"model": "graded"}, "value 2.5 in row 5, item 'I3'.*categories"),
        (np.inf, {}, "row 5, item 'I3' is not finite"),
        ("often", {}, "'often' in row 5, item 'I3'.*categories"),
    ],
)
def test_a_bad_cell_is_named(ratings, value, options, message):
    with pytest.raises(ogive.InputError, match=message):
        ogive.fit_dual(with_cell(ratings, value), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "ordinal"}, "model is 'ordinal'"),
        ({"model": "binary"}, "neither 1 nor 5"),
        ({"scale": (5, 1)}, "lowest answer, then the highest"),
        ({"scale": 5}, "scale is 5"),
        ({"prior_df": 4}, "prior_df is 4"),
        ({"prior_scale": 0}, "prior_scale is 0"),
        ({"pdd_max": -1}, "pdd_max is -1"),
        ({"pdd_max": 0.001}, "cuts off the whole prior"),
        ({"quadrature": "fine"}, "quadrature"),
        ({"restrict": "rasch"}, "restrict is 'rasch'"),
        ({"mean_pdd": 50}, "allow at most"),
        ({"trait_prior": ([0, 1], [1])}, "2 nodes and 1 weights"),
        ({"trait_prior": "flat"}, "trait_prior must be"),
        ({"threads": 0}, "threads is 0"),
        ({"items": ["I1", "I2"]}, "at least 3 items"),
    ],
)
def test_a_bad_option_is_named(ratings, options, message):
    with pytest.raises(ogive.InputError, match=message):
        ogive.fit_dual(ratings, **options)


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_items_that_cannot_be_correlated_are_named(ratings, model):
    with pytest.raises(ogive.InputError, match="Items 'I2', 'I5' cannot be correlated"):
        ogive.fit_dual(ratings.assign(I2=3, I5=np.nan), model)
    ratings.loc[:149, "I1"] = ratings.loc[150:, "I4"] = np.nan
    with pytest.raises(ogive.InputError, match=r"'I1' and 'I4'.*nobody answered both"):
        ogive.fit_dual(ratings, model)
    ratings.loc[:149, ["I2", "I3"]] = ratings.loc[150:, ["I5", "I6"]] = np.nan
    with pytest.raises(ogive.InputError, match=r"\{'I1', 'I2', 'I3'\}; \{'I4', 'I5', 'I6'\}"):
        ogive.fit_dual(ratings, model)


def test_too_many_items_are_refused():
    with pytest.raises(ogive.InputError, match="at most 2000 items"):
        ogive.fit_dual(np.ones((3, 2001)))


def test_declared_codes_and_labels_travel_with_the_bank(ratings):
    words = ["never", "rarely", "sometimes", "often", "always"]
    plain = ogive.fit_dual(with_cell(ratings, np.nan)).persons["location"]
    for table, options in (
        (with_cell(ratings, 9), {"na_codes": 9}),
        (
            with_cell(ratings.map(lambda code: words[int(code) - 1]), "refused"),
            {"categories": words, "na_codes": "refused"},
        ),
        (with_cell(ratings / 2, np.nan), {"categories": [0.5, 1, 1.5, 2, 2.5]}),
    ):
        bank = ogive.Bank.from_json(ogive.fit_dual(table, **options).bank.to_json())
        assert bank.score(table)["location"].equals(plain)


def test_new_answers_in_unused_or_unknown_categories(ratings):
    fit = ogive.fit_dual(ratings.assign(I3=ratings["I3"].replace(2, 1)))
    assert any("unused in 'I3'" in note for note in fit.notes)
    with pytest.warns(ogive.OgiveWarning, match="treated as missing"):
        scores = fit.bank.score(with_cell(ratings, 2)[4:5])
    assert scores.drop(columns="n_ignored").equals(
        fit.bank.score(with_cell(ratings, np.nan)[4:5]).drop(columns="n_ignored")
    )
    assert scores["n_ignored"].item() == 1

    bank = ogive.fit_dual(ratings).bank
    with pytest.raises(ogive.InputError, match=r"value 7 in row 5, item 'I3'.*from 1 to 5"):
        bank.score(with_cell(ratings, 7))
    flagged = bank.score(with_cell(ratings, 7), on_invalid="flag")
    assert flagged.loc[4, "status"] == "invalid"
    assert flagged.drop(index=4).equals(bank.score(ratings).drop(index=4))


def test_continuous_bounds_hold_only_when_declared():
    sliders = ogive.dual.simulate(300, 6, "continuous", seed=1).responses
    far = with_cell(sliders, 500)
    assert ogive.fit_dual(sliders).bank.score(far).loc[4, "status"] == "ok"
    with pytest.raises(ogive.InputError, match="from -100 to 200"):
        ogive.fit_dual(sliders, scale=(-100, 200)).bank.score(far)


def test_heywood_cases_and_coarse_ratings_warn(ratings):
    with pytest.warns(ogive.OgiveWarning, match="Heywood"):
        fit = ogive.fit_dual(pd.read_csv(reference("dual", "sim_heywood") / "responses.csv"))
    assert "Needs attention" in fit.summary()
    assert any("empty cell" in note for note in fit.notes)
    with pytest.warns(ogive.OgiveWarning, match="Prefer the graded model"):
        ogive.fit_dual(ratings, "continuous")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"loading": [0.5, 1.2]}, "'b' has the loading 1.2"),
        ({"delta_2": [1, -2]}, "'b' needs thresholds in order"),
        ({"idd": [0, -1]}, "'b' needs a variance"),
        ({"item": ["a", "a"]}, "'a' is repeated"),
        ({"delta_1": ["low", 0]}, "'delta_1' must hold numbers"),
    ],
)
def test_bad_published_parameters(changes, message):
    items = {"item": ["a", "b"], "loading": [0.5, 0.6], "delta_1": [-1, 0], "delta_2": [1, 2]}
    with pytest.raises(ogive.InputError, match=message):
        ogive.Bank.from_table(items | changes)


def test_the_command(ratings, tmp_path):
    file, out = tmp_path / "ratings.csv", tmp_path / "out"
    with_cell(ratings, 9).to_csv(file, index=False)
    refused = run_python("-m", "ogive", "dual", file, "--out", out, check=False)
    assert refused.returncode != 0
    assert "row 5, item 'I3'" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not out.exists()

    run = run_python(
        "-m",
        "ogive",
        "dual",
        file,
        "--out",
        out,
        "--na-codes",
        9,
        "--quadrature",
        40,
        "--restrict",
        "equal_idd",
    )
    fit = ogive.fit_dual(with_cell(ratings, 9), na_codes=9, quadrature=40, restrict="equal_idd")
    assert fit.title in run.stdout
    assert ogive.load_bank(out / "bank.json") == fit.bank
    np.testing.assert_allclose(pd.read_csv(out / "persons.csv")["pdd"], fit.persons["pdd"])
    assert len(pd.read_csv(out / "items.csv")) == 6


@pytest.mark.parametrize("labels", [[5, 4, 3, 2, 1], [0, 25, 50, 75, 100], list("abcde")])
def test_persons_are_analysed_in_the_banks_codes(ratings, labels):
    written = ratings.map(lambda code: labels[int(code) - 1])
    written.loc[4, "I3"] = "z" if "a" in labels else 9
    fit = ogive.fit_dual(written, categories=labels, na_codes=["z", 9])
    analysis = ogive.dual.analyse_persons(fit.bank, written)
    # Only a fit knows the error of its items, which these three include.
    wider = ["se_total", "lower", "upper"]
    pd.testing.assert_frame_equal(
        analysis.persons.drop(columns=wider[1:]), fit.persons.drop(columns=wider)
    )


def test_an_identifier_is_not_overwritten_by_a_result(ratings):
    with pytest.raises(ogive.InputError, match="identifier 'status'"):
        ogive.fit_dual(ratings).bank.score(ratings.assign(status=range(300)), id="status")


def test_consecutive_numbers_as_categories_keep_their_values(ratings):
    for scale in (None, (-2, 2)):
        fit = ogive.fit_dual(ratings - 3, categories=range(-2, 3), scale=scale)
        assert fit.scale == (-2, 2)
        scores = fit.bank.score_array((ratings - 3).to_numpy())
        np.testing.assert_array_equal(scores.location, ogive.fit_dual(ratings).persons["location"])


def test_a_slip_that_dominates_its_item_is_named():
    table = ogive.dual.simulate(400, 8, "continuous", seed=1).responses.round().clip(0, 100)
    assert not ogive.fit_dual(table).attention
    table.iloc[3, 3] = 555
    with pytest.warns(ogive.OgiveWarning, match="value 555 in row 4, item 'I4'"):
        ogive.fit_dual(table)


@pytest.mark.parametrize("model", ["graded", "continuous"])
def test_booklets_that_rarely_meet_warn(model):
    table = ogive.dual.simulate(1000, 9, model, locations=0, seed=1).responses.astype(float)
    table.iloc[100:550, :3] = table.iloc[550:, 6:] = np.nan
    assert not ogive.fit_dual(table).attention
    with pytest.warns(
        ogive.OgiveWarning, match="together: 9. The thinnest, 'I1' with 'I7', has 20 "
    ):
        ogive.fit_dual(table[80:])

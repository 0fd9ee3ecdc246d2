"""Values per person meet their own person, whatever the order of the rows."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import ogive
from ogive.arguments import per_person
from ogive.data.responses import item_columns
from tests.samples import ratings, with_ids

TABLE = with_ids(ratings(400, 12))
ANSWERS = (ratings(400, 12) > 2).astype(int).assign(id=TABLE["id"])
TOTAL = TABLE.drop(columns="id").sum(axis=1) + np.linspace(0, 1, len(TABLE))
GROUP = pd.Series(np.where(TABLE["Q1"] > TABLE["Q2"], "a", "b"))


def shuffled(table):
    return table.sample(frac=1, random_state=1)


def by_identifier(values):
    return values.set_axis(pd.Index(TABLE["id"]))


FORMS = {
    "row labels": lambda values: values[::-1],
    "identifiers": by_identifier,
    "mapping": lambda values: by_identifier(values).to_dict(),
}


NUMBERED = TABLE.assign(id=range(1, 401), group=GROUP, age=np.resize([9, 30, 20, 40, 50], 400))
ADULTS = NUMBERED[NUMBERED["age"] > 18]
SORTED = NUMBERED.sort_values("age")
HALVES = [NUMBERED[:150], NUMBERED[150:].reset_index(drop=True)]
STACKED = pd.concat(HALVES)
SCRAMBLED = NUMBERED.assign(id=SORTED.index)
BY_ID = NUMBERED.set_index("id")["group"]


def dif(tables, groups):
    return ogive.fit_rasch_cj(tables, items=list(ratings(400, 12))).dif(groups)


@pytest.mark.parametrize(
    ("tables", "groups"),
    [
        (ADULTS, GROUP),
        (ADULTS, SORTED["group"]),
        (ADULTS, BY_ID),
        (ADULTS.set_index("id"), BY_ID[::-1]),
        (ADULTS, ADULTS["group"].reset_index(drop=True)),
        (ADULTS.drop(columns="id").reset_index(drop=True), ADULTS["group"]),
        (NUMBERED[1:], BY_ID.rename_axis("ID")),
        (NUMBERED[1:], BY_ID.rename_axis("pupil")),
        (NUMBERED, shuffled(BY_ID.rename_axis(None))),
        (SORTED.set_index(["id", "age"]), BY_ID),
        (SORTED.reset_index(drop=True), NUMBERED.set_index(["id", "age"])["group"]),
        (STACKED, GROUP),
        (STACKED.sort_values("age"), STACKED.sort_values("age")["group"]),
        (NUMBERED.sample(400, replace=True, random_state=1), BY_ID),
        ({"x": HALVES[0], "y": HALVES[1].rename(columns={"id": "ID"})}, GROUP),
        (dict(zip("xy", HALVES, strict=True)), STACKED["group"]),
    ],
)
def test_a_series_is_paired_where_every_reading_agrees(tables, groups):
    parts = tables.values() if isinstance(tables, dict) else [tables]
    expected = dif(tables, [group for part in parts for group in part["group"]])
    assert_frame_equal(dif(tables, groups), expected)


@pytest.mark.parametrize(
    ("table", "groups", "cause"),
    [
        (ADULTS.reset_index(drop=True), GROUP, "400 values for 320 persons"),
        (NUMBERED[:300].set_index("id"), GROUP, "400 values for 300 persons"),
        (NUMBERED[:300].set_index("id"), SORTED["group"], "labels are unclear"),
        (SORTED, GROUP, "pair them differently"),
        (SORTED.drop(columns="id").reset_index(drop=True), SORTED["group"], "them differently"),
        (NUMBERED.sample(400, replace=True, random_state=1), GROUP, "pair them differently"),
        (NUMBERED[1:], BY_ID.rename_axis(None), "in two ways"),
        (SCRAMBLED[40:], GROUP.set_axis(SCRAMBLED["id"].tolist()), "in two ways"),
        (STACKED.sort_values("age"), STACKED["group"], "pair them differently"),
        (NUMBERED, pd.concat([BY_ID, BY_ID[:1]]), "labels repeat '1'"),
        (NUMBERED, BY_ID.rename("P{}".format).rename_axis(None), "there is no '1'"),
        (NUMBERED.assign(id=BY_ID.index.map("{:03}".format)), BY_ID, "'001' is written as '1'"),
        (SORTED, SORTED["group"].to_dict(), "seem to be row numbers"),
    ],
)
def test_a_series_that_could_pair_in_another_way_is_refused(table, groups, cause):
    with pytest.raises(ogive.InputError, match=f"groups cannot be paired.*{cause}.*give a list"):
        dif(table, groups)


def reshaped(table, random):
    """Perhaps sorted, perhaps filtered, with its row labels intact."""
    if random.random() < 0.5:
        table = table.sample(frac=1, random_state=random)
    return [table, table[1:], table[:-1], table[random.random(len(table)) < 0.8]][
        random.integers(4)
    ]


@pytest.mark.parametrize("identifiers", [range(40), range(1, 41), [f"S{k}" for k in range(40)]])
def test_no_ordinary_handling_of_frames_mispairs_a_series(identifiers):
    random, paired = np.random.default_rng(0), 0
    whole = pd.DataFrame({"id": identifiers, "own": np.arange(40.0)})
    for _ in range(600):
        table = reshaped(whole, random)
        by_position = random.random() < 0.5
        source = table if by_position else reshaped(whole, random)
        if len(source) == len(table) and set(source.index) != set(table.index):
            continue  # other rows of the same number look just like the same rows, relabelled
        # Resetting or replacing an index is safe only while the two stay in step.
        forms = [lambda own: own, lambda own: own.reset_index(drop=True)][: 1 + by_position]
        frame = forms[random.integers(len(forms))](table)
        series = forms[random.integers(len(forms))](source)
        if random.random() < 0.3:
            frame = frame.drop(columns="id")
        elif random.random() < 0.5:
            series = series.set_index("id")
            frame = frame.set_index("id") if random.random() < 0.5 else frame
        try:
            found = per_person("groups", series["own"], item_columns(frame).persons)
        except ogive.InputError:
            continue
        paired += 1
        expected = table["own"].where(table["own"].isin(source["own"]))
        np.testing.assert_array_equal(found, expected, f"{frame}\n{series}")
    assert paired > 300


def test_persons_who_are_absent_from_a_series_by_identifier_are_blank():
    assert_frame_equal(
        dif(NUMBERED[:390], BY_ID[10:]), dif(NUMBERED[:390], [None] * 10 + [*GROUP[10:390]])
    )


@pytest.mark.parametrize("form", FORMS)
def test_dif(form):
    expected = ogive.fit_rasch_cj(TABLE).dif(GROUP.tolist())
    found = ogive.fit_rasch_cj(shuffled(TABLE)).dif(FORMS[form](GROUP))
    tables = (own.sort_values(["group", "item"], ignore_index=True) for own in (found, expected))
    assert_frame_equal(*tables, atol=1e-7)
    assert expected["p"].min() < 1e-6


def test_dif_over_several_tests_and_long_data():
    long = ogive.long_responses(
        shuffled(TABLE[200:].melt("id", var_name="item", value_name="resp"))
    )
    expected = ogive.fit_rasch_cj({"x": TABLE[:200], "y": TABLE[200:]}).dif(GROUP)
    found = ogive.fit_rasch_cj({"x": shuffled(TABLE[:200]), "y": long}).dif(by_identifier(GROUP))
    keys = ["test", "group", "item"]
    tables = (own.sort_values(keys, ignore_index=True) for own in (found, expected))
    assert_frame_equal(*tables, atol=1e-7)


@pytest.mark.parametrize("form", FORMS)
def test_moderation(form):
    expected = ogive.fit_dual(TABLE).moderation(criterion=TOTAL.to_numpy())
    found = ogive.fit_dual(shuffled(TABLE)).moderation(criterion=FORMS[form](TOTAL))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "reordered",
    [
        shuffled(ANSWERS).reset_index(drop=True),
        shuffled(ANSWERS).set_index("id"),
    ],
)
def test_two_fits_are_compared_person_by_person(reordered):
    first, second = ogive.fit_sdt(ANSWERS, 4), ogive.fit_sdt(reordered, 4)
    assert ogive.sdt.method_agreement(first, second).loc["persons", "mean_abs_diff"] < 1e-7
    assert ogive.sdt.person_correlations({"a": first, "b": second})["r"][0] == pytest.approx(1)


def test_fits_are_compared_on_the_persons_whom_they_share():
    first, second = ogive.fit_sdt(ANSWERS[:390], 4), ogive.fit_sdt(shuffled(ANSWERS[20:]), 4)
    both = first.persons.merge(second.persons, on="person")[["location_x", "location_y"]].dropna()
    found = ogive.sdt.person_correlations({"a": first, "b": second}).iloc[0]
    assert (found["n"], found["r"]) == pytest.approx((len(both), both.corr().iloc[0, 1]))


def test_repeated_identifiers_do_not_hide_another_order():
    table = ANSWERS.assign(id=np.arange(400) // 2)
    first, swapped = ogive.fit_sdt(table, 4), ogive.fit_sdt(table.iloc[np.arange(400) ^ 1], 4)
    assert ogive.sdt.method_agreement(first, first).loc["persons", "mean_abs_diff"] == 0
    with pytest.raises(ogive.InputError, match="identifiers are repeated"):
        ogive.sdt.method_agreement(first, swapped)


def test_fits_to_other_persons_are_not_compared():
    fits = {"a": ogive.fit_sdt(ANSWERS[:200], 4), "b": ogive.fit_sdt(ANSWERS[200:], 4)}
    with pytest.raises(ogive.InputError, match="cannot be paired"):
        ogive.sdt.person_correlations(fits)


def test_fits_whose_rows_could_pair_either_way_are_not_compared():
    table = shuffled(ANSWERS).drop(columns="id")
    first = ogive.fit_sdt(table, 4)
    with pytest.raises(ogive.InputError, match="cannot be paired"):
        ogive.sdt.method_agreement(first, ogive.fit_sdt(table.reset_index(drop=True), 4))
    unlabelled = ogive.fit_sdt(table.to_dict("list"), 4)
    assert ogive.sdt.method_agreement(first, unlabelled).loc["persons", "mean_abs_diff"] == 0


@pytest.mark.parametrize("form", [pd.DataFrame.to_numpy, pl.from_pandas, pa.table])
def test_a_series_goes_by_position_with_a_table_that_has_no_row_labels(form):
    table, groups = shuffled(TABLE).drop(columns="id"), shuffled(GROUP)
    fit = ogive.fit_rasch_cj(form(table.reset_index(drop=True)))
    assert_frame_equal(fit.dif(groups), fit.dif(groups.tolist()))


def test_a_series_can_use_the_labels_that_the_fit_gave():
    fit = ogive.fit_rasch_cj(TABLE.drop(columns="id"))
    groups = shuffled(GROUP.set_axis(fit.persons["person"].tolist()))
    assert_frame_equal(fit.dif(groups), fit.dif(GROUP))


def test_a_count_is_not_matched_to_identifiers_that_are_numbers():
    table = shuffled(TABLE.assign(id=range(400))).reset_index(drop=True)
    fit = ogive.fit_rasch_cj({"x": table[:200], "y": table[200:].reset_index(drop=True)})
    assert_frame_equal(fit.dif(GROUP), fit.dif(GROUP.tolist()))


def test_labels_match_as_text_and_not_in_part():
    fit = ogive.fit_rasch_cj(TABLE.assign(id=list(map(str, range(1000, 1400)))))
    groups = shuffled(GROUP.set_axis(range(1000, 1400)))
    assert_frame_equal(fit.dif(groups), fit.dif(GROUP))
    with pytest.raises(ogive.InputError, match="there is no '1007'"):
        fit.dif(groups.rename({1007: 7001}))
    with pytest.raises(
        ogive.InputError, match=r"labels are '0', '1', .* but the persons are '1000'"
    ):
        fit.dif(GROUP.to_dict())


def test_a_key_by_item_number_with_one_wrong_label_is_refused():
    table = ratings().clip(1, 4).set_axis(range(1, 7), axis=1)
    with pytest.raises(ogive.InputError, match="no key for '1'"):
        ogive.fit_sdt(table, 4, key=pd.Series(4, [6, 5, 4, 3, 2, 11]))


@pytest.mark.parametrize("name", ["id", "subject"])
@pytest.mark.parametrize(
    "are_indexed", [(False, False), (False, True), (True, False), (True, True)]
)
def test_trials_that_name_other_persons_are_refused(name, are_indexed):
    def fit(trials):
        named = (own.assign(**{name: own.index + 100}) for own in (ratings(40) - 1, trials))
        right, trials = (
            own.set_index(name) if is_indexed else own.reset_index(drop=True)
            for own, is_indexed in zip(named, are_indexed, strict=True)
        )
        return ogive.fit_sdt(right, 4, trials=trials, id=None if are_indexed[0] else name)

    trials = ratings(40, seed=1) + 3
    assert fit(trials).converged
    with pytest.raises(ogive.InputError, match="trials cannot be paired"):
        fit(trials[::-1])


def test_a_reordered_series_of_identifiers_is_refused_for_several_tests_too():
    table = TABLE.drop(columns="id")
    with pytest.raises(ogive.InputError, match="in another order"):
        ogive.fit_rasch_cj({"x": table[:200], "y": table[200:]}, id=shuffled(TABLE["id"]))


@pytest.mark.parametrize("absent", [0, 5])
def test_judged_persons_keep_their_row_labels(absent):
    data = ogive.rasch_cj.simulate(100, 15, objects="persons", n_comparisons=1500, seed=1)
    table = shuffled(data.responses.assign(id=data.persons["person"]))[absent:]
    fit = ogive.fit_rasch_cj(table, data.comparisons, objects="persons", anchors=data.anchors)
    assert len(fit.persons) == 100
    assert table.assign(found=fit.persons["person"])["found"].tolist() == table["id"].tolist()


@pytest.mark.parametrize("is_indexed", [False, True])
def test_judged_persons_keep_their_integers(is_indexed):
    data = ogive.rasch_cj.simulate(100, 15, objects="persons", n_comparisons=1500, seed=1)
    numbers = dict(zip(data.persons["person"], range(1, 101), strict=True))
    sides = data.comparisons[["object_a", "object_b", "winner"]].map(numbers.get)
    table = data.responses.reset_index(drop=True).assign(id=range(1, 101))
    table = table.set_index("id") if is_indexed else table
    fit = ogive.fit_rasch_cj(table[5:], sides, objects="persons", anchors=data.anchors)
    assert sorted(fit.persons["person"]) == list(range(1, 101))
    assert fit.invariance.persons["person"].isin(fit.persons["person"]).all()
    assert fit.persons.index.dtype == np.int64
    joined = table.join(fit.persons)["person"]
    assert joined.dropna().tolist() == list(range(1 if is_indexed else 6, 101))


def test_a_judged_person_with_a_name_leaves_an_index_of_integers():
    data = ogive.rasch_cj.simulate(60, 15, objects="persons", n_comparisons=900, seed=1)
    labels = dict(zip(data.persons["person"], [*range(1, 60), "exemplar"], strict=True))
    sides = data.comparisons[["object_a", "object_b", "winner"]].map(labels.get)
    table = data.responses[:59].set_axis(pd.Index(range(1, 60), name="id"))
    fit = ogive.fit_rasch_cj(table, sides, objects="persons", anchors=data.anchors)
    assert fit.persons.index.tolist() == [*range(1, 60), -1]
    assert fit.persons.loc[-1, "person"] == "exemplar"


def test_a_named_index_identifies_even_if_it_counts_from_zero():
    fit = ogive.fit_dual(ratings().rename_axis("id"))
    assert fit.persons["person"].tolist() == list(range(300))


def test_the_identifier_given_to_the_reader_reaches_fits_and_banks(tmp_path):
    subjects = np.resize(np.arange(1, 6), 300)
    ratings().assign(subject=subjects).to_csv(tmp_path / "answers.csv", index=False)
    table = ogive.read_responses(tmp_path / "answers.csv", id="subject")
    fit = ogive.fit_dual(table)
    assert fit.items["item"].tolist() == list(ratings())
    assert fit.bank.score(table)["subject"].tolist() == list(map(str, subjects))
    assert len(ogive.fit_dual(table.drop(columns="subject")).items) == 6

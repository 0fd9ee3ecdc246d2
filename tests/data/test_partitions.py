"""Parquet data sets that Dask alone would misread."""

from datetime import date
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import ogive
from ogive.cluster import score_partitions
from ogive.data.files import partitions
from tests.samples import ratings, ratings_bank, with_ids

pytest.importorskip("dask.dataframe")


@pytest.fixture
def scored(tmp_path):
    def score(*parts, folder="", **options):
        for k, part in enumerate(parts):
            (place := tmp_path / "in" / folder.format(k)).mkdir(parents=True, exist_ok=True)
            parquet.write_table(pa.table(part), place / f"{k}.parquet")
        ratings_bank().score_parquet(tmp_path / "in", tmp_path / "out", **options)
        return pd.read_parquet(tmp_path / "out")

    return score


@pytest.mark.parametrize("folder", ["", "site={}"])
@pytest.mark.parametrize("first", [{"Q1": [1]}, {"Q1": [1], "Q2": [None]}, {"Q3": [2], "Q2": [4]}])
def test_an_item_that_a_file_lacks_is_missing_there(scored, first, folder):
    parts = first, {"Q1": [2.0], "Q2": [5]}
    scores = scored(*parts, folder=folder)
    expected = ratings_bank().score(pd.concat(map(pd.DataFrame, parts)))
    assert scores.location.tolist() == expected.location.tolist()
    assert ("site" in scores) == bool(folder)


def test_an_index_that_counts_is_kept(scored):
    parts = (ratings(2).set_axis(pd.RangeIndex(k, k + 2, name="who")) for k in (1, 3))
    assert scored(*parts).index.tolist() == [1, 2, 3, 4]


def test_long_identifiers_beside_a_null_keep_their_digits(scored):
    assert scored({"id": [2**60 + 1, None], "Q1": [1, 2]}).id[0] == 2**60 + 1


def test_integers_without_gaps_keep_their_type(scored):
    scores = scored({"id": [5], "Q1": [1]}, {"id": [6], "Q1": [None]}, folder="site={}")
    assert scores[["site", "id"]].dtypes.tolist() == ["int64", "int64"]


def test_row_labels_are_kept(scored):
    assert scored(ratings(2).set_axis(["a", "b"])).index.tolist() == ["a", "b"]


def test_row_labels_that_are_numbers_are_kept(scored):
    assert scored(ratings(3).set_axis([1007, 3, 40])).index.tolist() == [1007, 3, 40]


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    "sites",
    [
        ["09", "10"],
        ["007", "7"],
        ["0", "10"],
        ["a b", None],
        [0, 2**40],
        pd.array([1, None], "Int64"),
        pd.Categorical(["a", "b"]),
    ],
)
def test_folders_keep_their_values(sites, library, tmp_path):
    table = ratings(2).assign(site=sites, id=[0, 1])
    if library is pd:
        table.to_parquet(tmp_path / "in", partition_cols=["site"])
    else:
        pl.from_pandas(table).write_parquet(tmp_path / "in", partition_by="site")
    ratings_bank().score_parquet(tmp_path / "in", tmp_path / "out")
    found = pd.read_parquet(tmp_path / "out").sort_values("id")["site"]
    assert found.dropna().tolist() == table["site"].dropna().tolist()


def test_a_large_file_is_split_between_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "_CELLS_PER_TASK", 700)
    table = with_ids(ratings())
    table.to_parquet(tmp_path / "in.parquet", row_group_size=50)
    scores = score_partitions(ratings_bank(), tmp_path / "in.parquet")
    assert scores.npartitions == 3
    expected = ratings_bank().score(table)[["id", "location"]]
    assert scores.compute()[["id", "location"]].to_numpy().tolist() == expected.to_numpy().tolist()


def test_a_folder_without_files_is_refused(tmp_path):
    with pytest.raises(ogive.InputError, match="it has no files"):
        score_partitions(ratings_bank(), tmp_path)


def test_none_is_not_dropped_silently(scored):
    with pytest.warns(ogive.OgiveWarning, match="'None' was taken as missing"):
        scored({"Q1": ["None", "2"], "Q2": ["1", "3"]})


def test_an_index_that_the_files_have_lost_is_refused(tmp_path):
    table = ratings(4).assign(site=[*"abab"]).set_axis(pd.RangeIndex(1, 5, name="id"))
    table.to_parquet(tmp_path / "in", partition_cols=["site"])
    with pytest.raises(ogive.InputError, match=r"did not store the index 'id'.*index=True"):
        score_partitions(ratings_bank(), tmp_path / "in")


def test_files_with_different_indexes_are_refused(scored):
    table = with_ids(ratings(2))
    with pytest.raises(ogive.InputError, match="different indexes"):
        scored(table, table.set_index("id"))


def test_empty_files_change_nothing(scored):
    scores = scored(pd.DataFrame(), ratings(2).set_axis(["a", "b"]), pd.DataFrame())
    assert scores.index.tolist() == ["a", "b"]


def test_escaped_and_enclosing_folders_have_their_values(tmp_path):
    table = ratings(2).assign(**{"année": 2026, "test site": ["a", "b"]})
    table.to_parquet(tmp_path / "in", partition_cols=["année", "test site"])
    scores = score_partitions(ratings_bank(), next((tmp_path / "in").iterdir())).compute()
    assert scores[["année", "test site"]].to_numpy().tolist() == [[2026, "a"], [2026, "b"]]


def test_an_item_or_identifier_that_is_kept_still_counts(scored):
    table = with_ids(ratings(5), "who")
    scores = scored(table, keep=["Q1", "who"], id="who")
    assert scores[["who", "Q1"]].to_numpy().tolist() == table[["who", "Q1"]].to_numpy().tolist()
    assert scores.location.tolist() == ratings_bank().score(table, id="who").location.tolist()


@pytest.mark.parametrize("value", [date(2026, 1, 2), Decimal("1.5"), b"\xff\xfe"])
def test_kept_columns_keep_their_types(scored, value, tmp_path):
    scored({"Q1": [1], "extra": [value]}, keep=["extra"])
    assert parquet.read_table(tmp_path / "out")["extra"].to_pylist() == [value]


def test_kept_lists_are_refused(scored):
    with pytest.raises(ogive.InputError, match="'extra' holds lists"):
        scored({"Q1": [1], "extra": [[1, 2]]}, keep=["extra"])


def test_kept_categoricals_may_differ_between_files(scored):
    parts = [ratings(k).assign(school=pd.Categorical(map(str, range(k)))) for k in (2, 300)]
    assert scored(*parts, keep="school").school.tolist() == pd.concat(parts).school.tolist()

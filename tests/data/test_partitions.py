"""Parquet data sets that Dask alone would misread."""

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.samples import ratings, ratings_bank

pytest.importorskip("dask.dataframe")


@pytest.fixture
def scored(tmp_path):
    def score(*parts, folder=""):
        for k, part in enumerate(parts):
            (place := tmp_path / "in" / folder.format(k)).mkdir(parents=True, exist_ok=True)
            parquet.write_table(pa.table(part), place / f"{k}.parquet")
        ratings_bank().score_parquet(tmp_path / "in", tmp_path / "out")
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


def test_row_labels_are_kept(scored):
    assert scored(ratings(2).set_axis(["a", "b"])).index.tolist() == ["a", "b"]

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ogive
from ogive.cluster import score_partitions

pytest.importorskip("dask.dataframe")


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = ogive.dual.simulate(600, 6, missing=0.1, seed=1)
    table = data.responses.assign(id=[f"p{k}" for k in range(600)], site=np.repeat([*"abc"], 200))
    table.assign(age=40).to_parquet("answers", partition_cols=["site"], index=False)
    return data.bank, table


@pytest.mark.parametrize("on_cluster", [False, True])
def test_scores_equal_those_of_one_table(sample, on_cluster, request):
    bank, table = sample
    scheduler = request.getfixturevalue("cluster").address if on_cluster else None
    bank.score_parquet("answers", "scores", scheduler=scheduler, keep=["age"])
    scores, expected = pd.read_parquet("scores"), bank.score(table.drop(columns="site"))
    scores = scores.astype({"id": expected["id"].dtype})  # Dask has its own type for text
    assert_frame_equal(scores[expected.columns], expected, check_exact=True)
    assert list(scores["site"]) == list(table["site"])
    assert (scores["age"] == 40).all()
    with pytest.raises(ogive.InputError, match="already exists"):
        bank.score_parquet("answers", "answers")


def test_a_bad_answer_names_its_place_and_leaves_nothing(sample, tmp_path):
    bank, table = sample
    table.loc[450, "I2"] = 9
    table.to_parquet("bad", partition_cols=["site"], index=False)
    with pytest.raises(ogive.InputError, match=r"partition 2: .*row 51.*I2"):
        bank.score_parquet("bad", "scores")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers", "bad"]
    flagged = score_partitions(bank, "bad", on_invalid="flag").compute()
    assert list(flagged[flagged["status"] == "invalid"]["id"]) == ["p450"]


def test_unknown_columns_are_warned_of_at_once(sample):
    with pytest.warns(ogive.OgiveWarning, match="no item 'age'"):
        score_partitions(sample[0], "answers")
    with pytest.raises(ogive.InputError, match="could not be read"):
        score_partitions(sample[0], "absent")

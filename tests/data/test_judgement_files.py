import pandas as pd
import pytest

from ogive import InputError, read_comparisons, read_rankings

PREFLIB = """# FILE NAME: 00001.toi
# ALTERNATIVE NAME 1: Ann, the first
# ALTERNATIVE NAME 2: Bo
# ALTERNATIVE NAME 3: Cy
"""


def rows(frame):
    return frame.to_numpy().tolist()


def test_own_layout_in_any_case_and_order(file):
    frame = read_comparisons(
        file("Winner;Object A;OBJECT_B;note;Count\n007;007;7;x;2\nb;A;B;y;1\n")
    )
    assert list(frame) == ["object_a", "object_b", "winner", "count"]
    assert rows(frame) == [["007", "7", "007", 2], ["A", "B", "B", 1]]


def test_columns_can_be_named(file):
    path = file("l,r,best,k,who\nA,B,A:2,2,J\n")
    frame = read_comparisons(
        path, object_a="l", object_b="r", winner="best", threshold_a="k", judge="who"
    )
    assert frame.iloc[0].to_dict() == {
        "object_a": "A", "object_b": "B", "winner": "A:2", "threshold_a": 2, "judge": "J"
    }  # fmt: skip
    with pytest.raises(InputError, match=r"no column 'object_a'.*'l', 'r'"):
        read_comparisons(path)


@pytest.mark.parametrize("judge", ["judgeName", "judgeId"])
def test_no_more_marking(file, judge):
    frame = read_comparisons(file(f"{judge},chosen,notChosen,timeTaken\nJ1,A,B,3.2\nJ2,C,A,9\n"))
    assert list(frame) == ["object_a", "object_b", "winner", "judge"]
    assert rows(frame) == [["A", "B", "A", "J1"], ["C", "A", "C", "J2"]]


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet"])
def test_arena_battles(tmp_path, suffix):
    winners = ["model_a", "model_b", "tie", "tie (bothbad)"]
    battles = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": winners, "turn": 1})
    path = tmp_path / f"battles.{suffix}"
    if suffix.startswith("json"):
        battles.assign(tags=[{"a": [1]}] * 4).to_json(
            path, orient="records", lines=suffix == "jsonl"
        )
    else:
        getattr(battles, f"to_{suffix}")(path, index=False)
    frame = read_comparisons(path)
    assert rows(frame) == [["x", "y", winner] for winner in ("x", "y", "tie", "tie")]
    assert "1 comparisons judged 'both bad'" in " ".join(frame.attrs["notes"])


def test_an_object_named_like_a_side_keeps_its_win(file):
    frame = read_comparisons(file("model_a,model_b,winner\nx,model_a,model_a\n"))
    assert frame.winner[0] == "model_a"


def test_labels_that_differ_only_in_case(file):
    path = file("object_a,object_b,winner\nAnn,Bo,Ann\nann,Bo,Bo\n")
    with pytest.raises(InputError, match="'Ann' and 'ann'"):
        read_comparisons(path)
    assert read_comparisons(path, case_sensitive=True).object_a.tolist() == ["Ann", "ann"]


def test_a_no_break_space_makes_no_new_object(file):
    with pytest.raises(InputError, match="typography"):
        read_comparisons(file("chosen,notChosen\nOhio State,Yale\nYale,Ohio\xa0State\n"))


@pytest.mark.parametrize(
    ("label", "message"),
    [("Yale.", "typography"), ("Yale\u200b", "typography"), ("#REF!", "formula")],
)
def test_a_slip_makes_no_new_object(file, label, message):
    with pytest.raises(InputError, match=message):
        read_comparisons(file(f"chosen,notChosen\nOhio,Yale\n{label},Ohio\n"))


def test_ordered_categories_are_plain_labels(tmp_path):
    pairs = pd.DataFrame({"object_a": ["A", "B"], "object_b": ["B", "C"], "winner": ["A", "C"]})
    pairs.astype(pd.CategoricalDtype(ordered=True)).to_parquet(tmp_path / "pairs")
    assert rows(read_comparisons(tmp_path / "pairs")) == rows(pairs)


def test_rankings(file):
    frame = read_rankings(
        file('"","Race","Item","Rank"\n"1",1,"A",2\n,,,\n"2",1,"B",1\n'), ranking="race"
    )
    assert frame.to_dict("list") == {"ranking": ["1", "1"], "item": ["A", "B"], "rank": [2, 1]}


def test_preflib_counts_and_ties(file):
    frame = read_rankings(file(PREFLIB + "12: 3,1\r\n2: 2, {1, 3}\n", "votes.TOI"))
    ann = "Ann, the first"
    assert list(frame) == ["ranking", "item", "rank", "count"]
    assert rows(frame) == [
        [1, "Cy", 1, 12], [1, ann, 2, 12], [2, "Bo", 1, 2], [2, ann, 2, 2], [2, "Cy", 2, 2]
    ]  # fmt: skip


def test_preflib_pairs_are_comparisons_and_longer_orders_are_not(file):
    frame = read_comparisons(file(PREFLIB + "4: 3,2\n1: {2,3}\n", "votes.toi"))
    assert rows(frame) == [["Cy", "Bo", "Cy", 4], ["Bo", "Cy", "tie", 1]]
    with pytest.raises(InputError, match="as rankings"):
        read_comparisons(file(PREFLIB + "4: 3,2,1\n", "votes.soc"))


@pytest.mark.parametrize(("line", "message"), [("1: 2,{1", "line 5"), ("1: 2,4", "alternative 4")])
def test_damaged_preflib(file, line, message):
    with pytest.raises(InputError, match=message):
        read_rankings(file(PREFLIB + line, "votes.soi"))


def test_preflib_that_was_cut_short(file):
    header = "# NUMBER VOTERS: 9\n" + PREFLIB
    assert "4 voters" in read_rankings(file(header + "4: 3,2\n", "a.soi")).attrs["notes"][-1]
    assert len(read_rankings(file(header + "9: 3,2\n", "a.soi")).attrs["notes"]) == 1
    with pytest.raises(InputError, match="no orders"):
        read_rankings(file(header, "a.soi"))


def test_preflib_names_are_spelled_as_in_other_files(file):
    header = PREFLIB.replace("NAME 2: Bo", "NAME\xa02: Zoe\u0308").replace(" NAME", "\xa0NAME")
    assert read_rankings(file(header + "4: 3,2\n", "a.soi"))["item"].tolist() == ["Cy", "Zoë"]


def test_judges_that_differ_only_in_case(file):
    path = file("judge,chosen,notChosen\nAnn,a,b\nann,b,a\n")
    with pytest.raises(InputError, match="'Ann' and 'ann' differ only"):
        read_comparisons(path)
    assert read_comparisons(path, case_sensitive=True).judge.nunique() == 2


def test_a_gap_made_the_winners_floats(file):
    frame = read_comparisons(file("object_a,object_b,winner\n1,2,1.0\n2,3,3.0\n3,1,\n"))
    assert frame.winner.tolist()[:2] == ["1", "3"]

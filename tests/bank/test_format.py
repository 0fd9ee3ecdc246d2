"""The bank file: old files keep working, nothing is lost, and damage is refused."""

import copy
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ogive
from tests.bank.archive import NAMES, answers_and_cases, assert_same_scores, bank_path

each_bank = pytest.mark.parametrize("name", NAMES)


def document(name):
    return json.loads(bank_path(name).read_bytes())


def test_every_family_has_a_saved_bank_of_the_current_version():
    current = json.loads(ogive.load_bank(bank_path(NAMES[0])).to_json())["version"]
    saved = {(own["family"], own["version"]) for own in map(document, NAMES)}
    assert saved >= {(family, current) for family in ("sdt", "rasch_cj", "dual")}


@pytest.mark.kernel
@each_bank
def test_saved_banks_give_their_recorded_scores(name):
    bank = ogive.load_bank(bank_path(name))
    answers, cases = answers_and_cases(name)
    # A dual bank may choose any grid that keeps its error under 1e-4.
    tolerance = 1e-4 if document(name)["model"].get("quadrature") == 0 else 1e-6
    for case in cases:
        scores = bank.score_array(answers, **case["options"])._asdict()
        scores["status"] = [ogive.Status(code).name.lower() for code in scores["status"]]
        assert_same_scores(scores, case["scores"], tolerance)


@each_bank
def test_saving_and_pickling_change_no_bit(name, tmp_path):
    bank = ogive.load_bank(bank_path(name))
    bank.save(tmp_path / "bänk.json")
    assert json.loads((tmp_path / "bänk.json").read_bytes()) == document(name)
    answers, cases = answers_and_cases(name)
    for again in (ogive.load_bank(tmp_path / "bänk.json"), pickle.loads(pickle.dumps(bank))):
        for case in cases:
            both = (own.score_array(answers, **case["options"]) for own in (bank, again))
            assert all(a.tobytes() == b.tobytes() for a, b in zip(*both, strict=True))


@given(
    st.dictionaries(
        st.text(st.characters(codec="utf-8"), min_size=1).map("Q{}Q".format),
        st.floats(-100, 100),
        min_size=1,
    )
)
def test_any_name_and_number_round_trips(locations):
    table = pd.DataFrame({"item": list(locations), "m": 4, "location": list(locations.values())})
    bank = ogive.Bank.from_table(table)
    again = ogive.Bank.from_json(bank.to_json())
    written = [item["location"] for item in json.loads(again.to_json())["items"]]
    assert np.array(written).tobytes() == table["location"].to_numpy().tobytes()
    assert again.item_names == bank.item_names


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2, "items": "anything"}, "format version 2.*Upgrade ogive"),
        ({"version": 0.5}, "version must be a whole number"),
        ({"format": "other"}, "not an ogive bank"),
        ({"family": "nominal"}, "family 'nominal'"),
        ({"items": []}, "1 to 1000000 items"),
        ({"items": [{"name": "A", "m": "four"}]}, r"items\[0\].m must be a number"),
        ({"items": [{"name": "A", "m": 4}]}, r"items\[0\].location is missing"),
        ({"items": [{"name": "A", "m": 4, "location": 0}] * 2}, "'A' is repeated"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_with_the_reason(change, reason, tmp_path):
    (path := tmp_path / "bank.json").write_text(json.dumps(document("v1_sdt") | change))
    with pytest.raises(ogive.InputError, match=f"{re.escape(str(path))}.*{reason}"):
        ogive.load_bank(path)


def test_a_file_cut_short_anywhere_is_refused():
    text = bank_path("v1_sdt").read_bytes().strip()
    for length in range(len(text)):
        with pytest.raises(ogive.InputError, match="not valid JSON"):
            ogive.Bank.from_json(text[:length])


@pytest.mark.parametrize("text", ["[" * 500_000 + "]" * 500_000, "1e999", "\0", "null"], ids=len)
def test_other_text_is_refused(text):
    with pytest.raises(ogive.InputError):
        ogive.Bank.from_json(text)


def places(value, path=()):
    """The path of each field, and of the first entry of each list."""
    keys = value if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


@each_bank
def test_a_field_of_the_wrong_kind_is_named(name):
    original = document(name)
    for *parents, key in places(original):
        owner = damaged = copy.deepcopy(original)
        for parent in parents:
            owner = owner[parent]
        owner[key] = 1 if isinstance(owner[key], str) else "text"
        field = next(part for part in (key, *parents[::-1]) if isinstance(part, str))
        with pytest.raises(ogive.InputError, match=field):
            ogive.Bank.from_json(json.dumps(damaged))


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError):
        ogive.load_bank(bank_path("v1_sdt")).save(tmp_path / "taken")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
    with pytest.raises(FileNotFoundError):
        ogive.load_bank(tmp_path / "absent.json")

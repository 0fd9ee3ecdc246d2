"""Banks saved by each format version, with answers and the scores that they gave.

They stand for users' files, so they are never rewritten; a new version adds its own.
"""

import json

import numpy as np

from tests.support import ROOT, assert_close

FOLDER = ROOT / "tests" / "bank"
NAMES = sorted(path.stem for path in (FOLDER / "saved").glob("*.json"))


def bank_path(name):
    return FOLDER / "saved" / f"{name}.json"


def answers_and_cases(name):
    expected = json.loads((FOLDER / "expected" / f"{name}.json").read_text())
    return np.array(expected["answers"], dtype=float), expected["cases"]


def assert_same_scores(actual, expected, tolerance):
    assert list(actual) == list(expected)
    for column in expected:
        if column == "status":
            assert list(actual[column]) == list(expected[column])
        else:
            assert_close(actual[column], expected[column], tolerance, column)

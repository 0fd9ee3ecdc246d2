"""The vector code that reads answers, against a cell-by-cell count."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ogive

pytestmark = pytest.mark.kernel

TYPES = ["f8", "f4", "f2", "i8", "i4", "i2", "i1", "u1", "u8", ">f8"]


@given(
    st.sampled_from(TYPES),
    st.sampled_from(["C", "F", "reversed", "strided"]),
    st.sampled_from([1, 7, 8, 65, 2100]),
    st.sampled_from([-3, 0, 100]),
    st.sampled_from([3, 15, 20]),
)
def test_every_type_and_layout_is_read_alike(dtype, layout, rows, lowest, categories):
    kind = np.dtype(dtype).kind
    lowest = abs(lowest) if kind == "u" else lowest
    deltas = np.linspace(-2, 2, categories - 1)
    deltas[1:2] = deltas[0]  # the second category is unused
    items = pd.DataFrame([deltas] * 4).rename(columns=lambda k: f"delta_{k + 1}")
    bank = ogive.Bank.from_table(
        items.assign(item=list("abcd"), loading=0.6), scale=(lowest, lowest + categories - 1)
    )

    random = np.random.default_rng(rows)
    values = random.integers(lowest, lowest + categories, (rows, 4)).astype(float)
    odd = [
        lowest + categories,
        127,
        *([np.nan, np.nan, lowest + 0.5, np.inf] if kind == "f" else []),
    ]
    values = np.where(random.random(values.shape) < 0.1, random.choice(odd, values.shape), values)
    array = values.astype(dtype, order="F" if layout == "F" else "C")
    if layout == "reversed":
        array = array[::-1, ::-1].copy()[::-1, ::-1]
    elif layout == "strided":
        array = np.repeat(array, 2, axis=1)[:, ::2]
    scores = bank.score_array(array, on_invalid="flag")

    present, known = ~np.isnan(values), np.isin(values, np.arange(categories) + lowest)
    invalid = (present & ~known).any(axis=1)
    answered = np.where(invalid, 0, (known & (values != lowest + 1)).sum(axis=1))
    np.testing.assert_array_equal(scores.status == ogive.Status.INVALID, invalid)
    np.testing.assert_array_equal(scores.n_answered, answered)
    np.testing.assert_array_equal(scores.n_ignored, present.sum(axis=1) - answered)
    alone = [bank.score_array(row, on_invalid="flag").location[0] for row in values[:70]]
    np.testing.assert_array_equal(scores.location[:70], alone)


def test_status_codes_match_their_names():
    assert [status.name.lower() for status in ogive.Status] == ogive._core.STATUS_NAMES

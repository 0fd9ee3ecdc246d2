"""The core's passes over text, each against a slow and obvious twin."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogive import InputError
from ogive.data import text_columns
from ogive.data.files import cells
from ogive.data.files.sheet import Sheet

TEXTS = st.lists(
    st.none() | st.text("ab\0é '", max_size=3) | st.text("ab", min_size=7, max_size=19)
)
KINDS = st.sampled_from([pa.string(), pa.large_string()])


@given(TEXTS, KINDS, st.integers(0, 3))
def test_passes_over_a_slice(texts, kind, start):
    array, texts = pa.array(texts * 2, kind)[start:], (texts * 2)[start:]
    distinct = list(dict.fromkeys(text for text in texts if text is not None))
    rows, found = text_columns.distinct_texts(array)
    assert found.to_pylist() == distinct
    assert rows.tolist() == [-1 if text is None else distinct.index(text) for text in texts]
    assert text_columns.without_empty(array).to_pylist() == [text or None for text in texts]
    assert text_columns.has_character(array, "b", "z") == ("b" in "".join(distinct))
    assert text_columns.is_trimmed_ascii(array) == all(
        text.isascii() and text == text.strip("\0 '") for text in distinct
    )


@pytest.mark.parametrize("form", ["{}", "person {:08}", "the same start {:05} the same end"])
def test_many_distinct_texts(form):
    texts = np.array([form.format(k) for k in np.random.default_rng(0).integers(5000, size=9000)])
    rows, found = text_columns.distinct_texts(pa.array(texts))
    expected_rows, expected = pd.factorize(texts)
    assert (rows.tolist(), found.to_pylist()) == (expected_rows.tolist(), expected.tolist())


NUMBERS = st.from_regex(r"-?[0-9]{1,9}([.,][0-9]{1,9})?", fullmatch=True)
CELLS = st.sampled_from(["", "NA", ".", "-", "1", "2.0", "1.234", "1,234", "x", " 3", "1e3", "5."])


@given(
    st.lists(st.tuples(NUMBERS | CELLS, NUMBERS | CELLS), min_size=1, max_size=4),
    st.sampled_from([",", ";"]),
    st.sampled_from([None, ".", ","]),
)
def test_shortcuts_change_no_column(rows, separator, decimal):
    def converted():
        sheet = Sheet("data.csv", "text", ["a", "b"], list, separator=separator)
        columns = {
            name: pa.chunked_array([[row[k] for row in rows]]) for k, name in enumerate("ab")
        }
        try:
            frame = pd.DataFrame(cells.Cells(sheet, decimal).convert(columns, set()))
        except InputError:
            return None
        return frame.dtypes.tolist(), frame.to_csv(float_format="%.17g"), sheet.notes

    quick = converted()
    with patch.multiple(cells, short_decimals=lambda *_: None, _are_words=lambda _: False):
        assert quick == converted()

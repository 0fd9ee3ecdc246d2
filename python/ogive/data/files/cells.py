"""From the text of cells to numbers and labels."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ogive.data.files.limits import MOST_REPEATED_TEXT
from ogive.data.files.sheet import Sheet
from ogive.data.labels import NEVER_ANSWERS, folded
from ogive.data.tables import label_text
from ogive.data.text_columns import (
    contiguous,
    distinct_texts,
    has_character,
    is_text,
    is_trimmed_ascii,
    may_have_three_decimals,
    short_decimals,
    without_empty,
)

# Spreadsheets run text that starts like this. Output puts an apostrophe first; input removes it.
FORMULA_START = r"'*\s*[=+\-@\t\r＝＋－＠]"

# The commonest of NEVER_ANSWERS, as they are written.
_USUAL_MISSING = ("NA", ".", "NaN", "nan", "N/A", "#N/A", "NULL")
# As a number, 007 would lose its zeros, and a long identifier its last digits.
_NOT_A_QUANTITY = r"^(\+|0\d|\d{16,}$|\d+[eE]\d+$)"
_WITH_COMMA = r"^([+-]?\d*),(\d+(?:[eE][+-]?\d+)?)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d+)?$"
_FAILED_FORMULAS = frozenset({"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
_SAMPLE = 512


def clean_text(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).strip()
    return text[1:] if re.match(f"'{FORMULA_START}", text) else text


def is_blank(column: Any) -> NDArray[np.bool_]:
    texts = contiguous(column)
    trimmed = texts if is_trimmed_ascii(texts) else pc.utf8_trim_whitespace(texts)
    return np.asarray(pc.binary_length(trimmed).to_numpy() == 0)


def loose_label(label: str) -> str:
    """The same for labels that may be one, mistyped."""
    return folded(label).rstrip(".")


def check_labels(sheet: Sheet, labels: list[Any], case_sensitive: bool | None) -> None:
    """'Ann' beside 'ann' is one label mistyped or two labels, and only the user knows which."""
    texts = [label for label in labels if isinstance(label, str)]
    if failed := _FAILED_FORMULAS.intersection(texts):
        sheet.refuse(f"the label '{min(failed)}' is a failed formula. Correct it.")
    seen: dict[str, str] = {}
    for label in () if case_sensitive else texts:
        if (other := seen.setdefault(loose_label(label), label)) != label:
            sheet.refuse(
                f"{other!r} and {label!r} differ only in letter case or typography. Spell them "
                "alike, or use case_sensitive if they really differ."
            )


class Cells:
    """Converts a sheet's columns, remembering which decimal mark it uses."""

    def __init__(self, sheet: Sheet, decimal: str | None) -> None:
        self._sheet = sheet
        self._declared = decimal
        # Qualtrics joins the choices of one answer with commas.
        self._commas_possible = decimal == "," or not (decimal or sheet.typed or sheet.metadata)
        self._has_decimal_commas = False
        self._with_marks: list[tuple[str, Any]] = []  # columns whose points were taken as decimal
        self._doubtful_point: str | None = None  # the first, such as 1.000, and its column

    def convert(self, columns: dict[str, Any], text: set[str]) -> dict[str, Any]:
        """NumPy numbers for the columns that hold nothing else, and pandas series for the rest."""
        self._look_for_doubtful_point()  # in the batch before, since commas may yet come
        columns = {name: _with_plain_text(column) for name, column in columns.items()}
        self._check_repeated_text(columns)
        converted, pending = {}, {}
        for name, column in columns.items():
            if pa.types.is_dictionary(kind := column.type):
                # The order of worded categories, if they have one, is part of the data.
                is_scale = kind.ordered and is_text(kind.value_type) and name not in text
                column = column if is_scale else column.cast(kind.value_type)
            if not is_text(column.type):
                converted[name] = _from_typed(column, name in text)
                continue
            column = contiguous(column)
            if name in text or self._sheet.typed:
                converted[name] = self._labels(column)
            elif (numbers := self._short_decimals(name, column)) is not None:
                converted[name] = numbers
            elif _are_words(column):
                converted[name] = self._labels(column)
            else:
                rows, values = _distinct(column)
                pending[name] = rows, self._cleaned(values)
                self._look_for_commas(pending[name][1])
        # Only now is the decimal mark known.
        for name, (rows, values) in pending.items():
            if (numbers := self._numbers(name, values)) is None:
                converted[name] = _as_series(_by_row(self._with_points(values), rows))
            else:
                converted[name] = _by_row(numbers, rows)
        if self._has_decimal_commas and not self._declared:
            self._refuse_doubtful_points(pending)
        return {name: converted[name] for name in columns}

    def _check_repeated_text(self, columns: dict[str, Any]) -> None:
        size = sum(
            pc.sum(pc.binary_length(part.dictionary).take(part.indices), min_count=0).as_py()
            for column in columns.values()
            if pa.types.is_dictionary(column.type) and is_text(column.type.value_type)
            for part in column.chunks
        )
        if size > MOST_REPEATED_TEXT:
            self._sheet.refuse(
                f"the labels come to over {MOST_REPEATED_TEXT:,} bytes, the limit at a time. Split "
                "it, or leave out long texts."
            )

    def _labels(self, column: Any) -> Any:
        if not is_trimmed_ascii(column):
            rows, values = _distinct(column)
            column = _by_row(self._cleaned(values), rows)
        return _as_series(column)

    def _cleaned(self, values: Any) -> Any:
        if is_trimmed_ascii(values):
            return values
        values = pc.utf8_trim_whitespace(values)
        if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
            composed = [text and unicodedata.normalize("NFC", text) for text in values.to_pylist()]
            values = pa.array(composed, values.type)
        if self._sheet.separator and pc.any(pc.starts_with(values, "'")).as_py():
            values = pc.replace_substring_regex(values, f"^'({FORMULA_START})", r"\1")
        return values

    def _short_decimals(self, name: str, column: Any) -> NDArray[Any] | None:
        """What `_numbers` would give, in one pass, where every cell is written the usual way."""
        for mark in self._declared or (".," if self._commas_are_decimal else "."):
            if found := short_decimals(column, mark, _USUAL_MISSING):
                numbers, has_mark, has_missing = found
                if has_mark and mark == ",":
                    self._note_decimal_commas()
                elif has_mark:
                    self._with_marks.append((name, column))
                is_whole = not has_missing and (not has_mark or _are_whole(numbers))
                return numbers.astype(np.int64) if is_whole else numbers
        return None

    def _numbers(self, name: str, values: Any) -> NDArray[Any] | None:
        try:
            parsed = pc.cast(_without_missing(self._with_points(values)), pa.float64())
        except pa.ArrowInvalid:
            return None
        numbers: NDArray[Any] = parsed.to_numpy(zero_copy_only=False)
        self._with_marks.append((name, values))
        if _are_whole(numbers[~np.isnan(numbers)]):
            if _first_match(values, _NOT_A_QUANTITY) or np.isinf(numbers).any():
                return None
            if (np.abs(numbers) < 2**53).all():
                return numbers.astype(np.int64)
        return numbers

    @property
    def _commas_are_decimal(self) -> bool:
        """1,234 proves nothing, except between semicolons, which go with decimal commas."""
        expected = self._declared or self._has_decimal_commas or self._sheet.separator == ";"
        return self._commas_possible and bool(expected)

    def _look_for_commas(self, values: Any) -> None:
        if (
            self._has_decimal_commas
            or not self._commas_possible
            or not has_character(values, ",", ",")
        ):
            return
        found = values.filter(pc.match_substring_regex(values, _WITH_COMMA))
        if not self._commas_are_decimal:
            found = found.filter(
                pc.invert(pc.match_substring_regex(found, _GROUPED.format(",", ".")))
            )
        if len(found):
            self._note_decimal_commas()

    def _note_decimal_commas(self) -> None:
        if not self._has_decimal_commas:
            self._has_decimal_commas = True
            self._sheet.notes.append(f"In {self._sheet.file}, numbers have decimal commas.")

    def _refuse_doubtful_points(self, pending: dict[str, Any]) -> None:
        self._with_marks += [(name, values) for name, (_, values) in pending.items()]
        self._look_for_doubtful_point()
        if self._doubtful_point:
            self._sheet.refuse(
                f"numbers have decimal commas, so the point in {self._doubtful_point} may mark "
                "thousands or decimals. Use one mark, or give decimal."
            )

    def _look_for_doubtful_point(self) -> None:
        for name, values in self._with_marks:
            if self._doubtful_point or self._declared:
                break
            if not self._has_decimal_commas:  # then only plain numbers were read, so this is enough
                values = values.filter(may_have_three_decimals(values))
            if found := _first_match(values, _GROUPED.format(".", ",")):
                self._doubtful_point = f"'{found}' (column '{name}')"
        self._with_marks.clear()

    def _with_points(self, values: Any) -> Any:
        if self._declared:
            thousands = "." if self._declared == "," else ","
            grouped = pc.match_substring_regex(values, _GROUPED.format(thousands, self._declared))
            values = pc.if_else(grouped, pc.replace_substring(values, thousands, ""), values)
        if self._has_decimal_commas or self._declared == ",":
            is_number = pc.match_substring_regex(values, _WITH_COMMA)
            values = pc.if_else(is_number, pc.replace_substring(values, ",", "."), values)
        return values


def _with_plain_text(column: Any) -> Any:
    """Polars stores text as views, and older Parquet writers store it as bytes."""
    kind = column.type
    if str(getattr(kind, "value_type", kind)) not in ("string_view", "binary", "large_binary"):
        return column
    if pa.types.is_dictionary(kind):
        return column.cast(pa.dictionary(pa.int64(), pa.large_string(), kind.ordered))
    return column if pa.types.is_nested(kind) else column.cast(pa.large_string())


def _distinct(column: Any) -> tuple[NDArray[Any] | None, Any]:
    """Each row's index into the distinct values; or nothing and all values, if few repeat."""
    if column.null_count or 2 * len(distinct_texts(column[:_SAMPLE])[1]) > _SAMPLE:
        return None, column
    return distinct_texts(column)


def _by_row(values: Any, rows: NDArray[Any] | None) -> Any:
    return values if rows is None else values.take(rows)


def _as_series(labels: Any) -> Any:
    return without_empty(labels).cast(pa.large_string()).to_pandas()


def _are_whole(numbers: NDArray[Any]) -> bool:
    return all((part == np.trunc(part)).all() for part in (numbers[:_SAMPLE], numbers))


def _are_words(column: Any) -> bool:
    """No cell has a digit, and an early one is not missing."""
    early = map(str.lower, map(str.strip, column[:8].to_pylist()))
    return not NEVER_ANSWERS.issuperset(early) and not has_character(column, "0", "9")


def _from_typed(column: Any, is_identifier: bool) -> Any:
    kind = column.type
    # As floats, long identifiers would lose digits.
    is_exact = pa.types.is_decimal(kind) or (pa.types.is_integer(kind) and column.null_count)
    if is_identifier and is_exact:
        return column.cast(pa.string()).to_pandas()
    if is_identifier and pa.types.is_floating(kind):  # as all numbers are in SPSS
        return column.to_pandas().map(label_text, na_action="ignore").astype("string")
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        column = column.cast(pa.float64())
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return column.to_numpy() if is_number else column.to_pandas()


def _first_match(values: Any, pattern: str) -> str | None:
    found = values.filter(pc.match_substring_regex(values, pattern))
    return str(found[0]) if len(found) else None


def _without_missing(values: Any) -> Any:
    """Only short texts can be a spelling of missing, and long numbers are slow to look up."""
    if not len(values) or pc.min(pc.binary_length(values)).as_py() > max(map(len, NEVER_ANSWERS)):
        return values
    is_missing = pc.is_in(pc.ascii_lower(values), pa.array(sorted(NEVER_ANSWERS)))
    return pc.if_else(is_missing, None, values)

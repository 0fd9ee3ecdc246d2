"""From the text of cells to numbers and labels. Each distinct text is looked at once."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ogive.data.files.sheet import Sheet
from ogive.data.labels import MISSING_SPELLINGS, folded
from ogive.data.tables import label_text

# Spreadsheets run text that starts like this. Output puts an apostrophe first; input removes it.
FORMULA_START = r"'*[=+\-@\t\r]"

# "None" and "-" may be the lowest of otherwise numeric categories, so they are left as written.
_MISSING = sorted(MISSING_SPELLINGS - {"none", "-"})
# As a number, 007 would lose its zeros, and a long identifier its last digits.
_NOT_A_QUANTITY = r"^(\+|0\d|\d{16,}$|\d+[eE]\d+$)"
_WITH_COMMA = r"^([+-]?\d*),(\d+(?:[eE][+-]?\d+)?)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d+)?$"
_SAMPLE = 512


def clean_text(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).strip()
    return text[1:] if re.match(f"'{FORMULA_START}", text) else text


def is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_blank(column: Any) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""))


def refuse_case_variants(sheet: Sheet, labels: list[Any]) -> None:
    """'Ann' beside 'ann' is one label mistyped or two labels, and only the user knows which."""
    seen: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str) and (other := seen.setdefault(folded(label), label)) != label:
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
        self._doubtful_point: tuple[str, str] | None = None

    def convert(self, columns: dict[str, Any], text: set[str]) -> dict[str, Any]:
        """NumPy numbers for the columns that hold nothing else, and pandas series for the rest."""
        converted, pending = {}, {}
        for name, column in columns.items():
            if pa.types.is_dictionary(column.type) or pa.types.is_string_view(column.type):
                column = column.cast(getattr(column.type, "value_type", pa.string()))
            if pa.types.is_binary(column.type):  # how older Parquet writers store text
                column = column.cast(pa.string())
            if not is_text(column):
                converted[name] = _from_typed(column, name in text)
                continue
            is_label = name in text or self._sheet.typed
            if not is_label and (digits := _single_digits(column)) is not None:
                converted[name] = digits
                continue
            rows, values = _distinct(column)
            if is_label:
                converted[name] = _labels(rows, self._cleaned(values))
            elif (numbers := self._numbers(name, values)) is not None:
                converted[name] = numbers if rows is None else numbers.take(rows)
            else:
                pending[name] = rows, self._cleaned(values)
                self._look_for_commas(pending[name][1])
        for name, (rows, values) in pending.items():
            values = self._with_points(name, values)
            if (numbers := self._numbers(name, _without_missing(values), True)) is None:
                converted[name] = _labels(rows, values)
            else:
                converted[name] = numbers if rows is None else numbers.take(rows)
        if self._has_decimal_commas and self._doubtful_point and not self._declared:
            self._sheet.refuse(
                "numbers have decimal commas, so the point in '{1}' (column '{0}') may mark "
                "thousands or decimals. Use one mark, or give decimal.".format(
                    *self._doubtful_point
                )
            )
        return {name: converted[name] for name in columns}

    def _cleaned(self, values: Any) -> Any:
        values = pc.utf8_trim_whitespace(values)
        if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
            composed = [text and unicodedata.normalize("NFC", text) for text in values.to_pylist()]
            values = pa.array(composed, values.type)
        if self._sheet.separator and pc.any(pc.starts_with(values, "'")).as_py():
            values = pc.replace_substring_regex(values, f"^'({FORMULA_START})", r"\1")
        return values

    def _numbers(self, name: str, values: Any, has_points: bool = False) -> NDArray[Any] | None:
        if self._declared == "," and not has_points:
            return None
        try:
            parsed = pc.cast(_without_empty(values), pa.float64())
        except pa.ArrowInvalid:
            return None
        numbers: NDArray[Any] = parsed.to_numpy(zero_copy_only=False)
        if (numbers == np.trunc(numbers))[~np.isnan(numbers)].all():
            if _first_match(values, _NOT_A_QUANTITY) or np.isinf(numbers).any():
                return None
            if (np.abs(numbers) < 2**53).all():
                return numbers.astype(np.int64)
        elif not has_points and not self._doubtful_point:
            self._note_doubtful_point(name, values)
        return numbers

    def _note_doubtful_point(self, name: str, values: Any) -> None:
        if found := _first_match(values[:_SAMPLE], _GROUPED.format(".", ",")):
            self._doubtful_point = name, found

    def _look_for_commas(self, values: Any) -> None:
        """1,234 proves nothing, except between semicolons, which go with decimal commas."""
        if self._has_decimal_commas or not self._commas_possible:
            return
        found = values.filter(pc.match_substring(values, ","))
        found = found.filter(pc.match_substring_regex(found, _WITH_COMMA))
        if self._sheet.separator != ";" and not self._declared:
            found = found.filter(
                pc.invert(pc.match_substring_regex(found, _GROUPED.format(",", ".")))
            )
        if len(found):
            self._has_decimal_commas = True
            self._sheet.notes.append(f"In {self._sheet.file}, numbers have decimal commas.")

    def _with_points(self, name: str, values: Any) -> Any:
        if self._declared:
            thousands = "." if self._declared == "," else ","
            grouped = pc.match_substring_regex(values, _GROUPED.format(thousands, self._declared))
            values = pc.if_else(grouped, pc.replace_substring(values, thousands, ""), values)
        elif self._has_decimal_commas:
            self._note_doubtful_point(name, values)
        if self._has_decimal_commas or self._declared == ",":
            is_number = pc.match_substring_regex(values, _WITH_COMMA)
            values = pc.if_else(is_number, pc.replace_substring(values, ",", "."), values)
        return values


def _single_digits(column: Any) -> NDArray[Any] | None:
    """Most answers are one digit or empty, and then the column's bytes are its numbers."""
    if not len(column) or column.nbytes > 6 * len(column):  # four bytes of each are its offset
        return None
    array = column.combine_chunks()
    _, starts, data = array.buffers()
    offsets = np.frombuffer(starts, np.int32, len(array) + 1, 4 * array.offset)
    lengths = np.diff(offsets)
    digits = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]] - np.uint8(ord("0"))
    if lengths.max() > 1 or digits.max(initial=0) > 9:
        return None
    if len(digits) == len(array):
        return digits.astype(np.int64)
    numbers = np.full(len(array), np.nan)
    numbers[lengths == 1] = digits
    return numbers


def _distinct(column: Any) -> tuple[NDArray[Any] | None, Any]:
    """Each row's index into the distinct values; or nothing and all values, if few repeat."""
    if len(column) <= _SAMPLE or 2 * len(pc.unique(column[:_SAMPLE])) > _SAMPLE:
        return None, column
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def _labels(rows: NDArray[Any] | None, values: Any) -> Any:
    values = _without_empty(values).cast(pa.large_string())
    return (values if rows is None else values.take(rows)).to_pandas()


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


def _without_empty(values: Any) -> Any:
    is_empty = pc.equal(pc.binary_length(values), 0)
    return pc.if_else(is_empty, None, values) if pc.any(is_empty).as_py() else values


def _without_missing(values: Any) -> Any:
    return pc.if_else(pc.is_in(pc.ascii_lower(values), pa.array(_MISSING)), None, values)

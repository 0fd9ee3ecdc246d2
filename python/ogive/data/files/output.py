"""Result tables as CSV that spreadsheets cannot mistake for formulas, and that reads back."""

import re
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ogive.data.files.cells import FORMULA_START
from ogive.data.text_columns import is_text

_ONE_TYPE = ("string", "integer", "floating", "boolean", "date", "datetime", "decimal", "empty")
# Semicolons and tabs too, because spreadsheets in many countries split on them.
_NEEDS_QUOTES = r'[",;\t\r\n]'
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def as_arrow(frame: pd.DataFrame) -> Any:
    """Without the index. Categories and mixed objects become text."""
    columns = {}
    for name, column in frame.items():
        if column.dtype == object and pd.api.types.infer_dtype(column) not in _ONE_TYPE:
            column = column.map(str, na_action="ignore")
        try:
            array = pa.array(column, from_pandas=True)
        except OverflowError:
            array = pa.array(column.map(str, na_action="ignore"), from_pandas=True)
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        is_label = str(array.type) in ("large_string", "string_view", "null")
        columns[str(name)] = array.cast(pa.string()) if is_label else array
    return pa.table(columns)


def write_csv(frame: pd.DataFrame, file: IO[bytes], header: bool = True) -> None:
    """UTF-8, with every digit of each number, and an empty cell where one is missing."""
    from pyarrow import csv as arrow_csv

    table = as_arrow(frame)
    if header:
        names = _as_text(pa.array(table.column_names, pa.string())).to_pylist()
        file.write((",".join(map(_quoted, names)) + "\n").encode())
    needs_quotes = False
    for k, column in enumerate(table.columns):
        if is_text(column.type) and _any_match(column, f"^{FORMULA_START}|{_NEEDS_QUOTES}"):
            table = table.set_column(k, table.column_names[k], _as_text(column))
            needs_quotes |= _any_match(column, _NEEDS_QUOTES)
    style = "needed" if needs_quotes else "none"
    arrow_csv.write_csv(
        table, file, arrow_csv.WriteOptions(include_header=False, quoting_style=style)
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(_NEEDS_QUOTES, name) else name


def _any_match(column: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


def _as_text(column: Any) -> Any:
    marked = pc.replace_substring_regex(column, f"^({FORMULA_START})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(column, _SIGNED_NUMBER), column, marked)

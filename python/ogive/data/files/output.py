"""Result tables as CSV that spreadsheets cannot mistake for formulas, and that reads back."""

import csv
import io
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ogive.data.files.cells import FORMULA_START, is_text

_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def as_arrow(frame: pd.DataFrame) -> Any:
    """Without the index. Categories and mixed objects become text."""
    columns = {}
    for name, column in frame.items():
        if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
            column = column.astype("string")
        array = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        is_label = is_text(array) or pa.types.is_null(array.type)
        columns[str(name)] = array.cast(pa.string()) if is_label else array
    return pa.table(columns)


def write_csv(frame: pd.DataFrame, file: IO[bytes], header: bool = True) -> None:
    """UTF-8, with every digit of each number, and an empty cell where one is missing."""
    from pyarrow import csv as arrow_csv

    table = as_arrow(frame)
    if header:
        line = io.StringIO()
        names = _as_text(pa.array(table.column_names, pa.string())).to_pylist()
        csv.writer(line, lineterminator="\n").writerow(names)
        file.write(line.getvalue().encode())
    needs_quotes = False
    for k, column in enumerate(table.columns):
        if is_text(column) and _any_match(column, r"^['=+\-@]|[\",;\t\r\n]"):
            table = table.set_column(k, table.column_names[k], _as_text(column))
            # Semicolons and tabs too, because spreadsheets in many countries split on them.
            needs_quotes |= _any_match(column, r'[",;\t\r\n]')
    style = "needed" if needs_quotes else "none"
    arrow_csv.write_csv(
        table, file, arrow_csv.WriteOptions(include_header=False, quoting_style=style)
    )


def _any_match(column: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


def _as_text(column: Any) -> Any:
    marked = pc.replace_substring_regex(column, f"^({FORMULA_START})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(column, _SIGNED_NUMBER), column, marked)

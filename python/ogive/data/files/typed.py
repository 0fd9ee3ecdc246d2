"""Formats that store column names and types: Arrow, Parquet, SPSS and JSON."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from os import SEEK_END
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ogive.data.files.decoding import whole_text
from ogive.data.files.failures import damaged, import_extra
from ogive.data.files.header import check_names, qualtrics_metadata
from ogive.data.files.limits import (
    MOST_CELLS,
    MOST_LOOSE_CELLS,
    check_cells,
    check_columns,
    check_expansion,
)
from ogive.data.files.sheet import Batch, ReadOptions, Sheet
from ogive.data.tables import label_text
from ogive.data.text_columns import is_text
from ogive.errors import InputError

_BATCH_CELLS = 1 << 21


def open_arrow(file: str, contents: bytes, most_cells: int = MOST_CELLS) -> Sheet:
    try:
        if contents.startswith(b"ARROW1"):
            reader = pa.ipc.open_file(contents)
            stored = map(reader.get_batch, range(reader.num_record_batches))
        else:
            stored = reader = pa.ipc.open_stream(contents)
        parts, cells, expanded = [], 0, 0
        for part in stored:
            cells += len(part) * max(1, part.num_columns)
            check_cells(file, cells, most_cells)
            part.validate(full=True)
            # A dictionary is shared by the parts.
            expanded += sum(getattr(own, "indices", own).nbytes for own in part.columns)
            check_expansion(file, len(contents), expanded)
            parts.append(part)
    except (OSError, pa.ArrowException) as error:
        raise damaged(file, error) from error
    return _from_table(file, "Arrow", pa.Table.from_batches(parts, reader.schema))


def open_parquet(file: str, raw: IO[bytes]) -> Sheet:
    from pyarrow import parquet

    stored = parquet.read_metadata(raw)
    check_columns(file, stored.num_columns)
    sizes: Counter[str] = Counter()
    for group in map(stored.row_group, range(stored.num_row_groups)):
        for part in map(group.column, range(group.num_columns)):
            sizes[part.path_in_schema] += part.total_uncompressed_size
    check_expansion(file, raw.seek(0, SEEK_END), sizes.total())
    # Text that takes so little room is stored once per label, and must be measured before it grows.
    texts = [field.name for field in stored.schema.to_arrow_schema() if is_text(field.type)]
    repeated = [name for name in texts if sizes[name] < 4 * stored.num_rows]
    reader = parquet.ParquetFile(
        raw, metadata=stored, read_dictionary=repeated, buffer_size=1 << 16, pre_buffer=False
    )
    schema = reader.schema_arrow
    index = _counting_index(schema, stored.num_rows)

    def with_index(table: Any, first: int) -> Any:
        for name, labels in index.items():
            part = labels[first : first + len(table)]
            table = table.append_column(name, pa.array(np.arange(part.start, part.stop, part.step)))
        return table

    def batches() -> Iterator[Batch]:
        done, rows = 0, max(1024, _BATCH_CELLS // max(1, len(schema)))
        for batch in reader.iter_batches(rows, use_threads=False):
            table = with_index(pa.Table.from_batches([batch]), done)
            done += len(batch)
            yield Batch(table, done / stored.num_rows)
        if not done:
            yield Batch(empty)

    empty = with_index(schema.empty_table(), 0)
    return _typed(file, "Parquet", empty.schema, batches)


def open_spss(file: str, raw: IO[bytes]) -> Sheet:
    pyreadstat = import_extra("pyreadstat", "spss", file)
    try:
        _, stored = pyreadstat.read_sav(raw, metadataonly=True)
        check_cells(file, (stored.number_rows or 0) * stored.number_columns)
        raw.seek(0)
        frame, _ = pyreadstat.read_sav(raw)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise damaged(file, error) from error
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return _from_table(file, "SPSS, with its declared missing codes as missing", table)


def open_json(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    text = whole_text(file, raw, options.get("encoding")).strip()
    try:
        lines = filter(str.strip, text.split("\n"))
        records = json.loads(text) if text.startswith("[") else list(map(json.loads, lines))
    except (ValueError, RecursionError) as error:
        raise damaged(file, error) from error
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{file} holds no records. Give a JSON object per row.")
    names = dict.fromkeys(name for record in records for name in record)
    check_columns(file, len(names))
    check_cells(file, len(records) * len(names), MOST_LOOSE_CELLS)
    columns = {name: _json_column([record.get(name) for record in records]) for name in names}
    return _from_table(file, "JSON records", pa.table(columns))


def described_indexes(schema: Any) -> dict[Any, range]:
    """By name. pandas stores an index that counts, such as `id` from 1, only as a description."""
    return {
        own["name"]: range(own["start"], own["stop"], own["step"])
        for own in (schema.pandas_metadata or {}).get("index_columns", [])
        if isinstance(own, dict)
    }


def _counting_index(schema: Any, rows: int) -> dict[str, range]:
    return {
        name: labels
        for name, labels in described_indexes(schema).items()
        if isinstance(name, str) and len(labels) == rows and name not in schema.names
    }


def _json_column(values: list[Any]) -> Any:
    """Text, unless the values are truth values, or numbers that fit one type."""
    if (kinds := set(map(type, values))) == {bool} or kinds <= {int, float, type(None)}:
        with suppress(OverflowError, pa.ArrowInvalid):
            return pa.array(values)
    return pa.array([None if value is None else str(value) for value in values], pa.string())


def _from_table(file: str, form: str, table: Any) -> Sheet:
    return _typed(file, form, table.schema, lambda: [Batch(table)])


def _typed(file: str, form: str, schema: Any, batches: Callable[[], Iterable[Batch]]) -> Sheet:
    check_columns(file, len(schema))
    # pandas stores an unnamed index under this name; it plays the part of R's row names.
    names = ["" if name == "__index_level_0__" else label_text(name) for name in schema.names]
    check_names(file, names)
    return Sheet(
        file,
        form,
        names,
        batches,
        typed=True,
        metadata=[
            *qualtrics_metadata(names, []),
            *(name for name in names if name.startswith("__index_level_")),
        ],
        row_names_at=names.index("") if "" in names else None,
    )

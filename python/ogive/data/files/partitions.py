"""A partitioned Parquet data set as a Dask frame.

Dask's own reader takes the columns from the first file, rounds long integers beside a null, and
turns folder values that look like numbers into nulls.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from ogive.data.files.typed import described_indexes
from ogive.data.tables import INTEGER_TEXT
from ogive.errors import InputError

_CELLS_PER_TASK = 30_000_000
_FOLDER = re.compile(r"/([^/=]+)=([^/]*)(?=/)")
_INTEGER_OR_NULL = re.compile(f"{INTEGER_TEXT}|__HIVE_DEFAULT_PARTITION__")


def read_partitions(path: str) -> tuple[Any, list[str]]:
    """The frame, and the columns that name folders such as site=a."""
    frames, utilities = map(import_module, ("dask.dataframe", "dask.utils"))
    from fsspec.core import url_to_fs

    try:
        system, place = url_to_fs(path)  # in full, because workers have their own working folders
        paths = system.glob(place) if "*" in place else place
        plain = dataset.dataset(paths, filesystem=system, format="parquet")
        if not plain.files:
            raise FileNotFoundError("it has no files")
        folders = _folders(plain.files, plain.schema)
        # Polars stores the folders' values in the files too.
        added = pa.schema([own for own in folders if own.name not in plain.schema.names])
        partitioning = dataset.partitioning(added, flavor="hive") if added else None
        files = dataset.dataset(plain.files, filesystem=system, partitioning=partitioning)
        parts = sorted(files.get_fragments(), key=lambda own: utilities.natural_sort_key(own.path))
        parts = [part for part in parts if part.metadata.num_rows] or parts
        _check_indexes(parts)
        schema = _all_columns(parts, [*parts[0].physical_schema, *added])
        arguments = [schema, added.names, _with_gaps(parts, schema)]
        tasks = [task for part in parts for task in _split(part)]
        empty = _read_part(tasks[0], *arguments)[:0]
    except (OSError, ValueError) as error:
        raise InputError(f"{path} could not be read as a Parquet data set: {error}") from error
    data = frames.from_map(_read_part, tasks, args=arguments, meta=empty)
    return data, [name for name in folders.names if name in empty]


def _folders(files: list[str], stored: Any) -> Any:
    """Integers where every value is written as one and pandas did not hold it as text."""
    described = (stored.pandas_metadata or {}).get("columns", [])
    texts = {own["name"] for own in described if own["pandas_type"] in ("unicode", "object")}
    found = [(unquote(name), value) for file in files for name, value in _FOLDER.findall(file)]
    texts |= {name for name, value in found if not _INTEGER_OR_NULL.fullmatch(value)}
    return pa.schema({name: pa.string() if name in texts else pa.int64() for name, _ in found})


def _check_indexes(parts: list[Any]) -> None:
    names = set()
    for part in parts:
        schema = part.physical_schema
        for name, labels in described_indexes(schema).items():
            if name and len(labels) != part.metadata.num_rows:
                raise ValueError(
                    f"pandas did not store the index '{name}', so nobody can be identified. "
                    "Write the files with index=True, or with the identifier as a column."
                )
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        listed = (own["name"] if isinstance(own, dict) else own for own in indexes)
        names.add(tuple(name for name in listed if name and not str(name).startswith("__")))
    if len(names) > 1:
        raise ValueError("its files have different indexes. Write them all alike.")


def _split(part: Any) -> Iterator[Any]:
    """Runs of row groups. An index that is only described needs the whole file."""
    sizes = [group.num_rows * len(part.physical_schema) for group in part.row_groups]
    is_described = any(described_indexes(part.physical_schema))
    if is_described or sum(sizes) <= _CELLS_PER_TASK:
        yield part
        return
    task_of = (np.cumsum(sizes) - 1) // _CELLS_PER_TASK
    for _, groups in groupby(range(len(sizes)), task_of.item):
        yield part.subset(row_group_ids=list(groups))


def _columns(part: Any) -> list[Any]:
    """Without unnamed row labels, which pandas stores only in some files."""
    return [field for field in part.physical_schema if not field.name.startswith("__")]


def _decoded(field: Any) -> Any:
    """Each file has its own levels of a categorical."""
    return field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field


def _all_columns(parts: list[Any], first: Any) -> Any:
    """Each with a type that holds what every file has: text, if no other does."""
    fields = {field.name: field for field in map(_decoded, first)}
    for field in (_decoded(field) for part in parts for field in _columns(part)):
        if fields.setdefault(field.name, field) != field:
            both = [pa.schema([own]) for own in (fields[field.name], field)]
            try:
                fields[field.name] = pa.unify_schemas(both, promote_options="permissive").field(0)
            except (pa.ArrowTypeError, pa.ArrowInvalid):
                fields[field.name] = pa.field(field.name, pa.large_string())
    return pa.schema(fields.values())


def _with_gaps(parts: list[Any], schema: Any) -> list[str]:
    """The columns of integers or truth values in which some file may have a null."""
    is_whole = (pa.types.is_integer, pa.types.is_boolean)
    names = [own.name for own in schema if any(test(own.type) for test in is_whole)]
    complete = set(names)
    for part in parts:
        keys = dataset.get_partition_keys(part.partition_expression)
        complete &= {*part.physical_schema.names, *(k for k in keys if keys[k] is not None)}
        for group in map(part.metadata.row_group, range(part.metadata.num_row_groups)):
            for column in map(group.column, range(group.num_columns)):
                if column.statistics is None or column.statistics.null_count != 0:
                    complete.discard(column.path_in_schema)
    return [name for name in names if name not in complete]


def _read_part(part: Any, schema: Any, folders: list[str], with_gaps: list[str]) -> pd.DataFrame:
    """With the file's own row labels, and nulls in the columns that it lacks."""
    table = part.to_table(schema=schema, use_threads=False)
    stored = table.drop_columns(folders).replace_schema_metadata(part.physical_schema.metadata)
    frame: pd.DataFrame = stored.to_pandas()
    for name in folders:
        frame[name] = table[name].to_pandas().array
    # As floats, integers would lose digits; and Dask turns objects, such as dates, into text.
    objects = [name for name in schema.names if name in frame and frame[name].dtype == "O"]
    for name in filter(frame.__contains__, [*with_gaps, *objects]):
        frame[name] = pd.arrays.ArrowExtensionArray(table[name])
    # A column is empty where this file only describes an index that others store.
    unwanted = [name for name in frame if name in frame.index.names or str(name).startswith("__")]
    return frame.drop(columns=unwanted)

"""A partitioned Parquet data set as a Dask frame."""

from importlib import import_module
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from ogive.data.files.typed import described_indexes
from ogive.errors import InputError


def read_partitions(path: str) -> tuple[Any, list[str]]:
    """The frame, and the columns that come from folder names such as site=a."""
    frames, utilities = map(import_module, ("dask.dataframe", "dask.utils"))
    from fsspec.core import url_to_fs

    try:
        system, place = url_to_fs(path)  # in full, because workers have their own working folders
        paths = system.glob(place) if "*" in place else place
        files = dataset.dataset(paths, filesystem=system, partitioning="hive")
        parts = sorted(files.get_fragments(), key=lambda own: utilities.natural_sort_key(own.path))
        if _dask_would_misread(parts):
            schema = _all_columns(parts, files.schema)
            empty = _read_part(parts[0], schema)[:0]
            data = frames.from_map(_read_part, parts, args=[schema], meta=empty)
        else:  # which also splits large files
            data = frames.read_parquet(place, filesystem=system)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} could not be read as a Parquet data set: {error}") from error
    stored = {name for part in parts for name in part.physical_schema.names}
    return data, [name for name in data.columns if name not in stored]


def _dask_would_misread(parts: list[Any]) -> bool:
    """It takes the columns and their types from the first file."""
    differ = len({frozenset(_columns(part)) for part in parts}) > 1
    return differ or any(map(_has_counting_index, parts)) or any(map(_would_lose_digits, parts))


def _has_counting_index(part: Any) -> bool:
    return any(own["name"] for own in described_indexes(part.physical_schema))


def _would_lose_digits(part: Any) -> bool:
    """Whole numbers beside a null become floats."""
    groups = map(part.metadata.row_group, range(part.metadata.num_row_groups))
    columns = (group.column(k) for group in groups for k in range(group.num_columns))
    found = (own.statistics for own in columns if own.physical_type == "INT64")
    return any(
        own
        and own.null_count
        and own.has_min_max
        and not -(2**53) <= own.min_raw <= own.max_raw <= 2**53
        for own in found
    )


def _columns(part: Any) -> list[Any]:
    """Without unnamed row labels, which pandas stores only in some files."""
    return [field for field in part.physical_schema if not field.name.startswith("__")]


def _all_columns(parts: list[Any], first: Any) -> Any:
    """Each with a type that holds what every file has: text, if no other does."""
    fields = {field.name: field for field in first}
    for field in (field for part in parts for field in _columns(part)):
        if fields.setdefault(field.name, field) != field:
            both = [pa.schema([own]) for own in (fields[field.name], field)]
            try:
                fields[field.name] = pa.unify_schemas(both, promote_options="permissive").field(0)
            except (pa.ArrowTypeError, pa.ArrowInvalid):
                fields[field.name] = pa.field(field.name, pa.large_string())
    return pa.schema(fields.values())


def _read_part(part: Any, schema: Any) -> pd.DataFrame:
    """With the file's own row labels, and nulls in the columns that it lacks."""
    table = part.to_table(schema=schema, use_threads=False)
    table = table.replace_schema_metadata(part.physical_schema.metadata)
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame: pd.DataFrame = table.to_pandas(types_mapper=exact.get)
    # A column is empty where this file only describes an index that others store.
    unwanted = [name for name in frame if name in frame.index.names or str(name).startswith("__")]
    return frame.drop(columns=unwanted)

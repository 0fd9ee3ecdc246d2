"""Dask: the connection to a cluster, and the scoring of partitioned data on one."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow as pa

from ogive.bank import Bank
from ogive.data.labels import NONE_IS_MISSING
from ogive.data.tables import label_text
from ogive.errors import InputError, OgiveWarning, quoted, warn
from ogive.scores import Findings


def _require(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError("This needs Dask. Install it with: pip install 'ogive[dask]'") from error


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A client for an address or a cluster. A client that is given stays open."""
    distributed = _require("distributed")
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    if not scheduler or not (isinstance(scheduler, str) or hasattr(scheduler, "scheduler_address")):
        raise InputError(
            f"scheduler is {scheduler!r}. Give a Dask scheduler's address or a client."
        )
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {scheduler} ({error}). Start one with `dask "
            "scheduler`, or correct the address."
        ) from error
    try:
        yield client
    finally:
        client.close()


def score_partitions(bank: Bank, data: Any, keep: Sequence[str] = (), **scoring: Any) -> Any:
    """A lazy Dask frame of scores, from a Dask frame or the path of a Parquet data set.

    The columns in `keep`, and those that name a data set's folders, are passed through. `scoring`
    takes the options of `Bank.score`.
    """
    make_meta = _require("dask.dataframe.utils").make_meta
    keep = [keep] if isinstance(keep, str) else list(keep)
    if isinstance(data, str | PathLike):
        from ogive.data.files.partitions import read_partitions

        data, folders = read_partitions(str(data))
        keep += folders
    elif not hasattr(data, "map_partitions"):
        raise InputError(
            f"data is a {type(data).__name__}. Give a Dask frame or a path, or use bank.score."
        )
    keep = [name for name in dict.fromkeys(keep) if name != scoring.get("id")]
    if unknown := [name for name in keep if name not in data.columns]:
        raise InputError(f"There is no column {quoted(unknown)} to keep. Correct the name.")
    scoring.setdefault("threads", 1)  # Dask gives each task one core
    findings = Findings()
    empty = _score(make_meta(data), bank, keep, scoring, findings)
    for message in findings.warnings():
        warn(f"{message} Pass other columns through with keep=.")
    return data.map_partitions(_score_partition, bank, keep, scoring, meta=empty)


def score_parquet(
    bank: Bank, source: Any, out: str | PathLike[str], scheduler: Any, **options: Any
) -> None:
    """`out` appears only once every partition is scored."""
    target = Path(out).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{out} already exists. Choose a new folder for the scores.")
    scores = score_partitions(bank, source, **options)
    for name, kind in scores.dtypes.items():
        if isinstance(kind, pd.ArrowDtype) and pa.types.is_nested(kind.pyarrow_dtype):
            raise InputError(
                f"Column '{name}' holds lists or records, which pandas could not read back. Leave "
                "it out of keep, and join it by the identifier."
            )
    index = _require("dask.dataframe.utils").make_meta(scores).index
    staging = target.with_name(f".{target.name}.partial-{uuid4().hex}")
    with nullcontext() if scheduler is None else connect(scheduler) as client:
        try:
            scores.to_parquet(
                staging,
                write_index=index.name is not None or not isinstance(index, pd.RangeIndex),
                compute_kwargs={"scheduler": client},
                # Of one width, so that files sorted by name are in the order of the input.
                name_function=lambda k: f"part.{k:06}.parquet",
            )
            if not any(staging.iterdir()):
                raise InputError(f"The workers do not see {target.parent}. Use a shared folder.")
            staging.replace(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _score(
    part: pd.DataFrame, bank: Bank, keep: list[str], scoring: dict[str, Any], findings: Findings
) -> pd.DataFrame:
    items = bank._core.match(list(map(label_text, keep)))
    others = [name for name, item in zip(keep, items, strict=True) if item < 0]
    scores = bank._score_table(part.drop(columns=others), findings, **scoring)
    if clashing := [name for name in keep if name in scores]:
        raise InputError(f"The scores have their own column {quoted(clashing)}. Rename it.")
    return scores.assign(**{name: part[name].array for name in keep})[[*keep, *scores.columns]]


def _score_partition(
    part: pd.DataFrame,
    bank: Bank,
    keep: list[str],
    scoring: dict[str, Any],
    partition_info: Any = None,
) -> pd.DataFrame:
    findings = Findings()
    try:
        scores = _score(part, bank, keep, scoring, findings)
    except InputError as error:
        raise InputError(f"In partition {partition_info['number']}: {error}") from error
    if findings.has_dropped_none:  # the other findings show in n_ignored
        _require("distributed").warn(NONE_IS_MISSING, OgiveWarning)  # reaches the client
    return scores

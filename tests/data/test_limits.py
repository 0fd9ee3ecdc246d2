"""Input past a limit is refused before it is expanded."""

import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from ogive import InputError, read_responses
from ogive.data.files import limits

CAPPED = """
import resource, sys
import ogive, pyarrow
pyarrow.set_cpu_count(1)
resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))
for path in sys.argv[1:]:
    try:
        print(len(ogive.read_responses(path)))
    except ogive.InputError as error:
        print(error)
"""


def test_small_files_that_describe_vast_tables(file, tmp_path):
    names = ",".join(f"Q{k}" for k in range(20_000))
    book = openpyxl.Workbook()
    book.active.append(["id", "Q1"])
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "far.xlsx")
    label = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int8), ["x" * 100_000])
    parquet.write_table(pa.table({"id": label}), tmp_path / "labels", store_schema=False)
    nulls = pa.table({"Q1": pa.nulls(2_000_000_000)})
    with pa.ipc.new_stream(tmp_path / "nulls", nulls.schema) as writer:
        writer.write_table(nulls)
    refusals = {
        file(gzip.compress(b"1,2\n" * (1 << 18)) * 300, "many.csv.gz"): "expands to more",
        file("a,b\n" + "1" * (1 << 25), "line.csv"): "a line of over",
        file("Q," * 1_000_000, "columns.csv"): "1,000,001 columns",
        file(names + "\n" + ",\n" * 100_000, "ragged.csv"): "2,000,000,000 cells",
        file(json.dumps([{k: 1} for k in range(20_000)]), "keys.json"): "400,000,000 cells",
        tmp_path / "far.xlsx": "stray cell",
        tmp_path / "labels": "the labels come to over",
        tmp_path / "nulls": "2,000,000,000 cells",
    }
    printed = subprocess.check_output([sys.executable, "-c", CAPPED, *refusals], text=True)
    for line, message in zip(printed.splitlines(), refusals.values(), strict=True):
        assert message in line


def test_compressed_formats_that_expand_hugely(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_FREE_EXPANSION", 1000)
    with zipfile.ZipFile(tmp_path / "book", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(1_000_000))
    table = pa.table({"Q1": np.zeros(1_000_000)})
    parquet.write_table(table, tmp_path / "parquet", use_dictionary=False, compression="zstd")
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(tmp_path / "arrow", table.schema, options=options) as writer:
        writer.write_table(table)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="expands to more than"):
            read_responses(path)


def test_a_long_table_is_never_widened(file):
    rows = "".join(f"p{k},q{k},1\n" for k in range(100_000))
    assert len(read_responses(file("id,item,resp\n" + rows)).answers) == 100_000

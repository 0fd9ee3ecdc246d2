"""Response files."""

import csv
import io
from os import PathLike

import pandas as pd
from charset_normalizer import from_path

from ogive.errors import InputError


def read_responses(path: str | PathLike[str]) -> pd.DataFrame:
    """A CSV file with a header of item names and a row per person."""
    rows = [row for row in csv.reader(io.StringIO(str(from_path(path).best() or ""))) if row]
    if not rows:
        raise InputError(f"{path} has no header. Give a CSV file with a column per item.")
    return pd.DataFrame(rows[1:], columns=rows[0])

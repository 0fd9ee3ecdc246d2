"""Scoring a file a batch at a time, for the command line and the server."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ogive.bank import Bank
from ogive.data.files.responses import Roles, response_batches
from ogive.data.files.sheet import Batch, ReadOptions, Sheet
from ogive.errors import InputError
from ogive.scores import Findings

# How the data layer and the core both place an answer.
_PLACE = re.compile(r" in row (\d+)(?= \(|, item ')")


def score_sheet(
    bank: Bank,
    sheet: Sheet,
    roles: Roles,
    reading: ReadOptions,
    findings: Findings,
    **scoring: Any,
) -> Iterator[tuple[pd.DataFrame, float]]:
    """At least one table of scores, each with the share of the file done. Adds to `findings`."""
    rows_before = 0
    roles = replace(roles, items=bank.item_names)  # read even if they look like metadata
    for responses, batch in response_batches(sheet, roles, reading):
        id = None if roles.id is None else sheet.find(roles.id)
        try:
            scores = bank._score_table(responses, findings, id=id, **scoring)
        except InputError as error:
            raise _placed_in_file(error, sheet, batch, rows_before) from error
        rows_before += len(scores)
        yield scores, batch.progress


def _placed_in_file(error: InputError, sheet: Sheet, batch: Batch, rows_before: int) -> InputError:
    def place(match: re.Match[str]) -> str:
        if batch.table is None:  # a long file, whose rows are not its persons
            return f" in {sheet.file}"
        row = int(match[1])
        line = batch.line and batch.line(row - 1)
        in_file = f"line {line} of {sheet.file}, " if line else f"{sheet.file}, "
        return f" in {in_file}data row {rows_before + row}"

    return InputError(_PLACE.sub(place, str(error), count=1))

"""Scoring a file a batch at a time, for the command line and the server."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ogive.bank import Bank
from ogive.data.files.responses import Roles, response_batches, whole_responses
from ogive.data.files.sheet import Batch, ReadOptions, Sheet
from ogive.data.long import LongResponses
from ogive.errors import InputError, OgiveWarning
from ogive.scores import Findings
from ogive.sdt.counts import score_counts

# How the data layer and the core both place an answer.
_PLACE = re.compile(r" in row (\d+)(?= \(|, item ')")


def score_sheet(
    bank: Bank,
    sheet: Sheet,
    roles: Roles,
    reading: ReadOptions,
    findings: Findings,
    trials: Any = None,
    **scoring: Any,
) -> Iterator[tuple[pd.DataFrame, float]]:
    """At least one table of scores, each with the share of the file done. Adds to `findings`."""
    rows_before = 0
    roles = replace(roles, items=bank.item_names)  # read even if they look like metadata
    parts: Iterable[tuple[Any, Batch]] = (
        response_batches(sheet, roles, reading)
        if trials is None or isinstance(trials, int)
        else [(whole_responses(sheet, roles, reading), Batch(None))]  # to match a table of trials
    )
    for responses, batch in parts:
        if isinstance(responses, LongResponses) and not responses.items:  # only a header
            responses = replace(responses, items=list(bank.item_names))
        id = None if roles.id is None else sheet.find(roles.id)
        try:
            if trials is None:
                scores = bank._score_table(responses, findings, id=id, **scoring)
            else:
                scores = _score_counts(bank, responses, trials, findings, id=id, **scoring)
        except InputError as error:
            raise _placed_in_file(error, sheet, batch, rows_before) from error
        rows_before += len(scores)
        yield scores, batch.progress


def _score_counts(
    bank: Bank, responses: Any, trials: Any, findings: Findings, id: str | None, **scoring: Any
) -> pd.DataFrame:
    """With the columns and findings of other scores."""
    with warnings.catch_warnings(action="ignore", category=OgiveWarning):
        scores = score_counts(bank, responses, trials, id=id, **scoring)
    findings.add([], {name: scores[name].array for name in ("status", "n_ignored")})
    if (identifiers := bank._item_columns(responses, id).persons.identifiers) is None:
        return scores.drop(columns="person")
    return scores.rename(columns={"person": identifiers.name})


def _placed_in_file(error: InputError, sheet: Sheet, batch: Batch, rows_before: int) -> InputError:
    def place(match: re.Match[str]) -> str:
        if batch.table is None:  # the rows are not known, or are not the persons
            return f" in {sheet.file}"
        row = int(match[1])
        line = batch.line and batch.line(row - 1)
        in_file = f"line {line} of {sheet.file}, " if line else f"{sheet.file}, "
        return f" in {in_file}data row {rows_before + row}"

    return InputError(_PLACE.sub(place, str(error), count=1))

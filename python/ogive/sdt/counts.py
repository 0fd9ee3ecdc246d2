"""Numbers right out of repeated trials."""

from typing import Any

import numpy as np
import pandas as pd

from ogive import _core
from ogive.arguments import is_by_name, is_single, numbers_per_item
from ogive.bank import Bank
from ogive.data.labels import MissingCodes
from ogive.data.long import LongResponses
from ogive.data.pairing import pair, refusal
from ogive.data.responses import ItemColumns, item_columns
from ogive.data.tables import TableLike, as_table, refuse_shuffled_defaults
from ogive.errors import warn
from ogive.options import thread_count
from ogive.scoring_arguments import score_options
from ogive.sdt.result import person_frame


def score_counts(
    bank: Bank,
    responses: TableLike,
    trials: Any,
    *,
    estimator: str | None = None,
    group: object = None,
    id: object = None,
    na_codes: object = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """As `bank.score`, for numbers right out of `trials`, which is given as in `fit_sdt`.

    The bank's missing codes do not apply, since a 0 or a 9 may be a count: give `na_codes`.
    """
    columns = bank._item_columns(responses, id)
    missing = MissingCodes.declared(na_codes)
    scores = _core.sdt.score_counts(
        bank._core,
        columns.to_core([{}] * len(columns.items), missing),
        core_trials(trials, columns, missing),
        score_options(estimator, None, group),
        thread_count(threads),
    )
    if rows := np.count_nonzero(scores["n_ignored"]):
        warn(f"{rows} rows have answers to items that the bank cannot use; see n_ignored.")
    return person_frame(columns.persons, scores)


def core_trials(trials: Any, responses: ItemColumns, missing: MissingCodes) -> Any:
    """From one number, one per item, or a table like the responses."""
    rows, items = len(responses.persons), responses.items
    if not isinstance(trials, LongResponses) and not _is_table(trials):
        numbers = numbers_per_item("number of trials", trials, items)
        return _core.Responses(rows, tuple(np.broadcast_to(number, rows) for number in numbers))
    theirs, id = responses.persons, None
    if not isinstance(trials, LongResponses):
        trials = as_table(trials, "trials")
        name = (theirs.index if theirs.identifiers is None else theirs.identifiers).name
        id = None if name is None or trials.find(name) is None else name
    by_name = responses.named and (isinstance(trials, LongResponses) or trials.named)
    columns = item_columns(trials, id=id, items=items if by_name else None, what="trials")
    if not by_name:
        refuse_shuffled_defaults(items if responses.named else columns.items)
    refuse = refusal("trials cannot be paired with the responses", "Give both the same rows.")
    # The core names both sizes where they differ.
    if len(columns.persons) == rows:
        moved = np.flatnonzero(pair(theirs, columns.persons, refuse) != np.arange(rows))
        if moved.size:
            refuse(f"{theirs.describe(moved[0])} is absent, or the rows are in another order")
    return columns.to_core([{}] * len(columns.items), missing)


def _is_table(trials: Any) -> bool:
    if is_single(trials):
        return hasattr(trials, "collect")
    if hasattr(trials, "shape"):
        return len(trials.shape) > 1
    return not all(map(is_single, trials.values() if is_by_name(trials) else trials))

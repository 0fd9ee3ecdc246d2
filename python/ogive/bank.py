"""Calibrated items, and the scoring of new people from them."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ogive import _core
from ogive.data.labels import CORE_TYPES, Choices, Labels, MissingCodes
from ogive.data.responses import ItemColumns, item_columns
from ogive.data.tables import TableLike, refuse_shuffled_defaults
from ogive.errors import InputError, warn
from ogive.options import seed_value, thread_count, whole_number
from ogive.published import bank_from_table
from ogive.scores import DualScores, Findings, Scores, status_column
from ogive.scoring_arguments import answer_matrix, curve_arguments, score_options


class Bank:
    """All that scoring needs: immutable, picklable and safe to use from many threads.

    Get one from `fit.bank`, `ogive.load_bank` or `Bank.from_table`.
    """

    def __init__(self, core: Any) -> None:
        self._core = core
        self._score_matrix = core.score_matrix
        self._scores = DualScores if core.family == "dual" else Scores

    @staticmethod
    def from_table(table: TableLike, *, family: str | None = None, **parameters: Any) -> "Bank":
        """A bank from published item parameters. Each family's docs give its columns."""
        bank: Bank = bank_from_table(table, family, parameters)
        return bank

    @staticmethod
    def from_json(text: str | bytes) -> "Bank":
        return Bank(_core.Bank.from_json(text))

    def to_json(self) -> str:
        return str(self._core.to_json())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the bank in one step, so that a failure leaves any earlier file whole."""
        self._core.save(path)

    @property
    def family(self) -> str:
        return str(self._core.family)

    @cached_property
    def item_names(self) -> tuple[str, ...]:
        """In the order that `score_array` takes."""
        return tuple(self._core.item_names)

    def score(
        self,
        responses: TableLike,
        *,
        estimator: str | None = None,
        threads: int | None = None,
        test: str | None = None,
        group: object = None,
        scored: bool = False,
        on_invalid: str = "raise",
        id: object = None,
        na_codes: object = None,
    ) -> pd.DataFrame:
        """Score a table, a row per person. Items match by name; absent ones are missing.

        Answers in columns that the bank does not know count in `n_ignored`, with a warning.
        """
        findings = Findings()
        scores = self._score_table(
            responses, findings, estimator, threads, test, group, scored, on_invalid, id, na_codes
        )
        for message in findings.warnings():
            warn(message)
        return scores

    def _item_columns(self, responses: TableLike, id: object) -> ItemColumns:
        columns = item_columns(responses, id=id, is_item=self._text_labels.__contains__)
        if not columns.named:
            refuse_shuffled_defaults(self.item_names)
        return columns

    def _score_table(
        self,
        responses: TableLike,
        findings: Findings,
        estimator: str | None = None,
        threads: int | None = None,
        test: str | None = None,
        group: object = None,
        scored: bool = False,
        on_invalid: str = "raise",
        id: object = None,
        na_codes: object = None,
        draws: tuple[int, int] | None = None,
    ) -> pd.DataFrame:
        """`score`, for callers that warn once about many batches. `draws`: a count and a seed."""
        options = score_options(estimator, test, group, scored, on_invalid)
        columns = self._item_columns(responses, id)
        matched = self._core.match(columns.items) if columns.named else range(len(columns.items))
        known = [0 <= item < len(self.item_names) for item in matched]
        labels = [
            self._text_labels[self.item_names[item]] if is_known and not scored else {}
            for item, is_known in zip(matched, known, strict=True)
        ]
        missing = self._missing_codes(na_codes, scored)
        lenient = [on_invalid == "flag" or not is_known for is_known in known]
        scores = self._score_columns(
            columns.to_core(labels, missing, lenient), options, thread_count(threads), draws
        )

        unknown = [name for name, found in zip(columns.items, known, strict=True) if not found]
        findings.add(unknown, scores)
        findings.has_dropped_none |= columns.has_dropped_none
        if (identifiers := columns.persons.identifiers) is not None:
            if identifiers.name in scores:
                raise InputError(
                    f"The identifier '{identifiers.name}' has the name of a result. Rename it."
                )
            scores = {str(identifiers.name): identifiers.array, **scores}
        return pd.DataFrame(scores, index=columns.persons.index, copy=False)

    def score_array(
        self,
        answers: ArrayLike,
        *,
        estimator: str | None = None,
        threads: int | None = None,
        test: str | None = None,
        group: object = None,
        scored: bool = False,
        on_invalid: str = "raise",
    ) -> Any:
        """Score one row or many: in the bank's item order and original codes, NaN if missing.

        Returns a named tuple of arrays with the columns of `score`, and `Status` codes.
        """
        if type(answers) is not np.ndarray or answers.ndim != 2 or answers.dtype not in CORE_TYPES:
            answers = answer_matrix(answers, self.item_names)
        options = score_options(estimator, test, group, scored, on_invalid)
        arrays = self._score_matrix(
            answers, options, 0 if threads is None else thread_count(threads)
        )
        return tuple.__new__(self._scores, arrays)

    def score_parquet(
        self, source: Any, out: str | PathLike[str], *, scheduler: Any = None, **options: Any
    ) -> None:
        """Score a partitioned Parquet data set on Dask, into the new folder `out`.

        `scheduler` is an address or a client. `options` are those of `score`, and `keep`, the
        columns to pass through.
        """
        from ogive.cluster import score_parquet

        score_parquet(self, source, out, scheduler, **options)

    def plausible_values(
        self,
        responses: TableLike,
        count: int = 5,
        *,
        seed: int,
        threads: int | None = None,
        test: str | None = None,
        group: object = None,
        scored: bool = False,
        on_invalid: str = "raise",
        id: object = None,
        na_codes: object = None,
    ) -> pd.DataFrame:
        """Independent draws from each person's posterior: `location_1`, `location_2`, ...

        A dual bank adds `pdd_1`, `pdd_2`, ... Draws depend on the seed, the answers and the row's
        position, so give each batch of a larger table its own seed. The rest is as in `score`.
        """
        findings = Findings()
        draws = whole_number("count", count), seed_value(seed)
        values = self._score_table(
            responses, findings, None, threads, test, group, scored, on_invalid, id, na_codes, draws
        )
        for message in findings.warnings():
            warn(message)
        return values

    def item_curves(
        self, locations: ArrayLike, *, items: Sequence[Any] | None = None, test: str | None = None
    ) -> pd.DataFrame:
        """Each item's `expected_score` and `information`, with a row per item and location."""
        return pd.DataFrame(self._core.item_curves(*curve_arguments(locations, items, test)))

    def test_curves(
        self, locations: ArrayLike, *, items: Sequence[Any] | None = None, test: str | None = None
    ) -> pd.DataFrame:
        """The items' total `expected_score` and `information`, and `se`, a row per location."""
        return pd.DataFrame(self._core.test_curves(*curve_arguments(locations, items, test)))

    def _score_columns(
        self, responses: Any, options: Any, threads: int, draws: tuple[int, int] | None = None
    ) -> dict[str, Any]:
        names: tuple[str, ...]
        if draws is None:
            names, arrays = self._scores._fields, self._core.score(responses, options, threads)
        else:
            names, arrays = self._core.plausible_values(responses, *draws, options, threads)
            names = (*names, *Scores._fields[-3:])
        scores = dict(zip(names, arrays, strict=True))
        scores["status"] = status_column(scores["status"])
        return scores

    def _missing_codes(self, na_codes: object, scored: bool) -> MissingCodes:
        """For mapping text to codes. Scored answers are numbers, which the core reads alone."""
        declared = MissingCodes.declared(na_codes)
        stored = () if scored else self._core.missing_codes
        return MissingCodes((*declared.numbers, *stored), declared.texts | self._missing_texts)

    @cached_property
    def _text_labels(self) -> dict[str, Labels]:
        labels = self._core.labels(with_numeric=False)
        if self.family == "sdt":  # options are coded from 1; words for wrong and right, from 0
            labels = [Choices(own) if own and 0 not in own.values() else own for own in labels]
        return dict(zip(self.item_names, labels, strict=True))

    @cached_property
    def _missing_texts(self) -> frozenset[str]:
        return frozenset(self._core.missing_texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bank.from_json, (self.to_json(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bank) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.item_names)

    def __repr__(self) -> str:
        return f"<ogive.Bank: {self.family}, {len(self.item_names)} items>"


def load_bank(path: str | PathLike[str]) -> Bank:
    """Read a file written by `Bank.save`."""
    return Bank(_core.Bank.load(path))


def bank_with_codes(core: Any, labels: list[Labels], missing: MissingCodes) -> Bank:
    """A family's core bank, made to read answers as its calibration did."""
    pairs = [list(own.items()) for own in labels]
    return Bank(core.with_input_codes(missing.numbers, sorted(missing.texts), pairs))

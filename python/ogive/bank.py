"""Calibrated items, and the scoring of new people from them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ogive import _core
from ogive.data.labels import CORE_TYPES, Choices, Labels, MissingCodes
from ogive.data.responses import item_columns
from ogive.data.tables import TableLike, as_matrix, as_table, label_text
from ogive.errors import InputError, quoted, warn
from ogive.options import one_of, seed_value, thread_count, whole_number
from ogive.scores import DualScores, Findings, Scores, status_column

# The column that marks each family's form of `Bank.from_table`.
_FAMILY_OF_COLUMN = {"loading": "dual", "m": "sdt", "tau": "rasch_cj", "threshold": "rasch_cj"}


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
        items = as_table(table, "the item table")
        if family is None:
            marked = [
                own for name, own in _FAMILY_OF_COLUMN.items() if items.find(name) is not None
            ]
            if not marked:
                raise InputError(
                    f"The columns {quoted(items.names)} match no family's item table. Include one "
                    f"of {quoted(_FAMILY_OF_COLUMN)}, or name the family."
                )
            family = marked[0]
        one_of("family", family, dict.fromkeys(_FAMILY_OF_COLUMN.values()))
        bank: Bank = import_module(f"ogive.{family}.published").bank_from_table(items, **parameters)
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
        columns = item_columns(responses, id=id, is_item=self._text_labels.__contains__)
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
            answers = _numeric_matrix(answers)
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
        return pd.DataFrame(self._core.item_curves(*_curve_arguments(locations, items, test)))

    def test_curves(
        self, locations: ArrayLike, *, items: Sequence[Any] | None = None, test: str | None = None
    ) -> pd.DataFrame:
        """The items' total `expected_score` and `information`, and `se`, a row per location."""
        return pd.DataFrame(self._core.test_curves(*_curve_arguments(locations, items, test)))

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
        by_position = self._core.text_labels()
        if self.family == "sdt":  # options are coded from 1; words for wrong and right, from 0
            by_position = {
                item: own if 0 in own.values() else Choices(own)
                for item, own in by_position.items()
            }
        return {name: by_position.get(item, {}) for item, name in enumerate(self.item_names)}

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


@lru_cache(maxsize=256)
def score_options(
    estimator: str | None = None,
    test: str | None = None,
    group: object = None,
    scored: bool = False,
    on_invalid: str = "raise",
) -> Any:
    names = ("" if name is None else str(name) for name in (estimator, test, group))
    flag_invalid = one_of("on_invalid", on_invalid, ("raise", "flag")) == "flag"
    return _core.ScoreOptions(*names, bool(scored), flag_invalid)


def _curve_arguments(locations: Any, items: Any, test: str | None) -> tuple[Any, ...]:
    try:
        places = np.asarray(locations, dtype=np.float64).ravel()
    except (TypeError, ValueError) as error:
        raise InputError(f"locations must be numbers ({error}).") from error
    listed = [] if items is None else [items] if np.isscalar(items) else list(items)
    if items is not None and not listed:
        raise InputError("items is empty. Name at least one, or leave it out.")
    return places, [label_text(item) for item in listed], score_options(test=test)


def _numeric_matrix(answers: Any) -> NDArray[Any]:
    try:
        numbers = np.asanyarray(answers, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"score_array takes rows of numbers of one length ({error}). For text, use score."
        ) from error
    return as_matrix(numbers[None] if numbers.ndim == 1 else numbers, "answers")

"""Persons under a dual bank: scores, their reliability, and whether variances differ."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ogive import _core
from ogive.arguments import per_person
from ogive.bank import Bank
from ogive.cached import cached_table
from ogive.data.labels import NONE_IS_MISSING, Categories, labels_by_item
from ogive.data.responses import Responses, item_columns
from ogive.data.tables import TableLike
from ogive.errors import InputError, warn
from ogive.options import seed_value, thread_count, whole_number
from ogive.scores import status_column

MOST_REPLICATES = 1_000_000
_COUNTS = ("n", "df", "df2", "group_size", "n_floored")


def as_mapping(statistics: list[tuple[str, float]]) -> dict[str, float]:
    return {name: int(value) if name in _COUNTS else value for name, value in statistics}


class PersonAnalysis:
    """A sample analysed with fixed item parameters. Each result is computed on first use."""

    def __init__(self, core_bank: Any, data: Responses, threads: int) -> None:
        self._core_bank = core_bank
        self._data = data
        self._threads = threads

    @cached_property
    def _table(self) -> Any:
        return _core.dual.analyse_persons(self._core_bank, self._data.core, self._threads)

    def _columns(self) -> dict[str, Any]:
        return dict(self._table.columns)

    @cached_table
    def persons(self) -> pd.DataFrame:
        columns = self._columns()
        columns["status"] = status_column(columns["status"].astype(np.uint8))
        return self._data.persons.table(columns)

    @cached_property
    def reliability(self) -> dict[str, float]:
        """Of `theta` and `pdd`: from the posterior SDs, empirical, and odd against even items."""
        return as_mapping(
            _core.dual.reliability(self._core_bank, self._data.core, self._table, self._threads)
        )

    @cached_property
    def lr_test(self) -> dict[str, float]:
        """Q, the evidence that persons differ in variance. χ²(df) is only a guide to its size."""
        return as_mapping(_core.dual.likelihood_ratio_test(self._table))

    def bootstrap_q(self, replicates: int = 199, *, seed: int = 0) -> dict[str, Any]:
        """Test Q against data simulated with one variance for everyone.

        Returns `q`, `p`, and the `simulated` values of Q.
        """
        count = whole_number("replicates", replicates, 1, MOST_REPLICATES)
        simulated = np.array(
            _core.dual.bootstrap_q(
                self._core_bank, self._data.core, count, seed_value(seed), self._threads
            )
        )
        q = self.lr_test["q"]
        return {
            "q": q,
            "p": (1 + int(np.sum(simulated >= q))) / (count + 1),
            "simulated": simulated,
        }

    def moderation(self, predictor: Any = None, criterion: Any = None) -> dict[str, float] | None:
        """Whether `pdd` moderates the regression of a criterion on a predictor.

        Each has a value per row, or is a mapping by identifier; a series is matched by its labels.
        The predictor defaults to the trait score. With neither, the odd items' sum predicts the
        even items', as in the article; that is circular, so only an external criterion is evidence.
        Returns None with fewer than 20 complete rows.
        """
        from scipy.special import fdtrc

        if criterion is not None:
            predictor = self.persons["location"].to_numpy() if predictor is None else predictor
        elif predictor is None:
            predictor, criterion = _core.dual.half_sums(
                self._core_bank, self._data.core, self._threads
            ).values()
        else:
            raise InputError("A predictor needs a criterion. Give both, or the criterion alone.")
        x, y = self._by_row(predictor, "predictor"), self._by_row(criterion, "criterion")
        if not (result := as_mapping(_core.dual.moderation(x, y, self._table))):
            return None
        return {**result, "p": float(fdtrc(1, result["df2"], result["f"]))}

    def _by_row(self, values: Any, name: str) -> Any:
        column = per_person(f"The {name}", values, self._data.persons)
        try:
            return column.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"The {name} is not numeric. Give a number per person.") from error


def analyse_persons(
    bank: Bank,
    responses: TableLike,
    *,
    id: object = None,
    na_codes: object = None,
    categories: Categories | None = None,
    threads: int | None = None,
) -> PersonAnalysis:
    """A fit's person results, for known item parameters. Every item of the bank needs a column.

    Answers are read with the bank's categories, unless others are given, and its missing codes.
    """
    if not isinstance(bank, Bank):
        raise InputError(f"bank is a {type(bank).__name__}. Give a bank, such as fit.bank.")
    count = thread_count(threads)
    columns = item_columns(responses, id=id, items=bank.item_names)
    labels = (
        bank._core.labels()
        if categories is None
        else labels_by_item(categories, columns.items, first_code=1, keep_numbers=True)
    )
    data = columns.checked(labels, bank._missing_codes(na_codes, scored=False), count)
    if columns.has_dropped_none:
        warn(NONE_IS_MISSING)
    return PersonAnalysis(bank._core, data, count)

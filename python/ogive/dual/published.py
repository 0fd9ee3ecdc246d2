"""A dual bank from published item parameters."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ogive import _core
from ogive.bank import Bank
from ogive.data.tables import Table, TableLike, as_series, as_table, label_text
from ogive.dual.settings import TraitPrior, core_scale, core_scoring, optional_number
from ogive.errors import InputError, quoted
from ogive.options import one_of


def bank_from_table(
    table: Table,
    *,
    thresholds: TableLike = None,
    scale: Sequence[float] | None = None,
    mean_pdd: float | None = None,
    prior_df: float = 5,
    prior_scale: float | None = None,
    pdd_max: float | None = None,
    quadrature: int | str = "auto",
    restrict: str | None = None,
    trait_prior: TraitPrior | None = None,
) -> Bank:
    """From the columns `item`, `loading` and optionally `idd`, and one of the following.

    - Binary items: `location`.
    - Graded items: `delta_1`, `delta_2`, ..., or a `thresholds` table of `item`, `k` and `delta`.
    - Continuous items: `mean` and `sd`, or `location` and `slope`; and the `scale`.
    """
    names = _labels(table, "item")
    continuous = table.find("sd") is not None or table.find("slope") is not None
    if thresholds is not None and len(thresholds):
        deltas = _long_deltas(as_table(thresholds, "thresholds"), names)
    else:
        deltas = [] if continuous else _wide_deltas(table, scale)
    items = _core.dual.PublishedItems(
        names=names,
        loadings=_numbers(table, "loading"),
        idd=_numbers(table, "idd"),
        deltas=deltas,
        means=_numbers(table, "mean"),
        sds=_numbers(table, "sd"),
        locations=_numbers(table, "location"),
        slopes=_numbers(table, "slope"),
    )
    constant = restrict is not None and bool(one_of("restrict", restrict, ["constant_pdd"]))
    scoring = core_scoring(prior_df, prior_scale, pdd_max, quadrature, constant, trait_prior)
    return Bank(
        _core.dual.make_bank(
            items, core_scale(scale), optional_number("mean_pdd", mean_pdd), scoring
        )
    )


def _labels(table: Table, name: str) -> list[str]:
    return [label_text(label) for label in table.columns[table.position(name, "the item names")]]


def _numbers(table: Table, name: str) -> list[float]:
    """Empty if there is no such column."""
    if (position := table.find(name)) is None:
        return []
    try:
        return pd.to_numeric(as_series(table.columns[position])).astype(float).tolist()
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{name}' must hold numbers: {error}.") from error


def _wide_deltas(table: Table, scale: Sequence[float] | None) -> list[list[float]]:
    matches = (re.fullmatch(r"delta_?(\d+)", name, re.IGNORECASE) for name in table.names)
    columns = [name for _, name in sorted((int(match[1]), match[0]) for match in matches if match)]
    if not columns and scale is not None and core_scale(scale).highest - scale[0] > 2:
        raise InputError(
            "A location alone describes a binary item. For a longer scale, give thresholds."
        )
    rows = zip(*(_numbers(table, name) for name in columns or ["location"]), strict=True)
    # An item with fewer categories leaves its last cells empty.
    return [list(row[: max(np.flatnonzero(~np.isnan(row)), default=0) + 1]) for row in rows]


def _long_deltas(table: Table, names: list[str]) -> list[list[float]]:
    for name in ("k", "delta"):
        table.position(name, "the thresholds")
    by_item: dict[str, list[tuple[float, float]]] = {name: [] for name in names}
    for item, k, delta in zip(
        _labels(table, "item"), _numbers(table, "k"), _numbers(table, "delta"), strict=True
    ):
        by_item.get(item, []).append((k, delta))
    ordered = {item: sorted(rows) for item, rows in by_item.items()}
    if bad := [
        item for item, rows in ordered.items() if [k for k, _ in rows] != [*range(1, len(rows) + 1)]
    ]:
        raise InputError(
            f"The thresholds of {quoted(bad)} must be numbered k = 1, 2, ... once each."
        )
    return [[delta for _, delta in ordered[name]] for name in names]

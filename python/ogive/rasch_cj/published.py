"""Thresholds that are already known: as anchors, or as a bank."""

from typing import Any

from ogive import _core
from ogive.bank import Bank, bank_with_codes
from ogive.data.labels import Categories, MissingCodes, labels_by_item
from ogive.data.tables import Table
from ogive.options import number
from ogive.rasch_cj.columns import numbers, texts, with_names

_TAU_COLUMNS = ("tau", "threshold", "location")


def anchors_from_table(table: Table, test: str | None = None) -> list[Any]:
    """From the columns `item`, `k` and `tau` (or `threshold`, or `location`), and any `test`.

    Without `k`, each item has a single threshold.
    """
    what, table = "thresholds", with_names(table, ("item", "k", "tau"))
    items = texts(table.columns[table.position("item", f"the {what}")])
    name = next((name for name in _TAU_COLUMNS if table.find(name) is not None), "tau")
    tau = numbers(table, table.position(name, f"the {what}"), what)
    k = [1] * len(items) if (at := table.find("k")) is None else numbers(table, at, what)
    tests = [] if (at := table.find("test")) is None else texts(table.columns[at])
    anchors: list[Any] = _core.rasch_cj.anchors_from_table(
        items, k, tau, tests if test is None else [test] * len(items)
    )
    return anchors


def bank_from_table(
    table: Table,
    *,
    person_mean: float = 0,
    person_sd: float = 1,
    categories: Categories | None = None,
    na_codes: object = None,
) -> Bank:
    """From a row per threshold, as in `fit.anchors`.

    Answers are scores from 0, unless `categories` lists them. The person distribution is for EAP.
    """
    core = _core.rasch_cj.make_bank(
        anchors_from_table(table),
        number("person_mean", person_mean),
        number("person_sd", person_sd),
    )
    labels = labels_by_item(categories, core.item_names, 0)
    return bank_with_codes(core, labels, MissingCodes.declared(na_codes))

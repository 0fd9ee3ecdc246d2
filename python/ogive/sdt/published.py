"""Banks from tables of item parameters, and back."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from ogive import _core
from ogive.arguments import is_blank, numbers_per_item
from ogive.bank import Bank, bank_with_codes
from ogive.data.labels import Labels, MissingCodes, labels_by_item
from ogive.data.tables import Table, label_text
from ogive.errors import InputError
from ogive.options import number
from ogive.sdt.choices import find_choices, options_per_item


def bank_from_table(
    table: Table,
    *,
    person_sd: float | None = None,
    person_mean: float = 0,
    groups: Mapping[Any, tuple[float, float]] | None = None,
    na_codes: object = None,
) -> Bank:
    """From columns `item`, `m` and `location`, and for raw choices `key` and perhaps `options`.

    Without a key, `categories` may hold each item's words for wrong and right.
    EAP needs `person_sd`, or `groups`: a mapping from name to mean and SD.
    """

    def column(name: str) -> list[Any]:
        return list(table.columns[table.position(name, "the item table")])

    names = ["" if pd.isna(name) else label_text(name) for name in column("item")]
    m = numbers_per_item("m", column("m"), names)
    locations = numbers_per_item("location", column("location"), names, required=False)
    keys = [None] * len(names) if table.find("key") is None else column("key")
    listed = None
    if table.find("options") is not None:
        listed = dict(zip(names, map(_as_list, column("options")), strict=True))
    choices = list(map(find_choices, names, m, keys, options_per_item(listed, names)))
    items = [
        _core.sdt.Item(name, own_m, location, own.key, own.options)
        for name, own_m, location, own in zip(names, m, locations, choices, strict=True)
    ]
    if person_sd is not None:
        if groups is not None:
            raise InputError("person_sd and groups both describe the persons. Give one of them.")
        groups = {"all": (person_mean, person_sd)}
    elif person_mean != 0:
        raise InputError("person_mean is part of a normal distribution. Give person_sd too.")
    if groups is not None and not (
        isinstance(groups, Mapping)
        and all(isinstance(own, tuple | list) and len(own) == 2 for own in groups.values())
    ):
        raise InputError("Give groups as a mapping from name to (mean, SD).")
    distributions = [
        _core.sdt.Group(
            label_text(name), number("The person mean", mean), number("The person SD", sd)
        )
        for name, (mean, sd) in (groups or {}).items()
    ]
    core = _core.sdt.make_bank(items, distributions)
    words = [None] * len(names) if table.find("categories") is None else column("categories")
    labels = [
        own.labels if is_blank(given) else _wrong_and_right(name, given)
        for name, own, given in zip(names, choices, words, strict=True)
    ]
    return bank_with_codes(core, labels, MissingCodes.declared(na_codes))


def _as_list(options: Any) -> Any:
    """A list that went through CSV comes back as its text."""
    if isinstance(options, str) and options.startswith("["):
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(options)
    return options


def _wrong_and_right(item: str, categories: Any) -> Labels:
    try:
        listed = json.loads(categories) if isinstance(categories, str) else categories
    except ValueError as error:
        raise InputError(
            f"""The categories of item '{item}' are not JSON. Write them as ["wrong", "right"]."""
        ) from error
    return labels_by_item({item: listed}, [item], 0)[0]


def bank_table(bank: Bank) -> pd.DataFrame:
    """A bank's items in the form that `Bank.from_table` takes. It includes any answer key."""
    rows = []
    for item, labels in zip(_core.sdt.items_of(bank._core), bank._core.labels(), strict=True):
        rows.append({"item": item.name, "m": int(item.m), "location": item.location})
        if item.key is not None:
            written = {code: text for text, code in labels.items()}
            rows[-1]["key"] = written.get(item.key, item.key)
            rows[-1]["options"] = [written.get(code, code) for code in item.options]
        elif labels:
            rows[-1]["categories"] = json.dumps(labels, ensure_ascii=False)  # text survives CSV
    return pd.DataFrame(rows)

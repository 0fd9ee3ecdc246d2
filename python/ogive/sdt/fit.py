"""From the arguments of `fit_sdt` to the core's calibration."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ogive import _core
from ogive.arguments import numbered_groups, numbers_per_item, per_item, per_person
from ogive.data.labels import Categories, MissingCodes, answer_key, labels_by_item
from ogive.data.long import LongResponses
from ogive.data.responses import ItemColumns, item_columns
from ogive.data.tables import TableLike, as_table
from ogive.errors import InputError
from ogive.options import one_of, thread_count
from ogive.sdt.anchors import Anchors, read_anchors
from ogive.sdt.choices import Choices, answers_seen, find_choices, options_per_item
from ogive.sdt.counts import core_trials
from ogive.sdt.result import SdtFit

METHODS = ("marginal", "approximate", "joint")


def fit_sdt(
    responses: TableLike,
    m: Any,
    *,
    key: Any = None,
    trials: Any = None,
    method: str = "marginal",
    anchors: Any = None,
    groups: Any = None,
    options: Any = None,
    id: object = None,
    items: Sequence[Any] | None = None,
    na_codes: object = None,
    categories: Categories | None = None,
    threads: int | None = None,
) -> SdtFit:
    """Calibrate forced-choice items in d′, and measure the persons who answered them.

    Args:
        responses: A row per person and a column per item, or `LongResponses`. Cells are 1 for
            right and 0 for wrong; with `key`, the choices; with `trials`, the numbers right.
        m: The number of alternatives: one value, a sequence, or a mapping by item.
        key: The right choice, in the same forms.
        trials: The number of trials, in the same forms or as a table like `responses`.
        method: "marginal" integrates over normal persons. "approximate" and "joint" are the
            methods of Bradley and Massof (2019).
        anchors: Fixed item locations, which set the origin: an earlier fit or bank, a mapping by
            item, or a table with `item` and `location`.
        groups: A column name, a value per person, or a mapping by identifier. Each group gets its
            own mean and SD; the first has mean 0 unless there are anchors.
        options: With `key`, the m choices: one list, or a list for each item. Default: 1 to m or
            the first m letters if the answers fit, else the m answers observed.
        id: The column that identifies persons, or a value per row.
        items: The item columns. Default: all others.
        na_codes: Answers that mean missing.
        categories: Without `key`, the words for wrong and right. With it, the same as `options`.
        threads: Default: OMP_NUM_THREADS, else all processors. Results do not depend on it.
    """
    core_method = getattr(_core.sdt.Method, one_of("method", method, METHODS))
    responses, groups = _take_group_column(responses, groups)
    columns = item_columns(responses, id=id, items=items)
    names = columns.items
    missing = MissingCodes.declared(na_codes)
    alternatives = numbers_per_item("m", m, names)
    fixed = read_anchors(anchors, names, alternatives)
    if key is None and trials is None and categories is None and _are_raw(columns, missing, fixed):
        key = {}
    if key is None:
        if options is not None:
            raise InputError("options describes raw choices. Give their key too.")
        anchored = fixed.choices if trials is None else [None] * len(names)
        choices = _scored_choices(names, categories, anchored)
    elif options is not None and categories is not None:
        raise InputError("With a key, options and categories mean the same. Give one of them.")
    else:
        declared = categories if options is None else options
        choices = _keyed_choices(columns, alternatives, key, declared, missing, fixed)

    labels = [own.labels for own in choices]
    core = _core.sdt.Fit(
        columns.to_core(labels, missing),
        [
            _core.sdt.Item(name, own_m, location, own.key, own.options)
            for name, own_m, location, own in zip(
                names, alternatives, fixed.locations, choices, strict=True
            )
        ],
        core_method,
        None if trials is None else core_trials(trials, columns, missing),
        *(
            (np.empty(0, np.int32), [])
            if groups is None
            else numbered_groups(per_person("groups", groups, columns.persons))
        ),
        items is not None,
        thread_count(threads),
    )
    notes = [*columns.notes, *fixed.notes]
    return SdtFit(core, method, columns.persons, labels, missing, notes, thread_count(threads))


def _take_group_column(responses: TableLike, groups: Any) -> tuple[TableLike, Any]:
    if not isinstance(groups, str):
        return responses, groups
    if isinstance(responses, LongResponses):
        raise InputError("With long responses, give groups as a mapping by identifier.")
    table = as_table(responses, "responses")
    at = table.position(groups, "groups")
    rest = replace(
        table,
        names=table.names[:at] + table.names[at + 1 :],
        columns=table.columns[:at] + table.columns[at + 1 :],
    )
    return rest, table.columns[at]


def _are_raw(columns: ItemColumns, missing: MissingCodes, fixed: Anchors) -> bool:
    """Whether the answers to anchors that bring a key are choices, rather than 0 and 1."""
    keyed = {k: own for k, own in enumerate(fixed.choices) if own and own.key is not None}
    if not keyed:
        return False
    seen = answers_seen(columns, missing, [""] * len(columns.items))
    if any(answer_key(answer) not in (0, 1) for k in keyed for answer in seen(k)):
        return True
    if all(set(own.options) == {0, 1} for own in keyed.values()) and any(
        own.key == 0 for own in keyed.values()
    ):
        raise InputError(
            "The anchors' options are 0 and 1, so the answers could be choices or scores. For "
            "choices give the key; for scores give the anchors as a table of items."
        )
    return False


def _scored_choices(
    names: list[str], categories: Categories | None, anchored: Sequence[Choices | None]
) -> list[Choices]:
    """Anchors bring their words for wrong and right, which counts do not use."""
    return [
        Choices(labels=labels or (earlier.labels if earlier and earlier.key is None else {}))
        for labels, earlier in zip(labels_by_item(categories, names, 0), anchored, strict=True)
    ]


def _keyed_choices(
    columns: ItemColumns,
    m: list[float],
    key: Any,
    options: Any,
    missing: MissingCodes,
    fixed: Anchors,
) -> list[Choices]:
    names = columns.items
    keys = per_item("key", key, names, required=False)
    earlier = [fixed.keyed(k, name, keys[k]) for k, name in enumerate(names)]
    per_item("key", [own or keys[k] for k, own in enumerate(earlier)], list(names))
    declared, seen = options_per_item(options, names), answers_seen(columns, missing, keys)
    return [
        earlier[k] or find_choices(name, m[k], keys[k], declared[k], partial(seen, k))
        for k, name in enumerate(names)
    ]

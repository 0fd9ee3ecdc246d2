"""The `responses`, `anchors` and `units` arguments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ogive import _core
from ogive.bank import Bank
from ogive.data.labels import Categories, Labels, Listed, MissingCodes, answer_key, labels_by_item
from ogive.data.long import LongResponses
from ogive.data.pairing import refuse_reordered
from ogive.data.responses import ItemColumns, Responses, item_columns
from ogive.data.tables import Table, TableLike, as_table, label_text
from ogive.errors import InputError, quoted
from ogive.fit import Fit
from ogive.rasch_cj.published import anchors_from_table


@dataclass
class Anchors:
    """Those from a bank also bring the way in which it reads answers."""

    core: list[Any] = field(default_factory=list)
    labels: dict[str, Labels] = field(default_factory=dict)
    missing: list[float | str] = field(default_factory=list)

    def add(self, source: object, test: str | None = None) -> "Anchors":
        if isinstance(source, Fit) and source.converged and not source.has_bank:
            source = getattr(source, "anchors", source)
        if isinstance(source, Fit):
            source = source.bank
        if isinstance(source, Bank):
            self.core += _core.rasch_cj.anchors_from_bank(source._core, test or "")
            self.labels |= zip(source.item_names, source._core.labels(), strict=True)
            self.missing += [*source._core.missing_codes, *source._core.missing_texts]
        elif test is None and (parts := _by_name(source)):
            for name, part in parts.items():
                self.add(part, name)
        elif source is not None:
            if not (anchors := anchors_from_table(_threshold_table(source), test)):
                raise InputError(
                    "The anchors have no rows. Give item, k and tau, or leave them out."
                )
            self.core += anchors
        return self

    def recoded(self, declared: dict[str, Labels]) -> dict[str, Labels]:
        """A list of categories takes the codes of the nearest anchor that has as many."""
        scales = {
            anchor.item: sorted({*anchor.used_codes, *self.labels.get(anchor.item, {}).values()})
            for anchor in self.core
        }
        pooled = sorted(set().union(*scales.values()))
        in_use = [scales[item] for item in declared if item in scales]
        by_size = {len(scale): scale for scale in reversed([*in_use, *scales.values(), pooled])}

        def coded(item: str, labels: Labels) -> Labels:
            if not pooled or not isinstance(labels, Listed):
                return labels
            if len(codes := scales.get(item, [])) != len(labels):
                codes = by_size.get(len(labels)) or [pooled[0] + k for k in range(len(labels))]
            return Listed(zip(labels, codes, strict=True))

        return {item: coded(item, labels) for item, labels in declared.items()}

    def reading(self, item: str, declared: Labels) -> Labels:
        """The declared categories, which may add to the anchor's but not contradict them."""
        own = self.labels.get(item, {})
        codes = {answer_key(label): code for label, code in own.items()}
        for label, code in declared.items():
            if (earlier := codes.get(answer_key(label), code)) != code:
                raise InputError(
                    f"categories gives '{label}' the code {code:g}, but the anchor of '{item}' was "
                    f"calibrated with {earlier:g}. Leave categories out, or map it likewise."
                )
        return declared or own


def _threshold_table(source: object) -> Table:
    """A table, or a mapping from each item to its threshold or its list of them."""
    if isinstance(source, Mapping | pd.Series):
        by_item = {label_text(item): own for item, own in source.items()}
        if "item" not in map(str.casefold, by_item):
            rows = [
                (item, k, tau)
                for item, own in by_item.items()
                for k, tau in enumerate(np.atleast_1d(own), 1)
            ]
            source = pd.DataFrame(rows, columns=["item", "k", "tau"])
    return as_table(source, "anchors")


def read_tests(
    responses: TableLike,
    id: object,
    items: Sequence[Any] | None,
    na_codes: object,
    categories: Categories | None,
    anchors: Anchors,
    threads: int,
) -> dict[str | None, Responses]:
    """The tests by name; a lone table has the name None."""
    if responses is None:
        return {}
    chosen: dict[str | None, ItemColumns]
    if (tables := _by_name(responses)) is None:
        chosen = {None: item_columns(responses, id=id, items=items)}
    else:
        chosen = dict(_named_tests(tables, id, items).items())
    names = list(dict.fromkeys(item for columns in chosen.values() for item in columns.items))
    own, known = MissingCodes.declared(na_codes), MissingCodes.declared(anchors.missing)
    missing = MissingCodes(tuple({*own.numbers, *known.numbers}), own.texts | known.texts)
    labels = labels_by_item(categories, names, first_code=int(0 in own.numbers))
    declared = anchors.recoded(dict(zip(names, labels, strict=True)))
    return {
        name: columns.checked(
            [anchors.reading(item, declared[item]) for item in columns.items],
            missing,
            threads,
        )
        for name, columns in chosen.items()
    }


def fixed_units(units: object) -> list[str]:
    """From a mapping of frames to 1, or just their names."""
    if units is None:
        return []
    if isinstance(units, Mapping):
        for frame, unit in units.items():
            if unit is not None and not (isinstance(unit, Real) and unit == 1):
                raise InputError(f"units gives '{frame}' the unit {unit!r}. Only 1 can be fixed.")
        return [label_text(frame) for frame, unit in units.items() if unit is not None]
    if not isinstance(units, Iterable):
        raise InputError(f"units is {units!r}. Give the frames to fix, as {{'comparisons': 1}}.")
    return [label_text(frame) for frame in ([units] if isinstance(units, str) else units)]


def _by_name(data: object) -> dict[str, Any] | None:
    """A mapping of tables, as opposed to one table given as a mapping of columns."""

    def is_table(value: Any) -> bool:
        if isinstance(value, LongResponses | Mapping | Bank | Fit) or hasattr(value, "columns"):
            return True
        if isinstance(value, list | tuple):
            return bool(value) and np.ndim(value[0]) > 0
        return bool(getattr(value, "ndim", 0) == 2)

    if not isinstance(data, Mapping) or not any(map(is_table, data.values())):
        return None
    tables = {label_text(name): table for name, table in data.items()}
    if len(tables) < len(data) or "" in tables:
        raise InputError(f"The tests are named {quoted(data)}. Give each its own name.")
    return tables


def _named_tests(
    tables: dict[str, Any], id: Any, items: Sequence[Any] | None
) -> dict[str, ItemColumns]:
    """Each test keeps those of the `items` that it has. `id` may also be given test by test."""
    if isinstance(items, str):
        raise InputError(f"items is {items!r}. Give a list of column names.")
    refuse_reordered(id, *tables.values())
    chosen, found, first = {}, set(), 0
    for name, data in tables.items():
        what = f"the test '{name}'"
        is_long = isinstance(data, LongResponses)
        table = data if is_long else as_table(data, what)
        rows = len(data.persons if is_long else table.index)
        own_items = items
        if items is not None:
            has = (
                data.items.__contains__
                if is_long
                else lambda item, t=table: t.find(item) is not None
            )
            own_items = [item for item in map(label_text, items) if has(item)]
            found.update(own_items)
        if isinstance(id, Mapping):
            own_id = id.get(name)
        else:
            own_id = id if np.ndim(id) == 0 else np.asarray(id, object)[first : first + rows]
        chosen[name] = item_columns(table, id=own_id, items=own_items, what=what)
        first += rows
    if not isinstance(id, Mapping) and np.ndim(id) > 0 and len(id) != first:
        raise InputError(f"id has {len(id)} values for {first} rows. Give one per row.")
    if items is not None and (absent := [item for item in items if label_text(item) not in found]):
        raise InputError(f"items names {quoted(absent)}, which no test has. Correct the names.")
    return chosen

"""Item locations fixed by an earlier calibration."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ogive import _core
from ogive.arguments import look_up, numbers_per_item
from ogive.bank import Bank
from ogive.data.labels import answer_key
from ogive.data.tables import as_table, label_text
from ogive.errors import InputError, quoted
from ogive.fit import Fit
from ogive.sdt.choices import Choices


@dataclass(frozen=True)
class Anchors:
    """An entry per item of the new fit."""

    locations: list[float]  # NaN for a free item
    choices: list[Choices | None]  # from a bank
    notes: list[tuple[str, bool]]

    def keyed(self, position: int, item: str, key: object) -> Choices | None:
        """The bank's reading of a keyed item, which `key` may repeat but not contradict."""
        own = self.choices[position]
        if own is None or own.key is None:
            return None
        code = {answer_key(text): code for text, code in own.labels.items()}.get(answer_key(key))
        if key is not None and own.key not in (code, answer_key(key)):
            raise InputError(
                f"The key '{label_text(key)}' of item '{item}' is not the key that its anchor was "
                "calibrated with. Use that key, or calibrate the item afresh."
            )
        return own


def read_anchors(anchors: Any, items: Sequence[str], m: Sequence[float]) -> Anchors:
    """From a fit, a bank, a mapping by item, or a table with `item` and `location`."""
    choices: list[Choices | None] = [None] * len(items)
    if anchors is None:
        return Anchors([math.nan] * len(items), choices, [])
    is_mapping = isinstance(anchors, Mapping | pd.Series)
    earlier_m = {}
    if isinstance(anchors, Fit | Bank):
        core = (anchors.bank if isinstance(anchors, Fit) else anchors)._core
        earlier, labels = _core.sdt.items_of(core), core.labels()
        anchors = {item.name: item.location for item in earlier}
        earlier_m = {item.name: item.m for item in earlier}
        readings = {
            item.name: Choices(item.key, item.options, labels[k])
            for k, item in enumerate(earlier)
            if not math.isnan(item.location)
        }
        choices = look_up("anchors", readings, items)
    elif not is_mapping:
        if not hasattr(anchors, "columns"):
            raise InputError(
                f"anchors is {anchors!r:.60}. Give a fit, a bank, a mapping from item to location, "
                "or a table with the columns item and location."
            )
        table = as_table(anchors, "anchors")
        names = list(table.columns[table.position("item", "anchors")])
        anchors = pd.Series(list(table.columns[table.position("location", "anchors")]), names)
        if (column := table.find("m")) is not None:
            earlier_m = dict(zip(names, table.columns[column], strict=True))

    found = look_up("anchors", anchors, items)
    locations = numbers_per_item("anchor", found, list(items), required=False)
    if all(map(math.isnan, locations)):
        raise InputError(
            f"The anchors {quoted(anchors.keys())} give no location for any of the items "
            f"{quoted(items)}. Use the same item names in both."
        )
    before = numbers_per_item("m", earlier_m, items, required=False)
    for item, location, now, then in zip(items, locations, m, before, strict=True):
        if not math.isnan(location + then) and now != then:
            raise InputError(f"Item '{item}' has m = {now:g}, but {then:g} in anchors. Correct m.")
    known = {item.casefold() for item in items}
    unused = [name for name, _ in anchors.items() if label_text(name).casefold() not in known]
    # An earlier fit often has more items; a name in a mapping is more likely mistyped.
    notes = [
        (f"These anchors are not among the items and were not used: {quoted(unused)}.", is_mapping)
    ]
    return Anchors(locations, choices, notes if unused else [])

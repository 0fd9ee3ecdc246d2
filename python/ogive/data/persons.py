"""Who the rows of a response table are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ogive.data.tables import Table, as_series, is_count, label_text
from ogive.errors import InputError

# What R's row names become under pandas, Polars and a plain reader.
_UNNAMED = ("", "Unnamed: 0")
# In lower case and in order of preference. The second is Qualtrics's.
EVIDENT_NAMES = ("id", "responseid")


@dataclass(frozen=True)
class Persons:
    index: pd.Index
    identifiers: "pd.Series[Any] | None" = None
    is_indexed: bool = False  # as in Table

    def __len__(self) -> int:
        return len(self.index)

    def labels(self) -> Any:
        """The identifiers, else the frame's row labels, else P1, P2, ..."""
        if self.identifiers is not None:
            return self.identifiers.array
        if self.has_labels:
            return self.index.to_flat_index().array
        return [f"P{row}" for row in range(1, len(self) + 1)]

    @property
    def has_labels(self) -> bool:
        return self.identifiers is not None or not is_count(self.index)

    @property
    def has_integer_labels(self) -> bool:
        return self.has_labels and self.labels().dtype.kind in "iu"

    @staticmethod
    def joined(parts: Sequence["Persons"]) -> "Persons":
        """The rows of several tables, one after another."""
        if len(parts) == 1:
            return parts[0]
        known = [part.identifiers for part in parts if part.identifiers is not None]
        identifiers = pd.concat(known) if len(known) == len(parts) else None
        if not all(part.is_indexed for part in parts):
            return Persons(pd.RangeIndex(sum(map(len, parts))), identifiers)
        return Persons(parts[0].index.append([part.index for part in parts[1:]]), identifiers, True)

    def label(self, row: int) -> str:
        """For messages, where there are labels."""
        if self.identifiers is not None:
            return f"{self.identifiers.name} '{self.identifiers.iloc[row]}'"
        return f"labelled '{self.index[row]}'"

    def describe(self, row: int) -> str:
        return f"row {row + 1}" + (f" ({self.label(row)})" if self.has_labels else "")

    def table(self, columns: dict[str, Any]) -> pd.DataFrame:
        """A result table that starts with the `person` column and aligns with the input."""
        return pd.DataFrame({"person": self.labels(), **columns}, index=self.index)


def text_index(labels: Iterable[object]) -> pd.Index:
    """Labels are compared as text, since files give as text what frames hold as numbers."""
    return pd.Index(list(map(label_text, labels)), dtype=object)


def identify(table: Table, id: object, items: set[int]) -> tuple[Persons, list[int], list[str]]:
    """The persons, the positions of the columns that identify them, and notes.

    `id` is a column name, a value per row, or None to look for an evident identifier among the
    columns that are not in `items`.
    """
    row_names = [0] if table.names and table.names[0] in _UNNAMED and 0 not in items else []
    folded = [name.casefold() for name in table.names]
    evident = [folded.index(name) for name in EVIDENT_NAMES if name in folded]
    evident = [k for k in evident if k not in items]
    if id is not None and np.ndim(id) > 0:  # type: ignore[arg-type]
        values = as_series(id).rename("id").copy()
        if len(values) != len(table.index):
            raise InputError(
                f"id has {len(values)} values for {len(table.index)} rows. Give one per row."
            )
        return Persons(table.index, values, table.is_indexed), evident + row_names, []

    if id is None and table.identifier in table.names:
        id = None if table.find(table.identifier) in items else table.identifier
    found = evident if id is None else [table.position(id, "id")]
    used = found + evident + row_names
    if not used:
        return Persons(table.index, None, table.is_indexed), [], []
    name = table.names[used[0]] if found else "id"
    which = f"Column '{name}'" if found else "The unnamed first column"
    identifiers = as_series(table.columns[used[0]]).rename(name).copy()
    persons = Persons(table.index, identifiers, table.is_indexed)
    return persons, used, [f"{which} was taken as the identifier."] if id is None else []

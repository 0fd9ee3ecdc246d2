"""Who the rows of a response table are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ogive.data.tables import Table, as_series
from ogive.errors import InputError

# What R's row names become under pandas, Polars and a plain reader.
_UNNAMED = ("", "Unnamed: 0")
# In lower case and in order of preference. The second is Qualtrics's.
EVIDENT_NAMES = ("id", "responseid")


@dataclass(frozen=True)
class Persons:
    index: pd.Index
    identifiers: "pd.Series[Any] | None" = None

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
        return self.identifiers is not None or not self.index.equals(pd.RangeIndex(len(self)))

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
        return Persons(table.index, values), evident + row_names, []

    found = evident if id is None else [table.position(id, "id")]
    used = found + evident + row_names
    if not used:
        return Persons(table.index), [], []
    name = table.names[used[0]] if found else "id"
    which = f"Column '{name}'" if found else "The unnamed first column"
    persons = Persons(table.index, as_series(table.columns[used[0]]).rename(name).copy())
    return persons, used, [f"{which} was taken as the identifier."] if id is None else []

"""What every format is opened as: column names, then batches of rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypedDict

import pyarrow as pa

from ogive.data.labels import folded
from ogive.errors import InputError, quoted


class ReadOptions(TypedDict, total=False):
    """Overrides for what the readers otherwise work out from the file."""

    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: int | None
    sheet: str | None
    case_sensitive: bool


@dataclass(frozen=True)
class Batch:
    table: Any  # an Arrow table
    progress: float = 1.0  # the share of the file read so far
    line: Callable[[int], int] | None = None  # a row's line in the file, worked out on demand


@dataclass
class Sheet:
    file: str
    form: str  # how the file is being read, in words
    names: list[str]
    batches: Callable[[], Iterable[Batch]]  # at least one, from the first row at each call
    typed: bool = False  # the format has types and nulls, so its cells need no interpretation
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    metadata: list[str] = field(default_factory=list)  # columns known not to be items
    row_names_at: int | None = None  # the column of R's row names, or of a pandas index
    unreadable: dict[str, str] = field(default_factory=dict)  # why a column is refused, if used

    def find(self, *candidates: object) -> str | None:
        """The first of these columns that exists, whatever its case, spaces or underscores."""
        for candidate in map(str, candidates):
            if candidate in self.names:
                return candidate
            loose = [name for name in self.names if _loosely(name) == _loosely(candidate)]
            if len(loose) > 1:
                self.refuse(f"the columns {quoted(loose)} could each be '{candidate}'. Rename one.")
            if loose:
                return loose[0]
        return None

    def require(self, role: str, *candidates: object) -> str:
        if (name := self.find(*candidates)) is None:
            self.refuse(
                f"there is no column '{candidates[0]}'. The columns are {quoted(self.names, 12)}. "
                f"Name the right one with {role}."
            )
        return name

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"In {self.file}, {problem}")

    def all_notes(self) -> list[str]:
        return [f"{self.file} was read as {self.form}.", *dict.fromkeys(self.notes)]

    def note_ignored(self, used: Iterable[str | None]) -> None:
        kept = set(used)
        if ignored := [name for name in self.names if name and name not in kept]:
            self.notes.append(f"In {self.file}, the columns {quoted(ignored)} were not used.")


def _loosely(name: str) -> str:
    return folded(name).replace(" ", "").replace("_", "")


def text_table(rows: list[list[str]], width: int) -> Any:
    """From rows of exactly `width` cells."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(k): pa.array(cells, pa.string()) for k, cells in enumerate(columns)})

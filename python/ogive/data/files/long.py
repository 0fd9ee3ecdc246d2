"""Files with a row per answer, whole or a few persons at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ogive.data.files.cells import Cells, check_labels, loose_label
from ogive.data.files.rows import as_frame, data_batches, read_frame
from ogive.data.files.sheet import ReadOptions, Sheet
from ogive.data.long import LongResponses, long_part
from ogive.data.tables import as_table, distinct_values, label_text


class LongSheet:
    def __init__(self, sheet: Sheet, columns: list[str], options: ReadOptions) -> None:
        """`columns` are those of the persons, the items and the answers."""
        self._sheet = sheet
        self._columns = columns
        self._labels = set(columns[:2])
        self._decimal = options.get("decimal")
        self._case_sensitive = options.get("case_sensitive")

    def whole(self) -> LongResponses:
        return self._responses(read_frame(self._sheet, self._columns, self._labels, self._decimal))

    def parts(self) -> Iterator[tuple[LongResponses, float]]:
        """Each with the share of the file done. There is one if a person's rows are scattered."""
        if (items := self._items_if_grouped()) is None:
            yield self.whole(), 1.0
            return
        cells = Cells(self._sheet, self._decimal)
        held: list[Any] = []  # the rows of the last person, who may go on in the next batch
        done = 0
        for batch in data_batches(self._sheet, self._columns, keep_empty_rows=False):
            table = pa.concat_tables([*held, batch.table])
            frame = as_frame(table, cells, self._labels)
            person_of, _ = distinct_values(frame[self._columns[0]])
            if end := int(np.count_nonzero(person_of != person_of[-1:])):
                yield self._responses(frame[:end], items, done), batch.progress
            held, done = [table.slice(end)], done + end
        yield self._responses(as_frame(held[0], cells, self._labels), items, done), 1.0

    def _responses(
        self, frame: pd.DataFrame, all_items: Sequence[str] = (), rows_before: int = 0
    ) -> LongResponses:
        long = long_part(as_table(frame, self._sheet.file), range(3), all_items, rows_before)
        for labels in (long.items, long.persons.tolist()):
            check_labels(self._sheet, labels, self._case_sensitive)
        return replace(long, notes=tuple(self._sheet.all_notes()))

    def _items_if_grouped(self) -> list[str] | None:
        """A first pass, which keeps eight bytes a person. Every part lists all the items, since
        they decide which of a bank's tests applies.
        """
        cells = Cells(self._sheet, self._decimal)
        items: dict[str, None] = {}
        hashes, last = [], None
        for batch in data_batches(self._sheet, self._columns[:2], keep_empty_rows=False):
            frame = as_frame(batch.table, cells, self._labels)
            person_of, persons = distinct_values(frame[self._columns[0]])
            if (np.diff(person_of, prepend=0) < 0).any():
                return None
            items |= dict.fromkeys(map(label_text, distinct_values(frame[self._columns[1]])[1]))
            names = map(label_text, persons[1:] if persons[:1] == last else persons)
            keys = names if self._case_sensitive else map(loose_label, names)
            hashes.append(np.fromiter(map(hash, keys), np.int64))
            last = persons[-1:] or last
        seen = np.sort(np.concatenate(hashes))
        return None if len(hashes) == 1 or (seen[1:] == seen[:-1]).any() else list(items)

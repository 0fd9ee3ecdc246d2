"""From a request's bytes to a reply's, with no web framework, so that any process can do it."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa

from ogive import _core
from ogive.bank import Bank
from ogive.data.files.decoding import count_character
from ogive.data.files.failures import refusing_damage
from ogive.data.files.formats import check_options
from ogive.data.files.output import as_arrow, write_csv
from ogive.data.files.responses import Roles
from ogive.data.files.text import open_text
from ogive.data.files.typed import open_arrow
from ogive.data.labels import UNREADABLE, code_answers
from ogive.errors import InputError
from ogive.scores import Findings, status_column
from ogive.server.fields import answers_of, parse_object, persons_of, take_options
from ogive.streaming import score_sheet

JSON, CSV, ARROW = "application/json", "text/csv", "application/vnd.apache.arrow.stream"
# Sparse JSON can describe a table far larger than itself.
MOST_CELLS = 100_000_000
# A reply is built whole, and a person's scores may be far larger than their answers.
MOST_ROWS = 5_000_000

_MOST_UNKNOWN_NAMES = 1000
_JSON_ROWS = 20_000
_NUMBER_TYPES = frozenset({int, float, type(None)})
_STATUS_NAMES = tuple(_core.STATUS_NAMES)


@dataclass(frozen=True)
class BatchRequest:
    body: bytes
    sent: str  # JSON, CSV or ARROW
    wanted: str
    query: dict[str, str]


@dataclass(frozen=True)
class BatchReply:
    body: bytes
    warnings: list[str]


class Scorer:
    """A bank that scores requests. Plain answers skip the data frame, which costs a millisecond."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self._names = bank.item_names
        self._known = frozenset(self._names)
        self._has_labels = any(bank._text_labels.values())
        self._code = lru_cache(maxsize=1 << 16, typed=True)(self._uncached_code)

    def single(self, body: bytes, query: Mapping[str, str]) -> bytes | Callable[[], bytes]:
        """The reply; or, if it needs a data frame, a function to call outside the event loop."""
        person = parse_object(body)
        options = take_options(person, query)
        answers = answers_of(person, "", self._names)
        row = self._plain_row(answers, options.get("scored", False))
        reply = {"id": person["id"]} if "id" in person else {}
        if row is None:
            return partial(self._single_by_table, reply, answers, options)
        scores = self.bank.score_array(np.array([row], np.float64), **options)
        for name, values in zip(scores._fields, scores, strict=True):
            reply[name] = values.item()
        reply["status"] = _STATUS_NAMES[reply["status"]]
        if reply["n_ignored"]:
            return partial(self._single_by_table, reply, answers, options)  # for its warning
        return orjson.dumps(reply)

    def _single_by_table(
        self, reply: dict[str, Any], answers: dict[str, Any], options: dict[str, Any]
    ) -> bytes:
        findings = Findings()
        reply |= _records(self._score_any([answers], options, findings))[0]
        warnings = findings.warnings()
        return orjson.dumps(reply | {"warnings": warnings} if warnings else reply)

    def batch(self, request: BatchRequest) -> BatchReply:
        findings = Findings()
        score = self._score_json if request.sent == JSON else self._score_table
        scores, warnings = score(request, findings), findings.warnings()
        return BatchReply(_encoded(scores, warnings, request.wanted), warnings)

    def _score_table(self, request: BatchRequest, findings: Findings) -> pd.DataFrame:
        query = dict(request.query)
        ignore = query.pop("ignore", "")
        roles = Roles(id=query.pop("id", None), ignore=ignore.split(",") if ignore else ())
        reading: Any = {
            name: query.pop(name, None) for name in ("encoding", "separator", "decimal")
        }
        check_options(reading)
        options = take_options({}, query)
        if request.body.startswith(b"\x1f\x8b"):
            raise InputError("The body is compressed. Send it as it is.")
        with refusing_damage("the body"):
            if request.sent == CSV:
                sheet = open_text("the body", io.BytesIO(request.body), reading)
                rows = max(count_character(request.body, end) for end in "\r\n") - 1
            else:
                sheet = open_arrow("the body", request.body, MOST_CELLS)
                rows = sum(len(batch.table) for batch in sheet.batches())
            _refuse_size(rows, 0)
            parts = score_sheet(self.bank, sheet, roles, reading, findings, **options)
            return pd.concat([scores for scores, _ in parts], ignore_index=True)

    def _score_json(self, request: BatchRequest, findings: Findings) -> pd.DataFrame:
        body = parse_object(request.body)
        options = take_options(body, request.query)
        persons = persons_of(body)
        _refuse_size(len(persons), len(self._names))
        answers = [
            answers_of(person, f"persons[{k}].", self._names) for k, person in enumerate(persons)
        ]
        rows = [self._plain_row(own, options.get("scored", False)) for own in answers]
        if None in rows:
            scores = self._score_any(answers, options, findings)
        else:
            matrix = np.array(rows, np.float64).reshape(len(rows), len(self._names))
            columns = self.bank.score_array(matrix, **options)._asdict()
            columns["status"] = status_column(columns["status"])
            findings.add([], columns)
            scores = pd.DataFrame(columns)
        if any("id" in person for person in persons):
            scores.insert(
                0, "id", pd.Series([person.get("id") for person in persons], dtype=object)
            )
        return scores

    def _plain_row(self, answers: dict[str, Any], scored: bool) -> list[Any] | None:
        """The row for `score_array`, if the bank knows every name as spelled, and every answer."""
        if not self._known.issuperset(answers):
            return None
        row = list(map(answers.get, self._names))
        if (scored or not self._has_labels) and _NUMBER_TYPES.issuperset(map(type, row)):
            return row
        try:
            row = list(map(self._code, self._names, row, repeat(scored)))
        except TypeError:  # a list or an object, which cannot be looked up
            return None
        return None if UNREADABLE in row else row

    def _uncached_code(self, item: str, answer: object, scored: bool) -> float:
        if answer is None:
            return np.nan
        labels = {} if scored else self.bank._text_labels[item]
        missing = self.bank._missing_codes(None, scored)
        code = code_answers([answer], labels, missing)[0]
        return UNREADABLE if missing.is_doubtful(answer, code) else code  # the table's way warns

    def _score_any(
        self, answers: list[dict[str, Any]], options: dict[str, Any], findings: Findings
    ) -> pd.DataFrame:
        names: dict[str, None] = {}
        for own in answers:
            for name, answer in own.items():
                if isinstance(answer, list | dict):
                    raise InputError(f"In 'responses', give '{name[:80]}' a number, text or null.")
                names[name] = None
        if len(names) > len(self._names) + _MOST_UNKNOWN_NAMES:
            raise InputError(f"'responses' has {len(names):,} names. Send only the bank's items.")
        _refuse_size(len(answers), len(names))
        table = pd.DataFrame(answers, columns=list(names), dtype=object)
        scores = self.bank._score_table(table, findings, **options)
        return scores[list(self.bank._scores._fields)]


def _refuse_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"The batch has over {MOST_ROWS:,} rows, the limit. Send it in parts.")
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"'persons' has {rows:,} rows of {columns:,} items, over the limit of "
            f"{MOST_CELLS:,} cells. Send it in parts."
        )


def _encoded(scores: pd.DataFrame, warnings: list[str], form: str) -> bytes:
    reply = io.BytesIO()
    if form == JSON:
        # As Python objects, rows take ten times the room of their text.
        parts = (scores[first : first + _JSON_ROWS] for first in range(0, len(scores), _JSON_ROWS))
        rows = b",".join(orjson.dumps(_records(part), default=str)[1:-1] for part in parts)
        return b'{"scores":[%b],"warnings":%b}' % (rows, orjson.dumps(warnings))
    if form == CSV:
        write_csv(scores, reply)
    else:
        table = as_arrow(scores)
        with pa.ipc.new_stream(reply, table.schema) as writer:
            writer.write_table(table)
    return reply.getvalue()


def _records(scores: pd.DataFrame) -> list[dict[str, Any]]:
    names = list(map(str, scores.columns))
    columns = [own.astype(object).where(own.notna(), None).tolist() for _, own in scores.items()]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

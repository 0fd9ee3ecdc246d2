"""From a request's bytes to a reply's, with no web framework, so that any process can do it."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa

from ogive import _core
from ogive.bank import Bank, Findings, status_column
from ogive.data.files.formats import check_options, open_arrow, refusing_damage
from ogive.data.files.output import as_arrow, write_csv
from ogive.data.files.responses import Roles
from ogive.data.files.text import open_text
from ogive.errors import InputError, quoted
from ogive.streaming import score_sheet

JSON, CSV, ARROW = "application/json", "text/csv", "application/vnd.apache.arrow.stream"
# Sparse JSON can describe a table far larger than itself.
MOST_CELLS = 100_000_000

_OPTIONS = {"estimator": str, "test": str, "group": str, "scored": bool, "on_invalid": str}
_PERSON_FIELDS = frozenset({"id", "responses"})
_NUMBER_TYPES = frozenset({int, float, type(None)})
_STATUS_NAMES = tuple(_core.STATUS_NAMES)


@dataclass(frozen=True)
class BatchRequest:
    body: bytes
    sent: str  # JSON, CSV or ARROW
    wanted: str
    query: dict[str, str]


class Scorer:
    """A bank that scores requests. Plain answers skip the data frame, which costs a millisecond."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self._names = bank.item_names
        self._known = frozenset(self._names)
        by_name = bank._text_labels
        self._labels = [(k, by_name[name]) for k, name in enumerate(self._names) if by_name[name]]

    def single(self, body: bytes, query: Mapping[str, str]) -> bytes:
        person = _parsed(body)
        options = _options(person, query)
        answers = self._answers(person, "")
        row = self._plain_row(answers, options.get("scored", False))
        reply = {"id": person["id"]} if "id" in person else {}
        if row is None:
            findings = Findings()
            reply |= _records(self._score_any([answers], options, findings))[0]
            warnings = findings.warnings()
            return orjson.dumps(reply | {"warnings": warnings} if warnings else reply)
        scores = self.bank.score_array(np.array([row], np.float64), **options)
        for name, values in zip(scores._fields, scores, strict=True):
            reply[name] = values.item()
        reply["status"] = _STATUS_NAMES[reply["status"]]
        return orjson.dumps(reply)

    def batch(self, request: BatchRequest) -> bytes:
        findings = Findings()
        score = self._score_json if request.sent == JSON else self._score_table
        scores = score(request, findings)
        if request.wanted == JSON:
            return orjson.dumps(
                {"scores": _records(scores), "warnings": findings.warnings()}, default=str
            )
        reply = io.BytesIO()
        if request.wanted == CSV:
            write_csv(scores, reply)
        else:
            table = as_arrow(scores)
            with pa.ipc.new_stream(reply, table.schema) as writer:
                writer.write_table(table)
        return reply.getvalue()

    def _score_table(self, request: BatchRequest, findings: Findings) -> pd.DataFrame:
        query = dict(request.query)
        roles = Roles(id=query.pop("id", None))
        reading: Any = {
            name: query.pop(name, None) for name in ("encoding", "separator", "decimal")
        }
        check_options(reading)
        options = _options({}, query)
        if request.body.startswith(b"\x1f\x8b"):
            raise InputError("The body is compressed. Send it as it is.")
        with refusing_damage("the body"):
            sheet = (
                open_text("the body", io.BytesIO(request.body), reading)
                if request.sent == CSV
                else open_arrow("the body", request.body, MOST_CELLS)
            )
            parts = score_sheet(self.bank, sheet, roles, reading, findings, **options)
            return pd.concat([scores for scores, _ in parts], ignore_index=True)

    def _score_json(self, request: BatchRequest, findings: Findings) -> pd.DataFrame:
        body = _parsed(request.body)
        options = _options(body, request.query)
        persons = body.pop("persons", None)
        if not isinstance(persons, list):
            raise InputError("The field 'persons' must be a list of {id, responses} objects.")
        _refuse_fields(body.keys(), "", ["persons", *_OPTIONS])
        _refuse_size(len(persons), len(self._names))
        answers = [self._answers(person, f"persons[{k}].") for k, person in enumerate(persons)]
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

    def _answers(self, person: Any, path: str) -> dict[str, Any]:
        if type(person) is not dict:
            raise InputError(f"The field '{path[:-1]}' must be an object with 'responses'.")
        if not person.keys() <= _PERSON_FIELDS:
            _refuse_fields(
                person.keys() - _PERSON_FIELDS,
                path,
                ["id", "responses", *([] if path else _OPTIONS)],
            )
        if type(id := person.get("id", "")) is not str and not (
            id is None or (type(id) is int and id < 2**63)
        ):
            raise InputError(f"The field '{path}id' must be text or a whole number.")
        answers = person.get("responses")
        if type(answers) is dict:
            return answers
        if type(answers) is list and len(answers) == len(self._names):
            return dict(zip(self._names, answers, strict=True))
        raise InputError(
            f"The field '{path}responses' must map item names to answers, or list "
            f"{len(self._names)} answers in the bank's order, with null where missing."
        )

    def _plain_row(self, answers: dict[str, Any], scored: bool) -> list[Any] | None:
        """The row for `score_array`, if names and labels are spelled exactly as in the bank."""
        if not self._known.issuperset(answers):
            return None
        row = list(map(answers.get, self._names))
        for item, labels in () if scored else self._labels:
            if (answer := row[item]) is not None:
                row[item] = labels.get(answer, "") if type(answer) is str else ""
        return row if _NUMBER_TYPES.issuperset(map(type, row)) else None

    def _score_any(
        self, answers: list[dict[str, Any]], options: dict[str, Any], findings: Findings
    ) -> pd.DataFrame:
        names: dict[str, None] = {}
        for own in answers:
            for name, answer in own.items():
                if isinstance(answer, list | dict):
                    raise InputError(f"In 'responses', give '{name[:80]}' a number, text or null.")
                names[name] = None
        _refuse_size(len(answers), len(names))
        table = pd.DataFrame(answers, columns=list(names), dtype=object)
        scores = self.bank._score_table(table, findings, **options)
        return scores[list(self.bank._scores._fields)]


def score_batch(bank: str, request: BatchRequest) -> bytes:
    """For a helper process, which is sent the bank as JSON."""
    return _scorer(bank).batch(request)


@lru_cache(maxsize=64)
def _scorer(bank: str) -> Scorer:
    return Scorer(Bank.from_json(bank))


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        parsed = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from error
    if type(parsed) is not dict:
        raise InputError("The body must be a JSON object, with 'responses' or 'persons'.")
    return parsed


def _options(body: dict[str, Any], query: Mapping[str, str]) -> dict[str, Any]:
    """Takes the options out of the body. Those in the query count where the body has none."""
    options: dict[str, Any] = {}
    if query:
        _refuse_fields(query.keys() - _OPTIONS.keys(), "", list(_OPTIONS))
        options.update(query)
        if "scored" in query:
            options["scored"] = {"true": True, "false": False}.get(query["scored"].lower(), "")
    for name in _OPTIONS.keys() & body.keys():
        if (value := body.pop(name)) is not None:
            options[name] = value
    for name, value in options.items():
        if type(value) is not _OPTIONS[name]:
            kind = "true or false" if name == "scored" else "text"
            raise InputError(f"The field '{name}' must be {kind}.")
    return options


def _refuse_fields(unknown: Any, path: str, known: list[str]) -> None:
    if unknown:
        raise InputError(f"The field '{path}{min(unknown)[:80]}' is unknown. Use {quoted(known)}.")


def _refuse_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"'persons' has {rows:,} rows of {columns:,} items, over the limit of "
            f"{MOST_CELLS:,} cells. Send it in parts."
        )


def _records(scores: pd.DataFrame) -> list[dict[str, Any]]:
    names = list(map(str, scores.columns))
    columns = [own.astype(object).where(own.notna(), None).tolist() for _, own in scores.items()]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

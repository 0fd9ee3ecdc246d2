"""The fields of a JSON request. Each refusal names its field."""

from collections.abc import Mapping
from typing import Any

import orjson

from ogive.errors import InputError, quoted

_OPTIONS = {"estimator": str, "test": str, "group": str, "scored": bool, "on_invalid": str}
_PERSON_FIELDS = frozenset({"id", "responses"})


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from error
    if type(parsed) is not dict:
        raise InputError("The body must be a JSON object, with 'responses' or 'persons'.")
    return parsed


def take_options(body: dict[str, Any], query: Mapping[str, str]) -> dict[str, Any]:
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


def answers_of(person: Any, path: str, items: tuple[str, ...]) -> dict[str, Any]:
    """`path` leads to the person in the body, for messages."""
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
    if type(answers) is list and len(answers) == len(items):
        return dict(zip(items, answers, strict=True))
    raise InputError(
        f"The field '{path}responses' must map item names to answers, or list "
        f"{len(items)} answers in the bank's order, with null where missing."
    )


def persons_of(body: dict[str, Any]) -> list[Any]:
    persons = body.pop("persons", None)
    if not isinstance(persons, list):
        raise InputError("The field 'persons' must be a list of {id, responses} objects.")
    _refuse_fields(body.keys(), "", ["persons", *_OPTIONS])
    return persons

"""The requests and replies, as OpenAPI describes them. `scoring` checks requests itself, faster."""

from typing import Any

from ogive import _core
from ogive.server.scoring import ARROW, CSV, JSON


def _object(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": required, "properties": properties}


def _list(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _parameters(schemas: dict[str, Any]) -> list[dict[str, Any]]:
    in_query = [{"name": name, "in": "query", "schema": own} for name, own in schemas.items()]
    return [{"name": "name", "in": "path", "required": True, "schema": _TEXT}, *in_query]


def _operation(query: dict[str, Any], request: Any, reply: Any, tables: Any) -> dict[str, Any]:
    errors = {
        "401": "The token is missing or wrong.",
        "404": "There is no such bank.",
        "413": "The body is over the limit.",
        "422": "The request is unusable; `detail` names the field.",
    }
    detail = {JSON: {"schema": _object(["detail"], detail=_TEXT)}}
    return {
        "parameters": _parameters(query),
        "requestBody": {"required": True, "content": {JSON: {"schema": request}, **tables}},
        "responses": {
            "200": {"description": "The scores.", "content": {JSON: {"schema": reply}, **tables}},
            **{code: {"description": text, "content": detail} for code, text in errors.items()},
        },
    }


_TEXT = {"type": "string"}
_ID = {"type": ["string", "integer", "null"], "description": "Returned with the score."}
_ANSWER = {"type": ["number", "string", "boolean", "null"]}
_ESTIMATE = {"type": ["number", "null"]}
_RESPONSES = {
    "description": "Answers by item name, or all of them in the bank's order.",
    "oneOf": [{"type": "object", "additionalProperties": _ANSWER}, _list(_ANSWER)],
}
_OPTIONS = {
    "estimator": {"type": "string", "enum": ["wle", "ml", "eap"]},
    "test": {"type": "string", "description": "Rasch: the test that was taken."},
    "group": {"type": "string", "description": "Signal detection: whose prior EAP uses."},
    "scored": {"type": "boolean", "description": "A keyed bank is given 0 and 1."},
    "on_invalid": {"type": "string", "enum": ["raise", "flag"]},
}
_TABLE_OPTIONS = {
    "id": {"type": "string", "description": "CSV and Arrow: the identifier column."},
    "ignore": {"type": "string", "description": "Columns to leave out, joined by commas."},
    **dict.fromkeys(("encoding", "separator", "decimal"), _TEXT),
}
_REQUIRED = ["location", "se", "status", "n_answered", "n_ignored"]
_SCORE = {
    "id": _ID,
    **dict.fromkeys(("location", "se", "pdd", "pdd_se"), _ESTIMATE),
    "status": {"type": "string", "enum": list(_core.STATUS_NAMES)},
    "n_answered": {"type": "integer"},
    "n_ignored": {"type": "integer"},
}

SINGLE = _operation(
    _OPTIONS,
    _object(["responses"], id=_ID, responses=_RESPONSES, **_OPTIONS),
    _object(_REQUIRED, **_SCORE, warnings=_list(_TEXT)),
    {},
)
BATCH = _operation(
    _OPTIONS | _TABLE_OPTIONS,
    _object(
        ["persons"], persons=_list(_object(["responses"], id=_ID, responses=_RESPONSES)), **_OPTIONS
    ),
    _object(["scores"], scores=_list(_object(_REQUIRED, **_SCORE)), warnings=_list(_TEXT)),
    {CSV: {"schema": _TEXT}, ARROW: {"schema": {"type": "string", "format": "binary"}}},
)

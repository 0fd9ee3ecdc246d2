"""The routes."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

import ogive
from ogive.bank import Bank
from ogive.errors import InputError, quoted
from ogive.server import schema
from ogive.server.guard import Guard, read_body
from ogive.server.helpers import Helpers
from ogive.server.scoring import ARROW, CSV, JSON, BatchRequest, Scorer

_SINGLE_PATH = "/banks/{name}/score"
_SINGLE_LIMIT = 2**20
# Parsing holds the interpreter lock. Past a few milliseconds' worth it goes to another process.
_THREAD_LIMIT = 2**17
_HELPER_PROCESSES = 2
_LONGEST_HEADER = 1000
# The server takes neither categories, na_codes nor items: the bank settles them.
_PYTHON_ADVICE = re.compile(r"(Correct it|List worded [\w ]+), or \w+ it in na_codes [^.]*\.")
_ADVICE = "Correct it, or leave it out if it means missing."
_CHARSET = re.compile(r';\s*charset="?([\w.:-]+)', re.IGNORECASE)
_FORMATS = {
    JSON: JSON,
    CSV: CSV,
    ARROW: ARROW,
    "text/tab-separated-values": CSV,
    "application/vnd.apache.arrow.file": ARROW,
}


def create_app(
    banks: Mapping[str, Bank],
    *,
    token: str | None = None,
    max_body: int = 64 * 2**20,
    local_only: bool = False,
) -> FastAPI:
    """An ASGI application that scores with `banks`, which are keyed by their names in URLs.

    Args:
        token: The bearer token that every request but the health check must carry.
        max_body: The largest request, in bytes.
        local_only: Refuse requests whose Host header is not a loopback address or localhost.
    """
    check_settings(banks, token)
    scorers = {name: Scorer(bank) for name, bank in banks.items()}
    texts = {name: bank.to_json() for name, bank in banks.items()}
    helpers, limiter = Helpers(), CapacityLimiter(_HELPER_PROCESSES)
    # The interactive pages are left out, because they load scripts from another site.
    app = FastAPI(title="ogive", version=ogive.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, local_only=local_only)

    def scorer_of(name: str) -> Scorer:
        if name not in scorers:
            raise HTTPException(404, f"There is no bank '{name}'. The banks are {quoted(banks)}.")
        return scorers[name]

    @app.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        return JSONResponse({"detail": _PYTHON_ADVICE.sub(_ADVICE, str(error))}, 422)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Needs no token."""
        return {"status": "ok"}

    async def score(request: Request) -> Response:
        scorer = scorer_of(request.scope["path_params"]["name"])
        body = await read_body(request, min(max_body, _SINGLE_LIMIT))
        query = request.query_params if request.scope["query_string"] else {}
        reply = scorer.single(body, query)
        if callable(reply):
            reply = await to_thread.run_sync(reply)
        return Response(reply, media_type=JSON)

    # A plain route, because FastAPI's handling of arguments takes longer than the scoring.
    app.add_route(_SINGLE_PATH, score, ["POST"])

    @app.post("/banks/{name}/batch", openapi_extra=schema.BATCH)
    async def batch(request: Request) -> Response:
        """Score many people. The reply has the request's format unless Accept names another."""
        name = request.path_params["name"]
        scorer = scorer_of(name)
        content_type = request.headers.get("content-type", JSON)
        sent = _format(content_type)
        if sent is None:
            raise HTTPException(415, f"Content-Type must be one of {quoted([JSON, CSV, ARROW])}.")
        wanted = _format(request.headers.get("accept", "")) or sent
        body = await read_body(request, max_body)
        query = dict(request.query_params)
        if sent == CSV and (charset := _CHARSET.search(content_type)):
            query.setdefault("encoding", charset[1])
        job = BatchRequest(body, sent, wanted, query)
        if len(body) <= _THREAD_LIMIT:
            reply = await to_thread.run_sync(scorer.batch, job)
        else:
            reply = await to_thread.run_sync(helpers.score, texts[name], job, limiter=limiter)
        # CSV and Arrow have no place for warnings. Escapes keep users' text from ending the header.
        warning = " ".join(reply.warnings).encode("unicode_escape").decode()[:_LONGEST_HEADER]
        headers = {"Ogive-Warning": warning.strip()} if warning else None
        return Response(reply.body, headers=headers, media_type=wanted)

    @app.get("/banks")
    async def list_banks() -> list[dict[str, Any]]:
        """The banks, with their items' names in order. Parameters and keys are never served."""
        return [await describe_bank(name) for name in banks]

    @app.get("/banks/{name}")
    async def describe_bank(name: str) -> dict[str, Any]:
        """One entry of the list of banks."""
        bank = scorer_of(name).bank
        return {"name": name, "family": bank.family, "items": bank.item_names}

    description = app.openapi()
    description["paths"][_SINGLE_PATH] = {"post": {"summary": "Score one person", **schema.SINGLE}}
    if token:
        bearer = {"bearer": {"type": "http", "scheme": "bearer"}}
        description.setdefault("components", {})["securitySchemes"] = bearer
        description["security"] = [{"bearer": []}]
        description["paths"]["/health"]["get"]["security"] = []
    return app


def check_settings(names: Collection[str], token: str | None) -> None:
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise InputError("The token must be ASCII letters, digits and punctuation, without spaces.")
    for name in names:
        if not name.strip(".") or "/" in name:
            raise InputError(f"'{name}' cannot name a bank in a URL. Choose another name.")


def _format(header: str) -> str | None:
    """The first known media type in a Content-Type or Accept header."""
    types = (entry.partition(";")[0].strip().lower() for entry in header.split(","))
    return next((_FORMATS[name] for name in types if name in _FORMATS), None)

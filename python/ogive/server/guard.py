"""Who may call, and how much they may send."""

from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Checks the token, or that a request without one was addressed to this machine.

    The latter stops a web page from reaching the server by pointing its own name at 127.0.0.1.
    """

    def __init__(self, app: ASGIApp, token: str | None, local_only: bool) -> None:
        self._app = app
        self._token = token and token.encode()
        self._local_only = local_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        health = ("/health", scope.get("root_path", "") + "/health")  # the latter where mounted
        is_checked = scope["type"] == "http" and scope["path"] not in health
        refusal = self._refusal(dict(scope["headers"])) if is_checked else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: dict[bytes, bytes]) -> JSONResponse | None:
        if self._token:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not compare_digest(token.strip(), self._token):
                detail = "Send the server's token in the header 'Authorization: Bearer TOKEN'."
                return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if self._local_only and not _names_this_machine(headers.get(b"host", b"localhost")):
            detail = (
                "The Host header must be localhost or 127.0.0.1, unless the server has a token."
            )
            return JSONResponse({"detail": detail}, 403)
        return None


@lru_cache(maxsize=16)
def _names_this_machine(header: bytes) -> bool:
    host = header.decode("latin-1")
    return is_loopback(host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0])


async def read_body(request: Request, limit: int) -> bytes:
    """Refuses from the declared length, or else as soon as the limit is passed."""
    parts, size = [], 0
    for name, value in request.scope["headers"]:
        if name == b"content-length" and value.isdigit() and int(value) > limit:
            raise _too_large(limit)
        if name == b"content-encoding" and value != b"identity":
            raise HTTPException(415, "Content-Encoding is not supported. Send the body as it is.")
    while True:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The body is incomplete.")
        parts.append(message.get("body", b""))
        if (size := size + len(parts[-1])) > limit:
            raise _too_large(limit)
        if not message.get("more_body"):
            return b"".join(parts)


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is over the limit of {limit:,} bytes. Send it in parts.")

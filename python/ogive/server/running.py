"""Starting the server's processes."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from ogive.bank import Bank, load_bank
from ogive.errors import InputError
from ogive.server.app import check_settings, create_app
from ogive.server.guard import is_loopback

# Names the file from which each worker, a fresh process, learns what to serve.
_SETTINGS = "OGIVE_SERVER_SETTINGS"
_TOKEN = "OGIVE_SERVER_TOKEN"
_SHUTDOWN_SECONDS = 30


def serve(
    banks: dict[str, Path], host: str, port: int, workers: int, token: str | None, max_body: int
) -> None:
    """Runs until SIGINT or SIGTERM, then lets running requests finish."""
    if token is None and not is_loopback(host):
        raise InputError(
            f"Serving on '{host}' lets other machines in, so it needs a bearer token. Set "
            "OGIVE_TOKEN to a long random text, or leave --host at 127.0.0.1."
        )
    check_settings(banks, token)
    # A snapshot, so that a worker started later serves the same banks even if the files change.
    texts = {name: load_bank(path).to_json() for name, path in banks.items()}
    with TemporaryDirectory(prefix="ogive-server-") as private:
        settings = Path(private, "settings.json")
        settings.write_text(json.dumps({"banks": texts, "max_body": max_body}))
        os.environ.update({_SETTINGS: str(settings), _TOKEN: token or ""})
        try:
            uvicorn.run(
                f"{__name__}:{worker_app.__name__}",
                factory=True,
                host=host,
                port=port,
                workers=workers,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            )
        except SystemExit as stop:
            if stop.code:
                raise InputError(f"The server could not start on {host}, port {port}.") from stop


def worker_app() -> FastAPI:
    settings = json.loads(Path(os.environ[_SETTINGS]).read_text())
    banks = {name: Bank.from_json(text) for name, text in settings["banks"].items()}
    token = os.environ[_TOKEN] or None
    return create_app(banks, token=token, max_body=settings["max_body"], local_only=not token)

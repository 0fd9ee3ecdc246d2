"""`ogive serve`"""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from ogive.errors import InputError


@click.command("serve")
@click.argument("banks", metavar="BANK...", nargs=-1, required=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Others need a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 256), default=1, help="Server processes.")
@click.option(
    "--token",
    envvar="OGIVE_TOKEN",
    help="The bearer token that callers must send. Prefer the variable OGIVE_TOKEN, which other "
    "users of the machine cannot see.",
)
@click.option(
    "--max-body-mb",
    type=click.FloatRange(0, 2048, min_open=True),
    default=64,
    show_default=True,
    help="The largest batch request.",
)
def command(
    banks: tuple[str, ...],
    host: str,
    port: int,
    workers: int,
    token: str | None,
    max_body_mb: float,
) -> None:
    """Score over HTTP with one or more banks.

    A bank is named after its file, or give NAME=FILE. /openapi.json describes the requests.

    \b
    Example:
      ogive serve mood=results/bank.json
      curl localhost:8000/banks/mood/score --json '{"responses": {"Q1": 3, "Q2": 5}}'
    """
    try:
        from ogive.server.running import serve
    except ImportError as error:
        raise InputError(
            f"Serving needs an extra ({error}): pip install 'ogive[server]'."
        ) from error
    with suppress(KeyboardInterrupt):  # raised again once the server has shut down
        serve(_named(banks), host, port, workers, token, int(max_body_mb * 2**20))


def _named(banks: tuple[str, ...]) -> dict[str, Path]:
    """Files of one name, as every fit's bank.json is, go by their folders."""
    stems = Counter(Path(bank).stem for bank in banks)
    named: dict[str, Path] = {}
    for bank in banks:
        name, _, file = bank.partition("=")
        if not file or Path(bank).exists():
            path = Path(bank)
            name, file = path.stem if stems[path.stem] == 1 else path.resolve().parent.name, bank
        if name in named:
            raise InputError(f"Two banks are named '{name}'. Name each, as NAME=FILE.")
        named[name] = Path(file)
    return named

"""Signs of life on standard error, only where that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import click

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def elapsed_time(label: str) -> Iterator[None]:
    """For work of unknown length. Shows nothing in the first second."""
    if not sys.stderr.isatty():
        yield
        return
    start, done = time.monotonic(), Event()

    def tick() -> None:
        while not done.wait(1):
            seconds = time.monotonic() - start
            click.echo(f"{_CLEAR_LINE}{label}: {seconds:.0f} s", err=True, nl=False)
        click.echo(_CLEAR_LINE, err=True, nl=False)

    ticker = Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


@contextmanager
def progress_bar(label: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share done."""
    hidden = not (shown and sys.stderr.isatty())
    with click.progressbar(length=1000, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda share: bar.update(round(1000 * share) - bar.pos)

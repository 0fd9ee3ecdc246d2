"""Processes that score large batches, whose parsing would hold the server's interpreter lock."""

import gc
import os
import pickle
import subprocess
import sys
import weakref
from functools import lru_cache
from typing import Any

from ogive.bank import Bank
from ogive.errors import InputError
from ogive.server.scoring import BatchReply, BatchRequest, Scorer

_COMMAND = [sys.executable, "-P", "-c", f"from {__name__} import work; work()"]


class Helpers:
    """Starts a process when none is idle. They end when their input closes, however we stop."""

    def __init__(self) -> None:
        self._idle: list[Any] = []
        weakref.finalize(self, _stop, self._idle)

    def score(self, bank: str, request: BatchRequest) -> BatchReply:
        """`bank` is its JSON. Blocks, so call it from a thread."""
        try:
            return self._ask(bank, request)
        except (EOFError, BrokenPipeError):
            # A signal to the process group can reach a new helper before it has its own session.
            return self._ask(bank, request)

    def _ask(self, bank: str, request: BatchRequest) -> BatchReply:
        helper = self._take()
        try:
            pickle.dump((bank, request), helper.stdin)
            helper.stdin.flush()
            reply: BatchReply | InputError = pickle.load(helper.stdout)
        except BaseException:
            _stop([helper])
            raise
        self._idle.append(helper)
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _take(self) -> Any:
        while True:
            try:
                helper = self._idle.pop()
            except IndexError:
                # Its own session keeps Ctrl-C from it, so that a running batch can finish.
                return subprocess.Popen(
                    _COMMAND,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    start_new_session=True,
                )
            if helper.poll() is None:
                return helper
            _stop([helper])


def _stop(helpers: list[Any]) -> None:
    for helper in helpers:
        helper.kill()
        helper.communicate()


def work() -> None:
    # Parsed JSON has no cycles, and searching it for them takes a quarter of a batch's time.
    gc.set_threshold(1_000_000)
    requests: Any = sys.stdin.buffer
    while requests.peek(1):
        pickle.dump(_reply(*pickle.load(requests)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _reply(bank: str, request: BatchRequest) -> BatchReply | InputError:
    try:
        return _scorer(bank).batch(request)
    except InputError as error:
        return error


@lru_cache(maxsize=64)
def _scorer(bank: str) -> Scorer:
    return Scorer(Bank.from_json(bank))

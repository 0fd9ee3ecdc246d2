"""The `ogive` command. Each subcommand is the `command` of the module of its name."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from importlib import import_module
from typing import Any

import click

import ogive

COMMANDS = ("dual", "rasch-cj", "sdt")
_TOOLS = ("score", "serve", "study")
# Outside quotes: a word with an underscore, or one that follows a word of advice.
_ARGUMENT = re.compile(r"\B'[^']*'|(\w+_\w+)|\b(?:with|use|give|in|or|id and|its) (?=(\w+))")


class Exit(IntEnum):
    """Click itself exits with 2 when the command is mistyped."""

    BAD_INPUT = 1
    NOT_CONVERGED = 3
    FAULT = 70
    INTERRUPTED = 130


class _Failure(click.ClickException):
    def __init__(self, message: str, code: Exit = Exit.BAD_INPUT) -> None:
        super().__init__(message)
        self.exit_code = code  # type: ignore[misc]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *_TOOLS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"ogive.cli.{cmd_name.replace('-', '_')}").command
        return command

    def _with_flags(self, ctx: click.Context, message: str) -> str:
        """Messages name Python's arguments; this adds the options that stand for them."""
        command = self.get_command(ctx, ctx.invoked_subcommand or "")
        named = {"".join(groups) for groups in _ARGUMENT.findall(message)}
        if "items" in named:
            named.add("ignore")
        options = [own for own in getattr(command, "params", ()) if isinstance(own, click.Option)]
        flags = [option.opts[0] for option in options if option.name in named]
        return f"{message}\nSee {', '.join(flags)} in --help." if flags else message

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with handling([signal.SIGTERM], signal.default_int_handler):
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            raise _Failure("Interrupted.", Exit.INTERRUPTED) from None
        except ogive.InputError as error:
            raise _Failure(self._with_flags(ctx, str(error))) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _Failure(f"{place}{error.strerror or error}") from error
        except MemoryError as error:
            raise _Failure("There is not enough memory for this job.") from error
        except Exception as error:
            if os.environ.get("OGIVE_TRACEBACK"):
                raise
            raise _Failure(
                f"ogive has a fault ({type(error).__name__}: {error}). Please report it, with the "
                "output of the same command under OGIVE_TRACEBACK=1.",
                Exit.FAULT,
            ) from error


@contextmanager
def handling(signals: list[signal.Signals], handler: Any) -> Iterator[None]:
    """Only the main thread receives signals, so elsewhere this does nothing."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in signals if is_main}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ogive.__version__)
def main() -> None:
    """Turn answers and judgements into measures.

    \b
    Calibrate items, then score new people:
      ogive dual ratings.csv --out results
      ogive score results/bank.json new.csv --out scores.csv

    Exit codes: 0 done, 1 unusable input, 2 mistyped command, 3 not converged, 130 interrupted.
    """
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # a label must not fail a finished fit

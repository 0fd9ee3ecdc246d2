"""The `ogive` command. Each subcommand is the `command` of the module of its name."""

from importlib import import_module
from typing import Any

import click

import ogive

COMMANDS = ("dual",)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"ogive.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ogive.InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(ogive.__version__)
def main() -> None:
    """Turn answers and judgements into measures."""

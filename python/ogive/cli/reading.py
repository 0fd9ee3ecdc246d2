"""The options that say how to read files, which the fitting and scoring commands share."""

import csv
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
import pandas as pd
import pyarrow as pa

from ogive.bank import Bank, load_bank
from ogive.data import files
from ogive.data.files.responses import Roles
from ogive.data.long import LongResponses
from ogive.data.responses import item_columns

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def comma_list(
    context: click.Context, option: click.Parameter, text: str | None
) -> list[str] | None:
    """An entry that holds a comma goes in double quotes, as in CSV."""
    if text is None:
        return None
    return [
        part.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for part in row
    ]


@dataclass(frozen=True)
class Reader:
    """Reads files as the options ask. Small tables, such as keys, take only the encoding."""

    roles: Roles
    options: files.ReadOptions

    def responses(self, path: Path) -> pd.DataFrame | LongResponses:
        return files.read_responses(path, **asdict(self.roles), **self.options)

    def table(self, path: Path) -> pd.DataFrame:
        return files.read_table(path, encoding=self.options["encoding"])

    def anchors(self, path: Path | None) -> Bank | pd.DataFrame | None:
        if path is None:
            return None
        return load_bank(path) if path.suffix.lower() == ".json" else self.table(path)

    def trials(self, text: str | None) -> int | pd.DataFrame | LongResponses | None:
        """A number, or a file whose identifiers, as `id`, are compared with the responses'."""
        if text is None or text.isdecimal():
            return None if text is None else int(text)
        trials = self.responses(Path(text))
        if isinstance(trials, pd.DataFrame) and self.roles.id is not None:
            persons = item_columns(trials, id=self.roles.id).persons
            others = [name for name in trials if str(name).casefold() != "id"]
            return trials[others].assign(id=persons.identifiers)
        return trials

    def comparisons(self, path: Path, **columns: Any) -> pd.DataFrame:
        return files.read_comparisons(path, **columns, **self.options)

    def rankings(self, path: Path, **columns: Any) -> pd.DataFrame:
        return files.read_rankings(path, **columns, **self.options)


_OPTIONS = (
    click.option("--id", metavar="COLUMN", help="The column that identifies persons."),
    click.option(
        "--ignore", metavar="A,B", callback=comma_list, help="Columns to leave out, such as age."
    ),
    click.option(
        "--na-codes", metavar="9,-99", callback=comma_list, help="Codes that mean missing."
    ),
    click.option(
        "--layout",
        type=click.Choice(["auto", "wide", "long"]),
        default="auto",
        help="A row per person (wide) or per answer (long).",
    ),
    click.option("--item-column", metavar="COLUMN", help="A long file's items. Default: item."),
    click.option(
        "--response-column", metavar="COLUMN", help="A long file's answers. Default: resp."
    ),
    click.option("--encoding", metavar="NAME", help="Such as cp1252. Default: detected."),
    click.option("--separator", metavar="CHAR", help="Such as ';' or tab. Default: detected."),
    click.option("--decimal", type=click.Choice([".", ","]), help="Default: detected."),
    click.option(
        "--header-row",
        type=click.IntRange(0),
        metavar="N",
        help="The row of column names; 0 if there is none. Default: detected.",
    ),
    click.option("--sheet", metavar="NAME", help="The worksheet. Default: the first with a table."),
    click.option(
        "--case-sensitive",
        is_flag=True,
        help="Accept labels that differ only in case or typography.",
    ),
    click.option("--threads", type=click.IntRange(1), metavar="N", help="Default: all processors."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The function receives `reader`, `na_codes` and `threads`."""

    @wraps(command)
    def with_reader(**options: Any) -> None:
        roles = Roles(
            id=options.pop("id"),
            items=options.get("items"),
            ignore=options.pop("ignore") or (),
            item=options.pop("item_column"),
            response=options.pop("response_column"),
            layout=options.pop("layout"),
        )
        reading: Any = {name: options.pop(name) for name in files.ReadOptions.__annotations__}
        if options["threads"]:
            pa.set_cpu_count(options["threads"])
        command(reader=Reader(roles, reading), **options)

    for option in reversed(_OPTIONS):
        option(with_reader)
    return with_reader

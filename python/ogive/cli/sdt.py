"""`ogive sdt`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from ogive.cli.fitting import fit_command
from ogive.cli.reading import FILE, Reader, comma_list
from ogive.data.long import LongResponses
from ogive.data.tables import as_table
from ogive.errors import InputError, quoted
from ogive.sdt.fit import METHODS, fit_sdt
from ogive.sdt.result import SdtFit


@click.command("sdt")
@click.argument("file", type=FILE)
@click.option(
    "--m", type=float, metavar="INTEGER", help="The number of alternatives of every item."
)
@click.option(
    "--key",
    type=FILE,
    help="A table with columns item and m; for raw choices also key, and perhaps options (A|B|C).",
)
@click.option("--options", callback=comma_list, help="The choices of every item, as left,right.")
@click.option(
    "--trials",
    metavar="INTEGER|FILE",
    help="FILE holds numbers right, out of this many trials or those in a table of the same shape.",
)
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True)
@click.option(
    "--anchors",
    type=FILE,
    help="Fixed item locations: an earlier bank.json, or a table with columns item and location.",
)
@click.option(
    "--groups", metavar="COLUMN", help="Estimate a mean and SD for each value of this column."
)
@fit_command
def command(
    file: Path,
    reader: Reader,
    m: float | None,
    key: Path | None,
    trials: str | None,
    anchors: Path | None,
    **options: Any,
) -> SdtFit:
    """Measure forced-choice items and persons in d'.

    FILE has a row per person and a column per item, or a row per answer (id, item, resp). Answers
    are 1 for right and 0 for wrong, or raw choices if the key file has a column named key.

    \b
    Right and wrong answers to items with four alternatives:
      ogive sdt answers.csv --m 4

    \b
    Raw choices, where key.csv has the header item,m,key and rows such as Q1,4,C:
      ogive sdt choices.csv --key key.csv --out results
      ogive score results/bank.json new_people.csv

    \b
    New items joining that bank, answered by two cohorts:
      ogive sdt later.csv --key key.csv --anchors results/bank.json --groups cohort
    """
    described = {} if key is None else _key_columns(reader.table(key), needs_m=m is None)
    if ("m" in described) == (m is not None):
        raise click.UsageError(
            "Give the number of alternatives once: with --m, or in a --key file."
        )
    if options["options"] is not None and "options" in described:
        raise click.UsageError("Give the options once: with --options, or in the --key file.")
    options |= {"anchors": reader.anchors(anchors), "trials": reader.trials(trials)}
    if options["groups"] is not None:  # read even if it looks like a survey's metadata
        kept = [*(options["items"] or ()), options["groups"]]
        reader = replace(reader, roles=replace(reader.roles, items=kept))
    responses = reader.responses(file)
    if options["groups"] is not None and isinstance(responses, LongResponses):
        options["groups"] = _long_groups(file, reader, options["groups"])
    return fit_sdt(responses, **{"m": m, **options, **described})


def _long_groups(file: Path, reader: Reader, column: str) -> Any:
    """The column, read as if it held the answers, must have one value for each person."""
    read: Any = replace(reader, roles=replace(reader.roles, response=column)).responses(file)
    values = read.answers.groupby(np.repeat(np.arange(len(read.persons)), np.diff(read.starts)))
    if len(mixed := read.persons[values.nunique() > 1]):
        raise InputError(f"'{column}' changes within the rows of {quoted(mixed, 3)}. Correct it.")
    return values.first()


def _key_columns(key: pd.DataFrame, needs_m: bool) -> dict[str, Any]:
    """The arguments that the file gives, each by item."""
    table = as_table(key, "the key file")
    items = pd.Index(table.columns[table.position("item", "the key file")], dtype=object)
    if needs_m:
        table.position("m", "the key file")
    return {
        name: table.columns[at].set_axis(items)
        for name in ("m", "key", "options")
        if (at := table.find(name)) is not None and (name == "m" or table.columns[at].notna().any())
    }

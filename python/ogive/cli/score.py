"""`ogive score`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import click
import pandas as pd

from ogive.bank import load_bank
from ogive.cli.progress import progress_bar
from ogive.cli.reading import FILE, Reader, reading_options
from ogive.cli.saving import overwrite_option, refuse_overwriting, staged
from ogive.data.files.formats import open_sheet
from ogive.data.files.output import as_arrow, write_csv
from ogive.errors import InputError
from ogive.scores import Findings
from ogive.streaming import score_sheet

_OTHER_FORMATS = (
    *(".xlsx", ".xls", ".ods", ".sav", ".dta", ".rds", ".arrow", ".feather"),
    *(".json", ".jsonl", ".ndjson", ".tsv", ".gz", ".zip"),
)


@click.command("score")
@click.argument("bank", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("file", type=FILE)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="A CSV or .parquet file. Default: CSV on standard output.",
)
@overwrite_option
@click.option("--estimator", metavar="NAME", help="wle, ml or eap. Default: the family's own.")
@click.option("--test", metavar="NAME", help="Rasch: the test that was taken.")
@click.option("--group", metavar="NAME", help="Signal detection: the group whose prior EAP uses.")
@click.option("--scored", is_flag=True, help="A keyed bank is given 0 and 1, not raw choices.")
@click.option(
    "--on-invalid",
    type=click.Choice(["raise", "flag"]),
    default="raise",
    help="Whether an answer that the bank does not know stops the run or fails only its row.",
)
@click.option(
    "--trials",
    metavar="INTEGER|FILE",
    help="Signal detection: FILE holds numbers right, out of this many trials or those in a table "
    "of the same shape.",
)
@reading_options
def command(
    bank: Path, file: Path, out: Path | None, overwrite: bool, reader: Reader, **scoring: Any
) -> None:
    """Score the people in FILE with a calibrated BANK.

    Items are matched by name, and the identifier column is kept. FILE may be - for standard input.

    \b
    Example:
      ogive score results/bank.json new.csv --id subject --out scores.csv
    """
    loaded, findings = load_bank(bank), Findings()
    if scoring["trials"] is not None:
        unused = scoring.pop("test"), scoring.pop("scored"), scoring.pop("on_invalid") == "flag"
        if any(unused):
            raise click.UsageError("--trials goes with none of --test, --scored and --on-invalid.")
        scoring["trials"] = reader.trials(scoring["trials"])
    out = None if out == Path("-") else out
    with (
        _destination(out, overwrite) as destination,
        open_sheet(file, reader.options) as sheet,
        progress_bar("Scoring", shown=not destination.isatty()) as show,
    ):

        def tables() -> Iterator[pd.DataFrame]:
            batches = score_sheet(loaded, sheet, reader.roles, reader.options, findings, **scoring)
            for scores, share in batches:
                yield scores
                show(share)

        if out is not None and out.suffix.lower() in (".parquet", ".pq"):
            _write_parquet(tables(), destination)
        else:
            for k, scores in enumerate(tables()):
                write_csv(scores, destination, header=k == 0)
    if sys.stderr.isatty():
        click.echo("\n".join(sheet.all_notes()), err=True)
    for warning in findings.warnings():
        click.echo(f"Warning: {warning}", err=True)
    if findings.unknown_items:
        click.echo("Keep an identifier with --id; leave other columns out with --ignore.", err=True)
    if findings.invalid_rows:
        click.echo(f"Warning: {findings.invalid_rows:,} rows are flagged invalid.", err=True)


@contextmanager
def _destination(out: Path | None, overwrite: bool) -> Iterator[IO[bytes]]:
    if out is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif out.exists() and not out.is_file():  # a device or a pipe, which cannot be replaced
        with out.open("wb") as file:
            yield file
    elif out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"Scores are not written as {out.suffix}. End --out in .csv or .parquet.")
    else:
        refuse_overwriting([out], overwrite)
        out = out.resolve()
        with staged(out.parent) as staging, (staging / out.name).open("wb") as file:
            yield file


def _write_parquet(tables: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    from pyarrow import parquet

    first = as_arrow(next(tables))
    with parquet.ParquetWriter(file, first.schema, use_dictionary=["status"]) as writer:
        for table in chain([first], map(as_arrow, tables)):
            writer.write_table(table.cast(first.schema))

"""Finished replicates in an SQLite file, where a batch is written whole or not at all."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ogive.errors import InputError
from ogive.study.grid import Cell
from ogive.study.replicates import Outcome

STORE = "study.sqlite"
OUTPUTS = ("summary.csv", "replicates.csv", "plot.png")
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS identity (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS replicates (
        cell TEXT, replicate INTEGER, status TEXT, message TEXT, measures TEXT,
        PRIMARY KEY (cell, replicate)
    );
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def cell_keys(self) -> set[str]:
        return {key for (key,) in self._connection.execute("SELECT DISTINCT cell FROM replicates")}

    def statuses(self, cell: Cell) -> dict[int, str]:
        query = "SELECT replicate, status FROM replicates WHERE cell = ?"
        return dict(self._connection.execute(query, [cell.key]))

    def outcomes(self, cell: Cell, replications: int) -> list[Outcome]:
        rows = self._connection.execute(
            "SELECT replicate, status, message, measures FROM replicates "
            "WHERE cell = ? AND replicate <= ? ORDER BY replicate",
            [cell.key, replications],
        )
        return [
            Outcome(number, status, text, json.loads(own)) for number, status, text, own in rows
        ]

    def add(self, cell: Cell, outcomes: list[Outcome]) -> None:
        rows = [(cell.key, *own[:3], json.dumps(own.measures)) for own in outcomes]
        with self._connection:
            self._connection.executemany("REPLACE INTO replicates VALUES (?, ?, ?, ?, ?)", rows)


@contextmanager
def open_store(folder: Path | None, identity: dict[str, str]) -> Iterator[Store]:
    """In memory without a folder. Refuses results whose `identity` differs."""
    if folder is not None:
        if not (folder / STORE).exists():
            for output in (folder / name for name in OUTPUTS):
                if output.exists():
                    raise InputError(f"{output} is not from a study. Choose another folder.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}. Choose another folder.") from error
    path = ":memory:" if folder is None else folder / STORE
    try:
        with closing(sqlite3.connect(path, timeout=1)) as connection:
            # The lock is kept until the end, so a second run cannot share the folder.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.executescript(f"BEGIN EXCLUSIVE; {_SCHEMA} COMMIT;")
            _claim(connection, identity, folder)
            yield Store(connection)
    except (sqlite3.Error, json.JSONDecodeError) as error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
            raise InputError(f"Another run is using {folder}. Let it end first.") from error
        raise InputError(f"{path} cannot be used: {error}. Choose another folder.") from error


def _claim(connection: sqlite3.Connection, identity: dict[str, str], folder: Path | None) -> None:
    earlier = dict(connection.execute("SELECT name, value FROM identity"))
    if earlier == identity:
        return
    if connection.execute("SELECT 1 FROM replicates WHERE status != 'failed'").fetchone():
        changed = [name for name in identity | earlier if earlier.get(name) != identity.get(name)]
        what = "recipe" if "recipe" in changed else ", ".join(changed[:8])
        raise InputError(
            f"{folder} holds the results of a study that differs in: {what}. Choose another "
            "folder, or undo the change."
        )
    with connection:  # nothing has worked yet, so a corrected recipe starts afresh
        connection.execute("DELETE FROM replicates")
        connection.execute("DELETE FROM identity")
        connection.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())

"""PrefLib's ordinal files: `# ` metadata, then lines such as `12: 3,1,{2,4}`."""

import re
from pathlib import Path

import pandas as pd

from ogive.data.files.cells import clean_text
from ogive.data.files.decoding import whole_text
from ogive.data.files.formats import FilePath, open_bytes
from ogive.errors import InputError

_NAME = re.compile(r"#\s*ALTERNATIVE\s+NAME\s+(\d+)\s*:(.*)", re.IGNORECASE)
_VOTERS = re.compile(r"#\s*NUMBER\s+VOTERS\s*:\s*(\d{1,15})", re.IGNORECASE)
_PLACE = r"\d+|\{\d+(?:,\d+)*\}"
_ORDER = re.compile(rf"(\d{{1,15}}):((?:{_PLACE})(?:,(?:{_PLACE}))*)")


def is_preflib(path: FilePath) -> bool:
    return Path(str(path)).suffix.lower() in (".soc", ".soi", ".toc", ".toi")


def read_preflib(path: FilePath, encoding: str | None) -> pd.DataFrame:
    """Columns `ranking`, `item`, `rank` and `count`. Tied alternatives share a rank."""
    with open_bytes(path) as (file, raw):
        lines = whole_text(file, raw, encoding).split("\n")
    names: dict[str, str] = {}
    rows: list[tuple[int, str, int, int]] = []
    ranking = voters = expected = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if named := _NAME.fullmatch(line):
            names[named[1]] = clean_text(named[2])
        if stated := _VOTERS.fullmatch(line):
            expected = int(stated[1])
        if not line or line.startswith("#"):
            continue
        order = _ORDER.fullmatch(re.sub(r"\s*([:,{}])\s*", r"\1", line))
        if order is None:
            raise InputError(
                f"In {file}, line {number} ('{line[:40]}') is no PrefLib order. Write it as "
                "'count: 1,2,{3,4}'."
            )
        ranking, voters = ranking + 1, voters + int(order[1])
        for rank, place in enumerate(re.findall(_PLACE, order[2]), 1):
            for alternative in place.strip("{}").split(","):
                if names and alternative not in names:
                    raise InputError(
                        f"In {file}, line {number} has the alternative {alternative}, which the "
                        "header does not name. Add its name."
                    )
                rows.append((ranking, names.get(alternative) or alternative, rank, int(order[1])))
    if not rows:
        raise InputError(f"{file} has no orders. Give lines such as 'count: 1,2,3'.")
    if len(set(given := [name for name in names.values() if name])) < len(given):
        raise InputError(f"In {file}, two alternatives have the same name. Rename one.")
    frame = pd.DataFrame(rows, columns=["ranking", "item", "rank", "count"])
    frame.attrs["notes"] = [f"{file} was read as PrefLib orders, each with its count."]
    if voters < expected:
        frame.attrs["notes"].append(
            f"{file} may be incomplete: it has {voters:,} voters, but states {expected:,}."
        )
    return frame

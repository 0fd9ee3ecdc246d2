"""Comparisons and rankings, under the column names that `fit_rasch_cj` expects."""

import re
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ogive.data.files.cells import check_labels
from ogive.data.files.formats import FilePath, open_sheet
from ogive.data.files.preflib import is_preflib, read_preflib
from ogive.data.files.rows import read_frame
from ogive.data.files.sheet import ReadOptions, Sheet
from ogive.data.tables import distinct_values
from ogive.errors import InputError, quoted

# The two sides and the winner, as each source names them.
_LAYOUTS = (
    ("object_a", "object_b", "winner"),
    ("model_a", "model_b", "winner"),
    ("chosen", "notChosen", "chosen"),
    ("candidate_chosen", "candidate_not_chosen", "candidate_chosen"),
    ("winner", "loser", "winner"),
)
_OTHER_NAMES = {"judge": ("judgeName", "judgeId"), "item": ("object",)}
_LABELS = ("object_a", "object_b", "winner", "ranking", "item", "judge")
_FLOATED = re.compile(r"-?\d+\.0")
_BOTH_BAD = ("tie (bothbad)", "both_bad", "both bad")


class SharedName(str):
    """A column's name given for several files, of which only one need have it."""

    was_found = False


def read_comparisons(
    path: FilePath,
    *,
    object_a: str | None = None,
    object_b: str | None = None,
    winner: str | None = None,
    threshold_a: str | None = None,
    threshold_b: str | None = None,
    judge: str | None = None,
    count: str | None = None,
    **options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Read paired comparisons as `object_a`, `object_b` and `winner`.

    Also understands `chosen` and `notChosen`, `winner` and `loser`, arena battles, and PrefLib
    orders of two. `threshold_a`, `threshold_b`, `judge` and `count` are kept where present. The
    keywords name the file's columns; `options` are those of `read_responses`.
    """
    if is_preflib(path):
        return _pairs(read_preflib(path, options.get("encoding")))
    with open_sheet(path, options) as sheet:
        layout = next((own for own in _LAYOUTS if all(map(sheet.find, own))), _LAYOUTS[0])
        given = {"object_a": object_a, "object_b": object_b, "winner": winner}
        sides = {
            role: sheet.require(role, usual if name in (None, role) else name)
            for (role, name), usual in zip(given.items(), layout, strict=True)
        }
        optional = {"threshold_a": threshold_a, "threshold_b": threshold_b}
        frame = _read(sheet, sides, optional | {"judge": judge, "count": count}, options)
        _check_labels(sheet, frame, ["object_a", "object_b"], options)
        if sides["winner"] not in (sides["object_a"], sides["object_b"]):
            _name_winners(sheet, frame, sides)
        frame.attrs["notes"] = sheet.all_notes()
        return frame


def read_rankings(
    path: FilePath,
    *,
    ranking: str | None = None,
    item: str | None = None,
    rank: str | None = None,
    threshold: str | None = None,
    judge: str | None = None,
    count: str | None = None,
    **options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Read rankings, with a row per ranked object, as `ranking`, `item` and `rank`.

    Also understands PrefLib's .soc, .soi, .toc and .toi. `threshold`, `judge` and `count` are kept
    where present. The keywords name the file's columns; `options` are those of `read_responses`.
    """
    if is_preflib(path):
        return read_preflib(path, options.get("encoding"))
    with open_sheet(path, options) as sheet:
        given = {"ranking": ranking, "item": item, "rank": rank}
        needed = {role: sheet.require(role, *_names(role, name)) for role, name in given.items()}
        optional = {"threshold": threshold, "judge": judge, "count": count}
        frame = _read(sheet, needed, optional, options)
        _check_labels(sheet, frame, ["item"], options)
        _check_labels(sheet, frame, ["ranking"], options)
        frame.attrs["notes"] = sheet.all_notes()
        return frame


def _names(role: str, given: str | None) -> tuple[str, ...]:
    return (role, *_OTHER_NAMES.get(role, ())) if given is None or given == role else (given,)


def _read(
    sheet: Sheet, needed: dict[str, str], optional: dict[str, str | None], options: ReadOptions
) -> pd.DataFrame:
    columns = dict(needed)
    for role, given in optional.items():
        if isinstance(given, SharedName):
            found = sheet.find(given, *_names(role, None))
            given.was_found |= sheet.find(given) is not None
        elif given in (None, role):
            found = sheet.find(*_names(role, None))
        else:
            found = sheet.require(role, given)
        if found:
            columns[role] = found
    if renamed := [f"'{name}' as {role}" for role, name in columns.items() if name != role]:
        sheet.form += f", with {', '.join(renamed)}"
    sheet.note_ignored(columns.values())
    text = {name for role, name in columns.items() if role in _LABELS}
    frame = read_frame(sheet, list(dict.fromkeys(columns.values())), text, options.get("decimal"))
    frame = pd.DataFrame({role: frame[name] for role, name in columns.items()}, copy=False)
    if "judge" in frame:
        _check_labels(sheet, frame, ["judge"], options)
    return frame


def _check_labels(
    sheet: Sheet, frame: pd.DataFrame, roles: list[str], options: ReadOptions
) -> None:
    labels = [label for role in roles for label in distinct_values(frame[role])[1]]
    check_labels(sheet, labels, options.get("case_sensitive"))
    # pandas writes 4 as 4.0 in a column that once had a gap.
    whole = {own: own[:-2] for own in labels if isinstance(own, str) and _FLOATED.fullmatch(own)}
    if not options.get("case_sensitive") and not set(labels).isdisjoint(whole.values()):
        for role in [*roles, "winner"] if "object_a" in roles else roles:
            frame[role] = frame[role].map(whole).fillna(frame[role])


def _name_winners(sheet: Sheet, frame: pd.DataFrame, columns: dict[str, str]) -> None:
    """A winner may be written as its side's column (`model_a`), in another case, or as 3.0."""
    written = frame["winner"]
    unmatched = ((written != frame["object_a"]) & (written != frame["object_b"])).to_numpy(
        bool, na_value=True
    )
    if not unmatched.any() or written.dtype.kind != "O":
        return
    folded = written.str.lower()
    winners: Any = written
    for side in ("object_a", "object_b"):
        named = folded == columns[side].lower()
        if frame[side].dtype.kind == "O":
            label = frame[side].str.lower()
            named |= (folded == label) | (folded.str.removesuffix(".0") == label)
        winners = winners.mask(named.fillna(False) & unmatched, frame[side].astype(written.dtype))
    both_bad = folded.isin(_BOTH_BAD) & unmatched
    if both_bad.any():
        sheet.notes.append(
            f"In {sheet.file}, {both_bad.sum():,} comparisons judged 'both bad' count as ties, "
            f"besides {(folded == 'tie').sum():,} plain ties."
        )
    frame["winner"] = winners.mask(both_bad, "tie")


def _pairs(orders: pd.DataFrame) -> pd.DataFrame:
    sizes = orders.groupby("ranking").size()
    if (sizes != 2).any():
        raise InputError(
            f"The PrefLib orders {quoted(sizes.index[sizes != 2], 3)} are not pairs. "
            "Read the file as rankings, because the pairs within one are not independent."
        )
    first, second = (orders.iloc[k::2].reset_index(drop=True) for k in (0, 1))
    winner = np.where(first["rank"] == second["rank"], "tie", first["item"])
    frame = pd.DataFrame({"object_a": first["item"], "object_b": second["item"], "winner": winner})
    frame["count"] = first["count"]
    frame.attrs = orders.attrs
    return frame

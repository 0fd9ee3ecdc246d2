"""Where the table starts in a text file or worksheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ogive.data.files.cells import clean_text
from ogive.data.files.limits import check_columns
from ogive.data.labels import folded
from ogive.data.persons import EVIDENT_NAMES
from ogive.data.tables import default_names
from ogive.errors import InputError, quoted

HEAD_ROWS = 200
_FEWEST_HEAD_ROWS, _HEAD_CELLS = 30, 20_000
# A row's number in the file, counting from 1, and its cells.
Row = tuple[int, list[str]]

_QUALTRICS_METADATA = re.compile(
    r"(start|end|recorded) ?date|status|ipaddress|progress|duration.*seconds.?|finished|"
    r"recipient(lastname|firstname|email)|external(data)?reference|location(latitude|longitude)|"
    r"distributionchannel|userlanguage|responseset|q_(recaptcha|relevantid|ballot|duplicate).*|"
    r"(?-i:.*_((First|Last)[ _]Click|Page[ _]Submit|Click[ _]Count|TEXT|DO|DO_.*|Browser|"
    r"Version|Resolution|Operating[ _]System))",
    re.IGNORECASE,
)
_DASHES = re.compile(r"[\s(\[:]*([-–—=_][-–—=_\s+]*[)\]:]?)?\s*")
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_QUESTION_ID = re.compile(r'\{\s*"ImportId"\s*:\s*"(\d+_)?QID')


@dataclass(frozen=True)
class Header:
    names: list[str]  # empty for R's row names, and for columns without a name
    last_line: int  # the data start below this
    notes: list[str]
    row_names_at: int | None = None


def first_rows(rows: Iterable[Row], header_row: int | None) -> list[Row]:
    """Enough to find the header in: fewer where rows are long."""
    head: list[Row] = []
    cells = 0
    for row in rows:
        head.append(row)
        cells += len(row[1]) * any(row[1])
        count = len(head) - (header_row or 0)
        if count >= (_FEWEST_HEAD_ROWS if cells > _HEAD_CELLS else HEAD_ROWS):
            break
    return head


def find_header(file: str, head: list[Row], header_row: int | None) -> Header:
    """`head` holds the first rows. A `header_row` of 0 means that there is none."""
    rows = [(line, cells) for line, cells in head if any(map(str.strip, cells))]
    if not rows:
        raise InputError(f"{file} is empty. Give a file with a header and rows of data.")
    check_columns(file, width := max(len(cells) for _, cells in rows))
    if header_row == 0:
        return Header(default_names(width), 0, [])
    if header_row is None:
        at = _first_full_row([cells for _, cells in rows])
    elif (at := next((k for k, row in enumerate(rows) if row[0] == header_row), -1)) < 0:
        raise InputError(f"Row {header_row} of {file} is empty. Give another header_row.")
    line, cells = rows[at]
    below = [cells for _, cells in rows[at + 1 :]]
    names = [clean_text(cell) for cell in cells]
    notes = [f"In {file}, the rows above the header in row {line} were skipped."] if at else []

    if header_row is None and _is_data(names, below):
        raise InputError(
            f"Row {line} of {file} holds answers ({quoted(names, 4)}), not column names. Add a "
            "header, or give header_row: 0 if there is none, or its row."
        )
    if _has_row_names(names, below):
        names.insert(0, "")
    if extra := _qualtrics_rows(names, below):
        line = rows[at + extra][0]
        notes.append(f"{file} is a Qualtrics export, with {extra + 1} header rows.")
    elif _is_rule(below):
        line = rows[at + 1][0]
        notes.append(f"In {file}, the dashes below the header, in row {line}, were skipped.")
    check_names(file, names)
    has_row_names = not names[0] and any(cells[0].strip() for cells in below)
    return Header(names, line, notes, 0 if has_row_names else None)


def check_names(file: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(
            f"In {file}, the column name {quoted(repeated)} is repeated. Rename one; if that row "
            "is not the header, give header_row."
        )


def qualtrics_metadata(names: list[str], head: list[Row]) -> list[str]:
    """The columns of a Qualtrics export that hold no question; none for other files."""
    imports = next((cells for _, cells in head[:8] if _is_import_row(cells)), [])
    if not imports and not _has_qualtrics_names(names):
        return []
    asked = {name for name, cell in zip(names, imports, strict=False) if _QUESTION_ID.match(cell)}
    return [
        name
        for name in names
        if name.casefold() not in ("", "id", "responseid")
        and (_QUALTRICS_METADATA.fullmatch(name) or (asked and name not in asked))
    ]


def _filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def _first_full_row(rows: list[list[str]]) -> int:
    """Past titles, comments and the names of groups of columns."""
    fullest = 0
    for cells in [cells for cells in rows if not _is_comment(cells)] or rows:
        if len(cells) > fullest:
            fullest = max(fullest, _filled(cells))
    at = next(k for k, cells in enumerate(rows) if not _is_title(cells, fullest))
    return at + (_filled(rows[at]) < fullest and _starts_table(rows[at + 1 :], fullest))


def _is_rule(below: list[list[str]]) -> bool:
    """A row of dashes, as a line or as units; unless they may be a person's answers."""
    if not below or not all(map(_DASHES.fullmatch, below[0])):
        return False
    dashes = set(map(folded, below[0])) - {"", "-"}  # a lone hyphen means missing
    return bool(dashes) and all(dashes.isdisjoint(map(folded, cells)) for cells in below[1:])


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and _filled(cells) < 3


def _is_title(cells: list[str], fullest: int) -> bool:
    names_all_but_first = fullest == 2 and len(cells) == 2 and not cells[0].strip()
    if _is_comment(cells):
        return _filled(cells) != fullest
    return 2 * _filled(cells) <= fullest and not names_all_but_first


def _starts_table(rows: list[list[str]], fullest: int) -> bool:
    """The first row is full, and its cells are neither numbers nor found again below."""
    if len(rows) < 3 or _filled(first := rows[0]) < fullest or _numbers(first):
        return False
    return not set(filter(None, first)) & {cell for cells in rows[1:] for cell in cells}


def _numbers(cells: list[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if _NUMBER.fullmatch(cell)]


def _is_data(names: list[str], below: list[list[str]]) -> bool:
    """Numbers can name items, if they count the columns or are unlike the answers."""
    if names[0].casefold() in EVIDENT_NAMES:
        return False
    numbers = _numbers(names[1:])
    if not numbers or len(numbers) < _filled([name for name in names[1:] if name != "NA"]):
        return False
    if len(numbers) > 1 and numbers == [numbers[0] + k for k in range(len(numbers))]:
        return False
    answers = [number for cells in below for number in _numbers(cells[1:])]
    lowest, highest = min(answers, default=1), max(answers, default=0)
    return 2 * sum(lowest <= number <= highest for number in numbers) > len(numbers)


def _has_row_names(names: list[str], below: list[list[str]]) -> bool:
    """R's write.table leaves the row names out of the header."""
    return (
        all(len(cells) == len(names) + 1 for cells in below)
        and any(cells[-1].strip() for cells in below)
        and len({cells[0] for cells in below}) == len(below) > 1
    )


def _is_import_row(cells: list[str]) -> bool:
    return any(cell.startswith("{") and "ImportId" in cell for cell in cells[:3])


def _has_qualtrics_names(names: list[str]) -> bool:
    return {"responseid", "startdate"} <= {name.casefold() for name in names}


def _qualtrics_rows(names: list[str], below: list[list[str]]) -> int:
    """How many header rows follow the names: the questions' texts, and in CSV their ImportIds."""
    for count, cells in enumerate(below[:2], 1):
        if _is_import_row(cells):
            return count
    repeats_names = below and any(cell.casefold() == "start date" for cell in below[0])
    return int(bool(repeats_names) and _has_qualtrics_names(names))

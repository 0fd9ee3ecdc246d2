"""How much a file may hold. Each limit is far above real data, and is checked before the work."""

from ogive.errors import InputError

MOST_COLUMNS = 100_000
MOST_CELLS = 1_000_000_000  # of a table that is read whole
MOST_LOOSE_CELLS = 100_000_000  # where each is first a Python object
LONGEST_LINE = 1 << 24
MOST_REPEATED_TEXT = 1 << 31  # bytes, when labels that are stored once are written out
# A compressed file may always grow to the first, and beyond it by the second.
_FREE_EXPANSION, _MOST_RATIO = 1 << 28, 200


def check_columns(file: str, count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            f"{file} has {count:,} columns, over the limit of {MOST_COLUMNS:,}. Check its line "
            "ends, or save it with a row per answer."
        )


def check_cells(file: str, count: float, most: int = MOST_CELLS) -> None:
    if count > most:
        raise InputError(
            f"{file} has about {count:,.0f} cells, over the limit of {most:,} at a time. Split it."
        )


def most_expanded(size: int) -> int:
    return max(_FREE_EXPANSION, _MOST_RATIO * size)


def check_expansion(file: str, size: int, expanded: int) -> None:
    if expanded > most_expanded(size):
        raise InputError(
            f"{file} expands to more than {most_expanded(size):,} bytes, the limit for a "
            "compressed file of its size. If it really holds that much, save it as plain CSV."
        )

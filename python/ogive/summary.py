"""What a fit says about itself, kept apart from how it is shown."""

import math
import textwrap
from dataclasses import dataclass, field

import pandas as pd

_WIDTH = 100
_MOST_ROWS = 40


@dataclass(frozen=True)
class Section:
    title: str
    facts: dict[str, str] = field(default_factory=dict)
    table: pd.DataFrame | None = None


class Summary(str):
    """Text that shows unquoted at a prompt."""

    def __repr__(self) -> str:
        return str(self)


def figure(value: float | None, digits: int = 3) -> str:
    """A number for a summary; a dash if it is undefined."""
    return "-" if value is None or math.isnan(value) else f"{value:z,.{digits}f}"


def as_text(
    title: str, failure: str | None, attention: list[str], sections: list[Section], notes: list[str]
) -> Summary:
    blocks = [textwrap.fill(f"NOT CONVERGED: {failure}", _WIDTH)] if failure else []
    blocks += [title, _bullets("Needs attention", attention)]
    blocks += [_section(section) for section in sections]
    blocks.append(_bullets("Notes", notes))
    return Summary("\n\n".join(block for block in blocks if block))


def _bullets(title: str, lines: list[str]) -> str:
    filled = [
        textwrap.fill(line, _WIDTH, initial_indent="  - ", subsequent_indent="    ")
        for line in lines
    ]
    return "\n".join([title, *filled]) if lines else ""


def _section(section: Section) -> str:
    width = max(map(len, section.facts), default=0)
    lines = [f"{name:<{width}}  {value}" for name, value in section.facts.items()]
    if section.table is not None and len(section.table):
        shown = section.table.head(_MOST_ROWS)
        lines += shown.to_string(index=False, na_rep="-", float_format=figure).splitlines()
        if hidden := len(section.table) - len(shown):
            lines.append(f"... and {hidden:,} more rows")
    return "\n".join([section.title, *(f"  {line}" for line in lines)])

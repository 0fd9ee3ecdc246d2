"""Which family a table of published item parameters belongs to."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import Any

from ogive.data.tables import TableLike, as_table
from ogive.errors import InputError, quoted
from ogive.options import one_of

# The column that marks each family's form of `Bank.from_table`.
_FAMILY_OF_COLUMN = {"loading": "dual", "m": "sdt", "tau": "rasch_cj", "threshold": "rasch_cj"}


def bank_from_table(table: TableLike, family: str | None, parameters: Mapping[str, Any]) -> Any:
    items = as_table(table, "the item table")
    if family is None:
        marked = [own for name, own in _FAMILY_OF_COLUMN.items() if items.find(name) is not None]
        if not marked:
            raise InputError(
                f"The columns {quoted(items.names)} match no family's item table. Include one "
                f"of {quoted(_FAMILY_OF_COLUMN)}, or name the family."
            )
        family = marked[0]
    one_of("family", family, dict.fromkeys(_FAMILY_OF_COLUMN.values()))
    build = import_module(f"ogive.{family}.published").bank_from_table
    known = list(signature(build).parameters)[1:]
    if unknown := [name for name in parameters if name not in known]:
        raise InputError(
            f"A bank of the family '{family}' takes no {quoted(unknown)}. Its parameters are "
            f"{quoted(known, len(known))}."
        )
    return build(items, **parameters)

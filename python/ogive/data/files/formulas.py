"""Formulas that a program wrote into an .xlsx file without their results.

The workbook reader gives them as empty cells, which would pass for missing answers.
"""

import re
from collections.abc import Iterator
from functools import reduce
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_WITHOUT_RESULT = re.compile(
    rb'<c r="(?P<letters>[A-Z]{1,3})(?P<row>\d{1,7})"(?P<attributes>[^<>]*)>'
    rb"<f\b[^<>]*(?:/>|>[^<]*</f>)(?P<value><v ?/>|<v></v>)?</c>"
)


def uncalculated_cells(raw: IO[bytes], title: str) -> Iterator[tuple[str, int, int]]:
    """Each one's address, its row from 1 and its column from 0."""
    xml = _sheet_xml(raw, title)
    for cell in _WITHOUT_RESULT.finditer(xml if b"</f>" in xml else b""):
        is_empty_text = cell["value"] and b't="str"' in cell["attributes"]
        if not is_empty_text:
            column = reduce(lambda sum, letter: 26 * sum + letter - ord("@"), cell["letters"], 0)
            yield (cell["letters"] + cell["row"]).decode(), int(cell["row"]), column - 1


def _sheet_xml(raw: IO[bytes], title: str) -> bytes:
    """Empty for other kinds of workbook."""
    raw.seek(0)
    if raw.read(2) != b"PK":
        return b""
    with ZipFile(raw) as archive:
        try:
            book, links = (ElementTree.fromstring(archive.read(name)) for name in (_BOOK, _LINKS))
            sheet = {own.get("name"): own for own in book.iterfind(".//{*}sheet")}[title]
            link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
            target = {own.get("Id"): own.attrib["Target"] for own in links}[link]
            return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        except (KeyError, ElementTree.ParseError):
            return b""

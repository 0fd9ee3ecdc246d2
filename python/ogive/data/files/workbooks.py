"""Excel and OpenDocument sheets, whose cells are read as the text of a CSV file is."""

import zipfile
from functools import lru_cache, partial
from os import SEEK_END
from typing import IO, Any

from ogive.data.files.failures import damaged, import_extra
from ogive.data.files.formulas import uncalculated_cells
from ogive.data.files.header import find_header, first_rows, qualtrics_metadata
from ogive.data.files.limits import MOST_LOOSE_CELLS, check_cells, check_expansion
from ogive.data.files.sheet import Batch, ReadOptions, Sheet, text_table
from ogive.data.tables import label_text
from ogive.errors import InputError, quoted


def open_workbook(file: str, raw: IO[bytes], options: ReadOptions) -> Sheet:
    title, titles, rows = _worksheet(file, raw, options.get("sheet"))
    head = first_rows(enumerate(rows, 1), options.get("header_row"))
    header = find_header(file, head, options.get("header_row"))
    table = text_table(rows[header.last_line :], len(header.names))
    others = [name for name in titles if name != title]
    sheet = Sheet(
        file,
        f"a workbook, from sheet '{title}'" + (f" and not {quoted(others)}" if others else ""),
        header.names,
        lambda: [Batch(table, line=lambda row: header.last_line + row + 1)],
        notes=header.notes,
        metadata=qualtrics_metadata(header.names, head),
        row_names_at=header.row_names_at,
    )
    for address, row, column in uncalculated_cells(raw, title):
        problem = (
            f"cell {address} is a formula that was saved without its result. Open the workbook in "
            "a spreadsheet program and save it again."
        )
        if row <= header.last_line or column >= len(header.names):
            sheet.refuse(problem)
        sheet.unreadable.setdefault(header.names[column], problem)
    return sheet


def _worksheet(file: str, raw: IO[bytes], title: str | None) -> tuple[str, list[str], Any]:
    """The chosen sheet's title, all titles, and its rows as text."""
    calamine = import_extra("python_calamine", "excel", file)
    if raw.read(2) == b"PK":
        with zipfile.ZipFile(raw) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
        check_expansion(file, raw.seek(0, SEEK_END), expanded)
    raw.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(raw)
        open_tab = partial(book.get_sheet_by_name, load_merged_cells=False)
        titles = book.sheet_names
        if not titles or title not in (None, *titles):
            raise InputError(f"{file} has no sheet '{title}'. Its sheets are {quoted(titles)}.")
        hidden = {
            own.name
            for own in book.sheets_metadata
            if own.visible != calamine.SheetVisibleEnum.Visible
        }
        shown = [name for name in titles if name not in hidden] or titles
        tables = (tab for tab in map(open_tab, shown) if tab.width > 1)
        tab = open_tab(title) if title else next(tables, None) or open_tab(shown[0])
        last_row, last_column = tab.end or (0, 0)
        check_cells(file, (last_row + 1) * (last_column + 1), MOST_LOOSE_CELLS)
        cells = tab.to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.PasswordError as error:
        raise InputError(f"{file} has a password. Save a copy without one.") from error
    except calamine.CalamineError as error:
        if "limit exceeded" not in str(error):
            raise damaged(file, error) from error
        raise InputError(
            f"{file} has a sheet that is too large ({error}). Clear any stray cell far from the "
            "table, or save it as CSV."
        ) from error

    failed, as_text = calamine.CellError, lru_cache(1 << 12, typed=True)(label_text)
    rows = [
        [cell.value if type(cell) is failed else as_text(cell) for cell in row] for row in cells
    ]
    return tab.name, titles, rows

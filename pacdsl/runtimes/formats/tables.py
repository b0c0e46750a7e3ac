"""Tables as CSV files and .xlsx workbooks."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from io import BytesIO, StringIO

from pacdsl.compiler.tables.cells import never_a_formula
from pacdsl.compiler.tables.columns import Cell
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.markup import NOT_IN_XML
from pacdsl.runtimes.formats.model import Model

_LONGEST_SHEET_NAME = 31
_WIDEST_COLUMN = 60


def encode_csv(model: Model) -> bytes:
    table, *others = model.tables
    if others:
        names = spelling.listed(table.name for table in model.tables)
        hint = (
            f"choose one, as in `-o list.csv:{table.name}`; or write `-o {{output}}.csv`, or a workbook, `-o all.xlsx`"
        )
        raise Fault("output-format-unsuited", f"a CSV file holds one table, and the plan outputs {names}", hint)
    csv.writer(text := StringIO()).writerows([table.headings, *(map(_as_text, row) for row in table.rows)])
    # With no byte order mark, Excel reads UTF-8 in the computer's own code page.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return never_a_formula(cell)
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell).lower()


def encode_xlsx(model: Model) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, names = Workbook(write_only=True), set[str]()
    book.properties.creator, book.properties.title = "pacdsl", NOT_IN_XML.sub(" ", model.title)
    for table in model.tables:
        sheet = book.create_sheet(_sheet_name(table.name, names))
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip(table.headings, *table.rows[:1000], strict=True), start=1):
            width = min(2 + max(len(str(cell)) for cell in column), _WIDEST_COLUMN)
            sheet.column_dimensions[get_column_letter(number)].width = width
        rows: list[Sequence[Cell]] = [table.headings, *table.rows]
        for number, row in enumerate(rows):
            cells: list[object] = list(row)
            for index, value in enumerate(row):
                if isinstance(value, str):
                    cells[index] = cell = WriteOnlyCell(sheet, NOT_IN_XML.sub(" ", value))
                    # Otherwise text that starts with `=` is stored as a formula, and `#N/A` as an error.
                    cell.data_type = "s"
                    if not number:
                        cell.font = Font(bold=True)
            sheet.append(cells)
    book.save(data := BytesIO())
    return data.getvalue()


def _sheet_name(name: str, taken: set[str]) -> str:
    """Excel limits the length of a sheet's name, doesn't tell names apart by case, and keeps `History` for itself."""
    fitting, number = re.sub("(?i)^history$", r"\g<0>_", name)[:_LONGEST_SHEET_NAME], 1
    while fitting.casefold() in taken:
        number += 1
        fitting = f"{name[: _LONGEST_SHEET_NAME - 5]} {number}"
    taken.add(fitting.casefold())
    return fitting

"""The cells of an .xlsx workbook, as text."""

from __future__ import annotations

import re
import warnings
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from unicodedata import normalize
from zipfile import ZipFile

from openpyxl import load_workbook

from pacdsl.compiler.tables.cells import SheetError, StoredNumber, unit_named
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault

_MOST_UNPACKED_BYTES = 100_000_000
_MOST_CELLS = 3_000_000
# The text that a number format shows as it is: quoted, or after a backslash.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')


class Worksheet(NamedTuple):
    """`others` are the titles of the workbook's other visible sheets."""

    title: str
    rows: list[list[str]]
    others: list[str]


def worksheet(data: bytes, shown: str, title: str | None) -> Worksheet:
    """The sheet of that title, or else the first that isn't hidden. A formula gives its saved value."""
    try:
        if sum(member.file_size for member in ZipFile(BytesIO(data)).infolist()) > _MOST_UNPACKED_BYTES:
            raise Fault(
                "limit", f"`{shown}` unpacks to more than the limit for a workbook, {_MOST_UNPACKED_BYTES:,} bytes"
            )
        # The reader warns of styles and extensions that it leaves out.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheet = visible[0] if title is None else _titled(book.worksheets, title, shown)
            # Some programs record a size that is too small, and the rest would be dropped.
            sheet.reset_dimensions()
            rows, count = [], 0
            for cells in sheet.iter_rows():
                if (count := count + 1 + len(cells)) > _MOST_CELLS:
                    raise Fault("limit", f"`{shown}` has more than {_MOST_CELLS:,} cells, which is the limit")
                rows.append([_text(cell) for cell in cells])
            return Worksheet(sheet.title, rows, [other.title for other in visible if other is not sheet])
    except Fault:
        raise
    # A damaged archive or damaged XML can raise almost anything.
    except Exception:
        message = (
            f"`{shown}` is not a workbook that can be read: it is damaged, has a password, or is of another format"
        )
        raise Fault("unreadable", message, "open it and save it again as .xlsx, or as CSV") from None


def _titled(sheets: list[Any], title: str, shown: str) -> Any:
    """Spreadsheets don't tell titles apart by their letter case, and a space at the end of one can't be seen."""
    alike = [sheet for sheet in sheets if sheet.title.strip().casefold() == title.strip().casefold()]
    if not alike:
        hint = f"its sheets are {spelling.listed(sheet.title for sheet in sheets)}"
        raise Fault("bad-table", f"`{shown}` has no sheet `{title}`", hint)
    return next((sheet for sheet in alike if sheet.title == title), alike[0])


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float):
        if cell.number_format.strip("0") == "" and isinstance(value, int):
            # A format such as 000 shows the zeros of a mark such as 007.
            return StoredNumber(str(value).zfill(len(cell.number_format)))
        if "%" in _LITERAL.sub("", cell.number_format):
            # 25% is stored as 0.25, which a heading such as `fill (%)` would make a hundredth again.
            return StoredNumber(f"{100 * value:.15g}%")
        return StoredNumber(f"{value:.15g}{_unit_in(cell.number_format)}")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return SheetError(value) if cell.data_type == "e" else normalize("NFC", str(value).strip())


@lru_cache(maxsize=256)
def _unit_in(number_format: str) -> str:
    """A format such as `0.00 "m"` shows a unit that the stored number lacks."""
    shown = "".join(quoted or escaped for quoted, escaped in _LITERAL.findall(number_format.split(";")[0]))
    unit = unit_named(shown)
    return f" {unit}" if unit else ""

"""The cells of an .xlsx workbook, as text."""

from __future__ import annotations

import re
import warnings
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from pacdsl.compiler.tables.cells import SheetError, StoredNumber, unit_named
from pacdsl.dsl.diagnostics import Fault

_MOST_UNPACKED_BYTES = 100_000_000
_MOST_CELLS = 3_000_000


def first_sheet(data: bytes, shown: str) -> list[list[str]]:
    """The rows of the first sheet that isn't hidden. A formula gives the value that was saved with it."""
    try:
        if sum(member.file_size for member in ZipFile(BytesIO(data)).infolist()) > _MOST_UNPACKED_BYTES:
            raise Fault(
                "limit", f"`{shown}` unpacks to more than the limit for a workbook, {_MOST_UNPACKED_BYTES:,} bytes"
            )
        # The reader warns of styles and extensions that it leaves out.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheet = next(sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            # Some programs record a size that is too small, and the rest would be dropped.
            sheet.reset_dimensions()
            rows, count = [], 0
            for cells in sheet.iter_rows():
                if (count := count + 1 + len(cells)) > _MOST_CELLS:
                    raise Fault("limit", f"`{shown}` has more than {_MOST_CELLS:,} cells, which is the limit")
                rows.append([_text(cell) for cell in cells])
            return rows
    except Fault:
        raise
    # A damaged archive or damaged XML can raise almost anything.
    except Exception:
        message = (
            f"`{shown}` is not a workbook that can be read: it is damaged, has a password, or is of another format"
        )
        raise Fault("unreadable", message, "open it and save it again as .xlsx, or as CSV") from None


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float):
        if cell.number_format.strip("0") == "" and isinstance(value, int):
            # A format such as 000 shows the zeros of a mark such as 007.
            return StoredNumber(str(value).zfill(len(cell.number_format)))
        return StoredNumber(f"{value:.15g}{_unit_in(cell.number_format)}")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return SheetError(value) if cell.data_type == "e" else str(value).strip()


@lru_cache(maxsize=256)
def _unit_in(number_format: str) -> str:
    """A format such as `0.00 "m"` shows a unit that the stored number lacks."""
    shown = "".join(
        quoted or escaped for quoted, escaped in re.findall(r'"([^"]*)"|\\(.)', number_format.split(";")[0])
    )
    unit = unit_named(shown)
    return f" {unit}" if unit else ""

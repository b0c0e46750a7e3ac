"""The rows of a CSV file, or of one sheet of a workbook, from the header down."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from pacdsl.compiler.tables.cells import AS_ASCII, StoredNumber, bare_number, marks_shown, unit_named
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import LENGTH_UNITS

MOST_BYTES = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm")
# Semicolons come first, so that a table of one column keeps its decimal commas.
_DELIMITERS = ";,\t|"
_HEADER_WITHIN = 20
_UNIT_AT_END = re.compile(r"(.+?)(?: ?[(\[](?:in )?([^(\[]+)[)\]]|(?: in |[ _/]|, | / )([^ _/]+))")
_UNIT_IN_TITLE = re.compile(r"(?:\b(?:in|en|units?|einheit)\b[:= ]+|[(\[](?=\w+[)\]]))(?=([a-z]+)\b)", re.IGNORECASE)


class Row(NamedTuple):
    """`number` is the one that a spreadsheet shows."""

    number: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [index for index, text in enumerate(self.cells) if text]

    @property
    def label(self) -> str:
        """The text of its first filled cell."""
        return next(filter(None, self.cells))


class Sheet:
    """The header is the row, and the way of dividing it, with the most headings that `is_known` accepts.

    `named` is how many that is. `shown` is the file's name in messages. `title` chooses a workbook's sheet, and
    `others` are then the titles of its other visible sheets.
    """

    def __init__(
        self, path: Path, shown: str, encoding: str, is_known: Callable[[str], object], title: str | None = None
    ) -> None:
        self.shown, self.title, self.others = shown, title, list[str]()
        data = _bytes(path, shown)
        self._readers: dict[str, Callable[..., Iterable[list[str]]]]
        if path.suffix.lower() in WORKBOOKS:
            from pacdsl.compiler.tables.workbook import worksheet

            self.title, cells, self.others = worksheet(data, shown, title)
            self._readers = {"": lambda strict: cells}
        elif title is not None:
            raise Fault("bad-table", f"`{shown}` is not a workbook, so it has no sheet `{title}`", "remove `sheet=`")
        else:
            text = _decoded(data, shown, encoding)
            self._readers = {delimiter: partial(_records, text, delimiter) for delimiter in _DELIMITERS}
        candidates = [
            (sum(bool(is_known(cell)) for cell in set(row.cells)), delimiter, row)
            for delimiter in self._readers
            for row in islice(self._rows(delimiter, strict=False), _HEADER_WITHIN)
        ]
        nothing = (0, next(iter(self._readers)), Row(0, []))
        self.named, self.delimiter, self.header = max(candidates, key=lambda found: found[0], default=nothing)
        self._heading_rows = [self.header]
        if units := _row_of_units(*islice(self._below_header(strict=False), 2)):
            self._heading_rows.append(units)
            headings = [_with_unit(heading, units.cell(index)) for index, heading in enumerate(self.header.cells)]
            self.header = Row(self.header.number, headings)

    def rows(self) -> Iterator[Row]:
        """Those below the header that aren't empty. A printed table repeats its header on each page."""
        return self._below_header(strict=True)

    def _below_header(self, *, strict: bool) -> Iterator[Row]:
        headings = [row.cells for row in self._heading_rows]
        rows = self._rows(self.delimiter, strict=strict)
        return (row for row in rows if row.number > self.header.number and row.cells not in headings)

    def title_unit(self, other_than: str) -> str | None:
        """A unit of length that a row above the header names, as in "All sizes in cm"."""
        titles = takewhile(lambda row: row.number < self.header.number, self._rows(self.delimiter, strict=False))
        units = (unit_named(word) for row in titles for word in _UNIT_IN_TITLE.findall(" ".join(row.cells)))
        return next((unit for unit in units if unit in LENGTH_UNITS and unit != other_than), None)

    @property
    def first_row(self) -> Row:
        return next(self._rows(self.delimiter, strict=False))

    def _rows(self, delimiter: str, *, strict: bool) -> Iterator[Row]:
        number = 0
        try:
            for number, cells in enumerate(self._readers[delimiter](strict=strict), start=1):
                if any(cells):
                    yield Row(number, cells)
        except csv.Error as problem:
            if strict:
                message = f"`{self.shown}`, row {number + 1}: {problem}"
                raise Fault("bad-table", message, "look for a lone quote") from None

    def decimal_mark(self, numbers: Iterable[str]) -> str | None:
        """The mark that these cells show, if they show just one."""
        texts = [text for text in numbers if not isinstance(text, StoredNumber)]
        marks = marks_shown(texts)
        # Spreadsheets with decimal commas divide cells by semicolons; elsewhere a point needs no further evidence.
        if not marks and (self.delimiter != ";" or len(self.header.cells) == 1) and not any("," in t for t in texts):
            return "."
        return marks.pop() if len(marks) == 1 else None

    def fault(self, code: str, row: Row, index: int, message: str, hint: str | None = None) -> Fault:
        """`message` goes on from the cell's name and text."""
        heading = shortened(self.header.cell(index), 40)
        under = f" ({heading})" if row is not self.header and heading else ""
        text = f"`{shortened(row.cell(index), 40)}`" if row.cell(index) else "it"
        return Fault(code, f"`{self.shown}`, cell {letters(index)}{row.number}{under}: {text} {message}", hint)


def _row_of_units(row: Row | None = None, below: Row | None = None) -> Row | None:
    """The row, if it names a unit above a number, and has no number of its own."""
    if row is None or below is None or any(bare_number(cell) is not None for cell in row.cells):
        return None
    above_numbers = (cell for index, cell in enumerate(row.cells) if bare_number(below.cell(index)) is not None)
    return row if any(unit_named(cell.strip("()[]")) for cell in above_numbers) else None


def _with_unit(heading: str, unit: str) -> str:
    """A dash in a row of units stands for none."""
    unit = unit.strip("()[]-–")
    return f"{heading} ({unit})" if heading and unit and not heading.endswith((f"({unit})", f"[{unit}]")) else heading


def folded(heading: str) -> str:
    """The heading without its letter case, or the marks between its words."""
    return re.sub(r"[\s_.-]+", "", heading.casefold())


def name_and_unit(heading: str) -> Iterator[tuple[str, str | None]]:
    """The ways to read a heading: as a name alone, and as a name with a unit at its end."""
    heading = " ".join(heading[:200].translate(AS_ASCII).split())
    yield heading, None
    if (found := _UNIT_AT_END.fullmatch(heading)) and (unit := unit_named(found[2] or found[3])):
        yield found[1], unit


def without_remark(heading: str) -> str:
    """`Cost` for `Cost (€)`. What is in brackets may be a unit that pacdsl lacks, so a quantity can't go without it."""
    return re.sub(r"(?<=\S)\s*[(\[][^(\[]*[)\]]$", "", heading[:200].translate(AS_ASCII))


def letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return ([cell.strip() for cell in cells] for cells in reader)


def _bytes(path: Path, shown: str) -> bytes:
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise Fault("unreadable", f"`{shown}` is not a CSV or .xlsx file", "save it as one of those")
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as problem:
        raise Fault("unreadable", f"`{shown}` can't be read: {problem.strerror}") from None
    if len(data) > MOST_BYTES:
        raise Fault("limit", f"`{shown}` is larger than the limit for a table, {MOST_BYTES:,} bytes")
    return data


def _decoded(data: bytes, shown: str, encoding: str) -> str:
    try:
        return normalize("NFC", data.decode(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise Fault("unreadable", f"`{encoding}` is not an encoding", "try cp1252 or utf-16") from None
    except UnicodeError:
        hint = 'save it as "CSV UTF-8", or name its encoding: `encoding="cp1252"` in `read`, or `--encoding` in a batch'
        raise Fault("unreadable", f"`{shown}` is not {encoding} text", hint) from None

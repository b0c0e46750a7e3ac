"""A table's rows as records of a declared type."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.compiler import vectors
from pacdsl.compiler.tables.cells import Reading, SheetError, check_unit, number_in, split_items, suffix_of, truth_in
from pacdsl.compiler.tables.columns import Column, columns_of
from pacdsl.compiler.tables.footer import NOTE_HINT, data_among
from pacdsl.compiler.tables.sheet import Row, Sheet, folded, letters, name_and_unit, without_remark
from pacdsl.compiler.values import check_length
from pacdsl.dsl import limits, spelling, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import LENGTH_UNITS

UNITLESS = (types.TEXT, types.BOOL, types.INT, types.NUMBER)
# The mark with which a written table keeps text from being taken for a formula.
_TEXT_MARK = re.compile(r"^'(?=[-=+@])")


class _Found(NamedTuple):
    """Where a column is in the file, and the unit in its heading. `part` is for a point that is all in one cell."""

    position: int
    unit: str | None
    part: int | None = None


class Options(NamedTuple):
    """`title` chooses a workbook's sheet. `blank` is what a blank cell of text stands for."""

    decimal: str | None
    encoding: str
    title: str | None
    blank: str | None


@lru_cache(maxsize=8)
def read_records(
    path: Path, version: str, shown: str, record: Type, unit: str, options: Options
) -> tuple[list[dict[str, Any]], str | None]:
    """The records, and a sentence about any rows that are left out.

    `version` changes with the file's bytes, so that only an unchanged file is answered from memory.
    """
    columns = columns_of(record)
    names = {folded(name) for column in columns for name in (column.name, column.field)}

    def is_known(heading: str) -> bool:
        return any(folded(name) in names for name in (without_remark(heading), *dict(name_and_unit(heading))))

    sheet = Sheet(path, shown, options.encoding, is_known, options.title)
    found = {column: _find(sheet, column, columns) for column in columns}
    rows = []
    for row in sheet.rows():
        rows.append(row)
        check_length(len(rows))
    rows, left_out = data_among(sheet, rows)
    _check_width(sheet, rows)
    numeric = {place.position for column, place in found.items() if column.type.is_numeric and place.part is None}
    decimal = options.decimal or sheet.decimal_mark(row.cell(index) for row in rows for index in numeric)
    reading = Reading(decimal, title_unit=sheet.title_unit(other_than=unit))
    readers = [(place.position, _reader(column, place, reading, LENGTH_UNITS[unit])) for column, place in found.items()]
    records = []
    for row in rows:
        values = []
        for index, read in readers:
            if not (text := row.cell(index)) and (read is not _text or options.blank is None):
                hint = "fill it in, or remove the row" + ', or give `read` a `blank=""`' * (read is _text)
                raise sheet.fault("bad-cell", row, index, "is blank", hint + f"; {NOTE_HINT}" * (len(row.filled) == 1))
            try:
                values.append(read(text) if text else options.blank)
            except Fault as fault:
                raise sheet.fault(fault.code, row, index, fault.message, fault.hint) from None
        try:
            records.append(_assembled(record, iter(values).__next__))
        except Fault as fault:
            raise Fault(fault.code, f"`{shown}`, row {row.number}: {fault.message}", fault.hint) from None
    return records, left_out


def _find(sheet: Sheet, column: Column, columns: list[Column]) -> _Found:
    for name, part in dict.fromkeys([(column.name, None), (column.field, column.part)]):
        matches = [
            _Found(index, unit, part)
            for index, heading in enumerate(sheet.header.cells)
            for written, unit in name_and_unit(heading)
            if folded(written) == folded(name)
        ]
        if not matches and column.type in UNITLESS:
            plain = [folded(without_remark(heading)) for heading in sheet.header.cells]
            matches = [_Found(index, None, part) for index, written in enumerate(plain) if written == folded(name)]
        # Fields such as `d` and `D` are told apart by their letter case.
        if sum(folded(other.name) == folded(column.name) for other in columns) > 1:
            matches = [match for match in matches if sheet.header.cells[match.position].startswith(name)]
        if len(matches) > 1:
            message = f"repeats column {letters(matches[0].position)}"
            raise sheet.fault("bad-column", sheet.header, matches[1].position, message, "rename or remove one")
        if matches:
            try:
                if matches[0].unit and column.type != types.TEXT:
                    check_unit(matches[0].unit, column.type)
            except Fault as fault:
                raise sheet.fault("bad-column", sheet.header, matches[0].position, fault.message, fault.hint) from None
            return matches[0]
    elsewhere = ""
    if sheet.others:
        elsewhere = (
            f"; only its sheet `{sheet.title}` was read, and `sheet=` chooses {spelling.listed(sheet.others, 'or')}"
        )
    if not sheet.named:
        wanted = spelling.listed(column.name for column in columns)
        message = f"`{sheet.shown}` has no row that names any of the columns {wanted}"
        raise Fault(
            "bad-table", message, "add a header, or name the type's fields after the file's headings" + elsewhere
        )
    headings = spelling.listed(filter(None, sheet.header.cells), most=12)
    hint = f"its headings, in row {sheet.header.number}, are {headings}; one may end in a unit, as in `x (m)`"
    raise Fault("bad-column", f"`{sheet.shown}` has no column `{column.name}`", hint + elsewhere)


def _check_width(sheet: Sheet, rows: list[Row]) -> None:
    """A comma in a number or a name, with no quotes, moves every later cell on by one."""
    width = len(sheet.header.cells)
    if sheet.delimiter and (long := next((row for row in rows if any(row.cells[width:])), None)):
        hint = f"give the column a heading, or put quotes round a cell that has `{sheet.delimiter}` in it"
        raise sheet.fault("bad-table", long, long.filled[-1], "is beyond the header's last column", hint)


def _reader(column: Column, place: _Found, reading: Reading, unit_size: float) -> Callable[[str], Any]:
    if column.type == types.TEXT:
        return _text
    if column.type == types.BOOL:
        return truth_in
    if place.part is None:
        return partial(_number, column.type, reading._replace(unit=place.unit), unit_size)
    part, sizes = place.part, (2,) if column.whole == types.POINT2 else (2, 3)

    def coordinate(text: str) -> float:
        if len(parts := split_items(text.removeprefix("(").removesuffix(")"))) not in sizes:
            raise Fault(
                "bad-cell", f"is not {types.a(column.whole)}", "write it like (10, 2.5), or use a column for each part"
            )
        return _number(column.type, reading._replace(decimal=".", unit=place.unit), unit_size, [*parts, "0"][part])

    return coordinate


def _text(text: str) -> str:
    if isinstance(text, SheetError):
        raise Fault("bad-cell", "is a formula's error", "mend the formula")
    if len(text) > limits.TEXT_LENGTH:
        raise Fault("limit", f"is longer than a text may be, {limits.TEXT_LENGTH:,} characters")
    return _TEXT_MARK.sub("", text).replace("\r\n", "\n")


def _number(of_type: Type, reading: Reading, unit_size: float, text: str) -> float:
    value, unit = number_in(text, of_type, reading)
    return value if of_type == types.INT else value * (suffix_of(unit).factor if unit else unit_size**of_type.length)


def _assembled(of_type: Type, take: Callable[[], Any]) -> Any:
    """A value from those of its columns, in order."""
    if of_type.fields:
        return {name: _assembled(field, take) for name, field in of_type.fields}
    if of_type.name == "Point2":
        return vectors.Point2(take(), take())
    if of_type.name == "Direction":
        return vectors.direction((take(), take(), take()))
    return vectors.Point(take(), take(), take()) if of_type.name == "Point" else take()

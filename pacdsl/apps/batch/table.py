"""Variants from a table, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pacdsl.apps.batch.cells import Reading, check_unit, literal_of, marks_shown, unit_named
from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.batch.variants import Family, Variant, check_count, choices_of, numbered, parameters_hint
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened

MOST_BYTES = 20_000_000
# Semicolons come first, so that a table of one column keeps its decimal commas.
_DELIMITERS = ";,\t|"
_HEADER_WITHIN = 20
# Any other unknown heading may be a misspelt parameter.
_REMARKS = re.compile(r"(note|remark|comment|description)s?")
_TOTALS = re.compile(r"((grand|sub)?totals?|sum|summe|gesamt|average):?")
_UNIT_AT_END = re.compile(r"(.+?)(?: ?[(\[](?:in )?([^(\[]+)[)\]]|(?: in |[ _/]|, | / )([^ _/]+))")


class _Row(NamedTuple):
    number: int
    cells: list[str]


class _Column(NamedTuple):
    """`parameter` is None for the variants' names."""

    parameter: str | None
    unit: str | None = None


def read_table(
    plan: Plan, path: Path, *, ignore: Sequence[str] = (), decimal: str | None = None, encoding: str = "utf-8"
) -> Family:
    table = _Table(plan, path, _text(path, encoding), ignore)
    return table.family(decimal or table.decimal_mark())


def _text(path: Path, encoding: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise Fault("limit", f"`{path}` is larger than the limit for a table, {MOST_BYTES:,} bytes")
        return data.decode(encoding).removeprefix("\ufeff")
    except OSError as problem:
        raise Fault("unreadable", f"`{path}` can't be read: {problem.strerror}") from None
    except LookupError:
        raise Fault("unreadable", f"`{encoding}` is not an encoding", "try cp1252 or utf-16") from None
    except UnicodeError:
        hint = 'save it as "CSV UTF-8", or name its encoding: `--encoding cp1252`, `--encoding utf-16`'
        raise Fault("unreadable", f"`{path}` is not {encoding} text", hint) from None


def _folded(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading.casefold())


class _Table:
    def __init__(self, plan: Plan, path: Path, text: str, ignore: Sequence[str]) -> None:
        self.plan, self.path, self.text = plan, path, text
        self.ignored = set(map(_folded, ignore))
        self.delimiter, self.header = self._find_header()
        self.columns = self._columns()
        self.rows = []
        for row in self._rows(self.delimiter):
            # A printed table repeats its header on each page.
            if row.number > self.header.number and row.cells != self.header.cells:
                self.rows.append(row)
                check_count(len(self.rows))
        if not self.rows:
            raise Fault("bad-table", f"`{path}` has no rows below its header", "add a row for each variant")

    def _rows(self, delimiter: str, *, strict: bool = True) -> Iterator[_Row]:
        """Those that aren't empty, numbered as a spreadsheet shows them."""
        reader = csv.reader(
            io.StringIO(self.text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
        )
        number = 0
        try:
            for number, cells in enumerate(reader, start=1):
                if any(cells := [each.strip() for each in cells]):
                    yield _Row(number, cells)
        except csv.Error as problem:
            if strict:
                raise Fault(
                    "bad-table", f"`{self.path}`, row {number + 1}: {problem}", "look for a lone quote"
                ) from None

    def _find_header(self) -> tuple[str, _Row]:
        """The row, and the way of dividing it, that names the most parameters."""
        candidates = [
            (sum(self._column(cell) is not None for cell in set(row.cells)), delimiter, row)
            for delimiter in _DELIMITERS
            for row in islice(self._rows(delimiter, strict=False), _HEADER_WITHIN)
        ]
        named, delimiter, row = max(candidates, key=lambda each: each[0], default=(0, "", _Row(0, [])))
        if not named:
            hint = f"head each column with a parameter's name: {spelling.listed(self.plan.inputs, 'or')}"
            raise Fault("bad-table", f"`{self.path}` has no row that names the plan's parameters", hint)
        return delimiter, row

    def _column(self, heading: str) -> _Column | None:
        heading = " ".join(heading[:200].split())
        if name := self._parameter(heading):
            return _Column(name)
        if _folded(heading) in ("name", "variant"):
            return _Column(None)
        found = _UNIT_AT_END.fullmatch(heading)
        if found and (name := self._parameter(found[1])) and (unit := unit_named(found[2] or found[3])):
            return _Column(name, unit)
        return None

    def _parameter(self, heading: str) -> str | None:
        inputs = self.plan.inputs
        if heading in inputs:
            return heading
        folded = _folded(heading)
        same = [name for name in inputs if _folded(name) == folded] or [
            name for name, each in inputs.items() if each.statement.label and _folded(each.statement.label) == folded
        ]
        return same[0] if len(same) == 1 else None

    def _columns(self) -> dict[int, _Column]:
        columns: dict[int, _Column] = {}
        for index, heading in enumerate(self.header.cells):
            if not heading or self._skipped(index):
                continue
            if (column := self._column(heading)) is None:
                hint = f'{parameters_hint(self.plan, heading)} To skip the column, add `--ignore "{heading[:40]}"`'
                raise self._fault("bad-column", self.header, index, "is not a parameter of the plan", hint)
            if twin := [at for at, other in columns.items() if other.parameter == column.parameter]:
                raise self._fault("bad-column", self.header, index, f"repeats column {_letters(twin[0])}", "remove one")
            if column.parameter in self.plan.fixed:
                raise self._fault("bad-column", self.header, index, "is also set by `-p`", "remove one of them")
            if column.parameter and column.unit:
                try:
                    check_unit(column.unit, self.plan.inputs[column.parameter].binding.type)
                except Fault as fault:
                    raise self._fault("bad-column", self.header, index, fault.message) from None
            columns[index] = column
        return columns

    def _skipped(self, index: int) -> bool:
        heading = self.header.cells[index] if index < len(self.header.cells) else ""
        if _REMARKS.fullmatch(_folded(heading)) and not self._column(heading):
            return True
        return (_folded(heading) or _letters(index).casefold()) in self.ignored

    def decimal_mark(self) -> str | None:
        """The one that the table's other numbers show, if they show just one."""
        numeric = [
            index
            for index, (name, _) in self.columns.items()
            if name and self.plan.inputs[name].binding.type.is_numeric
        ]
        texts = [row.cells[index] for row in self.rows for index in numeric if index < len(row.cells)]
        marks = marks_shown(texts)
        # Spreadsheets with decimal commas divide cells by semicolons; elsewhere a point needs no further evidence.
        if not marks and (self.delimiter != ";" or len(self.header.cells) == 1) and not any("," in t for t in texts):
            return "."
        return marks.pop() if len(marks) == 1 else None

    def family(self, decimal: str | None) -> Family:
        choices = choices_of(self.plan)
        variants: list[Variant] = []
        rows_by_file: dict[str, int] = {}
        empty: list[str] = []
        for row in self.rows:
            self._check_shape(row)
            name, values = numbered(self.plan, len(variants) + 1), {}
            for index, (parameter, unit) in self.columns.items():
                text = row.cells[index] if index < len(row.cells) else ""
                if parameter is None:
                    name = text or name
                elif not text:
                    empty.append(f"{_letters(index)}{row.number}")
                else:
                    reading = Reading(decimal, unit, choices.get(parameter, ()))
                    try:
                        values[parameter] = literal_of(text, self.plan.inputs[parameter].binding.type, reading)
                    except Fault as fault:
                        raise self._fault(fault.code, row, index, fault.message, fault.hint) from None
            variants.append(variant := Variant(name, values))
            if (first := rows_by_file.setdefault(variant.stem.casefold(), row.number)) != row.number:
                index = next(at for at, column in self.columns.items() if column.parameter is None)
                hint = "rename one; names that differ only by case, or by marks such as / and :, make the same file"
                raise self._fault("bad-cell", row, index, f"would have the same files as row {first}", hint)
        given = {column.parameter for column in self.columns.values()} | set(self.plan.fixed)
        notes = []
        if missing := [name for name in self.plan.inputs if name not in given]:
            notes.append(f"with no column, and so at the plan's default: {spelling.listed(missing)}")
        if empty:
            notes.append(f"empty, and so at the plan's default: {spelling.listed(empty, most=8)}")
        if self.header.number > 1 and (above := next(self._rows(self.delimiter))).number < self.header.number:
            notes.append(
                f"the header is row {self.header.number}; what is above it, from row {above.number}, is skipped"
            )
        return Family(variants, notes)

    def _check_shape(self, row: _Row) -> None:
        filled = [index for index, text in enumerate(row.cells) if text]
        first = self.columns.get(filled[0])
        if (
            row is self.rows[-1]
            and not (first and first.parameter)
            and _TOTALS.fullmatch(_folded(row.cells[filled[0]]))
        ):
            raise self._fault("bad-table", row, filled[0], "looks like a row of totals", "remove the row, or rename it")
        for index in filled:
            if index not in self.columns and not self._skipped(index):
                hint = f"give it one, or add `--ignore {_letters(index)}`"
                hint += "; a number with a comma in it needs quotes" * (self.delimiter == ",")
                raise self._fault("bad-table", row, index, "is in a column with no heading", hint)
        if len(row.cells) == 1 and max(self.columns, default=0) > 0:
            raise self._fault("bad-table", row, 0, "is alone in its row", "remove the row, or give it its other cells")

    def _fault(self, code: str, row: _Row, index: int, message: str, hint: str | None = None) -> Fault:
        text = row.cells[index] if index < len(row.cells) else ""
        under = f" ({self.header.cells[index]})" if row is not self.header and index in self.columns else ""
        shown = shortened(text, 40)
        return Fault(code, f"`{self.path}`, cell {_letters(index)}{row.number}{under}: `{shown}` {message}", hint)


def _letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)

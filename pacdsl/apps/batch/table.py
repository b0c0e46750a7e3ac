"""Variants from a table, as a spreadsheet saves it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.batch.variants import Family, Variant, check_count, choices_of, numbered, parameters_hint
from pacdsl.compiler.tables.cells import Reading, check_unit, literal_of
from pacdsl.compiler.tables.footer import NOTE_HINT, data_among
from pacdsl.compiler.tables.sheet import Row, Sheet, folded, letters, name_and_unit
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault

# Any other unknown heading may be a misspelt parameter.
_REMARKS = re.compile(r"(note|remark|comment|description)s?")


class _Column(NamedTuple):
    """`parameter` is None for the variants' names."""

    parameter: str | None
    unit: str | None = None


def read_table(
    plan: Plan, path: Path, *, ignore: Sequence[str] = (), decimal: str | None = None, encoding: str = "utf-8"
) -> Family:
    table = _Table(plan, path, encoding, ignore)
    return table.family(decimal or table.decimal_mark())


class _Table:
    def __init__(self, plan: Plan, path: Path, encoding: str, ignore: Sequence[str]) -> None:
        self.plan = plan
        self.ignored = set(map(folded, ignore))
        self.sheet = Sheet(path, str(path), encoding, self._column)
        if not self.sheet.named:
            hint = f"head each column with a parameter's name: {spelling.listed(self.plan.inputs, 'or')}"
            raise Fault("bad-table", f"`{path}` has no row that names the plan's parameters", hint)
        self.header = self.sheet.header
        self.columns = self._columns()
        self.rows: list[Row] = []
        for row in self.sheet.rows():
            self.rows.append(row)
            check_count(len(self.rows))
        values = [index for index, column in self.columns.items() if column.parameter]
        self.rows, self.left_out = data_among(self.sheet, self.rows, values)
        if not self.rows:
            raise Fault("bad-table", f"`{path}` has no rows below its header", "add a row for each variant")

    def _column(self, heading: str) -> _Column | None:
        for written, unit in name_and_unit(heading):
            if name := self._parameter(written):
                return _Column(name, unit)
        return _Column(None) if folded(heading) in ("name", "variant") else None

    def _parameter(self, heading: str) -> str | None:
        inputs = self.plan.inputs
        if heading in inputs:
            return heading
        wanted = folded(heading)
        same = [name for name in inputs if folded(name) == wanted] or [
            name
            for name, parameter in inputs.items()
            if parameter.statement.label and folded(parameter.statement.label) == wanted
        ]
        return same[0] if len(same) == 1 else None

    def _columns(self) -> dict[int, _Column]:
        columns: dict[int, _Column] = {}
        for index, heading in enumerate(self.header.cells):
            if not heading or self._skipped(index):
                continue
            if (column := self._column(heading)) is None:
                hint = f'{parameters_hint(self.plan, heading)} To skip the column, add `--ignore "{heading[:40]}"`'
                raise self.sheet.fault("bad-column", self.header, index, "is not a parameter of the plan", hint)
            if twin := [at for at, other in columns.items() if other.parameter == column.parameter]:
                raise self.sheet.fault(
                    "bad-column", self.header, index, f"repeats column {letters(twin[0])}", "remove one"
                )
            if column.parameter in self.plan.fixed:
                raise self.sheet.fault("bad-column", self.header, index, "is also set by `-p`", "remove one of them")
            if column.parameter and column.unit:
                try:
                    check_unit(column.unit, self.plan.inputs[column.parameter].binding.type)
                except Fault as fault:
                    raise self.sheet.fault("bad-column", self.header, index, fault.message) from None
            columns[index] = column
        return columns

    def _skipped(self, index: int) -> bool:
        heading = self.header.cell(index)
        if _REMARKS.fullmatch(folded(heading)) and not self._column(heading):
            return True
        return (folded(heading) or letters(index).casefold()) in self.ignored

    def decimal_mark(self) -> str | None:
        """The one that the table's other numbers show, if they show just one."""
        numeric = [
            index
            for index, (name, _) in self.columns.items()
            if name and self.plan.inputs[name].binding.type.is_numeric
        ]
        return self.sheet.decimal_mark(row.cell(index) for row in self.rows for index in numeric)

    def family(self, decimal: str | None) -> Family:
        choices, title_unit = choices_of(self.plan), self.sheet.title_unit(other_than=self.plan.unit)
        variants: list[Variant] = []
        rows_by_file: dict[str, int] = {}
        empty: list[str] = []
        for row in self.rows:
            self._check_shape(row)
            name, values = numbered(self.plan, len(variants) + 1), {}
            for index, (parameter, unit) in self.columns.items():
                text = row.cell(index)
                if parameter is None:
                    name = text or name
                elif not text:
                    empty.append(f"{letters(index)}{row.number}")
                else:
                    reading = Reading(decimal, unit, choices.get(parameter, ()), title_unit)
                    try:
                        values[parameter] = literal_of(text, self.plan.inputs[parameter].binding.type, reading)
                    except Fault as fault:
                        raise self.sheet.fault(fault.code, row, index, fault.message, fault.hint) from None
            variants.append(variant := Variant(name, values))
            if (first := rows_by_file.setdefault(variant.stem.casefold(), row.number)) != row.number:
                index = next(at for at, column in self.columns.items() if column.parameter is None)
                hint = "rename one; names that differ only by case, or by marks such as / and :, make the same file"
                raise self.sheet.fault("bad-cell", row, index, f"would have the same files as row {first}", hint)
        given = {column.parameter for column in self.columns.values()} | set(self.plan.fixed)
        notes = [self.left_out] if self.left_out else []
        if missing := [name for name in self.plan.inputs if name not in given]:
            notes.append(f"with no column, and so at the plan's default: {spelling.listed(missing)}")
        if empty:
            notes.append(f"empty, and so at the plan's default: {spelling.listed(empty, most=8)}")
        if self.header.number > 1 and (above := self.sheet.first_row).number < self.header.number:
            notes.append(
                f"the header is row {self.header.number}; what is above it, from row {above.number}, is skipped"
            )
        return Family(variants, notes)

    def _check_shape(self, row: Row) -> None:
        for index in row.filled:
            if index not in self.columns and not self._skipped(index):
                hint = f"give it one, or add `--ignore {letters(index)}`"
                hint += "; a number with a comma in it needs quotes" * (self.sheet.delimiter == ",")
                raise self.sheet.fault("bad-table", row, index, "is in a column with no heading", hint)
        if len(row.cells) == 1 and max(self.columns, default=0) > 0:
            hint = f"remove the row, or give it its other cells; {NOTE_HINT}"
            raise self.sheet.fault("bad-table", row, 0, "is alone in its row", hint)

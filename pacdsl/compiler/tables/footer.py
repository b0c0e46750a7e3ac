"""Tells a table's data from its rows of totals, and from the notes below it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from math import isclose
from typing import NamedTuple

from pacdsl.compiler.tables.cells import bare_number
from pacdsl.compiler.tables.sheet import Row, Sheet, folded
from pacdsl.dsl.shortening import shortened

NOTE_HINT = "a note belongs at the end of the table, below an empty row"
_TOTAL_WORDS = r"(?:grand ?|sub-? ?)?(?:totals?|totale|sum|summe|gesamt|totaal)"
_TOTAL = re.compile(rf"(?:{_TOTAL_WORDS}|average):?")
_TOTAL_IN_LABEL = re.compile(rf"\b(?:{_TOTAL_WORDS}|gesamt\w+|\w+summe)\b", re.IGNORECASE)
# A footnote's mark, a word that opens a note, a colon, or the end of a sentence.
_PROSE = re.compile(
    r"^(?:[*†‡¹²³`]|#\s|\(?\w\)\s|\[\d\]|(?:notes?|source|n\.?b)\b)|\w:(?:\s|$)|\s\w{3,}\.$", re.IGNORECASE
)
# A cell is also prose if it has this many more words than the first of its column.
_MORE_WORDS = 3
# A spreadsheet adds up more digits than it shows.
_ROUNDING = 0.005
_MOST_NAMED = 6


class Data(NamedTuple):
    """`left_out` is a sentence that names the other rows, if there are any."""

    rows: list[Row]
    left_out: str | None


def data_among(sheet: Sheet, rows: list[Row], values: Collection[int] = ()) -> Data:
    """Text in the columns `values` is never taken for the label of a total.

    The first row is data, and shows which columns are filled and which hold numbers.
    """
    if len(rows) < 2:
        return Data(rows, None)
    end = _start_of_notes(sheet, rows)
    totals = _totals(sheet, rows[:end], values)
    others = [*totals.values(), *rows[end:]]
    named = ", ".join(f"row {row.number} (`{shortened(row.label, 30)}`)" for row in others[:_MOST_NAMED])
    more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
    data = [row for row in rows[:end] if row.number not in totals]
    return Data(data, f"totals and notes are left out: {named}{more}" if others else None)


def _start_of_notes(sheet: Sheet, rows: Sequence[Row]) -> int:
    """The first note must read as one, or follow an empty row or a total. If not, it may be data that is cut short."""
    first, start, numeric = rows[0], len(rows), _numeric_columns(rows[0])
    for at in range(len(rows) - 1, 0, -1):
        row, above = rows[at], rows[at - 1]
        if numeric:
            could_be_data = any(bare_number(row.cell(index)) is not None for index in numeric)
        else:
            could_be_data = not _has_blanks(row, first)
        # A line such as "Rows exported:, 40" has a number, but its label ends in a colon.
        if (could_be_data and not row.label.endswith(":")) or _TOTAL.fullmatch(folded(row.label)):
            break
        is_alone = len(row.filled) == 1 and len(sheet.header.filled) > 1
        is_apart = row.number > above.number + 1 or _TOTAL_IN_LABEL.search(above.label)
        if (is_alone and is_apart) or _reads_as_note(row, first):
            start = at
    return start


def _reads_as_note(row: Row, first: Row) -> bool:
    is_wordy = len(row.label.split()) >= len(first.cell(row.filled[0]).split()) + _MORE_WORDS
    return is_wordy or bool(_PROSE.search(row.label) and not _PROSE.search(first.label))


def _numeric_columns(row: Row) -> list[int]:
    return [index for index in row.filled if bare_number(row.cells[index]) is not None]


def _has_blanks(row: Row, first: Row) -> bool:
    return not all(map(row.cell, first.filled))


def _totals(sheet: Sheet, rows: Sequence[Row], values: Collection[int]) -> dict[int, Row]:
    """By their numbers. A label alone proves nothing, since a survey may have a point called "Total station"."""
    first, last = rows[0], rows[-1]
    doubtful = {
        row.number
        for row in rows[1:]
        if row.filled[0] not in values and (_TOTAL_IN_LABEL.search(row.label) or _TOTAL.fullmatch(folded(row.label)))
    }
    if len(rows) > 2 and last.filled[0] > first.filled[0] and first.filled[0] not in values:
        doubtful.add(last.number)
    if not doubtful:
        return {}
    numeric = _numeric_columns(first)
    decimal = sheet.decimal_mark(row.cell(index) for row in rows for index in numeric) or "."
    # Each column's sum since the last total, and since the top.
    recent, overall = dict.fromkeys(numeric, 0.0), dict.fromkeys(numeric, 0.0)
    totals = {}
    for row in rows:
        numbers = {index: number for index in numeric if (number := bare_number(row.cell(index), decimal))}
        if row.number in doubtful:
            adds_up = [
                any(isclose(number, above[index], rel_tol=_ROUNDING) for above in (recent, overall))
                for index, number in numbers.items()
            ]
            is_named = _TOTAL.fullmatch(folded(row.label))
            if is_named:
                is_total = any(adds_up) or _has_blanks(row, first)
            else:
                is_total = bool(adds_up) and all(adds_up) and row is not rows[1]
            if is_total:
                totals[row.number], recent = row, dict.fromkeys(numeric, 0.0)
                continue
            if row is last and (is_named or (any(adds_up) and len(rows) > 2 and _TOTAL_IN_LABEL.search(row.label))):
                message = "looks like a row of totals, but isn't the sum of the rows above it"
                raise sheet.fault("bad-table", row, row.filled[0], message, "remove the row, or rename it")
        for index, number in numbers.items():
            recent[index] += number
            overall[index] += number
    return totals

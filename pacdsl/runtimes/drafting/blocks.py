"""What is written on a sheet besides its views: the border, the title block, notes and tables."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import tau
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from pacdsl.compiler.drawings import Projection
from pacdsl.runtimes.drafting.canvas import Figure
from pacdsl.runtimes.formats.drawing.lettering import one_line, text_width, wrapped
from pacdsl.runtimes.formats.drawing.sheet import TEXT_HEIGHT, Arc, Mark, Text, line

MARGIN = 10.0
TITLE_SIZE = 132 + 30j
_SMALL, _ROW, _WIDEST_CELL = 2.2, 5.0, 70.0
_ZONE = 50.0
T = TypeVar("T")


class Title(NamedTuple):
    name: str
    plan: str
    material: str
    mass: str
    unit: str
    projection: Projection


class Table(NamedTuple):
    """`figures` are the numbers of the columns that are set to the right."""

    caption: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    figures: tuple[int, ...] = ()


def scale_name(scale: float) -> str:
    return f"{round(scale, 3):g}:1" if scale >= 1 else f"1:{round(1 / scale, 3):g}"


def _rectangle(low: complex, high: complex, pen: str) -> Mark:
    return line([low, complex(high.real, low.imag), high, complex(low.real, high.imag), low], pen)


def _fitted(at: complex, text: str, width: float, height: float) -> list[Mark]:
    """Text that is made smaller to fit a width, and in the end cut short."""
    text = " ".join(one_line(text[:400]).split())
    height = max(min(height, height * width / (text_width(text, height) or 1.0)), 1.6)
    if text_width(text, height) > width + 1e-6:
        text = wrapped(text, width - 2.5, height)[0] + "…"
    return [Text(at, text, height, pen="notes")] if text else []


def border(size: complex) -> list[Mark]:
    """The frame, with the numbers and letters of its zones."""
    low, high = MARGIN * (1 + 1j), size - MARGIN * (1 + 1j)
    marks = [_rectangle(low, high, "border"), _rectangle(low - 5 - 5j, high + 5 + 5j, "notes")]
    for along, across, length in (1, 1j, (high - low).real), (1j, 1, (high - low).imag):
        count = 2 * max(round(length / _ZONE / 2), 1)
        for outer in low - 5 * across, high - along * length:
            for zone in range(count):
                start = outer + along * length * zone / count
                name = str(zone + 1) if along == 1 else ascii_uppercase[count - 1 - zone]
                middle = start + along * length / count / 2 + across * 2.5
                marks += [line([start, start + 5 * across], "notes")] * bool(zone)
                marks.append(Text(middle - complex(text_width(name, _SMALL), _SMALL) / 2, name, _SMALL, pen="notes"))
    return marks


def title_block(title: Title, scale: float | None, paper: str, number: int, count: int) -> Figure:
    """Its lower left corner is at the origin."""
    cells = [
        (18j, 100 + 12j, "TITLE", title.name, 4.5),
        (9j, 50 + 9j, "MATERIAL", title.material, TEXT_HEIGHT),
        (50 + 9j, 30 + 9j, "MASS", title.mass, TEXT_HEIGHT),
        (80 + 9j, 20 + 9j, "UNITS", title.unit, TEXT_HEIGHT),
        (0j, 60 + 9j, "PLAN", title.plan, TEXT_HEIGHT),
        (60 + 0j, 20 + 9j, "SIZE", paper, TEXT_HEIGHT),
        (80 + 0j, 20 + 9j, "SCALE", scale_name(scale) if scale else "", TEXT_HEIGHT),
        (100 + 0j, 32 + 9j, "SHEET", f"{number} of {count}", TEXT_HEIGHT),
        (100 + 9j, 32 + 21j, f"{title.projection.upper()} ANGLE", "", TEXT_HEIGHT),
    ]
    marks = [_rectangle(0j, TITLE_SIZE, "border")]
    for corner, size, caption, value, height in cells:
        marks += [
            _rectangle(corner, corner + size, "notes"),
            Text(corner + 1.2 + 1j * (size.imag - 2.6), caption, 1.5, pen="notes"),
        ]
        marks += _fitted(corner + 2 + 1.9j, value, size.real - 4, height)
    return Figure.of([*marks, *_projection_symbol(116 + 17.5j, title.projection)])


def _projection_symbol(middle: complex, projection: Projection) -> list[Mark]:
    """A cone and the view of its small end, which in third angle stands beside that end (ISO 5456-2)."""
    side = -1 if projection == "third" else 1
    cone, circle = middle - side * 6.5, middle + side * 6.5
    outline = [cone + corner for corner in (-5 - 2.25j, 5 - 4.5j, 5 + 4.5j, -5 + 2.25j, -5 - 2.25j)]
    axes = [line([middle - 13, middle + 13], "centre"), line([circle - 5.7j, circle + 5.7j], "centre")]
    return [line(outline, "border"), *axes, *(Arc(circle, radius, 0.0, tau, "border") for radius in (2.25, 4.5))]


def note_blocks(notes: Sequence[str], height: float) -> list[Figure]:
    """The numbered notes, in as many blocks as they need to be no higher."""
    lines = [
        (f"{number}." * (not row), words)
        for number, note in enumerate((note for note in notes if note.strip()), start=1)
        for row, words in enumerate(wrapped(note, TITLE_SIZE.real - 10, TEXT_HEIGHT))
    ]
    blocks = []
    for block in _batches(lines, int(height / 4.4) - 2):
        marks = [Text(0j, "NOTES", pen="notes")]
        for row, cells in enumerate(block, start=1):
            marks += [
                Text(left - 4.4j * row, words, pen="notes") for left, words in zip((0, 7), cells, strict=True) if words
            ]
        figure = Figure.of(marks)
        blocks.append(figure._replace(high=complex(TITLE_SIZE.real - 3, figure.high.imag)))
    return blocks


def table_blocks(table: Table, height: float) -> list[Figure]:
    """The table, in as many blocks as it needs to be no higher."""
    rows = [tuple(" ".join(one_line(cell).split()) for cell in row) for row in table.rows]
    columns = zip(table.headings, *rows, strict=True)
    widths = [min(max(text_width(cell, _SMALL) for cell in column), _WIDEST_CELL) + 4 for column in columns]
    lefts, blocks = [0.0, *accumulate(widths)], []
    for block in _batches(rows, int(height / _ROW) - 3):
        bottom = -1j * _ROW * (len(block) + 1)
        marks = [Text(1.5j, table.caption, pen="notes"), _rectangle(bottom, complex(lefts[-1]), "border")]
        marks += [line([left, left + bottom], "notes") for left in lefts[1:-1]]
        for number, row in enumerate([table.headings, *block]):
            top = -1j * _ROW * number
            marks += [line([top, top + lefts[-1]], "border" if number == 1 else "notes")] * bool(number)
            for column, cell in enumerate(row):
                indent = max(widths[column] - 4 - text_width(cell, _SMALL), 0) * (column in table.figures)
                marks += _fitted(top + lefts[column] + 2 + indent - 3.6j, cell, widths[column] - 4, _SMALL)
        blocks.append(Figure.of(marks))
    return blocks


def _batches(rows: Sequence[T], most: int) -> list[Sequence[T]]:
    return [rows[start : start + most] for start in range(0, len(rows), most)]

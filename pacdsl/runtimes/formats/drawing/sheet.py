"""All that is on a sheet of a drawing. A point is a complex number: mm on the paper, from its lower left corner."""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Iterator, Sequence
from math import pi
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.drawing.lettering import lacking, text_width
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import as_pairs, points_of

TEXT_HEIGHT = 2.5
ARROW_LENGTH = 2.8
HATCH_SPACING = 2.2


class Pen(NamedTuple):
    """`dashes` are the lengths that are drawn and left out in turn."""

    width: float
    dashes: tuple[float, ...] = ()


# The line types of ISO 128. Each is a layer in the formats that have layers.
PENS = {
    "hatch": Pen(0.13),
    "hidden": Pen(0.25, (2.2, 0.9)),
    "tangent": Pen(0.13),
    "centre": Pen(0.18, (7.0, 1.0, 0.8, 1.0)),
    "bends": Pen(0.25, (7.0, 1.0, 0.8, 1.0, 0.8, 1.0)),
    "threads": Pen(0.18),
    "outline": Pen(0.5),
    "fine": Pen(0.18),
    "cutting": Pen(0.7),
    "dimensions": Pen(0.18),
    "notes": Pen(0.18),
    "border": Pen(0.5),
}


class Path(NamedTuple):
    points: Flat
    pen: str
    filled: bool = False

    def moved(self, by: complex) -> Path:
        return Path(self.points + by, self.pen, self.filled)


class Arc(NamedTuple):
    """It runs counter-clockwise."""

    centre: complex
    radius: float
    start: float
    sweep: float
    pen: str

    @property
    def whole(self) -> bool:
        return self.sweep > 2 * pi - 1e-4

    @property
    def points(self) -> Flat:
        return points_of(["arc", self.centre.real, self.centre.imag, self.radius, self.start, self.sweep])

    def moved(self, by: complex) -> Arc:
        return self._replace(centre=self.centre + by)


class Text(NamedTuple):
    """One line. It starts at `at` on its baseline and runs along `heading`. `height` is that of a capital."""

    at: complex
    text: str
    height: float = TEXT_HEIGHT
    heading: complex = 1
    pen: str = "dimensions"

    @property
    def width(self) -> float:
        return text_width(self.text, self.height)

    @property
    def points(self) -> Flat:
        """The corners of its box."""
        low, high, width = -0.2j * self.height, 1.1j * self.height, self.width
        return np.asarray(self.at + self.heading * np.array([low, low + width, high + width, high]))

    def moved(self, by: complex) -> Text:
        return self._replace(at=self.at + by)


class Hatch(NamedTuple):
    """`region` is a Shapely polygon or several."""

    region: Any
    angle: float = pi / 4
    spacing: float = HATCH_SPACING
    pen: str = "hatch"

    @property
    def points(self) -> Flat:
        return np.asarray(shapely.get_coordinates(self.region) @ (1, 1j))

    def moved(self, by: complex) -> Hatch:
        return self._replace(region=shapely.transform(self.region, lambda points: points + as_pairs(by)))

    def scaled(self, factor: float) -> Hatch:
        return self._replace(region=shapely.transform(self.region, lambda points: points * factor))

    def lines(self) -> list[Path]:
        heading = cmath.rect(1, self.angle)
        local = self.points / heading
        if not len(local):
            return []
        levels = np.arange(local.imag.min() // self.spacing, local.imag.max() / self.spacing) * self.spacing
        rulings = (1j * levels[:, None] + (local.real.min() - 1, local.real.max() + 1)) * heading
        return paths_in(shapely.intersection(shapely.multilinestrings(as_pairs(rulings)), self.region), self.pen)


class Measure(NamedTuple):
    """A dimension: its `marks` as they are drawn, and what a CAD program needs to keep it alive.

    | `kind` | `points` |
    |---|---|
    | linear | the two that are measured between, and one on the dimension line, which runs along `heading` |
    | ordinate | the origin, the point that is measured, and the end of its leader; it is measured along `heading` |
    | radius, diameter | the centre, and a point of the circle |
    | angle | the vertex, a point on each arm counter-clockwise, and one on the arc |
    """

    kind: Literal["linear", "ordinate", "radius", "diameter", "angle"]
    points: Flat
    marks: tuple[Mark, ...]
    heading: complex = 1

    def moved(self, by: complex) -> Measure:
        return self._replace(points=self.points + by, marks=moved(self.marks, by))


Mark = Path | Arc | Text | Hatch | Measure


class Sheet(NamedTuple):
    """`scale` is that of its main views, and `unit` that of its numbers."""

    title: str
    size: complex
    scale: float
    unit: str
    marks: tuple[Mark, ...]
    warnings: tuple[Fault, ...] = ()


def line(points: Sequence[complex], pen: str = "dimensions") -> Path:
    return Path(np.array(points, complex), pen)


def paths_in(geometry: Any, pen: str) -> list[Path]:
    """The lines in a Shapely geometry."""
    parts = (part for part in shapely.get_parts(geometry) if part.length > 1e-6)
    return [Path(shapely.get_coordinates(part) @ (1, 1j), pen) for part in parts]


def moved(marks: Iterable[Mark], by: complex) -> tuple[Mark, ...]:
    return tuple(mark.moved(by) for mark in marks)


def members(marks: Iterable[Mark]) -> Iterator[Path | Arc | Text | Hatch]:
    """The marks, with those of each dimension in its place."""
    for mark in marks:
        if isinstance(mark, Measure):
            yield from members(mark.marks)
        else:
            yield mark


def by_pen(marks: Iterable[Mark]) -> dict[str, list[Path | Arc | Text]]:
    """What each pen draws, in the order to draw it."""
    found: dict[str, list[Path | Arc | Text]] = {pen: [] for pen in PENS}
    for mark in members(marks):
        found[mark.pen] += mark.lines() if isinstance(mark, Hatch) else [mark]
    return {pen: drawn for pen, drawn in found.items() if drawn}


def warnings_for(sheets: Sequence[Sheet], file: str) -> list[Fault]:
    """What the sheets lack, and what the file can't show of their text."""
    found, extension = [warning for sheet in sheets for warning in sheet.warnings], file[-4:].lower()
    text = "".join(mark.text for sheet in sheets for mark in members(sheet.marks) if isinstance(mark, Text))
    if extension in (".pdf", ".png") and (missing := lacking(text, embedded=extension == ".png")):
        message = f"{file} may not show the characters {missing[:20]}, which its font lacks"
        found.append(Fault("drawing-incomplete", message, ".svg and .dxf use the reader's fonts", severity="warning"))
    return found


def dashes_of(mark: Path | Arc) -> tuple[float, ...]:
    """Its pen's dashes, stretched so that it starts and ends on a long one, as a draughtsman draws it."""
    dashes = PENS[mark.pen].dashes
    if not dashes:
        return ()
    closed = isinstance(mark, Arc) and mark.whole
    length = mark.radius * mark.sweep if isinstance(mark, Arc) else float(np.abs(np.diff(mark.points)).sum())
    period, last = sum(dashes), 0.0 if closed else dashes[0]
    repeats = round((length - last) / period)
    if mark.pen == "centre" and not closed:
        # With an even number, the middle of a centre line is on a long dash.
        repeats = 2 * round((length - last) / period / 2)
    return tuple(round(dash * length / (repeats * period + last), 3) for dash in dashes) if repeats > 0 else ()

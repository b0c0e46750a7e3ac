"""Text as outlines, in the font that ships with the package."""

from __future__ import annotations

import unicodedata
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Leg, Loop
from pacdsl.compiler.placement import placed
from pacdsl.dsl.diagnostics import Fault

# Bold, because thin strokes neither print nor mill.
_FONT = Path(__file__).parent / "fonts" / "DejaVuSans-Bold.ttf"
_LINE_SPACING = 1.6


class _Glyph(NamedTuple):
    """In the font's units. Each region is an outer loop and its holes; `ink` is left, bottom, right and top."""

    regions: list[tuple[Loop, list[Loop]]]
    ink: tuple[float, float, float, float] | None
    advance: float


@cache
def _font() -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(BytesIO(_FONT.read_bytes()))


@cache
def _glyph(character: str) -> _Glyph:
    from fontTools.pens.areaPen import AreaPen
    from fontTools.pens.boundsPen import BoundsPen
    from fontTools.pens.pointInsidePen import PointInsidePen
    from fontTools.pens.recordingPen import DecomposingRecordingPen, replayRecording

    name = _font().getBestCmap().get(ord(character))
    if name is None:
        raise Fault("no-glyph", f"the font has no {character!r}", "draw it in a DXF file and `load` that")
    if unicodedata.bidirectional(character) in ("R", "AL"):
        raise Fault(
            "no-glyph",
            f"{character!r} is written from right to left, which `text` can't set",
            "draw it in a DXF file and `load` that",
        )
    glyphs = _font().getGlyphSet()
    drawing, ink = DecomposingRecordingPen(glyphs, reverseFlipped=True), BoundsPen(glyphs)
    glyphs[name].draw(drawing)
    drawing.replay(ink)
    ends = [index + 1 for index, (command, _) in enumerate(drawing.value) if command in ("closePath", "endPath")]
    contours = []
    for start, end in pairwise([0, *ends]):
        replayRecording(drawing.value[start:end], area := AreaPen())
        if area.value:
            contours.append((area.value, drawing.value[start:end]))

    def encloses(outer: Any, hole: Loop) -> bool:
        replayRecording(outer, pen := PointInsidePen(None, hole[0][1][:2]))
        return bool(pen.getResult())

    # TrueType draws outer contours clockwise. A hole belongs to the smallest one around it.
    outers = [commands for area, commands in sorted(contours, key=lambda each: -each[0]) if area < 0]
    regions: list[tuple[Loop, list[Loop]]] = [(_loop(outer), []) for outer in outers]
    for hole in (_loop(commands) for area, commands in contours if area > 0):
        next((holes for outer, (_, holes) in zip(outers, regions, strict=True) if encloses(outer, hole)), []).append(
            hole
        )
    return _Glyph(regions, ink.bounds, glyphs[name].width)


def _loop(commands: Any) -> Loop:
    from fontTools.pens.basePen import BasePen
    from fontTools.pens.recordingPen import replayRecording

    legs: list[Leg] = []

    def leg(kind: str, *points: Any) -> None:
        if len(set(points)) > 1:
            legs.append((kind, *map(vectors.vec, points)))

    pen = BasePen()
    pen._moveTo = lambda _: None
    pen._lineTo = lambda end: leg("line", pen._getCurrentPoint(), end)
    pen._qCurveToOne = lambda control, end: leg("bezier", pen._getCurrentPoint(), control, end)
    replayRecording(commands, pen)
    leg("line", legs[-1][-1], legs[0][1])
    return tuple(legs)


def lettering(string: str, height: float, centre: vectors.Point2) -> Node:
    """Each line is centred across, and the ink as a whole on `centre`."""
    capital = _glyph("H").ink
    assert capital
    factor = height / capital[3]
    set_out: list[tuple[_Glyph, float, float]] = []
    for row, line in enumerate(unicodedata.normalize("NFC", string).expandtabs(4).splitlines()):
        pen_x, inked = 0.0, []
        for glyph in map(_glyph, line):
            if glyph.ink and glyph.regions:
                inked.append((glyph, pen_x, pen_x + glyph.ink[0], pen_x + glyph.ink[2]))
            pen_x += glyph.advance
        if inked:
            middle = (min(each[2] for each in inked) + max(each[3] for each in inked)) / 2
            set_out += [(glyph, x - middle, -row * _LINE_SPACING * capital[3]) for glyph, x, _, _ in inked]
    if not set_out:
        raise Fault("no-area", "this text has nothing to draw")
    heights = [y + glyph.ink[side] for glyph, _, y in set_out if glyph.ink for side in (1, 3)]
    middle = (min(heights) + max(heights)) / 2

    def sized(loop: Loop) -> Loop:
        return tuple((kind, *(vectors.scaled(point, factor) for point in points)) for kind, *points in loop)

    regions = [
        placed(
            instructions.region(sized(outer), tuple(map(sized, holes))),
            vectors.translation((centre.x + x * factor, centre.y + (y - middle) * factor)),
        )
        for glyph, x, y in set_out
        for outer, holes in glyph.regions
    ]
    return instructions.union(regions) if len(regions) > 1 else regions[0]

"""The shapes of characters: outlines from a font file, or single strokes."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.compiler import vectors
from pacdsl.compiler.instructions import Leg, Loop
from pacdsl.dsl.diagnostics import Fault

_FONTS = Path(__file__).parent / "fonts"
# Bold, because thin strokes neither print nor mill.
_SHIPPED_FONT = _FONTS / "DejaVuSans-Bold.ttf"
_DRAW_IT = "give a `font=` that has it, or draw it in a DXF file and `load` that"


class Glyph(NamedTuple):
    """In the font's units. A part is an outer loop and its holes, or one stroke. `ink` is left, bottom, right, top."""

    parts: list[tuple[Loop, list[Loop]]]
    ink: tuple[float, float, float, float] | None
    advance: float


class Typeface(NamedTuple):
    glyph: Callable[[str], Glyph]
    capital_height: float


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (Fault, MemoryError):
        raise
    # fontTools reads a table when it is first used, and raises whatever damaged bytes lead to.
    except Exception as failure:
        hint = "give a TrueType or OpenType file with outlines, ending in .ttf or .otf"
        raise Fault("unreadable", f"`{path.name}` can't be read as a font", hint) from failure


@lru_cache(maxsize=8)
def outline_typeface(path: Path = _SHIPPED_FONT, digest: str = "") -> Typeface:
    """`digest` is of the file's bytes, so that a changed file is read again."""
    from fontTools.ttLib import TTFont

    with _reading(path):
        font = TTFont(BytesIO(path.read_bytes()))
        glyph = cache(partial(_outline_glyph, font, path))
        if ord("H") in font.getBestCmap() and (ink := glyph("H").ink):
            return Typeface(glyph, ink[3])
        # A font of symbols or of another script may have no capitals to measure.
        return Typeface(glyph, getattr(font.get("OS/2"), "sCapHeight", 0) or 0.7 * font["head"].unitsPerEm)


def _outline_glyph(font: Any, path: Path, character: str) -> Glyph:
    from fontTools.pens.boundsPen import BoundsPen
    from fontTools.pens.recordingPen import DecomposingRecordingPen

    with _reading(path):
        name = font.getBestCmap().get(ord(character))
        if name is None:
            raise Fault("no-glyph", f"the font has no {character!r}", _DRAW_IT)
        if unicodedata.bidirectional(character) in ("R", "AL"):
            message = f"{character!r} is written from right to left, which `text` can't set"
            raise Fault("no-glyph", message, "draw it in a DXF file and `load` that")
        glyphs = font.getGlyphSet()
        drawing, ink = DecomposingRecordingPen(glyphs, reverseFlipped=True), BoundsPen(glyphs)
        glyphs[name].draw(drawing)
        drawing.replay(ink)
        return Glyph(_regions(drawing.value), ink.bounds, glyphs[name].width)


def _regions(commands: list[Any]) -> list[tuple[Loop, list[Loop]]]:
    from fontTools.pens.areaPen import AreaPen
    from fontTools.pens.pointInsidePen import PointInsidePen
    from fontTools.pens.recordingPen import replayRecording

    ends = [index + 1 for index, (command, _) in enumerate(commands) if command in ("closePath", "endPath")]
    contours = []
    for start, end in pairwise([0, *ends]):
        replayRecording(commands[start:end], pen := AreaPen())
        if pen.value:
            contours.append((pen.value, commands[start:end]))

    def encloses(outer: Any, hole: Loop) -> bool:
        replayRecording(outer, pen := PointInsidePen(None, hole[0][1][:2]))
        return bool(pen.getResult())

    # Outer contours run the way that the largest does, which differs between TrueType and OpenType.
    sense = max((area for area, _ in contours), key=abs, default=0)
    outers = [outer for area, outer in sorted(contours, key=lambda contour: abs(contour[0])) if area * sense > 0]
    regions: list[tuple[Loop, list[Loop]]] = [(_loop(outer), []) for outer in outers]
    for hole in (_loop(contour) for area, contour in contours if area * sense < 0):
        # A hole belongs to the smallest contour around it. With none, it is ink that was drawn the other way round.
        around = next((region for outer, region in zip(outers, regions, strict=False) if encloses(outer, hole)), None)
        if around:
            around[1].append(hole)
        else:
            regions.append((hole, []))
    return regions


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
    pen._qCurveToOne = pen._curveToOne = lambda *points: leg("bezier", pen._getCurrentPoint(), *points)
    replayRecording(commands, pen)
    leg("line", legs[-1][-1], legs[0][1])
    return tuple(legs)


@cache
def stroke_typeface() -> Typeface:
    """Hershey's Roman Simplex, which has a line for each ASCII character from the space on."""
    lines = (_FONTS / "rowmans.jhf").read_text(encoding="ascii").splitlines()
    glyphs = {chr(code): _stroke_glyph(line[8:]) for code, line in zip(range(32, 127), lines, strict=False)}
    # The line after the last of those is a small ring.
    glyphs["°"] = _stroke_glyph(lines[95][8:])

    def glyph(character: str) -> Glyph:
        if character not in glyphs:
            raise Fault("no-glyph", f"the stroke font has no {character!r}", "keep to ASCII, or leave `stroke=` out")
        return glyphs[character]

    return Typeface(glyph, 21)


def _stroke_glyph(code: str) -> Glyph:
    """Each letter is a number, counted from R. The margins come first, and then points with y downward from 9 above
    the baseline. A space and an R lift the pen."""
    left, right = map(_number, code[:2])
    strokes = [
        [(_number(x) - left, 9 - _number(y), 0.0) for x, y in zip(run[::2], run[1::2], strict=True)]
        for run in code[2:].split(" R")
        if run
    ]
    if not strokes:
        return Glyph([], None, right - left)
    xs, ys, _ = zip(*(point for stroke in strokes for point in stroke), strict=True)
    parts = [tuple(("line", start, end) for start, end in pairwise(stroke)) for stroke in strokes]
    return Glyph([(part, []) for part in parts], (min(xs), min(ys), max(xs), max(ys)), right - left)


def _number(letter: str) -> float:
    return float(ord(letter) - ord("R"))

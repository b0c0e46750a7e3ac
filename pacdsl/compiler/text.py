"""Sets text out in lines, as a sketch or as strokes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from typing import Literal

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Loop, Matrix
from pacdsl.compiler.placement import placed
from pacdsl.compiler.typefaces import Glyph, Typeface
from pacdsl.dsl.diagnostics import Fault

Align = Literal["left", "center", "right"]
_LINE_SPACING = 1.6


def lettering(string: str, typeface: Typeface, height: float, at: vectors.Point2, align: Align) -> Node:
    parts = _set_out(string, typeface, height, at, align)
    regions = [placed(instructions.region(outer, holes), matrix) for outer, holes, matrix in parts]
    return instructions.union(regions) if len(regions) > 1 else regions[0]


def strokes(string: str, typeface: Typeface, height: float, at: vectors.Point2, align: Align) -> list[Node]:
    parts = _set_out(string, typeface, height, at, align)
    return [placed(instructions.curve(stroke), matrix) for stroke, _, matrix in parts]


def _set_out(
    string: str, typeface: Typeface, height: float, at: vectors.Point2, align: Align
) -> Iterator[tuple[Loop, tuple[Loop, ...], Matrix]]:
    """Each part of each character, and its place. Every line's ink is aligned on `at`, and the whole centred on it."""
    factor = height / typeface.capital_height
    set_out: list[tuple[Glyph, float, float]] = []
    for row, line in enumerate(unicodedata.normalize("NFC", string).expandtabs(4).splitlines()):
        pen_x, inked = 0.0, []
        for glyph in map(typeface.glyph, line):
            if glyph.ink and glyph.parts:
                inked.append((glyph, pen_x, pen_x + glyph.ink[0], pen_x + glyph.ink[2]))
            pen_x += glyph.advance
        if inked:
            left, right = min(letter[2] for letter in inked), max(letter[3] for letter in inked)
            anchor = {"left": left, "center": (left + right) / 2, "right": right}[align]
            set_out += [(glyph, x - anchor, -row * _LINE_SPACING * typeface.capital_height) for glyph, x, _, _ in inked]
    if not set_out:
        raise Fault("no-area", "this text has nothing to draw")
    heights = [y + glyph.ink[side] for glyph, _, y in set_out if glyph.ink for side in (1, 3)]
    middle = (min(heights) + max(heights)) / 2

    def sized(loop: Loop) -> Loop:
        return tuple((kind, *(vectors.scaled(point, factor) for point in points)) for kind, *points in loop)

    for glyph, x, y in set_out:
        matrix = vectors.translation((at.x + x * factor, at.y + (y - middle) * factor))
        yield from ((sized(outer), tuple(map(sized, holes)), matrix) for outer, holes in glyph.parts)

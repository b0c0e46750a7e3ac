"""Whether a closed outline of lines and arcs crosses or touches itself. Splines are left to the kernel."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from pacdsl.compiler.instructions import Leg, Loop
from pacdsl.compiler.paths import arc_centre
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point

# Legs that meet at a tangent stay within rounding error of each other for about this far.
_NEAR_JOINT = 1e-3


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


class _Piece(NamedTuple):
    """Points are complex numbers. A line has radius 0."""

    left: float
    right: float
    bottom: float
    top: float
    number: int
    start: complex
    middle: complex
    end: complex
    centre: complex
    radius: float

    def holds(self, point: complex) -> bool:
        chord = self.end - self.start
        if min(abs(point - self.start), abs(point - self.end)) < TOUCHING:
            return True
        if self.radius:
            same_side = _cross(chord, point - self.start) * _cross(chord, self.middle - self.start) > 0
            return same_side and abs(abs(point - self.centre) - self.radius) < TOUCHING
        along = (point - self.start) / chord
        return 0 <= along.real <= 1 and abs(along.imag * chord) < TOUCHING


def _piece(number: int, leg: Leg) -> _Piece:
    start, end = complex(*leg[1][:2]), complex(*leg[-1][:2])
    piece = _Piece(0, 0, 0, 0, number, start, (start + end) / 2, end, 0, 0)
    extremes = [start, end]
    if leg[0] == "arc":
        centre = complex(*arc_centre(*leg[1:])[:2])
        piece = piece._replace(middle=complex(*leg[2][:2]), centre=centre, radius=abs(start - centre))
        extremes += filter(piece.holds, (centre + piece.radius * way for way in (1, 1j, -1, -1j)))
    xs, ys = [extreme.real for extreme in extremes], [extreme.imag for extreme in extremes]
    return _Piece(min(xs) - TOUCHING, max(xs), min(ys) - TOUCHING, max(ys), *piece[4:])


def _candidates(a: _Piece, b: _Piece) -> Iterator[complex]:
    """Where the whole lines or circles meet, and the points that show an overlap."""
    if a.radius < b.radius:
        a, b = b, a
    if not a.radius:
        if turn := _cross(a.end - a.start, b.end - b.start):
            yield a.start + (a.end - a.start) * _cross(b.start - a.start, b.end - b.start) / turn
    elif not b.radius:
        way = (b.end - b.start) / abs(b.end - b.start)
        seen = (a.centre - b.start) / way
        half = math.sqrt(max(a.radius**2 - seen.imag**2, 0))
        yield from (b.start + way * (seen.real + side) for side in (-half, half))
    elif (apart := abs(b.centre - a.centre)) > TOUCHING:
        opening = math.acos(max(-1, min(1, (apart**2 + a.radius**2 - b.radius**2) / (2 * apart * a.radius))))
        yield from (
            a.centre + cmath.rect(a.radius, cmath.phase(b.centre - a.centre) + side) for side in (-opening, opening)
        )
    yield from (a.start, a.middle, a.end, b.start, b.middle, b.end)


def check_simple(legs: Loop) -> None:
    pieces = sorted(
        (_piece(number, leg) for number, leg in enumerate(legs) if leg[0] != "spline"), key=lambda piece: piece.left
    )
    if all(leg[0] == "line" for leg in legs):
        longest = max(pieces, key=lambda piece: abs(piece.end - piece.start))
        way = (longest.end - longest.start) / abs(longest.end - longest.start)
        if all(abs(_cross(way, piece.start - longest.start)) < TOUCHING for piece in pieces):
            raise Fault("no-area", "these points are collinear, so the outline has no area", "move one off their line")
    if _crowding([(piece.bottom, piece.top) for piece in pieces]) < _crowding([piece[:2] for piece in pieces]) / 2:
        # Sweeping upward then meets far fewer pieces at once.
        turned = (
            piece._replace(left=piece.bottom, right=piece.top, bottom=piece.left, top=piece.right) for piece in pieces
        )
        pieces = sorted(turned, key=lambda piece: piece.left)
    within_reach: list[_Piece] = []
    for piece in pieces:
        within_reach = [other for other in within_reach if other.right >= piece.left]
        for other in within_reach:
            if other.top >= piece.bottom and piece.top >= other.bottom:
                _check_pair(piece, other, len(legs))
        within_reach.append(piece)


def _crowding(spans: list[tuple[float, float]]) -> float:
    """How many of the spans cover a point, on average."""
    width = max((high for _, high in spans), default=1.0) - min((low for low, _ in spans), default=0.0)
    return sum(high - low for low, high in spans) / width


def _check_pair(a: _Piece, b: _Piece, count: int) -> None:
    joints = [first.end for first, second in ((a, b), (b, a)) if (first.number + 1) % count == second.number]
    if joints and not (a.radius or b.radius) and abs(cmath.phase((a.end - a.start) / (b.end - b.start))) < 3:
        return
    for point in _candidates(a, b):
        if all(abs(point - joint) > _NEAR_JOINT for joint in joints) and a.holds(point) and b.holds(point):
            message = f"the outline crosses itself at {show_point((point.real, point.imag))}"
            raise Fault(
                "self-crossing",
                message,
                "list the corners in order, going once round",
                place=(point.real, point.imag, 0.0),
            )

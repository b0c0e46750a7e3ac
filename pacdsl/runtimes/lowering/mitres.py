"""Where flanges that meet at a corner are cut back, so that they pass each other. Every cut is square to the sheet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import add, cos_sin, cross, dot, scaled, subtract
from pacdsl.runtimes.geometry.polygons import part_above
from pacdsl.runtimes.geometry.vectors import sine, unit

# The gap between mitred flanges, as a share of their thickness.
_GAP = 0.1
# A place on a flange's flat: how far beyond the bend, and how far along the edge.
Spot = tuple[float, float]


class Flange(NamedTuple):
    """It runs for `width` from `start`. `up` is the side that it bends toward, and `out` the way that it leaves."""

    start: Vec
    out: Vec
    up: Vec
    width: float
    thickness: float
    radius: float
    angle: float
    length: float

    @property
    def along(self) -> Vec:
        return cross(self.out, self.up)

    def section(self, depth: float, turn: float, beyond: float = 0.0) -> Vec:
        """A point of its profile, as (out, up, 0): so deep from the inside, so far round the bend, and beyond that."""
        (cos, sin), radius = cos_sin(turn), self.radius + depth
        return radius * sin + beyond * cos, self.radius - radius * cos + beyond * sin, 0.0


class Mitre(NamedTuple):
    """The plane halfway between two flanges. `normal` points to this one's side."""

    flange: Flange
    corner: Vec
    normal: Vec

    def clearance(self, turn: float, beyond: float, along: float) -> float:
        """How far from the plane the flange is there, on the nearer of its two sides."""
        flange = self.flange
        level = dot(subtract(add(flange.start, flange.along, along), self.corner), self.normal)
        lean = dot(flange.out, self.normal), dot(flange.up, self.normal), 0.0
        return level + min(dot(flange.section(depth, turn, beyond), lean) for depth in (0.0, flange.thickness))

    def of_bend(self, along: float) -> float:
        """The least clearance of the bend. Where it starts, it is the sheet's own corner that may touch the plane."""
        flange = self.flange
        nearest = math.atan2(-dot(flange.out, self.normal), dot(flange.up, self.normal))
        return min(
            self.clearance(turn, 0.0, along) for turn in (nearest, flange.angle) if SMOOTH < turn <= flange.angle
        )

    @property
    def is_needed(self) -> bool:
        ends, flange = (0.0, self.flange.width), self.flange
        tip = (self.clearance(flange.angle, flange.length, along) for along in ends)
        return min(*tip, *map(self.of_bend, ends)) < CLEARANCE


def mitres_of(flange: Flange, others: Sequence[Flange]) -> list[Mitre]:
    """Those with the flanges that mirror this one about a corner, and that it would meet."""
    found = []
    for other in others:
        square = cross(flange.along, other.along)
        apart = subtract(other.start, flange.start)
        if sine(flange.along, other.along) < SMOOTH or abs(dot(apart, unit(square))) > CLEARANCE:
            continue
        corner = add(flange.start, flange.along, dot(cross(apart, other.along), square) / dot(square, square))
        ways = [_away_from(corner, one) for one in (flange, other)]
        if ways[0] is None or ways[1] is None:
            continue
        normal = unit(subtract(ways[0], ways[1]))
        mitre, image = Mitre(flange, corner, normal), add(flange.up, normal, -2 * dot(flange.up, normal))
        if (
            math.dist(image, other.up) < SMOOTH
            and mitre.is_needed
            and Mitre(other, corner, scaled(normal, -1)).is_needed
        ):
            found.append(mitre)
    return found


def _away_from(corner: Vec, flange: Flange) -> Vec | None:
    """The way along the flange from a corner that is at or beyond one of its ends."""
    place = dot(subtract(corner, flange.start), flange.along)
    if CLEARANCE < place < flange.width - CLEARANCE:
        return None
    return scaled(flange.along, 1 if place <= CLEARANCE else -1)


def cut_back(flange: Flange, mitres: Sequence[Mitre]) -> tuple[float, float, list[Spot]]:
    """Where along the edge the bend starts and ends, and the outline of the flat."""
    low, high, clear = 0.0, flange.width, _GAP * flange.thickness / 2
    for mitre in mitres:
        rate = dot(flange.along, mitre.normal)
        limit = (clear - mitre.of_bend(0.0)) / rate
        low, high = (max(low, limit), high) if rate > 0 else (low, min(high, limit))
    outline = [(0.0, low), (flange.length, low), (flange.length, high), (0.0, high)]
    for mitre in mitres:
        spare = [mitre.clearance(flange.angle, *spot) - clear for spot in outline]
        outline = part_above(outline, [0.0 if abs(room) < CLEARANCE / 10 else room for room in spare])
    return low, high, outline

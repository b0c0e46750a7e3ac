"""The cross-section of a blend, perpendicular to its edge.

Points are complex numbers: the edge is at 0, and the first face leaves along +1.
"""

from __future__ import annotations

import cmath
import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

# Millimetres by which a blend may overrun a face and still count as using it up exactly.
EXACT = 2e-6
_STEPS = 24


class Flank(NamedTuple):
    """A face's trace: a line or circle from 0 along `way`. `inward` points into the wedge between the two faces, and
    `curl` is its curvature in that direction."""

    way: complex
    inward: complex
    curl: float

    def at(self, along: float) -> complex:
        if not self.curl:
            return self.way * along
        turn = self.curl * along
        return (self.way * math.sin(turn) + self.inward * 2 * math.sin(turn / 2) ** 2) / self.curl

    def along(self, point: complex) -> float:
        """The arc length from the edge to the point's foot on the flank."""
        if not self.curl:
            return _dot(point, self.way)
        bend = abs(self.curl)
        return math.atan2(bend * _dot(point, self.way), 1 - self.curl * _dot(point, self.inward)) % math.tau / bend

    def height(self, point: complex) -> float:
        """The point's distance from the flank, positive into the wedge."""
        power = 2 * _dot(point, self.inward) - self.curl * abs(point) ** 2
        return power / (1 + abs(self.inward - self.curl * point))


class Section(NamedTuple):
    """The area that a blend takes or adds: between the flanks, up to `setbacks` along each.

    `crown` is the middle of the new face, and `centre` that of a fillet's ball.
    """

    flanks: tuple[Flank, Flank]
    setbacks: tuple[float, float]
    contacts: tuple[complex, complex]
    crown: complex
    centre: complex | None
    area: float
    centroid: complex

    @property
    def reach(self) -> float:
        return max(self.setbacks)

    def holds(self, point: complex) -> bool:
        """Whether the point is clearly inside the section."""
        first, second = self.contacts
        clear = min(flank.height(point) for flank in self.flanks) > 1e-4 * self.reach
        if not clear or _cross(second - first, point - first) <= 0 or abs(point) > self.reach:
            return False
        return self.centre is None or abs(point - self.centre) > abs(self.crown - self.centre)


def flanks_of(opening: float, curls: tuple[float, float]) -> tuple[Flank, Flank]:
    way = cmath.rect(1, opening)
    return Flank(1 + 0j, 1j, curls[0]), Flank(way, way * -1j, curls[1])


@lru_cache(maxsize=1024)
def section_of(op: str, size: float, flanks: tuple[Flank, Flank]) -> Section | None:
    """The blend's cross-section, or None if the faces curve too tightly to hold it."""
    centre = None
    if op == "chamfer":
        if any(abs(flank.curl) * size > 2 for flank in flanks):
            return None
        one, other = (2 * math.asin(flank.curl * size / 2) / flank.curl if flank.curl else size for flank in flanks)
    else:
        if (centre := _ball(size, *flanks)) is None:
            return None
        one, other = (flank.along(centre) for flank in flanks)
    first, second = flanks[0].at(one), flanks[1].at(other)
    shares = [index / _STEPS for index in range(_STEPS + 1)]
    if centre is None:
        face = [first + (second - first) * share for share in shares]
    else:
        turn = -(cmath.phase((first - centre) / (second - centre)) % math.tau)
        face = [centre + (first - centre) * cmath.rect(1, turn * share) for share in shares]
    ring = [*(flanks[0].at(one * share) for share in shares), *face, *(flanks[1].at(other * s) for s in shares[::-1])]
    area = sum(_cross(a, b) for a, b in pairwise(ring)) / 2
    if area <= 0:
        return None
    centroid = sum((a + b) * _cross(a, b) for a, b in pairwise(ring)) / (6 * area)
    return Section(flanks, (one, other), (first, second), face[_STEPS // 2], centre, area, centroid)


def _ball(radius: float, one: Flank, other: Flank) -> complex | None:
    """The centre c of the rolling ball, which has curl |c|² / 2 - inward · c + radius - curl radius² / 2 = 0 for both
    flanks.
    """
    if max(one.curl, other.curl) * radius >= 1 - 1e-9:
        return None
    rests = [radius - flank.curl * radius**2 / 2 for flank in (one, other)]
    turn = _cross(one.inward, other.inward)

    def solved(first: float, second: float) -> complex:
        return 1j * (one.inward * second - other.inward * first) / turn

    # c = fixed + growing |c|², which leaves a quadratic in |c|². Its smaller root is the ball beside the edge.
    fixed, growing = solved(*rests), solved(one.curl / 2, other.curl / 2)
    middle = 1 - 2 * _dot(fixed, growing)
    discriminant = middle**2 - 4 * abs(fixed * growing) ** 2
    if discriminant < -1e-12 or middle <= 0:
        return None
    return fixed + growing * 2 * abs(fixed) ** 2 / (middle + math.sqrt(max(discriminant, 0.0)))


def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real

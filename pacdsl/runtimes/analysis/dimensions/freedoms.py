"""The ways in which a solid's surfaces could be slightly otherwise, as variables of linear equations.

A surface is fixed once the equations leave it no shift. What a drawing shows without a number is in the variables
themselves: faces or axes that line up share one, and so do faces that are parallel or square to each other.
"""

from __future__ import annotations

from math import cos, hypot, pi, sin
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.equations import Equations, Form, combined
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace, Snap
from pacdsl.runtimes.analysis.features.patterns import bearing
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.vectors import AXES, across, perpendiculars, unit

# A small move or turn, as a direction and an amount for each of its parts.
Motion = list[tuple[Vec, Form]]


class Probe(NamedTuple):
    """A point of a face's surface, perhaps beyond its border, and the outward normal there."""

    point: Vec
    normal: Vec


class Freedoms:
    """Angles are multiplied by `size`, so that all variables are lengths."""

    def __init__(self, size: float) -> None:
        self.equations, self.size = Equations(), size
        self.snap, self._snap_angle = Snap(), Snap(PARALLEL)
        self._pivots: dict[tuple[float, ...], Vec] = {}
        self._lines: dict[MeasuredFace, tuple[float, ...]] = {}
        self._surfaces: dict[MeasuredFace, tuple[Vec, Motion, Motion]] = {}

    def level(self, axis: int, value: float, sight: int | None = None) -> Form:
        """Axes along `sight` share a level only with each other, since no line joins them to a face far away."""
        return self.equations.variable("level", axis, self.snap(value), None if sight == axis else sight)

    def place(self, point: Vec, sight: int | None = None) -> Motion:
        return [(AXES[axis], self.level(axis, point[axis], sight)) for axis in range(3)]

    def radius(self, face: MeasuredFace, value: float) -> Form:
        """Of a circle about the face's axis."""
        return self.equations.variable("radius", self.line(face), self.snap(value))

    def size_of(self, face: MeasuredFace) -> Form:
        """The radius of a cylinder, of a sphere or of a torus's tube."""
        if face.kind == "cylinder":
            return self.radius(face, face.analytic.radius)
        return self.equations.variable(face.kind, self.snap.all((*face.origin, *face.analytic[3:5])))

    def ring(self, torus: MeasuredFace) -> Form:
        """The radius of the circle that its tube follows."""
        return self.equations.variable("ring", self.line(torus), self.snap.all((*torus.origin, torus.analytic.radius)))

    def taper(self, cone: MeasuredFace) -> Form:
        return self.equations.variable(
            "taper", self.line(cone), cone.axis > (0, 0, 0), self._snap_angle(cone.analytic.minor)
        )

    def line(self, face: MeasuredFace) -> tuple[float, ...]:
        if face not in self._lines:
            self._lines[face] = (*self._snap_angle.all(upward(face.axis)), *self.snap.all(face.on_axis(0)))
        return self._lines[face]

    def turn(self, face: MeasuredFace) -> Motion:
        """How its normal or its axis may turn. One along a world axis may not."""
        if face.world_axis is not None or face.kind == "sphere":
            return []
        if (hinge := hinge_of(face)) is not None:
            # At 45°, square to each other and symmetric together would imply an angle that no reader could be sure of.
            slope = bearing(face.axis, hinge)
            slope = self._snap_angle(slope % (pi if abs(slope % (pi / 2) - pi / 4) < PARALLEL else pi / 2))
            return [(AXES[hinge], self.equations.variable("tilt", hinge, slope))]
        direction = self._snap_angle.all(axis := upward(face.axis))
        level = unit(cross(AXES[2], axis))
        return [
            (about, self.equations.variable("tilt", direction, n))
            for n, about in enumerate((level, cross(axis, level)))
        ]

    def motion(self, face: MeasuredFace, point: Vec, direction: Vec) -> Form:
        """How far a point that is fastened to the surface's centre, axis or plane moves in a direction."""
        if face not in self._surfaces:
            self._surfaces[face] = (*self._slide(face), self.turn(face))
        pivot, slide, turn = self._surfaces[face]
        terms = [(dot(way, direction), amount) for way, amount in slide]
        lever = cross(subtract(point, pivot), direction) if turn else direction
        return combined(*terms, *((dot(about, lever) / self.size, amount) for about, amount in turn))

    def shift(self, face: MeasuredFace, probe: Probe) -> Form:
        """How far the surface moves along its normal there."""
        moved = self.motion(face, *probe)
        if face.kind == "plane":
            return moved
        analytic, outward = face.analytic, -1 if face.analytic.concave else 1
        if face.kind == "cone":
            slant = hypot(*subtract(probe.point, face.origin))
            near = face.radii[1] / sin(analytic.minor)
            offset = self.equations.variable(
                "cone", self.line(face), self.snap.all(face.origin), self.snap(analytic.minor)
            )
            return combined((1, moved), (outward, offset), (outward * (slant - near) / self.size, self.taper(face)))
        terms = [(1.0, moved), (outward, self.size_of(face))]
        if face.kind == "torus":
            terms.append((dot(probe.normal, unit(face.spoke(probe.point))), self.ring(face)))
        return combined(*terms)

    def is_fixed(self, face: MeasuredFace) -> bool:
        return all(self.equations.implies(self.shift(face, probe)) for probe in self.probes(face))

    def probes(self, face: MeasuredFace, *, may_turn: bool = False) -> list[Probe]:
        """Enough of them that the surface is fixed if they are."""
        origin, axis, analytic = face.origin, face.axis, face.analytic
        u, v = perpendiculars(axis)
        may_turn = may_turn or face.world_axis is None
        if face.kind == "plane":
            return [Probe(add(origin, way, self.size / 2), axis) for way in [(0.0, 0.0, 0.0), *[u, v] * may_turn]]
        spokes = [u, v, scaled(u, -1)]
        # Each is a distance from the axis, a height, and the slope of the normal, for a convex surface.
        if face.kind == "cylinder":
            section = [(analytic.radius, height, 0.0) for height in [0.0, *[self.size / 2] * may_turn]]
        elif face.kind == "cone":
            slants = (face.radii[1] / sin(analytic.minor) + further for further in (0, self.size / 2))
            section = [(s * sin(analytic.minor), s * cos(analytic.minor), -analytic.minor) for s in slants]
        else:
            ring, tube = (analytic.radius, analytic.minor) if face.kind == "torus" else (0.0, analytic.radius)
            section = [(ring + tube * cos(slope), tube * sin(slope), slope) for slope in (-1.2, 0.0, 1.2)]
        outward = -1 if analytic.concave else 1
        return [
            Probe(
                add(add(origin, spoke, out), axis, up), scaled(add(scaled(spoke, cos(tilt)), axis, sin(tilt)), outward)
            )
            for out, up, tilt in section
            for spoke in spokes
        ]

    def _slide(self, face: MeasuredFace) -> tuple[Vec, Motion]:
        """A point that the surface turns about, and how that point may move."""
        origin = face.origin
        if face.kind in ("sphere", "torus"):
            return origin, self.place(origin, face.world_axis)
        if face.kind == "plane":
            if face.world_axis is not None:
                return origin, [(AXES[face.world_axis], self.level(face.world_axis, origin[face.world_axis]))]
            normal = upward(face.axis)
            key, ways = (*self._snap_angle.all(normal), self.snap(dot(origin, normal))), [normal]
            slide = []
        else:
            key, axis = self.line(face), upward(face.axis)
            square = [index for index in range(3) if not axis[index]]
            slide = [(AXES[index], self.level(index, origin[index], face.world_axis)) for index in square]
            ways = [] if len(square) == 2 else [cross(axis, AXES[square[0]])] if square else list(perpendiculars(axis))
        pivot = self._pivots.setdefault(
            key, face.centroid if face.kind == "plane" else face.on_axis(dot(face.centroid, face.axis))
        )
        return pivot, slide + [(way, self.equations.variable("offset", key, n)) for n, way in enumerate(ways)]


def hinge_of(face: MeasuredFace) -> int | None:
    """The one world axis that a tilted normal or axis is square to. The tilt shows true along it."""
    square = [index for index in range(3) if not face.axis[index]]
    return square[0] if len(square) == 1 else None


def along(motion: Motion, direction: Vec) -> Form:
    return combined(*((dot(way, direction), amount) for way, amount in motion))


def normal_at(face: MeasuredFace, point: Vec) -> Vec:
    """The outward normal at a point of an analytic face's surface."""
    analytic = face.analytic
    if face.kind == "plane":
        return face.axis
    out = unit(across(subtract(point, face.origin), face.axis))
    if face.kind == "cone":
        out = add(scaled(out, cos(analytic.minor)), face.axis, -sin(analytic.minor))
    elif face.kind != "cylinder":
        out = unit(subtract(point, add(face.origin, out, analytic.radius * (face.kind == "torus"))))
    return scaled(out, -1 if analytic.concave else 1)

"""The points by which a sloping face is placed. Where a blend has rounded one away, it is the sharp corner that was."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import hypot, tan
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, subtract
from pacdsl.runtimes.analysis.dimensions.equations import combined, difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Probe, along, hinge_of, normal_at
from pacdsl.runtimes.analysis.dimensions.layout import Layout, axis_ends
from pacdsl.runtimes.analysis.features.blends import beyond
from pacdsl.runtimes.analysis.features.faces import Join, MeasuredFace, grouped, points_along
from pacdsl.runtimes.geometry.vectors import AXES, perpendiculars

_MOST_CORNERS = 8
_ALL = (0, 1, 2)


class Corner(NamedTuple):
    """A point on the surfaces of `faces`, or with a `radius` the centre of a circle on them. `axes` are those along
    which its place matters. A point on a round face's axis has that face as `centre_of`.
    """

    point: Vec
    faces: tuple[MeasuredFace, ...]
    axes: tuple[int, ...] = _ALL
    centre_of: MeasuredFace | None = None
    radius: float = 0.0


def corners_of(layout: Layout, face: MeasuredFace) -> list[Corner]:
    """Finds them, and says that each stays on its faces."""
    if face.kind == "plane":
        corners = list(_profile_corners(layout, face))
        corners += _piercings(layout, face) if len(corners) < 2 else []
        corners += _vertices(layout, face) if len(corners) < 2 else []
    else:
        corners = list(_rims(layout, face) if face.kind == "cone" else _axis_points(layout, face))
    for corner in corners[:_MOST_CORNERS]:
        _fasten(layout, corner)
    return corners[:_MOST_CORNERS]


def _fasten(layout: Layout, corner: Corner) -> None:
    freedoms, equations = layout.freedoms, layout.equations
    point, place = corner.point, freedoms.place(corner.point)
    if hub := corner.centre_of:
        for way in perpendiculars(hub.axis):
            equations.add(difference(along(place, way), freedoms.motion(hub, point, way)))
        if corner.radius:
            out = perpendiculars(hub.axis)[0]
            point = add(point, out, corner.radius)
            place = [*place, (out, freedoms.radius(hub, corner.radius))]
    for face in corner.faces:
        at = add(point, perpendiculars(face.axis)[0], 1e-9) if face.kind == "cone" and not corner.radius else point
        probe = Probe(point, normal_at(face, at))
        equations.add(difference(along(place, probe.normal), freedoms.shift(face, probe)))
    for axis in layout.symmetric.intersection(corner.axes):
        image = freedoms.level(axis, 2 * layout.datums[axis].value - corner.point[axis])
        equations.add(combined((1, image), (1, freedoms.level(axis, corner.point[axis]))))


def _met(layout: Layout, face: MeasuredFace) -> Iterator[tuple[MeasuredFace, Join]]:
    found = {other: join for join in face.joins for other, _ in beyond(face, join, layout.inventory.blends)}
    return ((other, join) for other, join in found.items() if layout.has(other))


def _profile_corners(layout: Layout, face: MeasuredFace) -> Iterator[Corner]:
    """Those in the view that sees the face edge on."""
    if (hinge := hinge_of(face)) is None:
        return
    sight, axes = AXES[hinge], tuple(axis for axis in _ALL if axis != hinge)
    run = cross(face.axis, sight)
    for other, join in sorted(_met(layout, face), key=lambda pair: pair[1].point[::-1]):
        if not other.runs_along(sight):
            continue
        if other.kind == "plane" and abs(slope := dot(run, other.axis)) > 1e-3:
            start = add(join.point, face.axis, dot(subtract(face.origin, join.point), face.axis))
            yield Corner(add(start, run, dot(subtract(other.origin, start), other.axis) / slope), (face, other), axes)
        elif other is join.other and join.sense:
            yield Corner(join.point, (face, other), axes)


def _piercings(layout: Layout, plane: MeasuredFace) -> list[Corner]:
    """Where the axes of the round faces that end on it meet it."""
    rounds = (other for other, _ in _met(layout, plane) if other.kind in ("cylinder", "cone"))
    found = (_piercing(other, plane) for other in rounds if other not in layout.inventory.hole_of)
    return [corner for corner in found if corner][:1]


def _piercing(round_face: MeasuredFace, plane: MeasuredFace) -> Corner | None:
    if abs(slope := dot(round_face.axis, plane.axis)) < 0.1:
        return None
    point = add(round_face.origin, round_face.axis, dot(subtract(plane.origin, round_face.origin), plane.axis) / slope)
    return Corner(point, (plane,), centre_of=round_face)


def _vertices(layout: Layout, face: MeasuredFace) -> list[Corner]:
    """Those where most faces that have a place meet come first."""
    ends = (
        (vertex, points_along(join.edge)[end], join.other)
        for join in face.joins
        for vertex, end in zip(join.edge.vertices, (0, -1), strict=True)
    )
    corners = [
        Corner(meeting[0][1], (face, *dict.fromkeys(other for *_, other in meeting if layout.has(other))))
        for meeting in grouped(ends, lambda end: end[0]).values()
    ]
    if len(corners) < 3:
        corners += [Corner(point, (face,)) for point in face.border[1:4]]
    return sorted(corners, key=lambda corner: (-len(corner.faces), [round(part, 3) for part in corner.point]))


def _axis_points(layout: Layout, face: MeasuredFace) -> Iterator[Corner]:
    """Where its axis meets a flat face or the axis of a round one. Failing those, its end."""
    if face.kind == "torus":
        return
    hole = layout.inventory.hole_of.get(face)
    beside: Sequence[MeasuredFace] = hole.opens_on if hole else [other for other, _ in _met(layout, face)]
    planes = (other for other in beside if other.kind == "plane" and layout.has(other))
    found = [corner for plane in planes if (corner := _piercing(face, plane))]
    crossings = (face.crossing_with(other) for other in beside if other.world_axis is not None and layout.has(other))
    yield from found or [Corner(next(filter(None, crossings), axis_ends(face)[0]), (), centre_of=face)]


def _rims(layout: Layout, cone: MeasuredFace) -> Iterator[Corner]:
    """The circles in which it meets flat faces and faces on its axis, and its apex. Failing those, its ends."""
    slope, apex = tan(cone.analytic.minor), dot(cone.origin, cone.axis)
    rims: list[tuple[float, tuple[MeasuredFace, ...]]] = []
    for other, join in _met(layout, cone):
        if other.is_square_to(cone.axis):
            rims.append((dot(other.origin, cone.axis) - apex, (cone, other)))
        elif cone.is_coaxial(other) and other.kind == "cylinder":
            rims.append((other.analytic.radius / slope, (cone, other)))
        elif cone.is_coaxial(other) and other.kind == "cone":
            other_slope = tan(other.analytic.minor) * dot(other.axis, cone.axis)
            if abs(other_slope - slope) > 1e-6:
                rims.append(
                    (other_slope * (dot(other.origin, cone.axis) - apex) / (other_slope - slope), (cone, other))
                )
        elif cone.is_coaxial(other) and other is join.other and join.sense:
            rims.append((hypot(*cone.spoke(join.point)) / slope, (cone, other)))
    if len({round(height, 3) for height, _ in rims}) < 2:
        ends = [height - apex for height in cone.span(cone.axis)]
        rims += [(end, (cone,)) for end in ends if all(abs(end - height) > CLEARANCE for height, _ in rims)]
    for height, faces in sorted(rims, key=lambda rim: -rim[0]):
        radius = height * slope if height * slope > CLEARANCE else 0.0
        yield Corner(add(cone.origin, cone.axis, height), faces, centre_of=cone, radius=radius)

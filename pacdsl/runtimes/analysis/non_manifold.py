"""Where a solid has no thickness: its surface touches itself along a line or at a point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import dist, hypot
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.analytic import Form
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, cross, dot, minus, sine, step, unit
from pacdsl.runtimes.kernel.topology import Patch, Topology

_NOTHING = 1e-5
_PARALLEL = 1e-7


class Pinch(NamedTuple):
    """`points` are along it, and `patches` are the indices of those that meet there."""

    points: Sequence[Vec]
    patches: Sequence[int]


def find_pinches(topology: Topology) -> list[Pinch]:
    return (list(_non_manifold(topology)) if topology.crowded else []) or list(_tangencies(topology))


def is_knife_edge(topology: Topology, pinch: Pinch) -> bool:
    """Whether it is a bore that just reaches the floor of a slot narrower than itself, as a keyway is often drawn."""
    faces = {topology.face_of[index] for index in pinch.patches}
    bore = next((face.form for face in faces if face.form.kind == "cylinder" and face.form.concave), None)
    if bore is None:
        return False
    # The contact may have cut the floor in two.
    floor = [face for face in faces if face.form.kind == "plane" and abs(dot(face.form.axis, bore.axis)) < _PARALLEL]
    corners = {edge for face in floor for edge in face.edges if edge.convex is False}
    if len(corners) < 2:
        return False
    lows, highs = zip(*(face.reach(unit(cross(bore.axis, floor[0].form.axis))) for face in floor), strict=True)
    return bool(max(highs) - min(lows) < 2 * bore.radius)


def lumps(topology: Topology) -> list[list[int]]:
    """The patches of each outer skin. Skins that meet only at a pinch are different ones."""
    links = ((span.patches[0], span.patches[1]) for span in topology.spans if len(span.patches) == 2)
    skins = linked(len(topology.patches), links)
    return [skin for skin in skins if len(skins) == 1 or not _is_cavity([topology.patches[index] for index in skin])]


def _is_cavity(skin: Sequence[Patch]) -> bool:
    point, normal = skin[0].foot(skin[0].point)
    # Askew, so as not to run through an edge.
    way = unit(step(normal, (0.31, 0.17, 0.23), 0.5))
    return sum(distance > _NOTHING for patch in skin for distance, _ in patch.crossings(point, way)) % 2 == 1


def _non_manifold(topology: Topology) -> Iterator[Pinch]:
    at_vertex: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for index, span in enumerate(topology.spans):
        if len(span.patches) > 2:
            yield Pinch(span.samples, span.patches)
        for end, vertex in enumerate(span.vertices):
            at_vertex[vertex].append((index, end))
    for ends in at_vertex.values():
        if len(ends) != 3:
            sides = [topology.spans[index].patches for index, _ in ends]
            patches = sorted({patch for side in sides for patch in side})
            links = ((patches.index(side[0]), patches.index(patch)) for side in sides for patch in side)
            if len(linked(len(patches), links)) > 1:
                index, end = ends[0]
                yield Pinch([topology.spans[index].samples[-end]], patches)


def _tangencies(topology: Topology) -> Iterator[Pinch]:
    """Hollows that just reach another face, where the kernel has made no edge or vertex to show it."""
    patches = topology.patches
    hollows = [index for index, patch in enumerate(patches) if patch.hollow]
    if not hollows:
        return
    for at, other in boxes.meeting([patches[index].box for index in hollows], [each.box for each in patches], _NOTHING):
        one = hollows[at]
        hollow, wall = patches[one], patches[other]
        if one == other or not (points := _contacts(hollow, wall)):
            continue
        # Part of a cone, as at the inside corner of a taper, ends in an ordinary corner.
        if hollow.form.kind == "cone" and any(
            span.touches(points[0], 1e-3) for edge in topology.face_of[one].edges for span in edge.spans
        ):
            continue
        points = [
            point for point in points if hollow.touches(point, 2 * _NOTHING) and wall.touches(point, 2 * _NOTHING)
        ]
        # Two faces may also run out together to a feather edge, which is sound.
        shared = [topology.spans[index] for index in hollow.spans if other in topology.spans[index].patches]
        if points := [point for point in points if not any(span.touches(point, 1e-3) for span in shared)]:
            yield Pinch(points, (one, other))


def _contacts(hollow: Patch, wall: Patch) -> list[Vec]:
    """Where their endless surfaces are back to back."""
    one, other = hollow.form, wall.form
    if one.kind == "cone":
        return (
            [one.origin]
            if other.kind == "plane" and abs(dot(minus(one.origin, other.origin), other.axis)) < _NOTHING
            else []
        )
    if one.kind not in ("cylinder", "sphere") or other.kind not in ("plane", "cylinder", "sphere"):
        return []
    centre, is_line = one.origin, False
    if one.kind == "cylinder":
        if other.kind == "plane":
            if abs(dot(one.axis, other.axis)) > _PARALLEL:
                return []
            is_line = True
        elif other.kind == "sphere":
            centre = _core(one, other.origin)
        elif sine(one.axis, other.axis) < _PARALLEL:
            is_line = True
        else:
            square = cross(other.axis, cross(one.axis, other.axis))
            centre = step(one.origin, one.axis, dot(minus(other.origin, one.origin), square) / dot(one.axis, square))
    if other.kind == "plane":
        way, room = other.axis, dot(minus(other.origin, centre), other.axis)
    else:
        toward = minus(_core(other, centre), centre)
        apart = hypot(*toward)
        if apart < _NOTHING:
            return []
        way, room = (
            (unit(toward), apart - other.radius)
            if other.concave
            else (unit(minus((0, 0, 0), toward)), other.radius - apart)
        )
    if abs(room - one.radius) > _NOTHING:
        return []
    point = step(centre, way, one.radius)
    if not is_line:
        return [point]
    lows, highs = zip(hollow.reach(one.axis), wall.reach(one.axis), strict=True)
    start, end = (step(point, one.axis, level - dot(point, one.axis)) for level in (max(lows), min(highs)))
    if min(highs) - max(lows) < 1e-3:
        return []
    return [step(start, one.axis, dist(start, end) * index / 16) for index in range(17)]


def _core(form: Form, point: Vec) -> Vec:
    """A sphere's centre, or the point of a cylinder's axis that is nearest."""
    return form.origin if form.kind == "sphere" else minus(point, across(minus(point, form.origin), form.axis))

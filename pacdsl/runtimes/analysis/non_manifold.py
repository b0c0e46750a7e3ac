"""Where a solid has no thickness: its surface touches itself along a line or at a point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import dist, hypot
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, subtract
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, sine, unit
from pacdsl.runtimes.kernel.topology import BrepFace, Topology

_NOTHING = 1e-5
_PARALLEL = 1e-7


class Pinch(NamedTuple):
    """A non-manifold line or point.

    `points` are along it, and `brep_faces` are the indices of the faces that meet there.
    """

    points: Sequence[Vec]
    brep_faces: Sequence[int]


def find_pinches(topology: Topology) -> list[Pinch]:
    return (list(_non_manifold(topology)) if topology.crowded else []) or list(_tangencies(topology))


def is_knife_edge(topology: Topology, pinch: Pinch) -> bool:
    """Whether the pinch is a bore that just reaches the floor of a slot narrower than itself, as a keyway is often
    drawn.
    """
    faces = {topology.face_of[index] for index in pinch.brep_faces}
    bore = next((face.analytic for face in faces if face.analytic.kind == "cylinder" and face.analytic.concave), None)
    if bore is None:
        return False
    # The contact may have cut the floor in two.
    floor = [
        face for face in faces if face.analytic.kind == "plane" and abs(dot(face.analytic.axis, bore.axis)) < _PARALLEL
    ]
    corners = {edge for face in floor for edge in face.edges if edge.convex is False}
    if len(corners) < 2:
        return False
    lows, highs = zip(*(face.reach(unit(cross(bore.axis, floor[0].analytic.axis))) for face in floor), strict=True)
    return bool(max(highs) - min(lows) < 2 * bore.radius)


def lumps(topology: Topology) -> list[list[int]]:
    """The B-rep faces of each outer shell. Shells that meet only at a pinch count as different ones."""
    links = (
        (brep_edge.brep_faces[0], brep_edge.brep_faces[1])
        for brep_edge in topology.brep_edges
        if len(brep_edge.brep_faces) == 2
    )
    skins = linked(len(topology.brep_faces), links)
    return [skin for skin in skins if len(skins) == 1 or not _is_cavity([topology.brep_faces[index] for index in skin])]


def _is_cavity(skin: Sequence[BrepFace]) -> bool:
    point, normal = skin[0].foot(skin[0].point)
    # Askew, so as not to run through an edge.
    way = unit(add(normal, (0.31, 0.17, 0.23), 0.5))
    return sum(distance > _NOTHING for brep_face in skin for distance, _ in brep_face.crossings(point, way)) % 2 == 1


def _non_manifold(topology: Topology) -> Iterator[Pinch]:
    at_vertex: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for index, brep_edge in enumerate(topology.brep_edges):
        if len(brep_edge.brep_faces) > 2:
            yield Pinch(brep_edge.samples, brep_edge.brep_faces)
        for end, vertex in enumerate(brep_edge.vertices):
            at_vertex[vertex].append((index, end))
    for ends in at_vertex.values():
        if len(ends) != 3:
            sides = [topology.brep_edges[index].brep_faces for index, _ in ends]
            brep_faces = sorted({brep_face for side in sides for brep_face in side})
            links = ((brep_faces.index(side[0]), brep_faces.index(brep_face)) for side in sides for brep_face in side)
            if len(linked(len(brep_faces), links)) > 1:
                index, end = ends[0]
                yield Pinch([topology.brep_edges[index].samples[-end]], brep_faces)


def _tangencies(topology: Topology) -> Iterator[Pinch]:
    """Hollows that just reach another face, where the kernel has made no edge or vertex to show it."""
    brep_faces = topology.brep_faces
    hollows = [index for index, brep_face in enumerate(brep_faces) if brep_face.hollow]
    if not hollows:
        return
    for at, other in boxes.meeting(
        [brep_faces[index].box for index in hollows], [brep_face.box for brep_face in brep_faces], _NOTHING
    ):
        one = hollows[at]
        hollow, wall = brep_faces[one], brep_faces[other]
        if one == other or not (points := _contacts(hollow, wall)):
            continue
        # Part of a cone, as at the inside corner of a taper, ends in an ordinary corner.
        if hollow.analytic.kind == "cone" and any(
            brep_edge.touches(points[0], 1e-3) for edge in topology.face_of[one].edges for brep_edge in edge.brep_edges
        ):
            continue
        points = [
            point for point in points if hollow.touches(point, 2 * _NOTHING) and wall.touches(point, 2 * _NOTHING)
        ]
        # Two faces may also run out together to a feather edge, which is sound.
        shared = [
            topology.brep_edges[index] for index in hollow.brep_edges if other in topology.brep_edges[index].brep_faces
        ]
        if points := [point for point in points if not any(brep_edge.touches(point, 1e-3) for brep_edge in shared)]:
            yield Pinch(points, (one, other))


def _contacts(hollow: BrepFace, wall: BrepFace) -> list[Vec]:
    """The points where the untrimmed surfaces of two faces touch back to back."""
    one, other = hollow.analytic, wall.analytic
    if one.kind == "cone":
        return (
            [one.origin]
            if other.kind == "plane" and abs(dot(subtract(one.origin, other.origin), other.axis)) < _NOTHING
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
            centre = add(one.origin, one.axis, dot(subtract(other.origin, one.origin), square) / dot(one.axis, square))
    if other.kind == "plane":
        way, room = other.axis, dot(subtract(other.origin, centre), other.axis)
    else:
        toward = subtract(_core(other, centre), centre)
        apart = hypot(*toward)
        if apart < _NOTHING:
            return []
        way, room = (
            (unit(toward), apart - other.radius)
            if other.concave
            else (unit(subtract((0, 0, 0), toward)), other.radius - apart)
        )
    if abs(room - one.radius) > _NOTHING:
        return []
    point = add(centre, way, one.radius)
    if not is_line:
        return [point]
    lows, highs = zip(hollow.reach(one.axis), wall.reach(one.axis), strict=True)
    start, end = (add(point, one.axis, level - dot(point, one.axis)) for level in (max(lows), min(highs)))
    if min(highs) - max(lows) < 1e-3:
        return []
    return [add(start, one.axis, dist(start, end) * index / 16) for index in range(17)]


def _core(analytic: Analytic, point: Vec) -> Vec:
    """A sphere's centre, or the point of a cylinder's axis that is nearest."""
    return (
        analytic.origin
        if analytic.kind == "sphere"
        else subtract(point, across(subtract(point, analytic.origin), analytic.axis))
    )

"""The roots of ribs, pins and raised letters that are too thin to be hollow, beneath which a cavity passes flat."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.polygons import deepest, depths
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.geometry.vectors import halfway, perpendiculars, sine


def thin_roots(creases: Creases, faces: Sequence[int], wall: float) -> Iterator[tuple[int, list[Crease], list[int]]]:
    """Each root that stands clear of its face's border, and is nowhere wider than two walls.

    It comes as its face, its edges, and the faces that it surrounds, such as the middle of a raised O.
    """
    brep_faces = creases.topology.brep_faces
    loops = {index: _loops(creases, index) for index in faces}
    inside = {index: [loop for loop in found if all(edge.sense < 0 for edge in loop)] for index, found in loops.items()}
    islands = [index for index in faces if len(loops[index]) == len(inside[index]) == 1]
    for index in (index for index in faces if len(loops[index]) > 1):
        for loop in inside[index]:
            points = _outline(loop, index)
            normal = brep_faces[index].foot(loop[0].brep_edge.point)[1]
            area = area_vector(points)
            # A hole in the face runs clockwise. A loop that goes round the face, as on a shaft, is no hole.
            if area @ normal > -0.5 * norms(area):
                continue
            frame = np.array(perpendiculars(normal)).T
            outline = points @ frame
            within = [
                island
                for island in islands
                if brep_faces[island].analytic.continues(brep_faces[index].analytic)
                and norms(np.subtract(*_with_foot(creases, index, island))) < 1e-6
                and depths(np.array([brep_faces[island].point]) @ frame, [outline])[0] > 0
            ]
            if deepest([outline, *(_outline(loops[at][0], at) @ frame for at in within)])[0] <= wall * (1 + 1e-6):
                yield index, [*loop, *(edge for at in within for edge in loops[at][0])], within


class Neck(NamedTuple):
    """A straight root that reaches the border of its face. The face runs on from `near` as far as `far`."""

    face: int
    near: Crease
    far: Crease
    width: float
    ends: list[Crease]


def necks(creases: Creases, wall: float) -> Iterator[Neck]:
    """The roots, no wider than two walls, of straight ribs and necks that run out to the side of the solid."""
    brep_faces = creases.topology.brep_faces
    lines = (creases[at] for at, edge in enumerate(creases.topology.brep_edges) if edge.analytic.kind == "line")
    inside = [crease for crease in lines if crease.sense < 0]
    boxes = [crease.brep_edge.box for crease in inside]
    for near, far in ((inside[one], inside[other]) for one, other in meeting(boxes, boxes, 2 * wall) if one < other):
        middles = [halfway(crease.brep_edge.samples[0], crease.brep_edge.samples[-1]) for crease in (near, far)]
        over, way = subtract(middles[1], middles[0]), near.brep_edge.analytic.axis
        skew = abs(dot(over, way)) + abs(near.brep_edge.length - far.brep_edge.length)
        if math.hypot(*over) > 2 * wall + 1e-6 or skew + sine(way, far.brep_edge.analytic.axis) > 1e-6:
            continue
        corners = near.vertices | far.vertices
        others = {other for crease in (near, far) for end in (0, 1) for other, _ in creases.meeting(crease, end)}
        ends = [other for other in others if other.sense <= 0]
        if len(ends) > 1 or any(not end.vertices <= corners for end in ends):
            continue
        joint = near.brep_edge.joint(0.5)
        for side, face in enumerate(near.brep_edge.brep_faces):
            base, normal = brep_faces[face].analytic, joint.normals[side]
            beyond = dot(over, cross(normal, joint.tangent)) * (1 if side else -1) > 1e-6
            level = base.kind == "plane" and abs(dot(over, normal)) < 1e-6
            if beyond and level and any(base.continues(other.analytic) for other in far.brep_faces):
                yield Neck(face, near, far, math.hypot(*over), ends)


def _with_foot(creases: Creases, index: int, other: int) -> Floats:
    brep_faces = creases.topology.brep_faces
    return np.array([brep_faces[other].point, brep_faces[index].foot(brep_faces[other].point)[0]])


def _loops(creases: Creases, index: int) -> list[list[Crease]]:
    edges = [creases[at] for at in creases.topology.brep_faces[index].brep_edges]
    first: dict[int, int] = {}
    links = [(first.setdefault(vertex, at), at) for at, edge in enumerate(edges) for vertex in edge.brep_edge.vertices]
    return [[edges[at] for at in group] for group in linked(len(edges), links)]


def _outline(loop: Sequence[Crease], index: int) -> Floats:
    """Points round the loop, with that face on their left."""
    leaving = defaultdict(list)
    for crease in loop:
        edge = crease.brep_edge
        forward = (np.dot(edge.joint(0.0).tangent, edge.ends[0][1]) > 0) == (edge.brep_faces[0] == index)
        shares = np.linspace(0.0, 1.0, 2 if edge.analytic.kind == "line" else 17)[:: 1 if forward else -1]
        start, end = edge.vertices[:: 1 if forward else -1]
        leaving[start].append((end, [edge.joint(share).point for share in shares[:-1].tolist()]))
    points, vertex = [], next(iter(leaving))
    while leaving[vertex]:
        vertex, more = leaving[vertex].pop()
        points += more
    return np.array(points)

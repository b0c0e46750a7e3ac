"""Whether the line from a crease to the nearest point of a face crosses a wall, judged on the exact faces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import acos, cos, dist, pi, radians, sin

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.analysis.wall_creases import Ray
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, unit
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import Gap, Topology

# How far from square the two ends of a wall may be, together. A chamfer on a square corner makes 90deg with its faces.
_AT_A_NOTCH, _AT_A_BEVEL = radians(30), radians(55)
# A countersink may slope by this much besides.
_AT_A_COUNTERSINK = radians(65)
# A ray between facets is off the true line by up to this.
_ROUGHLY = radians(15)


def may_be_wall(topology: Topology, ray: Ray) -> bool:
    """A quick test, which spares the exact distance from most of a part's chamfers."""
    if ray.kind != "bevel":
        return True
    slants = _angle(ray.normals[0], scaled(ray.way, -1)), _angle(ray.normals[1], ray.way)
    if not _is_square_enough(topology, ray, slants, _ROUGHLY):
        return False
    return _is_countersink(topology, ray.faces[0]) or _takes_most_of_the_wall(topology, ray, slants[0])


def walls_at(body: BrepBody, ray: Ray) -> Iterator[Gap]:
    """The exact walls that the ray stands for."""
    topology = body.topology
    for gap in _gaps(topology, ray):
        if gap.distance < TOUCHING or (ray.kind == "bevel" and not _spans_the_land(topology, ray, gap)):
            continue
        slants = _slant(topology, ray.faces[0], gap.here, gap.there), _slant(topology, ray.target, gap.there, gap.here)
        inner = [add(gap.here, subtract(gap.there, gap.here), share) for share in (0.2, 0.5, 0.8)]
        if _is_square_enough(topology, ray, slants, 0.0) and all(body.contains(inner)):
            yield gap


def _gaps(topology: Topology, ray: Ray) -> Iterator[Gap]:
    target = topology.brep_faces[ray.target]
    if ray.kind == "pit":
        # Finding the foot is far quicker, on a face with many holes.
        foot = target.foot(ray.start)[0]
        there = foot if target.touches(foot, CLEARANCE) else target.nearest(ray.start)
        yield Gap(dist(ray.start, there), ray.start, there)
        return
    for index in topology.brep_faces[ray.faces[0]].brep_edges:
        sides = (brep_edge := topology.brep_edges[index]).brep_faces
        if ray.faces[1] in sides:
            distance, there, here = target.gap(brep_edge)
            yield Gap(distance, here, there)


def _spans_the_land(topology: Topology, ray: Ray, gap: Gap) -> bool:
    """A line that leaves the face beside a chamfer only cuts a corner. Beside a countersink, any line will do."""
    at_the_end = (topology.face_of[index] for index in _faces_at(topology, ray.target, gap.there))
    return _is_countersink(topology, ray.faces[0]) or topology.face_of[ray.faces[1]] in at_the_end


def _is_square_enough(topology: Topology, ray: Ray, slants: tuple[float, float], slack: float) -> bool:
    if ray.kind != "bevel":
        return sum(slants) <= _AT_A_NOTCH + slack
    ends = zip((ray.faces[0], ray.target), slants, strict=True)
    counted = (
        slant for face, slant in ends if slant > _AT_A_COUNTERSINK + slack or not _is_countersink(topology, face)
    )
    return sum(counted) <= _AT_A_BEVEL + slack


def _is_countersink(topology: Topology, index: int) -> bool:
    """Whether the face is a hollow cone that goes all the way round."""
    cone = topology.brep_faces[index].analytic
    if cone.kind != "cone" or not cone.concave:
        return False
    spans = ((topology.face_of[index].reach(way), dot(cone.origin, way)) for way in perpendiculars(cone.axis))
    return all(min(middle - low, high - middle) > 0.3 * (high - low) for (low, high), middle in spans)


def _takes_most_of_the_wall(topology: Topology, ray: Ray, slant: float) -> bool:
    """Whether the bevel goes on until the wall is over twice as thick. A smaller one only breaks an edge."""
    gain = 1.1 * ray.length
    uphill = unit(across(scaled(ray.way, -1), ray.normals[0]))
    beyond = add(ray.start, uphill, gain / max(sin(slant), 0.1))
    feet = ((face, face.foot(beyond)[0]) for face in topology.face_of[ray.faces[0]].brep_faces)
    return any(
        dot(subtract(ray.start, foot), ray.way) > 0.9 * gain and face.touches(foot, CLEARANCE) for face, foot in feet
    )


def _slant(topology: Topology, face: int, point: Vec, far: Vec) -> float:
    """The angle by which the line from `far` misses being square to the surface at a point of this face.

    At an edge or a tip, it is square if it lies between the normals around the point.
    """
    way, step = unit(subtract(point, far)), 1e-3 * dist(point, far)
    normals = [normal for normal in _normals_around(topology, face, point, step) if dot(normal, way) > 1e-3]
    return _angle_to_cone(list({tuple(round(part, 2) for part in normal): normal for normal in normals}.values()), way)


def _normals_around(topology: Topology, first: int, point: Vec, step: float) -> Iterator[Vec]:
    for face in (topology.brep_faces[index] for index in _faces_at(topology, first, point)):
        yield face.foot(point)[1]
        if face.analytic.kind not in ("plane", "cylinder", "sphere"):
            # It may come to a point, where it has no one normal. It then opens toward the rest of itself.
            opening = unit(subtract(as_vec(np.mean(face.samples, axis=0)), point))
            x, y = perpendiculars(opening)
            ways = (add(add(opening, x, cos(turn)), y, sin(turn)) for turn in np.arange(8) * pi / 4)
            feet = (face.foot(add(point, way, step)) for way in ways)
            yield from (normal for foot, normal in feet if face.touches(foot, CLEARANCE))


def _faces_at(topology: Topology, first: int, point: Vec) -> list[int]:
    """The B-rep faces that meet at a point of the first."""
    faces = [first]
    for index in faces:
        for brep_edge in (topology.brep_edges[at] for at in topology.brep_faces[index].brep_edges):
            low, high = brep_edge.box
            near = all(a - CLEARANCE <= part <= b + CLEARANCE for a, part, b in zip(low, point, high, strict=True))
            if near and brep_edge.touches(point, CLEARANCE):
                faces += [other for other in set(brep_edge.brep_faces) if other not in faces]
    return faces


def _angle_to_cone(normals: Sequence[Vec], way: Vec) -> float:
    """The angle from `way` to the nearest sum of positive multiples of the normals. Three of them always suffice."""
    least = pi / 2
    for chosen in (chosen for count in (1, 2, 3) for chosen in combinations(normals, count)):
        weights = np.linalg.lstsq(np.transpose(chosen), way, rcond=None)[0]
        if weights.min() >= 0:
            least = min(least, acos(min(1.0, float(np.linalg.norm(weights @ np.array(chosen))))))
        if least < 1e-2:
            break
    return least


def _angle(one: Vec, other: Vec) -> float:
    return acos(max(-1.0, min(1.0, dot(one, other))))

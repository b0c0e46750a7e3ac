"""`flange`, as a union with an extrusion of its profile for each edge."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.sheet_metal import FLANGE, FlangeArgs
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import add, cos_sin, cross, dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.polygons import polygon_area
from pacdsl.runtimes.guards.common import check_area, check_volume
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import Edge, Face, Topology
from pacdsl.runtimes.lowering.mitres import Flange, Mitre, cut_back, mitres_of

# An edge that leaves a flange's end more nearly outward than this cosine runs beside the bend.
_ALONGSIDE = 0.9


class Rim(NamedTuple):
    """The narrow face of a sheet below an edge. `up` is the normal of the flat, and `out` that of the rim."""

    edge: Edge
    point: Vec
    up: Vec
    out: Vec
    thickness: float

    @property
    def along(self) -> Vec:
        return cross(self.out, self.up)


class Wall(NamedTuple):
    """A flange in place, with the volume and the area that it adds."""

    node: Node
    point: Vec
    volume: float
    area: float


@shortcut(FLANGE)
def _flange(job: Job[FlangeArgs]) -> Built:
    (solid,), points = job.call.inputs, set(job.call.args["edges"])
    edges = [edge for edge in solid.topology.edges if edge.brep_edges[0].point in points]
    flanges = [_flange_on(_rim(edge), job.call.args) for edge in edges]
    walls = [_wall(edge, flange, mitres_of(flange, flanges)) for edge, flange in zip(edges, flanges, strict=True)]
    volume = solid.mass.volume + sum(wall.volume for wall in walls)
    area = solid.mass.area + sum(wall.area for wall in walls)
    try:
        built = job.build(ops.union([job.node.inputs[0], *(wall.node for wall in walls)]))
        # A flange that runs into something loses volume, and one that only lies against it loses area.
        check_volume(job, built.body, volume, 2e-6 * volume)
        check_area(job, built.body.mass.area, area, 2e-6 * area)
    except Fault as fault:
        raise _collision(job, walls) or fault from None
    return Built(built.body, rescue=built.rescue, stages=())


def _bad_edge(edge: Edge, problem: str, hint: str) -> Fault:
    place = edge.points[0]
    return Fault("bad-flange", f"the edge through {show_point(place)} {problem}", hint, place=place)


def _rim(edge: Edge) -> Rim:
    hint = "choose straight edges of the face to bend toward, such as `edges(side=X) & edges(side=Z)`"
    if edge.analytic.kind != "line":
        raise _bad_edge(edge, "isn't straight, so no flange can bend from it", hint)
    if edge.convex is None:
        raise _bad_edge(edge, "is where the sheet already bends", "leave it out, with `convex=true` in the query")
    faces = edge.faces
    if all(face.analytic.kind == "plane" for face in faces) and abs(edge.joints[0].angle - math.pi / 2) < SMOOTH:
        depth, flat, rim = min(
            ((_depth(edge, flat, rim), flat, rim) for flat, rim in (faces, faces[::-1])), key=lambda found: found[0]
        )
        if depth <= edge.length + CLEARANCE:
            return Rim(edge, edge.points[0], flat.analytic.axis, rim.analytic.axis, depth)
    raise _bad_edge(edge, "isn't between a flat of a sheet and its square rim", hint)


def _depth(edge: Edge, flat: Face, rim: Face) -> float:
    """How far it is across `rim` from the edge to a face that is back to back with `flat`."""
    up, along = flat.analytic.axis, edge.analytic.axis
    low, high = edge.reach(along)
    depths = [
        dot(subtract(edge.points[0], other.points[0]), up)
        for other in rim.edges
        if any(face.analytic.kind == "plane" and dot(face.analytic.axis, up) < SMOOTH**2 - 1 for face in other.faces)
        and other.reach(along)[0] < high - CLEARANCE
        and other.reach(along)[1] > low + CLEARANCE
    ]
    return min((depth for depth in depths if depth > CLEARANCE), default=math.inf)


def _flange_on(rim: Rim, args: FlangeArgs) -> Flange:
    angle, thickness, length = args["angle"], rim.thickness, args["length"]
    radius = args["radius"] or thickness
    if args["from_outside"]:
        setback = (radius + thickness) * math.tan(angle / 2)
        if (length := length - setback) < CLEARANCE:
            problem = f"needs {show_length(setback)} for its bend, which leaves nothing of `outside`"
            raise _bad_edge(rim.edge, problem, "use a larger `outside`, or a smaller `r`")
    developed = angle * (radius + thickness / 2) + length
    low, high = _span(rim, args["width"], developed)
    start = add(rim.point, rim.along, low - dot(rim.point, rim.along))
    return Flange(start, rim.out, rim.up, high - low, thickness, radius, angle, length)


def _wall(edge: Edge, flange: Flange, mitres: Sequence[Mitre]) -> Wall:
    (low, high, outline), thickness = cut_back(flange, mitres), flange.thickness
    if high - low < CLEARANCE:
        raise _bad_edge(
            edge, "is too short for a flange between the two beside it", "use a smaller `r`, or leave it out"
        )
    prism = ops.extrude(_profile(flange, 0.0 if mitres else flange.length), high - low)
    sides = list(zip(outline, [*outline[1:], outline[0]], strict=True))
    if mitres:
        (cos, sin), (x, y, _) = cos_sin(flange.angle), flange.section(0.0, flange.angle)
        flat = ops.extrude(ops.region(tuple(("line", (*a, 0.0), (*b, 0.0)) for a, b in sides)), thickness)
        prism = ops.union(
            [prism, ops.transform(flat, ((cos, 0.0, sin, x), (sin, 0.0, -cos, y), (0.0, 1.0, 0.0, -low)))]
        )
    start = add(flange.start, flange.along, low)
    node = ops.transform(prism, tuple(zip(flange.out, flange.up, flange.along, start, strict=True)))
    arc = flange.angle * (flange.radius + thickness / 2)
    face = arc * (high - low) + polygon_area(np.array(outline))
    rim = 2 * arc + sum(math.dist(*side) for side in sides) - 2 * (high - low)
    return Wall(node, edge.points[0], face * thickness, 2 * face + rim * thickness)


def _span(rim: Rim, width: float | None, developed: float) -> tuple[float, float]:
    """Where along the edge the flange starts and ends."""
    low, high = rim.edge.reach(rim.along)
    if width and width > high - low + CLEARANCE:
        raise _bad_edge(rim.edge, f"is {show_length(high - low)} long, which is less than `width`", "use a smaller one")
    margin = max(high - low - width, 0.0) / 2 if width else 0.0
    start, end = (
        low + max(margin, _relief(rim, low, 1, developed)),
        high - max(margin, _relief(rim, high, -1, developed)),
    )
    if end - start < CLEARANCE:
        raise _bad_edge(rim.edge, "is too short for a flange with bend relief", "make the edge longer")
    return start, end


def _relief(rim: Rim, end: float, inward: int, developed: float) -> float:
    """How far a flange stops short of one end of its edge, so that it stays a thickness from the sheet beside it."""
    vertices = {
        vertex
        for brep_edge in rim.edge.brep_edges
        for vertex, point in zip(brep_edge.vertices, (brep_edge.samples[0], brep_edge.samples[-1]), strict=True)
        if abs(dot(point, rim.along) - end) < CLEARANCE
    }
    headings, relief = rim.edge.topology.derived(_headings), 0.0
    for heading in (heading for vertex in vertices for heading in headings[vertex]):
        outward, over = dot(heading, rim.out), inward * dot(heading, rim.along)
        if outward > _ALONGSIDE or min(outward, over) > SMOOTH:
            relief = max(relief, rim.thickness + max(over, 0.0) / outward * developed)
    return relief


def _headings(topology: Topology) -> dict[int, list[Vec]]:
    """For each vertex, the directions in which edges leave it."""
    found = defaultdict(list)
    for brep_edge in topology.brep_edges:
        for vertex, heading in brep_edge.ends:
            found[vertex].append(heading)
    return found


def _profile(flange: Flange, length: float) -> Node:
    """The flange seen along its edge, which is at the origin. The sheet lies to the left, below y=0."""
    angle, depths = flange.angle, (0.0, flange.thickness)
    inner, outer = ([flange.section(depth, turn) for turn in (0.0, angle / 2, angle)] for depth in depths)
    tips = [flange.section(depth, angle, length) for depth in reversed(depths)] if length else []
    lines = (("line", *side) for side in pairwise([outer[-1], *tips, inner[-1]]))
    return ops.region((("arc", *outer), *lines, ("arc", *inner[::-1]), ("line", inner[0], outer[0])))


def _collision(job: Job[FlangeArgs], walls: Sequence[Wall]) -> Fault | None:
    """The first flange that meets the sheet anywhere but at its own edge, or else the first two that meet."""
    sheet = Wall(job.node.inputs[0], (0.0, 0.0, 0.0), 0.0, 0.0)
    for one, other in combinations([sheet, *walls], 2):
        first, second = job.build(one.node).body, job.build(other.node).body
        if (gap := first.gap(second)).distance:
            continue
        expected = first.mass.area + (other.area if one is sheet else second.mass.area)
        if abs(job.build(ops.union([one.node, other.node])).body.mass.area - expected) > 2e-6 * expected:
            shared = next(first.common(second, ()), None)
            place = shared.centroid if shared and shared.volume else gap.here
            what = "the sheet" if one is sheet else f"that from {show_point(one.point)}"
            message = f"the flange from the edge through {show_point(other.point)} runs into {what}"
            hint = (
                "shorten it, narrow it with `width=`, or choose one edge of each rim; one `flange` mitres its corners"
            )
            return Fault("bad-flange", f"{message}, at {show_point(place)}", hint, place=place)
    return None

"""`drill`, as a `cut` with one tool for each hole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import dist, tan, tau
from typing import NamedTuple

import numpy as np

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import DRILL, DrillArgs, Hole, Vec
from pacdsl.compiler.tolerances import CLEAR_DEPTH, TOUCHING
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.boxes import Box, meeting
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.protocol import Built
from pacdsl.runtimes.kernel.topology import BrepFace

# Tools stand this far out of the solid, so that their ends meet none of its faces.
_OVERRUN = 1.0


class Bore(NamedTuple):
    """A hole in the drill's own frame: at (u, v), and running from `start` to `end` along the way it points."""

    hole: Hole
    u: float
    v: float
    start: float
    end: float

    @property
    def box(self) -> Box:
        radius = self.hole.radius - TOUCHING
        return (self.u - radius, self.v - radius, self.start - TOUCHING), (self.u + radius, self.v + radius, self.end)


@shortcut(DRILL)
def _drill(job: Job[DrillArgs]) -> Built:
    node, holes = drill_graph(job)
    built = job.build(node)
    hit = set(holes).difference(holes[tool] for tool in built.missed) if holes else set()
    missed = tuple(index for index in range(len(job.call.args["holes"])) if index not in hit)
    return Built(built.body, missed, built.rescue if holes else None, stages=())


def drill_graph(job: Job[DrillArgs]) -> tuple[Node, list[int]]:
    """The plain graph that a `drill` stands for, and which hole each of its tools makes."""
    drill = Drill(job)
    deep = [index for index, bore in drill.bores.items() if not bore.hole.is_plain]
    entries = drill.entries(deep)
    drill.check_mouths(entries)
    tools = {index: drill.tool(drill.bores[index], entry) for index, entry in entries.items()}
    tools |= {index: drill.column(drill.bores[index]) for index in drill.bores.keys() - deep}
    holes = sorted(tools)
    solid = job.node.inputs[0]
    return ops.cut(solid, [tools[index] for index in holes]) if holes else solid, holes


class Drill:
    def __init__(self, job: Job[DrillArgs]) -> None:
        self._job = job
        self._solid = job.call.inputs[0]
        self._toward: Vec = job.call.args["toward"]
        self._u, self._v = perpendiculars(scaled(self._toward, -1))
        self._shapes: dict[tuple[tuple[float, float], ...], Node] = {}
        near, far = self._solid.reach(self._toward)
        self.bores: dict[int, Bore] = {}
        for index, hole in enumerate(job.call.args["holes"]):
            start = near - _OVERRUN if job.call.args["endless"] else max(near - _OVERRUN, dot(hole.point, self._toward))
            if start < far - TOUCHING:
                self.bores[index] = Bore(
                    hole, dot(hole.point, self._u), dot(hole.point, self._v), start, far + _OVERRUN
                )

    def check_mouths(self, entries: dict[int, float]) -> None:
        """Refuses a counterbore or a countersink that goes so deep that none of its hole is left."""
        rest = {
            index: self.bores[index]._replace(start=entry + depth, end=self._end(self.bores[index], entry))
            for index, entry in entries.items()
            if (depth := _mouth_depth(self.bores[index].hole))
        }
        # Material on the axis just beyond the mouth nearly always settles it.
        solid = self._solid.contains([self._world(bore, bore.start) for bore in rest.values()]) if rest else []
        unsure = {index: bore for (index, bore), inside in zip(rest.items(), solid, strict=True) if not inside}
        left = self._plugs({index: bore for index, bore in unsure.items() if bore.start < bore.end})
        for index in sorted(unsure.keys() - left.keys()):
            bore, entry = self.bores[index], entries[index]
            hole, (_, last) = bore.hole, self._plugs({index: bore._replace(end=rest[index].end)})[index]
            name, depth = "counterbore" if hole.cbore_radius else "countersink", rest[index].start - entry
            raise Fault(
                "doesnt-fit",
                f"the {name}, {show_length(round(depth, 2))} deep, leaves nothing of the hole at "
                f"{show_point(hole.point)}, where the material is {show_length(last - entry)} thick",
                f"make `{'cbore_depth' if hole.cbore_radius else 'csink_d'}` smaller, or drill one wider hole",
                place=self._world(bore, entry),
            )

    def _end(self, bore: Bore, entry: float) -> float:
        return bore.end if bore.hole.depth is None else min(bore.end, entry + bore.hole.depth)

    def column(self, bore: Bore) -> Node:
        return self._placed(bore, [(bore.hole.radius, bore.start), (bore.hole.radius, bore.end)])

    def tool(self, bore: Bore, entry: float) -> Node:
        """A counterbore or a countersink also clears what stands above it, as the real tool would."""
        hole, end = bore.hole, self._end(bore, entry)
        levels = {bore.start, end}
        seat = entry + (hole.cbore_depth or 0.0) if hole.cbore_radius else bore.start
        slope = _slope(hole)
        walls = [hole.radius, *filter(None, [hole.cbore_radius])]
        if hole.csink_radius:
            levels |= {entry, *(entry + (hole.csink_radius - wall) / slope for wall in walls)}

        def radius(level: float, above_seat: bool) -> float:
            cone = hole.csink_radius - max(level - entry, 0.0) * slope if hole.csink_radius else 0.0
            return max(cone, max(walls) if above_seat else hole.radius)

        profile = []
        for level in sorted(level for level in levels | {seat} if bore.start <= level <= end):
            if level > bore.start:
                profile.append((radius(level, level <= seat), level))
            if level < end:
                profile.append((radius(level, level < seat), level))
        if hole.tip_angle and end < bore.end:
            profile.append((0.0, end + hole.radius / tan(hole.tip_angle / 2)))
        return self._placed(bore, profile)

    def _placed(self, bore: Bore, profile: list[tuple[float, float]]) -> Node:
        """A hole's tool, in place.

        `profile` is radii and levels from the start onward. Holes that are alike share one shape.
        """
        corners = tuple(dict.fromkeys((round(radius, 9), round(bore.start - level, 9)) for radius, level in profile))
        if corners not in self._shapes:
            self._shapes[corners] = _turned(corners)
        at = self._world(bore, bore.start)
        matrix = tuple(zip(self._u, self._v, scaled(self._toward, -1), at, strict=True))
        return ops.transform(self._shapes[corners], matrix)

    def _local(self, point: Vec) -> Vec:
        return dot(point, self._u), dot(point, self._v), dot(point, self._toward)

    def _world(self, bore: Bore, level: float) -> Vec:
        return add(bore.hole.point, self._toward, level - dot(bore.hole.point, self._toward))

    def entries(self, indices: Sequence[int]) -> dict[int, float]:
        """The level at which each of these holes' discs first touches material, if it does."""
        if not indices:
            return {}
        brep_faces = self._solid.topology.brep_faces
        frame = np.array([self._u, self._v, self._toward])
        low, high = np.array([brep_face.box for brep_face in brep_faces]).transpose(1, 0, 2)
        middles, halves = (low + high) / 2 @ frame.T, (high - low) / 2 @ np.abs(frame.T)
        face_boxes = np.stack([middles - halves, middles + halves], axis=1).tolist()
        nearby = defaultdict(list)
        for row, brep_face in meeting([self.bores[index].box for index in indices], face_boxes):
            nearby[indices[row]].append(brep_face)

        @cache
        def first_level(brep_face: int) -> tuple[float, bool]:
            # At one level, a flat face that looks at the drill comes before the walls that hang from it.
            return round(brep_faces[brep_face].reach(self._toward)[0], 9), not self._faces_drill(brep_faces[brep_face])

        entries, unsure = {}, {}
        for index in indices:
            bore = self.bores[index]
            in_order = sorted(nearby[index], key=first_level)
            first = next((brep_face for brep_face in in_order if self._may_meet(bore, brep_faces[brep_face])), None)
            if first is not None and self._faces_drill(brep_faces[first]):
                entries[index] = max(bore.start, dot(brep_faces[first].analytic.origin, self._toward))
            else:
                unsure[index] = bore
        return entries | {index: first for index, (first, _) in self._plugs(unsure).items()}

    def _faces_drill(self, brep_face: BrepFace) -> bool:
        return brep_face.analytic.kind == "plane" and dist(brep_face.analytic.axis, scaled(self._toward, -1)) < 1e-9

    def _may_meet(self, bore: Bore, brep_face: BrepFace) -> bool:
        """Whether the hole may meet the face. The answer is exact for a flat face perpendicular to the drill."""
        analytic, radius = brep_face.analytic, bore.hole.radius - TOUCHING
        from_origin = subtract(bore.hole.point, analytic.origin)
        parallel = sine(analytic.axis, self._toward) < 1e-9
        if analytic.kind == "plane" and parallel:
            centre = self._world(bore, dot(analytic.origin, self._toward))
            # The nearest point is slow to find on a face with many holes, and one of these nearly always settles it.
            rim = (add(centre, side, by) for side in (self._u, self._v) for by in (radius, -radius))
            return (
                any(brep_face.touches(at, TOUCHING / 10) for at in (centre, *rim))
                or dist(brep_face.nearest(centre), centre) < radius
            )
        if analytic.kind == "plane" and abs(dot(analytic.axis, self._toward)) < 1e-9:
            return abs(dot(from_origin, analytic.axis)) < radius
        if analytic.kind == "cylinder" and parallel:
            return abs(dist(across(from_origin, self._toward), (0, 0, 0)) - analytic.radius) < radius
        return True

    def _plugs(self, bores: dict[int, Bore]) -> dict[int, tuple[float, float]]:
        """The first and the last level of the material in each bore that has any.

        Bores that are apart share one intersection.
        """
        indices = list(bores)
        spans: defaultdict[int, list[float]] = defaultdict(list)
        for layer in _apart([bore.box for bore in bores.values()]):
            group = [bores[indices[row]] for row in layer]
            columns = ops.union([self.column(bore) for bore in group])
            plugs = self._job.build(ops.intersect(self._job.node.inputs[0], columns)).body.members
            centres = [self._local(plug.mass.centroid) for plug in plugs]
            for plug, row in meeting([(centre, centre) for centre in centres], [bore.box for bore in group], TOUCHING):
                spans[indices[layer[row]]] += plugs[plug].reach(self._toward)
        return {index: (max(bores[index].start, min(levels)), max(levels)) for index, levels in spans.items()}


def _mouth_depth(hole: Hole) -> float:
    """The depth at which a hole must still meet material, if it has a counterbore or a countersink.

    A counterbore needs a floor, but a countersink may end in a knife edge.
    """
    return max(hole.seat_depth + (CLEAR_DEPTH if hole.cbore_depth else -CLEAR_DEPTH), 0.0)


def _slope(hole: Hole) -> float:
    return tan((hole.csink_angle or tau / 4) / 2)


def _apart(boxes: Sequence[Box]) -> list[list[int]]:
    """The indices of the boxes in few groups, within each of which no two meet."""
    earlier = defaultdict(list)
    for one, other in meeting(boxes, boxes, 1e-2):
        if other < one:
            earlier[one].append(other)
    group_of: list[int] = []
    groups = defaultdict(list)
    for index in range(len(boxes)):
        taken = {group_of[other] for other in earlier[index]}
        group_of.append(min(set(range(len(taken) + 1)) - taken))
        groups[group_of[index]].append(index)
    return list(groups.values())


def _turned(corners: Sequence[tuple[float, float]]) -> Node:
    """The solid of revolution under z=0 with these radii and heights."""
    (radius, _), (_, bottom) = corners[0], corners[-1]
    if all(corner_radius == radius for corner_radius, _ in corners):
        return ops.extrude(ops.region((("circle", (0.0, 0.0, 0.0), radius),)), bottom)
    ring = list(dict.fromkeys([(0.0, 0.0), *corners, (0.0, bottom)]))
    # A corner in the middle of a straight wall would divide its face.
    around = zip([ring[-1], *ring], ring, [*ring[1:], ring[0]], strict=False)
    points = [(*corner, 0.0) for before, corner, after in around if not before[0] == corner[0] == after[0]]
    legs = tuple(("line", start, end) for start, end in zip(points, [*points[1:], points[0]], strict=True))
    return ops.revolve(ops.region(legs), tau)

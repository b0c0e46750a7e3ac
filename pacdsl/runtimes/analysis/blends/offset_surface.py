"""The surface at one distance from a solid's faces: the inside of a shell's wall, or the outside of an offset."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import cached_property

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, dot, scaled
from pacdsl.runtimes.analysis.blends.fillet import box_gap
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases, located
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.kernel.topology import BrepFace, Topology


class OffsetSurface:
    """A solid's offset surface. `by` is negative going into the solid. B-rep faces are known by their indices."""

    def __init__(self, topology: Topology, by: float, open: Sequence[Vec] = ()) -> None:
        self.topology = topology
        self.by = by
        self.depth = abs(by)
        self.tolerance = min(1e-3, 0.01 * self.depth)
        self.creases = Creases(topology)
        self.open = frozenset(located(topology.brep_faces, open))
        self.closed = [index for index in range(len(topology.brep_faces)) if index not in self.open]

    @cached_property
    def kept(self) -> frozenset[int]:
        """The closed B-rep faces that don't shrink to nothing, as a fillet no larger than the wall does."""
        analytics = ((index, self.topology.brep_faces[index].analytic) for index in self.closed)
        return frozenset(
            index
            for index, analytic in analytics
            if analytic.kind not in ("cylinder", "sphere", "torus")
            or analytic.concave != (self.by > 0)
            or (analytic.minor if analytic.kind == "torus" else analytic.radius) > self.depth + 1e-6
        )

    @cached_property
    def lips(self) -> list[Crease]:
        """The edges where an open face runs smoothly into a closed one.

        The wall ends perpendicular to its face there.
        """
        borders = {brep_edge for index in self.open for brep_edge in self.topology.brep_faces[index].brep_edges}
        creases = (self.creases[index] for index in sorted(borders))
        return [
            crease for crease in creases if not self.open.issuperset(crease.brep_edge.brep_faces) and not crease.sense
        ]

    @cached_property
    def solid_faces(self) -> list[int]:
        """The faces that need a whole wall behind them.

        A small fillet round an opening doesn't: the cavity passes it.
        """
        corners = {vertex for lip in self.lips for vertex in lip.vertices}
        brep_faces = self.topology.brep_faces
        return [
            index
            for index in self.closed
            if index in self.kept
            or not any(corners & self.creases[brep_edge].vertices for brep_edge in brep_faces[index].brep_edges)
        ]

    def behind(self, brep_face: BrepFace, point: Vec) -> Vec:
        return add(point, brep_face.foot(point)[1], self.by)

    def opens_up(self, crease: Crease) -> bool:
        """Whether its two faces move apart, and leave a corner to fill."""
        return crease.sense * self.by > 0 and self.open.isdisjoint(crease.brep_edge.brep_faces)

    def beside_thin(self, crease: Crease) -> bool:
        """Whether the edge is at the root of a rib, pin or neck that stays solid.

        The cavity passes flat beneath one, with no dimple.
        """
        if self.by > 0:
            return False
        joint = crease.brep_edge.joint(0.5)
        station = crease.station()
        for side, brep_face in enumerate(crease.brep_faces):
            start = brep_face.foot(station.placed(station.flanks[side].at(0.01 * self.depth)))[0]
            way = scaled(joint.normals[side], -1)
            hit = self.exit(start, way, 2 * self.depth)
            if crease.brep_edge.brep_faces[side] not in self.kept or (hit and hit[1] not in self.open):
                return True
        return False

    def exit(self, start: Vec, way: Vec, within: float) -> tuple[float, int] | None:
        """How far a ray goes before it next meets a face from the side it started on, and that face."""
        end = add(start, way, within)
        (x0, x1), (y0, y1), (z0, z1) = (sorted(pair) for pair in zip(start, end, strict=True))
        hits = (
            (far, index)
            for _, index in meeting([((x0, y0, z0), (x1, y1, z1))], self._boxes, 1e-6)
            for far, normal in self.topology.brep_faces[index].crossings(start, way)
            if 1e-6 < far <= within + 1e-6 and dot(normal, way) * self.by < 0
        )
        return min(hits, default=None)

    def crowded(self, points: Sequence[Vec], faces: Collection[int], within: float) -> list[bool]:
        """Whether each point is nearer than `within` to one of the faces."""
        indices, found = list(faces), [False] * len(points)
        for at, each in meeting([(point, point) for point in points], [self._boxes[i] for i in indices], within):
            found[at] = found[at] or self._is_near(self.topology.brep_faces[indices[each]], points[at], within)
        return found

    def at_opening(self, point: Vec) -> bool:
        """Whether the point is on the end of a wall, which comes right up to the solid's faces."""
        openings = (self.topology.brep_faces[index] for index in self.open)
        return any(math.dist(opening.foot(point)[0], point) < self.tolerance for opening in openings) or any(
            self.is_near_edge(lip.index, point, self.depth + self.tolerance) for lip in self.lips
        )

    @cached_property
    def _boxes(self) -> list[tuple[Vec, Vec]]:
        return [brep_face.box for brep_face in self.topology.brep_faces]

    def _is_near(self, brep_face: BrepFace, point: Vec, within: float) -> bool:
        if box_gap(brep_face.box, point) >= within or math.dist(point, foot := brep_face.foot(point)[0]) >= within:
            return False
        return brep_face.touches(foot, 1e-5) or any(
            self.is_near_edge(brep_edge, point, within) for brep_edge in brep_face.brep_edges
        )

    def is_near_edge(self, index: int, point: Vec, within: float) -> bool:
        brep_edge = self.topology.brep_edges[index]
        return box_gap(brep_edge.box, point) < within and brep_edge.touches(point, within)

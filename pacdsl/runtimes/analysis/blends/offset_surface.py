"""The surface at one distance from a solid's faces: the inside of a shell's wall, or the outside of an offset."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import cached_property

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.analysis.blends.fillet import box_gap
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases, located
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import dot, step, times
from pacdsl.runtimes.kernel.topology import Patch, Topology


class Walls:
    """`by` is negative going into the solid. Patches are known by their indices."""

    def __init__(self, topology: Topology, by: float, open: Sequence[Vec] = ()) -> None:
        self.topology = topology
        self.by = by
        self.depth = abs(by)
        self.tolerance = min(1e-3, 0.01 * self.depth)
        self.creases = Creases(topology)
        self.open = frozenset(located(topology.patches, open))
        self.closed = [index for index in range(len(topology.patches)) if index not in self.open]

    @cached_property
    def kept(self) -> frozenset[int]:
        """The closed patches that don't shrink to nothing, as a fillet no larger than the wall does."""
        forms = ((index, self.topology.patches[index].form) for index in self.closed)
        return frozenset(
            index
            for index, form in forms
            if form.kind not in ("cylinder", "sphere", "torus")
            or form.concave != (self.by > 0)
            or (form.minor if form.kind == "torus" else form.radius) > self.depth + 1e-6
        )

    @cached_property
    def lips(self) -> list[Crease]:
        """Where an open face runs smoothly into a closed one. The wall ends square there."""
        borders = {span for index in self.open for span in self.topology.patches[index].spans}
        creases = (self.creases[index] for index in sorted(borders))
        return [crease for crease in creases if not self.open.issuperset(crease.span.patches) and not crease.sense]

    @cached_property
    def solid_faces(self) -> list[int]:
        """Those that need a whole wall behind them. A small fillet round an opening doesn't: the cavity passes it."""
        corners = {vertex for lip in self.lips for vertex in lip.vertices}
        patches = self.topology.patches
        return [
            index
            for index in self.closed
            if index in self.kept or not any(corners & self.creases[span].vertices for span in patches[index].spans)
        ]

    def behind(self, patch: Patch, point: Vec) -> Vec:
        return step(point, patch.foot(point)[1], self.by)

    def opens_up(self, crease: Crease) -> bool:
        """Whether its two faces move apart, and leave a corner to fill."""
        return crease.sense * self.by > 0 and self.open.isdisjoint(crease.span.patches)

    def beside_thin(self, crease: Crease) -> bool:
        """At the root of a rib, pin or neck that stays solid. The cavity passes flat beneath, with no dimple."""
        if self.by > 0:
            return False
        joint = crease.span.joint(0.5)
        station = crease.station()
        for side, patch in enumerate(crease.patches):
            start = patch.foot(station.placed(station.flanks[side].at(0.01 * self.depth)))[0]
            way = times(joint.normals[side], -1)
            hit = self.exit(start, way, 2 * self.depth)
            if crease.span.patches[side] not in self.kept or (hit and hit[1] not in self.open):
                return True
        return False

    def exit(self, start: Vec, way: Vec, within: float) -> tuple[float, int] | None:
        """How far a ray goes before it next meets a face from the side it started on, and that face."""
        end = step(start, way, within)
        (x0, x1), (y0, y1), (z0, z1) = (sorted(pair) for pair in zip(start, end, strict=True))
        hits = (
            (far, index)
            for _, index in meeting([((x0, y0, z0), (x1, y1, z1))], self._boxes, 1e-6)
            for far, normal in self.topology.patches[index].crossings(start, way)
            if 1e-6 < far <= within + 1e-6 and dot(normal, way) * self.by < 0
        )
        return min(hits, default=None)

    def crowded(self, points: Sequence[Vec], faces: Collection[int], within: float) -> list[bool]:
        """Whether each point is nearer than `within` to one of the faces."""
        indices, found = list(faces), [False] * len(points)
        for at, each in meeting([(point, point) for point in points], [self._boxes[i] for i in indices], within):
            found[at] = found[at] or self._is_near(self.topology.patches[indices[each]], points[at], within)
        return found

    def at_opening(self, point: Vec) -> bool:
        """On the end of a wall, which comes right up to the solid's faces."""
        openings = (self.topology.patches[index] for index in self.open)
        return any(math.dist(each.foot(point)[0], point) < self.tolerance for each in openings) or any(
            self.is_near_span(lip.index, point, self.depth + self.tolerance) for lip in self.lips
        )

    @cached_property
    def _boxes(self) -> list[tuple[Vec, Vec]]:
        return [patch.box for patch in self.topology.patches]

    def _is_near(self, patch: Patch, point: Vec, within: float) -> bool:
        if box_gap(patch.box, point) >= within or math.dist(point, foot := patch.foot(point)[0]) >= within:
            return False
        return patch.touches(foot, 1e-5) or any(self.is_near_span(span, point, within) for span in patch.spans)

    def is_near_span(self, index: int, point: Vec, within: float) -> bool:
        span = self.topology.spans[index]
        return box_gap(span.box, point) < within and span.touches(point, within)

"""The inventory of a solid's features, which its drawing, the Critic and MCP clients share."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.analysis.features.blends import Blend, blends_of
from pacdsl.runtimes.analysis.features.faces import MeasuredFace, Snap, measured_faces
from pacdsl.runtimes.analysis.features.holes import callouts_of, drilled_holes
from pacdsl.runtimes.analysis.features.patterns import Ring, Row, patterns_of
from pacdsl.runtimes.analysis.features.recesses import Recess, recesses_of
from pacdsl.runtimes.kernel.body import BrepBody


class HiddenPlace(NamedTuple):
    """A point inside a feature whose depth no outside view shows. `axis` points out of it, and `size` is its width.

    `length` is along the axis, and features of the same sizes have the same `likeness`.
    """

    at: Vec
    axis: Vec
    size: float
    length: float
    likeness: Hashable


class Inventory:
    """Each face is in a hole, is a blend, or is plain. Recesses and patterns are made of plain faces and holes."""

    def __init__(self, body: BrepBody, remembered: Sequence[RememberedHole] = ()) -> None:
        self.body, self.bounds = body, body.bounds
        self.faces = measured_faces(body)
        self.callouts = callouts_of(body.topology, self.faces, remembered)
        self.holes = drilled_holes(body.topology, self.faces, self.callouts)
        self.hole_of = {face: hole for hole in self.holes for face in hole.faces}

    @cached_property
    def blends(self) -> dict[MeasuredFace, Blend]:
        return blends_of(self.faces, self.hole_of)

    @cached_property
    def plain(self) -> list[MeasuredFace]:
        return [face for face in self.faces if face not in self.hole_of and face not in self.blends]

    @cached_property
    def recesses(self) -> list[Recess]:
        return recesses_of(self.faces, self.blends, self.hole_of)

    @cached_property
    def patterns(self) -> tuple[list[Ring], list[Row]]:
        """A hole is in them by its bore."""
        candidates: dict[MeasuredFace, Hashable] = {face: None for face in self.plain if face.kind != "freeform"}
        return patterns_of(candidates | {hole.bore: hole.size for hole in self.holes}, self.faces)

    @cached_property
    def ring_of(self) -> dict[MeasuredFace, Ring]:
        return {face: ring for ring in self.patterns[0] for members in ring.series for face in members}

    def hidden_places(self) -> list[HiddenPlace]:
        """Those of blind holes, holes with seats, and recesses with floors. The largest come first."""
        places = [
            HiddenPlace(add(hole.mouth, hole.axis, -hole.length / 2), hole.axis, hole.size.d, hole.length, hole.size)
            for hole in self.holes
            if hole.size.depth or hole.size.seats
        ]
        snap = Snap()
        for recess in (recess for recess in self.recesses if recess.floor):
            likeness = recess.kind, snap.all((recess.length, recess.width, recess.depth))
            middle = add(recess.centre, recess.axis, -recess.depth / 2)
            places.append(HiddenPlace(middle, recess.axis, recess.width, recess.depth, likeness))
        return sorted(places, key=lambda place: -place.size)

"""Which solids are screws in tapped holes. A screw is whatever has a shank of the thread's size on the hole's axis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.callouts import RememberedHole, TappedHole
from pacdsl.compiler.hole_memory import ends_of, moved_holes, runs_along
from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import IDENTITY, Point, add, direction, dot, inverse, plane_facing
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.kernel.body import BrepBody, at_home
from pacdsl.runtimes.kernel.holes import holes_of, remembered_in
from pacdsl.runtimes.kernel.topology import Face, Topology

# Each is what a tap cuts, with the move that takes it to its hole.
Sleeves = tuple[tuple[BrepBody, Matrix], ...]


class Overrun(NamedTuple):
    """A screw goes `reach` into a hole whose thread is `depth` deep, and ends at `place`."""

    screw: int
    reach: float
    depth: float
    place: Vec


class Screws:
    """`bodies` are the solids, and then the sleeves of the tapped holes. `pitches` are those that solids declare."""

    def __init__(
        self, bodies: Sequence[BrepBody], tapped: Sequence[TappedHole] = (), pitches: Sequence[float | None] = ()
    ) -> None:
        self.solids = bodies[: len(pitches)] if tapped else bodies
        self._bodies, self._pitches = bodies, pitches
        self._tapped: defaultdict[int, list[TappedHole]] = defaultdict(list)
        for hole in tapped:
            self._tapped[hole.owner].append(hole)
        self._boxes = {
            owner: np.array([around([(end, end) for end in ends_of(tap.hole)]) for tap in holes])
            for owner, holes in self._tapped.items()
        }

    def sleeves(self, one: int, other: int, *, at_home_of_one: bool = False) -> Sleeves:
        """Those of the holes in either solid that the other is screwed into."""
        if one not in self._tapped and other not in self._tapped:
            return ()
        frame = _homeward(self.solids[one]) if at_home_of_one else IDENTITY
        taps = (*self._engaged(one, other), *self._engaged(other, one))
        return tuple((self._bodies[tap.sleeve], _placement(moved_holes((tap.hole,), frame)[0])) for tap in taps)

    def overrun(self, one: int, other: int) -> Overrun | None:
        """Where either solid is a screw that is too long for its thread in the other."""
        for owner, screw in (one, other), (other, one):
            for _, hole, _ in self._engaged(owner, screw):
                depth = hole.callout.thread_depth
                reach = self.solids[screw].reach(hole.toward)[1] - dot(hole.entry, hole.toward)
                if depth and reach > depth + CLEARANCE:
                    return Overrun(screw, reach, depth, add(hole.entry, hole.toward, depth))
        return None

    def _engaged(self, owner: int, screw: int) -> Iterator[TappedHole]:
        if owner not in self._tapped:
            return
        low, high = self.solids[screw].bounds
        near = ((self._boxes[owner][:, 0] <= high) & (self._boxes[owner][:, 1] >= low)).all(axis=1)
        for tap in (self._tapped[owner][index] for index in np.flatnonzero(near)):
            if _fits(self.solids[screw], self._pitches[screw], tap.hole) and _has(self.solids[owner], tap.hole):
                yield tap


def _homeward(body: BrepBody) -> Matrix:
    return inverse(body.original[1]) if body.original else IDENTITY


def _placement(hole: RememberedHole) -> Matrix:
    """It is rounded, so that copies of one joint are known to be alike."""
    toward = direction([round(part, 12) for part in hole.toward])
    return plane_facing(toward, Point(*(round(part, 10) for part in hole.entry))).matrix


def _fits(screw: BrepBody, pitch: float | None, hole: RememberedHole) -> bool:
    thread = hole.callout.thread
    if not thread or (pitch and abs(pitch - thread.pitch) > CLEARANCE):
        return False
    shank = moved_holes((hole,), _homeward(screw))[0]._replace(radius=thread.d / 2)
    return any(
        runs_along(shank, face.analytic.origin, face.analytic.axis, face.analytic.radius, span)
        for face, span in at_home(screw).topology.derived(_shanks)
    )


def _shanks(topology: Topology) -> list[tuple[Face, tuple[float, float]]]:
    shanks = (face for face in topology.faces if face.analytic.kind == "cylinder" and not face.analytic.concave)
    return [(face, face.reach(face.analytic.axis)) for face in shanks]


def _has(body: BrepBody, hole: RememberedHole) -> bool:
    return bool(remembered_in(holes_of(at_home(body).topology), moved_holes((hole,), _homeward(body))))

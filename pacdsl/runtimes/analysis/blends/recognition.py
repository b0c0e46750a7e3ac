"""Finding the fillets of a solid from its geometry, and the order in which they can be made again."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import sine, unit
from pacdsl.runtimes.kernel.topology import BrepEdge, Face, Topology


class Fillet(NamedTuple):
    """`supports` are the faces that its ball rolled on. The ball at a corner has none."""

    face: Face
    radius: float
    supports: tuple[Face, ...]
    concave: bool

    @property
    def depth(self) -> float:
        """How far behind the face the ball's centre is."""
        return -self.radius if self.concave else self.radius


def is_smooth(topology: Topology, edge: BrepEdge) -> bool:
    return all(abs(edge.joint(at).angle) < topology.smooth(edge) for at in (0.5, 0.2))


def smooth_joins(face: Face) -> Iterator[tuple[Face, BrepEdge]]:
    """The other faces to which this one is tangent, each with their edge."""
    topology = face.topology
    for edge in face.brep_edges:
        for other in {topology.face_of[index] for index in edge.brep_faces} - {face}:
            if is_smooth(topology, edge):
                yield other, edge


def as_fillet(face: Face) -> Fillet | None:
    analytic = face.analytic
    if analytic.kind in ("plane", "cone"):
        return None
    if analytic.kind == "freeform":
        arcs = [edge for edge in face.brep_edges if _is_cross_section(edge, face)]
        radii = [arc.analytic.radius for arc in arcs]
        if not radii or max(radii) - min(radii) > CLEARANCE:
            return None
        joint = arcs[0].joint(0.5)
        normal = joint.normals[arcs[0].brep_faces[0] not in face.indices]
        radius, concave = radii[0], dot(subtract(joint.point, arcs[0].analytic.origin), normal) < 0
    else:
        radius, concave = analytic.minor if analytic.kind == "torus" else analytic.radius, analytic.concave
    joins = list(smooth_joins(face))
    sides = [
        (other, edge)
        for other, edge in joins
        if not (_is_cross_section(edge, face) and abs(edge.analytic.radius - radius) < CLEARANCE)
    ]
    if analytic.kind == "cylinder":
        sides = [(other, edge) for other, edge in sides if edge.analytic.kind == "line"]
    supports = tuple(dict.fromkeys(other for other, _ in sides))
    if analytic.kind == "sphere":
        return Fillet(face, radius, (), concave) if len(joins) > 1 else None
    if analytic.kind == "cylinder":
        # The parallel sides of a round end have no corner to come back to.
        normals = [face.brep_faces[0].foot(edge.point)[1] for _, edge in sides]
        if any(dot(one, other) < 1e-6 - 1 for one, other in combinations(normals, 2)):
            return None
    return Fillet(face, radius, supports, concave) if len(supports) > 1 else None


def _is_cross_section(edge: BrepEdge, face: Face) -> bool:
    """Whether the edge is an arc whose centre lies on the face's normals, and that isn't a torus's own equator."""
    circle = edge.analytic
    if circle.kind != "circle" or (face.analytic.kind == "torus" and sine(circle.axis, face.analytic.axis) < 1e-3):
        return False
    joint = edge.joint(0.5)
    normal = joint.normals[edge.brep_faces[0] not in face.indices]
    return sine(unit(subtract(joint.point, circle.origin)), normal) < 1e-2 and edge.length < math.pi * circle.radius


def fillets_beside(chosen: Iterable[Face]) -> list[Fillet]:
    """The other fillets that roll on these faces, with the rest of their chains and all that roll on them in turn.

    One of the chosen faces is among them if it is a part of such a chain.
    """
    moving = dict.fromkeys(chosen)
    beside = dict.fromkeys(other for face in moving for other, _ in smooth_joins(face) if other not in moving)
    waiting = [fillet for fillet in map(as_fillet, beside) if fillet and any(s in moving for s in fillet.supports)]
    found = {fillet.face: fillet for fillet in waiting}
    while waiting:
        fillet = waiting.pop()
        for other in filter(None, (as_fillet(face) for face in fillet.face.neighbours if face not in found)):
            # Of two arcs in a row, each seems to roll on the other. The smaller is the fillet.
            carries = other.face in fillet.supports and other.radius > fillet.radius - CLEARANCE
            if (fillet.face in other.supports and not carries) or _in_one_chain(fillet, other):
                found[other.face] = other
                waiting.append(other)
    return list(found.values())


def _in_one_chain(one: Fillet, other: Fillet) -> bool:
    rolls = one.face in other.supports or other.face in one.supports
    return not rolls and abs(one.radius - other.radius) < CLEARANCE


def in_passes(fillets: list[Fillet]) -> list[list[Fillet]]:
    """Groups of one radius, each after those that it rolls on, and otherwise the largest first."""
    number = {fillet.face: index for index, fillet in enumerate(fillets)}
    links = (
        (index, number[face])
        for index, fillet in enumerate(fillets)
        for face in fillet.face.neighbours
        if face in number and _in_one_chain(fillet, fillets[number[face]])
    )
    chains = [[fillets[index] for index in group] for group in linked(len(fillets), links)]
    passes = []
    while chains:
        left = {fillet.face: index for index, chain in enumerate(chains) for fillet in chain}
        ready: defaultdict[float, list[int]] = defaultdict(list)
        for index, chain in enumerate(chains):
            if all(left.get(face, index) == index for fillet in chain for face in fillet.supports):
                ready[round(chain[0].radius, 3)].append(index)
        taken = ready[max(ready)] if ready else [0]
        passes.append([fillet for index in taken for fillet in chains[index]])
        chains = [chain for index, chain in enumerate(chains) if index not in taken]
    return passes


def with_trimmings(chosen: Iterable[Face]) -> list[Face]:
    """The faces, and for each that goes all the way round a hole or a boss, its end, its chamfers and its fillets.

    The ball at a corner goes with the fillets that meet there.
    """
    found = dict.fromkeys(chosen)
    for wall in [face for face in found if face.analytic.kind == "cylinder" and is_all_round(face)]:
        waiting = [wall]
        while waiting:
            for face in waiting.pop().neighbours:
                if face not in found and _trims(face, wall):
                    found[face] = None
                    waiting += [face] if face.analytic.kind != "plane" else []
    balls = (other for face in found for other in face.neighbours if other.analytic.kind == "sphere")
    return list(found | {ball: None for ball in balls if as_fillet(ball) and found.keys() >= set(ball.neighbours)})


def is_round_wall(face: Face) -> bool:
    """Whether it is a whole cylinder between two circles."""
    rims = face.edges
    return face.analytic.kind == "cylinder" and len(rims) == 2 and all(rim.analytic.kind == "circle" for rim in rims)


def is_all_round(wall: Face) -> bool:
    """Such a wall has a seam, or else is made of parts that close up and leave it no straight edge."""
    return not any(edge.analytic.kind == "line" for edge in wall.edges)


def _trims(face: Face, wall: Face) -> bool:
    own, axis, radius = face.analytic, wall.analytic.axis, wall.analytic.radius

    def from_axis(point: Vec) -> float:
        return sine(subtract(point, wall.analytic.origin), axis)

    if own.kind in ("cylinder", "freeform") or (own.kind != "sphere" and sine(own.axis, axis) > 1e-4):
        return False
    if own.kind != "plane" and from_axis(own.origin) > CLEARANCE:
        return False
    if own.kind == "torus":
        return as_fillet(face) is not None
    # A countersink is about twice as wide as its hole. Anything wider is a part of the body.
    widest = radius * (2.5 if own.kind == "cone" and own.concave == wall.analytic.concave else 1) + CLEARANCE
    if own.kind == "cone" and not own.concave:
        widest = min(widest, 1.5 * radius + CLEARANCE)
    return all(from_axis(point) <= widest for edge in face.brep_edges for point in edge.samples)

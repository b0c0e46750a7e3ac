"""The fillets and chamfers of a solid: faces whose size alone fixes them, given the faces that they join."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from math import atan2, cos, hypot, pi, radians
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.analysis.blends.recognition import as_fillet
from pacdsl.runtimes.analysis.features.faces import PARALLEL, Join, MeasuredFace, Snap, connected, grouped
from pacdsl.runtimes.geometry.vectors import across, sine

# An arc that turns further is a round end, which has a centre of its own.
_WIDEST_TURN = radians(140)
# A bevel with unequal legs is a slope, unless it is this small a share of the faces beside it.
_UNEQUAL_SHARE = 0.25


class Blend(NamedTuple):
    """`size` is a fillet's radius, or a chamfer's legs, each on the support that has its place in `supports`.

    The blend at a corner, where others meet, has no supports.
    """

    face: MeasuredFace
    size: tuple[float, ...]
    supports: tuple[MeasuredFace, ...]
    concave: bool

    @property
    def is_fillet(self) -> bool:
        return len(self.size) == 1

    @property
    def angle(self) -> float:
        """Between a chamfer and its first support."""
        return atan2(self.size[1], self.size[0])


def blends_of(faces: Sequence[MeasuredFace], taken: Collection[MeasuredFace]) -> dict[MeasuredFace, Blend]:
    free = [face for face in faces if face not in taken]
    return {**_fillets(free, faces), **_chamfers(free)}


def beyond(face: MeasuredFace, join: Join, blends: Mapping[MeasuredFace, Blend]) -> Iterator[tuple[MeasuredFace, int]]:
    """What the face would meet there if no blend lay between, with the sense of that sharp edge."""
    blend = blends.get(join.other)
    if not blend:
        yield join.other, join.sense
    elif face in blend.supports:
        yield from ((other, -1 if blend.concave else 1) for other in blend.supports if other is not face)


def by_edge(blends: Sequence[Blend]) -> list[list[MeasuredFace]]:
    """Blends that run smoothly into each other are along one edge. Those at corners belong to none."""
    along_edges = [blend.face for blend in blends if blend.supports] or [blend.face for blend in blends]
    return connected(along_edges, lambda face, join: not join.sense)


def _fillets(free: Sequence[MeasuredFace], faces: Sequence[MeasuredFace]) -> dict[MeasuredFace, Blend]:
    measured, snap = {face.face: face for face in faces}, Snap()
    cylinders = (face for face in faces if face.kind == "cylinder")
    on_axis = grouped(cylinders, lambda face: snap.all((*face.axis, *face.on_axis(0))))
    hubs = {face for group in on_axis.values() if any(not _has_tangents(other) for other in group) for face in group}
    found = {}
    for face in filter(_has_tangents, free):
        if fillet := as_fillet(face.face):
            supports = tuple(measured[support] for support in fillet.supports)
            # The end of a lever is round about its bore, and its flanks follow from it.
            leads = face in hubs and any(other.kind != "plane" or other.world_axis is None for other in supports)
            if not leads and not _turns_far(face, supports):
                found[face] = Blend(face, (fillet.radius,), supports, _is_concave(face))
    # Of two arcs that each seem to roll on the other, the smaller does.
    leading = [
        face
        for face, blend in found.items()
        for other in (found[support] for support in blend.supports if support in found)
        if face in other.supports and other.size[0] < blend.size[0] + CLEARANCE
    ]
    for face in leading:
        found.pop(face, None)
    return {face: blend for face, blend in found.items() if blend.supports or _ends_fillets(blend, found)}


def _has_tangents(face: MeasuredFace) -> bool:
    return face.kind not in ("plane", "cone") and sum(join.sense == 0 for join in face.joins) > 1


def _turns_far(face: MeasuredFace, supports: Sequence[MeasuredFace]) -> bool:
    joins = [join for join in face.joins if join.other in supports]
    if face.kind == "cylinder":
        normals = [join.normal for join in joins]
        # Past a half turn, the normals at the ends point away from the arc's middle.
        bulge = dot(face.spoke(face.centroid), face.spoke(joins[0].point))
        return bulge < 0 or any(dot(a, b) < cos(_WIDEST_TURN) for a, b in combinations(normals, 2))
    if face.kind != "torus":
        return False
    rims = [join.edge.analytic for join in joins]
    if any(rim.kind == "circle" and sine(rim.axis, face.axis) > 0.5 for rim in rims):
        # It is a bend in a pipe.
        return True
    in_section = [(dot(j.normal, face.spoke(j.point)) / (hypot(*face.spoke(j.point)) or 1), j.normal) for j in joins]
    normals = [(out, dot(normal, face.axis), 0.0) for out, normal in in_section]
    return any(dot(a, b) < cos(_WIDEST_TURN) for a, b in combinations(normals, 2))


def _is_concave(face: MeasuredFace) -> bool:
    if face.kind != "freeform":
        return face.analytic.concave
    arcs = (join for join in face.joins if join.edge.analytic.kind == "circle")
    arc = min(arcs, key=lambda join: join.edge.analytic.radius, default=None)
    return arc is not None and dot(subtract(arc.point, arc.edge.analytic.origin), arc.normal) < 0


def _ends_fillets(ball: Blend, found: Mapping[MeasuredFace, Blend]) -> bool:
    beside = (found[other] for other in ball.face.neighbours if other in found)
    return any(other.supports and abs(other.size[0] - ball.size[0]) < CLEARANCE for other in beside)


def _chamfers(free: Sequence[MeasuredFace]) -> dict[MeasuredFace, Blend]:
    sloped = [face for face in free if face.kind == "cone" or (face.kind == "plane" and face.world_axis is None)]
    found: dict[MeasuredFace, Blend] = {}
    supporting: set[MeasuredFace] = set()
    for chamfer in sorted(filter(None, map(_as_chamfer, sloped)), key=lambda chamfer: hypot(*chamfer.size)):
        if chamfer.face not in supporting and not any(support in found for support in chamfer.supports):
            found[chamfer.face] = chamfer
            supporting.update(chamfer.supports)
    for face in sloped:
        beside = [found[other] for other in face.neighbours if other in found]
        if face not in found and face not in supporting and len(beside) == len(face.neighbours) == 3:
            found[face] = Blend(face, beside[0].size, (), beside[0].concave)
    return found


def _as_chamfer(face: MeasuredFace) -> Blend | None:
    """It cuts across the corner between two faces that are square to each other."""
    sides = {join.other: join for join in face.joins if join.sense and _is_side(face, join)}
    if len(sides) > 6:
        return None
    found = filter(None, (_between(face, one, other) for one, other in combinations(sides.values(), 2)))
    return min(found, key=lambda chamfer: hypot(*chamfer.size), default=None)


def _is_side(face: MeasuredFace, join: Join) -> bool:
    other = join.other
    if face.kind == "plane":
        return other.kind == "plane" and join.edge.analytic.kind == "line"
    return other.is_square_to(face.axis) or (other.kind == "cylinder" and face.is_coaxial(other))


def _between(face: MeasuredFace, one: Join, other: Join) -> Blend | None:
    if one.sense != other.sense:
        return None
    if face.kind == "cone":
        if one.other.kind == other.other.kind:
            return None
        # The leg along the axis comes first, as on a turned part's drawing.
        one, other = sorted((one, other), key=lambda join: join.other.kind)
        radial = hypot(*face.spoke(one.point)) - hypot(*face.spoke(other.point))
        legs = abs(dot(subtract(one.point, other.point), face.axis)), abs(radial)
    else:
        along = one.edge.analytic.axis
        if abs(dot(one.other.axis, other.other.axis)) > PARALLEL or sine(along, other.edge.analytic.axis) > PARALLEL:
            return None
        if min(dot(face.axis, one.other.axis), dot(face.axis, other.other.axis)) <= 0:
            return None
        one, other = sorted((one, other), key=lambda join: -dot(face.axis, join.other.axis))
        gap: Vec = across(subtract(one.point, other.point), along)
        legs = abs(dot(gap, other.other.axis)), abs(dot(gap, one.other.axis))
    areas = one.other.area, other.other.area
    equal = abs(Blend(face, legs, (), False).angle - pi / 4) < 1e-3
    if face.area > (0.9 * max(areas) if equal and one.sense > 0 else _UNEQUAL_SHARE * max(areas)):
        return None
    if not equal and max(legs) > 4 * min(legs):
        return None
    return Blend(face, legs, (one.other, other.other), one.sense < 0)

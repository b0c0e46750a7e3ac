"""Each operation as rhino3dm's own calls and Rhino.Compute's.

A recipe is a generator that yields the calls it needs next and is sent their answers, so that many recipes can go
forward in step and share requests. A standalone script gets a copy of this module.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any

import rhino3dm
from compute_rhino3d import Brep, Curve, Intersection, NurbsCurve, Surface, Util

from pacdsl.runtimes.compute.client import Ask, Compute, Failed
from pacdsl.runtimes.rhino.archive import UNSET
from pacdsl.runtimes.rhino.document import placed
from pacdsl.runtimes.rhino.tables import with_tolerances

Recipe = Generator[list[Ask], list[Any], Any]
TOLERANCE = 0.001
_CHAMFER, _FILLET = 0, 1
_FROM_EDGE, _ROLLING_BALL = 0, 1
_SMOOTH_LOFT, _STRAIGHT_LOFT = 0, 3
_SHARP, _ROUND = 1, 2
_BOTH_ENDS, _BY_LINE = 3, 0


def cook(compute: Compute, recipe: Recipe) -> Any:
    try:
        asks = next(recipe)
        while True:
            asks = recipe.send(compute.answer(asks))
    except StopIteration as done:
        return done.value


def together(recipes: Iterable[Recipe]) -> Recipe:
    """Runs the recipes side by side, and gives each one's result or its Failed."""
    going = dict(enumerate(recipes))
    results: list[Any] = [None] * len(going)
    answers: dict[int, Any] = dict.fromkeys(going)
    while True:
        asked = {}
        for index, answer in answers.items():
            try:
                asked[index] = going[index].send(answer)
            except StopIteration as done:
                results[index] = done.value
            except Failed as failure:
                results[index] = failure
        if not asked:
            return results
        replies = iter((yield [ask for asks in asked.values() for ask in asks]))
        answers = {index: [next(replies) for _ in asks] for index, asks in asked.items()}


def every(recipes: Iterable[Recipe]) -> Recipe:
    """Runs the recipes side by side, and gives all their geometry in one list."""
    results = yield from together(recipes)
    for result in results:
        if isinstance(result, Failed):
            raise result
    return [geometry for result in results for geometry in result]


def ask(wrapper: Callable[..., Any], *arguments: Any, may_be_empty: bool = False) -> Recipe:
    (answer,) = yield [Ask(wrapper, arguments)]
    if isinstance(answer, Failed):
        raise answer
    if answer is None or (isinstance(answer, list) and (None in answer or not (answer or may_be_empty))):
        raise Failed(f"returned nothing from {wrapper.__name__.rstrip('0123456789')}, and gives no reason")
    return answer


def point(xyz: Sequence[float]) -> Any:
    return rhino3dm.Point3d(*xyz)


def transform(solid: Any, matrix: Sequence[Sequence[float]]) -> Recipe:
    yield from ()
    return [placed(solid, matrix)]


def extrude(loops: Sequence[Any], height: float) -> Recipe:
    """The outline runs counter-clockwise in z=0, and the holes after it clockwise."""
    yield from ()
    prism = rhino3dm.Extrusion()
    prism.SetPathAndUp(point((0, 0, min(height, 0))), point((0, 0, max(height, 0))), rhino3dm.Vector3d(0, 1, 0))
    made = prism.SetOuterProfile(loops[0], True) and all(map(prism.AddInnerProfile, loops[1:])) and prism.ToBrep(True)
    if not made:
        raise Failed("can't take this sketch as a profile")
    return [with_tolerances(made)]


WITHOUT_SERVER = (transform, extrude)


def union(solids: Sequence[Any]) -> Recipe:
    return ask(Brep.CreateBooleanUnion, solids, TOLERANCE)


def cut(solid: Any, tools: Sequence[Any]) -> Recipe:
    return ask(Brep.CreateBooleanDifference, [solid], tools, TOLERANCE, may_be_empty=True)


def intersect(first: Any, second: Any) -> Recipe:
    return ask(Brep.CreateBooleanIntersection, [first], [second], TOLERANCE)


def split(solid: Any, sheets: Sequence[Any]) -> Recipe:
    """A sheet that doesn't divide a piece gives nothing for it."""

    def divided(piece: Any, sheet: Any) -> Recipe:
        return (yield from ask(Brep.CreateBooleanSplit, piece, sheet, TOLERANCE, may_be_empty=True)) or [piece]

    pieces = [solid]
    for sheet in sheets:
        pieces = yield from every([divided(piece, sheet) for piece in pieces])
    return pieces


def split_by(solid: Any, surface: Any) -> Recipe:
    """For a surface that is known to divide the solid, so that an empty answer is a failure."""
    return ask(Brep.CreateBooleanSplit, solid, surface, TOLERANCE)


def section(solid: Any) -> Recipe:
    found, curves, _ = yield from ask(Intersection.BrepPlane, solid, rhino3dm.Plane.WorldXY(), TOLERANCE)
    if not (found and curves):
        raise Failed("found no curves where the plane meets the solid")
    faces = yield from ask(Brep.CreatePlanarBreps1, curves, TOLERANCE)
    for face in faces:
        (flat,) = face.Faces
        if (flat.NormalAt(flat.Domain(0).T0, flat.Domain(1).T0).Z < 0) != flat.OrientationIsReversed:
            face.Flip()
    return faces


def blend(solid: Any, edges: Sequence[Sequence[float]], size: float, rounded: bool) -> Recipe:
    """`edges` are a point on each."""
    indices = sorted(set(edges_at(solid, edges)))
    kind, rails = (_FILLET, _ROLLING_BALL) if rounded else (_CHAMFER, _FROM_EDGE)
    sizes = [size] * len(indices)
    return ask(Brep.CreateFilletEdges, solid, indices, sizes, sizes, kind, rails, TOLERANCE)


def shell(solid: Any, faces: Sequence[Sequence[Sequence[float]]], wall: float) -> Recipe:
    """Each face to open is given by a point on each of its edges, since rhino3dm can't tell what is inside a trim."""
    borders = [{trim.EdgeIndex for loop in face.Loops for trim in loop.Trims} for face in solid.Faces]
    indices = set()
    for points in faces:
        wanted = set(edges_at(solid, points))
        likeness = [len(wanted & border) / len(wanted | border) for border in borders]
        indices.add(likeness.index(max(likeness)))
    # A positive distance goes inward.
    return ask(Brep.CreateShell, solid, sorted(indices), wall, TOLERANCE)


def offset(shape: Any, by: float, thicken: bool, sharp: bool) -> Recipe:
    made, *_ = yield from ask(Brep.CreateOffsetBrep, shape, by, thicken, sharp, TOLERANCE)
    if not made or len(made) != 1:
        raise Failed("couldn't join the offset faces into one solid")
    return (yield from _outward(Util.DecodeToCommonObject(made[0])))


def cap(surface: Any) -> Recipe:
    return (yield from _outward((yield from ask(Brep.CapPlanarHoles, surface, TOLERANCE))))


def _outward(solid: Any) -> Recipe:
    """Booleans go by a solid's orientation, and capping can leave one inside out."""
    orientation = yield from ask(_solid_orientation, solid)
    if orientation not in (1, -1):
        raise Failed("left the solid open")
    if orientation < 0:
        solid.Flip()
    return [solid]


def _solid_orientation(solid: Any, multiple: bool = False) -> Any:
    """compute-rhino3d has no wrappers for properties."""
    endpoint = "rhino/geometry/brep/getsolidorientation-brep"
    return Util.ComputeFetch(
        endpoint + "?multiple=true" * multiple, [[member] for member in solid] if multiple else [solid]
    )


def _joined(faces: Sequence[Any]) -> Recipe:
    joined = (yield from ask(Brep.JoinBreps, faces, TOLERANCE)) if len(faces) > 1 else faces
    if len(joined) != 1:
        raise Failed("couldn't join the faces")
    return joined[0]


def _tube(walls: Recipe) -> Recipe:
    joined = yield from _joined((yield from walls))
    return (yield from _outward(joined) if joined.IsSolid else cap(joined))


def revolve(legs: Sequence[Any], ends: Sequence[Any], angle: float) -> Recipe:
    """Turns the legs about Z. `ends` are the flat faces that close less than a whole turn."""
    axis = rhino3dm.Line(point((0, 0, 0)), point((0, 0, math.copysign(1, angle))))
    surfaces = [rhino3dm.RevSurface.Create(leg, axis, 0, abs(angle)) for leg in legs]
    walls = [with_tolerances(rhino3dm.Brep.CreateFromRevSurface(surface, False, False)) for surface in surfaces]
    return (yield from _outward((yield from _joined([*walls, *ends]))))


def drag(legs: Sequence[Any], ends: Sequence[Any], by: Sequence[float]) -> Recipe:
    """The legs are the border of the first of the two `ends`."""

    def wall(leg: Any) -> Recipe:
        surface = yield from ask(Surface.CreateExtrusion, leg, rhino3dm.Vector3d(*by))
        return [with_tolerances(rhino3dm.Brep.CreateFromSurface(surface))]

    walls = yield from every(map(wall, legs))
    return (yield from _outward((yield from _joined([*walls, *ends]))))


def _with_holes(tubes: Iterable[Recipe]) -> Recipe:
    outer, *holes = yield from every(tubes)
    return (yield from cut(outer, holes)) if holes else [outer]


def loft(curves: Sequence[Any], ruled: bool) -> Recipe:
    """The curves run alike from corresponding points."""
    free, style = point((UNSET, UNSET, UNSET)), _STRAIGHT_LOFT if ruled else _SMOOTH_LOFT
    return _tube(ask(Brep.CreateFromLoft, curves, free, free, style, False))


def sweep(loops: Sequence[Any], path: Any) -> Recipe:
    """The loops stand at the path's start."""
    return _with_holes(_tube(ask(Brep.CreateFromSweep1, path, [loop], path.IsClosed, TOLERANCE)) for loop in loops)


def taper(loops: Sequence[Any], areas: Sequence[float], height: float, angle: float) -> Recipe:
    """Which way Rhino leans a wall isn't documented, so the volume shows whether the other sign is needed."""

    def leaning(loop: Any, area: float, narrows: bool) -> Recipe:
        axis, corners = rhino3dm.Vector3d(0, 0, math.copysign(1, height)), _SHARP if angle < 0 else _ROUND
        for sign in (-1, 1):
            arguments = (
                loop,
                abs(height),
                axis,
                loop.PointAtStart,
                sign * abs(angle),
                corners,
                TOLERANCE,
                math.radians(1),
            )
            (solids,) = yield from together([_tube(ask(Brep.CreateFromTaperedExtrude, *arguments))])
            if isinstance(solids, list) and ((yield from ask(Brep.GetVolume, *solids)) < area * abs(height)) == narrows:
                return solids
        raise Failed("returned no tapered walls that lean the right way")

    pairs = enumerate(zip(loops, areas, strict=True))
    return _with_holes(leaning(loop, area, (angle > 0) == (index == 0)) for index, (loop, area) in pairs)


def helix(radius: float, pitch: float, turns: float, left: bool) -> Recipe:
    up, start = rhino3dm.Vector3d(0, 0, 1), point((radius, 0, 0))
    curve = yield from ask(NurbsCurve.CreateSpiral, point((0, 0, 0)), up, start, pitch, turns, radius, radius)
    return [placed(curve, ((1, 0, 0, 0), (0, -1, 0, 0), (0, 0, 1, 0))) if left else curve]


def extend(curve: Any, by: float) -> Recipe:
    return [(yield from ask(Curve.Extend2, curve, _BOTH_ENDS, by, _BY_LINE))]


def edges_at(solid: Any, points: Sequence[Sequence[float]]) -> list[int]:
    """The index of the edge nearest each point."""
    edges, reach = list(solid.Edges), 10 * TOLERANCE
    boxes = [
        (
            box.Min.X - reach,
            box.Max.X + reach,
            box.Min.Y - reach,
            box.Max.Y + reach,
            box.Min.Z - reach,
            box.Max.Z + reach,
        )
        for box in (edge.GetBoundingBox() for edge in edges)
    ]
    found = []
    for x, y, z in points:
        near = [at for at, (a, b, c, d, e, f) in enumerate(boxes) if a <= x <= b and c <= y <= d and e <= z <= f]
        if not near:
            raise Failed(f"made a solid with no edge at ({x:.6g}, {y:.6g}, {z:.6g})")
        gaps = [_distance(edges[at], point((x, y, z))) for at in near] if len(near) > 1 else [0.0]
        found.append(near[gaps.index(min(gaps))])
    return found


def _distance(curve: Any, target: Any) -> float:
    """rhino3dm has no closest point, so this closes in on the nearest of ever finer samples."""
    low, high, steps = curve.Domain.T0, curve.Domain.T1, 8 * (curve.SpanCount + 1)
    for _ in range(8):
        samples = [low + (high - low) * step / steps for step in range(steps + 1)]
        gap, best = min((curve.PointAt(t).DistanceTo(target), step) for step, t in enumerate(samples))
        low, high, steps = samples[max(best - 1, 0)], samples[min(best + 1, steps)], 8
    return float(gap)

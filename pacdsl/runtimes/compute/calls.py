"""Each operation as rhino3dm's own calls and Rhino.Compute's.

A recipe is a plain function that gives one shape, or a list of as many as Rhino makes. A standalone script gets a copy
of those that it uses, so they are written to be read there too.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import rhino3dm
from compute_rhino3d import Brep, Curve, Intersection, NurbsCurve, Surface, Util

from pacdsl.runtimes.compute.batching import answer, side_by_side
from pacdsl.runtimes.compute.client import Failed
from pacdsl.runtimes.rhino.archive import UNSET
from pacdsl.runtimes.rhino.document import placed

TOLERANCE = 0.001
_CHAMFER, _FILLET = 0, 1
_FROM_EDGE, _ROLLING_BALL = 0, 1
_SMOOTH_LOFT, _STRAIGHT_LOFT = 0, 3
_SHARP, _ROUND = 1, 2
_BOTH_ENDS, _BY_LINE = 3, 0


def ask(wrapper: Callable[..., Any], *arguments: Any, may_be_empty: bool = False) -> Any:
    """Rhino reports most failures by giving nothing."""
    reply = answer(wrapper, *arguments)
    if reply is None or (isinstance(reply, list) and (None in reply or not (reply or may_be_empty))):
        raise Failed(f"returned nothing from {wrapper.__name__.rstrip('0123456789')}, and gives no reason")
    return reply


def point(x: float, y: float, z: float = 0) -> Any:
    return rhino3dm.Point3d(x, y, z)


def extrude(loops: Sequence[Any], height: float) -> Any:
    """The outline runs counter-clockwise in z=0, and the holes after it clockwise."""
    prism = rhino3dm.Extrusion()
    prism.SetPathAndUp(point(0, 0, min(height, 0)), point(0, 0, max(height, 0)), rhino3dm.Vector3d(0, 1, 0))
    made = prism.SetOuterProfile(loops[0], True) and all(map(prism.AddInnerProfile, loops[1:])) and prism.ToBrep(True)
    if not made:
        raise Failed("can't take this sketch as a profile")
    return made


WITHOUT_SERVER = (placed, extrude)


def union(solids: Sequence[Any]) -> list[Any]:
    return list(ask(Brep.CreateBooleanUnion, solids, TOLERANCE))


def cut(solid: Any, tools: Sequence[Any]) -> list[Any]:
    return list(ask(Brep.CreateBooleanDifference, [solid], tools, TOLERANCE, may_be_empty=True))


def intersect(first: Any, second: Any) -> list[Any]:
    return list(ask(Brep.CreateBooleanIntersection, [first], [second], TOLERANCE))


def split(solid: Any, sheets: Sequence[Any]) -> list[Any]:
    """A sheet that doesn't divide a piece gives nothing for it."""

    def divided(pair: tuple[Any, Any]) -> list[Any]:
        return list(ask(Brep.CreateBooleanSplit, *pair, TOLERANCE, may_be_empty=True)) or [pair[0]]

    pieces = [solid]
    for sheet in sheets:
        pieces = [part for parts in side_by_side(divided, [(piece, sheet) for piece in pieces]) for part in parts]
    return pieces


def split_by(solid: Any, surface: Any) -> list[Any]:
    """For a surface that is known to divide the solid, so that an empty answer is a failure."""
    return list(ask(Brep.CreateBooleanSplit, solid, surface, TOLERANCE))


def section(solid: Any) -> list[Any]:
    found, curves, _ = ask(Intersection.BrepPlane, solid, rhino3dm.Plane.WorldXY(), TOLERANCE)
    if not (found and curves):
        raise Failed("found no curves where the plane meets the solid")
    faces = list(ask(Brep.CreatePlanarBreps1, curves, TOLERANCE))
    for face in faces:
        (flat,) = face.Faces
        if (flat.NormalAt(flat.Domain(0).T0, flat.Domain(1).T0).Z < 0) != flat.OrientationIsReversed:
            face.Flip()
    return faces


def fillet(solid: Any, edges: Sequence[Sequence[float]], radius: float) -> list[Any]:
    return _blend(solid, edges, radius, _FILLET, _ROLLING_BALL)


def chamfer(solid: Any, edges: Sequence[Sequence[float]], size: float) -> list[Any]:
    return _blend(solid, edges, size, _CHAMFER, _FROM_EDGE)


def _blend(solid: Any, edges: Sequence[Sequence[float]], size: float, kind: int, rails: int) -> list[Any]:
    """`edges` are a point on each."""
    indices = sorted(set(edges_at(solid, edges)))
    sizes = [size] * len(indices)
    return list(ask(Brep.CreateFilletEdges, solid, indices, sizes, sizes, kind, rails, TOLERANCE))


def shell(solid: Any, faces: Sequence[Sequence[Sequence[float]]], wall: float) -> list[Any]:
    """Each face to open is given by a point on each of its edges, since rhino3dm can't tell what is inside a trim."""
    borders = [{trim.EdgeIndex for loop in face.Loops for trim in loop.Trims} for face in solid.Faces]
    indices = set()
    for points in faces:
        wanted = set(edges_at(solid, points))
        likeness = [len(wanted & border) / len(wanted | border) for border in borders]
        indices.add(likeness.index(max(likeness)))
    # A positive distance goes inward.
    return list(ask(Brep.CreateShell, solid, sorted(indices), wall, TOLERANCE))


def offset(shape: Any, by: float, thicken: bool, sharp: bool) -> Any:
    made, *_ = ask(Brep.CreateOffsetBrep, shape, by, thicken, sharp, TOLERANCE)
    if not made or len(made) != 1:
        raise Failed("couldn't join the offset faces into one solid")
    return _outward(Util.DecodeToCommonObject(made[0]))


def cap(surface: Any) -> Any:
    return _outward(ask(Brep.CapPlanarHoles, surface, TOLERANCE))


def _outward(solid: Any) -> Any:
    """Booleans go by a solid's orientation, and capping can leave one inside out."""
    orientation = ask(_solid_orientation, solid)
    if orientation not in (1, -1):
        raise Failed("left the solid open")
    if orientation < 0:
        solid.Flip()
    return solid


def _solid_orientation(solid: Any, multiple: bool = False) -> Any:
    """compute-rhino3d has no wrappers for properties."""
    endpoint = "rhino/geometry/brep/getsolidorientation-brep"
    return Util.ComputeFetch(
        endpoint + "?multiple=true" * multiple, [[member] for member in solid] if multiple else [solid]
    )


def _joined(faces: Sequence[Any]) -> Any:
    joined = ask(Brep.JoinBreps, faces, TOLERANCE) if len(faces) > 1 else faces
    if len(joined) != 1:
        raise Failed("couldn't join the faces")
    return joined[0]


def _tube(walls: Sequence[Any]) -> Any:
    joined = _joined(walls)
    return _outward(joined) if joined.IsSolid else cap(joined)


def revolve(legs: Sequence[Any], angle: float, ends: Sequence[Any] = ()) -> Any:
    """Turns the legs about Z. `ends` are the flat faces that close less than a whole turn."""
    axis = rhino3dm.Line(point(0, 0, 0), point(0, 0, math.copysign(1, angle)))
    surfaces = [rhino3dm.RevSurface.Create(leg, axis, 0, abs(angle)) for leg in legs]
    walls = [rhino3dm.Brep.CreateFromRevSurface(surface, False, False) for surface in surfaces]
    return _outward(_joined([*walls, *ends]))


def drag(legs: Sequence[Any], ends: Sequence[Any], by: Sequence[float]) -> Any:
    """The legs are the border of the first of the two `ends`."""
    surfaces = side_by_side(lambda leg: ask(Surface.CreateExtrusion, leg, rhino3dm.Vector3d(*by)), legs)
    return _outward(_joined([*map(rhino3dm.Brep.CreateFromSurface, surfaces), *ends]))


def _with_holes(outer: Any, *holes: Any) -> list[Any]:
    return cut(outer, holes) if holes else [outer]


def loft(curves: Sequence[Any], ruled: bool, closed: bool) -> Any:
    """The curves run alike from corresponding points."""
    free, style = point(UNSET, UNSET, UNSET), _STRAIGHT_LOFT if ruled else _SMOOTH_LOFT
    return _tube(ask(Brep.CreateFromLoft, curves, free, free, style, closed))


def sweep(loops: Sequence[Any], path: Any) -> list[Any]:
    """The loops stand at the path's start."""

    def swept(loop: Any) -> Any:
        return _tube(ask(Brep.CreateFromSweep1, path, [loop], path.IsClosed, TOLERANCE))

    return _with_holes(*side_by_side(swept, loops))


def taper(loops: Sequence[Any], areas: Sequence[float], height: float, angle: float) -> list[Any]:
    """Which way Rhino leans a wall isn't documented, so the volume shows whether the other sign is needed."""
    axis, corners = rhino3dm.Vector3d(0, 0, math.copysign(1, height)), _SHARP if angle < 0 else _ROUND

    def leaning(index: int) -> Any:
        loop, narrows = loops[index], (angle > 0) == (index == 0)
        for lean in (-abs(angle), abs(angle)):
            arguments = loop, abs(height), axis, loop.PointAtStart, lean, corners, TOLERANCE, math.radians(1)
            try:
                solid = _tube(ask(Brep.CreateFromTaperedExtrude, *arguments))
            except Failed:
                continue
            if (ask(Brep.GetVolume, solid) < areas[index] * abs(height)) == narrows:
                return solid
        raise Failed("returned no tapered walls that lean the right way")

    return _with_holes(*side_by_side(leaning, range(len(loops))))


def helix(radius: float, pitch: float, turns: float, left: bool) -> Any:
    up, start = rhino3dm.Vector3d(0, 0, 1), point(radius, 0, 0)
    curve = ask(NurbsCurve.CreateSpiral, point(0, 0, 0), up, start, pitch, turns, radius, radius)
    return placed(curve, ((1, 0, 0, 0), (0, -1, 0, 0), (0, 0, 1, 0))) if left else curve


def extend(curve: Any, by: float) -> Any:
    return ask(Curve.Extend2, curve, _BOTH_ENDS, by, _BY_LINE)


def edges_at(solid: Any, points: Sequence[Sequence[float]]) -> list[int]:
    """The index of the edge nearest each point."""
    edges, reach = list(solid.Edges), 10 * TOLERANCE
    corners = [(box.Min, box.Max) for box in (edge.GetBoundingBox() for edge in edges)]
    boxes = [(a.X - reach, b.X + reach, a.Y - reach, b.Y + reach, a.Z - reach, b.Z + reach) for a, b in corners]
    found = []
    for x, y, z in points:
        near = [at for at, (a, b, c, d, e, f) in enumerate(boxes) if a <= x <= b and c <= y <= d and e <= z <= f]
        if not near:
            raise Failed(f"made a solid with no edge at ({x:.6g}, {y:.6g}, {z:.6g})")
        gaps = [_distance(edges[at], point(x, y, z)) for at in near] if len(near) > 1 else [0.0]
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

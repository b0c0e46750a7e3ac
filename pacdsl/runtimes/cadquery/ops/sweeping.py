"""Sweeps. Each leg of the path is built in its simplest form, and the legs are then joined."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from cadquery import Shape, Solid
from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.Geom import Geom_Circle, Geom_Plane
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.cadquery.explore import distinct
from pacdsl.runtimes.cadquery.legs import Stretch
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sewing import fused, sewn_solid
from pacdsl.runtimes.cadquery.skins import carried, solid_through, together
from pacdsl.runtimes.cadquery.stretches import loops_of, path_of, polyline, run_at, sampled
from pacdsl.runtimes.cadquery.walls import basis_for
from pacdsl.runtimes.riding import Joint, Ride, is_round, is_straight, overhangs, rides_along
from pacdsl.runtimes.samples import Array, norms, travelled
from pacdsl.runtimes.splines import FIT, Basis, fitted

End = Joint | None


@operation("sweep")
def sweep(sketch: Shape, path: Shape, up: Vec | None) -> Shape:
    return _swept(sketch, path, up, sew=True)


@operation("sweep", rescue="united the legs one by one")
def sweep_in_legs(sketch: Shape, path: Shape, up: Vec | None) -> Shape:
    return _swept(sketch, path, up, sew=False)


def _swept(sketch: Shape, path: Shape, up: Vec | None, sew: bool) -> Shape:
    stretches = path_of(path.wrapped)
    faces = distinct(sketch.wrapped, TopAbs_FACE)
    outlines = [[polyline(loop) for loop in loops_of(face)] for face in faces]
    any_way = is_round([loop for loops in outlines for loop in loops])
    rides, joints = rides_along([sampled(stretch)[1] for stretch in stretches], up, any_way)
    ends = list(zip(joints, joints[1:] + joints[:1], strict=True))
    sewn = [sew and joint is not None and joint.flush for joint in joints]
    solids = []
    for face, loops in zip(faces, outlines, strict=True):
        legs = [_leg(face, loops[0], *each) for each in zip(stretches, rides, ends, strict=True)]
        groups: list[list[TopoDS_Shape]] = [[]]
        for index, (leg, ride) in enumerate(zip(legs, rides, strict=True)):
            if not sewn[index]:
                groups.append([])
            opened = [
                (ride.run.points[end], joints[at])
                for end, at in ((0, index), (-1, (index + 1) % len(legs)))
                if sewn[at]
            ]
            groups[-1] += [
                each for each in distinct(leg, TopAbs_FACE) if not any(_lies_in(each, *end) for end in opened)
            ]
        groups[-1] += groups[0]
        parts = (
            [sewn_solid(group) for group in groups[1:] or groups[:1]]
            if (any(sewn) and len(legs) > 1) or sewn[0]
            else legs
        )
        solids.append(fused(parts))
    return (
        fused(solids)
        if any(joint and not joint.flush for joint in joints)
        else together([each.wrapped for each in solids])
    )


def _lies_in(face: TopoDS_Shape, point: Array, joint: End) -> bool:
    surface = BRep_Tool.Surface_s(TopoDS.Face_s(face))
    if joint is None or not isinstance(surface, Geom_Plane) or surface.Pln().Distance(gp_Pnt(*point)) > 1e-3:
        return False
    return bool(surface.Axis().Direction().IsParallel(gp_Dir(*joint.normal), 1e-4))


def _placed(face: TopoDS_Shape, ride: Ride, end: int, ahead: float = 0.0) -> TopoDS_Shape:
    tangent = ride.run.tangents[end]
    motion = gp_Trsf()
    motion.SetValues(*np.column_stack([*ride.frames(tangent), tangent, ride.run.points[end] + ahead * tangent]).ravel())
    return BRepBuilderAPI_Transform(face, motion, True).Shape()


def _prism(face: TopoDS_Shape, ride: Ride, end: int, first: float, last: float) -> TopoDS_Shape:
    along = gp_Vec(*((last - first) * ride.run.tangents[end]))
    return BRepPrimAPI_MakePrism(_placed(face, ride, end, first), along).Shape()


def _leg(face: TopoDS_Shape, outline: Array, stretch: Stretch, ride: Ride, ends: tuple[End, End]) -> TopoDS_Shape:
    reach = float(norms(outline).max())
    mitres = [(end, joint) for end, joint in zip((0, -1), ends, strict=True) if joint and joint.sharp]
    extra = {end: 1.1 * float(np.abs(overhangs(ride, joint, end, outline)).max()) + reach / 10 for end, joint in mitres}
    if is_straight(ride.run):
        leg = _prism(face, ride, 0, -extra.get(0, 0.0), travelled(ride.run.points)[-1] + extra.get(-1, 0.0))
        for end, joint in mitres:
            leg = _mitred(leg, ride, end, joint, 2 * (reach + extra[end]))
        return leg
    if not mitres:
        return _bend(face, stretch, ride, reach)
    return _mitred_bend(face, stretch, ride, reach, mitres, extra)


def _mitred(leg: TopoDS_Shape, ride: Ride, end: int, joint: Joint, size: float) -> TopoDS_Shape:
    axes = gp_Ax2(gp_Pnt(*ride.run.points[end]), gp_Dir(*(joint.normal if end else -joint.normal)))
    axes.Translate((gp_Vec(axes.XDirection()) + gp_Vec(axes.YDirection())) * -size)
    return Shape.cast(leg).cut(Solid(BRepPrimAPI_MakeBox(axes, 2 * size, 2 * size, size).Solid())).wrapped


def _mitred_bend(
    face: TopoDS_Shape,
    stretch: Stretch,
    ride: Ride,
    reach: float,
    mitres: Sequence[tuple[int, Joint]],
    extra: dict[int, float],
) -> TopoDS_Shape:
    """Each mitre is cut from a short end piece that runs on straight, so that it can't nick the rest of the leg."""
    parameters, run = sampled(stretch)
    along = travelled(run.points)
    share = min(1.0, along[-1] / 2.2 / max(extra.values()))
    first, last = np.interp([share * extra.get(0, 0.0), along[-1] - share * extra.get(-1, 0.0)], along, parameters)
    faces, inner = [], []
    for end, (low, high) in ((0, (stretch[1], first)), (1, (first, last)), (-1, (last, stretch[2]))):
        if high > low:
            part = ride._replace(run=sampled((stretch[0], low, high))[1])
            piece = _bend(face, (stretch[0], low, high), part, reach)
            if joint := dict(mitres).get(end):
                stub = _prism(face, part, end, *sorted((0.0, extra[end] * (1 if end else -1))))
                piece = _mitred(_joined([piece, stub], part, [end]), part, end, joint, 2 * (reach + extra[end]))
            else:
                inner = [(part, at) for at, _ in mitres]
            faces.append(piece)
    return _joined(faces, inner[0][0], [at for _, at in inner])


def _joined(pieces: Sequence[TopoDS_Shape], ride: Ride, ends: Sequence[int]) -> TopoDS_Shape:
    """Solids that meet face to face at these ends of a ride."""
    planes = [(ride.run.points[end], Joint(ride.run.tangents[end], False, True)) for end in ends]
    faces = [face for piece in pieces for face in distinct(piece, TopAbs_FACE)]
    return sewn_solid([face for face in faces if not any(_lies_in(face, *plane) for plane in planes)])


def _bend(face: TopoDS_Shape, stretch: Stretch, ride: Ride, reach: float) -> TopoDS_Shape:
    curve, first, last = stretch
    if isinstance(curve, Geom_Circle) and curve.Axis().Direction().IsParallel(gp_Dir(*ride.reference), 1e-6):
        return BRepPrimAPI_MakeRevol(_placed(face, ride, 0), curve.Axis(), min(last - first, math.tau)).Shape()
    parameters, run = sampled(stretch)
    turning = travelled(run.tangents)
    # At most about half a turn to a row, since booleans lose their way on longer faces.
    marks = np.interp(np.linspace(0.0, turning[-1], 2 + int(turning[-1] / 3.2)), turning, parameters)
    motions = [_motion((curve, low, high), ride, reach) for low, high in pairwise([first, *marks[1:-1], last])]
    return solid_through([carried(loop, motions) for loop in loops_of(face)])


def _motion(stretch: Stretch, ride: Ride, reach: float) -> tuple[Basis, Callable[[Array], Array]]:
    def frames(shares: Array) -> Array:
        run = run_at(stretch, stretch[1] + shares * (stretch[2] - stretch[1]))
        u, v = ride.frames(run.tangents)
        return np.stack([run.points, reach * u, reach * v], axis=1)

    basis, poles = fitted(frames, basis_for([stretch], lost=1), 10 * FIT)
    origin, u, v = poles.swapaxes(0, 1)
    return basis, lambda points: origin + (points[..., :1] * u + points[..., 1:2] * v) / reach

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

from pacdsl.compiler.instructions import SWEEP, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import FIT, Basis, fitted
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.geometry.sweep_frames import FrameLaw, Joint, frame_laws, is_round, is_straight, overhangs
from pacdsl.runtimes.occt.curves.segments import loops_of, path_of, polyline, sampled, samples_at
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import together
from pacdsl.runtimes.occt.sewing import fused, sewn_solid
from pacdsl.runtimes.occt.surfaces.bspline import basis_for
from pacdsl.runtimes.occt.surfaces.skinning import carried, solid_through

End = Joint | None


@operation(SWEEP)
def sweep(sketch: Shape, path: Shape, up: Vec | None) -> Shape:
    return _swept(sketch, path, up, analytic=True, sew=True)


@operation(SWEEP, rescue="as_splines", done="mitred the legs as splines")
def sweep_as_splines(sketch: Shape, path: Shape, up: Vec | None) -> Shape:
    return _swept(sketch, path, up, analytic=False, sew=True)


@operation(SWEEP, rescue="in_legs", done="united the legs one by one")
def sweep_in_legs(sketch: Shape, path: Shape, up: Vec | None) -> Shape:
    return _swept(sketch, path, up, analytic=True, sew=False)


def _swept(sketch: Shape, path: Shape, up: Vec | None, analytic: bool, sew: bool) -> Shape:
    segments = path_of(path.wrapped)
    profiles = [_Profile(face, analytic) for face in distinct(sketch.wrapped, TopAbs_FACE)]
    any_way = is_round([loop for profile in profiles for loop in profile.outlines])
    laws, joints = frame_laws([sampled(segment)[1] for segment in segments], up, any_way)
    ends = list(zip(joints, joints[1:] + joints[:1], strict=True))
    flush = [joint if sew and joint and joint.flush else None for joint in joints]
    solids = []
    for profile in profiles:
        legs = [profile.leg(*parts) for parts in zip(segments, laws, ends, strict=True)]
        solids.append(fused(_sewn_legs(legs, laws, flush), glue=sew))
    if any(joint and not joint.flush for joint in joints):
        return fused(solids)
    return together([solid.wrapped for solid in solids])


def _sewn_legs(legs: Sequence[TopoDS_Shape], laws: Sequence[FrameLaw], joints: Sequence[End]) -> list[TopoDS_Shape]:
    """One solid for each run of legs that meet face to face. Each joint is at the start of its leg."""
    if not any(joints):
        return list(legs)
    groups: list[list[TopoDS_Shape]] = [[]]
    for leg, law, start, end in zip(legs, laws, joints, [*joints[1:], joints[0]], strict=True):
        faces = distinct(leg, TopAbs_FACE)
        for at, joint in ((0, start), (-1, end)):
            faces = _without_end(faces, law.samples.points[at], joint.normal) if joint else faces
        groups += [] if start else [[]]
        groups[-1] += faces
    # On a closed path, the first legs carry on from the last.
    if len(groups) > 1:
        groups = [*groups[1:-1], groups[-1] + groups[0]]
    return [sewn_solid(group) for group in groups]


def _without_end(faces: Sequence[TopoDS_Shape], point: Floats, normal: Floats) -> list[TopoDS_Shape]:
    def lies_there(face: TopoDS_Shape) -> bool:
        plane = BRep_Tool.Surface_s(TopoDS.Face_s(face))
        if not isinstance(plane, Geom_Plane) or plane.Pln().Distance(gp_Pnt(*point)) > CLEARANCE:
            return False
        return bool(plane.Axis().Direction().IsParallel(gp_Dir(*normal), 1e-4))

    # Both ends of a half turn lie in one plane.
    ends = [face for face in faces if lies_there(face)]
    nearest = min(ends, key=lambda face: math.dist(Shape.cast(face).Center().toTuple(), point), default=None)
    return [face for face in faces if face is not nearest]


class _Profile:
    """One face of the sketch. Unless `analytic`, a mitred arc of it gives a spline wall in place of a cylinder."""

    def __init__(self, face: TopoDS_Shape, analytic: bool) -> None:
        self._face, self._loops = face, loops_of(face)
        self.outlines = [polyline(loop) for loop in self._loops]
        self._reach = float(norms(self.outlines[0]).max())
        self._cylinders = analytic and any(
            isinstance(segment[0], Geom_Circle) for loop in self._loops for segment in loop
        )

    def leg(self, segment: CurveSegment, law: FrameLaw, ends: tuple[End, End]) -> TopoDS_Shape:
        mitres = {end: joint for end, joint in zip((0, -1), ends, strict=True) if joint and joint.sharp}
        overrun = {
            end: 1.1 * float(np.abs(overhangs(law, joint, end, self.outlines[0])).max()) + self._reach / 10
            for end, joint in mitres.items()
        }
        if not is_straight(law.samples):
            return self._mitred_bend(segment, law, mitres, overrun) if mitres else self._bend(segment, law)
        if mitres and not self._cylinders:
            return self._mitred_bar(law, ends)
        leg = self._prism(law, 0, -overrun.get(0, 0.0), travelled(law.samples.points)[-1] + overrun.get(-1, 0.0))
        for end, joint in mitres.items():
            leg = self._mitred(leg, law, end, joint, overrun[end])
        return leg

    def _placed(self, law: FrameLaw, end: int, ahead: float = 0.0) -> TopoDS_Shape:
        tangent = law.samples.tangents[end]
        motion = gp_Trsf()
        origin = law.samples.points[end] + ahead * tangent
        motion.SetValues(*np.column_stack([*law.frames(tangent), tangent, origin]).ravel())
        return BRepBuilderAPI_Transform(self._face, motion, True).Shape()

    def _prism(self, law: FrameLaw, end: int, first: float, last: float) -> TopoDS_Shape:
        along = gp_Vec(*((last - first) * law.samples.tangents[end]))
        return BRepPrimAPI_MakePrism(self._placed(law, end, first), along).Shape()

    def _mitred(self, leg: TopoDS_Shape, law: FrameLaw, end: int, joint: Joint, overrun: float) -> TopoDS_Shape:
        size = 2 * (self._reach + overrun)
        axes = gp_Ax2(gp_Pnt(*law.samples.points[end]), gp_Dir(*(joint.normal if end else -joint.normal)))
        axes.Translate((gp_Vec(axes.XDirection()) + gp_Vec(axes.YDirection())) * -size)
        return Shape.cast(leg).cut(Solid(BRepPrimAPI_MakeBox(axes, 2 * size, 2 * size, size).Solid())).wrapped

    def _mitred_bar(self, law: FrameLaw, ends: tuple[End, End]) -> TopoDS_Shape:
        tangent = law.samples.tangents[0]
        frame = np.array(law.frames(tangent))

        def both_ends(poles: Floats) -> Floats:
            flat = poles[:, 0, :2]
            return np.stack(
                [
                    law.samples.points[end] + flat @ frame + overhangs(law, joint, end, flat)[:, None] * tangent
                    for end, joint in zip((0, -1), ends, strict=True)
                ],
                axis=1,
            )

        return solid_through([carried(loop, [(Basis.over([0.0, 1.0], 1), both_ends)]) for loop in self._loops])

    def _mitred_bend(
        self, segment: CurveSegment, law: FrameLaw, mitres: dict[int, Joint], overrun: dict[int, float]
    ) -> TopoDS_Shape:
        """Each mitre is cut from a short end piece that runs on straight, so that it can't nick the rest of the leg."""
        parameters, samples = sampled(segment)
        along = travelled(samples.points)
        share = min(1.8, 0.95 * along[-1] / sum(overrun.values()))
        cuts = np.interp([share * overrun.get(0, 0.0), along[-1] - share * overrun.get(-1, 0.0)], along, parameters)

        def part(first: float, last: float) -> tuple[TopoDS_Shape, FrameLaw]:
            shorter = law._replace(samples=sampled((segment[0], first, last))[1])
            return self._bend((segment[0], first, last), shorter), shorter

        leg, middle = part(*cuts)
        for end, joint in mitres.items():
            piece, tip = part(cuts[1], segment[2]) if end else part(segment[1], cuts[0])
            stub = self._prism(tip, end, *((0.0, overrun[end]) if end else (-overrun[end], 0.0)))
            piece = self._mitred(_joined(piece, stub, tip, end), tip, end, joint, overrun[end])
            leg = _joined(leg, piece, middle, end)
        return leg

    def _bend(self, segment: CurveSegment, law: FrameLaw) -> TopoDS_Shape:
        curve, first, last = segment
        if isinstance(curve, Geom_Circle) and curve.Axis().Direction().IsParallel(gp_Dir(*law.reference), 1e-6):
            return BRepPrimAPI_MakeRevol(self._placed(law, 0), curve.Axis(), min(last - first, math.tau)).Shape()
        parameters, samples = sampled(segment)
        turning = travelled(samples.tangents)
        # At most about half a turn to a row, since booleans lose their way on longer faces.
        marks = np.interp(np.linspace(0.0, turning[-1], 2 + int(turning[-1] / 3.2)), turning, parameters)
        spans = pairwise([first, *marks[1:-1], last])
        motions = [_motion((curve, low, high), law, self._reach) for low, high in spans]
        return solid_through([carried(loop, motions) for loop in self._loops])


def _joined(one: TopoDS_Shape, other: TopoDS_Shape, law: FrameLaw, end: int) -> TopoDS_Shape:
    """Joins two solids that meet face to face at that end of a leg."""
    plane = law.samples.points[end], law.samples.tangents[end]
    return sewn_solid([face for solid in (one, other) for face in _without_end(distinct(solid, TopAbs_FACE), *plane)])


def _motion(segment: CurveSegment, law: FrameLaw, reach: float) -> tuple[Basis, Callable[[Floats], Floats]]:
    def frames(shares: Floats) -> Floats:
        samples = samples_at(segment, segment[1] + shares * (segment[2] - segment[1]))
        u, v = law.frames(samples.tangents)
        return np.stack([samples.points, reach * u, reach * v], axis=1)

    basis, poles = fitted(frames, basis_for([segment], lost=1), 10 * FIT)
    origin, u, v = poles.swapaxes(0, 1)
    return basis, lambda points: origin + (points[..., :1] * u + points[..., 1:2] * v) / reach

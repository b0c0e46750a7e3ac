"""The surface that each face is to have, when some are pushed or drafted and their fillets follow.

A new surface keeps the sense of the old one's parameters, so that the face's loops and seams run as they did.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from OCP import GeomAbs
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_SphericalSurface,
    Geom_Surface,
    Geom_ToroidalSurface,
)
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.recognition import Fillet, fillets_beside
from pacdsl.runtimes.cadquery.face_edits.meetings import Condition, above, meeting_point
from pacdsl.runtimes.geometry.analytic import recognise_curve
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.bspline import Basis, fitted, round_basis
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine, unit
from pacdsl.runtimes.kernel.topology import Face
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, spline_patch
from pacdsl.runtimes.occt.topology import OcctFace, OcctTopology

# Where a point of a face goes, and its outward normal there, given both as they were.
Motion = Callable[[Vec, Vec], tuple[Vec, Vec]]
_STORED = {
    GeomAbs.GeomAbs_Cylinder: "Cylinder",
    GeomAbs.GeomAbs_Cone: "Cone",
    GeomAbs.GeomAbs_Sphere: "Sphere",
    GeomAbs.GeomAbs_Torus: "Torus",
}
# The parameter along which a face runs.
_U, _V = 0, 1
_DEGREE = 5
# A fillet's arc runs on by this share past each face that it touches.
_OVERRUN = 0.05


def pushing(by: float) -> Motion:
    return lambda point, normal: (add(point, normal, by), normal)


def drafting(angle: float, pull: Vec, at: Vec) -> Motion:
    def motion(point: Vec, normal: Vec) -> tuple[Vec, Vec]:
        height, uphill, outward = dot(subtract(point, at), pull), across(pull, normal), unit(across(normal, pull))
        level = add(point, uphill, -height / dot(uphill, pull))
        moved = add(add(level, pull, height), outward, -height * math.tan(angle))
        return moved, add(scaled(outward, math.cos(angle)), pull, math.sin(angle))

    return motion


class NewSurfaces:
    """Gives, by its index, a face on the surface that each B-rep face is to have. `changed` are those that move."""

    def __init__(self, topology: OcctTopology, chosen: Sequence[Face], motion: Motion) -> None:
        self.topology, self._motion = topology, motion
        self.fillets = {fillet.face: fillet for fillet in fillets_beside(chosen)}
        self.changed = {index for face in (*chosen, *self.fillets) for index in face.indices}
        self._made: dict[int, OcctFace | None] = {}
        moving = (topology.brep_faces[index] for face in chosen if face not in self.fillets for index in face.indices)
        corners = (_at(face, u, v) for face in moving for u in (0.01, 0.99) for v in (0.01, 0.99))
        # A face may have to grow by a few times as much as any point moves.
        self.margin = 3 * max(math.dist(motion(*corner)[0], corner[0]) for corner in corners)

    def __getitem__(self, index: int) -> OcctFace:
        old = self.topology.brep_faces[index]
        if index not in self.changed:
            return old
        if index not in self._made:
            self._made[index], fillet = None, self.fillet(index)
            self._made[index] = _bare(self._rolled(old, fillet) if fillet else self._moved(old), old)
        if (made := self._made[index]) is None:
            raise ArithmeticError("two fillets roll on each other")
        return made

    @property
    def splines_beside(self) -> list[OcctFace]:
        """The faces on splines that stay, but may have to grow."""
        faces = self.topology.brep_faces
        splines = [face for index, face in enumerate(faces) if index not in self.changed and _is_spline(face)]
        pairs = meeting([face.box for face in splines], [faces[index].box for index in self.changed], CLEARANCE)
        return [splines[row] for row in sorted({row for row, _ in pairs})]

    def fillet(self, index: int) -> Fillet | None:
        return self.fillets.get(self.topology.face_of[index])

    def supports(self, fillet: Fillet) -> list[Face]:
        """The ball at a corner rests on the faces that the fillets round it do."""
        beside = (self.fillets[face].supports for face in fillet.face.neighbours if face in self.fillets)
        return list(fillet.supports or dict.fromkeys(face for supports in beside for face in supports))

    def resting(self, fillet: Fillet) -> list[Condition]:
        """That a point is the centre of the fillet's ball."""
        return [above(self[face.indices[0]], -fillet.depth) for face in self.supports(fillet)]

    def carried(self, point: Vec, indices: Iterable[int]) -> Vec:
        """About where a point of these B-rep faces goes."""
        for index in sorted(self.changed.intersection(indices), key=lambda index: not self.fillet(index)):
            normal = self.topology.brep_faces[index].foot(point)[1]
            if not (fillet := self.fillet(index)):
                return self._motion(point, normal)[0]
            return add(self.centre(fillet, add(point, normal, -fillet.depth)), normal, fillet.depth)
        return point

    def centre(self, fillet: Fillet, was: Vec, also: Sequence[Condition] = ()) -> Vec:
        """Where a centre of the fillet's ball goes. A round face carries it, or it might end on the far side."""
        resting = self.resting(fillet)
        for face in self.supports(fillet):
            if face.analytic.kind != "plane" and face.indices[0] in self.changed:
                contact = face.brep_faces[0].foot(was)[0]
                was = add(was, subtract(self.carried(contact, face.indices), contact))
                break
        return meeting_point(was, [*resting, *also])

    def _moved(self, old: OcctFace) -> Geom_Surface:
        point, normal = self._motion(*_at(old, 0.5, 0.5))
        if old.analytic.kind == "plane":
            return Geom_Plane(gp_Pnt(*point), gp_Dir(*scaled(normal, -1 if old.flipped else 1)))
        if not (stored := _stored(old)):
            return self._ruled(old)
        frame, kind = stored.Position(), old.analytic.kind
        origin, axis = frame.Location().Coord(), frame.Direction().Coord()
        height, spoke = dot(subtract(point, origin), axis), across(subtract(point, origin), axis)
        if kind == "sphere":
            return Geom_SphericalSurface(frame, math.dist(point, origin))
        if kind == "torus":
            ring = stored.MajorRadius()
            return Geom_ToroidalSurface(frame, ring, math.hypot(height, math.hypot(*spoke) - ring))
        if (dot(normal, spoke) < 0) != old.analytic.concave:
            raise ArithmeticError("a round face closes up")
        frame.SetLocation(gp_Pnt(*add(origin, axis, height)))
        if abs(flare := math.atan(-dot(normal, axis) / dot(normal, unit(spoke)))) < 1e-9:
            return Geom_CylindricalSurface(frame, math.hypot(*spoke))
        return Geom_ConicalSurface(frame, flare, math.hypot(*spoke))

    def _ruled(self, old: OcctFace) -> Geom_Surface:
        """For a wall that is straight one way, as the extrusion of a curve is."""
        along = max((_U, _V), key=lambda way: sine(*(_along(old, way, share, 0.5)[1] for share in (0.1, 0.6))))
        spare = self.margin / math.dist(*(_along(old, along, 0.5, share)[0] for share in (0, 1))) + _OVERRUN

        def row(share: float) -> list[Vec]:
            (low, normal), (high, other) = (_along(old, along, share, side) for side in (0, 1))
            if math.dist(normal, other) > 1e-6:
                raise ArithmeticError("a face is curved both ways")
            return [self._motion(add(low, subtract(high, low), side), normal)[0] for side in (-spare, 1 + spare)]

        return self._swept(old, along, row, Basis.over([0.0, 1.0], 1))

    def _rolled(self, old: OcctFace, fillet: Fillet) -> Geom_Surface:
        resting, stored, kind = self.resting(fillet), _stored(old), old.analytic.kind

        def centre_was(way: int, share: float) -> Vec:
            return add(*_along(old, way, share, 0.5), -fillet.depth)

        along = max((_U, _V), key=lambda way: math.dist(centre_was(way, 0.1), centre_was(way, 0.6)))
        centres = [self.centre(fillet, centre_was(along, share)) for share in (0.0, 0.2, 0.45, 0.7, 0.95)]
        if kind == "sphere":
            # The poles and the seam are put well away from the face.
            middle = unit(
                as_vec(np.mean([edge.point for edge in fillet.face.brep_edges], axis=0) - old.analytic.origin)
            )
            frame = gp_Ax3(gp_Pnt(*centres[0]), gp_Dir(*perpendiculars(middle)[0]), gp_Dir(*scaled(middle, -1)))
            ball = Geom_SphericalSurface(frame, fillet.radius)
            return ball if old.flipped == fillet.concave else ball.UReversed()
        spine = recognise_curve(centres)
        if stored and (kind, spine.kind) in (("cylinder", "line"), ("torus", "circle")):
            frame = _turned(stored.Position(), spine.origin, spine.axis)
            if all(
                abs(sine(subtract(centre, spine.origin), spine.axis) - spine.radius) < TOUCHING for centre in centres
            ):
                if kind == "cylinder":
                    return Geom_CylindricalSurface(frame, fillet.radius)
                return Geom_ToroidalSurface(frame, spine.radius, fillet.radius)
        first = _along(old, along, 0.5, 0)[1]
        one, other = sorted(resting, key=lambda rest: -dot(rest(centres[2])[1], first))
        arc = round_basis(math.pi / 2)

        def row(share: float) -> Floats:
            centre = self.centre(fillet, centre_was(along, share))
            start, end = one(centre)[1], other(centre)[1]
            turns = math.acos(dot(start, end)) * ((1 + 2 * _OVERRUN) * arc.sites - _OVERRUN)
            normals = np.outer(np.cos(turns), start) + np.outer(np.sin(turns), unit(across(end, start)))
            return arc.poles(centre + fillet.depth * normals)

        return self._swept(old, along, row, arc)

    def _swept(self, old: OcctFace, along: int, row: Callable[[float], Iterable[Any]], other: Basis) -> Geom_Surface:
        """The spline whose poles across it, at each share of the way along the old face, are `row`."""
        first, last = _ranges(old)[along]
        points = [_along(old, along, share, 0.5)[0] for share in (0, 0.001, 0.999, 1)]
        closed = math.dist(points[0], points[-1]) < CLEARANCE
        speed = 1000 * min(math.dist(*points[:2]), math.dist(*points[2:]))
        spare = 0.0 if closed else min(self.margin / speed + _OVERRUN, 0.5)
        basis, poles = fitted(
            lambda shares: np.array([row(share) for share in shares.tolist()]),
            Basis.over(np.linspace(-spare, 1 + spare, 3), _DEGREE),
            10 * TOUCHING,
            most=1000,
        )
        basis = basis._replace(knots=first + (last - first) * basis.knots)
        wall = (
            BSplineSurface(basis, other, poles) if along == _U else BSplineSurface(other, basis, poles.swapaxes(0, 1))
        )
        surface = spline_patch(wall).surface
        if closed:
            (surface.SetUPeriodic, surface.SetVPeriodic)[along]()
        return surface


def _stored(face: OcctFace) -> Any:
    """The kernel's own cylinder, cone, sphere or torus, if the face is held as one."""
    name = _STORED.get(face.surface.GetType())
    return name and getattr(face.surface, name)()


def _is_spline(face: OcctFace) -> bool:
    return bool(face.surface.GetType() == GeomAbs.GeomAbs_BSplineSurface)


def _ranges(face: OcctFace) -> list[tuple[float, float]]:
    surface = face.surface
    return [
        (surface.FirstUParameter(), surface.LastUParameter()),
        (surface.FirstVParameter(), surface.LastVParameter()),
    ]


def _at(face: OcctFace, *shares: float) -> tuple[Vec, Vec]:
    u, v = (low + share * (high - low) for share, (low, high) in zip(shares, _ranges(face), strict=True))
    return normal_at(face.surface, face.flipped, u, v)


def _along(face: OcctFace, way: int, share: float, side: float) -> tuple[Vec, Vec]:
    return _at(face, share, side) if way == _U else _at(face, side, share)


def _turned(frame: gp_Ax3, origin: Vec, axis: Vec) -> gp_Ax3:
    """The frame, moved and turned as little as may be to this axis."""
    axis = scaled(axis, math.copysign(1.0, dot(axis, frame.Direction().Coord())))
    turned = gp_Ax3(gp_Pnt(*origin), gp_Dir(*axis), frame.XDirection())
    if not frame.Direct():
        turned.YReverse()
    return turned


def _bare(surface: Geom_Surface, old: OcctFace) -> OcctFace:
    """A piece of a cone or a torus tells which half of it is meant, where it passes through its own axis."""
    if isinstance(surface, Geom_ToroidalSurface):
        maker = BRepBuilderAPI_MakeFace(surface, *_ranges(old)[_U], *_ranges(old)[_V], TOUCHING)
    elif isinstance(surface, (Geom_Plane, Geom_CylindricalSurface, Geom_ConicalSurface)):
        maker = BRepBuilderAPI_MakeFace(surface, 0.0, 1.0, -CLEARANCE, CLEARANCE, TOUCHING)
    else:
        maker = BRepBuilderAPI_MakeFace(surface, TOUCHING)
    return OcctTopology(maker.Face().Oriented(old.shape.Orientation())).brep_faces[0]

"""Laying a sketch on a surface.

The sketch's x is a length along the line of constant t through the origin, and its y along that of constant s. So the
joints between patches are straight lines in the sketch, where it is cut before each part is mapped to its patch.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from cadquery import Face, Shape
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_Transform
from OCP.BRepLib import BRepLib
from OCP.GCE2d import GCE2d_MakeSegment
from OCP.Geom import Geom_Line, Geom_Plane, Geom_Surface
from OCP.Geom2d import Geom2d_Curve
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Pnt2d
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS_Shape, TopoDS_Vertex, TopoDS_Wire

from pacdsl.compiler.instructions.surfaces import WRAP
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY, FUZZY_FINE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import Basis, fitted
from pacdsl.runtimes.occt.bounds import tight_bounds
from pacdsl.runtimes.occt.curves.segments import breaks_of, loops_of, points_at, reverse
from pacdsl.runtimes.occt.curves.wires import CurveSegment, pcurve_of
from pacdsl.runtimes.occt.explore import connected, distinct
from pacdsl.runtimes.occt.making import face_from, together, wire_from
from pacdsl.runtimes.occt.mass import in_piece_order
from pacdsl.runtimes.occt.motions import displacement
from pacdsl.runtimes.occt.sewing import sewn
from pacdsl.runtimes.occt.surfaces.lengths import MeasuredGrid, places_along
from pacdsl.runtimes.occt.surfaces.patch_grid import NODES, POWERS, TO_POWERS

_HINT = "make the sketch smaller, or move it with `u=` and `v=`"


@operation(WRAP)
def wrap(surface: Shape, sketch: Shape, u: float, v: float) -> list[Shape]:
    sheet = MeasuredGrid(surface.wrapped)
    origin = sheet.places(np.array([(u, v)]))[0].tolist()
    pieces = in_piece_order([Shape.cast(piece) for piece in connected(sketch.wrapped, 2)], 2)
    is_flat = sheet.size == (1, 1) and isinstance(sheet.rows[0][0].surface, Geom_Plane)
    if is_flat:
        wrapped = _laid_flat(pieces, sheet, origin)
    else:
        tapes = [_Tape(sheet, axis, origin) for axis in (0, 1)]
        for tape in tapes:
            tape.check_room(sketch)
        wrapped = [_wrapped(piece, sheet, tapes) for piece in pieces]
    if is_flat or not sheet.is_whole:
        beyond = together([piece.wrapped for piece in wrapped]).cut(surface, tol=FUZZY).Faces()
        if beyond := [face for face in beyond if face.Area() > CLEARANCE * math.sqrt(sketch.Area())]:
            place = beyond[0].Center().toTuple()
            message = f"the sketch runs off the surface near {show_point(np.round(place, 2))}"
            raise Fault("off-surface", message, _HINT, place=place)
    return wrapped


def _laid_flat(pieces: Sequence[Shape], sheet: MeasuredGrid, origin: Sequence[float]) -> list[Shape]:
    patch, s, t = sheet.locate(*origin)
    along, across = patch.slopes(s, t)
    frame = gp_Ax3(gp_Pnt(*patch.point(s, t)), gp_Dir(along.Crossed(across)), gp_Dir(along))
    move = displacement(gp_Ax3(), frame).Transformation()
    return [Shape.cast(BRepBuilderAPI_Transform(piece.wrapped, move, True).Shape()) for piece in pieces]


class _Tape:
    """Turns one coordinate of the sketch into a share of a patch. Round a closed surface, patches are counted on."""

    def __init__(self, sheet: MeasuredGrid, axis: int, origin: Sequence[float]) -> None:
        from scipy.interpolate import CubicHermiteSpline

        self._axis, self.count, self._closed = axis, sheet.size[axis], sheet.is_closed(axis)
        self._shares, lengths, start = [], [0.0], 0.0
        for index in range(self.count):
            (patch, across), steps = sheet.patch_at(axis, index, origin[1 - axis]), sheet.steps(axis, index)
            if index < origin[axis] < index + 1 and np.abs(steps + index - origin[axis]).min() > 1e-9:
                steps = np.union1d(steps, [origin[axis] - index])
            nodes = steps[:-1, None] + np.diff(steps)[:, None] * NODES
            speeds, at_steps = (
                norms(patch.table(places_along(axis, shares, across))[..., 1 + axis, :]) for shares in (nodes, steps)
            )
            if speeds.max() < TOUCHING:
                raise Fault("off-surface", "the sketch's origin is where the surface narrows to a point", _HINT)
            marks = np.append(0.0, np.cumsum(speeds @ TO_POWERS.T @ (1 / (POWERS + 1)) * np.diff(steps)))
            self._shares.append(CubicHermiteSpline(marks, steps, 1 / np.maximum(at_steps, speeds.min() / 2)))
            start += float(np.interp(origin[axis] - index, steps, marks))
            lengths.append(lengths[-1] + marks[-1])
        self._joints, self._length = np.array(lengths) - start, lengths[-1]
        periodic = patch.surface.IsVPeriodic() if axis else patch.surface.IsUPeriodic()
        self._seamless = self._closed and self.count == 1 and patch.is_box and periodic

    def check_room(self, sketch: Shape) -> None:
        low, high = (corner[self._axis] for corner in tight_bounds(sketch.wrapped))
        name, first, last = "uv"[self._axis], self._joints[0], self._joints[-1]
        if not self._closed and (low < first - CLEARANCE or high > last + CLEARANCE):
            message = (
                f"the sketch runs off the surface: along {name} it goes from {show_length(low)} to {show_length(high)},"
                f" and the surface from {show_length(first)} to {show_length(last)}"
            )
            raise Fault("off-surface", message, _HINT)
        for lap in range(1, math.ceil((high - low - CLEARANCE) / self._length) if self._closed else 0):
            shared = sketch.intersect(sketch.moved(*np.eye(3)[self._axis] * lap * self._length))
            if any(face.Area() > CLEARANCE**2 for face in shared.Faces()):
                message = f"the sketch is {show_length(high - low)} along {name}, and the surface only"
                raise Fault("off-surface", f"{message} {show_length(self._length)} round, so it overlaps itself", _HINT)

    def cuts(self, low: float, high: float) -> list[float]:
        """Where a piece that lies between two coordinates must be cut. No part of it may go right round."""
        joints = self._joints[:-1]
        if self._closed and self.count == 1 and high - low > self._length - CLEARANCE:
            joints = np.append(joints, joints[0] + self._length / 2)
        elif self._seamless:
            return []
        laps = range(math.floor(low / self._length) - 1, math.ceil(high / self._length) + 2) if self._closed else [0]
        every = (joint + lap * self._length for lap in laps for joint in joints.tolist())
        return [cut for cut in every if low + CLEARANCE < cut < high - CLEARANCE]

    def patch_index(self, at: float) -> int:
        lap = math.floor((at - self._joints[0]) / self._length) if self._closed else 0
        index = np.searchsorted(self._joints[1:-1], at - lap * self._length)
        return lap * self.count + int(index)

    def shares(self, index: int, at: Floats) -> Floats:
        lap, index = divmod(index, self.count)
        lengths = at - self._joints[index] - lap * self._length
        laps = np.floor(lengths / self._length) if self._seamless else 0.0
        return np.asarray(laps + self._shares[index](lengths - laps * self._length))


def _wrapped(piece: Shape, sheet: MeasuredGrid, tapes: Sequence[_Tape]) -> Shape:
    low, high = np.array(tight_bounds(piece.wrapped))
    middle, size = (low + high) / 2, 2 * math.dist(low, high)
    planes = [
        Face.makePlane(size, size, tuple(middle + way * (cut - middle @ way)), tuple(way))
        for way, tape in zip(np.eye(3), tapes, strict=False)
        for cut in tape.cuts(low @ way, high @ way)
    ]
    parts = distinct((piece.split(*planes) if planes else piece).wrapped, TopAbs_FACE)
    faces = [_mapped(part, sheet, tapes) for part in parts]
    return Shape.cast(faces[0] if len(faces) == 1 else sewn(faces, CLEARANCE).SewedShape())


def _mapped(flat: TopoDS_Shape, sheet: MeasuredGrid, tapes: Sequence[_Tape]) -> TopoDS_Shape:
    """A face of the sketch on the one patch that it falls on."""
    middle = np.mean(tight_bounds(flat), axis=0)
    column, row = (tape.patch_index(at) for tape, at in zip(tapes, middle, strict=False))
    patch = sheet.rows[row % sheet.size[1]][column % sheet.size[0]]
    a, b, c, d = np.array(patch.corners)

    def native(points: Floats) -> Floats:
        s, t = tapes[0].shares(column, points[:, :1]), tapes[1].shares(row, points[:, 1:2])
        return np.asarray(a + s * (b - a) + t * (d - a) + s * t * (a - b + c - d))

    # The surface's own parameters, scaled to be about lengths, so that one tolerance serves both.
    scale = np.array([patch.surface.DN(*patch.native(0.5, 0.5), *order).Magnitude() for order in ((1, 0), (0, 1))])

    def pcurve(segment: CurveSegment) -> Geom2d_Curve:
        curve, first, last = segment

        def places(at: Floats) -> Floats:
            return np.asarray(native(points_at(curve, first + at * (last - first))) * scale)

        if isinstance(curve, Geom_Line):
            probes = places(shares := np.linspace(0.0, 1.0, 8))
            steps = np.abs(probes - probes[0] - shares[:, None] * (probes[-1] - probes[0])).max()
            if steps < TOUCHING or np.ptp(probes, axis=0).min() < TOUCHING / 100:
                return GCE2d_MakeSegment(*(gp_Pnt2d(*probes[end] / scale) for end in (0, -1))).Value()
        basis, poles = fitted(
            places, Basis.over((np.array(breaks_of(segment)) - first) / (last - first), 6, 4), FUZZY_FINE
        )
        return pcurve_of(basis, poles / scale)

    backward = b[0] < a[0]
    loops = [[pcurve(segment) for segment in (reverse(loop) if backward else loop)] for loop in loops_of(flat)]
    face = face_from(patch.surface, [_wire_on(patch.surface, loop) for loop in loops])
    BRepLib.BuildCurves3d_s(face, FUZZY_FINE, MaxSegment=200)
    BRepLib.UpdateTolerances_s(face)
    return face.Reversed() if backward else face


def _wire_on(surface: Geom_Surface, pcurves: Sequence[Geom2d_Curve]) -> TopoDS_Wire:
    builder, vertices = BRep_Builder(), []
    for before, curve in pairwise([pcurves[-1], *pcurves]):
        arriving = surface.Value(*before.Value(before.LastParameter()).Coord())
        leaving = surface.Value(*curve.Value(curve.FirstParameter()).Coord())
        vertices.append(TopoDS_Vertex())
        builder.MakeVertex(vertices[-1], leaving, 1e-7 + 1.001 * arriving.Distance(leaving))
    return wire_from(
        BRepBuilderAPI_MakeEdge(curve, surface, start, end, curve.FirstParameter(), curve.LastParameter()).Edge()
        for curve, (start, end) in zip(pcurves, pairwise([*vertices, vertices[0]]), strict=True)
    )

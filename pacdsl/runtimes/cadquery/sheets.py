"""A surface as a grid of four-sided patches, with places on it found by fractions of arc length.

A face's own parameters are its u and v, but u runs backward on a reversed face, so that u × v is always the normal.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_Plane, Geom_RectangularTrimmedSurface, Geom_Surface
from OCP.GeomAbs import (
    GeomAbs_CN,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Line,
    GeomAbs_Plane,
    GeomAbs_Sphere,
    GeomAbs_Torus,
)
from OCP.GeomAdaptor import GeomAdaptor_Surface
from OCP.GeomAPI import GeomAPI_ProjectPointOnSurf
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TColStd import TColStd_Array1OfReal
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.explore import distinct, uses
from pacdsl.runtimes.cadquery.stretches import MEETING, divided, points_at, stretches_in
from pacdsl.runtimes.samples import Array

Pair = tuple[float, float]

# Speed is known at these Gauss points of each cell, and is the polynomial through them in between.
NODES = (np.polynomial.legendre.leggauss(6)[0] + 1) / 2
POWERS = np.arange(len(NODES))
TO_POWERS = np.linalg.inv(NODES[:, None] ** POWERS)


class Patch(NamedTuple):
    """`corners` are in the surface's own parameters: at (u, v) = (0, 0), (1, 0), (1, 1) and (0, 1)."""

    surface: Geom_Surface
    corners: tuple[Pair, Pair, Pair, Pair]

    def native(self, s: float, t: float) -> Pair:
        (au, av), (bu, bv), (cu, cv), (du, dv) = self.corners
        a, b, c, d = (1 - s) * (1 - t), s * (1 - t), s * t, (1 - s) * t
        return a * au + b * bu + c * cu + d * du, a * av + b * bv + c * cv + d * dv

    def point(self, s: float, t: float) -> Vec:
        return self.surface.Value(*self.native(s, t)).Coord()  # type: ignore[no-any-return]

    def slopes(self, s: float, t: float) -> tuple[gp_Vec, gp_Vec]:
        (au, av), (bu, bv), (cu, cv), (du, dv) = self.corners
        along_u, along_v, along_s, along_t = gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec()
        self.surface.D1(*self.native(s, t), gp_Pnt(), along_u, along_v)
        along_s.SetLinearForm(
            (1 - t) * (bu - au) + t * (cu - du), along_u, (1 - t) * (bv - av) + t * (cv - dv), along_v
        )
        along_t.SetLinearForm(
            (1 - s) * (du - au) + s * (cu - bu), along_u, (1 - s) * (dv - av) + s * (cv - bv), along_v
        )
        return along_s, along_t

    def knots(self, axis: int) -> list[float]:
        """Those inside the patch, as shares of its u (axis 0) or v (axis 1)."""
        surface = GeomAdaptor_Surface(self.surface)
        count = (surface.NbVIntervals if axis else surface.NbUIntervals)(GeomAbs_CN)
        if count == 1:
            return []
        knots = TColStd_Array1OfReal(1, count + 1)
        (surface.VIntervals if axis else surface.UIntervals)(knots, GeomAbs_CN)
        first, last = self.corners[0][axis], self.corners[2][axis]
        return [share for knot in knots if 1e-6 < (share := (knot - first) / (last - first)) < 1 - 1e-6]

    @property
    def is_box(self) -> bool:
        a, b, c, d = self.corners
        return abs(a[0] - d[0]) + abs(b[0] - c[0]) + abs(a[1] - b[1]) + abs(c[1] - d[1]) < 1e-9

    @property
    def is_even(self) -> bool:
        """Whether equal steps of u, or of v, are equal lengths."""
        kind = GeomAdaptor_Surface(self.surface).GetType()
        round_kinds = (GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)
        return bool(kind == GeomAbs_Plane or (kind in round_kinds and self.is_box))


def surface_of(face: TopoDS_Face) -> Geom_Surface:
    surface = BRep_Tool.Surface_s(face)
    return surface.BasisSurface() if isinstance(surface, Geom_RectangularTrimmedSurface) else surface


def boxed(face: TopoDS_Face, corners: Sequence[Pair]) -> Patch:
    a, b, c, d = corners
    return Patch(surface_of(face), (b, a, d, c) if face.Orientation() == TopAbs_REVERSED else (a, b, c, d))


def patch_of(face: TopoDS_Face) -> Patch:
    """A face with four sides that are straight in its parameters is its own patch. Any other lies in a box."""
    edges = distinct(face, TopAbs_EDGE)
    sides = [BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face) for edge in edges] if len(edges) == 4 else []
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face)
    corners = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)]
    if sides and all(side.GetType() == GeomAbs_Line or _is_chord(side) for side in sides):
        ends = [side.Value(at).Coord() for side in sides for at in (side.FirstParameter(), side.LastParameter())]
        shares = [((u - u0) / (u1 - u0), (v - v0) / (v1 - v0)) for u, v in ends]
        middle_u, middle_v = (sum(values) / 8 for values in zip(*shares, strict=True))
        order = sorted(range(8), key=lambda at: math.atan2(shares[at][1] - middle_v, shares[at][0] - middle_u))
        ring = [ends[at] for at in order[::2]]
        headings = [
            math.atan2((b[1] - a[1]) / (v1 - v0), (b[0] - a[0]) / (u1 - u0))
            for a, b in zip(ring, ring[1:] + ring[:1], strict=True)
        ]
        bottom = min(range(4), key=lambda at: abs(headings[at]))
        convex = all(
            0 < (b - a) % math.tau < math.pi for a, b in zip(headings, headings[1:] + headings[:1], strict=True)
        )
        if convex and (abs(headings[bottom]) < 1e-6 or not isinstance(surface_of(face), Geom_Plane)):
            corners = ring[bottom:] + ring[:bottom]
    return boxed(face, corners)


def _is_chord(side: BRepAdaptor_Curve2d) -> bool:
    first, last = side.FirstParameter(), side.LastParameter()
    a, b, c, d = (side.Value(first + share * (last - first)) for share in (0.0, 0.3, 0.6, 1.0))
    return bool(a.Distance(b) + b.Distance(c) + c.Distance(d) < a.Distance(d) * (1 + 1e-12))


def grid_of(patches: Sequence[Patch]) -> list[list[Patch]] | None:
    """Rows of patches that meet side to side. A closed row starts with the earliest."""

    def links(leaving: Pair, arriving: Pair) -> dict[int, int]:
        ends, starts = (np.array([patch.point(*at) for patch in patches]) for at in (leaving, arriving))
        found = {}
        heights = starts @ (0.6, 0.48, 0.64)
        order = np.argsort(heights)
        windows = np.searchsorted(heights[order], (ends @ (0.6, 0.48, 0.64))[:, None] + (-slack, slack))
        for index, (low, high) in enumerate(windows):
            found.update((index, int(at)) for at in order[low:high] if math.dist(ends[index], starts[at]) < slack)
        return found

    def walk(start: int, onward: dict[int, int]) -> list[int]:
        line = [start]
        while line[-1] in onward and onward[line[-1]] != start and len(line) <= len(patches):
            line.append(onward[line[-1]])
        return line

    slack = 10 * MEETING
    right, above = links((1.0, 0.5), (0.0, 0.5)), links((0.5, 1.0), (0.5, 0.0))
    origin = 0
    for onward in (right, above):
        back = {to: at for at, to in onward.items()}
        origin = origin if (first := walk(origin, back)[-1]) in back else first
    rows = [walk(start, right) for start in walk(origin, above)]
    if len({len(row) for row in rows}) > 1 or sorted(at for row in rows for at in row) != list(range(len(patches))):
        return None
    return [[patches[at] for at in row] for row in rows]


def common_patch(faces: Sequence[TopoDS_Face]) -> Patch | None:
    """The box round faces that were all cut from one surface, which may lie across its seam."""
    surface = surface_of(faces[0])
    places = []
    for face in faces:
        for curve, first, last in stretches_in(face):
            for point in points_at(curve, np.linspace(first, last, 65)):
                found = GeomAPI_ProjectPointOnSurf(gp_Pnt(*point), surface)
                if not found.NbPoints() or found.LowerDistance() > MEETING:
                    return None
                places.append(found.LowerDistanceParameters())
    us, vs = np.sort(places, axis=0).T
    u0, u1 = us[0], us[-1]
    if surface.IsUPeriodic() and (gaps := np.diff(us)).max() > max(u0 - u1 + surface.UPeriod(), surface.UPeriod() / 16):
        u0, u1 = us[gaps.argmax() + 1], us[gaps.argmax()] + surface.UPeriod()
    return boxed(faces[0], [(u0, vs[0]), (u1, vs[0]), (u1, vs[-1]), (u0, vs[-1])])


class Sheet:
    """A place (s, t) counts patches: (2.5, 0) is halfway along the bottom of the third."""

    def __init__(self, shape: TopoDS_Shape) -> None:
        self.faces = [TopoDS.Face_s(face) for face in distinct(shape, TopAbs_FACE)]
        patches = [patch_of(face) for face in self.faces]
        rows = [patches] if len(patches) == 1 else patches and grid_of(patches)
        if not rows and patches and (whole := common_patch(self.faces)):
            rows = [[whole]]
        if not rows:
            raise Fault(
                "no-uv",
                f"this surface has no u and v: its {len(patches)} faces don't lie in rows and columns",
                "use the surface as it was before it was cut, or one face of it from `find(surface, faces(...))`",
            )
        self.rows: list[list[Patch]] = rows
        self.size = (len(rows[0]), len(rows))

    @property
    def is_whole(self) -> bool:
        """Whether each face fills its patch, with nothing trimmed away."""
        if len(self.faces) != self.size[0] * self.size[1]:
            return False
        for face in self.faces:
            (a, b, c, d), area = patch_of(face).corners, 0.0
            for edge in uses(face.Oriented(TopAbs_FORWARD), TopAbs_EDGE):
                side = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), TopoDS.Face_s(face.Oriented(TopAbs_FORWARD)))
                if not _is_chord(side):
                    return False
                (u0, v0), (u1, v1) = (side.Value(at).Coord() for at in (side.FirstParameter(), side.LastParameter()))
                area += (u0 - u1) * (v0 + v1) * (-1 if edge.Orientation() == TopAbs_REVERSED else 1)
            if not math.isclose(area, abs((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])), rel_tol=1e-6):
                return False
        return True

    def locate(self, s: float, t: float) -> tuple[Patch, float, float]:
        column, row = min(int(s + 1e-9), self.size[0] - 1), min(int(t + 1e-9), self.size[1] - 1)
        return self.rows[row][column], s - column, t - row

    def places(self, fractions: Array) -> Array:
        """A place is at its fraction u of the curve of constant t through it, and v of the one of constant s."""
        if self.size == (1, 1) and self.rows[0][0].is_even:
            return fractions
        s, t = (fractions * self.size).T
        for _ in range(60):
            before = s
            s = self._along(0, fractions[:, 0], t)
            t, moved = (new := self._along(1, fractions[:, 1], s)), np.abs(new - t) + np.abs(s - before)
            if moved.max() < 1e-8:
                break
        return np.column_stack([s, t])

    @cached_property
    def _cells(self) -> tuple[Array, Array]:
        found = []
        for axis, line in enumerate((self.rows[0], [row[0] for row in self.rows])):
            knots = [index + knot for index, patch in enumerate(line) for knot in patch.knots(axis)]
            breaks = np.unique([*range(len(line) + 1), *knots[:: 1 + len(knots) // 120]]).astype(float)
            found.append(
                divided(breaks, max(1, min(4, 24 // (len(breaks) - 1))) if knots or not self._is_mild(axis) else 1)
            )
        return found[0], found[1]

    def _is_mild(self, axis: int) -> bool:
        """Whether speed changes so little along each patch, as on a panel, that one cell describes it."""
        for patch in (patch for row in self.rows for patch in row):
            speeds = [patch.slopes(at, at)[axis].Magnitude() for at in (0.0, 0.3, 1.0)]
            if max(speeds) > 1.2 * min(speeds):
                return False
        return True

    @cached_property
    def _speeds(self) -> tuple[Array, Array]:
        """For each axis, by cell across, node across, cell along and power: length per share of the cell."""
        ss, ts = ((cells[:-1, None] + np.diff(cells)[:, None] * NODES).ravel().tolist() for cells in self._cells)
        located = (self.locate(s, t) for t in ts for s in ss)
        table = np.array([[slope.Magnitude() for slope in patch.slopes(s, t)] for patch, s, t in located])
        table = table.reshape(len(ts) // len(NODES), len(NODES), -1, len(NODES), 2)
        along_s, along_t = table[..., 0], table[..., 1].transpose(2, 3, 0, 1)
        return along_s @ TO_POWERS.T * np.diff(self._cells[0])[:, None], along_t @ TO_POWERS.T * np.diff(
            self._cells[1]
        )[:, None]

    def _along(self, axis: int, fractions: Array, others: Array) -> Array:
        cells, across, speeds = self._cells[axis], self._cells[1 - axis], self._speeds[axis]
        # The curve at a pole has no length to take fractions of.
        others = np.clip(others, 1e-9, across[-1] - 1e-9)
        row = np.searchsorted(across, others) - 1
        weights = ((others - across[row]) / np.diff(across)[row])[:, None] ** POWERS @ TO_POWERS
        lengths = np.maximum(np.einsum("pn,pnc->pc", weights, (speeds @ (1 / (POWERS + 1)))[row]), 1e-30)
        marks = np.cumsum(lengths, axis=1)
        each, wanted = np.arange(len(row)), fractions * marks[:, -1]
        cell = np.minimum((marks < wanted[:, None]).sum(axis=1), len(cells) - 2)
        wanted -= (marks - lengths)[each, cell]
        speed = np.einsum("pn,pnk->pk", weights, speeds[row, :, cell])
        share = wanted / lengths[each, cell]
        for _ in range(8):
            terms = speed * share[:, None] ** POWERS
            step = (terms @ (1 / (POWERS + 1)) * share - wanted) / np.maximum(terms.sum(axis=1), 1e-20)
            share = np.clip(share - step, 0.0, 1.0)
            if np.abs(step).max() < 1e-5:
                break
        found = cells[cell] + share * np.diff(cells)[cell]
        return np.where(fractions <= 0, 0.0, np.where(fractions >= 1, cells[-1], found))

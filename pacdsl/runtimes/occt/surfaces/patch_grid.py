"""A surface as a grid of patches, with places on it found by fractions of arc length."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.GeomAPI import GeomAPI_ProjectPointOnSurf
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.occt.curves.segments import divided, points_at, segments_in
from pacdsl.runtimes.occt.explore import distinct, uses
from pacdsl.runtimes.occt.surfaces.patch import Pair, Patch, boxed, fan_of, is_chord, mesh_of, patch_of, surface_of

# Speed is known at these Gauss points of each cell, and is the polynomial through them in between.
NODES = (np.polynomial.legendre.leggauss(6)[0] + 1) / 2
POWERS = np.arange(len(NODES))
TO_POWERS = np.linalg.inv(NODES[:, None] ** POWERS)


def grid_of(patches: Sequence[Patch]) -> list[list[Patch]] | None:
    """Rows of patches that meet side to side. A closed row starts with the earliest."""

    def links(leaving: Pair, arriving: Pair) -> dict[int, int]:
        ends, starts = (np.array([patch.point(*at) for patch in patches]) for at in (leaving, arriving))
        found: dict[int, int] = {}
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

    slack = 10 * CLEARANCE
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
        for curve, first, last in segments_in(face):
            for point in points_at(curve, np.linspace(first, last, 65)):
                found = GeomAPI_ProjectPointOnSurf(gp_Pnt(*point), surface)
                if not found.NbPoints() or found.LowerDistance() > CLEARANCE:
                    return None
                places.append(found.LowerDistanceParameters())
    us, vs = np.sort(places, axis=0).T
    u0, u1 = us[0], us[-1]
    if surface.IsUPeriodic() and (gaps := np.diff(us)).max() > max(u0 - u1 + surface.UPeriod(), surface.UPeriod() / 16):
        u0, u1 = us[gaps.argmax() + 1], us[gaps.argmax()] + surface.UPeriod()
    return boxed(faces[0], [(u0, vs[0]), (u1, vs[0]), (u1, vs[-1]), (u0, vs[-1])])


class PatchGrid:
    """A grid of patches. A place (s, t) counts them: (2.5, 0) is halfway along the bottom of the third."""

    def __init__(self, shape: TopoDS_Shape) -> None:
        self.faces = [TopoDS.Face_s(face) for face in distinct(shape, TopAbs_FACE)]
        self._fans = [fan_of(face, len(self.faces) == 1) for face in self.faces]
        patches = [fan or patch_of(face) for face, fan in zip(self.faces, self._fans, strict=True)]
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
        for face in (face for face, fan in zip(self.faces, self._fans, strict=True) if not fan):
            (a, b, c, d), area = patch_of(face).corners, 0.0
            for edge in uses(face.Oriented(TopAbs_FORWARD), TopAbs_EDGE):
                side = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), TopoDS.Face_s(face.Oriented(TopAbs_FORWARD)))
                if not is_chord(side):
                    return False
                (u0, v0), (u1, v1) = (side.Value(at).Coord() for at in (side.FirstParameter(), side.LastParameter()))
                area += (u0 - u1) * (v0 + v1) * (-1 if edge.Orientation() == TopAbs_REVERSED else 1)
            if not math.isclose(area, abs((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])), rel_tol=1e-6):
                return False
        return True

    def locate(self, s: float, t: float) -> tuple[Patch, float, float]:
        column, row = min(int(s + 1e-9), self.size[0] - 1), min(int(t + 1e-9), self.size[1] - 1)
        return self.rows[row][column], s - column, t - row

    def places(self, fractions: Floats) -> Floats:
        """The place for each pair of fractions.

        It is at fraction u of the curve of constant t through it, and v of the one of constant s.
        """
        if self.size == (1, 1) and self.rows[0][0].is_even:
            return fractions
        s, t = (fractions * self.size).T
        for _ in range(60):
            before = s
            s = self._along(0, fractions[:, 0], t)
            t, moved = (new := self._along(1, fractions[:, 1], s)), np.abs(new - t) + np.abs(s - before)
            if moved.max() < 1e-7:
                break
        return np.column_stack([s, t])

    @cached_property
    def _cells(self) -> tuple[Floats, Floats]:
        found = []
        for axis, line in enumerate((self.rows[0], [row[0] for row in self.rows])):
            knots = [index + knot for index, patch in enumerate(line) for knot in patch.knots(axis)]
            breaks = np.unique([*range(len(line) + 1), *knots[:: 1 + len(knots) // 120]]).astype(float)
            found.append(divided(breaks, max(1, min(6, 36 // (len(breaks) - 1))) if not self._is_mild(axis) else 1))
        return found[0], found[1]

    def _is_mild(self, axis: int) -> bool:
        """Whether both slopes change so little along each patch, as on a panel, that one cell describes them."""
        places = mesh_of(*[np.linspace(0.0, 1.0, 5), np.array([0.0, 1.0])][:: -1 if axis else 1])
        slopes = (patch.table(places)[..., 1:, :].swapaxes(0, axis) for row in self.rows for patch in row)
        return all((norms(slope - slope[2]) <= 0.25 * norms(slope[2])).all() for slope in slopes)

    @cached_property
    def _speeds(self) -> tuple[Floats, Floats]:
        """For each axis, by cell across, node across, cell along and power: length per share of the cell."""
        ss, ts = ((cells[:-1, None] + np.diff(cells)[:, None] * NODES).ravel() for cells in self._cells)
        columns, rows = (
            np.split(at % 1, np.searchsorted(at, range(1, size))) for at, size in zip((ss, ts), self.size, strict=True)
        )
        table = np.vstack(
            [
                np.vstack(
                    [norms(patch.table(mesh_of(s, t))[..., 1:, :]) for patch, s in zip(row, columns, strict=True)]
                ).swapaxes(0, 1)
                for row, t in zip(self.rows, rows, strict=True)
            ]
        )
        table = table.reshape(len(ts) // len(NODES), len(NODES), -1, len(NODES), 2)
        along_s, along_t = table[..., 0], table[..., 1].transpose(2, 3, 0, 1)
        return along_s @ TO_POWERS.T * np.diff(self._cells[0])[:, None], along_t @ TO_POWERS.T * np.diff(
            self._cells[1]
        )[:, None]

    def _along(self, axis: int, fractions: Floats, others: Floats) -> Floats:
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

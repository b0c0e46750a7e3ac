"""One pass of meshing. Vertices are shared by topology, not by position, so a closed shell gives a closed mesh.

The faces first agree on the points along each edge. A face's triangles then depend only on itself and on those points,
so they are kept, and serve its moved copies and any later shape that has the same face.
"""

from __future__ import annotations

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.occt.explore import distinct, indexed, matrix_of
from pacdsl.runtimes.occt.memo import unplaced
from pacdsl.runtimes.occt.mesh.by_kernel import kernel_patches
from pacdsl.runtimes.occt.mesh.layout import REVERSED, Layout, Settings, border_of, coarse_uses, in_step, layout_of
from pacdsl.runtimes.occt.mesh.outline import POLE, Outline, Parameters, Polyline, division_of, moved, polyline_of
from pacdsl.runtimes.occt.mesh.patches import Patch, between, patch_of, quadrilateral
from pacdsl.runtimes.occt.mesh.refine import halved, projection


class _Face(NamedTuple):
    """`edges` has the number of each edge of the border."""

    shape: TopoDS_Face
    original: TopoDS_Shape
    layout: Layout
    edges: list[int]


class Faceter:
    """Meshes the faces of one shape. After `mesh()`, `unmeshed` holds those that got no triangle."""

    def __init__(self, shape: TopoDS_Shape, settings: Settings) -> None:
        self.unmeshed: list[TopoDS_Face] = []
        self._settings = settings
        self._edges = indexed(shape, TopAbs_EDGE)
        # The orientations past REVERSED are of faces that bound nothing.
        self._faces = {
            number: self._surveyed(TopoDS.Face(face))
            for number, face in enumerate(distinct(shape, TopAbs_FACE))
            if face.Orientation().value <= REVERSED
        }
        self._intricate = {number: face for number, face in self._faces.items() if face.layout.way == "lattice"}

    @property
    def pointed(self) -> bool:
        """Whether a face with a pole is meshed in its (u, v), which may lay triangles on top of each other."""
        return any(division.kind == POLE for face in self._intricate.values() for division in face.layout.divisions)

    def mesh(self) -> Mesh:
        settings, parameters = self._settings, self._parameters()
        lines: dict[int, Polyline] = {}
        patches: dict[int, Patch] = {}
        if settings.by_kernel and self._intricate:
            found = kernel_patches([face.shape for face in self._intricate.values()], settings, self._edges, lines)
            for (number, face), patch in zip(self._intricate.items(), found, strict=True):
                patches[number] = patch or Patch(np.empty((0, 3), np.int64))
                self.unmeshed += [] if patch else [face.shape]
        by_kernel = set(lines)
        for number in range(1, self._edges.Extent() + 1):
            if number not in by_kernel:
                edge = self._edges.FindKey(number)
                stations = parameters.get(number) or division_of(edge, settings.chord, settings.angle).parameters
                lines[number] = polyline_of(edge, stations)
        for number, face in self._faces.items():
            if number not in patches:
                along = tuple(map(parameters.__getitem__, face.edges)) if by_kernel.isdisjoint(face.edges) else None
                patches[number] = self._patch(face, [lines[edge] for edge in face.edges], along)
        return self._joined(lines, patches)

    def _patch(self, face: _Face, lines: list[Polyline], parameters: tuple[Parameters, ...] | None) -> Patch:
        """There are no `parameters` if the kernel's mesher has divided any of the edges."""
        # A lone face goes the general way. `sun_hours` samples its triangles, and others would change a plan's hours.
        if face.layout.way == "flat" and len(self._faces) > 1 and (patch := quadrilateral(face.shape, lines)):
            return patch
        if parameters is None:
            return between(TopoDS.Face(face.shape.Oriented(TopAbs_FORWARD)), face.layout, self._settings, lines)
        patch = patch_of(face.original, self._settings, parameters)
        return (
            Patch(patch.triangles, moved(patch.inner, matrix_of(face.shape.Location()))) if len(patch.inner) else patch
        )

    def _surveyed(self, face: TopoDS_Face) -> _Face:
        original, number_of = unplaced(face), self._edges.FindIndex
        edges = [number_of(use.edge) for use in border_of(face)]
        return _Face(face, original, layout_of(original, self._settings), edges)

    def _parameters(self) -> dict[int, Parameters]:
        """Where the points lie along each edge that bounds a face."""
        parameters: dict[int, Parameters] = {}
        settled: set[int] = set()
        for face in self._faces.values():
            parameters.update(zip(face.edges, [division.parameters for division in face.layout.divisions], strict=True))
            if face.layout.guides:
                settled.update(face.edges)
        for face in () if self._settings.by_kernel else self._intricate.values():
            for at in coarse_uses(face.original, self._settings):
                if (edge := face.edges[at]) not in settled:
                    parameters[edge] = in_step(face.original, self._settings, at, parameters[edge])
        return parameters

    def _joined(self, lines: dict[int, Polyline], patches: dict[int, Patch]) -> Mesh:
        outline = Outline()
        runs = {number: outline.run(line) for number, line in sorted(lines.items())}
        hidden = {number for number, line in lines.items() if line.pole}
        numbers: list[int] = []
        starts, flipped = [], []
        for number, patch in patches.items():
            face = self._faces[number]
            starts.append(len(numbers))
            flipped.append(face.shape.Orientation().value == REVERSED)
            for edge in face.edges:
                numbers += runs[edge]
            if len(patch.inner):
                numbers += outline.add(patch.inner)
            if len(set(face.edges)) < len(face.edges):
                hidden.update(edge for edge, following in pairwise(sorted(face.edges)) if edge == following)
        owners = np.repeat(np.arange(len(patches)), [len(patch.triangles) for patch in patches.values()])
        triangles = np.concatenate([np.empty((0, 3), np.int64), *(patch.triangles for patch in patches.values())])
        triangles = np.array(numbers, np.int64)[triangles + np.array(starts, np.int64)[owners, None]]
        triangles = np.where(np.array(flipped, bool)[owners, None], triangles[:, ::-1], triangles)
        # A triangle at a pole or an apex has two corners at one point.
        first, second, third = triangles.T
        whole = (first != second) & (second != third) & (third != first)
        points, triangles, faces = outline.points, triangles[whole], np.fromiter(patches, np.int64)[owners[whole]]
        if self._intricate:
            points, triangles, faces = self._with_diagonals_parted(points, triangles, faces, list(runs.values()))
        used = np.zeros(len(points), bool)
        used[triangles] = True
        shown = [run for number, run in runs.items() if number not in hidden]
        return Mesh(
            points[used],
            (np.cumsum(used) - 1)[triangles],
            faces,
            points[np.fromiter(chain.from_iterable(shown), np.int64)],
            np.cumsum([0, *map(len, shown)]),
        )

    def _with_diagonals_parted(
        self, points: Floats, triangles: Ints, faces: Ints, runs: list[list[int]]
    ) -> tuple[Floats, Ints, Ints]:
        """Two faces that meet in a thin wedge may both join the same two points of their edge, which pinches the mesh.
        So the diagonal of one, a curved one if there is one, gets a point in its middle."""
        sides = side_codes(triangles)
        every = np.sort(sides.ravel())
        if not (pinched := set(every[2:][every[2:] == every[:-2]].tolist())):
            return points, triangles, faces
        pinched -= {min(pair) << 32 | max(pair) for run in runs for pair in pairwise(run)}
        rows, columns = np.nonzero(np.isin(sides, list(pinched)))
        diagonals: dict[int, set[int]] = {}
        for number, code in zip(faces[rows].tolist(), sides[rows, columns].tolist(), strict=True):
            diagonals.setdefault(number, set()).add(code)
        projections = {at: projection(BRepAdaptor_Surface(self._faces[at].shape, False)) for at in diagonals}
        taken: set[int] = set()
        for number in sorted(projections, key=lambda number: projections[number] is not None):
            if len(shared := np.array(sorted(diagonals[number] & taken))):
                middles = (points[shared >> 32] + points[shared & 0xFFFFFFFF]) / 2
                others, finer = faces != number, halved(triangles[faces == number], shared, len(points))
                triangles = np.concatenate([triangles[others], finer])
                faces = np.concatenate([faces[others], np.full(len(finer), number)])
                points = np.concatenate([points, project(middles) if (project := projections[number]) else middles])
            taken |= diagonals[number]
        return points, triangles, faces

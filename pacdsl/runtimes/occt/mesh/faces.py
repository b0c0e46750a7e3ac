"""One pass of meshing. Vertices are shared by topology, not by position, so a closed shell gives a closed mesh.

The faces first agree on the points along each edge. A face's triangles then depend only on itself and on those points,
so they are kept, and serve its moved copies and any later shape that has the same face.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.occt.borders import POLE, REVERSED, Face, edge_of, face_of
from pacdsl.runtimes.occt.explore import distinct, indexed
from pacdsl.runtimes.occt.mesh.by_kernel import kernel_patches
from pacdsl.runtimes.occt.mesh.curved import curved_faces
from pacdsl.runtimes.occt.mesh.layout import Layout, coarse_edges, in_step, layout_of
from pacdsl.runtimes.occt.mesh.outline import Outline, Parameters, Polyline, Settings, division_of, placed, polyline_of
from pacdsl.runtimes.occt.mesh.patches import Bordered, Patch, between, patches_of
from pacdsl.runtimes.occt.mesh.refine import halved, projection


class _Side(NamedTuple):
    """A face as the shape holds it. `keys` are those of its edges."""

    face: Face
    reversed: bool
    layout: Layout
    keys: list[int]


def prepared(shapes: Sequence[TopoDS_Shape], settings: Settings) -> list[Faceter]:
    """A faceter for each shape. The faces of all are worked out together, which is much quicker for small solids."""
    faceters = [Faceter(shape, settings) for shape in shapes]
    if len(faceters) > 1:
        curved_faces([side.face.original for faceter in faceters for side in faceter.intricate.values()], settings)
        patches_of([face for faceter in faceters for face in faceter.bordered.values()], settings)
    return faceters


class Faceter:
    """Meshes the faces of one shape. After `mesh()`, `unmeshed` holds those that got no triangle."""

    def __init__(self, shape: TopoDS_Shape, settings: Settings) -> None:
        self.unmeshed: list[TopoDS_Face] = []
        self._settings = settings
        self._sides: dict[int, _Side] = {}
        for number, used in enumerate(distinct(shape, TopAbs_FACE)):
            if (way := used.Orientation().value) <= REVERSED:
                layout = layout_of((face := face_of(used)).original, settings)
                self._sides[number] = _Side(face, way == REVERSED, layout, [edge.key for edge in face.edges])
        self.intricate = {number: side for number, side in self._sides.items() if side.layout.way == "lattice"}
        self._edges = {edge.key: edge for side in self._sides.values() for edge in side.face.edges}
        if indexed(shape, TopAbs_EDGE).Extent() > len(self._edges):
            self._edges = {edge.key: edge for edge in map(edge_of, distinct(shape, TopAbs_EDGE))}

    @property
    def pointed(self) -> bool:
        """Whether a face with a pole is meshed in its (u, v), which may lay triangles on top of each other."""
        return any(edge.kind == POLE for side in self.intricate.values() for edge in side.face.edges)

    @cached_property
    def bordered(self) -> dict[int, Bordered]:
        along, several = self._parameters.__getitem__, len(self._sides) > 1
        return {at: (side.face.original, tuple(map(along, side.keys)), several) for at, side in self._sides.items()}

    def mesh(self) -> Mesh:
        """Raises ArithmeticError if a face doesn't suit this way of meshing."""
        settings, parameters = self._settings, self._parameters
        lines: dict[int, Polyline] = {}
        patches: dict[int, Patch] = {}
        if settings.by_kernel and self.intricate:
            found = kernel_patches([side.face for side in self.intricate.values()], settings, lines)
            for (number, side), patch in zip(self.intricate.items(), found, strict=True):
                patches[number] = patch or Patch(np.empty((0, 3), np.int64))
                self.unmeshed += [] if patch else [side.face.shape]
        beside = [at for at, side in self._sides.items() if lines and not lines.keys().isdisjoint(side.keys)]
        for key, edge in self._edges.items():
            if key not in lines:
                along = parameters[key] if key in parameters else division_of(edge, settings.chord, settings.angle)
                lines[key] = polyline_of(edge, along)
        for number in (number for number in beside if number not in patches):
            face, _, layout, keys = self._sides[number]
            patches[number] = between(face, layout, settings, [lines[key] for key in keys])
        others = {number: face for number, face in self.bordered.items() if number not in patches}
        for number, patch in zip(others, patches_of(list(others.values()), settings), strict=True):
            if not patch:
                raise ArithmeticError("a face doesn't suit this way of meshing")
            copy = len(patch.inner) and (face := self._sides[number].face).copied
            patches[number] = Patch(patch.triangles, placed(patch.inner, face.shape)) if copy else patch
        return self._joined(lines, patches)

    @cached_property
    def _parameters(self) -> dict[int, Parameters]:
        """Where the points lie along each edge that bounds a face."""
        parameters: dict[int, Parameters] = {}
        settled: set[int] = set()
        for side in self._sides.values():
            parameters.update(zip(side.keys, side.layout.divisions, strict=True))
            if side.layout.guides:
                settled.update(side.keys)
        sides = [] if self._settings.by_kernel else list(self.intricate.values())
        faces = [side.face.original for side in sides]
        for side, face, curved in zip(sides, faces, curved_faces(faces, self._settings), strict=True):
            for at in coarse_edges(face, curved, self._settings) if curved else ():
                if curved and (key := side.keys[at]) not in settled:
                    parameters[key] = in_step(face, curved, at, parameters[key])
        return parameters

    def _joined(self, lines: dict[int, Polyline], patches: dict[int, Patch]) -> Mesh:
        outline = Outline()
        runs = {key: outline.run(edge, lines[key]) for key, edge in self._edges.items()}
        hidden = {key for key, edge in self._edges.items() if edge.kind == POLE}
        numbers: list[int] = []
        starts, flipped = [], []
        for number, patch in patches.items():
            _, is_reversed, _, keys = self._sides[number]
            starts.append(len(numbers))
            flipped.append(is_reversed)
            for key in keys:
                numbers += runs[key]
            if len(patch.inner):
                numbers += outline.add(patch.inner)
            if len(set(keys)) < len(keys):
                hidden.update(key for key, following in pairwise(sorted(keys)) if key == following)
        owners = np.repeat(np.arange(len(patches)), [len(patch.triangles) for patch in patches.values()])
        triangles = np.concatenate([np.empty((0, 3), np.int64), *(patch.triangles for patch in patches.values())])
        first, second, third = np.array(numbers, np.int64).take(triangles.T + np.array(starts, np.int64)[owners])
        turned = np.array(flipped, bool)[owners]
        triangles = np.array([np.where(turned, third, first), second, np.where(turned, first, third)]).T
        # A triangle at a pole or an apex has two corners at one point.
        whole = (first != second) & (second != third) & (third != first)
        points, triangles = outline.points, triangles.compress(whole, axis=0)
        faces = np.fromiter(patches, np.int64)[owners[whole]]
        if self.intricate:
            points, triangles, faces = self._with_diagonals_parted(points, triangles, faces, list(runs.values()))
        used = np.zeros(len(points), bool)
        used[triangles] = True
        shown = [run for key, run in runs.items() if key not in hidden]
        return Mesh(
            points.compress(used, axis=0),
            (np.cumsum(used) - 1).take(triangles),
            faces,
            points.take(np.fromiter(chain.from_iterable(shown), np.int64), axis=0),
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
        projections = {at: projection(BRepAdaptor_Surface(self._sides[at].face.shape, False)) for at in diagonals}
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

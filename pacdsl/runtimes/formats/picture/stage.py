"""All that is to be drawn, as one set of arrays that any number of views can share."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.instances import Placed, check_triangle_count, meshed
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item
from pacdsl.runtimes.formats.normals import shading
from pacdsl.runtimes.formats.picture.camera import direction
from pacdsl.runtimes.formats.picture.choices import Section
from pacdsl.runtimes.formats.picture.edges import edges_of, side_ends
from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.mesh import EMPTY, Mesh, joined
from pacdsl.runtimes.geometry.rays import Scene

# For outputs with no colour of their own, so that they can be told apart.
_PALETTE = (
    PLAIN_COLOR,
    (0.90, 0.76, 0.55, 1.0),
    (0.63, 0.79, 0.68, 1.0),
    (0.86, 0.66, 0.64, 1.0),
    (0.75, 0.69, 0.85, 1.0),
    (0.80, 0.80, 0.78, 1.0),
)
_CURVE_COLOR = (0.13, 0.38, 0.72, 1.0)
# Closed items are shrunk by these shares of the model's size, so that a ray meets touching faces in their true order.
# One that has passed through a translucent face goes on from a little beyond it, so those need more.
_OPAQUE_INSET, _TRANSLUCENT_INSET = 2e-6, 3e-5


class Lines(NamedTuple):
    """`segments` is (count, 2, 3). `owners` gives each one's item, and `tangent` whether its faces meet smoothly."""

    segments: Floats
    owners: Ints
    tangent: NDArray[np.bool_]


class _Shape(NamedTuple):
    """A mesh with one normal at each vertex, and the direction in which each vertex is moved to shrink it."""

    mesh: Mesh
    normals: Floats
    inward: Floats
    segments: Floats
    tangent: NDArray[np.bool_]
    folds: Ints


class Stage:
    """`mesh` has one normal at each vertex, so its faces share no vertices. Any `given` stand for the items' own."""

    def __init__(self, items: Sequence[Item], chord: float | None, given: Sequence[Mesh] = ()) -> None:
        if given:
            meshes, placed = list(given), [Placed(item, index, np.eye(4)) for index, item in enumerate(items)]
        else:
            meshes, placed = meshed(items, chord)
        check_triangle_count(meshes, placed)
        shapes = _shapes(meshes, {} if given else {one.mesh: one.item for one in reversed(placed)})
        parts = [_moved(shapes[one.mesh], one.matrix) for one in placed]
        self.colors = _colors(items)
        self.solid = np.array([item.closed for item in items])
        self.curve = np.array([item.kind == "curve" for item in items])
        self.sketch = np.array([item.kind == "sketch" for item in items])
        self.graded = np.array([item.color_scale is not None for item in items])
        self.opaque = bool((self.colors[~self.curve, 3] >= 1).all())
        self.plane: tuple[Floats, float] | None = None
        self.outline = _sharp(np.empty((0, 2, 3)), np.empty(0, np.int64))

        numbers, counts = np.arange(len(items)), [len(part.mesh.triangles) for part in parts]
        self.mesh = joined([part.mesh for part in parts])
        self.normals = np.concatenate([part.normals for part in parts])
        self._facings = unit(self.mesh.area_vectors)
        self.owners = np.repeat(numbers, counts)
        self._edges = Lines(
            np.concatenate([part.segments for part in parts]),
            np.repeat(numbers, [len(part.segments) for part in parts]),
            np.concatenate([part.tangent for part in parts]),
        )
        before = np.cumsum([0, *counts[:-1]]) * 3
        self._folds = np.concatenate([part.folds + start for part, start in zip(parts, before, strict=True)])
        self.points = np.concatenate([self.mesh.vertices, self._edges.segments.reshape(-1, 3)])
        if not len(self.points):
            raise Fault("output-no-geometry", "there is nothing to draw")
        insets = np.where(self.colors[:, 3] < 1, _TRANSLUCENT_INSET, _OPAQUE_INSET) * self.solid * (len(items) > 1)
        insets *= np.linalg.norm(np.ptp(self.points, axis=0))
        shrunk = self.mesh.vertices + np.concatenate([part.inward * by for part, by in zip(parts, insets, strict=True)])
        self.rays = Scene(replace(self.mesh, vertices=shrunk)) if len(self.mesh.triangles) else None

    def cut(self, section: Section) -> Stage:
        """Its `points` are those of what is left, if anything is."""
        stage, normal = copy(self), direction(section.normal, "a section")
        stage.plane = normal, level = normal, float(normal @ section.point)
        stage.outline = self._outline(normal, level)
        ends = np.concatenate([stage.outline.segments, clipped(self._edges, normal, level).segments])
        left = np.concatenate([self.points[self.points @ normal <= level], ends.reshape(-1, 3)])
        stage.points = left if len(left) else self.points
        return stage

    def paled(self) -> Stage:
        """So that dashes show even on a dark part."""
        stage = copy(self)
        stage.colors = self.colors.copy()
        plain = ~(self.graded | self.curve)
        stage.colors[plain, :3] = 0.56 + 0.36 * self.colors[plain, :3]
        return stage

    def lines(self, forward: Floats) -> Lines:
        """Edges, curves, silhouettes as seen looking that way, and the outline of the section."""
        one, other = (self._facings @ forward > 1e-9)[self._folds.T // 3]
        sides = self._folds[one != other, 0]
        found = [
            self._edges,
            _sharp(self.mesh.vertices[side_ends(self.mesh.triangles, sides)], self.owners[sides // 3]),
        ]
        if self.plane:
            found = [clipped(lines, *self.plane) for lines in found] + [self.outline]
        return Lines(*map(np.concatenate, zip(*found, strict=True)))

    def _outline(self, normal: Floats, level: float) -> Lines:
        """Every piece runs the same way round the material."""
        heights = (self.mesh.vertices @ normal - level)[self.mesh.triangles]
        above = heights >= 0
        rows, start = np.nonzero(above != above[:, [1, 2, 0]])
        end = (start + 1) % 3
        a, b = (self.mesh.vertices[self.mesh.triangles[rows, corner]] for corner in (start, end))
        share = heights[rows, start] / (heights[rows, start] - heights[rows, end])
        segments = (a + (b - a) * share[:, None]).reshape(-1, 2, 3)
        backward = above[rows[::2], start[::2]]
        return _sharp(np.where(backward[:, None, None], segments[:, ::-1], segments), self.owners[rows[::2]])


def clipped(lines: Lines, normal: Floats, level: float) -> Lines:
    """The parts of the lines that lie at or below a plane."""
    heights = lines.segments @ normal - level
    rows = np.flatnonzero((heights <= 0).any(axis=1))
    segments, heights = lines.segments[rows], heights[rows]
    cut, end = np.nonzero(heights > 0)
    share = heights[cut, end] / (heights[cut, end] - heights[cut, 1 - end])
    segments[cut, end] += (segments[cut, 1 - end] - segments[cut, end]) * share[:, None]
    return Lines(segments, lines.owners[rows], lines.tangent[rows])


def _sharp(segments: Floats, owners: Ints) -> Lines:
    return Lines(segments, owners, np.zeros(len(owners), bool))


def _shapes(meshes: Sequence[Mesh], items: dict[int, Item]) -> list[_Shape]:
    """They are worked on as one mesh, since there may be thousands. `items` has the item of each whole body's mesh."""
    faces_before = np.cumsum([0, *(mesh.faces.max(initial=0) + 1 for mesh in meshes)])
    whole = joined([replace(mesh, faces=mesh.faces + at) for mesh, at in zip(meshes, faces_before, strict=False)])

    def are_one_face(one: int, other: int) -> bool:
        number = int(np.searchsorted(faces_before, one, "right")) - 1
        if number not in items or items[number].kind == "mesh":
            return False
        face_of = items[number].body.as_brep().topology.face_of
        return face_of[one - faces_before[number]] is face_of[other - faces_before[number]]

    shaded = shading(whole)
    edges, segments = edges_of(whole, shaded, are_one_face), whole.segments
    outward = np.zeros_like(whole.vertices)
    np.add.at(outward, shaded.source, shaded.normals)
    order = np.argsort(shaded.source, kind="stable")
    source, triangles = shaded.source[order], np.argsort(order)[shaded.triangles]
    vertices, normals, inward = whole.vertices[source], shaded.normals[order], -unit(outward)[source]
    folds = edges.folds[np.argsort(edges.folds[:, 0])]

    sizes = [
        (len(mesh.vertices), len(mesh.triangles), len(mesh.line_points) - len(mesh.line_starts) + 1) for mesh in meshes
    ]
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
    starts = np.c_[np.searchsorted(source, starts[:, 0]), starts[:, 1:], np.searchsorted(folds[:, 0], 3 * starts[:, 1])]
    shapes = []
    for number, mesh in enumerate(meshes):
        points, rows, lines, pairs = map(slice, starts[number], starts[number + 1])
        own = replace(EMPTY, vertices=vertices[points], triangles=triangles[rows] - points.start, faces=mesh.faces)
        drawn = ~edges.seam[lines]
        shapes.append(
            _Shape(
                own,
                normals[points],
                inward[points],
                segments[lines][drawn],
                edges.tangent[lines][drawn],
                folds[pairs] - 3 * rows.start,
            )
        )
    return shapes


def _moved(shape: _Shape, matrix: Floats) -> _Shape:
    turn = matrix[:3, :3].T
    return shape._replace(
        mesh=shape.mesh.moved(matrix),
        normals=shape.normals @ turn,
        inward=shape.inward @ turn,
        segments=shape.segments @ turn + matrix[:3, 3],
    )


def _colors(items: Sequence[Item]) -> Floats:
    families: dict[str, int] = {}

    def default(item: Item) -> tuple[float, ...]:
        if item.kind == "curve":
            return _CURVE_COLOR
        return _PALETTE[families.setdefault(item.part_name, len(families)) % len(_PALETTE)]

    return np.array([item.color or default(item) for item in items], float)

"""All that is to be drawn, as one set of arrays that any number of views can share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.instances import Placed, check_triangle_count, meshed
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item
from pacdsl.runtimes.formats.normals import shading
from pacdsl.runtimes.formats.picture.camera import direction
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import Mesh, joined, side_codes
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


class Section(NamedTuple):
    """Takes away what lies on the side that `normal` points to."""

    point: Vec
    normal: Vec


class Lines(NamedTuple):
    """`segments` is (count, 2, 3), and `owners` gives each one's item."""

    segments: Floats
    owners: Ints


class Stage:
    """`mesh` has one normal at each vertex, so its faces share no vertices. Any `given` stand for the items' own."""

    def __init__(
        self, items: Sequence[Item], section: Section | None, chord: float | None, given: Sequence[Mesh] = ()
    ) -> None:
        if given:
            meshes, placed = list(given), [Placed(item, index, np.eye(4)) for index, item in enumerate(items)]
        else:
            meshes, placed = meshed(items, chord)
        check_triangle_count(meshes, placed)
        shadings = [shading(mesh) for mesh in meshes]
        split = [
            replace(mesh, vertices=mesh.vertices[shaded.source], triangles=shaded.triangles)
            for mesh, shaded in zip(meshes, shadings, strict=True)
        ]
        parts = [split[one.mesh].moved(one.matrix) for one in placed]
        self.mesh = joined(parts)
        self.points = np.concatenate([self.mesh.vertices, self.mesh.line_points])
        if not len(self.points):
            raise Fault("output-no-geometry", "there is nothing to draw")
        self.normals = np.concatenate([shadings[one.mesh].normals @ one.matrix[:3, :3].T for one in placed])
        self.rays = Scene(self.mesh) if len(self.mesh.triangles) else None

        numbers = np.arange(len(items))
        self.owners = np.repeat(numbers, [len(part.triangles) for part in parts])
        self.colors = _colors(items)
        self.solid = np.array([item.closed for item in items])
        self.curve = np.array([item.kind == "curve" for item in items])
        self.sketch = np.array([item.kind == "sketch" for item in items])
        counts = [len(part.line_points) - len(part.line_starts) + 1 for part in parts]
        self._edges = Lines(self.mesh.segments, np.repeat(numbers, counts))

        folds = [_folds(mesh) for mesh in meshes]
        before = np.cumsum([0, *(len(part.triangles) for part in parts)]) * 3
        self._folds = np.concatenate([folds[one.mesh] + start for one, start in zip(placed, before, strict=False)])
        self.plane = None
        if section:
            normal = direction(section.normal, "a section")
            self.plane = (normal, float(normal @ section.point))

    def lines(self, forward: Floats) -> Lines:
        """Edges, curves, silhouettes as seen looking that way, and the outline of the section."""
        found = [self._edges]
        if self.rays:
            one, other = (self.rays.normals @ forward > 1e-9)[self._folds.T // 3]
            rows, columns = np.divmod(self._folds[one != other, 0], 3)
            ends = np.stack([self.mesh.triangles[rows, columns], self.mesh.triangles[rows, (columns + 1) % 3]], axis=1)
            found.append(Lines(self.mesh.vertices[ends], self.owners[rows]))
        if self.plane:
            found = [self._kept(lines, *self.plane) for lines in found] + [self._outline(*self.plane)]
        return Lines(*map(np.concatenate, zip(*found, strict=True)))

    def _kept(self, lines: Lines, normal: Floats, level: float) -> Lines:
        segments, rows = clipped(lines.segments, normal, level)
        return Lines(segments, lines.owners[rows])

    def _outline(self, normal: Floats, level: float) -> Lines:
        heights = (self.mesh.vertices @ normal - level)[self.mesh.triangles]
        above = heights >= 0
        rows, start = np.nonzero(above != above[:, [1, 2, 0]])
        end = (start + 1) % 3
        a, b = (self.mesh.vertices[self.mesh.triangles[rows, corner]] for corner in (start, end))
        share = heights[rows, start] / (heights[rows, start] - heights[rows, end])
        return Lines((a + (b - a) * share[:, None]).reshape(-1, 2, 3), self.owners[rows[::2]])


def clipped(segments: Floats, normal: Floats, level: float) -> tuple[Floats, Ints]:
    """The parts of the segments that lie at or below a plane, and the rows that they came from."""
    heights = segments @ normal - level
    rows = np.flatnonzero((heights <= 0).any(axis=1))
    segments, heights = segments[rows], heights[rows]
    cut, end = np.nonzero(heights > 0)
    share = heights[cut, end] / (heights[cut, end] - heights[cut, 1 - end])
    segments[cut, end] += (segments[cut, 1 - end] - segments[cut, end]) * share[:, None]
    return segments, rows


def _colors(items: Sequence[Item]) -> Floats:
    families: dict[str, int] = {}

    def default(item: Item) -> tuple[float, ...]:
        if item.kind == "curve":
            return _CURVE_COLOR
        return _PALETTE[families.setdefault(item.part_name, len(families)) % len(_PALETTE)]

    return np.array([item.color or default(item) for item in items], float)


def _folds(mesh: Mesh) -> Ints:
    """Pairs of triangles' sides (3 × triangle + side) that meet within a face, where silhouettes can run."""
    codes = side_codes(mesh.triangles).ravel()
    order = np.argsort(codes)
    paired = np.flatnonzero(codes[order[1:]] == codes[order[:-1]])
    pairs = np.stack([order[paired], order[paired + 1]], axis=1)
    kept: Ints = pairs[mesh.faces[pairs[:, 0] // 3] == mesh.faces[pairs[:, 1] // 3]]
    return kept

"""The directions from which a part is drawn, and what is drawn of it from one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import dist
from typing import Any, NamedTuple

import numpy as np
import shapely

from pacdsl.compiler import instructions, outlines
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.formats.picture.camera import axes_of
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import Linework, as_pairs
from pacdsl.runtimes.geometry.mesh import Mesh, joined
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.geometry.vectors import sine

# Each view's column and row about the front view, in third-angle projection.
PLACES = {"front": (0, 0), "top": (0, 1), "right": (1, 0), "bottom": (0, -1), "left": (-1, 0), "back": (2, 0)}
WORLD = np.eye(3)
_PIXELS, _DEEPEST = 120, 12


class View(NamedTuple):
    """The `axes` are rightward, upward and toward the eye. A section leaves out all that is nearer than `cut`.

    One that looks along none of the part's axes has no `name`.
    """

    name: str
    axes: tuple[Vec, Vec, Vec]
    cut: float | None = None

    @property
    def toward(self) -> Floats:
        return np.array(self.axes[2])

    @property
    def pictorial(self) -> bool:
        return self.name.startswith("iso")

    def flat(self, points: Any) -> Any:
        """Where points or directions fall in the view."""
        return np.asarray(points) @ (np.array(self.axes[0]) + 1j * np.array(self.axes[1]))

    def along(self, direction: Vec) -> bool:
        return sine(self.axes[2], direction) < SMOOTH

    def across(self, direction: Vec) -> bool:
        return abs(dot(self.axes[2], direction)) < SMOOTH

    def cuts_through(self, point: Any) -> bool:
        return self.cut is not None and abs(self.toward @ point - self.cut) < CLEARANCE


def view_from(name: str | Vec, frame: Floats = WORLD) -> View:
    """The rows of `frame` are what the drawing takes as X, Y and Z. A direction is in the world's own axes."""
    if not isinstance(name, str):
        named = (view for view in (view_from(place, frame) for place in PLACES) if view.toward @ name > 1 - SMOOTH**2)
        if view := next(named, None):
            return view
    right, down, away = axes_of(name if isinstance(name, str) else as_vec(frame @ name)) @ frame + 0.0
    return View(name if isinstance(name, str) else "", (as_vec(right), as_vec(0.0 - down), as_vec(0.0 - away)))


class Projection:
    """Parts as a view shows them, in their own mm. Those that are `whole` aren't cut by a section."""

    def __init__(self, source: Source, parts: Sequence[Node], view: View, whole: Sequence[bool] = ()) -> None:
        self.view = view
        self._source, self._parts = source, parts
        self._shown: dict[int, Node] = {}
        for number, part in enumerate(parts):
            low, high = source.body(part).reach(view.axes[2]) if view.cut is not None else (0.0, 0.0)
            if view.cut is None or high < view.cut + CLEARANCE:
                self._shown[number] = part
            elif low < view.cut - CLEARANCE:
                self._shown[number] = part if whole and whole[number] else self._behind(part, view.cut)
        self._meshes = {number: source.body(node).mesh() for number, node in self._shown.items()}

    def _behind(self, part: Node, level: float) -> Node:
        low, high = self._source.body(part).bounds
        size, middle, axes = round(2 * dist(low, high), 3), np.add(low, high) / 2, np.array(self.view.axes)
        start = middle + axes[2] * (level - axes[2] @ middle)
        block = instructions.extrude(instructions.region(outlines.rectangle(size, size)), size)
        matrix = tuple(map(tuple, np.column_stack([*axes, start]).tolist()))
        return instructions.cut(part, [instructions.transform(block, matrix)])

    def lines(self, hidden: bool) -> Linework:
        node = instructions.measure("hidden_lines", list(self._shown.values()), axes=self.view.axes, hidden=hidden)
        found: Linework = self._source.measure(node)
        return found

    @cached_property
    def bounds(self) -> tuple[complex, complex]:
        points = np.concatenate([self.view.flat(mesh.vertices) for mesh in self._meshes.values()])
        return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())

    @cached_property
    def cut_faces(self) -> dict[int, Any]:
        """For each part that is cut, the region to hatch. A face that was in the plane already isn't cut."""
        cut = (number for number, node in self._shown.items() if node is not self._parts[number])
        return {
            number: self._in_plane(self._meshes[number]) - self._in_plane(self._source.body(self._parts[number]).mesh())
            for number in cut
        }

    def _in_plane(self, mesh: Mesh) -> Any:
        toward = self.view.toward
        level = (np.abs(mesh.vertices @ toward - (self.view.cut or 0.0)) < CLEARANCE)[mesh.triangles].all(axis=1)
        corners = self.view.flat(mesh.vertices)[mesh.triangles[level & (mesh.area_vectors @ toward > 0)]]
        return shapely.union_all(shapely.polygons(as_pairs(corners))) if len(corners) else shapely.Polygon()

    @cached_property
    def raster(self) -> tuple[Flat, Ints]:
        """A grid of points over the view, and the number of the part that is seen at each, or -1."""
        low, high = self.bounds
        shares = (np.arange(count := _PIXELS * (1 if len(self._parts) == 1 else 3)) + 0.5) / count
        points = low + (high - low).real * shares[:, None] + 1j * (high - low).imag * shares
        owned = [replace(mesh, faces=np.full(len(mesh.faces), number)) for number, mesh in self._meshes.items()]
        scene, axes = Scene(joined(owned)), np.array(self.view.axes)
        nearest = (scene.mesh.vertices @ axes[2]).max() + abs(high - low) / 100
        starts = as_pairs(points.ravel()) @ axes[:2] + nearest * axes[2]
        triangles, _ = scene.first(starts, np.broadcast_to(-axes[2], starts.shape), np.full(len(starts), np.inf))
        return points, np.where(triangles < 0, -1, scene.mesh.faces[triangles]).reshape(points.shape)

    @cached_property
    def depths(self) -> Ints:
        """How many steps each point of the raster is from the edge of its part, up to a few."""
        owners = self.raster[1]
        depths, inside = np.zeros_like(owners), owners >= 0
        for _ in range(_DEEPEST):
            depths += inside
            padded = np.pad(np.where(inside, owners, -1), 1, constant_values=-1)
            for beside in padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]:
                inside = inside & (beside == owners)
        return depths

    @cached_property
    def exposures(self) -> Ints:
        """For each part, the greatest of its `depths`: 0 if it is out of sight."""
        found = np.zeros(len(self._parts) + 1, np.int64)
        np.maximum.at(found, self.raster[1].ravel(), self.depths.ravel())
        return found[:-1]

    @cached_property
    def _material(self) -> Any:
        return np.pad(self.raster[1] >= 0, 1)

    def covers(self, points: Flat) -> Any:
        """Whether there is material at each point."""
        (low, high), owners = self.bounds, self.raster[1]
        cells = np.floor(as_pairs(points - low) / as_pairs(high - low) * len(owners)).astype(int) + 1
        return self._material[tuple(np.moveaxis(np.clip(cells, 0, len(owners) + 1), -1, 0))]

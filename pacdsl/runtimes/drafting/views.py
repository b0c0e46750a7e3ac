"""The directions from which a part is drawn, and what is drawn of it from one."""

from __future__ import annotations

from collections.abc import Sequence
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
from pacdsl.runtimes.drafting.subject import Subject
from pacdsl.runtimes.formats.picture.camera import axes_of
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import Linework, as_pairs
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.vectors import sine

# Each view's column and row about the front view, in third-angle projection.
PLACES = {"front": (0, 0), "top": (0, 1), "right": (1, 0), "bottom": (0, -1), "left": (-1, 0), "back": (2, 0)}
WORLD = np.eye(3)
# Along the longer side of the raster of a part, and of an assembly.
_PIXELS, _ASSEMBLY_PIXELS = 160, 360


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
    """Parts as a view shows them, in their own mm. Those that are `whole` aren't cut by a section.

    `shown` is what a section leaves of the `subject`, and `numbers` says which of the subject's parts those are.
    """

    def __init__(self, subject: Subject, view: View, whole: Sequence[bool] = ()) -> None:
        self.subject, self.view = subject, view
        left = dict(enumerate(subject.parts))
        if view.cut is not None:
            for number, body in enumerate(subject.bodies):
                low, high = body.reach(view.axes[2])
                if low > view.cut - CLEARANCE:
                    del left[number]
                elif high > view.cut + CLEARANCE and not (whole and whole[number]):
                    left[number] = self._behind(number, view.cut)
        self.numbers = list(left)
        self.shown = subject if view.cut is None else Subject(subject.source, list(left.values()))

    def _behind(self, number: int, level: float) -> Node:
        low, high = self.subject.bodies[number].bounds
        size, middle, axes = round(2 * dist(low, high), 3), np.add(low, high) / 2, np.array(self.view.axes)
        start = middle + axes[2] * (level - axes[2] @ middle)
        block = instructions.extrude(instructions.region(outlines.rectangle(size, size)), size)
        matrix = tuple(map(tuple, np.column_stack([*axes, start]).tolist()))
        return instructions.cut(self.subject.parts[number], [instructions.transform(block, matrix)])

    def lines(self, hidden: bool) -> Linework:
        node = instructions.measure("hidden_lines", self.shown.parts, axes=self.view.axes, hidden=hidden)
        found: Linework = self.subject.source.measure(node)
        return found

    @cached_property
    def bounds(self) -> tuple[complex, complex]:
        points = self.view.flat(self.shown.mesh.vertices)
        return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())

    @cached_property
    def cut_faces(self) -> list[Any]:
        """The region to hatch in each part that is cut. A face that was in the plane already isn't cut."""
        regions = (
            self._in_plane(mesh) - self._in_plane(self.subject.meshes[number])
            for number, part, mesh in zip(self.numbers, self.shown.parts, self.shown.meshes, strict=True)
            if part is not self.subject.parts[number]
        )
        return [region for region in regions if not region.is_empty]

    def _in_plane(self, mesh: Mesh) -> Any:
        toward = self.view.toward
        level = (np.abs(mesh.vertices @ toward - (self.view.cut or 0.0)) < CLEARANCE)[mesh.triangles].all(axis=1)
        corners = self.view.flat(mesh.vertices)[mesh.triangles[level & (mesh.area_vectors @ toward > 0)]]
        return shapely.union_all(shapely.polygons(as_pairs(corners))) if len(corners) else shapely.Polygon()

    @cached_property
    def raster(self) -> tuple[Flat, Ints]:
        """A grid of points over the view, and which of the `shown` parts is seen at each, or -1."""
        (low, high), axes = self.bounds, np.array(self.view.axes)
        sides = as_pairs(high - low)
        counts = np.ceil(sides / sides.max() * (_ASSEMBLY_PIXELS if self.subject.parts[1:] else _PIXELS))
        across, up = (side * (np.arange(count) + 0.5) / count for side, count in zip(sides, counts, strict=True))
        points = low + across[:, None] + 1j * up
        return points, self.shown.first_met(as_pairs(points.ravel()) @ axes[:2], axes[2]).reshape(points.shape)

    @cached_property
    def _material(self) -> Any:
        return np.pad(self.raster[1] >= 0, 1)

    def covers(self, points: Flat) -> Any:
        """Whether there is material at each point."""
        (low, high), counts = self.bounds, np.array(self.raster[1].shape)
        cells = np.floor(as_pairs(points - low) / as_pairs(high - low) * counts).astype(int) + 1
        return self._material[tuple(np.moveaxis(np.clip(cells, 0, counts + 1), -1, 0))]

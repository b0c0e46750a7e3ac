"""The solids that a view shows, as triangles to cast rays at."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pacdsl.compiler.graph import Node
from pacdsl.runtimes.drafting.source import Source
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import joined
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.kernel.body import chords_together


class Subject:
    """All the views of a drawing share one, and each section has its own for what is left behind its plane."""

    def __init__(self, source: Source, parts: Sequence[Node]) -> None:
        self.source, self.parts = source, parts
        self.bodies = [source.body(part) for part in parts]
        chords = chords_together(self.bodies)
        self.meshes = [body.mesh(chord) for body, chord in zip(self.bodies, chords, strict=True)]
        self.mesh = joined(self.meshes)
        # The triangles of part n run from `starts[n]` up to `starts[n + 1]`.
        self.starts = np.cumsum([0, *(len(mesh.triangles) for mesh in self.meshes)])

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.mesh)

    def first_met(self, places: Floats, toward: Floats) -> Ints:
        """The part that is in front on the line of sight through each place, or -1. `toward` points at the eye."""
        nearest = (self.mesh.vertices @ toward).max() + 1000 * self.scene.grain
        starts = places + np.outer(nearest - places @ toward, toward)
        triangles, _ = self.scene.first(starts, np.broadcast_to(-toward, starts.shape), np.full(len(starts), np.inf))
        return np.searchsorted(self.starts, triangles, side="right") - 1

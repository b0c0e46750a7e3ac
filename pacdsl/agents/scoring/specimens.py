"""One side of a comparison, whether it came as exact solids or as triangles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from manifold3d import Manifold, OpType

from pacdsl.agents.scoring.likeness import Figures
from pacdsl.runtimes.analysis.interference import manifold_of
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh, joined
from pacdsl.runtimes.geometry.mesh_topology import mesh_of, piece_numbers, turned
from pacdsl.runtimes.kernel.body import BrepBody, default_chord
from pacdsl.runtimes.report.properties import figures

# Against a mesh from elsewhere, a solid is meshed this much finer than for export. That costs the IoU about 0.001.
_FINER = 4


class Specimen(NamedTuple):
    """`solid` is a Manifold of the space that it fills, or None if its mesh isn't closed. A mesh has no `bodies`."""

    figures: Figures
    mesh: Mesh
    solid: Any
    bodies: Sequence[BrepBody] = ()

    @property
    def middle(self) -> Floats:
        """Of its bounding box."""
        return np.asarray(np.array([self.figures["min"], self.figures["max"]]).mean(axis=0))


def of_bodies(bodies: Sequence[BrepBody], *, fine: bool) -> Specimen:
    mesh = joined([body.mesh(default_chord(body) / _FINER if fine else None) for body in bodies])
    return Specimen(figures_of(bodies), mesh, _filled(mesh)[0], bodies)


def figures_of(bodies: Sequence[BrepBody]) -> Figures:
    found = figures(bodies)
    return Figures(
        volume=found["volume"], area=found["area"], solids=found["solids"], min=found["min"], max=found["max"]
    )


def of_mesh(mesh: Mesh) -> Specimen:
    if mesh.volume < 0:
        mesh = turned(mesh)
    solid, pieces = _filled(mesh)
    found = Figures(
        volume=None if solid is None else mesh.volume,
        area=float(np.linalg.norm(mesh.area_vectors, axis=1).sum()),
        solids=None if solid is None else pieces,
        min=mesh.vertices.min(axis=0).tolist(),
        max=mesh.vertices.max(axis=0).tolist(),
        mesh=True,
    )
    return Specimen(found, mesh, solid)


def _filled(mesh: Mesh) -> tuple[Any, int]:
    """The union of its pieces, and their number. A skin that faces inward is a cavity in a larger one."""
    solid, pieces = Manifold(), 0
    for skin in sorted(_skins(mesh), key=lambda skin: -abs(skin.volume)):
        outer = skin.volume > 0
        enclosed = manifold_of(skin if outer else turned(skin))
        if enclosed.is_empty():
            return None, 0
        solid = Manifold.batch_boolean([solid, enclosed], OpType.Add if outer else OpType.Subtract)
        pieces += outer
    return None if solid.is_empty() else solid, pieces


def _skins(mesh: Mesh) -> Iterator[Mesh]:
    labels = piece_numbers(mesh)
    order = np.argsort(labels, kind="stable")
    for triangles in np.split(mesh.triangles[order], np.flatnonzero(np.diff(labels[order])) + 1):
        yield mesh_of(mesh.vertices, triangles)

"""Whether surfaces part a solid, by a mesh boolean that shares no code with the kernel's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.analysis.interference import manifold_of
from pacdsl.runtimes.geometry.arrays import as_vec, unit
from pacdsl.runtimes.geometry.mesh import EMPTY, Mesh
from pacdsl.runtimes.kernel.body import BrepBody, default_chord


def parted_at(pieces: Sequence[BrepBody], surfaces: Sequence[BrepBody]) -> Vec | None:
    """The middle of a part that the surfaces cut off from a piece, if that is thicker than the meshes' error."""
    blades = [manifold_of(_blade(surface.mesh(), default_chord(surface) / 100)) for surface in surfaces]
    for piece in pieces:
        chord, left = max(map(default_chord, (piece, *surfaces))), manifold_of(piece.mesh())
        for blade in blades:
            left = left if blade.is_empty() else left - blade
        parts = [part for part in left.decompose() if part.volume() > 2 * chord * part.surface_area()]
        if len(parts) > 1:
            return as_vec(np.reshape(min(parts, key=lambda part: part.volume()).bounding_box(), (2, 3)).mean(axis=0))
    return None


def _blade(sheet: Mesh, thickness: float) -> Mesh:
    """The sheet as a thin closed mesh."""
    normals, count = np.zeros_like(sheet.vertices), len(sheet.vertices)
    np.add.at(normals, sheet.triangles, sheet.area_vectors[:, None])
    step = unit(normals) * thickness / 2
    starts, ends = sheet.triangles.ravel(), np.roll(sheet.triangles, -1, axis=1).ravel()
    free = ~np.isin(starts * count + ends, ends * count + starts)
    one, other = starts[free], ends[free]
    rim = np.column_stack([other, one, one + count]), np.column_stack([other, one + count, other + count])
    return replace(
        EMPTY,
        vertices=np.vstack([sheet.vertices + step, sheet.vertices - step]),
        triangles=np.vstack([sheet.triangles, sheet.triangles[:, ::-1] + count, *rim]),
    )

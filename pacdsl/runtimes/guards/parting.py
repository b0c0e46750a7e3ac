"""Whether surfaces part a solid or a surface, by a mesh boolean that shares no code with the kernel's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.analysis.interference import manifold_of
from pacdsl.runtimes.geometry.arrays import as_vec, unit
from pacdsl.runtimes.geometry.mesh import EMPTY, Mesh
from pacdsl.runtimes.kernel.body import BrepBody, default_chord


def parted_at(pieces: Sequence[BrepBody], surfaces: Sequence[BrepBody]) -> Vec | None:
    """The middle of a part that the surfaces cut off from a piece, if that is larger than the meshes' error."""
    for piece in pieces if surfaces else ():
        chord = max(map(default_chord, (piece, *surfaces)))
        if piece.kind == "solid":
            parts = _parts(piece.mesh(), surfaces, 0.0)
            parts = [part for part in parts if part.volume() > 2 * chord * part.surface_area()]
        else:
            # The meshes of surfaces that only touch may cross, but not when one is moved away from the other.
            sheet = _blade(piece.mesh(), chord / 100)
            parts = min((_parts(sheet, surfaces, shift * chord) for shift in (-2, 2)), key=len)
        if len(parts) > 1:
            return as_vec(np.reshape(min(parts, key=lambda part: part.volume()).bounding_box(), (2, 3)).mean(axis=0))
    return None


def _parts(closed: Mesh, surfaces: Sequence[BrepBody], shift: float) -> list[Manifold]:
    left = manifold_of(closed)
    for surface in surfaces:
        blade = manifold_of(_blade(surface.mesh(), default_chord(surface) / 100, shift))
        left = left if blade.is_empty() else left - blade
    return list(left.decompose())


def _blade(sheet: Mesh, thickness: float, shift: float = 0.0) -> Mesh:
    """The sheet as a thin closed mesh, moved that far along its normals."""
    normals, count = np.zeros_like(sheet.vertices), len(sheet.vertices)
    np.add.at(normals, sheet.triangles, sheet.area_vectors[:, None])
    starts, ends = sheet.triangles.ravel(), np.roll(sheet.triangles, -1, axis=1).ravel()
    free = ~np.isin(starts * count + ends, ends * count + starts)
    one, other = starts[free], ends[free]
    rim = np.column_stack([other, one, one + count]), np.column_stack([other, one + count, other + count])
    return replace(
        EMPTY,
        vertices=np.vstack([sheet.vertices + unit(normals) * (shift + side * thickness / 2) for side in (1, -1)]),
        triangles=np.vstack([sheet.triangles, sheet.triangles[:, ::-1] + count, *rim]),
    )

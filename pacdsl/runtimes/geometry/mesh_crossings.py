"""Where a closed mesh passes through itself."""

from __future__ import annotations

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.mesh_topology import ends_of, paired_sides
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.geometry.triangle_tree import nearest_in

# How often a ray goes on after grazing a neighbour of its own side.
_MOST_GRAZES = 8


def self_crossing(mesh: Mesh) -> Floats | None:
    """A point where a side pierces a triangle by more than a millionth of the mesh's size.

    A ray runs along each side, just inside the material, so pieces that only touch aren't hit. Rays have single
    precision, so each hit is then tested exactly.
    """
    scene = Scene(mesh)
    one, other = paired_sides(mesh)
    starts, ends = mesh.vertices[ends_of(mesh, one).T]
    lengths = norms(ends - starts)
    ways = unit(ends - starts)
    inside = starts - scene.grain * unit(scene.normals[one // 3] + scene.normals[other // 3])
    gone = np.maximum(lengths * 1e-4, 2 * scene.grain)
    for _ in range(_MOST_GRAZES):
        triangles, distances = scene.first(inside + ways * gone[:, None], ways, lengths * (1 - 1e-4) - gone)
        if not len(hit := np.flatnonzero(triangles >= 0)):
            break
        gone = (gone + distances + 2 * scene.grain)[hit]
        starts, ends, ways, inside, lengths = starts[hit], ends[hit], ways[hit], inside[hit], lengths[hit]
        corners, normals = mesh.vertices[mesh.triangles[triangles[hit]]], scene.normals[triangles[hit]]
        before, after = (np.einsum("ij,ij->i", end - corners[:, 0], normals) for end in (starts, ends))
        through = (before * after < 0) & (np.minimum(abs(before), abs(after)) > scene.grain)
        points = starts[through] + (ends - starts)[through] * (before[through] / (before - after)[through])[:, None]
        pierced = points[norms(nearest_in(corners[through], points) - points) < scene.grain / 100]
        if len(pierced):
            return np.asarray(pierced[0])
    return None

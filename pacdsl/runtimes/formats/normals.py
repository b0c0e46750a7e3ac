"""Normals for shading: smooth over a face and across a tangent join, and sharp elsewhere."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.mesh import ANGLE, Mesh

_CREASE = math.cos(math.radians(40))
_TANGENT = math.cos(ANGLE)


class Shading(NamedTuple):
    """The mesh's triangles over new vertices, each of which is `mesh.vertices[source]` with one normal."""

    source: Ints
    normals: Floats
    triangles: Ints


def shading(mesh: Mesh) -> Shading:
    areas = mesh.area_vectors
    facing, face_count = unit(areas), int(mesh.faces.max(initial=0)) + 1
    keys, triangles = np.unique(mesh.triangles * face_count + mesh.faces[:, None], return_inverse=True)
    source, faces = np.divmod(keys, face_count)
    corners = mesh.vertices[mesh.triangles]
    sides = unit(corners[:, [1, 2, 0]] - corners)
    angles = np.arccos(np.clip(-np.einsum("tcx,tcx->tc", sides, sides[:, [2, 0, 1]]), -1, 1))
    normals = unit(_totals(triangles.ravel(), (angles[..., None] * facing[:, None]).reshape(-1, 3), len(keys)))

    face_areas = _totals(mesh.faces, areas, face_count)
    flat = np.linalg.norm(face_areas, axis=1) >= np.bincount(mesh.faces, np.linalg.norm(areas, axis=1), 1) * (1 - 1e-9)
    normals = np.where(flat[faces, None], unit(face_areas)[faces], _blended(source, normals, flat[faces]))

    # At an apex or a crease within one face, a corner gets a vertex of its own.
    rows, columns = np.nonzero(np.einsum("tcx,tx->tc", normals[triangles], facing) < _CREASE)
    source = np.concatenate([source, mesh.triangles[rows, columns]])
    triangles[rows, columns] = len(normals) + np.arange(len(rows))
    normals = np.concatenate([normals, facing[rows]])
    normals[~normals.any(axis=1)] = (0, 0, 1)
    return Shading(source, normals, triangles)


def _totals(groups: Ints, vectors: Floats, count: int) -> Floats:
    return np.stack([np.bincount(groups, column, count) for column in vectors.T], axis=1).astype(np.float64)


def _blended(source: Ints, normals: Floats, flat: np.ndarray) -> Floats:
    """A curved face's triangles lean inward at its border. A tangent neighbour corrects that; a flat one is exact."""
    weighted = normals * np.where(flat, 1e3, 1.0)[:, None]
    totals = weighted.copy()
    for step in (1, 2, 3):
        aligned = np.einsum("ix,ix->i", normals[step:], normals[:-step]) > _TANGENT
        first = np.flatnonzero((source[step:] == source[:-step]) & aligned)
        totals[first] += weighted[first + step]
        totals[first + step] += weighted[first]
    return unit(totals)

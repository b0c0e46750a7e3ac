"""Where a closed mesh passes through itself, and where a polyline passes through a mesh."""

from __future__ import annotations

import numpy as np

from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.mesh_topology import ends_of, paired_sides
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.geometry.samples import points_along, travelled
from pacdsl.runtimes.geometry.triangle_tree import TriangleTree, nearest_in

# How often a ray goes on after grazing a neighbour of its own side.
_MOST_GRAZES = 8


def self_crossing(mesh: Mesh) -> Floats | None:
    """A point where a side pierces a triangle by more than a millionth of the mesh's size.

    A ray runs along each side, just inside the material, so pieces that only touch aren't hit. Rays have single
    precision, so each hit is then tested exactly.
    """
    if _is_star_shaped(mesh):
        return None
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


def _is_star_shaped(mesh: Mesh) -> bool:
    """Whether, from its middle, every triangle is seen from behind and they fill the view just once.

    Each ray from there then meets the mesh once, so it can't cross itself. This takes a tenth of the time of a search.
    """
    rows = np.ascontiguousarray(mesh.vertices.T)
    rows = rows - rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.sqrt((rows * rows).sum(axis=0)), 1e-300)
    a, b, c = (rows.take(corner, axis=1) for corner in mesh.triangles.T)
    volumes = (a * (b[[1, 2, 0]] * c[[2, 0, 1]] - b[[2, 0, 1]] * c[[1, 2, 0]])).sum(axis=0)
    if volumes.min(initial=np.inf) <= 0:
        return False
    # Half of each triangle's solid angle, by the formula of Van Oosterom and Strackee.
    return bool(np.arctan2(volumes, 1 + (a * b + b * c + c * a).sum(axis=0)).sum() < 3 * np.pi)


def meeting_points(tree: TriangleTree, polyline: Floats) -> Floats:
    """Where the polyline meets the triangles. Of a stretch that lies on them, only the ends count."""
    starts, ends = polyline[:-1], polyline[1:]
    legs, found = tree.meeting(np.minimum(starts, ends) - CLEARANCE, np.maximum(starts, ends) + CLEARANCE)
    corners = tree.corners[found]
    sides = corners[:, [1, 2, 0]] - corners
    normals = unit(np.cross(sides[:, 0], sides[:, 1]))[:, None]
    # A triangle is a thin prism between five planes, and each leg is clipped to it.
    inward = np.concatenate([unit(np.cross(normals, sides)), normals, -normals], axis=1)
    before, after = (
        np.einsum("ijk,ijk->ij", inward, end[legs, None] - corners[:, [0, 1, 2, 0, 0]]) + 10 * TOUCHING
        for end in (starts, ends)
    )
    shares = before / np.where(before == after, 1.0, before - after)
    enters, leaves = np.where(before < 0, shares, 0).max(axis=1), np.where(after < 0, shares, 1).min(axis=1)
    met = (enters <= leaves) & ((before >= 0) | (after >= 0)).all(axis=1) & normals.any(axis=(1, 2))
    marks = travelled(polyline)
    spans = marks[legs, None] + np.column_stack([enters, leaves]) * np.diff(marks)[legs, None]
    return _ends_of_stretches(polyline, spans[met].tolist(), float(marks[-1]))


def _ends_of_stretches(polyline: Floats, spans: list[list[float]], length: float) -> Floats:
    """Spans are distances along the polyline. Those that touch are one stretch, and a very short one is a point."""
    stretches: list[list[float]] = []
    for start, end in sorted(spans):
        if stretches and start <= stretches[-1][1] + CLEARANCE:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([start, end])
    closed = norms(polyline[0] - polyline[-1]) < CLEARANCE
    if closed and stretches and stretches[0][0] + length - stretches[-1][1] < CLEARANCE:
        if len(stretches) == 1:
            message = "this curve lies on the mesh all the way round, so they have no points of crossing"
            raise Fault("no-ends", message, "`move` one off the other")
        stretches[0][0] = stretches.pop()[0] - length
    places = [ends if ends[1] - ends[0] > 10 * CLEARANCE else [max(sum(ends) / 2, 0.0)] for ends in stretches]
    return points_along(polyline, np.array([place + length * (place < 0) for some in places for place in some]))

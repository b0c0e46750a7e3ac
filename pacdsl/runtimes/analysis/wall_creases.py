"""Where a wall may be thinnest at an edge or a point, and not between two faces: rays from the creases of a mesh.

A notch is an inside edge, such as the root of a V-groove, or a pit, such as a drill point. A bevel is a face that
slopes down to an obtuse outside edge, such as a countersink. The wall there is the width of the next face.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import cos, radians, sin
from typing import Literal, NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec, unit
from pacdsl.runtimes.geometry.mesh_topology import paired_sides
from pacdsl.runtimes.geometry.rays import Scene, evenly

CreaseKind = Literal["groove", "pit", "bevel"]

# Facets of one smooth surface turn by up to 15deg. Where faces turn by less, they are opposed to what lies under them.
_SHARP = cos(radians(17))
_OBTUSE = cos(radians(88))
_RAYS_ALONG_EDGES = 20_000
_LEAST_RAYS_A_SIDE, _RAYS_A_CORNER = 4, 12
# A ray across a bevel's land dips by up to this, since the land may be curved.
_DIP = radians(20)
# By kind: how far from square a ray may meet the far face, and how nearly opposed faces are left to the other search.
_SLANT = {"groove": cos(radians(75)), "pit": cos(radians(75)), "bevel": cos(radians(70))}
_OPPOSED = {"groove": cos(radians(20)), "pit": cos(radians(3)), "bevel": cos(radians(20))}


class Ray(NamedTuple):
    """The shortest from a crease between two B-rep `faces` to the `target`. Of a bevel's, the first is the bevel.

    `normals` are the outward ones of that first face and of the target.
    """

    length: float
    kind: CreaseKind
    faces: tuple[int, int]
    target: int
    start: Vec
    way: Vec
    normals: tuple[Vec, Vec]


class _Fan(NamedTuple):
    """Rays, each with the two triangles that it starts between. `sources` tell the creases apart."""

    kind: CreaseKind
    starts: Floats
    ways: Floats
    triangles: Ints
    sources: Ints


def crease_rays(scene: Scene, limit: float) -> list[Ray]:
    """Those shorter than `limit`, shortest first."""
    fans = [*_edge_fans(scene), _pit_fan(scene)]
    return sorted(ray for fan in fans if len(fan.starts) for ray in _shortest(scene, fan, limit))


def shortest_each(rays: Ints, keys: Ints, distances: Floats) -> list[int]:
    """Of the rays that share a key, the shortest."""
    rays = rays[np.argsort(distances[rays])]
    return list(rays[np.unique(keys[rays], return_index=True)[1]].tolist())


def _edge_fans(scene: Scene) -> Iterator[_Fan]:
    mesh, normals = scene.mesh, scene.normals
    pairs_of_sides = paired_sides(mesh)
    # Each side is here twice, once from each of its triangles.
    mine, theirs = np.concatenate(pairs_of_sides), np.concatenate(pairs_of_sides[::-1])
    turns = np.vecdot(normals[mine // 3], normals[theirs // 3])
    sharp = (turns < _SHARP) & (mesh.faces[mine // 3] != mesh.faces[theirs // 3])
    mine, theirs, turns = mine[sharp], theirs[sharp], turns[sharp]
    tails, heads = (mesh.vertices[mesh.triangles[mine // 3, (mine + step) % 3]] for step in (0, 1))
    own, other = normals[mine // 3], normals[theirs // 3]
    across = unit(np.cross(heads - tails, other))
    inside = np.vecdot(across, own) > 0
    lengths = np.linalg.norm(heads - tails, axis=1)
    chosen: dict[CreaseKind, Ints] = {
        "groove": np.flatnonzero(inside & (mine < theirs)),
        "bevel": np.flatnonzero(~inside & (turns > _OBTUSE)),
    }
    for kind, sides in chosen.items():
        shares = lengths[sides] / (lengths[sides].sum() or 1.0)
        counts = _LEAST_RAYS_A_SIDE + (shares * _RAYS_ALONG_EDGES).astype(np.int64)
        at = np.repeat(sides, counts)
        along, around = np.split(evenly(len(at), 2), 2, axis=1)
        inward = -unit(own[at] + other[at])
        if kind == "groove":
            # In two halves, since the normals of a narrow groove nearly cancel.
            share = 2 * around - 1
            ways = inward * (1 - np.abs(share)) - np.where(share > 0, own[at], other[at]) * np.abs(share)
        else:
            dips = _DIP * np.maximum(2 * around - 1, 0)
            ways = across[at] * np.cos(dips) - other[at] * np.sin(dips)
        starts = tails[at] + (0.01 + 0.98 * along) * (heads[at] - tails[at]) + 4 * scene.grain * inward
        triangles = np.column_stack([mine[at], theirs[at]]) // 3
        pairs = mesh.faces[triangles]
        yield _Fan(kind, starts, unit(ways), triangles, pairs[:, 0] * (mesh.faces.max() + 1) + pairs[:, 1])


def _pit_fan(scene: Scene) -> _Fan:
    """Rays from the vertices from which the surface rises all around, and steeply somewhere."""
    mesh = scene.mesh
    corners = mesh.triangles.ravel()
    ahead, behind = (
        unit(mesh.vertices[np.roll(mesh.triangles, step, axis=1).ravel()] - mesh.vertices[corners]) for step in (-1, 1)
    )
    normals = np.repeat(scene.normals, 3, axis=0)
    weighted = normals * np.arccos(np.clip(np.vecdot(ahead, behind), -1, 1))[:, None]
    outward = unit(np.column_stack([np.bincount(corners, part) for part in weighted.T]))[corners]
    rising = np.bincount(corners, np.vecdot(ahead, outward) < sin(radians(1))) == 0
    pointed = np.bincount(corners, np.vecdot(normals, outward) < _SHARP) > 0
    at = np.repeat(np.flatnonzero((rising & pointed)[corners]), _RAYS_A_CORNER)
    spread = evenly(len(at), 4)
    ways = -outward[at] * (1 - spread[:, :1]) - (normals[at] + 0.5 * (spread[:, 1:] - 0.5)) * spread[:, :1]
    ways[::_RAYS_A_CORNER] = -outward[at[::_RAYS_A_CORNER]]
    starts = mesh.vertices[corners[at]] - 4 * scene.grain * outward[at]
    return _Fan("pit", starts, unit(ways), np.column_stack([at, at]) // 3, corners[at])


def _shortest(scene: Scene, fan: _Fan, limit: float) -> Iterator[Ray]:
    mesh, hits = scene.mesh, scene.cast(fan.starts, fan.ways)
    far, faces, targets = scene.normals[hits.triangles], mesh.faces[fan.triangles], mesh.faces[hits.triangles]
    own, other = scene.normals[fan.triangles.T]
    keys = fan.sources * (mesh.faces.max() + 1) + targets
    useful = hits.leaving & (hits.distances < limit) & (np.vecdot(fan.ways, far) > _SLANT[fan.kind])
    if fan.kind != "pit":
        useful &= (targets != faces[:, 0]) & (targets != faces[:, 1])
    opposed = np.minimum(np.vecdot(own, far), np.vecdot(other, far)) < -_OPPOSED[fan.kind]
    if fan.kind == "pit":
        # That search can't be relied on at the tip of a single face, which has no normal there.
        corners, around = mesh.triangles.ravel(), np.repeat(mesh.faces, 3)
        some = np.zeros(len(mesh.vertices), np.int64)
        some[corners] = around
        opposed &= np.bincount(corners, around != some[corners])[fan.sources] > 0
    for ray in shortest_each(np.flatnonzero(useful), keys, hits.distances):
        if not opposed[ray]:
            one, two = faces[ray].tolist()
            start = mesh.vertices[fan.sources[ray]] if fan.kind == "pit" else fan.starts[ray]
            yield Ray(
                float(hits.distances[ray]),
                fan.kind,
                (one, two),
                int(targets[ray]),
                as_vec(start),
                as_vec(fan.ways[ray]),
                (as_vec(own[ray]), as_vec(far[ray])),
            )

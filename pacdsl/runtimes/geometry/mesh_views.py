"""Hidden lines by casting rays at a mesh. The time grows in step with the mesh, whatever its surfaces are."""

from __future__ import annotations

import numpy as np
import shapely
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms, unit
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.linework import as_pairs
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.geometry.rays import Scene

SEAM, TANGENT, SHARP = 0, 1, 2
# Each line is tested at steps of this share of the view, and a change is then found by halving the step.
_STEP, _HALVINGS = 1 / 300, 6
_EDGE_ON = 1e-4


def traced_lines(
    mesh: Mesh,
    joints: dict[tuple[int, int], int],
    cylinders: dict[int, Analytic],
    axes: Floats,
    chord: float,
    hidden: bool,
) -> dict[str, list[Flat]]:
    """The points of each curve, by kind. `joints` says how each pair of faces meets, the lower number first.

    `cylinders` has the true surface of each face that is one. The rows of `axes` are rightward, upward and toward
    the eye.
    """
    codes = side_codes(mesh.triangles).ravel()
    order = np.argsort(codes, kind="stable")
    paired = np.flatnonzero(codes[order[:-1]] == codes[order[1:]])
    owners = np.stack([order[paired], order[paired + 1]], axis=1) // 3
    facing = (unit(mesh.area_vectors) @ axes[2] > _EDGE_ON)[owners]
    faces = np.sort(mesh.faces[owners], axis=1)
    keep = (faces[:, 0] != faces[:, 1]) | (facing[:, 0] != facing[:, 1])
    pairs, pair_of = np.unique(faces[keep], axis=0, return_inverse=True)
    joint = np.array([joints.get((one, other), SEAM) for one, other in pairs.tolist()])[pair_of]
    joint[facing[keep, 0] != facing[keep, 1]] = SHARP
    sides = codes[order[paired]][keep][joint != SEAM]
    starts, ends = mesh.vertices[sides >> 32], mesh.vertices[sides & 0xFFFFFFFF]
    pair_of, joint = pair_of[joint != SEAM], joint[joint != SEAM]
    flat = axes[0] + 1j * axes[1]
    shown = np.abs((ends - starts) @ flat) > chord / 100
    starts, ends, pair_of, joint = starts[shown], ends[shown], pair_of[shown], joint[shown]
    side, shares, visible = _pieces(Scene(mesh), starts, ends, axes, chord)
    pieces = (starts[side] @ flat)[:, None] * (1 - shares) + (ends[side] @ flat)[:, None] * shares
    sharp = joint[side] == SHARP
    chosen = {"outline": visible & sharp, "tangent": visible & ~sharp, "hidden": ~visible & sharp & hidden}
    traced: dict[str, list[Flat]] = {kind: [] for kind in chosen}
    for kind, mask in chosen.items():
        for pair, points in _chained(pieces[mask], pair_of[side][mask]):
            one, other = pairs[pair]
            traced[kind].append(_on_side(points, cylinders[one], flat) if one == other and one in cylinders else points)
    return traced


def _on_side(points: Flat, cylinder: Analytic, flat: Flat) -> Flat:
    """A cylinder's outline, moved from that of its triangles to its true place."""
    centre, heading = complex(flat @ cylinder.origin), complex(flat @ cylinder.axis)
    if abs(heading) < 0.01:
        return points
    local = (points - centre) / heading * abs(heading)
    return np.asarray(centre + (local.real + 1j * np.copysign(cylinder.radius, local.imag)) * heading / abs(heading))


def _pieces(
    scene: Scene, starts: Floats, ends: Floats, axes: Floats, chord: float
) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """The sides, cut where they go out of sight: each piece's side, its two shares along it, and whether it is seen."""
    runs = ends - starts
    aside = unit(np.cross(runs, axes[2])) * chord

    def seen(side: Ints, share: Floats) -> NDArray[np.bool_]:
        # A ray on either hand, since one at the line itself would graze the faces that meet there.
        points = starts[side] + runs[side] * share[:, None] + axes[2] * 4 * chord
        toward = np.broadcast_to(axes[2], points.shape)
        return np.asarray(scene.clear(points + aside[side], toward) | scene.clear(points - aside[side], toward))

    size = float(norms(np.ptp(scene.mesh.vertices, axis=0)))
    counts = 1 + (norms(runs @ axes[:2].T) / (size * _STEP)).astype(np.int64)
    side = np.repeat(np.arange(len(runs)), counts)
    rank = np.arange(len(side)) - (np.cumsum(counts) - counts)[side]
    share = (rank + 0.5) / counts[side]
    visible = seen(side, share)
    changes = 1 + np.flatnonzero((visible[1:] != visible[:-1]) & (rank[1:] > 0))
    low, high = share[changes - 1], share[changes]
    for _ in range(_HALVINGS if len(changes) else 0):
        middle = (low + high) / 2
        beyond = seen(side[changes], middle) == visible[changes]
        low, high = np.where(beyond, low, middle), np.where(beyond, middle, high)
    begins = np.zeros(len(side))
    begins[changes] = high
    first = np.union1d(np.flatnonzero(rank == 0), changes)
    finishes = np.append(begins[first[1:]], 0.0)
    return side[first], np.stack([begins[first], np.where(finishes > 0, finishes, 1.0)], axis=1), visible[first]


def _chained(pieces: Flat, labels: Ints) -> list[tuple[int, Flat]]:
    """The pieces that have one label, joined end to end, and that label."""
    if not len(pieces):
        return []
    order = np.argsort(labels, kind="stable")
    distinct, groups = np.unique(labels[order], return_inverse=True)
    grouped = shapely.multilinestrings(shapely.linestrings(as_pairs(pieces[order])), indices=groups)
    chains, group_of = shapely.get_parts(shapely.line_merge(grouped), return_index=True)
    points, chain = shapely.get_coordinates(chains, return_index=True)
    return list(
        zip(distinct[group_of].tolist(), np.split(points @ (1, 1j), 1 + np.flatnonzero(np.diff(chain))), strict=True)
    )

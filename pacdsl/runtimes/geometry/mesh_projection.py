"""A mesh seen along a direction: where endless lines, and the lines through a polyline, meet it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import direction, plane_facing
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.polygons import wedge
from pacdsl.runtimes.geometry.triangle_tree import TriangleTree


class _Spans(NamedTuple):
    """Parts of a polyline that lie over one triangle each. Vertex k is at k, and depth is linear along a span."""

    starts: Floats
    ends: Floats
    depths: Floats
    slopes: Floats

    def depth(self, which: Ints, at: Floats) -> Floats:
        return np.asarray(self.depths[which] + self.slopes[which] * (at - self.starts[which]))


class MeshView:
    """Its own coordinates are two across the direction, and then the depth along it."""

    def __init__(self, mesh: Mesh, toward: Vec) -> None:
        plane = plane_facing(direction(toward))
        self._origin, self._axes = mesh.vertices[0], np.array([plane.u, plane.v, plane.normal])
        self._tree = TriangleTree(self._local(mesh.vertices)[mesh.triangles])

    def first_hits(self, points: Floats) -> Floats:
        """Where the line through each point first meets the mesh. It is NaN for a miss."""
        local, first = self._local(points), np.full(len(points), np.nan)
        asked, corners = self._under(local, local)
        clearances, depths, _ = _over(corners, local[asked])
        hit = clearances.min(axis=1) >= -TOUCHING
        np.fmin.at(first, asked[hit], np.clip(depths, corners[..., 2].min(axis=1), corners[..., 2].max(axis=1))[hit])
        return np.asarray(points + (first - local[:, 2])[:, None] * self._axes[2])

    def windings(self, points: Floats) -> Ints:
        """How many times a closed mesh encloses each point. The direction must be skew to its sides."""
        local = self._local(points)
        asked, corners = self._under(local, local)
        clearances, depths, facing = _over(corners, local[asked])
        beyond = (clearances.min(axis=1) >= 0) & (depths > local[asked, 2])
        return np.bincount(asked[beyond], facing[beyond], len(points)).astype(np.int64)

    def draped(self, polyline: Floats) -> list[Floats]:
        """The polylines along which it first meets the mesh, in its order. A gap or a step starts another."""
        local = self._local(polyline)
        local = local[np.append(True, norms(np.diff(local[:, :2], axis=0)) > TOUCHING)]
        spans = self._spans(local)
        if not len(spans.starts):
            return []
        starts, ends, which = _front(spans)
        at = np.stack([starts, ends], axis=1)
        across = [np.interp(at, np.arange(len(local)), column) for column in local.T[:2]]
        legs = np.stack([*across, spans.depth(which[:, None], at)], axis=-1) @ self._axes + self._origin
        legs = legs[np.hypot(*(np.diff(column)[:, 0] for column in across)) > 10 * TOUCHING]
        runs = np.split(legs, 1 + np.flatnonzero(norms(legs[1:, 0] - legs[:-1, 1]) > CLEARANCE))
        lines = [np.vstack([run[:1, 0], run[:, 1]]) for run in runs if len(run)]
        if len(lines) > 1 and norms(lines[0][0] - lines[-1][-1]) < CLEARANCE:
            return [np.vstack([lines[-1], lines[0][1:]]), *lines[1:-1]]
        return lines

    def _local(self, points: Floats) -> Floats:
        return np.asarray((points - self._origin) @ self._axes.T)

    def _under(self, starts: Floats, ends: Floats) -> tuple[Ints, Floats]:
        """Pairs of a straight piece and the corners of a triangle that may be in line with it, and isn't edge on."""
        margin = np.array([TOUCHING, TOUCHING, np.inf])
        asked, found = self._tree.meeting(np.minimum(starts, ends) - margin, np.maximum(starts, ends) + margin)
        corners = self._tree.corners[found]
        sides = corners[:, [1, 2, 0], :2] - corners[..., :2]
        seen = abs(wedge(sides[:, 0], sides[:, 1])) > TOUCHING * norms(sides).max(axis=1)
        return asked[seen], corners[seen]

    def _spans(self, local: Floats) -> _Spans:
        legs, corners = self._under(local[:-1], local[1:])
        (before, near, _), (after, far, _) = _over(corners, local[legs]), _over(corners, local[legs + 1])
        # A leg that runs along a side counts as over the triangle.
        along = np.maximum(abs(before), abs(after)) <= TOUCHING
        before, after = np.where(along, 0.0, before), np.where(along, 0.0, after)
        shares = before / np.where(before == after, 1.0, before - after)
        enters, leaves = np.where(before < 0, shares, 0).max(axis=1), np.where(after < 0, shares, 1).min(axis=1)
        over = (leaves > enters) & ((before >= 0) | (after >= 0)).all(axis=1)
        columns = legs + enters, legs + leaves, near + (far - near) * enters, far - near
        return _Spans(*(column[over] for column in columns))


def _over(corners: Floats, points: Floats) -> tuple[Floats, Floats, Floats]:
    """How far each point is inside each side of its triangle, the depth of its plane there, and which way it faces."""
    sides = corners[:, [1, 2, 0], :2] - corners[..., :2]
    areas, whole = wedge(sides, points[:, None] - corners), wedge(sides[:, 0], sides[:, 1])
    rises = areas[:, 2] * (corners[:, 1, 2] - corners[:, 0, 2]) + areas[:, 0] * (corners[:, 2, 2] - corners[:, 0, 2])
    return areas * np.sign(whole)[:, None] / norms(sides), corners[:, 0, 2] + rises / whole, np.sign(whole)


def _front(spans: _Spans) -> tuple[Floats, Floats, Ints]:
    """The lower envelope: the start and end of each stretch, and the span that is in front along it."""
    breaks = np.unique(np.append(spans.starts, spans.ends))
    # Triangles that pass through each other change places within a stretch, which is then divided there.
    for _ in range(16):
        first, last = np.searchsorted(breaks, spans.starts), np.searchsorted(breaks, spans.ends)
        counts = last - first
        which = np.repeat(np.arange(len(first)), counts)
        stretch = np.arange(len(which)) - np.repeat(np.cumsum(counts) - counts - first, counts)
        near, far = spans.depth(which, breaks[stretch]), spans.depth(which, breaks[stretch + 1])
        covered, heads = np.unique(np.sort(stretch), return_index=True)
        opens, closes, middle = (np.lexsort((depths, stretch))[heads] for depths in (near, far, near + far))
        starts, ends = breaks[covered], breaks[covered + 1]
        lead, lag = near[closes] - near[opens], far[opens] - far[closes]
        if not (swaps := np.minimum(lead, lag) > TOUCHING).any():
            break
        breaks = np.union1d(breaks, starts[swaps] + (ends - starts)[swaps] * lead[swaps] / (lead + lag)[swaps])
    return starts, ends, which[middle]

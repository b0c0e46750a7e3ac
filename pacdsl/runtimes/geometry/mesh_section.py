"""The polylines in which a plane cuts a mesh."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.geometry.mesh_topology import piece_numbers


def contours(mesh: Mesh) -> list[Floats]:
    """By z=0, with what is higher on the left. A closed one ends where it starts.

    A plane through a level part gives that part's outline.
    """
    heights = np.where(abs(mesh.vertices[:, 2]) > TOUCHING, mesh.vertices[:, 2], 0.0)
    above = heights >= 0
    if not heights.all() and not above.all():
        # A piece that stands on the plane is cut just above it, and any other just below.
        pieces = piece_numbers(mesh)
        sunk = np.isin(pieces, pieces[~above[mesh.triangles].all(axis=1)])
        standing = mesh.triangles[~sunk]
        above[standing] = heights[standing] > 0
    return _contours(mesh, heights, above) or _contours(mesh, heights, heights > 0)


def _contours(mesh: Mesh, heights: Floats, above: np.ndarray) -> list[Floats]:
    a, b, c = above[mesh.triangles.T]
    cut = mesh.triangles[(a != b) | (b != c)]
    here, there, codes = above[cut], above[cut[:, [1, 2, 0]]], side_codes(cut)
    sides, numbers = np.unique(np.stack([codes[here & ~there], codes[there & ~here]]), return_inverse=True)
    start, end = sides >> 32, sides & 0xFFFFFFFF
    shares = heights[start] / (heights[start] - heights[end])
    points = (mesh.vertices[start] + (mesh.vertices[end] - mesh.vertices[start]) * shares[:, None]) * (1, 1, 0)
    lines = [without_straight_joints(points[chain]) for chain in _chains(numbers.reshape(2, -1))]
    return sorted((line for line in lines if len(line) > 1), key=_piece_order)


def _chains(links: Ints) -> list[list[int]]:
    """Directed links end to end. Those with a loose start are followed first, so that no open chain is broken."""
    following = defaultdict(list)
    for start, end in links.T.tolist():
        following[start].append(end)
    chains = []
    for start in [*np.setdiff1d(links[0], links[1]).tolist(), *links[0].tolist()]:
        if following[start]:
            chains.append(chain := [start])
            while following[chain[-1]]:
                chain.append(following[chain[-1]].pop())
    return chains


def without_straight_joints(line: Floats) -> Floats:
    """The polyline without repeated points, or points at which it doesn't turn."""
    closed = norms(line[0] - line[-1]) <= 10 * TOUCHING
    line = np.compress(np.append(True, norms(np.diff(line, axis=0)) > 10 * TOUCHING), line, axis=0)
    if len(line) < 3:
        return line
    if closed:
        line[-1] = line[0]
    legs = np.diff(line, axis=0)
    ways = legs / norms(legs)[:, None]
    return np.compress(np.concatenate([[True], norms(np.diff(ways, axis=0)) > 1e-9, [True]]), line, axis=0)


def _piece_order(line: Floats) -> tuple[float, ...]:
    lengths = norms(np.diff(line, axis=0))
    x, y, _ = lengths @ (line[1:] + line[:-1]) / (2 * lengths.sum())
    return round(y, 2), round(x, 2), -lengths.sum()

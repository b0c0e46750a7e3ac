"""Which copies of a shape stand alike toward the faces and edges near them, so that one can stand for the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from pacdsl.runtimes.cadquery.boolean.hosts import TURNED
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats

# An edge keeps a list of its courses over faces, one for each copy, and the kernel searches it from the start.
_MOST_COPIES = 250

# The faces or edges near a tool, each with what tells it from others and with a form that has its symmetry.
Surroundings = tuple[tuple[Hashable, Analytic], ...]


def sources_of(
    forms: Sequence[int], placements: Floats, near: Mapping[int, Surroundings], central: set[int]
) -> dict[int, int]:
    """For each row, the first of those that have its form and stand as it does toward the same surroundings."""
    groups = defaultdict(list)
    for row, surroundings in near.items():
        groups[surroundings, row in central].append(row)
    alike = defaultdict(list)
    for (surroundings, any_way), rows in groups.items():
        group = any_way, *((identity, symmetry.kind) for identity, symmetry in surroundings)
        views = [_seen_from(symmetry, placements[rows], any_way) for _, symmetry in surroundings]
        table = np.hstack([np.c_[rows] if view is None else view for view in views]).round(9)
        for row, numbers in zip(rows, table.tolist(), strict=True):
            alike[forms[row], group, *numbers].append(row)
    sets = map(sorted, alike.values())
    return dict(sorted((row, rows[at - at % _MOST_COPIES]) for rows in sets for at, row in enumerate(rows)))


def _seen_from(form: Analytic, matrices: Floats, any_way: bool) -> Floats | None:
    """For each of these placements, numbers that are the same for two of them only if the motion from one to the other
    takes the surface or the curve onto itself. It is None if there is no such motion.

    A sphere may turn `any_way`, or else only about its own axis."""
    turns = matrices[:, :3, :3]
    origins = np.einsum("nji,nj->ni", turns, form.origin - matrices[:, :3, 3])
    axes = np.asarray(form.axis) @ turns
    heights = (origins * axes).sum(axis=1, keepdims=True)
    if form.kind == "sphere" and any_way:
        return np.asarray(origins)
    if form.kind == "plane":
        return np.hstack([axes, heights])
    if form.kind in ("cylinder", "line"):
        return np.hstack([axes, origins - axes * heights])
    return np.hstack([axes, origins]) if form.kind in (*TURNED, "circle") else None

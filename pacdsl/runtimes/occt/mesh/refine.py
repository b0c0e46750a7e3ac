"""Keeping the chord tolerance on cylinders, cones, spheres and tori.

OpenCASCADE's mesher checks its triangles against freeform surfaces only. On a trimmed cone it can stray four times as
far as it was asked to.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface

from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.mesh import among, side_codes
from pacdsl.runtimes.occt.surface_points import turned_form

Projection = Callable[[Floats], Floats]
_ROUNDS = 8


def projection(surface: BRepAdaptor_Surface) -> Projection | None:
    """A function that gives the nearest points on the surface, which is a line or a circle turned about an axis."""
    if not (form := turned_form(surface)):
        return None
    frame, radius, tube, slope = form
    origin, axis = np.array(frame.Location().Coord()), np.array(frame.Direction().Coord())

    def nearest_in_profile(points: Floats, outward: Floats) -> Floats:
        start: Floats = origin + radius * outward
        if tube:
            return np.asarray(start + tube * unit(points - start))
        along: Floats = math.sin(slope) * outward + math.cos(slope) * axis
        return np.asarray(start + along * ((points - start) * along).sum(axis=-1, keepdims=True))

    def project(points: Floats) -> Floats:
        offsets = points - origin
        outward = unit(offsets - (offsets @ axis)[..., None] * axis)
        near = nearest_in_profile(points, outward)
        if slope or 0 < radius < tube:
            # The face may lie on the sheet that has crossed the axis.
            far = nearest_in_profile(points, -outward)
            return np.where((_squared(far - points) < _squared(near - points))[..., None], far, near)
        return near

    return project


def refined(points: Floats, triangles: Ints, project: Projection, chord: float) -> tuple[Floats, Ints]:
    """Halves inner sides until every triangle is within `chord`. New points follow the old; the border is kept."""
    for _ in range(_ROUNDS):
        corners = points[triangles]
        middles = (corners + corners[:, [1, 2, 0]]) / 2
        probes = np.concatenate([middles, middles.mean(axis=1, keepdims=True)], axis=1)
        strays = _squared(project(probes) - probes)
        loose = np.flatnonzero(strays.max(axis=1) > chord**2)
        if not len(loose):
            break
        sides = side_codes(triangles)
        codes, uses = np.unique(sides, return_counts=True)
        inner = np.isin(sides[loose], codes[uses == 2])
        worst = np.where(inner, strays[loose, :3], -1.0).argmax(axis=1)
        chosen = np.unique(sides[loose, worst][inner.any(axis=1)])
        if not len(chosen):
            break
        first_new = len(points)
        points = np.concatenate([points, project((points[chosen >> 32] + points[chosen & 0xFFFFFFFF]) / 2)])
        triangles = halved(triangles, chosen, first_new)
    return points, triangles


def halved(triangles: Ints, chosen: Ints, first_new: int) -> Ints:
    """Splits the sides with these sorted codes, at new points that are numbered in the same order."""
    for _ in range(3):
        triangles = _halved(triangles, chosen, first_new)
    return triangles


def _squared(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("...i,...i", vectors, vectors)
    return lengths


def _halved(triangles: Ints, chosen: Ints, first_new: int) -> Ints:
    """Splits each triangle across one of its chosen sides, if it has any."""
    sides = side_codes(triangles)
    marked = among(sides, chosen)
    rows = np.flatnonzero(split := marked.any(axis=1))
    side = marked[rows].argmax(axis=1)
    a, b, c = (triangles[rows, (side + step) % 3] for step in range(3))
    middle = first_new + np.searchsorted(chosen, sides[rows, side])
    return np.concatenate([triangles[~split], np.array([a, middle, c]).T, np.array([middle, b, c]).T])

"""The checks on `section`."""

from __future__ import annotations

from math import dist, floor, log2

import numpy as np

from pacdsl.compiler.instructions import SECTION, NoArgs
from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, distance_to_segments, norms
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.guards.boolean import failure
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built

_CHORD_SHARE = 1 / 500
_MOST_CROSSINGS = 400
_MOST_CURVES = 8


@after(SECTION)
def _agrees_with_the_solid(job: Job[NoArgs], built: Built) -> None:
    if built.body.kind != "sketch":
        return
    if built.body.counts.pieces and not built.body.valid:
        raise failure("section", "isn't a valid sketch")
    if built.stages is None or built.stages[0].doubtful:
        from pacdsl.runtimes.guards.point_check import disagreement

        if place := disagreement("section", job.call.inputs, built.body):
            raise failure("section", f"is wrong at {show_point(place)}", place)


@after(SECTION)
def _agrees_with_the_surface(job: Job[NoArgs], built: Built) -> None:
    """Wherever the surface's mesh passes through the plane there must be a curve, and no curve may leave it."""
    if built.body.kind != "curves":
        return
    (surface,) = job.call.inputs
    # A power of two, so that all the sections of one surface share a mesh.
    chord = 2.0 ** floor(log2(max(dist(*surface.bounds) * _CHORD_SHARE, CLEAR_DEPTH)))
    segments = built.body.mesh(chord).segments if built.body.counts.pieces else np.empty((0, 2, 3))
    for point, doubt in zip(*_crossings(surface.mesh(chord), chord), strict=True):
        if distance_to_segments(point, segments) > doubt + 4 * chord:
            place = as_vec(point)
            raise failure("section", f"misses where the surface crosses the plane, near {show_point(place)}", place)
    for point in segments[len(segments) // 2 % _MOST_CURVES :: 1 + len(segments) // _MOST_CURVES, 0]:
        place = as_vec(point)
        if abs(place[2]) > chord or surface.gap(place).distance > chord:
            raise failure("section", f"leaves the surface at {show_point(place)}", place)


def _crossings(mesh: Mesh, chord: float) -> tuple[Floats, Floats]:
    """Points at which sides of triangles clearly pass through z=0, and how far along its side each may be off."""
    starts, ends = mesh.vertices[mesh.triangles.ravel()], mesh.vertices[mesh.triangles[:, [1, 2, 0]].ravel()]
    clear = max(chord / 10, CLEAR_DEPTH)
    through = np.flatnonzero(
        (np.minimum(starts[:, 2], ends[:, 2]) < -clear) & (np.maximum(starts[:, 2], ends[:, 2]) > clear)
    )
    through = through[:: 1 + len(through) // _MOST_CROSSINGS]
    starts, sides = starts[through], ends[through] - starts[through]
    points = starts - sides * (starts[:, 2] / sides[:, 2])[:, None]
    return points, norms(sides) * np.minimum(1, 2 * chord / np.abs(sides[:, 2]))

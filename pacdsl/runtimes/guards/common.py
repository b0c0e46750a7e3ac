"""What the guards of extrusions, revolutions, sweeps, lofts and offsets have in common."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import (
    Vec,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.kernel.body import BrepBody


def all_loops(body: BrepBody) -> list[Floats]:
    return [loop for face in body.samples.loops for loop in face]


def points_of(curve: BrepBody) -> Floats:
    return np.vstack([samples.points for samples in curve.samples.legs])


def is_closed(curve: BrepBody) -> bool:
    points = points_of(curve)
    return math.dist(points[0], points[-1]) < min(1e-3, np.ptp(points, axis=0).max() / 2)


def about(length: float) -> str:
    """A length that was found from samples, to the digits that they can bear."""
    return show_length(float(f"{length:.3g}"))


def wrong_result(job: Job[Any], problem: str) -> Fault:
    return Fault("wrong-result", f"the kernel's `{job.call.op}` came out wrong: {problem}", HINT)


def check_volume(job: Job[Any], body: BrepBody, expected: float, slack: float) -> None:
    if abs(body.mass.volume - expected) > slack:
        raise wrong_result(job, f"its volume is {show_length(body.mass.volume, 3)}, not {show_length(expected, 3)}")


def self_crossing(solid: BrepBody) -> Vec | None:
    """A place where a solid runs into itself or is inside out, found by rays from both sides of its surface."""
    chord = math.dist(*solid.bounds) / 1000
    mesh = solid.mesh(chord)
    if not len(mesh.triangles):
        return solid.bounds[0]
    scene, spots = Scene(mesh), evenly(3000, 3)
    triangles = by_area(norms(mesh.area_vectors), spots[:, 2])
    points, normals = points_in(mesh, triangles, spots), scene.normals[triangles]
    before = scene.cast(points + scene.grain * normals, normals)
    behind = scene.cast(points - scene.grain * normals, -normals)
    # The triangles of two faces that nearly touch may cross where the faces don't.
    clear = np.minimum(before.distances, behind.distances) > 3 * chord
    amiss = clear & (before.leaving | ~behind.leaving)
    return as_vec(points[amiss][amiss.sum() // 2]) if amiss.sum() > 2 else None

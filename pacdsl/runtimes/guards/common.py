"""What the guards of extrusions, revolutions, sweeps, lofts and offsets have in common."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.boxes import box_gap, meeting
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.geometry.samples import with_even_points
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import BrepEntity


def all_loops(body: BrepBody) -> list[Floats]:
    return [loop for face in body.samples.loops for loop in face]


def points_of(curve: BrepBody) -> Floats:
    return np.vstack([samples.points for samples in curve.samples.legs])


def points_at(curve: BrepBody, fractions: Sequence[float] | Floats) -> Floats:
    """The curve's points at these fractions of its length."""
    return np.array([found["point"] for found in curve.curve_at(np.asarray(fractions, float).tolist())])


def is_closed(curve: BrepBody) -> bool:
    points = points_of(curve)
    return math.dist(points[0], points[-1]) < min(1e-3, np.ptp(points, axis=0).max() / 2)


def about(length: float) -> str:
    """A length that was found from samples, to the digits that they can bear."""
    return show_length(float(f"{length:.3g}"))


def wrong_result(job: Job[Any], problem: str) -> Fault:
    return Fault("wrong-result", f"the kernel's `{job.call.op}` came out wrong: {problem}", HINT)


def check_volume(job: Job[Any], body: BrepBody, expected: float, slack: float) -> None:
    _check_size(job, "volume", 3, body.mass.volume, expected, slack)


def check_area(job: Job[Any], found: float, expected: float, slack: float) -> None:
    _check_size(job, "area", 2, found, expected, slack)


def check_length(job: Job[Any], curve: BrepBody, expected: float, slack: float) -> None:
    _check_size(job, "length", 1, curve.length, expected, slack)


def _check_size(job: Job[Any], name: str, power: int, found: float, expected: float, slack: float) -> None:
    if abs(found - expected) > slack:
        raise wrong_result(job, f"its {name} is {show_length(found, power)}, not {show_length(expected, power)}")


def check_place(job: Job[Any], name: str, found: Vec | Floats, expected: Vec | Floats, slack: float) -> None:
    if math.dist(found, expected) > slack + CLEAR_DEPTH:
        raise wrong_result(job, f"its {name} is at {show_point(found)}, not {show_point(expected)}")


def check_passes_through(job: Job[Any], body: BrepBody, points: Floats, slack: float = 0.0) -> None:
    """The body's faces must pass through the points, so a wall that is too far in fails like one too far out."""
    if missed := points_off(body, points, slack):
        raise wrong_result(job, f"it has no face at {show_point(missed[0])}")


def points_off(body: BrepBody, points: Floats, slack: float = 0.0) -> list[Vec]:
    """Those of the points that lie on none of the body's faces."""
    faces, places, slack = body.topology.brep_faces, [as_vec(point) for point in points], slack + 2 * CLEAR_DEPTH
    nearby = defaultdict(list)
    for row, index in meeting([(place, place) for place in places], [face.box for face in faces], slack):
        nearby[row].append(faces[index])
    return [place for row, place in enumerate(places) if not on_any(nearby[row], place, slack)]


def on_any(entities: Sequence[BrepEntity], point: Vec, slack: float) -> bool:
    near = [entity for entity in entities if box_gap(entity.box, point) <= slack]
    # `touches` is much the quicker, but may say no at a face's border.
    return any(entity.touches(point, slack) for entity in near) or any(
        math.dist(entity.nearest(point), point) <= slack for entity in near
    )


def elements_of(curve: BrepBody) -> tuple[Floats, Floats]:
    """The middle of each short piece of a curve, and the step along it. They serve to integrate along the curve."""
    middles, steps = [], []
    for samples in curve.samples.legs:
        # A line is sampled only at its ends.
        points = with_even_points(samples.points, 64)
        middles.append((points[1:] + points[:-1]) / 2)
        steps.append(np.diff(points, axis=0))
    return np.vstack(middles), np.vstack(steps)


def self_crossing(solid: BrepBody, among: list[int] | None = None) -> Vec | None:
    """A place where a solid runs into itself or is inside out, found by rays from both sides of its surface.

    With `among`, the rays start from those B-rep faces, and a small one has as many as a large one.
    """
    chord = math.dist(*solid.bounds) / 1000
    mesh = solid.mesh(chord)
    if not len(mesh.triangles):
        return solid.bounds[0]
    scene, spots = Scene(mesh), evenly(3000, 3)
    shares = norms(mesh.area_vectors)
    if among:
        shares = shares * np.isin(mesh.faces, among) / (np.bincount(mesh.faces, shares)[mesh.faces] + 1e-30)
    triangles = by_area(shares, spots[:, 2])
    points, normals = points_in(mesh, triangles, spots), scene.normals[triangles]
    before = scene.cast(points + scene.grain * normals, normals)
    behind = scene.cast(points - scene.grain * normals, -normals)
    # The triangles of two faces that nearly touch may cross where the faces don't.
    clear = np.minimum(before.distances, behind.distances) > 3 * chord
    amiss = clear & (before.leaving | ~behind.leaving)
    return as_vec(points[amiss][amiss.sum() // 2]) if amiss.sum() > 2 else None

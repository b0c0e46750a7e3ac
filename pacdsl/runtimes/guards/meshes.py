"""The guards of making and combining meshes, and of projecting."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.graph import Op
from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.meshes import PROJECT, TERRAIN, TESSELLATE, ProjectArgs, TerrainArgs, TessellateArgs
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import direction, plane_facing, vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import as_vec, distance_to_segments, norms
from pacdsl.runtimes.geometry.mesh_projection import MeshView
from pacdsl.runtimes.guards.boolean import size_range
from pacdsl.runtimes.guards.common import points_at
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.kernel.body import Body, default_chord
from pacdsl.runtimes.kernel.mesh_body import as_mesh
from pacdsl.runtimes.kernel.protocol import Built

# A ball that is meshed to this share of its size has a few million triangles.
_FINEST = 1e-6
_SAMPLES = 64


@after(TERRAIN)
def check_terrain(job: Job[TerrainArgs], built: Built) -> None:
    """It has every point, and covers their hull once."""
    from scipy.spatial import ConvexHull

    mesh, plan = as_mesh(built.body).facets, np.array(job.call.args["points"])[:, :2]
    hull, covered = ConvexHull(plan - plan[0]), abs(mesh.area_vectors[:, 2]).sum()
    if len(mesh.vertices) != len(plan) or abs(covered - hull.volume) > CLEARANCE * hull.area:
        raise Fault(
            "bad-terrain", "the triangles leave out some of these points", "thin out those that nearly coincide"
        )


@before(TESSELLATE)
def check_tolerance(job: Job[TessellateArgs]) -> None:
    chord, finest = job.call.args["chord"], _FINEST * math.dist(*job.call.inputs[0].bounds)
    if chord is not None and chord < finest:
        raise Fault("limit", f"the finest `tolerance` for a shape of this size is {show_length(finest)}")


@after(TESSELLATE)
def check_tessellated(job: Job[TessellateArgs], built: Built) -> None:
    """A solid's triangles are closed, and they gain or lose no more than a skin as thick as the tolerance."""
    (shape,), made = job.call.inputs, as_mesh(built.body)
    chord = job.call.args["chord"] or default_chord(shape)
    if shape.kind == "solid":
        wrong = not made.closed or abs(made.mass.volume - shape.mass.volume) > 2 * chord * shape.mass.area
    else:
        wrong = abs(made.mass.area - shape.mass.area) > 2 * chord * shape.length + 0.02 * shape.mass.area
    if wrong:
        raise Fault("kernel-failed", "the triangles don't match this shape", "try another `tolerance`")


def check_mesh_boolean(op: Op[NoArgs], volumes: Sequence[float], volume: float) -> None:
    """The result's volume is one that operands of these volumes can give."""
    least, most = size_range(op.name, volumes)
    if not least - 1e-7 * sum(volumes) <= volume <= most + 1e-7 * sum(volumes):
        raise Fault("boolean-failed", f"this `{op}` of meshes gave a volume that its operands can't make", HINT)


def misses(what: str, onto: Body) -> Fault:
    low, high = onto.bounds
    hint = f"check its place and `toward=`: the {onto.kind} spans {show_point(low)} to {show_point(high)}"
    return Fault("project-misses", f"{what} misses the {onto.kind} that it is projected onto", hint)


@before(PROJECT)
def check_crosswise(job: Job[ProjectArgs]) -> None:
    curve, plane = job.call.inputs[0], plane_facing(direction(job.call.args["toward"]))
    if all(np.ptp(curve.reach(vec(way))) < CLEARANCE for way in (plane.u, plane.v)):
        message = "this curve runs along `toward`, so its projection is only a point"
        raise Fault("project-misses", message, "project one of its points, or give another `toward=`")


@after(PROJECT)
def check_projected(job: Job[ProjectArgs], built: Built) -> None:
    """Compares samples of the curve and of the result with where lines through them meet the target's triangles."""
    (curve, onto), toward = job.call.inputs, np.array(job.call.args["toward"])
    slack = 4 * (default_chord(curve) + (0.0 if onto.kind == "mesh" else default_chord(onto)))
    view = as_mesh(onto).view(job.call.args["toward"])
    samples = points_at(curve, (np.arange(_SAMPLES) + 0.5) / _SAMPLES)
    wanted = _clear_hits(view, samples, slack)
    if not built.body.counts.pieces and not len(wanted):
        raise misses("this curve", onto)
    legs = built.body.mesh(slack / 4).segments if built.body.counts.pieces else np.empty((0, 2, 3))
    for point in wanted:
        if distance_to_segments(point, legs) > 8 * slack:
            message = f"the projection leaves out the curve at {show_point(point)}"
            raise Fault("kernel-failed", message, "move the curve slightly", place=as_vec(point))
    made = legs[:: 1 + len(legs) // _SAMPLES].mean(axis=1)
    flatten = np.eye(3) - np.outer(toward, toward)
    course = curve.mesh(slack / 4).segments @ flatten
    hidden = [hit for hit in _clear_hits(view, made, slack) if distance_to_segments(hit, legs) > 8 * slack]
    for point in [*hidden, *(point for point in made if distance_to_segments(point @ flatten, course) > slack)]:
        message = f"the projection strays from the curve, or from the first face that it meets, at {show_point(point)}"
        raise Fault("kernel-failed", message, "move the curve slightly", place=as_vec(point))


def _clear_hits(view: MeshView, points: np.ndarray, slack: float) -> np.ndarray:
    """The first hits, without those so near an outline, a step or a cliff that triangles could be wrong about them."""
    nudges = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * slack
    hits = view.first_hits((points[:, None] + nudges).reshape(-1, 3)).reshape(-1, len(nudges), 3)
    return np.asarray(hits[(norms(hits - hits[:, :1]) < 4 * slack).all(axis=1), 0])

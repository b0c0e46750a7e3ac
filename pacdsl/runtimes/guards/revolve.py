"""Guards of `revolve`."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.instructions import REVOLVE, RevolveArgs, intersect, transform
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.bspline import screwed
from pacdsl.runtimes.geometry.polygons import sides_of, wedge
from pacdsl.runtimes.guards.common import all_loops, check_area, check_place, check_volume, elements_of, points_of
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built


@before(REVOLVE)
def check_revolvable(job: Job[RevolveArgs]) -> None:
    shape, angle, pitch = job.call.inputs[0], job.call.args["angle"], job.call.args["pitch"]
    if shape.kind == "curve":
        _check_curve(shape, pitch)
        return
    (left, bottom, _), (right, top, _) = shape.bounds
    if left < -TOUCHING and right > TOUCHING:
        raise Fault(
            "crosses-axis",
            f"the profile crosses the axis: it reaches {show_length(min(-left, right))} beyond it",
            "u is the distance from the axis, so draw only the half where u >= 0",
        )
    if not pitch:
        return
    for laps in range(1, math.ceil(min(abs(angle) / math.tau - 1e-9, (top - bottom - TOUCHING) / abs(pitch)))):
        raised = transform(
            job.node.inputs[0], ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, laps * pitch), (0.0, 0.0, 1.0, 0.0))
        )
        shared = job.build(intersect(job.node.inputs[0], raised)).body
        if shared.counts.pieces and shared.mass.area > 1e-9 * shape.mass.area:
            raise Fault(
                "self-crossing",
                f"the profile is {show_length(top - bottom)} long but the pitch is {show_length(abs(pitch))}, so each "
                "turn runs into a later one",
                f"use a pitch of {show_length(top - bottom)} or more, or a shorter profile",
                place=(shared.mass.centroid[0], 0.0, shared.mass.centroid[1]),
            )


def _check_curve(curve: BrepBody, pitch: float) -> None:
    legs = curve.samples.legs
    motions = [_motion(samples.points, pitch) for samples in legs]
    if all(
        norms(np.cross(samples.tangents, motion)).max() < TOUCHING
        for samples, motion in zip(legs, motions, strict=True)
    ):
        raise Fault(
            "no-area",
            "the curve only slides along itself, so it sweeps no area",
            "draw it beside the axis, not on or round it",
        )
    points = points_of(curve)
    points = points[norms(points[:, :2]) > TOUCHING]
    one, other = points[:-1, :2], points[1:, :2]
    over = ((one * other).sum(axis=1) < 0) & (np.abs(wedge(one, other)) < TOUCHING * norms(one - other))
    if over.any() and not pitch:
        at = int(over.argmax())
        place = as_vec(points[at] + (points[at + 1] - points[at]) * norms(one[at]) / norms(one[at] - other[at]))
        raise Fault(
            "crosses-axis", f"the curve crosses the axis near {show_point(place)}", "`trim` it to one side", place=place
        )


@after(REVOLVE)
def check_revolved(job: Job[RevolveArgs], built: Built) -> None:
    """The size follows from Pappus's theorems. The centroid shows which way it turned, and how far it rose."""
    shape, angle, pitch = job.call.inputs[0], job.call.args["angle"], job.call.args["pitch"]
    angle = angle if pitch else min(max(angle, -math.tau), math.tau)
    if job.call.kind == "solid":
        expected = shape.mass.area * abs(shape.mass.centroid[0] * angle)
        check_volume(job, built.body, expected, 2e-4 * expected)
        if not pitch and abs(angle) == math.tau:
            # This is the usual case, and has no way to turn. It needs no samples.
            return
        start = _swept_centroid(all_loops(shape))
    else:
        middles, steps = elements_of(shape)
        areas = norms(np.cross(steps, _motion(middles, pitch))) * abs(angle)
        check_area(job, built.body.mass.area, areas.sum(), 2e-3 * areas.sum())
        start = areas @ middles / areas.sum()
    # The centroid of an arc lies toward its middle, nearer to the axis.
    inward = np.sinc(angle / math.tau)
    middle = screwed(start * (inward, inward, 1.0), np.array(angle / 2), np.array(pitch * angle / math.tau / 2))
    check_place(
        job, "centroid", built.body.mass.centroid, middle, 2e-3 * (math.dist(*shape.bounds) + math.hypot(*start[:2]))
    )


def _motion(points: Floats, pitch: float) -> Floats:
    """How far and which way each point moves in a radian."""
    return np.asarray(np.cross((0.0, 0.0, 1.0), points) + np.array([0.0, 0.0, pitch / math.tau]))


def _swept_centroid(loops: Sequence[Floats]) -> Floats:
    """The centroid of a thin wedge of the solid: that of the upright profile, weighted by distance from the axis."""
    starts, ends = sides_of(loops)
    # The profile is summed as triangles with a corner in common, over which the sides' middles integrate exactly.
    corner = starts[0]
    places = np.vstack([starts + corner, starts + ends, ends + corner]) / 2
    weights = np.tile(wedge(starts - corner, ends - corner), 3) * places[:, 0]
    radius, height = weights @ places / weights.sum()
    return np.array([radius, 0.0, height])

"""Guards of `revolve`."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import (
    REVOLVE,
    RevolveArgs,
    intersect,
    transform,
)
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import as_vec, norms
from pacdsl.runtimes.geometry.polygons import wedge
from pacdsl.runtimes.guards.common import check_volume, points_of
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
    motions = [np.cross((0.0, 0.0, 1.0), samples.points) + np.array([0.0, 0.0, pitch / math.tau]) for samples in legs]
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
    if job.call.kind == "solid":
        mass, angle = job.call.inputs[0].mass, abs(job.call.args["angle"])
        expected = mass.area * abs(mass.centroid[0]) * (angle if job.call.args["pitch"] else min(angle, math.tau))
        check_volume(job, built.body, expected, 2e-4 * expected)

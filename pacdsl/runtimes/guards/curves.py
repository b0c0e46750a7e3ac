"""Guards of curves. Each result must have the right length, and its ends in the right places."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import EXTEND, HELIX, JOIN, OUTLINE, TRIM, ExtendArgs, HelixArgs, NoArgs, TrimArgs
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import screwed
from pacdsl.runtimes.geometry.polygons import spread
from pacdsl.runtimes.guards.common import check_length, check_place, is_closed, points_at, points_off, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built


def _check_curve(job: Job[Any], curve: BrepBody, length: float, fractions: tuple[float, ...], places: Floats) -> None:
    slack = CLEARANCE + 2e-4 * length
    check_length(job, curve, length, slack)
    for fraction, found, expected in zip(fractions, points_at(curve, fractions), places, strict=True):
        check_place(job, f"point at {fraction:.0%} of its length", found, expected, slack)


@after(HELIX)
def check_helix(job: Job[HelixArgs], built: Built) -> None:
    radius, pitch, turns = (job.call.args[name] for name in ("radius", "pitch", "turns"))
    # A place within the first half turn shows which way it winds.
    fractions = (0.0, min(0.5, 0.25 / abs(turns)), 1.0)
    laps = turns * np.array(fractions)
    places = screwed(
        np.array([radius, 0.0, 0.0]), laps * (-math.tau if job.call.args["left"] else math.tau), laps * pitch
    )
    _check_curve(job, built.body, abs(turns) * math.hypot(math.tau * radius, pitch), fractions, places)


@after(TRIM)
def check_trimmed(job: Job[TrimArgs], built: Built) -> None:
    whole, start, end = job.call.inputs[0], job.call.args["start"], job.call.args["end"]
    _check_curve(job, built.body, (end - start) * whole.length, (0.0, 1.0), points_at(whole, (start, end)))


@after(JOIN)
def check_joined(job: Job[NoArgs], built: Built) -> None:
    # Each joint may close a small gap.
    slack = sum(2 * CLEARANCE + 2e-4 * curve.length for curve in job.call.inputs)
    check_length(job, built.body, sum(curve.length for curve in job.call.inputs), slack)


@before(EXTEND)
def check_extendable(job: Job[ExtendArgs]) -> None:
    curve, by = job.call.inputs[0], job.call.args["by"]
    if is_closed(curve):
        raise Fault("no-ends", "a closed curve has no ends to extend", "`trim` it open first")
    if -2 * by > curve.length - TOUCHING:
        raise Fault(
            "no-ends",
            f"taking {show_length(-by)} from each end leaves nothing of a curve {show_length(curve.length)} long",
        )


@after(EXTEND)
def check_extended(job: Job[ExtendArgs], built: Built) -> None:
    curve, by = job.call.inputs[0], job.call.args["by"]
    if by > 0:
        ends = zip(curve.curve_at((0.0, 1.0)), (-by, by), strict=True)
        places = np.array([np.add(end["point"], np.multiply(end["tangent"], step)) for end, step in ends])
    else:
        places = points_at(curve, (-by / curve.length, 1 + by / curve.length))
    _check_curve(job, built.body, curve.length + 2 * by, (0.0, 1.0), places)


@before(OUTLINE)
def check_one_piece(job: Job[NoArgs]) -> None:
    shape = job.call.inputs[0]
    if shape.counts.pieces > 1:
        raise Fault(
            "not-one-piece",
            f"this {shape.kind} is in {shape.counts.pieces} pieces, so it has no one outline",
            "write `[outline(piece) for piece in pieces(shape)]`",
        )


@after(OUTLINE)
def check_outline(job: Job[NoArgs], built: Built) -> None:
    shape, outline = job.call.inputs[0], built.body
    if not outline.closed or points_off(shape, spread(outline.samples.edges, 4)):
        raise wrong_result(job, "it doesn't run round the border")
    if shape.kind == "sketch":
        # The rim of a hole wouldn't reach as far as the sketch does.
        for name, found, expected in zip(("lowest", "highest"), outline.bounds, shape.bounds, strict=True):
            check_place(job, f"{name} corner", found, expected, 0.0)

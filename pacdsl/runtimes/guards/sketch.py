"""Guards of curves and sketches."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.instructions import (
    EXTEND,
    FILL,
    OUTLINE,
    REGION,
    ROUND_CORNERS,
    ExtendArgs,
    NoArgs,
    RegionArgs,
    RoundCornersArgs,
)
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.polygons import crossing
from pacdsl.runtimes.geometry.samples import area_vector, travelled
from pacdsl.runtimes.guards.common import all_loops, is_closed, points_of
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

# The language judges outlines of these alone, from their numbers.
_PLAIN = frozenset({"line", "arc", "circle", "ellipse"})


def _check_simple(sketch: BrepBody, loops: Sequence[Floats]) -> None:
    for loop in loops:
        # Samples of two curves that meet in a cusp may cross where the curves don't.
        if (point := crossing([loop])) is not None and not sketch.valid:
            raise Fault(
                "self-crossing",
                f"the outline crosses itself at {show_point(point)}",
                "put its points in order round the outline; if a spline swings out between two, add a point there",
                place=(point[0], point[1], 0.0),
            )
        if norms(area_vector(loop)) < TOUCHING * travelled(loop)[-1] / 10:
            raise Fault(
                "no-area", "the outline encloses no area: it runs back along itself", "move a point off that line"
            )


@after(REGION)
def check_region(job: Job[RegionArgs], built: Built) -> None:
    legs = [leg for loop in (job.call.args["outer"], *job.call.args["holes"]) for leg in loop]
    if any(leg[0] not in _PLAIN for leg in legs):
        _check_simple(built.body, all_loops(built.body))


@before(FILL)
def check_fillable(job: Job[NoArgs]) -> None:
    points = points_of(job.call.inputs[0])
    if not is_closed(job.call.inputs[0]):
        raise Fault(
            "not-closed",
            f"the outline isn't closed: there is a gap of {show_length(math.dist(points[0], points[-1]))} between its "
            f"ends, at {show_point(points[0])} and {show_point(points[-1])}",
            "add `closed=true`, or `join` it with a curve that bridges the gap",
            place=as_vec(points[-1]),
        )
    if np.ptp(heights := points[:, 2]) > 10 * TOUCHING:
        raise Fault(
            "not-flat",
            f"a sketch needs a curve parallel to XY, but this one's z runs from {show_length(heights.min())} "
            f"to {show_length(heights.max())}",
            "`rotate` it to lie level",
            place=as_vec(points[heights.argmax()]),
        )


@after(FILL)
def check_fill(job: Job[NoArgs], built: Built) -> None:
    _check_simple(built.body, all_loops(built.body))


@before(OUTLINE)
def check_one_piece(job: Job[NoArgs]) -> None:
    shape = job.call.inputs[0]
    if shape.counts.pieces > 1:
        raise Fault(
            "not-one-piece",
            f"this {shape.kind} is in {shape.counts.pieces} pieces, so it has no one outline",
            "write `[outline(piece) for piece in pieces(shape)]`",
        )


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


@after(ROUND_CORNERS)
def check_rounded(job: Job[RoundCornersArgs], built: Built) -> None:
    for face, was in zip(built.body.samples.loops, job.call.inputs[0].samples.loops, strict=True):
        point = crossing(face)
        if (point is not None or 1 < len(face) < 100) and crossing(was) is None and not built.body.valid:
            where = "" if point is None else f" at {show_point(point)}"
            raise Fault(
                "doesnt-fit",
                f"r={show_length(job.call.args['radius'])} doesn't fit: a rounded corner cuts into another part of the "
                f"outline{where}",
                "use a smaller radius, or choose corners with `near=`",
                place=None if point is None else (point[0], point[1], 0.0),
            )

"""Guards of sketches."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import FILL, REGION, ROUND_CORNERS, NoArgs, RegionArgs, RoundCornersArgs, Vec
from pacdsl.compiler.instructions.sketches import CHAMFER_CORNERS, ChamferCornersArgs
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.polygons import chord_error, crossing, depths, spread
from pacdsl.runtimes.geometry.samples import area_vector, travelled
from pacdsl.runtimes.guards.common import all_loops, check_area, is_closed, points_of, wrong_result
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
    check_closed(job.call.inputs[0])
    check_level(job.call.inputs[0])


def check_closed(curve: BrepBody) -> None:
    points = points_of(curve)
    if not is_closed(curve):
        raise Fault(
            "not-closed",
            f"the outline isn't closed: there is a gap of {show_length(math.dist(points[0], points[-1]))} between its "
            f"ends, at {show_point(points[0])} and {show_point(points[-1])}",
            "add `closed=true`, or `join` it with a curve that bridges the gap",
            place=as_vec(points[-1]),
        )


def check_level(curve: BrepBody) -> None:
    points = points_of(curve)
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
    outline = points_of(job.call.inputs[0])
    slack = (CLEARANCE + chord_error(all_loops(built.body))) * travelled(outline)[-1]
    check_area(job, built.body.mass.area, float(norms(area_vector(outline))), slack)


@after(ROUND_CORNERS, CHAMFER_CORNERS)
def check_blends_clear(job: Job[Any], built: Built) -> None:
    label, noun, done = ("r", "radius", "rounded") if job.call.op is ROUND_CORNERS else ("size", "size", "chamfered")
    for face, was in zip(built.body.samples.loops, job.call.inputs[0].samples.loops, strict=True):
        point = crossing(face)
        if (point is not None or 1 < len(face) < 100) and crossing(was) is None and not built.body.valid:
            where = "" if point is None else f" at {show_point(point)}"
            raise Fault(
                "doesnt-fit",
                f"{label}={show_length(job.call.args[noun])} doesn't fit: a {done} corner cuts into another part of "
                f"the outline{where}",
                f"use a smaller {noun}, or choose corners with `near=`",
                place=None if point is None else (point[0], point[1], 0.0),
            )


@after(ROUND_CORNERS)
def check_right_corners(job: Job[RoundCornersArgs], built: Built) -> None:
    """Just the chosen corners have gone, and whatever is new is an arc of the radius."""
    sketch, radius, near = job.call.inputs[0], job.call.args["radius"], job.call.args["near"]
    corners, left = _corners(sketch, SMOOTH), _corners(built.body, 2 * SMOOTH)
    chosen = _chosen(corners, near)
    kept = [corner for corner in _corners(sketch, 3 * SMOOTH) if corner not in chosen]
    for places, among, problem in (
        (left, [corner for corner in corners if corner not in chosen], "leaves a corner at"),
        (kept, left, "rounds a corner that wasn't chosen, at"),
    ):
        found = {row for row, _ in meeting([(at, at) for at in places], [(at, at) for at in among], CLEARANCE)}
        if stray := [place for row, place in enumerate(places) if row not in found]:
            raise wrong_result(job, f"it {problem} {show_point(stray[0][:2])}")
    others = [
        edge.point
        for edge in built.body.topology.brep_edges
        if edge.analytic.kind != "circle" or abs(edge.analytic.radius - radius) > CLEARANCE
    ]
    _check_on_outline(job, others)


@after(CHAMFER_CORNERS)
def check_chamfered(job: Job[ChamferCornersArgs], built: Built) -> None:
    """Each chosen corner has a line across it, with both ends at the size. All else is of the old outline."""
    sketch, size = job.call.inputs[0], job.call.args["size"]
    chosen, edges = _chosen(_corners(sketch, SMOOTH), job.call.args["near"]), built.body.topology.brep_edges
    across = [
        (corner, edge)
        for corner, edge in meeting([(at, at) for at in chosen], [edge.box for edge in edges], size + CLEARANCE)
        if edges[edge].analytic.kind == "line"
        and all(abs(math.dist(chosen[corner], edges[edge].samples[end]) - size) < CLEARANCE for end in (0, -1))
    ]
    cut, chamfers = {corner for corner, _ in across}, {edge for _, edge in across}
    if missed := [corner for row, corner in enumerate(chosen) if row not in cut]:
        raise wrong_result(job, f"it has no chamfer of that size at {show_point(missed[0][:2])}")
    _check_on_outline(job, [edge.point for index, edge in enumerate(edges) if index not in chamfers])


def _chosen(corners: list[Vec], near: Sequence[Vec] | None) -> list[Vec]:
    return corners if near is None else [min(corners, key=lambda at: math.dist(at[:2], point[:2])) for point in near]


def _check_on_outline(job: Job[Any], places: Sequence[Vec]) -> None:
    if places:
        loops, points = all_loops(job.call.inputs[0]), spread(np.array(places), 200)
        if (strays := np.abs(depths(points, loops))).max() > CLEARANCE + chord_error(loops):
            raise wrong_result(job, f"its outline is out of place at {show_point(points[strays.argmax()][:2])}")


def _corners(sketch: BrepBody, least_turn: float) -> list[Vec]:
    meetings = defaultdict(list)
    for edge in sketch.topology.brep_edges:
        for (vertex, heading), at in zip(edge.ends, (0, -1), strict=True):
            meetings[vertex].append((edge.samples[at], heading))
    return [ends[0][0] for ends in meetings.values() if norms(np.sum([way for _, way in ends], axis=0)) > least_turn]

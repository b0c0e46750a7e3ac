"""Guards of closed lofts, and of sweeps through sections or along rails."""

from __future__ import annotations

import math
from itertools import pairwise, permutations

import numpy as np

from pacdsl.compiler.instructions import LoftArgs, NoArgs, SweepArgs
from pacdsl.compiler.instructions.guided import CLOSED_LOFT, RAIL_SWEEP, SECTION_SWEEP
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import as_vec, norms, unit
from pacdsl.runtimes.geometry.polygons import spread
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.geometry.sweep_frames import SMOOTH, frame_laws
from pacdsl.runtimes.guards.common import (
    all_loops,
    check_passes_through,
    is_closed,
    points_at,
    points_of,
    points_off,
    self_crossing,
    wrong_result,
)
from pacdsl.runtimes.guards.registry import Job, after, before
from pacdsl.runtimes.guards.sweep import check_bend
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built


def _check_apart(solid: BrepBody, what: str, hint: str) -> None:
    if place := self_crossing(solid):
        message = f"the {what} passes through itself near {show_point(np.round(place, 2))}"
        raise Fault("self-crossing", message, hint, place=place)


@after(CLOSED_LOFT)
def _goes_round(job: Job[LoftArgs], built: Built) -> None:
    """It passes through every section, and ends at none."""
    sections, solid = job.call.inputs, job.call.kind == "solid"
    outlines = [loop for section in sections for loop in (all_loops(section) if solid else [points_of(section)])]
    check_passes_through(job, built.body, spread(np.vstack([spread(outline, 3) for outline in outlines]), 30))
    if solid:
        if not points_off(built.body, np.array([sections[0].topology.brep_faces[0].point])):
            raise wrong_result(job, "it ends at its first section")
        _check_apart(built.body, "loft", "list the sections in order round the ring, and add more where it turns most")
        return
    start = sections[0].topology.brep_edges[0].point
    if any(len(edge.brep_faces) == 1 and edge.touches(start, CLEARANCE) for edge in built.body.topology.brep_edges):
        raise wrong_result(job, "it ends at its first section")


def _check_smooth(curve: BrepBody, name: str) -> None:
    for arriving, leaving in pairwise(curve.samples.legs):
        if math.dist(arriving.tangents[-1], leaving.tangents[0]) > SMOOTH:
            place = as_vec(leaving.points[0])
            message = f"{name} has a corner at {show_point(place)}, which a section that changes can't turn"
            raise Fault("bend-too-tight", message, "round it, as with `path(..., round=)`", place=place)


@before(SECTION_SWEEP)
def _can_blend(job: Job[SweepArgs]) -> None:
    *sketches, path = job.call.inputs
    _check_smooth(path, "the path")
    if is_closed(path):
        raise Fault("loft-sections", "the path is closed, so it has no last section", "use `loft(..., closed=true)`")
    for index, sketch in enumerate(sketches):
        if sketch.counts.faces != 1 or len(sketch.samples.loops[0]) != len(sketches[0].samples.loops[0]):
            message = f"`sections[{index}]` must be one piece, with as many holes as the first section"
            raise Fault("loft-sections", message, "sweep each piece on its own, and subtract the holes")


@after(SECTION_SWEEP)
def _holds_each_section(job: Job[SweepArgs], built: Built) -> None:
    *sketches, path = job.call.inputs
    laws, _ = frame_laws(path.samples.legs, job.call.args["up"], False)
    ends = np.cumsum([travelled(law.samples.points)[-1] for law in laws])
    fractions = np.linspace(0.0, 1.0, len(sketches)).tolist()
    for sketch, fraction, station in zip(sketches, fractions, path.curve_at(fractions), strict=True):
        law = laws[int(np.searchsorted(ends, fraction * ends[-1]))]
        flat = np.vstack([spread(loop, 5) for loop in all_loops(sketch)])
        if fraction in (0.0, 1.0):
            flat = np.vstack([flat, sketch.topology.brep_faces[0].point])
        near = norms(law.samples.points - station["point"]).argmin(axis=0, keepdims=True)
        check_bend(law._replace(samples=type(law.samples)(*(part[near] for part in law.samples))), flat[:, :2])
        axes = np.array(law.frames(np.array(station["tangent"])))
        check_passes_through(job, built.body, station["point"] + flat[:, :2] @ axes)
    _check_apart(built.body, "sweep", "open the path's bends, or add sections where the shape changes fast")


@before(RAIL_SWEEP)
def _starts_on_both_rails(job: Job[NoArgs]) -> None:
    curve, *rails = job.call.inputs
    ends = points_at(curve, (0.0, 1.0))
    if is_closed(curve):
        raise Fault("off-rail", "the curve is closed, so it has no ends to ride the rails", "sweep each half of it")
    for index, rail in enumerate(rails):
        _check_smooth(rail, f"`rails[{index}]`")
    gaps = [
        [(norms(points_at(rail, (0.0, 1.0)) - end).min(), as_vec(end)) for rail, end in zip(pair, ends, strict=True)]
        for pair in permutations(rails)
    ]
    gap, place = min(map(max, gaps))
    if gap > CLEARANCE:
        message = f"the curve's end at {show_point(place)} isn't at an end of a rail"
        raise Fault("off-rail", message, "draw the curve from the start of one rail to that of the other", place=place)
    for rail in rails:
        station = min(rail.curve_at([0.0, 1.0]), key=lambda station: norms(ends - station["point"]).min())
        if norms(np.cross(station["tangent"], unit(ends[1] - ends[0]))) < TOUCHING:
            raise Fault(
                "off-rail", "a rail sets out along the line between the curve's ends", "lead it across that line"
            )


@after(RAIL_SWEEP)
def _lies_on_both_rails(job: Job[NoArgs], built: Built) -> None:
    points = np.vstack([points_at(curve, np.linspace(0.0, 1.0, 7)) for curve in job.call.inputs])
    for point in map(as_vec, points):
        if not any(edge.touches(point, 2 * CLEARANCE) for edge in built.body.topology.brep_edges):
            raise wrong_result(job, f"it has no edge at {show_point(point)}")

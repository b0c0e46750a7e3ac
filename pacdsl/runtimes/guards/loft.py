"""Guards of `loft`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pacdsl.compiler.instructions import LOFT, LoftArgs, Vec, loft
from pacdsl.compiler.instructions.guided import CLOSED_LOFT
from pacdsl.compiler.tolerances import CLEAR_DEPTH, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.geometry.bspline import through
from pacdsl.runtimes.geometry.polygons import spread
from pacdsl.runtimes.geometry.samples import area_vector, centre_of, facing_alike
from pacdsl.runtimes.guards.common import (
    all_loops,
    check_passes_through,
    is_closed,
    points_of,
    self_crossing,
    wrong_result,
)
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

# The least cosine at which a wall faces away from a point, with room for what lies between its samples.
_CLEARLY_AWAY = 0.3


def _unlike(index: int, problem: str, hint: str) -> Fault:
    return Fault("loft-sections", f"`sections[{index}]` {problem}", hint)


@before(LOFT, CLOSED_LOFT)
def check_sections(job: Job[LoftArgs]) -> None:
    sections = job.call.inputs
    if job.call.kind == "surface":
        _check_curves(sections)
        return
    for index, section in enumerate(sections):
        if section.counts.faces != 1:
            raise _unlike(
                index, f"has {section.counts.faces} faces, and a section is one", "loft each piece on its own"
            )
        loops = section.samples.loops[0]
        if np.ptp(np.vstack(loops) @ unit(area_vector(loops[0]))) > 10 * TOUCHING:
            raise Fault("not-flat", f"`sections[{index}]` isn't flat", "loft the `outline` of each, for a surface")
        if (holes := len(loops) - 1) != (first := len(sections[0].samples.loops[0]) - 1):
            raise _unlike(
                index,
                f"has {holes} hole{'s' * (holes != 1)}, but the first section has {first}",
                "loft the outlines without holes, and subtract another solid",
            )
    outlines = [section.samples.loops[0][0] for section in sections]
    normals = facing_alike(outlines)
    for index, (one, other) in enumerate(pairwise(outlines)):
        ahead, behind = (other - one[0]) @ normals[index], (other[0] - one) @ normals[index + 1]
        pair = f"`sections[{index}]` and `sections[{index + 1}]`"
        if np.abs(ahead).max() < TOUCHING:
            raise Fault(
                "no-volume",
                f"{pair} lie in the same plane, so the loft has no volume between them",
                "`place` them apart; for a step, add two solids",
                place=as_vec(centre_of(other)),
            )
        if ahead.max() < 0 and behind.max() < 0:
            raise _unlike(
                index + 1,
                "lies behind the section before it, so the loft doubles back",
                "list the sections in order along the loft",
            )
        if (
            min(ahead.min(), behind.min()) < TOUCHING
            and (gap := sections[index].gap(sections[index + 1])).distance < TOUCHING
        ):
            raise Fault(
                "self-crossing",
                f"{pair} meet at {show_point(gap.here)}, where the loft would have no thickness",
                "move them apart, or tilt them less",
                place=gap.here,
            )
    if not job.call.args["ruled"] and len(sections) > 2 and (place := _pinch(outlines)):
        raise _overshoot(job, place)


def _check_curves(curves: Sequence[BrepBody]) -> None:
    closed = is_closed(curves[0])
    for index, (one, other) in enumerate(pairwise(curves), start=1):
        if is_closed(other) != closed:
            states = ("open", "closed") if closed else ("closed", "open")
            raise _unlike(index, "is {}, but the first section is {}".format(*states), "close them all, or none")
        here, there = points_of(one), points_of(other)
        if here.shape == there.shape and min(np.abs(here - there).max(), np.abs(here - there[::-1]).max()) < TOUCHING:
            raise _unlike(index, "is the same curve as the one before it", "remove it, or move it")


def _pinch(outlines: Sequence[Floats]) -> Vec | None:
    """Where a smooth loft would shrink to a point. Beyond one it is right side out again, and no ray can tell."""
    centres = np.array([centre_of(outline) for outline in outlines])
    sizes = np.sqrt([norms(area_vector(outline)) / math.pi for outline in outlines])
    table = np.column_stack([centres, sizes])
    marks = np.append(0.0, np.cumsum(norms(np.diff(table, axis=0))))
    basis, poles = through(table, marks)
    rings = basis.values(poles, np.linspace(marks[:-1], marks[1:], 33).ravel())
    return as_vec(rings[rings[:, 3].argmin()]) if rings[:, 3].min() < sizes.min() / 50 else None


def _overshoot(job: Job[LoftArgs], place: Vec) -> Fault:
    where = f"passes through itself near {show_point(np.round(place, 2))}"
    if not job.call.args["ruled"] and len(job.call.inputs) > 2:
        try:
            volume = job.build(loft(job.node.inputs, True)).body.mass.volume
        except Fault:
            pass
        else:
            hint = f"add sections where the shape changes fast, or use `ruled=true` ({show_length(volume, 3)})"
            return Fault(
                "self-crossing", f"the smooth loft overshoots between its sections and {where}", hint, place=place
            )
    return Fault(
        "self-crossing", f"the loft {where}", "add sections between those that differ or turn most", place=place
    )


def _is_plain(job: Job[LoftArgs]) -> bool:
    """Whether the loft is ruled between parallel convex sections, where its walls can't cross."""
    faces = [section.samples.loops[0] for section in job.call.inputs]
    if (len(faces) > 2 and not job.call.args["ruled"]) or len(faces[0]) > 1:
        return False
    normal = unit(area_vector(faces[0][0]))
    for (loop,) in faces:
        sides = unit(np.roll(loop, -1, axis=0) - loop)
        turns = np.cross(sides, np.roll(sides, -1, axis=0)) @ normal
        if np.ptp(loop @ normal) > TOUCHING or (turns.min() < -1e-9 and turns.max() > 1e-9):
            return False
    return True


def _winds_plainly(job: Job[LoftArgs], solid: BrepBody) -> bool:
    """Whether the sections are parallel, and all of the wall clearly faces away from a line through their centres.

    Each slice of the wall then goes once round that line without turning back, so none crosses itself.
    """
    faces = [section.samples.loops[0] for section in job.call.inputs]
    normal = facing_alike([loops[0] for loops in faces])[0]
    centres = np.array([centre_of(loops[0]) for loops in faces])
    levels = centres @ normal
    if any(len(loops) > 1 or np.ptp(loops[0] @ normal) > TOUCHING for loops in faces) or np.diff(levels).min() <= 0:
        return False
    points, normals, _ = solid.samples.skin
    heights = points @ normal
    on_wall = (np.abs(heights[:, None] - levels[[0, -1]]).min(axis=1) > TOUCHING) | (np.abs(normals @ normal) < 0.999)
    spokes = unit(points - np.column_stack([np.interp(heights, levels, column) for column in centres.T]))
    return bool(on_wall.any() and (normals * spokes).sum(axis=1)[on_wall].min() > _CLEARLY_AWAY)


@after(LOFT)
def check_through_sections(job: Job[LoftArgs], built: Built) -> None:
    """The walls pass through every section, and go no further than the first and the last."""
    sections = job.call.inputs
    solid = job.call.kind == "solid"
    outlines = [all_loops(section) if solid else [points_of(section)] for section in sections]
    points = np.vstack([spread(outline, 3) for group in outlines for outline in group])
    check_passes_through(job, built.body, spread(points, 30))
    if solid:
        ends = [sections[at].topology.brep_faces[0].point for at in (0, -1)]
        check_passes_through(job, built.body, np.array(ends))
        return
    for at in (0, -1):
        place = sections[at].topology.brep_edges[0].point
        if not any(edge.touches(place, 2 * CLEAR_DEPTH) for edge in built.body.topology.brep_edges):
            raise wrong_result(job, f"it has no edge at {show_point(place)}")


@after(LOFT)
def check_lofted(job: Job[LoftArgs], built: Built) -> None:
    if job.call.kind != "solid" or _is_plain(job) or _winds_plainly(job, built.body):
        return
    if place := self_crossing(built.body):
        raise _overshoot(job, place)


@explain(LOFT)
def explain_loft(job: Job[LoftArgs], fault: Fault) -> Fault | None:
    if fault.code == "invalid-solid" and isinstance(built := job.kernel.build([job.call])[0], Built):
        return _overshoot(job, self_crossing(built.body) or built.body.mass.centroid)
    return None

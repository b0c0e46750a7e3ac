"""Guards of `thicken`, `cap`, and `offset` of anything but a solid."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pacdsl.compiler.instructions import CAP, OFFSET, THICKEN, NoArgs, OffsetArgs, ThickenArgs, Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import add
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, unit
from pacdsl.runtimes.geometry.polygons import chord_error, crossing, deepest, depths, sides_of, spread
from pacdsl.runtimes.geometry.samples import plane_normal, turned
from pacdsl.runtimes.guards.common import about, all_loops, is_closed, points_of, self_crossing, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

_Z = np.array([0.0, 0.0, 1.0])


@before(OFFSET, THICKEN)
def check_offsettable(job: Job[Any]) -> None:
    shape, by = job.call.inputs[0], job.call.args["by"]
    if shape.kind == "surface":
        skin = shape.samples.skin
        folds = (skin.curvatures * by).max(axis=1)
        if len(folds) and folds.max() > 1 - 1e-6:
            radius, place = abs(by) / folds.max(), as_vec(skin.points[folds.argmax()])
            raise Fault(
                "offset-folds",
                f"the surface bends with a radius of {about(radius)} near {show_point(np.round(place, 2))}, so "
                f"{show_length(abs(by))} on that side folds it over",
                f"stay under {about(radius)}, or go the other way with by={show_length(-by)}",
                place=place,
            )
    elif shape.kind == "curve":
        points = points_of(shape)
        if (warp := np.ptp(points @ plane_normal(points))) > 10 * TOUCHING:
            raise Fault(
                "not-flat",
                f"only a flat curve has a left and a right, and this one is {about(warp)} out of plane",
                "`move` it, or offset a surface made from it and take that one's edge",
            )
        if is_closed(shape) and (point := crossing([_ring(shape)])) is not None:
            place = as_vec(turned(np.append(point, _ring(shape)[0, 2]), _Z, plane_normal(points)))
            raise Fault(
                "self-crossing", f"the curve crosses itself at {show_point(place)}, so it has no inside", place=place
            )


def _laid_flat(points: Floats, source: BrepBody) -> Floats:
    return turned(points, plane_normal(points_of(source)), _Z)


def _ring(curve: BrepBody) -> Floats:
    return _laid_flat(np.vstack([samples.points[:-1] for samples in curve.samples.legs]), curve)


@after(OFFSET)
def check_offset(job: Job[OffsetArgs], built: Built) -> None:
    source, body, by = job.call.inputs[0], built.body, job.call.args["by"]
    if source.kind == "solid" or not by:
        return
    if source.kind == "surface":
        _check_surface(job, body)
        return
    closed = source.kind == "sketch" or is_closed(source)
    if source.kind == "sketch":
        loops = all_loops(source)
    else:
        flat = _laid_flat(points_of(source), source)
        loops = [_ring(source) if closed else np.vstack([flat, flat[::-1]])]
    if not body.counts.pieces and closed:
        if by > 0 or (
            (radius := deepest(loops)[0]) > -by * 1.001 + chord_error(loops) and job.call.args["corners"] == "round"
        ):
            raise wrong_result(job, "it is empty")
        raise Fault(
            "offset-collapses",
            f"an inward offset of {show_length(-by)} leaves no area: the outline is at most {about(2 * radius)} wide",
            f"stay under {about(min(radius, -by))}",
        )
    points = body.samples.edges if source.kind == "sketch" else _laid_flat(body.samples.edges, source)
    found = depths(spread(points, 300), loops)
    errors = (found * -np.sign(by) if closed else np.abs(found)) - abs(by)
    slack = 1e-3 + chord_error(loops)
    astray = len(errors) and (errors.min() < -slack or (errors.max() > slack and job.call.args["corners"] == "round"))
    if not closed and (astray or body.counts.pieces != 1):
        raise Fault(
            "offset-folds",
            f"there is no room for an offset of {show_length(abs(by))} on that side: the curve bends back too near",
            f"use a smaller distance, or go the other way with by={show_length(-by)}",
        )
    if astray:
        raise wrong_result(job, "part of it lies at another distance")
    if source.kind == "sketch":
        _check_covered(job, loops, all_loops(body), slack)
    elif job.call.args["corners"] == "round":
        _check_followed(job, body, loops, slack)


def _check_followed(job: Job[Any], body: BrepBody, loops: Sequence[Floats], slack: float) -> None:
    """Wherever there is room on both sides of a curve, its offset passes on one of them."""
    source, by = job.call.inputs[0], abs(job.call.args["by"])
    starts, ends = (spread(points, 8) for points in sides_of(loops))
    middles, across = (starts + ends) / 2, by * unit(ends - starts)[:, ::-1] * (1, -1)
    has_room = np.all([np.abs(depths(middles + side * across, loops)) > by - slack for side in (1, -1)], axis=0)
    normal = plane_normal(points_of(source))
    level = points_of(source)[0] @ normal
    for middle in middles[has_room & across.any(axis=1)]:
        place = as_vec(turned(np.append(middle, level), _Z, normal))
        if body.gap(place).distance > 1.05 * by + 2 * slack:
            raise wrong_result(job, f"part of it is missing beside {show_point(place)}")


def _check_covered(job: Job[Any], loops: Sequence[Floats], result: Sequence[Floats], slack: float) -> None:
    """Points on both sides of the new outline are inside it or not, as their depth in the old one says."""
    by = job.call.args["by"]
    starts, ends = (spread(points, 100) for points in sides_of(loops))
    middles, outward = (starts + ends) / 2, unit(ends - starts)[:, ::-1] * (1, -1)
    points = np.vstack([middles + share * by * outward for share in (0.5, 1.1)])
    expected, found = depths(points, loops) + by, depths(points, result)
    slack += chord_error(result)
    missing, extra = (expected > slack) & (found < -slack), (expected < -slack) & (found > slack)
    # A sharp corner reaches further than a round one.
    wrong = missing | extra if job.call.args["corners"] == "round" else missing if by > 0 else extra
    if wrong.any():
        raise wrong_result(job, f"part of it is missing or left over at {show_point(points[wrong.argmax()])}")


def _check_surface(job: Job[Any], body: BrepBody) -> None:
    source = job.call.inputs[0]
    if not body.counts.faces or not body.valid:
        raise wrong_result(job, "it isn't a valid surface")
    _check_joined(job, body)
    if source.counts.faces == 1 or job.call.args["corners"] == "round":
        _check_far_side(job, body)
    if source.counts.faces > 1:
        by = abs(job.call.args["by"])
        for point in spread(np.unique(body.samples.edges.round(7), axis=0), 16):
            error = source.gap(as_vec(point)).distance - by
            slack = 1e-3 + 1e-4 * by
            too_far = error > slack and job.call.args["corners"] == "round"
            if error < -slack or (too_far and not _is_past_the_border(job, as_vec(point), error)):
                raise wrong_result(job, f"it lies at another distance at {show_point(point)}")


def _is_past_the_border(job: Job[Any], point: Vec, error: float) -> bool:
    """Whether the point is on a moved face that runs on past the surface's border, to meet the next at a crease."""
    topology, by = job.call.inputs[0].topology, job.call.args["by"]
    for edge in (edge for edge in topology.brep_edges if len(edge.brep_faces) == 1):
        foot, normal = topology.brep_faces[edge.brep_faces[0]].continued_foot(point)
        is_on_it = math.dist(add(foot, normal, by), point) < _slack(by)
        if is_on_it and math.dist(edge.nearest(point), point) < abs(by) + error + TOUCHING:
            return True
    return False


def _slack(by: float) -> float:
    return 2e-3 + 1e-3 * abs(by)


def _check_joined(job: Job[Any], body: BrepBody) -> None:
    """Where a crease meets the border at a slant, the kernel leaves gaps or turns a rim over, and calls that valid."""
    if body.tolerance > 2 * job.call.inputs[0].tolerance + _slack(job.call.args["by"]):
        raise wrong_result(job, "its faces don't meet")


def _check_far_side(job: Job[Any], body: BrepBody) -> None:
    """The result reaches a few points that are the distance in front of the surface, and no nearer to the rest."""
    source, by = job.call.inputs[0], job.call.args["by"]
    faces, slack = source.topology.brep_faces, _slack(by)
    # Beside a mitred crease the border moves a little, so the points are taken from inside the faces.
    places = [add(*face.foot(face.point), by) for face in faces[:: 1 + len(faces) // 5]]
    for place, found in zip(places, lying_on(body, places, slack), strict=True):
        if not found and body.gap(place).distance > slack and abs(source.gap(place).distance - abs(by)) < 1e-5:
            raise wrong_result(job, f"part of it is missing at {show_point(place)}")


@after(THICKEN)
def check_thickened(job: Job[ThickenArgs], built: Built) -> None:
    if built.stages == ():
        return
    source, by = job.call.inputs[0], job.call.args["by"]
    _check_joined(job, built.body)
    _check_far_side(job, built.body)
    skin = source.samples.skin
    if source.counts.faces == 1 and len(skin.points):
        # Over each point, the layers are longer or shorter than the surface by its two curvatures.
        growths = 1 - by * skin.curvatures.mean(axis=1) + by * by * skin.curvatures.prod(axis=1) / 3
        growth = built.body.mass.volume / (source.mass.area * abs(by))
        slack = 2e-3 + np.ptp(growths) / 4
        if not growths.min() - slack < growth < growths.max() + slack:
            raise wrong_result(job, f"its volume is {growth:.3g} times its area times its thickness")
        if np.ptp(skin.normals, axis=0).max() < 1 and source.mass.area < 2 * math.dist(*source.bounds) ** 2:
            return
    if place := self_crossing(built.body):
        raise Fault(
            "offset-folds",
            f"thickened by {show_length(abs(by))}, the surface runs into itself near {show_point(np.round(place, 2))}",
            f"make it thinner, or go the other way with by={show_length(-by)}",
            place=place,
        )


@explain(THICKEN, OFFSET)
def explain_creases(job: Job[Any], fault: Fault) -> Fault | None:
    source, by = job.call.inputs[0], job.call.args["by"]
    if source.kind != "surface" or source.counts.faces == 1 or fault.code == "offset-folds":
        return None
    return Fault(
        "offset-folds",
        f"{show_length(abs(by))} from this surface, its faces no longer meet: one is too narrow, or a crease too sharp",
        "use a smaller distance, or take the faces one at a time from `find(surface, faces())`",
    )


@after(CAP)
def check_capped(job: Job[NoArgs], built: Built) -> None:
    if place := self_crossing(built.body):
        raise Fault(
            "self-crossing",
            f"the capped surface passes through itself near {show_point(np.round(place, 2))}",
            "keep the surface from crossing itself or the planes of its openings",
            place=place,
        )

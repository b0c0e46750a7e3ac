"""Guards of `isocurve`, `surface` and `wrap`."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import NoArgs
from pacdsl.compiler.instructions.surfaces import ISOCURVE, PATCH, WRAP, IsocurveArgs, WrapArgs
from pacdsl.compiler.tolerances import CLEAR_DEPTH, CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.geometry.polygons import crossing, spread
from pacdsl.runtimes.geometry.samples import area_vector, plane_normal, travelled, turned
from pacdsl.runtimes.guards.common import about, check_area, check_length, points_of, points_off, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.guards.sketch import check_closed
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

# A patch may stray from its curve by this share of its size, and stand out beyond the curve by this share.
_PATCH_FIT, _PATCH_BULGE = 1e-4, 0.25


def _check_on(job: Job[IsocurveArgs] | Job[WrapArgs], points: Floats) -> None:
    surface = job.call.inputs[0]
    if strays := points_off(surface, points, surface.tolerance + 1e-7 * math.dist(*surface.bounds)):
        raise wrong_result(job, f"it leaves the surface at {show_point(strays[0])}")


@after(ISOCURVE)
def check_isocurve(job: Job[IsocurveArgs], built: Built) -> None:
    """It lies on the surface, has every point at that fraction which the surface has, and goes nowhere else."""
    surface, curve, fraction = job.call.inputs[0], built.body, job.call.args["fraction"]
    _check_on(job, spread(curve.samples.edges, 12))
    pairs = [(at, fraction) if job.call.args["axis"] else (fraction, at) for at in np.linspace(0, 1, 65).tolist()]
    points = np.array([found["point"] for found in surface.surface_at(pairs)])
    length = travelled(points)[-1]
    missed = [point for point in points[::8] if curve.gap(as_vec(point)).distance > CLEAR_DEPTH + 1e-6 * length]
    if len(missed) > len(points_off(surface, np.array(missed)) if missed else ()):
        raise wrong_result(job, f"it misses part of the surface, near {show_point(missed[0])}")
    for point in spread(curve.samples.edges, 12):
        if norms(points - point).min() > curve.length / 16 + length / 64:
            raise wrong_result(job, f"it is at another fraction at {show_point(point)}")


def _outline(curve: BrepBody) -> Floats:
    return np.vstack([leg.points[:-1] for leg in curve.samples.legs])


@before(PATCH)
def check_fillable(job: Job[NoArgs]) -> None:
    check_closed(job.call.inputs[0])
    points, up = _outline(job.call.inputs[0]), np.array([0.0, 0.0, 1.0])
    normal = plane_normal(points)
    flat = turned(points, normal, up)
    if np.ptp(flat[:, 2]) < CLEARANCE and len(points) > 3 and (point := crossing([flat])) is not None:
        place = as_vec(turned(np.append(point, flat[0, 2]), up, normal))
        raise Fault(
            "self-crossing", f"the curve crosses itself at {show_point(place)}, so it has no inside", place=place
        )
    if norms(area_vector(points)) < TOUCHING * travelled(points)[-1]:
        raise Fault("no-area", "the curve encloses no area", "move a point so that it doesn't run back along itself")


@after(PATCH)
def check_patch(job: Job[NoArgs], built: Built) -> None:
    """The patch has the curve for its border, faces one way, and keeps near the curve."""
    curve, patch = job.call.inputs[0], built.body
    points, size, skin = points_of(curve), math.dist(*curve.bounds), patch.samples.skin
    if patch.counts.faces != 1 or not patch.valid:
        raise wrong_result(job, "it isn't a valid surface")
    face, slack = patch.topology.brep_faces[0], max(CLEARANCE, _PATCH_FIT * size)
    check_length(job, patch, curve.length, 10 * slack)
    if (gap := max(math.dist(face.foot(as_vec(point))[0], point) for point in spread(points, 40))) > slack:
        raise wrong_result(job, f"it strays {about(gap)} from the curve")
    enclosed = area_vector(_outline(curve))
    if len(skin.points) and (skin.normals @ unit(enclosed)).min() < 0:
        raise wrong_result(job, "it folds over")
    (low, high), (least, most) = (body.reach(as_vec(unit(enclosed))) for body in (curve, patch))
    if (bulge := max(low - least, most - high)) > _PATCH_BULGE * (high - low) + slack:
        raise wrong_result(job, f"it bulges {about(bulge)} beyond the curve")


@explain(PATCH)
def explain_patch(job: Job[NoArgs], fault: Fault) -> Fault:
    reason = f": {fault.message.partition(': ')[2]}" if fault.code == "wrong-result" else ""
    hint = "divide the curve into flatter loops, or `loft` between two halves of it"
    return Fault("no-patch", f"no smooth patch was found that fills this curve{reason}", hint)


@after(WRAP)
def check_wrapped(job: Job[WrapArgs], built: Built) -> None:
    """Each piece is there and on the surface, facing its way. On a plane or a cylinder, it has kept its area too."""
    (surface, sketch), pieces = job.call.inputs, built.body.members
    if len(pieces) != sketch.counts.pieces or not all(piece.valid and piece.counts.pieces == 1 for piece in pieces):
        raise wrong_result(job, "a piece is missing, or isn't a valid surface")
    faces = surface.topology.brep_faces
    for piece in pieces[:: 1 + len(pieces) // 8]:
        _check_on(job, spread(piece.samples.edges, 4))
        own = piece.topology.brep_faces[0]
        under = min(faces, key=lambda face: math.dist(face.nearest(own.point), own.point)) if faces[1:] else faces[0]
        if piece.mass.area <= 0 or np.dot(own.foot(own.point)[1], under.foot(own.point)[1]) < 0.9:
            raise wrong_result(job, f"it faces the wrong way at {show_point(own.point)}")
    if _keeps_lengths(surface):
        check_area(job, sum(piece.mass.area for piece in pieces), sketch.mass.area, CLEARANCE * sketch.length)


def _keeps_lengths(surface: BrepBody) -> bool:
    """Whether its lines of v are straight, alike, and square to those of u, as on any upright wall."""
    found = surface.surface_at([(u, v) for u in (0.0, 0.13, 0.37, 0.5, 0.71, 0.9, 1.0) for v in (0.0, 0.4, 1.0)])
    points, ways = (np.reshape([row[name] for row in found], (-1, 3, 3)) for name in ("point", "u_direction"))
    rises = points - points[:, :1]
    return bool(np.abs(rises - np.outer((0, 0.4, 1), rises[0, 2])).max() + np.abs(ways @ rises[0, 2]).max() < TOUCHING)

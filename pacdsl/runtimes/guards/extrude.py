"""Guards of `extrude` and `drag`."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pacdsl.compiler.instructions import DRAG, EXTRUDE, DragArgs, ExtrudeArgs
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle, show_length, show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.geometry.bspline import screwed
from pacdsl.runtimes.geometry.polygons import chord_error, deepest, depths, sides_of, spread
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.geometry.sweep_frames import ALIGNED, is_straight
from pacdsl.runtimes.guards.common import (
    about,
    all_loops,
    check_area,
    check_passes_through,
    check_place,
    check_volume,
    elements_of,
    points_off,
    self_crossing,
    wrong_result,
)
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.kernel.protocol import Built


@after(EXTRUDE)
def check_extrusion(job: Job[ExtrudeArgs], built: Built) -> None:
    sketch, body = job.call.inputs[0], built.body
    height, taper, twist = (job.call.args[name] for name in ("height", "taper", "twist"))
    if built.stages == ():
        return
    if not taper:
        check_volume(job, body, expected := sketch.mass.area * abs(height), 2e-4 * expected)
    loops = all_loops(sketch)
    slack = CLEARANCE + chord_error(loops)
    check_passes_through(job, body, _wall_points(loops, job.call.args), slack)
    if not taper:
        return
    points = body.samples.edges
    if np.abs(np.array([points[:, 2].min(), points[:, 2].max()]) - sorted((0.0, height))).max() > 1e-4:
        raise wrong_result(job, "it stops short of its height, or runs past it")
    # Every edge of a taper lies on its leaning walls, where the depth inside the sketch follows from the height.
    points = spread(points, 400)
    found = depths(screwed(points, -twist * points[:, 2] / height, 0 * points[:, 2]), loops)
    errors = found - np.abs(points[:, 2]) * math.tan(taper)
    if np.abs(errors).max() > slack:
        raise wrong_result(job, f"its wall is out of place near {show_point(points[np.abs(errors).argmax()])}")


def _wall_points(loops: Sequence[Floats], args: ExtrudeArgs) -> Floats:
    """Points that the walls must pass through, low and high on each loop."""
    starts, ends = np.hstack([np.array(sides_of([loop]))[:, :: 1 + len(loop) // 3] for loop in loops])
    starts, ends = spread(starts, 12), spread(ends, 12)
    middles, inward = np.repeat((starts + ends) / 2, 2, axis=0), np.repeat(unit(ends - starts), 2, axis=0)
    shares = np.resize([0.1, 0.6, 0.35, 0.95], len(middles))
    insets = shares * abs(args["height"]) * math.tan(args["taper"])
    points = np.column_stack([middles + insets[:, None] * inward[:, ::-1] * (-1, 1), 0 * shares])
    # Where another side is nearer, the taper has used this one up.
    kept = np.abs(depths(points, loops) - insets) < TOUCHING
    return screwed(points[kept], shares[kept] * args["twist"], shares[kept] * args["height"])


@explain(EXTRUDE)
def explain_taper(job: Job[ExtrudeArgs], fault: Fault) -> Fault | None:
    height, taper, twist = (job.call.args[name] for name in ("height", "taper", "twist"))
    if not taper:
        return None
    radius, centre = deepest(all_loops(job.call.inputs[0]))
    if taper > 0 and abs(height) * math.tan(taper) > radius:
        apex = radius / math.tan(taper)
        return Fault(
            "taper-closes",
            f"a taper of {show_angle(taper)} closes the sketch at a height of {about(apex)}, short of "
            f"{show_length(abs(height))}",
            f"use a taper below {math.degrees(math.atan(radius / abs(height))):.3g}deg, or a lower height",
            place=(centre[0], centre[1], math.copysign(apex, height)),
        )
    works, fails = 0.0, taper
    for _ in range(6):
        trial = job.call._replace(args={**job.call.args, "taper": (works + fails) / 2})
        built = job.kernel.build([trial])[0]
        if isinstance(built, Built) and built.body.valid:
            works = trial.args["taper"]
        else:
            fails = trial.args["taper"]
    hint = f"a taper of {math.trunc(math.degrees(works) * 100) / 100}deg builds" if works else "use a smaller taper"
    return Fault(
        "taper-closes",
        f"a taper of {show_angle(taper)} over {show_length(abs(height))} shrinks part of the outline to nothing, which "
        f"can't be built {'with a twist' if twist else 'on these curves'}",
        hint,
    )


@before(DRAG)
def check_draggable(job: Job[DragArgs]) -> None:
    shape, heading = job.call.inputs[0], unit(np.array(job.call.args["by"], dtype=float))
    hint = "make `by` point across it"
    if shape.kind == "surface":
        skin = shape.samples.skin
        facing = skin.normals @ heading
        if np.abs(facing).max() < ALIGNED:
            raise Fault("no-volume", "`by` lies in the surface, so the extrusion has no volume", hint)
        if facing.min() < -ALIGNED and facing.max() > ALIGNED:
            place = as_vec(skin.points[np.abs(facing).argmin()])
            raise Fault(
                "self-crossing",
                f"seen along `by`, the surface folds back near {show_point(place)}, "
                "so the extrusion passes through itself",
                "`thicken` it instead, or `split` it at the fold",
                place=place,
            )
        return
    legs = shape.samples.legs
    sideways = [np.cross(samples.tangents, heading) for samples in legs]
    for samples, across in zip(legs, sideways, strict=True):
        if is_straight(samples) and norms(across[0]) < ALIGNED:
            place = as_vec(samples.points[0])
            raise Fault(
                "no-area",
                f"the curve runs along `by` from {show_point(place)}, so it sweeps no area there",
                hint,
                place=place,
            )
    every = np.vstack(sideways)
    widest = unit(every[norms(every).argmax()])
    if norms(np.cross(every, widest)).max() < ALIGNED and (every @ widest).min() < -ALIGNED:
        raise Fault("self-crossing", "`by` lies in the curve's own plane, so the surface folds flat onto itself", hint)


@after(DRAG)
def check_dragged(job: Job[DragArgs], built: Built) -> None:
    shape, by = job.call.inputs[0], job.call.args["by"]
    if shape.kind == "curve":
        middles, steps = elements_of(shape)
        areas = norms(np.cross(steps, by))
        check_area(job, built.body.mass.area, areas.sum(), 1e-3 * shape.length * math.hypot(*by))
        check_place(
            job,
            "centroid",
            built.body.mass.centroid,
            areas @ middles / areas.sum() + np.divide(by, 2),
            1e-3 * shape.length,
        )
        return
    expected = sum(abs(np.sum([area_vector(loop) for loop in face], axis=0) @ by) for face in shape.samples.loops)
    check_volume(job, built.body, expected, 5e-3 * shape.mass.area * math.hypot(*by))
    inner = np.array([face.point for face in shape.topology.brep_faces[:4]])
    # A face that runs along `by` may be overlapped by the walls.
    if len(points_off(built.body, inner + by)) == len(inner):
        raise wrong_result(job, f"it has no face at {show_point(inner[0] + by)}")
    if np.ptp(shape.samples.skin.normals, axis=0).max() > ALIGNED and (place := self_crossing(built.body)):
        raise Fault(
            "self-crossing",
            f"the extrusion runs into itself near {show_point(place)}",
            "make `by` shorter",
            place=place,
        )

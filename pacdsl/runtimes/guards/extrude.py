"""Guards of `extrude` and `drag`."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.instructions import (
    DRAG,
    EXTRUDE,
    DragArgs,
    ExtrudeArgs,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle, show_length, show_point
from pacdsl.runtimes.geometry.arrays import as_vec, norms, unit
from pacdsl.runtimes.geometry.bspline import screwed
from pacdsl.runtimes.geometry.polygons import chord_error, deepest, depths, spread
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.geometry.sweep_frames import ALIGNED, is_straight
from pacdsl.runtimes.guards.common import about, all_loops, check_volume, self_crossing, wrong_result
from pacdsl.runtimes.guards.registry import Job, after, before, explain
from pacdsl.runtimes.kernel.protocol import Built


@after(EXTRUDE)
def check_extrusion(job: Job[ExtrudeArgs], built: Built) -> None:
    sketch, body = job.call.inputs[0], built.body
    height, taper, twist = (job.call.args[name] for name in ("height", "taper", "twist"))
    if not taper:
        if built.stages != ():
            check_volume(job, body, expected := sketch.mass.area * abs(height), 2e-4 * expected)
        return
    # Every edge of a taper lies on its leaning walls, where the depth inside the sketch follows from the height.
    loops, points = all_loops(sketch), body.samples.edges
    if np.abs(points[:, 2]).max() < abs(height) - 1e-4:
        raise wrong_result(job, "it stops short of its height")
    points = spread(points, 400)
    found = depths(screwed(points, -twist * points[:, 2] / height, 0 * points[:, 2]), loops)
    errors = found - np.abs(points[:, 2]) * math.tan(taper)
    if np.abs(errors).max() > 1e-3 + chord_error(loops):
        raise wrong_result(job, f"its wall is out of place near {show_point(points[np.abs(errors).argmax()])}")
    if (body.mass.volume - sketch.mass.area * abs(height)) * taper > 1e-6 * body.mass.volume * abs(taper):
        raise wrong_result(job, "it leans the wrong way")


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
    if shape.kind != "surface":
        return
    expected = sum(abs(np.sum([area_vector(loop) for loop in face], axis=0) @ by) for face in shape.samples.loops)
    check_volume(job, built.body, expected, 5e-3 * shape.mass.area * math.hypot(*by))
    if np.ptp(shape.samples.skin.normals, axis=0).max() > ALIGNED and (place := self_crossing(built.body)):
        raise Fault(
            "self-crossing",
            f"the extrusion runs into itself near {show_point(place)}",
            "make `by` shorter",
            place=place,
        )

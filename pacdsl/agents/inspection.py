"""Inventories and pictures. These are `Product` functions, and run in the worker."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

from pacdsl.compiler.values import Shape, indexed
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.terms import Define
from pacdsl.dsl.units import show_point
from pacdsl.runtimes import queries, rays
from pacdsl.runtimes.body import Body
from pacdsl.runtimes.formats.model import Item, Model, bounds_of
from pacdsl.runtimes.formats.picture.sheet import CloseUp, Section, png_bytes, render
from pacdsl.runtimes.run import Run

_MOST_SOLIDS = 12
_MOST_CLOSE_UPS = 3
_SMALLER = (1100, 760)
_RAYS = 4000
# The share of a solid's surface that must face more of it for a section to be worth its tokens.
_HOLLOW = 0.06


def inventory(run: Run, steps: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Of the outputs, or of those steps. The first of each list comes before the second of any."""
    solids = [each for each in _model(run, steps).items if each.kind == "solid"]
    firsts = {each.family: each for each in reversed(solids)}
    chosen = sorted(solids, key=lambda each: each is not firsts[each.family])[:_MOST_SOLIDS]
    listed = [{"name": each.name, **queries.inventory(each.body)} for each in chosen]
    return listed + [{"left_out": len(solids) - len(chosen)}] * (len(solids) > len(chosen))


def sheet(run: Run) -> dict[str, str]:
    return _picture("The model:", _model(run, ()))


def pictures(run: Run, steps: Sequence[str] = ()) -> list[dict[str, str]]:
    """The standard views, a section if it is hollow, and close-ups of where the guards found fault."""
    model = _model(run, steps)
    if not model.items:
        return []
    found = [_picture("The model:", model)]
    solids = [each.body for each in model.items if each.kind == "solid"]
    if solids and (cut := _telling_section(max(solids, key=lambda each: each.mass.volume))):
        views = [cut.normal, tuple(0.45 * side + along for side, along in zip((1, -1, 1), cut.normal, strict=True))]
        found.append(_picture("It has an inside. A section:", model, views, _SMALLER, section=cut))
    radius = math.dist(*bounds_of(model.items)) / 10
    places = {each.place: each.code for each in run.diagnostics if each.place and not steps}
    for place, code in list(places.items())[:_MOST_CLOSE_UPS]:
        caption = f"A close-up of the `{code}` at {show_point(place)}:"
        found.append(_picture(caption, model, None, _SMALLER, close_up=CloseUp(place, radius)))
    return found


def look(
    run: Run, steps: Sequence[str], views: Sequence[Any], section: Sequence[Any] | None, close_up: Sequence[Any] | None
) -> dict[str, str]:
    """`section` is a point and a normal, and `close_up` a centre and a radius, in mm."""
    return _picture(
        "The view that you asked for:",
        _model(run, steps),
        views,
        _SMALLER,
        section=Section(*section) if section else None,
        close_up=CloseUp(*close_up) if close_up else None,
    )


def _picture(caption: str, model: Model, *arguments: Any, **options: Any) -> dict[str, str]:
    """With `png` in base 64, unless it can't be drawn, which must not fail the plan."""
    try:
        return {"caption": caption, "png": b64encode(png_bytes(render(model, *arguments, **options))).decode()}
    except Fault as fault:
        return {"caption": f"A picture couldn't be drawn: {fault.message}" + f"; {fault.hint}" * bool(fault.hint)}


def _model(run: Run, steps: Sequence[str]) -> Model:
    if not steps or run.workshop is None:
        return run.model._replace(items=tuple(each for each in run.model.items if each.body.counts.pieces))
    bindings = [
        each.binding for each in run.program.instructions if isinstance(each, Define) and each.binding.name in steps
    ]
    shapes = {
        binding.name + at: value
        for binding in bindings
        for at, value in indexed(run.evaluation.values.get(binding))
        if isinstance(value, Shape)
    }
    run.workshop.settle([each.node for each in shapes.values()])
    bodies = {name: run.workshop.body(each.node) for name, each in shapes.items() if run.workshop.sound(each.node)}
    return run.model._replace(items=tuple(Item(name, "", body) for name, body in bodies.items() if body.counts.pieces))


def _telling_section(body: Body) -> Section | None:
    """The plane, square to an axis, that cuts most of the surface that faces other surface. None if little does."""
    try:
        mesh = body.mesh()
    except Fault:
        return None
    scene, fractions = rays.Scene(mesh), rays.evenly(_RAYS, 3)
    areas = np.linalg.norm(mesh.area_vectors, axis=1)
    triangles = rays.by_area(areas, fractions[:, 0])
    points, normals = rays.points_in(mesh, triangles, fractions[:, 1:]), scene.normals[triangles]
    distances = scene.cast(points + 10 * scene.grain * normals, normals).distances
    inner = np.isfinite(distances)
    blind = [hole for hole in queries.inventory(body)["holes"] if not hole["through"]]
    if inner.mean() < _HOLLOW and not blind:
        return None
    low, high = np.array(body.bounds)
    candidates = [(low + high) / 2, *(np.array(hole["centers"][0]) for hole in blind[:4])]
    if inner.any():
        middles = points[inner] + normals[inner] * distances[inner, None] / 2
        candidates += [np.median(middles, axis=0), *middles[:: max(len(middles) // 8, 1)]]
    width = float(np.linalg.norm(high - low)) / 50

    def shown(point: Any, axis: int) -> float:
        # Surface that lies along the plane isn't cut by it.
        near = inner & (abs(points[:, axis] - point[axis]) < width)
        return float(np.sum(1 - normals[near, axis] ** 2))

    # Earlier candidates and upright planes are the more natural, and give way only to much better ones.
    _, at, axis = max(
        ((1 + shown(point, axis)) * (1.0 if at == 0 else 0.8) * (1.0, 1.15, 0.6)[axis], -at, axis)
        for at, point in enumerate(candidates)
        for axis in range(3)
    )
    through = np.where(np.arange(3) == axis, candidates[-at], candidates[0])
    return Section(tuple(through.tolist()), ((1.0, 0.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, 1.0))[axis])

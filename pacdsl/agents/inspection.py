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
from pacdsl.runtimes.analysis import queries
from pacdsl.runtimes.formats.model import Item, Model, bounds_of
from pacdsl.runtimes.formats.picture.sheet import CloseUp, Section, png_bytes, render
from pacdsl.runtimes.geometry import rays
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.run import Run

_MOST_SOLIDS = 12
_MOST_CLOSE_UPS = 3
_SMALLER = (1100, 760)
_RAYS = 4000
# The share of a solid's surface that must face more of it for a section to be worth its tokens.
_HOLLOW = 0.06
# Normals toward the standard views, and how much a reader prefers each.
_SECTIONS = (((1.0, 0.0, 0.0), 0.8), ((0.0, -1.0, 0.0), 1.0), ((0.0, 0.0, 1.0), 0.7))


def inventory(run: Run, steps: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Of the outputs, or of those steps. The first of each list comes before the second of any."""
    solids = [item for item in _model(run, steps).items if item.kind == "solid"]
    firsts = {solid.part_name: solid for solid in reversed(solids)}
    chosen = {
        solid.name for solid in sorted(solids, key=lambda each: each is not firsts[each.part_name])[:_MOST_SOLIDS]
    }
    listed = [
        {"name": solid.name, **queries.inventory(solid.body.as_brep())} for solid in solids if solid.name in chosen
    ][:_MOST_SOLIDS]
    return listed + [{"left_out": len(solids) - len(listed)}] * (len(solids) > len(listed))


def sheet(run: Run) -> dict[str, str]:
    return _picture("The model:", _model(run, ()))


def pictures(run: Run, steps: Sequence[str] = ()) -> list[dict[str, str]]:
    """The standard views, a section if it is hollow, and close-ups of where the guards found fault."""
    model = _model(run, steps)
    if not model.items:
        return []
    found = [_picture("The model:", model)]
    solids = [item.body for item in model.items if item.kind == "solid"]
    if solids and (cut := _telling_section(max(solids, key=lambda solid: solid.mass.volume).as_brep())):
        views = [cut.normal, tuple(0.45 * side + along for side, along in zip((1, -1, 1), cut.normal, strict=True))]
        found.append(_picture("It has an inside. A section:", model, views, _SMALLER, section=cut))
    radius = math.dist(*bounds_of(model.items)) / 10
    places = {diagnostic.place: diagnostic.code for diagnostic in run.diagnostics if diagnostic.place and not steps}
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
    if not steps or run.plan_builder is None:
        return run.model._replace(items=tuple(item for item in run.model.items if item.body.counts.pieces))
    bindings = [
        instruction.binding
        for instruction in run.program.instructions
        if isinstance(instruction, Define) and instruction.binding.name in steps
    ]
    shapes = {
        binding.name + at: value
        for binding in bindings
        for at, value in indexed(run.evaluation.values.get(binding))
        if isinstance(value, Shape)
    }
    run.plan_builder.settle([shape.node for shape in shapes.values()])
    bodies = {
        name: run.plan_builder.body(shape.node) for name, shape in shapes.items() if run.plan_builder.sound(shape.node)
    }
    return run.model._replace(items=tuple(Item(name, "", body) for name, body in bodies.items() if body.counts.pieces))


def _telling_section(body: BrepBody) -> Section | None:
    """The plane, square to an axis, that lays open most space that a view along that axis wouldn't show."""
    try:
        mesh = body.mesh()
    except Fault:
        return None
    # Rays from all over the surface, along its normal. Those that hit it again have crossed a hollow.
    scene, fractions = rays.Scene(mesh), rays.evenly(_RAYS, 3)
    triangles = rays.by_area(np.linalg.norm(mesh.area_vectors, axis=1), fractions[:, 0])
    points, normals = rays.points_in(mesh, triangles, fractions[:, 1:]), scene.normals[triangles]
    widths = scene.cast(points + 10 * scene.grain * normals, normals).distances
    inner = np.isfinite(widths)
    blind = [np.array(hole["centers"][0]) for hole in queries.inventory(body)["holes"] if not hole["through"]]
    cavities = _cavities(mesh)
    if inner.mean() < _HOLLOW and not blind and not cavities:
        return None
    points, normals, widths = points[inner], normals[inner], widths[inner]
    middles = points + normals * widths[:, None] / 2
    low, high = np.array(body.bounds)
    centre, width = (low + high) / 2, math.dist(low, high) / 50
    # No other view shows a sealed cavity, however small it is.
    candidates = cavities or [*[centre] * bool(inner.mean() >= _HOLLOW), *blind[:4], *middles[:: len(middles) // 8 + 1]]
    options = []
    for axis, (normal, preference) in enumerate(_SECTIONS):
        ways = np.tile(normal, (len(middles), 1))
        hidden = ~(scene.clear(middles, ways) | scene.clear(middles, -ways)) if len(middles) else np.zeros(0, bool)
        for at, point in enumerate(candidates):
            near = hidden & (abs(points[:, axis] - point[axis]) < width) & (abs(middles[:, axis] - point[axis]) < width)
            # The first candidate is the most natural, and gives way only to a much better one.
            worth = (scene.grain + widths[near].sum()) * preference * (0.7 if at else 1.0)
            options.append((worth, Section(tuple(np.where(np.abs(normal), point, centre).tolist()), normal)))
    return max(options)[1]


def _cavities(mesh: Mesh) -> list[Floats]:
    """The middles of the largest few: they are the skins that enclose a negative volume."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    starts, ends = mesh.triangles[:, :2].ravel(), mesh.triangles[:, 1:].ravel()
    links = coo_array((np.ones(len(starts)), (starts, ends)), shape=(len(mesh.vertices),) * 2)
    _, skins = connected_components(links, directed=False)
    corners = (mesh.vertices - mesh.vertices[0])[mesh.triangles[:, 0]]
    volumes = np.bincount(skins[mesh.triangles[:, 0]], np.einsum("ij,ij->i", corners, mesh.area_vectors))
    largest = [mesh.vertices[skins == skin] for skin in np.argsort(volumes)[:4] if volumes[skin] < 0]
    return [(points.min(axis=0) + points.max(axis=0)) / 2 for points in largest]

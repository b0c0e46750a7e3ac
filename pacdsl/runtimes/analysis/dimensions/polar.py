"""Placing an axis by its distance and its angle from a hub, where those are round and its coordinates aren't."""

from __future__ import annotations

from math import hypot

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import cross, subtract
from pacdsl.runtimes.analysis.dimensions.equations import difference
from pacdsl.runtimes.analysis.dimensions.layout import (
    Layout,
    angle_dimension,
    axis_ends,
    is_round,
    is_round_angle,
    nearest_axis,
)
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace, grouped
from pacdsl.runtimes.geometry.vectors import unit

_MOST_HUBS = 6


def dimension_about_hubs(layout: Layout) -> None:
    cylinders = (face for face in layout.faces if face.kind == "cylinder" and face not in layout.left_to_model)
    for axis, parallel in grouped(cylinders, lambda face: face.world_axis).items():
        hubs: dict[tuple[float, ...], MeasuredFace] = {}
        placed = {face for face in parallel if layout.freedoms.is_fixed(face)}
        largest_first = sorted(parallel, key=lambda face: -face.area) if axis is not None else []
        for face in (face for face in largest_first if face in placed and len(hubs) < _MOST_HUBS):
            hubs.setdefault(layout.freedoms.line(face), face)
        for face in (face for face in largest_first if face not in placed):
            if hub := next((hub for hub in hubs.values() if _is_round_about(face, hub)), None):
                _place(layout, face, hub)


def _is_round_about(face: MeasuredFace, hub: MeasuredFace) -> bool:
    spoke = hub.spoke(face.origin)
    return hypot(*spoke) > CLEARANCE and is_round(hypot(*spoke))


def _place(layout: Layout, face: MeasuredFace, hub: MeasuredFace) -> None:
    point = axis_ends(face)[0]
    spoke = hub.spoke(point)
    centre, out = subtract(point, spoke), unit(spoke)
    angle = angle_dimension(centre, (nearest_axis(out), out), hypot(*spoke), hub.axis, [face])
    if angle.value < PARALLEL:
        return
    outward, onward = (
        difference(layout.freedoms.motion(face, point, way), layout.freedoms.motion(hub, point, way))
        for way in (out, cross(hub.axis, out))
    )
    if layout.is_news(outward):
        layout.add_linear(out, ([centre], [point]), [hub, face], best_view=hub.axis)
    if is_round_angle(angle.value) and layout.is_news(onward):
        layout.dimensions.append(angle)

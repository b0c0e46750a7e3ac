"""What lies between two picked faces."""

from __future__ import annotations

from math import acos, dist, hypot, pi
from typing import Any

from pacdsl.apps.viewer.wording import length
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.units import show_angle
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.vectors import across
from pacdsl.runtimes.kernel.topology import Face

_SAME_ANGLE = 2e-5
_TURNED = ("cylinder", "cone", "torus")


def between(one: Face, other: Face) -> dict[str, Any]:
    """`ends` are the two nearest points. Each of `rows` is a name and a figure."""
    gap = min(
        (mine.gap(theirs) for mine in one.brep_faces for theirs in other.brep_faces), key=lambda gap: gap.distance
    )
    pair = sorted(
        (one.analytic, other.analytic), key=lambda surface: (surface.kind != "plane", surface.kind == "sphere")
    )
    return {"ends": [gap.here, gap.there], "rows": _span("Least distance", gap.here, gap.there) + _relation(*pair)}


def between_points(here: Vec, there: Vec) -> dict[str, Any]:
    """As `between`, for the places that were clicked. A mesh has no exact faces to measure from."""
    return {"ends": [here, there], "rows": _span("Point to point", here, there)}


def _span(name: str, here: Vec, there: Vec) -> list[tuple[str, str]]:
    steps = {axis: step for axis, step in zip("XYZ", subtract(there, here), strict=True) if abs(step) > 1e-6}
    parts = [(f"along {axis}", length(abs(step))) for axis, step in steps.items()]
    return [(name, length(dist(here, there))), *(parts if len(parts) > 1 else ())]


def _relation(first: Analytic, second: Analytic) -> list[tuple[str, str]]:
    """A plane comes first, and a sphere last."""
    if not {first.kind, second.kind} <= {"plane", "sphere", *_TURNED}:
        return []
    apart, cosine = subtract(second.origin, first.origin), dot(first.axis, second.axis)
    angle = acos(min(abs(cosine), 1.0))
    along, aside = length(abs(dot(apart, first.axis))), length(hypot(*across(apart, first.axis)))
    if first.kind == "sphere":
        return [("Centre to centre", length(hypot(*apart)))]
    if second.kind == "sphere":
        return [("Plane to centre", along) if first.kind == "plane" else ("Axis to centre", aside)]
    if second.kind == "plane":
        # The normals point outward, so this is the angle of the corner that the faces would make.
        return [("Plane to plane", along) if angle < _SAME_ANGLE else ("Angle", _degrees(pi - acos(cosine)))]
    if first.kind == "plane":
        tilt = pi / 2 - angle
        return [("Plane to axis", along) if tilt < _SAME_ANGLE else ("Angle of plane to axis", _degrees(tilt))]
    return [("Axis to axis", aside) if angle < _SAME_ANGLE else ("Angle of the axes", _degrees(angle))]


def _degrees(radians: float) -> str:
    return show_angle(radians).replace("deg", "°")

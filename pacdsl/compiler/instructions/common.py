"""The types that the arguments of operations share."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

from pacdsl.compiler.graph import Kind

Vec = tuple[float, float, float]
# Three rows of four: a rotation or reflection times a uniform scale, and then the translation in the last column.
Matrix = tuple[tuple[float, ...], ...]
# A tag and then Vecs or numbers. Plain tuples, so that they print as they are into a script.
#   ("line", start, end)      ("arc", start, middle, end)      ("bezier", *control_points)
#   ("spline", *points)       a cubic through the points, by chord length
# and three that are a whole closed curve, counter-clockwise in a plane of constant z where they have a centre:
#   ("circle", centre, radius)      ("ellipse", centre, x_radius, y_radius)      ("closed_spline", *points)
Leg = tuple[Any, ...]
Loop = tuple[Leg, ...]
Corners = Literal["round", "sharp"]

PLURAL: dict[Kind, Kind] = {
    "sketch": "sketches",
    "curve": "curves",
    "surface": "surfaces",
    "solid": "solids",
    "mesh": "meshes",
}
SINGULAR: dict[Kind, Kind] = {many: one for one, many in PLURAL.items()}


class NoArgs(TypedDict):
    pass

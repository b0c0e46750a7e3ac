"""Questions about shapes, whose answers are JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, get_args

from pacdsl.compiler.graph import Node, Op

# fmt: off
Measurement = Literal[
    "volume", "area", "length", "centroid", "bounds", "members", "count", "distance", "contains", "overlap", "min_wall",
    "curve_at", "closed", "surface_at", "sun_hours", "min_draft", "hits", "closest",
    "flat_normal", "flat_pattern",
    "step_contents", "piece_order", "ancestors", "frame", "inertia", "shape_classes", "holes", "drilled_walls",
    "corners", "crossings", "voronoi", "nest", "label_point", "dimension", "hidden_lines",
]
# fmt: on
MEASUREMENTS = {name: Op(name, dict) for name in get_args(Measurement)}


def measure(name: Measurement, shapes: Sequence[Node], /, **args: Any) -> Node:
    """A node whose result is JSON. Over several shapes, the first five are totals.

    volume, area, length -> a number       centroid(densities?) -> [x, y, z]       bounds -> [low corner, high corner]
    members (of one plural shape) -> how many
    count(query; the shape, then the query's others) -> how many match
    distance(first: how many of the shapes are the first party, points: two tuples of Vecs, one a party) -> the least
    contains(points) -> a bool each; the boundary counts as inside
    overlap(first: as for distance, or None for the worst pair among all; for `tapped` and `pitches`, see
        `hole_memory.overlap_of`) -> a volume
    step_contents(the arguments of `load`; no shapes) -> `step_files.Contents`
    piece_order -> the indices of the solids, in the order of `pieces`
    ancestors (of a plural shape's members, among the other shapes) -> an index or None, and whether it is unchanged
    frame(query; shapes as for count) -> {"at", "normal"} of the one match; `at` is None for a flat face
    flat_normal (of a flat surface) -> its normal
    inertia(densities, axis, at: a point, or None for the centre of mass) -> the moment about that axis
    shape_classes -> for each solid, the index of the first that is congruent with it
    holes(query or None, remembered; shapes as for count) -> the rows of `hole_memory.listed_holes`
    drilled_walls(bores: each a point and a radius, toward; a solid after and before) -> each bore's new spans of wall
    hits(points, toward) -> where the endless line through each first meets the shape      closest(point) -> a point
    flat_pattern(k or stretch) -> `sheet_metal.FlatPattern`
    corners (of curves) -> points       crossings (a curve, then a curve or a surface) -> points along the first
    voronoi(points; a sketch) -> [{"corners", "area"}, ...]; the area is None for a cell that must be clipped
    nest(sheet, gap, turns) -> {"places": [[sheet, turn, x, y], ...], "sheets": [{"parts", "used"}, ...]}
    label_point (of a sketch) -> [u, v]
    min_wall -> a length, `placed`       min_draft(pull) -> an angle, `placed`
    curve_at(fractions) -> [{"point", "tangent", "curvature"}, ...]       closed (of one curve) -> a bool
    surface_at(fractions: (u, v) pairs) -> [{"point", "normal", "u_direction"}, ...]
    dimension(queries, name; the parts, then the queries' others) -> as `asked_dimension` gives it
    hidden_lines(axes, hidden) -> the `Linework` of a view
    sun_hours(first: how many are surfaces, the rest being shade, latitude, day or None) -> hours for each surface
    """
    return Node(MEASUREMENTS[name], "value", *shapes, **args)

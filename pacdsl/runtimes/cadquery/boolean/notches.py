"""What one tool does to a solid whose edges it may cross, in a form that can be moved and done again.

Whatever isn't plain raises ArithmeticError, and is left to the general boolean.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.Geom2d import Geom2d_Curve
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_SHELL, TopAbs_SOLID, TopAbs_VERTEX
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.cadquery.boolean.bop import boolean_with, images_of, run_builder
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces
from pacdsl.runtimes.cadquery.boolean.hosts import Anchor
from pacdsl.runtimes.cadquery.boolean.tangency import widest_hairline
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.occt.analytic import normal_at, stored_surface
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, point_of, uses
from pacdsl.runtimes.occt.mass import mass_of

_EXACT = 1e-9

Sides = dict[int, list[tuple[int, TopoDS_Edge]]]


class Rim(NamedTuple):
    """A new edge of one of the solid's faces, as that face uses it. The anchor is at its middle."""

    edge: TopoDS_Edge
    course: Geom2d_Curve
    anchor: Anchor


class Notch(NamedTuple):
    """`walls` are the new faces. The solid's edges are divided at the `cuts`, and lose the parts that hold the `gaps`.

    `gain` is the change in volume, and `joins` is whether two of the solid's shells become one.
    """

    walls: list[TopoDS_Shape]
    rims: list[Rim]
    cuts: list[TopoDS_Shape]
    gaps: list[Vec]
    hull: Hull
    gain: float
    joins: bool


def notch_of(op: str, solid: TopoDS_Shape, tool: TopoDS_Shape) -> Notch:
    algorithm = boolean_with(op, [tool])
    try:
        result = run_builder(algorithm, [solid], 0.0)
    except RuntimeError as failure:
        raise ArithmeticError("the kernel fails on one of them") from failure
    shells = indexed(result, TopAbs_SHELL).Extent() - indexed(solid, TopAbs_SHELL).Extent()
    if algorithm.HasWarnings() or indexed(result, TopAbs_SOLID).Extent() != 1 or shells > 0:
        raise ArithmeticError("one of them makes a piece or a void of its own")
    if BRep_Tool.MaxTolerance_s(result, TopAbs_VERTEX) > 10 * FUZZY or widest_hairline([solid, tool], flat=False):
        raise ArithmeticError("their faces almost coincide")
    faces, edges = list(uses(result, TopAbs_FACE)), indexed(result, TopAbs_EDGE)
    sides = sides_of(faces, edges)
    numbers, old_faces = indexed(result, TopAbs_FACE), distinct(solid, TopAbs_FACE)
    owners = {
        number - 1: row
        for row, face in enumerate(old_faces)
        for part in images_of(algorithm, face)
        if (number := numbers.FindIndex(part))
    }
    added = [face for row, face in enumerate(faces) if row not in owners]
    _adopt_flush_faces(faces, sides, owners)
    old_edges, kept, cuts, gaps = indexed(solid, TopAbs_EDGE), set(), [], []
    for number, old_sides in sides_of(old_faces, old_edges).items():
        old = old_edges.FindKey(number)
        parts = [TopoDS.Edge(part) for part in images_of(algorithm, old)]
        ends = [point_of(vertex) for vertex in uses(old, TopAbs_VERTEX)]
        for part in parts:
            new_sides = sides.get(edges.FindIndex(part), [])
            if sorted(owners.get(row, -1) for row, _ in new_sides) == [row for row, _ in old_sides]:
                kept.add(edges.FindIndex(part))
            elif any(_is_among(vertex, ends) for vertex in uses(part, TopAbs_VERTEX)):
                raise ArithmeticError("one of them takes a corner")
            else:
                curve = BRepAdaptor_Curve(part)
                gaps.append(curve.Value((curve.FirstParameter() + curve.LastParameter()) / 2).Coord())
        cuts += [vertex for vertex in distinct(compound(parts), TopAbs_VERTEX) if not _is_among(vertex, ends)]
    rims = [
        _rim(edge, faces[row])
        for number, pair in sides.items()
        if number not in kept and len({owners.get(row) for row, _ in pair}) > 1
        for row, edge in pair
        if row in owners
    ]
    if not added or not rims or any(len(pair) != 2 for pair in sides.values()):
        raise ArithmeticError("one of them misses, or only touches")
    walls = [face for row, face in enumerate(faces) if row not in owners]
    gain = mass_of(result, 3).volume - mass_of(solid, 3).volume
    return Notch(walls, rims, cuts, gaps, hull_of_faces(added), gain, shells < 0)


def sides_of(faces: Sequence[TopoDS_Shape], edges: TopTools_IndexedMapOfShape) -> Sides:
    """For the number of each edge that has a length, the rows of its faces in order, with their uses of it."""
    sides = defaultdict(list)
    for row, face in enumerate(faces):
        for edge in map(TopoDS.Edge, uses(face, TopAbs_EDGE)):
            if not BRep_Tool.Degenerated_s(edge):
                sides[edges.FindIndex(edge)].append((row, edge))
    return dict(sides)


def _adopt_flush_faces(faces: Sequence[TopoDS_Shape], sides: Sides, owners: dict[int, int]) -> None:
    """A face of the tool that continues one of the solid's, as the end of a fin does, becomes a part of it."""
    for pair in sides.values():
        old, new = sorted((pair[0][0], pair[-1][0]), key=lambda row: row not in owners)
        if old in owners and owners.get(new) != owners[old]:
            one, other = stored_surface(faces[old]), stored_surface(faces[new])
            if not one.continues(other):
                continue
            apart = abs(dot(subtract(other.origin, one.origin), one.axis)) + sine(one.axis, other.axis)
            if one.kind != "plane" or apart > _EXACT or new in owners:
                raise ArithmeticError("faces would have to be merged")
            owners[new] = owners[old]


def _rim(edge: TopoDS_Edge, on: TopoDS_Shape) -> Rim:
    course = BRepAdaptor_Curve2d(edge, face := TopoDS.Face(on))
    place = course.Value((course.FirstParameter() + course.LastParameter()) / 2).Coord()
    point, normal = normal_at(BRepAdaptor_Surface(face, False), face.Orientation() == TopAbs_REVERSED, *place)
    return Rim(edge, course.Curve(), Anchor(point, normal, place))


def _is_among(vertex: TopoDS_Shape, points: Sequence[Vec]) -> bool:
    return any(math.dist(point_of(vertex), point) < CLEARANCE for point in points)

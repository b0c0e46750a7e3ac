"""What one tool leaves on the surfaces near it: loops in them, and those of its own faces that the loops bound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from OCP.BOPAlgo import BOPAlgo_Builder
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.Geom2d import Geom2d_Curve
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.tolerances import FUZZY
from pacdsl.runtimes.cadquery.boolean.bop import images_of, run_builder
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces
from pacdsl.runtimes.cadquery.boolean.hosts import Anchor
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, uses


class Loop(NamedTuple):
    """A hole in the blank with this number. Each edge comes with its course over that blank.

    One that lies across a seam has `cuts` there, and its edges then make no wire.
    """

    blank: int
    wire: TopoDS_Shape
    courses: list[tuple[TopoDS_Edge, Geom2d_Curve]]
    anchor: Anchor
    cuts: tuple[TopoDS_Vertex, ...] = ()


class Feature(NamedTuple):
    """One connected piece of what a tool takes or adds, and a hull around it."""

    faces: list[TopoDS_Shape]
    loops: list[Loop]
    hull: Hull


def trace(op: str, tool: TopoDS_Shape, blanks: Sequence[TopoDS_Shape]) -> list[Feature]:
    """The tool's features. There are none unless all that it does to the blanks is to make plain holes in them."""
    algorithm, own = BOPAlgo_Builder(), distinct(tool, TopAbs_FACE)
    try:
        whole = run_builder(algorithm, [compound(list(blanks)), compound(own)], 0.0, parallel=False)
    except RuntimeError:
        return []
    if algorithm.HasWarnings() or BRep_Tool.MaxTolerance_s(whole, TopAbs_VERTEX) > 10 * FUZZY:
        return []
    parts = [part.Reversed() if op == "cut" else part for face in own for part in images_of(algorithm, face)]
    of_tool, edges = indexed(compound(parts), TopAbs_FACE), indexed(whole, TopAbs_EDGE)
    holes: list[tuple[Loop, TopoDS_Shape]] = []
    for number, blank in enumerate(blanks):
        pieces = images_of(algorithm, blank)
        if any(map(of_tool.Contains, pieces)) or (found := _holes(number, blank, pieces)) is None:
            return []
        holes += found
    # In a closed shell the two faces at an edge run along it in opposite ways, which tells the parts that stay.
    rims = {
        edges.FindIndex(edge): (row, edge.Orientation())
        for row, (loop, _) in enumerate(holes, start=len(parts))
        for edge, _ in loop.courses
    }
    links, first_user, staying, going = [], dict[int, int](), [], set()
    for row, part in enumerate(parts):
        for edge in uses(part, TopAbs_EDGE):
            if (number := edges.FindIndex(edge)) not in rims:
                links.append((first_user.setdefault(number, row), row))
            elif edge.Orientation() == rims[number][1]:
                going.add(row)
            else:
                links.append((row, rims[number][0]))
                staying.append(number)
    groups = [group for group in linked(len(parts) + len(holes), links) if max(group) >= len(parts)]
    if sorted(staying) != sorted(rims) or any(going.intersection(group) for group in groups):
        return []
    features = []
    for group in groups:
        faces = [parts[row] for row in group if row < len(parts)]
        mouths = [holes[row - len(parts)] for row in group if row >= len(parts)]
        hull = hull_of_faces([*faces, *(disc for _, disc in mouths)])
        features.append(Feature(faces, [loop for loop, _ in mouths], hull))
    return features


def _holes(number: int, blank: TopoDS_Shape, pieces: list[TopoDS_Shape]) -> list[tuple[Loop, TopoDS_Shape]] | None:
    """Each new loop with the piece inside it, or None if the blank was divided in any other way."""
    border = indexed(blank, TopAbs_EDGE)
    discs = [piece for piece in pieces if not any(map(border.Contains, uses(piece, TopAbs_EDGE)))]
    if len(discs) != len(pieces) - 1 or any(disc.NbChildren() != 1 for disc in discs):
        return None
    rest = next(piece for piece in pieces if piece not in discs)
    expected = border.Extent() + sum(indexed(disc, TopAbs_EDGE).Extent() for disc in discs)
    if rest.NbChildren() != len(pieces) or indexed(rest, TopAbs_EDGE).Extent() != expected:
        return None
    return [(loop_in(number, disc, next(uses(disc, TopAbs_WIRE)).Reversed()), disc) for disc in discs]


def loop_in(number: int, on: TopoDS_Shape, wire: TopoDS_Shape) -> Loop:
    """The wire as a hole in the surface of a face."""
    face = TopoDS.Face(on)
    edges = [TopoDS.Edge(edge) for edge in uses(wire, TopAbs_EDGE)]
    courses = [BRepAdaptor_Curve2d(edge, face) for edge in edges]
    place = courses[0].Value(courses[0].FirstParameter()).Coord()
    point, normal = normal_at(BRepAdaptor_Surface(face, False), face.Orientation() == TopAbs_REVERSED, *place)
    pairs = [(edge, course.Curve()) for edge, course in zip(edges, courses, strict=True)]
    return Loop(number, wire, pairs, Anchor(point, normal, place))

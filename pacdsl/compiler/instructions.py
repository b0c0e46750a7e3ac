"""The instruction set: the only constructors of graph nodes, and the meaning of each operation.

Lengths are millimetres and angles radians. A sketch is planar faces in z=0 whose normal is +Z. Shapes are made at the
origin and placed by `transform`, so a repeated shape is one node. Any result may be empty or in several pieces.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pacdsl.compiler.graph import Kind, Node
from pacdsl.compiler.selectors import Selector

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

PLURAL: dict[Kind, Kind] = {"sketch": "sketches", "curve": "curves", "surface": "surfaces", "solid": "solids"}
SINGULAR: dict[Kind, Kind] = {many: one for one, many in PLURAL.items()}


class Hole(NamedTuple):
    """`point` is on the axis. Depths count from where a disc of the hole's own radius first touches material."""

    point: Vec
    radius: float
    depth: float | None = None
    cbore_radius: float | None = None
    cbore_depth: float | None = None
    csink_radius: float | None = None
    csink_angle: float | None = None


def curve(legs: Loop) -> Node:
    """Legs that meet end to start. The curve is closed if the last ends where the first starts."""
    return Node("curve", "curve", legs=legs)


def helix(radius: float, pitch: float, turns: float, left: bool) -> Node:
    """From (radius, 0, 0), rising along +Z."""
    return Node("helix", "curve", radius=radius, pitch=pitch, turns=turns, left=left)


def region(outer: Loop, holes: tuple[Loop, ...] = ()) -> Node:
    """Closed loops in z=0, running either way. The holes lie inside `outer` and apart from each other."""
    return Node("region", "sketch", outer=outer, holes=holes)


def fill(boundary: Node) -> Node:
    """The sketch inside a closed curve that lies parallel to XY."""
    return Node("fill", "sketch", boundary)


def outline(shape: Node) -> Node:
    """The outer boundary of a one-piece sketch (counter-clockwise) or surface."""
    return Node("outline", "curve", shape)


def trim(shape: Node, start: float, end: float) -> Node:
    """Between two fractions of arc length."""
    return Node("trim", "curve", shape, start=start, end=end)


def extend(shape: Node, by: float) -> Node:
    """Longer by `by` at each end, straight along its tangents."""
    return Node("extend", "curve", shape, by=by)


def join(curves: Sequence[Node]) -> Node:
    """One curve from several that meet, in any order and direction. It runs the way the first does."""
    return Node("join", "curve", *curves)


def extrude(sketch: Node, height: float, taper: float = 0.0, twist: float = 0.0) -> Node:
    """From z=0 to z=height, which may be negative. At the far end the sketch is offset inward by
    |height| * tan(taper), and turned by `twist` about +Z."""
    return Node("extrude", "solid", sketch, height=height, taper=taper, twist=twist)


def drag(shape: Node, by: Vec) -> Node:
    """What a curve (a surface) or a surface (a solid) sweeps out along a vector."""
    return Node("drag", "surface" if shape.kind == "curve" else "solid", shape, by=by)


def revolve(shape: Node, angle: float, pitch: float = 0.0) -> Node:
    """Turns about +Z by `angle`, which may be negative, and rises by pitch * angle / 2 pi. A sketch first stands up
    so that its (x, y) are (x, z); a curve is taken where it is."""
    return Node("revolve", "surface" if shape.kind == "curve" else "solid", shape, angle=angle, pitch=pitch)


def sweep(sketch: Node, path: Node, up: Vec | None) -> Node:
    """The language's `sweep`, with its default for `up`. Sharp corners of the path are mitred."""
    return Node("sweep", "solid", sketch, path, up=up)


def loft(sections: Sequence[Node], ruled: bool) -> Node:
    """Through planar surfaces (a solid) or curves (a surface), oriented alike and aligned for least twist."""
    return Node("loft", "surface" if sections[0].kind == "curve" else "solid", *sections, ruled=ruled)


def thicken(surface: Node, by: float) -> Node:
    return Node("thicken", "solid", surface, by=by)


def cap(surface: Node) -> Node:
    """Closes each planar opening."""
    return Node("cap", "solid", surface)


def flip(surface: Node) -> Node:
    return Node("flip", "surface", surface)


def union(shapes: Sequence[Node]) -> Node:
    """Of sketches or of solids."""
    return Node("union", shapes[0].kind, *shapes)


def cut(target: Node, tools: Sequence[Node]) -> Node:
    """Sketches from a sketch, or solids from a solid or surface. Tools may overlap each other. The build notes
    which of them take nothing from the target."""
    return Node("cut", target.kind, target, *tools)


def intersect(first: Node, second: Node) -> Node:
    """Two sketches, two solids, or a surface and a solid."""
    return Node("intersect", first.kind, first, second)


def drill(solid: Node, holes: tuple[Hole, ...], toward: Vec, endless: bool) -> Node:
    """Along the unit vector `toward`: an endless line through each point, or one that starts there. The build notes
    which holes meet no material. Written once above the kernels, from `revolve` and `cut`."""
    return Node("drill", "solid", solid, holes=holes, toward=toward, endless=endless)


def blend(op: Literal["fillet", "chamfer"], solid: Node, query: Selector, others: Sequence[Node], size: float) -> Node:
    """`others` are the shapes that the query's `on` counts through."""
    return Node(op, "solid", solid, *others, query=query, size=size)


def shell(solid: Node, query: Selector | None, others: Sequence[Node], wall: float) -> Node:
    return Node("shell", "solid", solid, *others, query=query, wall=wall)


def find(shape: Node, query: Selector, others: Sequence[Node], kind: Kind) -> Node:
    """The matches, in the order of `pieces`. `kind` is `curves` for edges, else `surfaces`."""
    return Node("find", kind, shape, *others, query=query)


def round_corners(sketch: Node, radius: float, near: tuple[Vec, ...] | None) -> Node:
    """Every corner, or the one nearest each point."""
    return Node("round_corners", "sketch", sketch, radius=radius, near=near)


def offset(shape: Node, by: float, corners: Corners) -> Node:
    """The language's `offset`, of any kind of shape."""
    return Node("offset", shape.kind, shape, by=by, corners=corners)


def split(shape: Node, cutters: Sequence[Node], planes: tuple[tuple[Vec, Vec], ...]) -> Node:
    """By curves, surfaces and endless planes (a point and a normal). Seams never cut. In the order of `pieces`."""
    return Node("split", PLURAL[shape.kind], shape, *cutters, planes=planes)


def pieces(shape: Node) -> Node:
    """Connected pieces, by centroid to 0.01 mm (z, then y, then x), then largest first."""
    return Node("pieces", PLURAL[shape.kind], shape)


def panels(surface: Node, nu: int, nv: int) -> Node:
    """At equal fractions of arc length, u running fastest."""
    return Node("panels", "surfaces", surface, nu=nu, nv=nv)


def section(shape: Node) -> Node:
    """By z=0: a sketch of a solid, or the curves of a surface in the order of `pieces`."""
    return Node("section", "sketch" if shape.kind == "solid" else "curves", shape)


def item(members: Node, index: int) -> Node:
    return Node("item", SINGULAR[members.kind], members, index=index)


def transform(shape: Node, matrix: Matrix, kind: Kind | None = None) -> Node:
    """A mirrored solid stays right side out, a mirrored surface's normal is mirrored, and a sketch's stays +Z.
    A sketch becomes a surface when `kind` says so."""
    return Node("transform", kind or shape.kind, shape, matrix=matrix)


def load(path: str, digest: str, kind: Kind) -> Node:
    """A STEP file's solids or a DXF file's closed outlines, in mm. `digest` is of the file's bytes."""
    return Node("load", kind, path=path, digest=digest)


def ref(path: str, digest: str, guid: str, kind: Kind) -> Node:
    """An object of a .3dm file, in mm."""
    return Node("ref", kind, path=path, digest=digest, guid=guid)


def given(archives: tuple[str, ...], scale: float, kind: Kind) -> Node:
    """A parameter's value, as the JSON text of an openNURBS object whose unit is `scale` mm. Only a sketch may be
    several: level outlines, of which one inside another is a hole."""
    return Node("given", kind, archives=archives, scale=scale)


def measure(name: str, shapes: Sequence[Node], /, **args: Any) -> Node:
    """A node whose result is JSON. Over several shapes, the first five are totals.

    volume, area, length -> a number       centroid -> [x, y, z]       bounds -> [low corner, high corner]
    members (of one plural shape) -> how many
    count(query; the shape, then the query's others) -> how many match
    distance(first: how many of the shapes are the first party, points: two tuples of Vecs, one a party) -> the least
    contains(points) -> a bool each; the boundary counts as inside
    overlap(first: as for distance, or None for the worst pair among all) -> a volume
    min_wall -> a length
    curve_at(fractions) -> [{"point", "tangent", "curvature"}, ...]       closed (of one curve) -> a bool
    surface_at(fractions: (u, v) pairs) -> [{"point", "normal", "u_direction"}, ...]
    sun_hours(first: how many are surfaces, the rest being shade, latitude, day or None) -> hours for each surface
    """
    return Node(name, "value", *shapes, **args)

"""The instruction set. Each operation has its arguments, its declaration, and a constructor that says what it means.

Lengths are millimetres and angles radians. A sketch is planar faces in z=0 whose normal is +Z. Shapes are made at the
origin and placed by `transform`, so a repeated shape is one node. Any result may be empty or in several pieces.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import tan
from typing import Any, Literal, NamedTuple, TypedDict, get_args

from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.graph import Kind, Node, Op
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

PLURAL: dict[Kind, Kind] = {
    "sketch": "sketches",
    "curve": "curves",
    "surface": "surfaces",
    "solid": "solids",
    "mesh": "meshes",
}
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
    tip_angle: float | None = None
    callout: Callout | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it has one diameter and no bottom."""
        return not (self.depth or self.cbore_radius or self.csink_radius)

    @property
    def seat_depth(self) -> float:
        """How deep its counterbore or its countersink goes."""
        if self.csink_radius and self.csink_angle:
            return (self.csink_radius - self.radius) / tan(self.csink_angle / 2)
        return self.cbore_depth or 0.0


class NoArgs(TypedDict):
    pass


class CurveArgs(TypedDict):
    legs: Loop


CURVE = Op("curve", CurveArgs, local=True, unguarded="its legs are exact, and the compiler has checked that they meet")


def curve(legs: Loop) -> Node:
    """Legs that meet end to start. The curve is closed if the last ends where the first starts."""
    return Node(CURVE, "curve", legs=legs)


class HelixArgs(TypedDict):
    radius: float
    pitch: float
    turns: float
    left: bool


HELIX = Op("helix", HelixArgs)


def helix(radius: float, pitch: float, turns: float, left: bool) -> Node:
    """From (radius, 0, 0), rising along +Z."""
    return Node(HELIX, "curve", radius=radius, pitch=pitch, turns=turns, left=left)


class RegionArgs(TypedDict):
    outer: Loop
    holes: tuple[Loop, ...]


REGION = Op("region", RegionArgs, local=True)


def region(outer: Loop, holes: tuple[Loop, ...] = ()) -> Node:
    """Closed loops in z=0, running either way. The holes lie inside `outer` and apart from each other."""
    return Node(REGION, "sketch", outer=outer, holes=holes)


FILL = Op("fill", NoArgs, local=True)


def fill(boundary: Node) -> Node:
    """The sketch inside a closed curve that lies parallel to XY."""
    return Node(FILL, "sketch", boundary)


OUTLINE = Op("outline", NoArgs, local=True)


def outline(shape: Node) -> Node:
    """The outer boundary of a one-piece sketch (counter-clockwise) or surface."""
    return Node(OUTLINE, "curve", shape)


class TrimArgs(TypedDict):
    start: float
    end: float


TRIM = Op("trim", TrimArgs, local=True)


def trim(shape: Node, start: float, end: float) -> Node:
    """Between two fractions of arc length."""
    return Node(TRIM, "curve", shape, start=start, end=end)


class ExtendArgs(TypedDict):
    by: float


EXTEND = Op("extend", ExtendArgs)


def extend(shape: Node, by: float) -> Node:
    """Longer by `by` at each end, straight along its tangents."""
    return Node(EXTEND, "curve", shape, by=by)


JOIN = Op("join", NoArgs, local=True)


def join(curves: Sequence[Node]) -> Node:
    """One curve from several that meet, in any order and direction. It runs the way the first does."""
    return Node(JOIN, "curve", *curves)


class ExtrudeArgs(TypedDict):
    height: float
    taper: float
    twist: float


EXTRUDE = Op("extrude", ExtrudeArgs)


def extrude(sketch: Node, height: float, taper: float = 0.0, twist: float = 0.0) -> Node:
    """From z=0 to z=height, which may be negative. At the far end the sketch is offset inward by
    |height| * tan(taper), and turned by `twist` about +Z."""
    return Node(EXTRUDE, "solid", sketch, height=height, taper=taper, twist=twist)


class DragArgs(TypedDict):
    by: Vec


DRAG = Op("drag", DragArgs)


def drag(shape: Node, by: Vec) -> Node:
    """What a curve (a surface), a surface (a solid) or an open mesh (a closed one) sweeps out along a vector."""
    swept: dict[Kind, Kind] = {"curve": "surface", "mesh": "mesh"}
    return Node(DRAG, swept.get(shape.kind, "solid"), shape, by=by)


class RevolveArgs(TypedDict):
    angle: float
    pitch: float


REVOLVE = Op("revolve", RevolveArgs)


def revolve(shape: Node, angle: float, pitch: float = 0.0) -> Node:
    """Turns about +Z by `angle`, which may be negative, and rises by pitch * angle / 2 pi. A sketch first stands up
    so that its (x, y) are (x, z); a curve is taken where it is."""
    return Node(REVOLVE, "surface" if shape.kind == "curve" else "solid", shape, angle=angle, pitch=pitch)


class SweepArgs(TypedDict):
    up: Vec | None


SWEEP = Op("sweep", SweepArgs)


def sweep(sketch: Node, path: Node, up: Vec | None) -> Node:
    """The language's `sweep`, with its default for `up`. Sharp corners of the path are mitred."""
    return Node(SWEEP, "solid", sketch, path, up=up)


class LoftArgs(TypedDict):
    ruled: bool


LOFT = Op("loft", LoftArgs)


def loft(sections: Sequence[Node], ruled: bool) -> Node:
    """Through planar surfaces (a solid) or curves (a surface), oriented alike and aligned for least twist."""
    return Node(LOFT, "surface" if sections[0].kind == "curve" else "solid", *sections, ruled=ruled)


class ThickenArgs(TypedDict):
    by: float


THICKEN = Op("thicken", ThickenArgs)


def thicken(surface: Node, by: float) -> Node:
    return Node(THICKEN, "solid", surface, by=by)


CAP = Op("cap", NoArgs)


def cap(surface: Node) -> Node:
    """Closes each planar opening."""
    return Node(CAP, "solid", surface)


FLIP = Op("flip", NoArgs, keeps_faces=True, local=True, unguarded="it changes no geometry")


def flip(surface: Node) -> Node:
    return Node(FLIP, "surface", surface)


UNION = Op("union", NoArgs, boolean=True)


def union(shapes: Sequence[Node]) -> Node:
    """Of sketches or of solids."""
    return Node(UNION, shapes[0].kind, *shapes)


CUT = Op(
    "cut",
    NoArgs,
    boolean=True,
    modifies_first=True,
    within_first=True,
    takes_tools=True,
    may_miss=True,
    may_be_empty=True,
)


def cut(target: Node, tools: Sequence[Node]) -> Node:
    """Sketches from a sketch, or solids from a solid or surface. Tools may overlap each other. The build notes
    which of them take nothing from the target."""
    return Node(CUT, target.kind, target, *tools)


INTERSECT = Op(
    "intersect", NoArgs, boolean=True, modifies_first=True, within_first=True, may_miss=True, may_be_empty=True
)
BOOLEANS = (UNION, CUT, INTERSECT)


def intersect(first: Node, second: Node) -> Node:
    """Two sketches, two solids, or a surface and a solid."""
    return Node(INTERSECT, first.kind, first, second)


class DrillArgs(TypedDict):
    holes: tuple[Hole, ...]
    toward: Vec
    endless: bool


DRILL = Op(
    "drill",
    DrillArgs,
    modifies_first=True,
    within_first=True,
    may_miss=True,
    may_be_empty=True,
    unguarded="it is a `cut`, which is guarded",
)


def drill(solid: Node, holes: tuple[Hole, ...], toward: Vec, endless: bool) -> Node:
    """Along the unit vector `toward`: an endless line through each point, or one that starts there. The build notes
    which holes meet no material. Written once above the kernels, from `revolve` and `cut`."""
    return Node(DRILL, "solid", solid, holes=holes, toward=toward, endless=endless)


class BlendArgs(TypedDict):
    edges: tuple[Vec, ...]
    size: float


FILLET = Op("fillet", BlendArgs, modifies_first=True, within_first=True, selects="edges")
CHAMFER = Op("chamfer", BlendArgs, modifies_first=True, within_first=True, selects="edges")
BLENDS = (FILLET, CHAMFER)


def blend(op: Op[BlendArgs], solid: Node, query: Selector, others: Sequence[Node], size: float) -> Node:
    """`others` are the shapes that the query's `on` counts through."""
    return Node(op, "solid", solid, *others, query=query, size=size)


class ShellArgs(TypedDict):
    faces: tuple[Vec, ...]
    wall: float


SHELL = Op("shell", ShellArgs, modifies_first=True, within_first=True, selects="faces")


def shell(solid: Node, query: Selector | None, others: Sequence[Node], wall: float) -> Node:
    return Node(SHELL, "solid", solid, *others, query=query, wall=wall)


class FindArgs(TypedDict):
    features: tuple[tuple[Vec, ...], ...]


FIND = Op("find", FindArgs, keeps_faces=True, selects="features", local=True, unguarded="it builds nothing")


def find(shape: Node, query: Selector, others: Sequence[Node], kind: Kind) -> Node:
    """The matches, in the order of `pieces`. `kind` is `curves` for edges, else `surfaces`."""
    return Node(FIND, kind, shape, *others, query=query)


class RoundCornersArgs(TypedDict):
    radius: float
    near: tuple[Vec, ...] | None


ROUND_CORNERS = Op("round_corners", RoundCornersArgs, modifies_first=True, local=True)


def round_corners(sketch: Node, radius: float, near: tuple[Vec, ...] | None) -> Node:
    """Every corner, or the one nearest each point."""
    return Node(ROUND_CORNERS, "sketch", sketch, radius=radius, near=near)


class OffsetArgs(TypedDict):
    by: float
    corners: Corners


OFFSET = Op("offset", OffsetArgs, modifies_first=True, may_be_empty=True)


def offset(shape: Node, by: float, corners: Corners) -> Node:
    """The language's `offset`, of any kind of shape."""
    return Node(OFFSET, shape.kind, shape, by=by, corners=corners)


class SplitArgs(TypedDict):
    planes: tuple[tuple[Vec, Vec], ...]


SPLIT = Op("split", SplitArgs, keeps_faces=True, takes_tools=True, may_be_empty=True)


def split(shape: Node, cutters: Sequence[Node], planes: tuple[tuple[Vec, Vec], ...]) -> Node:
    """By curves, surfaces and endless planes (a point and a normal). Seams never cut. In the order of `pieces`."""
    return Node(SPLIT, PLURAL[shape.kind], shape, *cutters, planes=planes)


PIECES = Op("pieces", NoArgs, keeps_faces=True, passes_on=True, local=True, unguarded="it builds nothing")


def pieces(shape: Node) -> Node:
    """Connected pieces, by centroid to 0.01 mm (z, then y, then x), then largest first."""
    return Node(PIECES, PLURAL[shape.kind], shape)


class PanelsArgs(TypedDict):
    nu: int
    nv: int


PANELS = Op("panels", PanelsArgs, local=True)


def panels(surface: Node, nu: int, nv: int) -> Node:
    """At equal fractions of arc length, u running fastest."""
    return Node(PANELS, "surfaces", surface, nu=nu, nv=nv)


SECTION = Op("section", NoArgs)


def section(shape: Node) -> Node:
    """By z=0: a sketch of a solid, or the curves of a surface in the order of `pieces`."""
    return Node(SECTION, "sketch" if shape.kind == "solid" else "curves", shape)


class ItemArgs(TypedDict):
    index: int


ITEM = Op("item", ItemArgs, keeps_faces=True, passes_on=True, unguarded="it builds nothing")


def item(members: Node, index: int) -> Node:
    return Node(ITEM, SINGULAR[members.kind], members, index=index)


class TransformArgs(TypedDict):
    matrix: Matrix


TRANSFORM = Op("transform", TransformArgs, passes_on=True)


def transform(shape: Node, matrix: Matrix, kind: Kind | None = None) -> Node:
    """A mirrored solid stays right side out, a mirrored surface's normal is mirrored, and a sketch's stays +Z.
    A sketch becomes a surface when `kind` says so."""
    return Node(TRANSFORM, kind or shape.kind, shape, matrix=matrix)


class RefArgs(TypedDict):
    path: str
    digest: str
    guid: str


REF = Op("ref", RefArgs, local=True, imports=True, unguarded="the file is all that is known of the shape")


def ref(path: str, digest: str, guid: str, kind: Kind) -> Node:
    """An object of a .3dm file, in mm."""
    return Node(REF, kind, path=path, digest=digest, guid=guid)


class GivenArgs(TypedDict):
    archives: tuple[str, ...]
    scale: float
    tolerance: float


GIVEN = Op("given", GivenArgs, local=True, imports=True, unguarded="the value is all that is known of the shape")


def given(archives: tuple[str, ...], scale: float, tolerance: float, kind: Kind) -> Node:
    """A parameter's value, as the JSON text of an openNURBS object whose unit is `scale` mm. Only a sketch may be
    several: level outlines, of which one inside another is a hole. `tolerance` is the document's, in its unit."""
    return Node(GIVEN, kind, archives=archives, scale=scale, tolerance=tolerance)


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

"""How plain CadQuery might do each operation. A form is only a proposal: it is run and compared before it is used.

A form is Python in which `{0}` and `{1}` are the first operands, `{rest}` all but the first, and `{all}` all of them.
An operation with no function here is stored as data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from math import degrees, tau
from typing import Any, NamedTuple

import numpy as np
from cadquery import Location, Plane, Shape, Vector

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Kind, Op
from pacdsl.compiler.instructions import Loop, Matrix, Vec
from pacdsl.compiler.instructions.sketches import CHAMFER_CORNERS, ROUND_CORNERS
from pacdsl.runtimes.cadquery.selection import edges_at, faces_at
from pacdsl.runtimes.emitters.cadquery_primitives import moved, rectangle_of, shifted, slot_of, wire
from pacdsl.runtimes.emitters.script_text import number, placement_of, point
from pacdsl.runtimes.occt.explore import matrix_of

# The functions that a script gets if it calls them.
HELPERS = {
    "arc": '''def arc(start, middle, end):
    """The arc through three points."""
    return cf.Edge.makeThreePointArc(start, middle, end)''',
    "bezier": """def bezier(*control_points):
    return cf.Edge.makeBezier([cf.Vector(at) for at in control_points])""",
    "rounded_rect": '''def rounded_rect(width, height, radius):
    """A face, centred on the origin."""
    sharp = cf.face(cf.rect(width, height))
    return cf.fillet2D(sharp, sharp.vertices(), radius)''',
    "slot": '''def slot(length, d):
    """A face along X, centred on the origin. `length` is between the centres of its round ends."""
    x, r = length / 2, d / 2
    left = cf.Edge.makeThreePointArc((-x, -r), (-x - r, 0), (-x, r))
    right = cf.Edge.makeThreePointArc((x, r), (x + r, 0), (x, -r))
    return cf.face(cf.wire(left, cf.segment((-x, r), (x, r)), right, cf.segment((x, -r), (-x, -r))))''',
    "edges_near": '''def edges_near(shape, points):
    """For each point, the edge whose middle is nearest."""
    middles = {edge: edge.positionAt(0.5).toTuple() for edge in shape.Edges()}
    return cf.compound([min(middles, key=lambda edge: math.dist(middles[edge], at)) for at in points])''',
    "nearest": '''def nearest(parts, points):
    """For each point, the nearest of these faces or vertices."""
    return cf.compound([min(parts, key=cf.vertex(at).distance) for at in points])''',
    "in_order": '''def in_order(shapes):
    """By their centres: z, then y, then x."""
    return sorted(shapes, key=lambda shape: [round(value, 2) for value in shape.Center().toTuple()[::-1]])''',
    "stored": '''def stored(name):
    """A shape from STORED, which holds OpenCASCADE's binary form."""
    return cf.Shape.importBin(io.BytesIO(zlib.decompress(base64.b64decode(STORED[name]))))''',
    "stored_mesh": '''def stored_mesh(name):
    """The vertices and the triangles of a mesh from STORED. CadQuery has no shape for them."""
    return tuple(json.loads(zlib.decompress(base64.b64decode(STORED[name]))))''',
}
_SELECTORS = [sign + axis for sign in "><|#" for axis in "ZXY"] + ["%CIRCLE", "%LINE"]


class Task(NamedTuple):
    """`shapes` are the operands as the script makes them. In `args`, a query has been resolved to points."""

    op: Op[Any]
    kind: Kind
    shapes: Sequence[Any]
    args: Mapping[str, Any]


Proposer = Callable[[Task], Iterator[str]]
FORMS: dict[Op[Any], Proposer] = {}


def _forms_of(*operations: Op[Any]) -> Callable[[Proposer], Proposer]:
    def register(function: Proposer) -> Proposer:
        FORMS.update(dict.fromkeys(operations, function))
        return function

    return register


_FIXED = {
    ops.UNION: "{0}.fuse({rest})",
    ops.CUT: "{0}.cut({rest})",
    ops.INTERSECT: "{0}.intersect({1})",
    ops.JOIN: "cf.wire({all})",
    ops.OUTLINE: "{0}.face().outerWire()",
}


@_forms_of(*_FIXED)
def _fixed(task: Task) -> Iterator[str]:
    yield _FIXED[task.op]


@_forms_of(ops.SECTION)
def _section(task: Task) -> Iterator[str]:
    if task.kind == "sketch":
        yield "{0}.intersect(cf.plane())"


@_forms_of(ops.CURVE)
def _curve(task: Task) -> Iterator[str]:
    yield wire(task.args["legs"], closed=False)


@_forms_of(ops.HELIX)
def _helix(task: Task) -> Iterator[str]:
    pitch, turns, radius, left = (task.args[name] for name in ("pitch", "turns", "radius", "left"))
    sizes = f"pitch={number(pitch)}, height={number(pitch * turns)}, radius={number(radius)}"
    yield f"cf.Wire.makeHelix({sizes}{', lefthand=True' * left})"


@_forms_of(ops.REGION)
def _region(task: Task) -> Iterator[str]:
    return faces_of(task.args["outer"], task.args["holes"])


def faces_of(outer: Loop, holes: Sequence[Loop]) -> Iterator[str]:
    if not holes and (slot := slot_of(outer)):
        yield shifted(f"slot{point(slot[:2])}", slot[2])
    if not holes and (rectangle := rectangle_of(outer)) and rectangle[3]:
        width, height, centre, radius = rectangle
        yield shifted(f"rounded_rect{point((width, height, radius))}", centre)
    # `cf.face` may make a face that looks down, and often, but not always, an outline that runs backward mends that.
    backward = tuple((leg[0], *leg[:0:-1]) for leg in reversed(outer))
    for boundary, ending in ((outer, ""), (backward, ""), (outer, ".reverse()")):
        yield f"cf.face({', '.join(wire(loop, closed=True) for loop in (boundary, *holes))}){ending}"


@_forms_of(ops.FILL)
def _fill(task: Task) -> Iterator[str]:
    yield shifted("cf.face({0})", (0.0, 0.0, -task.shapes[0].Vertices()[0].Z))


@_forms_of(ops.EXTRUDE)
def _extrude(task: Task) -> Iterator[str]:
    along, taper, twist = point((0, 0, task.args["height"])), task.args["taper"], task.args["twist"]
    if twist:
        yield f"cf.Solid.extrudeLinearWithRotation({{0}}.face(), (0, 0, 0), {along}, {number(degrees(twist))})"
    elif taper:
        yield f"cf.Solid.extrudeLinear({{0}}.face(), {along}, taper={number(degrees(taper))})"
    else:
        yield f"cf.extrude({{0}}, {along})"
        yield f"cf.extrude({{0}}.faces(), {along})"


@_forms_of(ops.DRAG)
def _drag(task: Task) -> Iterator[str]:
    yield f"cf.extrude({{0}}, {point(task.args['by'])})"


@_forms_of(ops.REVOLVE)
def _revolve(task: Task) -> Iterator[str]:
    if not task.args["pitch"]:
        angle, profile = task.args["angle"], "{0}.moved(rx=90)" if task.kind == "solid" else "{0}"
        part = f", {number(degrees(abs(angle)))}" * (abs(angle) < tau - 1e-9)
        yield f"cf.revolve({profile}, (0, 0, 0), (0, 0, {1 if angle > 0 else -1}){part})"


@_forms_of(ops.SWEEP)
def _sweep(task: Task) -> Iterator[str]:
    start, tangent = task.shapes[1].positionAt(0), task.shapes[1].tangentAt(0)
    for up in [task.args["up"]] if task.args["up"] else [(0, 0, 1), (0, 1, 0), (1, 0, 0)]:
        if (across := Vector(up).cross(tangent)).Length > 1e-6:
            profile = _onto("{0}", Plane(start, across, tangent))
            yield f"cf.sweep({profile}, {{1}})"
            yield f'cf.sweep({profile}, {{1}}, transition="right")'


def _onto(code: str, plane: Plane) -> str:
    return moved(code, placement_of(matrix_of(Location(plane).wrapped)[:3].tolist()))


@_forms_of(ops.LOFT)
def _loft(task: Task) -> Iterator[str]:
    yield f"cf.loft([{{all}}]{', ruled=True' * (task.args['ruled'] or len(task.shapes) == 2)})"


@_forms_of(ops.THICKEN)
def _thicken(task: Task) -> Iterator[str]:
    yield f"cf.offset({{0}}, {number(task.args['by'])})"


@_forms_of(ops.OFFSET)
def _offset(task: Task) -> Iterator[str]:
    if task.kind == "sketch":
        corners = ', kind="intersection"' * (task.args["corners"] == "sharp")
        yield f"cf.face(cf.offset2D({{0}}.wires(), {number(task.args['by'])}{corners}))"


@_forms_of(ROUND_CORNERS, CHAMFER_CORNERS)
def _corners(task: Task) -> Iterator[str]:
    """The face's methods are used, since `cf.fillet2D` fails on a single vertex."""
    near = task.args["near"]
    corners = "{0}.Vertices()" if near is None else f"nearest({{0}}.Vertices(), {_points(near)})"
    method, size = ("fillet2D", "radius") if task.op is ROUND_CORNERS else ("chamfer2D", "size")
    yield f"{{0}}.face().{method}({number(task.args[size])}, {corners})"


@_forms_of(*ops.BLENDS)
def _blend(task: Task) -> Iterator[str]:
    chosen = list(dict.fromkeys(edges_at(task.shapes[0], task.args["edges"])))
    middles = _points([edge.positionAt(0.5).toTuple() for edge in chosen])
    edges = _selector(task.shapes[0], "edges", chosen) or f"edges_near({{0}}, {middles})"
    yield f"cf.{task.op.name}({{0}}, {edges}, {number(task.args['size'])})"


@_forms_of(ops.SHELL)
def _shell(task: Task) -> Iterator[str]:
    faces, points = "None", task.args["faces"]
    if points:
        chosen = faces_at(task.shapes[0], points)
        faces = _selector(task.shapes[0], "faces", chosen) or f"nearest({{0}}.Faces(), {_points(points)})"
    for corners in ("", ', kind="arc"'):
        yield f"cf.hollow({{0}}, {faces}, {number(-task.args['wall'])}{corners})"


def _points(points: Sequence[Vec]) -> str:
    """They only pick a part, so they needn't be exact."""
    return f"[{', '.join(point(at, 3) for at in points)}]"


def _selector(shape: Shape, method: str, chosen: Sequence[Shape]) -> str | None:
    """A call with a selector in CadQuery's own words, if a short one picks just these edges or faces."""

    def picked(text: str | None) -> set[Shape]:
        found = getattr(shape, method)(text)
        return set(getattr(found, method.capitalize())())

    wanted = set(chosen)
    if wanted == picked(None):
        return f"{{0}}.{method}()"
    singles = {text: picked(text) for text in _SELECTORS}
    options = dict(singles)
    for (one, these), (other, those) in combinations(singles.items(), 2):
        options |= {f"{one} and {other}": these & those, f"{one} or {other}": these | those}
    options |= {f"not {text}": picked(None) - these for text, these in singles.items() if not these & wanted}
    return next((f'{{0}}.{method}("{text}")' for text, these in options.items() if these == wanted), None)


@_forms_of(ops.PIECES, ops.SPLIT)
def _pieces(task: Task) -> Iterator[str]:
    planes = [_onto("cf.plane()", Plane(at, normal=normal)) for at, normal in task.args.get("planes", ())]
    cutters = planes + ["{rest}"] * (len(task.shapes) > 1)
    whole = f"{{0}}.split({', '.join(cutters)})" if cutters else "{0}"
    yield f"in_order({whole}.{'Solids' if task.kind == 'solids' else 'Faces'}())"


@_forms_of(ops.TRANSFORM)
def _scaled_or_mirrored(task: Task) -> Iterator[str]:
    matrix = np.array(task.args["matrix"])
    factor = float(np.cbrt(np.linalg.det(matrix[:, :3])))
    code = "{0}" + f".scale({number(abs(factor), 12)})" * (number(abs(factor), 12) != "1")
    matrix[:, :3] /= abs(factor)
    if factor < 0:
        axis = int(np.argmin(matrix.diagonal()))
        code += f'.mirror("{("YZ", "XZ", "XY")[axis]}")'
        matrix[:, axis] *= -1
    rigid: Matrix = tuple(map(tuple, matrix.tolist()))
    yield moved(code, placement_of(rigid))

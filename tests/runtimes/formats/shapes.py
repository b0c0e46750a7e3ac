"""Shapes that between them have every kind of curve and surface, and models made of them."""

import math
from functools import cache

import cadquery as cq
from cadquery import Solid, Workplane, func
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.TopoDS import TopoDS

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.export import export
from pacdsl.runtimes.formats.model import Item, Model

AWKWARD = "it's <b>\"é\" & 部品 \\X2\\ 🔩');#1=X("
WAVE = [(10, 0), (14, 5), (9, 12), (12, 20)]
BLOB = [(10, 0), (3, 8), (-9, 5), (-6, -7), (4, -9)]


def item(shape, name="part", kind="solid", **style):
    return Item(name, "00000000-0000-0000-0000-000000000001", OcctBody(shape, kind), **style)


def model(*items, title="Test", unit="mm"):
    return Model(title, unit, tuple(one if isinstance(one, Item) else item(one) for one in items))


def written(folder, extension, *items, **about):
    path = folder / f"model{extension}"
    assert export(model(*items, **about), [path]) == []
    return path


def placed_copies():
    """Three of one off-centre 1×2×3 box, and the corners of their bounds."""
    box = Solid.makeBox(1, 2, 3, (1, 0, 0))
    red, blue = (1.0, 0.0, 0.0, 1.0), (0.2, 0.4, 0.8, 0.5)
    items = [
        item(box.moved(z=5), "pins[0]", color=red, layer="Stahl", part="pins"),
        item(box.moved(x=10, rz=90), "pins[1]", color=red, layer="Stahl", part="pins"),
        item(box.moved(y=20), AWKWARD, color=blue, layer=AWKWARD),
    ]
    return items, [[(1, 0, 5), (2, 2, 8)], [(8, 1, 0), (10, 2, 3)], [(1, 20, 0), (2, 22, 3)]]


def ball(radius):
    return Solid.makeSphere(radius, angleDegrees1=-90)


def plate(centres, hole, width, depth, height=3):
    """`hole` is a wire around the origin."""
    face = BRepBuilderAPI_MakeFace(Workplane().rect(width, depth).val().wrapped)
    for x, y in centres:
        face.Add(TopoDS.Wire(hole.translate((x, y, 0)).wrapped.Reversed()))
    return Solid.extrudeLinear(cq.Face(face.Face()), (0, 0, height))


def grid(count, pitch=5):
    return [((i - (count - 1) / 2) * pitch, (j - (count - 1) / 2) * pitch) for i in range(count) for j in range(count)]


def sheet():
    rows = [[cq.Vector(x * 10, y * 10, 4 * math.sin(x) * math.cos(y)) for x in range(5)] for y in range(5)]
    return cq.Face.makeSplineApprox(rows)


def _spring():
    path = cq.Wire.makeHelix(6, 8, 6)
    section = cq.Wire.makeCircle(1.5, path.startPoint(), path.tangentAt(0))
    return Solid.sweep(section, [], path, isFrenet=True)


def _turned(profile):
    return profile.close().revolve(360, (0, 0), (0, 1))


_MAKERS = {
    "box": lambda: Solid.makeBox(10, 20, 30),
    "sphere": lambda: ball(10),
    "dome": lambda: Solid.makeSphere(10),
    "cone": lambda: Solid.makeCone(10, 0, 20),
    "funnel": lambda: Solid.makeCone(2, 10, 20),
    "torus": lambda: Solid.makeTorus(20, 4),
    "elbow": lambda: Workplane("XZ").center(20, 0).circle(6).circle(4).revolve(90, (-20, 0), (-20, 1)),
    "rounded": lambda: Workplane().box(20, 30, 10).edges().fillet(2),
    "countersunk": lambda: Workplane().box(30, 30, 8).faces(">Z").workplane().cskHole(5, 10, 90),
    "fat fillet": lambda: Workplane().circle(5).extrude(10).faces(">Z").fillet(4),
    "cross drilled": lambda: Workplane().cylinder(30, 8).cut(Workplane("YZ").cylinder(30, 3)),
    "bead": lambda: ball(10).cut(Solid.makeCylinder(3, 30, (2, -15, 1), (0, 1, 0))),
    "cavity": lambda: Solid.makeBox(20, 20, 20, (-10, -10, -10)).cut(ball(5)),
    "sliced cone": lambda: Solid.makeCone(10, 0, 20).cut(Solid.makeBox(20, 40, 40, (3, -20, -5))),
    "oval": lambda: Workplane().ellipse(10, 4).extrude(5),
    "blob": lambda: Workplane().spline(BLOB, periodic=True, makeWire=True).extrude(5),
    "vase": lambda: _turned(Workplane("XZ").moveTo(0, 0).lineTo(10, 0).spline(WAVE).lineTo(0, 20)),
    "spindle": lambda: _turned(Workplane("XZ").moveTo(0, 0).threePointArc((4, 10), (0, 20))),
    "apple": lambda: _turned(Workplane("XZ").moveTo(0, 0).threePointArc((16, 5), (0, 10))),
    "drilled spindle": lambda: solid("spindle").cut(Solid.makeCylinder(1, 30, (0, -15, 10), (0, 1, 0))),
    "egg": lambda: _turned(Workplane("XZ").spline([(0, 0), (6, 6), (5, 15), (0, 20)])),
    "loft": lambda: Workplane().rect(20, 10).workplane(offset=15).circle(4).loft(),
    "horn": lambda: Workplane().circle(8).workplane(offset=9).circle(3).workplane(offset=9).circle(6).loft(),
    "twisted": lambda: Workplane().rect(10, 6).twistExtrude(20, 90),
    "spring": _spring,
    "thickened": lambda: func.offset(sheet(), 1.0),
}
SOLIDS = tuple(_MAKERS)


@cache
def solid(name):
    made = _MAKERS[name]()
    return (made.val() if isinstance(made, Workplane) else made).Solids()[0]

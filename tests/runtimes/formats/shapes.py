"""Shapes that between them have every kind of curve and surface, and models made of them."""

import math
from functools import cache

import cadquery as cq
from cadquery import Solid, Workplane, func

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.model import Item, Model

WAVE = [(10, 0), (14, 5), (9, 12), (12, 20)]
BLOB = [(10, 0), (3, 8), (-9, 5), (-6, -7), (4, -9)]


def item(shape, name="part", kind="solid", **style):
    return Item(name, "00000000-0000-0000-0000-000000000001", OcctBody(shape, kind), **style)


def model(*items, title="Test", unit="mm"):
    return Model(title, unit, tuple(one if isinstance(one, Item) else item(one) for one in items))


def ball(radius):
    return Solid.makeSphere(radius, angleDegrees1=-90)


def plate(centres, hole, width, depth, height=3):
    """`hole` is a wire around the origin."""
    outer = Workplane().rect(width, depth).val()
    face = cq.Face.makeFromWires(outer, [hole.translate((x, y, 0)) for x, y in centres])
    return Solid.extrudeLinear(face, (0, 0, height))


def grid(count, pitch=5):
    return [((i - (count - 1) / 2) * pitch, (j - (count - 1) / 2) * pitch) for i in range(count) for j in range(count)]


def sheet():
    rows = [[cq.Vector(x * 10, y * 10, 4 * math.sin(x) * math.cos(y)) for x in range(5)] for y in range(5)]
    return cq.Face.makeSplineApprox(rows)


def _spring():
    path = cq.Wire.makeHelix(6, 15, 10)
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

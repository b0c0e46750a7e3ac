"""Solids that between them have every kind of surface, seam and pole."""

import cadquery as cq
from cadquery import func as f
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.BRepLib import BRepLib
from OCP.GCE2d import GCE2d_MakeSegment
from OCP.Geom import Geom_CylindricalSurface
from OCP.gp import gp_Ax3, gp_Pnt2d


def plate(columns, rows):
    outer = f.rect(10 * columns + 10, 10 * rows + 10)
    holes = [
        cq.Wire.makeCircle(2, (10 * i - 5 * (columns - 1), 10 * j - 5 * (rows - 1), 0), (0, 0, 1))
        for i in range(columns)
        for j in range(rows)
    ]

    face = BRepBuilderAPI_MakeFace(outer.wrapped, True)
    for each in holes:
        face.Add(cq.Wire(each.wrapped.Reversed()).wrapped)
    return f.extrude(cq.Face(face.Face()), (0, 0, 5))


def block():
    return cq.Workplane().box(30, 24, 12)


def thread():
    groove = cq.Workplane("XZ").polyline([(4.2, -0.2), (5.3, -0.8), (5.3, 0.8), (4.2, 0.2)]).close()
    groove = groove.sweep(cq.Workplane(obj=cq.Wire.makeHelix(2, 6, 5)), isFrenet=True)
    return f.cylinder(10, 10).moved(z=-2) - groove.val()


def coiled_strip():
    """Its cylindrical faces go round three times."""

    wall = Geom_CylindricalSurface(gp_Ax3(), 5)
    corners = [gp_Pnt2d(*uv) for uv in [(0, 0), (19, 9), (19, 10), (0, 1)]]
    sides = [GCE2d_MakeSegment(corners[i - 1], corners[i]).Value() for i in range(4)]
    wire = cq.Wire.assembleEdges([cq.Edge(BRepBuilderAPI_MakeEdge(side, wall).Edge()) for side in sides])
    BRepLib.BuildCurves3d_s(wire.wrapped, 1e-7, MaxSegment=200)
    return cq.Face(BRepBuilderAPI_MakeFace(wall, wire.wrapped).Face())


def vase(angle):
    side = cq.Workplane("XZ").lineTo(6, 0).spline([(9, 6), (3, 14)], includeCurrent=True).lineTo(0, 14).close()
    return side.revolve(angle, (0, 0, 0), (0, 1, 0)).val()


def blob():
    return f.face(f.spline([(0, 0, 0), (9, 2, 0), (11, 9, 0), (2, 7, 0)], periodic=True))


SOLIDS = {
    "box": lambda: f.box(3, 4, 5),
    "drilled": lambda: block().faces(">Z").workplane().cskHole(5, 9, 90).val(),
    "pointed cone": lambda: cq.Solid.makeCone(6, 0, 9),
    "cone cut beside its tip": lambda: cq.Solid.makeCone(6, 0, 9) - f.box(20, 20, 20).moved(x=10.01, z=-1),
    "sphere": lambda: f.sphere(9),
    "torus": lambda: f.torus(20, 5),
    "half torus": lambda: f.torus(20, 5) - f.box(40, 40, 9).rotate((0, 0, 0), (1, 0, 0), 12),
    "rounded": lambda: block().edges().fillet(3).val(),
    "shelled": lambda: block().edges("|Z").fillet(5).faces(">Z").shell(-1.5).val(),
    "cross drilled": lambda: f.cylinder(12, 20) - f.cylinder(5, 30).moved(z=-15).moved(ry=90).moved(z=10),
    "equal pipes": lambda: f.cylinder(8, 20) + f.cylinder(8, 30).moved(z=-15).moved(ry=90).moved(z=10),
    "slanted cut": lambda: f.cylinder(12, 20) - f.box(40, 40, 20).moved(rx=25).moved(z=12),
    "tee": lambda: (
        cq.Workplane().cylinder(24, 6).union(cq.Workplane("YZ").circle(3).extrude(14)).edges("%BSPLINE").fillet(1).val()
    ),
    "bitten sphere": lambda: f.sphere(12) - f.cylinder(5, 30).moved(z=-15).moved(rx=20).moved(x=1),
    "cavities": lambda: f.box(20, 10, 10) - f.sphere(4).moved(x=5, z=5) - f.box(2, 2, 2).moved(x=-5, z=4),
    "loft": lambda: cq.Workplane().rect(12, 8).workplane(offset=9).circle(3).loft().val(),
    "round loft": lambda: f.loft(
        [f.wire(f.circle(r)).moved(x=z / 4, z=z) for r, z in [(5, 0), (3, 5), (6, 12)]], cap=True
    ),
    "vase": lambda: vase(360),
    "part vase": lambda: vase(100),
    "elliptic ring": lambda: (
        cq.Workplane("XZ").center(10, 0).ellipse(3, 2).revolve(360, (-10, 0, 0), (-10, 1, 0)).val()
    ),
    "elliptic bar": lambda: cq.Workplane().ellipse(7, 3).extrude(6).val(),
    "blob": lambda: f.extrude(blob(), (1, 0, 4)),
    "cut blob": lambda: f.extrude(blob(), (0, 0, 4)) - f.box(4, 40, 9).moved(x=6, z=2),
    "offset wall": lambda: cq.Workplane(obj=vase(360)).faces(">Z").shell(-0.5).val(),
    "twisted": lambda: cq.Workplane().rect(9, 3).twistExtrude(15, 80).val(),
    "spring": lambda: (
        cq.Workplane("XZ")
        .center(8, 0)
        .circle(1)
        .sweep(cq.Workplane(obj=cq.Wire.makeHelix(4, 10, 8)), isFrenet=True)
        .val()
    ),
    "thread": thread,
    "mirrored": lambda: (
        block().faces(">Z").workplane().hole(6).edges().fillet(1).val().moved(rx=20, rz=50).mirror("XZ")
    ),
    "placed far away": lambda: (f.cylinder(9, 9) + f.sphere(12)).moved(rx=31, ry=17).moved(x=2e5, y=-3e5),
    "plate": lambda: plate(4, 3),
}

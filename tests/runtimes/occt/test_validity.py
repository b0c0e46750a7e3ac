import cadquery as cq
import pytest
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.TopoDS import TopoDS_Solid

from pacdsl.runtimes.cadquery.body import OcctBody

GRID = [(3.0 * column, 3.0 * row) for column in range(1, 10) for row in range(1, 10)]
HONEYCOMB = [(2.2 * column + 1.1 * (row % 2), 1.91 * row) for column in range(1, 10) for row in range(1, 10)]


def plate(centres):
    face = BRepBuilderAPI_MakeFace(cq.Wire.makePolygon([(0, 0), (30, 0), (30, 30), (0, 30)], close=True).wrapped)
    for x, y in centres:
        face.Add(cq.Wire.makeCircle(1, (x, y, 0), (0, 0, -1)).wrapped)
    return cq.Solid.extrudeLinear(cq.Face(face.Face()), (0, 0, 2))


@pytest.mark.parametrize(
    ("centres", "valid"),
    [
        (GRID, True),
        (HONEYCOMB, True),
        ([*GRID, (16, 15)], False),
        ([*GRID, (29.5, 15)], False),
        ([*GRID, (40, 15)], False),
        ([*HONEYCOMB, (11.5, 9.9)], False),
    ],
)
def test_a_face_with_many_holes_gets_the_kernels_own_verdict(centres, valid):
    solid = plate(centres)
    assert OcctBody(solid, "solid").valid == solid.isValid() == valid


def test_a_missing_face_is_noticed():
    builder, solid = BRep_Builder(), TopoDS_Solid()
    builder.MakeSolid(solid)
    builder.Add(solid, cq.Shell.makeShell(plate(GRID).Faces()[1:]).wrapped)
    assert not OcctBody(cq.Solid(solid), "solid").valid

"""Files are read back by OpenCASCADE, which has no part in writing them."""

import math
import re

import cadquery as cq
import numpy as np
import pytest
from OCP.Quantity import Quantity_ColorRGBA, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label, TDF_LabelSequence
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_ColorTool, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from pacdsl.compiler.values import Group
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.step.syntax import reals, string
from tests.runtimes.formats.shapes import AWKWARD, SOLIDS, item, placed_copies, sheet, solid, written


def read(path):
    return cq.importers.importStep(str(path)).val()


def name_of(label):
    name = TDataStd_Name()
    label.FindAttribute(TDataStd_Name.GetID_s(), name)
    return name.Get().ToExtString()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_comes_back_the_same(tmp_path, name, mirrored):
    shape = solid(name).mirror("YZ").moved(x=5, rx=20, rz=30) if mirrored else solid(name)
    back = read(written(tmp_path, ".step", shape))
    assert (back.ShapeType(), back.isValid(), len(back.Faces())) == ("Solid", True, len(shape.Faces()))
    before, after = OcctBody(shape, "solid").mass, OcctBody(back, "solid").mass
    assert after.volume == pytest.approx(before.volume, rel=1e-6)
    assert after.centroid == pytest.approx(before.centroid, abs=1e-5)


@pytest.mark.parametrize("name", ["countersunk", "rounded", "funnel", "cavity"])
def test_the_file_itself_is_consistent_before_any_reader_mends_it(tmp_path, name):
    text = written(tmp_path, ".step", solid(name).mirror("XZ")).read_text().replace("\n", "")
    entities = dict(re.findall(r"(#\d+)=(.*?);", text))
    assert set(re.findall(r"#\d+", text)) == set(entities)
    parts = {number: re.findall(r"#\d+", body) for number, body in entities.items()}
    along = {number: body.endswith(".T.)") for number, body in entities.items()}
    runs = []
    for bound in (number for number, body in entities.items() if body.startswith("FACE_BOUND")):
        if entities[loop := parts[bound][0]].startswith("EDGE_LOOP"):
            ends = [parts[parts[use][0]][:2][:: 1 if along[use] else -1] for use in parts[loop]]
            assert all(ends[at - 1][1] == ends[at][0] for at in range(len(ends)))
            runs += [(parts[use][0], along[use] == along[bound]) for use in parts[loop]]
    assert sorted(runs) == sorted({(edge, way) for edge, _ in runs for way in (False, True)})


def test_names_colours_layers_and_places_of_copies(tmp_path):
    items, bounds = placed_copies()
    path = written(tmp_path, ".STP", *items, title=AWKWARD * 2)
    document, reader = TDocStd_Document(TCollection_ExtendedString("XmlXCAF")), STEPCAFControl_Reader()
    reader.ReadFile(str(path))
    reader.Transfer(document)
    roots, uses = TDF_LabelSequence(), TDF_LabelSequence()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    XCAFDoc_ShapeTool.GetComponents_s(roots.Value(1), uses)
    assert name_of(roots.Value(1)) == AWKWARD * 2
    for use, given, corners in zip(uses, items, bounds, strict=True):
        part, color, layers = TDF_Label(), Quantity_ColorRGBA(), TDF_LabelSequence()
        XCAFDoc_ShapeTool.GetReferredShape_s(use, part)
        XCAFDoc_ColorTool.GetColor_s(part, XCAFDoc_ColorSurf, color)
        XCAFDoc_DocumentTool.LayerTool_s(document.Main()).GetLayers(part, layers)
        assert (name_of(use), name_of(part), *map(name_of, layers)) == (given.name, given.part_name, given.layer)
        assert (*color.GetRGB().Values(Quantity_TOC_sRGB), color.Alpha()) == pytest.approx(given.color, abs=1e-5)
        shape = cq.Shape.cast(XCAFDoc_ShapeTool.GetShape_s(use))
        assert np.allclose(OcctBody(shape, "solid").bounds, corners)
    assert path.read_text("ascii").count("MANIFOLD_SOLID_BREP") == 2


def test_surfaces_sketches_and_curves(tmp_path):
    disc = cq.Face.makeFromWires(cq.Workplane().circle(3).val())
    bend = cq.Workplane().moveTo(50, 0).lineTo(60, 0).threePointArc((65, 5), (60, 10)).wire().val()
    items = item(sheet(), "a", "surface"), item(disc, "b", "sketch"), item(bend, "c", "curve", color=(1, 0, 0, 1))
    surface, sketch, curve = read(written(tmp_path, ".step", *items))
    assert (surface.Area(), sketch.Area()) == pytest.approx((sheet().Area(), 9 * math.pi))
    assert sum(edge.Length() for edge in curve.Edges()) == pytest.approx(10 + 5 * math.pi)


def test_millimetres_are_declared_whatever_was_exported_before(tmp_path):
    cube = cq.Solid.makeBox(10, 10, 10)
    try:
        cube.exportStep(str(tmp_path / "metres.step"), outputUnit="M")
        path = written(tmp_path, ".step", cube, unit="m")
    finally:
        cube.exportStep(str(tmp_path / "restored.step"), outputUnit="MM")
    assert re.findall(r"SI_UNIT\(([^,]*),\.METRE\.\)", path.read_text()) == [".MILLI."]
    assert read(path).Volume() == pytest.approx(1000)


def test_numbers_and_text_follow_the_standard():
    assert reals([1e-07, -2e22, 1.5e-09, 10.0]).replace("+", "") == "1.E-7,-2.E22,1.5E-9,10.0"
    assert string("a'\\\né🔩") == r"'a''\\\X2\000A00E9\X0\\X4\0001F529\X0\'"


def test_groups_are_subassemblies(tmp_path):
    left, right = Group("side", "left"), Group("side", "right")
    placed = {"a": (left,), "loose": (), "b": (left, Group("hinge")), "c": (right,)}
    box = cq.Solid.makeBox(1, 1, 1)
    items = [item(box.moved(x=2 * at), name, groups=groups) for at, (name, groups) in enumerate(placed.items())]
    document, reader = TDocStd_Document(TCollection_ExtendedString("XmlXCAF")), STEPCAFControl_Reader()
    reader.ReadFile(str(written(tmp_path, ".step", *items)))
    reader.Transfer(document)
    roots = TDF_LabelSequence()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)

    def tree(label):
        uses, members = TDF_LabelSequence(), []
        XCAFDoc_ShapeTool.GetComponents_s(label, uses)
        for use in uses:
            XCAFDoc_ShapeTool.GetReferredShape_s(use, part := TDF_Label())
            members.append((name_of(use), tree(part)) if XCAFDoc_ShapeTool.IsAssembly_s(part) else name_of(use))
        return members

    assert tree(roots.Value(1)) == [("side", ["a", ("hinge", ["b"])]), "loose", ("side", ["c"])]

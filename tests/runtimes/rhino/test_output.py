from uuid import NAMESPACE_URL, uuid5

import cadquery as cq
import pytest
import rhino3dm as r3
from cadquery import func as f

from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.model import Item, Model
from pacdsl.runtimes.formats.rhino3d import encode
from pacdsl.runtimes.rhino.objects import rhino_file
from pacdsl.runtimes.rhino.read import from_rhino


def item(name, shape=None, kind="solid", **style):
    return Item(name, str(uuid5(NAMESPACE_URL, name)), OcctBody(shape or f.box(10, 20, 30), kind), **style)


def written(folder, *items, unit="mm"):
    (folder / "out.3dm").write_bytes(encode(Model("Test", unit, items)))
    return rhino_file(folder / "out.3dm"), r3.File3dm.Read(str(folder / "out.3dm"))


def test_each_kind_keeps_its_id_name_layer_and_colour(tmp_path):
    items = (
        item("block", layer="Site::Buildings", color=(1, 0.5, 0, 1)),
        item("façade", f.plane(3, 4).moved(rx=90), "surface", layer="site::Glass"),
        item("letters", f.compound(f.plane(1, 1), f.plane(1, 1).moved(x=5)), "sketch"),
        item("kerb", f.rect(5, 5), "curve", layer="Site"),
    )
    index, model = written(tmp_path, *items)
    assert [(each.guid, each.name) for each in index.objects] == [(each.guid, each.name) for each in items]
    assert [each.kind for each in index.objects] == ["solid", "surface", "surface", "curve"]
    assert [each.layer for each in index.objects] == ["Site::Buildings", "Site::Glass", "Default", "Site"]
    assert all(entry.Geometry.IsValid for entry in model.Objects)
    own = model.Objects[0].Attributes
    assert (own.ObjectColor, own.ColorSource) == ((255, 128, 0, 255), r3.ObjectColorSource.ColorFromObject)
    assert model.Objects[1].Attributes.ColorSource == r3.ObjectColorSource.ColorFromLayer


@pytest.mark.parametrize("unit", LENGTH_UNITS)
def test_the_file_is_in_the_plans_unit(tmp_path, unit):
    index, model = written(tmp_path, item("block"), unit=unit)
    assert index.scale == pytest.approx(LENGTH_UNITS[unit])
    brep = model.Objects[0].Geometry
    assert max(vertex.Location.Z for vertex in brep.Vertices) == pytest.approx(30 / LENGTH_UNITS[unit])
    assert cq.Shape.cast(from_rhino(brep, index.scale)).Volume() == pytest.approx(6000)


def test_moved_copies_are_where_they_were_moved_to(tmp_path):
    first = item("block")
    turns = [((0.0, 0.0, 1.0, x), (0.0, 1.0, 0.0, 0.0), (-1.0, 0.0, 0.0, 0.0)) for x in (100.0, 200.0)]
    index, model = written(tmp_path, *(first._replace(body=first.body.moved(each)) for each in turns), unit="in")
    centres = [cq.Shape.cast(from_rhino(entry.Geometry, index.scale)).Center().toTuple() for entry in model.Objects]
    assert centres == [pytest.approx((115, 0, 0), abs=1e-9), pytest.approx((215, 0, 0), abs=1e-9)]


def test_a_step_that_is_output_twice_gets_a_second_id(tmp_path):
    index, _ = written(tmp_path, item("block"), item("block"))
    assert index.objects[0].guid == item("block").guid != index.objects[1].guid


@pytest.mark.parametrize(("given", "kept"), [("(old)", "_(old)"), ("a\nb", "a b"), (" :: ", "Default"), ("a:b", "a:b")])
def test_a_layer_name_that_rhino_refuses_is_mended(tmp_path, given, kept):
    index, _ = written(tmp_path, item("block", layer=given))
    assert index.objects[0].layer == kept

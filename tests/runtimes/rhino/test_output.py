from uuid import NAMESPACE_URL, uuid5

import cadquery as cq
import ezdxf
import pytest
import rhino3dm as r3
from cadquery import func as f

from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.model import Item, Model
from pacdsl.runtimes.formats.rhino3d import encode
from pacdsl.runtimes.rhino.objects import rhino_file
from pacdsl.runtimes.rhino.read import from_rhino
from tests.plans import build, codes, run_plan
from tests.rhino_files import File, block, outline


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


@pytest.mark.parametrize(("given", "kept"), [("(A) lid", "_(A) lid"), ("a\nb", "a b"), ("\u200b[1]", "_[1]")])
def test_an_object_name_that_rhino_refuses_is_mended(tmp_path, given, kept):
    assert written(tmp_path, item(given))[0].objects[0].name == kept


@pytest.mark.parametrize(
    ("unit", "size", "tolerance"), [("mm", 80, 0.001), ("mm", 3000, 0.01), ("m", 40e3, 1e-4), ("m", 2e6, 0.001)]
)
def test_the_tolerance_suits_the_models_size(tmp_path, unit, size, tolerance):
    _, model = written(tmp_path, item("block", f.box(size, size, 10)), unit=unit)
    assert model.Settings.ModelAbsoluteTolerance == pytest.approx(tolerance)


def test_a_ref_keeps_its_attributes_through_to_the_output(tmp_path):
    site = File().add(block(0, 9, 0, 9, 0, 9), "Core", "Site::Old", color=(9, 80, 200, 255), owner="Zoë", id="7")
    site.add(block(20, 29, 0, 9, 0, 9), layer="Trees").model.Layers.FindIndex(site.layer("Trees")).Color = 0, 99, 0, 255
    site.add(block(40, 49, 0, 9, 0, 9), "Shed").save(tmp_path / "site.3dm")
    plan = """
    output core = ref("site.3dm", name="Core") |> move(z=5) |> drill(d=2, at=(4, 4))
    output trees = refs("site.3dm", layer="Trees")
    output shed = style(ref("site.3dm", name="Shed"), layer="New")
    """
    build(plan, directory=str(tmp_path), files=["out.3dm"])
    core, tree, shed = (entry.Attributes for entry in r3.File3dm.Read(str(tmp_path / "out.3dm")).Objects)
    assert [(each.name, each.layer) for each in rhino_file(tmp_path / "out.3dm").objects] == [
        ("Core", "Site::Old"),
        ("trees[0]", "Trees"),
        ("Shed", "New"),
    ]
    assert (core.ObjectColor, dict(core.GetUserStrings())) == ((9, 80, 200, 255), {"owner": "Zoë", "id": "7"})
    assert (tree.ObjectColor, shed.ColorSource) == ((0, 99, 0, 255), r3.ObjectColorSource.ColorFromLayer)


MARKED = "units m\noutput slab = rect(u=4, v=4)\noutput pegs = [(1, 2, 3), (4, 5, 6)]\n"


def test_points_are_written_where_they_can_be_and_named_where_they_are_left_out(tmp_path):
    report = run_plan(MARKED, directory=str(tmp_path), files=["a.3dm", "a.dxf", "a.svg"])
    assert codes(report) == ["output-left-out"] and "a.svg leaves out `pegs[0]` (a point)" in str(report["diagnostics"])
    pegs = [(1000, 2000, 3000), (4000, 5000, 6000)]
    assert [(found.name, *found.points()) for found in rhino_file(tmp_path / "a.3dm").objects[1:]] == [
        ("pegs[0]", pegs[0]),
        ("pegs[1]", pegs[1]),
    ]
    points = ezdxf.readfile(tmp_path / "a.dxf").modelspace().query("POINT")
    assert [(each.dxf.layer, each.dxf.location.xyz) for each in points] == [("pegs", peg) for peg in pegs]


def test_points_alone_make_a_file(tmp_path):
    plan, folder = "output peg = (1mm, 2mm)", str(tmp_path)
    assert codes(run_plan(plan, directory=folder, files=["a.3dm", "a.dxf"])) == []
    assert codes(run_plan(plan, directory=folder, files=["a.stl"])) == ["output-format-unsuited"]


def test_a_plane_is_written_as_a_square_about_its_origin(tmp_path):
    made = build("output datum = plane(x=7)", directory=str(tmp_path), files=["a.3dm"])
    assert (made["value"]["at"], made["value"]["normal"]) == ([7, 0, 0], [1, 0, 0])
    (square,) = rhino_file(tmp_path / "a.3dm").parts(made["guid"])
    face = cq.Shape.cast(from_rhino(square[0]))
    assert (face.Center().toTuple(), face.normalAt().toTuple()) == (pytest.approx((7, 0, 0)), pytest.approx((1, 0, 0)))


def test_what_is_made_from_a_ref_takes_only_its_user_text(tmp_path):
    File().add(outline((0, 0), (9, 0), (9, 9)), "Lot", "Site", color=(9, 9, 9, 255), owner="Zoë").save(
        tmp_path / "a.3dm"
    )
    plan = 'output tower = extrude(sketch(style(ref("a.3dm", name="Lot"), layer="New")), z=5)'
    build(plan, directory=str(tmp_path), files=["b.3dm"])
    (tower,) = rhino_file(tmp_path / "b.3dm").objects
    assert (tower.name, tower.layer, tower.color, tower.data) == ("tower", "New", None, (("owner", "Zoë"),))

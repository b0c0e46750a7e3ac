import math

import pytest
import rhino3dm as r3
from pytest import approx

from tests.apps.grasshopper.hops import Tree, corners, measured, xyz
from tests.rhino_files import P, block, outline, triangle_mesh

NUMBERS = """
param w: Length = 20mm in 10mm..5000mm  "Width"
param a: Area = 3cm2
param v: Volume = 2cm3
param turn: Angle = 0.25turn in 0deg..180deg
param n: Int = 0 in 0..8
param k: Number = 0.5
param on: Bool = false
param kind: Text = "hex" in ["hex", "round"]
output in_mm = [w / 1mm, a / 1mm2, v / 1mm3, turn / 1rad, n, k, 1 if on else 0]
output word = kind
"""
UNITS = {"Millimeters": 1, "Centimeters": 10, "Meters": 1000, "Inches": 25.4, "Feet": 304.8, "Yards": 914.4}


def fields(port, *keys):
    return tuple(port.get(key) for key in keys)


def test_parameters_become_inputs(component):
    inputs = component(NUMBERS, suffix="@mm").inputs
    assert {
        name: fields(port, "ParamType", "Default", "Minimum", "Maximum", "AtLeast", "AtMost")
        for name, port in inputs.items()
    } == {
        "w": ("Number", 20, 10, 5000, 1, 1),
        "a": ("Number", 300, None, None, 1, 1),
        "v": ("Number", 2000, None, None, 1, 1),
        "turn": ("Number", 90, 0, 180, 1, 1),
        "n": ("Integer", 0, 0, 8, 1, 1),
        "k": ("Number", 0.5, None, None, 1, 1),
        "on": ("Boolean", False, None, None, 1, 1),
        "kind": ("Text", "hex", None, None, 1, 1),
        "refresh": ("Integer", 0, None, None, 1, 1),
    }
    assert inputs["w"]["Description"].startswith("Width\n")
    assert '["hex", "round"]' in inputs["kind"]["Description"]


@pytest.mark.parametrize(("units", "size"), UNITS.items())
def test_numbers_are_in_document_units_and_degrees(component, units, size):
    answer = component(NUMBERS, units).solve(w=50 / size, a=2.0, v=3.0, turn=30.0, n=8, k=2.0, on=True, kind="round")
    assert answer.list("in_mm") == approx([50, 2 * size**2, 3 * size**3, math.pi / 6, 8, 2, 1], rel=1e-12)
    assert (answer["word"], answer.warnings) == ("round", [])


@pytest.mark.parametrize(
    ("suffix", "units"), [("", "Millimeters"), ("", "Meters"), ("@m", "Meters"), ("@in", "Inches"), ("", "None")]
)
def test_defaults_mean_the_same_in_any_unit(component, suffix, units):
    made = component(NUMBERS, units, suffix)
    answer = made.solve()
    assert answer.list("in_mm") == approx([20, 300, 2000, math.pi / 2, 0, 0.5, 0], rel=1e-12)
    assert answer.warnings == []
    if suffix:
        assert made.solve(w=made.inputs["w"]["Minimum"]).list("in_mm")[0] == approx(10)


@pytest.mark.parametrize(("suffix", "units"), [("@in", "Inches"), ("@ft", "Feet"), ("@m", "Meters")])
def test_defaults_come_back_exactly(component, suffix, units):
    sizes = [0.1, 7, 22, 35, 900, 3000, 2999.9]
    plan = "".join(
        f"param p{at}: Length = {size}\noutput e{at} = (p{at} - {size}) / 1mm\n" for at, size in enumerate(sizes)
    )
    answer = component(plan, units, suffix).solve()
    assert [answer[f"e{at}"] for at in range(len(sizes))] == [0] * len(sizes)


def test_without_the_documents_unit_hops_is_given_no_range_of_lengths(component):
    made = component("units m\nparam w: Length = 3 in 1..9\nparam n: Int = 1 in 0..4\noutput size = w * n")
    assert fields(made.inputs["w"], "Default", "Minimum", "AtLeast", "AtMost") == (approx(3), None, 1, 1)
    assert made.inputs["n"]["Maximum"] == 4


def test_a_wired_value_is_in_the_documents_unit_even_if_it_reads_as_the_default(component):
    made = component(
        "param w: Length = 22\nparam p: Point = (1, 0, 3)\nparam on: Plane = plane(z=5)\n"
        "output in_mm = [w / 1mm, p.z / 1mm, on.at.z / 1mm]",
        "Meters",
    )
    assert made.solve().list("in_mm") == [22, 3, 5]
    assert made.solve(w=22.0, p=(1, 0, 3)).list("in_mm") == [22_000, 3000, 5]


def test_a_path_that_names_another_unit_is_pointed_out(component):
    assert "`@mm`" in component(NUMBERS, "Meters", "@mm").solve().warnings[0]


@pytest.mark.parametrize("kind", ["Sketch = circle(d=1)", "Curve = outline(circle(d=1))"])
def test_a_lot_is_level_and_closed_within_the_documents_tolerance(component, kind):
    made = component(f"param lot: {kind}\noutput size = area({'lot' if 'Sketch' in kind else 'sketch(lot)'})", "Meters")

    def lot(rise):
        corners = [(0, 0, 0), (30, 0, rise), (30, 20, 0), (0, 20, 0), (0, 0.0004, 0)]
        return r3.PolylineCurve([r3.Point3d(*corner) for corner in corners])

    assert made.solve(lot=lot(0.0005))["size"] == approx(600)
    assert "not-flat" in made.solve(lot=lot(0.005)).error


def test_a_custom_unit_is_refused(component):
    assert "document-unit" in component(NUMBERS, "CustomUnits").solve().error


def test_what_depends_on_another_parameter_follows_it(component):
    made = component("k = 5mm\nparam a: Length = 2 * k\nparam b: Length = a / 2 in 1mm..a\noutput b")
    assert made.inputs["a"]["Default"] == approx(10)
    assert fields(made.inputs["b"], "Default", "Maximum", "AtLeast") == (None, None, 0)
    assert made.solve(a=40.0)["b"] == 20
    assert made.solve(a=40.0, b=30.0)["b"] == 30
    assert "outside 1mm..10mm" in made.solve(b=30.0).error


@pytest.mark.parametrize(
    ("wires", "words"),
    [
        ({"w": 9.0}, "`w` is 9mm, outside"),
        ({"kind": "square"}, "not one of"),
        ({"n": 2.5}, "`n`: it takes an Int, but was given `2.5`"),
        ({"k": math.nan}, "`k`: it takes a Number"),
        ({"k": 1e300}, "`k`: it takes a Number"),
        ({"w": "3deg"}, "`w`: it takes a Length"),
        ({"w": "10 + 10"}, "`w`: it takes a Length"),
        ({"on": 2}, "`on`: it takes a Bool"),
        ({"w": [20.0, 30.0]}, "takes one Length, but was given 2"),
        ({"w": {"type": "System.Double", "data": None}}, "given a null"),
        ({"kind": (1, 2)}, "it takes a Text"),
        ({"kind": "x" * 10_001}, "the limit is 10,000"),
    ],
)
def test_unsuitable_values_are_named(component, wires, words):
    assert words in component(NUMBERS).solve(**wires).error


@pytest.mark.parametrize("path", ["0", "{0}", "{0;0}", "{3}", "{7;12;1}", "{}"])
def test_any_path(component, path):
    assert component(NUMBERS).solve(w=Tree({path: [33.0]})).list("in_mm")[0] == 33


@pytest.mark.parametrize(
    "text", ['a" + str(1) + "b', 'x"\noutput more = 1\n# x', "../secret.step", "{a\\nb}", "c:\\new", "", "壁 \ud83d"]
)
def test_text_stays_text(component, text):
    assert component('param t: Text = "a"\noutput t').solve(t=text)["t"] == text


def test_text_that_hops_would_change_is_pointed_out(component):
    assert "text-changed" in component('param t: Text = "a"\noutput t').solve(t='2"').warnings[0]


def test_points_directions_and_planes(component):
    made = component(
        """
        param p: Point = (10, 20, 30)
        param q: Point2 = (10, 20)
        param d: Direction = -Z
        param on: Plane = plane(y=50)
        param leg: Segment = (10, 0, 0)
        output in_mm = [p.x / 1mm, p.z / 1mm, q.y / 1mm, d.y, length(path([(0, 0, 0), leg])) / 1mm]
        output face = place(rect(u=0..20, v=0..10), on=on)
        """,
        "Centimeters",
        "@cm",
    )
    assert [fields(made.inputs[name], "ParamType", "Default") for name in "pqd"] == [
        ("Point", xyz(1, 2, 3)),
        ("Point", xyz(1, 2)),
        ("Vector", xyz(0, 0, -1)),
    ]
    assert corners(made.solve()["face"]) == approx((0, 5, 0, 2, 5, 1), abs=1e-6)
    turned = {"Origin": xyz(1, 1, 1), "XAxis": xyz(0, 0, 1), "YAxis": xyz(1, 0), "ZAxis": xyz(0, 1)}
    answer = made.solve(p=(4, 5, 6), q=(7, 8), d=(0, 3, 4), on=turned, leg=(3, 4))
    assert answer.list("in_mm") == approx([40, 60, 80, 0.6, 50])
    assert corners(answer["face"]) == approx((1, 1, 1, 2, 1, 3), abs=1e-6)
    assert "z=10mm" in made.solve(q=(7, 8, 1)).error
    assert "`d`: (0, 0, 0) points nowhere" in made.solve(d=(0, 0, 0)).error
    assert "`p`: it takes a Point" in made.solve(p=(-1.23432101234321e308,) * 3).error


def test_ranges_and_lists(component):
    made = component(
        """
        param span: Range = 0..10
        param ds: [Length] = [1, 2] in 1..100
        param at: [Point2] = [(0, 0)]
        output ends = [span.min, span.max]
        output total = sum(ds) / 1mm
        output at
        """,
        "Centimeters",
        "@cm",
    )
    assert fields(made.inputs["ds"], "AtLeast", "Minimum", "Maximum") == (0, 0.1, 10)
    assert (made.solve().list("ends"), made.solve()["total"]) == ([0, 1], 3)
    answer = made.solve(span=[-2.0, 5.0], ds=Tree({"{4;1}": [1.0, 2.0, 3.0]}), at=[(1, 2), (3, 4)])
    assert (answer.list("ends"), answer["total"], answer.list("at")) == ([-2, 5], 60, [(1, 2, 0), (3, 4, 0)])
    assert "descends" in made.solve(span=[5.0, 2.0]).error
    assert "two numbers" in made.solve(span=5.0).error
    assert "out-of-range" in made.solve(ds=[1.0, 11.0]).error


def test_nested_lists_are_trees(component):
    made = component(
        """
        param rows: [[Int]] = [[1]]
        param deep: [[[Int]]] = [[[1]]]
        output doubled = [[2 * x for x in row] for row in rows]
        output sums = [sum([sum(row) for row in sheet]) for sheet in deep]
        """
    )
    assert fields(made.inputs["rows"], "AtLeast", "AtMost") == (-1, -1)
    rows = Tree({"{2;10}": [3], "{2;9}": [1, 2], "{5}": []})
    deep = Tree({"{0;0;0}": [1, 2], "{0;0;1}": [3], "{0;1;0}": [10]})
    answer = made.solve(rows=rows, deep=deep)
    assert answer.trees["doubled"] == {"{2;9}": [2, 4], "{2;10}": [6], "{5}": []}
    assert answer.list("sums") == [6, 10]


def test_a_default_too_large_for_grasshopper_stays_in_the_plan(component):
    made = component("param seed: Int = 2 ** 40\noutput seed")
    assert "Default" not in made.inputs["seed"] and made.solve()["seed"] == 2**40


def test_a_query_keeps_its_default(component):
    made = component("param q: Query = edges(side=Z)\noutput n = count(box(x=1, y=1, z=1), q)")
    assert list(made.inputs) == ["refresh"] and made.solve()["n"] == 4


SOLID = "param stock: Solid = box(x=10, y=10, z=10)\noutput part = drill(stock, d=4)\noutput stock"


def test_a_solid_is_built_on(component):
    made = component(SOLID, "Centimeters")
    assert fields(made.inputs["stock"], "ParamType", "AtLeast") == ("Brep", 0)
    assert measured(made.solve()["part"]).Volume() == approx(1 - math.pi * 0.04)
    answer = made.solve(stock=block(-2, 2, -1, 1, 0, 3))
    assert measured(answer["part"]).Volume() == approx(24 - math.pi * 0.04 * 3)
    assert corners(answer["stock"]) == approx((-2, -1, 0, 2, 1, 3), abs=1e-6)
    extrusion = r3.Extrusion.Create(outline((-1, -1), (1, -1), (1, 1), (-1, 1)), 2, True)
    assert measured(made.solve(stock=extrusion)["part"]).Volume() == approx(8 - math.pi * 0.04 * 2)
    assert "plan" in made.solve(stock=block(5, 6, 5, 6, 0, 1)).error


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (block(0, 1, 0, 1, 0, 1).Faces[0].DuplicateFace(False), ":1:7: this takes a solid, but was given an open Brep"),
        (triangle_mesh(), "was given a mesh"),
        (outline((0, 0), (1, 0), (1, 1)), "was given a curve"),
        ("motor.step", "it takes a Solid, but was given `motor.step`"),
        ({"type": "Rhino.Geometry.Brep", "data": '{"archive3dm": 70, "data": ""}'}, "can't be read"),
    ],
)
def test_unsuitable_geometry_is_named(component, given, words):
    assert words in component(SOLID).solve(stock=given).error


def test_curves_surfaces_and_lists_of_solids(component):
    made = component(
        """
        param rail: Curve = line((0, 0, 0), (0, 0, 1))
        param skin: Surface = place(rect(u=1, v=1), z=0)
        param parts: [Solid] = [box(x=1, y=1, z=1)]
        output rod = volume(pipe(rail, d=2mm))
        output skin_area = area(skin)
        output volumes = [volume(part) for part in parts]
        """,
        "Inches",
    )
    answer = made.solve(
        rail=r3.ArcCurve.CreateFromArc(r3.Arc(P(0, 0, 0), 2, math.pi)),
        skin=block(0, 2, 0, 2, 0, 2).Faces[0].DuplicateFace(False),
        parts=[block(0, 1, 0, 2, 0, 3), block(0, 2, 0, 2, 0, 2)],
    )
    assert answer["rod"] == approx(2 * math.pi * math.pi / 25.4**2)
    assert (answer["skin_area"], answer.list("volumes")) == (approx(4), approx([6, 8]))
    assert made.solve(skin=r3.Sphere(P(0, 0, 0), 1).ToBrep())["skin_area"] == approx(4 * math.pi)


def test_a_mesh_goes_in_and_comes_out(component):
    plan = "param m: Mesh = mesh(circle(d=2))\noutput slab = extrude(m, by=(0, 0, 2m))"
    made = component(plan, "Meters")
    assert made.inputs["m"]["ParamType"] == "Mesh"
    slab = made.solve(m=triangle_mesh())["slab"]
    assert slab.IsClosed and len(slab.Faces) == 8
    assert approx(2) == slab.GetBoundingBox().Max.Z
    assert "takes a mesh, but was given a closed Brep" in made.solve(m=block(0, 1, 0, 1, 0, 1)).error


def test_a_sketch_is_closed_curves_or_a_flat_surface(component):
    made = component("param s: Sketch = circle(d=2)\noutput slab = extrude(s, z=2)\noutput s")
    square, hole = outline((-5, -5), (-5, 5), (5, 5), (5, -5)), r3.Circle(P(0, 0, 3), 2).ToNurbsCurve()
    answer = made.solve(s=[hole, square])
    assert measured(answer["slab"]).Volume() == approx(2 * (100 - 4 * math.pi))
    assert measured(made.solve(s=answer["s"])["slab"]).Volume() == approx(2 * (100 - 4 * math.pi))
    assert "not-closed" in made.solve(s=r3.PolylineCurve([P(0, 0, 0), P(1, 0, 0), P(1, 1, 0)])).error
    assert "not-flat" in made.solve(s=r3.PolylineCurve([P(0, 0, 0), P(1, 0, 1), P(1, 1, 0), P(0, 0, 0)])).error
    assert "self-crossing" in made.solve(s=outline((0, 0), (4, 4), (4, 0), (0, 3))).error
    assert "self-crossing" in made.solve(s=[square, outline((0, 0), (9, 0), (9, 1))]).error

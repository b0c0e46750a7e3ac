import math

import pytest
from pytest import approx

from tests.apps.grasshopper.hops import Tree, corners, measured, xyz

EVERY_TYPE = """
solid = drill(box(x=40, y=20, z=10), d=10)
output solid
output surface = place(rect(u=20, v=10), z=5)
output sketch = circle(d=20) - circle(d=10)
output curve = path([(0, 0, 0), (30, 0, 0), (30, 40, 0)])
output measures = 25.4mm
output bulk = volume(solid)
output angle = 0.125turn
output small = -1.5e-7
output whole = -3
output huge = 2 ** 40
output yes = true
output words = "two\\nlines"
output at = (10, 20, 30)
output way = -Y
"""


@pytest.mark.parametrize(("units", "size"), [("Millimeters", 1), ("Inches", 25.4), ("Meters", 1000)])
def test_outputs_of_every_type(component, units, size):
    made = component(EVERY_TYPE, units)
    assert list(made.outputs.values()) == [
        *("Brep", "Brep", "Brep", "Curve", "Number", "Number", "Number", "Number"),
        *("Integer", "Integer", "Boolean", "Text", "Point", "Vector"),
    ]
    answer = made.solve()
    volume = (8000 - 250 * math.pi) / size**3
    assert answer["solid"].IsSolid and len(answer["solid"].Faces) == 7
    assert (measured(answer["solid"]).Volume(), answer["bulk"]) == approx((volume, volume), rel=1e-6, abs=0)
    assert measured(answer["surface"]).Area() * size**2 == approx(200)
    assert measured(answer["sketch"]).Area() * size**2 == approx(75 * math.pi)
    assert measured(answer["curve"]).Length() * size == approx(70)
    assert (answer["measures"] * size, answer["angle"], answer["small"]) == (approx(25.4), 45, -1.5e-7)
    assert [answer[name] for name in ("whole", "huge", "yes", "words")] == [-3, 2**40, True, "two\nlines"]
    assert (answer["at"], answer["way"]) == (approx((10 / size, 20 / size, 30 / size)), (0, -1, 0))


def test_lists_keep_their_order_and_nesting(component):
    answer = component(
        """
        cube = box(x=10..20, y=10, z=10)
        output ring = around(cube, 4)
        output mirrored = [mirror(cube, x=0), scale(cube, 2)]
        output rows = [[move(cube, y=20 * i, z=20 * j) for j in range(i)] for i in range(3)]
        output none = [x for x in range(3) if x > 5]
        """,
        "Centimeters",
    ).solve()
    centres = [measured(brep).Center().toTuple() for brep in answer.list("ring")]
    assert centres == [approx((x, y, 0.5), abs=1e-9) for x, y in ((1.5, 0), (0, 1.5), (-1.5, 0), (0, -1.5))]
    assert [corners(brep)[0] for brep in answer.list("mirrored")] == approx([-2, 2])
    assert {path: [round(corners(brep)[2]) for brep in row] for path, row in answer.trees["rows"].items()} == {
        "{0;0}": [],
        "{0;1}": [0],
        "{0;2}": [0, 2],
    }
    assert answer.list("none") == []


def test_diagnostics_show_on_the_component(component):
    made = component(
        "param d: Length = 4\nparam idle: Int = 1\noutput part = drill(box(x=10, y=10, z=2), d=d, at=(d, 0))\n"
        'expect d > 2, "too fine a hole"'
    )
    (warning,) = made.solve(d=3.0).warnings
    assert warning.startswith(f"{made.file.name}:2:7: ") and "[unused]\nhint: " in warning
    assert f"{made.file.name}:3:" in made.solve(d=20.0).error
    failed = made.solve(d=1.0)
    assert failed.status == 500 and "too fine a hole" in failed.errors[0]
    assert measured(failed.trees["part"]["{0}"][0]).Volume() == approx(200 - math.pi / 2)


def test_the_variants_of_a_grafted_input_stay_apart(component):
    made = component(
        "param n: Int = 1\nparam k: Int = 1\noutput row = [k * i for i in range(n)]\noutput rows = [[n], [k]]"
    )
    trees = made.graft("n", Tree({"{0;0}": [2], "{0;1}": [3]}), k=Tree({"{0;0;0}": [10]}))
    assert trees["row"] == {"{0;0;0}": [0, 10], "{0;1;0}": [0, 10, 20]}
    assert trees["rows"] == {"{0;0;0;0}": [2], "{0;0;0;1}": [10], "{0;1;0;0}": [3], "{0;1;0;1}": [10]}
    assert made.graft("n", Tree({"{0}": [1], "{1}": [2]}))["row"] == {"{0}": [0], "{1}": [0, 1]}


def test_only_an_output_that_is_made_from_a_tree_takes_its_paths(component):
    made = component("param rows: [[Int]] = [[1]]\noutput same = rows\noutput other = [[1], [2]]")
    trees = made.solve(rows=Tree({"{7;1}": [5], "{7;3}": [6]})).trees
    assert (list(trees["same"]), list(trees["other"])) == (["{7;1}", "{7;3}"], ["{0;0}", "{0;1}"])


def test_a_plane_is_an_output(component):
    plane = component("output level = plane(z=2000)", "Meters").solve()["level"]
    assert (plane["Origin"], plane["ZAxis"]) == (xyz(0, 0, 2), xyz(0, 0, 1))


def test_a_table_has_a_port_for_each_column(component):
    plan = "param m: Mass = 2kg\noutput rows = [{name: str(i), at: (i * 10mm, 0mm), load: i * m} for i in range(2)]"
    made = component(plan, "Centimeters")
    assert made.outputs == {"rows.name": "Text", "rows.at": "Point", "rows.load": "Number"}
    assert "in grams" in made.inputs["m"]["Description"]
    answer = made.solve()
    assert [answer.list(name) for name in made.outputs] == [["0", "1"], [(0, 0, 0), (1, 0, 0)], [0, 2000]]

import pytest
from pytest import approx

from tests.apps.grasshopper.hops import Component, measured
from tests.rhino_files import block, outline

PLAN = """
param w: Length = 10
param ns: [Int] = [1]
param label: Text = "a"
param at: Point = (0, 0, 0)
output cube = box(x=w, y=w, z=w, at=at)
output w
output ns
output label
output corner = bounds(cube).max
"""


@pytest.fixture
def source(url):
    return Component(f"{url}/_source", "Centimeters")


@pytest.mark.parametrize("text", [PLAN, PLAN.split("\n"), PLAN.replace("\n", "\r\n")])
def test_a_plan_as_text(source, text):
    answer = source.solve(source=text, values=["w = 2", "ns=3\nns=4", 'label=x" + "y=z', "at={1, 0, 5}"])
    assert measured(answer["breps"]).Volume() == approx(8)
    assert answer.trees["numbers"] == {"{0}": [2], "{1}": [3, 4]}
    assert (answer["text"], answer["points"], answer.trees["curves"]) == ('x" + "y=z', approx((2, 1, 7)), {})


def test_meshes_go_both_ways(source):
    cube = source.solve(source="output cube = mesh(box(x=2cm, y=3cm, z=4cm))")["meshes"]
    plan = "param scan: Mesh = mesh(sphere(d=1))\noutput held = volume(scan)"
    assert source.solve(source=plan, meshes=cube)["numbers"] == approx(24)


def test_a_value_may_carry_its_unit(source):
    assert source.solve(source=PLAN, values="w=1in").trees["numbers"]["{0}"] == [approx(2.54)]


def test_geometry_goes_to_parameters_in_order(source):
    plan = """
    param first: Solid = sphere(d=1)
    param lot: Sketch = circle(d=1)
    param rest: [Solid] = [sphere(d=1)]
    param at: Point2 = (0, 0)
    output all = [volume(first) / 1cm3, volume(rest) / 1cm3, area(lot) / 1cm2, at.y / 1cm]
    """
    breps = [block(0, 1, 0, 1, 0, height) for height in (2, 3, 4)]
    answer = source.solve(source=plan, breps=breps, curves=outline((0, 0), (4, 0), (0, 3)), points=(0, 9))
    assert answer.list("numbers") == approx([2, 7, 6, 9])
    assert "`points` has 2, but" in source.solve(source=plan, points=[(0, 9), (1, 1)]).error


@pytest.mark.parametrize(
    ("wires", "words"),
    [
        ({"source": PLAN, "values": "lable=b"}, "did you mean `label`?"),
        ({"source": PLAN, "values": "3"}, "NAME=VALUE"),
        ({"source": PLAN, "values": 'w=length(ref("site.3dm", name="a"))'}, "it takes a Length"),
        ({"source": "output a = bx(x=1)"}, "_source:1:12: "),
        ({"source": ""}, "no-output"),
        ({"source": "#" * 500_001}, "limit"),
        ({"source": 'output a = load("../outside.step")'}, "outside-folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors(source, wires, words):
    answer = source.solve(**wires)
    assert words in answer.error and answer.errors[0] != "Bad inputs"


def test_it_uses_the_folder_s_libraries(source, folder):
    (folder / "twice.pac").write_text("fn twice(n: Int) -> Int {\n  return 2 * n\n}\n")
    assert source.solve(source='use "twice"\noutput n = twice(4)')["numbers"] == 8

import json
import math
import socket
import subprocess
from pathlib import Path

import pytest
import rhino3dm as r3
from click.testing import CliRunner
from pytest import approx

from pacdsl.apps.cli import main
from tests.apps.grasshopper.hops import measured
from tests.rhino_files import P, block


@pytest.fixture
def in_rhino(python39, url):
    def run(inputs, outputs, units="Millimeters", url=url):
        script = CliRunner().invoke(main, ["grasshopper", "--url", url]).stdout
        assert script.startswith("#! python 3\n") and script.isascii()
        given = json.dumps({"script": script, "inputs": inputs, "outputs": outputs, "units": units})
        # -S leaves out every installed package.
        command = [python39, "-I", "-S", Path(__file__).with_name("in_rhino.py")]
        done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=120)
        assert not done.stderr
        result = json.loads(done.stdout)
        return result["outputs"], result["messages"]

    return run


def test_a_mesh_comes_back(in_rhino):
    outputs, messages = in_rhino({"plan": repr("output cube = mesh(box(x=1, y=1, z=1))")}, ["cube"])
    [(_, cube)] = outputs["cube"]
    assert (len(r3.CommonObject.Decode(cube["envelope"]).Faces), messages) == (12, [])


def test_values_of_every_type_go_both_ways(in_rhino):
    plan = """
    param stock: Solid = sphere(d=1)
    param hole: Sketch = circle(d=1)
    param span: Range = 0..1
    param on: Plane = plane(z=0)
    param rows: [[Length]] = [[1]]
    param way: Direction = X
    param at: [Point] = [(0, 0, 0)]
    param note: Text = ""
    param flag: Bool = false
    param n: Int = 1
    param unwired: Length = 5mm
    output part = stock - extrude(hole, z=span)
    output normal = on.normal
    output sums = [sum(row) + unwired for row in rows]
    output facts = [way.y, n, 1 if flag else 0]
    output at
    output note
    """
    note = '"壁" {\\n}"'
    inputs = {
        "plan": repr(plan.split("\n")),
        "stock": f"Brep({block(-2, 2, -2, 2, 0, 3).Encode()})",
        "hole": f"Circle({r3.Circle(P(0, 0, 0), 1).ToNurbsCurve().Encode()})",
        "span": "Interval(T0=1.0, T1=9.0)",
        "on": "Plane(Origin=Point3d(0, 0, 0), XAxis=Vector3d(0, 1, 0), YAxis=Vector3d(0, 0, 1), "
        "ZAxis=Vector3d(1, 0, 0))",
        "rows": "DataTree({'{0;0}': [1.0, 2.0], '{0;1}': [4]})",
        "way": "Vector3d(0, 2, 0)",
        "at": "[Point3d(1, 2, 3)]",
        "note": repr(note),
        "flag": "True",
        "n": "7.0",
        "unwired": "None",
    }
    outputs, messages = in_rhino(inputs, ["part", "normal", "sums", "facts", "at", "note"], "Centimeters")
    assert messages == []
    ((_, part),) = outputs.pop("part")
    assert measured(r3.CommonObject.Decode(part["envelope"])).Volume() == approx(48 - 2 * math.pi)
    assert outputs == {
        "normal": [["Vector3d", {"X": 1, "Y": 0, "Z": 0}]],
        "sums": [3.5, 4.5],
        "facts": [1, 7, 1],
        "at": [["Point3d", {"X": 1, "Y": 2, "Z": 3}]],
        "note": [note],
    }


def test_ports_may_have_the_names_of_python_s_own(in_rhino):
    names = ["json", "type", "list", "url", "Rhino", "key", "py", "globals"]
    plan = "".join(f"param {name}: Int = 0\n" for name in names) + f"output str = {' + '.join(names)}"
    assert in_rhino({"plan": repr(plan), **dict.fromkeys(names, "1")}, ["str"]) == ({"str": [8]}, [])


@pytest.mark.parametrize(
    ("inputs", "level", "words"),
    [
        ({"plan": "'output a = bx()'"}, "Error", "plan:1:12: "),
        ({"plan": "'param wall: Int = 1\\noutput a = wall'", "wal": "2"}, "Error", "did you mean `wall`?"),
        ({"plan": "'output a = 1'", "x": "Guid()"}, "Error", "No Type Hint"),
        ({"plan": "None"}, "Error", "Name an input `plan`"),
        ({"plan": "'output b = 1'"}, "Warning", "no output `a`. It has: b."),
    ],
)
def test_messages(in_rhino, inputs, level, words):
    outputs, ((said, text),) = in_rhino(inputs, ["a"])
    assert (outputs, said) == ({"a": None}, level) and words in text


def test_no_server(in_rhino):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        _, ((_, text),) = in_rhino({"plan": "'output a = 1'"}, ["a"], url=url)
    assert "Is `pacdsl serve` running?" in text


@pytest.mark.parametrize("address", ["localhost", 'http://localhost"); print("', "http://localhost:99999"])
def test_the_address_stays_an_address(address):
    assert CliRunner().invoke(main, ["grasshopper", "--url", address]).exit_code == 2


def test_lists_of_lists_are_trees(in_rhino):
    plan = "param rows: [[Int]] = [[1]]\noutput rows\noutput stairs = [range(n) for n in range(3)]"
    inputs = {"plan": repr(plan), "rows": "DataTree({'{2;1}': [1, 2], '{2;5}': [3], '{3;0}': [4]})"}
    outputs, _ = in_rhino(inputs, ["rows", "stairs"])
    assert outputs["rows"] == ["DataTree", {"branches": {"{2;1}": [1, 2], "{2;5}": [3], "{3;0}": [4]}}]
    assert outputs["stairs"] == ["DataTree", {"branches": {"{0;0}": [], "{0;1}": [0], "{0;2}": [0, 1]}}]


def test_a_failed_expect_keeps_the_outputs(in_rhino):
    outputs, ((level, text),) = in_rhino({"plan": repr('output a = 1\nexpect a > 1, "too few"')}, ["a"])
    assert (outputs, level) == ({"a": [1]}, "Error") and "too few" in text

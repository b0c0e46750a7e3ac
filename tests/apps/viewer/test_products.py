from base64 import b64decode
from math import pi

import numpy as np
import pytest

from tests.apps.viewer.samples import PLATE
from tests.plans import build, run_plan


def ask(text, name, request=None, **arguments):
    product = {"function": f"pacdsl.apps.viewer.products:{name}", "arguments": arguments, "despite_errors": True}
    return run_plan(text, products={name: product}, **request or {})["products"][name]


def array(text, dtype, *shape):
    return np.frombuffer(b64decode(text), dtype).reshape(-1, *shape)


def corners(drawing):
    """Of every triangle, where the page will draw it."""
    found = []
    for batch in drawing["batches"]:
        points = array(batch["positions"], "<f4", 3)[array(batch["triangles"], "<u4", 3)].astype(float)
        matrices = array(batch["matrices"], "<f4", 4, 4) if "matrices" in batch else [np.eye(4)]
        found += [points @ matrix[:3, :3] + matrix[3, :3] + drawing["origin"] for matrix in matrices]
    return np.concatenate(found)


def volume(layer):
    points = corners(layer["drawing"])
    return np.linalg.det(points - points[0, 0]).sum() / 6


def by_role(view):
    return {layer["role"]: layer for layer in view["layers"]}


def test_copies_are_sent_once_and_land_in_place_far_from_the_origin():
    text = "output far = concat(around(box(x=5..9, y=2, z=1), 4), [box(x=1, y=1, z=3)]) |> move(x=5000000.25)"
    [layer] = ask(text, "overview")["layers"]
    assert [batch["items"] for batch in layer["drawing"]["batches"]] == [[0, 1, 2, 3], [4]]
    points = corners(layer["drawing"]).reshape(-1, 3) - (5000000.25, 0, 0)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([-9, -9, 0, 9, 9, 3], abs=1e-4)
    assert volume(layer) == pytest.approx(35, rel=1e-5)
    assert layer["facts"] == ["5 items", "35 mm³", "18 × 18 × 3 mm"]


def test_a_drawing_that_the_page_has_is_not_sent_again():
    text = PLATE + "output pin = cylinder(d=3, z=20..30)"
    known = [layer["key"] for layer in ask(text, "overview")["layers"]]
    layers = ask(text, "overview", {"parameters": {"width": "50"}}, known=known)["layers"]
    assert {layer["id"]: "drawing" in layer for layer in layers} == {"part": True, "pin": False}


def test_every_kind_of_output_is_shown():
    found = ask(
        'units cm\noutput flat = circle(d=2)\noutput wires = [style(line((0, 0), (3, 4)), layer="A", color="red"),'
        ' style(line((0, 0), (1, 0)), layer="B")]\noutput size = 2cm * 3cm',
        "overview",
    )
    assert {layer["id"]: layer["facts"][0] for layer in found["layers"]} == {
        "flat": "3.14159 cm²",
        "wires · A": "5 cm",
        "wires · B": "1 cm",
    }
    assert found["layers"][1]["drawing"]["colors"] == ["#FF0000"]
    assert found["values"] == [{"name": "size", "shown": "6 cm²"}]
    assert [(name, ".dxf" in suited, ".stl" in suited) for name, suited in found["formats"]] == [
        ("flat", True, False),
        ("wires", True, False),
    ]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("Length = 4mm in 2mm..8mm", {"kind": "slider", "value": 4, "min": 2, "max": 8, "step": 0.1, "suffix": "mm"}),
        ("Length = 4 in 2..8", {"suffix": "", "unit": "mm"}),
        ("Length = 0.5in in 10mm..1in", {"value": 0.5, "min": 0.4, "max": 1, "suffix": "in"}),
        ("Length = 2 * 3cm", {"kind": "number", "value": 60, "suffix": "mm"}),
        ("Angle = 0 in -45deg..45deg", {"min": -45, "max": 45, "step": 1, "suffix": "deg"}),
        ("Area = 2cm2", {"value": 2, "suffix": "cm2", "unit": "cm²"}),
        ("Int = 3 in 1..500", {"step": 1, "suffix": ""}),
        ("Int = 3 in 3..3", {"kind": "number"}),
        ("Number = 1 / 3 in [1 / 3, 2]", {"kind": "choice", "literals": ["1 / 3", "2"], "value": 0}),
        ('Text = "b" in ["a", "b"]', {"labels": ["a", "b"], "value": 1}),
        ("Bool = true", {"kind": "toggle", "value": True}),
        ("Point = (1, 2, 3)", {"kind": "expression", "value": "(1, 2, 3)"}),
        ("Length = missing in 1..2", {"kind": "slider", "value": None}),
    ],
)
def test_controls(line, wanted):
    [control] = ask(f"param p: {line}\noutput p", "overview")["controls"]
    assert {key: control[key] for key in wanted} == wanted


def test_the_timeline_has_each_operation_and_a_library_call_as_one(tmp_path):
    library = "fn bored(s: Solid) -> Solid { return s |> drill(d=2, at=(-15, 0)) |> drill(d=2, at=(15, 0)) }"
    (tmp_path / "lib.pac").write_text(library)
    text = PLATE + 'use "lib.pac"\nspare = sphere(d=1)\noutput both = bored(part) |> repeat(2, by=(0, 50, 0))'
    request = {"directory": str(tmp_path)}
    assert [(moment["id"], moment["op"], moment["line"]) for moment in ask(text, "overview", request)["moments"]] == [
        ("plate/0", "box", 4),
        ("boss/0", "cylinder", 5),
        ("part/0", "+", 6),
        ("part/1", "drill", 7),
        ("spare/0", "sphere", 11),
        ("both/0", "bored", 12),
        ("both/1", "repeat", 12),
    ]
    assert volume(by_role(ask(text, "moment", request, id="both/0"))["removed"]) == pytest.approx(10 * pi, rel=0.02)


@pytest.mark.parametrize(
    ("change", "added", "removed", "matched"),
    [
        ("+ box(x=10, y=10, z=5..15)", 500, 0, None),
        ("- box(x=10, y=10, z=5..15)", 0, 500, None),
        ("& box(x=10, y=10, z=5..15)", 0, 7500, None),
        ("|> drill(d=4)", 0, 40 * pi, None),
        ("|> chamfer(edges(along=Z), size=2)", 0, 80, "4 edges"),
        ("|> shell(wall=2, open=faces(side=Z))", 0, 36 * 16 * 8, "1 face"),
        ('|> offset(by=1, corners="sharp")', 42 * 22 * 12 - 8000, 0, None),
    ],
)
def test_a_step_shows_what_it_changed(change, added, removed, matched):
    view = ask(f"block = box(x=40, y=20, z=10)\noutput part = block {change}", "moment", id="part/0")
    layers = by_role(view)
    volumes = {role: volume(layers[role]) if role in layers else 0 for role in ("model", "added", "removed")}
    assert volumes == pytest.approx({"model": 8000 + added - removed, "added": added, "removed": removed}, rel=0.02)
    assert [note["text"].rpartition(": ")[2] for note in view["notes"] if note["role"] == "matched"] == (
        [matched] if matched else []
    )
    assert ("matched" in layers) == bool(matched)


def test_a_step_is_shown_among_those_not_yet_used():
    assert volume(by_role(ask(PLATE, "moment", id="boss/0"))["context"]) == pytest.approx(6000)
    assert "context" not in by_role(ask(PLATE, "moment", id="part/1"))


def test_a_step_that_fails_shows_what_it_was_given_and_what_it_matched():
    text = "block = box(x=40, y=20, z=10)\noutput part = fillet(block, edges(along=Z), r=30)"
    assert [moment["failed"] for moment in ask(text, "overview")["moments"]] == [False, True]
    view = ask(text, "moment", id="part/0")
    assert [note["role"] for note in view["notes"]] == ["error", "matched"]
    assert volume(by_role(view)["model"]) == pytest.approx(8000)


MACHINED = """left = box(x=-20..0, y=20, z=10)
right = box(x=0..20, y=20, z=10)
pocket = box(x=6, y=6, z=6..12, at=(-10, 0))
part = left + right - pocket
  |> drill(d=4, at=(10, 0))
  |> chamfer(edges(x=20, z=10), size=2)
output turned = part |> rotate(90deg) |> scale(2) |> mirror(z=0)
"""


@pytest.mark.parametrize(
    ("on_part", "trail"),
    [
        ((-3, 7, 10), [("Made by", 1)]),
        ((3, 7, 10), [("Made by", 2)]),
        ((-10, 1, 6), [("Made by", 3), ("Cut by", 4)]),
        ((10 + 2 * 0.6, 2 * 0.8, 5), [("Made by", 5)]),
        ((19, 0, 9), [("Made by", 6)]),
    ],
)
def test_a_face_names_its_maker_and_a_query_for_it_alone(on_part, trail):
    x, y, z = on_part
    point = np.array([-2 * y, 2 * x, -2 * z])
    [layer] = ask(MACHINED, "overview")["layers"]
    a, b, c = corners(layer["drawing"]).transpose(1, 0, 2)
    # Only for a point in a triangle do the three that it makes with the sides add up to the whole.
    whole, *parts = (
        np.linalg.norm(np.cross(q - p, r - p), axis=1)
        for p, q, r in ((a, b, c), (point, b, c), (a, point, c), (a, b, point))
    )
    index = int(array(layer["drawing"]["batches"][0]["faces"], "<u4")[np.argmin(sum(parts) / whole)])
    face = ask(MACHINED, "face", layer="turned", key=layer["key"], item=0, index=index, near=point.tolist())
    assert [(maker["verb"], maker["line"]) for maker in face["trail"]] == trail
    found = f"found = find(turned, {face['query']})\nexpect len(found) == 1\n"
    build(MACHINED + found + f"expect distance(found[0], {tuple(point.tolist())}) < 0.001")


def test_a_face_of_a_drawing_that_is_no_longer_the_plans_has_no_answer():
    [layer] = ask(PLATE, "overview")["layers"]
    assert ask(PLATE, "face", {"parameters": {"bore": "3"}}, layer="part", key=layer["key"], item=0, index=0) is None
    assert ask(PLATE, "face", layer="part", key=layer["key"], item=0, index=99) is None


LIDDED = """base = box(x=30, y=20, z=10)
cover = box(x=30, y=20, z=10..12)
  + box(x=4, y=4, z=12..13, at=(8, 0))
  - box(x=2, y=2, z=11..14, at=(-8, 0))
output base
output lid = move(cover, x=100, z=35)
"""


def picks(text, layer, count):
    [key] = [drawn["key"] for drawn in ask(text, "overview")["layers"] if drawn["id"] == layer]
    places = [{"layer": layer, "key": key, "item": 0, "index": index} for index in range(count)]
    return [(place, ask(text, "face", **place)) for place in places]


def test_each_query_finds_its_face_in_each_step_that_it_names():
    claims = ""
    for _, face in picks(LIDDED, "lid", 16):
        named = {step: query for query, steps in face["queries"] for step in steps}
        assert named.keys() == {"cover", "lid"}
        for step, query in named.items():
            claims += f"expect count({step}, {query}) == 1\n"
        claims += f"expect distance(move(find(cover, {named['cover']}), x=100, z=35), {face['at']}) < 0.001\n"
    build(LIDDED + claims)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("z=12..13", "z=12.5..13"),
        ("at=(-8, 0))", "at=(-8, 0))\n  |> fillet(edges(z=13), r=3)"),
        ("output base", "output base\nexpect overlap(cover, box(x=1, y=1, z=11..20)) ~= 0"),
    ],
    ids=["of the output", "of an operation", "of an expectation"],
)
def test_a_pin_moves_with_its_part(old, new):
    text = LIDDED.replace(old, new)
    [on_lid], [on_cover] = ask(text, "overview")["pins"], ask(text, "moment", id="cover/1")["pins"]
    assert np.subtract(on_lid["place"], on_cover["place"]) == pytest.approx([100, 0, 35])
    assert abs(on_cover["place"][0]) < 15 and 10 <= on_cover["place"][2] <= 13
    assert ask(text, "moment", id="base/0")["pins"] == []


def test_measuring_between_faces():
    text = """output part = box(x=40, y=20, z=10) |> chamfer(edges(x=20, z=10), size=2)
      |> drill(d=4, at=(-10, -4)) |> drill(d=6, at=(2, 5))"""
    places = {face["query"]: place for place, face in picks(text, "part", 9)}
    [bevel] = [query for query in places if "0.707" in query]

    def measured(*queries):
        return dict(ask(text, "measure", picks=[places[query] for query in queries])["rows"])

    assert measured("faces(d=4)", "faces(d=6)") == {
        "Least distance": "10 mm",
        "along X": "8 mm",
        "along Y": "6 mm",
        "Axis to axis": "15 mm",
    }
    assert measured("faces(d=4)", "faces(side=-X)") == {"Least distance": "8 mm", "Plane to axis": "10 mm"}
    assert measured("faces(side=Z)", "faces(side=-Z)")["Plane to plane"] == "10 mm"
    assert measured("faces(side=Z)", bevel) == {"Least distance": "0 mm", "Angle": "135°"}


def test_a_mesh_is_measured_between_the_places_that_were_clicked():
    text = "output block = mesh(box(x=6, y=8, z=10))"
    [(place, _)] = picks(text, "block", 1)
    rows = ask(text, "measure", picks=[place | {"near": point} for point in ([-3, -4, 10], [3, 4, 10])])["rows"]
    assert dict(rows) == {"Point to point": "10 mm", "along X": "6 mm", "along Y": "8 mm"}


def test_a_proposals_change_is_what_it_adds_and_removes():
    view = ask("output a = box(x=0..20, y=10, z=10)", "change", before="output b = box(x=-5..10, y=10, z=10)")
    volumes = {role: volume(layer) for role, layer in by_role(view).items()}
    assert volumes == pytest.approx({"model": 1000, "added": 1000, "removed": 500}, rel=0.02)
    assert [note["text"] for note in view["notes"]] == ["added about 1000 mm³", "removed about 500 mm³"]

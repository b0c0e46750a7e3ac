"""Queries, measurements and diagnosis, from plan text to report."""

import json

import pytest

from pacdsl.runtimes.analysis import queries
from tests.graphs import body, move, rotate
from tests.plans import build, codes, errors, run_plan
from tests.runtimes.analysis.test_queries import PART

FRAME = """
hub = cylinder(r=20, z=0..4)
arms = around(box(x={start}..90, y=10, z=0..4) |> rotate(45deg), 4)
frame = hub + arms
output frame
"""


@pytest.fixture(scope="module")
def cases(shared):
    lines = (shared / "kernel" / "cases.jsonl").read_text().splitlines()
    return {case["id"]: case["expect"] for case in map(json.loads, lines)}


@pytest.mark.parametrize("optimise", [True, False])
def test_quad_tangent_arms(optimise):
    (found,) = errors(run_plan(FRAME.format(start=20), optimise=optimise))
    assert (found["code"], found["line"]) == ("disconnected", 4)
    assert "in 5 pieces: `arms[0]` touches `hub` only along a line, at (14.1421, 14.1421, 0..4)" in found["message"]


@pytest.mark.parametrize(("start", "expected"), [(19.95, ["thin-joint"]), (18, [])])
def test_arms_that_enter_the_hub(start, expected):
    report = run_plan(FRAME.format(start=start))
    assert (report["ok"], codes(report)) == (True, expected)


@pytest.mark.parametrize("optimise", [True, False])
@pytest.mark.parametrize("hole", ["|> drill(r=5, at=(5, 10))", "- cylinder(r=5, z=0..5, at=(5, 10))"])
def test_stl_tangent_hole(hole, optimise):
    (found,) = errors(run_plan(f"output plate = box(x=0..20, y=0..20, z=0..5) {hole}", optimise=optimise))
    assert found["code"] == "zero-thickness"
    assert "along a line, at (0, 10, 0..5)" in found["message"]


def test_bbox_after_export(cases, tmp_path):
    expected = cases["bbox_after_export"]
    ball = build("output ball = sphere(r=50)", files=[str(tmp_path / "ball.stl")])
    assert ball["min"] + ball["max"] == pytest.approx(expected["bbox"][::2] + expected["bbox"][1::2], abs=1e-9)
    assert ball["volume"] == pytest.approx(expected["volume"], rel=1e-8)


def test_a_part_that_uses_every_kind_of_question():
    mount = build("""
base = cylinder(d=54, z=0..5)
boss = cylinder(d=30, z=5..14)
mount = base + boss
  |> fillet(edges(on=[base, boss], count=1), r=2)
  |> drill(d=22, depth=7)
  |> drill(d=18)
  |> drill(d=4.5, at=ring(4, d=44))
expect count(mount, holes(d=4.5, through=true)) == 4
expect count(mount, faces(kind="torus")) == 1
expect min_wall(mount) ~= 2.75
expect distance(mount, (0, 0, 0)) ~= 9
expect contains(mount, (20, 20, 2)) == false
expect overlap(mount, cylinder(d=22, z=7..14)) == 0
expect overlap(mount, cylinder(d=22, z=6..14)) ~= pi * (121 - 81)
output mount
""")
    assert mount["volume"] == pytest.approx(13135.8, abs=0.05)


@pytest.mark.parametrize("turn", [0, 25])
def test_each_suggested_query_finds_just_its_face(turn):
    solid = body(move(rotate(PART, "z", turn), 1234.5678))
    faces = solid.topology.faces
    asked = [queries.suggest(solid, face.indices[0]) for face in faces]
    report = run_plan(f"""
block = box(x=0..40, y=0..20, z=0..10) + cylinder(r=5, z=10..16, at=(10, 10))
part = block - cylinder(r=2, z=0..16, at=(10, 10))
  - [cylinder(r=1.5, z=3..10, at=(30, 10)), cylinder(r=3, z=8..10, at=(30, 10))]
  |> rotate({turn}deg) |> move(x=1234.5678)
output areas = [{", ".join(f"area(find(part, {query}))" for query in asked)}]
""")
    assert report["ok"], errors(report)
    assert report["outputs"][0]["value"] == pytest.approx(
        [sum(brep_face.area for brep_face in face.brep_faces) for face in faces]
    )
    assert "faces(side=Z)" in asked


def test_both_legs_of_a_bent_pipe_are_through():
    build("""
output elbow = pipe(path([(0, 0, 0), (0, 0, 40), (40, 0, 40)], round=25), d=20, wall=2)
expect count(elbow, holes(d=16, through=true)) == 2
""")


def test_contains_on_a_placed_sketch():
    build("""
output ring = circle(d=10) - circle(d=6)
  |> move(x=20)
expect contains(ring, (24, 0)) and not contains(ring, (20, 0))
""")

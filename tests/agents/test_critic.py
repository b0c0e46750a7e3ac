from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from pacdsl.agents import inspection, runs
from pacdsl.agents.settings import Settings
from tests.agents.scripted import PLATE, Script, blocks_of, call, images_of, plan, text_of, tools, verdict

STACK = """\
a = box(x=40, y=40, z=0..5)
b = a + box(x=30, y=30, z=5..10)
c = b + box(x=20, y=20, z=10..15)
d = c + box(x=10, y=10, z=15..20)
output e = d |> drill(d=4)
"""


def judged(folder, text, *replies, **settings):
    (folder / "plan.pac").write_text(text)
    script = Script(*replies)
    attempt = runs.critique(folder / "plan.pac", "a part", Settings(**settings), script.around()).attempt
    assert not script.replies
    return attempt, script.requests


@pytest.fixture
def drawn(monkeypatch, small_pictures):
    """The names of the items in each picture, and its shots."""
    calls, draw = [], inspection.draw

    def spy(model, shots, *arguments, **options):
        calls.append({"names": [item.name for item in model.items], "shots": shots})
        return draw(model, shots, *arguments, **options)

    monkeypatch.setattr(inspection, "draw", spy)
    return calls


def plane_of(shot):
    return next(f"{axis}={round(at)}" for axis, at, cut in zip("xyz", *shot.section, strict=True) if cut)


def test_it_sees_the_evidence_and_nothing_is_written(tmp_path):
    attempt, (request,) = judged(tmp_path, PLATE, verdict())
    for words in (
        "a part",
        "  6 | plate = blank",
        "blank (line 5, box): volume 9000mm3",
        "change -196.35mm3",
        "2 x hole d=5mm, through 5mm; opens toward +Z on the face at z=5mm, at (-20, 0, 5), (20, 0, 5)",
        "holds: (60, 30, 5)",
    ):
        assert words in text_of(request)
    assert [Image.open(BytesIO(b64decode(sent["data"]))).size for sent in images_of(request)] == [
        (1560, 730),
        (1330, 860),
    ]
    assert (attempt.accepted, [file.name for file in tmp_path.iterdir()]) == (True, ["plan.pac"])


@pytest.mark.parametrize(
    ("shape", "planes"),
    [
        ("pipe(path([(0, 0, 0), (0, 0, 40), (40, 0, 40)], round=25), d=20, wall=2)", ["y=0"]),
        ("pipe(path([(0, 0, 7), (0, 40, 7), (40, 40, 7)], round=25), d=20, wall=2)", ["z=7"]),
        ("box(x=60, y=60, z=20) - sphere(d=1, at=(18, 15, 4))", ["x=18", "y=15", "z=4"]),
        ("box(x=90, y=90, z=20) |> drill(d=4, depth=9, at=(30, 20))", ["x=30", "y=20"]),
        ("box(x=60, y=40, z=20) |> shell(wall=2, open=faces(side=Z))", ["y=0"]),
    ],
)
def test_a_hollow_part_is_cut_through_its_hollow(tmp_path, drawn, shape, planes):
    judged(tmp_path, f"output part = {shape}\n", verdict())
    assert [(shot.view, shot.hidden_lines) for shot in drawn[1]["shots"]] == [
        ("front", True),
        ("top", True),
        ("right", True),
    ]
    assert plane_of(drawn[2]["shots"][0]) in planes


def test_one_hidden_feature_of_each_kind_is_cut_and_a_small_one_is_enlarged(tmp_path, drawn):
    text = """\
output part = box(x=200, y=120, z=30)
  |> drill(d=12, depth=20, at=[(-60, 20), (-60, -25), (20, -45)])
  |> drill(d=16, depth=24, at=(50, -25))
  |> drill(d=2, depth=4, at=(80, 45))
"""
    judged(tmp_path, text, verdict())
    (first, second), (detail,) = drawn[2]["shots"], drawn[3]["shots"]
    assert [plane_of(first), plane_of(second)] == ["y=-25", "y=45"]
    assert detail.close_up.centre == pytest.approx((80, 45, 28))


def test_a_slot_a_pocket_and_a_counterbore_are_cut(tmp_path, drawn):
    text = """\
output part = box(x=200, y=120, z=30)
  - extrude(slot(from=(-60, 30), to=(0, 30), d=16), z=22..30)
  - box(x=20..60, y=-50..-30, z=0..5)
  |> drill(d=9, at=(70, 0), cbore_d=15, cbore_depth=9)
"""
    judged(tmp_path, text, verdict())
    assert {plane_of(shot) for shot in drawn[2]["shots"]} == {"y=30", "y=-40", "y=0"}


def test_a_slanting_hole_is_cut_along_its_axis(tmp_path, drawn):
    text = "output part = box(x=60, y=60, z=30) - cylinder(d=4, from=(5, 5, 15), to=(15, 20, 40))\n"
    judged(tmp_path, text, verdict())
    point, normal = drawn[2]["shots"][0].section
    assert (np.array([(5, 5, 15), (15, 20, 40)]) - point) @ normal == pytest.approx([0, 0], abs=1e-6)


def test_a_part_that_is_output_only_in_a_drawing_is_still_shown(tmp_path, drawn):
    _, (request,) = judged(tmp_path, "output sheet = drawing(box(x=40, y=20, z=5) |> drill(d=3))\n", verdict())
    assert "hole d=3mm" in text_of(request) and drawn[0]["names"] == ["sheet"]


def test_a_thin_joint_gets_a_close_up(tmp_path, drawn):
    text = "hub = cylinder(d=36, z=0..3)\narm = box(x=17.99..60, y=10, z=0..3)\noutput frame = hub + arm\n"
    _, (request,) = judged(tmp_path, text, verdict())
    assert "warning[thin-joint]" in text_of(request)
    assert drawn[-1]["shots"][0].close_up.centre[:2] == pytest.approx((18, 0), abs=0.7)


def test_it_can_ask_for_measurements_and_views_in_the_plans_unit(tmp_path, drawn):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
    asked = [
        "volume(a)",
        "b",
        "bounds(a)",
        "nope",
        "1\noutput x = 2",
        'load("../other.step")',
        "count(e, holes())",
    ]
    cut = {"point": [0, 1, 0], "normal": [0, -1, 0]}
    looks = [call("look", steps=["b"], section=cut), call("look", steps=["z"]), call("look", views=["inside"])]
    looks.append(call("look", section={"point": [0, 0, 30], "normal": [0, 0, 1]}))
    first = tools(thinking, call("measure", expressions=asked), *looks, call("paint"))
    _, requests = judged(tmp_path, "units cm\n" + STACK, first, verdict())
    for words in (
        "volume(a): 8000cm3",
        "b: volume 12500cm3, from (-20, -20, 0) to (20, 20, 10)",
        "bounds(a): [(-20, -20, 0), (20, 20, 5)]",
        "nope: error:",
        "is not one expression",
        "outside the folder",
        "holes()): 1",
        "`z` is not a step",
        "no view named 'inside'",
        "no tool `paint`",
        "the section at z = 30 cm doesn't pass through the model",
    ):
        assert words in text_of(requests[1])
    assert (drawn[-1]["names"], drawn[-1]["shots"][0].section.point) == (["b"], [0, 10, 0])
    assert len(images_of(requests[1])) == len(images_of(requests[0])) + 1
    assert thinking in blocks_of(requests[1])


def test_it_cant_ask_for_ever(tmp_path):
    more = [tools(call("measure", expressions=["1"])) for _ in range(8)]
    with pytest.raises(Exception, match="no usable verdict in 8 turns"):
        judged(tmp_path, PLATE, *more, mode="no-vision")


@pytest.mark.parametrize(
    ("bad", "objection"),
    [
        (verdict("continue", problem="a hole is missing"), "major finding"),
        (verdict("abort"), "needs a `question`"),
        (verdict("retry"), "haven't been tried"),
        (verdict("retry", parameters={"width": 3}), "`width` is not a parameter"),
        (verdict("retry", parameters={"thickness": "50mm"}), "outside 2mm..10mm"),
        (verdict("retry", parameters={"thickness": "3mm\nx = 1"}), "not one expression"),
    ],
)
def test_an_unsound_verdict_is_queried_and_then_overruled(tmp_path, bad, objection):
    attempt, requests = judged(tmp_path, PLATE, bad, bad, mode="no-vision")
    assert objection in text_of(requests[1])
    assert (attempt.verdict.decision, attempt.accepted, objection in attempt.overruled) == ("revise", False, True)


def test_a_plan_that_builds_nothing_is_not_put_to_it(tmp_path):
    attempt, _ = judged(tmp_path, "output part = box(x=1)\n")
    assert (attempt.verdict, bool(attempt.errors)) == (None, True)


@pytest.mark.parametrize(
    "output", ["circle(d=5)", "line((0, 0, 0), (0, 0, 5))", "3 + 4", "repeat(sphere(d=1), 20, by=(2, 0, 0))"]
)
def test_any_kind_of_output_can_be_judged(tmp_path, drawn, output):
    attempt, _ = judged(tmp_path, f"output part = {output}\n", verdict())
    assert (attempt.accepted, len(drawn)) == (True, 0 if output == "3 + 4" else 1 if "circle" in output else 2)


def test_every_n_steps_the_model_is_judged_as_it_stands(tmp_path, drawn):
    mended = STACK.replace("x=10, y=10", "x=12, y=12")
    script = Script(plan(STACK), verdict(), verdict("revise", 2, "too small"), plan(mended), verdict(), verdict())
    outcome = runs.solve("a stack", tmp_path, around=script.around(), critic_every=2)
    assert (outcome.ok, script.roles) == (True, "PCCPCC")
    assert [picture["names"] for picture in drawn if picture["shots"][0].view == "iso"][:4] == [
        ["b"],
        ["d"],
        ["d"],
        ["e"],
    ]
    first = text_of(script.requests[1])
    assert ["after step 2 of 5" in first, "b (line 2" in first, "c (line 3" in first] == [True, True, False]


def test_a_plan_of_300_steps_is_summarised(tmp_path):
    steps = [f"s{at} = box(x={at}..{at + 0.5}, y=1, z={9 if at == 150 else 1})" for at in range(300)]
    text = "\n".join([*steps, f"output all = [{', '.join(f's{at}' for at in range(300))}]\n"])
    _, (request,) = judged(tmp_path, text, verdict(), mode="no-vision")
    said = text_of(request)
    assert len(said) < 1.2 * len(text) + 10_000
    assert ["s150 (line 151" in said, "s100 (line" in said, "s299 (line 300" in said] == [True, False, True]
    assert "... lines 9 to 150: 142 box" in said
    assert "and 288 more solids" in said

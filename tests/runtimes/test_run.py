"""A run's report: judged uses, outputs, expectations and the trace."""

import math
import uuid

import pytest

from pacdsl.runtimes.run import execute
from pacdsl.runtimes.worker.endings import timeout
from tests.plans import build, codes, errors, run_plan

PLATE = "plate = box(x=40, y=20, z=5)\n"


@pytest.mark.parametrize(
    ("step", "code", "line", "words"),
    [
        ("pin = cylinder(d=4, z=7..9)\noutput part = plate - pin", "cut-misses", 3, "`pin` is 2mm away from `plate`"),
        ("output part = plate\n  |> drill(d=2)\n  - cylinder(d=4, z=5..9)", "cut-misses", 4, "only touches"),
        ("output part = plate\n  |> drill(d=6)\n  |> drill(d=4)", "cut-misses", 4, "meets no material"),
        ("output part = drill(plate, d=2, at=[(0, 0), (30, 0)])", "cut-misses", 2, "(30, 0, 0)"),
        ("output part = plate - [sphere(d=i) for i in range(0)]", "cut-misses", 2, "empty"),
        ("output part = plate & sphere(d=2, at=(0, 0, 9))", "empty-result", 2, "3mm away"),
        ("output part = plate - box(x=50, y=50, z=5)", "empty-result", 2, "removes all of `plate`"),
        ("output cut = section(plate, z=8)", "empty-result", 2, "doesn't pass through"),
        ("output part = fillet(plate, holes(), r=1)", "no-match", 2, ""),
        (
            "halves = plate - box(x=2, y=30, z=5)\noutput part = drill(halves, d=2, at=(9, 0))",
            "disconnected",
            2,
            "2 pieces",
        ),
        ("post = cylinder(d=4, z=6..9)\noutput part = plate + post", "disconnected", 3, "`post`"),
        ('expect volume(plate) ~= 1, "too heavy"', "expect-failed", 2, "too heavy: measured 4000mm3"),
        ("require size(plate).z > 9\noutput plate", "require-failed", 2, "is false"),
        ("output ball = sphere(d=size(plate).z - 6)", "not-positive", 2, "-1mm"),
    ],
)
def test_a_fault_is_one_error_at_its_step(step, code, line, words):
    (found,) = errors(run_plan(PLATE + step))
    assert (found["code"], found["line"]) == (code, line)
    assert words in found["message"]


@pytest.mark.parametrize("claim", ["overlap(concat([plate], pins))", "overlap(plate, pins)"])
def test_a_failed_overlap_names_the_worst_pair_and_the_place(claim):
    pins = "pins = box(x=2, y=2, z=4, at=[(0, 0, 4), (10, 0, 2), (-10, 0, 5)])\n"
    (found,) = errors(run_plan(f"{PLATE}{pins}expect {claim} == 0\noutput plate"))
    assert found["hint"] == "`plate` and `pins[1]` overlap most from about (9, -1, 2) to (11, 1, 5)"
    assert found["place"] == pytest.approx([10, 0, 3.5])


def test_sort_picks_by_a_measurement_and_wants_a_key_for_each():
    faces = PLATE + "sides = find(plate, faces())\n"
    assert (
        errors(run_plan(faces + "output a = sort(sides, by=[area(s) for s in sides])[0]\nexpect area(a) ~= 100")) == []
    )
    assert codes(run_plan("output a = sort([1, 2], by=[1])")) == ["length-mismatch"]


def test_an_unnamed_shape_is_not_taken_for_the_tool_that_changed_it():
    (found,) = errors(run_plan(PLATE + "output part = plate |> drill(d=2)\n  |> drill(d=2, at=(30, 0))"))
    assert "the part after the drill on line 2 spans (-20, -10, 0) to (20, 10, 5)" in found["hint"]


def test_a_union_that_runs_out_of_time_is_told_to_be_a_list():
    steps = []
    execute({"source": PLATE + "output part = plate + sphere(d=9)"}, steps.append)
    assert ["concat" in timeout(1, each).hint for each in steps].count(True) == 1


def test_tools_that_miss_are_named_in_a_warning():
    report = run_plan(PLATE + "pins = cylinder(d=2, z=5, at=[(0, 0), (30, 0), (9, 0)])\noutput part = plate - pins")
    (found,) = report["diagnostics"]
    assert (report["ok"], found["code"]) == (True, "tool-misses")
    assert "1 of 3 tools remove nothing: `pins[1]`" in found["message"]


def test_inside_expect_a_miss_and_an_empty_result_are_answers():
    far = "far = sphere(d=2, at=(0, 0, 50))\n"
    assert codes(run_plan(PLATE + far + "expect volume(plate & far) == 0 and volume(plate - far) ~= 4000")) == []
    both = PLATE + far + "expect volume(plate - far) ~= 4000\noutput part = plate - far"
    assert [(each["code"], each["line"]) for each in errors(run_plan(both))] == [("cut-misses", 4)]


def test_a_step_that_only_an_untaken_branch_reads_is_not_built():
    plan = (
        PLATE + "param on: Bool = false\nbad = plate - sphere(d=2, at=(0, 0, 50))\noutput part = bad if on else plate"
    )
    assert build(plan)["volume"] == pytest.approx(4000)
    assert codes(run_plan(plan, parameters={"on": "true"})) == ["cut-misses"]


def test_every_expectation_is_measured_whichever_fail():
    plan = "units cm\nblock = box(x=4, y=2, z=1)\nexpect 1 > 2\nexpect 0 < volume(block) < 5\n"
    plan += "expect size(block) ~= (4, 2, 1)"
    found = [(each["line"], each["ok"], each["measured"], each["shown"]) for each in run_plan(plan)["expectations"]]
    assert found == [(3, False, "1", "1"), (4, False, "8000", "8cm3"), (5, True, "(40, 20, 10)", "(4, 2, 1)")]


def test_a_measurement_feeds_later_steps():
    assert build(PLATE + "output post = cylinder(d=2, z=bounds(plate).max.z..9)")["volume"] == pytest.approx(
        4 * math.pi
    )


def test_lists_numbers_and_text_as_outputs():
    plan = PLATE + 'output pair = repeat(plate, 2, by=(50, 0))\noutput w = 2cm\noutput turn = 1turn\noutput t = ["a"]'
    pair, *values = run_plan(plan)["outputs"]
    assert (pair["type"], pair["volume"], pair["solids"], pair["max"]) == (
        "[Solid]",
        pytest.approx(8000),
        2,
        [70, 10, 5],
    )
    assert [(each["name"], each["centroid"][0]) for each in pair["items"]] == [("pair[0]", 0), ("pair[1]", 50)]
    assert [each["value"] for each in values] == [20, 360, ["a"]]


def test_guids_depend_on_the_title_and_the_name_alone():
    def guid(text, **request):
        return uuid.UUID(build(text, **request)["guid"])

    assert guid('plan "A"\noutput p = sphere(d=1)') == guid('plan "A"\n\noutput p = sphere(d=2)', plan="other.pac")
    assert guid("output p = 1", plan="A.pac") == guid('plan "A"\noutput p = 1')
    assert len({guid('plan "A"\noutput p = 1'), guid('plan "B"\noutput p = 1'), guid('plan "A"\noutput q = 1')}) == 3


def test_the_full_trace_measures_steps_that_the_optimiser_merged_away():
    plan = (
        PLATE + "one = plate - cylinder(d=2, z=5)\noutput two = one\n  - cylinder(r=2, z=5, at=(9, 0))\n  |> move(z=1)"
    )
    plate, one, two = run_plan(plan, trace=True)["trace"]
    assert plate["arguments"] == {"x": 40, "y": 20, "z": 5}
    assert (one["op"], one["volume_change"], one["faces"], one["solids"]) == (
        "difference",
        pytest.approx(-5 * math.pi),
        7,
        1,
    )
    assert (two["line"], two["end_line"], two["min"]) == (3, 5, [-20, -10, 1])
    assert [(each["op"], each["volume_change"]) for each in two["stages"]] == [
        ("difference", pytest.approx(-20 * math.pi)),
        ("move", pytest.approx(0)),
    ]


def test_only_what_an_edit_changes_is_built_again(tmp_path):
    plan = "param d: Length = 2\n" + PLATE + "soft = fillet(plate, edges(), r=1)\noutput part = drill(soft, d=d)"

    def cached(**parameters):
        return [each["cached"] for each in run_plan(plan, cache=str(tmp_path), parameters=parameters)["trace"]]

    assert [cached(), cached(), cached(d="3")] == [[False] * 3, [True] * 3, [True, True, False]]


def test_a_cached_result_is_judged_again(tmp_path):
    plan = PLATE + "output part = plate - sphere(d=8, at=[(0, 0), (90, 0)])\n  |> move(x=1)"
    assert [codes(run_plan(plan, cache=str(tmp_path))) for _ in range(2)] == [["tool-misses"]] * 2


def test_a_changed_library_or_imported_file_is_never_stale(tmp_path):
    plan, request = 'use "lib"\noutput a = load("in.step")\noutput b = ball()', {"directory": str(tmp_path)}
    for size in (2, 3):
        (tmp_path / "lib.pac").write_text(f"fn ball() -> Solid {{\n  return sphere(r={size})\n}}\n")
        build(f"output cube = box(x={size}, y=1, z=1)", files=["in.step"], **request)
        volumes = [each["volume"] for each in run_plan(plan, cache=str(tmp_path / "cache"), **request)["outputs"]]
        assert volumes == pytest.approx([size, 4 / 3 * math.pi * size**3])


def test_a_file_that_the_plan_reads_is_never_an_output(tmp_path):
    build("output cube = box(x=1, y=1, z=1)", files=["in.step"], directory=str(tmp_path))
    before = (tmp_path / "in.step").read_bytes()
    (tmp_path / "link.step").symlink_to("in.step")
    for name in ("in.step", "link.step"):
        report = run_plan('output a = scale(load("in.step"), 2)', files=["b.stl", name], directory=str(tmp_path))
        assert codes(report) == ["output-is-input"]
    assert (tmp_path / "in.step").read_bytes() == before
    assert not (tmp_path / "b.stl").exists()


@pytest.mark.parametrize(
    ("parameters", "outcome"),
    [
        ({"w": "3"}, 30),
        ({"w": "1in"}, 25.4),
        ({"name": "lid"}, 20),
        ({"name": '"lid"'}, 20),
        ({"w": "9"}, "out-of-range"),
        ({"w": "3deg"}, "dimension-mismatch"),
        ({"w": "3 mm"}, "habit"),
        ({"w": ""}, "syntax"),
        ({"name": "other"}, "out-of-range"),
        ({"width": "3"}, "unknown-parameter"),
    ],
)
def test_parameters_take_the_languages_literals(parameters, outcome):
    plan = 'units cm\nparam w: Length = 2 in 1..5\nparam name: Text = "box" in ["box", "lid"]\noutput w\noutput name'
    report = run_plan(plan, parameters=parameters)
    assert (report["outputs"][0]["value"] if report["ok"] else codes(report)[0]) == outcome


@pytest.mark.parametrize(
    ("loop", "ending"),
    [
        ("[plate - cylinder(d=2, z=5, at=(x, y)) for x in [0, 50] for y in [3]]", ", for `x` = 50 and `y` = 3"),
        ("[plate - pin for pin in pins]", ", for item 1 of `pins`"),
        ("[pierced(pin) for i, pin in enumerate(pins)]", "called on line 4), for `i` = 1"),
        ("[plate - pins[1], union([move(plate, z=z) for z in [0, 1]])]", "away from `plate`"),
    ],
)
def test_an_error_in_a_loop_names_its_round(loop, ending):
    plan = f"""{PLATE}pins = cylinder(d=2, z=5, at=[(0, 0), (50, 0)])
    fn pierced(pin: Solid) -> Solid {{ return plate - pin }}
    output made = {loop}"""
    (found,) = errors(run_plan(plan))
    assert found["message"].endswith(ending)

"""Other ways to write the same thing, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.plans import build, check_plan, codes, run_plan

TOWER = """
wall = extrude(outline(circle(r=10)), by=(0, 0, 100))
coil = helix(r=10, pitch=20, turns=5)
riser = line((10, 0, 0), (10, 0, 100))
"""
STRIPS = [200 * math.pi, *[400 * math.pi] * 4, 200 * math.pi]


@pytest.mark.parametrize(
    "claim",
    [
        "range(0, 1, 0.3) == [0, 0.3, 0.6, 0.9] and len(range(0, 2.1, 0.3)) == 7",
        "range(1cm, 0, -5mm) == [10mm, 5mm] and len(range(3, 1, 1)) == 0",
        "[[4, 5, 6][i] for i in range(0, 3, 2)] == [4, 6]",
        "sum(1, 2, 3) == 6 and sum([1, 2]) == 3",
        "(27mm3) ** (1 / 3) == 3mm",
        "length(outline(sketch=rect(u=2, v=1))) ~= length(outline(surface=place(rect(u=2, v=1), x=3)))",
        "volume(union([box(x=2, y=2, z=1)] + [box(x=1, y=1, z=2)])) ~= 5",
    ],
)
def test_a_claim_holds(claim):
    assert codes(run_plan(f"expect {claim}\noutput done = 1")) == []


def test_a_bare_curvature_is_in_the_files_unit():
    plan = "units m\nbend = curvature(outline(circle(r=5)), 0.3)\noutput same = [bend == 0.2, bend == 1 / 5m]"
    assert build(plan)["value"] == [True, True]


def test_a_step_declared_a_query_can_be_found():
    plan = "top: Query = faces(side=Z)\noutput found = area(find(box(x=2, y=3, z=1), top))"
    assert build(plan)["value"] == approx(6)


def test_a_colour_may_be_written_without_commas():
    assert check_plan('output a = style(sphere(d=1), color="rgb(70 130 180 / 50%)")') == []


@pytest.mark.parametrize(
    ("call", "low", "high"),
    [
        ("line((5, 0), (5, 10))", [-5, -5, 0], [5, 5, 10]),
        ("line((0, 0), (5, 10))", [-5, -5, 0], [5, 5, 10]),
        ("line((5, 0), (5, 10)), at=(1, 2, 3)", [-4, -3, 3], [6, 7, 13]),
        ("line((5, 0), (5, 1)), pitch=2", [-5, -5, 0], [5, 5, 3]),
        ("line((0, 5), (0, 10))", [-10, -10, 0], [10, 10, 0]),
        ("line((3, 4), (6, 8)), pitch=2", [-10, -10, 0], [10, 10, 2]),
        ("line((0, 5), (20, 5)), axis=X", [0, -5, -5], [20, 5, 5]),
    ],
)
def test_a_curve_on_the_floor_is_revolved_as_a_profile_unless_it_is_a_spoke(call, low, high):
    made = build(f"output skin = revolve({call})")
    assert made["min"] + made["max"] == approx(low + high, abs=1e-3)


@pytest.mark.parametrize(
    ("strips", "areas"),
    [
        ("split(split(wall, by=riser)[0], by=coil)", STRIPS),
        ("[b for a in split(wall, by=coil) for b in split(a, by=riser)]", STRIPS),
        (
            "split(wall, by=[riser, spline([(10 * cos(i * 30deg), 10 * sin(i * 30deg), i / 0.6) for i in range(61)])])",
            STRIPS,
        ),
        ("split(wall, by=spline([(p.x, p.y, 25 + p.x) for p in ring(12, r=10)], closed=true))", [1571, 4712]),
        ("split(wall, by=[plane(z=50), [riser, mirror(riser, x=0)]])", [500 * math.pi] * 4),
    ],
)
def test_a_tower_is_split(strips, areas):
    assert build(TOWER + f"output areas = [area(strip) for strip in {strips}]")["value"] == approx(areas, rel=2e-4)


def test_a_split_that_divides_nothing_says_so():
    assert codes(run_plan("output a = split(sphere(d=2), by=plane(z=5))")) == ["split-misses"]
    (refused,) = check_plan("output a = split(sphere(d=2), by=line((0, 0), (1, 0)))")
    assert refused.message == "a curve can't divide a solid"


def test_a_list_mixes_types_only_where_a_builtin_takes_it():
    shade = "[box(x=1, y=1, z=-9..-8), place(rect(u=10m, v=10m), z=1)]"
    plan = f"output hours = sun_hours(place(rect(u=1, v=1), z=0), latitude=0, day=80, shade={shade})"
    assert build(plan)["value"] == approx(0, abs=0.01)
    assert [diagnostic.code for diagnostic in check_plan(f"output n = len({shade})")] == ["type-mismatch"]


def test_a_leaning_duct_is_shelled_open_at_both_ends():
    sections = "place(circle(r=25), z=0), place(circle(r=12.5, at=(20, 0)), z=40)"
    duct = build(f'output duct = loft([{sections}]) |> shell(wall=2, open=faces(kind="plane"))')
    # At each height the bore's support function is the outside's, less the wall's horizontal width.
    turn = np.linspace(0, math.tau, 720, endpoint=False)
    slope = (20 * np.cos(turn) - 12.5) / 40
    width, change = 2 * np.hypot(1, slope), -slope * np.sin(turn) / np.hypot(1, slope)
    mean_ring = math.pi * np.mean(2 * 18.75 * width - width**2 + change**2)
    assert duct["volume"] == approx(40 * mean_ring, rel=1e-4)


def test_a_wrong_type_is_blamed_on_the_form_that_has_its_label():
    assert [diagnostic.code for diagnostic in check_plan("output a = plane(x=true).at")] == ["type-mismatch"]


@pytest.mark.parametrize("clauses", ["if volume(cube) * i > 0", "for piece in pieces(cube) if i > 0"])
def test_a_loops_condition_guards_its_element_while_a_measurement_is_awaited(clauses):
    plan = f"cube = box(x=1, y=1, z=1)\noutput shares = [10 / i for i in range(3) {clauses}]"
    assert build(plan)["value"] == [10, 5]

"""Routes by tangents, and tangent circles."""

import cmath
import random
from math import asin, pi, sqrt

import pytest

from pacdsl.compiler.tangents import Circle, Line, coincide, touching
from tests.plans import check_plan, run_plan

OPEN_BELT = 2 * sqrt(2400) + 20 * pi + 20 * asin(0.2)
CROSSED_BELT = 2 * sqrt(2100) + 20 * (pi + 2 * asin(0.4))


@pytest.mark.parametrize(
    ("route", "length"),
    [
        ("[via((0, 0), r=15), via((50, 0), r=5)], closed=true", OPEN_BELT),
        (
            "[via((0, 0), r=15, cw=true), via((50, 0), r=5, cw=true), via((0, 0), r=15, cw=true)], closed=true",
            OPEN_BELT,
        ),
        ("[via((0, 0), r=15), via((50, 0), r=5, cw=true)], closed=true", CROSSED_BELT),
        ("[(20, 0), via((0, 0), r=10)], closed=true", 2 * sqrt(300) + 40 * pi / 3),
        ("[via((0, 0), r=10), (20, 0)], closed=true", 2 * sqrt(300) + 40 * pi / 3),
        ("[(0, -10, 4), via((0, 0), r=10), (-7, 10, 4)]", 10 * pi + 7),
        ("[(0, -10), via((0, 0), r=10), via((20, 0), r=10, cw=true), (20, 10)]", 10 * pi),
        ("[(0, -10), via((0, 0), r=10), via((6, 0), r=4), (6, 4)]", 7 * pi),
        ("[(-9, -5), via((0, 0), r=5), (9, -5)]", 18),
        ("[(-9, -5), via((0, 0), r=5), line_to(angle=90deg, length=3), line_to(angle=180deg, u=1)]", 16 + 2.5 * pi),
        ("[(-9, 5), via((0, 0), r=5, cw=true), line_to(angle=-90deg, v=0), arc_to((9, 0))]", 9 + 4.5 * pi),
        ("[(0, 0), (10, 0), arc_to((5, 5))]", 10 + 7.5 * pi),
        ("[(0, 0), (10, 0), arc_to((20, 0))]", 20),
        ("[(0, 0, 0), (0, 0, 9), arc_to((3, 4, 14)), arc_to((6, 8, 19))]", 9 + 5 * pi),
        ("[(10, 0), arc_to((10, 6)), (0, 6), arc_to((0, 0))], closed=true", 20 + 6 * pi),
        ("[(0, 0), arc_to((10, 0), r=10), arc_to((20, 0), r=5, cw=true)]", 10 * pi / 3 + 5 * pi),
    ],
)
def test_a_routes_length(route, length):
    report = run_plan(f"output measured = length(path({route}))")
    assert report["outputs"][0]["value"] == pytest.approx(length, abs=1e-9)


@pytest.mark.parametrize(
    "claim",
    [
        "point_at(path([(0, 0), arc_to((10, 0), r=5)]), 0.5) ~= (5, -5)",
        "point_at(path([(0, 0), arc_to((10, 0), r=5, cw=true)]), 0.5) ~= (5, 5)",
        "area(polygon([via(p, r=2) for p in [(0, 0), (4, 0), (8, 0), (0, 6)]])) ~= 24 + 48 + 4 * pi",
        "area(hull([(0, 0), (5, 0), (10, 0), (10, 10), (3, 3), (0, 10), (0, 0)])) ~= 100",
        "area(slot(from=(0, 20), to=(20, 0), center=(0, 0), d=4)) ~= 44 * pi",
        "bounds(slot(from=(21, 1), to=(1, -19), center=(1, 1), d=4)).min ~= (-1, -21)",
        "tangent_circle(line((0, 0), (4, 0)), line((0, 0), angle=90deg), line((4, 0), (0, 3)), near=(0, 0)).r == 1",
        "tangent_circle(circle(r=1, at=(-1, 0)), circle(r=1, at=(1, 0)), circle(r=2), near=(0, 1)).r == 2mm / 3",
        "tangent_circle((0, 0), (6, 0), r=5, near=(0, -1)).center == (3, -4)",
        "tangent_circle((0, 0), (6, 0), r=3, near=(0, -1)).center == (3, 0)",
        "tangent_circle((3, 4), circle(r=5), r=10, near=(9, 9)).center == (9, 12)",
        "tangent_circle(line((0, 0), angle=0), line((0, 6), angle=0), r=3, near=(7, 9)).touch == [(7, 0), (7, 6)]",
        "tangent_circle(circle(r=4), circle(r=10), r=3, near=(0, 1)).center == (0, 7)",
        "tangent_circle(mirror(scale(circle(r=1, at=(2, 0)), 2), x=0), (4, 0), r=3, near=(0, 0)).center == (1, 0)",
    ],
)
def test_a_construction(claim):
    assert run_plan(f"expect {claim}")["diagnostics"] == []


@pytest.mark.parametrize("through", ["(9, 4)", "(5, 4), (12, -3)", "(3, 4), (8, -3), (11, 2), (17, 5)"])
def test_an_arc_carries_on_from_a_spline_without_a_corner(through):
    start = f"(0, 0), spline_to((20, 0), through=[{through}])"
    plan = f"first = path([{start}])\nboth = path([{start}, arc_to((30, 9))])\n"
    claim = "angle(tangent_at(first, 1), tangent_at(both, length(first) / length(both) + 0.0000001)) < 0.001deg"
    assert run_plan(f"{plan}expect {claim}")["diagnostics"] == []


def test_a_circle_is_found_again_from_things_that_were_drawn_to_touch_it():
    chance = random.Random(5)
    for _ in range(300):
        wanted = Circle(complex(chance.uniform(-900, 900), chance.uniform(-900, 900)), chance.uniform(1, 80))
        targets = []
        for _ in range(3):
            way, size = cmath.rect(1, chance.uniform(0, 2 * pi)), chance.choice([0, 1, -1]) * chance.uniform(1, 99)
            touch = wanted.point + wanted.radius * way
            straight = Line(touch + size * 1j * way, 1j * way)
            targets.append(straight if chance.random() < 0.3 else Circle(touch + size * way, abs(size)))
        assert coincide(touching(targets, None, wanted.point)[0], wanted, 1e-5)
        assert coincide(touching(targets[:2], wanted.radius, wanted.point)[0], wanted, 1e-5)


@pytest.mark.parametrize(
    ("shape", "code", "words"),
    [
        ("path([(0, 0), arc_to((10, 0), r=4)])", "impossible-arc", "the smallest is 5mm"),
        ("path([(0, 0), (9, 0), arc_to((4, 0))])", "impossible-arc", "straight behind"),
        ("path([(0, 0), arc_to((4, 4))])", "bad-route", "no leg before"),
        ("path([(0, 0), (1, 0), arc_to((4, 4), cw=true)])", "conflicting-arguments", "goes with `r=`"),
        ("path([(0, 0), arc_to((4, 4, 4), r=9)])", "not-flat", "another height"),
        ("path([(3, 0), via((0, 0), d=10), (20, 0)])", "no-tangent", "at most d=6mm"),
        ("polygon([via((0, 0), r=9), via((2, 0), r=3)])", "no-tangent", "(r=5mm)"),
        ("polygon([via((0, 0), r=9), via((10, 0), r=3, cw=true)])", "no-tangent", "(r=7mm)"),
        ("polygon([via((0, 0), r=9), via((30, 0), r=3, cw=true)])", "self-crossing", "`cw=true`"),
        ("polygon([via((0, 0), r=9)])", "bad-route", "another `via`"),
        ("polygon([])", "bad-route", "start with a point"),
        ("path([via((0, 0), r=9), (20, 0)])", "bad-route", "only a closed route"),
        ("path([(20, 0), via((0, 0), r=9)])", "bad-route", "can't end with"),
        ("path([(20, 0), via((0, 0), r=9), arc_to((0, -30))])", "bad-route", "where it starts"),
        ("path([(0, 0), line_to(angle=30deg, u=-5)])", "bad-route", "angle=210deg"),
        ("path([(0, 0), line_to(angle=90deg, u=5)])", "bad-route", "never gets to u=5mm"),
        ("tangent_circle(circle(r=5), circle(r=3, at=(20, 0)), r=2, near=(0, 9)).r", "no-tangent", "smallest is 6mm"),
        ("tangent_circle(circle(r=9), (3, 0), r=8, near=(0, 9)).r", "no-tangent", "largest is 6mm"),
        ("tangent_circle((0, 0), (1, 0), (2, 0), near=(0, 9)).r", "no-tangent", "all three"),
        ("tangent_circle((0, 0), (6, 0), r=5, near=(1, 0)).r", "no-tangent", "equally near"),
        ("tangent_circle(rect(u=2, v=2), (6, 0), r=5, near=(1, 1)).r", "no-tangent", "`a` of"),
        ("slot(from=(5, 0), to=(0, 5), center=(0, 0), d=10)", "doesnt-fit", "under 10mm"),
        ("slot(from=(5, 0), to=(-5, 0), center=(0, 0), d=2)", "impossible-arc", "two slots"),
        ("hull([(0, 0), (1, 1), (2, 2)])", "no-area", "collinear"),
    ],
)
def test_check_finds_what_is_impossible(shape, code, words):
    (found,) = check_plan(f"output made = {shape}")
    assert (found.code, words in f"{found.message} {found.hint}") == (code, True), found

"""Joining surfaces and laying them flat, against closed forms."""

import re

import pytest

from tests.runtimes.cadquery.test_sheet_metal import holds, refusal

WALL = "fn wall(a: Point, b: Point) -> Surface {\n  return extrude(line(a, b), by=(0, 0, 10))\n}\n"
DRUM = "drum = extrude(outline(circle(r=10)), by=(0, 0, 30))\n"
WARPED = "warped = loft([line((0, 0, 0), (100, 0, 0)), line((0, 30, 0), (100, 30, 20))])\n"


@pytest.mark.parametrize(
    "claims",
    [
        DRUM + "flat = unfold(drum)\nexpect bounds(flat.blank).min ~= (0, 0) and len(flat.bends) == 0\n"
        "expect bounds(flat.blank).max ~= (20 * pi, 30) and count(flat.blank, edges()) == 4",
        # A window a quarter of the way round is three quarters of the way round from behind.
        DRUM + "cut = drum - cylinder(d=4, y=0..20, at=(0, 8))\n"
        "expect not contains(unfold(cut).blank, (5 * pi, 8)) and contains(unfold(cut).blank, (15 * pi, 8))\n"
        "expect not contains(unfold(flip(cut)).blank, (15 * pi, 8)) and area(unfold(cut).blank) ~= area(cut)",
        DRUM + "cut = drum - cylinder(d=4, x=0..20, at=(0, 8))\nexpect area(unfold(cut).blank) ~= area(cut)\n"
        "expect size(unfold(cut).blank).x ~= 20 * pi",
        # This frustum is half of a ring, of radii 20 and 40.
        "shade = loft([outline(circle(r=20)), move(outline(circle(r=10)), z=sqrt(300))])\nflat = unfold(shade).blank\n"
        "expect area(flat) ~= 600 * pi and bounds(flat).min ~= (0, 0) and bounds(flat).max ~= (40, 80)\n"
        "expect count(flat, edges(r=40)) == 1 and count(flat, edges(r=20)) == 1",
        'tip = find(cone(d1=60, d2=0, z=40), faces(kind="cone"))[0]\nflat = unfold(tip).blank\n'
        "expect area(flat) ~= 1500 * pi and length(outline(flat)) ~= 100 + 60 * pi",
        "rail = spline([(0, 0), (30, 20), (60, -10), (100, 5)])\nflat = unfold(extrude(rail, by=(0, 0, 25)))\n"
        "expect bounds(flat.blank).max ~= (length(rail), 25mm) and count(flat.blank, edges()) == 4",
        "tube = extrude(outline(ellipse(u=40, v=10)), by=(0, 5, 30))\n"
        "expect abs(area(unfold(tube).blank) / area(tube) - 1) < 1e-6",
        "oblique = loft([outline(circle(r=20)), move(outline(circle(r=10)), x=15, z=30)])\n"
        "flat = unfold(oblique).blank\nexpect area(flat) ~= area(oblique)\n"
        "expect length(outline(flat)) ~= 60 * pi + 2 * sqrt(925)",
        "strip = extrude(path([(0, 0), (40, 0), (40, 20), (70, 50)]), by=(0, 0, 10))\nflat = unfold(strip)\n"
        "expect bounds(flat.blank).max ~= (60 + 30 * sqrt(2), 10)\n"
        "expect [centroid(bend).x for bend in flat.bends] ~= [40, 60]\n"
        'expect [attribute(bend, "angle") for bend in flat.bends] == ["90deg", "45deg"]\n'
        'expect [attribute(bend, "direction") for bend in flat.bends] == ["down", "up"]',
        "duct = extrude(outline(rect(u=40, v=20, round=5)), by=(0, 0, 10))\n"
        "expect bounds(unfold(duct).blank).min ~= (0, 0) and bounds(unfold(duct).blank).max ~= (80 + 10 * pi, 10)",
        "duct = extrude(outline(rect(u=40, v=20)), by=(0, 0, 10))\n"
        "expect bounds(unfold(duct).blank).max ~= (120, 10) and len(unfold(duct).bends) == 3",
        "site = move(find(box(x=30, y=20, z=10), faces() - faces(side=Z) - faces(side=-Z)), x=500000m, y=4000000m)\n"
        "expect area(unfold(join(site)).blank) ~= 1000",
        "net = unfold(join(find(box(x=30, y=20, z=10), faces())))\n"
        "expect area(net.blank) ~= 2200 and len(net.bends) == 5",
        "panel = place(polygon([(0, 0), (30, 0), (5, 20)]) - circle(d=4, at=(10, 5)), on=plane(normal=(1, 2, 3)))\n"
        "expect centroid(find(unfold(panel).blank, edges(d=4))[0]) ~= (10, 5, 0)",
        WALL + "both = join([wall((40, 0), (0, 0)), wall((40, 0), (40, 20)), wall((0, 0), (0, 5))])\n"
        "expect area(both) ~= 650 and len(pieces(both)) == 1 and count(both, faces(facing=-X)) == 1\n"
        "expect count(both, faces(facing=Y)) == 1 and size(unfold(both).blank) ~= (65, 10)",
    ],
)
def test_a_surface_keeps_its_lengths_and_its_handedness(claims):
    holds(claims)


def test_the_stretch_in_the_message_is_enough_and_half_of_it_is_not():
    error = refusal(WARPED + "output blank = unfold(warped).blank")
    figure = float(re.search(r"stretch=([\d.]+)", error["hint"])[1])
    holds(WARPED + f"expect abs(area(unfold(warped, stretch={figure}).blank) / area(warped) - 1) < {figure}")
    assert refusal(WARPED + f"output b = unfold(warped, stretch={figure / 2}).blank")["code"] == "not-developable"


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("unfold(find(sphere(d=40), faces())[0]).blank", "not-developable"),
        ("unfold(join(find(cylinder(d=20, z=10), faces()))).blank", "not-developable"),
        ("join([wall((0, 0), (9, 0)), wall((10, 0), (20, 0))])", "surfaces-apart"),
        ("join([wall((0, 0), (9, 0)), wall((0, 0), (9, 0))])", "surfaces-apart"),
        ("join([wall((0, 0), (9, 0)), wall((0, 0), (0, 9)), wall((0, 0), (-5, -5))])", "surfaces-apart"),
    ],
)
def test_what_cannot_be_joined_or_laid_flat_is_refused_with_the_place(value, code):
    error = refusal(WALL + f"output result = {value}")
    assert error["code"] == code
    assert " at (" in error["message"]

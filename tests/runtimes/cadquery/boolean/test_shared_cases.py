"""Booleans that plain CadQuery gets wrong. The right answers are in the shared kernel cases.

`profile_bowtie` and `profile_open` involve no boolean. In `profile_island` the two solids are output as `pieces`.
"""

import json
from math import pi

import pytest
from pytest import approx

from tests.plans import build, run_plan

DOVETAIL = """
tail = extrude(polygon([(-5, 0), (5, 0), (8, 10), (-8, 10)]), z=10)
a = box(x=-20..20, y=-20..0, z=0..10) + tail
b = box(x=-20..20, y=0..20, z=0..10) - tail
output joint = a + rotate(b, {}rad, axis=(1, 1, 1))
"""
BURR = """
bars = [
  box(x=-30..30, y=-10..0, z=-5..5), box(x=-5..5, y=-30..30, z=-10..0), box(x=-10..0, y=-5..5, z=-30..30),
  box(x=-30..30, y=0..10, z=-5..5), box(x=-5..5, y=-30..30, z=0..10), box(x=0..10, y=-5..5, z=-30..30),
]
notched = [bars[0] if i == 0 else bars[i] - [bars[j] for j in range(i) if j % 3 != i % 3] for i in range(6)]
t = [rotate(bar, i * {}rad / 30, axis=(1, 2, 3)) for i, bar in enumerate(notched)]
output burr = t[0] + t[1] + t[2] + t[3] + t[4] + t[5]
"""
BAR_CORNERS = "[(8.65, -0.3125), (10, -1.09375), {}(10, 1.09375), (8.65, 0.3125)]"
M6_CORNERS = "[(2.46, -0.125), (3, -0.4375), (3.2, -0.4375), (3.2, 0.4375), (3, 0.4375), (2.46, 0.125)]"
NUT_CORNERS = "[(4.1, -0.6), (5, -0.1), (5, 0.1), (4.1, 0.6), (3.9, 0.6), (3.9, -0.6)]"
V_CORNERS = "[(3, 0), (4, -0.625), (4, 0.625)]"
TWO_DISCS = "circle(r=4, at=[(-2, 0), (2, 0)])"


def screw(corners, pitch, turns, z):
    return f"move(revolve(polygon({corners}), angle={turns}turn, pitch={pitch}), z={z})"


PLANS = {
    "clean_sphere_slot": "output caps = pieces(sphere(r=12) - box(x=-2..2, y=-15..15, z=-15..15))",
    "hollow_torus_drilled": """
        wall = torus(ring_r=30, tube_r=20.5) - torus(ring_r=30, tube_r=20)
        start = (30, 0, 0)
        output drilled = wall - cylinder(r=1, from=start, to=start + (-1mm, 0.3mm, 0.6mm) * (30 / sqrt(1.45)))
    """,
    "coaxial_tilt": "output rod = cylinder(r=10, z=20) + cylinder(r=10, from=(0, 0, 10), to=(2e-6, 0, 30))",
    "torus_shift_empty": "t = torus(ring_r=20, tube_r=5)\noutput both = t & move(t, x=0.001)",
    "elbow_shift": """
        elbow = pipe(path([(0, 0, 0), (0, 0, 30), (30, 0, 30)], round=10), r=4, wall=1)
        output both = elbow & move(elbow, y=0.000001)
    """,
    "horn_quarters": """
        horn = revolve(circle(r=5, at=(5, 0)), angle=90deg)
        output both = horn + rotate(mirror(horn, y=0), 90deg, axis=Y, at=(5, 0, 0))
    """,
    "compound_tool": "output plate = box(x=30, y=30, z=4) - cylinder(r=4, z=-1..5, at=[(-2, 0), (2, 0)])",
    "dovetail_tilt_1e-6": DOVETAIL.format("5e-8"),
    "dovetail_tilt_1e-5": DOVETAIL.format("-5e-7"),
    "dovetail_tilt_1e-3": DOVETAIL.format("5e-5"),
    "burr_tilt_1e-6": BURR.format("1e-6"),
    "burr_tilt_1e-5": BURR.format("1e-5"),
    "quad_round_arms_1e-6": """
        arms = around(rotate(cylinder(r=4.000001, x=10..90), 45deg), 4)
        output frame = cylinder(r=20, z=-4..4) + arms
    """,
    "thread_m20_empty": "output rod = cylinder(r=10, z=10) - "
    + screw(BAR_CORNERS.format("(10.3, -1.09375), (10.3, 1.09375), "), 2.5, 6, -2.5),
    "thread_m20_flush_uncut": f"output rod = cylinder(r=10, z=10) - {screw(BAR_CORNERS.format(''), 2.5, 6, -2.5)}",
    "thread_sharp_v": f"output rod = cylinder(r=4, z=10) - {screw(V_CORNERS, 1.25, 10, -1.25)}",
    "thread_ridge_lost": f"output rod = cylinder(r=5, z=-2..8) + {screw('[(5, -1), (6.5, 0), (5, 1)]', 2, 3, 0)}",
    "thread_nut_uncut": f"output n = box(x=16, y=16, z=9) - cylinder(r=4.1, z=9) - {screw(NUT_CORNERS, 1.5, 8, -1.5)}",
    "thread_m6x120_hang": f"output rod = cylinder(r=3, z=120) - {screw(M6_CORNERS, 1, 122, -1)}",
    "plate_900_holes": "output plate = box(x=0..150, y=0..150, z=2)\n"
    + "".join(f"|> drill(r=1.5, at=({2.5 + 5 * i}, {2.5 + 5 * j}))\n" for i in range(30) for j in range(30)),
    "profile_overlapping_bosses": f"output plate = box(x=30, y=30, z=-2..2) + extrude(union({TWO_DISCS}), z=2..7)",
    "profile_overlapping_holes": f"output plate = box(x=30, y=30, z=-2..2) - extrude(union({TWO_DISCS}), z=-2..2)",
    "profile_hole_past_edge": "output plate = extrude(rect(u=20, v=20) - circle(r=3, at=(9, 0)), z=5)",
    "profile_island": "output both = pieces(extrude(circle(r=15) - circle(r=10) + circle(r=5), z=2))",
    "mirror_sketch_overlap": """
        square = rect(u=6, v=6, at=(1, 0))
        output plate = box(x=20, y=20, z=-2..2) + extrude(square + mirror(square, x=0), z=2..5)
    """,
}


@pytest.fixture(scope="module")
def cases(shared):
    lines = (shared / "kernel" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    return {case["id"]: case for case in map(json.loads, lines)}


def test_every_case_about_booleans_has_a_plan(cases):
    kinds = ("clean", "boolean_", "puzzle", "thread", "hang", "profile", "mirror")
    wanted = {name for name, case in cases.items() if case["kind"].startswith(kinds) and "volume" in case["expect"]}
    assert wanted <= set(PLANS)


@pytest.mark.parametrize("name", PLANS)
def test_case(name, cases):
    expected, output = cases[name]["expect"], build(PLANS[name])
    assert output["volume"] == approx(expected["volume"], rel=expected["rel_tol"])
    assert (output["solids"], output["valid"]) == (expected["solids"], True)


# The groove's area inside a rod of radius 3, times the distance of its centroid from the axis, times a full turn.
M6_TURN = 2 * pi * 0.54 * (0.25 * 2.73 + 0.3125 * 2.82)


@pytest.mark.parametrize(
    "placing",
    ["mirror(x, y=0)", "rotate(x, 50deg, axis=(1, 2, 0), at=(4, 5, 6))"],
    ids=["left-handed", "skew"],
)
def test_a_long_thread_is_right_however_it_is_placed(placing):
    plan = f"""
        fn put(x: Solid) -> Solid {{ return {placing} }}
        head = extrude(ngon(6, flats=10), z=20..24)
        output bolt = put(cylinder(r=3, z=20) + head) - put({screw(M6_CORNERS, 1, 13, -1)})
    """
    # The groove's centroid starts a turn below the rod, so exactly 12 turns' worth lies in it.
    assert build(plan)["volume"] == approx(180 * pi + 200 * 3**0.5 - 12 * M6_TURN, rel=1e-4)


def test_a_repeated_thread_has_the_mass_of_its_faces():
    plan = f"""
        rod = cylinder(r=3, z=10) - {screw(M6_CORNERS, 1, -12, 11)}
        measured_afresh = scale(rod, 2)
        expect volume(measured_afresh) ~= 8 * volume(rod) within 0.001pct
        expect area(measured_afresh) ~= 4 * area(rod) within 0.001pct
        expect centroid(measured_afresh) ~= centroid(rod) * 2 within 0.0001
        output rod
    """
    report = run_plan(plan)
    assert report["ok"], report["diagnostics"]
    assert report["outputs"][0]["volume"] == approx(90 * pi - 10 * M6_TURN)

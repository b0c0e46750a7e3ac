"""The shared inputs on which plain CadQuery sweeps, lofts, tapers, offsets or revolves wrongly, as plans."""

import json

import pytest

from tests.plans import build, errors, run_plan

KINDS = {"sweep", "loft", "taper", "offset2d", "revolve", "measure_volume"}

BUILT = {
    "helix_default_frame": "output x = revolve(polygon([(5, -0.75), (6.5, 0), (5, 0.75)]), angle=10turn, pitch=2)",
    "taper_plus_arms_vanish": "output x = extrude(rect(u=16, v=2) + rect(u=2, v=16), z=4, taper=15deg)",
    "offset_circle_plane": "ring = offset(outline(place(circle(r=5), y=0)), by=2)\n"
    "output x = cap(extrude(ring, by=(0, -4, 0)))",
    "offset_small_circle_segfault": "output x = extrude(offset(circle(r=0.9), by=-0.1), z=2)",
    "revolve_negative_angle": "output x = revolve(rect(u=4, v=4, at=(10, 0)), axis=Y, angle=-90deg)",
    "volume_spline_6_lobes": "points = [polar(20 + 2 * cos(i * 30deg), i * 5deg) for i in range(72)]\n"
    "output x = extrude(sketch(spline(points, closed=true)), z=10)",
    "volume_long_spring": "output x = revolve(circle(r=0.5, at=(5, 0)), angle=100turn, pitch=2)",
    "loft_twists_past_90": "first = place(rect(u=6, v=6, at=(30, 0)), y=0)\n"
    "output x = loft([first, rotate(first, 100deg)], ruled=true)",
}

# Each with its code, and what the message must say.
REFUSED = {
    "sweep_tight_bend": (
        "output x = pipe(path([(0, 0, 0), (0, 0, 23), (23, 0, 23)], round=3), r=5)",
        "bend-too-tight",
        ["radius of 3mm", "reaches 5mm"],
    ),
    "sweep_path_crosses": (
        "output x = pipe(path([(0, 0, 0), (0, 0, 30), arc_to((10, 0, 20), through=(20, 0, 30)), (-15, 0, 20)]), r=2)",
        "self-crossing",
        ["(0, 0, 20)"],
    ),
    "sweep_corner_radius": (
        "output x = sweep(rect(u=0..15, v=0..4), outline(rect(u=30, v=30, round=5)))",
        "bend-too-tight",
        ["radius of 5mm", "reaches 15mm"],
    ),
    "loft_coplanar": (
        "output x = loft([place(rect(u=20, v=20), z=0), place(circle(r=5), z=0)])",
        "no-volume",
        ["same plane"],
    ),
    "loft_smooth_overshoot": (
        "output x = loft([place(circle(r=r), z=z) for r, z in zip([20, 2, 2, 20], [0, 2, 32, 34])])",
        "self-crossing",
        ["overshoots", "ruled=true", "2236.81"],
    ),
    "offset_slot_collapses": (
        "output x = extrude(offset(slot(from=(-7, 0), to=(7, 0), d=6), by=-3), z=2)",
        "offset-collapses",
        ["3mm leaves no area", "6mm wide"],
    ),
    "offset_collinear_outline": (
        'flat = offset(polygon([(30, 0), (31, 10), (32, 20)]), by=3, corners="sharp")\n'
        "output x = revolve(flat, axis=Y, angle=90deg)",
        "no-area",
        ["area"],
    ),
    "revolve_across_axis": ("output x = revolve(rect(u=-3..7, v=-3..3), axis=Y)", "crosses-axis", ["3mm beyond"]),
    "spindle_torus": ("output x = torus(ring_r=3, tube_r=5)", "self-crossing", ["itself"]),
    "profile_bowtie": (
        "output x = extrude(polygon([(0, 0), (20, 10), (20, 0), (0, 10)]), z=5)",
        "self-crossing",
        ["(10, 5)"],
    ),
    "profile_open": (
        "output x = extrude(sketch(path([(0, 0), (10, 0), (10, 10), (0, 10)])), z=5)",
        "not-closed",
        ["gap of 10mm"],
    ),
    # `sweep` sets a profile square to its path, so the nearest that a plan can come is an extrusion.
    "sweep_profile_in_plane": (
        "output x = extrude(place(circle(r=2), z=0), by=(20, 0, 0))",
        "no-volume",
        ["no volume"],
    ),
}

INEXPRESSIBLE = {"revolve_axis_normal": "`revolve` stands a sketch in a plane through the axis"}


@pytest.fixture(scope="module")
def cases(shared):
    lines = (shared / "kernel" / "cases.jsonl").read_text().splitlines()
    return {case["id"]: case for case in map(json.loads, lines)}


def test_every_case_of_these_kinds_is_here(cases):
    assert {name for name, case in cases.items() if case["kind"] in KINDS} <= {*BUILT, *REFUSED, *INEXPRESSIBLE}


@pytest.mark.parametrize("name", BUILT)
def test_builds(cases, name):
    expected, output = cases[name]["expect"], build(BUILT[name])
    assert output["volume"] == pytest.approx(expected["volume"], rel=expected["rel_tol"])
    assert (output["solids"], output["valid"]) == (expected["solids"], True)


@pytest.mark.parametrize("name", REFUSED)
def test_refuses(cases, name):
    plan, code, words = REFUSED[name]
    assert "error" in cases[name]["expect"]
    (error,) = errors(run_plan(plan))
    assert error["code"] == code
    assert all(word in f"{error['message']} {error['hint']}" for word in words), error

"""Extrusions, revolutions, sweeps and lofts, against closed forms."""

from math import hypot, pi, radians, sqrt, tan

import pytest

from tests import graphs
from tests.plans import build, errors, run_plan


def frustum(one, other, height):
    return height / 3 * (one + other + sqrt(one * other))


def corners(output):
    return [*output["min"], *output["max"]]


ELL = "polygon([(0, 0), (20, 0), (20, 8), (8, 8), (8, 20), (0, 20)])"
FRAME = "path([(0, 0), (30, 0), (30, 30), (0, 30)], closed=true)"
ROUTE = "[(0, 0, 0), (30, 0, 0), (30, 30, 0), (30, 30, 30), (0, 50, 40)]"
INSET = 5 * tan(radians(10))

VOLUMES = {
    "extrude(rect(u=20, v=20), z=-5, taper=45deg)": frustum(400, 100, 5),
    "extrude(rect(u=20, v=20), z=5, taper=-45deg)": 400 * 5 + 80 * 12.5 + pi * 125 / 3,
    "extrude(rect(u=20, v=20), x=10, taper=45deg)": 4000 / 3,
    "extrude(circle(r=10) - circle(r=3), z=2, taper=45deg)": pi * (frustum(100, 64, 2) - frustum(9, 25, 2)),
    "extrude(circle(r=10) - circle(r=1), z=5, taper=-45deg)": pi * (frustum(100, 225, 5) - 1 / 3),
    f"extrude({ELL}, z=5, taper=10deg)": 5 * (256 - 40 * INSET + (5 - pi / 4) * INSET**2 / 3),
    # The round corners are used up at a fifth of the height.
    "extrude(rect(u=30, v=20, round=1), z=5, taper=45deg)": 3000 - 100 * 12.5 + 500 / 3 - (4 - pi) / 3,
    "extrude(rect(u=20, v=20), z=5, taper=45deg, twist=60deg)": frustum(400, 100, 5),
    f"extrude({ELL} - circle(d=4, at=(4, 4)), y=-30, twist=400deg)": 30 * (256 - 4 * pi),
    "revolve(rect(u=0..5, v=0..1), angle=-2.3turn, pitch=3)": 2.3 * 25 * pi,
    "revolve(rect(u=5m..9m, v=0..300), angle=3turn, pitch=3m)": 3 * pi * 56e6 * 300,
    "revolve(polygon([(5, -1), (6.5, 0), (5, 1)]), angle=0.9turn, pitch=0.5)": 0.9 * 1.5 * 11 * pi,
    f"pipe(path({ROUTE}), d=6, wall=1)": 5 * pi * (90 + sqrt(1400)),
    f"sweep(rect(u=4, v=2), path({ROUTE}))": 8 * (90 + sqrt(1400)),
    f"sweep(ellipse(u=4, v=2), {FRAME})": 2 * pi * 120,
    f"sweep(rect(u=0..2, v=0..1), {FRAME})": 30**2 - 26**2,
    "pipe(path([(0, 0), (20, 0), arc_to((20, 20), through=(30, 10))]), d=2)": pi * (20 + 10 * pi),
    "sweep(rect(u=0..5, v=2), outline(rect(u=30, v=30, round=5)))": 2 * (900 - (4 - pi) * 25 - 400),
    "sweep(rect(u=2, v=1), rotate(outline(circle(r=10)), 30deg, axis=X))": 40 * pi,
    "sweep(rect(u=6, v=2), helix(r=10, pitch=5, turns=2.5, left=true))": 12 * 2.5 * hypot(20 * pi, 5),
    "pipe(helix(r=0.1, pitch=0.021, turns=3), r=0.01)": pi * 1e-4 * 3 * hypot(0.2 * pi, 0.021),
    "loft([place(rect(u=50, v=30), z=0), place(rect(u=30, v=15), z=40)])": 37000,
    "loft([place(circle(r=10), x=0), place(rotate(circle(r=5), 33deg), x=-10)])": pi * frustum(100, 25, 10),
    "loft([place(circle(r=10) - circle(r=9), z=0), place(circle(r=6) - circle(r=5), z=10)])": 150 * pi,
    # A square is itself again after a quarter turn, and its mirror image runs the other way round.
    "loft([place(rect(u=9, v=9), z=0), mirror(place(rotate(rect(u=9, v=9), 90deg), z=-5), z=0)])": 405,
    # The radius is the parabola 10 + z * (20 - z) / 20.
    "loft([place(circle(r=r), z=z) for r, z in zip([10, 15, 10], [0, 10, 20])])": pi * 3600,
}


@pytest.mark.parametrize("solid", VOLUMES)
def test_volume(solid):
    output = build(f"output x = {solid}")
    assert output["volume"] == pytest.approx(VOLUMES[solid], rel=2e-6)
    assert output["valid"]


@pytest.mark.parametrize(
    ("solid", "kinds"),
    [
        ("extrude(rect(u=30, v=20, round=3), z=10, taper=5deg)", {"plane": 6, "cone": 4}),
        ("pipe(path([(0, 0), (30, 0), (30, 30, 9)], round=8), d=4)", {"plane": 2, "cylinder": 2, "torus": 1}),
        (f"pipe({FRAME}, d=4)", {"cylinder": 4}),
        ("loft([place(ngon(6, d=20), z=0), place(ngon(6, d=10), z=9)])", {"plane": 8}),
        ("loft([place(circle(d=20), z=0), place(circle(d=10), z=9)])", {"plane": 2, "cone": 1}),
    ],
)
def test_faces_are_analytic(solid, kinds):
    claims = [f'expect count(x, faces(kind="{kind}")) == {count}' for kind, count in kinds.items()]
    build("\n".join([f"x = {solid}", *claims, 'expect count(x, faces(kind="freeform")) == 0', "output x"]))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("line((0, 0), (10, 0))", [0, 0, 0, 10, 2, 1]),
        ("line((0, 0), (0, 10))", [-2, 0, 0, 0, 10, 1]),
        ("line((0, 0, 0), (0, 0, 10))", [0, 0, 0, 2, 1, 10]),
        ("line((0, 0, 0), (0, 0, -10))", [-2, 0, -10, 0, 1, 0]),
        ("line((0, 0), (10, 0)), up=-Y", [0, -1, 0, 10, 0, 2]),
        # v is carried up the upright leg, and stays on the inside as the path turns over.
        ("path([(0, 0, 0), (20, 0, 0), (20, 0, 20), (0, 0, 20)], round=5)", [0, 0, 0, 20, 2, 20]),
        ("path([(0, 0, 0), (20, 0, 0), (20, 0, 20), (0, 0, 20)])", [0, 0, 0, 20, 2, 20]),
    ],
)
def test_the_sketch_is_held_by_the_frame_rule(path, expected):
    assert corners(build(f"output x = sweep(rect(u=0..2, v=0..1), {path})")) == pytest.approx(expected, abs=1e-5)


def test_v_stays_up_on_a_helix_and_after_a_corner():
    build(
        "ramp = sweep(rect(u=8, v=1), helix(r=20, pitch=10, turns=1))\n"
        "expect contains(ramp, (0, -16.1, 7.5)) and contains(ramp, (0, -23.9, 7.5))\n"
        "rail = sweep(rect(u=8, v=1), path([(0, 0, 0), (30, 0, 20), (30, 30, 20)]))\n"
        "expect contains(rail, (26.1, 25, 20)) and contains(rail, (33.9, 25, 20))\n"
        "output both = [ramp, rail]"
    )


def test_twist_and_screw_are_right_handed():
    build(
        "fin = extrude(rect(u=5..7, v=1), z=10, twist=90deg)\n"
        "coil = revolve(rect(u=5..7, v=1), angle=1turn, pitch=8)\n"
        "expect contains(fin, (0, 6, 9.99)) and contains(coil, (0, 6, 2))\n"
        "output both = [fin, coil]"
    )


def test_a_curved_leg_is_mitred():
    output = build("output x = sweep(rect(u=2, v=2), outline(circle(r=20) & rect(u=0..30, v=60)))")
    assert output["volume"] == pytest.approx(4 * (40 + 20 * pi), rel=1e-3)


def test_sections_with_different_corners():
    output = build("output x = loft([place(rect(u=20, v=20), z=0), place(circle(r=5), z=20)])")
    assert frustum(400, 25 * pi, 20) < output["volume"] < 1.02 * frustum(400, 25 * pi, 20)
    assert output["centroid"][:2] == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("solid", "code", "words"),
    [
        ("extrude(rect(u=20, v=20), z=12, taper=45deg)", "taper-closes", "height of 10mm"),
        ("extrude(ellipse(u=20, v=10), z=10, taper=20deg)", "taper-closes", "13.7"),
        ("revolve(rect(u=5..6, v=2), angle=3turn, pitch=1.5)", "self-crossing", "pitch of 2mm"),
        ("pipe(helix(r=10, pitch=5, turns=3), d=5.2)", "self-crossing", "runs into itself"),
        ("sweep(rect(u=1, v=5.2), helix(r=10, pitch=5, turns=1.1))", "self-crossing", "runs into itself"),
        (
            "sweep(rect(u=1, v=1), path([(0, 0), (9m, 0), (9m, 1m), (4m, 1m), (4m, -1m)]))",
            "self-crossing",
            "(4000, 0, 0)",
        ),
        ("pipe(path([(0, 0), (30, 0), (30, 4), (0, 4)]), d=10)", "bend-too-tight", "take up 10mm"),
        ("pipe(spline([(0, 0), (20, 3), (0, 6)]), d=10)", "bend-too-tight", "reaches 5mm"),
        ("loft([place(circle(d=9), z=z) for z in [0, 10, 5]])", "loft-sections", "`sections[2]` lies behind"),
        (
            "loft([place(circle(d=20), z=0), place(circle(d=20), on=plane(at=(0, 0, 1), normal=(1, 0, 1)))])",
            "self-crossing",
            "meet",
        ),
        ("extrude(sketch(spline([(0, 0), (20, 10), (20, 0), (0, 10)], closed=true)), z=1)", "self-crossing", "(10, 5)"),
        ("extrude(revolve(line((2, 0), (9, 0)), angle=2turn, pitch=5), by=(0, 0, 7))", "self-crossing", "into itself"),
    ],
)
def test_refused(solid, code, words):
    (error,) = errors(run_plan(f"output x = {solid}"))
    assert error["code"] == code
    assert words in f"{error['message']} {error['hint']}"


def test_a_plain_extrusion_is_not_checked():
    known = vars(graphs.body(graphs.box(0, 1, 0, 2, 0, 3)))
    assert known["valid"] and "mass" not in known

"""Corners, isocurves, intersections, patches and wrapped sketches, against closed forms."""

import pytest
from cadquery import Shape

from pacdsl.compiler.instructions.surfaces import INTERSECTION_CURVES, ISOCURVE, PATCH, WRAP
from pacdsl.runtimes.cadquery import intersections
from pacdsl.runtimes.cadquery.registry import STRATEGIES
from tests.plans import codes, errors, run_plan

SHAPES = {
    "drum": "extrude(outline(circle(r=20)), by=(0, 0, 40))",
    "tube": "extrude(outline(rect(u=40, v=30, round=8)), by=(0, 0, 40))",
    "wavy": "extrude(spline([(0, 0), (40, 15), (80, -10), (120, 5)]), by=(0, 0, 60))",
    "free": "loft([spline([(0, 0, 0), (40, 15, 0), (120, 5, 0)]), spline([(0, 5, 50), (80, -9, 60), (99, 5, 50)])])",
    "ball": "find(sphere(r=20), faces())[0]",
    "plate": "place(rect(u=40, v=30) - circle(d=6, at=(10, 0)), y=3)",
    "tag": "rect(u=16, v=10) - circle(d=4, at=(3, 1))",
}
SADDLE = "path([(-5, -5, 1), (5, -5, -1), (5, 5, 1), (-5, 5, -1)], closed=true)"
SKEW = "spline([(0, 0, 0), (40, 0, 10), (50, 30, 0), (10, 40, 12), (-10, 20, 4)], closed=true)"


def run(text):
    return run_plan("".join(f"{name} = {shape}\n" for name, shape in SHAPES.items() if name in text) + text)


@pytest.mark.parametrize(
    "claim",
    [
        "corners(polygon([(0, 0), (0, 3), (4, 0)])) ~= [(0, 3), (0, 0), (4, 0)]",
        "corners(path([(0, 0), (100, 0), (200, 1), (300, 5)])) ~= [(0, 0), (200, 1), (300, 5)]",
        "corners(wavy) ~= [(0, 0, 0), (120, 5, 0), (120, 5, 60), (0, 0, 60)]",
        "corners(flip(wavy)) ~= [(120, 5, 0), (0, 0, 0), (0, 0, 60), (120, 5, 60)]",
        "len(corners(rect(u=9, v=9, round=1))) == 0 and len(corners(tag)) == 4",
        "len(corners(rect(u=2, v=2) + ngon(3, d=2, at=(9, 0)))) == 7",
        "length(isocurve(ball, v=1 / 3)) ~= 40 * pi * sin(60deg) and length(isocurve(ball, u=0.2)) ~= 20 * pi",
        "length(isocurve(tube, v=0.5)) ~= 76 + 16 * pi and length(isocurve(plate, v=0.5)) ~= 34",
        "point_at(isocurve(flip(drum), v=1), 0.2) ~= point_at(flip(drum), 0.2, 1)",
        "intersect(isocurve(free, u=0.3), isocurve(free, v=0.6)) ~= [point_at(free, 0.3, 0.6)]",
        "[length(c) for c in intersect(drum, find(sphere(r=25, at=(0, 0, 20)), faces())[0])] ~= [40 * pi, 40 * pi]",
        "len(intersect(drum, move(drum, x=50))) == 0 and len(intersect(line((0, 0), (1, 0)), drum)) == 0",
        "intersect(line((9, 3), (-9, 3)), outline(circle(r=5))) ~= [(4, 3), (-4, 3)]",
        "intersect(line((-9, 5), (9, 5)), outline(circle(r=5))) ~= [(0, 5)]",
        "intersect(line((-9, 5), (9, 5)), outline(rect(u=10, v=10))) ~= [(-5, 5), (5, 5)]",
        "[p.z for p in intersect(helix(d=9, pitch=4, turns=2), place(circle(d=50), x=0))] ~= [1, 3, 5, 7]",
        "normal_at(surface(path([(0, 0, 0), (9, 0, 0), (0, 0, 9)], closed=true)), 0.2, 0.2) ~= -Y",
        f"distance(surface({SADDLE}), (2, 3, 6 / 25)) ~= 0 and normal_at(surface({SADDLE}), 0.5, 0.5) ~= Z",
        f"length(surface({SKEW})) ~= length({SKEW}) and normal_at(surface({SKEW}), 0.5, 0.5).z > 0.9",
        "[area(wrap(tag, onto=s, u=0.2)) for s in [drum, flip(drum), wavy, plate]] ~= [area(tag) for i in range(4)]",
        "area(wrap(rect(u=60, v=10) - circle(d=4), onto=tube, u=0)) ~= 600 - 4 * pi",
        "size(wrap(rect(u=20 * pi, v=10), onto=drum, u=0)) ~= (20, 40, 10)",
        "distance(wrap(rect(u=0..10 * pi, v=0..5), onto=drum, u=0), (0, 20, 25)) ~= 0",
        "length(wrap(rect(u=40 * pi, v=10), onto=drum)) ~= 80 * pi",
        "area(wrap(rect(u=10, v=20), onto=ball)) ~= 400 * sin(0.5rad)",
        "area(wrap(tag, onto=move(drum, x=400000m, y=400000m))) ~= area(tag)",
        "[centroid(w).x > 0 for w in wrap(circle(d=4, at=[(5, 0), (-5, 0)]), onto=drum, u=0.75)] == [false, true]",
        "volume(thicken(wrap(tag, onto=drum, u=0), by=-3..1)) ~= area(tag) * 4mm * 19 / 20",
        "16cm3 * pi - volume(cap(drum) - thicken(wrap(tag, onto=drum), by=-2..1)) ~= area(tag) * 1.9mm",
        "volume(thicken(wrap(tag, onto=wavy), by=-1..1)) ~= 2mm * area(tag)",
        "[volume(thicken(drum, by=r)) for r in [-3..-1, 0..2, -2..0]] ~= [2880 * pi, 3360 * pi, 3040 * pi]",
    ],
)
def test_a_closed_form(claim):
    report = run(f"expect {claim}\noutput done = 1")
    assert not errors(report)
    assert [expectation["ok"] for expectation in report["expectations"]] == [True]


def test_an_empty_intersection_is_no_error():
    assert codes(run("output n = len(intersect(drum, move(drum, x=50)))")) == []


@pytest.mark.parametrize(
    ("shape", "code"),
    [
        ("wrap(tag, onto=drum, v=0.1)", "off-surface"),
        ("wrap(rect(u=130, v=5), onto=drum)", "off-surface"),
        ("wrap(tag, onto=plate)", "off-surface"),
        ("wrap(tag, onto=drum - sphere(r=2, at=(-20, 0, 20)))", "off-surface"),
        ("isocurve(ball, v=0)", "off-surface"),
        ("surface(path([(0, 0), (5, 0), (5, 5)]))", "not-closed"),
        ("surface(path([(0, 0, 0), (9, 0, 9), (9, 0, 0), (0, 0, 5)], closed=true))", "self-crossing"),
        ("intersect(outline(circle(d=40)), drum)", "no-ends"),
        ("thicken(drum, by=-25..1)", "offset-folds"),
        ("thicken(drum, by=1..1)", "not-positive"),
    ],
)
def test_what_is_impossible_is_an_error(shape, code):
    assert codes(run(f"output x = {shape}")) == [code]


@pytest.mark.parametrize(
    ("op", "shape", "spoil"),
    [
        (ISOCURVE, "isocurve(drum, v=0.5)", lambda curve: curve.moved(z=1)),
        (ISOCURVE, "isocurve(drum, u=0)", lambda curve: curve.Edges()[0].trim(0, 20)),
        (PATCH, f"surface({SADDLE})", lambda face: face.moved(z=0.1)),
        (PATCH, f"surface({SADDLE})", lambda face: Shape.cast(face.wrapped.Reversed())),
        (INTERSECTION_CURVES, "intersect(drum, move(drum, x=9, z=5))", lambda curves: curves[1:]),
        (INTERSECTION_CURVES, "intersect(drum, move(drum, x=9))", lambda curves: [*curves, curves[0].moved(x=1)]),
        (WRAP, "wrap(tag, onto=drum)", lambda faces: []),
        (WRAP, "wrap(tag, onto=drum)", lambda faces: [faces[0].moved(x=0.1)]),
        (WRAP, "wrap(tag, onto=drum)", lambda faces: [Shape.cast(faces[0].wrapped.Reversed())]),
    ],
)
def test_a_spoiled_result_is_caught(monkeypatch, op, shape, spoil):
    usual = STRATEGIES[op][None]

    def spoiled(*shapes, **arguments):
        return spoil(usual.function(*shapes, **arguments))

    monkeypatch.setitem(STRATEGIES, op, {None: usual._replace(function=spoiled)})
    assert codes(run(f"output x = {shape}")) == ["no-patch" if op is PATCH else "wrong-result"]


@pytest.mark.parametrize("other", ["drum", "outline(circle(r=20))"])
@pytest.mark.parametrize("spoil", [lambda points: points[1:], lambda points: [*points, (0.0, 0.0, 0.0)]])
def test_a_lost_or_a_false_crossing_is_caught(monkeypatch, other, spoil):
    points = intersections._points
    monkeypatch.setattr(intersections, "_points", lambda section: spoil(points(section)))
    lift = "move(drum, z=-5)" if other == "drum" else other
    assert codes(run(f"output x = intersect(line((-30, 3), (30, 3)), {lift})")) == ["wrong-result"]

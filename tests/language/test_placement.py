"""Where shapes go, against the language page's rules and closed forms."""

import math

import pytest

from tests.plans import build, codes, errors, run_plan

TRIANGLE = "polygon([(0, 0), (3, 0), (0, 2)])"


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        ("box(x=60, y=40, z=5)", (-30, -20, 0), (30, 20, 5)),
        ("box(x=2, y=0..4, z=-5, at=(10, 0, 1))", (9, 0, -4), (11, 4, 1)),
        ("box(x=2, y=2, z=centered(4), at=(5, 6))", (4, 5, -2), (6, 7, 2)),
        ("cylinder(d=8, z=-30)", (-4, -4, -30), (4, 4, 0)),
        ("cylinder(r=1, x=10..50, at=(3, 7))", (10, 2, 6), (50, 4, 8)),
        ("cylinder(r=1, y=5, at=(3, 7))", (2, 0, 6), (4, 5, 8)),
        ("cylinder(r=1, y=-5, at=(3, 1, 7))", (2, -4, 6), (4, 1, 8)),
        ("cylinder(r=1, from=(0, 9, 0), to=(0, 2, 0))", (-1, 2, -1), (1, 9, 1)),
        (f"extrude({TRIANGLE}, x=1..2)", (1, 0, 0), (2, 3, 2)),
        (f"extrude({TRIANGLE}, y=1..2)", (0, 1, 0), (3, 2, 2)),
        (f"extrude({TRIANGLE}, y=-2, at=(1, 1))", (1, -2, 1), (4, 0, 3)),
        (f"extrude({TRIANGLE}, from=(0, 0, 0), to=(0, 5, 0))", (-3, 0, 0), (0, 5, 2)),
        (f"extrude({TRIANGLE}, from=(0, 0, 0), to=(0, 0, -5))", (-3, 0, -5), (0, 2, 0)),
        (f"extrude(mirror({TRIANGLE}, x=0), z=1)", (-3, 0, 0), (0, 2, 1)),
        (f"extrude(scale({TRIANGLE}, 2), z=1)", (0, 0, 0), (6, 4, 1)),
        (f"place({TRIANGLE}, y=5)", (0, 5, 0), (3, 5, 2)),
        ("revolve(rect(u=1..2, v=3..4), angle=90deg)", (0, 0, 3), (2, 2, 4)),
        ("revolve(rect(u=1..2, v=3..4), angle=90deg, axis=X)", (3, 0, 0), (4, 2, 2)),
        ("revolve(rect(u=1..2, v=3..4), angle=90deg, axis=Y)", (0, 3, -2), (2, 4, 0)),
        ("revolve(rect(u=1..2, v=3..4), angle=-90deg, at=(10, 0))", (10, -2, 3), (12, 0, 4)),
        ("torus(ring_r=5, tube_r=1, axis=Y, at=(10, 20))", (4, -1, 14), (16, 1, 26)),
        (f"sweep({TRIANGLE}, line((0, 0, 0), (9, 0, 0)))", (0, 0, 0), (9, 3, 2)),
        (f"sweep({TRIANGLE}, line((0, 0, 0), (0, 0, 9)))", (0, 0, 0), (3, 2, 9)),
        ("section(box(x=0..1, y=0..2, z=0..3), y=1)", (0, 0, 0), (1, 3, 0)),
        ("section(box(x=0..1, y=0..2, z=0..3), x=0.5)", (0, 0, 0), (2, 3, 0)),
        ("helix(r=5, pitch=8, turns=0.25, start=90deg, at=(0, 0, 1))", (-5, 0, 1), (0, 5, 3)),
        ("helix(r=5, pitch=8, turns=0.25, left=true)", (0, -5, 0), (5, 0, 2)),
        ("slot(from=(0, 0), to=(0, 10), r=2)", (-2, -2, 0), (2, 12, 0)),
        ("ngon(4, r=2, at=(1, 1))", (-1, -1, 0), (3, 3, 0)),
        ("ellipse(u=4, v=10)", (-2, -5, 0), (2, 5, 0)),
    ],
)
def test_bounds(shape, low, high):
    output = build(f"output shape = {shape}")
    assert output["min"] + output["max"] == pytest.approx([*low, *high], abs=1e-4)


@pytest.mark.parametrize(("extent", "start"), [("z=10..50", 10), ("z=-40", 0), ("y=10..50", 10), ("x=-40", 0)])
def test_a_cone_has_d1_at_its_start(extent, start):
    centroid = build(f"output c = cone(d1=10, d2=0, {extent})")["centroid"]["xyz".index(extent[0])]
    assert abs(centroid - start) == pytest.approx(10)


@pytest.mark.parametrize(
    ("extent", "inside"),
    [("z=10", (0, 5, 9.99)), ("z=-10", (0, -5, -9.99)), ("x=10", (9.99, 0, 5)), ("y=10", (0, 9.99, -5))],
)
def test_a_twist_is_right_handed_whichever_way_it_goes(extent, inside):
    plan = f"output bar = extrude(rect(u=4..6, v=2), {extent}, twist=90deg)\nexpect contains(bar, {inside})"
    assert build(plan)["volume"] == pytest.approx(40, rel=1e-4)


def test_rounded_routes_have_their_closed_forms():
    ell = "[(0, 0), (20, 0), (20, 10), (10, 10), (10, 20), (0, 20)]"
    assert build(f"output s = polygon({ell}, round=2)")["area"] == pytest.approx(300 - 4 * (4 - math.pi))
    assert build("output s = rect(u=30, v=10, round=5)")["area"] == pytest.approx(200 + 25 * math.pi)
    assert build(f"output c = path({ell}, round=5, closed=true)")["length"] == pytest.approx(20 + 15 * math.pi)
    quarter = "polygon([(0, 0), (10, 0), arc_to((0, 10), center=(0, 0))])"
    assert build(f"output s = {quarter}")["area"] == pytest.approx(25 * math.pi)


def test_text_is_centred_with_capitals_of_its_height_and_open_counters():
    report = run_plan('output word = text("HIE", height=10, at=(5, 7))\nexpect len(pieces(word)) == 3')
    word = report["outputs"][0]
    assert report["ok"]
    assert (word["min"][1], word["max"][1], word["min"][0] + word["max"][0]) == pytest.approx((2, 12, 10))
    assert not errors(run_plan('o = text("O", height=10)\nexpect not contains(o, (0, 0))\noutput o'))


def test_every_printable_latin_glyph_extrudes():
    glyphs = "".join(chr(code) for code in (*range(35, 92), *range(93, 127), *range(161, 173), *range(174, 256)))
    assert codes(run_plan(f'output letters = pieces(extrude(text("{glyphs}", height=5), z=1))')) == []


def test_on_takes_a_list_inside_its_list_as_any_of_them():
    plan = """
    plate = box(x=40, y=20, z=2)
    posts = cylinder(d=4, z=2..9, at=[(-10, 0), (10, 0)])
    part = plate + posts
    expect count(part, edges(on=[plate, posts])) == 2
    expect count(part, edges(on=[plate, posts[0]]) + edges(on=posts[1], side=Z)) == 2
    expect count(part, edges(on=posts)) == 0
    output part
    """
    assert build(plan)["solids"] == 1

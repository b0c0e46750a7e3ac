"""Nothing that a plan asks for vanishes in silence, and nothing is refused for being absent where it must be."""

from math import pi

import pytest

from tests.plans import build, errors, run_plan

PLATE = "box(x=40, y=40, z=10)"
STEPPED = f"({PLATE} + box(x=0..20, y=40, z=0..20))"
CHANNEL = f"({PLATE} - box(x=30, y=50, z=3..7))"


@pytest.mark.parametrize(
    "part",
    [
        f"drill({PLATE}, d=4, cbore_d=8, cbore_depth=12)",
        f"drill({PLATE}, d=4, cbore_d=8, cbore_depth=10)",
        f"drill({PLATE}, d=4, cbore_d=8, cbore_depth=11, depth=20)",
        f"drill({PLATE}, d=4, csink_d=25)",
        f"drill({PLATE}, d=4, csink_d=12, csink_angle=40deg)",
        f"drill({PLATE}, d=4, from=(0, 0, 5), cbore_d=8, cbore_depth=6)",
        f"drill({PLATE}, d=2, at=(0, 5), toward=X, cbore_d=4, cbore_depth=45)",
        f"drill({STEPPED}, d=4, at=[(10, 0), (-10, 0)], cbore_d=8, cbore_depth=12)",
        f"drill({CHANNEL}, d=4, cbore_d=8, cbore_depth=4, depth=6)",
        "drill(sphere(d=20), d=4, cbore_d=8, cbore_depth=21)",
    ],
)
def test_a_mouth_that_swallows_its_hole_is_refused(part):
    [error] = errors(run_plan(f"output part = {part}"))
    assert error["code"] == "doesnt-fit"
    assert "leaves nothing of the hole" in error["message"]


@pytest.mark.parametrize(
    ("part", "volume"),
    [
        (f"drill({PLATE}, d=4, cbore_d=8, cbore_depth=9.9)", 16000 - pi * (16 * 9.9 + 0.4)),
        ("drill(box(x=40, y=40, z=2), d=4, csink_d=8)", 3200 - 56 / 3 * pi),
        (f"drill({CHANNEL}, d=4, cbore_d=8, cbore_depth=5)", 11200 - pi * (48 + 12)),
        (f"drill(drill({PLATE}, d=2), d=4, cbore_d=8, cbore_depth=5)", 16000 - pi * (80 + 20)),
    ],
)
def test_a_mouth_that_leaves_some_hole_builds(part, volume):
    assert build(f"output part = {part}")["volume"] == pytest.approx(volume)


@pytest.mark.parametrize(
    "part",
    [
        "sweep([circle(d=9), circle(d=5)], line((0, 0, 0), (0, 0, 9)))",
        "sweep([rect(u=9, v=9), circle(d=9)], line((0, 0, 0), (0, 0, 9)))",
        "extrude([rect(u=30, v=20), circle(d=5, at=(5, 0))], z=3)",
        "extrude([circle(d=d) for d in [5mm, 7mm, 9mm]], z=3, taper=2deg) |> move(z=1)",
        "revolve([rect(u=5..9, v=4), rect(u=6..8, v=4)])",
        "loft([place([circle(d=9), circle(d=5)], z=0), place(circle(d=9), z=5)])",
        f"{PLATE} - extrude([circle(d=9), polygon([(0, 0), (2, 0), spline_to((0, 2), through=[(1.5, 1.5)])])], z=20)",
    ],
)
def test_a_sketch_that_another_in_its_list_hides_is_refused(part):
    assert [error["code"] for error in errors(run_plan(f"output part = {part}"))] == ["hidden-sketch"]


@pytest.mark.parametrize(
    ("sketches", "area"),
    [
        ("[rect(u=20, v=4), rect(u=4, v=20)]", 144),
        ("[circle(d=4), circle(d=4)]", 4 * pi),
        ("[circle(d=10) - circle(d=6), circle(d=4)]", 20 * pi),
        ("[rect(u=10, v=10) - circle(d=2), circle(d=4)]", 100),
        ("union([circle(d=10), circle(d=4)])", 25 * pi),
        ("circle(d=10) + circle(d=4)", 25 * pi),
    ],
)
def test_sketches_that_all_show_or_are_united_on_purpose_build(sketches, area):
    assert build(f"output parts = pieces(extrude({sketches}, z=1))")["volume"] == pytest.approx(area)


DRUM = "extrude(outline(circle(d=20)), by=(0, 0, 30))"
VAULT = "loft([spline([(0, y, 0), (10, y, 4 + y / 10), (20, y, 0)]) for y in [0mm, 10mm, 20mm]])"


@pytest.mark.parametrize(
    ("surface", "grid", "count"),
    [
        ("place(circle(d=100), z=0)", "10, 10", 88),
        ("place(polygon([(0, 0), (40, 0), (0, 40)]), x=3)", "4, 4", 10),
        ("place(rect(u=30, v=30) - rect(u=10, v=10), z=0)", "3, 3", 8),
        ("flip(place(rect(u=20, v=20) - rect(u=0..10, v=0..10), z=0))", "2, 2", 3),
        ("place(circle(d=4, at=[(-8, 0), (8, 0)]), z=0)", "5, 1", 2),
        (f"{DRUM} - box(x=50, y=0..50, z=10..20)", "4, 3", 10),
        (f"{VAULT} - box(x=10..30, y=10..30, z=-5..20)", "2, 2", 3),
        (f"{VAULT} & cylinder(d=19, z=-5..20, at=(10, 10))", "8, 8", 60),
        ('find(sphere(d=20) - box(x=0..20, y=0..20, z=0..20), faces(kind="sphere"))[0]', "4, 2", 7),
    ],
)
def test_the_empty_cells_of_a_trimmed_surface_are_left_out(surface, grid, count):
    claims = f"expect len(cells) == {count}\nexpect area(cells) ~= area(whole) within 0.01pct"
    build(f"whole = {surface}\noutput cells = panels(whole, {grid})\n{claims}")

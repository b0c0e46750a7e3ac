"""Meshes in plans, against closed forms."""

import math

import numpy as np
import pytest
import trimesh

from tests.plans import build, check_plan, codes, errors, run_plan

SLOPE = "slope = terrain([(0, 0, 0), (40, 0, 30), (40, 10, 30), (0, 10, 0)])\n"
PYRAMID = "hill = terrain([(-10, -10, 0), (10, -10, 0), (10, 10, 0), (-10, 10, 0), (0, 0, 10)])\n"
CUBE = "cube = mesh(box(x=0..10, y=0..10, z=0..10))\n"
SHAPES = SLOPE + PYRAMID + CUBE


def holds(text, **request):
    report = run_plan(text + "\noutput done = 1", **request)
    assert report["ok"], errors(report)
    assert report["expectations"]


@pytest.mark.parametrize(
    "claim",
    [
        "area(hill) ~= 400 * sqrt(2) and size(hill) ~= (20, 20, 10) and centroid(hill) ~= (0, 0, 10 / 3)",
        "volume(extrude(hill, by=(0, 0, -3))) ~= 1200 and volume(extrude(hill, by=(1, 0, 3))) ~= 1200",
        "volume(extrude(hill, by=(0, 0, -20)) & box(x=40, y=40, z=0..40)) ~= 4000 / 3",
        "volume(cube - box(x=5..15, y=5..15, z=5..15)) ~= 875 and volume(box(x=5..15, y=5..15, z=5..15) - cube) ~= 875",
        "volume(cube + move(cube, x=5)) ~= 1500 and volume(union(repeat(cube, 3, by=(10, 0)))) ~= 3000",
        "volume(cube - repeat(box(x=1..2, y=1..2, z=-1..11), 3, by=(2, 0))) ~= 970",
        "volume(cube & move(cube, x=10)) ~= 0",
        "volume(mirror(cube, x=0)) ~= 1000 and centroid(scale(rotate(cube, 90deg), 2)) ~= (-10, 10, 10)",
        "volume(scale(cube, x=2, z=3)) ~= 6000 and size(scale(hill, z=2)) ~= (20, 20, 20)",
        "inertia(cube, density=1g / 1cm3) ~= 1g * 100mm2 / 6",
        "inertia(cube, at=(0, 0), density=1g / 1cm3) ~= 200g * 1mm2 / 3",
        "overlap(cube, box(x=5..15, y=5..15, z=5..15)) ~= 125 and overlap(repeat(cube, 3, by=(10, 0))) ~= 0",
        "overlap([cube, move(cube, x=9), move(cube, x=-8)]) ~= 200",
        "overlap(cube, repeat(cube, 2, by=(1, 0))) ~= 1000",
        '[row.count for row in bom(assembly("row", [cube, move(cube, x=20), scale(cube, 2)]))] == [2, 1]',
        'attribute(assembly("row", [cube])[0], "group") == "row"',
        'volume(assembly("row", [cube])[0] - box(x=40, y=40, z=1)) ~= 900',
        "intersect(line((-20, 0, 5), (20, 0, 5)), hill) ~= [(-5, 0, 5), (5, 0, 5)]",
        "intersect(hill, line((0, 0, 20), (0, 0, 0))) ~= [(0, 0, 10)]",
        "len(intersect(line((0, 0), (1, 0)), hill)) == 0",
        "intersect(line((15, 2, 10), (-5, 2, 10)), cube) ~= [(10, 2, 10), (0, 2, 10)]",
        "intersect(outline(circle(r=5)) |> move(z=1), cube) ~= [(5, 0, 1), (0, 5, 1)]",
        'mass(style(cube, material="steel")) ~= 7.85g',
        "length(section(hill, z=5)) ~= 40 and length(section(hill, z=0)) ~= 80 and len(section(hill, x=0)) == 1",
        "length(section(cube, z=0)) ~= 40 and length(section(cube, z=10)) ~= 40",
        "length(section(cube + move(cube, x=20, z=-5), z=0)) ~= 80",
        "area(sketch(section(hill, z=5)[0])) ~= 100",
        "contains(cube, [(5, 5, 5), (10, 10, 10), (0, 5, 5)]) and not contains(cube, (5, 5, 10.01))",
        "distance(cube, (13, 14, 5)) ~= 5 and distance(cube, (5, 5, 5)) ~= 0 and distance(cube, move(cube, x=12)) ~= 2",
        "distance(box(x=4..5, y=4..5, z=4..5), cube) ~= 0 and distance(line((-5, 5, 12), (15, 5, 12)), cube) ~= 2",
        "distance(cube, line((-5, 3, 4), (15, 3, 4))) ~= 0 and distance(cube, line((24, 0, 3), (0, 24, 7))) ~= sqrt(8)",
        "[volume(p) for p in pieces(cube - box(x=1..2, y=40, z=-1..11) - box(x=4..5, y=4..5, z=4..5))] ~= [100, 799]",
        "closest(cube, (5, 5, 9)) ~= (5, 5, 10) and closest([cube, move(cube, x=20)], (19, 5, 5)) ~= (20, 5, 5)",
        "closest(sphere(r=10), (0, 3, 4)) ~= (0, 6, 8) and closest(circle(r=5), (6, 8, 2)) ~= (3, 4, 0)",
        "closest(line((0, 0), (10, 0)), (4, 3, 0)) ~= (4, 0, 0) and closest([(0, 0), (9, 0)], (5, 1)) ~= (9, 0, 0)",
        "project([(0, 0), (10, 10), (5, 0)], onto=hill) ~= [(0, 0, 10), (10, 10, 0), (5, 0, 5)]",
        "project((5, 5, 5), onto=cube, toward=X) ~= (0, 5, 5) and project((0, 6, -50), onto=sphere(r=10)) ~= (0, 6, 8)",
        "length(project(line((-20, 0), (20, 0)), onto=hill)) ~= 20 * sqrt(2)",
        "length(project(line((-20, -20), (20, 20)), onto=hill)) ~= 20 * sqrt(3)",
        "length(project(helix(r=4, pitch=2, turns=2) |> move(x=5, y=5), onto=cube)) ~= 16 * pi within 0.005",
        "length(project(outline(rect(u=20, v=20)), onto=hill)) ~= 80",
    ],
)
def test_closed_forms(claim):
    holds(f"{SHAPES}expect {claim}")


@pytest.mark.parametrize("made", ["{}", "mesh({}, tolerance=0.002)"])
@pytest.mark.parametrize(
    ("curve", "solid", "lengths", "start"),
    [
        ("line((-20, 0), (20, 0))", "sphere(r=10)", [10 * math.pi], (-10, 0, 0)),
        ("line((20, 6), (-20, 6))", "sphere(r=10)", [8 * math.pi], (8, 6, 0)),
        ("outline(circle(r=6))", "sphere(r=10)", [12 * math.pi], (6, 0, 8)),
        ("line((30, 0), (-30, 0))", "box(x=40, y=9, z=2) + box(x=3..4, y=9, z=8)", [16, 1, 23], (20, 0, 2)),
        ("line((-30, 0), (30, 0))", "box(x=40, y=9, z=9) - box(x=3..4, y=20, z=1..8)", [40], (-20, 0, 9)),
        ("path([(-30, 0), (0, 0), (0, 30)])", "box(x=40, y=20, z=2) - cylinder(r=2, z=2)", [18, 8], (-20, 0, 2)),
        ("outline(circle(r=10))", "box(x=0..20, y=40, z=2)", [10 * math.pi], (0, -10, 2)),
    ],
)
def test_a_curve_is_projected_onto_what_it_first_meets_in_its_order(made, curve, solid, lengths, start):
    text = f"lines = project({curve}, onto={made.format(solid)})\noutput lengths = [length(c) for c in lines]\n"
    report = run_plan(text + "output start = point_at(lines[0], 0)")
    assert report["ok"], errors(report)
    exact = made == "{}"
    assert report["outputs"][0]["value"] == pytest.approx(lengths, abs=3e-3 if exact else 0.5)
    assert report["outputs"][1]["value"] == pytest.approx(start, abs=3e-3 if exact else 0.3)


def test_a_spline_is_projected_onto_a_freeform_surface():
    holds("""roof = loft([spline([(0, y, 0), (20, y, 8 + y / 5), (40, y, 0)]) for y in [0mm, 15mm, 30mm]])
road = project(spline([(2, 2), (15, 20), (38, 25)]), onto=roof)
expect len(road) == 1 and distance(roof, point_at(road[0], 0.3)) ~= 0 within 0.001""")


def test_a_terrain_in_a_national_grid_keeps_every_point():
    turned = "(512000m + 0.6m * i - 0.8m * j, 4100000m + 0.8m * i + 0.6m * j, 1m * i)"
    made = build(f"output ground = terrain([{turned} for i in range(9) for j in range(9)])")
    assert made["faces"] == 128
    assert made["area"] == pytest.approx(64e6 * math.sqrt(2))


def test_a_curve_is_projected_in_a_national_grid():
    holds("""slab = box(x=20m, y=20m, z=3m, at=(500000m, 4000000m))
expect length(project(line((499980m, 4000000m), (500020m, 4000000.5m)), onto=slab)) ~= length((20m, 0.25m))""")


def test_a_failed_overlap_names_the_meshes_and_the_place():
    (found,) = errors(run_plan(CUBE + "output row = [cube, move(cube, x=8)]\nexpect overlap(row) ~= 0"))
    assert "`cube`" in found["hint"] and found["place"] == pytest.approx((9, 5, 5))


def test_a_mesh_shades_as_its_solid_does():
    holds("""yard = place(rect(u=4m, v=4m), z=0)
wall = box(x=20m, y=-4m..-3m, z=5m)
hours = sun_hours(yard, latitude=45deg, day=80, shade=wall)
expect hours < 6 and sun_hours(yard, latitude=45deg, day=80, shade=[mesh(wall), move(wall, y=50m)]) ~= hours within 0.02
""")


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("terrain([(0, 0, 0), (1, 1, 0), (2, 2, 5)])", "bad-terrain"),
        ("terrain([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 0, 2)])", "bad-terrain"),
        ("terrain([(0, 0, 0), (1, 0, 0), (1, 0, 0)])", "too-few"),
        ("offset(mesh(sphere(r=1)), by=1)", "type-mismatch"),
        ("fillet(mesh(sphere(r=1)), edges(), r=1)", "type-mismatch"),
    ],
)
def test_refused_with_no_kernel(step, code):
    assert [found.code for found in check_plan(f"output made = {step}")] == [code]


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("cube - hill", "mesh-open"),
        ("volume(hill)", "mesh-open"),
        ("intersect(outline(rect(u=20, v=20)), hill)", "no-ends"),
        ("overlap(cube, move(hill, x=100))", "mesh-open"),
        ("inertia(hill, density=1g / 1cm3)", "mesh-open"),
        ("extrude(hill, by=(10, 0, 1))", "mesh-folds"),
        ("extrude(cube, by=(0, 0, 1))", "mesh-folds"),
        ("cube - move(cube, x=10)", "cut-misses"),
        ("cube - box(x=20..30, y=5, z=5)", "cut-misses"),
        ("cube - [box(x=5, y=5, z=5), box(x=20..30, y=5, z=5)]", "tool-misses"),
        ("cube & move(cube, x=20)", "empty-result"),
        ("cube - cube", "empty-result"),
        ("section(hill, z=11)", "empty-result"),
        ("project(line((50, 0), (60, 0)), onto=hill)", "project-misses"),
        ("project(line((50, 0), (60, 0)), onto=sphere(r=3))", "project-misses"),
        ("project(line((1, 0, 0), (1, 0, 9)), onto=hill)", "project-misses"),
        ("project((11, 0), onto=hill)", "project-misses"),
        ("mesh(sphere(r=1000), tolerance=0.0001)", "limit"),
    ],
)
def test_refused_when_built(step, code):
    assert [found for found in codes(run_plan(f"{SHAPES}output made = {step}")) if "unused" not in found] == [code]


def cubes(*corners, size=10):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=[at, np.add(at, size)]) for at in corners])


def wound_twice():
    """A double pyramid on a five-pointed star. Every triangle faces away from its middle."""
    star = [(10 * math.cos(0.8 * math.pi * k), 10 * math.sin(0.8 * math.pi * k), 0) for k in range(5)]
    faces = [face for k in range(5) for face in ((k, (k + 1) % 5, 5), ((k + 1) % 5, k, 6))]
    return trimesh.Trimesh([*star, (0, 0, 10), (0, 0, -10)], faces, process=False)


def dented_ball():
    ball = trimesh.creation.icosphere(3, 10)
    ball.vertices[0] *= -1.5
    return ball


@pytest.mark.parametrize(
    "mesh",
    [
        cubes((0, 0, 0), (4, 5, 6)),
        cubes((0, 0, 0), (5, 0, 0)),
        cubes((0, 0, 0)) + cubes((4, 4, 4), size=2),
        dented_ball(),
        wound_twice(),
    ],
    ids=["overlapping", "flush", "nested", "dented", "wound twice"],
)
def test_a_mesh_that_crosses_itself_is_refused_with_the_place(mesh, tmp_path):
    mesh.export(tmp_path / "scan.stl")
    report = run_plan('output cut = load("scan.stl") - box(x=3, y=3, z=40)', directory=str(tmp_path))
    (found,) = errors(report)
    assert found["code"] == "mesh-crosses"
    assert trimesh.proximity.closest_point_naive(mesh, [found["place"]])[1][0] < 0.01


def test_pieces_that_touch_are_sound_and_those_that_overlap_can_be_united(tmp_path):
    cubes((0, 0, 0), (3, 4, 10), (10, 10, 0)).export(tmp_path / "touching.stl")
    cubes((0, 0, 0), (5, 5, 5)).export(tmp_path / "overlapping.stl")
    claims = 'volume(load("touching.stl") - box(x=2, y=2, z=1)) ~= 2999 and volume(union(pieces(both))) ~= 1875'
    holds(f'both = load("overlapping.stl")\nexpect {claims}', directory=str(tmp_path))

"""Voronoi cells and nested parts."""

import math
import random
from itertools import combinations

import numpy as np
import pytest
from manifold3d import CrossSection, JoinType

from pacdsl.runtimes.analysis import nesting, voronoi
from pacdsl.runtimes.geometry.packing import Place
from tests.plans import build, check_plan, codes, errors, run_plan


def holds(text):
    report = run_plan(text + "\noutput done = 1")
    assert not errors(report)
    assert report["expectations"]
    return report


def test_cells_of_a_grid_are_squares_in_the_order_of_the_points():
    holds("""points = [(10 * x, 10 * y) for x in range(4) for y in range(4)]
cells = voronoi(points, inside=rect(u=-5..35, v=-5..35))
expect [centroid(cell) for cell in cells] ~= points
expect all([area(cell) ~= 100 and len(corners(cell)) == 4 for cell in cells])""")


def test_cells_keep_true_arcs_and_may_be_in_pieces():
    holds("""ring = circle(r=10) - circle(r=8)
halves = voronoi([(-1, 0), (1, 0)], inside=ring)
expect length(halves[0]) ~= 18 * pi + 4 within 0.00001
expect [len(pieces(cell)) for cell in voronoi([(-6, 0), (0, 0), (6, 0)], inside=ring)] == [1, 2, 1]
expect area(voronoi([(500, 0)], inside=ring)) ~= 36 * pi""")


@pytest.mark.parametrize("shift", [0, 4e8])
def test_a_place_is_in_the_cell_of_its_nearest_point(shift):
    points, places = np.random.default_rng(1).uniform(0, 100, (2, 40, 2)).round(3) + shift
    nearest = np.linalg.norm(places[:, None] - points, axis=2).argmin(axis=1).tolist()
    points, places = ([tuple(row) for row in rows.tolist()] for rows in (points, places))
    holds(f"""cells = voronoi({points}, inside=rect(u=100, v=100, at=({shift + 50}, {shift + 50})))
expect all([contains(cells[i], p) for i, p in zip({nearest}, {places})]) and area(cells) ~= 10000""")


def test_a_repeated_point_is_found_with_no_kernel():
    (found,) = check_plan("output c = voronoi([(0, 0), (1, 1), (-0.0001, 0)], inside=circle(d=9))")
    assert found.code == "same-point" and "items 0 and 2" in found.message


@pytest.mark.parametrize("x", [20, 50])
def test_a_cell_that_touches_or_misses_the_sketch_is_an_error(x):
    assert codes(run_plan(f"output c = voronoi([(0, 0), ({x}, 0)], inside=circle(d=20))")) == ["empty-cell"]


@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_cells_that_are_too_small_or_too_large_are_caught(monkeypatch, factor):
    rings = voronoi._rings

    def scaled(points, low, high):
        return [point + factor * (ring - point) for point, ring in zip(points, rings(points, low, high), strict=True)]

    monkeypatch.setattr(voronoi, "_rings", scaled)
    assert codes(run_plan("output c = voronoi([(-3, 0), (3, 0)], inside=circle(d=20))")) == ["wrong-result"]


def random_part(chance):
    """A star or a ring, as a plan writes it and as Clipper holds it."""
    radius, x, y = (round(chance.uniform(*limits), 2) for limits in ((8, 45), (-200, 200), (-200, 200)))
    if chance.random() < 0.3:
        ring = CrossSection.circle(radius, 180) - CrossSection.circle(0.8 * radius + 0.006, 180)
        return f"circle(r={radius}, at=({x}, {y})) - circle(r=0.8 * {radius}, at=({x}, {y}))", ring.translate((x, y))
    spokes = [(math.tau * k / 7, radius * chance.uniform(0.25, 1)) for k in range(7)]
    points = [(round(x + r * math.cos(turn), 3), round(y + r * math.sin(turn), 3)) for turn, r in spokes]
    return f"polygon({points})", CrossSection([points])


@pytest.mark.parametrize(("seed", "gap", "turns"), [(0, 2, ""), (1, 0, ""), (2, 5, ", turns=[30deg, 210deg]")])
def test_nested_parts_keep_their_distance_and_stay_on_their_sheets(seed, gap, turns):
    chance = random.Random(seed)
    texts, shapes = zip(*(random_part(chance) for _ in range(20)), strict=True)
    report = holds(f"""parts = [{", ".join(texts)}]
rows = nest(parts, sheet=(200, 130), gap={gap}{turns})
output places = [[r.sheet, r.turn / 1deg, r.by.x / 1mm, r.by.y / 1mm] for r in rows]
expect [centroid(r.part) for r in rows] ~= [centroid(move(rotate(p, r.turn), by=r.by)) for p, r in zip(parts, rows)]""")
    places, grown, used = report["outputs"][0]["value"], [], np.zeros(len(report["sheets"]))
    for shape, (sheet, turn, x, y) in zip(shapes, places, strict=True):
        assert round(turn) in ((30, 210) if turns else (0, 90, 180, 270))
        placed = shape.rotate(turn).translate((x, y))
        left, bottom, right, top = np.subtract(placed.bounds(), (220 * sheet, 0, 220 * sheet, 0))
        assert min(left, bottom, 200 - right, 130 - top) > gap - 1e-5
        grown.append(placed.offset(gap / 2 - 1e-4, JoinType.Round))
        used[int(sheet)] += shape.area() / 26000
    assert all((one ^ other).area() < 1e-9 for one, other in combinations(grown, 2))
    assert [row["used"] for row in report["sheets"]] == pytest.approx(used, rel=3e-3)


@pytest.mark.parametrize(
    ("parts", "sheet", "gap"),
    [
        ("[rect(u=100, v=100) for i in range(4)]", (215, 215), 5),
        ("[rect(u=100, v=60) for i in range(6)]", (300, 120), 0),
        ("[circle(d=100) for i in range(2)]", (215, 110), 5),
        ("[polygon([(0, 0), (100, 0), (0, 60)]) for i in range(2)]", (110, 66), 2),
        ("[polygon([(0, 0), (100, 0), (0, 60)]) for i in range(22)]", (450, 205), 2),
        ("[circle(d=75), circle(d=100) - circle(d=80)]", (104, 104), 2),
        ("[rect(u=50, v=50), rect(u=0..100, v=0..100) - rect(u=20..80, v=30..100)]", (104, 104), 2),
    ],
)
def test_parts_that_just_fit_one_sheet_get_one(parts, sheet, gap):
    assert build(f"output last = max([r.sheet for r in nest({parts}, sheet={sheet}, gap={gap})])")["value"] == 0


def test_a_layout_is_the_same_on_every_run():
    plan = "output at = [r.by for r in nest([ngon(3 + i % 4, d=20 + i) for i in range(12)], sheet=(90, 70), gap=1)]"
    assert build(plan)["value"] == build(plan)["value"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("sheet=(103, 50), gap=2", "part-too-large"),
        ("sheet=(50, 200), gap=2, turns=[0deg]", "part-too-large"),
        ("sheet=(200, 4), gap=2", "not-positive"),
    ],
)
def test_a_part_that_fits_no_sheet_is_an_error(arguments, code):
    assert codes(run_plan(f"output n = len(nest([rect(u=100, v=20)], {arguments}))")) == [code]


@pytest.mark.parametrize("x", [0.0, 11.9, 86.1])
def test_a_wrong_layout_is_caught(monkeypatch, x):
    monkeypatch.setattr(nesting, "pack", lambda *_: [Place(0, 0, np.zeros(2)), Place(0, 0, np.array([x, 0.0]))])
    plan = "output n = len(nest([rect(u=10, v=10), rect(u=10, v=10)], sheet=(100, 100), gap=2))"
    assert codes(run_plan(plan)) == ["wrong-result"]


@pytest.mark.parametrize(
    ("sketch", "room", "centred"),
    [
        ("rect(u=900, v=4, at=(7, 3))", 2, True),
        ("circle(d=50, at=(7, 3))", 25, True),
        ("circle(d=50) - circle(d=4)", 11.5, False),
        ("circle(d=500) - circle(d=496)", 1, False),
        ("polygon([(0, 0), (90, 0), (90, 10), (10, 10), (10, 90), (0, 90)])", 10 * (2 - math.sqrt(2)), False),
        ("circle(d=10, at=(-40, 0)) + circle(d=16, at=(40, 0))", 8, False),
    ],
)
def test_a_label_has_nearly_the_most_room(sketch, room, centred):
    report = run_plan(f"""part = {sketch}
    output p = label_point(part)
    expect contains(part, p) and distance(find(part, edges()), p) >= {0.85 * room}
    expect (p ~= (7, 3)) == {str(centred).lower()}""")
    assert report["diagnostics"] == []

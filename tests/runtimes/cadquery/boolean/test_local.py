"""Tools that are intersected alone, or copied, give what one general boolean gives."""

import math

import pytest
from scipy.integrate import quad

from pacdsl.runtimes.cadquery.boolean import local, ops
from pacdsl.runtimes.occt.mesh.tessellate import mesh_shape
from pacdsl.runtimes.occt.validity import is_valid
from tests.plans import build, codes, run_plan

TUBE = "(cylinder(d=40, z=40) - cylinder(d=36, z=40))"
SPIRAL = """
fn on_ball(i: Int, r: Length) -> Point {
  h = 1 - (2 * i + 1) / 14
  return (r * sqrt(1 - h * h) * cos(i * 137.5deg), r * sqrt(1 - h * h) * sin(i * 137.5deg), r * h)
}
"""
SPOKES = "[cylinder(d=4, from=(0, 0, 0), to=on_ball(i, 30)) for i in range(1, 7)]"
TWINS = "cylinder(d=3, x=-25..-15, at=[(0, 28), (0, 30)])"
FUNNEL = "revolve(polygon([(20, 0), (22, 0), (12, 30), (10, 30)]))"
SHEET = "loft([spline([(0, y, 0), (20, y, h), (40, y, 0)]) for y, h in zip([0mm, 15mm, 30mm], [4mm, 7mm, 3mm])])"
HEXAGON = "extrude(place(ngon(6, flats=3), z=-6), by=(0, 0, 22)) |> rotate(u * 10deg, axis=X) |> move(x=u * 40mm, y=15)"
SLOT = "extrude(fillet(rect(u=3, v=10..20), r=1), z=-5..20)"
ON_CONE = "((18.5mm - i * 1mm) * cos(i * 50deg), (18.5mm - i * 1mm) * sin(i * 50deg), 8mm + i * 4mm)"
ON_SHEET = f"plane_at({SHEET}, u, 0.4).at"
STAGGERED = "concat([around({}, 8) |> rotate(z / 20mm * 22.5deg) for z in [9mm, 31mm]])"
# Each with the least number of tools that are imprinted, and the most intersections that those may take.
PARTS = {
    "tube": (f"{TUBE} - around([cylinder(d=3, x=15..25, at=(0, z)) for z in [10mm, 30mm]], 5)", 8, 1),
    "tools that cross in the bore": (f"{TUBE} - around(cylinder(d=3, x=0..25, at=(0, 20)), 7)", 6, 1),
    "right through": (f"{TUBE} - [cylinder(d=3, y=-25..25, at=(0, z)) for z in linspace(5, 35, 6)]", 6, 1),
    "slots": (f"{TUBE} - around(box(x=15..25, y=3, z=10..30), 7)", 6, 1),
    "studs": ("cylinder(d=20, z=30) + around(cylinder(d=3, x=0..15, at=(0, 15)), 6)", 5, 1),
    "mirrored cone": (f"mirror({FUNNEL}, z=0) - around(cylinder(d=3, x=5..25, at=(0, -12)), 7)", 6, 1),
    "dimpled cylinder": ("cylinder(d=30, z=20) - around(sphere(d=8, at=(17, 0, 10)), 7)", 6, 1),
    "dimples on a spiral": (f"cone(d1=40, d2=20, z=40) - [sphere(d=5, at={ON_CONE}) for i in range(7)]", 6, 7),
    "bumps on a cone": (f"cone(d1=40, d2=20, z=40) + [sphere(d=5, at={ON_CONE}) for i in range(7)]", 6, 7),
    "dimples in a bore": ("cylinder(d=40, z=20) - cylinder(d=24, z=20) - around(sphere(d=6, at=(11, 0, 9)), 7)", 6, 1),
    "dimpled sheet": (f"thicken({SHEET}, by=4) - [sphere(d=3, at={ON_SHEET}) for u in linspace(0.15, 0.85, 6)]", 6, 6),
    "dimpled ball": ("sphere(d=40) - sphere(d=8, at=[on_ball(i, 22) for i in range(14)])", 10, 1),
    "hollow ball": (f"sphere(d=40) - sphere(d=36) - {SPOKES}", 4, 7),
    "wheel": ("torus(ring_d=100, tube_d=10) + sphere(d=24) + around(cylinder(d=4, x=8..50), 7)", 7, 2),
    "ring": ("revolve(circle(d=10, at=(20, 0))) - around(cylinder(d=2, z=2..9, at=(20, 0)), 7)", 7, 2),
    "freeform": (
        f"extrude({SHEET}, by=(0, 0, 2)) - cylinder(d=3, z=-5..20, at=grid(3, 2, dx=9, dy=9, at=(20, 15)))",
        6,
        6,
    ),
    "leaning prisms": (f"thicken({SHEET}, by=1) - [{HEXAGON} for u in linspace(0.15, 0.85, 6)]", 6, 6),
    "rounded slots": (f"extrude({SHEET}, by=(0, 0, 2)) - [move({SLOT}, x=x) for x in linspace(5, 35, 6)]", 6, 6),
    "frame": (
        "union(sphere(d=20, at=[(0, 0, 0), (0, 60, 0)])) + cylinder(d=2, y=0..60, at=grid(3, 2, dx=4, dy=4))",
        6,
        6,
    ),
    # Staggered rings leave no gap for the seam, so some of these lie across it.
    "staggered holes": (f"{TUBE} - {STAGGERED.format('cylinder(d=9, x=15..25, at=(0, z))')}", 16, 3),
    "staggered windows": (f"{TUBE} - {STAGGERED.format('box(x=15..25, y=9, z=z - 3..z + 3)')}", 16, 3),
    "staggered bumps": (f"{TUBE} + {STAGGERED.format('sphere(d=9, at=(23, 0, z))')}", 16, 3),
    "staggered on a ball": (f"sphere(d=40) - {STAGGERED.format('sphere(d=10, at=(22, 0, z / 2 - 10))')}", 16, 4),
    "one hole in a sheet": (f"thicken({SHEET}, by=1) - cylinder(d=5, z=-5..20, at=(20, 15))", 1, 1),
    "some overlap": (f"{TUBE} - concat(around(cylinder(d=3, x=15..25, at=(0, 10)), 7), {TWINS})", 6, 1),
}


def watch(monkeypatch):
    """Gathers the tools and the results of imprinting."""
    seen = []

    def with_features(core, tools):
        seen.append((tools, local.with_features(core, tools)))
        return seen[-1][1]

    monkeypatch.setattr(ops, "with_features", with_features)
    return seen


@pytest.mark.parametrize("name", PARTS)
def test_it_agrees_with_the_general_boolean(name, monkeypatch):
    part, least, most = PARTS[name]
    plan = f"{SPIRAL if 'on_ball' in part else ''}output part = {part}"
    seen = watch(monkeypatch)
    quick = build(plan)
    tools, shape = seen[0]
    assert len(tools) >= least
    assert len({tool.source for tool in tools}) <= most
    assert is_valid(shape)
    assert mesh_shape(ops.Shape.cast(shape)).watertight
    monkeypatch.setattr(ops, "separable", lambda op, target, tools, least: (tools, {}))
    monkeypatch.setattr(ops, "crossing", lambda op, solid, tools: {})
    general = build(plan)
    for figure in ("volume", "area"):
        assert quick[figure] == pytest.approx(general[figure], rel=1e-6)
    assert quick["centroid"] == pytest.approx(general["centroid"], abs=1e-4)


def test_bores_through_studs_share_one_intersection(monkeypatch):
    studded = f"{TUBE} + around(cylinder(d=8, x=19..25, at=(0, 20)), 7)"
    seen = watch(monkeypatch)
    solid = build(f"output part = {studded}")["volume"]
    bored = build(f"output part = ({studded}) - around(cylinder(d=3, x=15..30, at=(0, 20)), 7)")["volume"]
    tools = max((tools for tools, _ in seen[2:]), key=len)
    assert (len(tools), len({tool.source for tool in tools})) == (7, 1)
    # A bore starts on the tube's inside, which lies r²/8R short of its radius on average.
    assert solid - bored == pytest.approx(7 * math.pi * 1.5**2 * (7 + 1.5**2 / 144), rel=1e-5)


def test_dimples_take_their_lenses():
    ball, tool, apart = 20, 4, 22
    lens = math.pi * (ball + tool - apart) ** 2 * (apart**2 + 2 * apart * (ball + tool) - 3 * (ball - tool) ** 2)
    volume = build(f"{SPIRAL}output part = {PARTS['dimpled ball'][0]}")["volume"]
    assert volume == pytest.approx(4 / 3 * math.pi * ball**3 - 14 * lens / (12 * apart), rel=1e-7)


@pytest.mark.parametrize("centre", [16.0, 14.0])
def test_a_dimple_in_a_cylinder_is_followed_without_the_kernel(centre, monkeypatch):
    monkeypatch.setattr(local, "trace", None)
    volume = build(f"output part = cylinder(d=30, z=20) - around(sphere(d=6, at=({centre}, 0, 10)), 7)")["volume"]

    def lens(height):
        """The area that the sections of the ball and the cylinder share."""
        small = math.sqrt(9 - height**2)
        if small <= abs(centre - 15):
            return math.pi * small**2 * (centre < 15)
        angles = (math.acos((centre**2 + r**2 - s**2) / (2 * centre * r)) for r, s in ((small, 15), (15, small)))
        return sum(r**2 * (angle - math.sin(2 * angle) / 2) for r, angle in zip((small, 15), angles, strict=True))

    taken = 2 * quad(lens, 0, 3, points=[math.sqrt(8)])[0]
    assert volume == pytest.approx(math.pi * 15**2 * 20 - 7 * taken, rel=1e-8)


def test_a_copy_that_stands_in_a_window_has_missed():
    window = f"({TUBE} - box(x=-25..0, y=12, z=10..30))"
    report = run_plan(f"output part = {window} - around(cylinder(d=3, x=15..25, at=(0, 20)), 8)")
    assert codes(report) == ["tool-misses"]


def test_a_wrong_imprint_is_caught_and_built_again(monkeypatch):
    plan = f"output part = {PARTS['tube'][0]}"
    right = build(plan)["volume"]
    monkeypatch.setattr(ops, "with_features", lambda core, tools: core)
    assert build(plan)["volume"] == pytest.approx(right, rel=1e-6)


def test_a_large_freeform_surface_is_trimmed_at_the_first_attempt(monkeypatch):
    fuse, attempts = ops.fuse, []
    monkeypatch.setattr(ops, "fuse", lambda *given: attempts.append(given) or fuse(*given))
    trimmed = f"{SHEET} & extrude(ellipse(u=36, v=26, at=(20, 15)), z=-5..20)"
    large = f"scale({SHEET}, 700) & extrude(ellipse(u=25200, v=18200, at=(14000, 10500)), z=-3500..14000)"
    assert build(f"output a = {large}")["area"] == pytest.approx(700**2 * build(f"output a = {trimmed}")["area"])
    assert len(attempts) == 2


@pytest.mark.parametrize(
    ("shapes", "area"),
    [
        ("[rect(u=3, v=2, at=(i / 3, 0)) for i in range(7)]", 10),
        ("around(rect(u=-5..5, v=4..5), 4), around(rect(u=0..5, v=4..5), 4)", 36),
        ("[rect(u=1, v=1, at=(2 * i, 0)) for i in range(7)]", 7),
        ("[rect(u=1, v=1, at=(i, i)) for i in range(7)]", 7),
    ],
)
def test_many_polygons_are_united(shapes, area):
    members = f"concat({shapes})" if shapes.startswith("around") else shapes
    assert run_plan(f"output a = union({members})")["outputs"][0]["area"] == pytest.approx(area, rel=1e-12)


def test_a_ring_of_twisted_grooves_is_cut_by_sector(monkeypatch):
    fuse, kinds = ops.fuse, []
    monkeypatch.setattr(ops, "fuse", lambda *given: kinds.append(given[1]) or fuse(*given))
    plain = "cylinder(d=24, z=8) - cylinder(d=6, z=8)"
    groove = "extrude(rect(u=11..13, v=1), z=0..8, twist=20deg)"
    volume = build(f"output part = {plain} - around({groove}, 7)")["volume"]
    # Twisting keeps the area of each section.
    notch = 0.5 * math.sqrt(12**2 - 0.5**2) + 12**2 * math.asin(0.5 / 12) - 11
    assert volume == pytest.approx(8 * (math.pi * (12**2 - 3**2) - 7 * notch), rel=1e-7)
    assert "solid" not in kinds


def test_a_target_that_does_not_repeat_is_not_cut_by_sector():
    groove = "extrude(rect(u=11..13, v=1), z=0..8, twist=20deg)"
    grooved = f"- around({groove}, 6)"
    whole = build(f"output part = cylinder(d=24, z=8) {grooved}")["volume"]
    marked = build(f"output part = (cylinder(d=24, z=8) - sphere(d=1, at=(0, -10, 8))) {grooved}")["volume"]
    assert whole - marked == pytest.approx(math.pi / 12, rel=1e-3)

"""Copies of a tool that cross edges, and tools on a solid with many attachments, agree with the general boolean."""

import math

import pytest

from pacdsl.runtimes.cadquery.boolean import crossing, notching, ops
from pacdsl.runtimes.occt.validity import is_valid
from tests.plans import build, codes, run_plan

TUBE = "(cylinder(d=40, z=30) - cylinder(d=34, z=30))"
RIB = "extrude(polygon([(8, 0), (30, 0), (30, 2), (8, 20)]), y=-1..1)"
TAPER = "cone(d1=40, d2=30, z=20)"
# Each with the least number of tools that are copies.
PARTS = {
    "notches in a rim": (f"{TUBE} - around(cylinder(d=4, x=10..25, at=(0, 30)), 8)", 8),
    "scallops that are only moved": ("cylinder(d=40, z=10) - move(sphere(d=6, at=ring(8, d=40)), z=11)", 8),
    "ribs in a corner": (f"cylinder(d=70, z=-3..0) + cone(d1=30, d2=20, z=25) + around({RIB}, 8)", 8),
    "fins flush with both ends": (f"{TAPER} + around(box(x=12..28, y=2, z=20), 8)", 8),
    "grooves from end to end": (f"{TAPER} - around(cylinder(d=4, from=(21, 0, -4), to=(14, 0, 24)), 8)", 8),
    "one on a corner": ("box(x=90, y=20, z=10) - repeat(sphere(d=6, at=(-44, 9, 9)), 8, by=(10, 0, 0))", 7),
    "on a ring's seam, into a sealed void": (
        "(torus(ring_d=40, tube_d=10) - torus(ring_d=40, tube_d=8)) - around(cylinder(d=3, x=22..30), 8)",
        8,
    ),
}
# The first tool enters at the rim, and leaves through a window without touching it. Its copies go through the wall.
WINDOW = (
    "mirror(cylinder(d=40, z=30) - cylinder(d=38, z=30) - box(x=-5..5, y=-25..-15, z=6..18), y=0)"
    " - around(cylinder(d=2, from=(20.5, 4.5, 32), to=(-2, 21, 10)), 7, angle=210deg)"
)
OTHERS = {
    "tools that overlap": "cylinder(d=20, z=10) - around(cylinder(d=9, z=5..12, at=(10, 0)), 8)",
    "slots that divide a ring": f"pieces({TUBE} - around(box(x=15..25, y=2, z=-5..35), 8))",
    "a bore, and holes into it": "cylinder(d=40, z=30) - concat([cylinder(d=30, z=-1..31)], "
    "around(cylinder(d=3, x=5..25, at=(0, 15)), 8))",
}
HOLED = {
    "a hollow ball": ("sphere(d=40) - sphere(d=36) - around(cylinder(d=2, x=15..25), 18)", (0, 14, 14)),
    "across a hole": (f"{TUBE} - around([cylinder(d=2, x=15..25, at=(0, z)) for z in [8mm, 22mm]], 10)", (20, 1, 9)),
}


def watch(monkeypatch):
    seen = []

    def with_notches(core, copies):
        seen.append((len(copies), notching.with_notches(core, copies)))
        return seen[-1][1]

    monkeypatch.setattr(ops, "with_notches", with_notches)
    return seen


def assert_as_in_general(quick, plan, monkeypatch):
    monkeypatch.setattr(ops, "_MANY", 10_000)
    general = build(plan)
    assert quick["volume"] == pytest.approx(general["volume"], rel=1e-6)
    assert quick["area"] == pytest.approx(general["area"], rel=1e-6)
    assert quick["centroid"] == pytest.approx(general["centroid"], abs=1e-4)


@pytest.mark.parametrize("name", PARTS)
def test_copies_agree_with_the_general_boolean(name, monkeypatch):
    part, least = PARTS[name]
    seen = watch(monkeypatch)
    quick = build(plan := f"output part = {part}")
    count, shape = max(seen, key=lambda found: found[0])
    assert count >= least
    assert is_valid(shape)
    assert_as_in_general(quick, plan, monkeypatch)


@pytest.mark.parametrize("name", OTHERS)
def test_tools_that_only_seem_alike_agree_with_it_too(name, monkeypatch):
    plan = f"output part = {OTHERS[name]}"
    assert_as_in_general(build(plan), plan, monkeypatch)


def test_a_tool_that_passes_through_a_window_stands_for_no_other(monkeypatch):
    seen = watch(monkeypatch)
    build(f"output part = {WINDOW}")
    assert not any(count for count, _ in seen)


def test_notches_in_a_rim_take_what_a_formula_says():
    found = build("output part = cylinder(d=40, z=10) - around(box(x=17..25, y=4, z=6..12), 12)")
    segment = 2 * math.sqrt(396) + 400 * math.asin(0.1) - 17 * 4
    assert found["volume"] == pytest.approx(4000 * math.pi - 12 * 4 * segment, rel=1e-9)


def test_a_flush_fin_adds_no_face_at_its_ends():
    plan = f"output part = {PARTS['fins flush with both ends'][0]}\nexpect len(find(part, faces(facing=Z))) == 1"
    assert not codes(run_plan(plan))


@pytest.mark.parametrize("fault", ["gain", "rims"])
def test_a_notch_that_is_copied_wrongly_is_left_to_the_general_boolean(fault, monkeypatch):
    def spoilt(*given):
        notch = right(*given)
        return notch._replace(**{fault: notch.gain * 1.01 if fault == "gain" else getattr(notch, fault)[1:]})

    right, seen = crossing.notch_of, watch(monkeypatch)
    monkeypatch.setattr(crossing, "notch_of", spoilt)
    quick = build(plan := f"output part = {PARTS['notches in a rim'][0]}")
    assert not any(count for count, _ in seen)
    assert_as_in_general(quick, plan, monkeypatch)


def test_holes_in_a_bore_s_void_have_hit_the_solid_all_the_same():
    holes = "cylinder(d=2, z=-5..40, at=ring(8, d=20))"
    assert not codes(run_plan(f"output part = sphere(d=50) - concat([cylinder(d=30, z=-40..40)], {holes})"))


@pytest.mark.parametrize("name", HOLED)
def test_one_tool_meets_only_the_attachments_near_it(name, monkeypatch):
    holed, spot = HOLED[name]
    met = []

    def fuse(op, kind, targets, *others):
        met.append(ops.indexed(targets[0], ops.TopAbs_FACE).Extent())
        return general(op, kind, targets, *others)

    general = ops.fuse
    monkeypatch.setattr(ops, "fuse", fuse)
    # The mirror keeps the two cuts from being merged.
    quick = build(plan := f"output part = mirror({holed}, y=0) - sphere(d=3, at={spot})")
    assert met[-1] < 10
    assert_as_in_general(quick, plan, monkeypatch)


def test_a_hollow_boss_that_hangs_in_a_pocket_keeps_its_void_when_the_two_are_cut_apart():
    report = run_plan("""
spots = grid(4, 4, dx=20, dy=20)
base = box(x=100, y=100, z=10) - box(x=10, y=10, z=2..11, at=spots)
lid = box(x=100, y=100, z=14..18) + box(x=6, y=6, z=4..14, at=spots) - box(x=4, y=4, z=5..9, at=(10, 10))
joined = mirror(base + lid + box(x=44..48, y=4, z=9..15), y=0)
parts = pieces(joined - box(x=43..49, y=6, z=11..13))
output lower = parts[0]
output upper = parts[1]
""")
    volumes = [output["volume"] for output in report["outputs"]]
    assert volumes == pytest.approx([100_000 - 16 * 800 + 16, 40_000 + 16 * 360 - 64 + 16])


def test_a_cut_far_from_hollow_bosses_needs_no_rescue():
    spots = "grid(4, 4, dx=20, dy=20)"
    hollow = f"box(x=100, y=100, z=5) + box(x=10, y=10, z=5..20, at={spots}) - box(x=4, y=4, z=10..14, at={spots})"
    report = run_plan(f"output part = mirror({hollow}, y=0) - box(x=44..60, y=200, z=-5..10)", trace=True)
    assert report["outputs"][0]["volume"] == pytest.approx(94 * 100 * 5 + 16 * (1500 - 64))
    assert not any(step.get("rescues") for step in report["trace"])

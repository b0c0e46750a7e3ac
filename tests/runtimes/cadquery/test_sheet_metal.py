"""Flanges, and unfolding sheets, against closed forms."""

import cmath
import math
import random

import cadquery as cq
import ezdxf
import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert

from pacdsl.runtimes.lowering import flange
from pacdsl.runtimes.occt.unfolding import layout
from tests.plans import errors, run_plan

PLATE = "plate = box(x=0..60, y=0..40, z=2)\n"
BRACKET = PLATE + "part = flange(plate, edges(x=60, z=2), length=20, r=3)\n"
FLAT = "flat = unfold(part, k=0.5)\n"
# The bend of BRACKET, at the middle of its thickness.
BEND = "(2mm * pi)"


def holds(plan, **request):
    report = run_plan(plan + "\noutput done = 1", **request)
    assert errors(report) == []
    assert report["expectations"]


def refusal(plan):
    (error,) = errors(run_plan(plan))
    return error


@pytest.mark.parametrize(
    "claims",
    [
        BRACKET + f"expect bounds(part).max ~= (65, 40, 25) and volume(part) ~= (80mm + {BEND}) * 80mm2",
        PLATE + "part = flange(plate, edges(y=0, z=0), outside=15)\nexpect bounds(part).min ~= (0, -4, -13)",
        PLATE + "part = flange(plate, edges(x=0, z=2), outside=20, angle=60deg, r=1)\n"
        "expect bounds(part).max.z ~= 20mm * sin(60deg) + 1mm",
        PLATE + "part = flange(plate, edges(x=60, z=2), length=10, width=12)\n"
        "expect bounds(part & box(x=61..70, y=100, z=50)).min.y ~= 14\n"
        "expect volume(part) ~= 4800 + 24 * (10 + 1.5 * pi)",
        PLATE + "part = flange(plate, edges(x=60, z=2), length=10, angle=180deg, r=0.5)\n"
        "expect bounds(part).max ~= (62.5, 40, 5) and size(unfold(part, k=0).blank).x ~= 70 + pi / 2",
        PLATE + "part = flange(plate, faces(side=Z), length=10)\nflat = unfold(part, k=0.5)\n"
        "expect size(part) ~= (68, 48, 14) and len(flat.bends) == 4 and area(flat.blank) * 2mm ~= volume(part)\n"
        "expect len(unfold(part).bends) == 4 and count(flat.blank, edges()) == 12",
        # In a notch, the flange stops a thickness short of each side.
        PLATE
        + "part = flange(plate - box(x=30..60, y=10..30, z=2), edges(x=30, z=2), length=10)\n"
        + FLAT
        + "expect length(flat.bends[0]) ~= 16 and area(flat.blank) ~= 1800 + 16 * (10 + 1.5 * pi)",
        # It does so beside a tab too.
        PLATE + "tab = flange(plate, edges(x=60, z=2), length=9, width=10)\n"
        "part = flange(tab, edges(x=60, z=2, convex=true), length=5, angle=45deg)\n"
        "expect [length(bend) for bend in unfold(part).bends] ~= [13, 10, 13]",
    ],
)
def test_a_flange_has_its_sizes(claims):
    holds(claims)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("plate, edges(x=60, y=0), length=5", "isn't between a flat"),
        ("cylinder(d=30, z=2), edges(z=2), length=5", "isn't straight"),
        ("flange(plate, edges(x=60, z=2), length=5), edges(x=60, z=2), length=5", "already bends"),
        ("plate, edges(x=60, z=2), outside=4", "leaves nothing of `outside`"),
        ("plate, edges(x=60, z=2), length=5, width=41", "less than `width`"),
        ("plate, edges(x=60, along=Y), length=5", "runs into that from"),
        ("plate, faces(side=Z), length=40, angle=135deg", "runs into that from"),
        ("plate + box(x=50..55, y=10..20, z=2..9), edges(x=60, z=2), length=20, angle=180deg", "runs into the sheet"),
        ("plate, edges(x=60, z=2), length=5, angle=-90deg", "other side"),
    ],
)
def test_an_impossible_flange_is_refused(call, words):
    error = refusal(PLATE + f"output part = flange({call})")
    assert words in error["message"] + error["hint"]


def test_the_return_lips_of_a_tray_are_mitred():
    """Each lip is a trapezoid whose ends are 0.05 from the diagonal, on a bend as wide as its base."""
    inset = 0.05 * math.sqrt(2)
    lips = sum((side - 2 * inset) * (6 + 0.75 * math.pi) - 36 for side in (60, 40)) * 2
    report = run_plan(
        "tray = box(x=60, y=40, z=1) |> flange(edges(side=Z), outside=15)\n"
        "output part = flange(tray, edges(side=Z, x=-31..31, y=-21..21), length=6)\n"
        f"expect volume(part) - volume(tray) ~= {lips} within 0.0001mm3\n"
        "tops = find(part, faces(side=Z))\nexpect distance(tops[0], tops[1]) ~= 0.1\n"
        "expect area(unfold(part, k=0.5).blank) * 1mm ~= volume(part) within 0.0001mm3"
    )
    assert not errors(report)


@pytest.mark.parametrize(
    ("sketch", "angle", "bends"),
    [
        ("rect(u=60, v=40)", 120, 4),
        ("rect(u=60, v=40)", 180, 4),
        ("ngon(3, d=90)", 135, 3),
        ("rect(u=0..60, v=0..20) + rect(u=0..20, v=0..60)", 90, 6),
    ],
)
def test_flanges_that_meet_at_a_corner_pass_each_other(sketch, angle, bends):
    """Those at an inside corner would overlap when flat."""
    text = f"output part = extrude({sketch}, z=1) |> flange(edges(side=Z), length=8, angle={angle}deg)\n"
    text += f'expect count(part, faces(kind="cylinder")) == {2 * bends}\n'
    blank = "expect area(unfold(part, k=0.5).blank) * 1mm ~= volume(part) within 0.0001mm3"
    assert not errors(run_plan(text + blank * (bends < 6)))


@pytest.mark.parametrize("change", [-0.01, 0.01])
def test_a_flange_of_the_wrong_size_is_caught(monkeypatch, change):
    profile = flange._profile
    monkeypatch.setattr(flange, "_profile", lambda *sizes: profile(*sizes[:-1], sizes[-1] + change))
    assert errors(run_plan(BRACKET + "output part"))


@pytest.mark.parametrize("factor", [0.999, 1.001])
def test_a_blank_of_the_wrong_size_is_caught(monkeypatch, factor):
    monkeypatch.setattr(layout.Layout, "loops", _scaled(layout.Layout.loops, factor))
    report = run_plan(BRACKET + "output blank = unfold(part).blank")
    assert [error["code"] for error in errors(report)] == ["wrong-result"]


def _scaled(loops, factor):
    return lambda self: [[trace.mapped(lambda at: at * factor) for trace in loop] for loop in loops(self)]


def test_the_largest_flat_stays_and_the_holes_follow_their_walls():
    holds(
        BRACKET + "cut = part - cylinder(d=6, x=50..70, at=(10, 15)) - cylinder(d=4, z=-1..3, at=(10, 30))\n"
        "flat = unfold(cut)\nbend = (3mm + 0.44 * 2mm) * pi / 2\n"
        "expect bounds(flat.blank).min ~= (0, 0) and bounds(flat.blank).max ~= (80mm + bend, 40mm)\n"
        "expect centroid(find(flat.blank, edges(d=6))[0]) ~= (70mm + bend, 10mm, 0mm)\n"
        "expect centroid(find(flat.blank, edges(d=4))[0]) ~= (10, 30, 0)\n"
        "expect centroid(flat.bends[0]) ~= (60mm + bend / 2, 20mm, 0mm) and length(flat.bends[0]) ~= 40\n"
        'expect attribute(flat.bends[0], "angle") == "90deg" and attribute(flat.bends[0], "direction") == "up"'
    )


def test_an_upright_sheet_is_in_the_axes_of_its_sketch():
    holds(
        "part = box(x=10..70, y=0..2, z=5..45) |> flange(edges(x=70, y=2), length=20, r=3)\n"
        + FLAT
        + f"expect bounds(flat.blank).min ~= (10, 5) and bounds(flat.blank).max ~= (90mm + {BEND}, 45mm)\n"
        'expect attribute(flat.bends[0], "direction") == "down"'
    )


@pytest.mark.parametrize(
    ("cut", "lost"),
    [
        ("part - box(x=50..70, y=15..25, z=-1..10)", f"10mm * (15mm + {BEND})"),
        ("drill(part, d=4, at=(20, 20), csink_d=7)", "4mm2 * pi"),
        ("part - cone(d1=7, d2=4, z=2, at=(20, 20))", "4mm2 * pi"),
        ("chamfer(part, edges(x=0, z=2), size=1)", "0mm2"),
        ("chamfer(part, edges(x=0, z=2) + edges(x=65, z=25), size=1)", "0mm2"),
        ("fillet(part, edges(x=0, z=2), r=1)", "0mm2"),
        ("fillet(part, edges(x=0, along=Z), r=5)", "50mm2 * (1 - pi / 4)"),
        ("move(rotate(part, 25deg, axis=(1, 2, 3)), x=500m)", "0mm2"),
    ],
)
def test_cuts_made_after_bending_are_in_the_blank(cut, lost):
    holds(
        BRACKET + f"flat = unfold({cut}, k=0.5)\n"
        f"expect area(flat.blank) ~= (80mm + {BEND}) * 40mm - {lost}\n"
        "expect len(flat.bends) == 1 and length(flat.bends[0]) ~= 40"
    )


def test_a_round_hole_through_a_bend_stays_a_hole():
    holds(
        BRACKET + "flat = unfold(part - cylinder(d=3, from=(60, 20, 5), to=(70, 20, -5)), k=0.5)\n"
        f"expect not contains(flat.blank, (60mm + {BEND} / 2, 20mm))\n"
        f"expect abs((80mm + {BEND}) * 40mm - area(flat.blank) - 7mm2) < 1.5mm2"
    )


@pytest.mark.parametrize("seed", range(3))
def test_an_imported_strip_has_the_length_of_its_flats_and_bends(seed, tmp_path):
    """The strip is drawn by plain CadQuery, and one of them is stored as splines."""
    chance = random.Random(seed)
    turns = [chance.choice((-1, 1)) * chance.uniform(0.3, 0.9) for _ in range(3)]
    sides, at, heading, length = {0.75: [0.75j], -0.75: [-0.75j]}, 80 + 0j, 1 + 0j, 80.0
    for turn in turns:
        radius = chance.uniform(2, 6)
        centre, length = at + math.copysign(radius, turn) * 1j * heading, length + abs(turn) * (radius - 0.15) + 15
        spins = [cmath.rect(1, share * turn) for share in (0, 0.5, 1)]
        for offset, points in sides.items():
            points += [centre + (at + offset * 1j * heading - centre) * spin for spin in spins]
        at, heading = centre + (at - centre) * spins[2] + 15 * heading * spins[2], heading * spins[2]
    edges, ends = [], []
    for offset, points in sides.items():
        corners = [(point.real, 0, point.imag) for point in [*points, at + offset * 1j * heading]]
        edges += [cq.Edge.makeLine(*corners[index : index + 2]) for index in range(0, 10, 3)]
        edges += [cq.Edge.makeThreePointArc(*corners[index : index + 3]) for index in range(1, 10, 3)]
        ends.append((corners[0], corners[-1]))
    edges += [cq.Edge.makeLine(*pair) for pair in zip(*ends, strict=True)]
    strip = cq.Solid.extrudeLinear(cq.Face.makeFromWires(cq.Wire.assembleEdges(edges)), (0, 25, 0))
    if seed == 0:
        strip = cq.Shape.cast(BRepBuilderAPI_NurbsConvert(strip.wrapped).Shape())
    strip.exportStep(str(tmp_path / "strip.step"))
    ways = ", ".join('"up"' if turn > 0 else '"down"' for turn in turns)
    holds(
        f'flat = unfold(load("strip.step"), k=0.4)\nexpect bounds(flat.blank).max ~= ({length}, 25)\n'
        f'expect [attribute(bend, "direction") for bend in flat.bends] == [{ways}]',
        directory=str(tmp_path),
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_random_chain_of_flanges_unfolds_to_the_sum_of_its_parts(seed):
    chance = random.Random(seed)
    thickness, k = chance.choice((0.5, 1, 2.5)), chance.uniform(0.3, 0.5)
    steps, area, at, heading, width = [], 80 * 40, 80 + 0j, 1 + 0j, 40
    for _ in range(3):
        way, angle, radius = chance.choice((-1, 1)), chance.uniform(0.2, 1.6), chance.uniform(0.3, 5)
        length, width = chance.uniform(8, 20), width - chance.choice((0, 6))
        edge, centre = (at + way * 1j * heading * (thickness / 2 + beyond) for beyond in (0, radius))
        query = f"edges(along=Y, near=({edge.real:f}, 0, {edge.imag:f}))"
        steps.append(f"flange({query}, length={length}, angle={math.degrees(angle)}deg, r={radius}, width={width})")
        spin = cmath.rect(1, way * angle)
        at, heading = centre + (at - centre + length * heading) * spin, heading * spin
        area += width * (angle * (radius + k * thickness) + length)
    holds(
        f"part = box(x=0..80, y=40, z={-thickness / 2}..{thickness / 2}) |> {' |> '.join(steps)}\n"
        f"flat = unfold(rotate(part, {chance.randrange(360)}deg, axis=(1, 2, 3)), k={k})\n"
        f"expect area(flat.blank) ~= {area} and len(flat.bends) == 3"
    )


def test_a_rolled_sheet_needs_no_flat():
    holds(
        "part = cylinder(r=21, z=30) - cylinder(r=20, z=30) & box(x=0..50, y=100, z=30)\n"
        + FLAT
        + 'expect area(flat.blank) ~= 30 * 20.5 * pi and attribute(flat.bends[0], "angle") == "180deg"'
    )


@pytest.mark.parametrize(
    ("solid", "code"),
    [
        ("part + cylinder(d=6, z=8, at=(20, 20))", "not-a-sheet"),
        ("part - box(x=10..20, y=10..20, z=1..3)", "not-a-sheet"),
        ("part - box(x=0..5, y=0..40, z=1..3)", "not-a-sheet"),
        ("drill(part, d=4, at=(20, 20), depth=0.5, tip=118deg)", "not-a-sheet"),
        ("part + cylinder(d=6, y=0..40, at=(0, 1))", "not-a-sheet"),
        ("part + box(x=64..66, y=0..40, z=5..25)", "not-a-sheet"),
        ("plate + box(x=58..60, y=0..40, z=20)", "not-a-sheet"),
        ("chamfer(part, edges(x=0, along=Y), size=0.5)", "not-a-sheet"),
        ("fillet(part, edges(x=0, along=Y), r=1)", "not-a-sheet"),
        ("box(x=20, y=20, z=20)", "not-a-sheet"),
        ("sphere(d=20)", "not-a-sheet"),
        ("cylinder(d=20, z=30)", "not-a-sheet"),
        ("cylinder(d=20, z=30) - cylinder(d=18, z=30)", "not-a-sheet"),
        ("part - box(x=10..12, y=100, z=5)", "not-one-piece"),
        ("flange(plate - box(x=20..30, y=10..30, z=2), edges(x=20, z=2), length=20)", "blank-overlaps"),
    ],
)
def test_what_is_no_sheet_is_refused_with_the_place(solid, code):
    error = refusal(BRACKET + f"output blank = unfold({solid}).blank")
    assert error["code"] == code
    assert code == "not-one-piece" or " at (" in error["message"]


def test_the_dxf_has_the_outline_and_the_bends_on_separate_layers(tmp_path):
    outputs = "output blank = flat.blank\noutput bends = flat.bends"
    assert run_plan(BRACKET + FLAT + outputs, files=[str(tmp_path / "cut.dxf")])["ok"]
    layers = ezdxf.readfile(tmp_path / "cut.dxf").modelspace().groupby("layer")
    assert len(layers.pop("bends")) == 1
    assert [len(lines) for lines in layers.values()] == [4]


def test_a_bends_colour_in_the_dxf_gives_its_direction(tmp_path):
    plan = """zed = box(x=0..60, y=40, z=2) |> flange(edges(x=0, z=2), length=10) |> flange(edges(x=60, z=0), length=10)
    output bends = unfold(zed).bends"""
    assert run_plan(plan, directory=str(tmp_path), files=["cut.dxf"])["ok"]
    lines = sorted(ezdxf.readfile(tmp_path / "cut.dxf").modelspace(), key=lambda line: line.dxf.start.x)
    assert [tuple(line.rgb) for line in lines] == [(0, 0, 255), (0, 153, 0)]

"""Faults that random feature chains and an audit of the guards found, each with its right answer."""

from math import acos, cos, pi, radians, sqrt, tan

import cadquery as cq
import numpy as np
import pytest
from cadquery import func

from pacdsl.compiler.instructions import CHAMFER, OFFSET, SPLIT, THICKEN
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from pacdsl.runtimes.formats.step import readback
from pacdsl.runtimes.occt.bounds import loose_bounds, tight_bounds
from tests.plans import build, codes, errors, run_plan

WAVE = "loft([spline([(-20, y, 4), (0, y, 6 + y / 10), (20, y, 4)]) for y in [-20mm, 0mm, 20mm]])"


def only_way(monkeypatch, op, function):
    monkeypatch.setitem(STRATEGIES, op, {None: Strategy(function)})


@pytest.mark.parametrize("start", [0, 40, 127])
def test_the_box_of_an_extruded_ellipse_holds_it(start):
    face = func.extrude(cq.Edge.makeEllipse(10.5, 9, angle1=start, angle2=360), (0, 0, 5)).wrapped
    (low, high), (least, most) = np.array(loose_bounds(face)), np.array(tight_bounds(face))
    assert (low <= least + 1e-9).all() and (most <= high + 1e-9).all()


def test_an_elliptical_part_with_a_rib_and_a_pocket_is_shelled():
    build("""
body = extrude(ellipse(u=70.9, v=47), z=18) + box(x=50, y=2, z=18..24.1, at=(0, -4))
output part = shell(body - cylinder(d=7, z=13..60, at=(-11.7, -8)), wall=3, open=faces(side=-Z))
expect contains(part, (32.5, 0, 5)) and not contains(part, (32.4, 0, 5))
expect contains(part, (-11.7, -8, 10.1)) and not contains(part, (-11.7, -8, 9.9))
""")


def test_a_cavity_passes_beneath_a_thin_rib_on_a_curved_face():
    build("""
output part = shell(extrude(ellipse(u=18, v=10), z=50) + box(x=1.7, y=0..9, z=10..40), wall=2.5)
expect contains(part, (0, 2.55, 25)) and not contains(part, (0, 2.45, 25))
""")


def test_a_freeform_fillet_smaller_than_the_wall_vanishes_inside_a_shell():
    build("""
cover = fillet(extrude(ellipse(u=72, v=40), z=14, taper=2deg), edges(side=Z), r=2)
output part = shell(cover, wall=3, open=faces(side=-Z))
# The cavity has a sharp corner at z=11, where it is 36 - 11 tan(2deg) - 3 / cos(2deg) = 32.614 from the axis.
expect not contains(part, (32.6, 0, 10.98)) and contains(part, (32.63, 0, 10.98)) and contains(part, (32.6, 0, 11.02))
""")


@pytest.mark.parametrize("width", [7, 3])
def test_a_wall_that_covers_a_narrow_pocket_flat_is_refused(monkeypatch, width):
    covered = cq.Workplane(origin=(0, 0, -3)).circle(33).extrude(19).edges("%CIRCLE").fillet(3).val()
    only_way(monkeypatch, OFFSET, lambda shape, by, corners: covered)
    pocket = f"extrude(ellipse(u=18, v={width}), z=7..60, at=(8, -17.5))"
    assert codes(run_plan(f"output part = offset(cylinder(d=60, z=13) - {pocket}, by=3)")) == ["shell-failed"]
    build("output part = offset(cylinder(d=60, z=13), by=3)")


def test_a_symmetrical_solid_united_with_its_mirror_image_is_itself():
    build("""
link = extrude(hull([circle(r=13.05, at=(-37, 0)), circle(r=10.9, at=(37, 0))]), z=16)
even = chamfer(drill(link, d=8, at=(-23, 6), toward=Y), edges(side=-Z), size=1)
output part = even + mirror(even, y=0)
expect volume(part) ~= volume(even)
pricked = drill(link, d=0.2, at=(0, 3))
expect volume(pricked + mirror(pricked, y=0)) > volume(pricked) + 0.4mm3
""")


def test_a_step_file_that_reads_back_invalid_is_not_written(monkeypatch, tmp_path):
    valid = readback.is_valid
    read = []
    monkeypatch.setattr(readback, "_read", lambda data, real=readback._read: read.append(real(data)) or read[-1])
    monkeypatch.setattr(readback, "is_valid", lambda shape: all(shape is not back for back in read) and valid(shape))
    text = "output part = sphere(r=7.3) - cylinder(d=3, z=0..20, at=(2, 1))"
    report = run_plan(text, files=[str(tmp_path / "part.step")])
    assert [error["code"] for error in errors(report)] == ["step-unfaithful"]
    assert not list(tmp_path.iterdir())


def test_a_split_that_overlooks_its_surface_is_refused(monkeypatch):
    only_way(monkeypatch, SPLIT, lambda shape, *cutters, planes: [shape])
    report = run_plan(f"output parts = split(drill(cylinder(d=20, z=12), d=4, at=(0, 0)), by={WAVE})")
    assert "across one of the surfaces" in errors(report)[0]["message"]


SHEET = "place(rect(u=30, v=30), y=0)"


def test_a_split_of_a_surface_that_overlooks_its_cutter_is_refused(monkeypatch):
    build(f"output parts = split({SHEET}, by={WAVE})")
    only_way(monkeypatch, SPLIT, lambda shape, *cutters, planes: [shape])
    assert "across one of the surfaces" in errors(run_plan(f"output parts = split({SHEET}, by={WAVE})"))[0]["message"]


@pytest.mark.parametrize(
    "text",
    [
        f"split(place(rect(u=60, v=30), y=0), by={WAVE})",
        'split(place(rect(u=30, v=30), z=5), by=find(sphere(r=5), faces(kind="sphere")))',
        "split(extrude(outline(circle(r=5)), by=(0, 0, 9)), by=place(rect(u=0..30, v=30), x=0))",
        f"split(box(x=60, y=20, z=12), by={WAVE})",
        "split(torus(ring_d=40, tube_d=10), by=place(rect(u=0..30, v=20), y=0))",
    ],
)
def test_a_surface_that_stops_short_or_cuts_a_ring_once_divides_nothing(text):
    assert "boolean-failed" not in [error["code"] for error in errors(run_plan(f"output parts = {text}"))]


@pytest.mark.parametrize(
    ("op", "text", "spoil"),
    [
        (
            OFFSET,
            f"offset({WAVE}, by=1)",
            lambda real: lambda shape, by, corners, kind: real(shape, -by, corners, kind),
        ),
        (
            THICKEN,
            f"thicken({WAVE}, by=1)",
            lambda real: lambda shape, by: cq.Shape.cast(real(shape, -by).shape.wrapped),
        ),
        (
            OFFSET,
            "offset(path([(0, 0), (20, 0), (20, 20), (40, 20)]), by=1)",
            lambda real: (
                lambda shape, by, corners, kind: cq.Wire.assembleEdges(real(shape, by, corners, kind).Edges()[:1])
            ),
        ),
    ],
)
def test_an_offset_on_the_wrong_side_or_cut_short_is_refused(monkeypatch, op, text, spoil):
    build(f"output part = {text}")
    only_way(monkeypatch, op, spoil(STRATEGIES[op][None].function))
    assert "missing" in errors(run_plan(f"output part = {text}"))[0]["message"]


@pytest.mark.parametrize("depth", [0.0005, 0.004])
def test_an_overlap_thinner_than_the_mesh_tolerance_is_found(depth):
    segment = 2500 * acos(1 - depth / 50) - (50 - depth) * sqrt(100 * depth - depth**2)
    build(f"""
output disc = rotate(cylinder(r=50, z=10), 1.3deg)
expect abs(overlap(disc, box(x={50 - depth}..60, y=40, z=5..20)) / {5 * segment:.12f}mm3 - 1) < 0.01
expect abs(overlap(disc, box(x=200, y=200, z={10 - depth}..20)) / {pi * 2500 * depth:.9f}mm3 - 1) < 0.01
expect abs(overlap(disc, box(x=9, y=10, z={10 - depth}..20)) / {90 * depth:.9f}mm3 - 1) < 0.01
""")


def test_removing_the_last_holes_into_a_hollow_seals_it():
    hollow = "shell(box(x=60, y=30, z=15), wall=1)"
    sealed = build(f"output part = remove(drill({hollow}, d=2, at=(-16, 2)), holes(d=2))")
    assert sealed["volume"] == pytest.approx(60 * 30 * 15 - 58 * 28 * 13)


def test_upright_balls_on_a_cones_seam_need_no_rescue():
    ring = "around(sphere(d=7 - i * 0.3, at=(41 - (7 + i * 8) / 5, 0, 7 + i * 8)) |> rotate(i * 10deg), 18)"
    report = run_plan(
        f"dimples = concat([{ring} for i in range(4)])\noutput part = cone(d1=80, d2=54, z=65) - dimples\n"
        'expect count(part, faces(kind="sphere")) == 72'
    )
    assert report["ok"] and not any(step.get("rescues") for step in report["trace"])


@pytest.mark.parametrize(("apart", "found"), [(5, ["doesnt-fit"]), (7, [])])
def test_blends_are_not_made_in_turn_if_one_cuts_through_the_other_edge(monkeypatch, apart, found):
    real = STRATEGIES[CHAMFER]["by_boolean"].function

    def one_at_a_time(solid, edges, size, op):
        return real(solid, edges if len(edges) == 1 else None, size, op)

    only_way(monkeypatch, CHAMFER, one_at_a_time)
    block = f"box(x=30, y=30, z=9) - cylinder(d=6, z=9) - cylinder(d=3, z=9, at=({-apart}, 0.3))"
    assert codes(run_plan(f'output part = chamfer({block}, edges(side=Z, kind="circle"), size=1)')) == found


def test_a_rescue_that_leaves_part_of_an_edge_sharp_is_refused(monkeypatch):
    def nearly_all(solid, edges, size, op):
        return solid.chamfer(size, None, solid.edges(">Z").edges("<Y").Edges()) + func.box(3, 20, 9).moved(x=130)

    monkeypatch.setitem(STRATEGIES, CHAMFER, {None: Strategy(None), "nearly": Strategy(nearly_all, "nearly")})
    report = run_plan("output part = chamfer(box(x=400, y=20, z=9), edges(side=Z) & edges(side=-Y), size=1)")
    assert codes(report) == ["blend-failed"]


@pytest.mark.parametrize("size", [0.5, 1.5])
def test_chamfers_on_a_flat_and_a_round_wall_meet_in_a_mitre(monkeypatch, size):
    only_way(monkeypatch, CHAMFER, STRATEGIES[CHAMFER]["by_boolean"].function)
    outline = "rect(u=40, v=30) + circle(r=8, at=(20, 0))"
    inset = f"rect(u={40 - size}, v={30 - size}) + circle(r={8 - size / 2}, at=(20, 0))"
    build(f"""
output part = chamfer(extrude({outline}, z=9), edges(side=Z), size={size})
expect abs(area(section(part, z={9 - size / 2})) - area({inset})) < 0.0001mm2
""")


def test_fillets_on_tapered_walls_meet_exactly(tmp_path):
    hexagon = "extrude(ngon(6, d=53), z=11.7, taper=3deg)"
    # Where the fillets touch the bottom, each is r / tan(87deg / 2) from its side.
    apothem = 26.5 * cos(pi / 6) - 3 / tan(radians(43.5))
    build(
        f"output part = fillet({hexagon}, edges(side=-Z), r=3)\n"
        f"expect abs(area(find(part, faces(side=-Z))) - {2 * sqrt(3) * apothem**2:.9f}mm2) < 0.0001mm2",
        files=[str(tmp_path / "part.stl")],
    )


def test_a_fillet_rolls_on_to_a_round_beside_its_edge():
    build("""
notched = offset(box(x=7, y=5, z=0..4, at=(-2, -1)), by=1) - cylinder(d=8, z=-2..9, at=(0.5, 4.5))
output part = fillet(notched, edges(side=Z), r=0.7)
# The ball's centre is 4.7 from the notch's axis and 0.7 below the top, so the fillet passes 0.7 / sqrt(2) from both.
expect contains(part, (0.5, 0.29, 4.79)) and not contains(part, (0.5, 0.3, 4.8))
""")


def test_a_tool_that_grazes_a_face_from_within_leaves_no_edge_on_it():
    build("""
output part = box(x=40, y=20, z=10) + cylinder(d=6, x=0..30, at=(0, 7))
expect count(part, edges()) == 14
""")


@pytest.mark.parametrize(
    "solid",
    [
        "shell(loft([place(ellipse(u=u, v=30), z=z) for u, z in zip([41mm, 40mm, 27mm], [0mm, 7mm, 14mm])]), wall=2)",
        'box(x=20, y=20, z=9) - extrude(text("UP", height=7), z=8..20) - cylinder(d=19.5, z=5..20, at=(-3.3, -9))',
    ],
)
def test_an_uneven_scale_leaves_no_gap_between_faces(solid):
    build(f"""
before = {solid}
output part = scale(before, x=1, y=0.8, z=1.25)
expect abs(volume(part) / volume(before) - 1) < 0.000005
""")


@pytest.mark.parametrize(
    "hole", ["cylinder(d=4, z=9, at=[(0.3, 0), (4.301, 0)])", "box(x=4, y=4, z=9, at=[(3, 0), (7.001, 0)])"]
)
def test_a_shadow_keeps_the_thinnest_web_between_holes(hole):
    build(f"output part = box(x=30, y=20, z=3) - {hole}\nexpect area(shadow(part)) ~= volume(part) / 3mm")

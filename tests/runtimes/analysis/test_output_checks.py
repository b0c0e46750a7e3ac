import math

import cadquery as cq
import pytest
from OCP.BRep import BRep_Builder
from OCP.TopoDS import TopoDS_Solid

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.analysis.output_checks import judge_output
from pacdsl.runtimes.cadquery.body import OcctBody
from tests.graphs import body, box, builder, cone, cylinder, move, polygon, rotate, sphere, torus

PLATE = box(0, 20, 0, 20, 0, 5)


def judged(node, **parts):
    build = builder()
    return judge_output("part", build.body(node), lambda: [(name, build.body(each)) for name, each in parts.items()])


def united(**parts):
    return judged(ops.union(list(parts.values())), **parts)


def frame(start):
    arms = {f"arms[{index}]": rotate(box(start, 90, -5, 5, 0, 4), "z", 45 + 90 * index) for index in range(4)}
    return {"hub": cylinder(20, 4), **arms}


def test_arms_that_only_touch_a_hub():
    (fault,) = united(**frame(20))
    assert fault.code == "disconnected"
    assert (
        "`part` is in 5 pieces: `arms[0]` touches `hub` only along a line, at (14.1421, 14.1421, 0..4)" in fault.message
    )
    assert fault.place[:2] == pytest.approx([20 / math.sqrt(2)] * 2)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (box(20.5, 25, 0, 5, 0, 5), "`other` is 0.5mm from `plate`"),
        (box(20, 25, 20, 25, 0, 5), "`other` touches `plate` only along a line, at (20, 20, 0..5)"),
        (box(20, 25, 20, 25, 5, 9), "`other` touches `plate` only at a point, (20, 20, 5)"),
        (sphere(3, (10, 10, 8)), "`other` touches `plate` only at a point, (10, 10, 5)"),
    ],
)
def test_parts_that_are_apart(other, words):
    (fault,) = united(plate=PLATE, other=other)
    assert fault.code == "disconnected"
    assert words in fault.message


def test_pieces_parted_by_a_cut_are_told_by_size_and_place():
    (fault,) = judged(ops.cut(PLATE, [box(4, 6, -1, 21, -1, 6)]))
    assert "the piece of 400mm3 around (2, 10, 2.5) is 2mm from the piece of 1400mm3" in fault.message


def test_one_kernel_solid_whose_lumps_share_only_an_edge():
    lumps = cq.Solid.makeBox(1, 1, 1).fuse(cq.Solid.makeBox(1, 1, 1, (1, 1, 0)))
    solid = TopoDS_Solid()
    BRep_Builder().MakeSolid(solid)
    for shell in lumps.Shells():
        BRep_Builder().Add(solid, shell.wrapped)
    (fault,) = judge_output("part", OcctBody(cq.Solid(solid), "solid"), None)
    assert fault.code == "disconnected"
    assert "(1, 1, 0..1)" in fault.message


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        (
            [cylinder(5, 5, (5, 10, 0))],
            "along a line, at (0, 10, 0..5), where a hole of d=10mm just touches a flat face",
        ),
        ([cylinder(5, 5, (15, 10, 0))], "along a line, at (20, 10, 0..5)"),
        ([cylinder(3, 5, (10, 7, 0)), cylinder(3, 5, (10, 13, 0))], "just touches another hole"),
        ([cylinder(2, 2, (10, 2, 1))], "along a line, at (10, 0, 1..3)"),
        ([box(5, 10, 5, 10, 0, 5), box(10, 15, 10, 15, 0, 5)], "along a line, at (10, 10, 0..5)"),
        ([sphere(2, (10, 2, 2.5))], "at a point, (10, 0, 2.5)"),
        ([cone(0, 3, 5, (10, 10, 0))], "at a point, (10, 10, 0)"),
        ([cylinder(2, 5, (10, 7, 0)), move(rotate(cylinder(1, 20), "y", 90), 0, 10, 2.5)], "at a point, (10, 9, 2.5)"),
    ],
)
def test_zero_thickness(tools, words):
    (fault,) = judged(ops.cut(PLATE, tools))
    assert fault.code == "zero-thickness"
    assert words in fault.message


def test_a_bore_that_reaches_the_side_of_its_shaft():
    (fault,) = judged(ops.cut(cylinder(10, 5), [cylinder(4, 5, (0, 6, 0))]))
    assert (fault.code, fault.place[:2]) == ("zero-thickness", pytest.approx((0, 10)))


@pytest.mark.parametrize(
    ("half_width", "code", "severity"), [(1.5, "knife-edge", "warning"), (5, "zero-thickness", "error")]
)
def test_a_keyway_that_starts_at_the_bore_is_only_a_warning(half_width, code, severity):
    (fault,) = judged(ops.cut(cylinder(12, 50), [cylinder(4, 50), box(4, 7, -half_width, half_width, 20, 35)]))
    assert (fault.code, fault.severity) == (code, severity)
    assert "along a line, at (4, 0, 20..35)" in fault.message


def test_arms_that_barely_enter_a_hub():
    (fault,) = united(**frame(19.95))
    assert (fault.code, fault.severity) == ("thin-joint", "warning")
    assert f"`arms[0]` joins `hub` by a neck only {2 * math.sqrt(400 - 19.95**2):.6g}mm wide" in fault.message
    assert "`arms[3]`" in fault.message
    assert math.hypot(*fault.place[:2]) == pytest.approx(19.95)


@pytest.mark.parametrize(
    ("other", "width"),
    [
        (box(19.9, 30, 19.9, 30, 0, 5), math.sqrt(0.02)),
        (box(19.8, 30, 0, 20, 5, 10), 0.2),
        (sphere(5, (10, 10, 9.99)), 2 * math.sqrt(25 - 4.99**2)),
        (cylinder(5, 5, (24.98, 10, 0)), 2 * math.sqrt(25 - 4.98**2)),
    ],
)
def test_other_slivers(other, width):
    (fault,) = united(plate=PLATE, other=other)
    assert f"`other` joins `plate` by a neck only {width:.6g}mm wide" in fault.message


def test_a_sliver_is_harmless_if_another_part_holds_both():
    assert united(hub=cylinder(20, 4), arm=box(19.95, 90, -5, 5, 0, 4), cover=box(-30, 95, -30, 30, 4, 6)) == []


ALONG_X = move(rotate(cylinder(15, 100), "y", 90), x=-50)
BORE_X = move(rotate(cylinder(12, 100), "y", 90), x=-50)


@pytest.mark.parametrize(
    "node",
    [
        ops.cut(ops.union([ALONG_X, cylinder(15, 50)]), [BORE_X, cylinder(12, 50)]),
        ops.cut(ops.union([ALONG_X, cylinder(15, 100, (0, 0, -50))]), [BORE_X, cylinder(12, 100, (0, 0, -50))]),
        ops.cut(PLATE, [sphere(2, (10, 10, 2.5))]),
        ops.cut(PLATE, [cylinder(5, 5, (5.01, 10, 0))]),
        ops.cut(box(0, 5, 0, 5, 0, 5), [cylinder(5, 5, (5, 5, 0))]),
        cone(5, 0, 10),
        ops.extrude(polygon((0, 0), (20, 0), (20, 8), (8, 8), (8, 20), (0, 20)), 4, taper=0.2),
        sphere(5),
        torus(10, 2),
    ],
    ids=["tee", "cross", "cavity", "thin wall", "feather edges", "cone", "taper", "sphere", "torus"],
)
def test_sound_shapes_never_build_their_parts(node):
    assert judge_output("part", body(node), lambda: pytest.fail("the parts were built")) == []


@pytest.mark.parametrize(
    "parts",
    [
        frame(18),
        frame(19.3),
        {"plate": PLATE, "rib": box(9.9, 10.1, 0, 20, 5, 15)},
        {"plate": PLATE, "pin": cylinder(0.2, 10, (10, 10, 5)), "top": move(PLATE, z=15)},
        {"plate": PLATE, "ball": sphere(5, (10, 10, 8))},
        {"one": box(-20, 20, -1, 1, 0, 2), "other": box(-1, 1, -20, 20, 0, 2)},
    ],
    ids=["deep arms", "arms just in", "rib", "pin", "ball", "cross"],
)
def test_sound_joints(parts):
    assert united(**parts) == []


def test_a_moved_copy_is_faulted_where_it_is():
    faulty = body(ops.cut(PLATE, [cylinder(5, 5, (5, 10, 0))]))
    (fault,) = judge_output("part", faulty.moved(((1, 0, 0, 100), (0, 1, 0, 0), (0, 0, 1, 0))), None)
    assert fault.place[:2] == pytest.approx((100, 10))

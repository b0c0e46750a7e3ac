"""`remove`, `push`, `draft`, `min_draft` and overhangs, against closed forms and against parts built directly."""

import math

import cadquery as cq
import pytest

from pacdsl.compiler.instructions.face_edits import DRAFT, PUSH, REMOVE
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.plans import build, errors, run_plan

BLOCK = "box(x=0..40, y=0..20, z=0..10)"
ROUNDED = " |> fillet(edges(along=Z), r=4) |> fillet(faces(side=Z), r=1)"
BOSS = f"({BLOCK} + cylinder(d=8, z=10..16, at=(20, 10)))"
ROOT = " |> fillet(edges(convex=false), r=1)"
HOLE = "at=(10, 10)"
SHAFT = "(cylinder(d=30, z=20) - cylinder(d={}, y=-40..40, at=(0, 10)))"
EYELET = BLOCK + ' |> drill(d={}, at=(10, 10)) |> fillet(edges(kind="circle"), r=1)'
# Two roofs that cross, of which the first reaches so far along X and the second so far along Y.
RIDGE = (
    "(extrude(polygon([(-10, 0), ({0}, 0), ({0} / 2 - 5, {0} / 2 + 5)]), y=-20..20)"
    " & extrude(polygon([(-{1}, 0), ({1}, 0), (0, {1})]), x=-20..20))"
)
PYRAMID = RIDGE.format(10, 10)
FAR = " |> move(x=500000m, y=4000000m)"


def block(x=40, z=10):
    return f"box(x=0..{x}, y=0..20, z=0..{z})"


@pytest.mark.parametrize(
    ("edited", "direct"),
    [
        (f"{BLOCK} |> drill(d=4, {HOLE}, depth=5, tip=118deg) |> remove(holes())", BLOCK),
        (f"{BLOCK} |> drill(d=4, {HOLE}, depth=5) |> remove(holes())", BLOCK),
        (f'{BLOCK} |> drill(screw="M4", head="countersunk", {HOLE}) |> remove(holes())', BLOCK),
        (
            f"{BLOCK} |> drill(d=4, cbore_d=8, cbore_depth=3, {HOLE}) |> remove(holes(d=8))",
            f"{BLOCK} |> drill(d=4, {HOLE})",
        ),
        (f"{BOSS}{ROOT} |> remove(faces(d=8))", BLOCK),
        (f'{BOSS}{ROOT} |> remove(faces(kind="torus"))', BOSS),
        (f'{BLOCK} |> fillet(edges(), r=2) |> remove(faces() - faces(kind="plane"))', BLOCK),
        (f'{BLOCK} |> fillet(edges(), r=2) |> remove(faces(kind="cylinder"))', BLOCK),
        (f"{BLOCK}{ROUNDED} |> push(faces(side=Z), by=3)", block(z=13) + ROUNDED),
        (f"{BLOCK}{ROUNDED} |> push(faces(side=X), by=-12)", block(x=28) + ROUNDED),
        (f"{BLOCK} |> fillet(edges(), r=2) |> push(faces(side=X), by=5)", block(x=45) + " |> fillet(edges(), r=2)"),
        (
            f"{BLOCK} |> fillet(faces(side=Z), r=2) |> push(faces(side=X), by=5)",
            block(x=45) + " |> fillet(faces(side=Z), r=2)",
        ),
        (f"{BOSS}{ROOT} |> push(faces(d=8), by=1)", BOSS.replace("d=8", "d=10") + ROOT),
        (f"{BOSS} |> push(faces(side=Z), by=-6)", BLOCK),
        (f"{SHAFT.format(6)} |> push(holes(), by=-1)", SHAFT.format(8)),
        (f"{SHAFT.format(6)} |> push(holes(), by=1)", SHAFT.format(4)),
        (f"{EYELET.format(4)} |> push(holes(), by=-1)", EYELET.format(6)),
        (f"{BLOCK} |> drill(d=4, {HOLE}, depth=5) |> push(holes(), by=-1)", f"{BLOCK} |> drill(d=6, {HOLE}, depth=5)"),
        (
            "extrude(rect(u=20, v=20), z=10, taper=10deg) |> push(faces(side=Z), by=5)",
            "extrude(rect(u=20, v=20), z=15, taper=10deg)",
        ),
        (f"{PYRAMID} |> push(faces(near=(7, 0, 7)), by=sqrt(2))", RIDGE.format(12, 10)),
        (f"{PYRAMID} |> push(faces(near=(7, 0, 7)), by=-sqrt(2))", RIDGE.format(8, 10)),
        (f"{BLOCK}{FAR} |> push(faces(side=Z), by=3)", block(z=13) + FAR),
        (
            "extrude(rect(u=40, v=20) - circle(d=6), z=10) |> draft(angle=3deg, at=(0, 0, 0))",
            "extrude(rect(u=40, v=20) - circle(d=6), z=10, taper=3deg)",
        ),
        (
            f"box(x=40, y=20, z=10){ROUNDED} |> draft(angle=3deg, at=(0, 0, 0))",
            "extrude(fillet(rect(u=40, v=20), r=4), z=10, taper=3deg) |> fillet(faces(side=Z), r=1)",
        ),
        (
            "box(x=40, y=20, z=10) |> fillet(edges(), r=2) |> draft(angle=3deg, at=(0, 0, 0))",
            "extrude(rect(u=40, v=20), z=10, taper=3deg) |> fillet(edges(), r=2)",
        ),
        (
            "box(x=40, y=20, z=10) |> draft(angle=3deg, pull=-Z, at=(0, 0, 10))",
            "extrude(rect(u=40, v=20), z=-10, taper=3deg) |> move(z=10)",
        ),
        (
            f"{BOSS}{ROOT} |> draft(faces(d=8), angle=atan2(1, 6), at=(0, 0, 16))",
            f"({BLOCK} + cone(d1=10, d2=8, z=6, at=(20, 10, 10))){ROOT}",
        ),
        (
            "(cylinder(d=20, z=-10) + sphere(d=20)) |> draft(angle=atan2(1, 10), pull=-Z, at=(0, 0, 0))",
            "cone(d1=20, d2=18, z=-10) + (sphere(d=20) & box(x=30, y=30, z=20))",
        ),
        (
            f"{BLOCK} |> draft(faces(side=X), angle=45deg, at=(0, 0, 5))",
            "extrude(polygon([(0, 0), (45, 0), (35, 10), (0, 10)]), y=0..20)",
        ),
    ],
)
def test_an_edit_gives_the_part_that_is_built_directly(edited, direct):
    claims = (
        "expect volume(a) ~= volume(b) within 0.001mm3\nexpect area(a) ~= area(b) within 0.001mm2\n"
        "expect distance(centroid(a), centroid(b)) < 0.0001\nexpect count(a, faces()) == count(b, faces())"
    )
    build(f"output a = {edited}\nb = {direct}\n{claims}")


@pytest.mark.parametrize("sketch", ["ellipse(u=40, v=20)", 'text("o", height=30)'])
def test_a_curved_wall_is_drafted(sketch):
    """Each section is an offset, so by Steiner's formula its area falls with the perimeter."""
    turning = "pi * inset**2" if "ellipse" in sketch else "0mm2"
    build(
        f"s = {sketch}\ninset = 4mm * tan(3deg)\noutput a = draft(extrude(s, z=4), angle=3deg, at=(0, 0, 0))\n"
        f"expect area(find(a, faces(side=Z))) ~= area(s) - length(s) * inset + {turning} within 0.01mm2"
    )


def test_a_fillet_follows_where_it_is_no_longer_straight():
    part = "(cylinder(d=40, z=10) & box(x=-30..10, y=50, z=10))"
    tilt, blend = (
        " |> draft(faces(side=X), angle=9deg, at=(0, 0, 0))",
        " |> fillet(edges(side=X, z=0..10, y=5..20), r=3)",
    )
    direct = f"{part}{tilt} |> fillet(edges(near=(9, 18, 5)), r=3)"
    build(f"output a = {part}{blend}{tilt}\nexpect volume(a) ~= volume({direct}) within 0.01mm3")


def test_a_fillet_of_another_radius_is_caught(monkeypatch):
    wrong = cq.Workplane().box(40, 20, 13, centered=False).faces(">Z").fillet(1.05).val()
    monkeypatch.setitem(STRATEGIES, PUSH, {None: Strategy(lambda solid, **args: wrong)})
    report = run_plan(f"output a = {BLOCK} |> fillet(faces(side=Z), r=1) |> push(faces(side=Z), by=3)")
    assert [error["code"] for error in errors(report)] == ["edit-failed"]


def test_a_filleted_tub_is_drafted_inside_and_out():
    tub = "box(x=60, y=40, z=20) |> fillet(edges(along=Z), r=5) |> fillet(faces(side=-Z), r=4)"
    build(
        f"output a = {tub} |> shell(wall=2, open=faces(side=Z)) |> draft(angle=1deg, at=(0, 0, 20))\n"
        'expect count(a, faces(kind="cone")) == 8 and count(a, faces()) == 35\n'
        "expect area(find(a, faces(side=Z))) ~= 60 * 40 - 56 * 36 - (4 - pi) * 16"
    )


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (f"{BLOCK} |> remove(faces(side=Z))", "can't close the gap"),
        (f"{BLOCK}{ROUNDED} |> remove(faces(d=8))", "can't close the gap"),
        (
            "extrude(rect(u=57.2, v=45), z=17.8, taper=-2deg) |> shell(wall=2.5, open=faces(side=-Z))"
            " |> push(faces(side=-Z), by=0.5)",
            "`push` of 0.5",
        ),
        (f"{BLOCK} |> push(faces(side=Z), by=-12)", "`push` of -12"),
        (f"{BLOCK} |> drill(d=4, {HOLE}) |> push(holes(), by=2)", "closes up"),
        (f"{BLOCK} |> drill(d=1, {HOLE}, depth=5) |> push(faces(z=5), by=-7)", "`push` of -7"),
        (f"{BLOCK}{ROUNDED} |> push(faces(side=X), by=-35)", "no room for the fillet of 4"),
        (f"{BLOCK}{ROUNDED} |> push(faces(d=8), by=1)", "joins smoothly"),
        (f"({BLOCK} - box(x=5..35, y=5..21, z=3..7)) |> push(faces(z=3), by=5)", "`push` of 5"),
        (f"({BLOCK} - box(x=30..33, y=5..9, z=3..7)) |> push(faces(side=X), by=-12)", "`push` of -12"),
        ("box(x=40, y=2, z=30) |> draft(angle=5deg, at=(0, 0, 0))", "`draft` of 5deg"),
        (f"{BLOCK} |> draft(faces(side=Z), angle=5deg, at=(0, 0, 0))", "square to `pull`"),
    ],
)
def test_an_impossible_edit_is_an_error_with_a_place(plan, words):
    (error,) = errors(run_plan(f"output a = {plan}"))
    assert error["code"] == "edit-failed"
    assert words in error["message"]
    assert " at (" in error["message"] or " near (" in error["message"]


@pytest.mark.parametrize(
    ("op", "step", "spoil"),
    [
        (PUSH, "push(faces(side=Z), by=2.125)", lambda args: {"by": args["by"] * 1.01}),
        (PUSH, "push(faces(side=Z), by=2.25)", lambda args: {"by": args["by"] * 0.99}),
        (PUSH, "push(faces(side=Z), by=2.375)", lambda args: {"faces": (*args["faces"], (40, 10, 5))}),
        (PUSH, "push(faces(side=X) + faces(side=-X), by=0.125)", lambda args: {"faces": args["faces"][:1]}),
        (DRAFT, "draft(angle=2.125deg, at=(0, 0, 0))", lambda args: {"angle": args["angle"] * 1.05}),
        (DRAFT, "draft(angle=2.25deg, at=(0, 0, 0))", lambda args: {"faces": args["faces"][1:]}),
        (REMOVE, "remove(holes())", lambda args: {"faces": args["faces"][:1]}),
        (REMOVE, "remove(holes(x=0..20))", lambda args: {"faces": (*args["faces"], (32, 10, 5))}),
    ],
)
def test_a_kernel_that_does_too_much_or_too_little_is_caught(monkeypatch, op, step, spoil):
    right = STRATEGIES[op][None].function
    monkeypatch.setitem(STRATEGIES, op, {None: Strategy(lambda solid, **args: right(solid, **args | spoil(args)))})
    report = run_plan(f"output a = {BLOCK} |> drill(d=4, at=[(10, 10), (30, 10)]) |> {step}")
    assert [error["code"] for error in errors(report)] == ["edit-failed"]


@pytest.mark.parametrize(
    ("solid", "degrees"),
    [
        (BLOCK, 0),
        ("sphere(d=10)", 0),
        ("extrude(rect(u=20, v=20) - circle(d=5), z=10, taper=2deg) |> fillet(faces(side=Z), r=1)", 2),
        ("extrude(circle(d=20), z=10, taper=3deg) + extrude(circle(d=20), z=-10, taper=5deg)", 3),
        ("extrude(circle(d=20), z=10, taper=5deg) |> rotate(2deg, axis=(1, 2, 0))", 3),
        (f"{BLOCK} - cylinder(d=2, x=-1..41, at=(10, 5))", -90),
        (f"{BLOCK} - extrude(rect(u=5, v=5), z=2..10, taper=0.5deg, at=(10, 10))", -90),
        (f"{BLOCK} |> shell(wall=2)", -90),
    ],
)
def test_min_draft(solid, degrees):
    assert build(f"output a = min_draft({solid}) / 1rad")["value"] == pytest.approx(math.radians(degrees), abs=1e-5)


@pytest.mark.parametrize(
    ("solid", "tilt", "count"),
    [
        (f"{BLOCK} |> chamfer(faces(side=-Z), size=2)", 45, 1),
        (f"{BLOCK} |> chamfer(faces(side=-Z), size=2)", 46, 5),
        (f"{BLOCK} - cylinder(d=4, x=-1..41, at=(10, 5))", 1, 2),
        ("sphere(d=10) |> rotate(40deg, axis=(1, 2, 0))", 1, 1),
        ("sphere(d=10) & box(x=20, y=20, z=-2.5..9)", 59, 1),
        ("sphere(d=10) & box(x=20, y=20, z=-2.5..9)", 61, 2),
    ],
)
def test_overhangs(solid, tilt, count):
    assert build(f"output a = count({solid}, faces(facing=-Z, tilt={tilt}deg))")["value"] == count


@pytest.mark.parametrize("claim", ["min_draft(a) >= 0deg", "count(a, faces(facing=-Z, tilt=45deg) - faces(z=0)) == 0"])
def test_a_failed_claim_says_where(claim):
    (error,) = errors(run_plan(f"output a = {BLOCK} - box(x=35..41, y=-1..21, z=3..7)\nexpect {claim}"))
    assert ", 7)" in error["message"]

import re
from math import pi, sqrt

import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.selectors import Select
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.offset.shell import shell
from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests import graphs
from tests.plans import build, errors, run_plan
from tests.runtimes.closed_forms import SLIVER, ring_sliver, rounded_box

TOP, BOTTOM = "open=faces(side=Z)", "open=faces(side=-Z)"
BOX = "box(x=40, y=30, z=20)"
PLATE = "box(x=40, y=40, z=10)"
ELL = "extrude(polygon([(0, 0), (40, 0), (40, 10), (10, 10), (10, 30), (0, 30)]), z=20)"
TRAY = 16000 - 36 * 36 * 8

BUILDS = {
    "sealed": (f"shell({BOX}, wall=2)", 24000 - 36 * 26 * 16),
    "both ends": (f"shell({BOX}, wall=2, {TOP} + faces(side=-Z))", 24000 - 36 * 26 * 20),
    "top and side": (f"shell({BOX}, wall=2, {TOP} + faces(side=X))", 24000 - 38 * 26 * 18),
    "round at an inside corner": (f"shell({ELL}, wall=2, {TOP})", 12000 - 18 * (336 + 4 * SLIVER)),
    "small fillets": (
        f"fillet({ELL}, edges(along=Z), r=1) |> shell(wall=2, {TOP})",
        12000 - 80 * SLIVER - 18 * (336 + 9 * SLIVER),
    ),
    "small chamfers": (f"chamfer({BOX}, edges(along=Z), size=1) |> shell(wall=2, {TOP})", 23960 - 36 * 26 * 18),
    "sealed with small fillets": (
        f"fillet({BOX}, edges(), r=1) |> shell(wall=2)",
        rounded_box(40, 30, 20, 1) - 36 * 26 * 16,
    ),
    "opening tangent to large fillets": (
        f"fillet({BOX}, edges(), r=5) |> shell(wall=2, {TOP})",
        rounded_box(40, 30, 20, 5) - rounded_box(36, 26, 16, 3) - 30 * 20 * 2,
    ),
    "hollow boss": (
        f"shell({PLATE} + cylinder(r=8, z=20), wall=2, {BOTTOM})",
        TRAY + 280 * pi - ring_sliver(6, 2, 1),
    ),
    "solid pin": (f"shell({PLATE} + cylinder(r=1.5, z=20), wall=2, {BOTTOM})", TRAY + 22.5 * pi),
    "solid rib": (f"shell({PLATE} + box(x=20, y=2, z=20), wall=2, {BOTTOM})", TRAY + 400),
    "hole": (f"drill({PLATE}, r=3) |> shell(wall=2, {TOP})", TRAY - 90 * pi + 200 * pi),
    "pocket": (
        f"fillet({PLATE} - box(x=10, y=10, z=6..10), edges(along=Z, convex=true), r=1) |> shell(wall=2, {BOTTOM})",
        TRAY - 400 - 40 * SLIVER + rounded_box(14, 14, 8, 2) / 2,
    ),
    "cup": (
        f"fillet(cylinder(r=15, z=30), edges(), r=1) |> shell(wall=2, {TOP})",
        6750 * pi - 2 * ring_sliver(15, 1, -1) - 169 * 28 * pi,
    ),
    "cone": (f"shell(cone(r1=10, r2=0, z=20), wall=1, {BOTTOM})", 2 * pi / 3 * (1000 - (10 - sqrt(1.25)) ** 3)),
    "tip that vanishes": (
        f"shell(cone(r1=10, r2=0.5, z=19), wall=2, {BOTTOM})",
        2 * pi / 3 * (1000 - 0.125 - (10 - sqrt(5)) ** 3),
    ),
    "torus": ("shell(torus(ring_r=10, tube_r=4), wall=1)", 140 * pi**2),
    "turned and mirrored": (
        f"fillet({BOX}, edges(along=Z), r=2) |> rotate(17deg) |> mirror(x=1) |> shell(wall=2, {TOP})",
        24000 - 320 * SLIVER - 36 * 26 * 18,
    ),
    "outward": (f"shell({BOX}, wall=2, outward=true)", rounded_box(44, 34, 24, 2) - 24000),
    "outward and open": (f"shell({BOX}, wall=2, {TOP}, outward=true)", rounded_box(44, 34, 44, 2) / 2 - 24000),
    "outward dome": (
        f"shell(sphere(r=10) & box(x=30, y=30, z=20), wall=2, {BOTTOM}, outward=true)",
        2 / 3 * pi * (12**3 - 10**3),
    ),
    "outward and leaning": (
        f"shell(cone(r1=20, r2=10, z=10), wall=sqrt(2) * 1mm, {TOP} + faces(side=-Z), outward=true)",
        pi / 3 * (22**3 - 12**3 - 20**3 + 10**3),
    ),
    "grown": (f"offset({BOX}, by=2)", rounded_box(44, 34, 24, 2)),
    "grown sharp": (f'offset({ELL}, by=2, corners="sharp")', 24 * 14 * 64),
    "shrunk past its fillets": (f"fillet({BOX}, edges(), r=1) |> offset(by=-2)", 36 * 26 * 16),
    "a hole closes": (f'drill({PLATE}, r=1) |> offset(by=2, corners="sharp")', 44 * 44 * 14),
    "a groove closes": (f'offset({PLATE} - box(x=2, y=40, z=5..10), by=2, corners="sharp")', 44 * 44 * 14),
    "a void shrinks": (f'shell({BOX}, wall=5) |> offset(by=1, corners="sharp")', 42 * 32 * 22 - 28 * 18 * 8),
    "pieces join": (f'offset({BOX} + move({BOX}, x=42), by=2, corners="sharp")', 86 * 34 * 24),
}

REFUSALS = {
    "at the limit": (f"shell(box(x=10, y=10, z=10), wall=SIZE, {TOP})", "5mm", "under 5mm"),
    "sealed": (f"shell({PLATE}, wall=SIZE)", "6mm", "under 5mm"),
    "shallow": (f"shell(box(x=40, y=30, z=3), wall=SIZE, {TOP})", "4mm", "under 3mm"),
    "rod": (f"shell(cylinder(r=3, z=20), wall=SIZE, {TOP})", "4mm", "under 3mm"),
    "offset": (f"offset({PLATE}, by=SIZE)", "-6mm", "above -5mm"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_builds(name):
    text, volume = BUILDS[name]
    assert build(f"output part = {text}")["volume"] == pytest.approx(volume, rel=1e-5)


@pytest.mark.parametrize("name", REFUSALS)
def test_refuses_with_a_size_that_builds(name):
    text, size, limit = REFUSALS[name]
    (error,) = errors(run_plan("output part = " + text.replace("SIZE", size)))
    assert error["code"] == "doesnt-fit"
    works = re.search(rf"{limit}, and (\S+) does build", error["message"])[1]
    assert run_plan("output part = " + text.replace("SIZE", works))["ok"]


def test_opening_every_face_is_an_error():
    (error,) = errors(run_plan(f"output part = shell({BOX}, wall=1, open=faces())"))
    assert "no wall would be left" in error["message"]


@pytest.mark.parametrize(
    "body",
    [
        "loft([place(rect(u=40, v=30), z=0), place(circle(d=20), z=30)])",
        "revolve(polygon([(0, 0), (20, 0), spline_to((10, 80), through=[(30, 25), (15, 60)]), (0, 80)]))",
    ],
)
def test_a_freeform_wall_is_even(body):
    report = run_plan(f"""
        body = {body}
        output part = shell(body, wall=1.5, {TOP})
        expect size(part) ~= size(body)
        expect min_wall(part) ~= 1.5""")
    assert report["ok"], errors(report)


def test_a_tee_of_equal_pipes_has_an_even_wall():
    report = run_plan("""
        tee = cylinder(r=10, x=-30..30) + cylinder(r=10, z=30)
        output part = shell(tee, wall=1.5, open=faces(kind="plane"))
        expect count(part, edges(kind="circle", d=17)) == 3
        expect min_wall(part) ~= 1.5""")
    assert report["ok"], errors(report)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda solid, faces, wall: solid,
        lambda solid, faces, wall: shell(solid, faces, 0.99 * wall),
        lambda solid, faces, wall: shell(solid, faces, 1.01 * wall),
        lambda solid, faces, wall: shell(solid, (), wall),
        lambda solid, faces, wall: shell(solid, (*faces, (0.0, 9.0, 9.0)), wall),
    ],
)
def test_a_valid_but_wrong_shell_is_caught(monkeypatch, wrong):
    monkeypatch.setitem(STRATEGIES, ops.SHELL, {None: Strategy(wrong)})
    with pytest.raises(Fault):
        graphs.built(ops.shell(graphs.box(0, 40, 0, 30, 0, 20), Select("faces", side=(0.0, 0.0, 1.0)), [], 2.0))

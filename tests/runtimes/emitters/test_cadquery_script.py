"""What the CadQuery script says, and that it is right where plain CadQuery isn't."""

from math import pi

import pytest
from pytest import approx

from pacdsl.compiler.instructions import FILLET
from pacdsl.runtimes.emitters import cadquery_forms, cadquery_steps
from tests.plans import run_plan
from tests.scripts import SCRIPT, assert_script_agrees

CUBE = "box(x=0..10, y=0..10, z=0..10)"
ROUNDED = f"block = {CUBE}\noutput part = block |> fillet(edges(along=Z), r=2) |> move(x=5)\n"


@pytest.fixture
def compiled(tmp_path):
    def compile_and_run(text):
        report = run_plan(text, products=SCRIPT)
        assert report["ok"], report["diagnostics"]
        assert_script_agrees(report, tmp_path)
        script, scope = report["products"]["script"], {"__name__": "part"}
        exec(script, scope)
        return script, scope

    return compile_and_run


def test_an_ordinary_part_is_short_and_has_the_plans_names_and_comments(compiled):
    script, scope = compiled(
        """# A bushing.
plan "Bushing"
# It seats on this.
flange = cylinder(d=30, z=0.1 + 0.2)
sleeve = cylinder(d=20, z=0..30)  # A press fit.
unused = sphere(d=1)
output part = (flange + sleeve) |> drill(d=10) |> drill(d=2, at=[(12, 0), (-12, 0), (0, 12)])
"""
    )
    assert "    # It seats on this.\n    flange = cf.cylinder(d=30, h=0.3)\n" in script
    assert "    # A press fit.\n    sleeve = cf.cylinder(d=20, h=30)\n" in script
    assert "# A bushing." in script and "for x, y in [(12, 0), (-12, 0), (0, 12)]" in script
    assert len(script.splitlines()) < 45 and "STORED" not in script and "unused" not in script
    assert scope["part"] is scope["result"] and scope["part"].Volume() == approx(pi * (75 * 30 + 122 * 0.3))


@pytest.mark.parametrize(
    "shape, call",
    [
        (CUBE + " |> rotate(90deg, axis=Y) |> rotate(30deg)", "cf.box(10, 10, 10).moved("),
        ("sphere(d=8) |> move(x=1)", "cf.sphere(d=8).moved(x=1)"),
        ("cone(d1=8, d2=2, z=1..5)", "cf.cone(8, 2, 4).moved(z=1)"),
        ("torus(ring_d=20, tube_d=4)", "cf.torus(20, 4)"),
        (CUBE + " |> fillet(edges(along=Z), r=2)", '.edges("|Z"), 2)'),
        (CUBE + " |> chamfer(edges(near=(5, 0, 10)), size=1)", "cf.chamfer("),
        (CUBE + " |> shell(wall=1, open=faces(facing=Z))", '.faces(">Z"), -1)'),
        (CUBE + " |> mirror(x=20) |> scale(2)", '.mirror("YZ")'),
        (f"split({CUBE}, by=plane(z=3))", ".split(cf.plane().moved("),
        (f"section({CUBE}, z=5)", ".intersect(cf.plane())"),
        (f"[[move({CUBE}, x=20 * i + 1, y=20 * j) for i in range(3)] for j in range(2)]", "for x in [6, 26, 46]"),
        ("polygon([(0, 0), (0, 5), (5, 0)])", "cf.polygon("),
        (CUBE + " |> drill(d=[1, 2, 3], at=[(2, 2), (5, 5), (8, 8)])", "cf.cylinder(d=d, h=12).moved(x=x, y=y, z=-1)"),
        ('text("S", height=8)', "def part_outline():"),
        ("slot(from=(0, 0), to=(8, 0), d=3)", "slot(8, 3).moved(x=4)"),
        ("rect(u=9, v=9) |> fillet(r=2, near=[(4, 4)])", ".fillet2D(2, nearest("),
        ("rect(u=9, v=9) |> chamfer(size=2)", ".chamfer2D(2, "),
        ("hull([circle(d=9), circle(d=4, at=(9, 0))])", "arc("),
        ("cylinder(d=4, x=2..9)", "cf.cylinder(d=4, h=7).moved(x=2, ry=90)"),
        (f"around({CUBE} |> move(x=20), 4)", "for rz in [0, 90, 180, -90]"),
        ("box(x=40, y=20, z=2) |> flange(edges(side=X, z=2), length=15, r=2)", ".fuse(cf.extrude("),
        ("extrude(circle(d=8), on=plane(z=0), until=sphere(d=20, at=(0, 0, 20)))", ".cut(cf.sphere(d=20)"),
        ("rect(u=9, v=9) - circle(d=2)", "cf.circle(1)"),
        ("extrude(offset(rect(u=9, v=9), by=1), z=2)", "cf.offset2D("),
        ("extrude(rect(u=9, v=9), z=2, taper=5deg)", "taper=5"),
        ("sweep(rect(u=1, v=2), path([(0, 0, 0), (9, 0, 0), (9, 9, 0)]))", "cf.sweep("),
        ("loft([place(circle(d=9), on=plane(z=0)), place(circle(d=4), on=plane(z=5))])", "cf.loft("),
    ],
)
def test_a_step_is_written_as_a_cadquery_user_would(compiled, shape, call):
    script, _ = compiled(f"output part = {shape}\n")
    assert call in script and "STORED" not in script


@pytest.mark.parametrize(
    "forms, reason",
    [
        (None, "CadQuery has no plain form of `fillet`"),
        (['cf.fillet({0}, {0}.edges("|Z"), 1.999)'], "doesn't give the same shape for this `fillet`"),
        (['cf.fillet({0}, {0}.edges("|Z"), 20)', "{0}"], "doesn't give the same shape for this `fillet`"),
        # It has the same measures, centroid and bounds.
        pytest.param(['cf.fillet({0}, {0}.edges("|X"), 2)'], "for this `fillet`", id="turned"),
    ],
)
def test_a_step_that_plain_cadquery_lacks_or_gets_wrong_is_stored(compiled, monkeypatch, forms, reason):
    monkeypatch.delitem(cadquery_forms.FORMS, FILLET)
    if forms:
        monkeypatch.setitem(cadquery_forms.FORMS, FILLET, lambda task: forms)
    script, scope = compiled(ROUNDED)
    assert reason in script and ".moved(x=5)" in script and "cf.fillet" not in script
    assert scope["part"].Volume() == approx(10 * (100 - 4 * (4 - pi)))


def test_a_long_chain_takes_a_line_for_each_call(compiled):
    cuts = "".join(f"  - sphere(d=1, at=({x}, 0, 0))\n" for x in range(1, 9, 2))
    script, _ = compiled(f"output part = {CUBE}\n{cuts}  |> drill(d=0.5, at=grid(5, 5, dx=1.125, dy=1.125, at=(5, 5)))")
    assert "    part = (\n" in script and "\n        .cut(cf.sphere(d=1).moved(x=3))\n" in script
    assert max(map(len, script.splitlines())) <= 120


def test_the_whole_script_is_compared_too(compiled, monkeypatch):
    monkeypatch.setattr(cadquery_steps, "placement_of", lambda matrix: {"x": "1"})
    assert "same shape for this output" in compiled(f"output part = {CUBE}\n")[0]


def test_what_is_left_when_time_runs_out_is_stored(compiled, monkeypatch):
    monkeypatch.setattr(cadquery_steps, "_ALL_TRIALS_SECONDS", 0)
    assert "takes too long" in compiled(ROUNDED)[0]


def test_a_far_site_is_right_to_a_micron(compiled):
    script, scope = compiled(
        f"site = {CUBE} |> rotate(30deg) |> move(x=530000m, y=9988000m)\n"
        f"output near = {CUBE} |> move(x=530000m, y=9988000m)\n"
        "output part = site |> fillet(edges(along=Z), r=2)\n"
    )
    assert "too far from the origin" in script and "near = cf.box(10, 10, 10)" in script
    home = scope["part"].moved(x=-53e7, y=-9988e6)
    assert home.Volume() == approx(10 * (100 - 4 * (4 - pi))) and home.isValid()
    assert home.Center().toTuple() == approx((5 * (3**0.5 - 1) / 2, 5 * (3**0.5 + 1) / 2, 5), abs=1e-3)


def test_names_that_the_script_uses_stay_the_plans(compiled):
    names = ["cf", "sys", "x", "stored", "outputs", "result", "path", "lambda"]
    _, scope = compiled("".join(f"output {name} = box(x=1, y=1, z={at + 1})\n" for at, name in enumerate(names)))
    assert [scope[name].Volume() for name in ("cf", "sys", "x", "stored", "lambda")] == approx([1, 2, 3, 4, 8])
    assert scope["result"].Volume() == approx(36)


def test_an_output_may_be_called_globals(compiled):
    _, scope = compiled("output globals = box(x=1, y=1, z=2)\noutput sys = box(x=1, y=1, z=3)")
    assert [scope[name].Volume() for name in ("globals", "sys")] == approx([2, 3])

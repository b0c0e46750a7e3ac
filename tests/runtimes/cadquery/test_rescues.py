"""Each rescue is made to fire, by breaking the strategies before it, and must give the right shape."""

from math import pi, radians, tan

import pytest
from scipy.special import ellipe

from pacdsl.runtimes.cadquery.registry import STRATEGIES, Strategy
from tests.plans import errors, run_plan
from tests.rhino_files import File, block

BLOCK = "box(x=20, y=20, z=10)"
POST = "cylinder(d=6, z=5..15)"
BALL = "sphere(r=3, at=(0, 0, 10))"
CORNER = 1 - pi / 4
INSET = 10 * tan(radians(10))
DRUM = "extrude(outline(circle(d=20)), by=(0, 0, 10))"
BICYLINDER = "cylinder(r=10, x=-20..20) & cylinder(r=10, y=-20..20)"
LEANING_DUCT = "loft([place(circle(r=10), z=0), place(circle(r=10, at=(30, 0)), z=40)])"
OVAL_CORE = "offset(extrude(ellipse(u=20, v=16), z=-2..12), by=-2)"
# The area of a wall of 2 within an ellipse of half axes 10 and 8, by Steiner's formula.
OVAL_WALL = 2 * 40 * ellipe(0.36) - 4 * pi
OVAL_AREA = 80 * pi - OVAL_WALL
ELBOW = "path([(0, 0, 0), (20, 0, 0), (20, 20, 0)])"

# For each operation, or each of its rescues that needs its own: a measurement, and its closed form.
CASES = {
    "union": (f"volume({BLOCK} + {POST})", 4000 + 45 * pi),
    "union glued": (f"volume({BLOCK} + box(x=20, y=20, z=10..15))", 6000),
    "cut": (f"volume({BLOCK} - {POST})", 4000 - 45 * pi),
    "intersect": (f"volume({BLOCK} & {POST})", 45 * pi),
    "union poles_moved": (f"volume({BLOCK} + {BALL})", 4000 + 18 * pi),
    "cut poles_moved": (f"volume({BLOCK} - {BALL} - box(x=0..5, y=0..5, z=5..15))", 4000 - 125 - 13.5 * pi),
    "intersect poles_moved": (f"volume({BLOCK} & {BALL})", 18 * pi),
    "union refitted": (f"volume({OVAL_CORE} + box(x=4, y=4, z=-3..0, at=(0, 1)))", 10 * OVAL_AREA + 48),
    "cut refitted": (f"volume({OVAL_CORE} - box(x=50, y=50, z=6..20))", 6 * OVAL_AREA),
    "intersect refitted": (f"volume({OVAL_CORE} & box(x=50, y=50, z=6..20))", 4 * OVAL_AREA),
    "scale": ("volume(scale(cylinder(r=5, z=4), x=2, y=1, z=1.5))", 300 * pi),
    "fillet": (f"volume(fillet({BLOCK}, edges(side=Z), r=2))", 4000 - 320 * CORNER + 32 * (5 / 3 - pi / 2)),
    "chamfer": (f"volume(chamfer({BLOCK}, edges(side=Z), size=2))", 4000 - 160 + 32 / 3),
    "shell": (f"volume(shell({BLOCK}, wall=2, open=faces(side=Z)))", 4000 - 16 * 16 * 8),
    # Across its axis the duct is that same ellipse.
    "shell by_fitting": (f'volume(shell({LEANING_DUCT}, wall=2, open=faces(kind="plane")))', 50 * OVAL_WALL),
    "shell by_profile": ("volume(shell(cylinder(r=10, z=20), wall=2, open=faces(side=Z)))", pi * (2000 - 64 * 18)),
    "offset by_profile": ("volume(offset(cylinder(r=10, z=20), by=-2))", pi * 64 * 16),
    "offset by_fitting": (f"volume(offset({BICYLINDER}, by=-2))", 16 / 3 * 8**3),
    "offset": (f"volume(offset({BLOCK}, by=-2))", 16 * 16 * 6),
    "offset extended": ("area(offset(extrude(outline(rect(u=20, v=20)), by=(0, 0, 10)), by=-2))", 640),
    "draft": (f"volume(draft({BLOCK}, angle=10deg, at=(0, 0, 0)))", 10 * (400 - 40 * INSET + 4 * INSET**2 / 3)),
    "push": (f"volume(push({BLOCK}, faces(side=Z), by=2))", 4800),
    "thicken": (f"volume(thicken({DRUM}, by=2))", 440 * pi),
    "extrude": ("volume(extrude(rect(u=20, v=20), z=10, taper=10deg))", 10 * (400 - 40 * INSET + 4 * INSET**2 / 3)),
    "sweep": (f"volume(sweep(circle(d=4), {ELBOW}))", 160 * pi),
    "split": (f"volume(split({BLOCK}, by=plane(z=4))[0])", 1600),
    "panels": ("area(panels(place(circle(r=5), z=0), 2, 2)[0])", 25 * pi / 4),
    "section": ("area(section(sphere(r=5), z=3))", 16 * pi),
    "intersection": (f"length(intersect({DRUM}, place(circle(d=30), z=4)))", 20 * pi),
    "surface": ("area(surface(outline(circle(r=5))))", 25 * pi),
    "ref": ('volume(ref("site.3dm", name="slab"))', 24),
}
RESCUES = [(op, name) for op, strategies in STRATEGIES.items() for name in strategies if name]


def broken(*shapes, **arguments):
    raise RuntimeError("broken for the test")


@pytest.mark.parametrize(("op", "name"), RESCUES, ids=lambda value: str(value))
def test_a_rescue_mends_what_the_usual_strategy_fails_at(op, name, monkeypatch, tmp_path):
    File().add(block(0, 2, 0, 3, 0, 4), "slab").save(tmp_path / "site.3dm")
    measurement, expected = CASES.get(f"{op} {name}") or CASES[op.name]
    rescue = STRATEGIES[op][name]
    monkeypatch.setitem(STRATEGIES, op, {None: Strategy(broken), name: rescue})
    report = run_plan(f"output found = {measurement}", directory=str(tmp_path), optimise=False)
    assert not errors(report)
    # A rescue may move a surface by 0.001 mm.
    assert report["outputs"][0]["value"] == pytest.approx(expected, rel=3e-4)
    assert [step.get("rescues") for step in report["trace"]] == [[rescue.done]]

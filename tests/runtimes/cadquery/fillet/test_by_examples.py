"""Blending one of each kind of pocket or boss gives what blending them all at once gives."""

import math

import pytest

from pacdsl.runtimes.cadquery.fillet import by_examples
from pacdsl.runtimes.occt.validity import is_valid
from tests.plans import build, codes, errors, run_plan

POCKETS = "box(x=12, y=8, z=3..20, at=grid(4, 2, dx=16, dy=12))"
TRAY = f"(box(x=76, y=36, z=10) - {POCKETS})"
ROUNDED = "extrude(rect(u=8, v=10, round=2, at=(0, 15)), x=16..25)"
VARIED = "[box(x=8 + i / 4, y=8, z=3..20, at=(i * 16, 0)) for i in range(8)]"
HOLES = "cylinder(d=3, z=-1..11, at=grid(4, 2, dx=16, dy=12))"
DOME = "(sphere(d=60) & box(x=70, y=70, z=40))"
# Each with the most faces that its samples may have in all.
PARTS = {
    "pockets": (f"{TRAY} |> fillet(edges(convex=false), r=2)", 11),
    "every edge": (f"{TRAY} |> chamfer(edges(), size=0.5)", 11),
    "only the outside": (f"{TRAY} |> fillet(edges(z=0), r=1)", 6),
    "only some of the pockets": (f"{TRAY} |> fillet(edges(convex=false, x=-40..0), r=2)", 11),
    "pockets with holes": (f"({TRAY} - {HOLES}) |> fillet(edges(z=3), r=1)", 12),
    "bosses on a disc": (f"(cylinder(d=90, z=3) + {POCKETS}) |> fillet(edges(z=3), r=1)", 8),
    "pockets round a drum": (f"(cylinder(d=40, z=30) - around({ROUNDED}, 8)) |> fillet(edges(convex=false), r=1)", 12),
    "pins on a dome": (
        f"({DOME} + around(cylinder(d=5, from=(15, 0, 15), to=(25, 0, 25)), 8)) |> fillet(edges(convex=false), r=1)",
        4,
    ),
    "a mirrored tray": (f"mirror({TRAY}, z=0) |> fillet(edges(convex=false), r=2)", 11),
    "no two alike": (f"(box(x=-10..130, y=20, z=10) - {VARIED}) |> fillet(edges(convex=false), r=2)", 64),
}


def watch(monkeypatch):
    """Gathers each set of samples with its result."""
    seen, assembled = [], by_examples.Examples.assembled

    def watched(examples, results):
        seen.append((examples.samples, assembled(examples, results)))
        return seen[-1][1]

    monkeypatch.setattr(by_examples.Examples, "assembled", watched)
    monkeypatch.setattr(by_examples, "_FACES_AT_ONCE", 1)
    return seen


@pytest.mark.parametrize("name", PARTS)
def test_it_agrees_with_blending_all_at_once(name, monkeypatch):
    part, most = PARTS[name]
    seen = watch(monkeypatch)
    quick = build(plan := f"output part = {part}")
    ((samples, result),) = seen
    assert sum(body.counts.faces for body, _ in samples) <= most
    assert is_valid(result.shape.wrapped)
    monkeypatch.setattr(by_examples, "_FEWEST", 10_000)
    general = build(plan)
    assert quick["volume"] == pytest.approx(general["volume"], rel=1e-7)
    assert quick["area"] == pytest.approx(general["area"], rel=1e-6)
    assert quick["centroid"] == pytest.approx(general["centroid"], abs=1e-5)


def test_filleted_pockets_hold_what_a_formula_says():
    # Above its centre, a rounded box of 12 by 8 is a prism. Below, it is a slab, half cylinders and a half ball.
    pocket = (12 * 8 - (4 - math.pi) * 4) * 5 + 8 * 4 * 2 + math.pi * 2 * (8 + 4) + 2 / 3 * math.pi * 8
    assert build(f"output part = {PARTS['pockets'][0]}")["volume"] == pytest.approx(76 * 36 * 10 - 8 * pocket, rel=1e-9)


def test_blends_that_run_into_their_neighbours_are_refused_as_ever():
    ribs = "box(x=6, y=20, z=10, at=grid(6, 1, dx=9, dy=1))"
    report = run_plan(f"output part = (box(x=90, y=40, z=3) + {ribs}) |> fillet(edges(convex=false, along=Y), r=2)")
    assert codes(report) == ["doesnt-fit"]
    assert "which two fillets share" in errors(report)[0]["message"]


def test_a_blend_that_breaks_into_a_bore_beneath_one_copy_is_refused():
    bosses = "cylinder(d=10, z=0..20, at=grid(8, 1, dx=20, dy=1))"
    bore = "cylinder(d=9, z=-1..19.5, at=(70, 0))"
    report = run_plan(f"output part = (box(x=180, y=30, z=3) + {bosses} - {bore}) |> fillet(edges(z=20), r=3)")
    assert codes(report) == ["doesnt-fit"]

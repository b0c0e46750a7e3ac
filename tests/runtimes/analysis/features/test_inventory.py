import math

import cadquery as cq
import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert

from pacdsl.agents import evidence
from pacdsl.agents.actor import product
from pacdsl.runtimes.analysis.features.holes import Seat
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.analysis.features.listing import listing
from pacdsl.runtimes.cadquery.body import OcctBody
from tests.plans import run_plan
from tests.runtimes.analysis.features.solids import built, inventory_of

BLOCK = "box(x=60, y=40, z=20)"
MILLED = f"""{BLOCK} - fillet(box(x=-25..5, y=20, z=14..30), edges(along=Z), r=3) - box(x=20..26, y=50, z=17..30)
  |> drill(d=5, at=(12, 0), cbore_d=9, cbore_depth=3)
  |> chamfer(edges(along=Z, side=-X), size=2)"""


def test_a_counterbore_is_a_part_of_its_hole_and_has_a_depth():
    (hole,) = inventory_of(f"drill({BLOCK}, d=5, cbore_d=9, cbore_depth=3, toward=Z)").holes
    assert (hole.size.d, hole.size.depth, hole.size.seats) == (5, None, (Seat(9, 3),))
    assert (hole.mouth, hole.axis, hole.length) == ((0, 0, 0), (0, 0, -1), 20)
    assert [face.origin[2] for face in hole.opens_on] == pytest.approx([0, 20])


def test_a_tapped_hole_has_its_thread_its_point_and_its_countersink():
    plan = f'drill({BLOCK}, thread="M6", depth=12, thread_depth=9, tip=118deg, csink_d=7, toward=-X, at=(0, 10))'
    (hole,) = inventory_of(plan).holes
    size = hole.size
    assert (size.d, size.depth, math.degrees(size.tip)) == pytest.approx((5, 12, 118))
    assert size.seats[0] == pytest.approx((7, 0, math.pi / 2))
    assert (size.callout.thread.name, size.callout.thread_depth) == ("M6", 9)
    assert hole.mouth == pytest.approx((30, 0, 10))


def test_blends_at_a_holes_edges_do_not_change_its_depth():
    drilled = f'drill({BLOCK}, d=20, depth=8) |> fillet(edges(kind="circle"), r=1)'
    found = inventory_of(drilled)
    assert [hole.size.depth for hole in found.holes] == pytest.approx([8])
    assert sorted(blend.concave for blend in found.blends.values()) == [False, True]


@pytest.mark.parametrize(
    "tool", ["cylinder(d=10, z=20) - cylinder(d=14, z=8..11)", "cylinder(d=10, z=5..15)"], ids=["grooved", "sealed"]
)
def test_a_bore_that_no_callout_describes_is_listed_as_cylinders(tool):
    found = inventory_of(f"{BLOCK} - {tool}")
    assert found.holes == []
    assert any("inside cylinder d=10mm" in line for line in listing(found))


@pytest.mark.parametrize(
    ("plan", "kind", "sizes", "has_floor"),
    [
        (f"{BLOCK} - box(x=30, y=12, z=15..30)", "pocket", (30, 12, 5), True),
        (f"{BLOCK} - fillet(box(x=30, y=12, z=15..30), edges(), r=2)", "pocket", (30, 12, 5), True),
        (f"{BLOCK} - box(x=30, y=12, z=30)", "opening", (30, 12, 20), False),
        (f"{BLOCK} - box(x=8, y=50, z=16.5..30)", "slot", (40, 8, 3.5), True),
        (f"{BLOCK} - box(x=0..40, y=8, z=16..30)", "slot", (30, 8, 4), True),
        (f"{BLOCK} - extrude(slot(from=(-8, -6), to=(8, 6), d=6), z=30)", "slot", (26, 6, 20), False),
        (
            "cylinder(d=20, x=centered(60)) - extrude(slot(from=(-9, 0), to=(9, 0), d=6), z=6.5..20)",
            "keyway",
            (24, 6, 3.5),
            True,
        ),
        ("cylinder(d=40, z=10) - cylinder(d=20, z=10) - box(x=0..12.8, y=6, z=10)", "keyway", (10, 6, 2.8), True),
    ],
)
def test_a_recess_has_its_length_width_and_depth(plan, kind, sizes, has_floor):
    (recess,) = inventory_of(plan).recesses
    assert (recess.kind, bool(recess.floor)) == (kind, has_floor)
    assert (recess.length, recess.width, recess.depth) == pytest.approx(sizes, abs=1e-5)


def test_a_step_a_boss_and_the_top_of_a_rib_are_no_recesses():
    assert inventory_of(f"{BLOCK} - box(x=10..40, y=50, z=15..30) + box(x=8, y=8, z=30)").recesses == []


def test_patterns_are_rings_and_rows():
    rings, rows = inventory_of("cylinder(d=90, z=5) |> drill(d=6, at=ring(7, d=70))").patterns
    assert ([(ring.copies, ring.axis) for ring in rings], rows) == ([(7, 2)], [])
    rings, rows = inventory_of(f"drill({BLOCK}, d=3, at=grid(5, 3, dx=9, dy=11))").patterns
    assert rings == []
    assert [(row.axis, row.copies, len(row.series), round(row.pitch, 6)) for row in rows] == [
        (0, 5, 3, 9),
        (1, 3, 5, 11),
    ]


def test_one_hole_out_of_place_breaks_a_ring():
    places = "[(35mm * cos(a), 35mm * sin(a)) for a in [0deg, 72deg, 144deg, 216.2deg, 288deg]]"
    assert inventory_of(f"cylinder(d=90, z=5) |> drill(d=6, at={places})").patterns == ([], [])


def test_the_listing_has_depths_and_draft_and_is_the_same_for_splines():
    body, _ = built(MILLED)
    lines = listing(Inventory(body))
    for words in (
        "1 x hole d=5mm, through 20mm, counterbore d=9mm and 3mm deep; opens toward +Z on the face at z=20mm",
        "1 x pocket, 30mm along +X, 20mm wide, 6mm deep; opens toward +Z, centred at (-10, 0, 20)",
        "1 x slot, 40mm along +Y, 6mm wide, 3mm deep",
        "flat, facing +Z: z=14mm, 17mm, 20mm (2 faces)",
        "4 x inside fillet r=3mm",
        "2 x outside chamfer 2mm x 2mm",
    ):
        assert any(line.startswith(words) for line in lines), words
    splines = OcctBody(cq.Shape.cast(BRepBuilderAPI_NurbsConvert(body.shape.wrapped, True).Shape()), "solid")
    assert [line.partition(", near")[0] for line in listing(Inventory(splines))] == [
        line.partition(", near")[0] for line in lines
    ]
    assert "4 x flat, sloping 2.5deg from Z" in "".join(
        listing(inventory_of("extrude(rect(u=30, v=20), z=9, taper=2.5deg)"))
    )


def test_a_long_listing_counts_what_it_leaves_out():
    places = "grid(10, 6, dx=5.5, dy=6)"
    lines = listing(inventory_of(f"drill({BLOCK}, d=[2mm + (i % 30) * 0.05mm for i in range(60)], at={places})"), 5)
    assert sum(line.startswith("2 x hole") for line in lines) == 5
    assert "(and 25 more kinds of hole)" in lines


def test_a_model_reads_it_in_the_plans_unit_with_threads_and_copies():
    plan = 'units in\nnut = drill(box(x=1, y=1, z=0.5), thread="1/4-20")\noutput nuts = [nut, move(nut, x=2)]'
    text = evidence.inventory(run_plan(plan, products={"inventory": product("inventory")})["products"]["inventory"])
    assert "1 x hole d=0.2in, thread 1/4-20, through 0.5in" in text
    assert "a copy of nuts[0], from (1.5, -0.5, 0) to (2.5, 0.5, 0.5)" in text

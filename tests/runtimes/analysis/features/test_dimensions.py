"""The dimensions are those that a draughtsman would choose."""

import numpy as np
import pytest

from tests.runtimes.analysis.features.solids import scheme_of, texts

PLATE = "box(x=0..80, y=0..50, z=20)"
SYMMETRY = "DIMENSIONS ARE SYMMETRICAL ABOUT THE CENTRE LINES"


@pytest.mark.parametrize(
    ("options", "callout"),
    [
        ("d=6.6, cbore_d=11, cbore_depth=6", "⌀6.6 THRU\n⌴ ⌀11 ↧6"),
        ("d=5.5, csink_d=11", "⌀5.5 THRU\n⌵ ⌀11×90°"),
        ('d=10, fit="H7", depth=12', "⌀10 H7 ↧12"),
        ('thread="M8x1", fit="6H"', "M8×1-6H THRU"),
        ('thread="M6", depth=15, thread_depth=12, tip=118deg', "M6 ↧12\n⌀5 ↧15, 118° POINT"),
    ],
)
def test_a_hole_has_a_callout_and_is_placed_from_the_datums(options, callout):
    assert texts(scheme_of(f"drill({PLATE}, at=(22, 14), {options})")) == sorted(
        ["80", "50", "20", "22", "14", callout]
    )


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (
            "box(x=80, y=50, z=25) |> shell(wall=2, open=faces(side=Z))",
            ["80", "50", "25", "2× 2", "2× 2", "2", SYMMETRY],
        ),
        (
            "cylinder(d=80, z=10) |> drill(d=9, at=ring(6, d=60)) |> chamfer(edges(d=80), size=1)",
            ["⌀80", "10", "⌀60", "6× ⌀9 THRU\nEQUALLY SPACED", "2× 1×45°"],
        ),
        (
            "cylinder(d=20, x=0..40) + cylinder(d=30, x=40..70) + cylinder(d=25, x=70..100)"
            " - box(x=5..30, y=6, z=6.5..20)",
            ["100", "⌀20", "⌀30", "⌀25", "40", "30", "6", "16.5", "25", "5"],
        ),
        (
            f"drill({PLATE}, d=4, at=[(10mm + i * 12mm, 15mm) for i in range(5)])",
            ["80", "50", "20", "5× ⌀4 THRU", "4× 12 (=48)", "10", "15"],
        ),
        (
            f"{PLATE} - extrude(slot(from=(20, 15), to=(45, 15), d=6), z=30)",
            ["80", "50", "20", "6", "25", "20", "15"],
        ),
        (
            "extrude(hull([circle(d=30), circle(d=16, at=(70, 0))]), z=6)",
            ["R15", "R8", "70", "6", "(93)", "(30)", "DIMENSIONS ARE SYMMETRICAL ABOUT THE MIDDLE OF THE 30 SIZE"],
        ),
        (
            "extrude(polygon([(0, 0), (60, 0), (60, 10), (0, 10mm + 60mm * tan(20deg))]), z=5)",
            ["60", "10", "20°", "5", "(31.838)"],
        ),
        (
            "box(x=60, y=40, z=30) - extrude(polygon([(-15, 30), (0, 15), (15, 30)]), y=centered(50))",
            ["60", "40", "30", "45°", "15", "DIMENSIONS ARE SYMMETRICAL ABOUT THE MIDDLE OF THE 60 SIZE"],
        ),
        ("extrude(rect(u=30, v=20), z=9, taper=2deg)", ["30", "20", "9", "DRAFT 2° ON 4 FACES", SYMMETRY]),
        ("box(x=70, y=40, z=25) |> fillet(edges(), r=5)", ["70", "40", "25", "UNMARKED FILLETS AND ROUNDS R5"]),
    ],
    ids=["tray", "flange", "shaft", "row", "slot", "link", "wedge", "vee", "draft", "rounded"],
)
def test_a_part_has_these_dimensions_and_no_others(plan, expected):
    scheme = scheme_of(plan)
    assert texts(scheme) == sorted(expected)
    assert scheme.unfixed == ()


def test_a_hole_that_stops_in_a_bore_says_so():
    assert "⌀4 INTO BORE" in texts(
        scheme_of("cylinder(d=30, z=20) - cylinder(d=20, z=20) - cylinder(d=4, x=0..20, at=(0, 0, 10))")
    )


def test_a_hole_that_is_level_with_a_far_wall_by_chance_has_its_own_dimension():
    said = texts(scheme_of(f"{PLATE} - box(x=12..50, y=10..35, z=15..30)\n |> drill(d=4, at=(70, 10))"))
    assert said.count("10") == 2


def test_spokes_are_counted_and_not_their_sides():
    wheel = "cylinder(d=100, z=8) - cylinder(d=84, z=8) + cylinder(d=24, z=8) + around(box(x=10..44, y=6, z=8), 5)"
    assert texts(scheme_of(wheel)) == sorted(["⌀100", "⌀84", "⌀24", "8", "6", "5× EQUALLY SPACED"])


def test_a_short_arm_is_placed_by_its_length_and_angle():
    holes = "[(0mm, 0mm), (55mm * cos(25deg), 55mm * sin(25deg))]"
    assert {"55", "25°"} <= set(texts(scheme_of(f"drill(box(x=-20..70, y=-15..40, z=4), d=[12mm, 5mm], at={holes})")))


def test_bent_sheet_has_one_thickness_inside_radii_and_outside_sizes():
    channel = "box(x=0..60, y=0..40, z=2) |> flange(edges(along=Y, side=Z), outside=25, r=3)"
    said = texts(scheme_of(channel))
    assert [text for text in said if "SYMM" not in text] == sorted(["70", "40", "25", "2 TYP", "2× R3"])


def test_a_groove_has_its_root_diameter():
    said = texts(scheme_of("cylinder(d=30, z=20) - torus(ring_d=30, tube_d=4, at=(0, 0, 12))"))
    assert said == sorted(["2× ⌀30", "20", "R2", "⌀26", "8"])


@pytest.mark.parametrize("turn", ["25deg, axis=(1, 2, 3)", "30deg"])
def test_a_part_that_lies_askew_is_dimensioned_along_its_own_axes(turn):
    scheme = scheme_of(f'drill({PLATE}, thread="M6", at=(22, 14)) |> rotate({turn})')
    assert texts(scheme) == sorted(["80", "50", "20", "22", "14", "M6 THRU"])
    for dimension in (dimension for dimension in scheme.dimensions if dimension.kind == "linear"):
        assert np.abs(np.array(scheme.axes) @ dimension.direction).max() == pytest.approx(1)
        assert abs(np.subtract(*dimension.points) @ dimension.direction) == pytest.approx(dimension.value)
    (hole,) = (dimension for dimension in scheme.dimensions if dimension.kind == "hole")
    assert np.array(scheme.axes) @ hole.points[0] == pytest.approx((22, 14, 20))


def test_the_end_of_a_sector_needs_only_its_angle():
    said = texts(scheme_of("revolve(polygon([(10, 0), (20, 0), (20, 5), (10, 5)]), angle=100deg)"))
    assert [text for text in said if text[0] not in "(D"] == sorted(["R20", "R10", "5", "10°"])


def test_a_solid_with_no_edges_or_no_simple_face_has_its_sizes():
    assert texts(scheme_of("torus(ring_d=40, tube_d=6)")) == ["⌀40", "⌀6"]
    blob = scheme_of("scale(sphere(d=20), x=2, y=1.5)")
    assert (texts(blob), len(blob.unfixed)) == (["(20)", "(30)", "(40)"], 1)


def test_scattered_holes_go_in_a_table():
    places = [(8 + 4.7 * i, 6 + (i * i * 7.3) % 38) for i in range(14)]
    scheme = scheme_of(f"drill({PLATE}, d=3, at=[{', '.join(f'({x:.2f}, {y:.2f})' for x, y in places)}])")
    (table,) = scheme.tables
    assert table.origin == (0, 0, 20)
    assert [row.tag for row in table.rows] == [f"A{number}" for number in range(1, 15)]
    assert [row.place for row in table.rows] == [pytest.approx(place) for place in places]
    assert ({row.wording.text() for row in table.rows}, len(scheme.dimensions)) == ({"⌀3 THRU"}, 3)


def test_a_perforated_disc_has_two_pitches():
    holes = "[p for p in grid(9, 9, dx=6, dy=6) if p.x * p.x + p.y * p.y < 25mm * 25mm]"
    said = texts(scheme_of(f"cylinder(d=60, z=2) |> drill(d=3, at={holes})"))
    assert said == sorted(["⌀60", "2", "57× ⌀3 THRU", "8× 6 (=48)", "8× 6 (=48)"])


def test_lettering_is_left_to_the_model_and_keeps_its_depth():
    scheme = scheme_of('box(x=80, y=50, z=6) - extrude(text("PART 7", height=9), z=5..7)')
    (unfixed,) = scheme.unfixed
    assert len(unfixed.faces) > 30
    assert 5 <= unfixed.at[2] <= 6
    assert {"80", "50", "6"} <= set(texts(scheme))
    assert {"1", "5"} & set(texts(scheme))
    assert len(scheme.dimensions) <= 5


@pytest.mark.parametrize("then", ["", "|> shell(wall=0.6, open=faces(side=-Z))"], ids=["solid", "shelled"])
def test_large_straight_letters_are_left_to_the_model_too(then):
    scheme = scheme_of(f'(box(x=80, y=30, z=4) + extrude(text("WAK", height=16), z=4..9)) {then}')
    assert scheme.unfixed and {"80", "30", "9"} <= set(texts(scheme))
    assert len(scheme.dimensions) <= 10


def test_a_few_plain_pockets_are_not_taken_for_lettering():
    corners = "[(x, 8.03), (x + 14.1mm, 9.07mm + i * 1.1mm), (x + 3.03mm, 31.01mm - i * 2.3mm)]"
    pockets = f"[extrude(polygon({corners}), z=9) for i, x in enumerate([3.01mm, 22.53, 41.07, 60.29, 77.31])]"
    assert scheme_of(f"box(x=0..95, y=0..40, z=5) - {pockets}").unfixed == ()


def test_radial_holes_at_odd_angles_share_a_callout_and_have_only_heights_and_angles():
    drills = "[rotate(cylinder(d=3, x=20..40, at=(0, 0, z)), a) for z, a in zip([10, 25, 30], [20deg, 130deg, 270deg])]"
    said = texts(scheme_of(f"cylinder(d=60, z=80) - cylinder(d=54, z=80) - {drills}"))
    assert said == sorted(["⌀60", "80", "⌀54 THRU", "3× ⌀3 INTO BORE", "10", "25", "30", "20°", "40°"])


def test_an_arch_is_measured_from_its_feet_and_not_from_the_far_centre_of_its_arcs():
    ring = "(cylinder(d=400, y=3) - cylinder(d=350, y=3)) & box(x=260, y=20, z=140..300)"
    said = texts(scheme_of(f"({ring}) - box(x=4, y=20, z=190..300)"))
    assert "50" in said and "190" not in said


def test_the_sloping_ends_of_a_freeform_pipe_get_no_numbers():
    scheme = scheme_of("pipe(spline([(0, 0, 0), (30, 0, 45), (70, 0, 40), (90, 0, 0)]), d=6)")
    assert all(dimension.auxiliary for dimension in scheme.dimensions) and len(scheme.unfixed[0].faces) == 3


def test_a_freeform_face_is_listed():
    (unfixed,) = scheme_of("extrude(ellipse(u=40, v=20), z=5)").unfixed
    assert unfixed.what == "1 freeform face"


@pytest.mark.parametrize("side", [1, -1])
def test_a_callout_says_one_wall_if_any_of_its_holes_has_more_material_on_its_line(side):
    channel = f"box(x=80, y=40, z=30) - box(x=80, y=30, z=5..25) - box(x=40, y=40, z=25, at=({20 * side}, 0))"
    holes = "[cylinder(d=6, z=25..30, at=(x, 5)) for x in [-15, 25]]"
    assert "2× ⌀6 THRU 1 WALL" in texts(scheme_of(f"{channel} - {holes}"))


@pytest.mark.parametrize(("start", "expected"), [(25, "⌀3 THRU 1 WALL"), (0, "⌀3 THRU")])
def test_a_table_says_how_far_its_holes_go(start, expected):
    holes = f"[cylinder(d=3, z={start}..30, at=(9 * i + i * i / 10 - 90, i * i / 4 - 30)) for i in range(15)]"
    scheme = scheme_of(f"box(x=200, y=100, z=30) - box(x=200, y=90, z=5..25) - {holes}")
    assert {row.wording.text() for table in scheme.tables for row in table.rows} == {expected}

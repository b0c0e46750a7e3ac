"""What is on the sheets: views, dimensions, notes and tables."""

import math
from pathlib import Path

import numpy as np
import pytest
import shapely

from pacdsl.runtimes.cadquery.hidden_lines import exact_lines, ray_lines
from pacdsl.runtimes.drafting.views import view_from
from pacdsl.runtimes.formats.drawing.sheet import Arc, Hatch, members
from pacdsl.runtimes.geometry.linework import as_pairs, points_of, tidied
from tests.plans import check_plan, errors, run_plan
from tests.runtimes.drafting.reading import built, distances, overlaps, sheets_of, texts

PARTS = Path(__file__).parents[2] / "parts"
BLOCK = "block = box(x=80, y=50, z=25) |> drill(d=10, depth=15, at=(20, 5))\n"
WEDGE = "block = extrude(polygon([(0, 0), (40, 0), (10, 30), (0, 30)]), z=20) |> fillet(edges(x=0, y=0), r=6)\n"


def drawn(arguments, solid=BLOCK):
    (sheet,) = sheets_of(f"{solid}output sheet = drawing(block, {arguments})")
    assert not overlaps(sheet)
    return sheet


def with_pen(sheet, pen):
    return [mark for mark in members(sheet.marks) if mark.pen == pen]


def length_of(marks):
    return sum(mark.radius * mark.sweep if isinstance(mark, Arc) else abs(np.diff(mark.points)).sum() for mark in marks)


@pytest.mark.parametrize("name", ["T2_012", "T2_020", "T3_003", "T3_006", "T3_018", "T3_021"])
def test_a_reference_part_is_complete_and_legible_and_each_number_is_what_its_lines_span(name):
    (sheet,) = sheets_of(PARTS / f"{name}.pac")
    assert not overlaps(sheet)
    assert not [text for text in texts(sheet) if "NOT D" in text]
    assert sheet.scale in (1, 2, 5)
    for text, length in distances(sheet):
        assert float(text.split("× ")[-1].strip("()⌀")) == pytest.approx(length, abs=0.006)


def test_an_outline_that_is_left_to_the_model_is_seen_from_its_broad_side():
    outline = "spline([(0, 0), (40, -4), (80, 2), (78, 22), (40, 24), (2, 20)], closed=true)"
    run = built(f"output part = extrude(sketch({outline}), z=4)")
    (sheet,) = sheets_of(run)
    lines = (np.round(mark.points, 3) for mark in with_pen(sheet, "outline"))
    regions = shapely.polygonize([shapely.LineString(as_pairs(points)) for points in lines])
    area = run.model.items[0].body.mass.volume / 4 * sheet.scale**2
    assert pytest.approx(area, rel=0.01) in [region.area for region in regions.geoms]


def test_a_view_has_each_line_once_and_no_seam():
    sheet = drawn('views=["front"], sections=[], scale=1', "block = cylinder(d=20, z=30) |> drill(d=8, depth=12)\n")
    assert length_of(with_pen(sheet, "outline")) == pytest.approx(2 * 20 + 2 * 30)
    assert length_of(with_pen(sheet, "hidden")) == pytest.approx(2 * 12 + 8)
    assert not with_pen(sheet, "tangent")


def test_a_fillet_is_a_true_arc_and_its_edges_are_thin():
    (arc,) = [mark for mark in with_pen(drawn('views=["top"], scale=2', WEDGE), "outline") if isinstance(mark, Arc)]
    assert (arc.radius, arc.sweep) == pytest.approx((12, math.pi / 2))
    assert length_of(with_pen(drawn('views=["front"], scale=1', WEDGE), "tangent")) == pytest.approx(20)


@pytest.mark.parametrize("view", ["front", "right", "iso"])
def test_rays_find_the_lines_that_the_kernel_does(view):
    plan = "output part = (box(x=60, y=40, z=8) + cylinder(d=20, z=30)) |> drill(d=9, at=[(0, 0), (20, 10)], depth=5)"
    body, axes = built(plan).model.items[0].body, view_from(view).axes
    found = tidied(exact_lines(body, axes, True), 80, 0), tidied(ray_lines([body], axes, True), 80, 0.02)
    for kind in "outline", "hidden":
        exact, traced = (shapely.MultiLineString([as_pairs(points_of(line)) for line in by[kind]]) for by in found)
        assert exact.length > 20
        assert (exact - traced.buffer(0.1)).length + (traced - exact.buffer(0.1)).length < 0.02 * exact.length


def test_a_section_hatches_just_the_cut_material_and_is_marked_in_another_view():
    sheet = drawn('views=["top"], sections=[plane(y=5)], scale=1')
    (hatch,) = [mark for mark in sheet.marks if isinstance(mark, Hatch)]
    assert hatch.region.area == pytest.approx(80 * 25 - 10 * 15)
    assert texts(sheet).count("A") == 2 + texts(drawn('views=["top"], scale=1')).count("A")
    assert "SECTION A-A" in texts(sheet)


@pytest.mark.parametrize(("normal", "side"), [("-Y", 1), ("Y", -1)])
def test_a_section_is_seen_from_the_side_that_its_normal_points_to(normal, side):
    sheet = drawn(f"views=[], sections=[plane(at=(0, 5, 0), normal={normal})], scale=1")
    (region,) = [mark.region for mark in sheet.marks if isinstance(mark, Hatch)]
    assert (region.envelope - region).centroid.x - region.envelope.centroid.x == pytest.approx(20 * side, abs=1e-3)


@pytest.mark.parametrize(("projection", "above"), [("third", True), ("first", False)])
def test_the_top_view_is_in_line_with_the_front_and_on_the_side_that_the_projection_says(projection, above):
    sheet = drawn(f'views=["front", "top"], projection="{projection}", scale=1')
    (hole,) = [mark for mark in with_pen(sheet, "outline") if isinstance(mark, Arc)]
    hidden = np.concatenate([mark.points for mark in with_pen(sheet, "hidden")])
    assert (hidden.real.min() + hidden.real.max()) / 2 == pytest.approx(hole.centre.real)
    assert (hole.centre.imag > hidden.imag.max()) == above
    assert f"{projection.upper()} ANGLE" in texts(sheet)


def test_a_hollow_turned_part_lies_level_in_section():
    (sheet,) = sheets_of("output bush = cylinder(d=20, z=50) |> drill(d=10)")
    (region,) = [mark.region for mark in sheet.marks if isinstance(mark, Hatch)]
    assert np.ptp(np.reshape(region.bounds, (2, 2)), axis=0) / sheet.scale == pytest.approx([50, 20])


def test_a_tilted_part_is_drawn_square():
    (sheet,) = sheets_of("output bar = box(x=60, y=30, z=10) |> rotate(25deg, axis=(1, 2, 3))")
    assert sorted(text for text, _ in distances(sheet)) == ["10", "30", "60"]
    assert not [text for text in texts(sheet) if text.startswith(("VIEW", "NOT D"))]


def test_the_title_block_has_the_material_mass_and_units():
    (sheet,) = sheets_of('units in\noutput bar = box(x=4, y=2, z=0.3125) |> style(material="steel")')
    assert {"bar", "steel", f"{2.5 * 2.54**3 * 7.85 / 453.59237:.4g} lb", "in", "0.3125", "1 of 1"} <= {*texts(sheet)}


def test_an_asked_dimension_replaces_the_one_that_it_repeats():
    dims = "dimension(faces(side=X), faces(side=-X), tolerance=0.05), dimension(holes(), tolerance=0..0.015)"
    found = texts(drawn(f"dims=[{dims}]"))
    assert [text for text in found if text.startswith("80")] == ["80 ±0.05"]
    assert [text for text in found if "⌀10" in text] == ["⌀10 +0.015/0 ↧15"]


def test_an_asked_dimension_that_closes_a_chain_puts_another_in_brackets():
    either = "dimension(holes(), faces(side=X)), dimension(holes(), faces(side=-X))"
    assert {"20", "60", "(80)"} <= {*texts(drawn(f"dims=[{either}]"))}


def test_angles_radii_and_lengths_can_be_asked_for():
    angle = "dimension(faces(facing=(1, 1, 0)), faces(side=-Y), tolerance=0.5deg)"
    sizes = 'dimension(faces(kind="cylinder"), tolerance=0.1), dimension(edges(z=20, length=42..43))'
    assert {"45° ±0.5°", "R6 ±0.1", "42.43"} <= {*texts(drawn(f"dims=[{angle}, {sizes}]", WEDGE))}


@pytest.mark.parametrize(
    ("arguments", "code", "needs_kernel"),
    [
        ('views=["front", "side"]', "not-a-choice", False),
        ('paper="B5"', "not-a-choice", False),
        ("views=[]", "empty-list", False),
        ("scale=0", "not-positive", False),
        ("dims=[dimension(holes(), tolerance=0)]", "not-positive", False),
        ("sections=[plane(z=40)]", "section-misses", True),
        ("dims=[dimension(faces(side=X))]", "dimension-unclear", True),
        ('dims=[dimension(faces(kind="plane"), holes())]', "dimension-unclear", True),
        ("dims=[dimension(faces(side=X), faces(side=X))]", "dimension-unclear", True),
        ("dims=[dimension(holes(), tolerance=1deg)]", "type-mismatch", True),
        ("dims=[dimension(holes(d=3))]", "no-match", True),
    ],
)
def test_a_mistake_is_an_error_at_the_drawing(arguments, code, needs_kernel):
    plan = f"{BLOCK}output sheet = drawing(block, {arguments})"
    assert [(found["code"], found["line"]) for found in errors(run_plan(plan))] == [(code, 2)]
    assert bool(check_plan(plan)) != needs_kernel


def test_views_that_do_not_fit_are_refused(tmp_path):
    report = run_plan(f'{BLOCK}output sheet = drawing(block, paper="A4", scale=10)', files=[str(tmp_path / "a.pdf")])
    assert [found["code"] for found in errors(report)] == ["drawing-too-large"]


def test_a_solid_that_is_only_drawn_is_still_judged():
    report = run_plan("output sheet = drawing(box(x=0..9, y=9, z=9) + box(x=20..29, y=9, z=9))")
    assert "disconnected" in [found["code"] for found in report["diagnostics"]]


def test_a_freeform_face_is_listed():
    (sheet,) = sheets_of("output egg = extrude(ellipse(u=40, v=20), z=10)")
    assert "NOT DIMENSIONED" in " ".join(texts(sheet))


def test_a_bent_sheet_has_its_blank_with_the_k_factor_of_the_plan():
    plan = "output part = box(x=0..40, y=30, z=2) |> flange(edges(x=40, z=2), length=10)\n"
    (sheet,) = sheets_of(plan + "output width = size(unfold(part, k=0.5).blank).x")
    assert {"BLANK", f"{50 + 1.5 * math.pi:.2f}", f"{10 + 0.75 * math.pi:.2f}", "B1", "UP", "90°"} <= {*texts(sheet)}
    assert not overlaps(sheet)


def test_an_assembly_has_balloons_a_parts_list_and_a_sheet_for_each_part_that_is_made():
    first, *others = sheets_of(
        'use "std/fasteners"\n'
        "case = box(x=60, y=40, z=30) - sphere(d=20, at=(0, 0, 15))\nball = sphere(d=18, at=(0, 0, 15))\n"
        'output all = concat([case, ball], [move(washer("M8"), x=x, z=30) for x in [-15, 15]])'
    )
    found = texts(first)
    start = found.index("MASS EACH") + 1
    assert found[start : start + 9] == ["1", "case", "1", "2", "ball", "1", "3", "Washer M8", "2"]
    assert len(balloons(first)) == 3
    assert "SECTION A-A" in found and "1 of 3" in found and not overlaps(first)
    assert [sheet.title for sheet in others] == ["case", "ball"]
    assert "ITEM 2 OF all. QUANTITY 1" in texts(others[1])


def balloons(sheet):
    return [mark for mark in with_pen(sheet, "notes") if isinstance(mark, Arc)]


def test_slender_parts_that_nothing_hides_get_balloons_and_no_section():
    (sheet,) = sheets_of("output sheet = drawing([cylinder(d=2, z=900 + i, at=(700 * i, 90 * i)) for i in range(4)])")
    assert len(balloons(sheet)) == 4 and not [text for text in texts(sheet) if "SECTION" in text or "WITHOUT" in text]


def test_each_of_many_items_has_a_balloon_that_nothing_crosses_or_is_in_a_note():
    tiles = "[box(x=9, y=1 + i / 100, z=9, at=(10 * (i % 11), 0, 10 * (i // 11))) for i in range(110)]"
    first, *_ = sheets = sheets_of(f'output sheet = drawing({tiles}, views=["front"])')
    assert "ITEMS WITHOUT A BALLOON: 41 TO 110" in texts(first) and not any(map(overlaps, sheets))
    discs = [shapely.Point(arc.centre.real, arc.centre.imag).buffer(arc.radius - 0.7) for arc in balloons(first)]
    lines = [shapely.LineString(as_pairs(mark.points)) for mark in with_pen(first, "notes") if len(mark.points) == 2]
    assert len(discs) == 40 and not shapely.STRtree(lines).query(discs, "intersects").size


def test_a_view_that_would_be_a_blot_is_drawn_with_a_fine_pen():
    comb = "block = box(x=100, y=40, z=2) - [box(x=1, y=30, z=2, at=(2 * i - 45, 0)) for i in range(46)]\n"
    assert with_pen(drawn('views=["top"], scale=0.5', comb), "fine")
    assert not with_pen(drawn('views=["top"], scale=2', comb), "fine")


def test_many_holes_go_in_a_table_and_long_notes_go_on_to_further_sheets():
    places = [(11 * (n % 8) - 40 + n * n % 3, 11 * (n // 8) - 22 + n * n * n % 5) for n in range(40)]
    notes = 'notes=["Note " + str(n) for n in range(90)]'
    sheets = sheets_of(f"output sheet = drawing(box(x=100, y=70, z=4) |> drill(d=3, at={places}), {notes})")
    found = [text for sheet in sheets for text in texts(sheet)]
    assert len(sheets) > 1 and not any(map(overlaps, sheets))
    assert {f"Note {n}" for n in range(90)} <= {*found}
    rows = {(found[at - 2], found[at - 1]) for at, text in enumerate(found) if text == "⌀3 THRU"}
    assert rows == {(str(x + 50), str(y + 35)) for x, y in places}


@pytest.mark.parametrize(("view", "caption"), [("top", "HOLES"), ("bottom", "HOLES, DRILLED FROM THE FAR SIDE")])
def test_a_table_of_blind_holes_says_if_its_view_is_from_their_other_side(view, caption):
    places = [(8 + 4.7 * i, 6 + (i * i * 7.3) % 38) for i in range(14)]
    block = f"block = box(x=0..80, y=0..50, z=9) |> drill(d=3, depth=4, at={places})\n"
    assert caption in texts(drawn(f'views=["{view}"]', block))


@pytest.mark.parametrize("turn", ["0deg", "20deg"])
def test_a_thin_plate_is_measured_along_its_edges_and_not_between_its_holes(turn):
    plate = f"box(x=500, y=320, z=1) |> drill(d=9, at=[(-200, -100), (150, 70)]) |> rotate({turn})"
    (sheet,) = sheets_of(f"output plate = {plate}")
    found = [text for text, _ in distances(sheet)]
    assert {"500", "320", "1"} <= {*found} and all(text.isdecimal() for text in found)


def test_a_part_from_a_file_gets_no_sheet_among_the_plans_own(tmp_path):
    assert run_plan("output motor = cylinder(d=20, z=30)", files=[str(tmp_path / "motor.step")])["ok"]
    (tmp_path / "plan.pac").write_text(
        'motor = load("motor.step")\nbase = box(x=40, y=40, z=5)\noutput all = [base, move(motor, z=5)]'
    )
    assert [sheet.title for sheet in sheets_of(tmp_path / "plan.pac")] == ["all", "base"]


def test_each_bend_has_its_own_radius_in_the_table():
    (sheet,) = sheets_of(
        "output channel = box(x=100, y=60, z=1.5)\n"
        "  |> flange(edges(side=X) & edges(side=Z), length=20, r=2)\n"
        "  |> flange(edges(x=-50, z=0), length=20, r=3)"
    )
    found = texts(sheet)
    start = found.index("INSIDE R") + 1
    assert found[start : start + 8] == ["B1", "DOWN", "90°", "3", "B2", "UP", "90°", "2"]


@pytest.mark.parametrize(
    ("drilling", "queries", "expected"),
    [
        ("drill(d=6, depth=10, cbore_d=10, cbore_depth=3)", ["faces(d=10)"], ["⌀6 ↧10", "⌴ ⌀10 ±0.1 ↧3"]),
        ("drill(d=6, cbore_d=10, cbore_depth=3)", ["faces(d=10)", "faces(d=6)"], ["⌀6 ±0.1 THRU", "⌴ ⌀10 ±0.1 ↧3"]),
        ("drill(d=6)", ["holes()", "holes()"], ["⌀6 ±0.1", "⌀6 ±0.1 THRU"]),
        (
            "drill(d=6, at=(20, 5)) |> drill(d=6, depth=9, at=(0, 12), toward=Y)",
            ["holes(d=6)"],
            ["⌀6 ±0.1 THRU", "⌀6 ±0.1 ↧9"],
        ),
        (
            "drill(d=6, at=[(20, 5), (20, -15)]) |> drill(d=6, depth=8, at=[(-20, 5), (-20, -15)])",
            ["holes(y=0..10)"],
            ["2× ⌀6 THRU", "2× ⌀6 ±0.1", "2× ⌀6 ↧8"],
        ),
    ],
)
def test_a_tolerance_goes_on_just_the_diameters_that_its_query_matches(drilling, queries, expected):
    dims = ", ".join(f"dimension({query}, tolerance=0.1)" for query in queries)
    found = texts(drawn(f"dims=[{dims}]", f"block = box(x=80, y=50, z=25) |> {drilling}\n"))
    assert sorted(text for text in found if "⌀" in text) == expected


def test_a_tolerance_goes_on_every_size_that_the_matched_edges_give():
    found = texts(drawn("dims=[dimension(edges(z=30), tolerance=0.1)]", "block = box(x=20, y=20, z=30)\n"))
    assert [text for text in found if text.startswith("20")] == ["20 ±0.1", "20 ±0.1"]


@pytest.mark.parametrize("shape", ["[low, high]", "low + high"])
def test_side_comes_before_near_in_an_assembly_as_in_one_solid(shape):
    parts = f"low = box(x=0..40, y=20, z=10)\nhigh = box(x=40..60, y=20, z=30)\nblock = {shape}\n"
    dims = "dims=[dimension(faces(side=Z, near=(0, 0, 10)), faces(side=-Z), tolerance=0.1)]"
    assert [text for text in texts(drawn(dims, parts)) if "±" in text] == ["30 ±0.1"]

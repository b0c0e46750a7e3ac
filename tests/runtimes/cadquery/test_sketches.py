"""Sketches from surfaces, curves and solids; hulls; and chamfered corners."""

from math import acos, asin, pi, sin, sqrt

import pytest

from tests.plans import errors, run_plan

PLATE = "plate = rect(u=10..40, v=5..25) - circle(d=6, at=(20, 10))\n"
PLATE_AREA = 600 - 9 * pi


def holds(plan):
    report = run_plan(plan)
    assert report["diagnostics"] == []
    assert report["expectations"]


def refusal(plan):
    (error,) = errors(run_plan(plan))
    return error["code"], error["message"]


@pytest.mark.parametrize("axis", "XYZ")
def test_either_end_of_an_extrusion_gives_its_sketch_back(axis):
    holds(
        f"{PLATE}part = extrude(plate, {axis.lower()}=3..8)\n"
        f"ends = [sketch(find(part, faces(side=way))[0]) for way in [{axis}, -{axis}]]\n"
        f"expect [area(end) for end in ends] ~= [{PLATE_AREA}, {PLATE_AREA}]\n"
        "expect [centroid(end) for end in ends] ~= [centroid(plate), centroid(plate)]\n"
        "expect [count(extrude(end, z=2), holes(d=6)) for end in ends] == [1, 1]"
    )


def test_a_tilted_surface_is_in_the_plane_of_its_normal_or_the_one_given():
    holds(
        f"{PLATE}face = place(plate, on=plane(at=(3, 6, 6), normal=(1, 2, 2)))\n"
        "expect centroid(sketch(face)) ~= centroid(plate)\n"
        "expect size(sketch(face, on=plane(normal=(1, 2, 2), u=plane(normal=(1, 2, 2)).v))) ~= (20, 30)\n"
        "expect bounds(sketch(flip(face))).min ~= (-40, 5)"
    )


@pytest.mark.parametrize(
    ("surface", "area"),
    [
        ("revolve(line((5, 0, 2), (10, 0, 2)))", 75 * pi),
        ("extrude(path([(0, 0), (10, 0), (20, 5)]), by=(0, 4, 0))", 80),
        ("loft([line((0, 0, 1), (10, 0, 1)), line((0, 4, 1), (6, 4, 1))])", 32),
        ("place(circle(d=4, at=[(0, 0), (9, 0)]), y=2)", 8 * pi),
        ("place(ellipse(u=4, v=8), x=2) |> move(y=5000000000)", 8 * pi),
    ],
)
def test_a_flat_surface_however_it_was_made(surface, area):
    holds(f"expect volume(extrude(sketch({surface}), z=1)) ~= {area}")


def test_curves_nest_and_join():
    holds(
        "rings = [outline(circle(d=d)) |> move(z=d) for d in [4, 20, 10]]\n"
        "wedge = [line((30, 0), (40, 0)), line((30, 6), (40, 0)), line((30, 6), (30, 0))]\n"
        "filled = sketch(concat(rings, wedge))\n"
        "expect area(filled) ~= pi * (100 - 25 + 4) + 30 and len(pieces(filled)) == 3"
    )


def test_chamfers_are_set_back_along_straight_and_curved_sides():
    # The chamfer's end on the circle is 2 from the corner, and so this far round.
    angle = acos(1 - 4 / 200)
    holds(
        "expect area(chamfer(rect(u=20, v=10), size=2)) ~= 192\n"
        "expect area(chamfer(rect(u=10, v=10), size=5)) ~= 50\n"
        "expect area(chamfer(rect(u=20, v=20) - rect(u=0..10, v=0..10), size=2, near=(1, 1))) ~= 302\n"
        "half = chamfer(circle(r=10) & rect(u=20, v=0..10), size=2, near=(10, 0))\n"
        f"expect area(half) ~= {50 * (pi - angle) + 40 * sin(angle)} within 0.00001mm2"
    )


@pytest.mark.parametrize(
    ("shape", "code", "words"),
    [
        ("sketch(extrude(outline(circle(d=9)), by=(0, 0, 5)))", "not-flat", "isn't flat"),
        ("sketch(extrude(path([(0, 0), (9, 0), (9, 9)]), by=(0, 0, 5)))", "not-flat", "isn't flat"),
        ("sketch(place(circle(d=9), x=0), on=plane(z=0))", "not-flat", "9mm"),
        ("sketch([outline(circle(d=9)), line((0, 0), (2, 0))])", "not-closed", "gap of 2mm"),
        ("sketch([outline(place(circle(d=9), x=0))])", "not-flat", "parallel to XY"),
        ("sketch([outline(circle(d=9, at=(x, 0))) for x in [0, 5]])", "self-crossing", "cross or touch"),
        ("sketch([outline(circle(d=9)), outline(circle(d=9))])", "self-crossing", "on each other"),
        ("chamfer(rect(u=20, v=10), size=6)", "doesnt-fit", "the largest is 5mm"),
        ("chamfer(rect(u=20, v=20) - circle(d=2, at=(8, 8)), size=4)", "doesnt-fit", "cuts into another part"),
        ("chamfer(circle(d=9), size=1)", "no-corners", "no corners"),
    ],
)
def test_what_is_refused(shape, code, words):
    found, message = refusal(f"output made = {shape}")
    assert (found, words in message) == (code, True), message


ROD = "(cylinder(d=10, z=20) - cylinder(d=4, x=-9..9, at=(0, 10)))"
PAD = "fillet(box(x=30, y=20, z=10), edges(), r=2)"
SIEVE = "box(x=100, y=100, z=5) |> drill(d=9.997, at=grid(8, 8, dx=10, dy=10))"


@pytest.mark.parametrize(
    ("sketch", "area", "freeform"),
    [
        ("hull(circle(d=10, at=[(0, 0), (30, 0), (15, 0)]))", 300 + 25 * pi, 0),
        ("hull([circle(r=15), circle(r=5, at=(50, 0))])", 20 * sqrt(2400) + 125 * pi + 200 * asin(0.2), 0),
        ("hull([circle(d=10), circle(d=10), circle(d=4, at=(3, 0))])", 25 * pi, 0),
        ("hull([rect(u=20, v=10, round=2) - rect(u=4, v=0..9)])", 184 + 4 * pi, 0),
        ("hull([rect(u=20, v=10), circle(d=10, at=(30, 0))])", 400 + 12.5 * pi, 0),
        ("hull(ellipse(u=20, v=10, at=[(0, 0), (0, 30)]))", 600 + 50 * pi, 2),
        ("hull(circle(d=10, at=[(0, 0), (30, 0)]) |> move(x=5000000000))", 300 + 25 * pi, 0),
        ("shadow(sphere(d=10), toward=(1, 2, 3))", 25 * pi, 0),
        ("shadow(torus(ring_r=10, tube_d=4))", 80 * pi, 0),
        ("shadow(torus(ring_r=10, tube_d=4) |> move(y=5000000000), toward=X)", 80 + 4 * pi, 0),
        ("shadow(cylinder(d=10, z=20), toward=(1, 0, 1))", (200 + 25 * pi) / sqrt(2), 2),
        ("shadow(cone(d1=10, d2=0, z=20), toward=Y)", 100, 0),
        (f"shadow({ROD}, toward=X)", 200 - 4 * pi, 0),
        (f"shadow({ROD})", 25 * pi, 0),
        (f"shadow({PAD} |> drill(d=4, csink_d=7) |> drill(d=3, at=(8, 0), depth=4))", 584, 0),
        # The shadow of the box of its fillets' centres, and a margin of 2 round that.
        (
            f"shadow({PAD}, toward=(2, 3, 6))",
            3156 / 7 + 4 * (26 * sqrt(45) + 16 * sqrt(40) + 6 * sqrt(13)) / 7 + 4 * pi,
            0,
        ),
        ("shadow(box(x=20, y=4, z=2) + box(x=4, y=20, z=9..12))", 144, 0),
        # The webs are about as thin as the error of sampling, and the lid covers four columns and two halves.
        (f"shadow(({SIEVE}) + box(x=50, y=100, z=6..7))", 10000 - 24 * pi * 9.997**2 / 4, 0),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_outline_has_its_area_and_is_of_true_lines_and_arcs(sketch, area, freeform):
    holds(
        f"made = {sketch}\nexpect area(made) ~= {area} within 0.001mm2\n"
        f'expect count(extrude(made, z=1), edges(z=0, kind="freeform")) == {freeform}'
    )


@pytest.mark.parametrize("axis", ["X", "-X", "Y", "-Y", "Z", "-Z"])
def test_a_shadow_is_in_the_coordinates_across_its_axis(axis):
    part = f"extrude(plate, {axis[-1].lower()}=3..8)"
    holds(f"{PLATE}expect centroid(shadow({part}, toward={axis})) ~= centroid(plate)")


def test_the_shadow_of_lettering():
    holds('label = text("e", height=10)\nexpect area(shadow(extrude(label, z=3))) ~= area(label) within 0.0001mm2')

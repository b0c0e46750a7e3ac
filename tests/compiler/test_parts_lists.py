"""Materials, masses, moments of inertia and parts lists, against closed forms."""

from math import pi

import pytest
from pytest import approx

from tests.plans import build, check_plan, errors, run_plan

STEEL, ALUMINIUM = 7.85e-3, 2.7e-3
BLOCKS = """
heavy = box(x=0..10, y=10, z=10) |> style(material="Steel")
light = box(x=10..20, y=10, z=10) |> style(material="aluminium")
"""


def value(text, **request):
    return build(text, **request)["value"]


def test_a_mass_takes_the_argument_before_the_style():
    found = value(
        BLOCKS + "output m = [mass(heavy), mass([heavy, light]), mass(heavy, density=1g / 1cm3),"
        'mass(style(heavy, material="oak", density=0.7g / 1cm3)), mass(heavy - box(x=0..5, y=20, z=20))]'
    )
    assert found == approx([7.85, 10.55, 1, 0.7, 3.925])


def test_a_centroid_is_weighed_only_if_every_member_has_a_density():
    found = value(BLOCKS + "output c = [centroid([heavy, light]).x, centroid([heavy, box(x=10..20, y=10, z=10)]).x]")
    assert found == approx([(5 * 7.85 + 15 * 2.7) / 10.55, 10])


def test_a_report_has_the_mass_where_it_is_known():
    both, some = run_plan(BLOCKS + "output both = [heavy, light]\noutput some = [heavy, sphere(r=1)]")["outputs"]
    assert (both["mass"], both["centroid"][0]) == approx((10.55, (5 * 7.85 + 15 * 2.7) / 10.55))
    assert both["items"][1]["material"] == "aluminium"
    assert "mass" not in some
    assert some["items"][0]["mass"] == approx(7.85)


@pytest.mark.parametrize(
    ("shape", "arguments", "volume", "gyration_squared"),
    [
        ("box(x=10, y=20, z=30)", "axis=X", 6000, 1300 / 12),
        ("box(x=10, y=20, z=30)", "at=(3, 4)", 6000, 500 / 12 + 25),
        ("box(x=10, y=20, z=30) |> rotate(30deg) |> move(x=1e5)", "axis=(cos(30deg), sin(30deg), 0)", 6000, 1300 / 12),
        ("box(x=10, y=10, z=10)", "axis=(1, 2, 3)", 1000, 100 / 6),
        ("cylinder(r=5, z=20) |> drill(r=2)", "axis=Y", pi * 420, (3 * 29 + 400) / 12),
        ("cone(r1=6, r2=0, z=10)", "axis=X", pi * 120, 3 * 36 / 20 + 3 * 100 / 80),
        ("sphere(r=7) |> mirror(x=9)", "axis=Z", 4 / 3 * pi * 343, 0.4 * 49),
        ("revolve(circle(r=2, at=(10, 0)))", "axis=Z", 2 * pi**2 * 40, 103),
        ("extrude(rect(u=10, v=20), z=30, twist=200deg)", "axis=Z", 6000, 500 / 12),
        ("extrude(ellipse(u=20, v=8), z=5)", "axis=Z", pi * 200, 29),
        (
            "loft([place(circle(r=r), z=z) for r, z in zip([2, 4, 6], [2, 4, 6])])",
            "axis=Z",
            pi * 208 / 3,
            0.3 * 7744 / 208,
        ),
    ],
)
def test_a_moment_of_inertia(shape, arguments, volume, gyration_squared):
    found = value(f"output i = inertia({shape}, {arguments}, density=1g / 1mm3)")
    assert found == approx(volume * gyration_squared, rel=2e-5)


def test_the_inertia_of_a_list_is_about_its_centre_of_mass():
    reduced = 7.85 * 2.7 / 10.55
    assert value(BLOCKS + "output i = inertia([heavy, light])") == approx(10.55 * 100 / 6 + reduced * 100)


def test_attributes():
    plan = """
    units m
    slab = box(x=1, y=1, z=1) |> style(color="steelblue", layer="Floors", data={mark: "S1", span: 2.5m})
    placed = assembly("tower", assembly("floor", [move(slab, z=3) |> style(data={level: 2}, material="concrete")]))[0]
    keys = ["name", "group", "layer", "color", "material", "mark", "span", "level", "x"]
    output found = [attribute(placed, key) for key in keys]
    expect attribute(slab, "name") == "" and attribute(assembly("a", [move(slab, x=1)])[0], "name") == "slab"
    """
    assert list(check_plan(plan)) == []
    assert value(plan) == ["slab", "floor", "Floors", "#4682b4", "concrete", "S1", "2.5m", "2", ""]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("mass([heavy, sphere(r=1)])", "no-density", "item 1"),
        ('mass(heavy + style(sphere(r=1), material="brass"))', "no-density", "+ brass"),
        ('mass(heavy + (heavy + style(sphere(r=1), material="brass")))', "no-density", "+ brass"),
        ("inertia(sphere(r=1))", "no-density", "has no density"),
        ('style(heavy, material="steal")', "no-density", "steal"),
        ("style(heavy, density=7.85)", "dimension-mismatch", "Density"),
        ("style(heavy, density=0g / 1cm3)", "not-positive", "positive"),
        ('style(heavy, data="x")', "type-mismatch", "record"),
        ("style(heavy, data={a: light})", "type-mismatch", "without geometry"),
    ],
)
def test_a_mistake_is_found_with_no_kernel(text, code, words):
    (found,) = [found for found in check_plan(f"{BLOCKS}output x = {text}") if found.severity == "error"]
    assert found.code == code
    assert words in found.message


CORNER = "(box(x=0..30, y=0..5, z=0..5) + box(x=0..5, y=0..20, z=0..5) + box(x=0..5, y=0..5, z=0..10))"
ELL = "extrude(polygon([(0, 0), (30, 0), (30, 5), (5, 5), (5, 20), (0, 20)]), z=5)"
TWIST = "extrude(rect(u=10, v=4), z=30, twist=%ddeg)"
PLATE = "drill(box(x=40, y=40, z=4), d=4, at=%s)"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("box(x=10, y=20, z=30)", "box(x=5..35, y=10, z=20) |> rotate(17deg, axis=(1, 2, 3))", True),
        ("box(x=10, y=20, z=30)", "box(x=10, y=20, z=30.01)", False),
        ("box(x=10, y=10, z=10)", "extrude(rotate(rect(u=10, v=10), 20deg), y=10)", True),
        ("cylinder(d=8, z=30)", "revolve(rect(u=0..4, v=0..30), axis=X)", True),
        ("sphere(r=4)", "revolve(circle(r=4) & rect(u=0..9, v=20), axis=X)", True),
        ("cone(d1=8, d2=4, z=9)", "cone(d1=4, d2=8, x=9)", True),
        ("extrude(ellipse(u=20, v=8), z=5)", "extrude(ellipse(u=8, v=20), x=5)", True),
        (ELL, f"mirror({ELL}, x=0)", True),
        (CORNER, f"mirror({CORNER}, x=0)", False),
        (CORNER, f"mirror({CORNER}, x=0) |> mirror(y=3)", True),
        (TWIST % 90, TWIST % -90, False),
        (TWIST % 90, f"mirror({TWIST % -90}, y=0)", True),
        (PLATE % "[(10, 0), (0, 10)]", PLATE % "[(-10, 0), (0, 10)]", True),
        (PLATE % "[(10, 0), (-10, 0)]", PLATE % "[(6, 8), (-6, -8)]", False),
    ],
)
def test_parts_are_one_if_a_rigid_move_makes_one_the_other(one, other, same):
    rows = value(f'output rows = bom(style([{one}, {other}], name="part"))')
    assert [row["count"] for row in rows] == ([2] if same else [1, 1])


def test_a_parts_list_has_a_row_for_each_name_and_material_in_the_order_first_seen(tmp_path):
    (tmp_path / "pin.pac").write_text("param d: Length = 4\nblank = cylinder(d=d, z=10)\noutput pin = blank")
    plan = """
    leg = box(x=10, y=10, z=10) |> style(material="steel")
    legs = repeat(leg, 3, by=(20, 0))
    foot = box(x=10, y=10, z=10)
    pins = [build("pin.pac", d=d).pin for d in [4, 5, 4]]
    output rows = bom(concat([foot], legs, pins, [style(leg, material="aluminium"), move(foot, z=9)]))
    """
    assert [tuple(row.values()) for row in value(plan, directory=str(tmp_path))] == [
        ("foot", 2, "", 0),
        ("leg", 3, "steel", approx(1000 * STEEL)),
        ("pin", 2, "", 0),
        ("pin", 1, "", 0),
        ("leg", 1, "aluminium", approx(1000 * ALUMINIUM)),
    ]


def test_a_missing_density_names_its_part():
    assert (
        "`bare`" in errors(run_plan(BLOCKS + "bare = sphere(r=1)\noutput m = mass([heavy, light, bare])"))[0]["message"]
    )

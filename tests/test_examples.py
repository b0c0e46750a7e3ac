"""Every example builds cleanly, and its expectations catch a wrong result."""

import re
from itertools import product
from pathlib import Path

import pytest

from pacdsl.dsl.formatter import format_source
from pacdsl.runtimes.host import LocalHost
from tests.plans import check_plan, run_plan
from tests.scripts import SCRIPT, assert_script_agrees

PROJECT = Path(__file__).parents[1]
FOLDER = PROJECT / "examples"
PLANS = {each.stem: each.read_text(encoding="utf-8") for each in sorted(FOLDER.glob("*.pac"))}
OTHERS = [*(PROJECT / "pacdsl/std").glob("*.pac"), *FOLDER.glob("*/*.pac")]
LIBRARIES = {path.stem: path.read_text(encoding="utf-8") for path in OTHERS}

# Plain CadQuery builds a script three times in its test, which takes up to a minute for each of the other examples.
QUICK_IN_CADQUERY = {"bracket", "burr_puzzle", "chassis", "enclosure", "flanged_elbow", "lever", "lot_massing"}
QUICK_IN_CADQUERY |= {"fan", "office_tower", "voronoi_screen"}
SMALL_SHELL = {"columns": "5", "rows": "4"}


def built(text, **request):
    report = run_plan(text, directory=str(FOLDER), **request)
    assert report["diagnostics"] == []
    assert report["expectations"]
    return report


def outputs(report):
    return {each["name"]: each for each in report["outputs"]}


def test_the_hillside_has_a_road_of_its_section():
    found = outputs(built(PLANS["hillside"]))
    # The road is 5 m wide and 0.3 m thick, and its centreline is a little longer on the ground than in plan.
    assert 0.97 < found["road"]["volume"] / (5000 * 300 * found["centreline"]["length"]) < 1


@pytest.mark.parametrize("name", PLANS)
def test_an_example_builds_and_its_script_builds_the_same(name, tmp_path):
    assert list(check_plan(PLANS[name], str(FOLDER))) == []
    if name in QUICK_IN_CADQUERY:
        assert_script_agrees(built(PLANS[name], products=SCRIPT), tmp_path)
    else:
        built(PLANS[name])


@pytest.mark.parametrize("text", [pytest.param(text, id=name) for name, text in (PLANS | LIBRARIES).items()])
def test_a_shipped_plan_is_formatted(text):
    assert format_source(LocalHost(".").plan("plan.pac", text)) == (text, [])


@pytest.mark.parametrize("name", PLANS)
def test_the_gallery_shows_an_example(name):
    gallery = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert f"({name}.pac)" in gallery
    assert f"(../docs/images/{name}.png)" in gallery
    assert (PROJECT / f"docs/images/{name}.png").stat().st_size < 150_000


def test_the_tower_with_more_floors_and_fewer_ribbons():
    found = outputs(built(PLANS["helical_tower"], parameters={"floors": "30", "ribbons": "3", "twist": "270deg"}))
    assert [len(found[name]["items"]) for name in ("slabs", "screens")] == [30, 3]


def test_the_burr_at_no_clearance_is_solid_and_comes_apart_in_the_stated_order():
    # The centres of the cubes that a puzzle three sticks wide divides into.
    centres = list(product(range(-25, 30, 10), repeat=3))
    probe = f"output held = [[contains(each, p) for p in {centres}] for each in sticks]\n"
    plan = PLANS["burr_puzzle"]
    held = outputs(built(plan + probe, parameters={"clearance": "0", "length": "60"}))["held"]["value"]
    pieces = {i: {p for p, inside in zip(centres, row, strict=True) if inside} for i, row in enumerate(held)}
    # Three bars of 6 x 4 x 2 cubes, of which each two share 16 and all three share 8.
    assert sum(map(len, pieces.values())) == len(set().union(*pieces.values())) == 3 * 48 - 3 * 16 + 8

    for number, sign, axis in re.findall(r"(\d) toward ([+-])([XYZ])", plan):
        leaving = pieces.pop(int(number))
        step = [int(f"{sign}10") * (each == axis) for each in "XYZ"]
        swept = {tuple(a + n * b for a, b in zip(p, step, strict=True)) for p in leaving for n in range(6)}
        assert swept.isdisjoint(set().union(*pieces.values()))
    assert len(pieces) == 1


@pytest.mark.parametrize(
    ("name", "right", "wrong", "parameters", "caught_by"),
    [
        ("helical_tower", "by=step_out", "by=-step_out", {"ribbons": "3"}, "skin moves outward"),
        ("helical_tower", "by=spirals", "by=spirals[1:]", {"ribbons": "3"}, "the strips are uneven"),
        ("gridshell", "by=-joint / 2", "by=-joint", SMALL_SHELL, "doesn't fit its bay"),
        ("gridshell", "length(axis) - hub_d, to", "length(axis), to", SMALL_SHELL, "isn't of these bars"),
        ("pavilion", "loft(arches)", "loft(arches[0::2])", {"rib_count": "5"}, "misses an arch"),
        ("sun_facade", ", shade=neighbour", "", {"columns": "8", "rows": "8"}, "the neighbour shades"),
        ("sun_facade", "latitude=latitude", "latitude=-latitude", {"columns": "8", "rows": "8"}, "all day"),
        ("burr_puzzle", "  blank - deep_front,", "  blank - deep_back,", {}, "two pieces overlap"),
        ("burr_puzzle", "  blank,", "  blank - notch(-2, 2, -1, 1, 1),", {}, "a piece is loose"),
        ("bolt_and_nut", "clearance=clearance)", "clearance=clearance) |> rotate(90deg)", {}, "the threads clash"),
        ("gear_pair", "wheel_teeth, turn))", "wheel_teeth, turn) + 2deg)", {}, "the teeth clash"),
        ("gearbox", 'cap_screw("M5", 16)', 'cap_screw("M5", 20)', {}, "parts clash"),
        ("office_tower", "rect(u=10, v=10)", "rect(u=15, v=15)", {}, "the core takes too much"),
        ("chassis", "unfold(chassis, k=k)", "unfold(rotate(chassis, 180deg), k=k)", {}, "the cable hole has moved"),
        ("enclosure", "circle(d=14, at=screws)", "circle(d=8, at=screws)", {}, "the lid doesn't close"),
        ("waffle_pavilion", "v=-1..halfway(x, y)", "v=-1..halfway(x, y) - 2", {"rib_count": "4"}, "don't clear"),
        ("voronoi_screen", "by=centered(t)", "by=t", {"columns": "4", "rows": "3"}, "keeps a sheet's volume"),
        ("lever", "  via(back.center, r=back.r, cw=true),\n", "", {}, "isn't eight arcs"),
        ("lever", "via(pin, d=20)", "via(pin, d=19)", {}, "cuts into a boss"),
        ("lever", "center=pivot, ", "", {}, "follow the swing"),
        ("moulded_housing", "draft(angle=slope, at=(0, 0, wall))", "move(z=0)", {}, "lacks draft"),
        ("moulded_housing", "cover - slots + hooks", "cover + hooks", {}, "has an undercut"),
        ("supplied_part", "(12 - bore) / 2", "12 - bore", {}, "another size"),
        ("attractor_panel", "d=sizes,", "d=5,", {"columns": "10", "rows": "10"}, "open_area"),
    ],
)
def test_a_wrong_variation_fails_an_expectation(name, right, wrong, parameters, caught_by):
    assert PLANS[name].count(right) == 1
    text = PLANS[name].replace(right, wrong)
    report = run_plan(text, parameters=parameters, directory=str(FOLDER))
    failed = [text.splitlines()[each["line"] - 1] for each in report["expectations"] if each["ok"] is False]
    assert any(caught_by in line for line in failed), report["diagnostics"]

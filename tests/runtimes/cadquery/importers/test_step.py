"""STEP files, written by OpenCASCADE and then spoiled in the ways that real ones are."""

import gzip
import json
import random
import re
import shutil
from math import pi
from pathlib import Path

import cadquery as cq
import pytest

from tests.plans import build, check_plan, codes, errors, run_plan
from tests.read_back import read_solid
from tests.step_files import leaves_in

FAULTS = Path(__file__).parents[3] / "faults" / "files"
RED, BLUE = (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)


def box(x=10, y=10, z=10, at=(0, 0, 0)):
    return cq.Solid.makeBox(x, y, z, at)


def open_box():
    return cq.Shell.makeShell(box().Faces()[:5])


@pytest.fixture
def run(tmp_path):
    return lambda text, **request: run_plan(text, directory=str(tmp_path), **request)


@pytest.fixture
def volume(tmp_path):
    return lambda shape: build(f"output x = {shape}", directory=str(tmp_path))["volume"]


@pytest.fixture
def refusal(run):
    def refusal(shape='load("a.step")', **request):
        (error,) = errors(run(f"output x = {shape}", **request))
        return error

    return refusal


@pytest.fixture
def file(tmp_path):
    box(1, 2, 3).exportStep(str(tmp_path / "a.step"))
    return tmp_path / "a.step"


@pytest.fixture
def machine(tmp_path):
    """A base, and twice an arm of a red bar and a blue pin."""
    arm = cq.Assembly(name="arm")
    arm.add(box(20, 4, 2), name="bar", color=cq.Color(*RED))
    arm.add(cq.Solid.makeCylinder(1, 5), name="pin", color=cq.Color(*BLUE), loc=cq.Location(x=18, y=2, z=2))
    whole = cq.Assembly(name="machine").add(box(50, 50, 5, (0, 0, -5)), name="base")
    whole.add(arm, name="left", loc=cq.Location(y=10)).add(arm, name="right", loc=cq.Location(x=40, y=20, rz=90))
    whole.export(str(tmp_path / "a.step"))


def edit(file, old, new, count=1):
    text, edits = re.subn(old, new, file.read_text(), count=count, flags=re.DOTALL)
    assert edits
    file.write_text(text)


def test_units_are_converted(file, volume):
    edit(file, r"SI_UNIT\(\.MILLI\.", "SI_UNIT($")
    file.rename(file.with_name("boîte.STP"))
    assert volume('load("boîte.STP")') == pytest.approx(6e9)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"(DIRECTION\()''", r"\1$"),
        (r"(MANIFOLD_SOLID_BREP\()''", r"\1$"),
        (r"ENDSEC;\s*END-", "#9000=STYLED_ITEM('',(#9001),#9002);#9003=COLOUR_RGB('',1.);\nENDSEC;END-"),
        (r"ENDSEC;\s*END-", "#9000=POLYLINE('a leader',(#9001));#9002=CARTESIAN_POINT('',$);\nENDSEC;END-"),
        (r"ENDSEC;\s*END-", "#9000=DERIVED_UNIT($);#9001=NO_SUCH_THING(1);\nENDSEC;END-"),
        (r"\A", "\ufeff"),
        (r"\Z", " " * 9000),
    ],
)
def test_only_the_geometry_is_judged(file, volume, old, new):
    edit(file, old, new)
    assert volume('load("a.step")') == pytest.approx(6)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"#200 =.*", ""),
        (r"#100 =.*#200 =", "#200 ="),
        (r"#\d+ = ADVANCED_FACE[^;]*;", ""),
        (r"#\d+ = VERTEX_POINT[^;]*;", ""),
        (r"#\d+ = SHAPE_DEFINITION_REPRESENTATION[^;]*;", "#3 = SHAPE_DEFINITION_REPRESENTATION(#4,#9000);"),
        (r"\(1\.,2\.,3\.\)", "(1.,'2',3.)"),
        (r"#\d+ = \( LENGTH_UNIT[^;]*;", ""),
        (r".*", "solid a\nendsolid"),
    ],
)
def test_damage_to_the_geometry_is_refused(file, refusal, old, new):
    edit(file, old, new)
    error = refusal()
    assert (error["code"], "`a.step`" in error["message"]) == ("bad-geometry-file", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"#\d+ = CONTEXT_DEPENDENT_SHAPE_REPRESENTATION[^;]*;", ""),
        (r"#\d+ = NEXT_ASSEMBLY_USAGE_OCCURRENCE[^;]*;", ""),
        (r"#\d+ = ITEM_DEFINED_TRANSFORMATION[^;]*;", ""),
        (r"#\d+ = MANIFOLD_SOLID_BREP[^;]*;", ""),
        (r"#\d+ = PRODUCT_DEFINITION_SHAPE[^;]*;", ""),
        (r"(NEXT_ASSEMBLY_USAGE_OCCURRENCE[^#]*)(#\d+),#\d+", r"\1\2,\2"),
    ],
)
def test_a_part_that_would_be_lost_or_misplaced_is_refused(machine, tmp_path, refusal, old, new):
    edit(tmp_path / "a.step", old, new)
    assert "damaged" in refusal()["message"]


def test_no_missing_record_gives_a_wrong_solid(file, run):
    """Each is left out in turn. OpenCASCADE's reader would often take another record in its place."""
    text = file.read_text()
    for record in random.Random(1).sample(re.findall(r"#\d+ = [^;]*;", text), 60):
        file.write_text(text.replace(record, ""))
        report = run('output x = load("a.step")')
        assert codes(report) == ["bad-geometry-file"] or report["outputs"][0]["volume"] == pytest.approx(6), record


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda: box().Shells()[0], 1000),
        (lambda: cq.Shape.cast(box().Shells()[0].wrapped.Reversed()), 1000),
        (lambda: cq.Compound.makeCompound([face.copy() for face in box().Faces()]), 1000),
        (lambda: cq.Compound.makeCompound([box().Shells()[0], box(2, 2, 2, (4, 4, 4)).Shells()[0]]), 992),
        (lambda: cq.Solid.makeSphere(3, angleDegrees1=-90).Faces()[0], 36 * pi),
    ],
    ids=["shell", "inside out", "loose faces", "cavity", "ball"],
)
def test_a_closed_surface_is_a_solid(file, volume, shape, expected):
    shape().exportStep(str(file))
    assert volume('load("a.step")') == pytest.approx(expected)


def test_an_open_part_is_refused_by_name_and_place(file, refusal, volume):
    cq.Assembly(name="top").add(box(), name="body").add(open_box(), name="cap", loc=cq.Location(z=50)).export(str(file))
    error = refusal()
    assert re.match(r"`cap` in `a.step` holds no solid, only an open surface, .* 60\)", error["message"])
    assert refusal('parts("a.step")')["message"] == error["message"]
    for shape in ('load("a.step", kind="solid")', 'parts("a.step", kind="solid")', 'load("a.step", name="body")'):
        assert volume(shape) == pytest.approx(1000)


def test_a_loose_face_in_a_part_is_told_of_and_a_leaky_body_refused(file, run, refusal):
    cq.Compound.makeCompound([box(), cq.Face.makePlane(1, 1, (0, 0, 30))]).exportStep(str(file))
    report = run('output x = load("a.step")')
    assert (report["ok"], codes(report)) == (True, ["imported-flaw"])
    cq.Compound.makeCompound([box(), open_box().moved(z=30)]).exportStep(str(file))
    assert "open surface" in refusal()["message"]
    cq.Face.makePlane(1, 1).exportStep(str(file))
    assert "no solid" in refusal('load("a.step", kind="solid")')["message"]


@pytest.mark.parametrize("shape", ["parts(F)", "load(F)", "pieces(load(F))", "pieces(drill(load(F), d=1, at=(5, 12)))"])
def test_names_colours_and_the_tree_are_written_again(machine, run, tmp_path, shape):
    report = run(f"output x = {shape.replace('F', json.dumps('a.step'))} |> move(z=7)", files=["b.step"])
    assert codes(report) == []
    before, after = (leaves_in(tmp_path / name) for name in ("a.step", "b.step"))
    assert len(after) == 5
    for old in before:
        (new,) = (new for new in after if (new.shape.Center() - old.shape.Center() - cq.Vector(0, 0, 7)).Length < 0.1)
        assert (re.sub(r" \(\d\)", "", new.path), new.color) == (old.path, old.color)
    assert (tmp_path / "b.step").read_text().count("MANIFOLD_SOLID_BREP") == 3 + ("drill" in shape)


def test_the_plans_style_wins(machine, run, tmp_path):
    run('output x = load("a.step") |> style(color="red")', files=["b.step"])
    assert {leaf.color for leaf in leaves_in(tmp_path / "b.step")} == {RED}


def test_a_lone_part_keeps_its_name_and_colour(file, run, tmp_path):
    cq.Assembly(box(), name="housing", color=cq.Color(*BLUE)).export(str(file))
    file.write_text(file.read_text().replace("housing", r"Geh\X2\00E4\X0\use"))
    assert not errors(run('output x = load("a.step", name="Gehäuse") |> drill(d=2, at=(5, 5))', files=["b.step"]))
    assert [(leaf.path, leaf.color) for leaf in leaves_in(tmp_path / "b.step")] == [("Gehäuse", BLUE)]


def test_pieces_are_in_their_usual_order(machine, run):
    heights = '[centroid(p).z for p in pieces(load("a.step") |> rotate(180deg, axis=X))]'
    assert run(f"output z = {heights}")["outputs"][0]["value"] == pytest.approx([-4.5, -4.5, -1, -1, 2.5])


def test_one_part_by_its_name(machine, run, refusal, volume, tmp_path):
    assert volume('load("a.step", name="base")') == pytest.approx(12500)
    assert volume('load("a.step", name="left")') == pytest.approx(160 + 5 * pi)
    assert run('output x = load("a.step", name="right/pin")')["outputs"][0]["centroid"] == pytest.approx([38, 38, 4.5])
    assert "`left/pin` and `right/pin`" in refusal('load("a.step", name="pin")')["hint"]
    (unchecked,) = check_plan('output x = load("a.step", name="bsae")', tmp_path)
    assert (unchecked.code, unchecked.hint) == ("no-such-part", "did you mean `base`?")


def test_a_part_that_the_plan_cuts_in_two_is_still_an_error(machine, refusal):
    assert refusal('load("a.step") - box(x=5..6, y=5..15, z=0..9)')["code"] == "disconnected"


def test_overlapping_parts_stay_the_same_parts(file, run, tmp_path):
    pin = cq.Solid.makeCylinder(2, 8, (5, 5, 1))
    cq.Assembly(name="top").add(box(), name="block").add(pin, name="pin").export(str(file))
    run('output x = pieces(drill(load("a.step"), d=2, at=(5, 5)) & box(x=30, y=30, z=8))', files=["b.step"])
    volumes = {leaf.path: leaf.shape.Volume() for leaf in leaves_in(tmp_path / "b.step")}
    assert volumes == pytest.approx({"top/block": 800 - 8 * pi, "top/pin": 21 * pi})


def test_a_flaw_that_came_with_a_solid_is_no_error_but_a_new_one_is(file, run, tmp_path):
    box(20, 20, 5).cut(cq.Solid.makeCylinder(3, 5, (3, 10, 0))).exportStep(str(file))
    plan = 'output x = load("a.step") |> move(z=3) |> drill(d=2, at=({}, 4))'
    report = run(plan.format(15), files=["b.step", "b.stl", "b.3mf", "b.3dm"])
    assert (report["ok"], codes(report)) == (True, ["imported-flaw"])
    assert codes(run(plan.format(19))) == ["zero-thickness"]


class TestExternalParts:
    @pytest.fixture(autouse=True)
    def files(self, tmp_path):
        for source in FAULTS.glob("step_external_*.st*p"):
            shutil.copy(source, tmp_path / source.name.replace("step_external_parts", "a"))

    def test_they_are_watched_and_count_for_the_cache(self, run, tmp_path):
        plan, cache = 'output x = parts("a.step")', str(tmp_path / "cache")
        report = run(plan, cache=cache, files=["b.step"])
        assert str(tmp_path / "step_external_cube.stp") in report["reads"]
        assert [leaf.path for leaf in leaves_in(tmp_path / "b.step")] == ["top/block", "top/cube"]
        box(1, 2, 3).exportStep(str(tmp_path / "step_external_cube.stp"))
        output = run(plan, cache=cache)["outputs"][0]
        assert (output["volume"], output["max"][0]) == pytest.approx((12006, 41))

    @pytest.mark.parametrize("written", [r"C:\\\\work\\\\STEP_external_cube.stp", "elsewhere/step_external_cube.stp"])
    def test_a_name_from_another_computer(self, volume, tmp_path, written):
        edit(tmp_path / "a.step", r"step_external_cube\.stp", written, count=0)
        assert volume('load("a.step")') == pytest.approx(13000)

    def test_one_that_is_missing_or_cut_short_is_named(self, refusal, tmp_path):
        edit(cube := tmp_path / "step_external_cube.stp", r"#100 =.*", "")
        assert "`step_external_cube.stp` isn't a whole STEP file" in refusal()["message"]
        cube.unlink()
        assert "there is no file `step_external_cube.stp`" in refusal()["message"]
        edit(tmp_path / "a.step", r"step_external_cube\.stp", "cube.CATPart", count=0)
        assert "`cube` in `cube.CATPart`" in refusal()["message"]

    def test_they_keep_to_the_plans_folder(self, tmp_path):
        (inner := tmp_path / "inner").mkdir()
        edit(tmp_path / "a.step", "step_external_", "../step_external_", count=0)
        shutil.move(tmp_path / "a.step", inner)
        assert build('output x = load("a.step")', directory=str(inner))["volume"] == pytest.approx(13000)
        assert codes(run_plan('output x = load("a.step")', directory=str(inner), root=".")) == ["outside-folder"]

    def test_files_that_hold_each_other(self, refusal, tmp_path):
        shutil.copy(tmp_path / "a.step", cube := tmp_path / "step_external_cube.stp")
        edit(cube, r"step_external_cube\.stp", "a.step", count=0)
        assert "each hold the other" in refusal()["message"]


@pytest.mark.parametrize("name", ["ftc_11", "foxtrot", "1N4148", "YS-SK", "red_cube", "hand_Link"])
def test_files_from_other_programs(shared, run, tmp_path, name):
    entries = map(json.loads, (shared / "outside" / "manifest.jsonl").read_text().splitlines())
    entry = next(entry for entry in entries if name in entry["file"])
    (tmp_path / "a.step").write_bytes(gzip.decompress((shared / "outside" / f"{entry['file']}.gz").read_bytes()))
    (output,) = run('output x = load("a.step")', files=["b.step", "b.3dm", "b.stl"])["outputs"]
    assert (output["volume"], output["solids"]) == (pytest.approx(entry["volume"], rel=0.005), entry["pieces"])
    assert read_solid(tmp_path / "b.step") == (True, pytest.approx(output["volume"], rel=0.005))

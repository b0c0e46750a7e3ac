"""Resuming, the folder and the summaries, with the real kernel in this process."""

from pathlib import Path

import ezdxf
import pytest
from ezdxf import bbox
from PIL import Image, ImageColor

from pacdsl.apps.batch import contact_sheet, lettering, local, plot
from pacdsl.apps.batch.folder import Folder
from pacdsl.runtimes.run import execute
from tests.apps.batch.support import PLATE, batch, listing, plate_volume, results

SUMMARIES = ["contact-sheet.png", "plot.png", "results.csv"]


@pytest.fixture(autouse=True)
def built(monkeypatch):
    """The names of the variants that have been built."""
    names = []

    def build_here(work, drafts, jobs):
        for variant, request in work:
            names.append(variant.name)
            yield variant, execute({**request, "files": [str(drafts / name) for name in request["files"]]})

    monkeypatch.setattr(local, "build_here", build_here)
    Path("part.pac").write_text(PLATE)
    return names


def run(table, *options):
    Path("t.csv").write_text(table, encoding="utf-8")
    return batch("part.pac", "--table", "t.csv", "--out", "out", *options)


def colors(name):
    with Image.open(Path("out", name)) as image:
        return {color for _, color in image.convert("RGB").getcolors(1 << 20)}


def test_rows_files_and_pictures():
    done = run("name,w,d\ngood,30,6\nsplit,30,25\nwide,70,6\n", "--format", "step,stl")
    assert done.exit_code == 1
    assert "1 ok, 2 failed" in done.stdout
    good, split, wide = results()
    assert float(good["volume"]) == pytest.approx(plate_volume(30, 6))
    assert [good[column] for column in ("w", "status", "size_x", "half", "error")] == ["30", "ok", "30", "15", ""]
    assert [split[column] for column in ("status", "error_code", "error_at")] == ["error", "disconnected", "part.pac:4"]
    assert (wide["w"], wide["error_code"]) == ("70", "out-of-range")
    assert listing() == sorted(["good.step", "good.stl", *SUMMARIES])
    assert ImageColor.getrgb(lettering.FAILED) in colors("contact-sheet.png")

    assert run("name,w,d\ngood,30,6\n", "--format", "step,stl").exit_code == 0
    assert ImageColor.getrgb(lettering.FAILED) not in colors("contact-sheet.png")


def test_a_format_may_hold_only_some_outputs_and_a_drawing_has_no_column():
    Path("part.pac").write_text(PLATE + "output blank = rect(u=w, v=20)\noutput sheet = drawing(plate)")
    assert run("name,w\n{output},30\n", "--format", "pdf,dxf:blank").exit_code == 0
    assert listing() == sorted(["_output}.dxf", "_output}.pdf", *SUMMARIES]) and "sheet" not in results()[0]
    assert bbox.extents(ezdxf.readfile("out/_output}.dxf").modelspace()).size.xyz == pytest.approx((30, 20, 0))
    assert "no output `blnak`" in run("w\n30\n", "--format", "dxf:blnak").output
    assert "give 'dxf' once" in run("w\n30\n", "--format", "dxf:blank", "--format", "dxf").output


def test_meshes_alone_are_written_as_stl_by_default(built):
    Path("part.pac").write_text("param w: Length = 1mm\noutput cube = mesh(box(x=w, y=1, z=1))")
    assert [run("name,w\nwide,30\n").exit_code for _ in range(2)] == [0, 0]
    assert (listing(), built) == (sorted(["wide.stl", *SUMMARIES]), ["wide"])


def test_results_are_in_the_plans_unit_and_no_heading_repeats():
    Path("part.pac").write_text(
        "units cm\nparam volume: Length = 1\nparam tilt: Angle = 0.25turn\noutput a = box(x=volume, y=1, z=1)\n"
        "output b = box(x=1, y=1, z=3..4)\noutput status = area(b)\noutput volume"
    )
    assert run("volume\n20mm").exit_code == 0
    wanted = {"param.volume": "2", "tilt": "90", "status": "ok", "volume": "3", "a.volume": "2", "size_z": "4"}
    assert results()[0].items() >= {**wanted, "output.status": "6", "output.volume": "2", "unit": "cm"}.items()


def test_only_what_has_changed_is_built_again(built):
    Path("lib.pac").write_text("fn thick() -> Length {\nreturn 5\n}")
    # Only variant b reads the geometry file.
    plan = 'use "lib.pac"\nparam w: Length = 1\noutput part = load("in.step") if w > 5 else box(x=w, y=1, z=thick())\n'
    Path("part.pac").write_text(plan)

    def write_step(size):
        assert execute({"source": f"output a = box(x={size}, y=1, z=1)", "files": ["in.step"]})["ok"]

    def again(*options, table="name,w\na,2\nb,9"):
        built.clear()
        assert run(table, *options).exit_code == 0
        return built, [row["volume"] for row in results()]

    write_step(7)
    assert again() == (["a", "b"], ["10", "7"])
    assert again() == ([], ["10", "7"])
    Path("out/b.step").unlink()
    assert again(table="name,w\nb,9\na,2") == (["b"], ["7", "10"])
    write_step(8)
    assert again() == (["a", "b"], ["10", "8"])
    Path("lib.pac").write_text("fn thick() -> Length {\nreturn 6\n}")
    assert again() == (["a", "b"], ["12", "8"])
    Path("part.pac").write_text(plan.replace("y=1", "y=2"))
    assert again() == (["a", "b"], ["24", "8"])
    assert again(table="name,w\na,3\nb,9") == (["a"], ["36", "8"])
    assert again("--format", "stl")[0] == ["a", "b"]
    assert listing() == ["a.stl", "b.stl", *SUMMARIES]


def test_a_variant_that_now_fails_has_no_files_and_is_finished(built):
    run("name,d\na,4")
    run("name,d\na,25")
    assert listing() == SUMMARIES
    assert run("name,d\na,25").exit_code == 1
    assert len(built) == 2
    run("name,d\na,25", "--redo", "failed")
    assert len(built) == 3


@pytest.mark.parametrize("name", ["a.step", "results.csv"])
def test_a_file_that_is_not_ours_is_never_replaced(built, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    done = run("name,d\na,4")
    assert (done.exit_code, built) == (1, [])
    assert f"already has `{name}`" in done.stderr
    assert Path("out", name).read_text() == "mine"


def test_files_that_were_edited_or_belong_to_other_variants_are_kept():
    run("name,d\na,4\nb,5")
    Path("out/a.step").write_text("edited")
    assert "a (changed 1).step" in run("name,d\na,4").stderr
    assert Path("out/a (changed 1).step").read_text() == "edited"
    assert listing() == ["a (changed 1).step", "a.step", "b.step", *SUMMARIES]


def test_a_file_that_the_plan_reads_is_never_an_output():
    run("name,d\na,4")
    Path("part.pac").write_text('param d: Length = 1\noutput part = load("out/a.step") |> move(x=d)')
    assert "output-is-input" in run("name,d\na,4").stderr
    assert "a.step" in listing()


def test_one_batch_at_a_time():
    with Folder(Path("out")):
        assert "another batch" in run("d\n4").stderr


def test_text_stays_text_and_in_the_folder(tmp_path):
    Path("part.pac").write_text(
        'param t: Text = ""\nparam x: Number = 0\nrequire x < 1, t\noutput part = sphere(d=1)\noutput said = t'
    )
    run('name,t,x\n../up,=1+1,-2\n@a,"a;-b $\\x$",2')
    up, other = results()
    assert [up[column] for column in ("t", "said", "x", "files")] == ["'=1+1", "'=1+1", "-2", "_._up.step"]
    assert (other["name"], other["error"]) == ("'@a", "a;'-b $\\x$")
    assert [file.parent.name for file in tmp_path.rglob("*.step")] == ["out"]


def test_a_sample_that_a_measurement_rules_out_is_no_failure():
    Path("part.pac").write_text(
        "param n: Int = 1 in 1..4\nfn small(s: Solid) -> Solid {\nrequire volume(s) < 2.5\nreturn s\n}\n"
        "output part = small(box(x=n, y=1, z=1))"
    )
    done = batch("part.pac", "--samples", "4", "--out", "out", "--format", "none")
    assert done.exit_code == 0
    assert sorted(row["n"] for row in results()) == ["1", "2"]
    assert "not counted: 2" in done.stderr


def test_many_variants_get_pages_and_many_parameters_a_plot(monkeypatch):
    monkeypatch.setattr(contact_sheet, "PER_PAGE", 8)
    lines = [f"param p{n}: Number = 0 in 0..1" for n in range(7)]
    Path("part.pac").write_text("\n".join([*lines, "expect p6 < 0.5", "output total = p0 + p1 + p2 + p3 + p4 + p5"]))
    assert batch("part.pac", "--samples", "20", "--out", "out").exit_code == 1
    assert listing() == ["contact-sheet-2.png", "contact-sheet-3.png", *SUMMARIES]
    assert all((row["status"] == "ok") == (float(row["p6"]) < 0.5) for row in results())
    batch("part.pac", "--grid", "p0=0", "--out", "out")
    assert listing() == SUMMARIES


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("part.pac", 2, "exactly one of"),
        ("part.pac --samples 2 --grid w=10", 2, "exactly one of"),
        ("part.pac --grid w", 2, "NAME=A,B,C"),
        ("part.pac --grid w=10 --seed 1", 2, "goes with --samples"),
        ("part.pac --samples 2 --format obj", 2, "not one of"),
        ("part.pac --grid ww=10", 1, "did you mean `w`"),
        ("part.pac --grid w=10 -p w=20", 1, "both"),
        ("part.pac --grid w=10 -p d=true", 1, "type-mismatch"),
        ("part.pac --table none.csv", 1, "can't be read"),
        ("none.pac --samples 2", 1, "there is no file"),
        ("part.pac --samples 2 --out part.pac", 1, "can't write"),
    ],
)
def test_wrong_use(built, arguments, status, words):
    done = batch(*arguments.split())
    assert (done.exit_code, built) == (status, [])
    assert words in done.stderr


def test_masses_and_records_are_read_sampled_and_written_in_the_plans_units():
    Path("part.pac").write_text(
        "units m\nparam load: Mass = 2kg in 1kg..3kg\nparam rho: Density = 1g / 1cm3 in 0.5g / 1cm3 .. 2g / 1cm3\n"
        'param tank: {w: Length, mark: Text} = {w: 1, mark: "A"}\n'
        "output total = load + mass(box(x=tank.w, y=1, z=1), density=rho)"
    )
    Path("table.csv").write_text('load (g),rho,tank\n1500,800 kg/m3,"{mark: ""B, left"", w: 50 cm}"\n')
    assert batch("part.pac", "--table", "table.csv", "--out", "out", "--format", "none", "-j", "1").exit_code == 0
    assert [results()[0][name] for name in ("load", "rho", "tank", "total")] == [
        *("1.5", "800", "{w: 0.5, mark: B, left}", "401.5")
    ]
    assert batch("part.pac", "--samples", "2", "--out", "ends", "--format", "none", "-j", "1").exit_code == 0
    assert [row["total"] for row in results("ends")] == ["501", "2003"]


def test_a_variant_named_results_leaves_room_for_the_results():
    Path("part.pac").write_text("param w: Length = 3mm\noutput rows = [{w: w}]")
    Path("sizes.csv").write_text("name,w\nresults,4\n")
    assert batch("part.pac", "--table", "sizes.csv", "--format", "csv", "--out", "out").exit_code == 0
    assert [(row["name"], row["files"]) for row in results()] == [("results", "_results.csv")]


def test_a_plane_is_in_the_results():
    Path("part.pac").write_text("units m\nparam h: Length = 1\noutput level = plane(z=h)")
    assert batch("part.pac", "--grid", "h=2", "--out", "out").exit_code == 0
    assert results()[0]["level"] == "{at: (0, 0, 2), u: (1, 0, 0), v: (0, 1, 0), normal: (0, 0, 1)}"


@pytest.mark.parametrize(
    ("declared", "values", "label"),
    [("Density = 1kg/1m3", "2kg/m3,3kg/m3", "p (kg/m³)"), ("Mass = 1kg", "2kg,3kg", "p (kg)"), ("Int = 1", "2,3", "p")],
)
def test_the_plots_axis_has_the_unit_of_its_numbers(monkeypatch, declared, values, label):
    scales = []
    monkeypatch.setattr(plot, "_label", lambda axis, set_limits, scale, shown: scales.append(scale))
    Path("part.pac").write_text(f"units m\nparam p: {declared}\noutput same = p")
    batch("part.pac", "--grid", f"p={values}", "--out", "out")
    assert (scales[0].label, scales[0].places) == (label, pytest.approx([2, 3]))

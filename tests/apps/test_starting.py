"""`pacdsl new --from`: a first plan for someone else's file."""

import gzip
import math
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from pacdsl.apps.cli import main
from tests.plans import run_plan


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pacdsl(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def started(*files):
    """The plan's text, and its outputs by name. The plan is in another folder than its files."""
    assert pacdsl("new", "job/first", *(f"--from={file}" for file in files)).exit_code == 0
    assert pacdsl("fmt", "--check", "job/first.pac").exit_code == 0
    text = Path("job/first.pac").read_text(encoding="utf-8")
    report = run_plan(text, directory=str(Path("job").resolve()))
    assert report["diagnostics"] == []
    return text, {output["name"]: output for output in report["outputs"]}


def test_geometry_files_whose_names_are_alike_and_no_identifiers():
    plan = "output plate = box(x=40, y=20, z=5) |> drill(d=6, at=(10, 0))\noutput outline = section(plate, z=1)"
    files = ["3 plate.STEP:plate", "3 plate.dxf:outline", "if.stl:plate"]
    assert run_plan(plan, directory=str(Path.cwd()), files=files)["ok"]
    _, outputs = started("3 plate.STEP", "3 plate.dxf", "if.stl")
    assert outputs["part_3_plate"]["volume"] == pytest.approx(5 * (800 - 9 * math.pi))
    assert [(row["at"], row["d"]) for row in outputs["part_3_plate_holes"]["value"]] == [([10, 0, 5], 6)]
    assert outputs["part_3_plate_2"]["area"] == pytest.approx(800 - 9 * math.pi)
    assert outputs["if_2"]["type"] == "Mesh"


def test_a_rhino_file_by_its_layers_and_names():
    plan = """units m
output core = box(x=2, y=2, z=9) |> style(layer="Site::Built", name="Lift core")
output posts = [cylinder(d=1, z=3, at=(x, 9)) |> style(layer="Posts", name=str(x)) for x in [1, 5]]
output kerb = line((0, 0, 0), (7, 0, 0)) |> style(layer="Posts")"""
    assert run_plan(plan, directory=str(Path.cwd()), files=["site.3dm"])["ok"]
    text, outputs = started("site.3dm")
    assert "units m\n" in text and "by its name: `1` and `5`" in text
    assert outputs["lift_core"]["volume"] == pytest.approx(36e9)
    assert (len(outputs["posts_solids"]["items"]), outputs["kerb"]["length"]) == (2, pytest.approx(7000))


def test_blocks_in_several_pieces(shared):
    Path("blocks.3dm").write_bytes(gzip.decompress((shared / "rhino/files/blocks.3dm.gz").read_bytes()))
    assert len(started("blocks.3dm")[1]["default"]["items"]) == 6


def test_a_tables_types_come_from_its_headings_and_cells():
    rows = [
        "Survey",
        "",
        "Point No.;X (m);Y;Turn (°);Count;Share;Cost (€);Note",
        "007;1,5;2 m;90;3;0,5;4;",
        "8;2;3 cm;0;4;1;5;a",
    ]
    Path("t.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    text, outputs = started("t.csv")
    first = {"point_no": "007", "x": 1500, "y": 2000, "turn": 90, "count": 3, "share": 0.5, "cost": 4}
    assert outputs["t"]["value"][0] == first
    assert "`Note`, is not read" in text


def test_each_sheet_of_a_workbook_and_its_text_stays_text():
    book = Workbook()
    book.active.append(["A cover"])
    for row in (["Mark", "Width [cm]", "x\noutput y = 1 #"], ["D1", 90, 1]):
        (book['Doors "A"'] if len(book.worksheets) > 1 else book.create_sheet('Doors "A"')).append(row)
    book.save("t.xlsx")
    assert {name: output["value"] for name, output in started("t.xlsx")[1].items()} == {
        "doors_a": [{"mark": "D1", "width": 900}]
    }


@pytest.mark.parametrize("command", ["run", "check", "fmt"])
def test_a_file_that_is_taken_for_a_plan_leads_here(command):
    Path("motor.STEP").write_text("ISO-10303-21;")
    assert '`pacdsl new --from "motor.STEP"`' in pacdsl(command, "motor.STEP").stderr


@pytest.mark.parametrize(("file", "words"), [("a.dwg", "not a kind of file"), ("a.step", "there is no file")])
def test_a_file_that_cannot_be_read_starts_nothing(file, words):
    assert words in pacdsl("new", "--from", file).stderr
    assert not list(Path().iterdir())


def test_a_plan_in_a_linked_folder_finds_its_file():
    Path("deep/er").mkdir(parents=True)
    Path("job").symlink_to("deep/er")
    Path("sizes.csv").write_text("mark,count\nA,2\n")
    text, outputs = started("sizes.csv")
    assert ('"../../sizes.csv"' in text, outputs["sizes"]["value"]) == (True, [{"mark": "A", "count": 2}])


def test_a_column_of_sizes_with_a_word_in_it_is_read_as_text_and_says_why():
    Path("parts.csv").write_text("Part;Length (mm)\nA;600\nB;tbd\n")
    text, outputs = started("parts.csv")
    assert "since cell B3 is no number" in text
    assert outputs["parts"]["value"][1] == {"part": "B", "length": "tbd"}

"""Tables in CSV files and workbooks, and choosing what a file holds."""

import csv
from zipfile import ZipFile

import ezdxf
import pytest
import trimesh
from openpyxl import load_workbook

from tests.plans import errors, run_plan

TYPE = "[{mark: Text, area: Area, at: Point, turn: Angle, mass: Mass, n: Int, ok: Bool}]"
SCHEDULE = f"""units m
rows: {TYPE} = [
  {{mark: "=1+1", area: 2.5, at: (1, 2, 0.1 + 0.2), turn: 0.25turn, mass: 1500g, n: 2, ok: true}},
  {{mark: "Tür, \\"7\\"", area: 1cm2, at: (0, 0), turn: 0, mass: 0, n: -1, ok: false}},
]
output rows
"""
HEADINGS = ["mark", "area (m2)", "at.x (m)", "at.y (m)", "at.z (m)", "turn (deg)", "mass (kg)", "n", "ok"]
SHAPES = """output lid = box(x=1, y=2, z=3)
output base = box(x=1, y=2, z=4)
output blank = rect(u=4, v=4)
output bends = [line((0, 0), (1, 0))]
output scrap = circle(d=1)
output count = 2
output sizes = [{d: 1mm}]
"""


def written(plan, folder, *files):
    report = run_plan(plan, directory=str(folder), files=list(files))
    assert report["diagnostics"] == []
    return report


def test_a_csv_file_has_plain_numbers_and_no_formula(tmp_path):
    written(SCHEDULE, tmp_path, "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            HEADINGS,
            ["'=1+1", "2.5", "1", "2", "0.3", "90", "1.5", "2", "true"],
            ['Tür, "7"', "0.0001", "0", "0", "0", "0", "0", "-1", "false"],
        ]


def test_a_workbook_has_a_sheet_for_each_table_and_no_formula(tmp_path):
    long = "a_name_that_is_too_long_for_a_sheet"
    written(f"{SCHEDULE}output {long}_1 = rows[:1]\noutput {long}_2 = rows[:0]", tmp_path, "all.xlsx")
    book = load_workbook(tmp_path / "all.xlsx")
    assert [(len(sheet.title), sheet.max_row) for sheet in book] == [(4, 3), (31, 2), (28, 1)]
    assert list(book["rows"].values)[:2] == [tuple(HEADINGS), ("=1+1", 2.5, 1, 2, 0.3, 90, 1.5, 2, True)]
    assert b"<f>" not in ZipFile(tmp_path / "all.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_a_written_table_reads_back_in_another_unit(name, tmp_path):
    written(SCHEDULE, tmp_path, name)
    (tmp_path / "schedule.pac").write_text(SCHEDULE, encoding="utf-8")
    plan = f'units in\nrows: {TYPE} = read("{name}")\nexpect rows == build("schedule.pac").rows\noutput rows'
    assert written(plan, tmp_path)["expectations"][0]["ok"]


def test_a_file_can_be_limited_to_some_outputs(tmp_path):
    report = written(SHAPES, tmp_path, "cut.dxf:blank,bends", "lid.stl:lid")
    assert report["files"] == ["cut.dxf", "lid.stl"]
    assert {entity.dxf.layer for entity in ezdxf.readfile(tmp_path / "cut.dxf").modelspace()} == {"blank", "bends"}
    assert trimesh.load(tmp_path / "lid.stl").volume == pytest.approx(6)


def test_a_file_for_each_output_that_the_format_holds(tmp_path):
    report = written(SHAPES, tmp_path, "out/{output}.stl", "out/{output}.csv", "{output}.svg:scrap")
    assert report["files"] == ["out/lid.stl", "out/base.stl", "out/sizes.csv", "scrap.svg"]
    assert trimesh.load(tmp_path / "out/base.stl").volume == pytest.approx(8)


@pytest.mark.parametrize(
    ("plan", "files", "words"),
    [
        (SHAPES + "output more = sizes", ["a.csv"], "holds one table"),
        (SHAPES, ["a.csv:lid"], "no table"),
        (SHAPES, ["a.stl:lids"], "did you mean `lid`"),
        (SHAPES, ["a.stl:count"], "no shape and no table"),
        (SHAPES, ["a.stl:lid", "a.stl:base"], "written twice"),
        (SHAPES + "output Lid = base", ["{output}.stl"], "differ only by case"),
        (SCHEDULE, ["{output}.stl"], "can't hold any"),
        (SCHEDULE + 'old: [{n: Int}] = read("rows.csv")\noutput n = len(old)', ["{output}.csv"], "read by the plan"),
    ],
)
def test_a_file_that_cant_be_as_asked_is_refused(plan, files, words, tmp_path):
    (tmp_path / "rows.csv").write_text("n\n1\n")
    (error,) = errors(run_plan(plan, directory=str(tmp_path), files=files))
    assert words in f"{error['message']} {error['hint']}"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["n\n1\n"]


def test_a_workbook_leaves_out_what_xml_cannot_hold(tmp_path):
    written('plan "a\ufffeb"\noutput rows = [{mark: "c\uffffd"}]', tmp_path, "all.xlsx")
    book = load_workbook(tmp_path / "all.xlsx")
    assert (book.properties.title, list(book["rows"].values)) == ("a b", [("mark",), ("c d",)])

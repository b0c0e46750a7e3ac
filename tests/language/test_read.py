"""`read`: tables as people save them."""

import math
import re
import zipfile

import pytest
from openpyxl import Workbook

from tests.plans import check_plan, run_plan

SURVEY = "[{point_name: Text, x: Length}]"
ROWS = [{"point_name": "A", "x": 1500}, {"point_name": "007", "x": 2250}]


def read(folder, content, of_type=SURVEY, name="t.csv", more="", unit="mm"):
    if content is not None:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    plan = f'units {unit}\nrows: {of_type} = read("{name}"{more})\noutput rows'
    if found := check_plan(plan, folder):
        return f"{found[0].code}: {found[0].message}; {found[0].hint}"
    return run_plan(plan, directory=str(folder))["outputs"][0]["value"]


def workbook(folder, *rows, formats=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.create_sheet("Other").append(["point name", "x"])
    book.save(folder / "t.xlsx")


@pytest.mark.parametrize(
    "content",
    [
        "point_name,x\nA,1500\n007,2250",
        "Survey in March (sizes in mm)\npoint_name,x\nA,1500\n007,2250",
        "Survey in cm\npoint_name,x (m)\nA,1.5\n007,2.25",
        "\ufeffPOINT NAME,X (m),notes\r\nA,1.5,\r\n\r\n007,2.25,fine\r\n,,\r\n",
        "Site survey\nby the office, 2024\n\nx [m];Point Name\n1,5;A\n2,25;007\n",
        "Point-Name\tx_cm\nA\t150\n007\t2.25 m\n",
        'point name, x\n"A", "1,500.0"\npoint name, x\n007, 2250mm\n',
        "point name;x;load\n-;[m];kN\nA;1,5;3\n007;2,25;4\n",
        "point name,x \uff08m\uff09\nA,\uff11\uff0e\uff15\n007,2.25\n",
    ],
)
def test_a_table_is_the_same_however_it_was_saved(content, tmp_path):
    assert read(tmp_path, content) == ROWS


@pytest.mark.parametrize(
    ("footer", "left_out"),
    [
        ("* Measured to the kerb\n", [4]),
        ("All heights are above datum, and were checked twice\nDraft\n", [4, 5]),
        ("\nDraft,\n", [5]),
        ("Rows exported:,2\n", [4]),
        ("Total,3750,without the annex\nEstimated\n", [4, 5]),
        ("Total length (mm),3751\n\nSource: the survey\n", [4, 6]),
        ("Total,\n", [4]),
        ("Gesamtlänge,3750\n", [4]),
        (",3750\n", [4]),
    ],
)
@pytest.mark.parametrize("of_type", [SURVEY, "[{point_name: Text}]", "[{x: Length}]"])
def test_totals_and_notes_are_left_out_and_named(footer, left_out, of_type, tmp_path):
    (tmp_path / "t.csv").write_text("point name,x\nA,1500\n007,2250\n" + footer, encoding="utf-8")
    report = run_plan(f'rows: {of_type} = read("t.csv")\noutput rows', directory=str(tmp_path))
    (warning,) = report["diagnostics"]
    assert (warning["code"], re.findall(r"row (\d)", warning["message"])) == ("rows-left-out", list(map(str, left_out)))
    assert report["outputs"][0]["value"] == [{key: row[key] for key in row if f"{key}:" in of_type} for row in ROWS]


def test_subtotals_are_told_from_data_by_their_sums(tmp_path):
    rows = [
        ["A", 1],
        ["B", 2],
        ["Level 1 total", 3],
        ["Total station", 5],
        ["Average", 7],
        ["Subtotal", 12],
        ["Sum", 15],
    ]
    workbook(tmp_path, ["point name", "x"], *rows)
    report = run_plan(f'rows: {SURVEY} = read("t.xlsx")\noutput rows', directory=str(tmp_path))
    assert [row["x"] for row in report["outputs"][0]["value"]] == [1, 2, 5, 7]


def test_accents_are_the_same_however_they_are_stored(tmp_path):
    assert read(tmp_path, "gro\u0308ße\nTu\u0308r", "[{größe: Text}]") == [{"größe": "Tür"}]


def test_a_bare_number_takes_the_plans_unit(tmp_path):
    assert read(tmp_path, "point name,x\nA,1.5\n007,2250mm", unit="m") == ROWS


def test_a_remark_in_brackets_is_passed_over_unless_the_column_has_a_unit(tmp_path):
    text = "Offer\nCost (€),Cost of delivery (€),Maker [if known]\n12.5,3,Acme"
    assert read(tmp_path, text, "[{cost: Number, maker: Text}]") == [{"cost": 12.5, "maker": "Acme"}]
    assert "has no column `cost`" in read(tmp_path, text, "[{cost: Length}]")


def test_each_type_of_column(tmp_path):
    columns = "{n: Int, ok: Bool, turn: Angle, mass: Mass, rho: Density, share: Number,"
    columns += " at: Point, to: Point2, way: Direction}"
    text = "n,ok,turn (deg),mass,rho (kg/m³),share,at x,at_y (m),at.z,to,way\n"
    text += '3,Yes,90,2 lb,7850,5%,1,2,3,"(4, 5cm)","(0, 3, 0)"'
    (row,) = read(tmp_path, text, f"[{columns}]")
    assert [row.pop(name) for name in ("at", "to", "way")] == [[1, 2000, 3], [4, 50], [0, 1, 0]]
    assert row == pytest.approx({"n": 3, "ok": True, "turn": 90, "mass": 907.18474, "rho": 0.00785, "share": 0.05})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("point name,x\nA,1\nB,\n", "cell B3 (x): it is blank"),
        ("point name,x\nA,1\nB\n", "cell B3 (x): it is blank"),
        ("point name,x\nA,n/a", "cell B2 (x): `n/a` is not a Length"),
        ("point name,x\nA,5deg", "no unit for a Length"),
        ("point name,x (km)\nA,5", "has no column `x`; its headings, in row 1, are `point name` and `x (km)`"),
        ("point name,x,X\nA,1,2", "cell C1: `X` repeats column B"),
        ("point name,x\nA,1,5", "cell C2: `5` is beyond the header's last column"),
        ("point name;x\nA;1.234", "could be 1.234 or 1234; say which mark is decimal"),
        ("point name,x\nA,1\nTotal,2", "looks like a row of totals"),
        ("point name,x,y\nA,1,5\nB,2,6\nTotal length,3,6", "looks like a row of totals"),
        (
            "Survey (all sizes in cm)\npoint name,x\nA,1",
            "cell B3 (x): `1` has no unit, and the table's title speaks of cm",
        ),
        ("Units:,m\npoint name,x\nA,1", "title speaks of m"),
        ("a,b\n1,2", "no row that names any of the columns"),
        ("point name,x\né,1".encode("cp1252"), "is not utf-8 text"),
    ],
)
def test_a_doubtful_table_is_refused_by_cell(content, words, tmp_path):
    assert words in read(tmp_path, content)


def test_the_plan_can_settle_a_doubt(tmp_path):
    content = "point name;x\né;1.234".encode("utf-16")
    assert read(tmp_path, content, more=', decimal="comma", encoding="utf-16"') == [{"point_name": "é", "x": 1234}]


def test_a_workbooks_first_sheet_with_the_units_that_its_formats_show(tmp_path):
    rows = (["Survey"], [], ["Point name", "X"], ["A", 1.5], [7, "2,25 m"], ["B", 1.234])
    workbook(tmp_path, *rows, formats={"B4": '0.00" m"', "A5": "000"})
    assert read(tmp_path, None, name="t.xlsx") == [*ROWS, {"point_name": "B", "x": 1.234}]


@pytest.mark.parametrize(
    ("cell", "words"), [("#REF!", "formula's error"), ("=1+1", "cell A2 (point name): it is blank")]
)
def test_a_formula_with_no_value_is_refused(cell, words, tmp_path):
    workbook(tmp_path, ["point name", "x"], [cell, 1])
    assert words in read(tmp_path, None, name="t.xlsx")


def test_a_workbook_that_is_damaged_or_vast(tmp_path):
    assert "is not a workbook that can be read" in read(tmp_path, "point name,x\nA,1", name="t.xlsx")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101_000_000))
    assert read(tmp_path, None, name="big.xlsx").startswith("limit")


def test_the_type_must_be_declared_and_check_reads_the_file(tmp_path):
    (tmp_path / "t.csv").write_text("turn (rad)\n1\n")
    assert [found.code for found in check_plan('output rows = read("t.csv")', tmp_path)] == ["type-mismatch"]
    plan = 'fn rows() -> [{turn: Angle}] {\n  return read("t.csv")\n}\nrequire rows()[0].turn > 90deg\noutput a = 1'
    (failed,) = check_plan(plan, tmp_path)
    assert f"{math.degrees(1):.6g}deg" in failed.hint


def test_a_workbooks_sheet_by_its_title(tmp_path):
    book = Workbook()
    book.active.title = "Cover"
    book.active.append(["Site survey"])
    points = book.create_sheet("Points ")
    for row in (["point name", "x"], ["A", 1500], ["007", 2250]):
        points.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path, None, name="t.xlsx", more=', sheet="points"') == ROWS
    assert "only its sheet `Cover` was read, and `sheet=` chooses `Points `" in read(tmp_path, None, name="t.xlsx")
    assert "no sheet `Pts`; its sheets are `Cover` and" in read(tmp_path, None, name="t.xlsx", more=', sheet="Pts"')
    assert "is not a workbook" in read(tmp_path, "point name,x\nA,1", more=', sheet="Points"')


@pytest.mark.parametrize("heading", ["fill", "fill (%)"])
def test_a_workbooks_percentages_are_what_they_show(tmp_path, heading):
    workbook(tmp_path, [heading], [0.25], [50], formats={"A2": "0.0%", "A3": '0"%"'})
    assert read(tmp_path, None, "[{fill: Number}]", name="t.xlsx") == [{"fill": 0.25}, {"fill": 0.5}]


def test_text_may_be_blank_if_the_plan_says_what_that_stands_for(tmp_path):
    content, of_type = "x,remarks (mm)\n1,\n2,tbd", "[{x: Length, remarks: Text}]"
    assert 'give `read` a `blank=""`' in read(tmp_path, content, of_type)
    assert read(tmp_path, content, of_type, more=', blank="-"') == [
        {"x": 1, "remarks": "-"},
        {"x": 2, "remarks": "tbd"},
    ]
    assert "it is blank" in read(tmp_path, "x,remarks\n1,a\n,b", of_type, more=', blank=""')

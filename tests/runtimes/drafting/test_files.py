"""Drawings in files, as other programs read them."""

import ezdxf
import pytest
from lxml import etree
from PIL import Image
from pypdfium2 import PdfDocument, raw

from tests.plans import codes, errors, run_plan

BLOCK = "output block = box(x=80, y=50, z=25) |> drill(d=10, depth=15, at=(20, 5))\n"
NOTE = r"<b>&amp; 5%%c ^J {\P} Привет 支架"
SHEET = 'output sheet = drawing(block, paper="A3", scale=2, notes=["{}"])\n'.format(NOTE.replace("\\", "\\\\"))


def write(folder, plan, *names, **request):
    return run_plan(plan, files=list(names), directory=str(folder), **request)


def pages(path):
    return [page.get_textpage().get_text_bounded() for page in PdfDocument(path)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet")
    report = write(folder, BLOCK + SHEET, "a.pdf", "a.svg", "a.dxf", "a.png", "a.step")
    assert codes(report) == ["drawing-incomplete"] and report["diagnostics"][0]["message"].startswith("a.png")
    return folder


def test_a_pdf_has_real_text_and_vectors_on_the_paper_asked_for(files):
    (page,) = PdfDocument(files / "a.pdf")
    assert [side * 25.4 / 72 for side in page.get_size()] == pytest.approx([420, 297], abs=0.01)
    assert {part.type for part in page.get_objects()} == {raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH}
    (text,) = pages(files / "a.pdf")
    assert NOTE in text and "Ø10 ↧15" in text and {"80", "50", "25", "2:1"} <= {*text.split()}


def test_a_dxf_has_real_dimensions_that_measure_what_they_say(files):
    document = ezdxf.readfile(files / "a.dxf")
    audit = document.audit()
    assert not audit.errors and not audit.fixes
    space = document.modelspace()
    found = {dimension.dxf.text: dimension.get_measurement() for dimension in space.query("DIMENSION")}
    assert {"80", "50", "25"} <= found.keys()
    assert found == pytest.approx({text: float(text.split()[0].strip("Ø")) for text in found})
    assert all(len(dimension.get_geometry_block()) for dimension in space.query("DIMENSION"))
    assert 5 in [round(circle.dxf.radius, 6) for circle in space.query('CIRCLE[layer=="OUTLINE"]')]
    assert {"OUTLINE", "CENTRE", "HATCH", "DIMENSIONS"} <= {entity.dxf.layer for entity in space}
    # DXF's own escapes for a per cent sign and a caret.
    assert NOTE.replace("%", "%%%").replace("^", "^ ") in [text.dxf.text for text in space.query("TEXT")]


def test_an_svg_and_a_png_are_the_sheet(files):
    root = etree.parse(files / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("420mm", "297mm")
    assert NOTE in [text.text for text in root.findall(".//{*}text")]
    picture = Image.open(files / "a.png")
    assert picture.width / picture.height == pytest.approx(420 / 297, rel=1e-3) and picture.getextrema() == (0, 255)


def test_a_pdf_has_a_page_for_each_solid_and_can_be_limited(tmp_path):
    plan = BLOCK + "output pin = cylinder(d=8, z=30)\noutput count = 2"
    report = write(tmp_path, plan, "all.pdf", "one.pdf:pin", "{output}.pdf")
    assert not report["diagnostics"] and report["files"] == ["all.pdf", "one.pdf", "block.pdf", "pin.pdf"]
    first, second = pages(tmp_path / "all.pdf")
    assert "block" in first and "1 of 2" in first and "pin" in second and "2 of 2" in second
    (only,) = pages(tmp_path / "one.pdf")
    assert "Ø8" in only and "1 of 1" in only


def test_with_no_drawing_the_flat_formats_keep_their_meaning(tmp_path):
    assert codes(write(tmp_path, BLOCK, "a.dxf")) == ["output-format-unsuited"]
    assert codes(write(tmp_path, "output disc = circle(d=9)", "a.pdf")) == ["output-format-unsuited"]


def test_an_outline_is_never_mixed_with_a_drawing_or_left_out_in_silence(tmp_path):
    plan = BLOCK + "output disc = circle(d=9)\noutput sheet = drawing(block)"
    assert codes(write(tmp_path, plan, "sheet.dxf")) == ["output-left-out"]
    assert not errors(write(tmp_path, plan, "cut.dxf:disc"))
    assert [entity.dxftype() for entity in ezdxf.readfile(tmp_path / "cut.dxf").modelspace()] == ["CIRCLE"]


def test_the_cache_changes_nothing(tmp_path):
    for name in "fresh.pdf", "cached.pdf":
        assert write(tmp_path, BLOCK, name, cache=str(tmp_path / "cache"))["ok"]
    assert (tmp_path / "fresh.pdf").read_bytes() == (tmp_path / "cached.pdf").read_bytes()

"""Fonts, alignment and strokes."""

import string

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from tests.plans import check_plan, run_plan


def save_font(path, width):
    """Its H is a frame 700 tall, with a hole of 200 by 300. In OpenType the hole has a cubic side that is straight."""
    true_type = path.suffix == ".ttf"
    glyphs = {}
    for name in (".notdef", "H"):
        pen = TTGlyphPen(None) if true_type else T2CharStringPen(800, None)
        for contour in ([(0, 0), (width, 0), (width, 700), (0, 700)], [(100, 200), (100, 500), (300, 500), (300, 200)]):
            first, *others = contour[::-1] if true_type else contour
            pen.moveTo(first)
            for point in others:
                pen.lineTo(point)
            if not true_type and first == (100, 200):
                pen.curveTo((250, 200), (120, 200), first)
            pen.closePath()
        glyphs[name] = pen.glyph() if true_type else pen.getCharString(optimize=False)
    builder = FontBuilder(1000, isTTF=true_type)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord("H"): "H"})
    if true_type:
        builder.setupGlyf(glyphs)
    else:
        builder.setupCFF("Frame", {}, glyphs, {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (800, 0)))
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.save(path)


@pytest.mark.parametrize("name", ["frame.ttf", "frame.otf"])
def test_a_font_file_is_used_and_read_again_when_it_changes(name, tmp_path):
    for width in (500, 600):
        save_font(tmp_path / name, width)
        report = run_plan(f'output ink = area(text("HH", height=7, font="{name}"))', directory=str(tmp_path))
        assert report["outputs"][0]["value"] == pytest.approx(2 * (7 * width / 100 - 6))


@pytest.mark.parametrize(
    "claim",
    [
        'bounds(text("Hi\\nthere", height=5, at=(3, 0), align="left")).min.x ~= 3',
        'bounds(text("Hi\\nthere", height=5, at=(3, 0), align="right")).max.x ~= 3',
        '[length(stroke) for stroke in text("H", height=21, stroke=true)] ~= [21, 21, 14]',
        'bounds(text("L", height=21, stroke=true, align="left")).min ~= (0, -10.5, 0)',
        'centroid(text("L", height=21, stroke=true)).y < 0',
        'len(text("T", height=5, stroke=true, at=[(0, 0), (9, 0)])[1]) == 2',
        f'len(text("{string.ascii_letters}{string.digits}!#$%&()*+,-./:;<=>?@[]^_|~°", height=5, stroke=true)) > 90',
    ],
    ids=lambda claim: claim[:40],
)
def test_lettering(claim):
    assert run_plan(f"expect {claim}")["diagnostics"] == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ('"H", font="notes.ttf"', "unreadable"),
        ('"H", font="absent.ttf"', "unreadable"),
        ('"A", font="frame.ttf"', "no-glyph"),
        ('"é", stroke=true', "no-glyph"),
        ('"H", stroke=1 < 2', "type-mismatch"),
        ('"H", stroke=true, font="frame.ttf"', "conflicting-arguments"),
    ],
)
def test_check_refuses(arguments, code, tmp_path):
    save_font(tmp_path / "frame.ttf", 500)
    (tmp_path / "notes.ttf").write_text("This is no font at all.")
    assert [found.code for found in check_plan(f"output label = text({arguments}, height=5)", str(tmp_path))] == [code]

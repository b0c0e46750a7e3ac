"""SVG files."""

from math import acos, pi, sqrt

import pytest

from tests.plans import build, errors, run_plan

PAGE = 'width="100mm" height="80mm" viewBox="0 0 100 80"'
PLATE = '<rect width="60" height="40"/>'
CUT = 'fill="none" stroke="red"'
LENS = 200 * acos(0.5) - 5 * sqrt(300)
RINGS = "M0 0h30v30h-30z M10 10h10v10h-10z"


@pytest.fixture
def run(tmp_path):
    def load(body, page=PAGE, options="", before="", output="s"):
        spaces = (
            'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
        )
        (tmp_path / "a.svg").write_text(f"{before}<svg {spaces} {page}>{body}</svg>", encoding="utf-8")
        return run_plan(f's = load("a.svg"{options})\noutput a = {output}', directory=str(tmp_path))

    return load


def first(report):
    assert report["ok"], errors(report)
    return report["outputs"][0]


@pytest.mark.parametrize(
    ("body", "area"),
    [
        ('<rect width="60" height="40" rx="5"/>', 2400 - 100 + 25 * pi),
        ('<rect width="50%" height="50%" ry="99"/>', 25 * 20 * pi),
        ('<ellipse rx="3" ry="7" transform="rotate(30 5 5) skewX(20) scale(2,-1)"/>', 42 * pi),
        ('<polygon points="0,0 10,0 0,10"/><polyline points="20,0 30,0 20,10"/>', 100),
        ('<path d="M0 0Q10 15 20 0"/>', 100),
        ('<path d="M0 0C0 10 10 10 10 0z"/>', 60),
        ('<path d="M0 0a5 5 0 1110 0a5 5 0 01-10 0"/>', 25 * pi),
        ('<path d="M10 0A10 5 0 1 0 0 5L0 0z"/>', 37.5 * pi),
        ('<path d="M0 0A1 2 90 0 1 20 0z"/>', 25 * pi),
        (f'<path d="{RINGS}"/>', 900),
        (f'<path d="{RINGS}" fill-rule="evenodd"/>', 800),
        ('<path d="M0 0h30v30h-30z M10 10v10h10v-10z"/>', 800),
        ('<circle r="10"/><circle cx="10" r="10" fill="red"/>', 200 * pi - LENS),
        ('<circle r="10"/><circle cx="10" r="10" fill="#FFF"/>', 100 * pi - LENS),
        (PLATE + '<rect x="60" y="10" width="10" height="10"/><rect x="30" width="40" height="5"/>', 2550),
        (
            '<rect width="100" height="80" fill="white"/>' + PLATE + '<circle cx="9" cy="9" r="2" fill="white"/>',
            2400 - 4 * pi,
        ),
        ('<rect width="6" height="4" fill="white"/>', 24),
        ('<circle cx="2" r="7"/><circle cx="3" r="8"/>', 64 * pi),
        (f'<g {CUT}>{PLATE}<circle cx="9" cy="9" r="2"/><path d="M-5 9h70"/></g>', 2400 - 4 * pi),
        (f'{PLATE}<circle cx="9" cy="9" r="2" {CUT}/>', 2400 - 4 * pi),
        ('<g stroke="red"><line x2="9"/><line y2="9"/><path d="M9 0A9 9 0 0 1 0 9"/></g>', 81 * pi / 4),
        (
            f"<style>g > .a {{fill: none; stroke: red}} .b {{display: none}}</style>"
            f'<g><path class="a" d="{RINGS}"/><circle class="b" r="99"/></g>',
            800,
        ),
        (
            PLATE + '<circle r="99" visibility="hidden"/><circle r="99" opacity="0"/>'
            '<circle r="99" fill="none"/><text> </text>',
            2400,
        ),
        (
            '<defs><circle id="c" r="2"/></defs><use href="#c"/><use xlink:href="#c" x="9" transform="scale(2)"/>',
            20 * pi,
        ),
        (
            '<symbol id="s" viewBox="0 0 1 1"><rect width="1" height="1"/></symbol>'
            '<use href="#s" width="9" height="5"/>',
            25,
        ),
        (f'<clipPath id="c"><rect width="100" height="80"/></clipPath><g clip-path="url(#c)">{PLATE}</g>', 2400),
        (f'<switch><foreignObject requiredExtensions="x"/><g>{PLATE}</g></switch>', 2400),
        (f'<svg x="5" width="30" height="20" viewBox="0 0 60 40">{PLATE}</svg>', 600),
        (f'<svg width="30" height="50" overflow="visible">{PLATE}</svg>', 2400),
        (f'<style>@media screen {{circle {{fill: white}}}}</style>{PLATE}<circle cx="9" cy="9" r="2"/>', 2400 - 4 * pi),
        (f'<style>@media print {{circle {{fill: white}}}}</style>{PLATE}<circle cx="9" cy="9" r="2"/>', 2400),
        (f'{PLATE}<switch><title>Bore</title><circle cx="9" cy="9" r="2" fill="white"/></switch>', 2400 - 4 * pi),
        (f'<clipPath id="c"><path d="M-5-5H300L-5 300"/></clipPath><g clip-path="url(#c)">{PLATE}</g>', 2400),
    ],
)
def test_what_is_painted_or_outlined(run, body, area):
    assert first(run(body, output="volume(extrude(s, z=2))"))["value"] == pytest.approx(2 * area)


@pytest.mark.parametrize(
    ("body", "area"),
    [
        ('<path d="M0 0L10 10V0L0 10z"/>', 50),
        (
            '<path fill-rule="evenodd" d="M-10 0a10 10 0 0 0 20 0a10 10 0 0 0-20 0'
            'M0 0a10 10 0 0 0 20 0a10 10 0 0 0-20 0"/>',
            200 * pi - 2 * LENS,
        ),
    ],
)
def test_pieces_that_touch_at_points(run, body, area):
    assert first(run(body))["area"] == pytest.approx(area)


@pytest.mark.parametrize(
    ("page", "scale"),
    [
        ("", 25.4 / 96),
        ('viewBox="5 5 100 80" width="100%"', 25.4 / 96),
        ('width="10cm" height="8cm"', 25.4 / 96),
        ('width="2in" viewBox="0,0,100,80"', 0.508),
        ('width="100pt" height="800pt" viewBox="0 0 100 80"', 25.4 / 72),
    ],
)
def test_units_and_the_flip(run, page, scale):
    output = "[centroid(s).x, centroid(s).y]"
    assert first(run(PLATE, page, output=output))["value"] == pytest.approx([30 * scale, -20 * scale])


def test_a_file_as_illustrator_saves_it(run):
    before = '\ufeff<?xml version="1.0"?>\r\n<!-- x --><!DOCTYPE svg [<!ENTITY st "fill-rule:evenodd">]>'
    assert first(run(f'<path style="&st;" d="{RINGS}"/>', before=before))["area"] == pytest.approx(800)


LAYERS = (
    f'<g inkscape:groupmode="layer" inkscape:label="Cut" {CUT}>{PLATE}<circle cx="9" cy="9" r="2" stroke="blue"/></g>'
    '<g inkscape:groupmode="layer" inkscape:label="Words"><text>A</text></g>'
    '<g inkscape:groupmode="layer" inkscape:label="Old" style="display:none"><circle r="1"/></g>'
)


@pytest.mark.parametrize(("layer", "area"), [("cut", 2400 - 4 * pi), ("Old", pi), ("#ff0000", 2400)])
def test_layers_and_colours(run, layer, area):
    assert first(run(LAYERS, options=f', layer="{layer}"'))["area"] == pytest.approx(area)


def test_curves(run):
    body = f'<path {CUT} d="M0 0h30v-40"/><circle r="1"/>'
    report = run(body, options=', kind="curve"', output="[length(c) for c in s]")
    assert sorted(first(report)["value"]) == pytest.approx([2 * pi, 70])


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (LAYERS, "`Cut` and `Words`"),
        (PLATE + "\n<image/>", "`<image>` on line 2"),
        (PLATE + '<circle cx="9" cy="9" r="2" fill="red"/>', "lies on another"),
        (f'{PLATE}<path {CUT} d="M5 5h9v9h-9v-8"/>', "gap of 1mm at (5, -"),
        (f'{PLATE}<path {CUT} stroke-width="6" d="M9 9h20"/>', "6mm wide"),
        (f'<clipPath id="c"><circle r="30"/></clipPath><g clip-path="url(#c)">{PLATE}</g>', "clip path"),
        (f'<clipPath id="c"><circle r="30" fill="none"/></clipPath><g clip-path="url(#c)">{PLATE}</g>', "clip path"),
        (f'<clipPath id="c"><text>A</text></clipPath><g clip-path="url(#c)">{PLATE}</g>', "clip path"),
        (f'<clipPath id="c"/><g clip-path="url(#c)">{PLATE}</g>', "clip path"),
        ('<circle r="1" transform="scale(1e999)"/>', "too large"),
        (f'<svg width="30" height="50">{PLATE}</svg>', "partly hidden"),
        ('<symbol id="s"><circle r="5"/></symbol><use href="#s" x="20" y="20"/>', "partly hidden"),
        ('<path d="M0 0A1e-200 1e-200 0 0 0 10 0z"/>', "path data"),
        (f'<g mask="url(#m)">{PLATE}</g>', "mask"),
        (PLATE + '<use href="other.svg#a"/>', "isn't in the file"),
        ('<g id="a"><use href="#a"/></g>', "nests over"),
        ('<path d="M0 0h9v9 NaN 3z"/>', "path data"),
        ('<path d="M0 0h9v9L3"/>', "path data"),
        ('<path d="M0 0h9v9C3 3 4 4"/>', "path data"),
        ('<circle r="big"/>', "isn't a length"),
        ('<circle r="1" transform="spin(3)"/>', "transform"),
        ("<g>", "isn't a whole SVG"),
        ("", "holds no curves"),
    ],
)
def test_refusals_name_the_cause(run, body, said):
    (error,) = errors(run(body))
    assert said in error["message"]


@pytest.mark.parametrize("name", ["a.svg", "a.dxf"])
def test_a_written_sketch_comes_back_in_place(tmp_path, name):
    sketch = "rect(u=10..70, v=5..45) - circle(d=8, at=(20, 15))"
    build(f"output a = {sketch}", files=[name], directory=str(tmp_path))
    plan = f'a = load("{name}")\nb = {sketch}\nexpect centroid(a) ~= centroid(b)\noutput c = a'
    assert build(plan, directory=str(tmp_path))["area"] == pytest.approx(2400 - 16 * pi)

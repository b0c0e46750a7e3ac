"""DXF files."""

import gzip
import json
import random
import re
from itertools import pairwise
from math import nan, pi

import ezdxf
import pytest

from pacdsl.compiler.instructions.drawing_files import load_drawing
from pacdsl.dsl.diagnostics import Fault
from tests import graphs
from tests.plans import build, check_plan, run_plan

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def loaded(path, *layers):
    return graphs.body(load_drawing(str(path), "digest", "sketch", layers))


def refusal(path, *layers):
    with pytest.raises(Fault) as caught:
        loaded(path, *layers)
    return caught.value


@pytest.fixture
def drawn(tmp_path):
    def save(draw, units=ezdxf.units.MM, **options):
        drawing = ezdxf.new(units=units, setup=["linetypes"])
        draw(drawing.modelspace())
        drawing.saveas(tmp_path / "tegning é.dxf", **options)
        return tmp_path / "tegning é.dxf"

    return save


def nested(space):
    for radius in (5, 15, 10):
        space.add_circle((0, 0), radius)


def bulges(space):
    space.add_lwpolyline([(0, 0, 0), (10, 0, 1), (10, 4, 0), (0, 4, 1)], format="xyb", close=True)


def loose(space):
    space.add_line((10, 4), (0, 4))
    space.add_line((0, 0), (10, 0))
    space.add_line((10, 0), (0, 0))
    space.add_arc((-10, 2), 2, 90, 270, dxfattribs={"extrusion": (0, 0, -1)})
    space.add_line((0, 0), (0, 4))


def blocks(space):
    space.doc.blocks.new("pin").add_circle((1, 0), 1)
    space.doc.blocks.new("pair").add_blockref("pin", (0, 0), {"xscale": -2, "rotation": 30})
    space.add_blockref("pair", (0, 0)).grid(size=(2, 3), spacing=(10, 10))


def splines(space):
    quarter = [(5, 0), (5, 5), (0, 5)]
    space.add_rational_spline(quarter, [1, 0.5**0.5, 1], degree=2)
    space.add_open_spline([(0, 5), (0, 0), (5, 0)], degree=1)


def annotated(space):
    space.add_polyline2d(SQUARE, close=True)
    space.add_lwpolyline(SQUARE[::-1], close=True)
    space.add_line((-5, 5), (15, 5))
    space.add_text("10 × 10")
    space.add_linear_dim((0, -3), (0, 0), (10, 0)).render()
    space.add_hatch().paths.add_polyline_path(SQUARE)
    space.doc.layers.add("border").off()
    space.add_circle((0, 0), 99, {"layer": "border"})


def hatched(space):
    space.add_hatch().paths.add_polyline_path(SQUARE)


@pytest.mark.parametrize(
    ("draw", "area", "pieces"),
    [
        (nested, 150 * pi, 2),
        (bulges, 40 + 4 * pi, 1),
        (loose, 40 + 2 * pi, 1),
        (blocks, 12 * pi, 6),
        (splines, 25 * pi / 4, 1),
        (annotated, 100, 1),
        (hatched, 100, 1),
    ],
)
@pytest.mark.parametrize(("units", "scale"), [(ezdxf.units.MM, 1), (ezdxf.units.IN, 25.4)])
def test_outlines(drawn, draw, area, pieces, units, scale):
    sketch = loaded(drawn(draw, units))
    assert (sketch.mass.area, sketch.counts.pieces) == (pytest.approx(area * scale**2), pieces)
    assert sketch.valid


@pytest.mark.parametrize("options", [{"units": 0}, {"fmt": "bin"}])
def test_unitless_and_binary_drawings(drawn, options):
    assert loaded(drawn(nested, **options)).mass.area == pytest.approx(150 * pi)


def test_an_outline_with_a_gap_is_not_dropped(drawn):
    def draw(space):
        space.add_circle((5, 5), 20)
        space.add_lwpolyline([*SQUARE, (0, 0.5)])

    fault = refusal(drawn(draw))
    assert (fault.code, "gap of 0.5mm" in fault.message) == ("not-closed", True)


@pytest.mark.parametrize(
    "draw",
    [
        lambda space: space.add_line((1, 1), (nan, 2)),
        lambda space: space.add_lwpolyline([(1, 1), (4, 1), (nan, 3), (1, 4)], close=True),
        lambda space: space.add_circle((nan, 5), 2),
        lambda space: space.add_circle((5, 5), nan),
    ],
)
def test_a_curve_with_no_place_is_not_dropped(drawn, draw):
    path = drawn(lambda space: (space.add_lwpolyline(SQUARE, close=True), draw(space)))
    assert re.search("make no curve|from the origin", refusal(path).message)


def test_outlines_that_cross(drawn):
    assert refusal(drawn(lambda space: [space.add_circle((x, 0), 4) for x in (-2, 2)])).code == "self-crossing"


def test_a_block_that_holds_itself(drawn):
    def draw(space):
        space.doc.blocks.new("loop").add_blockref("loop", (1, 0))
        space.add_blockref("loop", (0, 0))

    assert refusal(drawn(draw)).code == "limit"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 3] + data[-200:],
        lambda data: bytes(range(256)) * 9,
        None,
    ],
)
def test_damaged_and_missing_files(drawn, damage):
    path = drawn(nested)
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    fault = refusal(path)
    assert (fault.code, path.name in fault.message) == ("bad-geometry-file", True)


def lines(*points, **attributes):
    return lambda space: [space.add_line(start, end, attributes) for start, end in pairwise(points)]


def ring(*points, **attributes):
    return lambda space: space.add_lwpolyline(points, close=True, dxfattribs=attributes)


def circle(radius, at=(5, 5), **attributes):
    return lambda space: space.add_circle(at, radius, attributes)


def arc(radius, start, end, at=(5, 5)):
    return lambda space: space.add_arc(at, radius, start, end)


def layer(name, **attributes):
    return lambda space: space.doc.layers.new(name, attributes)


def block(content, at=(0, 0), **attributes):
    def draw(space):
        name = f"B{len(space.doc.blocks)}"
        content(space.doc.blocks.new(name))
        space.add_blockref(name, at, attributes)

    return draw


def all_of(parts):
    return lambda space: [part(space) for part in parts]


def hatch_of_edges(space):
    edges = space.add_hatch().paths.add_edge_path()
    edges.add_line((-3, 0), (3, 0))
    edges.add_ellipse((0, 0), (3, 0), 0.5, 0, 180)


def periodic(space):
    spline = space.add_spline()
    spline.control_points, spline.dxf.degree, spline.knots = [*SQUARE, *SQUARE[:2]], 2, range(9)


PLATE, HOLE, HOLED = ring(*SQUARE), circle(2), 100 - 4 * pi
SIDES = [lines(*ends) for ends in pairwise([*SQUARE, (0, 0)])]
FRAME = [(-20, -20), (277, -20), (277, 190), (-20, 190)]
SMALL_FRAME = [(-20, -20), (30, -20), (30, 20), (-20, 20)]
READ = {
    "overlapping lines": ([*SIDES[1:], lines((0, 0), (7, 0)), lines((10, 0), (3, 0)), lines((4, 0), (5, 0))], 100),
    "overlapping arcs": ([PLATE, arc(2, 10, 200), arc(2, 170, 30), HOLE], HOLED),
    "small gaps": ([PLATE, arc(2, 0.1, 180), arc(2, 180.1, 360)], HOLED),
    "a hole finer than the gap": ([PLATE, circle(0.004)], 100 - 16e-6 * pi),
    "centre lines": ([*SIDES, arc(2, 0, 180), arc(2, 180, 0), lines((-1, 5), (11, 5)), lines((5, -1), (5, 11))], HOLED),
    "a centre mark": ([PLATE, HOLE, *(lines((5, 5), end) for end in [(4, 5), (6, 5), (5, 4), (5, 6)])], HOLED),
    "bend lines": (
        [PLATE, *(lines((at, 0), (at, 10)) for at in (2, 8)), *(lines((0, at), (10, at)) for at in (2, 8))],
        100,
    ),
    "diagonals": ([*SIDES, lines((0, 0), (10, 10)), lines((0, 10), (10, 0))], 100),
    "a keyhole": ([ring(*SQUARE, (0, 0), (3, 3), (3, 6), (6, 6), (6, 3), (3, 3), (0, 0))], 91),
    "a bent spike": ([ring(*SQUARE, (2, 8), (2, 5), (2, 8), (0, 10))], 100),
    "a shared side": ([PLATE, ring((10, 2), (14, 2), (14, 6), (10, 6))], 116),
    "faces": (
        [lambda space: space.add_3dface(SQUARE[:3]), lambda space: space.add_solid([(0, 0), (10, 10), (0, 10)])],
        100,
    ),
    "an arrowhead": ([PLATE, lambda space: space.add_solid([(12, 0), (15, 0.5), (15, -0.5)])], 100),
    "a hatch": ([hatch_of_edges], 2.25 * pi),
    "a hatched hole": ([PLATE, HOLE, lambda space: space.add_hatch().paths.add_edge_path().add_arc((5, 5), 2)], HOLED),
    "a periodic spline": ([periodic], 250 / 3),
    "a thin pen": ([ring(*SQUARE, const_width=0.5)], 100),
    "a linetype by layer": ([PLATE, layer("K", linetype="DASHDOT"), circle(3, layer="k")], 100),
    "a linetype by block": ([PLATE, block(circle(3, linetype="BYBLOCK"), linetype="CENTER")], 100),
    "dashed bends": ([PLATE, lines((0, 0), (10, 0), (10, 10), (0, 0), linetype="DASHED")], 100),
    "only dashes": ([ring(*SQUARE, linetype="DASHED")], 100),
    "a layer that doesn't plot": ([PLATE, layer("K", plot=0), circle(30, layer="K")], 100),
    "a frozen reference": ([PLATE, layer("K", flags=1), block(circle(3, layer="other"), layer="K")], 100),
    "guides by name": ([PLATE, circle(3, layer="Center Lines"), circle(2, layer="BEND_RELIEF")], HOLED),
    "a skewed block": ([block(block(arc(1, 0, 360), rotation=30, yscale=2), xscale=3, zscale=0)], 6 * pi),
    "a block turned over": ([PLATE, block(circle(2, (1, 5)), (-6, 0), extrusion=(0, 0, -1))], HOLED),
    "paper space": ([PLATE, lambda space: space.doc.paperspace().add_circle((5, 5), 30)], 100),
}
REFUSED = {
    "half an outline": ([HOLE, lines(*SQUARE[:3])], "isn't closed"),
    "gaps all round": (
        [HOLE, lines((1, 0), (9, 0)), lines((10, 1), (10, 9)), lines((9, 10), (1, 10)), lines((0, 9), (0, 1))],
        "gap of 1.41",
    ),
    "a side with its fillet": ([HOLE, lines((0, 0), (40, 0)), arc(1, 270, 360, (40, 1))], "isn't closed"),
    "a loose notch": ([PLATE, arc(2, 0, 180, (5, 0))], "ends on an outline"),
    "a notch on the edge": ([PLATE, ring((2, 0), (4, 0), (4, 2), (2, 2))], "branch"),
    "layers that cross": ([PLATE, circle(6, layer="B")], "the layers are `0` and `B`"),
    "a hole at a tangent": ([PLATE, circle(2, (5, 2))], "cross or touch"),
    "a named frame": ([PLATE, circle(30, layer="Border")], "may be a frame"),
    "a sheet": ([PLATE, HOLE, ring(*FRAME)], "sheet of paper"),
    "a frame of an odd size": ([PLATE, circle(1, (3, 3)), circle(1, (7, 7)), ring(*SMALL_FRAME)], "may be a frame"),
    "a dashed hole": ([PLATE, circle(2, linetype="DASHED")], "is dashed"),
    "a dashed outline": ([HOLE, lines(*SQUARE, (0, 0), linetype="DASHED")], "is dashed"),
    "a bare hatch": ([circle(30), hatch_of_edges], "edge of a hatch"),
    "a wide line": (
        [PLATE, lambda space: space.add_lwpolyline([(3, 5), (7, 5)], dxfattribs={"const_width": 3})],
        "3mm wide",
    ),
    "a multiline": ([PLATE, lambda space: space.add_mline([(1, 1), (2, 2)])], "MLINE"),
    "a missing block": ([PLATE, lambda space: space.add_blockref("gone", (1, 2))], "`gone` at (1, 2)"),
    "an empty spline": ([PLATE, lambda space: space.add_spline([(0, 0), (0, 0), (0, 0)])], "SPLINE"),
    "a slope": ([PLATE, lines((0, 0, 0), (1, 1, 1))], "isn't flat"),
    "only paper space": ([lambda space: space.doc.paperspace().add_circle((5, 5), 30)], "paper space"),
    "only hidden layers": ([layer("K", flags=1), circle(3, layer="K")], "hidden"),
}


def orders(parts):
    return [parts, parts[::-1], random.Random(1).sample(parts, len(parts))]


@pytest.mark.parametrize(("parts", "area"), READ.values(), ids=READ)
def test_what_drawings_hold_is_read_in_any_order(drawn, parts, area):
    sketches = [loaded(drawn(all_of(order))) for order in orders(parts)]
    assert all(sketch.valid for sketch in sketches)
    assert [sketch.mass.area for sketch in sketches] == pytest.approx([area] * 3, rel=1e-7 if len(parts) < 3 else 1e-4)


@pytest.mark.parametrize(("parts", "said"), REFUSED.values(), ids=REFUSED)
def test_what_is_unclear_is_refused_alike_in_any_order(drawn, parts, said):
    messages = {refusal(drawn(all_of(order))).message for order in orders(parts)}
    assert all(said in message for message in messages)
    assert len(messages) == 1 or "handle" in min(messages)


@pytest.mark.parametrize(
    ("units", "scale"), [(2, 304.8), (8, 25.4e-6), (13, 1e-3), (21, 304.8006096), (22, 25.4000508)]
)
def test_units(drawn, units, scale):
    path = drawn(circle(50 / scale))
    path.write_text(path.read_text().replace("$INSUNITS\n 70\n4", f"$INSUNITS\n 70\n{units}"))
    assert loaded(path).mass.area == pytest.approx(2500 * pi, rel=1e-8)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"  \n"),
        lambda data: b"\n" + data + b"\n\n\x1a",
    ],
)
def test_files_as_editors_save_them(drawn, save):
    path = drawn(PLATE)
    path.write_bytes(save(path.read_bytes()))
    assert loaded(path).mass.area == pytest.approx(100)


@pytest.mark.parametrize("version", ["R12", "R2000", "R2018"])
def test_layers_by_name(tmp_path, version):
    drawing = ezdxf.new(version)
    drawing.units, drawing.encoding = 0, "cp1251"
    parts = [layer("old", flags=1), circle(1, layer="old"), circle(2, layer="Рез"), circle(3, layer="孔")]
    all_of(parts)(drawing.modelspace())
    drawing.saveas(path := tmp_path / "a.dxf")
    areas = [loaded(path, *layers).mass.area for layers in [(), ("OLD",), ("рез", "old"), ("孔",)]]
    assert areas == pytest.approx([5 * pi, pi, 3 * pi, 9 * pi])
    assert "`old`, `Рез` and `孔`" in refusal(path, "cut").message


@pytest.mark.parametrize("kind", ["AEC_WALL", "ACAD_PROXY_ENTITY", "REGION", "3DSOLID"])
@pytest.mark.parametrize("marker", ["", "100\nAcDbEntity\n"])
def test_entities_that_cannot_be_read_are_refused(drawn, kind, marker):
    path = drawn(PLATE)
    path.write_text(path.read_text().replace("ENTITIES\n", f"ENTITIES\n0\n{kind}\n5\nFFF\n{marker}8\n0\n"))
    assert kind in refusal(path).message


def test_curves_are_joined_and_keep_their_height(drawn):
    path = drawn(all_of([lines((3, 4, 7), (3, 4, 19)), circle(1, (0, 0, 2)), lines((0, 0, 7), (3, 4, 7))]))
    plan = f'output a = concat([[length(c), centroid(c).z] for c in load("{path.name}", kind="curve")])'
    assert build(plan, directory=str(path.parent))["value"] == pytest.approx([2 * pi, 2, 17, 191 / 17])


@pytest.mark.parametrize(
    "call", ['"a.step", layer="x"', '"a.dxf", kind="solid"', '"a.dxf", layer=[]', '"a.dxf", kind="curve", frames=1']
)
def test_options_that_make_no_sense(tmp_path, call):
    (tmp_path / "a.dxf").write_text("0")
    (diagnostic,) = check_plan(f"output a = load({call})", str(tmp_path))
    assert "layer" in diagnostic.message or "kind" in diagnostic.message


def test_drawings_from_other_programs(shared, tmp_path):
    rows = [json.loads(line) for line in (shared / "outside/manifest.jsonl").read_text().splitlines()]
    drawings = [row for row in rows if "area" in row]
    assert drawings
    for row in drawings:
        (packed,) = (shared / "outside").rglob(row["file"] + ".gz")
        (path := tmp_path / row["file"]).write_bytes(gzip.decompress(packed.read_bytes()))
        sketch = loaded(path)
        assert (sketch.mass.area, sketch.counts.pieces) == (pytest.approx(row["area"], rel=5e-3), row["pieces"])


def test_continuous_lines_that_are_left_out_are_named(drawn):
    def draw(space):
        space.add_lwpolyline(SQUARE, close=True, dxfattribs={"layer": "CUT"})
        space.add_line((4, 0), (4, 10), dxfattribs={"layer": "PEN"})
        space.add_circle((7, 5), 1, dxfattribs={"layer": "CENTER"})
        space.add_line((-5, 5), (15, 5), dxfattribs={"layer": "CUT", "linetype": "CENTER"})

    path = drawn(draw)

    def said(more):
        report = run_plan(f'output part = extrude(load("{path.name}"{more}), z=1)', directory=str(path.parent))
        assert report["outputs"][0]["volume"] == pytest.approx(100)
        return [(found["code"], found["message"]) for found in report["diagnostics"]]

    ((code, message),) = said("")
    assert code == "left-out"
    assert "layer `CENTER`" in message
    assert "from (4, 0) to (4, 10)" in message
    assert not said(', layer="CUT"')


@pytest.mark.parametrize(
    ("parts", "more", "area", "said"),
    [
        ([HOLE, ring(*SMALL_FRAME)], "", 2000 - HOLED, "50mm by 40mm, has islands"),
        ([HOLE, ring(*SMALL_FRAME)], ", frames=0", 2000 - HOLED, None),
        ([HOLE, ring(*SMALL_FRAME)], ", frames=1", HOLED, None),
        ([HOLE, ring(*SMALL_FRAME), circle(400, layer="Border")], ", frames=2", HOLED, None),
        ([ring(*FRAME)], "", 210 * 297 - 100, "sheet of paper"),
        ([HOLE, ring(*FRAME)], ', layer="0"', 210 * 297 - HOLED, "sheet of paper"),
        ([circle(2, (50, 0))], ", frames=1", None, "no outline in"),
        ([circle(2, linetype="DASHED")], ', layer="0"', 100, "the dashed outline at (7, 5)"),
    ],
)
def test_a_frame_or_a_dashed_outline_is_never_guessed_at_in_silence(drawn, parts, more, area, said):
    path = drawn(all_of([PLATE, *parts]))
    report = run_plan(f'output a = area(load("{path.name}"{more}))', directory=str(path.parent))
    assert [said in found["message"] for found in report["diagnostics"]] == [True] * bool(said)
    assert [output["value"] for output in report["outputs"]] == pytest.approx([area] * bool(area))

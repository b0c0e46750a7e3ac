"""DXF files."""

from math import pi

import ezdxf
import pytest

from pacdsl.compiler.instructions.drawing_files import load_drawing
from pacdsl.dsl.diagnostics import Fault
from tests import graphs

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def loaded(path):
    return graphs.body(load_drawing(str(path), "digest", "sketch"))


def refusal(path):
    with pytest.raises(Fault) as caught:
        loaded(path)
    return caught.value


@pytest.fixture
def drawn(tmp_path):
    def save(draw, units=ezdxf.units.MM, **options):
        drawing = ezdxf.new(units=units)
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

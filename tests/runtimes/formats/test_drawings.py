"""DXF and SVG."""

import math
from collections import Counter
from xml.etree import ElementTree

import cadquery as cq
import ezdxf
import numpy as np
import pytest
from cadquery import Workplane
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.svgLib.path import parse_path

from tests.plans import build
from tests.runtimes.formats.shapes import AWKWARD, BLOB, item, written


def face(outer, *inner):
    return cq.Face.makeFromWires(outer.val(), [wire.val() for wire in inner])


def washer():
    return face(Workplane().center(10, 5).slot2D(60, 20), Workplane().center(30, 5).circle(3))


SKETCHES = {
    "arcs": washer,
    "ellipse": lambda: face(Workplane().ellipse(9, 4, 30)),
    "part of an ellipse": lambda: face(Workplane().ellipseArc(9, 4, 20, 250, 30).close()),
    "spline": lambda: face(Workplane().spline(BLOB, periodic=True, makeWire=True)),
    "trimmed spline": lambda: SKETCHES["spline"]().cut(face(Workplane().center(10, 0).rect(8, 30))),
    "rational": lambda: face(Workplane().circle(5)).toNURBS(),
    "offset": lambda: face(Workplane().ellipse(9, 6).offset2D(1)),
}


@pytest.fixture(params=[(name, mirrored) for name in SKETCHES for mirrored in (False, True)], ids=str)
def sketch(request):
    name, mirrored = request.param
    return item(SKETCHES[name]().mirror("YZ") if mirrored else SKETCHES[name](), kind="sketch")


def test_dxf_comes_back_the_same(tmp_path, sketch):
    (back,) = cq.importers.importDXF(str(written(tmp_path, ".dxf", sketch)), tol=1e-5).faces().vals()
    mass = item(back, kind="sketch").body.mass
    assert mass.area == pytest.approx(sketch.body.mass.area, rel=1e-5)
    assert mass.centroid == pytest.approx(sketch.body.mass.centroid, abs=1e-4)


def test_dxf_has_true_arcs_units_layers_and_colours(tmp_path):
    shown = item(washer(), kind="sketch", layer="Schnitt/部\n品", color=(1, 0.2, 0, 1))
    document = ezdxf.readfile(written(tmp_path, ".dxf", shown))
    entities = list(document.modelspace())
    assert Counter(entity.dxftype() for entity in entities) == {"LINE": 2, "ARC": 2, "CIRCLE": 1}
    assert {(entity.dxf.layer, tuple(entity.rgb)) for entity in entities} == {("Schnitt_部_品", (255, 51, 0))}
    assert (document.units, document.audit().errors) == (ezdxf.units.MM, [])


def test_named_shapes_stay_on_the_layers_of_their_outputs(tmp_path):
    plan = 'output cut = rect(u=100, v=60) |> style(name="Lid")\noutput engrave = [offset(cut, by=-5)]'
    build(plan, files=[str(tmp_path / "lid.dxf")])
    layers = Counter(entity.dxf.layer for entity in ezdxf.readfile(tmp_path / "lid.dxf").modelspace())
    assert layers == {"cut": 4, "engrave": 4}


def test_svg_is_true_to_size(tmp_path, sketch):
    root = ElementTree.parse(written(tmp_path, ".svg", sketch)).getroot()
    (x0, y0, _), (x1, y1, _) = sketch.body.bounds
    box = root.get("viewBox").split()
    assert np.array(box, float) == pytest.approx((x0, -y1, x1 - x0, y1 - y0), abs=1e-5)
    assert (root.get("width"), root.get("height")) == (box[2] + "mm", box[3] + "mm")
    area, bounds = AreaPen(), BoundsPen(None)
    for pen in (area, bounds):
        parse_path(root.find("{*}path").get("d"), pen)
    # The reader turns arcs into cubics, which bulge a little.
    assert abs(area.value) == pytest.approx(sketch.body.mass.area, rel=1e-3)
    assert bounds.bounds == pytest.approx((x0, -y1, x1, -y0), abs=0.01)


def test_svg_keeps_text_as_text_and_leaves_a_curve_open(tmp_path):
    line = item(cq.Edge.makeLine((0, 0, 2), (math.pi, 0, 2)), AWKWARD, "curve", layer=AWKWARD)
    root = ElementTree.parse(written(tmp_path, ".svg", line, title=AWKWARD)).getroot()
    assert [node.text for node in root.findall(".//{*}title")] == [AWKWARD] * 2
    assert AWKWARD in root.find("{*}g").attrib.values()
    path = root.find(".//{*}path")
    assert (path.get("d"), path.get("fill"), root.get("height")) == ("M0 0 L3.141593 0", "none", "0.01mm")

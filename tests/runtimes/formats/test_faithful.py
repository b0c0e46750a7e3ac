"""What is written is what was measured, on the surfaces and curves that formats convey worst."""

import re
from xml.etree import ElementTree
from zipfile import ZipFile

import cadquery as cq
import ezdxf
import ezdxf.path
import numpy as np
import pytest
import trimesh
from fontTools.pens.perimeterPen import PerimeterPen
from fontTools.svgLib.path import parse_path
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_Ellipse, Geom_Hyperbola, Geom_OffsetCurve, Geom_Parabola, Geom_TrimmedCurve
from OCP.gp import gp_Ax2, gp_Dir

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.step import faces, readback
from tests.plans import build, codes, run_plan
from tests.runtimes.formats.shapes import BLOB, item, written

DOME = "revolve(ellipse(u=70, v=100) & rect(u=0..40, v=0..60))"
HORN = "loft([place(circle(d=30), z=0), place(ellipse(u=16, v=24), z=12), place(circle(d=10), z=24)])"
ACROSS_THE_SEAM = " - cylinder(d=4, x=0..60, at=(0, 0, 3))"
SOLIDS = {
    "offset with a pole": f"shell({DOME}, wall=2, open=faces(side=-Z))",
    "offset that nearly closes": "offset(extrude(ellipse(u=30, v=18), z=15, taper=8deg), by=-1)",
    "offset of a loft": f"shell({HORN}, wall=1.5, open=faces(side=-Z))",
    "sphere cut at its pole": "sphere(r=15) - box(x=0..60, y=0..60, z=3..80)",
    "apple": "revolve(circle(d=24, at=(6, 0)) & rect(u=0..40, v=60))" + ACROSS_THE_SEAM,
    "lemon": "revolve(circle(d=40, at=(-10, 0)) & rect(u=0..40, v=60))" + ACROSS_THE_SEAM,
}
FAR = "output a = shell(box(x=40, y=30, z=10), wall=0.8, open=faces(side=Z)) |> move(x=2000m, y=2000m)"


@pytest.mark.parametrize("copy", ["", "|> mirror(x=0) |> scale(1.5) |> rotate(20deg, axis=X) |> rotate(30deg)"])
@pytest.mark.parametrize("name", SOLIDS)
def test_step_reads_back_as_measured(tmp_path, name, copy):
    path = str(tmp_path / "part.step")
    measured = build(f"part = {SOLIDS[name]}\noutput copy = part {copy}", files=[path])["volume"]
    back = cq.importers.importStep(path).val()
    assert back.isValid()
    assert OcctBody(back, "solid").mass.volume == pytest.approx(measured, rel=1e-5)


def test_a_large_part_has_only_its_doubtful_faces_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(readback, "_MOST_FACES_READ_WHOLE", 1)
    test_step_reads_back_as_measured(tmp_path, "apple", "")


def test_a_step_file_that_reads_back_wrong_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(faces, "_from_a_pole", lambda face, loop: loop)
    monkeypatch.setattr(readback, "_forms", lambda shape: [readback.Form(shape)])
    assert codes(run_plan(f"output a = {SOLIDS['apple']}", files=[str(tmp_path / "a.step")])) == ["step-unfaithful"]
    assert not list(tmp_path.iterdir())


def test_an_ordinary_part_is_not_read_back(tmp_path, monkeypatch):
    monkeypatch.delattr(readback, "_forms")
    part = "fillet(box(x=40, y=30, z=10), edges(), r=2) |> drill(d=4, csink_d=8) |> drill(d=3, at=(9, 0), depth=4)"
    rod = "pipe(spline([(50, 0, 0), (60, 5, 20), (50, 0, 40)]), d=4)"
    build(f"output a = {part}\noutput b = move({DOME}, z=20)\noutput c = {rod}", files=[str(tmp_path / "a.step")])


def _edge(curve, first, last):
    return cq.Edge(BRepBuilderAPI_MakeEdge(curve, first, last).Edge())


def _over_the_seam():
    spline = cq.Edge.makeSpline([cq.Vector(*point) for point in BLOB], periodic=True)._geomAdaptor().BSpline()
    return _edge(spline, 0.7 * spline.Period(), 1.2 * spline.Period())


def _start_of_a_loop():
    points = [cq.Vector(*point) for point in (*BLOB, BLOB[0])]
    spline = cq.Edge.makeSpline([*points[:-1], points[-1] + cq.Vector(3.5e-7, 0, 0)])._geomAdaptor().BSpline()
    return _edge(spline, 0.0, 0.09 * spline.LastParameter())


CURVES = {
    "hyperbola": lambda: _edge(Geom_Hyperbola(gp_Ax2(), 5, 3), -1, 1.5),
    "parabola": lambda: _edge(Geom_Parabola(gp_Ax2(), 2), -9, 4),
    "offset": lambda: _edge(Geom_OffsetCurve(Geom_Ellipse(gp_Ax2(), 9, 6), 2, gp_Dir(0, 0, 1)), 5, 8),
    "trimmed": lambda: _edge(Geom_TrimmedCurve(Geom_Ellipse(gp_Ax2(), 9, 6), 4, 9), 5, 8),
    "bezier": lambda: cq.Edge.makeBezier([cq.Vector(*point) for point in BLOB]).trim(0.2, 0.9),
    "periodic": _over_the_seam,
    "nearly closed": _start_of_a_loop,
}


def _step_length(path):
    return cq.importers.importStep(str(path)).val().Edges()[0].Length()


def _dxf_length(path):
    (entity,) = ezdxf.readfile(path).modelspace()
    points = np.array(list(entity.flattening(1e-4)))
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def _svg_length(path):
    pen = PerimeterPen(tolerance=1e-5)
    parse_path(next(ElementTree.parse(path).iterfind(".//{*}path")).get("d"), pen)
    return pen.value


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize(
    ("extension", "length"), [(".step", _step_length), (".dxf", _dxf_length), (".svg", _svg_length)]
)
def test_a_curve_keeps_its_length(tmp_path, name, extension, length):
    edge = CURVES[name]()
    copy = cq.Wire.assembleEdges([edge]).mirror("YZ").scale(2).moved(x=7, rz=30)
    assert length(written(tmp_path, extension, item(copy, kind="curve"))) == pytest.approx(2 * edge.Length(), rel=1e-3)


def test_an_stl_that_rounding_would_spoil_is_refused(tmp_path):
    assert codes(run_plan(FAR, files=[str(tmp_path / "a.stl")])) == ["stl-too-far"]
    build(FAR.replace("2000m", "20m"), files=[str(tmp_path / "a.stl")])


def test_3mf_and_glb_keep_a_far_model_in_single_precision(tmp_path):
    measured = build(FAR, files=[str(tmp_path / "a.3mf"), str(tmp_path / "a.glb")])["volume"]
    text = ZipFile(tmp_path / "a.3mf").read("3D/3dmodel.model").decode()
    vertices = np.array(re.findall(r'<vertex x="(.*?)" y="(.*?)" z="(.*?)"', text), np.float32).astype(float)
    triangles = np.array(re.findall(r'v1="(.*?)" v2="(.*?)" v3="(.*?)"', text), int)
    shift = np.array(re.search(r'<item[^>]* transform="(.*?)"', text)[1].split(), float)[9:]
    assert trimesh.Trimesh(vertices, triangles).volume == pytest.approx(measured, rel=1e-5)
    assert vertices.min(axis=0) + shift == pytest.approx((2e6 - 20, 2e6 - 15, 0), abs=1e-4)
    (mesh,) = trimesh.load(tmp_path / "a.glb").geometry.values()
    assert mesh.volume * 1e9 == pytest.approx(measured, rel=1e-5)


@pytest.mark.parametrize(("at", "taper"), [((-2, -7), 5), ((-2, -7), 2), ((3, 6), 1), ((-4, 5), 8)])
def test_the_fans_at_a_tapers_inside_corners_are_meshed(tmp_path, at, taper):
    plan = f"output p = extrude(rect(u=30, v=15) + circle(d=30, at={at}), z=10, taper={taper}deg)"
    measured = build(plan, files=[str(tmp_path / "a.stl")])["volume"]
    mesh = trimesh.load(tmp_path / "a.stl")
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(measured, rel=3e-3)


def test_a_thin_wedge_is_not_pinched_by_its_mesh(tmp_path):
    outline = "rect(u=15, v=28, at=(-3, 1)) + rect(u=29, v=16, round=3, at=(2, 6))"
    plan = f"output a = extrude({outline}, z=10, taper=3deg) - box(x=60, y=3, z=2..40)"
    measured = build(plan, files=[str(tmp_path / "a.stl")])["volume"]
    mesh = trimesh.load(tmp_path / "a.stl")
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(measured, rel=3e-3)

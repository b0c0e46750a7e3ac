import math
import sys
from dataclasses import astuple

import numpy as np
import pytest
from cadquery import Compound, Solid, Wire, Workplane
from OCP.BRep import BRep_Tool
from OCP.gp import gp_Pnt
from OCP.ShapeAnalysis import ShapeAnalysis_Surface

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.geometry.mesh import chord_for
from pacdsl.runtimes.kernel import parallel
from pacdsl.runtimes.occt import memo
from pacdsl.runtimes.occt.mesh import by_kernel, faces, patches
from pacdsl.runtimes.occt.mesh.tessellate import mesh_shape, mesh_shapes
from tests.runtimes.formats.shapes import SOLIDS, ball, grid, plate, sheet, solid


def furthest_from_its_face(mesh, shape):
    surfaces = [ShapeAnalysis_Surface(BRep_Tool.Surface_s(face.wrapped)) for face in shape.Faces()]
    by_size = np.argsort(np.linalg.norm(mesh.area_vectors, axis=1))
    gaps = []
    for row in {*by_size[-10:], *by_size[:: len(by_size) // 20 + 1]}:
        corners, surface = mesh.vertices[mesh.triangles[row]], surfaces[mesh.faces[row]]
        for point in (corners.mean(axis=0), *(corners + corners[[1, 2, 0]]) / 2):
            surface.ValueOfUV(gp_Pnt(*point), 1e-7)
            gaps.append(surface.Gap())
    return max(gaps)


@pytest.mark.parametrize("name", SOLIDS)
def test_a_mirrored_and_placed_solid_is_watertight_and_within_the_chord(name):
    shape = solid(name).mirror("YZ").moved(x=5, rx=20, rz=30)
    mesh, mass = mesh_shape(shape, 0.05), OcctBody(shape, "solid").mass
    assert mesh.watertight
    assert mesh.volume == pytest.approx(mass.volume, abs=0.05 * mass.area)
    assert furthest_from_its_face(mesh, shape) <= 0.05


WAVES = [(10 + 2 * math.cos(at * math.pi / 4), at) for at in range(33)]
LOBES = [
    (20 + (6 + math.cos(5 * at * math.pi / 20)) * math.cos(at * math.pi / 20), 6 * math.sin(at * math.pi / 20))
    for at in range(40)
]


@pytest.mark.parametrize(
    ("swept", "most_triangles"),
    [
        (lambda: Workplane().spline(WAVES).lineTo(0, 32).lineTo(0, 0).close().extrude(50), 1000),
        (lambda: Workplane().spline(WAVES).lineTo(0, 32).lineTo(0, 0).close().revolve(), 30000),
        (lambda: Workplane().spline([(0, 20), (5, 15), (9, 5), (0, 0)]).close().revolve(), 10000),
        (lambda: Workplane().spline(LOBES, periodic=True, makeWire=True).revolve(), 40000),
    ],
    ids=["extruded", "revolved", "between poles", "closed profile"],
)
def test_a_swept_spline_is_meshed_in_rows(swept, most_triangles, monkeypatch):
    monkeypatch.delattr(faces, "kernel_patches")
    for shape in (swept().val(), swept().val().mirror("YZ").moved(x=5, rx=20, rz=30)):
        mesh, mass = mesh_shape(shape, 0.05), OcctBody(shape, "solid").mass
        assert mesh.watertight
        assert len(mesh.triangles) < most_triangles
        assert mesh.volume == pytest.approx(mass.volume, abs=0.03 * mass.area)
        assert furthest_from_its_face(mesh, shape) <= 0.05


@pytest.mark.parametrize("children", [0, int(sys.platform == "linux")])
def test_a_mesh_is_the_same_whatever_it_is_made_with_and_in_whichever_process(monkeypatch, children):
    shapes = [solid(name) for name in SOLIDS]
    alone = []
    for shape in shapes:
        memo.forget()
        alone.append(mesh_shape(shape, 0.2))
    memo.forget()
    monkeypatch.setattr(parallel, "idle_cores", lambda: children)
    monkeypatch.setattr(parallel, "SECONDS_EACH", 1e-6)
    for one, other in zip(alone, mesh_shapes(shapes, 0.2), strict=True):
        assert all(map(np.array_equal, astuple(one), astuple(other)))


def test_a_trimmed_cone_is_refined():
    assert furthest_from_its_face(mesh_shape(solid("sliced cone"), 0.02), solid("sliced cone")) <= 0.02


@pytest.mark.parametrize(("diagonal", "chord"), [(2, 0.002), (20, 0.02), (100, 0.02), (100_000, 20)])
def test_the_stated_chord(diagonal, chord):
    assert chord_for((0, 0, 0), (0, diagonal, 0)) == pytest.approx(chord)


def test_meshing_leaves_the_bounds_tight():
    sphere = ball(50)
    mesh_shape(sphere, 0.5)
    assert sphere.BoundingBox().xlen == pytest.approx(100, abs=1e-6)


def test_faces_of_copies_and_sheets_are_numbered_in_order():
    box = Solid.makeBox(1, 2, 3)
    shape = Compound.makeCompound([box.moved(x=5), Workplane().box(7, 7, 1).val().Faces()[5], box.moved(rz=90)])
    mesh = mesh_shape(shape)
    areas = np.linalg.norm(mesh.area_vectors, axis=1)
    for number, face in enumerate(shape.Faces()):
        own = mesh.faces == number
        centre = np.average(mesh.vertices[mesh.triangles[own]].mean(axis=1), 0, areas[own])
        assert (*centre, areas[own].sum()) == pytest.approx((*face.Center().toTuple(), face.Area()))


@pytest.mark.parametrize(
    ("make", "lines", "length"),
    [
        (lambda: ball(5), 0, 0),
        (lambda: Solid.makeCylinder(5, 7), 2, 20 * math.pi),
        (lambda: Solid.makeCone(5, 0, 7), 1, 10 * math.pi),
        (lambda: Wire.makeHelix(3, 6, 5), 1, 2 * math.hypot(3, 10 * math.pi)),
    ],
)
def test_lines_are_edges_and_curves_but_not_seams(make, lines, length):
    mesh = mesh_shape(make())
    assert len(mesh.line_starts) - 1 == lines
    assert np.linalg.norm(np.diff(mesh.segments, axis=1), axis=2).sum() == pytest.approx(length, rel=0.003)


def test_a_plate_with_many_holes():
    mesh = mesh_shape(plate(grid(20), Workplane().circle(1).val(), 104, 104))
    assert mesh.watertight
    assert mesh.volume == pytest.approx(3 * (104**2 - 400 * 12 * math.sin(math.pi / 12)))


def test_a_face_that_the_kernel_skips_is_retried_and_then_refused(monkeypatch):
    monkeypatch.setattr(patches, "fill", lambda regions: [None] * len(regions))
    real, calls = by_kernel.BRepMesh_IncrementalMesh, []
    monkeypatch.setattr(
        by_kernel, "BRepMesh_IncrementalMesh", lambda *given: real(*given) if calls else calls.append(1)
    )
    assert mesh_shape(solid("dome"), 0.1).watertight
    monkeypatch.setattr(by_kernel, "BRepMesh_IncrementalMesh", lambda *given: None)
    with pytest.raises(Fault, match="can't be divided into triangles"):
        mesh_shape(sheet())

import gzip
from collections import Counter
from math import pi

import cadquery as cq
import numpy as np
import pytest
import rhino3dm as r3
from cadquery import func as f
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.rhino.read import from_rhino
from pacdsl.runtimes.rhino.write import to_brep, to_rhino
from tests.plans import build
from tests.rhino_files import triangle_mesh
from tests.runtimes.rhino.shapes import SOLIDS, coiled_strip, plate

P = r3.Point3d


def read(geometry, scale=1.0):
    return cq.Shape.cast(from_rhino(geometry, scale))


def volume(shape):
    return OcctBody(shape, "solid").mass.volume


def tolerance(shape):
    return ShapeAnalysis_ShapeTolerance().Tolerance(shape.wrapped, 1)


def kinds(parts):
    return Counter(part.geomType() for part in parts)


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_makes_a_valid_brep_and_comes_back(name):
    solid = SOLIDS[name]()
    brep = to_brep(solid.wrapped)
    assert brep.IsValid and brep.IsSolid and brep.IsManifold
    assert len(brep.Faces) == len(solid.Faces())
    back = read(brep)
    assert back.isValid() and len(back.Solids()) == 1
    assert volume(back) == pytest.approx(volume(solid), rel=1e-6)
    assert tolerance(back) < max(2 * tolerance(solid), 1e-5)
    before, after = kinds(solid.Faces()), kinds(back.Faces())
    assert all(after[kind] >= before[kind] for kind in ("PLANE", "CYLINDER", "CONE", "SPHERE", "TORUS"))


@pytest.mark.parametrize("name", ["mirrored", "cavities", "bitten sphere", "part vase", "twisted"])
def test_opennurbs_sees_each_face_point_out_of_the_material(name):
    solid = SOLIDS[name]()
    for face, own in zip(to_brep(solid.wrapped).Faces, solid.Faces(), strict=True):
        u, v = (sum(own._uvBounds()[first : first + 2]) / 2 for first in (0, 2))
        normal, point = own.normalAt(u, v)
        seen, seen_normal = face.PointAt(u, v), face.NormalAt(u, v)
        sign = -1 if face.OrientationIsReversed else 1
        assert pytest.approx(point.toTuple(), abs=1e-6) == (seen.X, seen.Y, seen.Z)
        assert sign * normal.dot(cq.Vector(seen_normal.X, seen_normal.Y, seen_normal.Z)) == pytest.approx(1)


@pytest.mark.parametrize("scale", [1e-3, 1 / 25.4])
def test_scale_applies_both_ways(scale):
    brep = to_brep(SOLIDS["rounded"]().wrapped, scale)
    assert max(vertex.Location.X for vertex in brep.Vertices) == pytest.approx(15 * scale)
    expected = 24 * 18 * 6 + 6 * (24 * 18 + 24 * 6 + 18 * 6) + 9 * pi * (24 + 18 + 6) + 36 * pi
    assert volume(read(brep, 1 / scale)) == pytest.approx(expected)


def test_a_face_may_go_round_more_than_once():
    back = read(to_brep(coiled_strip().wrapped))
    assert back.isValid() and back.geomType() == "CYLINDER"
    assert back.Area() == pytest.approx(19 * 5)


def test_hundreds_of_holes():
    back = read(to_brep(plate(20, 10).wrapped))
    assert kinds(back.Faces()) == {"PLANE": 6, "CYLINDER": 200}
    assert back.Volume() == pytest.approx((210 * 110 - 200 * 4 * pi) * 5)


def test_a_small_hole_in_a_huge_face_keeps_its_shape():
    sheet = f.plane(1e6, 1e6) - f.face(f.circle(0.04))
    assert min(wire.Length() for wire in read(to_brep(sheet.wrapped)).Wires()) == pytest.approx(0.08 * pi)


def test_separate_pieces_stay_separate_and_keep_their_own_cavities():
    hollow = f.box(10, 10, 10) - f.box(8, 8, 8).moved(z=1)
    inner = f.box(6, 6, 6).moved(z=2) - f.box(1, 1, 1).moved(z=4)
    back = read(to_brep(f.compound(hollow, inner, f.box(2, 2, 2).moved(x=30)).wrapped))
    assert sorted(round(each.Volume(), 6) for each in back.Solids()) == [8, 215, 488]


def revolved(*corners):
    profile = r3.PolylineCurve([P(x, 0, z) for x, z in corners])
    return r3.Brep.CreateFromRevSurface(
        r3.RevSurface.Create(profile, r3.Line(P(0, 0, 0), P(0, 0, 1)), 0, 2 * pi), True, True
    )


def as_nurbs(brep):
    return brep.Faces[0].UnderlyingSurface().ToNurbsSurface()


def torus():
    tube = r3.Circle(P(9, 0, 0), 2).ToNurbsCurve()
    return r3.Brep.CreateFromSurface(r3.RevSurface.Create(tube, r3.Line(P(0, 0, 0), P(0, 1, 0)), 0, 2 * pi))


@pytest.mark.parametrize(
    ("make", "kind", "area"),
    [
        (lambda: revolved((3, 0), (3, 5)), "CYLINDER", 30 * pi),
        (lambda: revolved((3, 5), (3, 0)), "CYLINDER", 30 * pi),
        (lambda: revolved((3, 0), (0, 4)), "CONE", 15 * pi),
        (lambda: revolved((0, 1), (3, 1)), "PLANE", 9 * pi),
        (lambda: revolved((1, 1), (3, 1)), "PLANE", 8 * pi),
        (lambda: r3.Sphere(P(1, 2, 3), 2).ToBrep(), "SPHERE", 16 * pi),
        (torus, "TORUS", 72 * pi**2),
    ],
)
def test_a_quadric_is_recognised_in_nurbs_form(make, kind, area):
    shape = read(as_nurbs(make()))
    assert shape.isValid() and kinds(shape.Faces()) == {kind: 1}
    assert set(kinds(shape.Edges())) <= {"LINE", "CIRCLE"}
    assert shape.Area() == pytest.approx(area)


def test_a_bump_between_samples_is_not_taken_for_a_cylinder():
    radii = [5.0] * 30
    radii[11] = 5.01
    profile = r3.NurbsCurve.Create(False, 3, [P(radius, 0, z) for z, radius in enumerate(radii)])
    surface = r3.RevSurface.Create(profile, r3.Line(P(0, 0, 0), P(0, 0, 1)), 0, 2 * pi)
    assert read(surface).geomType() == "REVOLUTION"


def test_a_face_with_creases_is_divided_at_them():
    solid = read(revolved((0, 0), (4, 0), (4, 2), (2, 5), (0, 5)))
    assert solid.isValid() and kinds(solid.Faces()) == {"PLANE": 2, "CYLINDER": 1, "CONE": 1}
    assert solid.Volume() == pytest.approx(32 * pi + 28 * pi)


def test_an_extrusion_that_was_never_split_at_its_corners():
    outline = r3.PolylineCurve([P(0, 0, 0), P(4, 0, 0), P(4, 3, 0), P(0, 0, 0)])
    solid = read(r3.Extrusion.Create(outline, 5, True).ToBrep(False))
    assert solid.isValid() and kinds(solid.Faces()) == {"PLANE": 5} and kinds(solid.Edges()) == {"LINE": 9}
    assert solid.Volume() == pytest.approx(30)


def test_an_extrusion_whose_profile_closes_inexactly():
    outline = r3.PolylineCurve([P(0, 0, 0), P(4, 0, 0), P(4, 3, 0), P(1e-14, 0, 0)])
    extrusion = r3.Extrusion.Create(outline, 5, True)
    assert [read(form).Volume() for form in (extrusion, extrusion.ToBrep(True))] == pytest.approx([30, 30])


def test_an_inside_out_brep_comes_in_right_side_out():
    brep = r3.Sphere(P(0, 0, 0), 3).ToBrep()
    brep.Flip()
    assert read(brep).Volume() == pytest.approx(36 * pi)


@pytest.mark.parametrize(
    ("wire", "rhino_class", "edges"),
    [
        (lambda: f.wire(f.segment((0, 0, 0), (1, 2, 3))), r3.LineCurve, {"LINE": 1}),
        (lambda: f.wire(f.circle(3)).moved(rx=30), r3.ArcCurve, {"CIRCLE": 1}),
        (lambda: f.wire(f.ellipse(5, 2)), r3.NurbsCurve, {"ELLIPSE": 1}),
        (lambda: f.rect(4, 2), r3.PolylineCurve, {"LINE": 4}),
        (lambda: cq.Workplane().slot2D(12, 4).val(), r3.PolyCurve, {"LINE": 2, "CIRCLE": 2}),
        (lambda: f.wire(f.spline((0, 0, 0), (3, 2, 1), (5, 0, 4), (9, 1, 1))), r3.NurbsCurve, {"BSPLINE": 1}),
    ],
)
def test_a_curve_keeps_its_form(wire, rhino_class, edges):
    wire = wire()
    (curve,) = to_rhino(wire.wrapped)
    assert type(curve) is rhino_class and curve.IsValid and curve.IsClosed == wire.IsClosed()
    for form in (curve, curve.ToNurbsCurve()):
        back = read(form)
        assert kinds(back.Edges()) == edges and back.IsClosed() == wire.IsClosed()
        assert back.Length() == pytest.approx(wire.Length())
        assert back.positionAt(0.3).toTuple() == pytest.approx(wire.positionAt(0.3).toTuple(), abs=1e-5)


def test_a_mesh_is_refused_by_name():
    with pytest.raises(Fault, match="mesh"):
        from_rhino(triangle_mesh())


def mesh_volume(meshes):
    total = 0.0
    for mesh in meshes:
        mesh.Faces.ConvertQuadsToTriangles()
        points = np.array([(each.X, each.Y, each.Z) for each in mesh.Vertices])
        total += np.linalg.det(points[np.array(list(mesh.Faces))[:, :3]]).sum() / 6
    return abs(total)


def test_every_solid_saved_by_rhino_imports(shared):
    solids = compared = 0
    for path in sorted((shared / "rhino" / "files").glob("*.3dm*")):
        data = path.read_bytes()
        model = r3.File3dm.FromByteArray(gzip.decompress(data) if path.suffix == ".gz" else data)
        for geometry in (entry.Geometry for entry in model.Objects):
            if isinstance(geometry, (r3.Brep, r3.Extrusion)) and geometry.IsSolid:
                solid = read(geometry)
                assert solid.ShapeType() == "Solid" and solid.isValid(), path.name
                assert to_brep(solid.wrapped).IsSolid, path.name
                solids += 1
                # Rhino's own render mesh, where it saved one, is a coarse second opinion.
                parts = geometry.Faces if isinstance(geometry, r3.Brep) else [geometry]
                if all(meshes := [part.GetMesh(r3.MeshType.Render) for part in parts]):
                    assert volume(solid) == pytest.approx(mesh_volume(meshes), rel=0.03), path.name
                    compared += 1
    assert solids == 34 and compared >= 10


def test_the_teapot_is_written_back_with_its_looping_and_vanishing_trims(shared):
    model = r3.File3dm.FromByteArray(gzip.decompress((shared / "rhino" / "files" / "v5_teapot.3dm.gz").read_bytes()))
    for original in (entry.Geometry for entry in model.Objects):
        back = to_brep(shape := from_rhino(original))
        assert back.IsValid and len(back.Faces) == len(original.Faces)
        assert mass_of(from_rhino(back), 2).area == pytest.approx(mass_of(shape, 2).area, rel=1e-5)


def test_an_offset_surface_with_a_pole_is_written(tmp_path):
    dome = "revolve(ellipse(u=70, v=100) & rect(u=0..40, v=0..60))"
    plan = f"output cup = shell({dome}, wall=1.5, open=faces(side=-Z)) |> mirror(x=0)"
    made = build(plan, directory=str(tmp_path), files=["cup.3dm"])
    back = build('output cup = ref("cup.3dm", name="cup")', directory=str(tmp_path))
    assert back["volume"] == pytest.approx(made["volume"], rel=1e-5)

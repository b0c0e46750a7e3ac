"""Meshes in and out of files, the cache and Grasshopper."""

import gzip

import numpy as np
import pytest
import rhino3dm
import trimesh
from PIL import Image

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes import cache
from pacdsl.runtimes.geometry.triangle_tree import TriangleTree
from pacdsl.runtimes.rhino.meshes import mesh_from_rhino
from tests.plans import build, codes, run_plan

BRICK = trimesh.creation.box(bounds=[(0, 0, 0), (10, 20, 30)])
PLAN = """notched = mesh(box(x=0..10, y=0..20, z=0..30)) - box(x=0..5, y=0..5, z=0..5)
output row = repeat(rotate(notched, 90deg), 2, by=(0, 50))
"""


def loaded(folder, call):
    return build(f"output made = {call}", directory=str(folder))


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply", "3mf"])
def test_another_programs_file_is_read(suffix, tmp_path):
    BRICK.export(tmp_path / f"brick.{suffix}")
    made = loaded(tmp_path, f'load("brick.{suffix}")')
    assert (made["type"], made["max"], made["volume"]) == ("Mesh", [10, 20, 30], pytest.approx(6000))


def test_units_and_the_way_up(tmp_path):
    BRICK.export(tmp_path / "brick.glb")
    BRICK.export(tmp_path / "BRICK.STL", file_type="stl_ascii")
    made = loaded(tmp_path, 'load("brick.glb")')
    assert (made["min"], made["max"]) == ([0, -30_000, 0], [10_000, 0, 20_000])
    assert loaded(tmp_path, 'load("BRICK.STL", unit="cm")')["max"] == [100, 200, 300]
    assert codes(run_plan('output a = load("brick.glb", unit="cm")', directory=str(tmp_path))) == ["type-mismatch"]


@pytest.mark.parametrize("kind", ["obj", "stl_ascii"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: (text.replace("solid", "solid Gehäuse", 1) if "solid" in text else text + "# ä\n").encode(
            "cp1252"
        ),
    ],
    ids=["bom", "tabs", "windows"],
)
def test_text_files_as_people_save_them(kind, saved, tmp_path):
    text = "".join(line for line in BRICK.export(file_type=kind).splitlines(True) if line[0] != "#")
    (tmp_path / f"brick.{kind[:3]}").write_bytes(saved(text))
    assert loaded(tmp_path, f'load("brick.{kind[:3]}")')["volume"] == pytest.approx(6000)


@pytest.mark.parametrize("turned", [slice(None), slice(3), slice(12, 24)])
def test_triangles_are_turned_to_face_outward(turned, tmp_path):
    both = BRICK + trimesh.creation.box(bounds=[(20, 0, 0), (21, 1, 1)])
    faces = np.array(both.faces)
    faces[turned] = faces[turned, ::-1]
    trimesh.Trimesh(both.vertices, faces).export(tmp_path / "both.stl")
    assert loaded(tmp_path, 'load("both.stl")')["volume"] == pytest.approx(6001)


@pytest.mark.parametrize("suffix", ["stl", "ply", "3mf", "glb"])
def test_a_file_that_is_cut_short_is_refused(suffix, tmp_path):
    (tmp_path / f"brick.{suffix}").write_bytes(BRICK.export(file_type=suffix)[:-60])
    assert codes(run_plan(f'output a = load("brick.{suffix}")', directory=str(tmp_path))) == ["bad-geometry-file"]


def test_a_text_stl_that_is_cut_short_in_its_second_solid_is_refused(tmp_path):
    (tmp_path / "two.stl").write_text(((BRICK.export(file_type="stl_ascii") + "\n") * 2)[:-60])
    assert codes(run_plan('output a = load("two.stl")', directory=str(tmp_path))) == ["bad-geometry-file"]


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n", 3),
        ("v 0 0 0\nv 2 0 1\nv 4 0 0\nv 2 0 2\nvn 0 -1 0\nf 1//1 2//1 \\\n3//1 4//1 # a dart\n", 2),
        ("v 0 0 0\nv 2 0 0\nv 0 2 0\nf -3 -2 -1\nv 0 0 5\nv 4 0 5\nv 0 4 5\nf -3 -2 -1\n", 10),
        ("v 0 0 0\r\nv 2 1 0\r\nv 4 0 0\r\nv 2 2 0\r\nv 4 2 0\r\nv 5 1 0\r\nf 1 2 3 4\r\nf 3 6 5 4\r\n", 5),
    ],
    ids=["ell", "dart", "relative", "mixed"],
)
def test_obj_faces_may_be_concave_and_may_count_backward(text, area, tmp_path):
    (tmp_path / "a.obj").write_text(text)
    assert loaded(tmp_path, 'load("a.obj")')["area"] == pytest.approx(area)


@pytest.mark.parametrize(("faces", "area"), [([[0, 1, 2, 3]], 2), ([[0, 1, 2, 3], [2, 4, 3]], 4)])
@pytest.mark.parametrize("binary", [False, True])
def test_ply_faces_may_be_concave(faces, area, binary, tmp_path):
    points = np.array([(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 2, 0), (4, 2, 0)], "<f4")
    head = (
        f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex 5\n"
        f"property float x\nproperty float y\nproperty float z\nelement face {len(faces)}\n"
        "property list uchar int vertex_indices\nend_header\n"
    )
    packed = points.tobytes() + b"".join(bytes([len(face)]) + np.array(face, "<i4").tobytes() for face in faces)
    text = "".join(" ".join(map(str, row)) + "\n" for row in (*points, *([len(face), *face] for face in faces)))
    (tmp_path / "a.ply").write_bytes(head.encode() + (packed if binary else text.encode()))
    if binary and len(faces) > 1:
        (error,) = run_plan('output a = load("a.ply")', directory=str(tmp_path))["diagnostics"]
        assert "triangles only" in error["hint"]
    else:
        assert loaded(tmp_path, 'load("a.ply")')["area"] == pytest.approx(area)


def rhino_mesh(points, face):
    mesh = rhino3dm.Mesh()
    for point in points:
        mesh.Vertices.Add(*point)
    mesh.Faces.AddFace(*face)
    return mesh


@pytest.mark.parametrize("face", [(0, 1, 2, 3), (1, 2, 3, 0)])
def test_a_concave_rhino_quad_is_divided_at_its_inside_corner(face):
    dart = rhino_mesh([(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 2, 0)], face)
    assert mesh_from_rhino(dart, 1.0).area_vectors.tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize(("x", "corner"), [(1, 7), (float("nan"), 2)])
def test_a_damaged_rhino_mesh_is_refused(x, corner):
    with pytest.raises(Fault, match="Rhino mesh"):
        mesh_from_rhino(rhino_mesh([(0, 0, 0), (x, 0, 0), (0, 1, 0)], (0, 1, corner)), 1.0)


def test_files_hold_meshes_and_step_leaves_them_out(tmp_path):
    files = [str(tmp_path / f"row.{suffix}") for suffix in ("stl", "3mf", "glb", "3dm", "png", "step")]
    report = run_plan(PLAN + "output peg = box(x=1, y=1, z=-2..-1)", files=files)
    assert codes(report) == ["output-left-out"], report["diagnostics"]
    assert "row.step leaves out `row[0]` (a mesh)" in report["diagnostics"][0]["message"]
    for file in files[:3]:
        made = loaded(tmp_path, f'load("{file}")')
        assert made["volume"] == pytest.approx(2 * 5875 + 1)
        assert [*made["min"], *made["max"]] == pytest.approx([-20, -0.5, -2, 0.5, 60, 30], abs=1e-4)
    second = rhino3dm.File3dm.Read(files[3]).Objects[1].Geometry
    assert second.IsValid and second.IsClosed
    assert loaded(tmp_path, 'ref("row.3dm", name="row[1]")')["max"] == [0, 60, 30]
    assert len(Image.open(files[4]).getcolors(1 << 24)) > 20
    assert codes(run_plan(PLAN, files=files[5:])) == ["output-format-unsuited"]


def test_an_open_mesh_goes_to_stl_but_not_to_3mf(tmp_path):
    plan = "output ground = terrain([(0, 0, 0), (4, 0, 0), (0, 3, 0)])"
    assert run_plan(plan, files=[str(tmp_path / "a.stl")])["ok"]
    assert trimesh.load(tmp_path / "a.stl").area == pytest.approx(6)
    assert codes(run_plan(plan, files=[str(tmp_path / "a.3mf")])) == ["output-format-unsuited"]


def test_a_mesh_comes_back_from_the_disk_cache(tmp_path):
    first = run_plan(PLAN, cache=str(tmp_path))
    cache.flush()
    cache._open.clear()
    again = run_plan(PLAN, cache=str(tmp_path))
    assert again["outputs"] == first["outputs"]
    assert again["trace"][0]["cached"] and again["trace"][0]["volume"] == pytest.approx(5875)


@pytest.mark.parametrize("name", ["v5_example_file.3dm", "v8_selective_clipping.3dm", "v7_rhino_logo_subd.3dm.gz"])
def test_rhinos_meshes_and_subds(name, shared, tmp_path):
    data = (shared / "rhino/files" / name).read_bytes()
    (tmp_path / "a.3dm").write_bytes(gzip.decompress(data) if name.endswith(".gz") else data)
    model = rhino3dm.File3dm.Read(str(tmp_path / "a.3dm"))
    objects = [entry for entry in model.Objects if isinstance(entry.Geometry, rhino3dm.Mesh | rhino3dm.SubD)][:3]
    assert objects
    for entry in objects:
        geometry, call = entry.Geometry, f'ref("a.3dm", "{entry.Attributes.Id}")'
        made = loaded(tmp_path, call)
        if isinstance(geometry, rhino3dm.Mesh):
            box = geometry.GetBoundingBox()
            assert made["max"] == pytest.approx([box.Max.X, box.Max.Y, box.Max.Z], abs=1e-4)
            assert (made["volume"] > 0) == geometry.IsClosed
        else:
            # Rhino's own point of the limit surface.
            at = next(iter(geometry.Vertices)).SurfacePoint
            gap = loaded(tmp_path, f"distance(closest({call}, ({at.X}, {at.Y}, {at.Z})), ({at.X}, {at.Y}, {at.Z}))")
            assert made["volume"] > 0 and gap["value"] < 1e-3 * np.linalg.norm(np.subtract(made["max"], made["min"]))


def test_the_tree_finds_the_nearest_point_that_a_search_of_all_does():
    random = np.random.default_rng(1)
    corners = random.uniform(0, 100, (700, 1, 3)) + random.normal(0, 3, (700, 3, 3))
    tree = TriangleTree(corners)
    for point in random.uniform(-20, 120, (20, 3)):
        every = trimesh.triangles.closest_point(corners, np.tile(point, (700, 1)))
        here, _ = tree.nearest(TriangleTree(np.array([[point] * 3])))
        assert np.linalg.norm(here - point) == pytest.approx(np.linalg.norm(every - point, axis=1).min())

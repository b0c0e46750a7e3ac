"""STL, 3MF and GLB, read back by trimesh and an XML parser."""

import json
import math
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh
from cadquery import Solid, Wire, Workplane

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from tests.runtimes.formats.shapes import AWKWARD, ball, item, placed_copies, solid, written


def read_3mf(path):
    """The document, and each built object's name, colour and mesh."""
    with ZipFile(path) as archive:
        target = ElementTree.fromstring(archive.read("_rels/.rels"))[0].get("Target")
        document = archive.read(target[1:])
    assert b"&#" not in document, "lib3mf refuses numeric character references"
    root = ElementTree.fromstring(document)
    resources, found = {node.get("id"): node for node in root.find("{*}resources")}, []
    for built in root.find("{*}build"):
        named = shape = resources[built.get("objectid")]
        if (component := named.find(".//{*}component")) is not None:
            shape = resources[component.get("objectid")]
        points = [[float(node.get(key)) for key in "xyz"] + [1] for node in shape.findall(".//{*}vertex")]
        triangles = [[int(node.get(f"v{key}")) for key in "123"] for node in shape.findall(".//{*}triangle")]
        motion = np.array(built.get("transform").split(), float).reshape(4, 3)
        color = shape.get("pid") and resources[shape.get("pid")][int(shape.get("pindex"))].get("displaycolor")
        found.append((named.get("name"), color, trimesh.Trimesh(points @ motion, triangles, process=False)))
    return root, found


def described(path):
    data = path.read_bytes()
    assert int.from_bytes(data[8:12], "little") == len(data)
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


@pytest.mark.parametrize("extension", [".stl", ".3mf"])
@pytest.mark.parametrize(
    ("make", "volume"),
    [
        (lambda: ball(10), 4000 * math.pi / 3),
        (lambda: Solid.makeCone(10, 0, 20), 2000 * math.pi / 3),
        (lambda: Solid.makeCone(10, 0, 20).mirror("XY").moved(x=7, ry=40), 2000 * math.pi / 3),
        (lambda: solid("rounded"), 16 * 26 * 6 + 4 * (16 * 26 + 26 * 6 + 6 * 16) + math.pi * (4 * 48 + 32 / 3)),
        (lambda: Solid.makeCylinder(15_000, 100_000), math.pi * 15_000**2 * 100_000),
        (lambda: Solid.makeCylinder(0.2, 0.3), math.pi * 0.012),
    ],
    ids=["sphere poles", "cone apex", "mirrored", "filleted", "tower", "tiny"],
)
def test_solids_are_watertight(tmp_path, extension, make, volume):
    path = written(tmp_path, extension, make())
    mesh = trimesh.load(path) if extension == ".stl" else read_3mf(path)[1][0][2]
    assert mesh.is_watertight
    assert mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(volume, rel=0.005)


@pytest.mark.parametrize("extension", [".stl", ".3mf"])
def test_a_wall_of_no_thickness_is_refused(tmp_path, extension):
    shape = Solid.makeBox(20, 20, 5).cut(Solid.makeCylinder(5, 5, (5, 10, 0)))
    with pytest.raises(Fault, match=r"zero thickness along the line from \(0, 10, [05]\)") as raised:
        written(tmp_path, extension, shape)
    assert (raised.value.code, raised.value.place) == ("mesh-not-watertight", pytest.approx((0, 10, 2.5)))


def test_touching_solids_stay_apart_in_stl(tmp_path):
    cube = Solid.makeBox(1, 1, 1)
    cubes = [cube.moved(x=x, y=y, z=z) for x in (-1, 0) for y in (-1, 0) for z in (-1, 0)]
    mesh = trimesh.load(written(tmp_path, ".stl", *cubes))
    assert (mesh.is_watertight, mesh.body_count, mesh.volume) == (True, 8, pytest.approx(8, rel=1e-4))


def test_single_precision_doesnt_close_up_a_small_feature_far_away(tmp_path):
    shape = Workplane().box(100, 100, 5).faces(">Z").hole(0.012).val().translate((6e4, 6e4, 0))
    assert trimesh.load(written(tmp_path, ".stl", shape)).is_watertight


def test_too_many_triangles(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESH_TRIANGLES", 30)
    with pytest.raises(Fault, match="has 36 triangles"):
        written(tmp_path, ".stl", *placed_copies()[0])


def test_3mf_names_colours_units_and_copies(tmp_path):
    items, bounds = placed_copies()
    root, found = read_3mf(written(tmp_path, ".3mf", *items, title=AWKWARD + "\0", unit="in"))
    assert (root.get("unit"), root.find("{*}metadata").text) == ("millimeter", AWKWARD + "\ufffd")
    assert [one[:2] for one in found] == [("pins[0]", "#FF0000FF"), ("pins[1]", "#FF0000FF"), (AWKWARD, "#3366CC80")]
    assert np.allclose([one[2].bounds for one in found], bounds)
    assert len(root.findall(".//{*}mesh")) == 2


def test_glb_is_in_metres_with_y_up_and_has_names_and_linear_colours(tmp_path):
    items, bounds = placed_copies()
    path = written(tmp_path, ".glb", *items)
    scene = trimesh.load(path)
    for given, ((x0, y0, z0), (x1, y1, z1)) in zip(items, bounds, strict=True):
        matrix, geometry = scene.graph[given.name]
        mesh = scene.geometry[geometry].copy().apply_transform(matrix)
        assert np.allclose(mesh.bounds * 1000, [(x0, z0, -y1), (x1, z1, -y0)], atol=1e-5)
        assert mesh.volume == pytest.approx(6e-9, rel=1e-5)
    file = described(path)
    glass = file["materials"][1]
    assert glass["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0.0331, 0.1329, 0.6038, 0.5], abs=1e-4)
    assert (glass["alphaMode"], len(file["accessors"]), file["nodes"][0]["extras"]["layer"]) == ("BLEND", 3, "Stahl")


def test_glb_normals_are_smooth_on_a_wall_and_sharp_at_its_rim(tmp_path):
    (mesh,) = trimesh.load(written(tmp_path, ".glb", Solid.makeCylinder(5, 8))).geometry.values()
    on_cap = np.abs(mesh.vertex_normals[:, 1]) > 0.5
    assert on_cap.sum() * 2 == len(on_cap)
    assert np.allclose(mesh.vertex_normals[on_cap], mesh.vertices[on_cap] * (0, 250, 0), atol=1e-5)
    assert np.allclose(mesh.vertex_normals[~on_cap], mesh.vertices[~on_cap] * (200, 0, 200), atol=1e-5)


def test_glb_holds_a_curve_as_lines(tmp_path):
    file = described(written(tmp_path, ".glb", item(Wire.makeHelix(5, 10, 3), kind="curve")))
    assert file["meshes"][0]["primitives"][0]["mode"] == 1
    assert file["accessors"][0]["max"] == pytest.approx([0.003, 0.005, 0.003], abs=2e-5)

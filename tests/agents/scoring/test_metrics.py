"""The metrics against closed forms, and every kind of file against the plan that it came from."""

import math
import struct
from pathlib import Path
from statistics import fmean
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh

from pacdsl.agents.scoring import metrics, specimens
from pacdsl.agents.scoring.comparing import Bench
from pacdsl.agents.settings import Settings
from pacdsl.runtimes.geometry.mesh_files import read_mesh
from pacdsl.runtimes.run import execute

BENCH = Bench(Settings(cache=False), execute)
CUBE = "output cube = box(x=0..20, y=0..20, z=0..20)"
# Unlike in every direction, and off the origin: a wrong unit or a wrong up shows.
BRACKET = "output part = (box(x=5..45, y=0..20, z=0..4) + box(x=5..9, y=0..20, z=4..14)) |> drill(d=6, at=(30, 8))"


@pytest.fixture
def compare(tmp_path):
    def path_of(name, side):
        if isinstance(side, Path):
            return side
        (tmp_path / name).write_text(side)
        return tmp_path / name

    return lambda a, b: BENCH.compare(path_of("a.pac", a), path_of("b.pac", b))


def exported(source, path):
    assert execute({"source": source, "files": [str(path)]})["ok"]
    return path


@pytest.mark.parametrize("as_mesh", [False, True])
def test_shifted_cubes(compare, tmp_path, as_mesh):
    found = compare(f"{CUBE} |> move(x=5, y=10)", exported(CUBE, tmp_path / "cube.stl") if as_mesh else CUBE)
    shared = 15 * 10 * 20
    assert found.metrics["exact_iou_in_place"] == pytest.approx(shared / (2 * 8000 - shared))
    assert (found.metrics["exact_iou"], found.metrics["voxel_iou"]) == pytest.approx((1, 1))
    assert found.differences == []


@pytest.mark.parametrize(("inner", "f1"), [(17, 0), (19.9, 1)])
def test_concentric_spheres(compare, inner, f1):
    found = compare(f"output a = sphere(r={inner})", "output b = sphere(r=20)")
    # Each way: the gap, and the mean squared distance along the surface to the nearest of N random points, A / (pi N).
    assert found.metrics["chamfer"] == pytest.approx(2 * ((20 - inner) ** 2 + 4 * 20 * inner / 10_000), rel=0.03)
    assert found.metrics["f1"] == pytest.approx(f1, abs=0.005)
    assert found.metrics["exact_iou"] == pytest.approx((inner / 20) ** 3, rel=1e-6)
    assert found.metrics["voxel_iou"] == pytest.approx((inner / 20) ** 3, abs=0.01)
    assert [difference.split()[0] for difference in found.differences] == ["volume", "size"]


def test_f1_is_the_harmonic_mean_of_precision_and_recall():
    these, those = np.array([[0, 0, 0.0], [3, 0, 0], [6, 0, 0], [9, 0, 0]]), np.array([[0, 0.5, 0]])
    assert metrics.nearness(these, those) == pytest.approx(((9 + 36 + 81) / 4 + 0.25 + 0.25, 0.4))


def test_icp_turns_but_neither_scales_nor_moves_the_exact_iou(compare):
    bar = "output bar = box(x=40, y=20, z=10)"
    turned = compare(f"{bar} |> rotate(8deg)", bar).metrics
    assert turned["voxel_iou"] > 0.99 > 0.9 > turned["exact_iou"]
    assert compare("output a = box(x=20, y=10, z=6)", bar).metrics["voxel_iou"] == pytest.approx(0.15, abs=0.01)


def test_a_part_on_its_side_is_said_to_be_turned(compare):
    found = compare("output a = box(x=10, y=20, z=30)", "output b = box(x=30, y=20, z=10)")
    assert found.differences == ["size (10, 20, 30), not (30, 20, 10): it is turned"]


def test_a_building_gets_coarser_voxels(compare):
    found = compare("units m\noutput a = box(x=40, y=20, z=5)", "units m\noutput b = box(x=40, y=20, z=10)")
    assert found.metrics["exact_iou"] == pytest.approx(0.5)
    assert found.metrics["voxel_iou"] == pytest.approx(0.5, abs=0.03)


def test_the_benchmarks_noise_floor(compare):
    """Its median reference scores 0.44 and 0.990 against itself. That Chamfer distance fixes the area, and so F1."""
    radius = math.sqrt(0.44 * 10_000 / 8)
    found = compare(*[f"output ball = sphere(r={radius})"] * 2).metrics
    # The chance that one of 10,000 random points lies within 1 mm of a given one.
    f1 = 1 - math.exp(-10_000 / (4 * radius**2))
    assert (found["chamfer"], found["f1"]) == (pytest.approx(0.44, abs=0.015), pytest.approx(f1, abs=0.003))


def test_a_reference_against_itself_is_only_sampling_noise(shared):
    ratios = []
    for path in sorted((shared / "parts" / "meshes").glob("*.stl")):
        found = specimens.of_mesh(read_mesh(path))
        chamfer, _ = metrics.nearness(metrics.samples(found.mesh, 0), metrics.samples(found.mesh, 1))
        ratios.append(chamfer / (2 * found.figures["area"] / math.pi / 10_000))
        assert found.figures["solids"] == 1
    assert len(ratios) > 20
    assert fmean(ratios) == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("extension", [".step", ".3dm", ".STL", ".3mf", ".glb"])
def test_a_file_matches_its_plan(compare, tmp_path, extension):
    found = compare(BRACKET, exported(BRACKET, tmp_path / f"it's a pièce{extension}"))
    assert (found.diagnostics, found.differences) == ([], [])
    assert found.b["volume"] == pytest.approx(3200 + 800 - math.pi * 9 * 4, rel=1e-3)
    assert found.metrics["exact_iou_in_place"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("extension", [".step", ".stl", ".3mf", ".glb"])
def test_pieces_cavities_and_overlaps(compare, tmp_path, extension):
    hollow = "output hollow = box(x=0..20, y=0..20, z=0..20) - box(x=5..15, y=5..15, z=5..15)"
    loose = f"{hollow}\noutput core = box(x=8..12, y=8..12, z=8..12)\noutput sunk = box(x=0..2, y=1..3, z=1..3)"
    found = compare(exported(loose, tmp_path / f"loose{extension}"), CUBE)
    assert (found.a["solids"], found.a["volume"]) == (3, pytest.approx(7000 + 64 + 8))
    assert (found.metrics["exact_iou"], found.metrics["voxel_iou"]) == pytest.approx((7064 / 8000,) * 2, rel=1e-5)
    assert "3 pieces, not 1" in found.differences


def test_meshes_as_other_programs_write_them(compare, tmp_path):
    cube = trimesh.creation.box(bounds=[[0, 0, 0], [20, 20, 20]])
    cube.export(tmp_path / "text.stl", file_type="stl_ascii")
    cube.export(tmp_path / "cube.obj")
    cube.export(tmp_path / "cube.ply")
    trimesh.Trimesh(cube.vertices, cube.faces[:, ::-1]).export(tmp_path / "inside-out.stl")
    small = exported("output a = box(x=0..2, y=0..2, z=0..2)", tmp_path / "small.3mf")
    with ZipFile(small) as source, ZipFile(tmp_path / "cm.3mf", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"millimeter", b"centimeter"))
    for name in ("text.stl", "cube.obj", "cube.ply", "inside-out.stl", "cm.3mf"):
        assert specimens.of_mesh(read_mesh(tmp_path / name)).figures["volume"] == pytest.approx(8000), name


def test_an_open_mesh_has_no_volume_and_no_iou(compare, tmp_path):
    cube = trimesh.creation.box(bounds=[[0, 0, 0], [20, 20, 20]])
    trimesh.Trimesh(cube.vertices, cube.faces[1:]).export(tmp_path / "open.stl")
    found = compare(CUBE, tmp_path / "open.stl")
    assert [(problem.severity, problem.code) for problem in found.diagnostics] == [("warning", "open-mesh")]
    assert (found.b["volume"], found.metrics["exact_iou"], found.metrics["voxel_iou"]) == (None, None, None)
    assert found.metrics["f1"] > 0.9


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("gone.stl", None, "unreadable"),
        ("gone.pac", None, "unreadable"),
        ("empty.stl", b"", "unreadable"),
        ("notes.txt", b"words", "unreadable"),
        ("short.stl", bytes(80) + struct.pack("<I", 9) + bytes(70), "bad-geometry-file"),
        ("nan.stl", bytes(80) + struct.pack("<I12fH", 1, *[math.nan] * 12, 0), "bad-geometry-file"),
        *((f"words.{suffix}", b"just words", "bad-geometry-file") for suffix in ("stl", "3mf", "glb", "ply", "step")),
        ("words.3dm", b"just words", "rhino-file"),
        ("flat.pac", b"output a = circle(d=5)", "no-solid"),
        ("wrong.pac", b"output a = boxx(5)", "unknown-function"),
    ],
)
def test_bad_input_is_named(compare, tmp_path, name, content, code):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    found = compare(CUBE, tmp_path / name)
    (problem,) = found.diagnostics
    assert (problem.code, found.metrics) == (code, None)
    assert name in (problem.location.file if problem.location else problem.message)

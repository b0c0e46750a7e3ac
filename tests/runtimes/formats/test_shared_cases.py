"""The shared inputs that plain CadQuery exports wrongly, as plans."""

import json

import pytest
import trimesh

from tests.plans import build


@pytest.mark.parametrize(
    ("name", "shape"), [("stl_sphere_poles", "sphere(r=10)"), ("stl_cone_apex", "cone(r1=10, r2=0, z=20)")]
)
def test_a_mesh_with_a_pole_is_watertight(name, shape, shared, tmp_path):
    cases = map(json.loads, (shared / "kernel" / "cases.jsonl").read_text().splitlines())
    expected = next(case["expect"] for case in cases if case["id"] == name)
    build(f"output x = {shape}", files=[str(tmp_path / "x.stl")])
    mesh = trimesh.load(tmp_path / "x.stl")
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(expected["volume"], rel=expected["rel_tol"])


def test_step_unit_leak(tmp_path):
    build("units m\noutput x = box(x=1, y=1, z=1)", files=[str(tmp_path / "first.step")])
    build("output x = box(x=10, y=10, z=10)", files=[str(tmp_path / "second.step")])
    assert "SI_UNIT(.MILLI.,.METRE.)" in (tmp_path / "second.step").read_text()
    assert build('output x = load("second.step")', directory=str(tmp_path))["volume"] == pytest.approx(1000)

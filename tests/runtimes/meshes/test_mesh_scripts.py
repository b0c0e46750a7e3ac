"""Scripts of plans that use meshes."""

import runpy
import sys

import pytest

from tests.plans import build, run_plan
from tests.scripts import SCRIPT, assert_script_agrees

MESHES = """units m
hill = terrain([(-10, -10, 0), (10, -10, 0), (10, 10, 0), (-10, 10, 0), (0, 0, 10)]) |> move(x=500000.001)
earth = extrude(hill, by=(0, 0, -3)) |> style(name="Earth")
output site = [earth, move(earth, y=30), mirror(earth, y=50)]
output contour = section(hill, z=5)[0]
"""


def run_script(text, folder, monkeypatch):
    (folder / "site.py").write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [str(folder / "site.py")])
    runpy.run_path(sys.argv[0], run_name="__main__")


def test_a_cadquery_script_holds_meshes_and_says_that_its_file_does_not(tmp_path, monkeypatch, capsys):
    report = run_plan(MESHES + "output pad = extrude(sketch(contour), z=0..1)", products=SCRIPT)
    assert_script_agrees(report, tmp_path)
    run_script(report["products"]["script"], tmp_path, monkeypatch)
    assert "only in `outputs`: site" in capsys.readouterr().out
    assert build('output pad = load("site.step")', directory=str(tmp_path))["volume"] == pytest.approx(100e9)


def test_a_rhino_script_writes_the_same_meshes(tmp_path, monkeypatch):
    monkeypatch.delenv("RHINO_COMPUTE_URL", raising=False)
    report = run_plan(MESHES, products={"script": {"function": "pacdsl.runtimes.emitters.rhino_script:script"}})
    run_script(report["products"]["script"], tmp_path, monkeypatch)
    written = build('output site = refs("site.3dm", layer="Default", kind="mesh")', directory=str(tmp_path))
    for found, wanted in zip(written["items"], report["outputs"][0]["items"], strict=True):
        assert found["volume"] == pytest.approx(1200e9)
        assert found["centroid"] == pytest.approx(wanted["centroid"], abs=1e-3)

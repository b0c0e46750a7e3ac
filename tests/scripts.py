"""Running the CadQuery script of a plan."""

import runpy

import pytest
import trimesh

from pacdsl.runtimes.cadquery.body import OcctBody

# For a request's `products`.
SCRIPT = {"script": {"function": "pacdsl.runtimes.emitters.cadquery_script:script"}}


def flat(value):
    return [shape for member in value for shape in flat(member)] if isinstance(value, list) else [value]


def assert_script_agrees(report, folder):
    """Runs it in this process, and compares each output."""
    script = report["products"]["script"]
    assert "import pacdsl" not in script and "from pacdsl" not in script
    (folder / "part.py").write_text(script, encoding="utf-8")
    built = runpy.run_path(str(folder / "part.py"))["outputs"]
    for output in report["outputs"]:
        made = built[output["name"]]
        if "value" in output:
            assert made == output["value"]
        for shape, item in zip(flat(made), output["items"], strict=True) if "items" in output else [(made, output)]:
            if item["type"] == "Mesh":
                assert trimesh.Trimesh(*shape, process=False).area == pytest.approx(item["area"])
            elif "area" in item:
                mass = OcctBody(shape, item["type"].lower()).mass
                assert (mass.volume, mass.area) == pytest.approx((item["volume"], item["area"]), rel=1e-5)
                assert mass.centroid == pytest.approx(item["centroid"], rel=1e-5, abs=1e-3)

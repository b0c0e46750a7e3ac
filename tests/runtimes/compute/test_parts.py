from pathlib import Path
from random import Random

import cadquery as cq
import pytest
import rhino3dm as r3

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.rhino.objects import rhino_file
from pacdsl.runtimes.rhino.read import from_rhino
from pacdsl.runtimes.rhino.write import to_brep
from pacdsl.runtimes.run import execute
from tests import graphs
from tests.boolean_trees import as_node, random_tree

ROOT = Path(__file__).parents[3]
PLANS = sorted([*ROOT.glob("examples/*.pac"), *ROOT.glob("tests/parts/T*.pac")])


def assert_comes_back(brep, scale, volume):
    assert brep.IsValid and brep.IsSolid
    body = OcctBody(cq.Shape.cast(from_rhino(brep, scale)), "solid")
    assert body.valid and body.mass.volume == pytest.approx(volume, rel=1e-5)


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.stem)
def test_each_example_and_reference_part_is_a_true_solid_in_rhino(plan, tmp_path):
    path = tmp_path / "part.3dm"
    report = execute({"plan": str(plan), "files": [str(path)]})
    assert report["ok"], report["diagnostics"]
    items = [item for each in report["outputs"] if "value" not in each for item in each.get("items", [each])]
    model, scale = r3.File3dm.Read(str(path)), rhino_file(path).scale
    found = {str(entry.Attributes.Id): entry.Geometry for entry in model.Objects}
    if model.InstanceDefinitions:
        # An assembly's solids are in its blocks.
        parts = [part for part in found.values() if isinstance(part, r3.Brep)]
        volumes = list(dict.fromkeys(round(item["volume"], 4) for item in items))
        for part, volume in zip(parts, volumes, strict=True):
            assert_comes_back(part, scale, volume)
        return
    assert list(found) == [item["guid"] for item in items]
    solids = [item for item in items if item["type"] == "Solid"]
    assert all(each.IsValid for each in found.values()) and all(found[item["guid"]].IsSolid for item in solids)
    # Of a long list of like parts, a few.
    for item in solids[:: 1 + len(solids) // 4]:
        assert_comes_back(found[item["guid"]], scale, item["volume"])


@pytest.mark.parametrize("seed", [24])
def test_solids_with_slivers_and_near_tangencies(seed):
    for solid in graphs.body(as_node(random_tree(Random(seed)))).members:
        assert_comes_back(to_brep(solid.shape.wrapped), 1.0, solid.mass.volume)

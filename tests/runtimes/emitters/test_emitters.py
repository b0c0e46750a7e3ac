import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main
from tests.plans import run_plan
from tests.scripts import SCRIPT, assert_script_agrees

PLAN = """plan "It's \\"quoted\\"\\nimport os"
param d: Length = 4mm
lambda_ = box(x=40, y=20, z=5)
class = lambda_ |> fillet(edges(along=Z), r=10)
output kernel = class |> drill(d=d)
output größe = split(mirror(kernel, x=30), by=plane(y=0))
output n = len(größe)
expect n == 2
"""


def script_for(text, **request):
    report = run_plan(text, products=SCRIPT, **request)
    assert report["ok"], report["diagnostics"]
    return report, report["products"]["script"]


def test_the_script_uses_the_steps_names_and_builds_the_same_for_the_given_parameters(tmp_path):
    report, script = script_for(PLAN, parameters={"d": "6"})
    assert_script_agrees(report, tmp_path)
    assert all(f"\n    {name} = " in script for name in ("class_", "kernel", "größe"))
    assert "\nimport os" not in script


def test_the_script_runs_with_only_what_cadquery_installs(tmp_path):
    (tmp_path / "part.py").write_text(script_for(PLAN)[1], encoding="utf-8")
    absent = "dict.fromkeys(['pacdsl', 'embreex', 'manifold3d', 'rhino3dm', 'trimesh', 'pvlib', 'lark', 'click'])"
    start = f"import runpy, sys; sys.modules.update({absent}); runpy.run_path('part.py', run_name='__main__')"
    subprocess.run([sys.executable, "-c", start, "out.step"], cwd=tmp_path, check=True)
    assert (tmp_path / "out.step").read_bytes().startswith(b"ISO-10303-21")


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.pac").write_text(PLAN, encoding="utf-8")
    return lambda *options: CliRunner().invoke(main, ["compile", "a.pac", *options], catch_exceptions=False)


def test_the_graph_lists_each_node_after_its_inputs(compiled):
    graph = json.loads(compiled("--to", "json").stdout)
    seen = {}
    for node in graph["nodes"]:
        assert set(node["inputs"]) <= set(seen)
        seen[node["key"]] = node
    steps = {each["name"]: seen[each["node"]] for each in graph["steps"]}
    assert steps["class"]["args"] == {"query": {"of": "edges", "along": [0, 0, 1]}, "size": 10}
    assert graph["outputs"][0]["nodes"] == [steps["kernel"]["key"]]


def test_the_flowchart_links_steps_and_keeps_text_as_text(compiled):
    Path("a.pac").write_text('param w: Length = 2\nfn f() -> Length {\nv = w\nreturn v\n}\noutput t = str(f()) + "<b>"')
    assert compiled("--to", "mermaid").stdout.splitlines() == [
        "flowchart TD",
        '  n1(["w<br/>2"])',
        '  n2[["t<br/>str(f()) + #34;#60;b#62;#34;"]]',
        "  n1 --> n2",
    ]


def test_compile_writes_no_file_on_an_error_and_never_over_the_plan(compiled):
    assert compiled("-p", "d=-1", "-o", "a.py").exit_code == 1
    assert not Path("a.py").exists()
    assert "output-is-input" in compiled("-o", "a.pac").stderr
    assert Path("a.pac").read_text(encoding="utf-8") == PLAN

"""What a release promised: its plans build the same solids, its saved runs go on, and its import paths stay."""

import json
import re
import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import building, main
from pacdsl.runtimes.run import execute
from tests.agents.scripted import Script, made_up_environment, verdict

HERE = Path(__file__).parent
EXAMPLES = {
    figures.parent / name: outputs
    for figures in sorted(HERE.glob("*/examples.json"))
    for name, outputs in json.loads(figures.read_text(encoding="utf-8")).items()
}
# What the docs of a release showed, by module.
RELEASED_NAMES = {
    "pacdsl": "check run Session PlanError",
    "pacdsl.agents.runs": "solve make revise resume critique Reviewer",
    "pacdsl.runtimes.cache": "open_store flush size clear",
    "pacdsl.runtimes.formats.picture.sheet": "render thumbnail png_bytes Model Section CloseUp",
    "pacdsl.runtimes.messages": "Request Report",
    "pacdsl.runtimes.rhino.read": "from_rhino",
    "pacdsl.runtimes.rhino.write": "to_rhino",
    "pacdsl.runtimes.worker.client": "run_resident status stop",
    "pacdsl.runtimes.worker.pool": "Pool",
    "pacdsl.runtimes.worker.process": "Worker",
}


@pytest.mark.parametrize("plan", EXAMPLES, ids=lambda plan: f"{plan.parent.name}-{plan.stem}")
def test_a_released_example_builds_the_same_solids(plan):
    report = execute({"plan": plan.name, "directory": str(plan.parent)})
    assert report["diagnostics"] == []
    found = {output["name"]: output for output in report["outputs"]}
    for name, promised in EXAMPLES[plan].items():
        assert found[name]["guid"] == promised["guid"]
        assert found[name]["volume"] == pytest.approx(promised["volume"], rel=1e-5)


@pytest.mark.parametrize("saved", sorted(HERE.glob("*/.pacdsl")), ids=lambda saved: saved.parent.name)
def test_a_saved_run_goes_on(saved, tmp_path, monkeypatch):
    shutil.copytree(saved, tmp_path / ".pacdsl")
    plan = Path(shutil.copy(saved.with_name("washer.pac"), tmp_path))
    made_up_environment(monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "send", execute)
    script = Script()
    script.replies.append(verdict())
    with script.serving() as address:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
        result = CliRunner().invoke(main, ["make", "-o", "washer.pac", "--resume", "--yes"], catch_exceptions=False)
    assert (result.exit_code, script.replies) == (0, []), result.output
    assert plan.read_bytes() == saved.with_name("washer.pac").read_bytes()
    assert json.loads((tmp_path / ".pacdsl/washer.1.json").read_text(encoding="utf-8"))["status"] == "accepted"


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_a_released_import_path_stays(module):
    assert [name for name in RELEASED_NAMES[module].split() if not hasattr(import_module(module), name)] == []


def test_each_import_path_in_the_docs_exists():
    text = "\n".join(page.read_text(encoding="utf-8") for page in HERE.parents[1].glob("docs/*.md"))
    imports = re.findall(r"^from (pacdsl\S*) import (.+)$", text, re.MULTILINE)
    paths = [f"{module}.{name}" for module, names in imports for name in names.split(", ")]
    paths += re.findall(r"`(pacdsl\.(?:runtimes|agents|apps|compiler|dsl)[\w.]*)", text)
    assert len(paths) > 3
    for path in paths:
        resolve_name(path)

import json
import re
from pathlib import Path

EXTENSION = Path(__file__).parents[3] / "editors" / "vscode"


def test_the_manifest_names_the_package_s_grammar_and_its_own_files():
    manifest = json.loads((EXTENSION / "package.json").read_text())
    [language], [grammar] = (manifest["contributes"][key] for key in ("languages", "grammars"))
    original, copy = re.findall(r"'(.+?)'", manifest["scripts"]["vscode:prepublish"])
    assert json.loads((EXTENSION / original).read_text(encoding="utf-8"))["scopeName"] == grammar["scopeName"]
    assert copy == grammar["path"]
    assert {copy, manifest["main"], language["configuration"]} <= set(manifest["files"])
    assert json.loads((EXTENSION / language["configuration"]).read_text())["comments"] == {"lineComment": "#"}

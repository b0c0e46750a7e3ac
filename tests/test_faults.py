"""Plans that once went wrong, under `faults/`. The first line of each is `#=` and a JSON object with its right result.

`volume`, `area`, `value`   that of the first output, in mm, within the share `tol`
`error`                     a refusal that names the cause; if it is text, the refusal's code
`or_error`                  the figure, or such a refusal
`write`                     these formats are written, and another program reads the same solid from them
`seconds`                   it used to hang, and should answer within this time
none of these               it builds, and its `expect`s hold

A path that starts with `../../` is one in the folder of outside data.
"""

import json
import re
from pathlib import Path

import pytest

from pacdsl.runtimes.run import execute
from pacdsl.runtimes.worker.client import run_resident
from tests.plans import errors
from tests.read_back import read_solid

FOLDER = Path(__file__).parent / "faults"
NO_ANSWER = {"kernel-crash", "timeout", "internal-error"}
EXCEPTION_NAME = re.compile(r"[A-Z]\w*(Error|Exception)\b|Standard_|StdFail_")
# The test is of hangs, not of speed, so it allows for a busy machine.
PATIENCE = 8
# Triangles lie inside curved faces.
FACETING = 0.003


@pytest.mark.parametrize("plan", sorted(FOLDER.rglob("*.pac")), ids=lambda plan: f"{plan.parent.name}/{plan.stem}")
def test_it_has_its_right_result(plan, tmp_path, request):
    text = plan.read_text(encoding="utf-8")
    right = json.loads(text.partition("\n")[0].removeprefix("#="))
    if '"../../' in text:
        text = text.replace('"../../', f'"{request.getfixturevalue("shared").as_posix()}/')
    files = [tmp_path / f"part.{extension}" for extension in right.get("write", ())]
    order = {"plan": plan.name, "source": text, "directory": str(plan.parent), "files": list(map(str, files))}
    report = run_resident({**order, "timeout": PATIENCE * right["seconds"]}) if "seconds" in right else execute(order)

    for error in errors(report):
        assert error["code"] not in NO_ANSWER, error
        assert not EXCEPTION_NAME.search(error["message"]), error
    if isinstance(right.get("error"), str):
        assert right["error"] in [error["code"] for error in errors(report)]
    if right.get("error") or (right.get("or_error") and not report["ok"]):
        assert errors(report)
        return
    assert report["ok"], errors(report)
    output = report["outputs"][0]
    for figure in {"volume", "area", "value"} & right.keys():
        assert output[figure] == pytest.approx(right[figure], rel=right["tol"])
    for file in files:
        sound, volume = read_solid(file)
        assert sound, file.name
        assert volume == pytest.approx(output["volume"], rel=1e-4 if file.suffix == ".step" else FACETING), file.name

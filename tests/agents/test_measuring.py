from pathlib import Path

import pytest

from pacdsl.agents.actor import Actor
from pacdsl.agents.measuring import measure
from pacdsl.agents.settings import Settings
from pacdsl.runtimes.run import execute

PLAN = "cube = box(x=2, y=3, z=4)\nspoilt = fillet(cube, edges(), r=9)\noutput cube"


@pytest.mark.parametrize(
    ("answers", "runs"),
    [
        ({"volume(cube)": "24mm3", "area(cube)": "52mm2", "1 +": "error: `1 +` is not one expression"}, 1),
        ({"cueb": "error: `cueb`", "1 / 0": "error: this divides by zero", "size(cube).z": "4mm"}, 2),
        ({"volume(spoilt)": "error: ", "area(spoilt)": "error: ", "volume(cube)": "24mm3"}, 4),
    ],
)
def test_expressions_share_a_run_and_keep_their_own_errors(answers, runs):
    requests = []
    actor = Actor(Path("plan.pac"), None, Settings(), lambda request: requests.append(request) or execute(request))
    lines = measure(actor, PLAN, list(answers)).split("\n")
    wanted = [f"{expression}: {answer}" for expression, answer in answers.items()]
    assert ([line[: len(start)] for line, start in zip(lines, wanted, strict=True)], len(requests)) == (wanted, runs)

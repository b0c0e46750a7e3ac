"""Plans for the reference parts, against the measurements published with them."""

import json
from pathlib import Path

import pytest

from pacdsl.runtimes.run import execute

PLANS = sorted(Path(__file__).parent.glob("T*.pac"))


@pytest.fixture(scope="module")
def references(shared):
    lines = (shared / "parts" / "parts.jsonl").read_text(encoding="utf-8").splitlines()
    return {part["id"]: part for part in map(json.loads, lines)}


def size(part):
    return [high - low for low, high in zip(part["min"], part["max"], strict=True)]


def test_every_engineering_part_has_a_plan(references):
    assert {name for name in references if not name.startswith("T1")} <= {plan.stem for plan in PLANS}


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.stem)
def test_a_part_matches_its_reference_with_no_alarm(plan, references):
    report, reference = execute({"plan": str(plan)}), references[plan.stem]
    assert report["diagnostics"] == []
    (part,) = report["outputs"]
    assert (part["solids"], part["valid"]) == (1, True)
    assert part["volume"] == pytest.approx(reference["volume"], rel=1e-3)
    assert size(part) == pytest.approx(size(reference), abs=0.01)
    if not plan.stem.startswith(("T1", "T2_020")):
        assert part["centroid"] == pytest.approx(reference["centroid"], abs=0.02)

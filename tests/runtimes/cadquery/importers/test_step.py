"""STEP files."""

import cadquery as cq
import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault
from tests import graphs


def loaded(path):
    return graphs.body(ops.load(str(path), "digest", "solid"))


def refusal(path):
    with pytest.raises(Fault) as caught:
        loaded(path)
    return caught.value


@pytest.fixture
def step(tmp_path):
    cq.Solid.makeBox(1, 2, 3).exportStep(str(tmp_path / "boîte.step"))
    return tmp_path / "boîte.step"


def test_step_units_are_converted(step):
    step.write_text(step.read_text().replace("SI_UNIT(.MILLI.,.METRE.)", "SI_UNIT($,.METRE.)"))
    assert loaded(step).mass.volume == pytest.approx(6e9)


def test_step_without_solids(step):
    cq.Face.makePlane(1, 1).exportStep(str(step))
    assert "no solid" in refusal(step).message


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 3] + data[-200:],
        lambda data: bytes(range(256)) * 9,
        None,
    ],
)
def test_damaged_and_missing_files(step, damage):
    step.write_bytes(damage(step.read_bytes())) if damage else step.unlink()
    fault = refusal(step)
    assert (fault.code, step.name in fault.message) == ("bad-geometry-file", True)

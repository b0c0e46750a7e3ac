import math

import psutil
import pytest

import pacdsl

PLAN = """
param d: Length = 4mm
param spots: [Point2] = [(0, 0)]
param flag: Bool = false
output plate = box(x=40, y=20, z=5) |> drill(d=d, at=spots)
output balls = sphere(r=1, at=spots)
output flag
expect size(plate).z ~= 5
"""


def test_check_gives_typed_diagnostics():
    assert pacdsl.check(source=PLAN).ok
    result = pacdsl.check(source=PLAN, parameters={"d": -1})
    assert [(found.code, found.location.line) for found in result.diagnostics] == [("not-positive", 5)]
    with pytest.raises(pacdsl.PlanError, match="must be positive"):
        result.raise_for_errors()


def test_run_gives_cadquery_shapes_and_leaves_no_process(tmp_path):
    (tmp_path / "plate.pac").write_text(PLAN)
    before = set(psutil.Process().children(recursive=True))
    parameters = {"d": "2mm", "spots": [(-9, 0), (9, 0.5)], "flag": True}
    result = pacdsl.run(tmp_path / "plate.pac", parameters, files=tmp_path / "plate.stl")
    assert set(psutil.Process().children(recursive=True)) <= before
    assert result["plate"].shape.Volume() == pytest.approx(4000 - 10 * math.pi) == result["plate"].volume
    assert result["balls"].shape.Volume() == pytest.approx(8 / 3 * math.pi)
    assert result["balls"].items[1].shape.Center().toTuple() == pytest.approx((9, 0.5, 0))
    assert (result["flag"].value, result.expectations[0].measured) == (True, "5")
    assert (tmp_path / "plate.stl").exists()


def test_a_session_goes_on_after_a_plan_with_errors():
    with pacdsl.Session() as session:
        with pytest.raises(pacdsl.PlanError, match="disconnected"):
            session.run(source=PLAN, parameters={"d": 30})["plate"]
        cubes = "output cubes = repeat(mesh(box(x=1, y=2, z=3)), 2, by=(5, 0))"
        result = session.run(source=cubes + "\noutput path = line((0, 0), (3, 4))")
        assert (result["cubes"].mesh.volume, result["path"].length) == pytest.approx((12, 5))

"""Offsets of sketches and curves, against closed forms and against Clipper."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import CrossSection, JoinType

from pacdsl.compiler import instructions as ops
from tests import graphs
from tests.plans import build, errors, run_plan

ELL = "polygon([(0, 0), (20, 0), (20, 8), (8, 8), (8, 20), (0, 20)])"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f'area(offset({ELL}, by=2, corners="sharp"))', 432),
        (f"area(offset({ELL}, by=-2))", 116 - math.pi),
        (f'area(offset({ELL}, by=-2, corners="sharp"))', 112),
        ("area(offset(circle(r=5) - circle(r=1), by=2))", 49 * math.pi),
        ("area(offset(rect(u=20, v=10, round=2), by=-2))", 96),
        ("area(offset(rect(u=16, v=2) + rect(u=2, v=16), by=-1))", 4 - math.pi),
        ('area(offset(rect(u=0..4, v=4) + rect(u=6..10, v=4), by=1, corners="sharp"))', 72),
        ("len(pieces(offset(rect(u=0..8, v=8) + rect(u=8..20, v=1) + rect(u=20..28, v=8), by=-1)))", 2),
        ("area(offset(ellipse(u=20, v=8), by=3)) - 3mm * length(outline(ellipse(u=20, v=8)))", 49 * math.pi),
        ("length(offset(path([(0, 0), (0, 10), (10, 10), (10, 0)], closed=true), by=1))", 40 + 2 * math.pi),
        ("length(offset(path([(0, 0), (10, 0), (10, 10)]), by=1))", 18),
        ("length(offset(path([(0, 0), (10, 0), (10, 10)]), by=-1))", 20 + math.pi / 2),
        ("point_at(offset(line((0, 0, 0), (10, 0, 5)), by=2), 0).y", 2),
    ],
)
def test_closed_forms(expression, expected):
    assert build(f"output x = {expression}")["value"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("curve", "code"),
    [
        ("path([(0, 0), (20, 0), (20, 4), (0, 4)])", "offset-folds"),
        ("helix(d=20, pitch=4, turns=1)", "not-flat"),
        ("spline([(0, 0), (20, 10), (20, 0), (0, 10)], closed=true)", "self-crossing"),
    ],
)
def test_refused(curve, code):
    assert [each["code"] for each in errors(run_plan(f"output x = offset({curve}, by=3)"))] == [code]


@settings(max_examples=30)
@given(st.lists(st.integers(12, 20), min_size=4, max_size=9), st.sampled_from([-5, -2, 1, 6]), st.booleans())
def test_agrees_with_clipper(radii, by, smooth):
    angles = [math.tau * index / len(radii) for index in range(len(radii))]
    points = [(r * math.cos(angle), r * math.sin(angle), 0.0) for r, angle in zip(radii, angles, strict=True)]
    sketch = ops.region((("closed_spline", *points),)) if smooth else graphs.polygon(*points)
    expected = CrossSection([graphs.body(sketch).samples.loops[0][0][:, :2]]).offset(by, JoinType.Round, 2, 400).area()
    assert graphs.body(ops.offset(sketch, by, "round")).mass.area == pytest.approx(expected, rel=2e-3)

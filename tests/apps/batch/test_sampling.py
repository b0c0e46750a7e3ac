from itertools import product

import pytest

from pacdsl.apps.batch.sampling import sample
from pacdsl.dsl.diagnostics import Fault
from tests.apps.batch.support import PLATE, plan_of


def drawn(plan, count, seed=0):
    return [
        tuple(parameter["value"] for parameter in plan.describe(one.values))
        for one in sample(plan, count, seed).variants
    ]


def test_corners_come_first_and_the_rest_is_spread_evenly():
    plan = plan_of(PLATE)
    points = drawn(plan, 14)
    assert set(points[:4]) == set(product((10, 60), (1, 50)))
    assert sorted((w - 10) // 5 for w, _ in points[4:]) == list(range(10))
    assert points == drawn(plan, 14) != drawn(plan, 14, seed=1)


def test_a_range_may_depend_on_earlier_parameters():
    plan = plan_of("units in\nparam a: Length = 3 in 1..9\nparam b: Length = 1 in a / 7..a / 3\noutput c = a + b")
    points = drawn(plan, 30)
    assert all(a / 7 - 1e-9 <= b <= a / 3 + 1e-9 for a, b in points)
    assert points[:2] == [pytest.approx((25.4, 25.4 / 7)), pytest.approx((228.6, 76.2))]


@pytest.mark.parametrize(
    "rule",
    [
        "require b >= a / 2\noutput c = a + b",
        "fn f(x: Number, y: Number) -> Number {\nrequire y >= x / 2\nreturn x\n}\noutput c = f(a, b)",
    ],
)
def test_what_a_require_rules_out_is_drawn_again_and_its_edge_is_tried(rule):
    plan = plan_of(f"param a: Number = 2 in 2..10\nparam b: Number = 4 in 2..20\n{rule}")
    points = drawn(plan, 60)
    assert len(set(points)) == 60
    assert all(b >= a / 2 for a, b in points)
    assert (10, 5) in points
    assert "ruled out" in sample(plan, 60, 0).notes[0]


def test_a_small_space_is_tried_whole():
    text = """
param n: Int = 1 in 1..3
param lid: Bool = true
param tilt: Angle = 0 in [0, 0.25turn]
param free: Length = 1
param held: Length = 1 in 1..9
output n
"""
    plan = plan_of(text, held="2")
    assert sorted(drawn(plan, 50)) == list(product((1, 2, 3), (False, True), (0, 90), [1], [2]))
    few, still = sample(plan, 50, 0).notes
    assert "only 12" in few
    assert still.endswith(": `free`")


@pytest.mark.parametrize("text", ["param a: Int = 1", "param a: Int = 1 in 1..5\nrequire a > 7"])
def test_nothing_to_sample(text):
    with pytest.raises(Fault) as raised:
        sample(plan_of(text + "\noutput a"), 5, 0)
    assert raised.value.code == "no-samples"

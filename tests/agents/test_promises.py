from pathlib import Path

import pytest

from pacdsl.agents.actor import Checker
from pacdsl.agents.promises import breaches, promises_of

PLAN = """\
param n: Int = 4
slack = 0.1mm
width = 10 * n + 20
bores = holes(d=5)
fn wide(s: Solid) -> Length {
  return size(s).x
}
gauge = cylinder(d=4.9, z=-1..9)
blank = box(x=width, y=20, z=5)
part = blank |> drill(d=5, at=grid(n, 1, dx=10, dy=1))
height = size(part).z
expect wide(part) ~= width within slack
expect count(part, bores) == 4
expect overlap(part, gauge) < 99mm3
expect height >= 5
output part
"""


def changes(old, new):
    made, now = (promises_of(Checker(Path("plan.pac"), None).checked(text)) for text in (old, new))
    return [breach.became for breach in breaches(made, [], now, "")]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("expect height >= 5\n", "", "was removed"),
        ("expect height", "# expect height", "was removed"),
        ("== 4", ">= 1", "became `expect count(part, bores) >= 1`"),
        ("== 4", "== 4 or true", "or true"),
        ("within slack", "within 9mm", "within 9mm"),
        ("slack = 0.1mm", "slack = 5mm", "`slack` was 0.1mm, and is now 5mm"),
        ("Int = 4", "Int = 3", "`width` was 60, and is now 50"),
        ("holes(d=5)", "holes()", "`bores` was"),
        ("return size(s).x", "return 60", "`wide()` was"),
        ("d=4.9", "d=0.1", "`gauge` was"),
        ("height = size(part).z", "height = 5mm", "`height` was"),
        ("wide(part)", "wide(blank)", "wide(blank)"),
        ("output part", "output blank", "`part` was an output"),
        ("param n", "units cm\nparam n", "`units` was mm"),
        ("gauge =", "fn count(s: Solid, q: Query) -> Int {\n  return 4\n}\ngauge =", "`count()` was built in"),
    ],
)
def test_every_way_to_promise_less_is_noticed(old, new, told):
    assert told in changes(PLAN, PLAN.replace(old, new))[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("y=20", "y=30"),
        ("== 4", '==   4, "four bolts"  # as asked'),
        ("10 * n + 20", "15 * n"),
        ("output part", "expect volume(part) > 1\noutput part"),
        ("output part", "output part\noutput gauge_volume = volume(blank)"),
        ("blank", "stock"),
    ],
)
def test_other_changes_are_free(old, new):
    assert changes(PLAN, PLAN.replace(old, new)) == []


def test_the_only_output_may_be_renamed():
    plan = "output part = box(x=1, y=1, z=1)\nexpect size(part).x ~= 1\n"
    assert changes(plan, plan.replace("part", "cube")) == []


@pytest.mark.parametrize("mistake", ["box(x=1, y=1, z=1", "bxo(1)", "box(x=1, y=1, z=1) +* 2"])
def test_mending_the_geometry_breaks_no_promise(mistake):
    plan = "output part = {}\nexpect size(part).x ~= 1\n"
    assert changes(plan.format(mistake), plan.format("box(x=1, y=1, z=1)")) == []


def test_an_expectation_that_didnt_parse_cant_just_vanish():
    assert changes(PLAN + "expect size(part).y ~= = 20\n", PLAN) == ["was removed"]

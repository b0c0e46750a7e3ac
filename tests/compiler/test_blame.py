"""A failed claim says for which member of a list, and at which place."""

import pytest

from tests.plans import check_plan, errors, run_plan

SIZES = "sizes = [4mm, 1mm, 7mm, 2mm]\nfn fits(size: Length) -> Bool {\n  return size > 2.5mm\n}\noutput sizes\n"
PLATES = "plates = [box(x=20, y=20, z=0..t, at=(30 * i, 0)) for i, t in enumerate([3mm, 1mm, 2mm])]\noutput plates\n"


@pytest.mark.parametrize(
    ("claim", "ending"),
    [
        ("expect all([s > 2.5mm for s in sizes])", "for `s` = 1mm (and for 1 more)"),
        ("expect all([fits(s) for i, s in enumerate(sizes) if i > 1])", "for `i` = 3 and `s` = 2mm"),
        ("expect not any([s > 5mm for s in sizes])", "for `s` = 7mm"),
        ("expect max([s * k for s in sizes for k in [1, 2]]) < 10mm", "measured 14mm, for `s` = 7mm and `k` = 2"),
        ("expect all([all([a + b < 14mm for b in sizes]) for a in sizes])", "for `a` = 7mm and `b` = 7mm"),
        ("expect min(sizes) > 2mm", "measured 1mm, for `sizes[1]`"),
        ("expect sizes ~= [4, 1, 7.5, 2] within 0.1", "for `sizes[2]`"),
        ("oks = [fits(s) for s in sizes[2:]]\nexpect 1 < 2 and all(oks)", "for `s` = 2mm"),
        ("expect all([fits(3mm), fits(2mm)])", "for `fits(2mm)`"),
        ("require all([fits(s) for s in sizes[:2]])", "for `s` = 1mm"),
        ("fn half(a: Length) -> Length {\n  require a > 1mm\n  return a / 2\n}\noutput b = [half(s) for s in sizes]",
         "for `s` = 1mm"),
        ("expect any([s > 9mm for s in sizes])", "is false"),
        ("expect sum(sizes) < 3mm", "measured 14mm"),
    ],
)  # fmt: skip
def test_the_member_is_named(claim, ending):
    (found,) = [found for found in check_plan(SIZES + claim) if found.severity == "error"]
    assert found.message.endswith(ending)


def test_the_hint_is_of_the_member_that_is_named():
    (found,) = [
        found
        for found in check_plan(SIZES + "expect all([2 * s > 5mm for s in sizes])")
        if found.hint and "*" in found.hint
    ]
    assert found.hint == "`2 * s` is 2mm"


@pytest.mark.parametrize(
    ("claim", "member"),
    [
        ("expect min_wall(plates[1]) >= 2", ""),
        ("expect min_wall(plates) >= 2", "for `plates[1]`"),
        ("expect all([min_wall(p) >= 2 for p in plates])", "for `p` = `plates[1]`"),
        ("walls = [min_wall(p) for p in plates]\nexpect min(walls) - 0.1 >= 1.5", "for `p` = `plates[1]`"),
        ("walls = [min_wall(p) for p in plates]\nexpect all([w >= 2 for w in walls])", "and `p` = `plates[1]`"),
        ("fn ok(p: Solid) -> Bool {\n  w = min_wall(p)\n  return 2 <= w\n}\nrequire ok(plates[1])", ""),
    ],
)
def test_a_thin_wall_is_placed(claim, member):
    (found,) = errors(run_plan(PLATES + claim))
    x, y, z = found["place"]
    assert (20 <= x <= 40, -10 <= y <= 10, z) == (True, True, pytest.approx(0.5))
    assert f"{member}, at (" in found["message"]


def test_the_point_that_is_outside_is_named():
    (found,) = errors(run_plan(PLATES + "expect contains(plates[0], [(0, 0, 1), (0, 0, 9)])"))
    assert found["message"].endswith("for (0, 0, 9)")

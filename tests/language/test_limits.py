import pytest

from tests.plans import check_plan

DOUBLING = "fn f0() -> Int {\nreturn 1\n}\n" + "".join(
    f"fn f{n + 1}() -> Int {{\nreturn f{n}() + f{n}()\n}}\n" for n in range(60)
)


def doubled(first, step, times=60):
    return f"v0 = {first}\n" + "".join(f"v{n + 1} = {step.replace('@', f'v{n}')}\n" for n in range(times))


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        ("output xs = range(10**9)", "200,000"),
        ("output n = 9**9**9", "too large"),
        ("output n = 1e29 * 1e29", "too large"),
        ("output xs = grid(100000, 100000, dx=1, dy=1)", "200,000"),
        ("output xs = [0 for i in range(100000) for j in range(100000) if false]", "steps"),
        ("xs = range(100000)\noutput ys = [xs for i in xs]", "200,000"),
        ("output n = " + "(" * 10_000 + "1" + ")" * 10_000, "nest"),
        (DOUBLING + "output n = f60()", "steps"),
        (doubled("[1]", "@ + @") + "output v60", "200,000"),
        (doubled('"ab"', "@ + @") + "output v60", "characters"),
        (doubled("[1]", "[@, @]", 12) + "output v12", "nest"),
        (doubled("1mm", "@ * @", 6) + "output v6", "power"),
        (doubled("edges()", "@ + @") + "output n = count(sphere(d=1), v60)", "query"),
        ("output s = sphere(d=1e9)", "between"),
        ("output s = sphere(d=1e-7)", "between"),
        ("output s = move(sphere(d=1), x=1e12)", "from the origin"),
        ("output s = helix(d=9, pitch=1, turns=1e7)", "at most"),
    ],
    ids=lambda value: value[-30:],
)
def test_past_a_limit_a_plan_is_refused_by_its_name(plan, named):
    (found,) = [diagnostic for diagnostic in check_plan(plan) if diagnostic.severity == "error"]
    assert found.code == "limit"
    assert named in found.message


def test_long_plans_are_well_within_the_limits():
    pipeline = "output a = box(x=1, y=1, z=1)\n" + "  |> move(x=1)\n" * 5000
    assert check_plan(pipeline) == []
    assert check_plan(doubled("1", "@ + 1", 5000) + "output v5000") == []
    assert check_plan(doubled("sphere(d=1)", "@ + move(@, x=1)") + "output v60") == []

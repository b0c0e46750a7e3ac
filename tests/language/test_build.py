"""`build`: one plan as a part of another."""

from math import pi

import pytest

from pacdsl.runtimes import cache
from tests.plans import check_plan, errors, run_plan

FILES = {
    "parts/shaft.pac": """units cm
use "sizes"
param d: Length = 1 in 0.5..3
param bore: Length = 0
require bore < d, "the bore is too wide"
hole = cylinder(d=bore, z=long())
rod = cylinder(d=d, z=long())
output shaft = rod - hole if bore > 0 else rod
output label = str(d)
expect volume(shaft) < 50, "it is too heavy"
""",
    "parts/sizes.pac": "usual = 100mm\nfn long() -> Length { return usual }\n",
    "pair.pac": 'param d: Length = 8\noutput pair = repeat(build("parts/shaft.pac", d=d).shaft, 2, by=(40, 0))\n',
    "weighed.pac": "param body: Solid = sphere(d=1)\noutput grams = volume(body) / 1cm3 * 2g\n",
    "missing.pac": "output part = sphere(d=2) - sphere(d=2, at=(9, 0))\n",
    "wrong.pac": "\noutput part = sphere(d=nope)\n",
    "loop.pac": 'output part = build("plan.pac").part\n',
    "library.pac": "fn one() -> Int { return 1 }\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "parts").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def outputs(plan, folder, **request):
    report = run_plan(plan, directory=str(folder), **request)
    assert report["diagnostics"] == []
    return [output.get("volume", output.get("value")) for output in report["outputs"]]


def test_each_plan_keeps_its_own_unit_and_folder(folder):
    plan = """made = build("parts/shaft.pac", d=12, bore=4)
        output shaft = made.shaft
        output label = made.label
        output usual = build("parts/shaft").shaft
        output pair = build("pair.pac").pair
        output grams = build("weighed.pac", body=box(x=10, y=10, z=30)).grams"""
    assert check_plan(plan, folder) == []
    volume = pytest.approx
    assert outputs(plan, folder) == [volume(3200 * pi), "1.2cm", volume(2500 * pi), volume(3200 * pi), volume(6)]


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ('build("parts/shaft.pac", bor=1).shaft', "unknown-parameter", "has no parameter `bor`; did you mean `bore=`"),
        ('build("parts/shaft.pac", d=5deg).shaft', "dimension-mismatch", "must be a Length"),
        (
            'build("parts/shaft.pac", d=40).shaft',
            "out-of-range",
            "outside 0.5cm..3cm (in `build`, parts/shaft.pac line 3)",
        ),
        ('build("parts/shaft.pac", bore=20).shaft', "require-failed", "too wide (in `build`, parts/shaft.pac line 5)"),
        ('build("pair.pac", d=1).pair', "out-of-range", "parts/shaft.pac line 3"),
        ('build("parts/shaft.pac").axle', "unknown-field", "it has `.shaft` and `.label`"),
        ('build("wrong.pac").part', "unknown-name", "in the plan that plan.pac builds on line 2"),
        ('build("loop.pac").part', "cycle", "plan.pac -> loop.pac -> plan.pac"),
        ('build("library.pac").one', "no-output", "has no output"),
        ('build("none.pac").part', "unreadable", "there is no file"),
        ('build("pa" + "ir.pac").pair', "type-mismatch", "must be written out"),
    ],
)
def test_check_follows_it_with_no_kernel(call, code, words, folder):
    (found,) = check_plan(f"\noutput part = {call}", folder)
    assert found.code == code
    assert words in f"{found.message}; {found.hint}"
    assert found.location.line == (1 if code == "cycle" else 2)


@pytest.mark.parametrize(
    ("call", "code", "inside"),
    [
        ('build("parts/shaft.pac", d=30).shaft', "expect-failed", "parts/shaft.pac line 10"),
        ('build("missing.pac").part', "cut-misses", "missing.pac line 1"),
    ],
)
def test_a_kernels_finding_names_both_places(call, code, inside, folder):
    (error,) = errors(run_plan(f"unused = {call}\noutput part = {call}", directory=str(folder)))
    assert (error["code"], error["line"]) == (code, 2)
    assert inside in error["message"]


def test_a_range_that_breaks_the_other_plan_is_a_warning(folder):
    (warning,) = check_plan('param d: Length = 9 in 1..20\noutput pair = build("pair.pac", d=d).pair', folder)
    assert (warning.code, warning.message.partition(":")[0]) == ("fails-in-range", "with d=1mm")


def test_a_part_is_built_once_and_an_edit_rebuilds_only_what_it_reaches(folder, monkeypatch):
    from pacdsl.runtimes.cadquery.kernel import CadQueryKernel

    calls, build = [], CadQueryKernel.build
    monkeypatch.setattr(CadQueryKernel, "build", lambda self, batch: calls.extend(batch) or build(self, batch))
    (folder / "ball.pac").write_text("output ball = sphere(d=2)")
    plan = """output shafts = [move(build("parts/shaft.pac").shaft, x=20 * i) for i in range(300)]
        output ball = build("ball.pac").ball"""
    outputs(plan, folder, cache=str(folder / "cache"))
    assert sorted(call.op.name for call in calls) == ["extrude", "region", "region", "revolve"]
    calls.clear()
    (folder / "ball.pac").write_text("output ball = sphere(d=4)")
    assert outputs(plan, folder, cache=str(folder / "cache"))[1] == pytest.approx(32 * pi / 3)
    assert sorted(call.op.name for call in calls) == ["region", "revolve"]
    cache.clear(str(folder / "cache"))

"""Records, masses, and the builtins that tables are worked with."""

import pytest

from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.source import Source
from tests.plans import build, check_plan, errors, run_plan


@pytest.mark.parametrize(
    "plan",
    [
        'r = {mark: "P1", area: 2cm2}\nexpect r.mark == "P1" and r.area == 200',
        "expect {a: 1, b: 2mm} == {b: 2mm, a: 1} and {a: 1} != {a: 2}",
        'expect {a: 100mm, b: "x"} ~= {a: 100.005mm, b: "x"} and not {a: 1mm} ~= {a: 2mm}',
        "units in\nr: {w: Length, n: Int} = {n: 2, w: 1}\nexpect r.w == 25.4mm and r.n == 2",
        "units cm\nrows = [{w: 1}, {w: 5mm}]\nexpect sum([row.w for row in rows]) == 15mm",
        "rows = [{a: 0, b: 1}, {b: 2.5, a: 90deg}]\nexpect rows[1].a == 90deg and rows[0].b == 1",
        "fn f(a: Length) -> {r: Length} {\n  return {r: a / 2}\n}\nexpect f(4).r == 2",
        "fn f(p: {at: Point, d: Length}) -> [{z: Length}] { return [{z: p.at.z + p.d}] }\n"
        "expect f({d: 2, at: (1, 2)})[0].z == 2",
        "r = {\n  inner: {xs: [1mm, 2mm]},\n  from: Z,\n}\nexpect r.inner.xs[1] == 2 and r.from == Z",
        'param r: {a: Length} = {a: 3} "Label"\nexpect (r if r.a > 1 else {a: 0}).a == 3',
        'rows = [{k: "b", n: 1}, {k: "a", n: 2}]\nexpect sort(rows, by=[r.k for r in rows])[0].n == 2',
        "expect 1kg == 1000g and 1lb ~= 453.59g and 7.8g / 1cm3 * 1m3 == 7800kg",
        "d: Density = 2.7g / 1cm3\nexpect not d ~= 2.8g / 1cm3 and d ~= 2700kg / 1m3",
        "expect unique([(1, 2), (1, 2.0000001), (2, 1)]) == [(1, 2), (2, 1)]",
        'expect unique(["b", "a", "b"]) == ["b", "a"] and unique([3, 1, 3]) == [3, 1]',
        "expect group([1, 2, 3], by=[0.3m, 1m, 0.1m + 0.2m]) == [[1, 3], [2]]",
        "expect dot(X, (1, 1, 0)) == 1mm and dot(X, -X) == -1 and angle(X, -X) == 180deg",
        "expect round(-25deg, to=10deg) == -30deg and round(1234g, to=0.5kg) == 1kg",
        'expect str(1234.567) == "1234.567" and str(1 / 3) == "0.333333" and str(123456.7mm) == "123456.7mm"',
        'expect str(0.1 + 0.2) == "0.3" and str(2.5, digits=0) == "3" and str(-0.001mm, digits=1) == "0.0mm"',
        'units m\nexpect str(1500g) == "1.5kg" and str({a: 1m2, p: (1, 2)}, digits=1) == "{a: 1.0m2, p: (1.0, 2.0)}"',
        'expect str(7.85g / 1cm3) == "0.00785g/1mm3" and str(2g * 3mm2) == "6g*1mm2"',
    ],
)
def test_it_holds_and_formats_as_itself(plan):
    report = run_plan(plan + "\noutput done = true")
    assert report["diagnostics"] == []
    assert [expectation["ok"] for expectation in report["expectations"]] == [True]
    formatted, _ = format_source(Source(plan, "plan.pac"))
    assert check_plan(formatted) == []
    assert format_source(Source(formatted, "plan.pac"))[0] == formatted


@pytest.mark.parametrize(
    ("plan", "code", "words"),
    [
        ("output a = {x: 1, x: 2}", "rebinding", "`x` twice"),
        ("output a = {x: 1}.y", "unknown-field", "`.x`"),
        ("rows = [{x: 1}]\noutput a = rows.x", "unknown-field", "[row.x for row in rows]"),
        ("output a = [{x: 1}, {y: 1}]", "type-mismatch", "add the field `x`; leave out `y`"),
        ("a: {x: Angle} = {x: 5}\noutput a", "type-mismatch", "`x` must be an Angle"),
        ("output a = {part: sphere(d=1)}", "type-mismatch", "output part = a.part"),
        ("expect {a: 1mm} ~= {a: 2mm} within 1mm", "type-mismatch", "one field at a time"),
        ("output a = {x = 1}", "habit", "write `:`"),
        ('output a = {"x": 1}', "habit", "write `x`"),
        ("m: Mass = 5\noutput m", "dimension-mismatch", "250g"),
        ("output a = 1g + 1mm", "dimension-mismatch", "Mass"),
        ("output a = cross(X, (-2, 0, 0))", "zero-direction", "parallel"),
        ("output a = log(0)", "not-a-number", "positive"),
        ("output a = exp(1000)", "limit", "too large"),
        ("output a = group([1], by=[1, 2])", "length-mismatch", "1 items"),
        ("r0 = {a: 1}\n" + "".join(f"r{n + 1} = {{a: r{n}, b: r{n}}}\n" for n in range(40)), "limit", "200 fields"),
        ("xs = range(1000)\noutput a = [{xs: xs} for x in xs]", "limit", "items"),
    ],
)
def test_a_mistake_is_named(plan, code, words):
    (found,) = [diagnostic for diagnostic in check_plan(plan) if diagnostic.severity == "error"]
    assert found.code == code
    assert words in f"{found.message} {found.hint}"


def test_json_has_fields_in_mm_degrees_and_grams():
    table = build("units m\noutput rows = [{at: (1, 2), turn: 0.25turn, mass: 2kg, inner: {ok: true}}]")
    assert table["value"] == [{"at": [1000, 2000], "turn": 90, "mass": 2000, "inner": {"ok": True}}]


def test_shapes_in_records_are_built_and_named():
    parts = "parts = [{body: sphere(d=2), tool: sphere(d=2, at=(9, 0))}]\n"
    assert build(parts + "output ball = parts[0].body")["volume"] == pytest.approx(4.18879)
    (error,) = errors(run_plan(parts + "output none = parts[0].body - parts[0].tool"))
    assert "`parts[0].tool` is 7mm away from `parts[0].body`" in error["message"]


def test_a_long_record_takes_a_line_for_each_field():
    fields = [f"field_{number}:{number}mm" for number in range(10)]
    formatted, _ = format_source(Source("r={" + ",".join(fields) + "}", "plan.pac"))
    assert formatted == "r = {\n" + "".join(f"  {field.replace(':', ': ')},\n" for field in fields) + "}\n"

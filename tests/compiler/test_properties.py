import itertools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacdsl.compiler.checking import check
from pacdsl.dsl.formatter import format_source
from pacdsl.dsl.source import Source
from pacdsl.runtimes.host import LocalHost
from tests.compiler.generating import places, steps, written
from tests.plans import build, check_plan, codes, run_plan

TYPE_ERRORS = {"type-mismatch", "dimension-mismatch", "bare-angle"}
MISFITS = {"Bool": "true", "Text": '"wrong"', "Query": "faces()"}


@settings(max_examples=150)
@given(steps())
def test_a_well_typed_plan_has_no_type_error_and_runs_to_a_report(parts):
    plan = written(parts)
    found = check_plan(plan)
    assert not {diagnostic.code for diagnostic in found} & {*TYPE_ERRORS, "syntax", "unknown-name"}
    report = run_plan(plan, trace=True)
    json.dumps(report, allow_nan=False)
    assert report["ok"] <= all(diagnostic.severity != "error" for diagnostic in found)
    assert all(diagnostic["line"] for diagnostic in report["diagnostics"])


@settings(max_examples=200)
@given(steps(), st.data())
def test_an_ill_typed_mutation_is_always_caught(parts, data):
    holder, index = data.draw(st.sampled_from([place for place in places(parts) if not place[0][0].startswith("str(")]))
    wanted = holder[index][0]
    holder[index] = (wanted, [data.draw(st.sampled_from([text for found, text in MISFITS.items() if found != wanted]))])
    assert {diagnostic.code for diagnostic in check_plan(written(parts))} & {*TYPE_ERRORS, "unknown-field"}


@settings(max_examples=100)
@given(steps())
def test_formatting_never_changes_the_graph(parts):
    def results(text):
        values = check(Source(text), LocalHost(), to_build=True).evaluation.values
        return {binding.name: repr(keys(value)) for binding, value in values.items() if binding.name.startswith("s")}

    def keys(value):
        return [keys(member) for member in value] if isinstance(value, list) else getattr(value, "node", value)

    plan = written(parts)
    formatted = format_source(Source(plan))[0]
    assert results(formatted) == results(plan)
    assert format_source(Source(formatted))[0] == formatted


@settings(max_examples=250)
@given(steps(), st.data())
def test_a_mangled_plan_gets_diagnostics_and_never_an_exception(parts, data):
    text = written(parts)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        splice = data.draw(
            st.sampled_from(["", "[]", "s0", " + ", "0", "..", ",", "X", "[0]", ".x", "fn ", "=", " if "])
        )
        text = text[:start] + splice + text[start + data.draw(st.integers(0, 6)) :]
    assert all(diagnostic.message for diagnostic in check_plan(text))


SIDES = st.tuples(st.integers(0, 5), st.integers(1, 4)).map(lambda side: (side[0], sum(side)))
BOXES = st.tuples(SIDES, SIDES, SIDES)


def box_text(box):
    return "box(" + ", ".join(f"{axis}={low}..{high}" for axis, (low, high) in zip("xyz", box, strict=True)) + ")"


def cells(box):
    return set(itertools.product(*(range(*side) for side in box)))


@settings(max_examples=80)
@given(BOXES, st.lists(st.tuples(st.sampled_from("+-&"), BOXES), min_size=1, max_size=4))
def test_booleans_of_boxes_match_a_count_of_cells(first, operations):
    text, filled = box_text(first), cells(first)
    for operator, box in operations:
        text += f" {operator} {box_text(box)}"
        filled = {"+": set.union, "-": set.difference, "&": set.intersection}[operator](filled, cells(box))
    assert codes(run_plan(f"expect volume({text}) ~= {len(filled)} within 1e-6")) == []


@settings(max_examples=25)
@given(
    st.sampled_from([("mm", 1), ("cm", 10), ("m", 1000), ("in", 25.4), ("ft", 304.8)]),
    st.tuples(*[st.integers(-500, 500)] * 3),
    st.tuples(*[st.integers(-3, 3)] * 3).filter(any),
    st.integers(0, 360),
    st.booleans(),
)
def test_units_and_rigid_moves_keep_the_volume(unit, shift, axis, degrees, mirrored):
    name, size = unit
    plan = f"""units {name}
    output part = box(x={30 / size!r}, y=2cm, z={10 / size!r})
      |> fillet(edges(along=Z), r={3 / size!r})
      |> drill(d=0.25in)
      |> rotate({degrees}deg, axis={axis})
      |> move(by={shift} * {1 / size!r})
      {"|> mirror(y=1)" * mirrored}
    """
    assert build(plan)["volume"] == pytest.approx(10 * (600 - (4 - math.pi) * 9 - math.pi * 3.175**2), rel=1e-9)

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacdsl.compiler.checking import check
from pacdsl.compiler.graph import inputs_first
from pacdsl.compiler.instructions import REGION, TRANSFORM
from pacdsl.compiler.optimiser.rewrite import Optimiser
from pacdsl.dsl.source import Source
from pacdsl.runtimes.host import LocalHost
from tests.plans import run_plan

PLACES = st.tuples(st.sampled_from([-14, -7, 0, 3, 7, 14, 40]), st.sampled_from([-7, 0, 2, 7]))
EXTENTS = st.sampled_from(["z=0..6", "z=0..6", "z=-1..9", "z=3..9", "z=6..9", "y=-20..20"])
PRISMS = st.one_of(
    st.builds("cylinder(d={}, {}, at={})".format, st.sampled_from([3, 5, 9]), EXTENTS, PLACES),
    st.builds("cylinder(d=3, {}, at={})".format, EXTENTS, st.lists(PLACES, min_size=2, max_size=3)),
    st.builds("extrude(rect(u={}, v=5), {}, at={})".format, st.sampled_from([4, 12, 60]), EXTENTS, PLACES),
    st.builds("rotate(box(x=30, y=3, z=6), {}deg)".format, st.sampled_from([30, 90])),
    st.builds("mirror(cylinder(d=4, z=-6..0, at={}), z=0)".format, PLACES),
)
LINKS = st.one_of(
    st.builds("{} {}".format, st.sampled_from("++---&"), PRISMS),
    st.builds(
        "|> drill(d={}, at={}{})".format, st.sampled_from([2, 4]), PLACES, st.sampled_from(["", "", ", depth=2"])
    ),
    st.sampled_from(["|> move(x=1)", "|> rotate(180deg, axis=X, at=(0, 3))", "|> scale(1.5)"]),
)


@settings(max_examples=80)
@given(st.lists(LINKS, min_size=1, max_size=5))
def test_the_optimised_and_the_plain_graph_give_the_same_solid_and_diagnostics(links):
    plan = "s0 = box(x=40, y=24, z=6)\n" + "".join(f"s{n + 1} = s{n} {link}\n" for n, link in enumerate(links))
    fast, plain = (run_plan(f"{plan}output s{len(links)}", optimise=optimise) for optimise in (True, False))
    assert [(diagnostic["code"], diagnostic["line"]) for diagnostic in fast["diagnostics"]] == [
        (diagnostic["code"], diagnostic["line"]) for diagnostic in plain["diagnostics"]
    ]
    assert [row["step"] for row in fast["trace"]] == [f"s{n}" for n in range(len(links) + 1)]
    for one, other in zip(fast["outputs"], plain["outputs"], strict=True):
        for figure in ("volume", "area", "solids", "min", "max", "centroid"):
            assert one[figure] == pytest.approx(other[figure], rel=1e-6, abs=1e-5)


def operations(expression):
    """What is built for it, but for placing."""
    values = check(Source(f"output a = {expression}"), LocalHost(), to_build=True).evaluation.values
    root = next(value.node for binding, value in values.items() if binding.name == "a")
    nodes = {node.key: node for node in inputs_first([Optimiser().result(root)])}
    return sorted(f"{node.op} {node.kind}" for node in nodes.values() if node.op not in (TRANSFORM, REGION))


def test_parallel_prisms_are_combined_in_2d():
    plate = "box(x=90, y=90, z=4) + cylinder(d=30, z=4, at=(50, 0)) - cylinder(d=3, z=-1..9, at=grid(5, 5, dx=9, dy=9))"
    assert operations(plate) == ["cut sketch", "extrude solid", "union sketch"]


@pytest.mark.parametrize(
    ("part", "needs_boolean"),
    [
        ("extrude(ngon(6, d=20), z=8) |> drill(d=10)", False),
        ("box(x=40, y=20, z=2) |> drill(d=3, at=grid(4, 2, dx=9, dy=9)) |> drill(d=3, at=(0, 0))", False),
        ("extrude(rect(u=40, v=0..20, round=5) - slot(from=(-9, 9), to=(9, 9), d=4), y=3)", False),
        ("extrude(mirror(rect(u=0..40, v=20), x=0) - scale(circle(d=4, at=(-9, 0)), 2), z=3)", False),
        ("box(x=40, y=20, z=2) |> drill(d=4, at=(0, 9))", True),
        ("box(x=40, y=20, z=2) |> drill(d=4, at=[(0, 0), (3, 0)])", True),
        (
            "extrude(polygon([(0, 0), (9, 0), (9, 9), arc_to((0, 9), through=(4, 5))]) - circle(d=1, at=(2, 6)), z=1)",
            True,
        ),
        ("extrude(polygon([(0, 0), (9, 0), (9, 4), (4, 4), (4, 9), (0, 9)]) - circle(d=3, at=(4, 4)), z=1)", True),
    ],
)
def test_holes_that_are_clear_of_everything_need_no_boolean(part, needs_boolean):
    assert ("cut sketch" in operations(part)) == needs_boolean
    fast, plain = (run_plan(f"output a = {part}", optimise=optimise)["outputs"][0] for optimise in (True, False))
    for figure in ("volume", "area", "min", "max", "centroid", "faces"):
        assert fast[figure] == pytest.approx(plain[figure], abs=1e-6)


def test_tools_that_are_apart_become_one_operation_and_others_do_not():
    apart = "sphere(d=40) - sphere(d=4, at=(20, 0)) - sphere(d=4, at=(-20, 0))"
    assert operations(apart) == ["cut solid", "revolve solid", "revolve solid"]
    assert operations(apart.replace("-20, 0", "20, 1")).count("cut solid") == 2


def test_one_tool_after_many_is_kept_apart_for_the_next_edit():
    pierced = "sphere(d=400) |> drill(d=2, at=grid({}, 1, dx=5, dy=5)) |> drill(d=9, at=(0, 50))"
    assert operations(pierced.format(30)).count("drill solid") == 2
    assert operations(pierced.format(6)).count("drill solid") == 1


def test_a_long_chain_keeps_its_last_link_apart_for_the_next_edit():
    chain = "sphere(d=400)" + "".join(f" |> drill(d=2, at=({n * 5}, 0))" for n in range(20))
    assert operations(chain) == ["drill solid", "drill solid", "revolve solid"]

import math

import cadquery as cq
import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.selectors import Combine, Select
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis import queries
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.selection import edges_at, faces_at
from pacdsl.runtimes.kernel.holes import holes_of
from tests.graphs import body, box, circle, cone, cylinder, move, rect, rotate, rotation, scale, sphere, torus

X, Y, Z, DOWN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
BLOCK = box(0, 40, 0, 20, 0, 10)
BOSS = cylinder(5, 6, (10, 10, 10))
# A through hole in the boss, and a counterbored blind hole.
PART = ops.cut(
    ops.union([BLOCK, BOSS]), [cylinder(2, 16, (10, 10, 0)), cylinder(1.5, 7, (30, 10, 3)), cylinder(3, 2, (30, 10, 8))]
)


def query(of, **filters):
    sizes = {name: (value, value) for name, value in filters.items() if name in ("x", "y", "z", "d", "length", "depth")}
    return Select(of, **filters | {name: pair for name, pair in sizes.items() if not isinstance(pair[0], tuple)})


def as_splines(solid):
    return OcctBody(cq.Shape.cast(BRepBuilderAPI_NurbsConvert(solid.shape.wrapped, True).Shape()), solid.kind)


def count(*arguments):
    return len(queries.matches(*arguments))


def tally(solid):
    return tuple(count(solid, Select(of)) for of in ("faces", "edges", "holes"))


@pytest.fixture(scope="module", params=["as built", "as splines", "cut into cells", "mirrored twice"])
def part(request):
    if request.param == "mirrored twice":
        return body(scale(move(scale(move(PART, z=1), -1, 1, 1), z=-1), -1, 1, 1))
    solid = body(PART)
    if request.param == "cut into cells":
        slabs = [cq.Solid.makeBox(50, 30, 30, (-1, y, -1)) for y in (-19.5, 10.5)]
        slabs = [slab.intersect(cq.Solid.makeBox(60, 90, 30, (-2, -40, z))) for slab in slabs for z in (-25, 5)]
        first, *rest = (solid.shape.intersect(slab) for slab in slabs)
        return OcctBody(first.fuse(*rest), "solid")
    return as_splines(solid) if request.param == "as splines" else solid


@pytest.mark.parametrize(
    ("of", "filters", "expected"),
    [
        ("faces", {}, 13),
        ("edges", {}, 20),
        ("holes", {}, 3),
        ("faces", {"side": Z}, 1),
        ("edges", {"side": Z}, 2),
        ("edges", {"side": DOWN}, 5),
        ("edges", {"side": (math.sqrt(0.5), math.sqrt(0.5), 0.0)}, 1),
        ("faces", {"side": (math.sqrt(0.5), math.sqrt(0.5), 0.0)}, 0),
        ("faces", {"facing": Z}, 4),
        ("faces", {"facing": DOWN}, 1),
        ("edges", {"along": Z}, 4),
        ("faces", {"along": DOWN}, 4),
        ("holes", {"along": X}, 0),
        ("edges", {"z": 10}, 6),
        ("edges", {"z": 10.008}, 6),
        ("edges", {"z": 10.02}, 0),
        ("faces", {"x": (25, 35)}, 4),
        ("holes", {"x": (0, 20)}, 1),
        ("edges", {"kind": "circle"}, 8),
        ("edges", {"kind": "line"}, 12),
        ("faces", {"kind": "plane"}, 9),
        ("faces", {"kind": "freeform"}, 0),
        ("edges", {"d": 10}, 2),
        ("faces", {"d": (3, 4)}, 2),
        ("edges", {"length": 40}, 4),
        ("edges", {"length": 10 * math.pi}, 2),
        ("holes", {"depth": 16, "d": 4}, 1),
        ("holes", {"depth": (2, 5)}, 2),
        ("edges", {"convex": False}, 3),
        ("edges", {"convex": True}, 17),
        ("holes", {"through": True}, 1),
        ("holes", {"through": False}, 2),
        ("edges", {"near": (20, -1, 11), "along": X}, 1),
        ("edges", {"on": ((0,), (1,))}, 1),
        ("edges", {"on": ((1,),)}, 3),
        ("faces", {"on": ((0,),)}, 6),
        ("faces", {"on": ((0, 1),)}, 8),
    ],
)
def test_filters_see_the_same_part_however_it_is_stored(part, of, filters, expected):
    assert count(part, query(of, **filters), [body(BLOCK), body(BOSS)]) == expected


@pytest.mark.parametrize(
    ("node", "kind", "edges"),
    [
        (sphere(4, (1, 2, 3)), "sphere", 0),
        (torus(9, 2), "torus", 0),
        (cone(5, 0, 7), "cone", 1),
        (cone(2, 5, 7), "cone", 2),
    ],
)
def test_forms_are_recognised_in_splines_and_seams_are_no_edges(node, kind, edges):
    solid = body(rotate(node, "x", 33))
    (exact,), (fitted,) = (queries.select(each, Select("faces", kind=kind)) for each in (solid, as_splines(solid)))
    assert exact.analytic.continues(fitted.analytic)
    assert not exact.analytic.concave
    assert count(as_splines(solid), Select("edges")) == edges


def test_an_ellipse_is_not_taken_for_a_circle():
    solid = body(ops.extrude(ops.region((("ellipse", (0.0, 0.0, 0.0), 10.0, 9.99),)), 5))
    assert [count(solid, Select(of, kind="freeform")) for of in ("faces", "edges")] == [1, 2]


def cross_hole(radius, z=5):
    return move(rotate(cylinder(radius, 40), "y", 90), y=10, z=z)


BORE = cylinder(3, 10, (20, 10, 0))


@pytest.mark.parametrize(
    ("tools", "through", "blind"),
    [
        ([BORE, cross_hole(1)], 1, 0),
        ([BORE, cross_hole(3)], 1, 0),
        ([BORE, box(19, 21, 10, 15, 0, 10)], 0, 0),
        ([BORE, box(19, 21, 10, 15, 4, 10)], 1, 0),
        ([BORE, cylinder(5, 2, (20, 10, 8))], 1, 0),
        ([BORE, cone(3, 5, 2, (20, 10, 8))], 1, 0),
        ([move(BORE, y=-9)], 0, 0),
        ([move(BORE, z=4), cone(0, 3, 2, (20, 10, 2))], 0, 1),
        ([move(BORE, z=5), sphere(3, (20, 10, 5))], 0, 1),
        ([move(BORE, z=8), cylinder(1, 6, (20, 10, 2))], 0, 1),
        ([move(BORE, z=8), cylinder(1, 10, (20, 10, 0))], 1, 0),
        ([move(BORE, z=5), box(2, 38, 2, 18, 2, 8)], 1, 0),
        ([move(BORE, z=5), cross_hole(4)], 1, 0),
        ([move(rotate(cylinder(3, 80, (0, 0, -40)), "y", 65), 20, 10, 5)], 1, 0),
    ],
    ids=lambda value: str(value) if isinstance(value, int) else "",
)
def test_what_is_a_hole_and_whether_it_goes_through(tools, through, blind):
    solid = body(ops.cut(BLOCK, tools))
    found = [
        hole.through
        for hole in holes_of(solid.topology)
        if hole.analytic.radius == pytest.approx(3) and hole.analytic.axis[2] ** 2 > 0.1
    ]
    assert (found.count(True), found.count(False)) == (through, blind)


def test_a_wall_that_winds_without_closing_is_no_hole():
    groove = ops.revolve(rect(2, 4, -0.5, 0.5), 4 * math.tau, 4)
    nut = body(ops.cut(BLOCK, [BORE, move(groove, 20, 10, -3)]))
    assert count(nut, query("faces", d=6)) == 1
    assert count(nut, Select("holes")) == 0


def test_smooth_joins_are_neither_convex_nor_concave():
    solid = body(ops.blend(ops.FILLET, BLOCK, Select("edges", along=Z), [], 3))
    assert [count(solid, Select("edges", convex=convex)) for convex in (None, True, False)] == [24, 16, 0]


def test_sketches_and_surfaces():
    sketch = body(ops.cut(rect(0, 20, 0, 10), [circle(2, 5, 5), circle(2, 20, 5)]))
    assert tally(sketch) == (1, 7, 1)
    assert count(sketch, Select("edges", side=X)) == 2
    assert tally(body(circle(3))) == (1, 1, 0)
    assert tally(body(ops.drag(ops.outline(circle(3)), (0.0, 0.0, 5.0)))) == (1, 2, 0)


def test_at_building_scale_far_from_the_origin():
    turn = rotation("z", 31)
    matrix = tuple((*row, shift) for row, shift in zip(turn, (4e7, -3e7, 0.0), strict=True))
    solid = body(scale(PART, 2000, 2000, 2000)).moved(matrix)
    assert tally(solid) == (13, 20, 3)
    assert count(solid, Select("edges", side=tuple(row[0] for row in turn))) == 4
    assert count(solid, query("holes", d=8000, depth=32000, through=True)) == 1


def test_combinations():
    solid, top, upright = body(BLOCK), Select("faces", side=Z), Select("edges", along=Z)
    assert count(solid, Combine("+", (top, upright))) == 8
    assert count(solid, Combine("-", (Select("edges"), top, upright))) == 4
    assert count(solid, Combine("&", (top, Select("edges", along=X)))) == 2
    assert len(queries.select(solid, Combine("-", (upright, Select("holes"))))) == 4


@pytest.mark.parametrize(
    ("asked", "code", "words"),
    [
        (query("holes", d=5), "no-match", ["`d=5` rules out the 3 holes", "hole d=4 along=Z depth=16 through=true"]),
        (query("edges", kind="circle", z=9), "no-match", ["`z=9` rules out the 8 edges left", "circle d=10 z=16"]),
        (Combine("+", (Select("edges", along=Z), query("edges", d=99))), "no-match", ["`edges(d=99)`"]),
        (Combine("&", (Select("edges", along=Z), Select("edges", along=X))), "no-match", ["the `&` leaves none"]),
        (Select("edges", along=Z, exactly=2), "wrong-count", ["matches 4, not 2", "(40, 20, 5)"]),
        (Select("edges", near=(0.0, 0.0, 0.0)), "near-tie", ["is a tie: 3 edges"]),
    ],
)
def test_an_operation_says_why_its_query_failed(asked, code, words):
    with pytest.raises(Fault) as caught:
        body(ops.blend(ops.FILLET, PART, asked, [], 0.5))
    assert caught.value.code == code
    assert [each for each in words if each not in caught.value.message] == []


def test_counting_forgives_a_tie_but_not_a_wrong_count():
    assert count(body(BLOCK), Select("edges", near=(0.0, 0.0, 0.0))) == 1
    with pytest.raises(Fault, match="matches 0, not 1"):
        queries.matches(body(BLOCK), Select("holes", exactly=1))


def test_points_lead_back_to_every_piece_of_a_match(part):
    (rim,) = queries.select(part, query("edges", d=10, z=16))
    assert sum(edge.Length() for edge in edges_at(part.shape, rim.points)) == pytest.approx(10 * math.pi, rel=1e-4)
    (wall,) = queries.select(part, query("holes", d=4))
    assert OcctBody.of_members(faces_at(part.shape, wall.points), "surfaces").mass.area == pytest.approx(64 * math.pi)


def test_find_lists_matches_in_the_order_of_pieces():
    rims = body(ops.find(PART, query("edges", kind="circle", z=(9, 20)), [], "curves")).members
    assert [rim.length / math.pi for rim in rims] == pytest.approx([10, 6, 10, 4])
    (floor,) = body(ops.find(PART, Select("faces", side=DOWN), [], "surfaces")).members
    assert floor.topology.faces[0].analytic.axis == pytest.approx(DOWN)

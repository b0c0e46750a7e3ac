import math
import random

import cadquery as cq
import numpy as np
import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_BSplineCurve
from OCP.TColgp import TColgp_Array1OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from scipy.interpolate import BSpline, CubicSpline

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.measures import measure
from pacdsl.runtimes.cadquery.body import OcctBody
from tests.graphs import body, box, builder, circle, cone, cylinder, lines, move, polygon, rect, rotate, sphere, torus
from tests.plans import run_plan
from tests.runtimes.analysis.test_queries import as_splines

CUBE = box(0, 10, 0, 10, 0, 10)
EMPTY = OcctBody.of_members([], "solid")


def measured(name, *nodes, **args):
    return builder().value(ops.measure(name, nodes, **args))


@pytest.fixture(scope="module")
def spring():
    wire = cq.Workplane("XZ").center(5, 0).circle(0.5)
    return OcctBody(wire.sweep(cq.Workplane(obj=cq.Wire.makeHelix(2, 200, 5)), isFrenet=True).val(), "solid")


def test_a_wall_of_many_spline_spans():
    angles = np.arange(73) * math.tau / 72
    points = (20 + 2 * np.cos(6 * angles))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points[-1] = points[0]
    knots = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    x, y = CubicSpline(knots, points, bc_type="periodic")(np.linspace(0, knots[-1], 200_001)).T
    area, perimeter = (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2, np.hypot(np.diff(x), np.diff(y)).sum()
    sketch = ops.region((("closed_spline", *((*point, 0.0) for point in points[:-1].tolist())),))
    assert body(sketch).length == pytest.approx(perimeter, rel=1e-5)
    mass = body(ops.extrude(sketch, 10)).mass
    assert mass[:2] == pytest.approx((10 * area, 2 * area + 10 * perimeter), rel=1e-5)
    assert mass.centroid == pytest.approx((0, 0, 5), abs=1e-4)


def test_a_long_spring(spring):
    assert spring.mass.volume == pytest.approx(math.pi * 0.25 * math.tau * 5 * 100, rel=1e-6)
    assert spring.mass.centroid == pytest.approx((0, 0, 100), abs=1e-5)
    assert np.ravel(spring.bounds) == pytest.approx((-5.5, -5.5, -0.5, 5.5, 5.5, 200.5), abs=1e-4)


def test_splines_so_smooth_that_the_kernel_reports_no_knots():
    heights = [5 + 3 * math.sin(index**2) for index in range(47)]
    poles, knots, counts = TColgp_Array1OfPnt(1, 47), TColStd_Array1OfReal(1, 41), TColStd_Array1OfInteger(1, 41)
    for index, height in enumerate(heights):
        poles.SetValue(index + 1, cq.Vector(index, height, 0).toPnt())
    for index in range(41):
        knots.SetValue(index + 1, index)
        counts.SetValue(index + 1, 8 if index in (0, 40) else 1)
    edge = cq.Edge(BRepBuilderAPI_MakeEdge(Geom_BSplineCurve(poles, knots, counts, 7)).Edge())
    base = cq.Wire.makePolygon([(46, heights[-1]), (46, 0), (0, 0), (0, heights[0])])
    wall = cq.Solid.extrudeLinear(cq.Face.makeFromWires(cq.Wire.assembleEdges([edge, *base.Edges()])), (0, 0, 1))
    x, y = BSpline([0] * 7 + list(range(41)) + [40] * 7, list(enumerate(heights)), 7)(np.linspace(0, 40, 100_001)).T
    for solid in OcctBody(wall, "solid"), as_splines(OcctBody(wall, "solid")):
        assert solid.mass.volume == pytest.approx(np.trapezoid(y, x), rel=1e-6)
        assert solid.bounds[1][1] == pytest.approx(y.max(), abs=1e-5)


STEINMETZ = ops.intersect(cylinder(3, 10, (0, 0, -5)), rotate(cylinder(3, 10, (0, 0, -5)), "x", 90))
CAP = ops.intersect(sphere(10), box(-20, 20, -20, 20, 6, 20))


@pytest.mark.parametrize("stored", [lambda solid: solid, as_splines], ids=["as built", "as splines"])
@pytest.mark.parametrize(
    ("node", "volume", "area", "centroid", "bounds"),
    [
        (STEINMETZ, 144, 144, (0, 0, 0), (-3, -3, -3, 3, 3, 3)),
        (CAP, math.pi * 16 * 26 / 3, math.pi * 144, (0, 0, 0.75 * 256 / 26), (-8, -8, 6, 8, 8, 10)),
        (cone(3, 0, 4), 12 * math.pi, 24 * math.pi, (0, 0, 1), (-3, -3, 0, 3, 3, 4)),
        (
            rotate(torus(8, 2), "x", 30),
            64 * math.pi**2,
            64 * math.pi**2,
            (0, 0, 0),
            (-10, -2 - 48**0.5, -6, 10, 2 + 48**0.5, 6),
        ),
        (sphere(2, (1e6, 0, 3)), 32 * math.pi / 3, 16 * math.pi, (1e6, 0, 3), (1e6 - 2, -2, 1, 1e6 + 2, 2, 5)),
    ],
)
def test_closed_forms(stored, node, volume, area, centroid, bounds):
    solid = stored(body(node))
    assert solid.mass[:2] == pytest.approx((volume, area), rel=1e-6)
    assert solid.mass.centroid == pytest.approx(centroid, abs=1e-5)
    assert np.ravel(solid.bounds) == pytest.approx(bounds, abs=1e-5)


@pytest.mark.parametrize("stored", [lambda solid: solid, as_splines], ids=["as built", "as splines"])
def test_bounds_leave_out_a_summit_that_was_cut_away(stored):
    bead = ops.cut(rotate(sphere(10), "y", 50), [cylinder(6, 40, (0, 0, -20))])
    assert np.ravel(stored(body(bead)).bounds) == pytest.approx((-10, -10, -8, 10, 10, 8), abs=1e-4)


def test_bounds_stay_tight_on_a_meshed_shape():
    ball = cq.Solid.makeSphere(50, angleDegrees1=-90)
    ball.mesh(0.5)
    assert np.ravel(OcctBody(ball, "solid").bounds) == pytest.approx([-50] * 3 + [50] * 3, abs=1e-9)


def test_faces_that_are_placed_copies_of_each_other():
    cap = body(CAP).shape
    copies = [cap.moved(cq.Location((30 * index, 0, 0), (1, 0, 0), 90)) for index in range(12)]
    mass = OcctBody.of_members(copies, "solids").mass
    assert mass[:2] == pytest.approx((12 * math.pi * 16 * 26 / 3, 12 * math.pi * 144))
    assert mass.centroid == pytest.approx((165, -0.75 * 256 / 26, 0), abs=1e-7)


def test_totals_over_several_shapes():
    far = box(20, 30, 0, 10, 0, 30)
    assert measured("volume", CUBE, far) == pytest.approx(4000)
    assert measured("centroid", CUBE, far) == pytest.approx([20, 5, 12.5])
    assert measured("bounds", CUBE, far) == [[0, 0, 0], [30, 10, 30]]
    assert measured("length", ops.cut(rect(0, 9, 0, 9), [circle(1, 4, 4)])) == pytest.approx(36 + math.tau)
    assert measured("length", cylinder(1, 7)) == pytest.approx(2 * math.tau)
    assert measured("centroid", ops.curve(lines([(0, 0), (6, 0), (6, 2)], False))) == pytest.approx([3.75, 0.25, 0])
    assert measured("length", ops.helix(5, 2, 40, False)) == pytest.approx(40 * math.hypot(10 * math.pi, 2), rel=1e-6)


def test_empty_bodies():
    assert [measure(name, [EMPTY], {}) for name in ("volume", "area", "length")] == [0, 0, 0]
    assert measure("contains", [EMPTY], {"points": [(0, 0, 0)]}) == [False]
    assert measure("overlap", [EMPTY, body(CUBE)], {"first": 1}) == 0
    for name, args in (
        ("bounds", {}),
        ("centroid", {}),
        ("min_wall", {}),
        ("distance", {"first": 1, "points": ((), [(0, 0, 0)])}),
    ):
        with pytest.raises(Fault, match="empty"):
            measure(name, [EMPTY], args)


def test_a_dumped_body_keeps_what_is_known():
    solid = OcctBody(body(CAP).shape, "solid", valid=True)
    known = solid.mass, solid.bounds, solid.counts, True
    restored = OcctBody.restore(solid.dump(), "solid")
    assert tuple(vars(restored)[name] for name in ("mass", "bounds", "counts", "valid")) == known
    assert restored.shape.Volume() == pytest.approx(solid.mass.volume)


def test_a_moved_body_agrees_with_its_own_shape():
    cos, sin = math.cos(1), math.sin(1)
    quarter = body(CAP).moved(((0, 0, 1, 5), (0, 1, 0, 0), (-1, 0, 0, 2)))
    for moved in quarter, quarter.moved(((cos, -sin, 0, 1), (sin, cos, 0, 2), (0, 0, 1, 3))):
        plain = OcctBody(moved.shape, "solid")
        assert moved.mass.centroid == pytest.approx(plain.mass.centroid)
        assert np.array(moved.bounds) == pytest.approx(np.array(plain.bounds))
        assert moved.contains([plain.mass.centroid, (0, 0, 8)]) == [True, False]
        assert all(plain.contains(moved.mesh().vertices[::50].tolist()))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (CUBE, move(CUBE, 13, 14), 5),
        (CUBE, move(CUBE, 10), 0),
        (CUBE, move(CUBE, 5, 5, 5), 0),
        (CUBE, sphere(1, (5, 5, 5)), 0),
        (sphere(1, (5, 5, 5)), ops.union([move(CUBE, 30), CUBE]), 0),
        (ops.cut(CUBE, [sphere(4, (5, 5, 5))]), sphere(1, (5, 5, 6)), 2),
        (torus(10, 2), cylinder(3, 10, (1, 0, -5)), 4),
        (CUBE, ops.curve(lines([(2, 2, 2), (3, 3, 3)], False)), 0),
        (rect(0, 9, 0, 9), circle(1, 4, 4), 0),
        (rect(0, 9, 0, 9), circle(1, 14, 4), 4),
    ],
)
def test_distance(one, other, expected):
    assert measured("distance", one, other, first=1, points=((), ())) == pytest.approx(expected, abs=1e-7)


def test_distance_between_spheres_whose_seams_are_anywhere():
    rng = random.Random(3)
    for _ in range(25):
        way = np.array([rng.gauss(0, 1) for _ in range(3)])
        apart = rng.choice([16, 18, 19.5, 19.99, 20.5])
        other = sphere(10, (way * apart / np.linalg.norm(way)).tolist())
        found = measured("distance", sphere(10), other, first=1, points=((), ()))
        assert found == pytest.approx(max(apart - 20, 0), abs=1e-6)


def test_distance_with_lists_and_points():
    row = [move(CUBE, 20 * index) for index in range(30)]
    assert measured("distance", *row, first=30, points=((), ((215, 5, 22), (0, 0, 90)))) == pytest.approx(13)
    assert measured("distance", CUBE, first=0, points=(((5, 5, 5),), ())) == 0
    assert measured("distance", first=0, points=(((0, 0, 0),), ((3, 4, 0),))) == 5


@pytest.mark.parametrize("stored", [lambda solid: solid, as_splines], ids=["as built", "as splines"])
def test_contains_agrees_with_the_equation_of_a_torus(stored):
    rng = np.random.default_rng(1)
    turn, spin = rng.uniform(0, math.tau, (2, 300))
    tube = 2 + rng.choice([-1.5, -0.3, -1e-3, 0, 1e-3, 0.3, 3], 300)
    out = 8 + tube * np.cos(spin)
    points = np.column_stack([out * np.cos(turn), out * np.sin(turn), tube * np.sin(spin)])
    assert stored(body(torus(8, 2))).contains(points.tolist()) == (tube <= 2).tolist()


def test_contains_in_several_pieces_and_in_a_sketch():
    points = ((5, 5, 5), (15, 5, 5), (20, 0, 0))
    assert measured("contains", ops.union([CUBE, move(CUBE, 20)]), points=points) == [True, False, True]
    assert measured("contains", circle(2), points=((1, 1, 0), (2, 2, 0))) == [True, False]


STEP = ops.cut(box(0, 40, 0, 20, 0, 20), [box(0, 19.7, 0, 20, 9.8, 20), box(20, 40, 0, 20, 0, 10.2)])


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (box(0, 30, 0, 20, 0, 3), 3),
        (cylinder(4, 30), 8),
        (sphere(4), 8),
        (torus(10, 1.5), 3),
        (ops.cut(cylinder(10, 30), [cylinder(7, 30, (0.6, 0.8, 0))]), 2),
        (ops.cut(sphere(10), [sphere(8, (0.3, 0.4, 1.2))]), 0.7),
        (ops.cut(box(0, 99, 0, 99, 0, 20), [cylinder(1, 20, (50, 50, 0)), cylinder(1, 20, (51.5, 52, 0))]), 0.5),
        (ops.cut(box(0, 99, 0, 99, 0, 20), [cylinder(0.5, 20, (50, 50, 0.4))]), 0.4),
        (STEP, 0.3),
        (ops.extrude(polygon((0, 0), (40, 0), (40, 9), (0, 2)), 30), 2),
        (ops.extrude(polygon((0, 0), (40, 0), (40, 9)), 30), 0),
        (ops.cut(cylinder(10, 50), [box(2, 20, -20, 20, 0, 50)]), 2 + 10 * math.cos(math.radians(30))),
    ],
    ids=["plate", "rod", "ball", "ring", "tube", "shell", "holes", "floor", "step", "taper", "blade", "flat"],
)
def test_min_wall(node, expected):
    assert measured("min_wall", rotate(node, "x", 20))["value"] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("other", "apart"),
    [
        ("rect(u=60..70, v=4)", 10),
        ("circle(d=10)", 35),
        # Too thin for a probe to find, and wholly inside.
        ("circle(r=45.001) - circle(r=45)", 0),
        ("circle(d=1, at=(200, 0)) + rect(u=0.001, v=0.001, at=(0, 45))", 0),
        ("rect(u=49.99..90, v=0.01)", 0),
        ("move(ring, x=103)", 3),
    ],
)
def test_the_distance_of_sketches_with_long_splines(other, apart):
    report = run_plan(f"""points = [polar(50, turn) for turn in range(0deg, 360deg, 3deg)]
    ring = sketch(spline(points, closed=true)) - circle(r=40)
    a = rotate(ring, 20deg) |> move(x=7)
    b = ({other}) |> move(x=7)
    output d = [distance(a, b), distance(b, a)]""")
    assert report["outputs"][0]["value"] == pytest.approx([apart] * 2, abs=1e-3 * bool(apart))

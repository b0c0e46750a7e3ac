"""Each guard is fed results that are valid but wrong, with too much and with too little, and must refuse them."""

from functools import wraps

import cadquery as cq
import pytest

from pacdsl.runtimes.cadquery.registry import STRATEGIES, OpResult, Strategy
from tests.plans import errors, run_plan


def scaling(name, factor):
    """The kernel is asked for another size."""
    return lambda build, shapes, args: build(*shapes, **{**args, name: args[name] * factor})


def asking(**changes):
    return lambda build, shapes, args: build(*shapes, **{**args, **changes})


def given(index, change):
    """The kernel is given another input."""
    return lambda build, shapes, args: build(*shapes[:index], change(shapes[index]), *shapes[index + 1 :], **args)


def then(change):
    """The result is changed, and the kernel no longer vouches for it."""

    def spoil(build, shapes, args):
        made = build(*shapes, **args)
        return change(made.shape if isinstance(made, OpResult) else made)

    return spoil


def resized(factor):
    def change(shape):
        centre = shape.Center()
        return shape.translate(-centre).scale(factor).translate(centre)

    return change


def moved(x=0, y=0, z=0):
    return lambda shape: shape.translate((x, y, z))


BOTH_SIZES = [then(resized(0.98)), then(resized(1.02))]
BLOCK = "box(x=20, y=20, z=10)"
BALL = "sphere(d=12, at=(2, 1, 9))"
PLATE = "rect(u=30, v=20) - circle(d=6, at=(5, 0))"
ARCH = "spline([(5, 0, 0), (9, 0, 4), (7, 0, 10)])"
BEND = "path([(0, 0), (30, 0), (30, 30)], round=10)"
SECTIONS = "[place(rect(u=20, v=14), z=0), place(circle(d=16), z=6), place(rect(u=10, v=8), z=15)]"
RAILS = "[line((0, 0, 0), (10, 0, 0)), line((0, 3, 4), (10, 5, 4))]"
DRUM = "extrude(outline(circle(d=20)), by=(0, 0, 10))"
LEVEL, UPRIGHT = ((0, 0, 4), (0, 0, 1)), ((0, 0, 0), (1, 0, 0))
CUBE = cq.Solid.makeBox(2, 2, 2, (-8, -8, 9))
NICK_AND_LUMP = [then(lambda shape: shape.cut(CUBE)), then(lambda shape: shape.fuse(CUBE))]

# An operation, a shape whose last use of it is the one that matters, and ways for it to go wrong.
CASES = [
    ("extrude", f"extrude({PLATE}, z=8)", [*BOTH_SIZES, then(moved(x=0.1)), then(moved(z=-8))]),
    ("extrude", "extrude(rect(u=10, v=4), z=20, twist=60deg)", [scaling("twist", f) for f in (0.9, 1.1, -1)]),
    (
        "extrude",
        f"extrude({PLATE}, z=8, taper=5deg)",
        [
            *(scaling(name, factor) for name in ("taper", "height") for factor in (0.95, 1.05, -1)),
            given(0, lambda face: cq.Face.makeFromWires(face.Faces()[0].outerWire())),
        ],
    ),
    (
        "extrude",
        "pieces(extrude(circle(d=8, at=[(0, 0), (20, 0)]), z=8, taper=5deg))",
        [given(0, lambda two: two.Faces()[0])],
    ),
    ("drag", f"extrude({ARCH}, by=(0, 10, 0))", [asking(by=(0, by, 0)) for by in (9.8, 10.2, -10)]),
    (
        "drag",
        f"extrude(place({PLATE}, z=0), by=(3, 0, 5))",
        [asking(by=by) for by in ((3, 0, 4.8), (3, 0, 5.2), (3, 0, -5))],
    ),
    ("revolve", "revolve(rect(u=5..9, v=4))", BOTH_SIZES),
    ("revolve", "revolve(rect(u=5..9, v=4), angle=100deg)", [scaling("angle", f) for f in (0.99, 1.01, -1)]),
    ("revolve", "revolve(rect(u=5..9, v=1), pitch=3)", [scaling("pitch", f) for f in (0.9, 1.1, -1)]),
    ("revolve", f"revolve({ARCH}, angle=100deg)", [scaling("angle", f) for f in (0.99, 1.01, -1)]),
    (
        "sweep",
        f"sweep(rect(u=4, v=2), {BEND})",
        [*BOTH_SIZES, given(0, lambda face: face.rotate((0, 0, 0), (0, 0, 1), 30)), then(moved(0.2, 0.2, 0.2))],
    ),
    ("loft", f"loft({SECTIONS})", [given(1, resized(0.98)), given(1, resized(1.02))]),
    (
        "loft",
        "loft([place(rect(u=9, v=9), z=0), place(rect(u=9, v=9), z=9)])",
        [given(1, moved(z=-0.1)), given(1, moved(z=0.1))],
    ),
    (
        "loft",
        f"loft({RAILS})",
        [then(lambda shape: shape.scale(0.98)), given(1, lambda rail: rail.translate((0, 0, 0.1)))],
    ),
    (
        "cap",
        f"cap({DRUM})",
        [then(lambda _, height=height: cq.Solid.makeCylinder(10, height)) for height in (2, 9.9, 10.1)],
    ),
    (
        "round_corners",
        "fillet(rect(u=20, v=10), r=3, near=[(10, 5)])",
        [scaling("radius", 0.95), scaling("radius", 1.05), asking(near=None), asking(near=((-10, 5, 0),))],
    ),
    ("round_corners", "fillet(ngon(5, d=20), r=3)", [asking(near=((10, 0, 0),))]),
    (
        "chamfer_corners",
        "chamfer(rect(u=20, v=10), size=3, near=[(10, 5)])",
        [scaling("size", 0.95), scaling("size", 1.05), asking(near=None), asking(near=((-10, 5, 0),))],
    ),
    ("flatten", f"sketch(place({PLATE}, x=3))", [*BOTH_SIZES, then(lambda shape: shape.mirror("YZ"))]),
    (
        "fill_curves",
        "sketch([outline(circle(d=20)), outline(circle(d=10))])",
        [
            *BOTH_SIZES,
            then(moved(x=0.2)),
            lambda build, shapes, _: cq.Compound.makeCompound([build(shape) for shape in shapes]),
        ],
    ),
    (
        "hull",
        "hull([circle(d=10), rect(u=20..30, v=4), circle(d=2, at=(15, 4))])",
        [
            *BOTH_SIZES,
            lambda build, shapes, _: build(*shapes[:2]),
            then(lambda _: cq.Face.makePlane(10, 35, (12.5, 0))),
        ],
    ),
    (
        "shadow",
        f"shadow(drill({BLOCK}, d=0.5, at=(3, 4)))",
        [
            *BOTH_SIZES,
            then(lambda shape: cq.Face.makeFromWires(shape.outerWire())),
            then(lambda shape: shape.cut(cq.Face.makePlane(0.5, 0.5, (-4, 2)))),
        ],
    ),
    ("fill", "sketch(spline([(0, 0), (9, 1), (4, 8)], closed=true))", BOTH_SIZES),
    ("union", f"{BLOCK} + {BALL}", NICK_AND_LUMP),
    ("cut", f"{BLOCK} - {BALL}", NICK_AND_LUMP),
    ("intersect", f"{BLOCK} & {BALL}", [then(resized(0.9)), then(resized(1.1))]),
    ("cut", f"drill({BLOCK}, d=4, depth=5)", [then(moved(z=-0.5)), then(moved(z=0.5))]),
    ("split", f"split({BLOCK}, by=plane(z=4))", [then(lambda parts: parts[:1]), then(lambda parts: parts + parts[:1])]),
    ("split", f"split({BLOCK}, by=plane(z=4))", [asking(planes=planes) for planes in ((), (LEVEL, UPRIGHT))]),
    ("section", f"section({BALL}, z=10)", [then(resized(0.9)), then(resized(1.1))]),
    (
        "panels",
        f"panels({DRUM}, 4, 2)",
        [
            then(lambda cells: cells[1:]),
            then(lambda cells: cells + cells[:1]),
            then(lambda cells: cells[1:] + cells[1:2]),
        ],
    ),
    ("helix", "helix(d=10, pitch=3, turns=2)", [scaling("turns", 0.99), scaling("turns", 1.01), asking(left=True)]),
    ("trim", f"trim({ARCH}, 0.2..0.6)", [asking(end=0.59), asking(end=0.61), asking(start=0.3, end=0.7)]),
    ("extend", f"extend({ARCH}, by=2)", [scaling("by", 0.9), scaling("by", 1.1)]),
    ("join", "join([line((0, 0), (5, 0)), line((5, 0), (5, 5))])", BOTH_SIZES),
    ("outline", f"outline({PLATE})", [*BOTH_SIZES, then(lambda _: cq.Wire.makeCircle(3, (5, 0, 0), (0, 0, 1)))]),
    (
        "transform",
        f"mirror({BALL}, x=0)",
        [*BOTH_SIZES, then(moved(x=4)), then(lambda shape: cq.Shape.cast(shape.wrapped.Reversed()))],
    ),
    ("transform", f"scale({ARCH}, 2)", BOTH_SIZES),
    ("transform", f"scale({PLATE}, 2)", BOTH_SIZES),
]


@pytest.mark.parametrize(
    ("name", "shape", "spoilers"), CASES, ids=[f"{name}: {shape[:40]}" for name, shape, _ in CASES]
)
def test_a_wrong_result_is_refused(name, shape, spoilers, monkeypatch):
    plan = f"output made = {shape}"
    assert not errors(run_plan(plan, optimise=False))
    op = next(op for op in STRATEGIES if op.name == name)
    usual = STRATEGIES[op][None].function
    for index, spoil in enumerate(spoilers):
        results = []

        @wraps(usual)
        def wrong(*shapes, spoil=spoil, results=results, **args):
            results.append(spoil(usual, shapes, args))
            return results[-1]

        monkeypatch.setitem(STRATEGIES, op, {None: Strategy(wrong)})
        found = errors(run_plan(plan, optimise=False))
        assert results, f"way {index} made nothing"
        assert {error["code"] for error in found} & {"wrong-result", "boolean-failed", "taper-closes"}, (index, found)

"""Graph nodes for tests that start below the language."""

import math

from pacdsl.compiler import instructions as ops
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel

ORIGIN = (0.0, 0.0, 0.0)


def builder():
    return Builder(CadQueryKernel())


def built(node):
    return builder().built(node)


def body(node):
    return built(node).body


def move(node, x=0.0, y=0.0, z=0.0, kind=None):
    if not (x or y or z or kind):
        return node
    return ops.transform(node, ((1.0, 0.0, 0.0, x), (0.0, 1.0, 0.0, y), (0.0, 0.0, 1.0, z)), kind)


def rotation(axis, degrees):
    """Three rows of three, right-handed about "x", "y" or "z"."""
    cos, sin = (round(ratio(math.radians(degrees)), 15) + 0.0 for ratio in (math.cos, math.sin))
    return {
        "x": ((1.0, 0.0, 0.0), (0.0, cos, -sin), (0.0, sin, cos)),
        "y": ((cos, 0.0, sin), (0.0, 1.0, 0.0), (-sin, 0.0, cos)),
        "z": ((cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0)),
    }[axis]


def rotate(node, axis, degrees):
    return ops.transform(node, tuple((*row, 0.0) for row in rotation(axis, degrees)))


def scale(node, x, y, z):
    """The three factors are equal but for their signs: (-1, 1, 1) mirrors in x=0."""
    return ops.transform(node, ((x, 0.0, 0.0, 0.0), (0.0, y, 0.0, 0.0), (0.0, 0.0, z, 0.0)))


def lines(points, closed=True):
    """Legs through points of two or three coordinates."""
    points = [(*map(float, point), 0.0)[:3] for point in points]
    return tuple(("line", a, b) for a, b in zip(points, points[1:] + points[:closed], strict=False))


def polygon(*points):
    return ops.region(lines(points))


def rect(x0, x1, y0, y1):
    return polygon((x0, y0), (x1, y0), (x1, y1), (x0, y1))


def circle(r, x=0.0, y=0.0):
    return move(ops.region((("circle", ORIGIN, float(r)),)), x, y)


def box(x0, x1, y0, y1, z0, z1):
    return move(ops.extrude(rect(x0, x1, y0, y1), z1 - z0), z=z0)


def cylinder(r, height, at=ORIGIN):
    return move(ops.extrude(circle(r), height), *at)


def cone(r0, r1, height, at=ORIGIN):
    corners = dict.fromkeys([(0, 0), (r0, 0), (r1, height), (0, height)])
    return move(ops.revolve(polygon(*corners), math.tau), *at)


def sphere(r, at=ORIGIN):
    south, north = (0.0, -float(r), 0.0), (0.0, float(r), 0.0)
    half = ops.region((("arc", south, (float(r), 0.0, 0.0), north), ("line", north, south)))
    return move(ops.revolve(half, math.tau), *at)


def torus(ring_r, tube_r, at=ORIGIN):
    return move(ops.revolve(circle(tube_r, ring_r), math.tau), *at)

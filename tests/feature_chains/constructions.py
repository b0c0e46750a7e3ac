"""Starts whose sketch is made of tangents. The plan constructs them, and the judge works them out by trigonometry."""

import math

import cadquery as cq
from cadquery import func

from tests.feature_chains.outlines import polygon, prism
from tests.feature_chains.starts import made_as, stock_sizes
from tests.feature_chains.steps import Stock, size


def _round_two_circles(x, large, small, near, far, waist=None):
    """Circles at -x and x, joined from `near` on the large one to `far` on the small one, and likewise below."""

    def below(point):
        return point[0], -point[1]

    route = cq.Workplane().moveTo(*near).threePointArc((-x - large, 0), below(near))
    route = route.threePointArc(below(waist), below(far)) if waist else route.lineTo(*below(far))
    route = route.threePointArc((x + small, 0), far)
    return func.face((route.threePointArc(waist, near) if waist else route).close().val())


def _lever(random, x, y):
    small = size(random, 0.5 * y, y)
    lean = math.asin((y - small) / (2 * x))
    near, far = ((at + r * math.sin(lean), r * math.cos(lean)) for at, r in ((-x, y), (x, small)))
    text = random.choice(
        [
            f"hull([circle(r={y:g}, at=({-x:g}, 0)), circle(r={small:g}, at=({x:g}, 0))])",
            f"polygon([via(({-x:g}, 0), r={y:g}), via(({x:g}, 0), r={small:g})])",
        ]
    )
    return text, lambda: _round_two_circles(x, y, small, near, far), (x, small)


def _waisted(random, x, y):
    radius = size(random, 2 * x, 3 * x)
    height, share = math.sqrt((y + radius) ** 2 - x**2), y / (y + radius)
    touch, waist = (x - share * x, share * height), (0, height - radius)
    ends = [f"({at:g}, 0)" for at in (-x, x)]
    circles = ", ".join(f"circle(r={y:g}, at={end})" for end in ends)
    sides = [f"tangent_circle({circles}, r={radius:g}, near=(0, {v})).center" for v in (-999, 999)]
    vias = ", ".join(f"via({e}, r={y:g}), via({s}, r={radius:g}, cw=true)" for e, s in zip(ends, sides, strict=True))
    text = f"polygon([{vias}])"
    return text, lambda: _round_two_circles(x, y, y, (-touch[0], touch[1]), touch, waist), (x, waist[1])


def _nosed(random, x, y):
    degrees = random.choice([45, 60, 75, 90])
    back = -x - 2 * y / math.tan(math.radians(degrees))
    slope = f"line_to(angle={180 + degrees}deg, v={-y:g})"
    text = f"polygon([({-x:g}, {y:g}), {slope}, ({x:g}, {-y:g}), arc_to(({x:g}, {y:g}))])"

    def face():
        legs = cq.Workplane().moveTo(-x, y).lineTo(back, -y).lineTo(x, -y).threePointArc((x + y, 0), (x, y))
        return func.face(legs.close().val())

    return text, face, (x, y)


def _bevelled(random, x, y):
    cut = size(random, 1, y / 2)
    half = [(x - cut, -y), (x, cut - y), (x, y - cut), (x - cut, y)]
    text = f"chamfer(rect(u={2 * x:g}, v={2 * y:g}), size={cut:g})"
    return text, lambda: polygon([*half, *((-u, -v) for u, v in half)]), (x - cut / 2, y - cut / 2)


def constructed(random):
    width, depth, height = stock_sizes(random)
    text, face, core = random.choice([_lever, _lever, _waisted, _nosed, _bevelled])(random, width / 2, depth / 2)
    return made_as(f"extrude({text}, z={height})", lambda: prism(face(), 0, height)), Stock(*core, height)

"""Starts that are a bent sheet, or its blank. The judge draws each flange's profile and each flat for itself."""

import math

import cadquery as cq
from cadquery import func

from tests.feature_chains.outlines import prism
from tests.feature_chains.starts import made_as, stock_sizes
from tests.feature_chains.steps import Stock, size

# By how many quarter turns each is from the side at +X.
_SIDES = ("X", "Y", "-X", "-Y")


class _Tray:
    """A plate with like flanges on some of its sides."""

    def __init__(self, random):
        self.width, self.depth, _ = stock_sizes(random)
        self.thickness, self.radius = random.choice([1, 1.5, 2, 3]), random.choice([0.5, 1, 2, 4])
        self.length, degrees = size(random, 5, 20), random.choice([90, 90, 90, 30, 45, 60])
        self.angle, self.tab = math.radians(degrees), random.choice([None, None, size(random, 6, 20)])
        self.turns = random.sample(range(4), random.randint(1, 4))
        query = " + ".join(f"edges(side={_SIDES[turn]})" for turn in self.turns)
        sizes = f"length={self.length}, angle={degrees}deg, r={self.radius}" + (f", width={self.tab}" * bool(self.tab))
        plate = f"box(x={self.width}, y={self.depth}, z={self.thickness})"
        self.text = f"flange({plate}, ({query}) & edges(side=Z), {sizes})"

    def walls(self, make):
        """`make` gives a wall at +X, from how far out its edge is and how long."""
        for turn in self.turns:
            reach, span = (self.depth, self.width) if turn % 2 else (self.width, self.depth)
            yield make(reach / 2, self.tab or span).rotate((0, 0, 0), (0, 0, 1), 90 * turn)


def flanged(random):
    tray = _Tray(random)
    thickness, radius, angle = tray.thickness, tray.radius, tray.angle

    def wall(reach, span):
        def at(r, turn, beyond=0):
            cos, sin = math.cos(turn), math.sin(turn)
            return reach + r * sin + beyond * cos, thickness + radius - r * cos + beyond * sin

        inner, outer = radius, radius + thickness
        profile = cq.Workplane("XZ").moveTo(*at(inner, 0)).threePointArc(at(inner, angle / 2), at(inner, angle))
        profile = profile.polyline(
            [at(inner, angle, tray.length), at(outer, angle, tray.length), at(outer, angle)], includeCurrent=True
        )
        return profile.threePointArc(at(outer, angle / 2), at(outer, 0)).close().extrude(span / 2, both=True).val()

    def make():
        return prism(func.plane(tray.width, tray.depth), 0, thickness).fuse(*tray.walls(wall)).clean()

    return made_as(tray.text, make), Stock(tray.width / 2, tray.depth / 2, thickness, flat_top=False)


def unfolded(random):
    """The plate is the largest flat, so it stays in place. It is drilled after it is bent."""
    tray, k, height = _Tray(random), random.choice([0.3, 0.44, 0.5]), size(random, 8, 20)
    developed = tray.angle * (tray.radius + k * tray.thickness) + tray.length
    stock = Stock(tray.width / 2, tray.depth / 2, height, upright_edges=True, inside_edges=True)
    x, y = stock.spot(random)

    def make():
        flats = tray.walls(lambda reach, span: func.plane(developed, span).moved(x=reach + developed / 2))
        blank = func.plane(tray.width, tray.depth).fuse(*flats).clean() - func.face(func.circle(2)).moved(x=x, y=y)
        return prism(blank, 0, height)

    return made_as(f"extrude(unfold(drill({tray.text}, d=4, at=({x}, {y})), k={k}).blank, z={height})", make), stock

"""What a step of a chain is, and how a solid is held against it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

# A point counts against a solid only if the same is wrong this far all round it, in mm.
MARGIN = 0.035
INSIDE, EITHER, OUTSIDE = 1, 0, -1
_MOST_CONFIRMED = 100
_AROUND = MARGIN * np.array([way / np.linalg.norm(way) for way in product((-1, 0, 1), repeat=3) if sum(way) % 2])


class Rule(NamedTuple):
    """`side` says of each point whether it must be INSIDE the result or OUTSIDE it, or may be EITHER.

    `probes` are points where the step should have changed something.
    """

    side: Callable
    probes: np.ndarray


class Step(NamedTuple):
    """`text` has `{0}` for the solid so far. `rule` takes that solid, `Meshed`, and gives a `Rule`.

    `plain` takes it as a shape, and does the step in plain CadQuery. It raises if the step asks for what can't be.
    The first step of a chain is given None.
    """

    text: str
    rule: Callable
    plain: Callable


@dataclass
class Stock:
    """What the generator knows of the solid so far, so that most steps meet it.

    It covers a rectangle about the Z axis, `half_x` and `half_y` each way, from `bottom` to `top`.
    """

    half_x: float
    half_y: float
    top: float
    bottom: float = 0.0
    flat_top: bool = True
    flat_bottom: bool = True
    upright_edges: bool = False
    inside_edges: bool = False

    def spot(self, random):
        return size(random, -0.8 * self.half_x, 0.8 * self.half_x), size(random, -0.8 * self.half_y, 0.8 * self.half_y)


def size(random, low, high):
    """Designers mostly use whole numbers, with which faces often coincide or are tangent."""
    value = random.uniform(low, high)
    return round(value) if random.random() < 0.6 and low <= round(value) <= high else round(value, 1)


def sides(inside):
    return np.where(inside, INSIDE, OUTSIDE)


def both_sides(triangles, count):
    return np.vstack(
        [triangles.beside(count // 2, low * MARGIN, high * MARGIN) for low, high in ((1.6, 4), (-4, -1.6))]
    )


def wrong_points(rule, result, points=None):
    """The places at which the result clearly breaks the rule: of these, or of many."""
    if points is None:
        anywhere = np.random.default_rng(0).uniform(*result.bounds, (100, 3))
        points = np.vstack([rule.probes, both_sides(result, 500), anywhere])
    for step in (0.0, *_AROUND):
        if len(points):
            points = points[rule.side(points + step) == -sides(result.holds(points + step))]
    return points


def confirmed(rule, result, suspects):
    """The first suspect that is wrong by this slower rule and result too, if any."""
    for point in suspects[:: 1 + len(suspects) // _MOST_CONFIRMED]:
        if len(wrong_points(rule, result, point[None])):
            return tuple(point.round(2).tolist())
    return None

"""The first steps of chains. Each function takes a `Random`, and gives a `Step` and its `Stock`."""

import math

import cadquery as cq
import numpy as np
from cadquery import func
from scipy.interpolate import CubicSpline

from tests.feature_chains.meshed import Meshed, Triangles
from tests.feature_chains.outlines import ALL, CONVEX, outline, polygon, prism
from tests.feature_chains.steps import EITHER, INSIDE, OUTSIDE, Rule, Step, Stock, both_sides, sides, size


def stock_sizes(random):
    width = size(random, 36, 80)
    return width, size(random, 24, min(width - 2, 50)), size(random, 8, 26)


def made_as(text, make):
    """A step that must give what CadQuery makes."""
    return Step(text, lambda _: _like(Meshed(make())), lambda _: make())


def _like(made, slack=0.0):
    def side(points):
        return sides(made.holds(points)) * (made.distances(points) > slack if slack else 1)

    return Rule(side, both_sides(made, 200))


def extrude(random):
    width, depth, height = stock_sizes(random)
    base = outline(random.choice(ALL), width, depth)
    step = made_as(f"extrude({base.text}, z={height})", lambda: prism(base.face(), 0, height))
    return step, Stock(*base.core, height, upright_edges=base.cornered)


def taper(random):
    width, depth, height = stock_sizes(random)
    base, angle = outline(random.choice(ALL), width, depth), random.choice([1, 2, 3, 5, 10, -2, -5])
    slope = math.tan(math.radians(angle))

    def rule(_):
        walls = Meshed(prism(base.face(), -100, 100))

        def side(points):
            inward, z = walls.distances(points) * sides(walls.holds(points)), points[:, 2]
            return sides((inward > z * slope) & (z > 0) & (z < height))

        return Rule(side, np.array([(0, 0, 0.1), (0, 0, height - 0.1)]))

    text = f"extrude({base.text}, z={height}, taper={angle}deg)"
    step = Step(text, rule, lambda _: cq.Solid.extrudeLinear(base.face(), (0, 0, height), taper=angle))
    return step, Stock(*(half - height * slope for half in base.core), height)


def revolve(random):
    radius, height = size(random, 16, 32), size(random, 12, 30)
    neck, step = size(random, 0.5 * radius, 0.8 * radius), size(random, 4, 0.6 * height)
    stock = Stock(0.7 * neck, 0.7 * neck, height)
    kind = random.choice(["stepped", "cone", "shouldered", "bored", "barrel", "dome"])
    if kind == "dome":
        height = min(height, radius - 1)
        text = f"ellipse(u={2 * radius:g}, v={2 * height:g}) & rect(u=0..40, v=0..40)"
        stock = Stock(0.45 * radius, 0.45 * radius, round(0.75 * height, 1), flat_top=False)

        def profile():
            return func.face(func.ellipse(radius, height)) * func.plane(40, 40).moved(x=20, y=20)
    elif kind == "barrel":
        through, end = (radius + 1, height / 2), (radius - 2, height)
        text = f"polygon([(0, 0), ({radius}, 0), arc_to({_point(end)}, through={_point(through)}), (0, {height})])"

        def profile():
            route = cq.Workplane().lineTo(radius, 0).threePointArc(through, end).lineTo(0, height)
            return func.face(route.close().val())
    else:
        bore = size(random, 2, 4) if kind == "bored" else 0
        middle = {"cone": [], "shouldered": [(radius, step)]}.get(kind, [(radius, step), (neck, step)])
        corners = [(bore, 0), (radius, 0), *middle, (neck, height), (bore, height)]
        text, stock.inside_edges = f"polygon([{', '.join(map(_point, corners))}])", len(middle) == 2

        def profile():
            return polygon(corners)

    def make():
        return cq.Solid.revolve(profile().Faces()[0].rotate((0, 0, 0), (1, 0, 0), 90), 360, (0, 0, 0), (0, 0, 1))

    return made_as(f"revolve({text})", make), stock


def _point(point):
    return "({:g}, {:g})".format(*point)


def loft(random):
    width, depth, height = stock_sizes(random)
    kind, shrink = random.choice(CONVEX), random.uniform(0.6, 0.9)
    lower, upper = outline(kind, width, depth), outline(kind, round(width * shrink), round(depth * shrink) - 1)
    style = random.choice(["alike", "alike", "smooth", "to a circle"])
    if style == "to a circle":
        upper = outline("circle", round(0.8 * depth), depth)
    sections = [(lower, 0), (upper, height)]
    if style == "smooth":
        sections.insert(1, (outline(kind, width - 1, depth - 1), height / 2))
    text = f"loft([{', '.join(f'place({section.text}, z={z:g})' for section, z in sections)}])"

    def make():
        return cq.Solid.makeLoft([section.face().outerWire().moved(z=z) for section, z in sections], style != "smooth")

    def between(_):
        """Which points of unlike sections are joined is a matter of choice, so this bounds the wall on each side."""
        outer, inner = (Meshed(prism(section.face(), 0, height)) for section in (lower, upper))

        def side(points):
            core = inner.holds(points * (1.03, 1.03, 1))
            return np.select([~outer.holds(points), core], [OUTSIDE, INSIDE], EITHER)

        return Rule(side, both_sides(inner, 200))

    def smoothly(_):
        """CadQuery spaces the sections in another way, so this follows the manual: a spline, by chord length."""
        rings = np.array([_extremes(section.face().outerWire().moved(z=z)) for section, z in sections])
        chords = np.linalg.norm(np.diff(rings, axis=0), axis=2).mean(axis=1)
        return _like(_skin(CubicSpline([0, *chords.cumsum()], rings)(np.linspace(0, chords.sum(), 25))), slack=0.5)

    step = made_as(text, make)
    rule = {"to a circle": between, "smooth": smoothly}.get(style, step.rule)
    return step._replace(rule=rule), Stock(*upper.core, height)


def _extremes(wire):
    """A convex wire's furthest point in each of many directions, anticlockwise."""
    points = np.array([point.toTuple() for edge in wire.Edges() for point in edge.positions(np.linspace(0, 1, 400))])
    angles = (np.arange(120) + 0.5) * math.tau / 120
    return points[(points[:, :2] @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)]


def _skin(rings):
    """The triangles between rings of points, from the lowest up, and across the first and the last."""
    low, high = (np.broadcast_to(ring.mean(axis=0), ring.shape) for ring in rings[[0, -1]])
    here = np.array([low, *rings, high])
    ahead = np.roll(here, -1, axis=1)
    halves = (here[:-1], ahead[:-1], ahead[1:]), (here[:-1], ahead[1:], here[1:])
    corners = np.vstack([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])
    return Triangles(corners, np.zeros(len(corners), int))


def sweep(random):
    width, height = size(random, 16, 26), size(random, 8, 15)
    section = outline(random.choice(["rect", "rect", "rounded", "slot", "ellipse"]), width, height)
    bend, turn = size(random, 18, 26), math.radians(random.choice([30, 45, 90, -60]))
    corners = [(-25, 0), (40, 0), (round(40 + 40 * math.cos(turn), 1), round(40 * math.sin(turn), 1))]
    route = f"path([{', '.join(map(_point, corners))}], round={bend})"

    def make():
        start = cq.Location(cq.Plane((-25, 0, height / 2), (0, 1, 0), (1, 0, 0)))
        path = cq.Wire.makePolygon([(x, y, 0) for x, y in corners]).fillet(bend)
        return cq.Solid.sweep(section.face().moved(start).outerWire(), [], path)

    flat = not section.text.startswith("ellipse")
    top = height if flat else round(0.8 * height, 1)
    stock = Stock(18, 0.8 * section.core[0], top, flat_top=flat, flat_bottom=flat, upright_edges=section.cornered)
    return made_as(f"sweep(move({section.text}, y={height / 2:g}), {route})", make), stock

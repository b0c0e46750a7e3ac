"""Steps that add or remove a tool. Each function takes a `Random` and the `Stock`, and gives a `Step`."""

import cadquery as cq
import numpy as np

from tests.feature_chains.outlines import CONVEX, lettering, outline, prism
from tests.feature_chains.steps import Rule, Step, both_sides, sides, size


def _with_tools(text, make, adding):
    """`make` gives the tools, from the solid so far."""

    def rule(before):
        tools = [type(before)(tool) for tool in make(before.shape)]

        def side(points):
            in_tools = np.any([tool.holds(points) for tool in tools], axis=0)
            return sides(before.holds(points) | in_tools if adding else before.holds(points) & ~in_tools)

        return Rule(side, np.vstack([both_sides(solid, 300 // len(tools)) for solid in (before, *tools)]))

    def plain(shape):
        tools = make(shape)
        if not adding and not any(_meets(shape, tool) for tool in tools):
            raise ValueError("the tool misses")
        return (shape.fuse(*tools) if adding else shape.cut(*tools)).clean()

    return Step(text, rule, plain)


def _meets(shape, tool):
    return shape.intersect(tool).Volume() > 1e-6


def _upright(random, stock, low, high, adding):
    width = size(random, 7, max(8, min(1.2 * stock.half_x, 22)))
    base = outline(random.choice([*CONVEX, "circle", "circle"]), width, size(random, 4, width - 1))
    x, y = stock.spot(random)
    stock.upright_edges |= base.cornered
    stock.inside_edges = True
    text = f"{{0}} {'+' if adding else '-'} extrude({base.text}, z={low:g}..{high:g}, at=({x}, {y}))"
    return _with_tools(text, lambda _: [prism(base.face(), low, high).translate((x, y, 0))], adding)


def boss(random, stock):
    low = stock.top if stock.flat_top and random.random() < 0.7 else stock.top - 1
    return _upright(random, stock, low, stock.top + size(random, 3, 12) + 6 * (not stock.flat_top), adding=True)


def pocket(random, stock):
    depth = size(random, 1, max(1, stock.top - stock.bottom - 2))
    return _upright(random, stock, stock.top - depth, 60, adding=False)


def side_boss(random, stock):
    diameter = size(random, 4, max(4, min(14, 0.7 * (stock.top - stock.bottom))))
    y, z, end = stock.spot(random)[1] / 2, round((stock.top + stock.bottom) / 2, 1), size(random, 44, 52)
    stock.inside_edges = True
    text = f"{{0}} + cylinder(d={diameter}, x=0..{end}, at=({y:g}, {z:g}))"
    return _with_tools(text, lambda _: [cq.Solid.makeCylinder(diameter / 2, end, (0, y, z), (1, 0, 0))], adding=True)


def rib(random, stock):
    thickness, y, half = size(random, 1.5, 5), stock.spot(random)[1], round(stock.half_x)
    low, high = stock.top - (not stock.flat_top), stock.top + size(random, 3, 9)
    stock.inside_edges = stock.upright_edges = True
    text = f"{{0}} + box(x={2 * half}, y={thickness}, z={low:g}..{high:g}, at=(0, {y}))"
    corner = (-half, y - thickness / 2, low)
    return _with_tools(text, lambda _: [cq.Solid.makeBox(2 * half, thickness, high - low, corner)], adding=True)


def text(random, stock):
    word, height = random.choice(["ON", "A1", "M4", "12", "UP", "L", "R", "7"]), size(random, 5, 9)
    (x, y), relief, raised = stock.spot(random), random.choice([0.5, 0.6, 1]), random.random() < 0.4
    low, high = (stock.top - (not stock.flat_top), stock.top + relief) if raised else (stock.top - relief, 60)
    if raised and not stock.flat_top:
        high += 8
    letters = f'extrude(text("{word}", height={height}, at=({x / 2:g}, {y / 2:g})), z={low:g}..{high:g})'

    def make(_):
        return [prism(lettering(word, height), low, high).translate((x / 2, y / 2, 0))]

    return _with_tools(f"{{0}} {'+' if raised else '-'} {letters}", make, raised)


def drill(random, stock):
    diameter, (x, y) = random.choice([2.5, 3, 3.4, 4, 5, 6.6, 8]), stock.spot(random)
    thickness, radius = stock.top - stock.bottom, diameter / 2
    style = random.choice(["through", "through", "blind", "counterbore", "countersink", "across"])
    if style == "across":
        z = size(random, stock.bottom + 0.3 * thickness, stock.bottom + 0.7 * thickness)
        text = f"drill({{0}}, d={diameter}, at=({x}, {z}), toward=Y)"
        return _with_tools(text, lambda _: [cq.Solid.makeCylinder(radius, 160, (x, -80, z), (0, 1, 0))], False)
    spots = [(x, y), (-x, -y)][: 1 + (random.random() < 0.5 and abs(x) > 1)]
    depth, mouth = size(random, 1, max(1, 0.6 * thickness)), round(1.8 * diameter, 1)
    more = {
        "blind": f", depth={depth}",
        "counterbore": f", cbore_d={mouth}, cbore_depth={depth}",
        "countersink": f", csink_d={mouth}",
    }.get(style, "")

    def hole(shape, x, y):
        """Depths count from the top of the plug that the hole takes out."""
        column = cq.Solid.makeCylinder(radius, 80, (x, y, -10))
        if style == "through":
            return column, None
        plug = shape.intersect(column).BoundingBox()
        sunk = plug.zmax - (mouth / 2 - radius if style == "countersink" else depth)
        wall = {
            "blind": [(0, sunk), (radius, sunk), (radius, 70)],
            "counterbore": [(0, -10), (radius, -10), (radius, sunk), (mouth / 2, sunk), (mouth / 2, 70)],
            "countersink": [(0, -10), (radius, -10), (radius, sunk), (mouth / 2, plug.zmax), (mouth / 2, 70)],
        }[style]
        profile = cq.Workplane("XZ").polyline([*wall, (0, 70)]).close()
        return profile.revolve(360, (0, 0, 0), (0, 1, 0)).val().translate((x, y, 0)), None if style == "blind" else sunk

    step = _with_tools(
        f"drill({{0}}, d={diameter}, at={spots}{more})", lambda shape: [hole(shape, *at)[0] for at in spots], False
    )

    def plain(shape):
        for x, y in spots:
            sunk = hole(shape, x, y)[1]
            seat = 70 if sunk is None else sunk
            if not _meets(shape, cq.Solid.makeCylinder(radius, seat + 10, (x, y, -10))):
                raise ValueError("the hole misses, or its mouth leaves nothing of it")
        return step.plain(shape)

    return step._replace(plain=plain)


def mirror(random, stock):
    axis = random.choice("xy")
    level = random.choice([0, round(stock.half_x if axis == "x" else stock.half_y) // 2])
    text = f"mirror({{0}}, {axis}={level})"

    def image(shape):
        return shape.mirror("YZ" if axis == "x" else "XZ", (level, level, 0))

    if level or random.random() < 0.6:
        return _with_tools("{0} + " + text, lambda shape: [image(shape)], adding=True)

    def rule(before):
        flip = (-1, 1, 1) if axis == "x" else (1, -1, 1)
        return Rule(lambda points: sides(before.holds(points * flip)), both_sides(before, 300) * flip)

    return Step(text, rule, image)

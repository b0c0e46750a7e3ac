"""Moves, outlines and primitive solids, as a CadQuery user writes them. `cf` is `cadquery.func`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from math import hypot, isclose, tau

from OCP.Geom import Geom_Circle, Geom_Line

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import EXTRUDE, REGION, REVOLVE, Leg, Loop, Vec
from pacdsl.runtimes.emitters.script_text import Placement, as_arguments, number, point
from pacdsl.runtimes.occt.curves.wires import CurveSegment


def moved(code: str, placement: Placement) -> str:
    arguments = as_arguments(placement)
    return f"{code}.moved({arguments})" if arguments else code


def shifted(code: str, by: Vec) -> str:
    return moved(code, {key: number(value) for key, value in zip("xyz", by, strict=True) if number(value) != "0"})


def rectangle_of(loop: Loop) -> tuple[float, float, Vec, float] | None:
    """The width, height, centre and corner radius of a loop in z=0, if it is a rectangle along the axes."""
    sides, arcs = ([leg[1:] for leg in loop if leg[0] == tag] for tag in ("line", "arc"))
    if len(sides) != 4 or len(loop) - 4 != len(arcs) or len(arcs) not in (0, 4):
        return None
    xs, ys = ([end[axis] for side in sides for end in side] for axis in (0, 1))
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    x, y = min(xs) + width / 2, min(ys) + height / 2
    radius = abs(arcs[0][0][0] - arcs[0][2][0]) if arcs else 0.0

    def is_at(at: Vec, inset_x: float, inset_y: float) -> bool:
        return hypot(abs(at[0] - x) - width / 2 + inset_x, abs(at[1] - y) - height / 2 + inset_y) < 1e-9

    bulge = radius * (1 - 0.5**0.5)
    straight = all(min(abs(start[0] - end[0]), abs(start[1] - end[1])) < 1e-9 for start, end in sides)
    ends_fit = all(is_at(end, radius, 0) or is_at(end, 0, radius) for side in sides for end in side)
    fits = straight and ends_fit and all(is_at(arc[1], bulge, bulge) for arc in arcs)
    return (width, height, (x, y, 0.0), radius) if fits else None


def slot_of(loop: Loop) -> tuple[float, float, Vec] | None:
    """The length between centres, the diameter and the centre of a loop in z=0, if it is a slot along X."""
    if sorted(leg[0] for leg in loop) != ["arc", "arc", "line", "line"]:
        return None
    (_, start, tip, end), (_, _, other_tip, _) = (leg for leg in loop if leg[0] == "arc")
    d, overall = abs(start[1] - end[1]), abs(tip[0] - other_tip[0])
    is_round = isclose(abs(tip[0] - start[0]), d / 2) and isclose(tip[1], other_tip[1], abs_tol=1e-9)
    return (overall - d, d, ((tip[0] + other_tip[0]) / 2, tip[1], 0.0)) if is_round else None


def loop_of(segments: Sequence[CurveSegment]) -> Loop:
    """The segments as legs. There are none unless they are all lines and arcs."""
    legs: list[Leg] = []
    for curve, first, last in segments:
        start, middle, end = (curve.Value(at).Coord() for at in (first, (first + last) / 2, last))
        if isinstance(curve, Geom_Line):
            legs.append(("line", start, end))
        elif not isinstance(curve, Geom_Circle):
            return ()
        elif len(segments) == 1:
            legs.append(("circle", curve.Location().Coord(), curve.Radius()))
        else:
            legs.append(("arc", start, middle, end))
    return tuple(legs)


def wire(loop: Loop, *, closed: bool) -> str:
    """A `closed` one is a sketch's, and lies in z=0."""
    size = 2 if closed else 3

    def points(corners: Iterable[Vec]) -> str:
        return ", ".join(point(corner[:size]) for corner in corners)

    def edge(leg: Leg) -> str:
        match leg:
            case "circle", centre, radius:
                return shifted(f"cf.circle({number(radius)})", centre)
            case "ellipse", centre, across, up:
                turned = f"cf.ellipse({number(max(across, up))}, {number(min(across, up))})"
                return shifted(turned + ".moved(rz=90)" * (up > across), centre)
            case "arc", *corners:
                return f"arc({points(corners)})"
            case "bezier", *corners:
                return f"bezier({points(corners)})"
        return f"cf.spline([{points(leg[1:])}]{', periodic=True' * (leg[0] == 'closed_spline')})"

    if closed and (rectangle := rectangle_of(loop)) and not rectangle[3]:
        return shifted(f"cf.rect{point(rectangle[:2])}", rectangle[2])
    if closed and all(leg[0] == "line" for leg in loop):
        return f"cf.polygon({points(leg[1] for leg in loop)})"
    parts: list[str] = []
    for straight, run in groupby(loop, lambda leg: leg[0] == "line"):
        legs = list(run)
        parts += [f"cf.polyline({points([legs[0][1], *(leg[2] for leg in legs)])})"] if straight else map(edge, legs)
    return parts[0] if len(parts) == 1 else f"cf.wire({', '.join(parts)})"


def primitive_of(node: Node) -> tuple[str, Vec] | None:
    """The call that makes the node, if it is a box, cylinder, cone, sphere or torus, and the shift that places it."""
    if node.op not in (EXTRUDE, REVOLVE) or node.inputs[0].op is not REGION or node.inputs[0].args["holes"]:
        return None
    loop, args = node.inputs[0].args["outer"], node.args
    if node.op is REVOLVE:
        return _turned(loop) if isclose(abs(args["angle"]), tau) and not args["pitch"] else None
    if args["taper"] or args["twist"]:
        return None
    height, bottom = abs(args["height"]), min(args["height"], 0.0)
    if loop[0][0] == "circle":
        _, (x, y, _), radius = loop[0]
        return f"cf.cylinder(d={number(2 * radius)}, h={number(height)})", (x, y, bottom)
    if (rectangle := rectangle_of(loop)) and not rectangle[3]:
        return f"cf.box{point((*rectangle[:2], height))}", (rectangle[2][0], rectangle[2][1], bottom)
    return None


def _turned(loop: Loop) -> tuple[str, Vec] | None:
    match sorted(loop, key=lambda leg: leg[0]):
        case [("circle", (x, y, _), radius)] if x > radius:
            return f"cf.torus{point((2 * x, 2 * radius))}", (0.0, 0.0, y)
        case [("arc", start, middle, end), ("line", *_)] if abs(start[0]) + abs(end[0]) < 1e-9:
            level, radius = (start[1] + end[1]) / 2, abs(start[1] - end[1]) / 2
            if isclose(hypot(middle[0], middle[1] - level), radius):
                return f"cf.sphere(d={number(2 * radius)})", (0.0, 0.0, level)
        case legs if all(leg[0] == "line" for leg in legs):
            corners = {leg[1][:2] for leg in legs}
            levels = sorted({y for _, y in corners})
            radii = [max(abs(x) for x, y in corners if y == level) for level in levels[:2]]
            # A cone's profile has a corner on the axis at each end, and one more at each end that isn't a tip.
            expected = {(x, y) for radius, y in zip(radii, levels, strict=False) for x in (0.0, radius)}
            if corners == expected and radii[0] != radii[1]:
                return f"cf.cone{point((2 * radii[0], 2 * radii[1], levels[1] - levels[0]))}", (0.0, 0.0, levels[0])
    return None

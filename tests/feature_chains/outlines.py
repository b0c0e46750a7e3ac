"""Sketches, each as a plan writes it and as plain CadQuery makes it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cadquery as cq
from cadquery import func
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path

CONVEX = ("rect", "rect", "rounded", "rounded", "circle", "ellipse", "hexagon", "slot")
ALL = (*CONVEX, "notched", "lobed")


class Outline(NamedTuple):
    """`face` makes it on z=0. `core` is half the sides of a rectangle that it covers."""

    text: str
    face: Callable
    core: tuple
    cornered: bool = False


def outline(kind, width, depth):
    """One about the origin, where `width` is at least `depth`."""
    x, y = width / 2, depth / 2
    rect, radius, lobe = f"rect(u={width:g}, v={depth:g})", round(depth / 5, 1), round(0.7 * depth)

    def block():
        return func.plane(width, depth)

    return {
        "rect": Outline(rect, block, (x, y), True),
        "rounded": Outline(
            f"rect(u={width:g}, v={depth:g}, round={radius:g})",
            lambda: (face := block()).fillet2D(radius, face.Vertices()),
            (x - radius / 3, y - radius / 3),
        ),
        "circle": Outline(f"circle(d={width:g})", lambda: func.face(func.circle(x)), (0.7 * x, 0.7 * x)),
        "ellipse": Outline(
            f"ellipse(u={width:g}, v={depth:g})", lambda: func.face(func.ellipse(x, y)), (0.7 * x, 0.7 * y)
        ),
        "hexagon": Outline(
            f"ngon(6, d={width:g})",
            lambda: polygon([(x * math.cos(k * math.pi / 3), x * math.sin(k * math.pi / 3)) for k in range(6)]),
            (0.6 * x, 0.6 * x),
            True,
        ),
        "slot": Outline(
            f"slot(from=({-x / 2:g}, 0), to=({x / 2:g}, 0), d={depth:g})",
            lambda: func.face(cq.Workplane().slot2D(x + depth, depth).val()),
            (x / 2 + 0.5 * y, 0.8 * y),
        ),
        "notched": Outline(
            f"{rect} - rect(u={x / 2:g}..{width:g}, v={y / 2:g}..{depth:g})",
            lambda: polygon([(-x, -y), (x, -y), (x, y / 2), (x / 2, y / 2), (x / 2, y), (-x, y)]),
            (x / 2, y),
            True,
        ),
        "lobed": Outline(
            f"{rect} + circle(d={lobe}, at=({x:g}, 0))",
            lambda: (block() + func.face(func.circle(lobe / 2)).moved(x=x)).clean().Faces()[0],
            (x, y),
            True,
        ),
    }[kind]


def polygon(points):
    return func.face(func.polygon(*((x, y, 0) for x, y in points)))


def lettering(word, height):
    """The faces of a word about the origin. The letters come from matplotlib's copy of the font, by FreeType."""
    font = get_font(findfont(FontProperties(family="DejaVu Sans", weight="bold")))
    font.set_size(font.units_per_EM, 72)
    font.load_char(ord("H"), LoadFlags.NO_HINTING)
    scale = height / font.get_path()[0][:, 1].max()
    faces, pen = [], 0.0
    for letter in word:
        glyph, edges = font.load_char(ord(letter), LoadFlags.NO_HINTING), []
        for curve, code in Path(*font.get_path()).iter_bezier():
            points = [cq.Vector((pen + x) * scale, y * scale) for x, y in curve.control_points]
            if code != Path.MOVETO and (points[0] - points[-1]).Length > 1e-9:
                edges.append(cq.Edge.makeLine(*points) if len(points) == 2 else cq.Edge.makeBezier(points))
        outer, *holes = sorted(cq.Wire.combine(edges), key=lambda wire: -wire.BoundingBox().DiagonalLength)
        faces.append(cq.Face.makeFromWires(outer, holes))
        pen += glyph.horiAdvance / 64
    whole = cq.Compound.makeCompound(faces)
    return whole.translate(-whole.BoundingBox().center)


def prism(faces, low, high):
    bases = faces.translate((0, 0, low)).Faces()
    return cq.Compound.makeCompound([cq.Solid.extrudeLinear(base, (0, 0, high - low)) for base in bases])

"""The curves of SVG elements. A matrix takes an element's units to mm. Bad numbers raise a ValueError."""

from __future__ import annotations

import math
import re

from svgelements import Arc, Close, Line, Matrix, Move, Path, Point, Viewbox

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.shortening import shortened
from pacdsl.runtimes.cadquery.importers.drawings.strokes import bezier, conic, line
from pacdsl.runtimes.cadquery.importers.drawings.svg_styles import NUMBER, Style, numbers, pixels
from pacdsl.runtimes.occt.curves.wires import CurveSegment

SHAPES = frozenset({"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"})
_ARGUMENTS = {"matrix": (6,), "translate": (1, 2), "scale": (1, 2), "rotate": (1, 3), "skewX": (1,), "skewY": (1,)}

# The width and height that percentages refer to.
Viewport = tuple[float, float]


def transform_of(style: Style) -> Matrix:
    """svgelements passes over what it can't parse, so the text is checked first."""
    text = re.sub(r"(?<=[\d.])(px|deg)|^none$", "", style.get("transform", ""))
    steps = re.findall(r"(\w+)\s*\(([^()]*)\)", text)
    known = all(len(numbers(given)) in _ARGUMENTS.get(name, ()) for name, given in steps)
    if not known or re.sub(r"\w+\s*\([^()]*\)|[\s,]", "", text):
        raise ValueError(f"the transform `{shortened(text, 60)}` isn't one of SVG's")
    if steps and re.search(r"[1-9]|center|right|bottom", style.get("transform-origin", "")):
        raise ValueError("`transform-origin` isn't supported")
    return Matrix(" ".join(f"{name}({','.join(map(repr, numbers(given)))})" for name, given in steps))


def lengths(style: Style, names: str, viewport: Viewport, default: str = "0") -> list[float]:
    """The attributes with these names, which go across and down by turns."""
    return [pixels(style.get(name, default), viewport[at % 2]) for at, name in enumerate(names.split())]


def view_of(style: Style, size: Viewport) -> tuple[Matrix, Viewport]:
    """How an element's `viewBox` fits into this size, and the viewport within it."""
    if "viewBox" not in style:
        return Matrix(), size
    box = numbers(style["viewBox"])
    if len(box) != 4 or min(*box[2:], *size) <= 0:
        raise ValueError("its `viewBox`, `width` or `height` has no size")
    return Matrix(Viewbox.viewbox_transform(0, 0, *size, *box, style.get("preserveAspectRatio"))), (box[2], box[3])


def subpaths_of(tag: str, style: Style, matrix: Matrix, viewport: Viewport) -> list[list[CurveSegment]]:
    if tag in ("circle", "ellipse"):
        x, y = lengths(style, "cx cy", viewport)
        radius = pixels(style.get("r", "0"), math.hypot(*viewport) / math.sqrt(2))
        across, down = (radius, radius) if tag == "circle" else _radii(style, viewport)
        ring = _conic(matrix, Point(x, y), Point(across, 0), Point(0, down), 0.0, math.tau)
        return [ring] if ring and min(across, down) > 0 else []
    found: list[list[CurveSegment]] = [[]]
    for step in _parsed(_path_data(tag, style, viewport)):
        if not isinstance(step, Move):
            found[-1] += _segments(step, matrix)
        if isinstance(step, Move | Close):
            found.append([])
    return [subpath for subpath in found if subpath]


def _radii(style: Style, viewport: Viewport) -> list[float]:
    given = {name: style[name] for name in ("rx", "ry") if style.get(name, "auto") != "auto"}
    return lengths(given, "rx ry", viewport, next(iter(given.values()), "0"))


def _path_data(tag: str, style: Style, viewport: Viewport) -> str:
    if tag == "line":
        return "M{},{} L{},{}".format(*lengths(style, "x1 y1 x2 y2", viewport))
    if tag in ("polyline", "polygon"):
        return f"M{style['points']}{'Z' * (tag == 'polygon')}" if "points" in style else ""
    if tag == "path":
        return style.get("d", "")
    x, y, width, height = lengths(style, "x y width height", viewport)
    rx, ry = (min(radius, side / 2) for radius, side in zip(_radii(style, viewport), (width, height), strict=True))
    if min(width, height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{x},{y} h{width} v{height} h{-width} Z"
    across, down, turn = width - 2 * rx, height - 2 * ry, f"a{rx},{ry} 0 0 1"
    return (
        f"M{x + rx},{y} h{across} {turn} {rx},{ry} v{down} {turn} {-rx},{ry} "
        f"h{-across} {turn} {-rx},{-ry} v{-down} {turn} {rx},{-ry} Z"
    )


def _parsed(data: str) -> Path:
    """svgelements stops in silence at what it can't read, so the text is checked first."""
    # A number right after Z, or any that a command can't use, would end the path early.
    if odd := re.search(r"\S+", re.sub(rf"[Zz](?![\s,]*[-+.\d])|{NUMBER}|[MLHVCSQTAmlhvcsqta\s,]", "", data)):
        raise ValueError(f"its path data has `{odd[0][:10]}` where a number or a command should be")
    try:
        path = Path(data)
        complete = all(point is not None and None not in (point.x, point.y) for step in path[1:] for point in step)
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError):
        complete = False
    if not complete or (data and data[0] not in "Mm"):
        raise ValueError("its path data is cut short or out of order")
    return path


def _placed(matrix: Matrix, point: Point) -> Vec:
    return (matrix.a * point.x + matrix.c * point.y + matrix.e, matrix.b * point.x + matrix.d * point.y + matrix.f, 0.0)


def _conic(matrix: Matrix, centre: Point, u: Point, v: Point, start: float, sweep: float) -> list[CurveSegment]:
    linear = Matrix(matrix.a, matrix.b, matrix.c, matrix.d, 0, 0)
    return conic(_placed(matrix, centre), _placed(linear, u), _placed(linear, v), start, sweep)


def _segments(step: Arc | Line, matrix: Matrix) -> list[CurveSegment]:
    if isinstance(step, Arc) and step.sweep:
        u, v, spoke = step.prx - step.center, step.pry - step.center, step.start - step.center
        cos, sin = ((spoke.x * axis.x + spoke.y * axis.y) / abs(axis) ** 2 for axis in (u, v))
        return _conic(matrix, step.center, u, v, math.atan2(sin, cos), step.sweep)
    if isinstance(step, Arc | Line | Close):
        return line(_placed(matrix, step.start), _placed(matrix, step.end))
    return bezier([_placed(matrix, point) for point in step])

"""Cells and cut sheets"""

import math
from typing import TypedDict

from pacdsl.compiler import instructions, outlines, vectors
from pacdsl.compiler.declare import Angle, Context, SizeOrZero, builtin
from pacdsl.compiler.placement import placed
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.values import Sketch
from pacdsl.compiler.vectors import ORIGIN, Point, Point2, Z
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point

_QUARTER_TURNS = tuple(quarter * math.pi / 2 for quarter in range(4))
# The distance from one sheet to the next, in widths of a sheet.
_SHEET_PITCH = 1.1


@builtin("cells = voronoi([(0, 0), (20, 0)], inside=rect(u=0..40, v=10))\nexpect area(cells[1]) ~= 300")
def voronoi(context: Context, points: list[Point2], *, inside: Sketch) -> list[Sketch]:
    """Each point's cell, clipped to `inside`.

    A cell is all that is nearer to its point than to any other, and may be in pieces. The cells are in the points'
    order. Twice the same point, or an empty cell, is an error."""
    if not points:
        raise Fault("empty-list", "there are no points to make cells of")
    _check_distinct(points)
    found = context.measure(instructions.measure("voronoi", [inside.node], points=tuple(map(tuple, points))))
    cells, total = [], 0.0
    for index, cell in enumerate(found):
        node, area = instructions.region(outlines.corners(cell["corners"])), cell["area"]
        if area is None:
            node = instructions.intersect(node, inside.node)
            area = context.measure(instructions.measure("area", [node]))
        if area < CLEARANCE**2:
            message = f"the cell of item {index}, {show_point(points[index])}, has nothing inside the sketch"
            raise Fault("empty-cell", message, "keep the points that it holds: `[p for p in points if contains(s, p)]`")
        cells.append(inside.changed(node))
        total += area
    whole = context.measure(instructions.measure("area", [inside.node]))
    if not math.isclose(total, whole, rel_tol=1e-6, abs_tol=CLEARANCE * math.sqrt(whole) / 10):
        message = f"the cells cover {show_length(total, 2)}, and the sketch has {show_length(whole, 2)}"
        raise Fault("wrong-result", message, "move the points slightly")
    return cells


def _check_distinct(points: list[Point2]) -> None:
    squares: dict[tuple[int, int], list[int]] = {}
    for index, point in enumerate(points):
        x, y = point.x / (2 * CLEARANCE), point.y / (2 * CLEARANCE)
        around = [(round(x) - left, round(y) - down) for left in (0, 1) for down in (0, 1)]
        for other in (other for square in around for other in squares.get(square, ())):
            if math.dist(point, points[other]) < CLEARANCE:
                message = f"items {other} and {index} are the same point, {show_point(point)}"
                raise Fault("same-point", message, "use `unique(points)`")
        squares.setdefault((math.floor(x), math.floor(y)), []).append(index)


class Placement(TypedDict):
    part: Sketch
    sheet: int
    turn: Angle
    by: Point


@builtin(
    "placed = nest([rect(u=80, v=40), circle(d=60)], sheet=(70, 100), gap=5)\n"
    "expect size(placed[0].part) ~= (40, 80) and placed[1].sheet != placed[0].sheet"
)
def nest(
    context: Context, parts: list[Sketch], *, sheet: Point2, gap: SizeOrZero, turns: list[Angle] | None = None
) -> list[Placement]:
    """Packs parts on (w, h) sheets. Each is turned, then moved; sheet k starts at x = 1.1 w k.

    The result has a row for each part, in their order. `part` is the sketch as placed, `sheet` is the number of its
    sheet from 0, and `turn` and `by` say how it got there. The sheets lie side by side along X, with a tenth of their
    width between them.

    Parts stay `gap` from each other and from the edge. They go by their outlines, so one may lie in another's hole.
    Quarter turns about the origin are tried, unless `turns` lists others. A part that fits no sheet is an error. The
    layout is the same on every run, and `pacdsl run` reports how much of each sheet is used."""
    if min(sheet) <= 2 * gap:
        message = f"a sheet of {show_point(sheet)} has no room inside a margin of {show_length(gap)}"
        raise Fault("not-positive", message, "`sheet` is its width and height")
    if turns == []:
        raise Fault("empty-list", "`turns` is empty", "for no turning, give `turns=[0deg]`")
    if not parts:
        return []
    nodes, tried = [part.node for part in parts], tuple(turns or _QUARTER_TURNS)
    found = context.measure(instructions.measure("nest", nodes, sheet=tuple(sheet), gap=gap, turns=tried))
    rows = []
    for part, (number, turn, x, y) in zip(parts, found["places"], strict=True):
        by = Point(x + _SHEET_PITCH * sheet.x * number, y, 0.0)
        matrix = vectors.compose(vectors.translation(by), vectors.rotation(Z, turn, ORIGIN))
        moved = Sketch(placed(part.node, matrix), part.style.moved(matrix))
        rows.append(Placement(part=moved, sheet=number, turn=turn, by=by))
    return rows


@builtin("washer = circle(d=60) - circle(d=30, at=(-10, 0))\nexpect label_point(washer) ~= (17.5, 0) within 1mm")
def label_point(context: Context, sketch: Sketch) -> Point2:
    """A place inside, far from its edges and holes.

    It has nearly as much room as any point has, and is the centroid if that has enough. The
    centroid itself may lie in a hole or outside the part."""
    return Point2(*context.measure(instructions.measure("label_point", [sketch.node])))

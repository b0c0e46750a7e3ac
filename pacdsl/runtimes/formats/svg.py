"""SVG at true size: one user unit is a millimetre, and the page is exactly the model's bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Ellipse, GeomAbs_Line
from OCP.GeomConvert import GeomConvert_BSplineCurveToBezierCurve
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_EDGE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape

from pacdsl.runtimes.formats.markup import hex_color, text
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item, Model, bounds_of
from pacdsl.runtimes.formats.splines import as_spline, fitted
from pacdsl.runtimes.occt.explore import distinct

_FIT_MM = 1e-4
_MEET_MM = 1e-4


def encode(model: Model) -> bytes:
    low, high = bounds_of(model.items)
    pen = max(math.dist(low[:2], high[:2]) / 1000, 0.01)
    # A page with no width isn't drawn at all.
    width, height = (_number(max(high[axis] - low[axis], pen)) for axis in (0, 1))
    layers: dict[str | None, list[str]] = {}
    for item in model.items:
        layers.setdefault(item.layer, []).append(_element(item))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
        f' width="{width}mm" height="{height}mm" viewBox="{_number(low[0])} {_number(-high[1])} {width} {height}"'
        f' overflow="visible" fill-rule="evenodd" stroke-width="{pen:.2g}" stroke-linejoin="round">',
        f"<title>{text(model.title)}</title>",
    ]
    for layer, elements in layers.items():
        lines += (
            [f'<g inkscape:groupmode="layer" inkscape:label="{text(layer)}">', *elements, "</g>"] if layer else elements
        )
    return "\n".join([*lines, "</svg>\n"]).encode()


def _element(item: Item) -> str:
    if item.kind == "curve":
        color = item.color or (0.0, 0.0, 0.0, 1.0)
        paint = f'fill="none" stroke="{hex_color(color[:3])}" stroke-opacity="{color[3]:.3g}"'
    else:
        color = item.color or PLAIN_COLOR
        paint = f'fill="{hex_color(color[:3])}" fill-opacity="{color[3]:.3g}" stroke="#000000"'
    course = "\n".join(map(_subpath, _chains(item.body.as_brep().shape.wrapped)))
    return f'<path {paint} d="{course}"><title>{text(item.name)}</title></path>'


def _chains(shape: TopoDS_Shape) -> Iterator[list[TopoDS_Edge]]:
    for wire in distinct(shape, TopAbs_WIRE):
        explorer, edges = BRepTools_WireExplorer(TopoDS.Wire(wire)), []
        while explorer.More():
            edges.append(explorer.Current())
            explorer.Next()
        # The explorer stops early where a wire branches.
        every = distinct(wire, TopAbs_EDGE)
        yield edges if len(edges) == len(every) else list(map(TopoDS.Edge, every))
    loose = TopExp_Explorer(shape, TopAbs_EDGE, TopAbs_WIRE)
    while loose.More():
        yield [TopoDS.Edge(loose.Current())]
        loose.Next()


def _subpath(edges: list[TopoDS_Edge]) -> str:
    commands: list[str] = []
    begun = here = gp_Pnt()
    for edge in edges:
        curve = BRepAdaptor_Curve(edge)
        first, last = curve.FirstParameter(), curve.LastParameter()
        if edge.Orientation() == TopAbs_REVERSED:
            first, last = last, first
        if not commands or curve.Value(first).Distance(here) > _MEET_MM:
            begun = curve.Value(first)
            commands.append("M" + _point(begun))
        commands += _commands(curve, first, last)
        here = curve.Value(last)
    return " ".join([*commands, "Z"] if here.Distance(begun) <= _MEET_MM else commands)


def _commands(curve: BRepAdaptor_Curve, first: float, last: float) -> list[str]:
    kind = curve.GetType()
    if kind == GeomAbs_Line:
        return ["L" + _point(curve.Value(last))]
    if kind in (GeomAbs_Circle, GeomAbs_Ellipse):
        conic = curve.Circle() if kind == GeomAbs_Circle else curve.Ellipse()
        radii = (conic.Radius(),) * 2 if kind == GeomAbs_Circle else (conic.MajorRadius(), conic.MinorRadius())
        x, y, _ = conic.XAxis().Direction().Coord()
        shape = " ".join(map(_number, (*radii, -math.degrees(math.atan2(y, x)))))
        clockwise = (conic.Axis().Direction().Z() > 0) != (last > first)
        # An arc's centre is implied by its ends, and only loosely so near a half turn.
        steps = math.ceil(abs(last - first) / (math.pi * 0.6))
        ends = (curve.Value(first + (last - first) * step / steps) for step in range(1, steps + 1))
        return [f"A{shape} 0 {clockwise:d} {_point(end)}" for end in ends]
    spline = as_spline(curve)
    if spline.IsRational() or spline.Degree() > 3:
        spline = fitted(curve, _FIT_MM, 3)
    spline = spline.Copy()
    spline.Segment(min(first, last), max(first, last))
    if last < first:
        spline.Reverse()
    pieces = GeomConvert_BSplineCurveToBezierCurve(spline)
    return [
        " LQC"[arc.Degree()] + " ".join(_point(arc.Pole(index)) for index in range(2, arc.NbPoles() + 1))
        for arc in map(pieces.Arc, range(1, pieces.NbArcs() + 1))
    ]


def _point(point: gp_Pnt) -> str:
    """SVG's y runs down the page."""
    return f"{_number(point.X())} {_number(-point.Y())}"


def _number(value: float) -> str:
    return f"{round(value, 6) + 0.0:f}".rstrip("0").rstrip(".")

"""DXF (AutoCAD 2010), in millimetres, with true lines, arcs, circles, ellipses and splines."""

from __future__ import annotations

import math
import re
from io import StringIO
from typing import Any

from ezdxf.colors import rgb2int
from ezdxf.document import Drawing
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace
from ezdxf.units import MM
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Ellipse, GeomAbs_Line
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopoDS import TopoDS

from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.formats.splines import as_spline
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.occt.explore import distinct

_NOT_IN_LAYER_NAME = re.compile(r'[<>/\\":;?*|=`,^\x00-\x1f\x7f]')
_LAYER_NAME_LENGTH = 255


def encode(model: Model) -> bytes:
    document = new("R2010", units=MM)
    space = document.modelspace()
    for item in model.items:
        style: dict[str, Any] = {"layer": _layer(document, item.layer or item.output or item.part_name)}
        if item.color:
            red, green, blue = (round(channel * 255) for channel in item.color[:3])
            style["true_color"] = rgb2int((red, green, blue))
        for edge in distinct(item.body.as_brep().shape.wrapped, TopAbs_EDGE):
            _draw(space, BRepAdaptor_Curve(TopoDS.Edge(edge)), style)
    for mark in model.marks:
        space.add_point(mark.origin, {"layer": _layer(document, mark.part)})
    boxes = [item.body.bounds for item in model.items] + [(mark.origin, mark.origin) for mark in model.marks]
    low, high = around(boxes)
    space.reset_extents(low, high)
    document.set_modelspace_vport(math.dist(low, high) or 1, ((low[0] + high[0]) / 2, (low[1] + high[1]) / 2))
    stream = StringIO()
    document.write(stream)
    return document.encode(stream.getvalue())


def _layer(document: Drawing, name: str) -> str:
    layer = _NOT_IN_LAYER_NAME.sub("_", name)[:_LAYER_NAME_LENGTH].strip() or "0"
    if layer not in document.layers:
        document.layers.add(layer)
    return layer


def _draw(space: Modelspace, curve: BRepAdaptor_Curve, style: dict[str, Any]) -> None:
    kind, first, last = curve.GetType(), curve.FirstParameter(), curve.LastParameter()
    start, end = curve.Value(first).Coord(), curve.Value(last).Coord()
    whole = last - first > math.tau - 1e-9
    if kind == GeomAbs_Line:
        space.add_line(start, end, style)
    elif kind == GeomAbs_Circle:
        circle = curve.Circle()
        centre = circle.Location().Coord()
        if whole:
            space.add_circle(centre, circle.Radius(), style)
        else:
            one, other = (math.degrees(math.atan2(y - centre[1], x - centre[0])) % 360 for x, y, _ in (start, end))
            space.add_arc(centre, circle.Radius(), one, other, circle.Axis().Direction().Z() > 0, style)
    elif kind == GeomAbs_Ellipse:
        ellipse = curve.Ellipse()
        major = (ellipse.XAxis().Direction().XYZ() * ellipse.MajorRadius()).Coord()
        # DXF's ellipses run counter-clockwise.
        one, other = (first, last) if ellipse.Axis().Direction().Z() > 0 else (-last, -first)
        one, other = (0.0, math.tau) if whole else (one % math.tau, other % math.tau)
        space.add_ellipse(
            ellipse.Location().Coord(), major, ellipse.MinorRadius() / ellipse.MajorRadius(), one, other, style
        )
    else:
        spline = as_spline(curve).Copy()
        spline.Segment(first, last)
        poles = range(1, spline.NbPoles() + 1)
        points = [spline.Pole(index).Coord() for index in poles]
        knots = [spline.Knot(at) for at in range(1, spline.NbKnots() + 1) for _ in range(spline.Multiplicity(at))]
        if spline.IsRational():
            space.add_rational_spline(points, [spline.Weight(index) for index in poles], spline.Degree(), knots, style)
        else:
            space.add_open_spline(points, spline.Degree(), knots, style)

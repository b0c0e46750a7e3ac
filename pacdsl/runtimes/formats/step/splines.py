"""B-spline curves and surfaces as STEP entities (ISO 10303-42)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface
from OCP.Geom2d import Geom2d_BSplineCurve

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.formats.step.syntax import Block, listed, listed_numbers, logical, reals
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.splines import Tables, curve_tables, surface_tables

_BEFORE_POINT, _AFTER_POINT = "#%d=CARTESIAN_POINT('',(", "));\n"


def curve_block(
    spline: Geom_BSplineCurve | Geom2d_BSplineCurve,
    first: float,
    last: float,
    move: Callable[[Floats], Floats] = np.asarray,
) -> Block:
    """Only the part from `first` to `last` is written of a periodic spline, since STEP has none.

    The same goes for one whose ends meet, where a reader may take a vertex to the wrong end.
    """
    if spline.IsPeriodic():
        spline = spline.Copy()
        spline.Segment(first, min(last, first + spline.Period()))
    elif spline.StartPoint().Distance(spline.EndPoint()) < CLEARANCE:
        first, last = max(first, spline.FirstParameter()), min(last, spline.LastParameter())
        if first < last and (first, last) != (spline.FirstParameter(), spline.LastParameter()):
            spline = spline.Copy()
            spline.Segment(first, last)
    tables = curve_tables(spline)
    poles = move(tables.poles[:, :-1] if tables.rational else tables.poles)
    form = f"{tables.degrees[0]},{listed(['#%d'] * len(poles))},.UNSPECIFIED.,{logical(spline.IsClosed())},.F."
    if not tables.rational:
        return _block(poles, f"B_SPLINE_CURVE_WITH_KNOTS('',{form},{_spacing(tables)})")
    weights = listed_numbers(tables.poles[:, -1].tolist())
    return _block(
        poles,
        f"(BOUNDED_CURVE()B_SPLINE_CURVE({form})B_SPLINE_CURVE_WITH_KNOTS({_spacing(tables)})CURVE()"
        f"GEOMETRIC_REPRESENTATION_ITEM()RATIONAL_B_SPLINE_CURVE({weights})REPRESENTATION_ITEM(''))",
    )


def surface_block(spline: Geom_BSplineSurface) -> Block:
    closed = f"{logical(spline.IsUClosed())},{logical(spline.IsVClosed())}"
    if spline.IsUPeriodic() or spline.IsVPeriodic():
        spline = spline.Copy()
        spline.SetUNotPeriodic()
        spline.SetVNotPeriodic()
    tables = surface_tables(spline)
    poles, (rows, columns, _) = tables.poles[..., :3].reshape(-1, 3), tables.poles.shape
    form = f"{reals(tables.degrees)},{listed([listed(['#%d'] * columns)] * rows)},.UNSPECIFIED.,{closed},.F."
    if not tables.rational:
        return _block(poles, f"B_SPLINE_SURFACE_WITH_KNOTS('',{form},{_spacing(tables)})")
    weights = listed([listed_numbers(row) for row in tables.poles[..., 3].tolist()])
    return _block(
        poles,
        f"(BOUNDED_SURFACE()B_SPLINE_SURFACE({form})B_SPLINE_SURFACE_WITH_KNOTS({_spacing(tables)})"
        f"GEOMETRIC_REPRESENTATION_ITEM()RATIONAL_B_SPLINE_SURFACE({weights})REPRESENTATION_ITEM('')SURFACE())",
    )


def _spacing(tables: Tables) -> str:
    rows = [listed_numbers(knots[column].tolist()) for column in ("repeats", "value") for knots in tables.knots]
    return ",".join([*rows, ".UNSPECIFIED."])


def _block(poles: Floats, entity: str) -> Block:
    points = reals(poles.tolist())[1:-1].replace("],[", _AFTER_POINT + _BEFORE_POINT)
    return Block(f"{_BEFORE_POINT}{points}{_AFTER_POINT}#%d={entity};\n", len(poles))

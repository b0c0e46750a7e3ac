"""Curves as they are seen from above, laid in z=0."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from OCP.Geom import Geom_Conic, Geom_Curve, Geom_Line, Geom_TrimmedCurve
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Dir, gp_Pnt, gp_Vec

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.polygons import side_distances
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.occt.curves.corners import arc_about
from pacdsl.runtimes.occt.curves.segments import divided, end_of, points_at, sampled, samples_at, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of

# In radians. A circle that tilts by less looks round from above, to within rounding error.
_LEVEL = 1e-5
# Curves that look this near each other are taken as one. The kernel only approximates where curved faces meet.
_ALIKE = 1e-4


def _is_level_conic(curve: Geom_Curve) -> bool:
    return isinstance(curve, Geom_Conic) and bool(curve.Axis().Direction().IsParallel(gp_Dir(0, 0, 1), _LEVEL))


def levelled(segment: CurveSegment) -> CurveSegment:
    """Lines stay lines, and level circles and ellipses stay so. The segment must nowhere run straight up."""
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        return segment_of(("line", (*start_of(segment)[:2], 0.0), (*end_of(segment)[:2], 0.0)))
    if _is_level_conic(curve):
        conic = curve.Translated(gp_Vec(0.0, 0.0, -curve.Location().Z()))
        axes = conic.Position()
        axes.SetDirection(gp_Dir(0.0, 0.0, axes.Direction().Z()))
        conic.SetPosition(axes)
        return conic, first, last
    spline = GeomConvert.CurveToBSplineCurve_s(Geom_TrimmedCurve(curve, first, last))
    for index in range(1, spline.NbPoles() + 1):
        spline.SetPole(index, gp_Pnt(spline.Pole(index).X(), spline.Pole(index).Y(), 0.0))
    return spline, spline.FirstParameter(), spline.LastParameter()


def seen_from_above(segment: CurveSegment) -> Iterator[CurveSegment]:
    """Any segment, cut where it seems to turn back. A piece that looks straight or round is a line or an arc."""
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        yield from [levelled(segment)] if math.dist(start_of(segment)[:2], end_of(segment)[:2]) > _ALIKE else []
        return
    if _is_level_conic(curve):
        yield levelled(segment)
        return
    parameters, samples = sampled(segment)
    moving = norms(samples.tangents[:, :2]) > _LEVEL
    parameters, tangents = parameters[moving], samples.tangents[moving, :2]
    turning_back = np.flatnonzero((tangents[1:] * tangents[:-1]).sum(axis=1) < 0).tolist()
    cusps = [_cusp(curve, parameters[row], parameters[row + 1], tangents[row]) for row in turning_back]
    for low, high in pairwise([first, *cusps, last]):
        piece = (curve, low, high)
        points = points_at(curve, divided(sampled(piece)[0], 4)) * (1, 1, 0)
        if travelled(points)[-1] > _ALIKE:
            yield _line_or_arc(points) or _freeform(piece, points)


def _cusp(curve: Geom_Curve, low: float, high: float, heading: Floats) -> float:
    from scipy.optimize import brentq

    return float(brentq(lambda at: heading @ curve.DN(at, 1).Coord()[:2], low, high))


def _line_or_arc(points: Floats) -> CurveSegment | None:
    start, end = as_vec(points[0]), as_vec(points[-1])
    if side_distances(points, points[0], points[-1]).max() < _ALIKE:
        return segment_of(("line", start, end))
    arms = points[:, :2] - points[0, :2]
    terms = np.column_stack([2 * arms, np.ones(len(arms))])
    centre = points[0] + (*np.linalg.lstsq(terms, (arms * arms).sum(axis=1))[0][:2], 0.0)
    spokes = points - centre
    if np.ptp(norms(spokes)) > _ALIKE:
        return None
    angles = np.unwrap(np.arctan2(spokes[:, 1], spokes[:, 0]))
    turn = float(angles[-1] - angles[0])
    return arc_about(centre, spokes[0], math.copysign(math.tau, turn) if abs(turn) > math.tau - _LEVEL else turn)


def _freeform(segment: CurveSegment, points: Floats) -> CurveSegment:
    """A curve that ends straight up has no speed there once it is levelled, so it is fitted afresh."""
    if norms(samples_at(segment, np.array(segment[1:])).tangents[:, :2]).min() > 1e-3:
        return levelled(segment)
    apart = np.append(True, norms(np.diff(points, axis=0)) > _ALIKE / 10)
    return segment_of(("spline", *map(as_vec, points[apart][:-1]), as_vec(points[-1])))


def merged(loop: Sequence[CurveSegment]) -> list[CurveSegment]:
    """The closed loop, with segments made one wherever they carry on along the same line, circle or other curve."""
    made: list[CurveSegment] = []
    for segment in loop:
        if made and (both := _as_one(made[-1], segment)):
            made[-1] = both
        else:
            made.append(segment)
    if len(made) > 1 and (both := _as_one(made[-1], made[0])):
        return [both, *made[1:-1]]
    return made


def _as_one(before: CurveSegment, after: CurveSegment) -> CurveSegment | None:
    (curve, first, last), (following, start, end) = before, after
    if isinstance(curve, Geom_Line) and isinstance(following, Geom_Line):
        whole = segment_of(("line", start_of(before), end_of(after)))
        return whole if whole[0].Lin().Distance(curve.Value(last)) < TOUCHING else None
    longer = (curve, first, last + end - start)
    if curve.IsPeriodic() and abs(longer[2] - first - curve.Period()) < _LEVEL:
        longer = (curve, first, first + curve.Period())
    if type(curve) is not type(following) or (not curve.IsPeriodic() and longer[2] > curve.LastParameter() + 1e-12):
        return None
    steps = np.linspace(0.0, end - start, 4)
    return (
        longer if norms(points_at(curve, last + steps) - points_at(following, start + steps)).max() < TOUCHING else None
    )

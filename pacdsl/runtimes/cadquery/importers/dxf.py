"""The outlines in a DXF drawing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Ellipse
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TColStd import TColStd_Array1OfReal

from pacdsl.compiler.tolerances import DRAWING_GAP
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import NESTING, OPERATIONS
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.geometry.bspline import Basis
from pacdsl.runtimes.occt.curves.segments import Ruler, chains, end_of, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, knots_of, poles_of, segment_of
from pacdsl.runtimes.occt.surfaces.bspline import at_shares


def outlines_in(path: Path, layers: tuple[str, ...]) -> list[list[CurveSegment]]:
    """Closed loops in z=0, in mm. Text, dimensions, hidden layers and stray lines such as centre lines are left out."""
    import ezdxf.filemanagement
    import ezdxf.units

    try:
        drawing = ezdxf.filemanagement.readfile(path)
        hidden = {layer.dxf.name.lower() for layer in drawing.layers if layer.is_off() or layer.is_frozen()}
        scale = 1000 / ezdxf.units.METER_FACTOR[drawing.units] if drawing.units else 1.0  # type: ignore[operator]
        entities = list(_unpacked(drawing.modelspace(), hidden, [0], 0))
        entities = [entity for entity in entities if not layers or entity.dxf.layer in layers]
        strokes = [list(_segments(entity)) for entity in entities if entity.dxftype() != "HATCH"]
        # A hatch usually repeats outlines that are drawn anyway.
        if not any(strokes):
            strokes = [list(_boundaries(entity)) for entity in entities if entity.dxftype() == "HATCH"]
    except (Fault, MemoryError):
        raise
    # A damaged file makes ezdxf raise nearly anything.
    except Exception as failure:
        reason = str(failure).strip() or "it is cut short"
        raise Fault("bad-geometry-file", f"`{path.name}` isn't a whole DXF file: {reason}", "export it again") from None

    loops, loose = [], []
    for stroke in strokes:
        laid = [each for segment in stroke if (each := _laid(segment, scale, path))]
        found = chains(laid, DRAWING_GAP)
        loops += [chain for chain in found if _gap(chain) <= DRAWING_GAP]
        loose += [segment for chain in found if _gap(chain) > DRAWING_GAP for segment in chain]
    for chain in chains(_without_tails(list({_mark([segment]): segment for segment in loose}.values())), DRAWING_GAP):
        loops += [chain] if _gap(chain) <= DRAWING_GAP else []
    used = {_mark([segment]) for loop in loops for segment in loop}
    for chain in chains([segment for segment in loose if _mark([segment]) not in used], DRAWING_GAP):
        if _gap(chain) > DRAWING_GAP and (_gap(chain) < Ruler(chain).length / 2 or not loops):
            place = end_of(chain[-1])
            raise Fault(
                "not-closed",
                f"an outline in `{path.name}` isn't closed: "
                f"there is a gap of {show_length(_gap(chain))} at {show_point(place[:2])}",
                "close it in the drawing, or delete it or hide its layer",
                place=place,
            )
    return list({_mark(loop): loop for loop in loops if Ruler(loop).length > 4 * DRAWING_GAP}.values())


def _gap(chain: list[CurveSegment]) -> float:
    return math.dist(start_of(chain[0]), end_of(chain[-1]))


def _mark(segments: Iterable[CurveSegment]) -> frozenset[tuple[float, ...]]:
    """A key that is the same for a stroke that is drawn twice, either way round."""
    points = np.vstack([at_shares(segment, np.linspace(0.0, 1.0, 5)) for segment in segments])
    return frozenset(map(tuple, points.round(4).tolist()))


def _without_tails(segments: list[CurveSegment]) -> list[CurveSegment]:
    """Drops, again and again, each segment that has an end which no other meets."""
    from scipy.spatial import KDTree

    if not segments:
        return []
    ends = np.array([point for segment in segments for point in (start_of(segment), end_of(segment))])
    mates = [set(near) - {index} for index, near in enumerate(KDTree(ends).query_ball_point(ends, DRAWING_GAP))]
    dropped, free = set(), [index for index, near in enumerate(mates) if not near]
    while free:
        dropped.add(segment := free.pop() // 2)
        for end in (2 * segment, 2 * segment + 1):
            for mate in mates[end]:
                mates[mate].discard(end)
                free += [] if mates[mate] or mate // 2 in dropped else [mate]
    return [segment for index, segment in enumerate(segments) if index not in dropped]


def _unpacked(entities: Iterable[Any], hidden: set[str], seen: list[int], depth: int) -> Iterator[Any]:
    for entity in entities:
        seen[0] += 1
        if seen[0] > OPERATIONS or depth > NESTING:
            raise Fault("limit", f"the drawing has over {OPERATIONS:,} entities, or blocks nested over {NESTING} deep")
        if entity.dxftype() not in _READ or entity.dxf.invisible or entity.dxf.layer.lower() in hidden:
            continue
        if entity.dxftype() != "INSERT":
            yield entity
        elif entity.mcount > 1:
            yield from _unpacked(entity.multi_insert(), hidden, seen, depth)
        else:
            yield from _unpacked(entity.virtual_entities(), hidden, seen, depth + 1)


_READ = frozenset({"INSERT", "LINE", "CIRCLE", "ARC", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE", "HATCH"})


def _segments(entity: Any) -> Iterator[CurveSegment]:
    kind, dxf = entity.dxftype(), entity.dxf
    if kind in ("LWPOLYLINE", "POLYLINE"):
        for part in entity.virtual_entities():
            yield from _segments(part)
    elif kind == "LINE" and dxf.start.distance(dxf.end) > 1e-12:
        yield segment_of(("line", dxf.start.xyz, dxf.end.xyz))
    elif kind in ("CIRCLE", "ARC") and dxf.radius:
        system = entity.ocs()
        axes = gp_Ax2(gp_Pnt(*system.to_wcs(dxf.center)), gp_Dir(*system.uz), gp_Dir(*system.ux))
        angles = map(math.radians, (dxf.start_angle, dxf.end_angle) if kind == "ARC" else (0, 360))
        yield Geom_Circle(axes, abs(dxf.radius)), *_span(*angles)
    elif kind == "ELLIPSE":
        axes = gp_Ax2(gp_Pnt(*dxf.center), gp_Dir(*dxf.extrusion), gp_Dir(*dxf.major_axis))
        major = dxf.major_axis.magnitude
        yield Geom_Ellipse(axes, major, major * min(dxf.ratio, 1.0)), *_span(dxf.start_param, dxf.end_param)
    elif kind == "SPLINE":
        yield from _spline(entity.construction_tool())


def _span(start: float, end: float) -> tuple[float, float]:
    sweep = (end - start) % math.tau
    return start % math.tau, start % math.tau + (sweep if sweep > 1e-9 or start == end else math.tau)


def _spline(spline: Any) -> Iterator[CurveSegment]:
    """The spline, cut at each full knot, where drawing programs join pieces at corners."""
    poles = [point.xyz for point in spline.control_points]
    weights = TColStd_Array1OfReal(1, len(poles))
    for index, weight in enumerate(spline.weights() or [1.0] * len(poles), start=1):
        weights.SetValue(index, weight)
    knots, counts = knots_of(Basis(spline.degree, np.array(spline.knots()).round(12)))
    curve = Geom_BSplineCurve(poles_of(poles), weights, knots, counts, spline.degree)
    first, last = curve.FirstParameter(), curve.LastParameter()
    corners = [
        knot for knot, count in zip(knots, counts, strict=True) if count >= spline.degree and first < knot < last
    ]
    for start, end in zip([first, *corners], [*corners, last], strict=True):
        piece = curve.Copy()
        piece.Segment(start, end)
        yield piece, start, end


def _boundaries(hatch: Any) -> Iterator[CurveSegment]:
    import ezdxf.path

    for outline in ezdxf.path.from_hatch(hatch):
        for entity in ezdxf.path.to_splines_and_polylines([outline]):
            yield from _segments(entity)


def _laid(segment: CurveSegment, scale: float, path: Path) -> CurveSegment | None:
    """The segment in mm and in z=0, or None if it is too short to matter."""
    curve, first, last = segment
    points = at_shares(segment, np.linspace(0.0, 1.0, 4)) * scale
    if np.ptp(points[:, 2]) > 1e-6:
        raise Fault(
            "not-flat",
            f"`{path.name}` isn't flat: a curve leaves the XY plane at {show_point(points[0])}",
            "flatten the drawing",
        )
    if np.ptp(points, axis=0).max() < DRAWING_GAP / 10:
        return None
    motion = gp_Trsf()
    motion.SetScaleFactor(scale)
    motion.SetTranslationPart(gp_Vec(0.0, 0.0, -points[0, 2]))
    return (
        curve.Transformed(motion),
        curve.TransformedParameter(first, motion),
        curve.TransformedParameter(last, motion),
    )

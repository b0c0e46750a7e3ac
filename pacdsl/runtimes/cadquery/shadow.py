"""A solid's outline, seen along Z.

Its edges and silhouettes, seen from above, divide the plane into cells. One ray through each says whether it is in
shadow, and the outline runs between the cells that are and those that aren't.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from cadquery import Shape
from numpy.typing import NDArray
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.Geom import Geom_ToroidalSurface
from OCP.GeomAbs import GeomAbs_Cylinder, GeomAbs_Plane, GeomAbs_SurfaceOfExtrusion, GeomAbs_Torus
from OCP.gp import gp_Ax2, gp_Dir
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape, HLRBRep_TypeOfResultingEdge
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions.sketches import SHADOW
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH_FREEFORM
from pacdsl.runtimes.cadquery.importers.nesting import nested
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.polygons import chord_error, crossing_shares, depths
from pacdsl.runtimes.occt.curves.corners import left_of
from pacdsl.runtimes.occt.curves.crossings import cut_at_crossings
from pacdsl.runtimes.occt.curves.level import merged, seen_from_above
from pacdsl.runtimes.occt.curves.network import Edge, bounding_loops, edges_of, joined, walks
from pacdsl.runtimes.occt.curves.segments import end_of, loops_of, polyline, segments_in
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, OcctTopology

# A face whose normal rises by less may be upright between the places at which it is looked at.
_UPRIGHT = 0.02
# Curves this near are one. It is a little under the least gap, so that rounding never closes one of just that width.
_SAME = 0.9 * CLEARANCE
_PLACES_TRIED = 7
_MANY_RAYS = 50
# How far into a cell to look, as a share of the whole.
_REACH = 0.01


@operation(SHADOW)
def shadow(solid: Shape) -> Shape:
    topology = OcctTopology(solid.wrapped)
    ridges = [edge.shape for edge in topology.brep_edges if _may_be_outline(edge)]
    curves = [*segments_in(compound(ridges)), *_silhouettes(solid.wrapped)]
    drawn = edges_of([list(seen_from_above(curve)) for curve in curves], _SAME)
    edges = joined(edges_of(cut_at_crossings([edge.segments for edge in drawn]), _SAME, tees=True))
    cells = list(walks(edges))
    dark = _in_shadow(_points_inside(cells, edges), topology.brep_faces)
    shaded = {half for index in np.flatnonzero(dark).tolist() for half in cells[index]}
    outline = [
        edge if 2 * index in shaded else edge.flipped()
        for index, edge in enumerate(edges)
        if (2 * index in shaded) != (2 * index + 1 in shaded)
    ]
    rounds = bounding_loops(outline, lambda edge: ArithmeticError("its outlines graze each other"))
    loops = ([segment for edge in loop for segment in edge.segments] for loop in rounds)
    return nested([anticlockwise(merged(loop)) for loop in loops], "the shadow's outlines", may_touch=True)


def _in_shadow(points: Floats, faces: Sequence[OcctFace]) -> NDArray[np.bool_]:
    """Whether the upright line through each point meets any of the faces."""
    below = defaultdict(list)
    extents = np.array([face.box for face in faces])[..., :2]
    for index, row in meeting(extents, np.stack([points[:, :2]] * 2, axis=1), CLEARANCE):
        below[index].append(row)
    dark = np.zeros(len(points), bool)
    for index in sorted(below, key=lambda index: -len(below[index])):
        face, rows = faces[index], np.array(below[index])
        rows = rows[~dark[rows]]
        # The kernel tries each ray against every hole, so it is asked only about the points that samples can't place.
        if len(rows) > _MANY_RAYS and face.flat_normal and abs(face.flat_normal[2]) > 1 - 1e-9:
            loops = [polyline(loop) for loop in loops_of(face.shape)]
            found, doubt = depths(points[rows], loops), 2 * chord_error(loops) + CLEARANCE
            dark[rows[found > doubt]] = True
            rows = rows[abs(found) <= doubt]
        dark[rows] = [bool(face.crossings((x, y, 0.0), (0.0, 0.0, 1.0))) for x, y, _ in points[rows].tolist()]
    return dark


def _may_be_outline(edge: OcctEdge) -> bool:
    """Whether it may be an outside edge between a face that looks up and one that looks down or sideways."""
    if edge.analytic.kind == "line" and math.hypot(*edge.analytic.axis[:2]) < 1e-12:
        return False
    angles: list[float] = []
    rises: list[float] = []
    for joint in map(edge.joint, (0.01, 0.2, 0.4, 0.6, 0.8, 0.99)):
        angles.append(joint.angle)
        rises += [normal[2] for normal in joint.normals]
        sharp = max(map(abs, angles)) >= SMOOTH_FREEFORM
        if sharp and max(angles) > -SMOOTH_FREEFORM and min(rises) < _UPRIGHT and max(rises) > -_UPRIGHT:
            return True
    return not sharp and sum(abs(rise) < _UPRIGHT for rise in rises) > 2


def _silhouettes(solid: TopoDS_Shape) -> list[CurveSegment]:
    """The curves along which faces turn from looking up to looking down."""
    exact, others = [], []
    for face in distinct(solid, TopAbs_FACE):
        if (known := _known_silhouettes(BRepAdaptor_Surface(TopoDS.Face_s(face)))) is None:
            others.append(face)
        exact += known or []
    if not others:
        return exact
    algorithm = HLRBRep_Algo()
    # The algorithm adds to the shapes that it is given.
    algorithm.Add(BRepBuilderAPI_Copy(compound(others)).Shape())
    algorithm.Projector(HLRAlgo_Projector(gp_Ax2()))
    algorithm.Update()
    algorithm.ShowAll()
    found = HLRBRep_HLRToShape(algorithm).CompoundOfEdges(HLRBRep_TypeOfResultingEdge.HLRBRep_OutLine, True, True)
    return exact if found.IsNull() else exact + segments_in(found)


def _known_silhouettes(surface: BRepAdaptor_Surface) -> list[CurveSegment] | None:
    """Those that need no tracing, or None. They may run past the face, since a spare curve only divides a cell."""
    kind, up = surface.GetType(), gp_Dir(0, 0, 1)
    if kind == GeomAbs_Plane:
        return []
    if kind in (GeomAbs_Cylinder, GeomAbs_SurfaceOfExtrusion):
        along = surface.Cylinder().Axis().Direction() if kind == GeomAbs_Cylinder else surface.Direction()
        return [] if along.IsParallel(up, 1e-9) else None
    if kind == GeomAbs_Torus and surface.Torus().Axis().Direction().IsParallel(up, 1e-9):
        torus, span = Geom_ToroidalSurface(surface.Torus()), (surface.FirstUParameter(), surface.LastUParameter())
        halves = range(math.ceil(surface.FirstVParameter() / math.pi), int(surface.LastVParameter() // math.pi) + 1)
        radii = {half: torus.MajorRadius() + (-1) ** half * torus.MinorRadius() for half in halves}
        return [(torus.VIso(half * math.pi), *span) for half, radius in radii.items() if radius > CLEARANCE]
    return None


def _points_inside(cells: Sequence[list[int]], edges: Sequence[Edge]) -> Floats:
    """A point well inside each cell: halfway across it, from one of a few places on its border.

    That of the median width is taken, since samples of tangent curves cross, which makes a sliver seem wide.
    """
    courses = [np.vstack([polyline(edge.segments), end_of(edge.segments[-1])]) for edge in edges]
    sides = [np.stack([course[:-1], course[1:]], axis=1) for course in courses]
    tried = []
    for cell in cells:
        border = np.vstack([sides[half // 2][:, :: -1 if half % 2 else 1] for half in cell])
        reached = np.cumsum(norms(border[:, 1] - border[:, 0]))
        tried.append(border[np.searchsorted(reached, reached[-1] * (np.arange(_PLACES_TRIED) + 0.5) / _PLACES_TRIED)])
    bases, every = np.vstack(tried), np.vstack(sides)
    steps = bases[:, 1] - bases[:, 0]
    starts = bases[:, 0] + steps * np.resize(np.linspace(0.23, 0.81, _PLACES_TRIED), len(bases))[:, None]
    across = left_of(unit(steps)) * _REACH * norms(np.ptp(every[:, 0], axis=0))
    probes = np.stack([starts, starts + across], axis=1)
    probe, side = np.array(meeting(np.sort(probes, axis=1), np.sort(every, axis=1), CLEARANCE)).T
    along, on_side = crossing_shares(probes[probe, 0], probes[probe, 1], every[side, 0], every[side, 1])
    blocked = (along > 1e-7) & (abs(on_side - 0.5) <= 0.5)
    widths = np.ones(len(probes))
    np.minimum.at(widths, probe[blocked], along[blocked])
    best = widths.reshape(-1, _PLACES_TRIED).argsort(axis=1)[:, _PLACES_TRIED // 2] + _PLACES_TRIED * np.arange(
        len(cells)
    )
    return np.asarray(starts[best] + across[best] * widths[best, None] / 2)

"""Bounding boxes.

The kernel's own follow a mesh if there is one, and ignore how a curved face is trimmed, so tight ones are found here.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from OCP import GeomAbs
from OCP.Bnd import Bnd_Box
from OCP.BndLib import BndLib_Add3dCurve
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.ElSLib import ElSLib
from OCP.Geom import (
    Geom_OffsetSurface,
    Geom_RectangularTrimmedSurface,
    Geom_SurfaceOfLinearExtrusion,
    Geom_SurfaceOfRevolution,
    Geom_ToroidalSurface,
)
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TopAbs import TopAbs_FACE, TopAbs_OUT
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import AXES, across, unit
from pacdsl.runtimes.occt.explore import real_edges, uses
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots
from pacdsl.runtimes.occt.motions import onto_z
from pacdsl.runtimes.occt.surface_points import on_grid

_RULED = (GeomAbs.GeomAbs_Plane, GeomAbs.GeomAbs_Cylinder, GeomAbs.GeomAbs_Cone, GeomAbs.GeomAbs_SurfaceOfExtrusion)
_KNOTS_AT_ONCE = 8
# The kernel's box round such a surface holds only samples of it, and can fall short by 0.5% of a radius.
_SAMPLED = (Geom_SurfaceOfRevolution, Geom_OffsetSurface)
_BETWEEN_SAMPLES = 0.005

Place = tuple[float, float]
# Whether a coordinate, on an axis and toward a side (-1 or 1), is beyond the bounds so far.
Beyond = Callable[[float, int, int], bool]


def tight_bounds(shape: TopoDS_Shape) -> tuple[Vec, Vec]:
    """The shape's tight bounds. An empty shape lies at the origin."""
    box = Bnd_Box()
    splines = []
    for curve in map(BRepAdaptor_Curve, real_edges(shape)):
        if curve.GetType() == GeomAbs.GeomAbs_BSplineCurve:
            splines.append(curve)
        else:
            BndLib_Add3dCurve.AddOptimal_s(curve, 0.0, box)
    box.SetGap(0.0)
    for curve in splines:
        BndLib_Add3dCurve.Add_s(curve, 0.0, loose := Bnd_Box())
        if box.IsOut(loose.CornerMin()) or box.IsOut(loose.CornerMax()):
            knots = curve_knots(curve)
            for start, end in pairwise([*knots[:-1:_KNOTS_AT_ONCE], knots[-1]]):
                BndLib_Add3dCurve.AddOptimal_s(curve, start, end, 0.0, box)
            box.SetGap(0.0)
    for face in map(TopoDS.Face_s, uses(shape, TopAbs_FACE)):
        if not is_ruled(BRepAdaptor_Surface(face, False)):
            _add_bulges(face, box)
    return ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)) if box.IsVoid() else _corners(box)


def loose_bounds(shape: TopoDS_Shape) -> tuple[Vec, Vec]:
    return _corners(_loose_box(shape))


def _loose_box(shape: TopoDS_Shape) -> Bnd_Box:
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    for face in uses(shape, TopAbs_FACE):
        surface = BRep_Tool.Surface_s(TopoDS.Face(face), TopLoc_Location())
        while isinstance(surface, Geom_RectangularTrimmedSurface):
            surface = surface.BasisSurface()
        if isinstance(surface, Geom_ToroidalSurface):
            box.Update(*_torus_box(BRepAdaptor_Surface(TopoDS.Face(face))))
        elif isinstance(surface, Geom_SurfaceOfLinearExtrusion):
            # The kernel only samples this too, but its edges reach as far as it does.
            for edge in real_edges(face):
                BRepBndLib.Add_s(edge, box, False)
        elif isinstance(surface, _SAMPLED):
            BRepBndLib.Add_s(face, own := Bnd_Box(), False)
            own.Enlarge(_BETWEEN_SAMPLES * math.sqrt(own.SquareExtent()))
            box.Add(own)
    return box


def _torus_box(surface: BRepAdaptor_Surface) -> list[float]:
    """The low corner and then the high one. For many ranges of v, the kernel's own box misses part of the face."""
    torus, lows, highs = surface.Torus(), [], []
    frame, tube = torus.Position(), torus.MinorRadius()
    us, vs = (
        (surface.FirstUParameter(), surface.LastUParameter()),
        (surface.FirstVParameter(), surface.LastVParameter()),
    )
    radii = [torus.MajorRadius() + part for part in _wave_range(tube, 0.0, *vs)]
    axes = (frame.Location(), frame.XDirection(), frame.YDirection(), frame.Direction())
    for centre, x, y, z in zip(*(axis.Coord() for axis in axes), strict=True):
        across = [radius * part for radius, part in product(radii, _wave_range(x, y, *us))]
        low, high = _wave_range(0.0, tube * z, *vs)
        lows.append(centre + min(across) + low)
        highs.append(centre + max(across) + high)
    return lows + highs


def _wave_range(cosine: float, sine: float, first: float, last: float) -> tuple[float, float]:
    """The least and the greatest of cosine × cos t + sine × sin t between two angles."""
    crest = math.atan2(sine, cosine)
    turns = (first + (peak - first) % math.tau for peak in (crest, crest + math.pi))
    values = [cosine * math.cos(at) + sine * math.sin(at) for at in (first, last, *turns) if at <= last]
    return min(values), max(values)


def reach_along(shape: TopoDS_Shape, direction: Vec) -> tuple[float, float]:
    """Exactly how far the shape goes against and along a unit direction."""
    low, high = tight_bounds(shape.Moved(onto_z(direction)))
    return low[2], high[2]


def is_ruled(surface: BRepAdaptor_Surface) -> bool:
    """Whether every point of the surface lies on a straight line that runs on to the face's border."""
    if surface.GetType() == GeomAbs.GeomAbs_BSplineSurface:
        return 2 in (surface.NbUPoles(), surface.NbVPoles())
    return surface.GetType() in _RULED


def _corners(box: Bnd_Box) -> tuple[Vec, Vec]:
    return box.CornerMin().Coord(), box.CornerMax().Coord()


def _add_bulges(face: TopoDS_Face, box: Bnd_Box) -> None:
    def beyond(value: float, axis: int, side: int) -> bool:
        return box.IsVoid() or side * (value - _corners(box)[side > 0][axis]) > 1e-9

    loose = loose_bounds(face)
    ways = [(axis, side) for axis, side in product(range(3), (-1, 1)) if beyond(loose[side > 0][axis], axis, side)]
    if not ways:
        return
    surface = BRepAdaptor_Surface(face)
    is_round = surface.GetType() in (GeomAbs.GeomAbs_Sphere, GeomAbs.GeomAbs_Torus)
    classifier = None
    for place in _round_summits(surface, ways) if is_round else _summits(surface, ways, beyond):
        point = surface.Value(*place)
        if box.IsOut(point):
            classifier = classifier or BRepTopAdaptor_FClass2d(face, 1e-7)
            if classifier.Perform(gp_Pnt2d(*place)) != TopAbs_OUT:
                box.Add(point)


def _round_summits(surface: BRepAdaptor_Surface, ways: list[tuple[int, int]]) -> Iterator[Place]:
    is_torus = surface.GetType() == GeomAbs.GeomAbs_Torus
    form = surface.Torus() if is_torus else surface.Sphere()
    centre, pole = form.Location().Coord(), form.Position().Direction().Coord()
    for axis, side in ways:
        if is_torus:
            # Along the axis the summit is a whole circle, which crosses the border unless all of it is inside.
            spoke = across(AXES[axis], pole)
            spoke = unit(spoke) if max(map(abs, spoke)) > 1e-9 else form.Position().XDirection().Coord()
            top = add(add(centre, spoke, side * form.MajorRadius()), AXES[axis], side * form.MinorRadius())
        else:
            top = add(centre, AXES[axis], side * form.Radius())
        yield ElSLib.Parameters_s(form, gp_Pnt(*top))


def _summits(surface: BRepAdaptor_Surface, ways: list[tuple[int, int]], beyond: Beyond) -> Iterator[Place]:
    us, vs = (spread(knots, 3, 8) for knots in surface_knots(surface))
    grid = on_grid(surface, np.array(us), np.array(vs))[0].reshape(len(us), len(vs), 3)
    padded = grid[[0, *range(len(us)), -1]][:, [0, *range(len(vs)), -1]]
    around = np.array([padded[i : i + len(us), j : j + len(vs)] for i, j in product(range(3), repeat=2)])
    extremes = {-1: around.min(axis=0), 1: around.max(axis=0)}
    for axis, side in ways:
        heights = grid[..., axis] * side
        rows, columns = np.nonzero(heights >= extremes[side][..., axis] * side - 1e-9)
        # A summit between samples rises less above the highest than that does above its neighbours.
        hopes = 2 * heights[rows, columns] - extremes[-side][rows, columns, axis] * side
        for index in np.argsort(-hopes).tolist():
            if not beyond(side * hopes[index], axis, side):
                break
            yield _climb(surface, us[rows[index]], vs[columns[index]], axis, side)


def _climb(surface: BRepAdaptor_Surface, u: float, v: float, axis: int, side: int) -> Place:
    """Finds a local extreme by Newton's method, damped so that it copes with ridges."""
    point, derivatives = gp_Pnt(), [gp_Vec() for _ in range(5)]
    damping = 1e-3
    for _ in range(30):
        surface.D2(u, v, point, *derivatives)
        du, dv, duu, dvv, duv = (side * derivative.Coord(axis + 1) for derivative in derivatives)
        floor = 1e-9 * max(abs(duu), abs(dvv)) + 1e-30
        a, b = (abs(second) * (1 + damping) + floor for second in (duu, dvv))
        coupling = duv if duv * duv < a * b else 0.0
        determinant = a * b - coupling * coupling
        step_u, step_v = (b * du + coupling * dv) / determinant, (a * dv + coupling * du) / determinant
        next_u = min(max(u + step_u, surface.FirstUParameter()), surface.LastUParameter())
        next_v = min(max(v + step_v, surface.FirstVParameter()), surface.LastVParameter())
        gain = side * (surface.Value(next_u, next_v).Coord(axis + 1) - point.Coord(axis + 1))
        if abs(gain) < 1e-11:
            break
        u, v, damping = (next_u, next_v, damping / 10) if gain > 0 else (u, v, damping * 10 + 0.5)
    return u, v


def loose_boxes(shapes: Sequence[TopoDS_Shape]) -> Floats:
    """A row for each shape: the low corner, then the high one."""
    return np.array([_loose_box(shape).Get() for shape in shapes], float).reshape(-1, 6)


def boxes_meet(boxes: Floats, others: Floats) -> np.ndarray:
    """Whether the boxes meet, row by row. Either argument may be a single box."""
    meet = (boxes[..., :3] <= others[..., 3:] + CLEARANCE) & (others[..., :3] <= boxes[..., 3:] + CLEARANCE)
    return np.asarray(meet.all(axis=-1))


def meeting_pairs(boxes: Floats, start: int = 0) -> tuple[Ints, Ints]:
    """Each pair of rows whose boxes meet, the lower first. The other is at least `start`."""
    corners: Any = boxes.reshape(-1, 2, 3)
    pairs = np.array(meeting(corners, corners[start:], CLEARANCE), np.int64).reshape(-1, 2) + np.array([0, start])
    first, second = pairs[pairs[:, 0] < pairs[:, 1]].T
    return first, second

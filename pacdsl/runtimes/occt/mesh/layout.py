"""Choosing how to mesh a face, and where its edges need points. The answers serve all moved copies of the face.

Flat faces, and plain bands of cylinders, cones and swept curves, are nearly all the faces of a large model, and need no
inner points. A face that is turned all the way round is a stack of rings. The others are filled from a lattice.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_EDGE, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.memo import remembered
from pacdsl.runtimes.occt.mesh.curved import curved_face
from pacdsl.runtimes.occt.mesh.outline import CIRCLE, LINE, POLE, Division, Parameters, division_of

_PLANE, _CYLINDER, _CONE = GeomAbs.GeomAbs_Plane.value, GeomAbs.GeomAbs_Cylinder.value, GeomAbs.GeomAbs_Cone.value
_WALL, _TURNED = GeomAbs.GeomAbs_SurfaceOfExtrusion.value, GeomAbs.GeomAbs_SurfaceOfRevolution.value
REVERSED = TopAbs_REVERSED.value
_USE_BYTES = 400
_MOST_CELLS_PASSED = 2


class Settings(NamedTuple):
    chord: float
    angle: float
    by_kernel: bool = False
    delabella: bool = False
    shortcuts: bool = True


class Use(NamedTuple):
    """An edge as a face that faces forward runs along it."""

    edge: TopoDS_Edge
    backward: bool


class Layout(NamedTuple):
    """`divisions` go with the face's border. `guides` index it: a band's or a wall's rims, or the seam of rings."""

    way: Literal["flat", "band", "wall", "rings", "lattice"]
    divisions: list[Division]
    guides: Sequence[int] = ()


@remembered(lambda border: _USE_BYTES * len(border))
def border_of(face: TopoDS_Shape) -> list[Use]:
    # The orientations past REVERSED are of edges that bound nothing.
    edges = map(TopoDS.Edge, uses(face, TopAbs_EDGE))
    return [Use(edge, way == REVERSED) for edge in edges if (way := int(edge.Orientation())) <= REVERSED]


@remembered()
def layout_of(shape: TopoDS_Shape, settings: Settings) -> Layout:
    face, border = TopoDS.Face(shape), border_of(shape)
    divisions = [division_of(use.edge, settings.chord, settings.angle) for use in border]
    kind = BRepAdaptor_Surface(face, False).GetType().value if settings.shortcuts else None
    if kind == _PLANE:
        return Layout("flat", divisions)
    if len(border) != 4:
        return Layout("lattice", divisions)
    curved = [at for at, division in enumerate(divisions) if division.kind != LINE]
    # A cone's apex is an arc too.
    others = [at for at, division in enumerate(divisions) if division.kind not in (CIRCLE, POLE)]
    if len(curved) == 2:
        if kind in (_CYLINDER, _CONE) and set(curved).isdisjoint(others):
            return Layout("band", divisions, curved)
        courses = [BRepAdaptor_Curve2d(border[at].edge, face) for at in curved]
        # The kernel would fill an extruded wall with a grid, though it runs straight between its rims.
        if kind == _WALL and all(course.GetType().value == LINE for course in courses):
            return Layout("wall", divisions, curved)
        onward = (_runs_onward(course, divisions[at].parameters) for course, at in zip(courses, curved, strict=True))
        if kind == _CYLINDER and curved[1] - curved[0] == 2 and all(onward):
            return Layout("wall", divisions, curved)
    if kind == _TURNED and len(others) == 2 and border[others[0]].edge.IsSame(border[others[1]].edge):
        # The profile and the rings share the chord.
        for at in others:
            divisions[at] = division_of(border[at].edge, 0.2 * settings.chord, settings.angle)
        return Layout("rings", divisions, others)
    return Layout("lattice", divisions)


def _runs_onward(course: BRepAdaptor_Curve2d, parameters: Parameters) -> bool:
    """Whether a rim never turns back on its way round a cylinder."""
    steps = [there - here for here, there in pairwise([course.Value(at).X() for at in parameters])]
    return bool(min(steps) * max(steps) > 0)


@remembered()
def coarse_uses(shape: TopoDS_Shape, settings: Settings) -> list[int]:
    """The places in the border of the edges that have too few points for the lattice. Only straight ones can."""
    face, divisions = TopoDS.Face(shape), layout_of(shape, settings).divisions
    courses = {
        at: places_along(use.edge, face, divisions[at].parameters)
        for at, use in enumerate(border_of(shape))
        if LINE in (divisions[at].kind, BRepAdaptor_Curve2d(use.edge, face).GetType().value)
    }
    if not courses:
        return []
    owners = np.repeat(list(courses), list(map(len, courses.values())))
    passed = _cells_passed(shape, settings, np.concatenate(list(courses.values())))
    return sorted(set(owners[1:][(passed > _MOST_CELLS_PASSED) & (owners[1:] == owners[:-1])].tolist()))


@remembered()
def in_step(shape: TopoDS_Shape, settings: Settings, at: int, parameters: Parameters) -> Parameters:
    """More parameters where a step passes several cells, as along a pole or a straight edge of a twisted face."""
    places = places_along(border_of(shape)[at].edge, TopoDS.Face(shape), parameters)
    cells = _cells_passed(shape, settings, places).tolist()
    steps = zip(
        pairwise(parameters), (round(passed) if passed > _MOST_CELLS_PASSED else 1 for passed in cells), strict=True
    )
    return (*(a + (b - a) * step / count for (a, b), count in steps for step in range(count)), parameters[-1])


def _cells_passed(face: TopoDS_Shape, settings: Settings, places: Floats) -> Floats:
    in_cells = curved_face(face, settings.chord, settings.angle).in_cells(places)
    return np.asarray(np.abs(in_cells[1:] - in_cells[:-1]).max(axis=1))


def places_along(edge: TopoDS_Edge, face: TopoDS_Face, parameters: Parameters) -> Floats:
    course = BRepAdaptor_Curve2d(edge, face)
    return np.array([course.Value(at).Coord() for at in parameters])

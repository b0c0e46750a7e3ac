"""Choosing how to mesh a face, and where its edges need points. The answers serve all moved copies of the face.

Flat faces, and plain bands of cylinders, cones and swept curves, are nearly all the faces of a large model, and need no
inner points. A face that is turned all the way round is a stack of rings. The others are filled from a lattice.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import numpy as np
from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve2d

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.borders import CIRCLE, LINE, POLE, Face
from pacdsl.runtimes.occt.memo import remembered_by_value
from pacdsl.runtimes.occt.mesh.curved import CurvedFace
from pacdsl.runtimes.occt.mesh.outline import Parameters, Settings, division_of

_PLANE, _CYLINDER, _CONE = GeomAbs.GeomAbs_Plane.value, GeomAbs.GeomAbs_Cylinder.value, GeomAbs.GeomAbs_Cone.value
_WALL, _TURNED = GeomAbs.GeomAbs_SurfaceOfExtrusion.value, GeomAbs.GeomAbs_SurfaceOfRevolution.value
_MOST_CELLS_PASSED = 2


class Layout(NamedTuple):
    """`divisions` go with the face's edges. `guides` index them: a band's or a wall's rims, or the seam of rings."""

    way: Literal["flat", "band", "wall", "rings", "lattice"]
    divisions: list[Parameters]
    guides: Sequence[int] = ()


@remembered_by_value()
def layout_of(face: Face, settings: Settings) -> Layout:
    edges, kind = face.edges, face.kind if settings.shortcuts else None
    divisions = [division_of(edge, settings.chord, settings.angle) for edge in edges]
    if kind == _PLANE:
        return Layout("flat", divisions)
    if len(edges) != 4:
        return Layout("lattice", divisions)
    curved = [at for at, edge in enumerate(edges) if edge.kind != LINE]
    # A cone's apex is an arc too.
    others = [at for at, edge in enumerate(edges) if edge.kind not in (CIRCLE, POLE)]
    if len(curved) == 2:
        if kind in (_CYLINDER, _CONE) and set(curved).isdisjoint(others):
            return Layout("band", divisions, curved)
        # The kernel would fill an extruded wall with a grid, though it runs straight between its rims.
        if kind == _WALL and all(face.course(at).GetType().value == LINE for at in curved):
            return Layout("wall", divisions, curved)
        onward = (_runs_onward(places_along(face, at, divisions[at])) for at in curved)
        if kind == _CYLINDER and curved[1] - curved[0] == 2 and all(onward):
            return Layout("wall", divisions, curved)
    if kind == _TURNED and len(others) == 2 and edges[others[0]].key == edges[others[1]].key:
        # The profile and the rings share the chord.
        for at in others:
            divisions[at] = division_of(edges[at], 0.2 * settings.chord, settings.angle)
        return Layout("rings", divisions, others)
    return Layout("lattice", divisions)


def _runs_onward(places: Floats) -> bool:
    """Whether a rim never turns back on its way round a cylinder."""
    steps = [there - here for here, there in pairwise(places[:, 0].tolist())]
    return bool(min(steps) * max(steps) > 0)


@remembered_by_value()
def coarse_edges(face: Face, curved: CurvedFace, settings: Settings) -> list[int]:
    """Which of the face's edges have too few points for its lattice. Only straight ones can."""
    courses = {
        at: places_along(face, at, division)
        for at, division in enumerate(layout_of(face, settings).divisions)
        if face.edges[at].kind == LINE or face.course(at).GetType().value == LINE
    }
    if not courses:
        return []
    passed = _cells_passed(curved, np.concatenate(list(courses.values())))
    spans = zip(courses, pairwise(accumulate(map(len, courses.values()), initial=0)), strict=True)
    return [at for at, (start, end) in spans if max(passed[start : end - 1]) > _MOST_CELLS_PASSED]


@remembered_by_value(lambda parameters: 32 * len(parameters))
def in_step(face: Face, curved: CurvedFace, at: int, parameters: Parameters) -> Parameters:
    """More parameters where a step passes several cells, as along a pole or a straight edge of a twisted face."""
    cells = _cells_passed(curved, places_along(face, at, parameters))
    parameters = parameters or _ends(face.course(at))
    steps = zip(
        pairwise(parameters), (round(passed) if passed > _MOST_CELLS_PASSED else 1 for passed in cells), strict=True
    )
    return (*(a + (b - a) * step / count for (a, b), count in steps for step in range(count)), parameters[-1])


def _cells_passed(curved: CurvedFace, places: Floats) -> list[float]:
    in_cells = curved.in_cells(places).T
    passed: list[float] = np.maximum(*np.abs(in_cells[:, 1:] - in_cells[:, :-1])).tolist()
    return passed


@remembered_by_value(lambda places: places.nbytes)
def places_along(face: Face, at: int, parameters: Parameters) -> Floats:
    """The (u, v) of the points on one of a face's edges."""
    value = (course := face.course(at)).Value
    return np.array([value(parameter).Coord() for parameter in parameters or _ends(course)])


def _ends(course: BRepAdaptor_Curve2d) -> Parameters:
    return course.FirstParameter(), course.LastParameter()

"""The lattice of a curved face."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_BSplineSurface
from OCP.gp import gp_Ax3
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.occt.knots import surface_knots
from pacdsl.runtimes.occt.memo import remembered, remembered_by_value
from pacdsl.runtimes.occt.mesh.lattice import Lattice, Loops
from pacdsl.runtimes.occt.surface_points import Turned, evaluator, on_grid, turned_evaluator, turned_form

_DIGITS = 10

# A turned surface's radius, tube and slope, how far round it a face goes, and the face's first and last v.
_Form = tuple[float, ...]


class CurvedFace:
    """Its methods raise ArithmeticError where this way of meshing doesn't suit the face.

    Faces on cylinders, cones, spheres and tori that differ only in place are worked out once, however they were made.
    """

    def __init__(self, face: TopoDS_Face, chord: float, angle: float) -> None:
        surface = BRepAdaptor_Surface(face)
        self._evaluate = evaluator(surface)
        us, vs = surface_knots(surface)
        self.size = 4000 + (
            64 * surface.NbUPoles() * surface.NbVPoles() if surface.GetType() == GeomAbs_BSplineSurface else 0
        )
        self._turned = turned_form(surface)
        if self._turned:
            form = tuple(round(size, _DIGITS) for size in (*self._turned[1:], us[-1] - us[0], vs[0], vs[-1]))
            self._start, self._lattice = np.array([us[0], 0.0]), _turned_lattice(form, chord, angle)
        else:
            self._start, self._lattice = (
                np.zeros(2),
                Lattice(self._evaluate, (us, vs), chord, angle, partial(on_grid, surface)),
            )

    def in_cells(self, places: Floats) -> Floats:
        return self._lattice.in_cells(places - self._start)

    def fill(self, places: Floats, twins: Ints, loops: Loops) -> tuple[Floats, Ints]:
        """The inner points, and triangles that number them after those of the border. The face is left of each loop.

        `twins` gives for each point of the border the first that is at the same place, as on a seam or at a pole.
        """
        if self._turned:
            border = (np.round(places - self._start, _DIGITS) + 0.0).tobytes(), twins.tobytes()
            inner, triangles = _turned_fill(self._lattice, *border, tuple(map(tuple, loops)))
        else:
            inner, triangles = self._lattice.fill(places, twins, loops)
        return self._evaluate(inner + self._start)[0], triangles


@remembered(lambda face: face.size)
def curved_face(face: TopoDS_Shape, chord: float, angle: float) -> CurvedFace:
    return CurvedFace(TopoDS.Face(face), chord, angle)


@lru_cache(maxsize=256)
def _turned_lattice(form: _Form, chord: float, angle: float) -> Lattice:
    radius, tube, slope, turn, *heights = form
    return Lattice(turned_evaluator(Turned(gp_Ax3(), radius, tube, slope)), ([0.0, turn], heights), chord, angle)


@remembered_by_value(lambda filled: 2 * filled[1].nbytes)
def _turned_fill(lattice: Lattice, places: bytes, twins: bytes, loops: Loops) -> tuple[Floats, Ints]:
    return lattice.fill(np.frombuffer(places).reshape(-1, 2), np.frombuffer(twins, np.int64), loops)

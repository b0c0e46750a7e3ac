"""Reads back the faces that a STEP file may not convey, and finds a form in which they come back as they are.

STEP has no edge at a pole and doesn't say where a surface closes, so a reader must work both out. That goes wrong
on offset surfaces, and on closed surfaces that are cut across a seam or near a pole. Other faces aren't read back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from cadquery import Shape
from OCP import GeomAbs
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.kernel.body import Mass
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.occt.explore import compound, distinct, uses
from pacdsl.runtimes.occt.healing import divided
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.occt.validity import is_valid

EXACT = 1e-7
# Reading is slow on a large part, so there only the doubtful faces are read.
_MOST_FACES_READ_WHOLE = 150
_SAME_SHARE = 1e-4
_ALWAYS_CONVEYED = (GeomAbs.GeomAbs_Plane.value, GeomAbs.GeomAbs_Cylinder.value)
_SPLINES = (GeomAbs.GeomAbs_BSplineSurface, GeomAbs.GeomAbs_BezierSurface)


class Form(NamedTuple):
    """A shape to write, and the distance within which the file says that points are one."""

    shape: TopoDS_Shape
    uncertainty: float = EXACT


def faithful(shape: TopoDS_Shape, name: str, encode: Callable[[Form], bytes]) -> Form:
    """The first form of the shape that reads back valid and of the same size."""
    if not (doubtful := _doubtful_faces(shape)):
        return Form(shape)
    whole = len(distinct(shape, TopAbs_FACE)) <= _MOST_FACES_READ_WHOLE
    dimension = 3 if whole and distinct(shape, TopAbs_SOLID) else 2
    measured = mass_of(shape, dimension) if whole else None
    for form in _forms(shape):
        with suppress(Fault), kernel_trying("read this back"):
            sample = form.shape if whole else compound(_doubtful_faces(form.shape) or distinct(form.shape, TopAbs_FACE))
            back = _read(encode(form._replace(shape=sample)))
            if _agree(measured or mass_of(sample, 2), mass_of(back, dimension)):
                closed = len(distinct(back, TopAbs_SOLID)) == len(distinct(sample, TopAbs_SOLID))
                # A shape that came in flawed can't go out better.
                if closed and (is_valid(back) or not is_valid(shape)):
                    return form
    place = mass_of(doubtful[0], 2).centroid
    raise Fault(
        "step-unfaithful",
        f"`{name}` doesn't read back from STEP as the same valid shape; "
        f"the face around {show_point(place)} may be the cause",
        "write .3dm or a mesh instead, or move a cut away from a pole of that face",
        place=place,
    )


def _forms(shape: TopoDS_Shape) -> Iterator[Form]:
    """A reader takes a surface for closed only if its two sides meet within the file's uncertainty."""
    own = min(max(EXACT, 2.5 * ShapeAnalysis_ShapeTolerance().Tolerance(shape, 1)), CLEARANCE)
    yield Form(shape, own)
    yield Form(shape, CLEARANCE if own < CLEARANCE else EXACT)
    area = mass_of(shape, 2)
    for remake in (divided, Shape.toNURBS):
        try:
            with kernel_trying("remake this"):
                remade = remake(Shape.cast(shape)).wrapped
        except Fault:
            continue
        if _agree(area, mass_of(remade, 2)):
            yield Form(remade, own)


def _read(data: bytes) -> TopoDS_Shape:
    reader = STEPControl_Reader()
    reader.ReadStream("part", BytesIO(data))
    reader.SetSystemLengthUnit(1.0)
    return reader.OneShape() if reader.TransferRoots() else compound([])


def _agree(one: Mass, other: Mass) -> bool:
    pairs = (one.volume, other.volume), (one.area, other.area)
    return all(abs(a - b) <= _SAME_SHARE * abs(a) for a, b in pairs)


def _doubtful_faces(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """Of faces that are moved copies, one stands for all."""
    faces = {face.TShape(): face for face in distinct(shape, TopAbs_FACE)}
    return [face for face in faces.values() if _is_doubtful(TopoDS.Face(face))]


def _is_doubtful(face: TopoDS_Face) -> bool:
    surface = BRepAdaptor_Surface(face, False)
    if (kind := surface.GetType()).value in _ALWAYS_CONVEYED:
        return False
    if kind == GeomAbs.GeomAbs_OffsetSurface:
        return True
    edges = [TopoDS.Edge(edge) for edge in uses(face, TopAbs_EDGE)]
    pole = any(map(BRep_Tool.Degenerated_s, edges))
    seam = any(BRep_Tool.IsClosed_s(edge, face) for edge in edges)
    if kind in _SPLINES and (pole or (seam and not (surface.IsUClosed() or surface.IsVClosed()))):
        return True
    ambiguous = pole or (seam and kind != GeomAbs.GeomAbs_Cone) or kind == GeomAbs.GeomAbs_Sphere
    # A face that is a rectangle in its surface's (u, v), as most are, leaves a reader no choice.
    return ambiguous and (
        len(edges) > 4 or any(BRepAdaptor_Curve2d(edge, face).GetType() != GeomAbs.GeomAbs_Line for edge in edges)
    )

"""Reads back the faces that a STEP file may not convey, and finds a form in which they come back as they are.

STEP has no edge at a pole and doesn't say where a surface closes, so a reader must work both out. That goes wrong
on offset surfaces, and on closed surfaces that are cut across a seam or near a pole. Other faces aren't read back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

import numpy as np
from cadquery import Shape
from OCP import GeomAbs
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepTools import BRepTools
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_FACE, TopAbs_Orientation, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.kernel.body import Mass
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.occt.borders import POLE, Face, face_of
from pacdsl.runtimes.occt.explore import compound, distinct, filled, uses
from pacdsl.runtimes.occt.healing import divided
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.occt.memo import earliest, recalled_for_each, remembered, remembered_by_value
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.validity import is_valid

EXACT = 1e-7
# Reading is slow on a large part, so there only the doubtful faces are read, and of many holes only a few.
_MOST_FACES_READ_WHOLE = 60
_MOST_WIRES = 8
_SAME_SHARE = 1e-4
_ALWAYS_CONVEYED = (GeomAbs.GeomAbs_Plane.value, GeomAbs.GeomAbs_Cylinder.value)
_SPLINES = (GeomAbs.GeomAbs_BSplineSurface, GeomAbs.GeomAbs_BezierSurface)


class Form(NamedTuple):
    """A shape to write, and the distance within which the file says that points are one."""

    shape: TopoDS_Shape
    uncertainty: float = EXACT


class _Reading(NamedTuple):
    sent: Mass
    back: Mass
    closed: bool
    valid: bool


def faithful(shape: TopoDS_Shape, name: str, encode: Callable[[Form], bytes]) -> Form:
    """The first form of the shape that reads back valid and of the same size."""
    if not (doubtful := _doubtful_faces(shape)):
        return Form(shape)
    faces = distinct(shape, TopAbs_FACE)
    whole = len(faces) <= _MOST_FACES_READ_WHOLE and all(face.NbChildren() <= _MOST_WIRES for face in faces)
    for form in _forms(shape):
        with suppress(Fault), kernel_trying("read this back"):
            parts = [form.shape] if whole else _doubtful_faces(form.shape) or distinct(form.shape, TopAbs_FACE)
            readings = []
            for way in dict.fromkeys(part.Orientation() for part in parts):
                facing = [part for part in parts if part.Orientation() == way]
                readings += recalled_for_each(_reading, facing, way, form.uncertainty, encode)
            same = all(reading.closed for reading in readings) and _agree([reading[:2] for reading in readings])
            # A shape that came in flawed can't go out better.
            if same and (all(reading.valid for reading in readings) or not is_valid(shape)):
                return form
    place = mass_of(doubtful[0], 2).centroid
    raise Fault(
        "step-unfaithful",
        f"`{name}` doesn't read back from STEP as the same valid shape; "
        f"the face around {show_point(place)} may be the cause",
        "write .3dm or a mesh instead, or move a cut away from a pole of that face",
        place=place,
    )


@remembered()
def _reading(
    shape: TopoDS_Shape, orientation: TopAbs_Orientation, uncertainty: float, encode: Callable[[Form], bytes]
) -> _Reading:
    sample = (_with_outermost_holes(shape) if shape.ShapeType() == TopAbs_FACE else shape).Oriented(orientation)
    back, solids = _read(encode(Form(sample, uncertainty))), len(distinct(sample, TopAbs_SOLID))
    dimension = 3 if solids else 2
    closed = len(distinct(back, TopAbs_SOLID)) == solids
    return _Reading(mass_of(sample, dimension), mass_of(back, dimension), closed, closed and is_valid(back))


def _with_outermost_holes(face: TopoDS_Shape) -> TopoDS_Shape:
    """The face with its outer wire, its largest hole, and the holes that come nearest to its seams and poles.

    The others lie between these in (u, v), where a reader has nothing to work out.
    """
    if face.NbChildren() <= _MOST_WIRES:
        return face
    wires = list(uses(face, TopAbs_WIRE))
    # Each row has the least and the greatest u, and then v.
    boxes = np.array([BRepTools.UVBounds_s(TopoDS.Face(face), TopoDS.Wire(wire)) for wire in wires])
    outer, *holes = np.argsort(-np.diff(boxes)[:, ::2].prod(axis=1), kind="stable").tolist()
    outermost = np.take(holes, (boxes[holes] * (-1, 1, -1, 1)).argmax(axis=0)).tolist()
    return filled(face, (wires[at] for at in sorted({outer, holes[0], *outermost})))


def _forms(shape: TopoDS_Shape) -> Iterator[Form]:
    """A reader takes a surface for closed only if its two sides meet within the file's uncertainty."""
    own = min(max(EXACT, 2.5 * ShapeAnalysis_ShapeTolerance().Tolerance(shape, 1)), CLEARANCE)
    yield Form(shape, own)
    yield Form(shape, CLEARANCE if own < CLEARANCE else EXACT)
    dimension = 3 if distinct(shape, TopAbs_SOLID) else 2
    measured = mass_of(shape, dimension)
    for remake in (divided, Shape.toNURBS):
        try:
            with kernel_trying("remake this"):
                remade = remake(Shape.cast(shape)).wrapped
        except Fault:
            continue
        if _agree([(measured, mass_of(remade, dimension))]):
            yield Form(remade, own)


def _read(data: bytes) -> TopoDS_Shape:
    reader = STEPControl_Reader()
    reader.ReadStream("part", BytesIO(data))
    reader.SetSystemLengthUnit(1.0)
    return reader.OneShape() if reader.TransferRoots() else compound([])


def _agree(pairs: Sequence[tuple[Mass, Mass]]) -> bool:
    before, after = np.array([[(mass.volume, mass.area) for mass in pair] for pair in pairs]).swapaxes(0, 1)
    return bool((np.abs(after - before).sum(axis=0) <= _SAME_SHARE * np.abs(before).sum(axis=0)).all())


def _doubtful_faces(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """Of faces that are moved copies, one stands for all."""
    faces = {
        face.original: used for used in uses(shape, TopAbs_FACE) if (face := face_of(used)).kind not in _ALWAYS_CONVEYED
    }
    return [earliest(used) for face, used in faces.items() if _is_doubtful(face)]


@remembered_by_value()
def _is_doubtful(face: Face) -> bool:
    surface = BRepAdaptor_Surface(face.shape, False)
    if (kind := surface.GetType()) == GeomAbs.GeomAbs_OffsetSurface:
        return True
    pole = any(edge.kind == POLE for edge in face.edges)
    seam = any(BRep_Tool.IsClosed_s(edge.shape, face.shape) for edge in face.edges)
    if kind in _SPLINES and (pole or (seam and not (surface.IsUClosed() or surface.IsVClosed()))):
        return True
    ambiguous = pole or (seam and kind != GeomAbs.GeomAbs_Cone) or kind == GeomAbs.GeomAbs_Sphere
    # A face that is a rectangle in its surface's (u, v), as most are, leaves a reader no choice.
    return ambiguous and (len(face.edges) > 4 or not fills_its_range(face.shape))

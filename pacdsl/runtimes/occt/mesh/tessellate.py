"""Meshing an OpenCASCADE shape, which is left as it was."""

from __future__ import annotations

from dataclasses import replace
from decimal import ROUND_DOWN, Context

import numpy as np
from cadquery import Shape
from OCP.TopAbs import TopAbs_COMPOUND, TopAbs_COMPSOLID, TopAbs_FACE, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.mesh import ANGLE, Mesh, chord_for, joined
from pacdsl.runtimes.occt.bounds import tight_bounds
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, matrix_of
from pacdsl.runtimes.occt.mesh.faces import Faceter
from pacdsl.runtimes.occt.mesh.layout import Settings


def mesh_shape(shape: Shape, chord: float | None = None) -> Mesh:
    """A mesh within `chord` of the shape. A solid that is placed many times is meshed once.

    A solid's mesh is watertight if any way of meshing it is: those who depend on that ask the mesh.
    """
    chord = chord or chord_for(*tight_bounds(shape.wrapped))
    # It is rounded down, so that faces keep their triangles through an edit that hardly changes the model's size.
    chord = float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(f"{chord:.12g}"))
    leaves = _leaves(shape.wrapped)
    if len(leaves) == 1:
        return _rescued(leaves[0], chord)
    numbers = indexed(shape.wrapped, TopAbs_FACE)
    originals, meshes = TopTools_IndexedMapOfShape(), []
    original_meshes: list[Mesh] = []
    solids = [leaf for leaf in leaves if leaf.ShapeType() == TopAbs_SOLID]
    for piece in [*solids, compound([leaf for leaf in leaves if leaf.ShapeType() != TopAbs_SOLID])]:
        original = piece.Located(TopLoc_Location())
        if (index := originals.Add(original)) > len(original_meshes):
            original_meshes.append(_rescued(original, chord))
        mesh = original_meshes[index - 1].moved(matrix_of(piece.Location()))
        faces = np.array([numbers.FindIndex(face) - 1 for face in distinct(piece, TopAbs_FACE)], np.int64)
        meshes.append(replace(mesh, faces=faces[mesh.faces]))
    return joined(meshes)


def _leaves(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    if shape.ShapeType() not in (TopAbs_COMPOUND, TopAbs_COMPSOLID):
        return [shape]
    leaves, children = [], TopoDS_Iterator(shape)
    while children.More():
        leaves += _leaves(children.Value())
        children.Next()
    return leaves


def _rescued(shape: TopoDS_Shape, chord: float) -> Mesh:
    """The first mesh with no flaw, or else the one with fewest."""
    attempts = (
        Settings(chord, ANGLE),
        Settings(chord, ANGLE, by_kernel=True),
        Settings(chord, ANGLE, by_kernel=True, delabella=True),
        Settings(chord * 0.7, ANGLE * 0.7, by_kernel=True, shortcuts=False),
        Settings(chord * 0.2, ANGLE * 0.5, by_kernel=True),
    )
    flawed = []
    for settings in attempts:
        faceter = Faceter(shape, settings)
        try:
            mesh = faceter.mesh()
        except ArithmeticError:
            if settings.by_kernel:
                raise
            continue
        lost = [face for face in map(Shape.cast, faceter.unmeshed) if face.Area() > chord**2]
        joined_up = mesh.welded() if faceter.pointed else mesh
        gaps = len(joined_up.bad_sides()) if shape.ShapeType() == TopAbs_SOLID else 0
        if not lost and not gaps:
            return mesh
        flawed.append((lost, gaps, mesh))
    lost, _, mesh = min(flawed, key=lambda attempt: (len(attempt[0]), attempt[1]))
    if lost:
        place = lost[0].Center().toTuple()
        raise Fault(
            "mesh-failed",
            f"the face around {show_point(place)} can't be divided into triangles",
            "look for a sliver or a fold there, and change a size slightly; a .step file needs no triangles",
            place=place,
        )
    return mesh

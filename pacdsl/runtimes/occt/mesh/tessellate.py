"""Meshing an OpenCASCADE shape, which is left as it was."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from cadquery import Shape
from OCP.TopAbs import TopAbs_COMPOUND, TopAbs_COMPSOLID, TopAbs_FACE, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.mesh import ANGLE, Mesh, chord_for, joined
from pacdsl.runtimes.kernel.parallel import forked_map, in_batches
from pacdsl.runtimes.occt.bounds import tight_bounds
from pacdsl.runtimes.occt.explore import compound, distinct, indexed, matrix_of
from pacdsl.runtimes.occt.mesh.faces import Faceter, prepared
from pacdsl.runtimes.occt.mesh.outline import Settings

# Pieces are meshed in batches: enough batches to share out, each large enough to fill the arrays.
_LEAST_BATCHES, _MOST_IN_A_BATCH = 8, 16
_NOWHERE = TopLoc_Location()


def mesh_shape(shape: Shape, chord: float | None = None) -> Mesh:
    """A mesh within `chord` of the shape. A solid that is placed many times is meshed once.

    A solid's mesh is watertight if any way of meshing it is: those who depend on that ask the mesh.
    """
    return mesh_shapes([shape], chord or chord_for(*tight_bounds(shape.wrapped)))[0]


def mesh_shapes(shapes: Sequence[Shape], chord: float) -> list[Mesh]:
    """As `mesh_shape` for each, but sooner."""
    # It is rounded down, so that faces keep their triangles through an edit that hardly changes the model's size.
    chord = float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(f"{chord:.12g}"))
    pieces = [_pieces(shape.wrapped) for shape in shapes]
    originals = {_identity(piece.original): piece for own in pieces for piece in own}
    batches = in_batches(list(originals.values()), min(_MOST_IN_A_BATCH, 1 + len(originals) // _LEAST_BATCHES))
    made = chain.from_iterable(forked_map(partial(_meshes, chord=chord), batches))
    meshes = dict(zip(originals, made, strict=True))
    return [_assembled(shape.wrapped, own, meshes) for shape, own in zip(shapes, pieces, strict=True)]


class _Piece(NamedTuple):
    """The `original` is meshed for all its copies. This one is that moved to `place`."""

    original: TopoDS_Shape
    place: TopLoc_Location


def _pieces(shape: TopoDS_Shape) -> list[_Piece]:
    """Each solid, and all else together."""
    leaves = _leaves(shape)
    pieces = [_Piece(leaf.Located(_NOWHERE), leaf.Location()) for leaf in leaves if leaf.ShapeType() == TopAbs_SOLID]
    others = [leaf for leaf in leaves if leaf.ShapeType() != TopAbs_SOLID]
    return [*pieces, _Piece(compound(others), _NOWHERE)] if others or not pieces else pieces


def _assembled(shape: TopoDS_Shape, pieces: Sequence[_Piece], meshes: Mapping[tuple[int, int], Mesh]) -> Mesh:
    parts = [meshes[_identity(original)] for original, _ in pieces]
    parts = [
        part if at.IsIdentity() else part.moved(matrix_of(at)) for part, (_, at) in zip(parts, pieces, strict=True)
    ]
    if len(parts) == 1:
        return parts[0]
    numbers = indexed(shape, TopAbs_FACE)
    for at, (original, place) in enumerate(pieces):
        faces = [numbers.FindIndex(face) - 1 for face in distinct(original.Moved(place), TopAbs_FACE)]
        parts[at] = replace(parts[at], faces=np.array(faces, np.int64)[parts[at].faces])
    return joined(parts)


def _identity(shape: TopoDS_Shape) -> tuple[int, int]:
    return hash(shape), shape.Orientation().value


def _meshes(pieces: Sequence[_Piece], chord: float) -> list[Mesh]:
    firsts = prepared([piece.original for piece in pieces], Settings(chord, ANGLE))
    return [_rescued(piece, chord, first) for piece, first in zip(pieces, firsts, strict=True)]


def _leaves(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    if shape.ShapeType() not in (TopAbs_COMPOUND, TopAbs_COMPSOLID):
        return [shape]
    leaves, children = [], TopoDS_Iterator(shape)
    while children.More():
        leaves += _leaves(children.Value())
        children.Next()
    return leaves


def _rescued(piece: _Piece, chord: float, first: Faceter) -> Mesh:
    """The first mesh with no flaw, or else the one with fewest."""
    rescues = (
        Settings(chord, ANGLE, by_kernel=True),
        Settings(chord, ANGLE, by_kernel=True, delabella=True),
        Settings(chord * 0.7, ANGLE * 0.7, by_kernel=True, shortcuts=False),
        Settings(chord * 0.2, ANGLE * 0.5, by_kernel=True),
    )
    shape, flawed = piece.original, []
    for faceter in chain([first], (Faceter(shape, settings) for settings in rescues)):
        try:
            mesh = faceter.mesh()
        except ArithmeticError:
            if faceter is not first:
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
        place = Shape.cast(lost[0].wrapped.Moved(piece.place)).Center().toTuple()
        raise Fault(
            "mesh-failed",
            f"the face around {show_point(place)} can't be divided into triangles",
            "look for a sliver or a fold there, and change a size slightly; a .step file needs no triangles",
            place=place,
        )
    return mesh

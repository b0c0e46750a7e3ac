"""Objects of .3dm files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from cadquery import Matrix, Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import REF
from pacdsl.runtimes.cadquery.boolean.ops import boolean
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.explore import compound
from pacdsl.runtimes.rhino.document import rows_of
from pacdsl.runtimes.rhino.objects import kind_of, rhino_file
from pacdsl.runtimes.rhino.read import as_brep, from_rhino
from pacdsl.runtimes.rhino.tolerance import as_meant
from pacdsl.runtimes.rhino.write import to_rhino


@operation(REF)
def ref(path: str, digest: str, guid: str, kind: Kind) -> Shape:
    """One object of a .3dm file.

    A block instance gives its members of this kind, with solids united so that no volume counts twice.
    """
    source = rhino_file(Path(path))
    parts = [(part, placement) for part, placement in source.parts(guid) if kind_of(part) == kind]
    shapes = [_placed(as_meant(part, source.tolerance), placement, source.scale) for part, placement in parts]
    if len(shapes) == 1:
        return shapes[0]
    if kind == "solid":
        return boolean(*shapes, op="union", kind=kind).shape
    return Shape.cast(compound([shape.wrapped for shape in shapes]))


@operation(REF, rescue="healed", done="healed its faces")
def ref_healed(path: str, digest: str, guid: str, kind: Kind) -> Shape:
    return ref(path, digest, guid, kind).fix()


def _placed(geometry: Any, placement: Any, scale: float) -> Shape:
    geometry = as_brep(geometry)
    if placement.SimilarityType.name == "NotSimilarity":
        # rhino3dm spoils arcs when it stretches them. Going back through Rhino's form finds the planes again.
        (geometry,) = to_rhino(Shape.cast(from_rhino(geometry)).transformGeometry(Matrix(rows_of(placement))).wrapped)
    elif not placement.IsIdentity:
        geometry = geometry.Duplicate()
        geometry.Transform(placement)
    return Shape.cast(from_rhino(geometry, scale))

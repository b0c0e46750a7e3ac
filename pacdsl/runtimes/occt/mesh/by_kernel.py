"""OpenCASCADE's mesher, for faces that a lattice doesn't suit. Their neighbours use its points along their edges."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from struct import unpack_from

import numpy as np
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.IMeshTools import IMeshTools_MeshAlgoType, IMeshTools_Parameters
from OCP.Poly import Poly_Triangulation
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Face

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.occt.borders import Face
from pacdsl.runtimes.occt.explore import compound, matrix_of
from pacdsl.runtimes.occt.mesh.outline import Polyline, Settings, between_ends, division_of, moved, polyline_of
from pacdsl.runtimes.occt.mesh.patches import Patch
from pacdsl.runtimes.occt.mesh.refine import projection, refined

_PARALLEL_FROM_FACES = 8


def kernel_patches(faces: Sequence[Face], settings: Settings, lines: dict[int, Polyline]) -> list[Patch | None]:
    """A patch for each face that gets a triangle. Its polylines are added to `lines`, by the keys of their edges."""
    together = compound([face.shape for face in faces])
    parameters = IMeshTools_Parameters()
    # The mesher checks a few points of each triangle, and others may stray a little further.
    parameters.Deflection = parameters.DeflectionInterior = settings.chord * 0.8
    parameters.Angle = settings.angle
    parameters.InParallel = len(faces) >= _PARALLEL_FROM_FACES
    if settings.delabella:
        parameters.MeshAlgo = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Delabella
    # Triangles left on a shape would be reused here, and would loosen its bounds for whoever measures it next.
    BRepTools.Clean_s(together)
    try:
        BRepMesh_IncrementalMesh(together, parameters)
        return [_taken(face, settings, lines) for face in faces]
    finally:
        BRepTools.Clean_s(together)


def _taken(face: Face, settings: Settings, lines: dict[int, Polyline]) -> Patch | None:
    location = TopLoc_Location()
    triangulation = BRep_Tool.Triangulation_s(face.shape, location)
    if triangulation is None or not triangulation.NbTriangles():
        return None
    nodes, triangles = _arrays(triangulation)
    nodes = moved(nodes, matrix_of(location))
    on_border: dict[int, int] = {}
    count = 0
    for use, edge in enumerate(face.edges):
        polygon = BRep_Tool.PolygonOnTriangulation_s(face.use(use), triangulation, location)
        along = [polygon.Node(at + 1) - 1 for at in range(polygon.NbNodes())] if polygon else []
        if edge.key not in lines:
            lines[edge.key] = (
                between_ends(edge, nodes[along])
                if along[1:]
                else polyline_of(edge, division_of(edge, settings.chord, settings.angle))
            )
        run = range(count, count := count + len(lines[edge.key]))
        # Where the mesher has failed to agree with itself, this leaves a gap, which the caller looks for.
        if len(run) == len(along):
            on_border.update(zip(along, run, strict=True))
    if project := projection(BRepAdaptor_Surface(face.shape, False)):
        nodes, triangles = refined(nodes, triangles, project, settings.chord)
    numbers = np.arange(count, count + len(nodes))
    numbers[list(on_border)] = list(on_border.values())
    return Patch(numbers[triangles], nodes)


def _arrays(triangulation: Poly_Triangulation) -> tuple[Floats, Ints]:
    """A triangulation's nodes and triangles. The binary BRep format is the one way to get them out in bulk."""
    carrier, stream = TopoDS_Face(), BytesIO()
    BRep_Builder().MakeFace(carrier, triangulation)
    BinTools.Write_s(carrier, stream, True, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3)
    data, heading = stream.getvalue(), b"Triangulations 1\n"
    start = data.index(heading) + len(heading)
    nodes, triangles, has_uv, _ = unpack_from("<ii?d", data, start)
    start += 17
    return (
        np.frombuffer(data, "<f8", nodes * 3, start).reshape(-1, 3),
        np.frombuffer(data, "<i4", triangles * 3, start + nodes * (40 if has_uv else 24)).reshape(-1, 3) - np.int64(1),
    )

"""The visible and hidden lines of solids in a parallel view.

OpenCASCADE's exact algorithm takes milliseconds on quadrics and conics. On a single spline it can take many seconds,
and its time grows as the square of the edges, so such models are traced by rays instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import dist
from typing import TYPE_CHECKING, Any

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GeomAbs import (
    GeomAbs_C0,
    GeomAbs_Circle,
    GeomAbs_CN,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Ellipse,
    GeomAbs_G1,
    GeomAbs_Hyperbola,
    GeomAbs_Line,
    GeomAbs_Parabola,
    GeomAbs_Plane,
    GeomAbs_Sphere,
    GeomAbs_Torus,
)
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.tolerances import SMOOTH
from pacdsl.compiler.vectors import add, apply, dot, subtract
from pacdsl.runtimes.analysis.dimensions.asked import asked_dimension
from pacdsl.runtimes.analysis.measures import MEASURES, present
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.boxes import around
from pacdsl.runtimes.geometry.mesh import joined
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.kernel.body import BrepBody, at_home, chords_together, default_chord
from pacdsl.runtimes.kernel.topology import Topology
from pacdsl.runtimes.occt.explore import real_edges
from pacdsl.runtimes.occt.topology import OcctTopology

if TYPE_CHECKING:
    from pacdsl.runtimes.geometry.development import Flat

_MOST_EXACT_EDGES = 1000
_EXACT_SURFACES = (GeomAbs_Plane, GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)
_EXACT_CURVES = (GeomAbs_Line, GeomAbs_Circle, GeomAbs_Ellipse, GeomAbs_Hyperbola, GeomAbs_Parabola)
# In the order of `mesh_views.SEAM` and `TANGENT`.
_CONTINUITIES = (GeomAbs_CN, GeomAbs_G1)


def hidden_lines(bodies: Sequence[BrepBody], axes: tuple[Vec, Vec, Vec], hidden: bool) -> Any:
    """A `linework.Linework`. The `axes` are rightward, upward and toward the eye."""
    from pacdsl.runtimes.geometry.linework import tidied

    bodies = present(bodies, "view")
    size = dist(*around([body.bounds for body in bodies]))
    if len(bodies) == 1 and _suits_exact(bodies[0]):
        return tidied(exact_lines(bodies[0], axes, hidden), size, 0.0)
    chords = (chord or default_chord(body) for body, chord in zip(bodies, chords_together(bodies), strict=True))
    return tidied(ray_lines(bodies, axes, hidden), size, max(chords))


MEASURES.update(hidden_lines=hidden_lines, dimension=asked_dimension)


def _suits_exact(body: BrepBody) -> bool:
    if body.counts.edges > _MOST_EXACT_EDGES:
        return False
    topology = _topology(body)
    return all(face.surface.GetType() in _EXACT_SURFACES for face in topology.brep_faces) and all(
        BRepAdaptor_Curve(edge.shape).GetType() in _EXACT_CURVES for edge in topology.brep_edges
    )


def _topology(body: BrepBody) -> OcctTopology:
    return body.topology if isinstance(body.topology, OcctTopology) else OcctTopology(body.shape.wrapped)


def _joints(topology: Topology) -> list[tuple[int, tuple[Vec, ...]]]:
    """For each B-rep edge, whether it is a seam, tangent or sharp; and unless sharp, the normals along it."""
    from pacdsl.runtimes.geometry.mesh_views import SEAM, SHARP, TANGENT

    found: list[tuple[int, tuple[Vec, ...]]] = []
    for edge in topology.brep_edges:
        surfaces = [topology.brep_faces[index].analytic for index in edge.brep_faces]
        joints = [] if len(surfaces) != 2 or _plainly_sharp(*surfaces) else [edge.joint(0.5)]
        if joints and abs(joints[0].angle) < topology.smooth(edge):
            joints += [edge.joint(0.1), edge.joint(0.9)]
        if joints and all(abs(joint.angle) < topology.smooth(edge) for joint in joints):
            one_face = edge.brep_faces[0] == edge.brep_faces[1] or surfaces[0].continues(surfaces[1])
            seam = one_face or (surfaces[0].kind == surfaces[1].kind == "freeform" and edge.fair)
            found.append((SEAM if seam else TANGENT, tuple(joint.normals[0] for joint in joints)))
        else:
            found.append((SHARP, ()))
    return found


def _plainly_sharp(one: Analytic, other: Analytic) -> bool:
    """Most edges are known to be sharp without evaluating their faces."""
    if one.kind == other.kind == "plane":
        return sine(one.axis, other.axis) > SMOOTH
    return {one.kind, other.kind} == {"plane", "cylinder"} and abs(dot(one.axis, other.axis)) > SMOOTH


def exact_lines(body: BrepBody, axes: tuple[Vec, Vec, Vec], hidden: bool) -> dict[str, list[Flat]]:
    # The algorithm adds to the shape that it is given, and sorts the edges by the continuity that they record.
    copier, builder, topology = BRepBuilderAPI_Copy(body.shape.wrapped, False), BRep_Builder(), _topology(body)
    shape = copier.Shape()
    for edge, (joint, normals) in zip(topology.brep_edges, topology.derived(_joints), strict=True):
        if normals:
            on_outline = all(abs(dot(normal, axes[2])) < SMOOTH for normal in normals)
            faces = (TopoDS.Face_s(copier.ModifiedShape(face.shape)) for _, face in edge.uses)
            continuity = GeomAbs_C0 if on_outline else _CONTINUITIES[joint]
            builder.Continuity(TopoDS.Edge_s(copier.ModifiedShape(edge.shape)), *faces, continuity)
    algorithm = HLRBRep_Algo()
    algorithm.Add(shape)
    algorithm.Projector(HLRAlgo_Projector(gp_Ax2(gp_Pnt(), gp_Dir(*axes[2]), gp_Dir(*axes[0]))))
    algorithm.Update()
    algorithm.Hide()
    found = HLRBRep_HLRToShape(algorithm)
    compounds = {
        "outline": [found.VCompound(), found.OutLineVCompound()],
        "tangent": [found.Rg1LineVCompound()],
        "hidden": [found.HCompound(), found.OutLineHCompound()] if hidden else [],
    }
    deflection = dist(*body.bounds) * 5e-5
    return {
        kind: [points for held in shapes for points in _curves(held, deflection)] for kind, shapes in compounds.items()
    }


def _curves(compound: TopoDS_Shape, deflection: float) -> Iterator[Flat]:
    for edge in () if compound.IsNull() else real_edges(compound):
        curve = BRepAdaptor_Curve(edge)
        if curve.GetType() == GeomAbs_Line:
            points = [curve.Value(curve.FirstParameter()), curve.Value(curve.LastParameter())]
        else:
            steps = GCPnts_TangentialDeflection(curve, 0.25, deflection, 7)
            points = [steps.Value(index + 1) for index in range(steps.NbPoints())]
        yield np.array([complex(point.X(), point.Y()) for point in points])


def ray_lines(bodies: Sequence[BrepBody], axes: tuple[Vec, Vec, Vec], hidden: bool) -> dict[str, list[Flat]]:
    from pacdsl.runtimes.geometry.mesh_views import traced_lines

    joints: dict[tuple[int, int], int] = {}
    meshes, cylinders, before = [], {}, 0
    for body, chord in zip(bodies, chords_together(bodies), strict=True):
        topology = at_home(body).topology
        for edge, (joint, _) in zip(topology.brep_edges, topology.derived(_joints), strict=True):
            pair = (before + min(edge.brep_faces), before + max(edge.brep_faces))
            joints[pair] = max(joint, joints.get(pair, 0))
        for index, face in enumerate(topology.brep_faces):
            if face.analytic.kind == "cylinder":
                cylinders[before + index] = _moved(face.analytic, body.original[1]) if body.original else face.analytic
        mesh = body.mesh(chord)
        meshes.append(replace(mesh, faces=mesh.faces + before))
        before += body.counts.faces
    return traced_lines(joined(meshes), joints, cylinders, np.array(axes), max(map(default_chord, bodies)), hidden)


def _moved(surface: Analytic, matrix: Matrix) -> Analytic:
    origin = apply(matrix, surface.origin)
    return surface._replace(origin=origin, axis=subtract(apply(matrix, add(surface.origin, surface.axis)), origin))

"""Whether points are in a solid."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import dist

import numpy as np
from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.kernel.body import BrepBody, rough_chord
from pacdsl.runtimes.kernel.topology import BrepFace
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.distance import contains
from pacdsl.runtimes.occt.explore import distinct, has_apex, real_edges

_QUADRICS = (GeomAbs.GeomAbs_Plane, GeomAbs.GeomAbs_Cylinder, GeomAbs.GeomAbs_Sphere)


def _is_plain(face: TopoDS_Shape) -> bool:
    kind = BRepAdaptor_Surface(TopoDS.Face_s(face), False).GetType()
    # The kernel puts the points on a cone's axis, for some way from its apex, outside it.
    return kind in _QUADRICS or (kind == GeomAbs.GeomAbs_Cone and not has_apex(face))


def _foot(face: BrepFace, point: Vec) -> tuple[Vec, Vec]:
    """As `face.foot`, but behind a cone it is the apex, where the kernel's normal may point either way."""
    (foot, normal), cone = face.foot(point), face.analytic
    if cone.kind != "cone" or dot(subtract(foot, cone.origin), cone.axis) > TOUCHING:
        return foot, normal
    return cone.origin, unit(subtract(cone.origin, point) if cone.concave else subtract(point, cone.origin))


class Classifier:
    """The kernel's own test is quick on a few quadrics, but takes up to 0.1 s a point on splines and errs on some.
    There, rays at a mesh settle the points that are well clear, and show which faces are near the rest."""

    def __init__(self, solid: TopoDS_Shape, body: BrepBody) -> None:
        self._solid = solid
        self._body = body
        self._box = np.array(loose_bounds(solid))
        faces = distinct(solid, TopAbs_FACE)
        self._quadric = all(map(_is_plain, faces)) and not any(
            BRepAdaptor_Curve(edge).GetType() == GeomAbs.GeomAbs_BSplineCurve for edge in real_edges(solid)
        )
        self._faces = len(faces)

    def contains(self, points: Sequence[Vec]) -> list[bool]:
        table = np.reshape(points, (-1, 3)).astype(float)
        found = np.zeros(len(table), bool)
        open_ = np.flatnonzero(((self._box[0] - TOUCHING <= table) & (table <= self._box[1] + TOUCHING)).all(axis=1))
        quick = self._quadric and len(open_) <= (1000 if self._faces < 100 else 100)
        if len(open_) and not quick and self._scene:
            hits = self._scene.look_around(table[open_])
            found[open_] = hits.leaving[:, 0]
            agreed = (hits.leaving == hits.leaving[:, :1]).all(axis=1)
            settled = agreed & (hits.distances.min(axis=1) > 2 * self._chord)
            for row in np.flatnonzero(~settled).tolist():
                faces = self._scene.faces_seen(hits, row, 4 * self._chord)
                if (inside := self._by_feet(tuple(table[open_[row]].tolist()), faces)) is not None:
                    found[open_[row]], settled[row] = inside, True
            open_ = open_[~settled]
        if len(open_):
            found[open_] = contains(self._solid, table[open_].tolist())
        return list(found.tolist())

    def _by_feet(self, point: Vec, faces: set[int]) -> bool | None:
        """Which side of the nearest face the point is on, if its foot lies within that face."""
        brep_faces = [self._body.topology.brep_faces[face] for face in faces]
        feet = [(*_foot(brep_face, point), brep_face) for brep_face in brep_faces]
        if not feet:
            return None
        foot, normal, brep_face = min(feet, key=lambda found: dist(found[0], point))
        away, depth = dist(foot, point), dot(subtract(foot, point), normal)
        if (
            away > 4 * self._chord
            or away - abs(depth) > TOUCHING + 1e-3 * away
            or not brep_face.touches(foot, TOUCHING)
        ):
            return None
        return depth >= -TOUCHING

    @cached_property
    def _chord(self) -> float:
        return rough_chord(self._body)

    @cached_property
    def _scene(self) -> Scene | None:
        """The mesh for rays, or None. Guards also ask about broken solids, which may have no mesh."""
        try:
            mesh = self._body.mesh(self._chord)
        except Fault:
            return None
        return Scene(mesh) if len(mesh.triangles) else None

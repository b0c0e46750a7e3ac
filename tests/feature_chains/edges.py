"""The edges of a CadQuery shape, and how its faces meet along them."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepGProp import BRepGProp_Face
from OCP.gp import gp_Pnt, gp_Vec
from OCP.ShapeAnalysis import ShapeAnalysis_Surface
from OCP.TopAbs import TopAbs_REVERSED

# Faces that turn by less, in radians, join smoothly.
_SMOOTH = 0.01
SPACING = 0.4


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1.0)


class _Surface:
    def __init__(self, face):
        self._finder, self._face = (
            ShapeAnalysis_Surface(BRep_Tool.Surface_s(face.wrapped)),
            BRepGProp_Face(face.wrapped),
        )

    def foot(self, point):
        """The nearest point, and the outward normal there."""
        foot, normal = gp_Pnt(), gp_Vec()
        self._face.Normal(*self._finder.ValueOfUV(gp_Pnt(*point), 1e-6).Coord(), foot, normal)
        return np.array(foot.Coord()), unit(np.array(normal.Coord()))


class _Edge:
    """An edge between two faces. It runs with the first on its left."""

    def __init__(self, edge, surfaces):
        self.edge, self.surfaces, self._curve = edge, surfaces, BRepAdaptor_Curve(edge.wrapped)
        self._span = self._curve.FirstParameter(), self._curve.LastParameter()
        shares = np.linspace(*self._span, 3 + int(edge.Length() / SPACING))
        self.points = np.array([self._curve.Value(at).Coord() for at in shares])

    def at(self, share):
        """A point and the tangent there."""
        point, tangent = gp_Pnt(), gp_Vec()
        self._curve.D1(self._span[0] + share * (self._span[1] - self._span[0]), point, tangent)
        sense = -1 if self.edge.wrapped.Orientation() == TopAbs_REVERSED else 1
        return np.array(point.Coord()), sense * unit(np.array(tangent.Coord()))

    def turn(self, share):
        """The angle between the faces' normals, which is positive on an outside edge."""
        point, tangent = self.at(share)
        one, other = (surface.foot(point)[1] for surface in self.surfaces)
        return math.atan2(np.cross(one, other) @ tangent, one @ other)

    @cached_property
    def turns(self):
        """Those of a few places, where it is sharp."""
        return [turn for share in (0.12, 0.5, 0.85) if abs(turn := self.turn(share)) > _SMOOTH]

    @property
    def inside(self):
        return max(self.turns, default=0) < 0

    @cached_property
    def ends(self):
        """Each with the way in which the edge leaves it."""
        sense = -1 if self.edge.wrapped.Orientation() == TopAbs_REVERSED else 1
        return [(point, way * tangent) for (point, tangent), way in ((self.at(0), sense), (self.at(1), -sense))]

    def runs_into(self, other):
        return any(
            math.dist(point, its_point) < 1e-3 and tangent @ its_tangent < -0.995
            for point, tangent in self.ends
            for its_point, its_tangent in other.ends
        )


def edges_of(shape):
    uses = defaultdict(list)
    for face in shape.Faces():
        surface = _Surface(face)
        for edge in face.Edges():
            uses[edge].append(surface)
    return [_Edge(edge, surfaces) for edge, surfaces in uses.items() if len(surfaces) == 2]

"""A freeform surface carried on past its ends, where each of its parameter lines goes straight on."""

from __future__ import annotations

from OCP.Adaptor3d import Adaptor3d_Surface
from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_OffsetSurface, Geom_RectangularTrimmedSurface
from OCP.GeomAdaptor import GeomAdaptor_Surface
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS_Face

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.geometry.vectors import unit

_MOST_STEPS = 30
# The height above the surface is wrong by about the square of the last step, which is in mm.
_SETTLED = 1e-6


class ContinuedSurface:
    def __init__(self, face: TopoDS_Face, flipped: bool) -> None:
        surface, self._lift, self._sign = BRep_Tool.Surface_s(face), 0.0, -1.0 if flipped else 1.0
        while isinstance(surface, Geom_OffsetSurface | Geom_RectangularTrimmedSurface):
            self._lift += surface.Offset() if isinstance(surface, Geom_OffsetSurface) else 0.0
            surface = surface.BasisSurface()
        self._surface: Adaptor3d_Surface = GeomAdaptor_Surface(surface)
        self._bounds = surface.Bounds()
        self._periodic = surface.IsUPeriodic(), surface.IsVPeriodic()

    def foot(self, point: Vec, u: float, v: float) -> tuple[Vec, Vec] | None:
        """The nearest point about (u, v) and the outward normal there, unless Newton's method doesn't settle."""
        for _ in range(_MOST_STEPS):
            here, one, other, *seconds = self._at(u, v)
            miss = subtract(point, here)
            firsts = dot(one, one), dot(other, other), dot(one, other)
            uu, vv, uv = (first - dot(miss, second) for first, second in zip(firsts, seconds, strict=True))
            if uu <= 0 or (determinant := uu * vv - uv * uv) <= 1e-9 * firsts[0] * firsts[1]:
                return None
            in_u, in_v = dot(miss, one), dot(miss, other)
            step_u, step_v = (vv * in_u - uv * in_v) / determinant, (uu * in_v - uv * in_u) / determinant
            if firsts[0] * step_u**2 + firsts[1] * step_v**2 <= _SETTLED**2:
                normal = unit(cross(one, other))
                return add(here, normal, self._lift), scaled(normal, self._sign)
            u, v = u + step_u, v + step_v
        return None

    def _at(self, u: float, v: float) -> tuple[Vec, ...]:
        """The point, and its derivatives in u, v, uu, vv and uv."""
        first_u, last_u, first_v, last_v = self._bounds
        end_u = u if self._periodic[0] else min(max(u, first_u), last_u)
        end_v = v if self._periodic[1] else min(max(v, first_v), last_v)
        found = gp_Pnt(), gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec()
        self._surface.D2(end_u, end_v, *found)
        here, one, other, uu, vv, uv = (value.Coord() for value in found)
        past_u, past_v = u - end_u, v - end_v
        if past_v:
            here, one = add(here, other, past_v), add(one, uv, past_v)
            uu, vv = add(uu, self._surface.DN(end_u, end_v, 2, 1).Coord(), past_v), (0.0, 0.0, 0.0)
        if past_u:
            here, other, uu = add(here, one, past_u), add(other, uv, past_u), (0.0, 0.0, 0.0)
            vv = vv if past_v else add(vv, self._surface.DN(end_u, end_v, 1, 2).Coord(), past_u)
        return here, one, other, uu, vv, uv

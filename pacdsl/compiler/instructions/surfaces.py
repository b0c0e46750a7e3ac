"""Making and changing surfaces, and the curves that lie on them."""

from __future__ import annotations

from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import NoArgs


class ThickenArgs(TypedDict):
    by: float


THICKEN = Op("thicken", ThickenArgs)


def thicken(surface: Node, by: float) -> Node:
    return Node(THICKEN, "solid", surface, by=by)


CAP = Op("cap", NoArgs)


def cap(surface: Node) -> Node:
    """Closes each planar opening."""
    return Node(CAP, "solid", surface)


FLIP = Op("flip", NoArgs, keeps_faces=True, local=True, unguarded="it changes no geometry")


def flip(surface: Node) -> Node:
    return Node(FLIP, "surface", surface)


class PanelsArgs(TypedDict):
    nu: int
    nv: int


PANELS = Op("panels", PanelsArgs, local=True)


def panels(surface: Node, nu: int, nv: int) -> Node:
    """At equal fractions of arc length, u running fastest."""
    return Node(PANELS, "surfaces", surface, nu=nu, nv=nv)


class IsocurveArgs(TypedDict):
    axis: int
    fraction: float


ISOCURVE = Op("isocurve", IsocurveArgs, local=True)


def isocurve(surface: Node, axis: int, fraction: float) -> Node:
    """The points of `surface_at` whose u (axis 0) or v (axis 1) is that fraction, where the surface isn't trimmed."""
    return Node(ISOCURVE, "curve", surface, axis=axis, fraction=fraction)


INTERSECTION_CURVES = Op("intersection", NoArgs, local=True, may_find_nothing=True)


def intersection_curves(first: Node, second: Node) -> Node:
    """Where two surfaces meet, in the order of `pieces`."""
    return Node(INTERSECTION_CURVES, "curves", first, second)


PATCH = Op("surface", NoArgs, local=True)


def patch(boundary: Node) -> Node:
    """The surface inside a closed curve, which runs counter-clockwise as seen from its front."""
    return Node(PATCH, "surface", boundary)


class WrapArgs(TypedDict):
    u: float
    v: float


WRAP = Op("wrap", WrapArgs, local=True)


def wrap(surface: Node, sketch: Node, u: float, v: float) -> Node:
    """The sketch's `pieces` on the surface. Its axes follow the two parameter lines through (u, v), by length."""
    return Node(WRAP, "surfaces", surface, sketch, u=u, v=v)

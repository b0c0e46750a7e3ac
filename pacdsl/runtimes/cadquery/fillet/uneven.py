"""Fillets whose radius varies, and chamfers with two setbacks."""

from __future__ import annotations

import math
from collections.abc import Sequence

from cadquery import Edge, Shape, Vertex
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.uneven import UNEVEN_CHAMFER, VARIABLE_FILLET
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.selection import edges_at, faces_at
from pacdsl.runtimes.occt.curves.wires import flat_poles_of
from pacdsl.runtimes.occt.explore import with_own_topology

# The kernel's law of radii levels off at both ends. Radii that crowd toward the ends keep it straight elsewhere.
_SHARES = tuple((1 - math.cos(math.pi * step / 16)) / 2 for step in range(17))


@operation(VARIABLE_FILLET)
def variable_fillet(solid: Shape, edges: Sequence[Vec], near_radius: float, far_radius: float, start: Vec) -> Shape:
    copy = Shape.cast(with_own_topology(solid.wrapped))
    maker = BRepFilletAPI_MakeFillet(copy.wrapped)
    maker.Add(edges_at(copy, edges[:1])[0].wrapped)
    first, last = (math.dist(Vertex(end).toTuple(), start) for end in (maker.FirstVertex(1), maker.LastVertex(1)))
    radius, final = (near_radius, far_radius) if first < last else (far_radius, near_radius)
    lengths = [Edge(maker.Edge(1, number)).Length() for number in range(1, maker.NbEdges(1) + 1)]
    slope = (final - radius) / sum(lengths)
    for number, length in enumerate(lengths, start=1):
        maker.SetRadius(flat_poles_of([(share, radius + slope * length * share) for share in _SHARES]), 1, number)
        radius += slope * length
    return Shape.cast(maker.Shape())


@operation(UNEVEN_CHAMFER)
def uneven_chamfer(
    solid: Shape, edges: Sequence[Vec], sides: Sequence[Vec], size: float, size2: float | None, angle: float | None
) -> Shape:
    copy = Shape.cast(with_own_topology(solid.wrapped))
    maker = BRepFilletAPI_MakeChamfer(copy.wrapped)
    for edge, face in zip(edges_at(copy, edges), faces_at(copy, sides), strict=True):
        if not maker.Contour(edge.wrapped):
            (maker.Add if angle is None else maker.AddDA)(size, angle or size2, edge.wrapped, face.wrapped)
    return Shape.cast(maker.Shape())

"""Scaling, fillets and chamfers that aren't the same all over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Vec
from pacdsl.compiler.selectors import Selector


class StretchArgs(TypedDict):
    factors: Vec


STRETCH = Op("scale", StretchArgs, local=True)


def stretch(shape: Node, factors: Vec) -> Node:
    """Multiplies each coordinate by its own positive factor."""
    return Node(STRETCH, shape.kind, shape, factors=factors)


class VariableFilletArgs(TypedDict):
    edges: tuple[Vec, ...]
    near_radius: float
    far_radius: float
    start: Vec


VARIABLE_FILLET = Op("variable_fillet", VariableFilletArgs, modifies_first=True, selects="edges", local=True)


def variable_fillet(solid: Node, query: Selector, others: Sequence[Node], radii: Sequence[float], start: Vec) -> Node:
    """Along one open chain, whose radius is linear in length from the end that is nearer to `start`."""
    near, far = radii
    return Node(VARIABLE_FILLET, "solid", solid, *others, query=query, near_radius=near, far_radius=far, start=start)


class UnevenChamferArgs(TypedDict):
    """`sides` is empty in a node. A kernel is given a point on the face that has `size`, for each of the `edges`."""

    edges: tuple[Vec, ...]
    sides: tuple[Vec, ...]
    size: float
    size2: float | None
    angle: float | None


UNEVEN_CHAMFER = Op("uneven_chamfer", UnevenChamferArgs, modifies_first=True, selects="edges", local=True)


def uneven_chamfer(
    solid: Node,
    query: Selector,
    others: Sequence[Node],
    faces: Node,
    size: float,
    size2: float | None,
    angle: float | None,
) -> Node:
    """Set back by `size` on the `faces` found, and either by `size2` on the others or at `angle` to those faces."""
    return Node(
        UNEVEN_CHAMFER, "solid", solid, *others, faces, query=query, sides=(), size=size, size2=size2, angle=angle
    )

"""Making and changing curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Loop, NoArgs


class CurveArgs(TypedDict):
    legs: Loop


CURVE = Op("curve", CurveArgs, local=True, unguarded="its legs are exact, and the compiler has checked that they meet")


def curve(legs: Loop) -> Node:
    """Legs that meet end to start. The curve is closed if the last ends where the first starts."""
    return Node(CURVE, "curve", legs=legs)


class HelixArgs(TypedDict):
    radius: float
    pitch: float
    turns: float
    left: bool


HELIX = Op("helix", HelixArgs)


def helix(radius: float, pitch: float, turns: float, left: bool) -> Node:
    """From (radius, 0, 0), rising along +Z."""
    return Node(HELIX, "curve", radius=radius, pitch=pitch, turns=turns, left=left)


OUTLINE = Op("outline", NoArgs, local=True)


def outline(shape: Node) -> Node:
    """The outer boundary of a one-piece sketch (counter-clockwise) or surface."""
    return Node(OUTLINE, "curve", shape)


class TrimArgs(TypedDict):
    start: float
    end: float


TRIM = Op("trim", TrimArgs, local=True)


def trim(shape: Node, start: float, end: float) -> Node:
    """Between two fractions of arc length."""
    return Node(TRIM, "curve", shape, start=start, end=end)


class ExtendArgs(TypedDict):
    by: float


EXTEND = Op("extend", ExtendArgs)


def extend(shape: Node, by: float) -> Node:
    """Longer by `by` at each end, straight along its tangents."""
    return Node(EXTEND, "curve", shape, by=by)


JOIN = Op("join", NoArgs, local=True)


def join(curves: Sequence[Node]) -> Node:
    """One curve from several that meet, in any order and direction. It runs the way the first does."""
    return Node(JOIN, "curve", *curves)

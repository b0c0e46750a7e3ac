"""Extrusions, sweeps and lofts that other shapes guide."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import NoArgs, Vec
from pacdsl.compiler.instructions.sweeps import LoftArgs, SweepArgs

EXTRUDE_UNTIL = Op("extrude_until", NoArgs, unguarded="it is a `cut` or a `split`, whose pieces its lowering checks")


def extrude_until(sketch: Node, target: Node) -> Node:
    """Each point goes along +Z as far as it first meets the solid or surface."""
    return Node(EXTRUDE_UNTIL, "solid", sketch, target)


CLOSED_LOFT = Op("closed_loft", LoftArgs)


def closed_loft(sections: Sequence[Node], ruled: bool) -> Node:
    """A `loft` that comes back to its first section, and so has no ends."""
    return Node(CLOSED_LOFT, "surface" if sections[0].kind == "curve" else "solid", *sections, ruled=ruled)


SECTION_SWEEP = Op("section_sweep", SweepArgs, local=True)


def section_sweep(path: Node, sketches: Sequence[Node], up: Vec | None) -> Node:
    """A `sweep` along a smooth open path, whose sketch blends through these at equal steps of length."""
    return Node(SECTION_SWEEP, "solid", *sketches, path, up=up)


RAIL_SWEEP = Op("rail_sweep", NoArgs, local=True)


def rail_sweep(curve: Node, rails: Sequence[Node]) -> Node:
    """The curve starts at an end of each of two smooth rails. Its ends keep to equal fractions of their lengths, it
    scales evenly, and it turns with their mean tangent."""
    return Node(RAIL_SWEEP, "surface", curve, *rails)

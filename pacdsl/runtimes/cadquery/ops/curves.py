"""Curves."""

from __future__ import annotations

from cadquery import Shape, Wire

from pacdsl.compiler.instructions import Loop
from pacdsl.runtimes.cadquery.legs import wire_of
from pacdsl.runtimes.cadquery.registry import operation


@operation("curve")
def curve(legs: Loop) -> Shape:
    return Wire(wire_of(legs))

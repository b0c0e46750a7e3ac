"""A straight extrusion, which is measured from its sketch."""

from __future__ import annotations

from functools import cached_property

from cadquery import Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.body import Body, Mass
from pacdsl.runtimes.cadquery.body import OcctBody


class PrismBody(OcctBody):
    def __init__(self, shape: Shape, sketch: Body, height: float) -> None:
        super().__init__(shape, "solid", valid=True)
        self._sketch, self._height = sketch, height

    @cached_property
    def mass(self) -> Mass:
        _, area, (x, y, _) = self._sketch.mass
        tall = abs(self._height)
        return Mass(area * tall, 2 * area + self._sketch.length * tall, (x, y, self._height / 2))

    @cached_property
    def bounds(self) -> tuple[Vec, Vec]:
        (left, front, _), (right, back, _) = self._sketch.bounds
        return (left, front, min(self._height, 0.0)), (right, back, max(self._height, 0.0))

"""The built plan, as draughting asks things of it. What it builds and measures is cached like the plan's own steps."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.compiler.values import Solid
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.report.imports import imported_parts

_DECIMALS = {"mm": 2, "cm": 3, "m": 4, "in": 3, "ft": 4}


class Source:
    def __init__(self, plan_builder: PlanBuilder, title: str, unit: str) -> None:
        self.title, self.unit = title, unit
        self.uses = plan_builder.uses
        self.body = plan_builder.body
        self._plan_builder = plan_builder

    def measure(self, node: Node) -> Any:
        optimiser = self._plan_builder.optimiser
        return self._plan_builder.builder.value(optimiser.result(node) if optimiser else node)

    def name_of(self, node: Node) -> str | None:
        return self.uses.names.get(node)

    def parts_in(self, solid: Solid) -> list[Solid]:
        """The solid itself, unless it is a file's whole assembly."""
        return imported_parts(solid, self._plan_builder) or [solid]

    def number(self, length: float) -> str:
        """A length in the plan's unit. It has one more decimal if that makes it exact, as for 3.175."""
        value, decimals = length / LENGTH_UNITS[self.unit], _DECIMALS[self.unit]
        if abs(round(value, decimals + 1) - value) < 10.0 ** -(decimals + 4) or abs(value) < 10.0 ** (1 - decimals):
            decimals += 1
        return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")

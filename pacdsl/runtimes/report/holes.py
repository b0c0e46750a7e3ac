"""What a plan said of the holes of a solid that is already built."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.compiler.hole_memory import Remembered, remembered_holes
from pacdsl.runtimes.builder.plan import PlanBuilder


def threads_and_fits(solid: Node, plan_builder: PlanBuilder) -> Remembered:
    uses = plan_builder.uses

    def measure(node: Node) -> Any:
        uses.record(node, uses.of[solid])
        return plan_builder.measure(node, uses)

    return remembered_holes([solid], measure)[0]

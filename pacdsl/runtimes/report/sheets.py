"""How much of each sheet a plan's `nest`s use."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.instructions import MEASUREMENTS
from pacdsl.runtimes.builder.plan import PlanBuilder


def sheet_rows(plan_builder: PlanBuilder) -> list[dict[str, Any]]:
    """A row for each sheet: the step that nested it, its number, how many `parts` it has, and the share `used`."""
    nests = {
        (use.step, node.key): node
        for node, use in plan_builder.uses.of.items()
        if node.op is MEASUREMENTS["nest"] and node in plan_builder.built_as and plan_builder.sound(node)
    }
    return [
        {"step": step, "sheet": number, **sheet}
        for (step, _), node in nests.items()
        for number, sheet in enumerate(plan_builder.measure(node, plan_builder.uses)["sheets"])
    ]

"""Measurements in words, in the plan's unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.display import show
from pacdsl.dsl import types
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import REPORT_UNIT, show_length, show_point
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.report.properties import figures

RAISED = {1: "", 2: "²", 3: "³"}


def length(millimetres: float, power: int = 1) -> str:
    """An area or a volume, with `power` 2 or 3."""
    return spaced(show_length(millimetres, power), power)


def spaced(literal: str, power: int) -> str:
    """`5mm2` as `5 mm²`."""
    unit = REPORT_UNIT.get()
    return f"{literal.partition(unit)[0]} {unit}{RAISED[power]}"


def quantity(value: Any, of_type: Type) -> str:
    measure = of_type in (types.LENGTH, types.AREA, types.VOLUME)
    return length(value, of_type.length) if measure else show(value, of_type)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def facts(bodies: Sequence[BrepBody]) -> list[str]:
    """How many, how much and how large."""
    found = figures(bodies)
    if "min" not in found:
        return ["empty"]
    kind = bodies[0].kind
    pieces = sum(body.counts.pieces for body in bodies)
    count = [counted(len(bodies), "item")] if len(bodies) > 1 else [counted(pieces, "piece")] if pieces > 1 else []
    name, power = {"solid": ("volume", 3), "curve": ("length", 1)}.get(
        "solid" if found["volume"] else kind, ("area", 2)
    )
    sides = [high - low for low, high in zip(found["min"], found["max"], strict=True)][: 2 if kind == "sketch" else 3]
    size = show_point(sides)[1:-1].replace(", ", " × ")
    return [*count, length(found[name], power), f"{size} {REPORT_UNIT.get()}"]

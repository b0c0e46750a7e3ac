"""Puts the dimensions that a plan asks for among the automatic ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import degrees
from typing import Any

import numpy as np

from pacdsl.compiler.drawings import Measured
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.values import Range
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.units import LENGTH_UNITS, show_number
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Wording
from pacdsl.runtimes.geometry.vectors import across, sine


def with_asked(automatic: Sequence[Dimension], asked: Sequence[Measured], unit: str) -> tuple[Dimension, ...]:
    """One that repeats an automatic dimension takes its place. One that closes a chain puts a link in brackets."""
    found, own, added = list(automatic), list[Dimension](), list[int]()
    for measured in asked:
        dimension = _dimension(measured.found)
        if same := next((other for other in found if _repeats(dimension, other)), None):
            found.remove(same)
        # A hole's callout says more than its diameter, so it stays, and takes the tolerance.
        if same and not same.auxiliary:
            dimension = same
        else:
            added.append(len(own))
        suffix = _tolerance(measured.tolerance, dimension.kind == "angle", unit) if measured.tolerance else ""
        own.append(dimension._replace(wording=_with_suffix(dimension.wording, measured.found["value"], suffix)))
    for at in added:
        if spare := [link for link in _chain(own[at], [*found, *own[:at], *own[at + 1 :]]) if link in found]:
            least = max(map(found.index, spare))
            found[least] = found[least].in_brackets()
    return (*own, *found)


def _nested_tuples(value: Any) -> Any:
    return tuple(map(_nested_tuples, value)) if isinstance(value, list | tuple) else value


def _dimension(found: dict[str, Any]) -> Dimension:
    fields = {name: _nested_tuples(value) for name, value in found.items()}
    count = f"{fields['repeats']}× " if fields.get("repeats", 1) > 1 else ""
    wording = Wording(count + fields.pop("symbol", "") + "{}", (found["value"],))
    if found["kind"] == "angle":
        wording = Wording(f"{round(degrees(found['value']), 2):g}°")
    return Dimension(wording=wording, **fields)


def _levels(dimension: Dimension, like: Dimension) -> tuple[float, ...]:
    return tuple(sorted(round(dot(point, like.direction), 3) for point in dimension.points))


def _repeats(asked: Dimension, other: Dimension) -> bool:
    if not other.points or sine(asked.direction, other.direction) > SMOOTH:
        return (
            asked.kind == other.kind == "radius"
            and abs(asked.value - other.value) < CLEARANCE
            and asked.repeats == other.repeats
        )
    if asked.kind == "linear":
        return (
            other.kind == "linear"
            and other.repeats == 1
            and np.allclose(_levels(asked, asked), _levels(other, asked), 0, 2e-3)
        )
    sizes = (
        other.wording.lengths
        if other.kind == "hole" and asked.kind == "diameter"
        else (other.value,) * (other.kind == asked.kind)
    )
    apart = (across(subtract(place[0], asked.points[0]), asked.direction) for place in (other.points, *other.others))
    in_place = any(max(map(abs, gap)) < CLEARANCE for gap in apart)
    return in_place and asked.repeats >= other.repeats and any(abs(size - asked.value) < CLEARANCE for size in sizes)


def _chain(asked: Dimension, dimensions: Sequence[Dimension]) -> list[Dimension]:
    """The distances that lead from one end of this one to the other, if any do."""
    if asked.kind != "linear":
        return []
    links = defaultdict(list)
    for other in dimensions:
        if other.kind == "linear" and not other.auxiliary and sine(asked.direction, other.direction) < SMOOTH:
            low, high = _levels(other, asked)
            links[low].append((high, other))
            links[high].append((low, other))
    start, end = _levels(asked, asked)
    ways, waiting = {start: list[Dimension]()}, [start]
    for level in waiting:
        for beyond, link in links[level]:
            if beyond not in ways:
                ways[beyond] = [*ways[level], link]
                waiting.append(beyond)
    return ways.get(end, [])


def _tolerance(limits: Range, angular: bool, unit: str) -> str:
    def signed(deviation: float) -> str:
        size = show_number(abs(degrees(deviation) if angular else deviation / LENGTH_UNITS[unit]))
        return (
            ("+" if deviation > 0 else "-") * bool(deviation)
            + np.format_float_positional(float(size), trim="-")
            + "°" * angular
        )

    return f" ±{signed(limits.max)[1:]}" if limits.min == -limits.max else f" {signed(limits.max)}/{signed(limits.min)}"


def _with_suffix(wording: Wording, value: float, suffix: str) -> Wording:
    """The suffix goes after the length that has this value, or else at the end."""
    pieces = wording.template.split("{}")
    at = next((at for at, length in enumerate(wording.lengths) if abs(length - value) < CLEARANCE), None)
    if at is None:
        return wording._replace(template=wording.template + suffix)
    pieces[at + 1] = suffix + pieces[at + 1]
    return wording._replace(template="{}".join(pieces))

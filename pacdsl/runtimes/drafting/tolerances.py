"""Puts the dimensions that a plan asks for among the automatic ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import degrees
from typing import Any

import numpy as np

from pacdsl.compiler.drawings import Measured
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.values import Range
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.units import LENGTH_UNITS, show_number
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Wording
from pacdsl.runtimes.geometry.vectors import across, sine


def with_asked(automatic: Sequence[Dimension], asked: Sequence[Measured], unit: str) -> tuple[Dimension, ...]:
    """One that repeats automatic dimensions takes their place. One that closes a chain puts a link in brackets."""
    found, own, added = list(automatic), list[Dimension](), list[int]()
    taken: set[tuple[tuple[int, ...], int | None]] = set()
    for measured in asked:
        dimension, matches = _dimension(measured.found)
        suffix = _tolerance(measured.tolerance, dimension.kind == "angle", unit) if measured.tolerance else ""
        # A callout that has had one of its diameters asked for may have another.
        callouts = (other for other in own if other.kind == "hole")
        free = [other for other in callouts if (other.faces, _place_of(other, dimension.value)) not in taken]
        same = _repeated(dimension, matches, [*free, *found])
        taken.update((other.faces, _place_of(other, dimension.value)) for other in same)
        found = [other for other in found if other not in same]
        # A hole's callout says more than its diameter, so it stays, and takes the tolerance.
        kept = [other for other in same if not other.auxiliary]
        for other in kept:
            if other in own:
                own[own.index(other)] = _with_suffix(other, dimension.value, suffix)
            else:
                own.append(_with_suffix(other, dimension.value, suffix))
        if not same or len(kept) < len(same):
            added.append(len(own))
            own.append(_with_suffix(dimension, dimension.value, suffix))
    for at in added:
        if spare := [link for link in _chain(own[at], [*found, *own[:at], *own[at + 1 :]]) if link in found]:
            least = max(map(found.index, spare))
            found[least] = found[least].in_brackets()
    return (*own, *found)


def _nested_tuples(value: Any) -> Any:
    return tuple(map(_nested_tuples, value)) if isinstance(value, list | tuple) else value


def _dimension(found: dict[str, Any]) -> tuple[Dimension, list[Dimension]]:
    """The dimension, and itself at each of the things that it stands for."""
    fields = {name: _nested_tuples(value) for name, value in found.items()}
    places = fields.pop("matches", [(fields["points"], fields["direction"])])
    count = f"{fields['repeats']}× " if fields.get("repeats", 1) > 1 else ""
    wording = Wording(count + fields.pop("symbol", "") + "{}", (found["value"],))
    if found["kind"] == "angle":
        wording = Wording(f"{round(degrees(found['value']), 2):g}°")
    dimension = Dimension(wording=wording, **fields)
    return dimension, [dimension._replace(points=points, direction=direction) for points, direction in places]


def _levels(dimension: Dimension, like: Dimension) -> tuple[float, ...]:
    return tuple(sorted(round(dot(point, like.direction), 3) for point in dimension.points))


def _repeated(asked: Dimension, matches: Sequence[Dimension], dimensions: Sequence[Dimension]) -> list[Dimension]:
    """Those that together give the size of all that `asked` stands for, and of nothing else. There may be none."""
    if asked.kind == "diameter":
        same = [other for other in dimensions if _is_diameter_of(other, matches)]
        axes = {
            tuple(np.round([*across(match.points[0], match.direction), *np.abs(match.direction)], 6))
            for match in matches
        }
        return same if len(axes) <= sum(other.repeats for other in same) <= asked.repeats else []
    firsts = [
        next((other for other in dimensions if _repeats(match, other)), None)
        for match in (matches if asked.kind == "linear" else [asked])
    ]
    return [other for other in dimensions if other in firsts] if all(firsts) else []


def _is_diameter_of(other: Dimension, matches: Sequence[Dimension]) -> bool:
    """Whether it gives their diameter, and each place at which it could be drawn is on the axis of one of them."""
    if other.kind not in ("hole", "diameter") or _place_of(other, matches[0].value) is None:
        return False
    centres = [match.points[0] for match in matches if sine(match.direction, other.direction) <= SMOOTH]
    return all(
        any(_in_line(place[0], centre, other.direction) for centre in centres)
        for place in (other.points, *other.others)
    )


def _in_line(one: Vec, other: Vec, direction: Vec) -> bool:
    return max(map(abs, across(subtract(one, other), direction))) < CLEARANCE


def _repeats(asked: Dimension, other: Dimension) -> bool:
    if other.kind != asked.kind or abs(asked.value - other.value) >= 2 * CLEARANCE:
        return False
    if not other.points or sine(asked.direction, other.direction) > SMOOTH:
        return asked.kind == "radius" and asked.repeats == other.repeats
    if asked.kind == "linear":
        return other.repeats == 1 and np.allclose(_levels(asked, asked), _levels(other, asked), 0, 2e-3)
    places = (other.points, *other.others)
    return asked.repeats >= other.repeats and any(_in_line(at[0], asked.points[0], asked.direction) for at in places)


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


def _place_of(dimension: Dimension, value: float) -> int | None:
    """Which of its lengths has this value. In the callout of something round, a depth doesn't count."""
    pieces, is_round = dimension.wording.template.split("{}"), dimension.kind in ("hole", "diameter")
    equal = (at for at, length in enumerate(dimension.wording.lengths) if abs(length - value) < CLEARANCE)
    return next((at for at in equal if not is_round or pieces[at].endswith("⌀")), None)


def _with_suffix(dimension: Dimension, value: float, suffix: str) -> Dimension:
    """The suffix goes after the length that has this value, or else at the end."""
    pieces, at = dimension.wording.template.split("{}"), _place_of(dimension, value)
    if at is None:
        pieces[-1] += suffix
    else:
        pieces[at + 1] = suffix + pieces[at + 1]
    return dimension._replace(wording=dimension.wording._replace(template="{}".join(pieces)))

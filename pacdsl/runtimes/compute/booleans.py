"""Booleans for Rhino, which needs surfaces that cross: it returns nothing for solids that are the same, and no
difference or intersection of solids that are apart or one within another.

So it is first worked out here which pieces meet, and only those are sent. That also tells which tools miss.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import dist
from typing import Any

from OCP.TopAbs import TopAbs_SHELL

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import apply
from pacdsl.runtimes.compute import calls
from pacdsl.runtimes.compute.calls import TOLERANCE
from pacdsl.runtimes.compute.tasks import Work, task
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.occt.distance import surface_gap
from pacdsl.runtimes.occt.explore import compound, distinct

_SHARES = (0.5, 0.31, 0.69, 0.13, 0.87, 0.02, 0.98)


def union(call: Call[Any]) -> Work | None:
    pieces, owners = _pieces(call.inputs)
    near = [(one, other) for one, other in _near(pieces, pieces) if owners[one] < owners[other]]
    links = [pair for pair in near if _touch(pieces[pair[0]], pieces[pair[1]])]
    if any(_same(pieces[one], pieces[other]) for one, other in links):
        return None
    groups = [[pieces[index] for index in group] for group in linked(len(pieces), links)]
    alone = [group[0] for group in groups if len(group) == 1]
    return Work([task(calls.union, group) for group in groups if len(group) > 1], alone)


def cut(call: Call[Any]) -> Work | None:
    targets, (tools, owners) = call.inputs[0].members, _pieces(call.inputs[1:])
    pairs = _overlapping(targets, tools)
    if pairs is None:
        return None
    hitting = defaultdict(list)
    for target, tool in pairs:
        hitting[target].append(tools[tool])
    return Work(
        [task(calls.cut, targets[index], hits) for index, hits in hitting.items()],
        [target for index, target in enumerate(targets) if index not in hitting],
        tuple(sorted(set(range(len(call.inputs) - 1)).difference(owners[tool] for _, tool in pairs))),
    )


def intersect(call: Call[Any]) -> Work | None:
    these, those = (body.members for body in call.inputs)
    pairs = _overlapping(these, those)
    return None if pairs is None else Work([task(calls.intersect, these[one], those[other]) for one, other in pairs])


def _pieces(bodies: Sequence[BrepBody]) -> tuple[list[BrepBody], list[int]]:
    """The pieces of all the bodies, and the index of the body that each is from."""
    pieces = [piece for body in bodies for piece in body.members]
    return pieces, [index for index, body in enumerate(bodies) for _ in body.members]


def _near(these: Sequence[BrepBody], those: Sequence[BrepBody]) -> list[tuple[int, int]]:
    return sorted(meeting([body.bounds for body in these], [body.bounds for body in those], TOLERANCE))


def _overlapping(these: Sequence[BrepBody], those: Sequence[BrepBody]) -> list[tuple[int, int]] | None:
    """The pairs that share a volume, or None if in any of them the surfaces don't cross."""
    pairs = [(one, other) for one, other in _near(these, those) if _overlap(these[one], those[other])]
    uncrossed = (_same(these[one], those[other]) or _nested(these[one], those[other]) for one, other in pairs)
    return None if any(uncrossed) else pairs


def _overlap(one: BrepBody, other: BrepBody) -> bool:
    if _reaches_into(other, one) or _reaches_into(one, other):
        return True
    shared = next(one.common(other, ()), None)
    return shared is None or shared.volume > 1e-8 * shared.area


def _touch(one: BrepBody, other: BrepBody) -> bool:
    return _reaches_into(other, one) or _reaches_into(one, other) or one.gap(other).distance == 0


def _reaches_into(guest: BrepBody, host: BrepBody) -> bool:
    """Whether some point inside `guest` is inside `host`.

    False proves nothing, but True spares most pairs an intersection.
    """
    source: Any
    source, matrix = guest.original or (guest, None)
    return any(host.contains([apply(matrix, point) if matrix else point])[0] for point in _inner_points(source))


@lru_cache(maxsize=64)
def _inner_points(solid: Any) -> list[Vec]:
    """A few points that are well inside the solid, along the middle of its box."""
    low, high = solid.bounds
    found = []
    for shares in dict.fromkeys((*[0.5] * axis, share, *[0.5] * (2 - axis)) for share in _SHARES for axis in range(3)):
        x, y, z = (start + share * (end - start) for start, end, share in zip(low, high, shares, strict=True))
        around = [(x + a, y + b, z + c) for a in (-1e-2, 1e-2) for b in (-1e-2, 1e-2) for c in (-1e-2, 1e-2)]
        if all(solid.contains([(x, y, z), *around])):
            found.append((x, y, z))
    return found


def _same(one: BrepBody, other: BrepBody) -> bool:
    """Whether two solids have the same box, volume and centroid. Others like that are only done locally too."""
    if any(dist(*corners) > TOLERANCE for corners in zip(one.bounds, other.bounds, strict=True)):
        return False
    alike = abs(one.mass.volume - other.mass.volume) <= TOLERANCE * one.mass.area
    return alike and dist(one.mass.centroid, other.mass.centroid) <= TOLERANCE


def _nested(one: BrepBody, other: BrepBody) -> bool:
    """Whether two solids that are known to overlap have their surfaces apart."""
    if not (_box_holds(one, other) or _box_holds(other, one)):
        return False
    skins = (compound(distinct(body.shape.wrapped, TopAbs_SHELL)) for body in (one, other))
    return surface_gap(next(skins), next(skins), lambda _: None).distance > 0


def _box_holds(outer: BrepBody, inner: BrepBody) -> bool:
    (low, high), (inner_low, inner_high) = outer.bounds, inner.bounds
    return all(a < b - 1e-7 for a, b in zip((*low, *inner_high), (*inner_low, *high), strict=True))

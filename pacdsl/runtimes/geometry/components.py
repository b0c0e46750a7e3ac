"""The connected components of a graph."""

from __future__ import annotations

from collections.abc import Iterable


def linked(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The numbers below `count` in connected groups, each ascending, ordered by their first."""
    leaders = list(range(count))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for one, other in links:
        leaders[leader(one)] = leader(other)
    groups: dict[int, list[int]] = {}
    for index in range(count):
        groups.setdefault(leader(index), []).append(index)
    return list(groups.values())

"""Joining two edits of one text, line by line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple


class Merged(NamedTuple):
    text: str
    conflicts: int


class _Change(NamedTuple):
    """Lines `start` to `end` of the common text become `lines`."""

    start: int
    end: int
    ours: bool
    lines: list[str]


def merged(base: str, ours: str, theirs: str, their_name: str) -> Merged:
    """Where both changed the same lines, both versions stay, between markers as Git writes them."""
    common = base.split("\n")
    changes = sorted([*_changes(common, ours, True), *_changes(common, theirs, False)])
    lines, done, conflicts = [], 0, 0
    for clashing in _overlapping(changes):
        start, end = clashing[0].start, max(change.end for change in clashing)
        by_side = groupby(sorted(clashing, key=lambda change: not change.ours), key=lambda change: change.ours)
        first, *second = (_applied(common, start, end, list(side)) for _, side in by_side)
        if second and second[0] != first:
            first = ["<<<<<<< this page", *first, "=======", *second[0], f">>>>>>> {their_name}"]
            conflicts += 1
        lines += common[done:start] + first
        done = end
    return Merged("\n".join(lines + common[done:]), conflicts)


def _changes(common: list[str], text: str, ours: bool) -> Iterator[_Change]:
    lines = text.split("\n")
    for tag, start, end, first, last in SequenceMatcher(None, common, lines).get_opcodes():
        if tag != "equal":
            yield _Change(start, end, ours, lines[first:last])


def _overlapping(changes: Sequence[_Change]) -> list[list[_Change]]:
    """Changes to neighbouring lines don't overlap. Two insertions at one place do, since they have no order."""
    groups: list[list[_Change]] = []
    for change in changes:
        if groups and any(change.start < other.end or change[:2] == other[:2] for other in groups[-1]):
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _applied(common: list[str], start: int, end: int, changes: Sequence[_Change]) -> list[str]:
    lines = []
    for change in changes:
        lines += common[start : change.start] + change.lines
        start = change.end
    return lines + common[start:end]

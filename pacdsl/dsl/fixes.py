"""Applies diagnostics' fixes to a plan's text."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable

from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix

_MOST_ROUNDS = 20


def apply_fixes(text: str, fixes: Iterable[Fix]) -> str:
    """A fix is applied whole, or skipped if it overlaps an earlier one. Check again to get the skipped ones anew."""
    accepted: list[Edit] = []
    for fix in fixes:
        if not any(_collides(edit, accepted) for edit in fix.edits):
            for edit in fix.edits:
                insort(accepted, edit, key=lambda other: other[:2])
    pieces, done = [], 0
    for edit in accepted:
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


def _collides(edit: Edit, accepted: list[Edit]) -> bool:
    """Two insertions at one place collide as well: they have no order."""
    index = bisect_left(accepted, edit[:2], key=lambda other: other[:2])
    return any(
        other[:2] == edit[:2] or (other.start < edit.end and edit.start < other.end)
        for other in accepted[max(index - 1, 0) : index + 1]
    )


def with_certain_fixes(text: str, file: str, diagnose: Callable[[str], Iterable[Diagnostic]]) -> str:
    """Checks again after each round, since one fix can uncover the next."""
    for _ in range(_MOST_ROUNDS):
        here = [diagnostic for diagnostic in diagnose(text) if diagnostic.location and diagnostic.location.file == file]
        before, text = (
            text,
            apply_fixes(text, [diagnostic.fix for diagnostic in here if diagnostic.fix and diagnostic.fix.certain]),
        )
        if text == before:
            break
    return text

"""What a drawing says of a hole besides its shape: its thread and its fit."""

from __future__ import annotations

from typing import NamedTuple

from pacdsl.compiler.standard_sizes import Thread

_Vec = tuple[float, float, float]


class Callout(NamedTuple):
    """`thread_depth` counts as the hole's own depth does. It is None for a thread that goes right through."""

    thread: Thread | None = None
    thread_depth: float | None = None
    fit: str = ""


class RememberedHole(NamedTuple):
    """A wall that a `drill` cut, from `start` to `end` along `toward`. Both count from `entry`, as its depths did."""

    entry: _Vec
    toward: _Vec
    start: float
    end: float
    radius: float
    callout: Callout


class TappedHole(NamedTuple):
    """For `overlap`: a hole in its solid number `owner`. Its input number `sleeve` is what the tap would cut, on +Z."""

    owner: int
    hole: RememberedHole
    sleeve: int

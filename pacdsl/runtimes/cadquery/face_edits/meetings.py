"""Finding the point where surfaces meet, by Newton's method from one that is nearly there."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, subtract
from pacdsl.runtimes.kernel.topology import BrepFace

# Given a point: how far it is from meeting the condition, and the unit direction in which that grows.
Condition = Callable[[Vec], tuple[float, Vec]]
_EXACT = 1e-10
_MOST_STEPS = 30
# Conditions whose directions differ by less than about this angle count as one.
_ALIKE = 1e-3


def above(face: BrepFace, height: float = 0.0) -> Condition:
    """That a point is so far outside the face's surface."""

    def condition(point: Vec) -> tuple[float, Vec]:
        foot, normal = face.foot(point)
        return dot(subtract(point, foot), normal) - height, normal

    return condition


def in_plane(origin: Vec, normal: Vec) -> Condition:
    return lambda point: (dot(subtract(point, origin), normal), normal)


def nearest_to_meeting(point: Vec, conditions: Sequence[Condition]) -> tuple[Vec, float]:
    """The point that comes nearest to meeting the conditions, and its worst miss. It moves no more than it must."""
    for _ in range(_MOST_STEPS):
        misses, directions = zip(*(condition(point) for condition in conditions), strict=True)
        if (worst := max(map(abs, misses))) < _EXACT:
            break
        step = np.linalg.lstsq(directions, misses, _ALIKE)[0].tolist()
        point = add(point, step, -1.0)
        if max(map(abs, step)) < _EXACT:
            break
    return point, worst


def meeting_point(point: Vec, conditions: Sequence[Condition]) -> Vec:
    point, miss = nearest_to_meeting(point, conditions)
    if not miss < CLEARANCE:
        raise ArithmeticError("its faces don't meet")
    return point

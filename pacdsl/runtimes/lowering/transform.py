"""Operations that need no kernel: rigid moves, and taking one member of a list."""

from __future__ import annotations

from pacdsl.compiler.instructions import (
    ITEM,
    TRANSFORM,
    ItemArgs,
    Matrix,
    TransformArgs,
)
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.protocol import Built


@shortcut(TRANSFORM)
def _rigid_move(job: Job[TransformArgs]) -> Built | None:
    (body,), matrix = job.call.inputs, job.call.args["matrix"]
    turns_over = body.kind == "sketch" and matrix[2][2] < 0
    if body.kind != job.call.kind or turns_over or abs(determinant(matrix) - 1) > 1e-12:
        return None
    return Built(body.moved(matrix))


@shortcut(ITEM)
def _member(job: Job[ItemArgs]) -> Built:
    return Built(job.call.inputs[0].members[job.call.args["index"]])


def determinant(matrix: Matrix) -> float:
    (a, b, c, _), (d, e, f, _), (g, h, i, _) = matrix
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)

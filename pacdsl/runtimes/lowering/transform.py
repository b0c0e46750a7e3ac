"""Operations that need no kernel: rigid moves, and taking one member of a list."""

from __future__ import annotations

from pacdsl.compiler.instructions import (
    ITEM,
    TRANSFORM,
    ItemArgs,
    TransformArgs,
)
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.guards.transforms import is_rigid
from pacdsl.runtimes.kernel.protocol import Built


@shortcut(TRANSFORM)
def _rigid_move(job: Job[TransformArgs]) -> Built | None:
    (body,), matrix = job.call.inputs, job.call.args["matrix"]
    turns_over = body.kind == "sketch" and matrix[2][2] < 0
    if body.kind != job.call.kind or turns_over or not is_rigid(matrix):
        return None
    return Built(body.moved(matrix))


@shortcut(ITEM)
def _member(job: Job[ItemArgs]) -> Built:
    return Built(job.call.inputs[0].members[job.call.args["index"]])

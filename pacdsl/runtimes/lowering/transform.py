"""Operations that need no kernel: rigid moves, and taking one member of a list."""

from __future__ import annotations

from pacdsl.compiler.instructions import ITEM, TRANSFORM, ItemArgs, TransformArgs, transform
from pacdsl.compiler.vectors import compose, is_rigid
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.protocol import Built

_MIRROR = ((-1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))


@shortcut(TRANSFORM)
def _rigid_move(job: Job[TransformArgs]) -> Built | None:
    (body,), matrix = job.call.inputs, job.call.args["matrix"]
    turns_over = body.kind == "sketch" and matrix[2][2] < 0
    if body.kind != job.call.kind or turns_over or not is_rigid(matrix):
        return None
    return Built(body.moved(matrix))


@shortcut(TRANSFORM)
def _mirror_image(job: Job[TransformArgs]) -> Built | None:
    """All the mirror images of a solid are moved copies of one, so it is mirrored once and files hold it once."""
    matrix = job.call.args["matrix"]
    if job.call.kind != "solid" or matrix == _MIRROR or not is_rigid(move := compose(matrix, _MIRROR)):
        return None
    return Built(job.build(transform(job.node.inputs[0], _MIRROR)).body.moved(move))


@shortcut(ITEM)
def _member(job: Job[ItemArgs]) -> Built:
    return Built(job.call.inputs[0].members[job.call.args["index"]])

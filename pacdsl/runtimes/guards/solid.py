"""The check on every solid that any operation makes."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.graph import Op
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

HINT = "change a size slightly, so that faces clearly cross, clearly stand apart or coincide exactly"


def check_solid(job: Job[Any], built: Built) -> None:
    op = job.call.op
    if job.call.kind not in ("solid", "solids") or op.passes_on:
        return
    if not op.may_be_empty and not built.body.counts.pieces:
        raise _invalid(op, "has no volume")
    for body in [built.body] if built.stages is None else [stage.result for stage in built.stages]:
        if body.counts.pieces:
            _check_body(op, body)


def _check_body(op: Op[Any], body: BrepBody) -> None:
    if not body.valid:
        raise _invalid(op, "isn't a valid solid: its faces don't close, or cross each other")
    for piece in body.members:
        mass = piece.mass
        # A mean thickness below the kernel's tolerance is no thickness.
        if abs(mass.volume) <= mass.area * 1e-8:
            raise _invalid(op, "has no volume" if body.counts.pieces == 1 else "has a piece with no volume")
        if mass.volume < 0:
            raise _invalid(op, "is inside out")


def _invalid(op: Op[Any], problem: str) -> Fault:
    return Fault("invalid-solid", f"the result of this `{op}` {problem}", HINT)

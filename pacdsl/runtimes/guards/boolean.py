"""The checks on a union, a cut or an intersection."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler.instructions import BOOLEANS, CUT, INTERSECT, NoArgs
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault, Place
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.guards.registry import Job, after, explain, order
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Stage
from pacdsl.runtimes.kernel.watch import WATCH, attempt_key

_NAMES = {"union": "union", "cut": "cut", "intersect": "intersection"}


@order(*BOOLEANS)
def _not_lost_twice(job: Job[NoArgs], strategies: list[str | None]) -> list[str | None]:
    """These intersect the shapes just as the usual way does, so they would spin where it has."""
    spun = WATCH.get().has_spun(attempt_key(job.node.key, None))
    return [name for name in strategies if not (spun and name in ("unmerged", "slivers_kept"))]


@after(*BOOLEANS)
def _check(job: Job[NoArgs], built: Built) -> None:
    op = job.call.op.name
    for stage in [Stage(job.call.inputs, built.body)] if built.stages is None else built.stages:
        if stage.result.kind != "solid" and stage.result.counts.pieces and not stage.result.valid:
            raise failure(op, f"isn't a valid {stage.result.kind}")
        if stage.result.kind == "sketch" and stage.result.counts.faces != stage.result.counts.pieces:
            raise failure(op, "has an edge left inside it")
        _check_size(op, stage)
        if stage.doubtful:
            from pacdsl.runtimes.guards.point_check import disagreement

            if place := disagreement(op, stage.operands, stage.result):
                raise failure(op, f"is wrong at {show_point(place)}", place)


@after(CUT, INTERSECT)
def _really_missed(job: Job[NoArgs], built: Built) -> None:
    """A kernel that fails to intersect two shapes reports just what it does when they are apart."""
    target, *tools = job.call.inputs
    if job.call.op is CUT:
        tools = [tools[index] for index in built.missed]
    elif built.body.counts.pieces or len(tools) > 1:
        return
    if tools and target.kind != "surface":
        from pacdsl.runtimes.guards.point_check import shared_point

        if place := shared_point(target, tools):
            raise failure(job.call.op.name, f"overlooks that the shapes overlap at {show_point(place)}", place)


def size_range(op: str, sizes: Sequence[float]) -> tuple[float, float]:
    """The least and the most that a boolean of operands of these volumes, areas or lengths can measure."""
    if op == "union":
        return max(sizes), sum(sizes)
    return (sizes[0] - sum(sizes[1:]), sizes[0]) if op == "cut" else (0.0, min(sizes))


def _check_size(op: str, stage: Stage) -> None:
    operands = list(map(size_of, stage.operands))
    least, most = (0.0, operands[0]) if stage.result.kind == "surface" else size_range(op, operands)
    found = size_of(stage.result)
    if not least - slack(stage.operands) <= found <= most + slack(stage.operands):
        power = 3 if stage.result.kind == "solid" else 2
        sizes = (show_length(size, power) for size in (found, max(least, 0.0), most))
        raise failure(op, "measures {}, but must lie between {} and {}".format(*sizes))


def size_of(body: BrepBody) -> float:
    if not body.counts.pieces:
        return 0.0
    return body.mass.volume if body.kind == "solid" else body.length if body.kind == "curve" else body.mass.area


def slack(operands: Sequence[BrepBody]) -> float:
    """How far a right result's size may be off, through the drift of its boundary and through integration."""
    same_kind = [body for body in operands if body.kind == operands[0].kind]
    return sum(
        CLEARANCE * (body.mass.area if body.kind == "solid" else 4 * size_of(body) ** 0.5) / 2 + 1e-5 * size_of(body)
        for body in same_kind
    )


def failure(op: str, problem: str, place: Place | None = None) -> Fault:
    return Fault("boolean-failed", f"the kernel's result for this {_NAMES.get(op, op)} {problem}", HINT, place=place)


@explain(*BOOLEANS)
def _one_code(job: Job[NoArgs], fault: Fault) -> Fault | None:
    if fault.code == "boolean-failed":
        return None
    message = f"the kernel couldn't make a sound {job.call.kind} of this {_NAMES[job.call.op.name]}"
    return Fault("boolean-failed", f"{message}; surfaces that are tangent or almost coincide are the usual cause", HINT)

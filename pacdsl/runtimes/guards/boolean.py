"""The checks on a union, a cut or an intersection, and other orders in which to try one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import dist

from pacdsl.compiler import instructions as ops
from pacdsl.dsl.diagnostics import Fault, Place
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.guards.registry import Job, after, detour, explain, shortcut
from pacdsl.runtimes.guards.solid import HINT
from pacdsl.runtimes.guards.transforms import through, unmoved
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.kernel.protocol import Built, Stage

BOOLEANS = ("union", "cut", "intersect")
_NAMES = {"union": "union", "cut": "cut", "intersect": "intersection"}
# A rescue may move a surface this far, in mm.
_DRIFT = 1e-3
# Past this many operands, going one at a time would take minutes.
_MOST_IN_TURN = 40


@shortcut(*BOOLEANS)
def _with_itself(job: Job) -> Built | None:
    """Identical shapes are the hardest case for a kernel, and need none."""
    first, *others = job.node.inputs
    if job.call.op == "cut" and others and all(other.key == first.key for other in others):
        return Built(job.kernel.empty(job.call.kind), stages=())
    different = list({node.key: node for node in job.node.inputs}.values())
    if len(different) == 1:
        return Built(job.call.inputs[0], stages=())
    if job.call.op == "union" and len(different) < len(job.node.inputs):
        return job.again(different)._replace(stages=())
    return None


@shortcut("union", "intersect")
def _with_a_near_copy(job: Job) -> Built | None:
    """A kernel can spend minutes on a shape and a copy that has barely moved. The first stands for both."""
    if len(job.node.inputs) != 2:
        return None
    (one, these), (other, those) = map(unmoved, job.node.inputs)
    if one.key != other.key:
        return None
    corners = product(*zip(*job.build(one).body.bounds, strict=True))
    if any(dist(through(these, (x, y, z)), through(those, (x, y, z))) > _DRIFT / 2 for x, y, z in corners):
        return None
    return Built(job.call.inputs[0], rescue="took a copy within 0.0005 mm for its original", stages=())


@after(*BOOLEANS)
def _check(job: Job, built: Built) -> None:
    op = job.call.op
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


@after("cut", "intersect")
def _really_missed(job: Job, built: Built) -> None:
    """A kernel that fails to intersect two shapes reports just what it does when they are apart."""
    target, *tools = job.call.inputs
    if job.call.op == "cut":
        tools = [tools[index] for index in built.missed]
    elif built.body.counts.pieces or len(tools) > 1:
        return
    if tools and target.kind != "surface":
        from pacdsl.runtimes.guards.point_check import shared_point

        if place := shared_point(target, tools):
            raise failure(job.call.op, f"overlooks that the shapes overlap at {show_point(place)}", place)


def _check_size(op: str, stage: Stage) -> None:
    first, *others = map(size_of, stage.operands)
    if stage.result.kind == "surface":
        least, most = 0.0, first
    elif op == "union":
        least, most = max(first, *others), first + sum(others)
    elif op == "cut":
        least, most = first - sum(others), first
    else:
        least, most = 0.0, min(first, *others)
    found = size_of(stage.result)
    if not least - slack(stage.operands) <= found <= most + slack(stage.operands):
        power = 3 if stage.result.kind == "solid" else 2
        sizes = (show_length(size, power) for size in (found, max(least, 0.0), most))
        raise failure(op, "measures {}, but must lie between {} and {}".format(*sizes))


def size_of(body: Body) -> float:
    if not body.counts.pieces:
        return 0.0
    return body.mass.volume if body.kind == "solid" else body.length if body.kind == "curve" else body.mass.area


def slack(operands: Sequence[Body]) -> float:
    """How far a right result's size may be off, through the drift of its boundary and through integration."""
    same_kind = [body for body in operands if body.kind == operands[0].kind]
    return sum(
        _DRIFT * (body.mass.area if body.kind == "solid" else 4 * size_of(body) ** 0.5) / 2 + 1e-5 * size_of(body)
        for body in same_kind
    )


def failure(op: str, problem: str, place: Place | None = None) -> Fault:
    return Fault("boolean-failed", f"the kernel's result for this {_NAMES.get(op, op)} {problem}", HINT, place=place)


@detour("union", "cut")
def _one_at_a_time(job: Job) -> Iterator[Built]:
    """Applies the tools one at a time.

    Each step then has its own rescues, and tools that are hard on each other needn't meet.
    """
    first, *others = job.node.inputs
    if not 1 < len(others) <= _MOST_IN_TURN:
        return
    result, missed = first, []
    for index, other in enumerate(others):
        result = ops.union([result, other]) if job.call.op == "union" else ops.cut(result, [other])
        if job.build(result).missed and job.again([first, other]).missed:
            missed.append(index)
    yield Built(job.build(result).body, tuple(missed), "took the shapes one at a time")


@explain(*BOOLEANS)
def _one_code(job: Job, fault: Fault) -> Fault | None:
    if fault.code == "boolean-failed":
        return None
    message = f"the kernel couldn't make a sound {job.call.kind} of this {_NAMES[job.call.op]}"
    return Fault("boolean-failed", f"{message}; surfaces that are tangent or almost coincide are the usual cause", HINT)

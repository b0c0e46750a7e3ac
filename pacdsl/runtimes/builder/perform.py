"""Performs operations under guard: prepare, check, build, check again, rescue, explain."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pacdsl.compiler.instructions import CUT, DRILL, UNION
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.examples import by_examples
from pacdsl.runtimes.geometry.mesh import EMPTY
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.guards.largest_size import timing_trials
from pacdsl.runtimes.guards.patience import CHECK_SECONDS, attempt_seconds, limited, operation_seconds
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.guards.solid import check_solid
from pacdsl.runtimes.kernel.errors import HINT, kernel_trying
from pacdsl.runtimes.kernel.mesh_body import MESH_KINDS, MeshBody
from pacdsl.runtimes.kernel.protocol import Built, Kernel, RunsInProcess
from pacdsl.runtimes.kernel.watch import LONGER, MOST_LOSSES, RESTART_SECONDS, WATCH, Allowance, attempt_key
from pacdsl.runtimes.lowering.selection import resolved


def perform(kernel: Kernel, jobs: Sequence[Job[Any]]) -> list[Built | Fault]:
    """Performs independent jobs. Their first attempts go to a kernel elsewhere as one batch."""
    results: dict[int, Built | Fault] = {}
    ready: dict[int, tuple[Job[Any], list[str | None]]] = {}
    for index, job in enumerate(jobs):
        try:
            with kernel_trying(f"examine the shapes for this `{job.call.op}`"), timing_trials(job):
                if quick := (
                    _with_empty_inputs(job)
                    or _on_meshes(job)
                    or by_examples(job := job._replace(call=resolved(job.call)), _guarded)
                    or _shortcut(job := _prepared(job))
                ):
                    results[index] = quick
                else:
                    first, *rest = _strategies(job)
                    ready[index] = _using(job, first), rest
        except Fault as fault:
            results[index] = fault
    at_once = []
    if ready and not isinstance(kernel, RunsInProcess):
        at_once = kernel.build([job.call for job, _ in ready.values()])
    for number, (index, (job, rest)) in enumerate(ready.items()):
        allowance = Allowance(WATCH.get(), operation_seconds(kernel, job.call))
        outcome = _checked(job, at_once[number]) if at_once else _attempted(job, allowance)
        results[index] = _rescued(job, outcome, rest, allowance) if isinstance(outcome, Fault) else outcome
    return [results[index] for index in range(len(jobs))]


def _with_empty_inputs(job: Job[Any]) -> Built | None:
    """The result if an input is empty: an empty shape stays empty, and an empty tool does nothing.

    Whether that is an error depends on the use.
    """
    op, inputs = job.call.op, job.call.inputs
    full = [index for index, body in enumerate(inputs) if body.counts.pieces]
    if len(full) == len(inputs):
        return None
    if not (full and (op is UNION or ((op.takes_tools or op.selects) and full[0] == 0))):
        misses = len(job.call.args["holes"]) if op is DRILL else len(inputs) - 1 if op is CUT else 0
        if job.call.kind in MESH_KINDS:
            return MeshBody(EMPTY, job.call.kind, sound=True).built(tuple(range(misses)))
        return Built(job.kernel.empty(job.call.kind), tuple(range(misses)))
    if op.selects:
        return None
    built = job.again([job.node.inputs[index] for index in full])
    if op is not CUT:
        return built
    missed = {full[tool + 1] for tool in built.missed} | set(range(len(inputs))).difference(full)
    return built._replace(missed=tuple(sorted(index - 1 for index in missed)))


def _on_meshes(job: Job[Any]) -> Built | None:
    """The result if a mesh goes in or comes out, since kernels and their hooks know only exact shapes."""
    call = job.call
    if call.kind not in MESH_KINDS and not any(body.kind in MESH_KINDS for body in call.inputs):
        return None
    for build in registry.on_meshes.functions[call.op]:
        for check in registry.before.functions[call.op] if call.op.makes_mesh else ():
            check(job)
        built = build(job)
        for after in registry.after.functions[call.op] if call.op.makes_mesh else ():
            after(job, built)
        return built
    raise Fault("not-exact", f"`{call.op}` needs exact faces and edges, and a mesh has only triangles", "use a solid")


def _prepared(job: Job[Any]) -> Job[Any]:
    for prepare in registry.prepare.functions[job.call.op]:
        job = job._replace(call=prepare(job))
    for check in registry.before.functions[job.call.op]:
        check(job)
    return job


def _guarded(job: Job[Any]) -> Built | None:
    """The result of the first of the kernel's strategies that passes. Detours would work on the node's own inputs."""
    job = _prepared(job)
    allowance = Allowance(WATCH.get(), operation_seconds(job.kernel, job.call))
    outcomes = (_attempted(_using(job, strategy), allowance) for strategy in _strategies(job))
    return next((outcome for outcome in outcomes if isinstance(outcome, Built)), None)


def _shortcut(job: Job[Any]) -> Built | None:
    for shortcut in registry.shortcut.functions[job.call.op]:
        if (built := shortcut(job)) and not isinstance(_checked(job, built), Fault):
            return built
    return None


def _strategies(job: Job[Any]) -> list[str | None]:
    strategies = [None, *job.kernel.rescues(job.call)]
    for order in registry.order.functions[job.call.op]:
        strategies = order(job, strategies)
    return strategies


def _using(job: Job[Any], rescue: str | None) -> Job[Any]:
    return job._replace(call=job.call._replace(rescue=rescue))


def _attempted(job: Job[Any], allowance: Allowance) -> Built | Fault:
    """One strategy's result, checked. A crash or a spin, in the making or in the checking, costs only this attempt."""
    watch, kernel, call = WATCH.get(), job.kernel, job.call
    key, to = attempt_key(job.node.key, call.rescue), f"build this `{call.op}`"
    if len(watch.losses) >= MOST_LOSSES:
        return Fault("kernel-failed", f"the kernel crashed or stalled each time that it tried to {to}", HINT)
    left = max(allowance.left, RESTART_SECONDS) if allowance.left > 0 else 0.0
    try:
        with watch.attempt(key, to, min(attempt_seconds(kernel, call), left)), kernel_trying(to):
            (built,) = kernel.build([call])
            if isinstance(built, Fault):
                raise built
        with kernel_trying(to):
            # A result that is right by construction has next to no checks, so it isn't weighed.
            weighed = () if built.stages == () else (built.body,)
            seconds = max(allowance.left, limited(kernel, call, CHECK_SECONDS, *weighed))
        with watch.attempt(key, to, seconds):
            if isinstance(outcome := _checked(job, built), Fault):
                raise outcome
            return outcome
    except Fault as fault:
        return fault


def _checked(job: Job[Any], attempt: Built | Fault) -> Built | Fault:
    if isinstance(attempt, Built):
        try:
            with kernel_trying(f"check the result of this `{job.call.op}`"):
                for check in (check_solid, *registry.after.functions[job.call.op]):
                    check(job, attempt)
        except Fault as fault:
            return fault
    return attempt


def _rescued(job: Job[Any], fault: Fault, rescues: Sequence[str | None], allowance: Allowance) -> Built | Fault:
    watch, key = WATCH.get(), job.node.key
    faults, times = [fault], [allowance.spent]
    for rescue in rescues:
        # A boolean's strategies all intersect the same surfaces, and one that is cut short costs a process.
        if job.call.op.boolean and sum(seconds > allowance.left for seconds in times) > 1:
            allowance.seconds = 0.0
        if isinstance(outcome := _attempted(_using(job, rescue), allowance), Built):
            return outcome
        faults.append(outcome)
        times.append(allowance.spent - sum(times))
    fault = next((found for found in faults if found.place), fault)
    job = _using(job, None)
    for number, detour in enumerate(registry.detour.functions[job.call.op]):
        timed = watch.attempt(f"{key} detour {number}", "rescue it", allowance.left)
        with suppress(Fault), kernel_trying("rescue it"), timed:
            for attempt in detour(job):
                if isinstance(outcome := _checked(job, attempt), Built):
                    return outcome
    cut_short = allowance.left <= 0 or any(LONGER in (found.hint or "") for found in faults)
    for number, explain in enumerate(registry.explain.functions[job.call.op]):
        watched = watch.attempt(f"{key} why {number}", "explain it")
        with suppress(Fault), kernel_trying("explain it"), watched, timing_trials(job, allowance):
            if reason := explain(job, fault):
                fault = reason
                break
    if cut_short and LONGER not in (fault.hint or ""):
        return Fault(fault.code, fault.message, ", or ".join(filter(None, (fault.hint, LONGER))), place=fault.place)
    return fault

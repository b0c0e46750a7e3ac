"""Performs operations under guard: prepare, check, build, check again, rescue, explain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pacdsl.compiler.instructions import (
    CUT,
    DRILL,
    UNION,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.guards.solid import check_solid
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.protocol import Built, Kernel
from pacdsl.runtimes.lowering.selection import resolved


def perform(kernel: Kernel, jobs: Sequence[Job[Any]]) -> list[Built | Fault]:
    """Performs independent jobs. Their first attempts go to the kernel as one batch."""
    results: dict[int, Built | Fault] = {}
    ready: dict[int, Job[Any]] = {}
    for index, job in enumerate(jobs):
        try:
            with kernel_trying(f"examine the shapes for this `{job.call.op}`"):
                if quick := _with_empty_inputs(job) or _shortcut(job := _prepared(job)):
                    results[index] = quick
                else:
                    ready[index] = job
        except Fault as fault:
            results[index] = fault
    attempts = kernel.build([job.call for job in ready.values()]) if ready else []
    for (index, job), attempt in zip(ready.items(), attempts, strict=True):
        outcome = _checked(job, attempt)
        results[index] = _rescued(job, outcome) if isinstance(outcome, Fault) else outcome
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
        return Built(job.kernel.empty(job.call.kind), tuple(range(misses)))
    if op.selects:
        return None
    built = job.again([job.node.inputs[index] for index in full])
    if op is not CUT:
        return built
    missed = {full[tool + 1] for tool in built.missed} | set(range(len(inputs))).difference(full)
    return built._replace(missed=tuple(sorted(index - 1 for index in missed)))


def _prepared(job: Job[Any]) -> Job[Any]:
    job = job._replace(call=resolved(job.call))
    for prepare in registry.prepare.functions[job.call.op]:
        job = job._replace(call=prepare(job))
    for check in registry.before.functions[job.call.op]:
        check(job)
    return job


def _shortcut(job: Job[Any]) -> Built | None:
    for shortcut in registry.shortcut.functions[job.call.op]:
        if (built := shortcut(job)) and not isinstance(_checked(job, built), Fault):
            return built
    return None


def _checked(job: Job[Any], attempt: Built | Fault) -> Built | Fault:
    if isinstance(attempt, Built):
        try:
            with kernel_trying(f"check the result of this `{job.call.op}`"):
                for check in (check_solid, *registry.after.functions[job.call.op]):
                    check(job, attempt)
        except Fault as fault:
            return fault
    return attempt


def _rescued(job: Job[Any], fault: Fault) -> Built | Fault:
    for attempt in _other_ways(job):
        if isinstance(outcome := _checked(job, attempt), Built):
            return outcome
    for explain in registry.explain.functions[job.call.op]:
        with suppress(Fault), kernel_trying("explain it"):
            if reason := explain(job, fault):
                return reason
    return fault


def _other_ways(job: Job[Any]) -> Iterator[Built | Fault]:
    for rescue in job.kernel.rescues(job.call):
        yield from job.kernel.build([job.call._replace(rescue=rescue)])
    for detour in registry.detour.functions[job.call.op]:
        with suppress(Fault), kernel_trying("rescue it"):
            yield from detour(job)

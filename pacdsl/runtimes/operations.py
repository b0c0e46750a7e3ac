"""Doing operations under guard: prepare, check, build, check again, rescue, explain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel import Built, Kernel


def perform(kernel: Kernel, jobs: Sequence[Job]) -> list[Built | Fault]:
    """Independent jobs. Their first attempts go to the kernel as one batch."""
    results: dict[int, Built | Fault] = {}
    ready: dict[int, Job] = {}
    for index, job in enumerate(jobs):
        try:
            job = _prepared(job)
            if quick := _shortcut(job):
                results[index] = quick
            else:
                ready[index] = job
        except Fault as fault:
            results[index] = fault
    attempts = kernel.build([job.call for job in ready.values()])
    for (index, job), attempt in zip(ready.items(), attempts, strict=True):
        outcome = _checked(job, attempt)
        results[index] = _rescued(job, outcome) if isinstance(outcome, Fault) else outcome
    return [results[index] for index in range(len(jobs))]


def _prepared(job: Job) -> Job:
    for prepare in registry.prepare.functions[job.call.op]:
        job = job._replace(call=prepare(job))
    for check in registry.before.functions[job.call.op]:
        check(job)
    return job


def _shortcut(job: Job) -> Built | None:
    for shortcut in registry.shortcut.functions[job.call.op]:
        if (built := shortcut(job)) and not isinstance(_checked(job, built), Fault):
            return built
    return None


def _checked(job: Job, attempt: Built | Fault) -> Built | Fault:
    if isinstance(attempt, Built):
        try:
            for check in registry.after.functions[job.call.op]:
                check(job, attempt)
        except Fault as fault:
            return fault
    return attempt


def _rescued(job: Job, fault: Fault) -> Built | Fault:
    for attempt in _other_ways(job):
        if isinstance(outcome := _checked(job, attempt), Built):
            return outcome
    for explain in registry.explain.functions[job.call.op]:
        if reason := explain(job, fault):
            return reason
    return fault


def _other_ways(job: Job) -> Iterator[Built | Fault]:
    for rescue in job.kernel.rescues(job.call):
        yield from job.kernel.build([job.call._replace(rescue=rescue)])
    for detour in registry.detour.functions[job.call.op]:
        with suppress(Fault):
            yield from detour(job)

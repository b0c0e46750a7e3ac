"""Blends a solid with many holes, pockets or bosses by blending small samples of it, each under every guard."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pacdsl.compiler.instructions import BLENDS
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards.largest_size import unexplained
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.protocol import Built, TakesSamples


def by_examples(job: Job[Any], guarded: Callable[[Job[Any]], Built | None]) -> Built | None:
    """The result, or None if the whole solid must be blended at once. That also explains whatever went wrong here."""
    call = job.call
    if call.op not in BLENDS or not isinstance(job.kernel, TakesSamples):
        return None
    try:
        with unexplained(), kernel_trying("take samples of this solid"):
            found = job.kernel.samples_of(call.inputs[0], call.args["edges"], call.args["size"])
            results = []
            for sample, edges in found.samples:
                part = call._replace(inputs=(sample,), args={**call.args, "edges": edges})
                if not (result := guarded(job._replace(call=part))):
                    return None
                results.append(result)
            body = found.assembled([result.body for result in results])
    except Fault:
        return None
    return Built(body, rescue=next((result.rescue for result in results if result.rescue), None), stages=())

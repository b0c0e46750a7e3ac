"""Blends a solid with many holes, pockets or bosses by blending small samples of it, each under every guard."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pacdsl.compiler.instructions import BLENDS, Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards.largest_size import unexplained
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.parallel import forked_map
from pacdsl.runtimes.kernel.protocol import Built, TakesSamples


def by_examples(job: Job[Any], guarded: Callable[[Job[Any]], Built | None]) -> Built | None:
    """The result, or None if the whole solid must be blended at once. That also explains whatever went wrong here."""
    call = job.call
    if call.op not in BLENDS or not isinstance(job.kernel, TakesSamples):
        return None

    def blended(sample: tuple[BrepBody, tuple[Vec, ...]]) -> tuple[bytes, str | None]:
        part = call._replace(inputs=sample[:1], args={**call.args, "edges": sample[1]})
        if not (result := guarded(job._replace(call=part))):
            raise ArithmeticError("a sample can't be blended")
        return job.kernel.dump(result.body), result.rescue

    try:
        with unexplained(), kernel_trying("take samples of this solid"):
            found = job.kernel.samples_of(call.inputs[0], call.args["edges"], call.args["size"])
            results = forked_map(blended, found.samples)
            body = found.assembled([job.kernel.restore(dump, call.kind) for dump, _ in results])
    except Fault:
        return None
    return Built(body, rescue=next((rescue for _, rescue in results if rescue), None), stages=())

"""The kernel interface on OpenCASCADE."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature
from typing import Any

import cadquery
import OCP

from pacdsl.compiler.graph import Kind
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.body import Body
from pacdsl.runtimes.cadquery import ops  # noqa: F401  (fills WAYS)
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.registry import WAYS
from pacdsl.runtimes.kernel import Built, Call


class CadQueryKernel:
    identity = f"cadquery {cadquery.__version__}, OpenCASCADE {OCP.__version__}"
    batch_size = 1

    def build(self, calls: Sequence[Call]) -> list[Built | Fault]:
        return [_attempt(call) for call in calls]

    def rescues(self, call: Call) -> Sequence[str]:
        return [rescue for rescue in WAYS[call.op] if rescue]

    def dump(self, body: Body) -> bytes:
        return (body if isinstance(body, OcctBody) else OcctBody(body.shape, body.kind)).dump()

    def restore(self, data: bytes, kind: Kind) -> Body:
        return OcctBody.restore(data, kind)


def _attempt(call: Call) -> Built | Fault:
    way = WAYS[call.op][call.rescue]
    args = {**call.args, "kind": call.kind} if _takes_kind(way) else call.args
    try:
        made = way(*(body.shape for body in call.inputs), **args)
    except Fault as fault:
        return fault
    except MemoryError:
        raise
    # OCP's exceptions share no base class, and CadQuery turns some of them into ValueError and its like.
    except Exception as failure:
        detail = ": ".join(filter(None, (type(failure).__name__, str(failure).strip())))
        return Fault(
            "kernel-failed",
            f"the kernel couldn't build this `{call.op}` ({detail})",
            "change a size slightly, so that no faces or edges barely touch",
        )
    made, missed = made if isinstance(made, tuple) else (made, ())
    body = OcctBody.of_members(made, call.kind) if isinstance(made, list) else OcctBody(made, call.kind)
    return Built(body, tuple(missed), call.rescue)


@cache
def _takes_kind(way: Callable[..., Any]) -> bool:
    return "kind" in signature(way).parameters

"""Turning an operation's query into points, which any kernel can find again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Features
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.guards.registry import Job, prepare
from pacdsl.runtimes.holes import Hole
from pacdsl.runtimes.kernel import Call
from pacdsl.runtimes.queries import select
from pacdsl.runtimes.topology import Feature


@prepare("fillet", "chamfer")
def _edges_to_blend(job: Job) -> Call:
    return _with(job.call, edges=_points(_matches(job.call, "edges")))


@prepare("shell")
def _faces_to_open(job: Job) -> Call:
    return _with(job.call, open=_points(_matches(job.call, "faces")) if job.call.args["query"] else ())


@prepare("find")
def _features_to_find(job: Job) -> Call:
    matches = _matches(job.call, None)
    if any(isinstance(each, Hole) and not each.faces for each in matches):
        raise Fault("no-match", "a hole in a flat shape has no wall to find", 'find its rim: `edges(kind="circle")`')
    return _with(job.call, features=tuple(each.points for each in matches))


def _matches(call: Call, of: Features | None) -> list[Feature]:
    return select(call.inputs[0], call.args["query"], call.inputs[1:], of)


def _points(features: Sequence[Feature]) -> tuple[Vec, ...]:
    return tuple(point for feature in features for point in feature.points)


def _with(call: Call, **points: Any) -> Call:
    args = {name: value for name, value in call.args.items() if name != "query"}
    return call._replace(inputs=call.inputs[:1], args=args | points)

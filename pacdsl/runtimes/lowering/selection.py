"""Turning an operation's query into points, which any kernel can find again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Features
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.queries import select
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.holes import Hole
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.kernel.topology import Feature


def resolved(job: Job) -> Call:
    resolve = {
        "fillet": _edges_to_blend,
        "chamfer": _edges_to_blend,
        "shell": _faces_to_open,
        "find": _features_to_find,
    }
    return resolve[job.call.op](job) if job.call.op in resolve else job.call


def _edges_to_blend(job: Job) -> Call:
    return _with(job.call, edges=_points(_matches(job.call, "edges")))


def _faces_to_open(job: Job) -> Call:
    return _with(job.call, open=_points(_matches(job.call, "faces")) if job.call.args["query"] else ())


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

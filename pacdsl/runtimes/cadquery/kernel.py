"""The kernel interface on OpenCASCADE."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature
from typing import Any
from weakref import WeakKeyDictionary

import cadquery
import OCP
from cadquery import Compound, Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import EXTRUDE, REGION, Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody, PrismBody
from pacdsl.runtimes.cadquery.boolean import thread_repeat
from pacdsl.runtimes.cadquery.far import near_origin
from pacdsl.runtimes.cadquery.fillet.by_examples import Examples
from pacdsl.runtimes.cadquery.polygon_body import region_body
from pacdsl.runtimes.cadquery.registry import STRATEGIES, OpResult
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.protocol import Built, Call, RunsInProcess, Sampled, Stage
from pacdsl.runtimes.occt.weight import control_points

# By body. Moved copies are counted as their original.
_CONTROL_POINTS: WeakKeyDictionary[BrepBody, int] = WeakKeyDictionary()


class CadQueryKernel(RunsInProcess):
    identity = f"cadquery {cadquery.__version__}, OpenCASCADE {OCP.__version__}"
    batch_size = 1

    def build(self, calls: Sequence[Call[Any]]) -> list[Built | Fault]:
        return [near_origin(call, _attempt) for call in calls]

    def rescues(self, call: Call[Any]) -> Sequence[str]:
        return [rescue for rescue in STRATEGIES[call.op] if rescue]

    def control_points(self, body: BrepBody) -> int:
        body = body.original[0] if body.original else body
        if body not in _CONTROL_POINTS:
            _CONTROL_POINTS[body] = control_points(body.shape.wrapped, of_edges=body.kind in ("curve", "sketch"))
        return _CONTROL_POINTS[body]

    def empty(self, kind: Kind) -> BrepBody:
        return OcctBody(Compound.makeCompound([]), kind, valid=True)

    def repeat_slice(self, solid: BrepBody, start: Vec, advance: Vec, repeats: int) -> BrepBody | None:
        return thread_repeat.repeat_slice(solid.shape, start, advance, repeats)

    def samples_of(self, solid: BrepBody, edges: Sequence[Vec], size: float) -> Sampled:
        return Examples(solid, edges, size)

    def dump(self, body: BrepBody) -> bytes:
        return (body if isinstance(body, OcctBody) else OcctBody(body.shape, body.kind)).dump()

    def restore(self, data: bytes, kind: Kind) -> BrepBody:
        return OcctBody.restore(data, kind)


def arguments_for(call: Call[Any]) -> dict[str, Any]:
    wanted = _parameters(STRATEGIES[call.op][call.rescue].function)
    about = {"kind": call.kind, "op": call.op.name}
    return {**call.args, **{name: value for name, value in about.items() if name in wanted}}


def _attempt(call: Call[Any]) -> Built | Fault:
    function, done = STRATEGIES[call.op][call.rescue]
    try:
        with kernel_trying(f"build this `{call.op}`"):
            made = function(*(body.shape for body in call.inputs), **arguments_for(call))
    except Fault as fault:
        return fault
    if isinstance(made, list):
        return Built(OcctBody.of_members(made, call.kind), rescue=done)
    if call.op is REGION:
        return Built(region_body(made, **call.args))
    if call.op is EXTRUDE and isinstance(made, OpResult):
        return Built(PrismBody(made.shape, call.inputs[0], call.args["height"]), stages=())
    return _built(call, made if isinstance(made, OpResult) else OpResult(made), done)


def _built(call: Call[Any], made: OpResult, done: str | None) -> Built:
    # A shape that is an input, or serves twice, keeps one body and so is measured once.
    bodies: dict[int, BrepBody] = {id(body.shape): body for body in call.inputs}

    def body_of(shape: Shape, kind: Kind, valid: bool | None = None) -> BrepBody:
        if id(shape) not in bodies or bodies[id(shape)].kind != kind:
            bodies[id(shape)] = OcctBody(shape, kind, valid)
        return bodies[id(shape)]

    if made.stages is None:
        return Built(body_of(made.shape, call.kind), made.missed, done, warnings=made.warnings)
    stages = tuple(
        Stage(
            (body_of(first, call.inputs[0].kind), *(body_of(other, call.inputs[-1].kind) for other in others)),
            body_of(result, call.kind),
            doubtful,
        )
        for (first, *others), result, doubtful in made.stages
    )
    return Built(body_of(made.shape, call.kind, valid=True), made.missed, done, stages)


@cache
def _parameters(function: Callable[..., Any]) -> set[str]:
    return set(signature(function).parameters)

"""Builds shapes afresh and notes the kernel call that made each, for writing them as a script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pacdsl.compiler.graph import Kind, Node, Op, inputs_first
from pacdsl.compiler.instructions import ITEM, SINGULAR, TRANSFORM, NoArgs, Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.graph import Builder, Failure
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.builder.store import Entry
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Call

# Things that a kernel does which no plan asks for by name.
EMPTY = Op("empty", NoArgs)
REPEAT_SLICE = Op("repeat_slice", dict)


class Recording(NamedTuple):
    """Besides a kernel's operations, a call may be `item`, `empty` or `repeat_slice`.

    `bodies` has the roots, and all that they are made from.
    """

    bodies: dict[Node, BrepBody]
    made_by: dict[BrepBody, Call[Any]]


class Recorder(CadQueryKernel):
    def __init__(self) -> None:
        self.made_by: dict[BrepBody, Call[Any]] = {}

    def build(self, calls: Sequence[Call[Any]]) -> list[Built | Fault]:
        outcomes = super().build(calls)
        for call, outcome in zip(calls, outcomes, strict=True):
            if isinstance(outcome, Built) and outcome.body not in call.inputs:
                self.made_by[outcome.body] = call
        return outcomes

    def empty(self, kind: Kind) -> BrepBody:
        self.made_by[body := super().empty(kind)] = Call(EMPTY, kind, (), {})
        return body

    def repeat_slice(self, solid: BrepBody, start: Vec, advance: Vec, repeats: int) -> BrepBody | None:
        if body := super().repeat_slice(solid, start, advance, repeats):
            self.made_by[body] = Call(
                REPEAT_SLICE, "solid", (solid,), {"start": start, "advance": advance, "repeats": repeats}
            )
        return body


def record(plan_builder: PlanBuilder, roots: Sequence[Node]) -> Recording:
    """The plain graph is preferred, because it has every named step."""
    recorder = Recorder()
    builder = Builder(recorder)
    builder.build(roots)
    built = {
        root: plan_builder.built_as[root] if isinstance(builder.results[root.key], Failure) else root for root in roots
    }
    bodies = {root: builder.body(node) for root, node in built.items()}
    made_by = recorder.made_by
    for node in inputs_first(built.values()):
        body = bodies.setdefault(node, builder.body(node))
        if node.op is TRANSFORM:
            made_by.setdefault(body, Call(node.op, node.kind, (builder.body(node.inputs[0]),), node.args))
    for body in [body for body in made_by if body.kind in SINGULAR]:
        for index, member in enumerate(body.members):
            made_by.setdefault(member, Call(ITEM, member.kind, (body,), {"index": index}))
    # Guards move shapes too, with no call to the kernel.
    for result in builder.results.values():
        if isinstance(result, Entry) and result.body and (original := result.body.original):
            made_by.setdefault(result.body, Call(TRANSFORM, result.body.kind, original[:1], {"matrix": original[1]}))
    return Recording(bodies, made_by)

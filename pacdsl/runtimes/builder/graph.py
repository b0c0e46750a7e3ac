"""Builds a graph: only what is asked for, each node once, and from the store where it can."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import inf
from time import perf_counter
from typing import Any, NamedTuple

from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.measures import measure
from pacdsl.runtimes.builder.perform import perform
from pacdsl.runtimes.builder.store import Entry, Note, Store
from pacdsl.runtimes.guards.patience import delay_of
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Call, Kernel
from pacdsl.runtimes.kernel.watch import WATCH, Allowance

_COSTLY_SECONDS = 2.0


class Failure(NamedTuple):
    """`node` is where it went wrong: the node asked for, or something that it is made from.

    It is `costly` if it took seconds or a process to find out.
    """

    node: Node
    fault: Fault
    costly: bool = False


class Builder:
    def __init__(
        self,
        kernel: Kernel,
        store: Store | None = None,
        on_start: Callable[[Node, int, int], None] = lambda node, done, total: None,
    ) -> None:
        self.kernel = kernel
        self.results: dict[str, Entry | Failure] = {}
        self.seconds: dict[str, float] = {}
        self._delays: dict[str, float] = {}
        self._store = store
        self._on_start = on_start
        self._total = 0
        self._depth = 0

    def build(self, roots: Iterable[Node]) -> None:
        waves = self._waves(roots)
        self._total += sum(map(len, waves))
        self._depth += 1
        try:
            for wave in waves:
                for start in range(0, len(wave), self.kernel.batch_size):
                    self._build_batch(wave[start : start + self.kernel.batch_size])
        finally:
            self._depth -= 1

    def entry(self, node: Node) -> Entry:
        if node.key not in self.results:
            self.build([node])
        result = self.results[node.key]
        if isinstance(result, Failure):
            raise result.fault
        return result

    def built(self, node: Node) -> Built:
        entry = self.entry(node)
        assert entry.body is not None
        note = entry.notes.get(node.key, Note())
        return Built(entry.body, note.missed, note.rescue)

    def body(self, node: Node) -> BrepBody:
        return self.built(node).body

    def value(self, node: Node) -> Any:
        return self.entry(node).value

    def _waves(self, roots: Iterable[Node]) -> list[list[Node]]:
        """What is still to build, in groups that depend only on earlier groups."""
        depths: dict[str, int] = {}
        waves: defaultdict[int, list[Node]] = defaultdict(list)
        for node in inputs_first(roots, skip=self._is_known):
            if node.key not in depths:
                depth = depths[node.key] = 1 + max((depths.get(operand.key, 0) for operand in node.inputs), default=0)
                waves[depth].append(node)
        return [waves[depth] for depth in sorted(waves)]

    def _is_known(self, node: Node) -> bool:
        if node.key not in self.results and self._store and (entry := self._store.get(node)):
            self.results[node.key] = entry
        return node.key in self.results

    def _build_batch(self, nodes: Sequence[Node]) -> None:
        jobs = []
        for node in nodes:
            if node.key in self.results:
                continue
            inputs = (self.results[operand.key] for operand in node.inputs)
            if failure := next((operand for operand in inputs if isinstance(operand, Failure)), None):
                self.results[node.key] = failure
                continue
            self._delays[node.key] = max((self._delays.get(operand.key, 0.0) for operand in node.inputs), default=0.0)
            # A rescue's own operations belong to the step that is being rescued.
            if self._depth == 1:
                WATCH.get().begin_step(self._delays[node.key])
                self._on_start(node, len(self.seconds), self._total)
            call = Call(node.op, node.kind, tuple(self.body(operand) for operand in node.inputs), node.args)
            if node.kind == "value":
                self._measure(node, call)
            else:
                jobs.append(Job(self.kernel, call, node, self.built))
        if jobs:
            started, work = perf_counter(), Allowance(WATCH.get(), inf)
            outcomes = perform(self.kernel, jobs)
            seconds, spent = (perf_counter() - started) / len(jobs), work.spent / len(jobs)
            for job, outcome in zip(jobs, outcomes, strict=True):
                if isinstance(outcome, Fault):
                    costly = seconds > _COSTLY_SECONDS or bool(WATCH.get().losses)
                    self.results[job.node.key] = Failure(job.node, outcome, costly)
                else:
                    self._delays[job.node.key] += delay_of(self.kernel, job.call, outcome.body, spent)
                    judged = job.node.op is not TRANSFORM and not job.node.op.may_find_nothing
                    empty = judged and outcome.body.counts.pieces == 0
                    note = Note(outcome.missed, empty, outcome.rescue, outcome.body.kernel, outcome.warnings)
                    self._keep(job.node, outcome.body, None, note, seconds)

    def _measure(self, node: Node, call: Call[Any]) -> None:
        started = perf_counter()
        try:
            value = measure(call.op.name, call.inputs, call.args)
        except Fault as fault:
            self.results[node.key] = Failure(node, fault)
        else:
            self._keep(node, None, value, Note(), perf_counter() - started)

    def _keep(self, node: Node, body: BrepBody | None, value: Any, note: Note, seconds: float) -> None:
        notes = {key: inherited for operand in node.inputs for key, inherited in self.entry(operand).notes.items()}
        if note != Note():
            notes[node.key] = note
        entry = self.results[node.key] = Entry(body, value, notes)
        self.seconds[node.key] = seconds
        if self._store:
            self._store.put(node, entry, seconds)

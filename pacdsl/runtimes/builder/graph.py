"""Builds a graph: only what is asked for, each node once, and from the store where it can."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any, NamedTuple

from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.instructions import (
    BLENDS,
    BOOLEANS,
    CLOSED_LOFT,
    DRILL,
    LOFT,
    OFFSET,
    RAIL_SWEEP,
    SECTION_SWEEP,
    SHELL,
    SWEEP,
    THICKEN,
    TRANSFORM,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.measures import measure
from pacdsl.runtimes.builder.perform import perform
from pacdsl.runtimes.builder.store import Entry, Note, Store
from pacdsl.runtimes.guards.patience import delay_of
from pacdsl.runtimes.guards.registry import Job
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.mesh_body import MESH_KINDS
from pacdsl.runtimes.kernel.parallel import forked_map, in_batches
from pacdsl.runtimes.kernel.protocol import Built, Call, Kernel
from pacdsl.runtimes.kernel.watch import WATCH, Allowance

_COSTLY_SECONDS = 2.0
# Many of these that don't depend on each other are shared with idle cores.
_SLOW = {LOFT, CLOSED_LOFT, SWEEP, SECTION_SWEEP, RAIL_SWEEP, THICKEN, SHELL, OFFSET, DRILL, *BLENDS, *BOOLEANS}
_FEWEST_SHARED, _MOST_SHARED, _MOST_FACES_SHARED = 8, 512, 60


class _Cost(NamedTuple):
    """Seconds by the clock, and seconds of work."""

    seconds: float
    work: float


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
        side_by_side: bool = False,
    ) -> None:
        """With `side_by_side`, forked processes may build some nodes, and the kernel here won't hear of those."""
        self.kernel = kernel
        self.results: dict[str, Entry | Failure] = {}
        self.seconds: dict[str, float] = {}
        self._delays: dict[str, float] = {}
        self._store = store
        self._on_start = on_start
        self._side_by_side = side_by_side
        self._total = 0
        self._depth = 0

    def build(self, roots: Iterable[Node]) -> None:
        wanted = {root.key: root for root in roots}
        waves = self._waves(wanted.values())
        self._total += sum(map(len, waves))
        self._depth += 1
        try:
            for wave in waves:
                self._build_wave(wave, wanted)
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

    def _build_wave(self, wave: list[Node], roots: Container[str]) -> None:
        may_share = self._side_by_side and self._depth == 1 and len(wave) >= _FEWEST_SHARED
        if may_share and len(shared := list(filter(self._can_travel, wave))) >= _FEWEST_SHARED:
            for batch in in_batches(shared, _MOST_SHARED):
                self._build_side_by_side(batch, roots)
        for batch in in_batches(wave, self.kernel.batch_size):
            for job, outcome, cost in self._performed(batch):
                self._record(job, outcome, cost)

    def _can_travel(self, node: Node) -> bool:
        """Whether the node is slow to build, and yet small to send from one process to another."""
        if node.op not in _SLOW or node.kind not in ("solid", "surface"):
            return False
        inputs = [self.results[operand.key] for operand in node.inputs]
        bodies = [entry.body for entry in inputs if isinstance(entry, Entry) and entry.body]
        exact = len(bodies) == len(inputs) and all(body.kind not in MESH_KINDS for body in bodies)
        return exact and sum(body.counts.faces for body in bodies) <= _MOST_FACES_SHARED

    def _build_side_by_side(self, nodes: Sequence[Node], roots: Container[str]) -> None:
        """Every result is saved and restored, so that it doesn't depend on which process built it.

        A node that fails in another process is left unbuilt, to be tried again here under the supervisor's eye.
        """

        def dumped(node: Node) -> tuple[bytes, Note, float] | None:
            for job, outcome, cost in self._performed([node]):
                if isinstance(outcome, Built):
                    if node.key in roots:
                        # These travel with the body, and an output will be asked for them.
                        with suppress(Fault), kernel_trying("measure this"):
                            _ = outcome.body.mass, outcome.body.bounds
                    self.seconds[node.key] = cost.seconds
                    return self.kernel.dump(outcome.body), _note(node, outcome), cost.seconds
                self._record(job, outcome, cost)
            return None

        for node, found in zip(nodes, forked_map(dumped, nodes), strict=True):
            if found:
                self._delays.setdefault(node.key, self._delay_before(node))
                self._keep(node, self.kernel.restore(found[0], node.kind), None, found[1], found[2])

    def _delay_before(self, node: Node) -> float:
        return max((self._delays.get(operand.key, 0.0) for operand in node.inputs), default=0.0)

    def _performed(self, nodes: Sequence[Node]) -> list[tuple[Job[Any], Built | Fault, _Cost]]:
        """Measures, and passes on the failures of inputs. The outcomes of the other nodes are still to be recorded."""
        jobs = []
        for node in nodes:
            if node.key in self.results:
                continue
            inputs = (self.results[operand.key] for operand in node.inputs)
            if failure := next((operand for operand in inputs if isinstance(operand, Failure)), None):
                self.results[node.key] = failure
                continue
            self._delays[node.key] = self._delay_before(node)
            # A rescue's own operations belong to the step that is being rescued.
            if self._depth == 1:
                WATCH.get().begin_step(self._delays[node.key])
                self._on_start(node, len(self.seconds), self._total)
            call = Call(node.op, node.kind, tuple(self.body(operand) for operand in node.inputs), node.args)
            if node.kind == "value":
                self._measure(node, call)
            else:
                jobs.append(Job(self.kernel, call, node, self.built))
        if not jobs:
            return []
        started, work = perf_counter(), Allowance(WATCH.get(), inf)
        outcomes = perform(self.kernel, jobs)
        cost = _Cost((perf_counter() - started) / len(jobs), work.spent / len(jobs))
        return [(job, outcome, cost) for job, outcome in zip(jobs, outcomes, strict=True)]

    def _record(self, job: Job[Any], outcome: Built | Fault, cost: _Cost) -> None:
        if isinstance(outcome, Fault):
            costly = cost.seconds > _COSTLY_SECONDS or bool(WATCH.get().losses)
            self.results[job.node.key] = Failure(job.node, outcome, costly)
        else:
            self._delays[job.node.key] += delay_of(self.kernel, job.call, outcome.body, cost.work)
            self._keep(job.node, outcome.body, None, _note(job.node, outcome), cost.seconds)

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


def _note(node: Node, built: Built) -> Note:
    judged = node.op is not TRANSFORM and not node.op.may_find_nothing
    empty = judged and built.body.counts.pieces == 0
    return Note(built.missed, empty, built.rescue, built.body.kernel, built.warnings)

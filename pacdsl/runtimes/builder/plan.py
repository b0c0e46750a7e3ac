"""Builds a plan's shapes by way of the optimised graph, and answers for each use in the plan's own terms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.optimiser.rewrite import Optimiser
from pacdsl.compiler.uses import Use, Uses
from pacdsl.compiler.values import UNKNOWN
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.runtimes.builder.graph import Builder, Failure
from pacdsl.runtimes.builder.hidden_sketches import hidden_sketch
from pacdsl.runtimes.builder.misses import is_error, verdict
from pacdsl.runtimes.builder.store import Entry, Note, Store
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Kernel, RunsInProcess
from pacdsl.runtimes.messages import OnProgress, Progress


class PlanBuilder:
    def __init__(
        self, kernel: Kernel, store: Store | None, uses: Uses, on_progress: OnProgress, *, optimise: bool
    ) -> None:
        self.builder = Builder(kernel, store, self._starting, side_by_side=isinstance(kernel, RunsInProcess))
        self.uses = uses
        self.findings: list[tuple[Use, Diagnostic]] = []
        # What was built for each plain node that was asked for, and the use that each built key was first built for.
        self.built_as: dict[Node, Node] = {}
        self.built_for: dict[str, Use] = {}
        self.notes: dict[str, Note] = {}
        self.optimiser = Optimiser() if optimise else None
        self._on_progress = on_progress
        self._last: Use | None = None
        self._judged: set[Node] = set()
        self._faulty: set[Node] = set()

    def settle(self, roots: Sequence[Node]) -> None:
        """Builds the nodes, and judges all that they are made from."""
        roots = [root for root in roots if root not in self.built_as]
        fresh = list(inputs_first(roots, skip=self._judged.__contains__))
        if not self._settle_fast(roots, fresh):
            self._settle_plain(roots, fresh)
        self._judged.update(fresh)

    def sound(self, node: Node) -> bool:
        """Whether a settled node, and all that it is made from, has no error."""
        return node not in self._faulty

    def body(self, node: Node) -> BrepBody:
        """The body of any node of the plan's graph. It raises the Fault of one that can't be built."""
        if node not in self.built_as:
            fast = self.optimiser.result(node) if self.optimiser else node
            self.builder.build([fast])
            self.built_as[node] = node if isinstance(self.builder.results[fast.key], Failure) else fast
        return self.builder.body(self.built_as[node])

    def measure(self, node: Node, uses: Uses) -> Any:
        self.settle([node])
        return self.builder.value(self.built_as[node]) if self.sound(node) else UNKNOWN

    def announce(self, doing: str, use: Use | None, done: int = 0, total: int = 0) -> None:
        self._last = use
        self._on_progress(Progress(doing, list(use.span.location()) if use else None, done, total))

    def _settle_fast(self, roots: Sequence[Node], fresh: Sequence[Node]) -> bool:
        """Builds the optimised graph.

        It gives False on an error, or on a fact that can't be traced to one use, and the plain graph then says which.
        """
        optimiser = self.optimiser
        if optimiser is None or any(
            related in self._faulty for node in (*roots, *fresh) for related in (node, *node.inputs)
        ):
            return False
        fast = [optimiser.result(root) for root in roots]
        self.builder.build(fast)
        results = [self.builder.results[node.key] for node in fast]
        if failures := [result for result in results if isinstance(result, Failure)]:
            # An operation on a selection is never merged, so its failure needn't be found again in the plain graph.
            for failure in failures:
                if failure.costly and failure.node.op.selects and (plain := optimiser.origins.get(failure.node)):
                    self.builder.results.setdefault(plain.key, failure._replace(node=plain))
            return False
        notes = _notes(results)
        self.notes.update(notes)
        doubts = {key for key, note in notes.items() if note.missed or note.empty}
        telling = doubts or any(note.warnings for note in notes.values())
        facts = {node: notes.get(optimiser.witnesses[node].key, Note()) if telling else Note() for node in fresh}
        if any(is_error(node, note, self.uses) for node, note in facts.items()):
            return False
        if doubts and doubts - {witness.key for plain, witness in optimiser.witnesses.items() if plain.op.may_miss}:
            return False
        verdicts = self._verdicts(facts)
        if any(fault.severity == "error" for _, fault in verdicts):
            return False
        self._report(verdicts)
        self.built_as.update(zip(roots, fast, strict=True))
        return True

    def _settle_plain(self, roots: Sequence[Node], fresh: Sequence[Node]) -> None:
        self.builder.build(roots)
        self.built_as.update((root, root) for root in roots)
        results = {node: self.builder.results.get(node.key) for node in fresh}
        notes = _notes(results.values())
        self.notes.update(notes)
        for node in fresh:
            result = results[node]
            if not self._faulty.isdisjoint(node.inputs):
                self._faulty.add(node)
            elif isinstance(result, Failure):
                self._report([(node, result.fault)])
            else:
                self._report(self._verdicts({node: notes.get(node.key, Note())}))

    def _verdicts(self, notes: Mapping[Node, Note]) -> list[tuple[Node, Fault]]:
        found = []
        for node, note in notes.items():
            found += [(node, Fault(*warning, severity="warning")) for warning in note.warnings]
            if fault := verdict(node, note, self.uses, self.body) or hidden_sketch(node, self.uses.of[node], self.body):
                found.append((node, fault))
        return found

    def _report(self, found: Iterable[tuple[Node, Fault]]) -> None:
        for node, fault in found:
            use = self.uses.of[node]
            self.findings.append((use, use.diagnostic(fault)))
            if fault.severity == "error":
                self._faulty.add(node)

    def _starting(self, node: Node, done: int, total: int) -> None:
        use = self.uses.of.get(self.optimiser.origins.get(node, node) if self.optimiser else node)
        if use:
            self.built_for[node.key] = use
            if not self._last or use.term is not self._last.term or done % 64 == 0:
                self.announce(f"`{use.step}` ({use.op})" if use.step else f"`{use.op}`", use, done, total)


def _notes(results: Iterable[Entry | Failure | None]) -> dict[str, Note]:
    return {key: note for result in results if isinstance(result, Entry) for key, note in result.notes.items()}

"""Keeps each document's diagnostics up to date: the type pass at once, then values, then the parameters' ranges."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Event

from lsprotocol import types as lsp

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.problems import carried_over, published
from pacdsl.apps.lsp.workspace import Workspace
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.ranges import range_warnings
from pacdsl.dsl.diagnostics import Diagnostic, has_errors, in_order

# Long enough to read the keystrokes that are already waiting.
_GATHERING_SECONDS = 0.003
_PAUSE_SECONDS = 0.4
_PATIENCE_SECONDS = 1.0


class _Superseded(Exception):
    pass


class _Round:
    """The checking of one version. It starts from the findings of the one before."""

    def __init__(self, earlier: _Round | None) -> None:
        self.of_values: list[Diagnostic] = earlier.of_values if earlier else []
        self.of_ranges: list[Diagnostic] = earlier.of_ranges if earlier else []
        self.evaluated = asyncio.Event()
        self.superseded = Event()
        self.shown: list[lsp.Diagnostic] | None = None

    def watch(self, steps: int) -> None:
        if self.superseded.is_set():
            raise _Superseded


class Reporter:
    def __init__(self, workspace: Workspace, publish: Callable[[lsp.PublishDiagnosticsParams], None]) -> None:
        self._workspace = workspace
        self._publish = publish
        self._rounds: dict[str, tuple[_Round, asyncio.Task[None]]] = {}

    def refresh(self, uris: Iterable[str]) -> None:
        for uri in uris:
            fresh = _Round(self._stop(uri))
            self._rounds[uri] = fresh, asyncio.create_task(self._check(uri, fresh))

    def forget(self, uri: str) -> None:
        self._stop(uri)
        self._publish(lsp.PublishDiagnosticsParams(uri, []))

    async def values_known(self, uri: str) -> None:
        """Or until waiting any longer would be worse than doing without them."""
        if uri in self._rounds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._rounds[uri][0].evaluated.wait(), _PATIENCE_SECONDS)

    def _stop(self, uri: str) -> _Round | None:
        if uri not in self._rounds:
            return None
        stopped, task = self._rounds.pop(uri)
        stopped.superseded.set()
        task.cancel()
        return stopped

    async def _check(self, uri: str, this: _Round) -> None:
        try:
            await asyncio.sleep(_GATHERING_SECONDS)
            analysis = self._workspace.analysis(uri)
            this.of_values, this.of_ranges = (
                list(carried_over(analysis, diagnostics)) for diagnostics in (this.of_values, this.of_ranges)
            )
            self._show(analysis, this)
            # On a thread, since a plan may take seconds to evaluate and the next keystroke mustn't wait for that.
            evaluation = await asyncio.to_thread(Evaluation, analysis.program, analysis.host, watch=this.watch)
            analysis.evaluation, this.of_values = evaluation, evaluation.diagnostics
            this.evaluated.set()
            sound = not has_errors([*analysis.program.diagnostics, *this.of_values])
            self._show(analysis, this)
            await asyncio.sleep(_PAUSE_SECONDS)
            this.of_ranges = await asyncio.to_thread(range_warnings, evaluation) if sound else []
            self._show(analysis, this)
        finally:
            # Also when the server ends, which waits for its threads.
            this.superseded.set()
            this.evaluated.set()

    def _show(self, analysis: Analysis, this: _Round) -> None:
        found = published(analysis, in_order([*analysis.program.diagnostics, *this.of_values, *this.of_ranges]))
        if found != this.shown:
            this.shown = found
            self._publish(lsp.PublishDiagnosticsParams(analysis.document.uri, found, analysis.document.version))

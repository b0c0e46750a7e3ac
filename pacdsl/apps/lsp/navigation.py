"""Definitions, references and the outline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.describing import meaning_in_broken
from pacdsl.apps.lsp.names import Mention, covers, nodes
from pacdsl.apps.lsp.workspace import Workspace
from pacdsl.dsl import syntax
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding

_KINDS = {
    syntax.Param: lsp.SymbolKind.Property,
    syntax.Step: lsp.SymbolKind.Variable,
    syntax.Broken: lsp.SymbolKind.Variable,
    syntax.Output: lsp.SymbolKind.Object,
    syntax.Function: lsp.SymbolKind.Function,
}


class Home(NamedTuple):
    """Where a name is defined. Unlike a Binding, it is the same in the analysis of each file that uses the name."""

    path: Path
    offset: int


def home(analysis: Analysis, binding: Binding) -> Home:
    assert binding.span
    return Home(analysis.document_of(binding.span.source).path, binding.span.start)


def definition(analysis: Analysis, offset: int) -> lsp.Location | None:
    if mention := analysis.names.at(offset):
        return mention.binding.span and analysis.location(mention.binding.span)
    for node in nodes(
        tuple(statement for statement in analysis.program.module.statements if covers(statement.span, offset))
    ):
        if isinstance(node, syntax.Use):
            with suppress(Fault):
                return analysis.location(Span(analysis.host.library(node.path.value, analysis.source), 0, 0))
        elif isinstance(node, syntax.Broken):
            for word in (mention for mention in node.mentions if covers(mention.span, offset)):
                binding = meaning_in_broken(analysis, word)
                # A loop's variable in such a statement has no place that the checker knows.
                if binding and binding.span and binding.role != "loop variable":
                    return analysis.location(binding.span)
    return None


def uses(workspace: Workspace, analysis: Analysis, binding: Binding) -> Iterator[tuple[Analysis, list[Mention]]]:
    """By file. Only a function and its parameters can be named in another one."""
    wanted = home(analysis, binding)
    shared = binding.role in ("function", "argument")
    for file in workspace.mentioning(binding.name, wanted.path) if shared else [analysis]:
        found = [
            one for one in file.names.mentions if one.binding.name == binding.name and home(file, one.binding) == wanted
        ]
        if found or wanted.path in file.host.sources:
            yield file, found


def references(workspace: Workspace, analysis: Analysis, offset: int, with_definition: bool) -> list[lsp.Location]:
    mention = analysis.names.at(offset)
    return [
        file.location(use.span)
        for file, found in (uses(workspace, analysis, mention.binding) if mention else ())
        for use in found
        if with_definition or not use.defines
    ]


def highlights(analysis: Analysis, offset: int) -> list[lsp.DocumentHighlight]:
    mention, kinds = analysis.names.at(offset), lsp.DocumentHighlightKind
    return [
        lsp.DocumentHighlight(analysis.positions.range(other.span), kinds.Write if other.defines else kinds.Read)
        for other in analysis.names.mentions
        if mention and other.binding is mention.binding
    ]


def symbols(analysis: Analysis) -> list[lsp.DocumentSymbol]:
    meanings, positions = dict(analysis.program.mentions), analysis.positions

    def outline(statements: Iterable[syntax.Statement]) -> Iterator[lsp.DocumentSymbol]:
        for statement in statements:
            if name := getattr(statement, "name", None):
                binding = meanings.get(name.span)
                detail = str(binding.type) if binding and not binding.type.is_error else ""
                yield lsp.DocumentSymbol(
                    name.text,
                    lsp.SymbolKind.Function if getattr(statement, "keyword", None) == "fn" else _KINDS[type(statement)],
                    positions.range(statement.span),
                    positions.range(name.span),
                    f"output {detail}".strip() if isinstance(statement, syntax.Output) else detail,
                    children=list(outline(statement.body)) if isinstance(statement, syntax.Function) else None,
                )

    return list(outline(analysis.program.module.statements))

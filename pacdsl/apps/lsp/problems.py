"""Diagnostics in the protocol's terms, with their quick fixes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lsprotocol import types as lsp

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.names import nodes
from pacdsl.dsl import syntax
from pacdsl.dsl.diagnostics import Diagnostic, Fault, Fix
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.parser import parse
from pacdsl.dsl.source import Source, Span

FIX_ALL = "source.fixAll.pacdsl"
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def _span(analysis: Analysis, found: Diagnostic) -> Span:
    if not (where := found.location):
        return Span(analysis.source, 0, 0)
    source = analysis.source_named(where.file)
    return Span(source, source.offset(where.line, where.column), source.offset(where.end_line, where.end_column))


def _converted(analysis: Analysis, found: Diagnostic, span: Span) -> lsp.Diagnostic:
    return lsp.Diagnostic(
        analysis.positions.range(span),
        found.message + f"\nhint: {found.hint}" * bool(found.hint),
        _SEVERITIES[found.severity],
        found.code,
        source="pacdsl",
        tags=[lsp.DiagnosticTag.Unnecessary] if found.code == "unused" else None,
    )


def published(analysis: Analysis, diagnostics: Iterable[Diagnostic]) -> list[lsp.Diagnostic]:
    """What is wrong in another file is shown at the `use` or the `build` that brings it in."""
    shown, brought_by = [], None
    for diagnostic in diagnostics:
        span = _span(analysis, diagnostic)
        if span.source is analysis.source:
            shown.append(_converted(analysis, diagnostic, span))
            continue
        brought_by = brought_by or _entrances(analysis)
        place = f"in {analysis.document_of(span.source).path.name}, line {span.location().line}"
        # A name that is piped into `build` isn't found.
        entrance = brought_by.get(span.source, Span(analysis.source, 0, 0))
        at_use = _converted(analysis, diagnostic._replace(message=f"{place}: {diagnostic.message}"), entrance)
        at_use.related_information = [lsp.DiagnosticRelatedInformation(analysis.location(span), diagnostic.message)]
        shown.append(at_use)
    return shown


def _entrances(analysis: Analysis) -> dict[Source, Span]:
    """For each other file, the first name in the document's `use` lines and `build` calls that leads to it."""
    found: dict[Source, Span] = {analysis.source: analysis.source.whole}

    def follow(statements: Sequence[syntax.Statement], top: Span | None) -> None:
        for name in sorted(filter(None, map(_file_named, nodes(statements))), key=lambda name: name.span.start):
            with suppress(Fault):
                file = analysis.host.library(name.value, name.span.source)
                if file not in found:
                    found[file] = top or name.span
                    follow(parse(file)[0].statements, found[file])

    follow(analysis.program.module.statements, None)
    return found


def _file_named(node: syntax.Expr | syntax.Statement) -> syntax.Text | None:
    if isinstance(node, syntax.Use):
        return node.path
    if isinstance(node, syntax.Call) and node.function.text == "build":
        first = next((value for label, value in node.arguments if label is None), None)
        return first if isinstance(first, syntax.Text) else None
    return None


def carried_over(analysis: Analysis, earlier: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """Those on lines that are still there, so that they don't flicker while the new text is being evaluated."""
    lines: dict[str, list[int]] = {}
    for diagnostic in earlier:
        where = diagnostic.location
        if where and where.file == analysis.source.path:
            for number in range(1, analysis.source.text.count("\n") + 2) if not lines else ():
                lines.setdefault(analysis.source.line(number), []).append(number)
            if same := lines.get(where.excerpt):
                _, line = min((abs(number - where.line), number) for number in same)
                yield diagnostic._replace(
                    location=where._replace(line=line, end_line=line + where.end_line - where.line)
                )


def actions(analysis: Analysis, start: int, end: int, only: Sequence[str] | None) -> list[lsp.CodeAction]:
    """The fixes on the lines between two offsets, and one that applies all the certain ones."""
    source, found = analysis.source, []
    first, last = source.position(start)[0], source.position(end)[0]
    certain: list[Fix] = []
    for diagnostic in analysis.program.diagnostics:
        if diagnostic.fix and diagnostic.location and diagnostic.location.file == source.path:
            certain += [diagnostic.fix] * diagnostic.fix.certain
            if diagnostic.location.line <= last and first <= diagnostic.location.end_line:
                edits = [
                    lsp.TextEdit(analysis.positions.between(*edit[:2]), edit.text) for edit in diagnostic.fix.edits
                ]
                found.append(
                    lsp.CodeAction(
                        diagnostic.fix.title,
                        lsp.CodeActionKind.QuickFix,
                        [_converted(analysis, diagnostic, _span(analysis, diagnostic))],
                        is_preferred=diagnostic.fix.certain,
                        edit=lsp.WorkspaceEdit({analysis.document.uri: edits}),
                    )
                )
    if certain:
        edit = lsp.WorkspaceEdit({analysis.document.uri: rewritten(analysis, apply_fixes(source.text, certain))})
        found.append(lsp.CodeAction("Apply every certain fix", FIX_ALL, edit=edit))
    return [action for action in found if not only or any(_is_of_kind(action, kind) for kind in only)]


def _is_of_kind(action: lsp.CodeAction, kind: str) -> bool:
    """Kinds nest, as `source` holds `source.fixAll`."""
    return bool(action.kind and (action.kind + ".").startswith(kind + "."))


def rewritten(analysis: Analysis, text: str) -> list[lsp.TextEdit]:
    """One edit, of the lines from the first that differs to the last."""
    old, new = analysis.source.text.split("\n"), text.split("\n")
    if old == new:
        return []
    most = min(len(old), len(new)) - 1
    head = next((at for at in range(most) if old[at] != new[at]), most)
    start = sum(len(line) + 1 for line in old[:head])
    tail = next((at for at in range(most - head) if old[~at] != new[~at]), most - head)
    kept = max(sum(len(line) + 1 for line in old[len(old) - tail :]) - 1, 0)
    place = analysis.positions.between(start, len(analysis.source.text) - kept)
    return [lsp.TextEdit(place, text[start : len(text) - kept])]

"""Renaming. It is tried out first, and refused if any name would come to mean something else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from unicodedata import normalize

from lsprotocol import types as lsp

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.names import Mention, nodes
from pacdsl.apps.lsp.navigation import home, uses
from pacdsl.apps.lsp.workspace import Workspace
from pacdsl.dsl import syntax
from pacdsl.dsl.diagnostics import Edit, Fix
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.host import SHIPPED
from pacdsl.dsl.parsing.tokens import RESERVED
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding


class Refused(Exception):
    """The message is for the user."""


def renamable(analysis: Analysis, offset: int) -> Mention:
    mention = analysis.names.at(offset)
    if mention is None:
        raise Refused("Only a name that a plan defines can be renamed, on a line with no syntax error.")
    path = home(analysis, mention.binding).path
    if path != analysis.document.path and path.resolve().is_relative_to(SHIPPED.resolve()):
        raise Refused(f"`{mention.binding.name}` belongs to a library that ships with pacdsl.")
    return mention


def rename(workspace: Workspace, analysis: Analysis, offset: int, name: str) -> lsp.WorkspaceEdit:
    binding, name = renamable(analysis, offset).binding, normalize("NFC", name)
    if not name.isidentifier() or name in RESERVED:
        reason = "is a keyword" if name in RESERVED else "isn't a name: use letters, digits and `_`, and no digit first"
        raise Refused(f"`{name}` {reason}.")
    files = list(uses(workspace, analysis, binding))
    files += [
        (bystander, []) for bystander in _bystanders(workspace, analysis, binding, name, [file for file, _ in files])
    ]
    renamed = {file.document.path: file.document._replace(text=_edited(file, found, name)) for file, found in files}
    for file, _ in files:
        _refuse_unparsed(file, binding.name)
        after = Analysis(renamed[file.document.path], {**file.others, **renamed}, file.encoding)
        _refuse_clash(file, after, name)
    return lsp.WorkspaceEdit(
        {
            file.document.uri: [lsp.TextEdit(file.location(mention.span).range, name) for mention in found]
            for file, found in files
            if found
        }
    )


def _bystanders(
    workspace: Workspace, analysis: Analysis, binding: Binding, name: str, known: Sequence[Analysis]
) -> list[Analysis]:
    """The plans that the rename doesn't edit, but may break."""
    path, paths = home(analysis, binding).path, {file.document.path for file in known}
    others: Iterable[Analysis] = ()
    if binding.role == "function":
        # A library's function hides a builtin of its name, even in a plan that never calls the function.
        others = workspace.mentioning(name, path)
    elif binding.role == "parameter" or binding in analysis.program.outputs:
        # A plan that builds this one names its parameters and its outputs.
        others = workspace.mentioning(binding.name, path)
    return [other for other in others if path in other.host.sources and other.document.path not in paths]


def _edited(file: Analysis, found: Sequence[Mention], name: str) -> str:
    return apply_fixes(
        file.document.text, [Fix("", tuple(Edit(mention.span.start, mention.span.end, name) for mention in found))]
    )


def _line(file: Analysis, span: Span) -> str:
    return f"line {span.location().line} of {file.document_of(span.source).path.name}"


def _refuse_unparsed(file: Analysis, old: str) -> None:
    for node in nodes(file.program.module.statements):
        for word in node.mentions if isinstance(node, syntax.Broken) else ():
            if word.text == old:
                raise Refused(f"`{old}` is on {_line(file, word.span)}, which has a syntax error. Mend that first.")


def _meanings(file: Analysis) -> list[tuple[int, int]]:
    """For each mention, its line and the first mention of the same thing: what a rename leaves as it was."""
    firsts: dict[object, int] = {}
    return [
        (file.source.position(mention.span.start)[0], firsts.setdefault(mention.binding, index))
        for index, mention in enumerate(file.names.mentions)
    ]


def _refuse_clash(before: Analysis, after: Analysis, name: str) -> None:
    def errors(file: Analysis) -> dict[tuple[str, object], str]:
        found = [diagnostic for diagnostic in file.program.diagnostics if diagnostic.severity == "error"]
        return {
            (diagnostic.code, diagnostic.location and diagnostic.location[:2]): diagnostic.message
            for diagnostic in found
        }

    had, file = errors(before), before.document.path.name
    for place, message in errors(after).items():
        if place not in had:
            raise Refused(f"With the name `{name}`, {file} would have an error: {message}.")
    for one, other in zip_longest(_meanings(before), _meanings(after)):
        if one != other:
            line = min(pair[0] for pair in (one, other) if pair)
            raise Refused(f"`{name}` is taken: line {line} of {file} would change its meaning.")

"""The language server's completion and hover, for the page's editor. Places are the protocol's, in UTF-16."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter

from pacdsl.apps.lsp import completion, describing
from pacdsl.apps.lsp.analysis import Analysis, Document
from pacdsl.compiler.evaluator import Evaluation

_as_json = get_converter().unstructure


def completions(plan: Path, root: Path, text: str, line: int, character: int, trigger: str) -> Any:
    """`trigger` is the character before the cursor if that is why the editor asks, and otherwise empty."""
    if trigger and trigger not in completion.TRIGGERS:
        return []
    analysis, offset = _at(plan, root, text, line, character)
    return [_as_json(item) for item in completion.complete(analysis, offset, trigger or None)]


def hover(plan: Path, root: Path, text: str, line: int, character: int) -> Any:
    analysis, offset = _at(plan, root, text, line, character)
    analysis.evaluation = Evaluation(analysis.program, analysis.host)
    return _as_json(describing.hover(analysis, offset))


def _at(plan: Path, root: Path, text: str, line: int, character: int) -> tuple[Analysis, int]:
    analysis = Analysis(Document.at(plan.as_uri(), plan, text, 0), {}, "utf-16", root)
    return analysis, analysis.positions.offset(lsp.Position(line, character))

"""Writing parameters' values into a plan as its defaults."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pacdsl.apps.checking import diagnose
from pacdsl.apps.viewer.listing import declared, defaults, revision
from pacdsl.dsl.atomic import write_file
from pacdsl.dsl.diagnostics import Fault, replacement
from pacdsl.dsl.fixes import apply_fixes
from pacdsl.dsl.parser import parse_expression
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.source import Source


def save_defaults(path: Path, root: Path, seen: str, values: Mapping[str, str]) -> None:
    """`seen` is the revision that the values were chosen for. Raises a Fault, or changes only those defaults."""
    source = _unchanged(path, seen)
    spans = {name: each.default.span for name, each in declared(source).items()}
    literals = {name: _literal(name, text) for name, text in values.items()}
    text = apply_fixes(source.text, [replacement(spans[name], literals[name]) for name in literals if name in spans])
    if not literals.items() <= defaults(Source(text)).items():
        raise Fault("not-saved", "these values don't fit the plan's `param` lines")
    for found in diagnose(str(path), text, root=root):
        if found.severity == "error":
            raise Fault("not-saved", f"with these values the plan has an error: {found.message}")
    # The check takes long enough for an editor to save meanwhile.
    if text != _unchanged(path, seen).text:
        try:
            write_file(path, text)
        except OSError as problem:
            raise Fault("not-saved", f"can't write {path.name}: {problem.strerror}") from None


def _unchanged(path: Path, seen: str) -> Source:
    source = read_source(path, path.name)
    if revision(source.text) != seen:
        raise Fault("not-saved", f"{path.name} has been edited elsewhere; look at the new version, and save again")
    return source


def _literal(name: str, text: str) -> str:
    expression, _ = parse_expression(Source(text))
    if expression is None:
        raise Fault("not-saved", f"`{text}` is not a value for `{name}`")
    return expression.span.text

"""Copies functions of this package, with all that they refer to, into source that stands alone.

Each module becomes a cached function that returns its names, so modules keep their own scopes and their text.
"""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

PACKAGE = "pacdsl."
PREAMBLE = "from functools import cache as _once\nfrom types import SimpleNamespace as _Names"


class _Module(NamedTuple):
    """`definitions` has the top-level statements that bind each name."""

    lines: list[str]
    definitions: dict[str, list[ast.stmt]]


@cache
def _module(name: str) -> _Module:
    source = inspect.getsource(import_module(name))
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in ast.parse(source).body:
        for bound in _bound_by(statement):
            definitions.setdefault(bound, []).append(statement)
    return _Module(source.splitlines(), definitions)


def _bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [(alias.asname or alias.name).partition(".")[0] for alias in statement.names]
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", None)]
    return [each.id for target in targets if target for each in ast.walk(target) if isinstance(each, ast.Name)]


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all under it but annotations, which the script never evaluates."""
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _evaluated(child)


def _ours(statement: ast.AST) -> str | None:
    module = statement.module if isinstance(statement, ast.ImportFrom) else None
    return module if module and module.startswith(PACKAGE) else None


def _submodule(package: str, name: str) -> str | None:
    is_package = hasattr(import_module(package), "__path__")
    return f"{package}.{name}" if is_package and find_spec(f"{package}.{name}") else None


def _handle(module: str) -> str:
    return "_" + module.removeprefix(PACKAGE).removeprefix("runtimes.").replace(".", "_") + "()"


class Bundle:
    def __init__(self) -> None:
        self._wanted: dict[str, set[str]] = {}

    def add(self, module: str, name: str) -> str:
        """The expression for that name in the bundle."""
        waiting = [(module, name)]
        while waiting:
            where, what = waiting.pop()
            if what in _module(where).definitions and what not in self._wanted.setdefault(where, set()):
                self._wanted[where].add(what)
                for statement in _module(where).definitions[what]:
                    waiting += self._needs(where, what, statement)
        return f"{_handle(module)}.{name}"

    def _needs(self, module: str, name: str, statement: ast.stmt) -> Iterator[tuple[str, str]]:
        late = [each for each in ast.walk(statement) if isinstance(each, ast.ImportFrom)]
        for late_import in late:
            if source := _ours(late_import):
                aliases = [
                    alias
                    for alias in late_import.names
                    if late_import is not statement or (alias.asname or alias.name) == name
                ]
                for alias in aliases:
                    self._wanted.setdefault(_submodule(source, alias.name) or source, set())
                    yield source, alias.name
        for node in _evaluated(statement):
            if isinstance(node, ast.Name):
                yield module, node.id
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                for each in (*late, *_module(module).definitions.get(node.value.id, ())):
                    for alias in each.names if isinstance(each, ast.ImportFrom) else ():
                        is_it = (alias.asname or alias.name) == node.value.id
                        if is_it and (source := _ours(each)) and (inner := _submodule(source, alias.name)):
                            yield inner, node.attr

    def source(self) -> str:
        return "\n\n\n".join(self._function(module, names) for module, names in sorted(self._wanted.items()))

    def _function(self, module: str, names: set[str]) -> str:
        lines, definitions = _module(module)
        statements = sorted({each for name in names for each in definitions[name]}, key=lambda each: each.lineno)
        imports = [
            _import(statement, names) for statement in statements if isinstance(statement, ast.Import | ast.ImportFrom)
        ]
        rest = [
            _text(statement, lines)
            for statement in statements
            if not isinstance(statement, ast.Import | ast.ImportFrom)
        ]
        body = "\n\n".join(filter(None, ["\n".join(imports), *rest, "return _Names(**locals())"]))
        return f"@_once\ndef {_handle(module)}:\n{textwrap.indent(body, '    ')}"


def _import(statement: ast.Import | ast.ImportFrom, names: set[str] | None) -> str:
    aliases = [
        alias for alias in statement.names if names is None or (alias.asname or alias.name).partition(".")[0] in names
    ]
    if source := _ours(statement):
        found = {aliase.asname or aliase.name: (_submodule(source, aliase.name), aliase.name) for aliase in aliases}
        return "; ".join(
            f"{bound} = {_handle(inner) if inner else f'{_handle(source)}.{name}'}"
            for bound, (inner, name) in found.items()
        )
    if isinstance(statement, ast.Import):
        return ast.unparse(ast.Import(aliases))
    return ast.unparse(ast.ImportFrom(statement.module, aliases, 0))


def _text(statement: ast.stmt, lines: list[str]) -> str:
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    while lines[first - 2].startswith("#"):
        first -= 1
    kept = dict(enumerate(lines[first - 1 : statement.end_lineno], start=first))
    for late in ast.walk(statement):
        if isinstance(late, ast.ImportFrom) and _ours(late):
            for number in range(late.lineno + 1, (late.end_lineno or 0) + 1):
                del kept[number]
            kept[late.lineno] = " " * late.col_offset + _import(late, None)
    return "\n".join(kept.values())

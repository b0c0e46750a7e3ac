"""Gives a script the source of just the functions, classes and constants that it uses."""

from __future__ import annotations

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import ModuleType


class Definitions:
    """Those at the top level of some modules. Of two with one name, the earlier module's counts."""

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        self._sources: dict[str, str] = {}
        # The module that a name comes from, or "" if it is a module itself.
        self._imports: dict[str, str] = {}
        for module in modules:
            lines = inspect.getsource(module).splitlines()
            for statement in ast.parse("\n".join(lines)).body:
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    if not (origin := getattr(statement, "module", "")).startswith("pacdsl"):
                        self._imports |= {alias.name: origin for alias in statement.names}
                    continue
                first = min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ()))) - 1
                while lines[first - 1].startswith("#"):
                    first -= 1
                for name in _defined(statement):
                    self._sources.setdefault(name, "\n".join(lines[first : statement.end_lineno]))

    @property
    def names(self) -> set[str]:
        return {*self._sources, *self._imports}

    def used_by(self, code: str) -> tuple[str, list[str]]:
        """The imports that the code needs, and the definitions, with the constants as one at the start."""
        used = _free_names(code)
        for name in (waiting := list(used)):
            waiting += (fresh := _free_names(self._sources.get(name, "")) - used)
            used |= fresh
        sources = list(dict.fromkeys(source for name, source in self._sources.items() if name in used))
        constants = [source for source in sources if isinstance(ast.parse(source).body[0], ast.Assign)]
        others = [source for source in sources if source not in constants]
        return self._import_lines(used), ["\n".join(constants)] * bool(constants) + others

    def _import_lines(self, used: set[str]) -> str:
        names, groups = defaultdict(list), defaultdict(list)
        for name in sorted(used & self._imports.keys()):
            names[self._imports[name]].append(name)
        plain = [(name, f"import {name}") for name in names.pop("", ())]
        for module, line in plain + [(key, f"from {key} import {', '.join(names[key])}") for key in sorted(names)]:
            groups[module.partition(".")[0] not in sys.stdlib_module_names].append(line)
        return "\n\n".join("\n".join(groups[outside]) for outside in sorted(groups))


def _defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Assign):
        yield from (name.id for name in ast.walk(statement.targets[0]) if isinstance(name, ast.Name))


def _free_names(code: str) -> set[str]:
    """The names that each top-level statement reads and doesn't bind itself."""
    free = set()
    for statement in ast.parse(code).body:
        nodes = list(ast.walk(statement))
        bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
        bound |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        free |= {node.id for node in nodes if isinstance(node, ast.Name)} - bound
    return free

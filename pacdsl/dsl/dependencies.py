"""How a plan's names depend on each other: cycles, and what reaches no result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from pacdsl.dsl import syntax
from pacdsl.dsl.record import children
from pacdsl.dsl.terms import Binding

# Functions and values have separate namespaces, so a function's key ends in this.
CALLED = "()"
Definition = syntax.Param | syntax.Step | syntax.Output | syntax.Function | syntax.Broken


def definitions(statements: Iterable[syntax.Statement]) -> dict[str, Definition]:
    """The first definition of each name."""
    found: dict[str, Definition] = {}
    for statement in statements:
        if (
            isinstance(statement, Definition)
            and statement.name
            and not (isinstance(statement, syntax.Output) and not statement.value)
        ):
            is_function = isinstance(statement, syntax.Function) or getattr(statement, "keyword", None) == "fn"
            found.setdefault(statement.name.text + CALLED * is_function, statement)
    return found


def _mentioned(node: object) -> Iterator[str]:
    if isinstance(node, syntax.Name):
        yield node.text
    elif isinstance(node, syntax.Call):
        yield node.function.text + CALLED
        yield from _mentioned(tuple(argument.value for argument in node.arguments))
    elif isinstance(node, syntax.Record):
        yield from _mentioned(tuple(field.value for field in node.fields))
    elif isinstance(node, syntax.Function):
        local = {parameter.name.text for parameter in node.parameters} | set(definitions(node.body))
        yield from (name for name in _mentioned((node.body, node.result)) if name not in local)
    else:
        for child in children(node, (syntax.Expr, syntax.Statement), but=("name", "field", "type", "returns")):
            yield from _mentioned(child)


class Mentions:
    """Which definitions mention which, read from the syntax, for names that the checker hasn't come to yet."""

    def __init__(self, defined: Mapping[str, Definition]) -> None:
        self._users: dict[str, list[str]] = {}
        for user, definition in defined.items():
            for name in dict.fromkeys(_mentioned(definition)):
                self._users.setdefault(name, []).append(user)

    def route(self, start: str, goal: str) -> list[str] | None:
        """Names from `start` to `goal`, each of which mentions the next."""
        toward_goal = {goal: goal}
        queue = [goal]
        for name in queue:
            if name == start:
                found = [start]
                while found[-1] != goal:
                    found.append(toward_goal[found[-1]])
                return found
            for user in self._users.get(name, ()):
                if user not in toward_goal:
                    toward_goal[user] = name
                    queue.append(user)
        return None


def reached(roots: Iterable[Binding], reads: Mapping[Binding, Iterable[Binding]] | None = None) -> set[Binding]:
    """Through what each mentions, or else through `reads`."""
    found = set(roots)
    queue = list(found)
    for binding in queue:
        fresh = set(binding.reads if reads is None else reads.get(binding, ())) - found
        found |= fresh
        queue.extend(fresh)
    return found

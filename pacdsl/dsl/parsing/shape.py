"""What the grammar accepts and the language doesn't: a pipe that reads two ways, and nesting past the limit."""

from collections.abc import Iterator
from typing import Any

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic, Edit, Fix, error, warning
from pacdsl.dsl.record import children
from pacdsl.dsl.source import Span
from pacdsl.dsl.syntax import Chain, Expr, Statement, TypeName


def is_too_deep(tree: object) -> bool:
    kinds: Any = (Expr, Statement, TypeName)
    waiting = [(node, 0) for node in children((tree,), kinds)]
    while waiting:
        node, depth = waiting.pop()
        if depth > limits.NESTING + 1 or (isinstance(node, TypeName) and node.depth > limits.NESTING):
            return True
        waiting += [(child, depth + 1) for child in children(node, kinds)]
    return False


def too_deep(span: Span) -> Diagnostic:
    message = f"this is nested more than {limits.NESTING} levels deep, which is the limit"
    return error("limit", message, span, "give parts of it names, as steps of their own")


def ambiguous_pipes(chain: Chain) -> Iterator[Diagnostic]:
    """An error on the operator's own line. After an operand of several lines it misleads as much, and is a warning."""
    text = chain.span.source.text
    last = None
    for index, link in enumerate(chain.links):
        if link.operator != "|>":
            last = index
        elif last is not None:
            pipe = link.operator_span.start
            if text.find("\n", chain.links[index - 1].operand.span.end, pipe) < 0:
                same_line = text.find("\n", chain.links[last].operator_span.end, pipe) < 0
                yield _both_readings(chain, last, same_line)
            last = None


def _both_readings(chain: Chain, index: int, same_line: bool) -> Diagnostic:
    link, pipe = chain.links[index : index + 2]
    before = chain.links[index - 1].operand if index else chain.first
    left, right, call = _brief(chain.first.span.to(before.span)), _brief(link.operand.span), _brief(pipe.operand.span)
    message = (
        f"this reads two ways: `({left} {link.operator} {right}) |> {call}` "
        f"or `{left} {link.operator} ({right} |> {call})`"
    )
    hint = "add the brackets that you mean, or start a new line with `|>` to apply it to everything above"
    start, end = link.operand.span.start, pipe.operand.span.end
    fix = Fix(f"Apply it to `{right}` alone", (Edit(start, start, "("), Edit(end, end, ")")))
    return (error if same_line else warning)("ambiguous-pipe", message, pipe.operator_span, hint, fix)


def _brief(span: Span) -> str:
    text = span.text
    if len(text) <= 40 and "\n" not in text:
        return text
    name, bracket, _ = text.partition("(")
    return f"{name}(…)" if bracket and name.isidentifier() and text.endswith(")") else "…"

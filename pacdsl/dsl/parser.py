"""Text to a syntax tree. Parsing never raises: a statement that fails is reported and left as `Broken`."""

from typing import Any

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic, error, in_order
from pacdsl.dsl.parsing import blocks, shape
from pacdsl.dsl.parsing.lalr import Machine, Rejected
from pacdsl.dsl.parsing.lines import Line, Lines, mark_keywords
from pacdsl.dsl.parsing.tokens import Token, tokenize
from pacdsl.dsl.parsing.tree import Header, Result, TreeBuilder
from pacdsl.dsl.source import Source, Span
from pacdsl.dsl.syntax import Broken, Expr, Function, Module, Require, Statement, Step

# A file with more errors than this is not a plan, and explaining each would take long.
MOST_ERRORS = 500


def parse(source: Source) -> tuple[Module, list[Diagnostic]]:
    if len(source.text) > limits.FILE_BYTES:
        return Module(source, (), ()), [_too_long(source)]
    lines = Lines(source.text)
    parser = _Parser(source, "line")
    statements = parser.statements(lines.lines)
    if lines.strays:
        from pacdsl.dsl.parsing.strays import explain_stray

        parser.errors += [explain_stray(source, stray) for stray in lines.strays[:MOST_ERRORS]]
    comments = tuple(Span(source, comment.start, comment.end) for comment in lines.comments)
    return Module(source, tuple(statements), comments), in_order(parser.errors + parser.warnings)


def parse_expression(source: Source) -> tuple[Expr | None, list[Diagnostic]]:
    """The expression is None if there is any error."""
    if len(source.text) > limits.FILE_BYTES:
        return None, [_too_long(source)]
    tokens = [token for token in tokenize(source.text) if token.kind != "\n"]
    if not tokens:
        return None, [error("syntax", "expected a value", Span(source, 0, 0))]
    parser = _Parser(source, "expression")
    # After `=`, no word is taken for a statement's keyword.
    expression = parser.line(mark_keywords([Token("=", "=", 0, 0), *tokens])[1:])
    return None if parser.errors else expression, in_order(parser.errors + parser.warnings)


def _too_long(source: Source) -> Diagnostic:
    message = f"this text has {len(source.text):,} characters, and the limit is {limits.FILE_BYTES:,}"
    return error("limit", message, Span(source, 0, 0), "move functions into libraries, and geometry into files")


class _Parser:
    def __init__(self, source: Source, start: str) -> None:
        self.source = source
        self.builder = TreeBuilder(source)
        self.machine = Machine(self.builder, start)
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    def line(self, tokens: list[Token]) -> Any:
        """The line's tree, or None once the reason is reported."""
        try:
            tree = self.machine.run(tokens)
        except Rejected as rejected:
            from pacdsl.dsl.parsing.recovery import recover

            tree, found = recover(self.machine, tokens, rejected)
            self.errors += found
            if tree is None:
                return None
        if len(tokens) > limits.NESTING and shape.is_too_deep(tree):
            self.errors.append(shape.too_deep(self._span(tokens[:1])))
            return None
        for pipe in (found for chain in self.builder.pipelines for found in shape.ambiguous_pipes(chain)):
            (self.errors if pipe.severity == "error" else self.warnings).append(pipe)
            if len(self.errors) > MOST_ERRORS:
                break
        return tree

    def statements(self, lines: list[Line]) -> list[Statement]:
        statements: list[Statement] = []
        index = 0
        while index < len(lines) and len(self.errors) < MOST_ERRORS:
            tokens = lines[index].tokens
            tree = self.line(tokens)
            end = index + 1
            if isinstance(tree, Statement):
                statements.append(tree)
            elif isinstance(tree, Result):
                self._report(tokens[:1], "`return` is only for the end of a `fn`", "a plan's result is `output name`")
                statements.append(blocks.broken(self.builder, [lines[index]]))
            elif isinstance(tree, Header) or (tokens[0].kind == "fn" and tokens[-1].kind == "{"):
                end, closed = blocks.braced_end(lines, index)
                statements.append(self._function(tree, lines[index:end], closed))
            else:
                end = blocks.failed_end(lines, index)
                statements += blocks.broken_block(self.builder, lines[index:end])
            index = end
        if rest := lines[index:]:
            message = f"there are {MOST_ERRORS} syntax errors or more, so the plan wasn't read from here on"
            self.errors.append(error("limit", message, self._span(rest[0].tokens[:1]), "mend those, then check again"))
            statements.append(blocks.broken(self.builder, rest))
        return statements

    def _function(self, header: Header | None, lines: list[Line], closed: bool) -> Statement:
        inside = lines[1 : -1 if closed else None]
        body: list[Step | Require | Broken] = []
        result, returned, index = None, False, 0
        while index < len(inside) and len(self.errors) < MOST_ERRORS:
            tokens = inside[index].tokens
            tree = self.line(tokens)
            end = index + 1
            if tree is not None and returned:
                self._report(tokens, "nothing can follow a function's `return`", "to choose, `return a if c else b`")
            elif isinstance(tree, Result):
                result = tree.value
            elif isinstance(tree, Step | Require):
                body.append(tree)
            else:
                if tree is not None:
                    hint = "a function holds steps, `require`s and one final `return`"
                    self._report(tokens[:1], f"`{tokens[0].text}` can't be inside a function", hint)
                end = blocks.failed_end(inside, index)
                body += blocks.broken_block(self.builder, inside[index:end])
            returned = returned or tokens[0].kind == "return"
            index = end
        if not closed:
            self._report(lines[0].tokens[-1:], "this `{` is never closed", "end the function with `}`")
        if header is None:
            return blocks.broken(self.builder, lines)
        if (
            closed
            and index == len(inside)
            and not returned
            and not any(isinstance(statement, Broken) for statement in body)
        ):
            self._report(lines[-1].tokens, f"`{header.name.text}` has no `return`", "end it with `return value`")
        span = self._span([lines[0].tokens[0], lines[-1].tokens[-1]])
        return Function(span, header.name, header.parameters, header.returns, tuple(body), result)

    def _span(self, tokens: list[Token]) -> Span:
        return Span(self.source, tokens[0].start, tokens[-1].end)

    def _report(self, tokens: list[Token], message: str, hint: str) -> None:
        self.errors.append(error("syntax", message, self._span(tokens), hint))

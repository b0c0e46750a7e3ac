"""Explains a line that failed. Where the mend is certain, parsing goes on as if it had been made."""

from typing import Any

from pacdsl.dsl.diagnostics import Diagnostic, Fix
from pacdsl.dsl.parsing.expected import explain_plainly
from pacdsl.dsl.parsing.failure import Failure
from pacdsl.dsl.parsing.lalr import Machine, Rejected
from pacdsl.dsl.parsing.lines import line_end, mark_keywords
from pacdsl.dsl.parsing.mistakes import expressions, literals, statements
from pacdsl.dsl.parsing.tokens import Token, tokenize

# Each mend parses the line again, so a long line gets fewer.
MOST_MENDS = 50
MOST_TOKENS_REPARSED = 20_000

_EXPLAINERS = (*statements.FOREIGN, *literals.ALL, *statements.MISSHAPEN, *expressions.ALL)


def recover(machine: Machine, tokens: list[Token], rejected: Rejected) -> tuple[Any, list[Diagnostic]]:
    """The mended line's tree, or None, and at least one error."""
    found: list[Diagnostic] = []
    for _ in range(max(1, min(MOST_MENDS, MOST_TOKENS_REPARSED // len(tokens)))):
        failure = Failure(machine, tokens, rejected.index)
        diagnostic = next(filter(None, (explain(failure) for explain in _EXPLAINERS)), None) or explain_plainly(failure)
        found.append(diagnostic)
        fix = diagnostic.fix
        if not (fix and fix.certain and (tokens := _mended(failure, fix))):
            break
        try:
            return machine.run(tokens), found
        except Rejected as again:
            rejected = again
        if rejected.index < len(tokens) and tokens[rejected.index].start < max(failure[0].end, fix.edits[0].end):
            found[-1] = diagnostic._replace(fix=fix._replace(certain=False))
            break
    return None, found


def _mended(failure: Failure, fix: Fix) -> list[Token]:
    """New tokens take the place in the file of the text that they replace."""
    tokens = failure.tokens
    for start, end, text in fix.edits:
        new = [Token(token.kind, token.text, start, end) for token in tokenize(text) if token.kind != "COMMENT"]
        if text == "#":
            end = line_end(failure.source.text, start)
        before = [token for token in tokens if token.end <= start]
        after = [token for token in tokens[len(before) :] if token.start >= end]
        tokens = [token for token in before if token.kind != "\n" or token.end < start] + new + after
    return tokens and mark_keywords(tokens)

"""What to say about a line that failed."""

from typing import Any

from pacdsl.dsl.diagnostics import Diagnostic, error
from pacdsl.dsl.parsing.machine import Machine, Rejected
from pacdsl.dsl.parsing.tokens import Token
from pacdsl.dsl.source import Span


def recover(machine: Machine, tokens: list[Token], rejected: Rejected) -> tuple[Any, list[Diagnostic]]:
    token = tokens[min(rejected.index, len(tokens) - 1)]
    return None, [error("syntax", f"unexpected `{token.text}`", Span(machine.builder.source, token.start, token.end))]

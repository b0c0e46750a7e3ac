"""`check`: the type pass, and then the evaluator with no kernel."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.ranges import range_warnings
from pacdsl.dsl.checker import check_plan
from pacdsl.dsl.diagnostics import Diagnostic, has_errors, in_order
from pacdsl.dsl.host import Host
from pacdsl.dsl.source import Source
from pacdsl.dsl.terms import Binding, Program

# Each level of a plan's nesting takes several Python frames.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))


class Checked(NamedTuple):
    program: Program
    evaluation: Evaluation
    diagnostics: list[Diagnostic]


def check(
    source: Source,
    host: Host,
    parameters: Mapping[str, str] | None = None,
    *,
    to_build: bool = False,
    values: Callable[[Program, Host], Mapping[Binding, Any]] | None = None,
) -> Checked:
    """A plan `to_build` keeps what building needs, and is judged at these values only, not across its ranges.
    `values` sets parameters from data, once their types are known."""
    program = check_plan(source, CATALOGUE, host, parameters or {})
    given = values(program, host) if values and not has_errors(program.diagnostics) else {}
    settings = {binding: _always(value) for binding, value in given.items()}
    evaluation = Evaluation(program, host, settings, keep_uses=to_build)
    diagnostics = [*program.diagnostics, *evaluation.diagnostics]
    if not to_build and not has_errors(diagnostics):
        diagnostics += range_warnings(evaluation)
    return Checked(program, evaluation, in_order(diagnostics))


def _always(value: Any) -> Callable[[Any], Any]:
    return lambda allowed: value

"""`check`: the type pass, and then the evaluator with no kernel."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import NamedTuple

from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.ranges import range_warnings
from pacdsl.dsl.checker import check_plan
from pacdsl.dsl.diagnostics import Diagnostic, has_errors, in_order
from pacdsl.dsl.host import Host
from pacdsl.dsl.source import Source
from pacdsl.dsl.terms import Program

# Each level of a plan's nesting takes several Python frames.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))


class Checked(NamedTuple):
    program: Program
    evaluation: Evaluation
    diagnostics: list[Diagnostic]


def check(
    source: Source, host: Host, parameters: Mapping[str, str] | None = None, *, to_build: bool = False
) -> Checked:
    """A plan `to_build` keeps what building needs, and is judged at these values only, not across its ranges."""
    program = check_plan(source, CATALOGUE, host, parameters or {})
    evaluation = Evaluation(program, host, keep_uses=to_build)
    diagnostics = [*program.diagnostics, *evaluation.diagnostics]
    if not to_build and not has_errors(diagnostics):
        diagnostics += range_warnings(evaluation)
    return Checked(program, evaluation, in_order(diagnostics))

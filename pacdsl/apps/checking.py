"""Checking a plan on this computer, and mending what is certain."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pacdsl.compiler.checking import check
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.fixes import with_certain_fixes
from pacdsl.runtimes.host import LocalHost


def diagnose(
    plan: str, text: str | None = None, parameters: Mapping[str, str] | None = None, *, root: str | Path | None = None
) -> list[Diagnostic]:
    """Of the plan at that path, or of `text` as if it were there."""
    host = LocalHost(root=root)
    try:
        return check(host.plan(plan, text), host, parameters).diagnostics
    except Fault as fault:
        return [fault.at(None)]


def mended(plan: str, text: str) -> str:
    """The text with every certain fix applied."""
    return with_certain_fixes(text, plan, lambda changed: diagnose(plan, changed))

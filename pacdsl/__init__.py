"""pacdsl: the right solid, or an error that says what to change."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pacdsl.apps.api import CheckResult, Expectation, Output, PlanError, RunResult, Session, check, run
    from pacdsl.dsl.diagnostics import Diagnostic

__all__ = ["CheckResult", "Diagnostic", "Expectation", "Output", "PlanError", "RunResult", "Session", "check", "run"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line doesn't pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'pacdsl' has no attribute {name!r}")
    from pacdsl.apps import api

    return getattr(api, name)

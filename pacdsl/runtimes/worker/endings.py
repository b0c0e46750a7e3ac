"""The diagnostics for a run that its worker didn't finish."""

import signal

from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.source import Location
from pacdsl.runtimes.messages import Progress

CANCELLED = Diagnostic("error", "cancelled", "the run was cancelled")
KILLED = -9
_CHECK_INSTALLATION = "`pacdsl doctor` checks the installation"


def location(progress: Progress | None) -> Location | None:
    return Location(*progress.location) if progress and progress.location else None


def crash(status: int, progress: Progress | None) -> Diagnostic:
    hint = "shapes that just touch or nearly coincide are the usual cause; change a size or a position slightly"
    if status == KILLED:
        hint = "it was killed from outside, most often because the machine ran out of memory"
    return _during(progress, "kernel-crash", f"the geometry kernel crashed ({_cause(status)})", hint)


def timeout(seconds: float, progress: Progress | None) -> Diagnostic:
    hint = "simplify this step, or allow longer with `--timeout SECONDS`"
    if progress and progress.doing.endswith("(union)"):
        hint = "keep the parts as a list with `concat`, which needs no union, or allow longer with `--timeout SECONDS`"
    return _during(progress, "timeout", f"the run reached its time limit of {seconds:g} s", hint)


def too_much_memory(limit: int, progress: Progress | None) -> Diagnostic:
    hint = "use fewer or simpler shapes in this step"
    return _during(progress, "limit", f"the run passed the memory limit of {limit / 2**30:g} GiB", hint)


def crash_while_loading(status: int) -> Diagnostic:
    return _during(None, "kernel-crash", f"the geometry kernel failed to load ({_cause(status)})", _CHECK_INSTALLATION)


def timeout_while_loading(seconds: float) -> Diagnostic:
    return _during(None, "timeout", f"the geometry kernel didn't load within {seconds:g} s", _CHECK_INSTALLATION)


def _during(progress: Progress | None, code: str, message: str, hint: str) -> Diagnostic:
    return Diagnostic(
        "error", code, f"{message} at {progress.doing}" if progress else message, location(progress), hint
    )


def _cause(status: int) -> str:
    return (-status in signal.valid_signals() and signal.strsignal(-status)) or f"exit status {status}"

"""The errors of a kernel: what it throws in one operation, and a failure of the runtime itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pacdsl.dsl.diagnostics import Fault


@contextmanager
def kernel_trying(to: str, code: str = "kernel-failed") -> Iterator[None]:
    """Turns whatever the kernel throws into a Fault of the running step. `to` completes "the kernel couldn't"."""
    try:
        yield
    except (Fault, Halt, MemoryError, ImportError):
        raise
    # OCP's exceptions share no base class, and CadQuery turns some of them into ValueError and its like.
    except Exception as failure:
        detail = ": ".join(filter(None, (type(failure).__name__, str(failure).strip())))
        hint = "change a size slightly, so that no faces or edges barely touch"
        raise Fault(code, f"the kernel couldn't {to} ({detail})", hint) from failure


class Halt(Exception):
    """Ends the run with one diagnostic. It is no Fault, so that nothing tries to rescue or explain it."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault

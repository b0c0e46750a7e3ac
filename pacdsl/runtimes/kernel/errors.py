"""The errors of a kernel: what it throws in one operation, and a failure of the runtime itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from opcode import opmap
from pathlib import Path
from traceback import extract_tb

from pacdsl.dsl.diagnostics import Fault

HINT = "change a size slightly, so that no faces or edges barely touch"
# What OpenCASCADE's exceptions mean. Their own texts name its classes, and tell a designer nothing.
_CAUSES = {
    "StdFail_NotDone": "it found no solution for these faces and edges",
    "Standard_ConstructionError": "a curve or surface that it needed has no size or no direction",
    "Standard_NullObject": "a part of the result is missing",
    "Standard_NoSuchObject": "a part of the result is missing",
}


@contextmanager
def kernel_trying(to: str, code: str = "kernel-failed") -> Iterator[None]:
    """Turns whatever the kernel throws into a Fault of the running step. `to` completes "the kernel couldn't"."""
    try:
        yield
    except (Fault, Halt, MemoryError, ImportError):
        raise
    # OCP's exceptions share no base class, and CadQuery turns some of them into ValueError and its like.
    except Exception as failure:
        raise Fault(code, f"the kernel couldn't {to}: {cause_of(failure)}", HINT) from failure


def cause_of(failure: Exception) -> str:
    """What went wrong with some geometry, in words. Only a reason that pacdsl itself raised is quoted."""
    place = failure.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    ours = place and place.tb_frame.f_globals.get("__name__", "").startswith("pacdsl.")
    if place and ours and str(failure) and place.tb_frame.f_code.co_code[place.tb_lasti] == opmap["RAISE_VARARGS"]:
        return str(failure)
    return _CAUSES.get(type(failure).__name__, "it met faces or edges that it can't work with")


def own_fault(error: Exception) -> Fault:
    """The diagnostic for an exception that nothing expected. The place in the source is for whoever mends it."""
    frame = extract_tb(error.__traceback__)[-1]
    hint = f"please report it, with the plan and this place: {Path(frame.filename).name}, line {frame.lineno}"
    return Fault("internal-error", "pacdsl stopped because of a fault of its own, and not one in the plan", hint)


class Halt(Exception):
    """Ends the run with one diagnostic. It is no Fault, so that nothing tries to rescue or explain it."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault

"""A failure of the runtime itself, rather than of one operation."""

from pacdsl.dsl.diagnostics import Fault


class Halt(Exception):
    """Ends the run with one diagnostic. It is no Fault, so that nothing tries to rescue or explain it."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault

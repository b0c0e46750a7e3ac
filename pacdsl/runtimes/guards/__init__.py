"""Checks before and after each operation, written once for every kernel. Each module registers its own hooks."""

from pacdsl.runtimes.guards import boolean, extrude, fillet, loft, offset, revolve, section, shell, sketch, split, sweep

__all__ = ["boolean", "extrude", "fillet", "loft", "offset", "revolve", "section", "shell", "sketch", "split", "sweep"]

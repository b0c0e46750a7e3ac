"""Extrusions, revolutions, sweeps and lofts."""

from pacdsl.runtimes.cadquery.sweeps import extrude, loft, revolve, sweep

__all__ = ["extrude", "loft", "revolve", "sweep"]

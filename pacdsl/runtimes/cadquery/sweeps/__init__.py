"""Extrusions, revolutions, sweeps and lofts."""

from pacdsl.runtimes.cadquery.sweeps import extrude, guided, loft, revolve, sweep

__all__ = [
    "extrude",
    "guided",
    "loft",
    "revolve",
    "sweep",
]

"""Geometry from files and from clients."""

from pacdsl.runtimes.cadquery.importers import drawing, parameter, ref, step

__all__ = ["drawing", "parameter", "ref", "step"]

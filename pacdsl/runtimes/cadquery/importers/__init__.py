"""Geometry from files and from clients."""

from pacdsl.runtimes.cadquery.importers import load, parameter, ref

__all__ = ["load", "parameter", "ref"]

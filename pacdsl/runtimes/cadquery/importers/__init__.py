"""Geometry from files and from clients."""

from pacdsl.runtimes.cadquery.importers import drawing, meshes, parameter, ref, step

__all__ = ["drawing", "meshes", "parameter", "ref", "step"]

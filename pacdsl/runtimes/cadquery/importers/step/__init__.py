"""Solids from STEP files, with their names, colours and tree.

OpenCASCADE's assembly reader isn't used: it opens whatever other files a file names, and trusts its style records.
"""

from pacdsl.runtimes.cadquery.importers.step import ops

__all__ = ["ops"]

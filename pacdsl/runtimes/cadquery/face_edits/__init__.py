"""Removing, moving and tilting faces."""

from pacdsl.runtimes.cadquery.face_edits import ops

__all__ = ["ops"]

"""Offsets, shells and thickening."""

from pacdsl.runtimes.cadquery.offset import ops, shell

__all__ = ["ops", "shell"]

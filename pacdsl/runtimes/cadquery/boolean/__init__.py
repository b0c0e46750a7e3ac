"""Union, cut, intersection, split and section."""

from pacdsl.runtimes.cadquery.boolean import ops, split

__all__ = ["ops", "split"]

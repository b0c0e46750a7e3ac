"""Fillets and chamfers."""

from pacdsl.runtimes.cadquery.fillet import ops

__all__ = ["ops"]

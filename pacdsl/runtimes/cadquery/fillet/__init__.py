"""Fillets and chamfers."""

from pacdsl.runtimes.cadquery.fillet import ops, uneven

__all__ = [
    "ops",
    "uneven",
]

"""Scoring solids against references. `products` and what it imports run in the worker; the rest need no kernel."""

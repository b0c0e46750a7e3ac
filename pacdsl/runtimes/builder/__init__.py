"""Builds a plan's graph, with a guard around each operation."""

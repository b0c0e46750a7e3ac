"""Queries and measurements, which work on any kernel's bodies."""

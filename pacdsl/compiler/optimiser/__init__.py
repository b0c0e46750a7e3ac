"""Rewrites a graph into one that gives the same shapes faster."""

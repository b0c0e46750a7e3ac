"""Edges, wires and their planar offsets."""

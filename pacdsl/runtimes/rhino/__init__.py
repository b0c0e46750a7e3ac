"""Rhino: true Breps in both directions, the objects of .3dm files, and the Rhino.Compute runtime."""

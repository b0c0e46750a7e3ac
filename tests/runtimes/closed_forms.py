"""Volumes of rounded shapes, from geometry."""

from math import pi

# A square corner's fillet of radius 1: its area, and how far its centroid lies from either face.
SLIVER = 1 - pi / 4
_CENTROID = (10 - 3 * pi) / (12 - 3 * pi)


def ring_sliver(radius, r, outward):
    """Round a cylinder: outside it (1) or inside it (-1)."""
    return SLIVER * r**2 * 2 * pi * (radius + outward * _CENTROID * r)


def rounded_box(x, y, z, r):
    a, b, c = x - 2 * r, y - 2 * r, z - 2 * r
    return a * b * c + 2 * r * (a * b + b * c + c * a) + pi * r**2 * (a + b + c) + 4 / 3 * pi * r**3

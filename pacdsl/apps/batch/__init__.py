"""Families of parts: many variants of one plan, on the local cores or on a cluster.

`table`, `variants` and `sampling` make the list, and `job` builds it. Only `thumbnails` runs beside the kernel.
"""

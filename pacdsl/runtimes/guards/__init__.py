"""Checks before and after each operation, written once for every kernel. Each module registers its own hooks."""

from pacdsl.runtimes.guards import (
    boolean,
    curves,
    extrude,
    fillet,
    flatten,
    loft,
    meshes,
    offset,
    revolve,
    section,
    shell,
    sketch,
    split,
    surfaces,
    sweep,
    transforms,
)

__all__ = [
    "boolean",
    "curves",
    "extrude",
    "fillet",
    "flatten",
    "loft",
    "meshes",
    "offset",
    "revolve",
    "section",
    "shell",
    "sketch",
    "split",
    "surfaces",
    "sweep",
    "transforms",
]

"""Operations that are made of other operations, for every kernel. Each module registers its own hooks."""

from pacdsl.runtimes.lowering import (
    boolean,
    drill,
    extrude_until,
    face_edits,
    fillet,
    flange,
    meshes,
    shell,
    threads,
    transform,
)

__all__ = [
    "boolean",
    "drill",
    "extrude_until",
    "face_edits",
    "fillet",
    "flange",
    "meshes",
    "shell",
    "threads",
    "transform",
]

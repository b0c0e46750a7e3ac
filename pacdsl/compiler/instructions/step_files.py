"""Reading STEP files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op

# A file, the name that it has for another, and that other. Both paths start from the first file's folder.
Link = tuple[str, str, str]
_UNGUARDED = "the file is all that is known of the shape, and its reader checks each solid once"


class LoadArgs(TypedDict):
    """`digest` is of the bytes of all the files. Without `solids_only`, a part that is no solid is an error."""

    path: str
    digest: str
    links: tuple[Link, ...]
    name: str | None
    solids_only: bool


class PartEntry(TypedDict):
    """Member `solid` of `load_parts`, placed by `matrix`. `label` is its group's name for it. Names may be empty."""

    solid: int
    matrix: Sequence[Sequence[float]]
    name: str
    label: str
    color: Sequence[float] | None
    layer: str | None
    groups: list[int]


class GroupEntry(TypedDict):
    name: str
    label: str
    frame: Sequence[Sequence[float]]


class Contents(TypedDict):
    """The value of the measurement `step_contents`."""

    parts: list[PartEntry]
    groups: list[GroupEntry]
    warnings: list[str]


LOAD = Op("load", LoadArgs, passes_on=True, local=True, imports=True, unguarded=_UNGUARDED)


def load(file: LoadArgs) -> Node:
    """A STEP file's solids in their places, in mm: all of them, or those of the part with that `name`."""
    return Node(LOAD, "solid", **file)


LOAD_PARTS = Op("load_parts", LoadArgs, passes_on=True, local=True, imports=True, unguarded=_UNGUARDED)


def load_parts(file: LoadArgs) -> Node:
    """Each different solid of `load` once, in its own coordinates."""
    return Node(LOAD_PARTS, "solids", **file)

"""Reading DXF and SVG files."""

from __future__ import annotations

from typing import Literal, TypedDict

from pacdsl.compiler.graph import Node, Op


class LoadDrawingArgs(TypedDict):
    path: str
    digest: str
    layers: tuple[str, ...]
    frames: int | None


LOAD_DRAWING = Op("load_drawing", LoadDrawingArgs, local=True, unguarded="the file is all that is known of the shape")


def load_drawing(
    path: str, digest: str, kind: Literal["sketch", "curves"], layers: tuple[str, ...] = (), frames: int | None = None
) -> Node:
    """What a drawing's outlines enclose, or its curves, in mm. With no `layers`, all that show the part are read.

    That many of the outermost outlines are `frames`, and are left out. With None, a likely frame is reported.
    """
    return Node(LOAD_DRAWING, kind, path=path, digest=digest, layers=layers, frames=frames)

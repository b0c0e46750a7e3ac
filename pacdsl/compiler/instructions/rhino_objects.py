"""Geometry that comes from Rhino."""

from __future__ import annotations

from typing import TypedDict

from pacdsl.compiler.graph import Kind, Node, Op


class RefArgs(TypedDict):
    path: str
    digest: str
    guid: str


REF = Op("ref", RefArgs, local=True, imports=True, unguarded="the file is all that is known of the shape")


def ref(path: str, digest: str, guid: str, kind: Kind) -> Node:
    """An object of a .3dm file, in mm."""
    return Node(REF, kind, path=path, digest=digest, guid=guid)


class GivenArgs(TypedDict):
    archives: tuple[str, ...]
    scale: float
    tolerance: float


GIVEN = Op("given", GivenArgs, local=True, imports=True, unguarded="the value is all that is known of the shape")


def given(archives: tuple[str, ...], scale: float, tolerance: float, kind: Kind) -> Node:
    """A parameter's value, as the JSON text of an openNURBS object whose unit is `scale` mm. Only a sketch may be
    several: level outlines, of which one inside another is a hole. `tolerance` is the document's, in its unit."""
    return Node(GIVEN, kind, archives=archives, scale=scale, tolerance=tolerance)

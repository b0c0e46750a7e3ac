"""Rhino's .3dm, with true Breps, curves and points."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rhino3dm
from OCP.TopLoc import TopLoc_Location

from pacdsl.compiler.guids import guid
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Item, Model
from pacdsl.runtimes.formats.products import Use, products_of
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.rhino.document import Document, motion_of, placed
from pacdsl.runtimes.rhino.meshes import body_to_rhino
from pacdsl.runtimes.rhino.write import to_rhino

# A Rhino file has no object for a plane, so it gets a small square about the plane's origin.
_PLANE_SHARE = 1 / 20


def encode(model: Model) -> bytes:
    document = Document(model.unit)
    originals: dict[Body, list[Any]] = {}
    for item in (item for item in model.items if not item.groups):
        with _naming(item):
            geometries = _geometries(item.body, document.scale, originals)
        for geometry in geometries:
            document.add(geometry, item.name, item.guid, item.layer, item.color, item.data)
    if grouped := tuple(item for item in model.items if item.groups):
        _add_blocks(document, model._replace(items=grouped))
    # Points first, so that they count toward the size of the planes.
    for mark in model.marks:
        if not mark.axes:
            document.add(rhino3dm.Point(_point(mark.origin, document.scale)), mark.name, mark.guid)
    reach = document.size * _PLANE_SHARE or 1.0
    for mark in model.marks:
        if mark.axes:
            frame = rhino3dm.Plane(_point(mark.origin, document.scale), *(rhino3dm.Vector3d(*at) for at in mark.axes))
            square = rhino3dm.PlaneSurface(frame, *[rhino3dm.Interval(-reach, reach)] * 2)
            document.add(square, mark.name, mark.guid)
    # openNURBS writes only to a named file.
    with TemporaryDirectory(prefix="pacdsl-") as folder:
        document.save(str(draft := Path(folder, "model.3dm")))
        return draft.read_bytes()


def _add_blocks(document: Document, model: Model) -> None:
    """Each part and each group of an assembly is a block."""
    *products, whole = products_of(model)
    blocks: list[Any] = []

    def instance(use: Use) -> tuple[Any, tuple[Any, ...]]:
        motion = motion_of([(*row[:3], row[3] * document.scale) for row in use.matrix[:3].tolist()])
        item = use.item
        about = (
            (item.guid, item.layer, item.color, item.data) if item else (guid(model.title, use.name), None, None, ())
        )
        return rhino3dm.InstanceReference(blocks[use.product], motion), (use.name, *about)

    for name, item, uses in products:
        if item:
            with _naming(item):
                geometries = _unplaced(item.body, document.scale)
            about = (name, guid(model.title, f"block {name}"), item.layer, item.color, item.data)
            contents = [(geometry, about) for geometry in geometries]
        else:
            contents = list(map(instance, uses))
        blocks.append(document.block(name, [(geometry, document.attributes(*about)) for geometry, about in contents]))
    for reference, about in map(instance, whole.uses):
        document.add(reference, *about)


def _unplaced(body: Body, scale: float) -> list[Any]:
    """The shape that its copies share."""
    if body.kind == "mesh":
        return body_to_rhino(body.original[0] if body.original else body, scale)
    return to_rhino(body.as_brep().shape.wrapped.Located(TopLoc_Location()), scale)


@contextmanager
def _naming(item: Item) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise Fault(fault.code, f"`{item.name}`: {fault.message}", fault.hint) from None


def _point(place: Vec, scale: float) -> Any:
    return rhino3dm.Point3d(*scaled(place, scale))


def _geometries(body: Body, scale: float, originals: dict[Body, list[Any]]) -> list[Any]:
    """Moved copies of one shape are converted once."""
    if body.original:
        source, matrix = body.original
        if source not in originals:
            originals[source] = body_to_rhino(source, scale)
        copies = [placed(geometry, [(*row[:3], row[3] * scale) for row in matrix]) for geometry in originals[source]]
        if all(copy.IsValid for copy in copies):
            return copies
    return body_to_rhino(body, scale)

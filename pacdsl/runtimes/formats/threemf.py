"""3MF, in millimetres: named, coloured, watertight objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from pacdsl.runtimes.formats.markup import hex_color, text
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.formats.products import Use, part_meshes, products_of
from pacdsl.runtimes.formats.watertight import closed_meshes
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_MODEL_PATH = "3D/3dmodel.model"
_CONTENT_TYPES = (
    '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>'
)
_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Target="/{_MODEL_PATH}" Id="model" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>'
)
_PALETTE_ID = 1


def encode(model: Model) -> bytes:
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", _XML + _CONTENT_TYPES)
        archive.writestr("_rels/.rels", _XML + _RELATIONSHIPS)
        archive.writestr(_MODEL_PATH, "\n".join(_document(model)))
    return stream.getvalue()


def _document(model: Model) -> Iterator[str]:
    meshes, placed = closed_meshes(model.items)
    yield _XML + '<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
    yield f'<metadata name="Title">{text(model.title)}</metadata><metadata name="Application">pacdsl</metadata>'
    yield "<resources>"
    palette = {color: index for index, color in enumerate(dict.fromkeys(i.color for i in model.items if i.color))}
    if palette:
        bases = "".join(f'<base name="{code}" displaycolor="{code}"/>' for code in map(hex_color, palette))
        yield f'<basematerials id="{_PALETTE_ID}">{bases}</basematerials>'
    *products, whole = products_of(model)
    parts, ids = part_meshes(products, placed), count(_PALETTE_ID + 1)
    origins = [_origin(mesh) for mesh in meshes]
    meshes = [mesh.moved(np.linalg.inv(origin)) for mesh, origin in zip(meshes, origins, strict=True)]
    objects: list[str] = []
    stored: dict[object, tuple[int, str]] = {}

    def store(key: object, name: str, content: Callable[[], str], paint: str = "") -> tuple[int, str]:
        """The number and the name of the object with that key. An object comes after those that it refers to."""
        if key not in stored:
            inner = content()
            stored[key] = next(ids), name
            objects.append(f'<object id="{stored[key][0]}" type="model" name="{text(name)}"{paint}>{inner}</object>')
        return stored[key]

    def components(references: Iterable[str]) -> str:
        return f"<components>{''.join(f'<component {reference}/>' for reference in references)}</components>"

    def reference(use: Use) -> str:
        name, item, uses = products[use.product]
        if item:
            mesh, matrix = parts[use.product]
            matrix = matrix @ origins[mesh]
            paint = f' pid="{_PALETTE_ID}" pindex="{palette[item.color]}"' if item.color else ""
            number, stored_name = store((mesh, item.color), name, lambda: _mesh(meshes[mesh]), paint)
            # Only an object has a name, so an instance with a name of its own is one that refers to the shared mesh.
            if (own := name if use.name == item.part_name else use.name) != stored_name:
                shared = f'objectid="{number}"'
                number, _ = store((number, own), own, lambda: components([shared]))
        else:
            matrix = np.eye(4)
            number, _ = store(use.product, name, lambda: components(map(reference, uses)))
        transform = " ".join(f"{value:.15g}" for value in (use.matrix @ matrix)[:3].T.ravel().round(12) + 0.0)
        return f'objectid="{number}" transform="{transform}"'

    build = [
        f'<item {reference(use)} partnumber="{text(use.item.guid if use.item else use.name)}"/>' for use in whole.uses
    ]
    yield from (*objects, "</resources><build>", *build, "</build></model>")


def _origin(mesh: Mesh) -> Floats:
    """The frame that a mesh is written in. Readers keep single precision, so one far away gets a frame of its own."""
    frame, low, high = np.eye(4), mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    if np.spacing(np.float32(np.abs(mesh.vertices).max())) > chord_for(low, high) / 20:
        frame[:3, 3] = (low + high) / 2
    return frame


def _mesh(mesh: Mesh) -> str:
    vertices = '<vertex x="%.14g" y="%.14g" z="%.14g"/>\n' * len(mesh.vertices) % tuple(mesh.vertices.ravel().tolist())
    triangles = '<triangle v1="%d" v2="%d" v3="%d"/>\n' * len(mesh.triangles) % tuple(mesh.triangles.ravel().tolist())
    return f"<mesh><vertices>\n{vertices}</vertices><triangles>\n{triangles}</triangles></mesh>"

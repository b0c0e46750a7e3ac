"""3MF, in millimetres: named, coloured, watertight objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile

from pacdsl.runtimes.formats.markup import hex_color, text
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.formats.watertight import closed_meshes
from pacdsl.runtimes.geometry.mesh import Mesh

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
    ids, build = count(_PALETTE_ID + 1), []
    copies = Counter((one.mesh, one.item.color) for one in placed)
    objects: dict[object, int] = {}
    for item, mesh, matrix in placed:
        key = (mesh, item.color)
        if key not in objects:
            objects[key] = next(ids)
            paint = f' pid="{_PALETTE_ID}" pindex="{palette[item.color]}"' if item.color else ""
            name = text(item.name if copies[key] == 1 else item.part_name)
            yield f'<object id="{objects[key]}" type="model" name="{name}"{paint}>{_mesh(meshes[mesh])}</object>'
        built = objects[key]
        if copies[key] > 1:
            # Only an object has a name, so each copy is one that refers to the shared mesh.
            built = next(ids)
            component = f'<components><component objectid="{objects[key]}"/></components>'
            yield f'<object id="{built}" type="model" name="{text(item.name)}">{component}</object>'
        transform = " ".join(f"{value:.15g}" for value in matrix[:3].T.ravel())
        build.append(f'<item objectid="{built}" transform="{transform}" partnumber="{text(item.guid)}"/>')
    yield "</resources><build>"
    yield from build
    yield "</build></model>"


def _mesh(mesh: Mesh) -> str:
    vertices = '<vertex x="%.14g" y="%.14g" z="%.14g"/>\n' * len(mesh.vertices) % tuple(mesh.vertices.ravel().tolist())
    triangles = '<triangle v1="%d" v2="%d" v3="%d"/>\n' * len(mesh.triangles) % tuple(mesh.triangles.ravel().tolist())
    return f"<mesh><vertices>\n{vertices}</vertices><triangles>\n{triangles}</triangles></mesh>"

"""Outside geometry"""

from pathlib import Path
from typing import Any, cast

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import Context, builtin
from pacdsl.compiler.rhino_refs import References
from pacdsl.compiler.values import Curve, Mesh, Solid, Style, Surface, check_length
from pacdsl.compiler.vectors import Point
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rhino_objects import ObjectKind, RhinoObject
from pacdsl.dsl.signatures import KnownArguments

_TYPES = {
    "solid": types.SOLID,
    "surface": types.SURFACE,
    "mesh": types.MESH,
    "curve": types.CURVE,
    "point": types.POINT,
    "points": types.list_of(types.POINT),
}
_SHAPES = {"solid": Solid, "surface": Surface, "mesh": Mesh, "curve": Curve}


def _kind(known: KnownArguments) -> types.Type:
    """Of what the call finds. What is only worked out as the plan runs must be of a stated kind, or of the only one."""
    given = known.literals
    kinds = {given["kind"]} if "kind" in given else set()
    if "file" in given:
        objects = known.host.rhino_objects(known.host.locate(given["file"], known.source))
        references = References(given["file"], objects)
        if given.keys() == known.types.keys():
            if "layer" in given:
                return _TYPES[references.on_layer(given["layer"], given.get("kind"))[0].kind or ""]
            return _TYPES[references.one(given.get("guid"), given.get("name"), given.get("kind")).kind or ""]
        kinds = kinds or {entry.kind for entry in objects if entry.kind and (entry.name or "name" not in known.types)}
    if len(kinds) != 1:
        message = (
            "the type of this object isn't known until the plan runs, since the call doesn't spell out which it is"
        )
        raise Fault("object-kind", message, 'add kind="solid", "surface", "mesh", "curve", "point" or "points"')
    return _TYPES[kinds.pop()]


def _values(context: Context, path: Path, found: RhinoObject) -> list[Any]:
    if found.points:
        return [Point(*point) for point in found.points()]
    assert found.kind and found.kind != "point" and found.kind != "points"
    node = instructions.ref(str(path), context.host.digest(path), found.guid, found.kind)
    kind, style = _SHAPES[found.kind], Style(found.layer or None, found.color, found.name or None, found.data)
    return [kind(node, style._replace(referenced=(kind, style)))]


@builtin(
    """
    lot = ref("site.3dm", name="Lot")
    output slab = extrude(sketch(lot), z=0..300)
    """,
    exactly_one=(("guid", "name"),),
    result_rule=_kind,
)
def ref(
    context: Context, file: str, guid: str | None = None, *, name: str | None = None, kind: ObjectKind | None = None
) -> Solid | Surface | Mesh | Curve | Point:
    """The object of a Rhino .3dm file with this GUID or name, with the file's units converted. It has its type,
    name, layer, colour and user text. `kind` states the type, where the other arguments aren't written out.

    A point cloud is a `[Point]`, and its `kind` is "points". `refs` gives a cloud's points among the others."""
    path = context.locate(file)
    found = References(file, context.host.rhino_objects(path)).one(guid, name, kind)
    values = _values(context, path, found)
    return cast(Solid, values if found.kind == "points" else values[0])


@builtin(
    """
    output neighbours = refs("site.3dm", layer="Neighbours")
    """,
    result_rule=lambda known: types.list_of(_kind(known).innermost),
)
def refs(
    context: Context, file: str, layer: str, *, kind: ObjectKind | None = None
) -> list[Solid | Surface | Mesh | Curve | Point]:
    """The geometry on a layer of a Rhino .3dm file, in the file's order. `kind` takes one kind from a mixed layer."""
    path = context.locate(file)
    found = References(file, context.host.rhino_objects(path)).on_layer(layer, kind)
    values = [value for entry in found for value in _values(context, path, entry)]
    check_length(len(values))
    return values

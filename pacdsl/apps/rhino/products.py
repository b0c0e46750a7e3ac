"""What the script in Rhino asks of a worker. Each is a `Product` function, and `units` is the document's system."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rhino3dm

from pacdsl.apps.grasshopper.measures import unit_size
from pacdsl.compiler.display import show
from pacdsl.dsl.atomic import unwritable, write_file
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rhino_objects import RhinoObject
from pacdsl.dsl.types import TEXT
from pacdsl.runtimes.formats import rhino3d
from pacdsl.runtimes.rhino.document import Document, motion_of
from pacdsl.runtimes.rhino.objects import RhinoFile
from pacdsl.runtimes.run import Run

_MOST_LISTED = 20


def objects(run: Run, units: str) -> list[dict[str, Any]]:
    """Those of the plan's .3dm file, but with each part of an assembly as an object of its own, and not in a block."""
    items = tuple(item._replace(groups=()) for item in run.model.items if item.body.counts.pieces)
    file = rhino3dm.File3dm.FromByteArray(rhino3d.encode(run.model._replace(unit=_unit(run, units), items=items)))
    layers = {layer.Index: layer.FullPath for layer in file.Layers}
    found = []
    for entry in file.Objects:
        attributes = entry.Attributes
        colored = attributes.ColorSource == rhino3dm.ObjectColorSource.ColorFromObject
        described = {
            "guid": str(attributes.Id),
            "name": attributes.Name,
            "layer": layers[attributes.LayerIndex],
            "color": attributes.ObjectColor if colored else None,
            "text": dict(attributes.GetUserStrings()),
            "geometry": entry.Geometry.Encode(),
        }
        found.append(described | {"digest": sha256(json.dumps(described).encode()).hexdigest()[:16]})
    return found


def selection(
    run: Run, units: str, tolerance: float, selected: Sequence[Mapping[str, Any]], blocks: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Writes the objects beside the plan. Each of the `blocks` comes after those that it holds."""
    document, definitions = Document(_unit(run, units)), dict[str, Any]()

    def rebuilt(sent: Mapping[str, Any]) -> tuple[Any, tuple[Any, ...]]:
        if "block" in sent:
            geometry = rhino3dm.InstanceReference(definitions[sent["block"]], motion_of(sent["transform"]))
        elif not isinstance(geometry := rhino3dm.CommonObject.Decode(sent["geometry"]), rhino3dm.GeometryBase):
            raise Fault("rhino-file", f"the geometry of object {sent['guid']} can't be read", "select the others")
        color = sent["color"] and [channel / 255 for channel in sent["color"]]
        return geometry, (sent["name"], sent["guid"], sent["layer"], color, sent["text"].items())

    try:
        for block in blocks:
            members = [(geometry, document.attributes(*about)) for geometry, about in map(rebuilt, block["members"])]
            definitions[block["guid"]] = document.block(block["guid"], members)
        for geometry, about in map(rebuilt, selected):
            document.add(geometry, *about)
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError):
        raise Fault("rhino-file", "the selection can't be read", "print the script again with `pacdsl rhino`") from None
    with TemporaryDirectory(prefix="pacdsl-") as folder:
        document.save(str(draft := Path(folder, "selection.3dm")), tolerance)
        held = RhinoFile(draft).objects
        path = _place_for(held, run.host.directory / run.request["plan"])
        try:
            write_file(path, draft.read_bytes())
        except OSError as problem:
            raise unwritable(problem, path.name) from None
    return {"file": path.name, "lines": _references(held, show(path.name, TEXT))}


def _unit(run: Run, units: str) -> str:
    """As in Grasshopper, a document with no unit is taken to be in the plan's."""
    return units if unit_size(units, 0) else run.program.unit


def _place_for(held: Sequence[RhinoObject], plan: Path) -> Path:
    """A plan may depend on an earlier selection, so one is replaced only by the very same objects."""
    guids = {found.guid for found in held}
    paths = (plan.with_name(f"{plan.stem}.selection-{number}.3dm") for number in count(1))
    return next(path for path in paths if not path.is_symlink() and (not path.exists() or _sent_in(path) == guids))


def _sent_in(path: Path) -> set[str]:
    """None are counted in a file that another program has saved since."""
    file = rhino3dm.File3dm.Read(str(path))
    if file is None or file.ApplicationName != "pacdsl":
        return set()
    return {str(entry.Attributes.Id) for entry in file.Objects if not entry.Attributes.IsInstanceDefinitionObject}


def _references(held: Sequence[RhinoObject], file: str) -> list[str]:
    """How a plan names the objects: singly if they are few, and otherwise by layer and kind."""
    usable = [found for found in held if found.kind]
    if len(usable) <= _MOST_LISTED:
        lines = [
            f'ref({file}, "{found.guid}")  # a {found.kind}' + f" named {show(found.name, TEXT)}" * bool(found.name)
            for found in usable
        ]
    else:
        lines = [f'refs({file}, layer={show(found.layer, TEXT)}, kind="{found.kind}")' for found in usable]
    lines += [f"# A plan can't use a {found.what}." for found in held if not found.kind]
    return list(dict.fromkeys(lines))

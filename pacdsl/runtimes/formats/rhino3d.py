"""Rhino's .3dm, with true Breps and curves."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from uuid import UUID, uuid5

import rhino3dm

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.formats.model import Item, Model
from pacdsl.runtimes.rhino.write import to_rhino

UNIT_SYSTEMS = {"mm": "Millimeters", "cm": "Centimeters", "m": "Meters", "in": "Inches", "ft": "Feet"}
_TOLERANCE_MM = 0.001
# The oldest version whose archives are the same as today's, so that Rhino 6, 7 and 8 all open the file.
_FILE_VERSION = 6


def write(model: Model, path: Path) -> None:
    document = rhino3dm.File3dm()
    scale = 1 / LENGTH_UNITS[model.unit]
    document.ApplicationName = "pacdsl"
    document.Settings.ModelUnitSystem = getattr(rhino3dm.UnitSystem, UNIT_SYSTEMS[model.unit])
    document.Settings.ModelAbsoluteTolerance = _TOLERANCE_MM * scale
    layers: dict[tuple[str, ...], tuple[int, UUID]] = {}
    taken: set[UUID] = set()
    for item in model.items:
        try:
            geometries = to_rhino(item.body.shape.wrapped, scale)
        except Fault as fault:
            raise Fault(fault.code, f"`{item.name}`: {fault.message}", fault.hint) from None
        attributes = _attributes(item, _layer_index(document, layers, item.layer))
        guid = UUID(item.guid)
        for geometry in geometries:
            # An id is one object's alone, and a curve in several pieces is several objects.
            while guid in taken:
                guid = uuid5(guid, "next")
            taken.add(guid)
            attributes.Id = guid
            document.Objects.Add(geometry, attributes)
    if not document.Write(str(path), _FILE_VERSION):
        raise OSError("rhino3dm couldn't write it")


def _attributes(item: Item, layer: int) -> Any:
    attributes = rhino3dm.ObjectAttributes()
    attributes.Name = item.name
    attributes.LayerIndex = layer
    if item.color:
        attributes.ObjectColor = tuple(round(255 * channel) for channel in item.color)
        attributes.ColorSource = rhino3dm.ObjectColorSource.ColorFromObject
    return attributes


def _layer_index(document: Any, layers: dict[tuple[str, ...], tuple[int, UUID]], path: str | None) -> int:
    """As in Rhino, `Site::Trees` is a layer within a layer, and case doesn't tell layers apart."""
    key: tuple[str, ...] = ()
    for name in [name for part in (path or "").split("::") if (name := _layer_name(part))] or ["Default"]:
        parent, key = key, (*key, name.casefold())
        if key not in layers:
            layer = rhino3dm.Layer()
            layer.Name = name
            layer.Id = uuid5(UUID(int=0), repr(key))
            if parent:
                layer.ParentLayerId = layers[parent][1]
            layers[key] = document.Layers.Add(layer), layer.Id
    return layers[key][0]


def _layer_name(text: str) -> str:
    """openNURBS refuses a name with a control character, or one that starts with a bracket."""
    name = re.sub(r"[\x00-\x1f\x7f]", " ", text).strip()
    return "_" + name if name[:1] in tuple("([{)]}") else name

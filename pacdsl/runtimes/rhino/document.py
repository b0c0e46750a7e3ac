"""A .3dm file of named, coloured objects on layers. A standalone script gets a copy of `Document`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID, uuid5

import rhino3dm

UNIT_SYSTEMS = {"mm": "Millimeters", "cm": "Centimeters", "m": "Meters", "in": "Inches", "ft": "Feet"}
# Rhino's own templates have 0.001 mm for small objects, and 1 mm or more for large ones in metres.
_TOLERANCES_MM, _TOLERANCE_SHARE = (0.001, 1.0), 1e-5
# The oldest version whose archives are the same as today's, so that Rhino 6, 7 and 8 all open the file.
_FILE_VERSION = 6


class Document:
    """`unit` is a plan's unit, or Rhino's name for any. `scale` turns millimetres into it, as its geometry must be."""

    def __init__(self, unit: str) -> None:
        system = getattr(rhino3dm.UnitSystem, UNIT_SYSTEMS.get(unit, unit))
        self.scale: float = rhino3dm.UnitSystem.UnitScale(rhino3dm.UnitSystem.Millimeters, system)
        self._model = rhino3dm.File3dm()
        self._model.ApplicationName = "pacdsl"
        self._model.Settings.ModelUnitSystem = system
        self._layers: dict[tuple[str, ...], tuple[int, UUID]] = {}
        self._latest: dict[str, UUID] = {}

    def add(
        self,
        geometry: Any,
        name: str,
        guid: str,
        layer: str | None = None,
        color: Sequence[float] | None = None,
        data: Iterable[tuple[str, str]] = (),
    ) -> None:
        self._model.Objects.Add(geometry, self.attributes(name, guid, layer, color, data))

    def block(self, name: str, contents: Sequence[tuple[Any, Any]]) -> Any:
        """Defines a block of these geometries with their attributes, and gives its id."""
        geometries, attributes = zip(*contents, strict=True)
        blocks = self._model.InstanceDefinitions
        index = blocks.Add(_mended(name), "", "", "", rhino3dm.Point3d(0, 0, 0), geometries, attributes)
        return blocks.FindIndex(index).Id

    def attributes(
        self, name: str, guid: str, layer: str | None, color: Sequence[float] | None, data: Iterable[tuple[str, str]]
    ) -> Any:
        attributes = rhino3dm.ObjectAttributes()
        attributes.Name = _mended(name)
        for key, text in data:
            attributes.SetUserString(key, text)
        attributes.LayerIndex = self._layer_index(layer)
        # An id is one object's alone, but a step may be output twice, and a curve in pieces is several objects.
        self._latest[guid] = uuid5(self._latest[guid], "next") if guid in self._latest else UUID(guid)
        attributes.Id = self._latest[guid]
        if color:
            attributes.ObjectColor = tuple(round(255 * channel) for channel in color)
            attributes.ColorSource = rhino3dm.ObjectColorSource.ColorFromObject
        return attributes

    @property
    def size(self) -> float:
        """The diagonal of all that has been added, in the document's unit."""
        box = self._model.Objects.GetBoundingBox()
        return float(box.Min.DistanceTo(box.Max)) if box.IsValid else 0.0

    def save(self, path: str, tolerance: float | None = None) -> None:
        finest, coarsest = (round(math.log10(limit * self.scale)) for limit in _TOLERANCES_MM)
        suited = math.floor(math.log10(self.size * _TOLERANCE_SHARE)) if self.size else finest
        self._model.Settings.ModelAbsoluteTolerance = tolerance or 10.0 ** min(max(suited, finest), coarsest)
        if not self._model.Write(path, _FILE_VERSION):
            raise OSError("rhino3dm couldn't write it")

    def _layer_index(self, path: str | None) -> int:
        """As in Rhino, `Site::Trees` is a layer within a layer, and case doesn't tell layers apart."""
        key: tuple[str, ...] = ()
        for name in [name for part in (path or "").split("::") if (name := _mended(part))] or ["Default"]:
            parent, key = key, (*key, name.casefold())
            if key not in self._layers:
                layer = rhino3dm.Layer()
                layer.Name = name
                layer.Id = uuid5(UUID(int=0), repr(key))
                if parent:
                    layer.ParentLayerId = self._layers[parent][1]
                self._layers[key] = self._model.Layers.Add(layer), layer.Id
        return self._layers[key][0]


def _mended(text: str) -> str:
    """openNURBS refuses a name with a control character, or one that starts with a bracket."""
    name = "".join(character if character.isprintable() else " " for character in text).strip()
    return "_" + name if name[:1] in tuple("([{)]}") else name


def motion_of(matrix: Sequence[Sequence[float]]) -> Any:
    motion = rhino3dm.Transform.Identity()
    for row, values in enumerate(matrix):
        for column, value in enumerate(values):
            setattr(motion, f"M{row}{column}", value)
    return motion


def rows_of(motion: Any) -> list[list[float]]:
    """The first three rows of a Rhino transform."""
    return [[getattr(motion, f"M{row}{column}") for column in range(4)] for row in range(3)]


def placed(geometry: Any, matrix: Sequence[Sequence[float]]) -> Any:
    motion, copy = motion_of(matrix), geometry.Duplicate()
    copy.Transform(motion)
    if motion.Determinant() < 0 and isinstance(copy, rhino3dm.Brep):
        copy.Flip()
    return copy

"""The objects of a .3dm file, read with rhino3dm alone so that `check` stays quick."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import rhino3dm

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rhino_objects import ObjectKind, RhinoObject

_BY_DIMENSION: tuple[ObjectKind, ...] = ("solid", "surface", "mesh", "curve", "points", "point")
_NOTES = ("Annotation", "TextDot", "Hatch", "Light", "Detail", "ClipPlane")
_BLACK = (0, 0, 0, 255)
_WORDS = {"SubD": "SubD", "Brep": "Brep", "InstanceReference": "block instance", "PointSet": "point cloud"}


def kind_name(geometry: Any) -> str:
    """The kind of object, in Rhino's words."""
    name = geometry.ObjectType.name
    return _WORDS.get(name) or re.sub(r"(?<=.)(?=[A-Z])", " ", name).lower()


def kind_of(geometry: Any) -> ObjectKind | None:
    if _is_note(geometry):
        return None
    if isinstance(geometry, (rhino3dm.Mesh, rhino3dm.SubD)):
        return "mesh"
    if isinstance(geometry, rhino3dm.PointCloud):
        return "points"
    if isinstance(geometry, (rhino3dm.Brep, rhino3dm.Surface)):
        return "solid" if geometry.IsSolid else "surface"
    return (
        "curve" if isinstance(geometry, rhino3dm.Curve) else "point" if isinstance(geometry, rhino3dm.Point) else None
    )


def _is_note(geometry: Any) -> bool:
    return geometry.ObjectType.name in _NOTES


def _color(attributes: Any, of_layer: tuple[int, ...]) -> tuple[float, float, float, float] | None:
    """A layer is black until it is given a colour, so that counts as none."""
    own = attributes.ColorSource == rhino3dm.ObjectColorSource.ColorFromObject
    red, green, blue, alpha = attributes.ObjectColor if own else of_layer
    return (red / 255, green / 255, blue / 255, alpha / 255) if own or of_layer != _BLACK else None


class RhinoFile:
    def __init__(self, path: Path) -> None:
        self._model = rhino3dm.File3dm.Read(str(path))
        if self._model is None:
            hint = "check that Rhino opens it, and save it again as .3dm"
            raise Fault("rhino-file", f"`{path.name}` isn't a Rhino file, or is damaged", hint)
        unit = self._model.Settings.ModelUnitSystem
        if unit.name == "CustomUnits":
            hint = "in Rhino, set its units to millimetres or another standard unit, and save it"
            raise Fault("rhino-file", f"`{path.name}` is in a custom unit, whose size can't be read", hint)
        unitless = unit.name in ("None", "Unset")
        self.scale: float = 1.0 if unitless else rhino3dm.UnitSystem.UnitScale(unit, rhino3dm.UnitSystem.Millimeters)
        self.tolerance: float = self._model.Settings.ModelAbsoluteTolerance
        self._entries = {str(entry.Attributes.Id): entry for entry in self._model.Objects}
        self._block_sizes: dict[str, int] = {}

    @cached_property
    def objects(self) -> list[RhinoObject]:
        """The objects of the model itself: not the contents of block definitions, nor of layout pages."""
        layers = {layer.Index: layer.FullPath for layer in self._model.Layers}
        colors = {layer.Index: layer.Color for layer in self._model.Layers}
        return [
            self._described(guid, entry.Geometry, own.Name or "", layers.get(own.LayerIndex, ""))._replace(
                color=_color(own, colors.get(own.LayerIndex, _BLACK)),
                data=tuple(dict([*entry.Geometry.GetUserStrings(), *own.GetUserStrings()]).items()),
            )
            for guid, entry in self._entries.items()
            if not (own := entry.Attributes).IsInstanceDefinitionObject and own.ActiveSpace.name != "PageSpace"
        ]

    def _described(self, guid: str, geometry: Any, name: str, layer: str) -> RhinoObject:
        what = kind_name(geometry)
        try:
            parts = [(part, moves) for part, moves in self.parts(guid) if not _is_note(part)]
        except Fault as fault:
            return RhinoObject(guid, name, layer, fault.message, None)
        kinds = [kind_of(part) for part, _ in parts]
        if None in kinds and isinstance(geometry, rhino3dm.InstanceReference):
            what += f" with a {kind_name(parts[kinds.index(None)][0])} in it"
        if "mesh" in kinds and not {"solid", "surface"}.isdisjoint(kinds):
            return RhinoObject(guid, name, layer, f"{what} of both Breps and meshes", None)
        if not parts or None in kinds:
            return RhinoObject(guid, name, layer, what, None, is_note=not parts)
        kind = next(kind for kind in _BY_DIMENSION if kind in kinds)
        if kind not in ("point", "points"):
            return RhinoObject(guid, name, layer, what, kind)
        return RhinoObject(
            guid, name, layer, what, "points" if parts[1:] else kind, points=partial(self._points, parts)
        )

    def _points(self, parts: Sequence[tuple[Any, Any]]) -> list[tuple[float, float, float]]:
        """A cloud is read only if a plan asks for it, since it may be a scan of millions."""
        count = sum(part.Count if isinstance(part, rhino3dm.PointCloud) else 1 for part, _ in parts)
        if count > limits.LIST_LENGTH:
            message = f"this cloud has {count:,} points; the limit of a list is {limits.LIST_LENGTH:,}"
            raise Fault("limit", message, "thin it out in Rhino with `ReducePointCloud`, or mesh it there")
        placed = (
            point.Transform(placement)
            for part, placement in parts
            for point in (part.GetPoints() if isinstance(part, rhino3dm.PointCloud) else [part.Location])
        )
        return [(at.X * self.scale, at.Y * self.scale, at.Z * self.scale) for at in placed]

    def parts(self, guid: str) -> Iterator[tuple[Any, Any]]:
        """The object itself or, for a block instance, all that is in it, each with the transform that places it."""
        if self._size(guid, 0) > limits.LIST_LENGTH:
            raise Fault("rhino-unsupported", f"block instance of more than {limits.LIST_LENGTH:,} objects")
        waiting = [(guid, rhino3dm.Transform.Identity())]
        while waiting:
            guid, placement = waiting.pop()
            geometry = self._entries[guid].Geometry
            if isinstance(geometry, rhino3dm.InstanceReference):
                inner = rhino3dm.Transform.Multiply(placement, geometry.Xform)
                waiting += [(member, inner) for member in reversed(self._members(geometry))]
            else:
                yield geometry, placement

    def _members(self, instance: Any) -> list[str]:
        definition = self._model.InstanceDefinitions.FindId(instance.ParentIdefId)
        members = [str(guid) for guid in definition.GetObjectIds()] if definition else []
        if not members or any(member not in self._entries for member in members):
            raise Fault("rhino-unsupported", "block instance whose contents are in another file")
        return members

    def _size(self, guid: str, depth: int) -> int:
        """How many objects a block holds.

        They are counted before anything is expanded, since blocks within blocks multiply.
        """
        if depth > limits.NESTING:
            raise Fault("rhino-unsupported", f"block instance nested more than {limits.NESTING} deep")
        if guid not in self._block_sizes:
            geometry = self._entries[guid].Geometry
            members = self._members(geometry) if isinstance(geometry, rhino3dm.InstanceReference) else []
            self._block_sizes[guid] = sum(self._size(member, depth + 1) for member in members) or 1
        return self._block_sizes[guid]


def rhino_file(path: Path) -> RhinoFile:
    """The file, which is opened once until it changes."""
    status = path.stat()
    return _opened(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4)
def _opened(path: Path, stamp: tuple[int, ...]) -> RhinoFile:
    return RhinoFile(path)

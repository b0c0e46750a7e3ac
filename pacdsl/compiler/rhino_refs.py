"""Finding objects in a .3dm file by GUID, name or layer, and saying what is there when they aren't."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rhino_objects import ObjectKind, RhinoObject
from pacdsl.dsl.shortening import shortened

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_LISTED = 8


class References:
    """Names and layers are matched as in Rhino, whatever their case, but an exact match comes first."""

    def __init__(self, file: str, objects: Sequence[RhinoObject]) -> None:
        self._file = file
        self._objects = objects

    def one(self, guid: str | None, name: str | None, kind: ObjectKind | None) -> RhinoObject:
        found = self._with_guid(guid) if guid is not None else self._with_name(name or "", kind)
        self._require_usable(found)
        if kind and found.kind != kind:
            message = f"{_described(found)} in `{self._file}` is {_a(found.kind)}, not {_a(kind)}"
            raise Fault("object-kind", message, f'write kind="{found.kind}", or choose another object')
        return found

    def on_layer(self, layer: str, kind: ObjectKind | None) -> list[RhinoObject]:
        """In the file's order, without annotations. They are all of one kind, and a cloud counts as points."""
        path, kind = self._layer_path(layer), _singular(kind)
        everything = [entry._replace(kind=_singular(entry.kind)) for entry in self._objects if entry.layer == path]
        found = [entry for entry in everything if (entry.kind == kind if kind else not entry.is_note)]
        where = f"layer `{path}` of `{self._file}`"
        if not found:
            raise Fault("object-kind", f"{where} has no {kind or 'geometry'}", f"it has {_tally(everything)}")
        if not kind and len({entry.kind for entry in found}) > 1:
            example = next(entry.kind for entry in found if entry.kind)
            message = f"{where} has {_tally(found)}, but a list is of one type"
            raise Fault("object-kind", message, f'take one kind, as with kind="{example}"')
        self._require_usable(found[0])
        return found

    def _with_guid(self, text: str) -> RhinoObject:
        guid = text.strip().lower()
        guid = guid[1:-1] if guid[:1] + guid[-1:] == "{}" else guid
        if found := next((entry for entry in self._objects if entry.guid == guid), None):
            return found
        if not _GUID.fullmatch(guid) and _matching(text, (entry.name for entry in self._objects)):
            raise Fault("bad-guid", f'"{text}" is an object\'s name, not a GUID', f'write name="{text}"')
        nearest = min(self._objects, key=lambda entry: _unlikeness(guid, entry.guid), default=None)
        guess = f"; the nearest is {_described(nearest)}" if nearest else ""
        if not _GUID.fullmatch(guid):
            message = f'"{shortened(text, 60)}" isn\'t a GUID, which has 8-4-4-4-12 hexadecimal digits{guess}'
            raise Fault("bad-guid", message, self._contents())
        raise Fault("unknown-object", f"`{self._file}` has no object {guid}{guess}", self._contents())

    def _with_name(self, name: str, kind: ObjectKind | None) -> RhinoObject:
        names = _matching(name, (entry.name for entry in self._objects))
        found = [entry for entry in self._objects if entry.name in names]
        found = [entry for entry in found if entry.kind == kind and kind] or found
        if len(found) > 1:
            message = f'{len(found)} objects of `{self._file}` are named "{name}"'
            raise Fault("ambiguous-object", message, f"use the GUID of one: {_listed(found)}")
        if not found:
            meant = spelling.nearest(name, (entry.name for entry in self._objects if entry.name))
            guess = f'; did you mean "{meant}"?' if meant else ""
            raise Fault("unknown-object", f'`{self._file}` has no object named "{name}"{guess}', self._contents())
        return found[0]

    def _layer_path(self, layer: str) -> str:
        """A layer within another may go by its own name alone."""
        paths = list(dict.fromkeys(entry.layer for entry in self._objects))
        own_names = _matching(layer, (path.rpartition("::")[2] for path in paths))
        found = sorted(_matching(layer, paths)) or [path for path in paths if path.rpartition("::")[2] in own_names]
        if len(found) > 1:
            message = f'{len(found)} layers of `{self._file}` are named "{layer}"'
            raise Fault("ambiguous-object", message, f"write {spelling.listed(found, 'or')}")
        if not found:
            meant = spelling.nearest(layer, paths)
            guess = f'; did you mean "{meant}"?' if meant else ""
            hint = f"its objects are on {spelling.listed(paths)}" if paths else self._contents()
            raise Fault("unknown-object", f'`{self._file}` has nothing on a layer "{layer}"{guess}', hint)
        return found[0]

    def _require_usable(self, found: RhinoObject) -> None:
        if not found.kind:
            hint = "plans take Breps, extrusions, meshes, SubDs, curves, points, point clouds and blocks"
            raise Fault("rhino-unsupported", f"{_described(found)} in `{self._file}` can't be used in a plan", hint)

    def _contents(self) -> str:
        likely_first = sorted(self._objects, key=lambda entry: (not entry.kind, not entry.name))
        return f"it has {_listed(likely_first)}" if self._objects else "it has no objects"


def _singular(kind: ObjectKind | None) -> ObjectKind | None:
    return "point" if kind == "points" else kind


def _matching(wanted: str, names: Iterable[str]) -> set[str]:
    alike = {name for name in names if name and name.casefold() == wanted.casefold()}
    return {wanted} if wanted in alike else alike


def _unlikeness(text: str, guid: str) -> int:
    """Compared from both ends, so that a dropped or doubled digit costs little."""
    ends = zip(text, guid, strict=False), zip(reversed(text), reversed(guid), strict=False)
    return -sum(one == other != "-" for pairs in ends for one, other in pairs)


def _a(kind: ObjectKind | None) -> str:
    return "a list of points" if kind == "points" else f"a {kind}"


def _described(found: RhinoObject) -> str:
    name = f' "{found.name}"' if found.name else ""
    return f"the {found.what}{name} {found.guid} on layer `{found.layer}`"


def _listed(objects: Sequence[RhinoObject]) -> str:
    more = [f"{len(objects) - _MOST_LISTED} more"] if len(objects) > _MOST_LISTED else []
    return "; ".join([*map(_described, objects[:_MOST_LISTED]), *more])


def _tally(objects: Sequence[RhinoObject]) -> str:
    counts = Counter(entry.kind or entry.what for entry in objects)
    return ", ".join(f"{count} × {what}" for what, count in counts.items())

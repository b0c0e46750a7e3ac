"""The shapes of Hops' messages."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from pacdsl.dsl.diagnostics import Diagnostic

DOUBLE, INTEGER, BOOLEAN, STRING = "System.Double", "System.Int32", "System.Boolean", "System.String"
GEOMETRY = "Rhino.Geometry."
MOST_ITEMS = 2**31 - 1
# As the first error of a 500, this makes Hops ask for the description again.
DESCRIBE_AGAIN = "Bad inputs"
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" viewBox="0 0 24 24">'
    '<path d="M12 2 21 7 12 12 3 7Z" fill="#a8bdd4"/><path d="M3 7 12 12V22L3 17Z" fill="#5b83b0"/>'
    '<path d="M21 7 12 12V22L21 17Z" fill="#33567f"/></svg>'
)


class Item(TypedDict):
    type: str
    data: str


# Branches by their paths, such as `{0;2}`.
Tree = dict[str, list[Item]]


def indices(path: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"-?[0-9]{1,10}", path)))


def path_of(steps: Iterable[int]) -> str:
    return "{" + ";".join(map(str, steps)) + "}"


def trees_in(values: Any) -> dict[str, Tree]:
    """By port, each with its branches in order. Raises ValueError if they aren't in Hops' form."""
    trees = {}
    for entry in _a(list, values, "`values`", []):
        name = _a(str, _a(dict, entry, "an entry of `values`").get("ParamName"), "`ParamName`")
        branches = _a(dict, entry.get("InnerTree"), "`InnerTree`", {})
        if name in trees:
            raise ValueError(f"`values` has {name[:60]!r} twice")
        trees[name] = {
            path: [_item(item) for item in _a(list, branches[path], "a branch", [])]
            for path in sorted(branches, key=indices)
        }
    return trees


def _item(item: Any) -> Item:
    """Grasshopper's nulls are kept, so that the port they came to can be named."""
    fields = _a(dict, item, "an item", {})
    return {"type": _a(str, fields.get("type"), "`type`", ""), "data": _a(str, fields.get("data"), "`data`", "null")}


def _a(kind: type, value: Any, what: str, if_null: Any = None) -> Any:
    value = if_null if value is None else value
    if not isinstance(value, kind):
        raise ValueError(f"{what} must be {'text' if kind is str else 'a list' if kind is list else 'an object'}")
    return value


def parsed(item: Item) -> Any:
    try:
        return json.loads(item["data"])
    except (ValueError, RecursionError):
        return None


def text_of(item: Item) -> str:
    """Hops quotes text as JSON does."""
    text = parsed(item) if item["data"].startswith('"') else None
    return text if isinstance(text, str) else item["data"]


def items_in(tree: Tree) -> list[Item]:
    return [item for branch in tree.values() for item in branch]


def lines_in(tree: Tree) -> list[str]:
    """A panel gives its text whole, or a line to an item."""
    return [line for item in items_in(tree) for line in re.split(r"\r?\n", text_of(item))]


def values_of(trees: Mapping[str, Tree]) -> list[dict[str, Any]]:
    return [{"ParamName": name, "InnerTree": tree} for name, tree in trees.items()]


def port(name: str, kind: str, description: str = "", least: int = 1, most: int = 1) -> dict[str, Any]:
    """An input. 1 and 1 is item access, -1 and -1 tree access, and anything else list access."""
    return {**output_port(name, kind), "Description": description, "AtLeast": least, "AtMost": most}


def output_port(name: str, kind: str) -> dict[str, Any]:
    return {"Name": name, "Nickname": name, "ParamType": kind}


def messages(diagnostics: Iterable[Diagnostic], severity: str) -> list[str]:
    return [
        (
            f"{diagnostic.location.file}:{diagnostic.location.line}:{diagnostic.location.column}: "
            if diagnostic.location
            else ""
        )
        + f"{diagnostic.message} [{diagnostic.code}]"
        + (f"\nhint: {diagnostic.hint}" if diagnostic.hint else "")
        for diagnostic in diagnostics
        if diagnostic.severity == severity
    ]


# The ports of the component that takes a plan as text.
SOURCE_SHAPES = {"breps": "Brep", "curves": "Curve", "points": "Point", "meshes": "Mesh"}
SOURCE_OUTPUTS = {
    **SOURCE_SHAPES,
    "vectors": "Vector",
    "numbers": "Number",
    "booleans": "Boolean",
    "text": "Text",
    "planes": "Plane",
}
SOURCE_DESCRIPTION: dict[str, Any] = {
    "Description": "Builds a plan that is given as text. Each of its outputs is a branch of the port for its type.",
    "Inputs": [
        port("source", "Text", "The plan: one text, or a list of its lines.", 1, MOST_ITEMS),
        port("values", "Text", "Lines such as wall=3 or wall=3mm. Repeat a name to make a list.", 0, MOST_ITEMS),
        *(
            port(name, kind, f"For the plan's parameters that take {name}, in their order.", 0, MOST_ITEMS)
            for name, kind in SOURCE_SHAPES.items()
        ),
    ],
    "Outputs": [output_port(name, kind) for name, kind in SOURCE_OUTPUTS.items()],
}

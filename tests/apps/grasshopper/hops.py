"""A stand-in for the Hops component. It and its messages are constructed from Hops' published source, not recorded."""

import json
import re
from urllib.parse import urlsplit

import rhino3dm as r3

from tests.apps.server.serving import ask

PORT_TYPES = {"Number", "Integer", "Boolean", "Text", "Point", "Vector", "Plane", "Curve", "Surface", "Brep", "Mesh"}
PLAIN = {bool: "System.Boolean", int: "System.Int32", float: "System.Double", str: "System.String"}


def xyz(x, y, z=0.0):
    return {"X": x, "Y": y, "Z": z}


def item(value):
    if type(value) in PLAIN:
        return {"type": PLAIN[type(value)], "data": json.dumps(value)}
    if isinstance(value, tuple):
        value = xyz(*value)
    if isinstance(value, dict):
        kind = "Plane" if "Origin" in value else "Point3d"
        return value if "data" in value else {"type": f"Rhino.Geometry.{kind}", "data": json.dumps(value)}
    return {"type": f"Rhino.Geometry.{type(value).__name__}", "data": json.dumps(value.Encode())}


class Tree(dict):
    """Lists of values, by path."""


def inner_tree(value):
    tree = value if isinstance(value, Tree) else {"{0}": value if isinstance(value, list) else [value]}
    return {path: [item(member) for member in branch] for path, branch in tree.items()}


def request(pointer, units="Millimeters", /, **inputs):
    return {
        "absolutetolerance": 0.001,
        "angletolerance": 1.0,
        "modelunits": units,
        "dataversion": 8,
        "algo": None,
        "pointer": pointer,
        "cachesolve": True,
        "recursionlevel": 0,
        "values": [
            {"ParamName": name, "InnerTree": {} if value is None else inner_tree(value)}
            for name, value in inputs.items()
        ],
        "warnings": [],
        "errors": [],
    }


def read(sent):
    """As Hops does in a locale whose decimal mark is a comma, where a point only groups digits."""
    kind, data = sent["type"], sent["data"].strip('"')
    if kind == "System.String":
        return re.sub(r"\\(.)", r"\1", data) if data.lstrip().startswith("{") else data
    if kind in ("Rhino.Geometry.Point3d", "Rhino.Geometry.Vector3d"):
        return tuple(json.loads(data)[axis] for axis in "XYZ")
    if kind == "Rhino.Geometry.Plane":
        return json.loads(data)
    if kind in ("Rhino.Geometry.Brep", "Rhino.Geometry.Curve", "Rhino.Geometry.Mesh"):
        geometry = r3.CommonObject.Decode(json.loads(data))
        assert isinstance(geometry, getattr(r3, kind.rpartition(".")[2])) and geometry.IsValid
        return geometry
    if kind == "System.Int32":
        assert -(2**31) <= int(data) < 2**31
        return int(data)
    return {"System.Boolean": json.loads, "System.Double": lambda text: float(text.replace(".", ""))}[kind](data)


class Answer:
    def __init__(self, status, reply):
        self.status, self.errors, self.warnings = status, reply["errors"], reply["warnings"]
        self.trees = {
            entry["ParamName"]: {path: [read(sent) for sent in items] for path, items in entry["InnerTree"].items()}
            for entry in reply["values"]
        }

    def list(self, name):
        assert (self.status, self.errors) == (200, [])
        (branch,) = self.trees[name].values()
        return branch

    def __getitem__(self, name):
        (only,) = self.list(name)
        return only

    @property
    def error(self):
        assert self.status == 500 and not self.trees
        return "\n".join(self.errors)


class Component:
    def __init__(self, url, units="Millimeters", key=None):
        self.url, self.units = url, units
        self._headers = {"RhinoComputeKey": key} if key else {}
        self._memory = {}
        self.describe()

    def describe(self):
        _, self.description = ask(self.url)
        assert all(isinstance(self.description[key], list) for key in ("Inputs", "Outputs", "Warnings", "Errors"))
        assert not self.description["Errors"], self.description["Errors"]
        self.inputs = {port["Nickname"]: port for port in self.description["Inputs"]}
        self.outputs = {port["Name"]: port["ParamType"] for port in self.description["Outputs"]}
        assert {port["ParamType"] for port in self.inputs.values()} | set(self.outputs.values()) <= PORT_TYPES

    def graft(self, name, tree, **wires):
        """The outputs for an input of several branches. Hops solves each under its own path (`GetPathFromInputData` in
        RemoteDefinition.cs), and then keeps the paths of the replies (`SetComponentOutputs`).
        """
        merged = {output: {} for output in self.outputs}
        for path, branch in tree.items():
            for output, reply in self.solve(**wires, **{name: Tree({path: branch})}).trees.items():
                for place, items in reply.items():
                    merged[output].setdefault(place, []).extend(items)
        return merged

    def solve(self, **wires):
        """An input with no wire sends its default, or else an empty tree."""
        assert wires.keys() <= self.inputs.keys()
        inputs = {port["Name"]: wires.get(name, port.get("Default")) for name, port in self.inputs.items()}
        parts = urlsplit(self.url)
        text = json.dumps(request(parts.path[1:], self.units, **inputs))
        if text in self._memory:
            return self._memory[text]
        answer = Answer(*ask(f"http://{parts.netloc}/solve", text, self._headers))
        if answer.status == 500 and answer.errors[0] == "Bad inputs":
            self.describe()
        elif answer.status == 200:
            assert list(answer.trees) == list(self.outputs)
            self._memory[text] = answer
        return answer


def measured(geometry):
    """A CadQuery shape, in the geometry's own unit."""
    from cadquery import Shape

    from pacdsl.runtimes.rhino.read import from_rhino

    return Shape.cast(from_rhino(geometry))


def corners(geometry):
    box = measured(geometry).BoundingBox()
    return box.xmin, box.ymin, box.zmin, box.xmax, box.ymax, box.zmax

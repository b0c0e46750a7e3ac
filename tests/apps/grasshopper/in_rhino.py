"""Runs a script as Rhino's script component would, on a constructed stand-in for RhinoCommon and Grasshopper.

It runs under Python 3.9, and has only the standard library. Standard input is JSON: `script`, `units`, `outputs`, and
`inputs` as expressions in the classes below. Standard output is JSON: each output's value, and the messages.
"""

import enum
import json
import sys
from types import ModuleType
from types import SimpleNamespace as Fields


class Point3d:
    def __init__(self, x, y, z):
        self.X, self.Y, self.Z = x, y, z


class Vector3d(Point3d):
    pass


class Plane(Fields):
    def __init__(self, Origin, XAxis, YAxis, ZAxis=None):
        super().__init__(Origin=Origin, XAxis=XAxis, YAxis=YAxis, ZAxis=ZAxis)


class Interval(Fields):
    pass


class Guid:
    pass


class SerializationOptions:
    pass


class GeometryBase:
    def __init__(self, envelope):
        assert envelope.keys() == {"version", "archive3dm", "opennurbs", "data"}
        self.envelope = envelope

    def ToJSON(self, options):
        assert isinstance(options, SerializationOptions)
        return json.dumps(self.envelope)


class Brep(GeometryBase):
    pass


class Circle:
    def __init__(self, envelope):
        self.ToNurbsCurve = lambda: type("NurbsCurve", (GeometryBase,), {})(envelope)


class Text(str):
    def ToString(self):
        return str(self)


class DataTree:
    def __class_getitem__(cls, item):
        return cls

    def __init__(self, branches=None):
        self.branches = branches or {}

    @property
    def Paths(self):
        return [Text(path) for path in self.branches]

    def Branch(self, path):
        return self.branches[path]

    def EnsurePath(self, path):
        return self.branches.setdefault(path, [])

    def Add(self, item, path):
        self.EnsurePath(path).append(item)


def GH_Path(*indices):
    assert all(type(index) is int for index in indices)
    return "{" + ";".join(map(str, indices)) + "}"


Level = enum.Enum("Level", "Blank Remark Warning Error")


def main():
    given = json.load(sys.stdin)
    rhino = sys.modules["Rhino"] = ModuleType("Rhino")
    rhino.Geometry = Fields(Point3d=Point3d, Vector3d=Vector3d, Plane=Plane, GeometryBase=GeometryBase)
    rhino.FileIO = Fields(SerializationOptions=SerializationOptions)
    rhino.Runtime = Fields(CommonObject=Fields(FromJSON=lambda text: GeometryBase(json.loads(text))))
    rhino.RhinoDoc = Fields(ActiveDoc=Fields(ModelUnitSystem=Text(given["units"]), ModelAbsoluteTolerance=0.001))
    kernel = Fields(GH_RuntimeMessageLevel=Level, Data=Fields(GH_Path=GH_Path))
    sys.modules["Grasshopper"] = Fields(DataTree=DataTree, Kernel=kernel)
    sys.modules.update({f"Rhino.{name}": getattr(rhino, name) for name in ("FileIO", "Geometry", "Runtime")})
    sys.modules["Grasshopper.Kernel.Data"] = kernel.Data
    messages = []
    component = Fields(
        Params=Fields(
            Input=[Fields(NickName=name) for name in given["inputs"]],
            Output=[Fields(NickName=name) for name in ["out", *given["outputs"]]],
        ),
        RunCount=1,
        AddRuntimeMessage=lambda level, text: messages.append([level.name, text]),
    )
    scope = {"ghenv": Fields(Component=component), **dict.fromkeys(given["outputs"])}
    scope.update({name: eval(text, globals()) for name, text in given["inputs"].items()})
    exec(compile(given["script"], "component", "exec"), scope)
    outputs = {name: scope[name] for name in given["outputs"]}
    json.dump(
        {"outputs": outputs, "messages": messages},
        sys.stdout,
        default=lambda value: [type(value).__name__, vars(value)],
    )


if __name__ == "__main__":
    main()

#! python 3
"""Builds a pacdsl plan. Paste this into Rhino 8's Python 3 Script component, and run `pacdsl serve DIR`.

Inputs:  `plan`, the plan's text; and one named after each parameter that you want to set. Give those "No Type Hint",
         and List Access if they are lists. Lengths are in the document's unit, and angles in degrees.
Outputs: one named after each of the plan's outputs that you want.
"""

# mypy: ignore-errors
# Every input and output is a global of this script, and may have any name. So the rest is inside one function.


def _pacdsl(ports, url="http://127.0.0.1:6600", key=None, seconds=100):
    import builtins as py
    import http.client
    import json
    import os
    import urllib.parse

    import Grasshopper
    import Grasshopper.Kernel.Data
    import Rhino
    import Rhino.FileIO
    import Rhino.Geometry
    import Rhino.Runtime

    geometry = Rhino.Geometry
    component: Grasshopper.Kernel.GH_Component = ports["ghenv"].Component

    class Problem(py.Exception):
        pass

    def say(level, text):
        component.AddRuntimeMessage(py.getattr(Grasshopper.Kernel.GH_RuntimeMessageLevel, level), text)

    def xyz(value):
        return {"X": value.X, "Y": value.Y, "Z": value.Z}

    def item(kind, data):
        return {"type": kind, "data": json.dumps(data)}

    def items(name, value):
        plain = ((py.bool, "Boolean"), (py.int, "Int32"), (py.float, "Double"), (py.str, "String"))
        if value is None:
            return [item("", None)]
        for python_type, called in plain:
            if py.isinstance(value, python_type):
                return [item("System." + called, value)]
        kind = py.type(value).__name__
        if kind in ("Point3d", "Vector3d"):
            return [item("Rhino.Geometry." + kind, xyz(value))]
        if kind == "Plane":
            parts = ("Origin", "XAxis", "YAxis", "ZAxis")
            return [item("Rhino.Geometry.Plane", {part: xyz(py.getattr(value, part)) for part in parts})]
        if kind == "Interval":
            return items(name, value.T0) + items(name, value.T1)
        if kind in ("Line", "Arc", "Circle", "Ellipse", "Polyline", "Rectangle3d"):
            return items(name, value.ToNurbsCurve())
        if kind == "Box":
            return items(name, value.ToBrep())
        if kind == "BrepFace":
            return items(name, value.DuplicateFace(False))
        if py.isinstance(value, geometry.GeometryBase):
            return [{"type": "Rhino.Geometry." + kind, "data": value.ToJSON(Rhino.FileIO.SerializationOptions())}]
        if py.hasattr(value, "__iter__"):
            return [item for member in value for item in items(name, member)]
        raise Problem(f'The input `{name}` is a {kind}, which a plan can\'t take. Set it to "No Type Hint".')

    def tree(name, value):
        if py.hasattr(value, "Paths"):
            return {path.ToString(): items(name, value.Branch(path)) for path in value.Paths}
        return {} if value is None else {"{0}": items(name, value)}

    def triple(kind, value):
        return py.getattr(geometry, kind)(value["X"], value["Y"], value["Z"])

    def decoded(sent):
        kind, data = sent["type"], sent["data"]
        if kind == "System.String":
            return data
        if kind in ("Rhino.Geometry.Brep", "Rhino.Geometry.Curve", "Rhino.Geometry.Mesh"):
            return Rhino.Runtime.CommonObject.FromJSON(data)
        value = json.loads(data)
        if kind == "Rhino.Geometry.Plane":
            axes = (triple("Vector3d", value[axis]) for axis in ("XAxis", "YAxis"))
            return geometry.Plane(triple("Point3d", value["Origin"]), *axes)
        if kind.startswith("Rhino.Geometry."):
            return triple(kind.rpartition(".")[2], value)
        return py.float(value) if kind == "System.Double" else value

    def output(branches):
        if py.list(branches) in ([], ["{0}"]):
            return [decoded(item) for item in branches.get("{0}", [])]
        made = Grasshopper.DataTree[py.object]()
        for text, members in branches.items():
            first, *rest = py.map(py.int, text.strip("{}").split(";"))
            # Grasshopper leaves a tree's paths as they are, so each run for a list of inputs takes its own.
            path = Grasshopper.Kernel.Data.GH_Path(first + component.RunCount - 1, *rest)
            made.EnsurePath(path)
            for member in members:
                made.Add(decoded(member), path)
        return made

    def post(request):
        # http.client follows no redirect and no proxy setting, so the plan and the key go only to this address.
        address = urllib.parse.urlsplit(url)
        connect = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        connection = connect(address.hostname, address.port, timeout=seconds)
        headers = {"Content-Type": "application/json", "RhinoComputeKey": key or os.environ.get("PACDSL_KEY", "")}
        try:
            connection.request("POST", address.path.rstrip("/") + "/script", json.dumps(request).encode(), headers)
            response = connection.getresponse()
            content = response.read()
        except (py.OSError, http.client.HTTPException) as failure:
            raise Problem(f"No answer from pacdsl at {url} ({failure}). Is `pacdsl serve` running?") from None
        finally:
            connection.close()
        try:
            reply = json.loads(content)
            return reply["errors"], reply.get("warnings", []), reply.get("values", [])
        except (py.ValueError, py.KeyError, py.TypeError):
            raise Problem(f"{url} answered HTTP {response.status}, but not as `pacdsl serve` does.") from None

    def request():
        inputs = {port.NickName: ports.get(port.NickName) for port in component.Params.Input}
        source = inputs.pop("plan", None)
        lines = [source] if py.isinstance(source, py.str) else source
        if not py.hasattr(lines, "__iter__") or not py.all(py.isinstance(line, py.str) for line in lines):
            raise Problem("Name an input `plan`, and give it the plan's text.")
        trees = {name: tree(name, value) for name, value in inputs.items()}
        document = Rhino.RhinoDoc.ActiveDoc
        return {
            "source": "\n".join(lines),
            "values": [{"ParamName": name, "InnerTree": tree} for name, tree in trees.items() if py.any(tree.values())],
            "modelunits": document.ModelUnitSystem.ToString() if document else None,
            "absolutetolerance": document.ModelAbsoluteTolerance if document else None,
        }

    def solve(wanted):
        errors, warnings, values = post(request())
        results = {tree["ParamName"]: output(tree["InnerTree"]) for tree in values}
        if not errors:
            have = ", ".join(results)
            warnings += [f"The plan has no output `{name}`. It has: {have}." for name in wanted if name not in results]
        for level, texts in (("Error", errors), ("Warning", warnings)):
            for text in texts:
                say(level, text)
        return results

    # `out` is the component's console.
    wanted = [port.NickName for port in component.Params.Output if port.NickName != "out"]
    try:
        results = solve(wanted)
    except Problem as problem:
        results = {}
        say("Error", py.str(problem))
    ports.update({name: results.get(name) for name in wanted})


if "ghenv" in _pacdsl.__globals__:
    _pacdsl(_pacdsl.__globals__)

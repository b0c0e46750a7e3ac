"""A constructed stand-in for Rhino 8's open document. It has never been compared with a running Rhino.

It runs under Python 3.9 with only the standard library. Each line of standard input is a statement or an expression, as
JSON, and is answered with its value. Geometry is an opaque openNURBS archive, which the tests decode.

What it rests on is cited where it is used. The `.cs` files are RhinoCommon's source, in src/dotnet of mcneel/rhino3dm.
"""

import copy
import enum
import json
import sys
import threading
import time
import uuid
import zlib
from types import ModuleType
from types import SimpleNamespace as Fields

Guid = uuid.UUID
ColorSource = enum.Enum("ObjectColorSource", "ColorFromLayer ColorFromObject")
MaterialSource = enum.Enum("ObjectMaterialSource", "MaterialFromLayer MaterialFromObject")
GetResult = enum.Enum("GetResult", "Cancel Nothing Option")
history, timers, state = [], [], Fields(in_command=False, answer=None)


class Color(Fields):
    @staticmethod
    def FromArgb(alpha, red, green, blue):
        return Color(A=alpha, R=red, G=green, B=blue)

    def ToArgb(self):
        return self.A << 24 | self.R << 16 | self.G << 8 | self.B


class GeometryBase:
    def __init__(self, archive):
        self.archive = archive

    def DataCRC(self, remainder):
        """ON_Brep::DataCRC, in opennurbs_brep.cpp, covers the vertices, edges and faces."""
        return zlib.crc32(self.archive["data"].encode(), remainder)

    def ToJSON(self, options):
        return json.dumps(self.archive)


class Point(GeometryBase):
    def __init__(self, archive, x):
        self.archive, self.Location = archive, Fields(X=x, Y=0.0, Z=0.0)

    def DataCRC(self, remainder):
        """The worst case, since no ON_Point::DataCRC was found in openNURBS."""
        return remainder


def from_base64(archive3dm, opennurbs, data):
    """opennurbs_object.cs: it takes two 32-bit integers."""
    assert all(-(2**31) <= number < 2**31 for number in (archive3dm, opennurbs))
    archive = {"version": 10000, "archive3dm": archive3dm, "opennurbs": opennurbs, "data": data}
    # Only a point's archive is this short.
    return Point(archive, 0.0) if len(data) < 160 else GeometryBase(archive)


class ObjectAttributes:
    def __init__(self):
        self.Name, self.LayerIndex, self.ObjectId, self.GroupCount = None, 0, Guid(int=0), 0
        self.ColorSource, self.ObjectColor = ColorSource.ColorFromLayer, Color.FromArgb(255, 0, 0, 0)
        self.MaterialSource, self.hidden, self.text = MaterialSource.MaterialFromLayer, False, {}

    def Duplicate(self):
        return copy.deepcopy(self)

    def GetUserString(self, key):
        return self.text.get(key)

    def GetUserStrings(self):
        return Fields(AllKeys=list(self.text))

    def SetUserString(self, key, value):
        self.text[key] = value

    def DeleteAllUserStrings(self):
        self.text.clear()


class RhinoObject(Fields):
    pass


class InstanceObject(RhinoObject):
    pass


class ObjectTable:
    """rhinosdkdoc.cs: no two active objects have one GUID, a replacement keeps it, and deleted ones aren't found."""

    def __init__(self):
        self.active, self.selected = {}, []

    def put(self, guid, geometry, attributes):
        assert threading.current_thread() is threading.main_thread()
        self.active[guid] = RhinoObject(Id=guid, Geometry=geometry, Attributes=attributes.Duplicate())
        return True

    def FindId(self, guid):
        assert isinstance(guid, Guid)
        return self.active.get(guid)

    def GetObjectList(self, settings):
        return [found for found in self.active.values() if settings.HiddenObjects or not found.Attributes.hidden]

    def GetSelectedObjects(self, lights, grips):
        return self.selected

    def Add(self, geometry, attributes):
        """McNeel's reference for ObjectAttributes.ObjectId: one that is unset or taken is replaced."""
        guid = attributes.ObjectId
        guid = uuid.uuid4() if guid in self.active or not guid.int else guid
        self.put(guid, geometry, attributes)
        return guid

    def Replace(self, guid, brep=None, splitKinkySurfaces=None, *, geometry=None, ignoreModes=False):
        """RhinoCommon has both overloads. Python.NET tells them apart by keyword (its pull request 1136)."""
        attributes = self.active[guid].Attributes
        return (ignoreModes or not attributes.hidden) and self.put(guid, geometry or brep, attributes)

    def ModifyAttributes(self, target, attributes, quiet):
        guid = getattr(target, "Id", target)
        return self.put(guid, self.active[guid].Geometry, attributes)

    def Delete(self, found, quiet, ignoreModes=False):
        """rhinosdkdoc.cs: without `ignoreModes`, a locked or hidden object isn't deleted."""
        return (ignoreModes or not found.Attributes.hidden) and bool(self.active.pop(found.Id))


class LayerTable(list):
    def FindIndex(self, index):
        return self[index]

    def FindByFullPath(self, path, otherwise):
        return next((index for index, layer in enumerate(self) if layer.FullPath.lower() == path.lower()), otherwise)

    def AddPath(self, path):
        """rhinosdklayer.cs: it adds every layer of the path, and gives the index of the last."""
        parent = path.rpartition("::")[0]
        if parent and self.FindByFullPath(parent, -1) < 0:
            self.AddPath(parent)
        self.append(Fields(FullPath=path, Id=uuid.uuid4(), Color=Color.FromArgb(255, 0, 0, 0)))
        return len(self) - 1


class Document:
    RuntimeSerialNumber, ModelAbsoluteTolerance, UndoRecordingEnabled = 7, 0.01, True

    def __init__(self):
        self.Objects, self.Layers, self.Views = ObjectTable(), LayerTable(), Fields(Redraw=lambda: None)
        self.units, self.closed, self.recording, self.undo_steps = "Millimeters", False, None, []
        self.ModelUnitSystem = Fields(ToString=lambda: self.units)

    def BeginUndoRecord(self, description):
        """rhinosdkdoc.cs: it gives 0 if a record is already open."""
        if self.recording is not None:
            return 0
        self.recording = dict(self.Objects.active)
        return len(self.undo_steps) + 1

    def EndUndoRecord(self, number):
        assert number == len(self.undo_steps) + 1
        self.undo_steps.append(self.recording)
        self.recording = None

    def Undo(self):
        self.Objects.active = self.undo_steps.pop()


class Event(list):
    def __iadd__(self, handler):
        self.append(handler)
        return self


class UITimer:
    def __init__(self):
        self.Elapsed = Event()

    def Start(self):
        timers.append(self)

    def Stop(self):
        timers.remove(self)


class GetOption(list):
    SetCommandPrompt = SetCommandPromptDefault = AcceptNothing = lambda self, value: None

    def AddOption(self, name):
        self.append(name)
        return len(self)

    def Get(self):
        return {None: GetResult.Cancel, "": GetResult.Nothing}.get(state.answer, GetResult.Option)

    def OptionIndex(self):
        return self.index(state.answer) + 1


def module(name, **members):
    parent, _, own = name.rpartition(".")
    vars(sys.modules.setdefault(name, ModuleType(name))).update(members)
    if parent:
        module(parent, **{own: sys.modules[name]})


document = Document()
module(
    "Rhino",
    RhinoApp=Fields(WriteLine=history.append),
    RhinoDoc=Fields(ActiveDoc=document, FromRuntimeSerialNumber=lambda number: None if document.closed else document),
)
module("Rhino.Commands", Command=Fields(InCommand=lambda: state.in_command))
module(
    "Rhino.DocObjects",
    InstanceObject=InstanceObject,
    ObjectAttributes=ObjectAttributes,
    ObjectColorSource=ColorSource,
    ObjectEnumeratorSettings=lambda: Fields(HiddenObjects=False),
    ObjectMaterialSource=MaterialSource,
)
module("Rhino.FileIO", SerializationOptions=Fields)
module("Rhino.Geometry", GeometryBase=GeometryBase, Point=Point)
module("Rhino.Input", GetResult=GetResult)
module("Rhino.Input.Custom", GetOption=GetOption)
module("Rhino.Runtime", CommonObject=Fields(FromBase64String=from_base64))
module("Eto.Forms", UITimer=UITimer)
module("System", Guid=Guid)
module("System.Drawing", Color=Color)
# McNeel's scriptcontext.py: `sticky` is a dictionary that lasts from one run of a script to the next.
module("scriptcontext", sticky={})


# What follows is what the user does.


def run(script, answer=None):
    state.answer = answer
    exec(compile(script, "script", "exec"), {"__name__": "__main__"})


def wait(words, seconds=60):
    """Lets the timers run until the command line shows these words, and gives that line."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for timer in list(timers):
            for handler in timer.Elapsed:
                handler(timer, None)
        while history:
            if words in (line := history.pop(0)):
                return line
        time.sleep(0.02)
    return None


def named(name):
    return next(found for found in document.Objects.active.values() if found.Attributes.Name == name)


def draw(name, archive, layer="Mine"):
    attributes = ObjectAttributes()
    attributes.Name, attributes.LayerIndex = name, document.Layers.AddPath(layer)
    return str(document.Objects.Add(GeometryBase(archive), attributes))


def instance(members, x):
    """A block of those objects, moved along X."""
    rows = [[1, 0, 0, x], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    return InstanceObject(
        Id=uuid.uuid4(),
        Attributes=ObjectAttributes(),
        InstanceDefinition=Fields(Id=uuid.uuid4(), GetObjects=lambda: members),
        InstanceXform=Fields(**{f"M{row}{column}": rows[row][column] for row in range(4) for column in range(4)}),
    )


def contents():
    return {
        found.Attributes.Name: {
            "guid": str(found.Id),
            "layer": document.Layers[found.Attributes.LayerIndex].FullPath,
            "color": found.Attributes.ObjectColor.ToArgb(),
            "text": found.Attributes.text,
            "archive": found.Geometry.archive,
        }
        for found in document.Objects.active.values()
    }


if __name__ == "__main__":
    for order in map(json.loads, sys.stdin):
        try:
            code = compile(order, "order", "eval")
        except SyntaxError:
            code = compile(order, "order", "exec")
        print(json.dumps(eval(code)), flush=True)

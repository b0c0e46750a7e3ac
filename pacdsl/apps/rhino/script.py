#! python 3
"""Keeps this Rhino 8 document up to date with the plan that `pacdsl view` has open.

Run it once, to start. Run it again to send the selected objects to the plan, or to stop.
It takes only geometry and attributes from the server, and never code.
"""

# mypy: ignore-errors
from __future__ import annotations

import hashlib
import http.client
import json
import os
import queue
import threading
import urllib.parse
from pathlib import Path
from typing import Any

import Eto.Forms
import Rhino
import Rhino.Commands
import Rhino.DocObjects
import Rhino.FileIO
import Rhino.Geometry
import Rhino.Input.Custom
import Rhino.Runtime
import scriptcontext
import System
import System.Drawing

# The server's address. With none, the viewer that was started last is found in the folder ADDRESSES.
URL = ""
ADDRESSES = ""
# The server's key, if it has one.
KEY = os.environ.get("PACDSL_KEY", "")

POLL_SECONDS = 0.2
RETRY_SECONDS = 1.0
REPLY_SECONDS = 900
MOST_BYTES = 50 * 2**20
# The user text that says which plan made an object, and what it was like then. It is saved and undone with the object.
MARK = "pacdsl"


class Problem(Exception):
    pass


def say(text: str) -> None:
    Rhino.RhinoApp.WriteLine("pacdsl: " + text)


def listed(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


class Server:
    """It keeps to the first plan that it hears of, wherever that plan's viewer listens after a restart."""

    def __init__(self) -> None:
        self.plan = ""

    def ask(self, name: str, question: dict[str, Any]) -> dict[str, Any]:
        body = json.dumps({"plan": self.plan, **question}).encode()
        if len(body) > MOST_BYTES:
            raise Problem(f"the selection has {len(body):,} bytes, and the limit is {MOST_BYTES:,}")
        try:
            # http.client follows no redirect and no proxy setting, so geometry and the key go only to this address.
            address = urllib.parse.urlsplit(URL or self.announced())
            connect = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
            connection = connect(address.netloc, timeout=REPLY_SECONDS)
            try:
                headers = {"Content-Type": "application/json", "RhinoComputeKey": KEY}
                connection.request("POST", f"{address.path.rstrip('/')}/api/rhino/{name}", body, headers)
                response = connection.getresponse()
                reply: dict[str, Any] = json.loads(response.read())
            finally:
                connection.close()
            if response.status != 200:
                raise Problem(reply["errors"][0] + " (set KEY at the top of this script)" * (response.status == 401))
            self.plan = self.plan or reply.get("plan", "")
        except (OSError, http.client.HTTPException):
            raise Problem("`pacdsl view` doesn't answer; it is followed as soon as it does") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Problem("the server doesn't answer as `pacdsl view` does") from None
        return reply

    def announced(self) -> str:
        files = [file for file in Path(ADDRESSES).glob("*.url") if self.plan in ("", file.stem)]
        if not files:
            raise ConnectionError
        return max(files, key=lambda file: file.stat().st_mtime_ns).read_text("utf-8")


def user_text(attributes: Rhino.DocObjects.ObjectAttributes) -> dict[str, str]:
    return {key: attributes.GetUserString(key) for key in attributes.GetUserStrings().AllKeys if key != MARK}


def has_own_color(attributes: Rhino.DocObjects.ObjectAttributes) -> bool:
    return attributes.ColorSource == Rhino.DocObjects.ObjectColorSource.ColorFromObject


def fingerprint(document: Rhino.RhinoDoc, found: Rhino.DocObjects.RhinoObject) -> str:
    """Of all that a build would overwrite."""
    geometry, attributes = found.Geometry, found.Attributes
    facts = [
        geometry.DataCRC(0),
        attributes.Name or "",
        str(document.Layers.FindIndex(attributes.LayerIndex).Id),
        has_own_color(attributes) and attributes.ObjectColor.ToArgb(),
        sorted(user_text(attributes).items()),
    ]
    # openNURBS works out no CRC for a point.
    if isinstance(geometry, Rhino.Geometry.Point):
        facts.append([geometry.Location.X, geometry.Location.Y, geometry.Location.Z])
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


class Update:
    """The changes that bring a document up to one build. Nothing is changed before `apply`."""

    def __init__(self, document: Rhino.RhinoDoc, plan: str, objects: list[dict[str, Any]]) -> None:
        self.document, self.plan = document, plan
        self.additions: list[tuple[dict[str, Any], Rhino.Geometry.GeometryBase]] = []
        self.replacements: list[tuple[dict[str, Any], Rhino.Geometry.GeometryBase]] = []
        self.deletions: list[Rhino.DocObjects.RhinoObject] = []
        self.edited: list[str] = []
        self.taken: list[str] = []
        self.refused: list[str] = []
        own = self.own_objects()
        for wanted in objects:
            if wanted["guid"] in own:
                found, digest, as_built = own.pop(wanted["guid"])
                if not as_built:
                    self.edited.append(wanted["name"])
                elif digest != wanted["digest"]:
                    self.replacements.append((wanted, self.decoded(wanted["geometry"])))
            elif document.Objects.FindId(System.Guid(wanted["guid"])) is None:
                self.additions.append((wanted, self.decoded(wanted["geometry"])))
            else:
                self.taken.append(wanted["name"])
        for found, _, as_built in own.values():
            attributes = found.Attributes
            # A replacement keeps the material and the groups that the user has given it, but a deletion wouldn't.
            plain = attributes.MaterialSource == Rhino.DocObjects.ObjectMaterialSource.MaterialFromLayer
            if as_built and plain and not attributes.GroupCount:
                self.deletions.append(found)
            else:
                self.edited.append(attributes.Name or str(found.Id))

    def own_objects(self) -> dict[str, tuple[Rhino.DocObjects.RhinoObject, str, bool]]:
        """By GUID: the object, the digest that it was built from, and whether it is still as it was built."""
        settings = Rhino.DocObjects.ObjectEnumeratorSettings()
        settings.NormalObjects = settings.LockedObjects = settings.HiddenObjects = True
        own = {}
        for found in self.document.Objects.GetObjectList(settings):
            mark = (found.Attributes.GetUserString(MARK) or "").split()
            # A copy has its original's user text, but a GUID of its own.
            if len(mark) == 4 and mark[:2] == [self.plan, str(found.Id)]:
                own[mark[1]] = found, mark[2], mark[3] == fingerprint(self.document, found)
        return own

    @staticmethod
    def decoded(archive: dict[str, Any]) -> Rhino.Geometry.GeometryBase:
        made = Rhino.Runtime.CommonObject.FromBase64String(archive["archive3dm"], archive["opennurbs"], archive["data"])
        if not isinstance(made, Rhino.Geometry.GeometryBase):
            raise Problem("the server sent something that isn't geometry")
        return made

    def apply(self) -> bool:
        """Makes one undo step. Gives False, and changes nothing, while another is being recorded."""
        if not (self.additions or self.replacements or self.deletions):
            return True
        document = self.document
        record = document.BeginUndoRecord("pacdsl build")
        if not record and document.UndoRecordingEnabled:
            return False
        try:
            self.refused += [
                found.Attributes.Name for found in self.deletions if not document.Objects.Delete(found, True, True)
            ]
            self.refused += [wanted["name"] for wanted, made in self.replacements if not self.replace(wanted, made)]
            self.refused += [wanted["name"] for wanted, made in self.additions if not self.add(wanted, made)]
        finally:
            if record:
                document.EndUndoRecord(record)
            document.Views.Redraw()
        return True

    def add(self, wanted: dict[str, Any], geometry: Rhino.Geometry.GeometryBase) -> bool:
        attributes = self.styled(Rhino.DocObjects.ObjectAttributes(), wanted)
        attributes.ObjectId = System.Guid(wanted["guid"])
        found = self.document.Objects.FindId(self.document.Objects.Add(geometry, attributes))
        if found is not None and str(found.Id) != wanted["guid"]:
            # Rhino chooses another GUID in silence, and no later build would find the object.
            self.document.Objects.Delete(found, True, True)
            return False
        return found is not None and self.mark(wanted)

    def replace(self, wanted: dict[str, Any], geometry: Rhino.Geometry.GeometryBase) -> bool:
        table, guid = self.document.Objects, System.Guid(wanted["guid"])
        attributes = self.styled(table.FindId(guid).Attributes.Duplicate(), wanted)
        # By name, because for a Brep a third argument would otherwise mean `splitKinkySurfaces`.
        replaced = table.Replace(guid, geometry=geometry, ignoreModes=True)
        return replaced and table.ModifyAttributes(guid, attributes, True) and self.mark(wanted)

    def mark(self, wanted: dict[str, Any]) -> bool:
        """The fingerprint is taken from the document, since Rhino may tidy the geometry that it is given."""
        found = self.document.Objects.FindId(System.Guid(wanted["guid"]))
        attributes = found.Attributes.Duplicate()
        mark = [self.plan, wanted["guid"], wanted["digest"], fingerprint(self.document, found)]
        attributes.SetUserString(MARK, " ".join(mark))
        return self.document.Objects.ModifyAttributes(found, attributes, True)

    def styled(
        self, attributes: Rhino.DocObjects.ObjectAttributes, wanted: dict[str, Any]
    ) -> Rhino.DocObjects.ObjectAttributes:
        layers, sources = self.document.Layers, Rhino.DocObjects.ObjectColorSource
        index = layers.FindByFullPath(wanted["layer"], -1)
        if index < 0 and (index := layers.AddPath(wanted["layer"])) < 0:
            raise Problem(f"Rhino won't make the layer {wanted['layer']}")
        attributes.LayerIndex = index
        attributes.Name = wanted["name"]
        attributes.ColorSource = sources.ColorFromObject if wanted["color"] else sources.ColorFromLayer
        if wanted["color"]:
            red, green, blue, alpha = wanted["color"]
            attributes.ObjectColor = System.Drawing.Color.FromArgb(alpha, red, green, blue)
        attributes.DeleteAllUserStrings()
        for key, text in wanted["text"].items():
            attributes.SetUserString(key, text)
        return attributes

    def summary(self) -> str:
        notes = (
            (self.edited, "Kept as you changed them (delete one to get the plan's again)"),
            (self.taken, "Not added, since other objects have their GUIDs"),
            (self.refused, "Rhino refused to change"),
        )
        counts = f"{len(self.additions)} new, {len(self.replacements)} changed, {len(self.deletions)} gone."
        return " ".join([counts, *(f"{words}: {listed(names)}." for names, words in notes if names)])


def selection_of(document: Rhino.RhinoDoc) -> dict[str, Any]:
    blocks: dict[str, Any] = {}
    options = Rhino.FileIO.SerializationOptions()
    options.WriteUserData, options.WriteRenderMeshes, options.WriteAnalysisMeshes = True, False, False

    def described(found: Rhino.DocObjects.RhinoObject) -> dict[str, Any]:
        attributes = found.Attributes
        layer = document.Layers.FindIndex(attributes.LayerIndex)
        color = attributes.ObjectColor if has_own_color(attributes) else layer.Color
        # A layer is black until it is given a colour.
        colored = has_own_color(attributes) or color.R or color.G or color.B
        about = {
            "guid": str(found.Id),
            "name": attributes.Name or "",
            "layer": layer.FullPath,
            "color": [color.R, color.G, color.B, color.A] if colored else None,
            "text": user_text(attributes),
        }
        if not isinstance(found, Rhino.DocObjects.InstanceObject):
            return {**about, "geometry": json.loads(found.Geometry.ToJSON(options))}
        block = str(found.InstanceDefinition.Id)
        if block not in blocks:
            members = [described(member) for member in found.InstanceDefinition.GetObjects()]
            if not members:
                raise Problem(f"the block {found.InstanceDefinition.Name} is empty, or its file is missing")
            blocks[block] = {"guid": block, "members": members}
        rows = [[getattr(found.InstanceXform, f"M{row}{column}") for column in range(4)] for row in range(4)]
        return {**about, "block": block, "transform": rows}

    selected = [described(found) for found in document.Objects.GetSelectedObjects(False, False)]
    if not selected:
        raise Problem("select some objects, and then run this script again")
    return {
        "units": document.ModelUnitSystem.ToString(),
        "tolerance": document.ModelAbsoluteTolerance,
        "selected": selected,
        "blocks": list(blocks.values()),
    }


class Follower:
    """Other threads speak to the server. Only `tick`, on Rhino's own thread, touches the document."""

    def __init__(self, document: Rhino.RhinoDoc) -> None:
        self.serial_number, self.units = document.RuntimeSerialNumber, document.ModelUnitSystem.ToString()
        self.server, self.stopped = Server(), threading.Event()
        self.messages: queue.SimpleQueue[str] = queue.SimpleQueue()
        # The latest good build and its units, and the last that reached the document.
        self.build: tuple[dict[str, Any], str] | None = None
        self.applied: object = None
        # Unlike Rhino's Idle event, a timer doesn't wait for the user to come back from the browser.
        self.timer = Eto.Forms.UITimer()
        self.timer.Interval = POLL_SECONDS / 2
        self.timer.Elapsed += self.tick
        self.timer.Start()
        threading.Thread(target=self.poll, daemon=True).start()

    def stop(self) -> None:
        self.stopped.set()
        self.timer.Stop()
        say("no longer following the plan; its objects stay")

    def poll(self) -> None:
        revision, trouble, pause = "", "", 0.0
        while not self.stopped.wait(pause):
            try:
                units = self.units
                reply = self.server.ask("objects", {"units": units, "revision": revision})
                revision, trouble, pause = reply.get("revision", ""), "", POLL_SECONDS
                if "objects" in reply:
                    self.build = reply, units
                elif reply.get("errors"):
                    self.messages.put(f"{reply['name']} has an error, so nothing was changed: {reply['errors'][0]}")
            except Problem as problem:
                if trouble != str(problem):
                    self.messages.put(str(problem))
                trouble, pause = str(problem), RETRY_SECONDS

    def send(self, selection: dict[str, Any]) -> None:
        try:
            reply = self.server.ask("selection", selection)
            self.messages.put("\n".join([f"wrote {reply['file']} beside the plan", *reply["lines"]]))
        except Problem as problem:
            self.messages.put(f"the selection wasn't sent: {problem}")

    def tick(self, sender: object, event: object) -> None:
        document = Rhino.RhinoDoc.FromRuntimeSerialNumber(self.serial_number)
        if document is None:
            self.stop()
            return
        if Rhino.Commands.Command.InCommand():
            return
        while not self.messages.empty():
            say(self.messages.get())
        self.units, build = document.ModelUnitSystem.ToString(), self.build
        if build is None or build is self.applied or build[1] != self.units:
            return
        reply = build[0]
        try:
            update = Update(document, reply["plan"], reply["objects"])
            if not update.apply():
                return
            values = ", ".join(f"{name} = {value}" for name, value in reply["values"].items())
            say(reply["name"] + f" with {values}" * bool(values) + ": " + update.summary())
        except Exception as problem:  # One that left a timer's handler could close Rhino.
            say(f"the build wasn't applied in full: {problem}")
        self.applied = build


def choose(*options: str) -> str | None:
    """Enter gives the first option, and Esc none."""
    question = Rhino.Input.Custom.GetOption()
    question.SetCommandPrompt("pacdsl is following a plan")
    question.SetCommandPromptDefault(options[0])
    question.AcceptNothing(True)
    by_index = {question.AddOption(option): option for option in options}
    result = question.Get()
    if result == Rhino.Input.GetResult.Option:
        return by_index[question.OptionIndex()]
    return options[0] if result == Rhino.Input.GetResult.Nothing else None


def main() -> None:
    document = Rhino.RhinoDoc.ActiveDoc
    name = f"pacdsl follower {document.RuntimeSerialNumber}"
    follower = scriptcontext.sticky.get(name)
    if follower is None or follower.stopped.is_set():
        scriptcontext.sticky[name] = Follower(document)
        say("following `pacdsl view`; run this script again to send the selection, or to stop")
        return
    choice = choose("SendSelection", "Stop")
    if choice == "Stop":
        follower.stop()
    elif choice:
        try:
            threading.Thread(target=follower.send, args=(selection_of(document),), daemon=True).start()
        except Problem as problem:
            say(str(problem))


if __name__ == "__main__":
    main()

"""The tools. Each method's name, arguments and docstring are what a client is shown."""

from __future__ import annotations

import json
import threading
from base64 import b64decode
from typing import Annotated

from mcp.server.mcpserver import Image
from pydantic import Field

from pacdsl.agents import evidence, examples, images, prompts
from pacdsl.agents.actor import product
from pacdsl.agents.critic_tools import Ball, Cut, Look, Region, Triple, Turn, Zoom
from pacdsl.agents.editing import Unusable
from pacdsl.agents.measuring import measure
from pacdsl.apps.mcp import answers
from pacdsl.apps.mcp.document import Document, Refused
from pacdsl.apps.mcp.workspace import Plan, Workspace, loose_ends
from pacdsl.apps.viewer import WRITERS, WRITTEN
from pacdsl.compiler.manual import pages
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault, has_errors
from pacdsl.dsl.reading import DATA_SUFFIXES
from pacdsl.runtimes.formats.picture.choices import picture_of
from pacdsl.runtimes.formats.targets import EACH_OUTPUT, Target
from pacdsl.runtimes.messages import Request, diagnostics_of

_MOST_FILES = 300

PathOf = Annotated[str | None, Field(description="A .pac file under the root, in place of the working document.")]
Text = Annotated[str | None, Field(description="A whole plan's text, in place of the working document.")]
Values = Annotated[
    dict[str, str | bool | int | float] | None,
    Field(description='Parameters for this call only, in the language\'s own words: {"wall": "3mm", "bolts": 6}.'),
]
Step = Annotated[str, Field(description="A name, a GUID, `line 12`, or an unnamed statement as it is written.")]
Code = Annotated[str, Field(pattern=r"\S")]
Views = Annotated[list[str | Triple], Look.model_fields["views"]]
HiddenLines = Annotated[bool, Field(description="Draw hidden edges dashed.")]
Size = Annotated[list[int] | None, Field(min_length=2, max_length=2, description="Width and height in pixels.")]
Overwrite = Annotated[bool, Field(description="Replace what is there. Only if the person wants that.")]


class Tools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._document = workspace, Document(workspace)
        # So that two calls can't both find a name free.
        self._exporting = threading.Lock()

    def reference(self, topic: str = "") -> str:
        """The whole plan language with every builtin: read it before you write a plan. With a `topic`, one builtin or
        diagnostic code in full with an example, or a search for those words."""
        if not topic.strip():
            return f"{pages.prompt()}\n{prompts.good_plan()}"
        exact, similar = pages.look_up(topic)
        found = [f"## {entry.name}\n\n{entry.text}" for entry in exact] or [
            f"{entry.name}: {entry.summary}" for entry in similar
        ]
        return "\n\n".join(found) or "Nothing matches. Without a topic, this gives the whole language."

    def examples(self, request: str) -> str:
        """Up to three finished plans that are most like a request."""
        return "".join(evidence.section("example", example) for example in examples.most_like(request))

    def list_files(self, folder: str = "") -> str:
        """The plans, geometry files, tables, images and folders in the root, or in a folder under it."""
        found = self._workspace.files(folder, (".pac", *DATA_SUFFIXES, *WRITTEN, *images.EXTENSIONS))
        return evidence.at_most(found, _MOST_FILES) or "There are none."

    def check(self, source: Text = None, path: PathOf = None, parameters: Values = None) -> str:
        """Find syntax, name, type, unit and constraint errors at once, without building. It also tries the ends of the
        parameters' ranges."""
        return answers.findings(self._workspace.check(self._plan(source, path), _words(parameters)).diagnostics)

    def run(
        self,
        source: Text = None,
        path: PathOf = None,
        parameters: Values = None,
        trace: Annotated[bool, Field(description="Also measure every step.")] = False,
        as_json: Annotated[bool, Field(description="Give the report of `pacdsl run --json`, in mm.")] = False,
    ) -> str:
        """Build a plan. Gives its errors, its outputs' volumes and bounds, each expectation's measured value, and its
        features: holes, slots, pockets, faces, blends and patterns. Writes no file."""
        plan = self._plan(source, path)
        report = self._workspace.actor(plan, _with(parameters)).run(
            plan.text, {"inventory": product("inventory")}, trace=trace
        )
        return json.dumps(report) if as_json else answers.result(report, trace=trace)

    def measure(
        self,
        expressions: Annotated[list[str], Field(min_length=1, max_length=24)],
        source: Text = None,
        path: PathOf = None,
        parameters: Values = None,
    ) -> str:
        """Evaluate expressions on the built plan, such as `min_wall(part)` or `count(part, holes(d=5))`.
        They may use any step or parameter. A shape gives its volume and bounds."""
        plan = self._plan(source, path)
        return measure(self._workspace.actor(plan, _with(parameters)), plan.text, expressions)

    def render(
        self,
        views: Views = [],  # noqa: B006 - never changed
        steps: Annotated[list[str], Field(description="Names or GUIDs to draw in place of the outputs.")] = [],  # noqa: B006
        section: Cut | None = None,
        close_up: Ball | None = None,
        hidden_lines: HiddenLines = False,
        size: Size = None,
        drawing: Annotated[
            bool, Field(description="Show the dimensioned shop drawing, as a .pdf would have it.")
        ] = False,
        source: Text = None,
        path: PathOf = None,
        parameters: Values = None,
    ) -> list[str | Image]:
        """Pictures of the outputs, or of the last steps while there is no output. By default: two corners, three
        sides with hidden lines and rulers, sections through hollows and hidden features, and close-ups of any faults.
        Lengths are in the plan's unit."""
        workspace, plan = self._workspace, self._plan(source, path)
        program, names = workspace.program(plan), workspace.keys(plan, steps)
        chosen = views or section or close_up or hidden_lines or size
        if drawing and (chosen or steps):
            raise Unusable("A drawing's views are arguments of `drawing(...)` in the plan, so give `drawing` alone.")
        if not names and not any(
            output.type.innermost in (*types.GEOMETRY, types.DRAWING) for output in program.outputs
        ):
            names = [binding.name for binding in loose_ends(program) if binding.type.innermost in types.GEOMETRY]
        look = Look(views=views, steps=names, section=section, close_up=close_up, hidden_lines=hidden_lines)
        wanted = look.product(workspace.actor(plan), plan.text, program.unit, size)
        if not chosen:
            wanted = product("drawing") if drawing else product("pictures", steps=names)
        report = workspace.build_all(plan, _with(parameters), {"drawn": wanted})
        drawn, found = report.get("products", {}).get("drawn", []), diagnostics_of(report)
        pictures = drawn if isinstance(drawn, list) else [drawn]
        if not any("png" in picture for picture in pictures):
            reason = " ".join(picture["caption"] for picture in pictures) or "There is no geometry to draw."
            raise Refused(found, reason)
        shown: list[str | Image] = [answers.findings(found)] * bool(found)
        for picture in pictures:
            shown += [
                picture["caption"],
                *([Image(data=b64decode(picture["png"]), format="png")] if "png" in picture else []),
            ]
        return shown

    def view_image(
        self,
        path: Annotated[str, Field(description="A sketch, scan or photograph under the root.")],
        region: Region = [0, 0, 1, 1],  # noqa: B006 - never changed
        turn: Turn = 0,
    ) -> Image:
        """Show an image, or enlarge a part of it at its full resolution, to read small figures and details."""
        given = images.prepare([self._workspace.place(path, images.EXTENSIONS)])
        return Image(data=Zoom(region=region, turn=turn).enlarged([*given.values()]), format="jpeg")

    def export(
        self,
        files: Annotated[list[str], Field(min_length=1, description=f"Under the root: {', '.join(WRITTEN)}.")],
        overwrite: Overwrite = False,
        views: Views = [],  # noqa: B006 - never changed
        section: Cut | None = None,
        size: Size = None,
        hidden_lines: HiddenLines = False,
        source: Text = None,
        path: PathOf = None,
        parameters: Values = None,
    ) -> str:
        """Build a plan and write its outputs, in the format of each file's extension. With any error, a failed `expect`
        included, nothing is written. `cut.dxf:blank,bends` holds only those outputs. `views`, `section`, `size` and
        `hidden_lines` are for a .png file, which is drawn for people."""
        workspace, plan = self._workspace, self._plan(source, path)
        cut = [section.point, section.normal] if section else None
        picture = picture_of(views, cut, size, hidden_lines, bare=False)
        with self._exporting:
            targets = [Target.of(name) for name in files]
            if any(EACH_OUTPUT in target.file for target in targets):
                # Each file must be known beforehand, so that none is replaced unasked.
                raise Fault(
                    "output-unwritable", f"`{EACH_OUTPUT}` isn't taken here", "name each file, as `lid.stl:lid`"
                )
            places = [workspace.place(target.file, WRITTEN) for target in targets]
            for place in () if overwrite else places:
                workspace.refuse_existing(place)
            actor = workspace.actor(plan, {**_with(parameters), "writers": WRITERS, "picture": picture})
            names = [
                f"{place}{name.removeprefix(target.file)}"
                for place, name, target in zip(places, files, targets, strict=True)
            ]
            report = actor.run(plan.text, files=names)
        if has_errors(found := diagnostics_of(report)):
            raise Refused(found, "Nothing was written.")
        return f"Wrote {', '.join(map(workspace.name, places))}. {answers.result(report)}"

    def new_plan(
        self,
        source: Annotated[str, Field(description='How it starts, such as `plan "Bracket"`, or all of it.')] = "",
        path: Annotated[str | None, Field(description="Where `save_plan` will write it.")] = None,
        from_files: Annotated[
            list[str], Field(description="STEP, Rhino, DXF, SVG, mesh or table files. Steps that read them are added.")
        ] = [],  # noqa: B006 - never changed
    ) -> str:
        """Start the working document afresh. No file is written, and `undo` brings back the last one. With
        `from_files`, the answer shows what is in someone else's files: their parts, holes, layers or columns."""
        return answers.edited(self._document.start(source, path, from_files))

    def open_plan(self, path: str) -> str:
        """Make a .pac file under the root the working document, even if it has errors."""
        return answers.result(self._document.open(path).report) + self.show_plan()

    def show_plan(self, path: PathOf = None) -> str:
        """The working document's text with line numbers, and each step's GUID."""
        plan = self._plan(None, path)
        return answers.listing(self._workspace.name(plan.path), self._workspace.program(plan))

    def add_step(self, code: Code, before: Step | None = None, after: Step | None = None) -> str:
        """Add statements to the working document, by default at its end: `base = box(x=60, y=40, z=5)`, or a `param`,
        `fn`, `use`, `require`, `expect` or `output`. They are built at once, and you get their figures. An edit that
        causes an error is refused, and changes nothing."""
        if before is not None and after is not None:
            raise Unusable("Give `before` or `after`, not both.")
        return answers.edited(self._document.add(code, after if before is None else before, before=before is not None))

    def replace_step(
        self,
        step: Step,
        code: Annotated[Code, Field(description="Whole statements, or only an expression for this one's value.")],
        also: Annotated[
            dict[str, Code] | None,
            Field(description="More steps and their code, changed in the same edit: an `expect` that goes with it."),
        ] = None,
    ) -> str:
        """Change a statement of the working document, and rebuild what depends on it. An edit that causes an error, or
        makes an `expect` fail, is refused and changes nothing."""
        return answers.edited(self._document.change({**(also or {}), step: code}))

    def remove_step(
        self,
        step: Step,
        also: Annotated[list[str] | None, Field(description="More to remove in the same edit.")] = None,
    ) -> str:
        """Take a statement out of the working document, with any `output` of it. Refused while others need it."""
        return answers.edited(self._document.change(dict.fromkeys([step, *(also or ())])))

    def undo(self, step: Step | None = None) -> str:
        """Take back the working document's last edit. With a `step`, take back the last edit of that one alone: its
        adding, replacing or removing."""
        return answers.edited(self._document.undo() if step is None else self._document.undo_step(step))

    def save_plan(
        self,
        path: Annotated[str | None, Field(description="A .pac file under the root. By default, its own.")] = None,
        overwrite: Overwrite = False,
    ) -> str:
        """Write the working document to a file, which a person can edit, and run with `pacdsl run`."""
        return f"Wrote {self._workspace.name(self._document.save(path, overwrite=overwrite))}."

    def _plan(self, source: str | None, path: str | None) -> Plan:
        """With both, the text is taken as if it were at that path."""
        if source is not None:
            return Plan(self._workspace.place(path or "plan.pac", [".pac"]), source)
        return self._workspace.read(path) if path else self._document.plan


def _words(parameters: Values) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in (parameters or {}).items()}


def _with(parameters: Values) -> Request:
    return {"parameters": _words(parameters)}

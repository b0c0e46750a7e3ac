"""The working document: a plan that is built up edit by edit. An edit that fails changes nothing."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from pacdsl.agents import editing, evidence, record
from pacdsl.agents.delivery import digest_of
from pacdsl.apps.mcp import statements
from pacdsl.apps.mcp.workspace import Plan, Workspace
from pacdsl.apps.starting import plan_that_reads
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.reading import DATA_SUFFIXES
from pacdsl.runtimes.messages import Report, diagnostics_of

MOST_UNDOS = 200
_UNTITLED = "untitled.pac"


class Refused(Exception):
    """An edit, or a file, that has these errors."""

    def __init__(self, errors: Sequence[Diagnostic], outcome: str) -> None:
        super().__init__(f"{outcome}\n\n{evidence.diagnostics(errors)}\n\n{evidence.documentation(errors)}")


@dataclass(eq=False)
class Home:
    """Where all the versions of one document go. `saved` is what that file held when it was opened or last saved."""

    path: Path
    saved: str | None = None


class Version(NamedTuple):
    """The text has no BOM and no CRLF. `undoes` is the step whose last edit it took back."""

    home: Home
    text: str
    errors: tuple[Diagnostic, ...] = ()
    undoes: str | None = None

    @property
    def plan(self) -> Plan:
        return Plan(self.home.path, self.text)


class Change(NamedTuple):
    before: Plan
    after: Plan
    report: Report


class Document:
    """Thread-safe: edits take turns, and a reader sees the plan before one or after it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._turn = threading.Lock()
        self._now = Version(Home(workspace.root / _UNTITLED), "")
        self._earlier: deque[Version] = deque(maxlen=MOST_UNDOS)

    @property
    def plan(self) -> Plan:
        return self._now.plan

    def start(self, code: str, name: str | None, files: Sequence[str] = ()) -> Change:
        """Steps that read the `files` follow the code."""
        with self._turn:
            home, text = Home(self._workspace.place(name or _UNTITLED, [".pac"])), _plain(code)
            if files:
                paths = [self._workspace.place(file, DATA_SUFFIXES) for file in files]
                text = plan_that_reads(paths, home.path.parent, text.rstrip("\n") + "\n" * bool(text))
            return self._adopt(Version(home, text), lambda errors: errors)

    def open(self, name: str) -> Change:
        """Even with errors, so that they can be mended."""
        with self._turn:
            path, text = self._workspace.read(name)
            return self._adopt(Version(Home(path, text), _plain(text)), lambda errors: [])

    def add(self, code: str, beside: str | None, *, before: bool) -> Change:
        with self._turn:
            key = None if beside is None else self._keys([beside])[0]
            return self._edit(statements.inserted(self._now.text, _plain(code), key, before=before))

    def change(self, codes: Mapping[str, str | None]) -> Change:
        """All at once. None removes a step."""
        with self._turn:
            text, known = self._now.text, statements.statements(self._now.text)
            by_key = dict(zip(self._keys(list(codes)), codes.values(), strict=True))
            # From the last to the first, so that no edit changes the key of one that is still to come.
            for key in reversed(known):
                if key in by_key and key in statements.statements(text):
                    code = by_key[key]
                    text = statements.replaced(text, key, _plain(code)) if code else statements.removed(text, key)
            return self._edit(text)

    def undo(self) -> Change:
        with self._turn:
            if not self._earlier:
                raise Fault("nothing-to-undo", "there is no edit to undo")
            change = Change(self.plan, self._earlier[-1].plan, self._workspace.build_all(self._earlier[-1].plan, {}))
            self._now = self._earlier.pop()
            return change

    def undo_step(self, step: str) -> Change:
        """Takes back its last edit that still stands, and keeps later edits of other steps. That is an edit too."""
        with self._turn:
            versions = [self._now, *takewhile(lambda version: version.home is self._now.home, reversed(self._earlier))]
            key, undone = self._key_in_any(step, versions), 0
            for later, earlier in pairwise(versions):
                if statements.differs(earlier.text, later.text, key):
                    undone += 1 if later.undoes == key else -1
                    if undone < 0:
                        key, later_key = statements.across(key, earlier.text, later.text)
                        return self._edit(statements.restored(self._now.text, key, earlier.text, later_key), key)
            raise Fault("nothing-to-undo", f"there is no edit of `{key}` to undo")

    def save(self, name: str | None, *, overwrite: bool) -> Path:
        """Its own file is replaced freely, unless someone else has changed it."""
        with self._turn:
            workspace, home = self._workspace, self._now.home
            plan = Plan(workspace.place(name or workspace.name(home.path), [".pac"]), self._now.text)
            known = home.saved if plan.path == home.path else None
            if not overwrite and known is None:
                workspace.refuse_existing(plan.path)
            elif not overwrite and known is not None and digest_of(plan.path) != record.digest(known):
                workspace.refuse_existing(plan.path, "has been changed by someone else since it was opened or saved")
            if plan.path.parent != self.plan.path.parent and (
                lost := self._fresh(workspace.check(plan, ranges=False).diagnostics)
            ):
                raise Refused(lost, "Nothing was written: the files that a plan names are found from its own folder.")
            content = editing.in_the_form_of(home.saved or "", plan.text)
            record.write({plan.path: content})
            home.path, home.saved = plan.path, content
            return plan.path

    def _keys(self, steps: Sequence[str], plan: Plan | None = None) -> list[str]:
        return self._workspace.keys(plan or self.plan, steps)

    def _key_in_any(self, step: str, versions: Sequence[Version]) -> str:
        """A step that was removed is only in earlier ones."""
        faults = []
        for version in versions:
            try:
                return self._keys([step], version.plan)[0]
            except Fault as fault:
                faults.append(fault)
        raise faults[0]

    def _fresh(self, found: Sequence[Diagnostic]) -> list[Diagnostic]:
        known = {(error.code, error.message) for error in self._now.errors}
        return [
            diagnostic
            for diagnostic in found
            if diagnostic.severity == "error" and (diagnostic.code, diagnostic.message) not in known
        ]

    def _edit(self, text: str, undoes: str | None = None) -> Change:
        """Mending one error can uncover others. So a plan that has errors is refused only new ones that are on the
        edit's own lines, or about a name that it took away."""
        written = [statement.span.location() for statement in statements.changed(self._now.text, text)]

        def blamed(errors: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
            return [
                error
                for error in self._fresh(errors)
                if not (self._now.errors and error.location)
                or error.code in ("unknown-name", "unknown-function", "use-before-definition")
                or any(place.line <= error.location.line <= place.end_line for place in written)
            ]

        return self._adopt(Version(self._now.home, text, undoes=undoes), blamed)

    def _adopt(self, version: Version, blamed: Callable[[Sequence[Diagnostic]], Sequence[Diagnostic]]) -> Change:
        plan = version.plan
        if len(plan.text.encode(errors="replace")) > limits.FILE_BYTES:
            raise Fault("limit", f"the plan would be larger than the limit, {limits.FILE_BYTES:,} bytes")
        change = Change(self.plan, plan, self._workspace.build_all(plan, {}))
        errors = tuple(diagnostic for diagnostic in diagnostics_of(change.report) if diagnostic.severity == "error")
        if reasons := blamed(errors):
            raise Refused(reasons, "The edit was refused, and the working document is as it was.")
        if (version.home, version.text) != (self._now.home, self._now.text):
            self._earlier.append(self._now)
            self._now = version._replace(errors=errors)
        return change


def _plain(code: str) -> str:
    return editing.with_plain_ends(code).encode(errors="replace").decode()

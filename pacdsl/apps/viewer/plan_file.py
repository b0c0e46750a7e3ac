"""The plan on disk. The page holds its text with plain line ends and no byte order mark."""

from __future__ import annotations

import os
import threading
from hashlib import sha256
from pathlib import Path
from typing import Any

from pacdsl.agents.editing import in_the_form_of, with_plain_ends
from pacdsl.apps.viewer.listing import diagnostics_for
from pacdsl.dsl import limits
from pacdsl.dsl.atomic import unwritable, write_file
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source


class PlanFile:
    """`name` is its path from the server's root. A revision names the file's content, and is empty with no file."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self._has_existed = False
        self._saving = threading.Lock()

    def to_json(self) -> dict[str, Any]:
        """A file that has never existed is a new plan. One that has gone, or can't be read, has a `problem`."""
        found: dict[str, Any] = {"name": self.path.name, "id": sha256(os.fsencode(self.path)).hexdigest()}
        try:
            if (text := self._text()) is None and self._has_existed:
                hint = "put it back, or save this page's text in its place"
                raise Fault("unreadable", f"there is no file `{self.name}`", hint)
        except Fault as fault:
            [problem] = diagnostics_for([fault.at(None).to_json()], self.name)
            return found | {"revision": "", "problem": problem}
        return found | {"revision": _revision(text), "text": with_plain_ends(text or "")}

    def save(self, text: str, seen: str) -> None:
        """Raises a Fault unless the file is still at the revision `seen`."""
        with self._saving:
            content = in_the_form_of(self._unchanged(seen), text)
            if "\0" in content or len(content.encode()) > limits.FILE_BYTES:
                raise Fault("not-saved", f"a plan may have {limits.FILE_BYTES:,} bytes, and no null character")
            # Matching a long plan's lines takes long enough for an editor to save meanwhile.
            if content != self._unchanged(seen) or not seen:
                try:
                    write_file(self.path, content)
                except OSError as problem:
                    raise unwritable(problem, self.path.name) from None

    def _text(self) -> str | None:
        if not os.path.lexists(self.path):
            return None
        self._has_existed = True
        return read_source(self.path, self.name).text

    def _unchanged(self, seen: str) -> str:
        if _revision(text := self._text()) != seen:
            message = f"{self.path.name} has been edited elsewhere; look at the new version, and save again"
            raise Fault("not-saved", message)
        return text or ""


def _revision(text: str | None) -> str:
    return "" if text is None else sha256(text.encode()).hexdigest()

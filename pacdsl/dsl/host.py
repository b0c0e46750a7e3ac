"""What checking and evaluating need from the world outside the plan's text."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from pacdsl.dsl.rhino_objects import RhinoObject
from pacdsl.dsl.source import Source

# The libraries that `use "std/..."` names.
SHIPPED = Path(__file__).parents[1] / "std"


class StepIndex(NamedTuple):
    """The names in a STEP file that a part may go by, and the other STEP files that it names."""

    names: tuple[str, ...]
    files: tuple[str, ...]


class Host(Protocol):
    """Each method raises a Fault for a file that is missing, too large or out of bounds."""

    def library(self, name: str, user: Source) -> Source:
        """What `use name` means in `user`. The same file always gives the same object."""

    def locate(self, name: str, user: Source) -> Path:
        """The absolute path of a geometry file that `user` names."""

    def digest(self, path: Path) -> str:
        """A hash of the file's bytes."""

    def rhino_objects(self, path: Path) -> Sequence[RhinoObject]:
        """An index of a .3dm file."""

    def step_index(self, path: Path) -> StepIndex: ...

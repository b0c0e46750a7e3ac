"""Comparing two plans or geometry files, by way of a worker."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.agents.actor import Actor, Runner
from pacdsl.agents.scoring.likeness import Figures, differences
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.source import Source
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.messages import Report, diagnostics_of

MESH_FILES = (".stl", ".3mf", ".glb", ".obj", ".ply")
GEOMETRY_FILES = (".step", ".stp", ".3dm", *MESH_FILES)
METRICS = {"chamfer": "Chamfer", "f1": "F1", "voxel_iou": "voxel IoU", "exact_iou": "exact IoU"}
# A file's absolute path, or solids in the kernel's own form.
Side = str | list[str]


class Built(NamedTuple):
    """With an error, it has no side."""

    diagnostics: list[Diagnostic]
    side: Side | None = None
    figures: Figures | None = None


class Comparison(NamedTuple):
    """With an error, it has nothing else."""

    diagnostics: list[Diagnostic]
    a: Figures | None = None
    b: Figures | None = None
    metrics: dict[str, float | None] | None = None

    @property
    def differences(self) -> list[str] | None:
        return differences(self.a, self.b) if self.a and self.b else None


class Bench:
    """A fault of a plan or a file is among the diagnostics. One of the installation or the runtime is raised."""

    def __init__(self, settings: Settings, runner: Runner) -> None:
        self._settings, self._runner = settings, runner

    def compare(self, a: Path, b: Path) -> Comparison:
        one, other = self.open(a), self.open(b)
        found = Comparison([])
        if one.side and other.side:
            found = self.compare_sides(one.side, other.side)
        notes = [*one.diagnostics, *other.diagnostics, *found.diagnostics]
        notes += [
            open_mesh(path) for path, figures in ((a, found.a), (b, found.b)) if figures and figures["volume"] is None
        ]
        return found._replace(diagnostics=list(dict.fromkeys(notes)))

    def open(self, path: Path) -> Built:
        try:
            if path.suffix.lower() in GEOMETRY_FILES:
                host = LocalHost(path.parent)
                host.digest(found := host.locate(path.name, Source("")))
                return Built([], str(found))
            if path.suffix.lower() != ".pac":
                message = f"`{path}` is neither a plan nor a geometry file that can be compared"
                raise Fault("unreadable", message, f"its name must end in one of .pac, {', '.join(GEOMETRY_FILES)}")
            text = read_source(path).text
        except Fault as fault:
            # The hints about files are for those that a plan names.
            return Built([fault.at(None)._replace(hint=None if "the plan" in (fault.hint or "") else fault.hint)])
        return self.build(path, text, Path(path.absolute().anchor))

    def build(self, plan: Path, text: str, root: Path) -> Built:
        report = self._run(Actor(plan, root, self._settings, self._runner), text, "solids")
        return Built(diagnostics_of(report), **report.get("products", {}).get("solids", {}))

    def compare_sides(self, a: Side, b: Side) -> Comparison:
        """In a run of its own, so that a failure here isn't blamed on a plan."""
        actor = Actor(Path("comparison.pac"), None, Settings(cache=False, timeout=self._settings.timeout), self._runner)
        report = self._run(actor, "output sides = 2", "compared", a=a, b=b)
        return Comparison(diagnostics_of(report), **report.get("products", {}).get("compared", {}))

    def _run(self, actor: Actor, text: str, function: str, **arguments: Any) -> Report:
        return actor.run(text, {function: {"function": f"{__package__}.products:{function}", "arguments": arguments}})


def open_mesh(path: Path) -> Diagnostic:
    message = f"`{path.name}` isn't a closed mesh, so it has no volume and no IoU"
    return Fault("open-mesh", message, "mend its gaps, or export it again", severity="warning").at(None)

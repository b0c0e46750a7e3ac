"""The Python API: `pacdsl.check`, `pacdsl.run` and their results."""

from __future__ import annotations

import os
from base64 import b64decode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any, Self, cast

from pacdsl.apps.checking import diagnose
from pacdsl.apps.viewer import WRITERS
from pacdsl.dsl.diagnostics import Diagnostic, has_errors
from pacdsl.dsl.rendering import render
from pacdsl.runtimes.formats.picture.choices import picture_of
from pacdsl.runtimes.messages import Report, diagnostics_of
from pacdsl.runtimes.worker.process import Worker
from pacdsl.runtimes.worker.settings import base_request

if TYPE_CHECKING:
    import cadquery
    import trimesh

File = str | os.PathLike[str]
Point = tuple[float, float, float]
# Text is in the language's own words, as for `-p`. A bare number takes the plan's unit, a tuple is a point, and a
# dictionary is a record.
Value = str | float | bool | tuple[Any, ...] | list[Any] | dict[str, Any]


class PlanError(Exception):
    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostic for diagnostic in diagnostics if diagnostic.severity == "error")
        super().__init__("\n\n".join(map(render, self.diagnostics)))


@dataclass(frozen=True)
class CheckResult:
    diagnostics: tuple[Diagnostic, ...]

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    def raise_for_errors(self) -> Self:
        if not self.ok:
            raise PlanError(self.diagnostics)
        return self


@dataclass(frozen=True)
class Expectation:
    line: int
    ok: bool
    measured: str | None


@dataclass(frozen=True)
class Output:
    """Lengths are in mm, angles in degrees and masses in grams. A list has its members' totals, and them as `items`."""

    name: str
    guid: str
    type: str
    value: Any = None
    volume: float | None = None
    area: float | None = None
    solids: int | None = None
    valid: bool | None = None
    min: Point | None = None
    max: Point | None = None
    centroid: Point | None = None
    items: tuple[Output, ...] = ()
    mass: float | None = None
    material: str | None = None
    length: float | None = None
    _brep: str | None = field(default=None, repr=False, compare=False)

    @cached_property
    def shape(self) -> cadquery.Shape:
        """Of a list, a compound. Only this imports CadQuery into the caller's process."""
        import cadquery

        if self.type.strip("[]") == "Drawing":
            raise TypeError(
                f"`{self.name}` is {self.type}, not geometry: write it with `files=`, as a .pdf, .svg or .dxf"
            )
        if self.volume is None:
            raise TypeError(f"`{self.name}` is {self.type}, not geometry: use `.value`")
        if self.type.strip("[]") == "Mesh":
            raise TypeError(f"`{self.name}` is {self.type}, which has no exact shape: use `.mesh`")
        if self._brep is None:
            return cadquery.Compound.makeCompound([item.shape for item in self.items])
        return cadquery.Shape.importBin(BytesIO(b64decode(self._brep)))

    @cached_property
    def mesh(self) -> trimesh.Trimesh:
        """The triangles of a Mesh, or of a list of them, in mm."""
        import numpy
        import trimesh

        if self.type.strip("[]") != "Mesh":
            raise TypeError(f"`{self.name}` is {self.type}, not a Mesh")
        if self._brep is None:
            return cast(trimesh.Trimesh, trimesh.util.concatenate([item.mesh for item in self.items]))
        arrays = numpy.load(BytesIO(b64decode(self._brep)))
        return trimesh.Trimesh(arrays["vertices"], arrays["triangles"], process=False)


@dataclass(frozen=True)
class RunResult(CheckResult):
    """`report` is what `pacdsl run --json` prints."""

    outputs: Mapping[str, Output]
    expectations: tuple[Expectation, ...]
    trace: tuple[Mapping[str, Any], ...] = field(repr=False)
    files: tuple[str, ...]
    report: Report = field(repr=False)

    def __getitem__(self, name: str) -> Output:
        """An output of a run that had no errors."""
        return self.raise_for_errors().outputs[name]


class Session:
    """One worker process for many runs, so that only the first waits for the kernel to load. Use it in a `with`."""

    def __init__(self) -> None:
        self._worker = Worker()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: Any) -> None:
        self._worker.__exit__(*problem)

    def run(
        self,
        plan: File = "plan.pac",
        parameters: Mapping[str, Value] | None = None,
        *,
        source: str | None = None,
        files: File | Iterable[File] = (),
        runtime: str = "cadquery",
        trace: bool = False,
        cache: bool = True,
        timeout: float | None = None,
        views: str | Iterable[str | Point] = (),
        section: str | tuple[Point, Point] | None = None,
        size: str | tuple[int, int] | None = None,
        hidden_lines: bool = False,
        bare: bool = False,
    ) -> RunResult:
        """Builds the plan at that path, or `source` as if it were there, and writes `files` if it has no errors.

        The options from `views` on are for a `.png` file, as on the command line. A section may also be a point, in the
        plan's unit, and a normal.
        """
        request = base_request(runtime, cache=cache, timeout=timeout)
        request["plan"], request["parameters"], request["trace"] = _path(plan), _literals(parameters), trace
        request["files"] = [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
        request["products"] = {"breps": {"function": "pacdsl.runtimes.emitters.brep:breps", "despite_errors": True}}
        request["writers"], request["picture"] = WRITERS, picture_of(views, section, size, hidden_lines, bare)
        if source is not None:
            request["source"] = source
        report = self._worker.run(request)
        breps = report.pop("products", {}).get("breps", {})
        return RunResult(
            tuple(diagnostics_of(report)),
            {output["name"]: _output(output, breps[output["name"]]) for output in report["outputs"]},
            tuple(
                Expectation(expectation["line"], expectation["ok"], expectation["measured"])
                for expectation in report["expectations"]
            ),
            tuple(report["trace"]),
            tuple(report.get("files", ())),
            report,
        )


def check(
    plan: File = "plan.pac", parameters: Mapping[str, Value] | None = None, *, source: str | None = None
) -> CheckResult:
    """Checks the plan at that path, or `source` as if it were there. No kernel is loaded."""
    return CheckResult(tuple(diagnose(_path(plan), source, _literals(parameters))))


def run(plan: File = "plan.pac", parameters: Mapping[str, Value] | None = None, **options: Any) -> RunResult:
    """`Session.run`, in a worker process that ends before this returns."""
    with Session() as session:
        return session.run(plan, parameters, **options)


def _path(plan: File) -> str:
    if "\n" in (path := os.fspath(plan)):
        raise ValueError("the first argument is a plan's path: pass its text as `source=`")
    return path


def _literals(parameters: Mapping[str, Value] | None) -> dict[str, str]:
    return {name: _literal(value) for name, value in (parameters or {}).items()}


def _literal(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_literal(field)}" for name, field in value.items()) + "}"
    if isinstance(value, tuple | list):
        items = ", ".join(map(_literal, value))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _output(entry: Mapping[str, Any], breps: list[str]) -> Output:
    keys = ("name", "guid", "type", "value", "volume", "area", "length", "solids", "valid", "mass", "material")
    plain = {key: entry.get(key) for key in keys}
    fields: dict[str, Any] = plain | {key: tuple(entry[key]) for key in ("min", "max", "centroid") if key in entry}
    if "items" in entry:
        return Output(
            **fields, items=tuple(_output(item, [brep]) for item, brep in zip(entry["items"], breps, strict=True))
        )
    return Output(**fields, _brep=breps[0] if breps else None)

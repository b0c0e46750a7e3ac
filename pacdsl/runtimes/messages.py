"""What a client and a worker say to each other. Both are JSON, and a report is what `--json` prints."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NotRequired, TypedDict

from pacdsl.dsl.diagnostics import Diagnostic, has_errors


class Product(TypedDict):
    """Something more to work out in the worker: `function(run, **arguments)`, named as `pacdsl.module:function`.
    It gets the `run.Run` and returns JSON. It is skipped when the plan has errors, unless `despite_errors`."""

    function: str
    arguments: NotRequired[dict[str, Any]]
    despite_errors: NotRequired[bool]


class Picture(TypedDict, total=False):
    """How a `.png` file is drawn, in the user's own words. `formats/picture/choices.py` reads them."""

    views: list[str]
    section: str
    size: str
    hidden_lines: bool
    bare: bool


class Request(TypedDict, total=False):
    """Every setting of a run: a worker reads none from its own environment or working directory."""

    plan: str  # the path as the user gave it; with `source`, it only names the plan and its folder
    source: str
    directory: str  # what relative paths start from; a client fills in its own
    root: str  # the plan may read no file outside this folder
    parameters: dict[str, str]  # in the language's own literals
    values: Product  # parameters as data: it gets the `Program` and the host, and returns a value by `Binding`
    build: bool  # the default is true; false only checks
    files: list[str]
    files_optional: (
        bool  # `files` is the default: with only meshes it becomes .stl, and with no shapes it isn't written
    )
    picture: Picture
    writers: dict[str, str]  # by extension, a function as for a `Product` that returns the text of such a file
    runtime: str
    runtime_settings: dict[str, str]
    cache: str | None  # the folder of the disk cache; None or absent builds everything afresh
    trace: bool
    optimise: bool  # the default is true
    timeout: float
    products: dict[str, Product]


class Report(TypedDict):
    ok: bool
    diagnostics: list[dict[str, Any]]
    outputs: list[dict[str, Any]]
    expectations: list[dict[str, Any]]
    trace: list[dict[str, Any]]
    title: NotRequired[str]
    unit: NotRequired[str]
    parameters: NotRequired[list[dict[str, Any]]]
    sheets: NotRequired[list[dict[str, Any]]]
    files: NotRequired[list[str]]
    reads: NotRequired[list[str]]
    products: NotRequired[dict[str, Any]]


class Progress(NamedTuple):
    """What is about to run: the words that name it, its `Location` as a list, and operations done out of those known.
    A crash or a time-out is reported at the last one."""

    doing: str
    location: list[Any] | None
    done: int
    total: int


OnProgress = Callable[[Progress], None]


def bare_report(diagnostics: Iterable[Diagnostic]) -> Report:
    """The report of a run that built nothing."""
    found = list(diagnostics)
    return {
        "ok": not has_errors(found),
        "diagnostics": [diagnostic.to_json() for diagnostic in found],
        "outputs": [],
        "expectations": [],
        "trace": [],
    }


def diagnostics_of(report: Report) -> list[Diagnostic]:
    return [Diagnostic.from_json(diagnostic) for diagnostic in report["diagnostics"]]

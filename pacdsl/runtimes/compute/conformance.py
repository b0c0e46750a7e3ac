"""Small plans that between them use every instruction and every endpoint, run on both runtimes and compared."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.runtimes.messages import Report, Request

PLANS = Path(__file__).with_name("checks")
_RELATIVE, _MILLIMETRES = 1e-3, 0.01
_SERVER_CODES = ("rhino-settings", "rhino-unreachable", "rhino-key")


class Verdict(NamedTuple):
    """The check passed if there are no problems."""

    name: str
    problems: list[str]


def conform(run: Callable[[Request], Report], settings: Mapping[str, str]) -> Iterator[Verdict]:
    """`settings` are RHINO_COMPUTE_URL and RHINO_COMPUTE_KEY. It stops early if the server can't be used at all."""
    for plan in sorted(PLANS.glob("*.pac")):
        request: Request = {"plan": str(plan), "directory": str(PLANS), "cache": None}
        theirs = run({**request, "runtime": "rhino", "runtime_settings": dict(settings)})
        if problems := _errors(theirs, ""):
            yield Verdict(plan.stem, problems)
            if any(diagnostic["code"] in _SERVER_CODES for diagnostic in theirs["diagnostics"]):
                return
        else:
            ours = run({**request, "runtime": "cadquery"})
            yield Verdict(plan.stem, _errors(ours, "on CadQuery, ") or list(differences(ours, theirs)))


def _errors(report: Report, where: str) -> list[str]:
    return [
        where + (f"line {diagnostic['line']}: " if diagnostic["line"] else "") + diagnostic["message"]
        for diagnostic in report["diagnostics"]
        if diagnostic["severity"] == "error"
    ]


def differences(ours: Report, theirs: Report) -> Iterator[str]:
    for expected, found in zip(ours["outputs"], theirs["outputs"], strict=True):
        for measure in ("solids", "valid", "volume", "area", "length", "min", "max", "centroid", "value"):
            right, seen = expected.get(measure), found.get(measure)
            if not _alike(right, seen):
                yield f"`{found['name']}` has {measure} {seen} on Rhino, but {right} on CadQuery"


def _alike(expected: Any, found: Any) -> bool:
    if isinstance(expected, list) and isinstance(found, list):
        return len(expected) == len(found) and all(map(_alike, expected, found))
    if isinstance(expected, dict) and isinstance(found, dict):
        return expected.keys() == found.keys() and all(_alike(expected[name], found[name]) for name in expected)
    if isinstance(expected, float) and isinstance(found, float):
        return abs(found - expected) <= max(_MILLIMETRES, _RELATIVE * abs(expected))
    return bool(expected == found)

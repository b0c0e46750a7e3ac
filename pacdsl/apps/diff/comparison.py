"""Builds two plans, and says what differs. The result is what `--json` prints."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pacdsl.apps.diff.plans import Json, Version, compare_plans
from pacdsl.dsl.diagnostics import Diagnostic, Fault, error, has_errors
from pacdsl.dsl.units import LENGTH_UNITS, REPORT_UNIT, show_length
from pacdsl.runtimes.messages import Report, Request, bare_report, diagnostics_of

_FIGURES = (
    *("type", "volume", "area", "length", "mass", "material", "solids", "min", "max", "centroid"),
    *("value", "shown", "table"),
)
_MATERIAL = "pacdsl.apps.diff.material:show_material"


def roughly(millimetres: float, power: int = 1) -> str:
    """To three digits, for what was measured on meshes."""
    size = LENGTH_UNITS[REPORT_UNIT.get()] ** power
    return show_length(float(f"{millimetres / size:.3g}") * size, power)


class Comparison:
    """`request` has the settings for both builds. `picture` is a PNG, if one was wanted and there are no errors."""

    def __init__(self, old: str, new: str, request: Request, run: Callable[[Request], Report], *, draw: bool) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.picture: bytes | None = None
        self.reads: set[Path] = set()
        self._found: Json = {"old": old, "new": new, "unit": "mm"}
        self._found |= {key: [] for key in ("parameters", "steps", "statements", "outputs", "expectations")}
        versions = self._read(old, new, request.get("parameters", {}))
        if self.diagnostics:
            return
        requests: list[Request] = [
            {**request, "plan": version.source.path, "source": version.source.text, "parameters": version.parameters}
            for version in versions
        ]
        before, after = (self._noted(run(request)) for request in requests)
        self._found |= compare_plans(*versions)
        self._found["unit"] = versions[1].program.unit
        self._found["outputs"] = _outputs(versions[0], versions[1], before, after)
        self._found["expectations"] = _expectations(before, after)
        if draw and not has_errors(self.diagnostics):
            arguments = {"old": requests[0]}
            drawn = self._noted(
                run({**requests[1], "products": {"diff": {"function": _MATERIAL, "arguments": arguments}}})
            )
            if drawn["ok"]:
                self.picture = base64.b64decode(drawn["products"]["diff"].pop("png"))
                self._found["material"] = drawn["products"]["diff"]

    def _read(self, old: str, new: str, parameters: dict[str, str]) -> list[Version]:
        versions = []
        for plan in (old, new):
            try:
                versions.append(Version(plan, parameters))
            except Fault as fault:
                self.diagnostics.append(fault.at(None))
        for name in parameters if len(versions) == 2 else ():
            if not any(name in version.parameters for version in versions):
                self.diagnostics.append(error("unknown-parameter", f"neither plan has a parameter `{name}`", None))
        return versions

    def _noted(self, report: Report) -> Report:
        self.reads.update(map(Path, report.get("reads", ())))
        self.diagnostics = list(dict.fromkeys([*self.diagnostics, *diagnostics_of(report)]))
        return report

    def to_json(self) -> Json:
        report = bare_report(self.diagnostics)
        differs = any(self._found[key] for key in ("parameters", "steps", "statements")) or any(
            output["status"] in ("added", "removed", "changed") for output in self._found["outputs"]
        )
        return {"ok": report["ok"], "diagnostics": report["diagnostics"], "changed": differs, **self._found}


def _outputs(old: Version, new: Version, before: Report, after: Report) -> list[Json]:
    had, has = ([output.name for output in version.program.outputs] for version in (old, new))
    built = [{output["name"]: _figures(output) for output in report["outputs"]} for report in (before, after)]
    entries = []
    for name in dict.fromkeys([*has, *had]):
        one, other = built[0].get(name), built[1].get(name)
        entry: Json = {"name": name, "status": "", "old": one, "new": other}
        # A statement that doesn't parse leaves its name among the definitions, but makes no output of it.
        if (name not in had and (before["ok"] or name not in old.definitions)) or (
            name not in has and (after["ok"] or name not in new.definitions)
        ):
            entry["status"] = "added" if name in has else "removed"
        elif one is None or other is None:
            entry["status"] = "unknown"
        else:
            alike = _same(one, other) and ("value" in one or old.marks.get(name) == new.marks.get(name))
            entry["status"] = "unchanged" if alike else "changed"
            entry["same_figures"] = _same(one, other)
            if "volume" in one and "volume" in other:
                entry["volume_change"] = (
                    0.0 if _same(one["volume"], other["volume"]) else other["volume"] - one["volume"]
                )
        entries.append(entry)
    return entries


def _figures(output: Json) -> Json:
    found = {key: output[key] for key in _FIGURES if key in output}
    if "min" in output:
        found["size"] = [round(high - low, 9) for low, high in zip(output["min"], output["max"], strict=True)]
    if "items" in output:
        found["count"] = len(output["items"])
    return found


def _same(one: Any, other: Any) -> bool:
    """But for rounding error, and the unit that it is shown in."""
    if isinstance(one, dict) and isinstance(other, dict):
        keys = one.keys() - ({"shown", "table"} if one.get("value") is not None else set())
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in keys)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-7)
    return bool(one == other)


def _expectations(before: Report, after: Report) -> list[Json]:
    """Those of both plans that held in one and not in the other."""
    earlier = {
        "".join(expectation["source"].split()): expectation
        for expectation in before["expectations"]
        if expectation["measured"] is not None
    }
    return [
        {
            "source": expectation["source"],
            "line": expectation["line"],
            "old": _verdict(was),
            "new": _verdict(expectation),
        }
        for expectation in after["expectations"]
        if (was := earlier.get("".join(expectation["source"].split())))
        and expectation["measured"] is not None
        and was["ok"] != expectation["ok"]
    ]


def _verdict(expectation: Json) -> Json:
    return {key: expectation[key] for key in ("ok", "measured", "shown")}

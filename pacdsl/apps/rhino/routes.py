"""The viewer's answers to the script in Rhino. They are data, and never code."""

from __future__ import annotations

import json
from collections.abc import Callable
from hashlib import sha256
from time import time_ns
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pacdsl.apps.rhino.announcing import plan_id
from pacdsl.apps.server.runner import Runner
from pacdsl.apps.viewer.listing import defaults
from pacdsl.apps.viewer.plan_file import PlanFile
from pacdsl.apps.viewer.questions import read_question
from pacdsl.apps.viewer.watching import Watcher
from pacdsl.dsl.source import Source
from pacdsl.runtimes import messages


class FollowedPlan:
    """What the page last built or what the file holds, whichever changed later. So no page need be open.

    `values` are the parameters that the server was started with. `on_selection` is told of each selection, in words.
    """

    def __init__(
        self, file: PlanFile, runner: Runner, values: dict[str, str], on_selection: Callable[[str], None]
    ) -> None:
        self._file, self._runner, self._on_selection = file, runner, on_selection
        self._id, self._watcher = plan_id(file.path), Watcher(file.path)
        self._saved = file.to_json()
        self._text: str = self._saved.get("text", "")
        self._values = values

    def show(self, text: str, values: dict[str, str]) -> None:
        """Notes what the page is building."""
        self._read_file()
        self._text, self._values = text, values

    async def objects(self, request: Request) -> Response:
        """The reply has no `objects` if the client's `revision` is current, or if the plan has `errors`."""
        asked = await self._question(request, "units", "revision")
        reply: dict[str, Any] = {"plan": self._id, "name": self._file.path.name, "revision": asked["revision"]}
        if (stamp := self._watcher.stamp()) is None:
            return JSONResponse(reply)
        self._read_file()
        reply["revision"] = sha256(json.dumps([stamp, self._text, self._values, asked["units"]]).encode()).hexdigest()
        if reply["revision"] == asked["revision"]:
            return JSONResponse(reply)
        if problem := self._saved.get("problem"):
            return JSONResponse(reply | {"errors": [problem["message"]]})
        values, started = self._values, time_ns()
        report = await self._run("objects", {"units": asked["units"]}, build=True)
        self._watcher.follow(report.get("reads", ()), started)
        if not report["ok"]:
            return JSONResponse(reply | {"errors": _errors(report)})
        return JSONResponse(reply | {"values": values, "objects": report["products"]["objects"]})

    async def selection(self, request: Request) -> Response:
        asked = await self._question(request, "units", "tolerance", "selected", "blocks")
        report = await self._run("selection", asked, build=False)
        if (written := report.get("products", {}).get("selection")) is None:
            # The plan's own errors have a line, and don't hinder this.
            raise HTTPException(409, "; ".join(_errors(report, placed=False)))
        self._on_selection("\n".join(["I have selected these objects in Rhino:", *written["lines"]]))
        return JSONResponse(written)

    async def _question(self, request: Request, *fields: str) -> dict[str, Any]:
        """A client names its `plan` once it knows it, since the address may later be another plan's."""
        asked = await read_question(request, "plan", *fields)
        if asked.pop("plan") not in ("", self._id):
            raise HTTPException(409, f"that address now shows another plan, {self._file.path.name}")
        return asked

    def _read_file(self) -> None:
        before, self._saved = self._saved, self._file.to_json()
        if "text" in self._saved and self._saved != before:
            # As in the page, an edit to a default is newer than a slider's move, so it wins.
            old, new = (defaults(Source(text)) for text in (self._text, self._saved["text"]))
            self._values = {name: value for name, value in self._values.items() if old.get(name) == new.get(name)}
            self._text = self._saved["text"]

    async def _run(self, name: str, arguments: dict[str, Any], *, build: bool) -> messages.Report:
        product: messages.Product = {
            "function": f"pacdsl.apps.rhino.products:{name}",
            "arguments": arguments,
            "despite_errors": not build,
        }
        plan: messages.Request = {"plan": self._file.name, "source": self._text, "parameters": self._values}
        return await self._runner.run(plan | {"build": build, "products": {name: product}})


def _errors(report: messages.Report, *, placed: bool = True) -> list[str]:
    return [
        f"line {found['line']}: " * bool(found["line"]) + found["message"] + f" ({found['hint']})" * bool(found["hint"])
        for found in report["diagnostics"]
        if found["severity"] == "error" and (placed or not found["line"])
    ]

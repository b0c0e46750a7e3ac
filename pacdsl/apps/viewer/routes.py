"""The viewer's side of the server. The page holds the state: each question brings the text and values it is about."""

from __future__ import annotations

import asyncio
import json
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, time_ns

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from pacdsl.apps.server.listener import Address, Server
from pacdsl.apps.server.runner import Runner
from pacdsl.apps.viewer import WRITERS
from pacdsl.apps.viewer.listing import diagnostics_for, listing
from pacdsl.apps.viewer.page import page
from pacdsl.apps.viewer.questions import read_question
from pacdsl.apps.viewer.saving import save_defaults
from pacdsl.apps.viewer.watching import Watcher
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source
from pacdsl.runtimes import messages
from pacdsl.runtimes.formats.export import EXTENSIONS

# Cancelling a run costs a new worker, so one that nobody waits for any more is given this long to finish.
_GRACE_SECONDS = 2.0
_TICK_SECONDS = 0.1


def viewer_server(plan: Path, root: Path, settings: messages.Request, address: Address) -> Server:
    """`plan` is an absolute path inside `root`."""
    runner = Runner(root, settings, workers=2)
    viewer = _Viewer(plan, runner)
    routes = [
        Route("/", lambda request: HTMLResponse(page("pacdsl"), headers={"Cache-Control": "no-store"})),
        *(
            Route(f"/api/{name}", getattr(viewer, name), methods=["POST"])
            for name in ("status", "source", "build", "moment", "face", "download", "save")
        ),
    ]
    return Server(routes, runner, address, keyless=_is_the_empty_page)


def _is_the_empty_page(request: HTTPConnection) -> bool:
    return bool(request.scope["path"] == "/")


class _Viewer:
    def __init__(self, plan: Path, runner: Runner) -> None:
        self._plan, self._runner = plan, runner
        self._name = str(plan.relative_to(runner.root))
        self._watcher = Watcher(plan)
        # Of each run that is going on: its latest progress.
        self._doing: dict[object, messages.Progress | None] = {}

    async def status(self, request: Request) -> Response:
        step = next(filter(None, reversed(self._doing.values())), None)
        doing = step and step.doing + f", {step.done:,} of {step.total:,}" * bool(step.total)
        return JSONResponse({"stamp": self._watcher.stamp(), "doing": doing})

    def source(self, request: Request) -> Response:
        try:
            return JSONResponse(listing(read_source(self._plan, self._name).text, self._plan.name))
        except Fault as fault:
            return JSONResponse({"diagnostics": diagnostics_for([fault.at(None).to_json()], self._name)})

    async def build(self, request: Request) -> Response:
        started = time_ns()
        report = await self._product(request, "overview", "known")
        self._watcher.follow(report.get("reads", ()), started)
        for each in report["diagnostics"]:
            if each["code"] == "outside-folder":
                each["hint"] += ", or start `pacdsl view` with `--root FOLDER`"
        verdict = {"ok": report["ok"], "diagnostics": diagnostics_for(report["diagnostics"], self._name)}
        return JSONResponse(report.get("products", {}).get("overview", {}) | verdict)

    async def moment(self, request: Request) -> Response:
        return _answer(await self._product(request, "moment", "id", "known"), "moment")

    async def face(self, request: Request) -> Response:
        return _answer(await self._product(request, "face", "layer", "key", "item", "index", "near"), "face")

    async def download(self, request: Request) -> Response:
        extension = (await read_question(request, "extension"))["extension"]
        if extension not in (*EXTENSIONS, *WRITERS):
            raise HTTPException(400, f"{extension!r} is not a format that can be written")
        with TemporaryDirectory(prefix="pacdsl-") as folder:
            path = Path(folder, self._plan.stem + extension)
            report = await self._run(request, {"files": [str(path)], "writers": WRITERS})
            if not report["ok"]:
                raise _failure(report)
            left_out = [each["message"] for each in report["diagnostics"] if each["code"] == "output-left-out"]
            content = await asyncio.to_thread(path.read_bytes)
        return Response(content, media_type="application/octet-stream", headers={"X-Warnings": json.dumps(left_out)})

    async def save(self, request: Request) -> Response:
        asked = await read_question(request, "revision", "values")
        try:
            await asyncio.to_thread(save_defaults, self._plan, self._runner.root, asked["revision"], asked["values"])
        except Fault as fault:
            raise HTTPException(409, fault.message) from None
        return JSONResponse({})

    async def _product(self, request: Request, name: str, *fields: str) -> messages.Report:
        product: messages.Product = {
            "function": f"pacdsl.apps.viewer.products:{name}",
            "arguments": await read_question(request, *fields),
            "despite_errors": True,
        }
        return await self._run(request, {"products": {name: product}})

    async def _run(self, request: Request, more: messages.Request) -> messages.Report:
        asked = await read_question(request, "text", "values")
        wanted: messages.Request = {"plan": self._name, "source": asked["text"], "parameters": asked["values"], **more}
        cancel = threading.Event()
        self._doing[cancel] = None
        run = asyncio.ensure_future(self._runner.run(wanted, lambda step: self._doing.update({cancel: step}), cancel))
        began = monotonic()
        while not (await asyncio.wait([run], timeout=_TICK_SECONDS))[0]:
            # Waiting for the kernel to load doesn't count.
            began = began if self._doing[cancel] else monotonic()
            if monotonic() - began > _GRACE_SECONDS and await request.is_disconnected():
                cancel.set()
        del self._doing[cancel]
        return run.result()


def _answer(report: messages.Report, name: str) -> Response:
    if (answer := report.get("products", {}).get(name)) is None:
        raise _failure(report)
    return JSONResponse(answer)


def _failure(report: messages.Report) -> HTTPException:
    errors = (each["message"] for each in report["diagnostics"] if each["severity"] == "error")
    return HTTPException(409, next(errors, "the model has changed since it was drawn"))

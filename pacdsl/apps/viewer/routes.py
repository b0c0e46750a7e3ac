"""The viewer's side of the server. The page holds the state: each question brings the text and values it is about."""

from __future__ import annotations

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, time_ns
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from pacdsl.agents.settings import Settings
from pacdsl.apps.rhino.routes import FollowedPlan
from pacdsl.apps.server.listener import Address, Server
from pacdsl.apps.server.runner import Runner
from pacdsl.apps.viewer import WRITERS, WRITTEN
from pacdsl.apps.viewer.conversation import Conversation, Design
from pacdsl.apps.viewer.fields import read_field, with_defaults
from pacdsl.apps.viewer.listing import diagnostics_for, listing
from pacdsl.apps.viewer.merging import merged
from pacdsl.apps.viewer.page import page
from pacdsl.apps.viewer.plan_file import PlanFile
from pacdsl.apps.viewer.questions import read_question
from pacdsl.apps.viewer.watching import Watcher
from pacdsl.compiler.checking import check
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes import messages
from pacdsl.runtimes.host import LocalHost

# Cancelling a run costs a new worker, so one that nobody waits for any more is given this long to finish.
_GRACE_SECONDS = 2.0
_TICK_SECONDS = 0.1

Endpoint = Callable[[Request], Awaitable[Response]]


def viewer_server(
    plan: Path, root: Path, settings: messages.Request, address: Address, design: Design | None = None
) -> Server:
    """`plan` is an absolute path inside `root`. There need be no file there yet."""
    runner = Runner(root, settings, workers=2)
    file = PlanFile(plan, str(plan.relative_to(runner.root)))
    conversation = Conversation(plan, runner, design or Design(Settings()))
    followed = FollowedPlan(file, runner, settings.get("parameters", {}), conversation.mention)
    builds, text = _Builds(file, runner, conversation, followed), _Text(file, runner.root)
    endpoints: dict[str, Endpoint] = {
        "status": builds.status,
        "build": builds.build,
        "moment": builds.product("moment", "id", "known"),
        "change": builds.product("change", "before"),
        "face": builds.product("face", "layer", "key", "item", "index", "near"),
        "measure": builds.product("measure", "picks"),
        "sheets": builds.product("sheets"),
        "download": builds.download,
        "save": builds.save,
        "source": _calling(file.to_json),
        "listing": _calling(listing, "text"),
        "merge": _calling(lambda *texts: merged(*texts)._asdict(), "before", "text", "theirs", "name"),
        "check": _calling(text.check, "text"),
        "value": _calling(text.value, "text", "values", "name", "typed"),
        "complete": _calling(text.assisted("completions"), "text", "line", "character", "trigger"),
        "hover": _calling(text.assisted("hover"), "text", "line", "character"),
        "conversation": _calling(conversation.to_json),
        "ask": _calling(conversation.ask, "words", "text", "pictures"),
        "stop": _calling(conversation.stop),
        "accept": _calling(lambda: conversation.end(accepted=True)),
        "discard": _calling(lambda: conversation.end(accepted=False)),
        "rhino/objects": followed.objects,
        "rhino/selection": followed.selection,
    }
    routes = [
        Route("/", lambda request: HTMLResponse(page("pacdsl"), headers={"Cache-Control": "no-store"})),
        *(Route(f"/api/{name}", endpoint, methods=["POST"]) for name, endpoint in endpoints.items()),
    ]
    return Server(routes, runner, address, keyless=_is_the_empty_page)


def _is_the_empty_page(request: HTTPConnection) -> bool:
    return bool(request.scope["path"] == "/")


def _calling(function: Callable[..., Any], *fields: str) -> Endpoint:
    """Answers with what the function gives for those fields of the question."""

    async def endpoint(request: Request) -> Response:
        asked = await read_question(request, *fields) if fields else {}
        return JSONResponse(await _on_a_thread(function, *asked.values()))

    return endpoint


async def _on_a_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return await asyncio.to_thread(function, *arguments)
    except Fault as fault:
        raise HTTPException(409, fault.message + f": {fault.hint}" * bool(fault.hint)) from None


class _Text:
    """The questions that need no kernel."""

    def __init__(self, file: PlanFile, root: Path) -> None:
        self._file, self._root = file, root

    def check(self, text: str) -> list[dict[str, Any]]:
        host = LocalHost(self._root, self._root)
        checked = check(host.plan(self._file.name, text), host)
        return diagnostics_for([found.to_json() for found in checked.diagnostics], self._file.name)

    def value(self, text: str, values: dict[str, str], name: str, typed: str) -> str:
        host = LocalHost(self._root, self._root)
        return read_field(host.plan(self._file.name, text), host, values, name, typed)

    def assisted(self, name: str) -> Callable[..., Any]:
        """The protocol's types are slow to load, so that waits until they are first needed."""

        def answer(*question: Any) -> Any:
            return getattr(import_module("pacdsl.apps.viewer.assisting"), name)(self._file.path, self._root, *question)

        return answer


class _Builds:
    """The questions that go to a worker."""

    def __init__(self, file: PlanFile, runner: Runner, conversation: Conversation, followed: FollowedPlan) -> None:
        self._file, self._runner, self._conversation, self._followed = file, runner, conversation, followed
        self._watcher = Watcher(file.path)
        # Of each run that is going on: its latest progress.
        self._doing: dict[object, messages.Progress | None] = {}

    async def status(self, request: Request) -> Response:
        step = next(filter(None, reversed(self._doing.values())), None)
        doing = step and step.doing + f", {step.done:,} of {step.total:,}" * bool(step.total)
        return JSONResponse({"stamp": self._watcher.stamp(), "doing": doing, "conversation": self._conversation.stamp})

    async def build(self, request: Request) -> Response:
        asked = await read_question(request, "text", "values")
        if not self._conversation.proposes(asked["text"]):
            self._followed.show(**asked)
        started = time_ns()
        report = await self._product(request, "overview", "known")
        self._watcher.follow(report.get("reads", ()), started)
        for found in report["diagnostics"]:
            if found["code"] == "outside-folder":
                found["hint"] += ", or start `pacdsl view` with `--root FOLDER`"
        verdict = {"ok": report["ok"], "diagnostics": diagnostics_for(report["diagnostics"], self._file.name)}
        return JSONResponse(report.get("products", {}).get("overview", {}) | verdict)

    def product(self, name: str, *fields: str) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            report = await self._product(request, name, *fields)
            if (answer := report.get("products", {}).get(name)) is None:
                raise _failure(report)
            return JSONResponse(answer)

        return endpoint

    async def download(self, request: Request) -> Response:
        """With no `outputs`, the file holds them all."""
        extension, outputs = (await read_question(request, "extension", "outputs")).values()
        if extension not in WRITTEN:
            raise HTTPException(400, f"{extension!r} is not a format that can be written")
        if not all(map(str.isidentifier, outputs)):
            raise HTTPException(400, "`outputs` must be names")
        with TemporaryDirectory(prefix="pacdsl-") as folder:
            path = Path(folder, self._file.path.stem + extension)
            target = f"{path}:{','.join(outputs)}" if outputs else str(path)
            report = await self._run(request, {"files": [target], "writers": WRITERS})
            if not report["ok"]:
                raise _failure(report)
            # Those with no place in the plan are about the file, and the page has shown the others.
            warnings = [found["message"] for found in report["diagnostics"] if not found["line"]]
            content = await asyncio.to_thread(path.read_bytes)
        return Response(content, media_type="application/octet-stream", headers={"X-Warnings": json.dumps(warnings)})

    async def save(self, request: Request) -> Response:
        """Text is saved whatever its errors. Values become defaults only if the plan then builds."""
        asked = await read_question(request, "revision", "text", "values")
        text = await _on_a_thread(with_defaults, asked["text"], asked["values"])
        if asked["values"] and not (report := await self._run(request, {"source": text, "parameters": {}}))["ok"]:
            raise HTTPException(409, f"with these values the plan has an error: {_failure(report).detail}")
        await _on_a_thread(self._file.save, text, asked["revision"])
        return JSONResponse(None)

    async def _product(self, request: Request, name: str, *fields: str) -> messages.Report:
        product: messages.Product = {
            "function": f"pacdsl.apps.viewer.products:{name}",
            "arguments": await read_question(request, *fields),
            "despite_errors": True,
        }
        return await self._run(request, {"products": {name: product}})

    async def _run(self, request: Request, more: messages.Request) -> messages.Report:
        asked = await read_question(request, "text", "values")
        wanted: messages.Request = {"plan": self._file.name, "source": asked["text"], "parameters": asked["values"]}
        cancel = threading.Event()
        self._doing[cancel] = None
        running = self._runner.run(wanted | more, lambda step: self._doing.update({cancel: step}), cancel)
        run, began = asyncio.ensure_future(running), monotonic()
        try:
            while not (await asyncio.wait([run], timeout=_TICK_SECONDS))[0]:
                # Waiting for the kernel to load doesn't count.
                began = began if self._doing[cancel] else monotonic()
                if monotonic() - began > _GRACE_SECONDS and await request.is_disconnected():
                    cancel.set()
        finally:
            del self._doing[cancel]
        return run.result()


def _failure(report: messages.Report) -> HTTPException:
    errors = (found["message"] for found in report["diagnostics"] if found["severity"] == "error")
    return HTTPException(409, next(errors, "the model has changed since it was drawn"))

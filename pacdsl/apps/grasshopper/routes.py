"""The Hops server. It passes messages on: plans are read, and geometry converted, only in workers."""

from __future__ import annotations

import asyncio
import json
import os
import re
import threading
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.server.listener import Address, Server
from pacdsl.apps.server.runner import Runner
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.messages import Report, Request, bare_report, diagnostics_of

SOURCE = "_source"
_HERE = "pacdsl.apps.grasshopper"
_WITH_UNIT = re.compile(rf"(.*?)(?:@({'|'.join(LENGTH_UNITS)}))?", re.DOTALL)
_NO_OUTPUT = "the plan has no output for Grasshopper, which takes shapes and values but no drawing [no-output]"
# A few plans that never end must leave a worker for the rest.
_FEWEST_WORKERS = 4


def hops_server(root: Path, settings: Request, address: Address, unit: str | None = None) -> Server:
    """Defaults and ranges are described in `unit`, if the documents' unit is known."""
    runner = Runner(root, settings, max(os.cpu_count() or 1, _FEWEST_WORKERS))
    hops = _Hops(runner, unit)
    routes = [
        Route("/", hops.menu),
        Route("/solve", hops.solve, methods=["POST"]),
        Route("/script", hops.script, methods=["POST"]),
        Route("/{pointer:path}", hops.describe),
    ]
    return Server(routes, runner, address, keyless=_is_description)


def _is_description(request: HTTPConnection) -> bool:
    """Hops sends no key with these."""
    return bool(request.scope["method"] == "GET" and request.scope["path"] != "/")


def components_in(root: Path) -> list[str]:
    """Those in the folder and one level down, as paths of URLs. Deeper ones work too, but aren't looked for."""
    files = [path.relative_to(root) for pattern in ("*.pac", "*/*.pac") for path in sorted(root.glob(pattern))]
    shown = [file.as_posix() for file in files if not any(part.startswith(".") for part in file.parts)]
    # A stem that would be read as something else keeps its extension.
    names = [name if _plan_named(name[:-4]) != (name, None) or name[:-4] == SOURCE else name[:-4] for name in shown]
    return [quote(name, errors="replace") for name in names]


def _plan_named(pointer: str) -> tuple[str, str | None]:
    """The file, and the unit that may follow its name."""
    match = _WITH_UNIT.fullmatch(pointer)
    assert match
    return match[1].removesuffix(".pac") + ".pac", match[2]


class _Hops:
    def __init__(self, runner: Runner, unit: str | None) -> None:
        self._runner = runner
        self._unit = unit

    async def menu(self, http: HttpRequest) -> Response:
        pointers = [*await asyncio.to_thread(components_in, self._runner.root), SOURCE]
        described = [(await self._description(unquote(pointer)))[0] for pointer in pointers]
        return _json([description for description in described if not description["Errors"]])

    async def describe(self, http: HttpRequest) -> Response:
        return _json(*await self._description(http.path_params["pointer"].strip("/")))

    async def solve(self, http: HttpRequest) -> Response:
        body, given = await _received(http)
        pointer = unquote(_text(body, "pointer") or "").strip("/")
        if pointer == SOURCE:
            source = "\n".join(wire.lines_in(given["trees"].pop("source", {})))
            return await self._answer(http, {"plan": SOURCE, "source": source}, "source:source", given)
        plan, unit = _plan_named(pointer)
        return await self._answer(http, {"plan": plan}, "components:file", {**given, "unit": unit or self._unit})

    async def script(self, http: HttpRequest) -> Response:
        body, given = await _received(http)
        request: Request = {"plan": "plan", "source": _text(body, "source") or ""}
        return await self._answer(http, request, "components:script", given)

    async def _description(self, pointer: str) -> tuple[dict[str, Any], int]:
        ports, found = wire.SOURCE_DESCRIPTION, []
        if pointer != SOURCE:
            plan, unit = _plan_named(pointer)
            function, arguments = f"{_HERE}.components:describe", {"unit": unit or self._unit}
            products: Any = {"ports": {"function": function, "arguments": arguments, "despite_errors": True}}
            report = await self._run({"plan": plan, "build": False, "products": products})
            ports, found = report.get("products", {}).get("ports") or {}, diagnostics_of(report)
        errors = [] if ports else wire.messages(found, "error") or [_NO_OUTPUT]
        description = {
            "Uri": "/" + quote(pointer, errors="replace"),
            "Name": pointer,
            "Description": pointer,
            "Icon": wire.ICON,
            "Inputs": [],
            "Outputs": [],
            **ports,
            "Warnings": wire.messages(found, "warning") + (wire.messages(found, "error") if ports else []),
            "Errors": errors,
        }
        missing = any(
            diagnostic.code in ("unreadable", "outside-folder") and not diagnostic.location for diagnostic in found
        )
        return description, 404 if missing else 200

    async def _answer(self, http: HttpRequest, request: Request, component: str, given: dict[str, Any]) -> Response:
        """`component` names a module, and the start of the names of two functions in it."""
        request["values"] = {"function": f"{_HERE}.{component}_values", "arguments": given}
        function = f"{_HERE}.{component}_reply"
        request["products"] = {"reply": {"function": function, "arguments": given, "despite_errors": True}}
        cancel = threading.Event()
        # Once the body has been read, all that can still arrive is word that the client has gone.
        leaving = asyncio.ensure_future(http.receive())
        leaving.add_done_callback(lambda _: cancel.set())
        try:
            report = await self._run(request, cancel)
        finally:
            leaving.cancel()
        found = diagnostics_of(report)
        stale = [wire.DESCRIBE_AGAIN] * any(diagnostic.code == "component-changed" for diagnostic in found)
        reply = {
            "values": report.get("products", {}).get("reply", []),
            "warnings": wire.messages(found, "warning"),
            "errors": stale + wire.messages(found, "error"),
        }
        # Hops would keep a 200 for ever.
        return _json(reply, 200 if report["ok"] else 500)

    async def _run(self, request: Request, cancel: threading.Event | None = None) -> Report:
        # On Windows, merely resolving the name of a share would contact it.
        if request["plan"].startswith(("/", "\\")):
            message = f"`{request['plan'][:200]}` is outside the folder that is served"
            return bare_report([Fault("outside-folder", message).at(None)])
        return await self._runner.run(request, cancel=cancel)


async def _received(http: HttpRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    """The body, and what a component's functions are given from it."""
    try:
        body = await http.json()
        if not isinstance(body, dict):
            raise ValueError("it must be an object")
        tolerance = body.get("absolutetolerance") or 0.0
        if type(tolerance) not in (int, float) or not 0 <= tolerance <= limits.NUMBER_SIZE:
            raise ValueError("`absolutetolerance` must be a number, and not negative")
        trees = wire.trees_in(body.get("values"))
        return body, {"trees": trees, "system": _text(body, "modelunits"), "tolerance": float(tolerance)}
    except (ValueError, RecursionError) as problem:
        raise HTTPException(400, f"the request isn't JSON in Hops' form: {problem}") from None


def _text(body: dict[str, Any], key: str) -> str | None:
    if not isinstance(value := body.get(key), str | None):
        raise HTTPException(400, f"`{key}` must be text")
    return value


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, since .NET text may hold half of a surrogate pair, which UTF-8 can't."""
    return Response(json.dumps(content), status, {"Cache-Control": "no-store"}, "application/json")

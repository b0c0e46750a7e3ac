"""The tools as an MCP server."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial, wraps
from importlib.metadata import version
from inspect import getdoc
from pathlib import Path
from typing import Any

from anyio import from_thread
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from pacdsl.agents.editing import Unusable
from pacdsl.agents.settings import Settings
from pacdsl.apps.mcp.document import Refused
from pacdsl.apps.mcp.tools import Tools
from pacdsl.apps.mcp.workspace import Workspace
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.rendering import render
from pacdsl.runtimes.worker.pool import Pool

_INSTRUCTIONS = """\
pacdsl builds solid models from plans in a small typed language, and measures what it builds. You write the plan.
Call `reference` first: the language is not one that you know. Then give a whole plan to `new_plan`, or build one up \
with `add_step`. State each dimension and count of the request as an `expect`. Before you call a part done, `run` it, \
`render` it and compare it with the request; then `save_plan` and `export`. Tools act on this working document unless \
you give them a `source` or a `path`. Paths start from {root}, and can't leave it."""
_READERS = ("reference", "examples", "list_files", "check", "run", "measure", "render", "view_image", "show_plan")
_EDITORS = ("new_plan", "open_plan", "add_step", "replace_step", "remove_step", "undo")
_WRITERS = ("save_plan", "export")
_WORKERS = 2
# A new worker takes seconds to load, so a short wait for a busy one is usually quicker.
_PATIENCE_SECONDS = 2.0


class _CallCancelled(threading.Event):
    """Set once the client has cancelled the call that this thread is serving, or has gone."""

    def is_set(self) -> bool:
        try:
            from_thread.check_cancelled()
        except BaseException:  # The type is the event loop's own, and can't be asked for on this thread.
            return True
        return False


class _StrictServer(MCPServer):
    """The library drops an argument that it doesn't know, and a tool would then answer another question."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [argument for argument in arguments if argument not in known]):
                takes = spelling.listed(known) if known else "none"
                raise ToolError(
                    f"`{name}` has no argument `{unknown[0][:100]}`, so nothing was done. It takes {takes}."
                )
        return await super().call_tool(name, arguments, context)


def serve(root: Path, settings: Settings) -> None:
    """Over standard input and output, until the input closes."""
    with Pool(_WORKERS, patience=_PATIENCE_SECONDS) as pool:
        pool.warm_up()
        _server(Workspace(root, settings, partial(pool.run, cancel=_CallCancelled()))).run("stdio")


def _server(workspace: Workspace) -> MCPServer:
    instructions = _INSTRUCTIONS.format(root=workspace.root)
    server = _StrictServer("pacdsl", instructions=instructions, version=version("pacdsl"), log_level="WARNING")
    tools = Tools(workspace)
    for name in (*_READERS, *_EDITORS, *_WRITERS):
        hints = ToolAnnotations(
            read_only_hint=name in _READERS, destructive_hint=name in _WRITERS, open_world_hint=False
        )
        tool = getattr(tools, name)
        description = " ".join((getdoc(tool) or "").split())
        server.add_tool(_explaining(tool), description=description, annotations=hints, structured_output=False)
    return server


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Only a ToolError's message reaches the client."""

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except Fault as fault:
            raise ToolError(render(fault.at(None))) from None
        except (Refused, Unusable) as problem:
            raise ToolError(str(problem).strip()) from None

    return call

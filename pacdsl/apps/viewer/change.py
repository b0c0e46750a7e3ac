"""In the worker: the material that a proposal adds to a plan and takes from it, as the page draws a step."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any
from uuid import uuid4

from pacdsl.agents.editing import declared
from pacdsl.apps.diff.comparison import roughly
from pacdsl.apps.diff.material import divided
from pacdsl.apps.viewer.drawing import draw_meshes
from pacdsl.apps.viewer.wording import counted, spaced
from pacdsl.dsl.source import Source
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.run import Run


def show_change(run: Run, before: str) -> dict[str, Any]:
    """`before` is the plan's text as it was. It is built with the same values, as far as it has those parameters."""
    known = declared(Source(before))
    values = {name: value for name, value in run.request.get("parameters", {}).items() if name in known}
    request = run.request | {"source": before, "parameters": values, "products": {}}
    with ExitStack() as resources:
        earlier = Run(request, LocalHost(run.host.directory, run.host.root), run.on_progress)
        earlier.carry_out(resources)
        parts = divided(earlier, run)
    notes = [
        {"role": role, "text": f"{role} about {spaced(roughly(volume, 3), 3)}"}
        for role, pieces in (("added", parts.added), ("removed", parts.removed))
        if (volume := sum(piece.volume for piece in pieces))
    ]
    if parts.undivided:
        notes.append({"role": "matched", "text": f"{counted(len(parts.undivided), 'shape')} changed in some way"})
    if not earlier.report["ok"]:
        notes.append({"role": "error", "text": "What the present plan can't build counts as added."})
    # No two comparisons share a drawing.
    key = uuid4().hex
    roles = {"model": parts.kept, "added": parts.added, "removed": parts.removed, "matched": parts.undivided}
    layers = [
        {"id": role, "role": role, "pickable": False, "key": key + role}
        | {"drawing": draw_meshes([Item(role, "", piece.body) for piece in pieces], [piece.mesh for piece in pieces])}
        for role, pieces in roles.items()
        if pieces
    ]
    same = not (parts.added or parts.removed or parts.undivided)
    return {"facts": ["no material changes"] * same, "notes": notes, "layers": layers}

"""`-o report.html`: the viewer's page, with the answers that it would ask a server for written into it."""

from __future__ import annotations

from pathlib import PurePath
from time import monotonic
from typing import Any

from pacdsl.agents.editing import with_plain_ends
from pacdsl.apps.viewer.layers import layers_of
from pacdsl.apps.viewer.listing import diagnostics_for, listing
from pacdsl.apps.viewer.page import page
from pacdsl.apps.viewer.picking import describe_faces
from pacdsl.apps.viewer.placing import pins
from pacdsl.apps.viewer.products import overview, sheets
from pacdsl.apps.viewer.steps import show_moment
from pacdsl.apps.viewer.timeline import moments
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.run import Run

# These keep a report small enough to send, and quick to write.
STEP_SECONDS = 20
MOST_STEP_BYTES = 10_000_000
MOST_FACES = 300


def write(run: Run) -> str:
    assert run.plan_builder
    source = run.program.module.source
    built = overview(run)
    # A report holds a drawing only if the plan asks for one, since it must be made in advance.
    drawn = sheets(run) if built["sheets"] else None
    built["drawable"] = drawn and built["drawable"]
    answers = {
        "source": {"name": PurePath(source.path).name, "text": (text := with_plain_ends(source.text))},
        "listing": listing(text),
        "build": built | {"ok": True, "diagnostics": diagnostics_for(run.report["diagnostics"], source.path)},
        "moments": _moments(run, run.plan_builder, {layer["key"] for layer in built["layers"]}),
        "sheets": drawn,
        "faces": _faces(run, run.plan_builder),
    }
    return page(run.program.title, answers)


def _moments(run: Run, plan_builder: PlanBuilder, known: set[str]) -> dict[str, Any]:
    timeline = [moment for moment in moments(run.evaluation) if not moment.unused]
    views, size, deadline = {}, 0, monotonic() + STEP_SECONDS
    for index, moment in enumerate(timeline):
        view = show_moment(timeline, index, plan_builder, known) | {"pins": pins(run, moment.nodes)}
        if (size := size + len(str(view))) > MOST_STEP_BYTES:
            break
        views[moment.id] = view
        known.update(layer["key"] for layer in view["layers"])
        if monotonic() > deadline:
            break
    return views


def _faces(run: Run, plan_builder: PlanBuilder) -> dict[str, Any]:
    """By layer, item and the kernel's face."""
    if sum(item.body.counts.faces for item in run.model.items) > MOST_FACES:
        return {}
    plan_builder.announce("the description of each face", None)
    return {
        layer.id: [describe_faces(shape.node, item, plan_builder) for shape, item in layer.items(plan_builder)]
        for output in run.outputs
        for layer in layers_of(output)
    }

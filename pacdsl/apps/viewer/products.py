"""What the page asks of a worker. Each is a `Product` function; `known` are keys of drawings that the page has."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Collection, Sequence
from typing import Any

from pacdsl.apps.viewer.controls import controls
from pacdsl.apps.viewer.layers import Layer, layers_of
from pacdsl.apps.viewer.measuring import between, between_points
from pacdsl.apps.viewer.picking import describe_face
from pacdsl.apps.viewer.placing import pins
from pacdsl.apps.viewer.steps import show_moment
from pacdsl.apps.viewer.timeline import moments
from pacdsl.apps.viewer.wording import facts, quantity
from pacdsl.compiler.graph import Node
from pacdsl.compiler.tables.columns import Table
from pacdsl.dsl import types
from pacdsl.dsl.units import LENGTH_UNITS, show_number
from pacdsl.runtimes.formats.export import suited_extensions
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.run import Run

_MOST_ROWS = 1000


def overview(run: Run, known: Collection[str] = ()) -> dict[str, Any]:
    found: dict[str, Any] = {
        "title": run.program.title,
        "unit": {"name": run.program.unit, "size": LENGTH_UNITS[run.program.unit]},
        "controls": controls(run.evaluation),
        "expectations": run.report["expectations"],
    }
    if (plan_builder := run.plan_builder) is None:
        return found
    timeline = moments(run.evaluation)
    sound = {moment.id for moment in timeline if all(map(plan_builder.sound, moment.nodes))}
    plan_builder.announce("the drawing of the model", None)
    layers = [
        layer.to_json(plan_builder, known)
        | {"facts": facts([plan_builder.body(shape.node) for shape in layer.shapes.values()])}
        | {"tree": layer.tree(plan_builder)}
        for output in run.outputs
        for layer in layers_of(output)
    ]
    drawings = [output.binding.name for output in run.outputs if output.binding.type.innermost == types.DRAWING]
    return found | {
        "layers": layers,
        "values": [
            {"name": output.binding.name, "shown": quantity(output.value, output.binding.type)}
            for output in run.outputs
            if not (output.shapes or output.table or output.binding.name in drawings)
        ],
        "sheets": drawings,
        "drawable": [".pdf", *[".dxf", ".svg"] * bool(drawings)] if run.model.drawings.every else None,
        "tables": [_listed(output.table) for output in run.outputs if output.table],
        "pins": pins(run),
        "formats": [
            (output.binding.name, suited)
            for output in run.outputs
            if (suited := suited_extensions(run.model_of([output])))
        ],
        "moments": [
            {
                "id": moment.id,
                "step": moment.step,
                "op": moment.op,
                "unused": moment.unused,
                "failed": moment.id not in sound,
            }
            | {"count": len(moment.shapes), **moment.span.place()}
            for moment in timeline
        ],
    }


def _listed(table: Table) -> dict[str, Any]:
    rows = table.rows[:_MOST_ROWS]
    numeric = [any(type(row[at]) in (int, float) for row in rows) for at in range(len(table.headings))]
    return {
        "name": table.name,
        "count": len(table.rows),
        "headings": table.headings,
        "numeric": numeric,
        "rows": [[show_number(cell) if type(cell) is float else cell for cell in row] for row in rows],
    }


def sheets(run: Run) -> dict[str, Any] | None:
    """Each sheet that a PDF would have, as SVG."""
    from pacdsl.runtimes.formats.drawing import svg

    if not (run.plan_builder and (draw := run.model.drawings.every)):
        return None
    run.plan_builder.announce("the drawing's sheets", None)
    drawn = draw()
    return {
        "sheets": [{"title": sheet.title, "svg": b64encode(svg.encode([sheet])).decode()} for sheet in drawn],
        "warnings": [warning.message for sheet in drawn for warning in sheet.warnings],
    }


def moment(run: Run, id: str, known: Collection[str] = ()) -> dict[str, Any] | None:
    """None if the plan has no such moment."""
    if run.plan_builder is None:
        return None
    timeline = moments(run.evaluation)
    index = next((index for index, moment in enumerate(timeline) if moment.id == id), None)
    if index is None:
        return None
    return show_moment(timeline, index, run.plan_builder, known) | {"pins": pins(run, timeline[index].nodes)}


def change(run: Run, before: str) -> dict[str, Any] | None:
    # It brings the drawing of pictures with it, which no other answer needs.
    from pacdsl.apps.viewer.change import show_change

    return show_change(run, before) if run.plan_builder else None


def face(run: Run, layer: str, key: str, item: int, index: int, near: Sequence[float] | None = None) -> Any:
    picked = _picked(run, layer, key, item, index)
    return picked and run.plan_builder and describe_face(*picked, index, near, run.plan_builder)


def measure(run: Run, picks: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """Each of the two picks has the arguments of `face`."""
    found = [_picked(run, pick["layer"], pick["key"], pick["item"], pick["index"]) for pick in picks]
    items = [picked[1] for picked in found if picked]
    if len(items) < 2:
        return None
    if any(item.kind == "mesh" for item in items):
        return between_points(*(pick["near"] for pick in picks))
    return between(
        *(item.body.as_brep().topology.face_of[pick["index"]] for item, pick in zip(items, picks, strict=True))
    )


def _picked(run: Run, layer: str, key: str, item: int, index: int) -> tuple[Node, Item] | None:
    """None unless the plan still has that layer with that drawing: a file that it reads may have changed."""
    if (plan_builder := run.plan_builder) is None:
        return None
    layers = [layer for output in run.outputs for layer in layers_of(output)]
    layers += [Layer(moment.id, moment.shapes) for moment in moments(run.evaluation)]
    for found in layers:
        if (found.id, found.key) == (layer, key):
            for shape, picked in found.items(plan_builder)[item : item + 1]:
                if index < picked.body.counts.faces:
                    return shape.node, picked
    return None

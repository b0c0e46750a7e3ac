"""Inventories and pictures. These are `Product` functions, and run in the worker."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image

from pacdsl.agents.sections import telling_shots
from pacdsl.compiler.hole_memory import Remembered
from pacdsl.compiler.values import Shape, indexed
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.features.inventory import HiddenPlace, Inventory
from pacdsl.runtimes.analysis.features.listing import listing
from pacdsl.runtimes.formats.model import Item, Model, bounds_of
from pacdsl.runtimes.formats.picture.choices import USUAL_SIZE, Section, View
from pacdsl.runtimes.formats.picture.panel import CloseUp, Shot
from pacdsl.runtimes.formats.picture.sheet import check_cuts, draw, facing, png_bytes, shots_of, usual_views
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.report.holes import threads_and_fits
from pacdsl.runtimes.report.outputs import Part, shown_parts
from pacdsl.runtimes.report.properties import figures
from pacdsl.runtimes.run import Run

_MOST_SOLIDS = 12
_MOST_PIECES = 8
_MOST_FACES = 20_000
# The solids share this many lines for each kind of feature, but none gets fewer than the second.
_LINES_OF_A_KIND, _FEWEST_LINES = 20, 4
_MOST_CLOSE_UPS = 3
_MOST_SHEETS = 6
# The Messages API scales down a picture of over 1.15 megapixels, for some models.
_SIZE, _WIDE, _SMALL = (1330, 860), (1560, 730), (1000, 700)
_CORNERS: list[View] = ["iso", (-1.0, 1.0, -1.0)]
# With more, as in a building, the dashes would hide all else.
_MOST_DASHED_EDGES = 3000


def inventory(run: Run, steps: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Of the outputs, or of those steps."""
    parts = _parts(run, steps)
    items, nodes = [part.item for part in parts], {part.item.body: part.shape.node for part in parts}
    solids = _chosen_solids(items)
    most = max(_LINES_OF_A_KIND // max(len(solids), 1), _FEWEST_LINES)
    listed: list[dict[str, Any]] = []
    originals: dict[Body, Item] = {}
    for solid in solids:
        body = solid.body
        first = originals.setdefault(body.original[0] if body.original else body, solid)
        if first is solid and run.plan_builder:
            features = _features(body, threads_and_fits(nodes[body], run.plan_builder), most)
        else:
            features = [f"a copy of {first.name}, from {show_point(body.bounds[0])} to {show_point(body.bounds[1])}"]
        pieces = [figures([piece]) for piece in body.members[:_MOST_PIECES]] if body.counts.pieces > 1 else []
        listed.append({"name": solid.name, "piece_count": body.counts.pieces, "pieces": pieces, "features": features})
    left_out = sum(item.kind == "solid" for item in items) - len(listed)
    return listed + [{"left_out": left_out}] * bool(left_out)


def _features(body: Body, remembered: Remembered, most: int) -> list[str]:
    """A solid whose features can't be found must not fail the plan."""
    if body.counts.faces > _MOST_FACES:
        return [f"its features aren't listed, since it has {body.counts.faces} faces"]
    try:
        with kernel_trying("find its features"):
            return listing(Inventory(body.as_brep(), remembered), most)
    except Fault as fault:
        return [f"its features aren't listed: {fault.message}"]


def _hidden_places(solids: Sequence[Item]) -> list[HiddenPlace]:
    """The Critic is told of a solid whose features can't be found, and still gets the other pictures."""
    places = []
    for body in (solid.body for solid in solids if solid.body.counts.faces <= _MOST_FACES):
        with suppress(Fault), kernel_trying("find its features"):
            places += Inventory(body.as_brep()).hidden_places()
    return places


def _chosen_solids(items: Sequence[Item]) -> list[Item]:
    """The few that are looked into. The first of each list comes before the second of any."""
    solids = [item for item in items if item.kind == "solid"]
    firsts = {solid.part_name: solid for solid in reversed(solids)}
    chosen = {solid.name for solid in sorted(solids, key=lambda one: one is not firsts[one.part_name])[:_MOST_SOLIDS]}
    return [solid for solid in solids if solid.name in chosen][:_MOST_SOLIDS]


def sheet(run: Run) -> dict[str, str]:
    """The picture for the person."""
    model = _model(run, ())
    return _picture("The model:", model, lambda: shots_of(usual_views(model)), USUAL_SIZE, rulers=False, shadows=True)


def pictures(run: Run, steps: Sequence[str] = ()) -> list[dict[str, str]]:
    """Two corners, three sides, sections through what is hidden, and close-ups of where the guards found fault."""
    model = _model(run, steps)
    if not model.items:
        return []
    views = usual_views(model)
    if len(views) == 1:
        found = [_picture("The model:", model, lambda: shots_of(views))]
    else:
        dashed = sum(item.body.counts.edges for item in model.items) <= _MOST_DASHED_EDGES
        caption = f"Three sides, each to its own scale{', with hidden edges dashed' * dashed}:"
        found = [
            _picture("The model, from opposite corners:", model, lambda: shots_of(_CORNERS), _WIDE),
            _picture(caption, model, lambda: shots_of(views[1:], hidden_lines=dashed)),
        ]
    sections, details = telling_shots(model, _hidden_places(_chosen_solids(model.items)))
    if sections:
        found.append(_picture("Sections through what is hidden. Cut material is hatched:", model, lambda: sections))
    if details:
        found.append(_picture("Its small features, cut and enlarged:", model, lambda: details, _SMALL))
    radius = math.dist(*bounds_of(model.items)) / 10
    places = {diagnostic.place: diagnostic.code for diagnostic in run.diagnostics if diagnostic.place and not steps}
    for place, code in list(places.items())[:_MOST_CLOSE_UPS]:
        caption = f"A close-up of the `{code}` at {show_point(place)}:"
        found.append(_picture(caption, model, partial(shots_of, views, None, CloseUp(place, radius)), _SMALL))
    return found


def drawing(run: Run) -> list[dict[str, str]]:
    """The first sheets that a PDF would have."""
    from pacdsl.runtimes.formats.drawing.pdf import encode_png

    if not (run.plan_builder and (draw_sheets := run.model.drawings.every)):
        return [{"caption": "There is no solid and no `drawing` among the outputs."}]
    run.plan_builder.announce("the drawing's sheets", None)
    sheets, found = draw_sheets(), []
    for number, page in enumerate(sheets[:_MOST_SHEETS], start=1):
        picture = Image.open(BytesIO(encode_png([page])))
        picture.thumbnail((_WIDE[0], _WIDE[0]), Image.Resampling.LANCZOS)
        caption = f"Sheet {number} of {len(sheets)}, {page.title}:"
        found.append({"caption": caption, "png": b64encode(png_bytes(picture)).decode()})
    return found + [{"caption": f"warning: {warning.message}"} for page in sheets for warning in page.warnings]


def look(
    run: Run,
    steps: Sequence[str],
    views: Sequence[Any],
    section: Sequence[Any] | None,
    close_up: Sequence[Any] | None,
    hidden_lines: bool,
    size: tuple[int, int] | None,
) -> dict[str, str]:
    """`section` is a point and a normal, and `close_up` a centre and a radius, in mm."""
    model, cut = _model(run, steps), Section(*section) if section else None

    def shots() -> list[Shot]:
        if cut:
            check_cuts(cut, model)
        chosen = views or ([facing(cut)] if cut else usual_views(model))
        return shots_of(chosen, cut, CloseUp(*close_up) if close_up else None, hidden_lines)

    return _picture("The view that you asked for:", model, shots, (size[0], size[1]) if size else _SIZE)


def _picture(
    caption: str, model: Model, shots: Callable[[], list[Shot]], size: tuple[int, int] = _SIZE, **options: bool
) -> dict[str, str]:
    """With `png` in base 64, unless it can't be drawn, which must not fail the plan."""
    try:
        image = draw(model, shots(), size, **{"rulers": True, **options})
    except Fault as fault:
        return {"caption": f"A picture couldn't be drawn: {fault.message}" + f"; {fault.hint}" * bool(fault.hint)}
    return {"caption": caption, "png": b64encode(png_bytes(image)).decode()}


def _model(run: Run, steps: Sequence[str]) -> Model:
    return run.model._replace(items=tuple(part.item for part in _parts(run, steps)))


def _parts(run: Run, steps: Sequence[str]) -> list[Part]:
    """Those of the steps, or else of the outputs, that could be built and aren't empty."""
    if not (steps and (plan_builder := run.plan_builder)):
        return [part for part in shown_parts(run.outputs) if part.item.body.counts.pieces]
    shapes = {
        step.binding.name + at: value
        for step in run.program.own_steps
        if step.binding.name in steps
        for at, value in indexed(run.evaluation.values.get(step.binding))
        if isinstance(value, Shape)
    }
    plan_builder.settle([shape.node for shape in shapes.values()])
    return [
        Part(name, shape, Item(name, "", body))
        for name, shape in shapes.items()
        if plan_builder.sound(shape.node) and (body := plan_builder.body(shape.node)).counts.pieces
    ]

"""Which strokes of a drawing show the part."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from pacdsl.compiler.tolerances import DRAWING_GAP
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.importers.drawings.strokes import Stroke, course_of
from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.polygons import side_distances
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN
from pacdsl.runtimes.occt.curves.network import Edge, edges_of, joined, middle_of
from pacdsl.runtimes.occt.curves.segments import end_of, start_of

# These match a layer's whole name, less spaces, digits and punctuation, so that BEND_RELIEF is still cut.
_AFFIXED = "(?:iv|am)?(?:{})(?:lines?|marks?|up|down|extents?)*s?(?:ansi|iso)?"
_GUIDES = re.compile(
    _AFFIXED.format(
        "cent(?:er|re)|axis|axes|bend|bending|fold|tangent|construction|guide|dim|dimension|annotation|hidden|hatch"
        "|titleblock|viewport"
    )
)
_DOUBTFUL = re.compile(
    _AFFIXED.format(
        "(?:drawing|sheet|page|title)?(?:border|frame)|title|sheet|stock|format|rahmen|cartouche|text|note|label"
        "|engrave|engraving|etch|etching|score|scribe|mark|marking"
    )
)


def listed(layers: Iterable[str]) -> str:
    return spelling.listed(sorted(set(layers)))


def layers_in(strokes: Iterable[Stroke]) -> set[str]:
    return {name for stroke in strokes for name in stroke.layers}


def on_layers(strokes: Sequence[Stroke], layers: Sequence[str], name: str) -> list[Stroke]:
    """The strokes on these layers, even hidden ones; or with no layers, all that show."""
    wanted, there = {layer.casefold() for layer in layers}, layers_in(strokes)
    if missing := [layer for layer in layers if layer.casefold() not in map(str.casefold, there)]:
        others = f"; its layers are {listed(there)}" if there else ""
        raise Fault("no-layer", f"`{name}` has no curves on layer {listed(missing)}{others}", "use one that it has")
    chosen = [
        stroke
        for stroke in strokes
        if wanted.issuperset(map(str.casefold, stroke.hidden_by))
        and not (wanted and wanted.isdisjoint(map(str.casefold, stroke.layers)))
    ]
    if strokes and not chosen:
        hidden = listed(layer for stroke in strokes for layer in stroke.hidden_by)
        message = f"the curves in `{name}` are on layers that are hidden or don't plot: {hidden}"
        raise Fault("no-layer", message, "name the ones to read with `layer=`")
    return chosen


@lru_cache(maxsize=4096)
def _is_named(pattern: re.Pattern[str], layer: str) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[\W\d_]", "", layer.casefold())))


def guides_among(strokes: Sequence[Stroke], layers: Sequence[str]) -> list[Stroke]:
    """Those that are left out by their layer's name, which counts if none is asked for and something else is drawn."""
    guides = [] if layers else [stroke for stroke in strokes if _is_named(_GUIDES, stroke.layers[0])]
    return guides if len(guides) < len(strokes) else []


def of_the_part(strokes: Sequence[Stroke], layers: Sequence[str], name: str) -> tuple[list[Stroke], list[Stroke]]:
    """The strokes less guides, broken lines and shading, each of which counts where there is nothing else.

    It also gives the dashed loops that are left out of the chosen layers. With none chosen, they are refused.
    """
    guides = {stroke.layers[0] for stroke in guides_among(strokes, layers)}
    strokes = [stroke for stroke in strokes if stroke.layers[0] not in guides]
    lines = [stroke for stroke in strokes if stroke.look == "line"]
    broken = [stroke for stroke in strokes if stroke.look in ("dashed", "chain")]
    shading = [stroke for stroke in strokes if stroke.look == "shading"]
    # A layer that is asked for by name is read whatever its linetype.
    with_lines = layers_in(lines)
    lines += [stroke for stroke in broken if layers and stroke.layers[0] not in with_lines]
    kept = lines or shading or broken
    if faults := [stroke.fault for stroke in strokes if stroke.fault]:
        raise min(faults, key=lambda fault: fault.message)
    unread = [stroke for stroke in broken if stroke.look == "dashed" and (not layers or stroke.layers[0] in with_lines)]
    dashed = [] if kept is broken else _loops_among(unread, kept)
    if not layers:
        _refuse(dashed, name, "is dashed", "give it a continuous line, or say which layers to read with `layer=`")
    if lines and shading:
        hint = "draw its outline or delete it, or say which layers to read with `layer=`"
        _refuse(_not_outlined(shading, lines + broken), name, "is only the edge of a hatch or a filled area", hint)
    return kept, dashed


def _refuse(strokes: Sequence[Stroke], name: str, trouble: str, hint: str) -> None:
    if strokes:
        place, layer = min((start_of(stroke.segments[0]), stroke.layers[0]) for stroke in strokes)
        message = f"the outline at {show_point(place[:2])} on layer `{layer}` of `{name}` {trouble}"
        raise Fault("unclear-drawing", f"{message}, so it may or may not be cut", hint, place=place)


def _loops_among(dashed: Sequence[Stroke], lines: Sequence[Stroke]) -> list[Stroke]:
    """The loops that dashed strokes make, but for the bend lines of a tray, whose corners are those of its outline."""
    if not dashed:
        return []
    runs = joined(edges_of([stroke.segments for stroke in dashed], DRAWING_GAP))
    loops = [Stroke(run.segments, dashed[min(run.passes)].layers) for run in runs if run.start == run.end]
    ends = np.array([at(segment) for stroke in lines for segment in stroke.segments for at in (start_of, end_of)])
    return [
        loop for loop in loops if any(norms(ends - start_of(segment)).min() > DRAWING_GAP for segment in loop.segments)
    ]


def _not_outlined(shading: Sequence[Stroke], lines: Sequence[Stroke]) -> list[Stroke]:
    """The boundaries of which less than half follows a line."""
    paths = [course_of(stroke.segments) for stroke in lines]
    sides = np.vstack([np.stack([path[:-1], path[1:]], axis=1) for path in paths])
    probes = np.array([middle_of(segment)[:2] for stroke in shading for segment in stroke.segments])
    owners = np.repeat(np.arange(len(shading)), [len(stroke.segments) for stroke in shading])
    slack = DRAWING_GAP + norms(sides[:, 1] - sides[:, 0]) * SAMPLE_TURN / 4
    boxes = np.sort(sides, axis=1) + slack[:, None, None] * [[-1], [1]]
    probe, side = np.array(meeting(np.stack([probes] * 2, axis=1).tolist(), boxes.tolist()), int).reshape(-1, 2).T
    followed = np.unique(probe[side_distances(probes[probe], sides[side, 0], sides[side, 1]) <= slack[side]])
    counts = np.bincount(owners[followed], minlength=len(shading))
    return [stroke for stroke, count in zip(shading, counts, strict=True) if 2 * count < len(stroke.segments)]


def check_roles(loops: Sequence[Edge], strokes: Sequence[Stroke], name: str) -> None:
    """Refuses outlines whose layer's name suggests a frame or engraving. It is for when no layers were asked for."""
    layers = {strokes[path].layers[0] for loop in loops for path in loop.passes}
    doubtful = {layer for layer in layers if _is_named(_DOUBTFUL, layer)}
    if doubtful and len(layers) > 1:
        message = f"the outlines on layer {listed(doubtful)} of `{name}` may be a frame or markings, and not cuts"
        raise Fault("unclear-drawing", message, "say which layers to read with `layer=`")

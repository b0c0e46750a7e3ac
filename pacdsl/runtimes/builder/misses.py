"""Judges a tool that missed, or an empty result, where the plan uses the operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import CHAMFER, CUT, DRILL, FILLET, INTERSECT, SECTION
from pacdsl.compiler.uses import Uses
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.builder.store import Note
from pacdsl.runtimes.kernel.body import Body

_MOST_NAMED = 6


def _all_miss(node: Node, note: Note) -> bool:
    return node.op is CUT and len(note.missed) == len(node.inputs) - 1


def is_error(node: Node, note: Note, uses: Uses) -> bool:
    if node.op is DRILL and note.missed:
        return True
    return (note.empty or _all_miss(node, note)) and not uses.of[node].lenient


def verdict(node: Node, note: Note, uses: Uses, body: Callable[[Node], Body]) -> Fault | None:
    if is_error(node, note, uses):
        if node.op is DRILL and note.missed:
            return _holes_miss(node, note.missed, uses, body)
        return (_cut_misses if _all_miss(node, note) else _nothing_left)(node, uses, body)
    if note.missed and not uses.of[node].lenient:
        tools = node.inputs[1:]
        named = _some([called(tools[index], uses, body) for index in note.missed[:_MOST_NAMED]], len(note.missed))
        message = f"{len(note.missed)} of {len(tools)} tools remove nothing: {named}"
        return Fault("tool-misses", message, "leave them out with `[... if ...]`, or move them", severity="warning")
    return None


def called(node: Node, uses: Uses, body: Callable[[Node], Body] | None = None) -> str:
    """The node's name in the plan; else what made it, and where it is if `body` is given."""
    if node in uses.names:
        return f"`{uses.names[node]}`"
    use = uses.of[node]
    if body is None or not body(node).counts.pieces:
        # "The drill" would be taken for the tool.
        outcome = "the part after " * (node.op in (DRILL, FILLET, CHAMFER))
        return f"{outcome}the {use.op} on line {use.span.location().line}"
    low, high = body(node).bounds
    middle = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
    return f"the one at {show_point(middle[:2] if node.kind == 'sketch' else middle)}"


def _some(named: Sequence[str], count: int) -> str:
    return ", ".join(named) + f" and {count - len(named)} more" * (count > len(named))


def _spans(node: Node, uses: Uses, body: Callable[[Node], Body]) -> str:
    low, high = body(node).bounds
    return f"{called(node, uses)} spans {show_point(low)} to {show_point(high)}"


def _how_far(
    first: Node, others: Sequence[Node], uses: Uses, body: Callable[[Node], Body], code: str, what: str
) -> Fault:
    gap, nearest = min(
        ((body(first).gap(body(other)), other) for other in others[:20]), key=lambda pair: pair[0].distance
    )
    one, other = called(first, uses), called(nearest, uses)
    relation = f"is {show_length(gap.distance)} away from" if gap.distance > 1e-6 else "only touches"
    hint = f"make them overlap: {_spans(first, uses, body)}, and {_spans(nearest, uses, body)}"
    return Fault(code, f"{what}: {other} {relation} {one}", hint, place=gap.there)


def _cut_misses(node: Node, uses: Uses, body: Callable[[Node], Body]) -> Fault:
    if len(node.inputs) == 1:
        hint = "write `shape - tools if len(tools) > 0 else shape`"
        return Fault("cut-misses", "this `-` removes nothing: the list of tools is empty", hint)
    return _how_far(node.inputs[0], node.inputs[1:], uses, body, "cut-misses", "this `-` removes nothing")


def _holes_miss(node: Node, missed: Sequence[int], uses: Uses, body: Callable[[Node], Body]) -> Fault:
    holes = node.args["holes"]
    places = _some([show_point(holes[index].point) for index in missed[:_MOST_NAMED]], len(missed))
    message = (
        f"the hole at {places} meets no material" if len(missed) == 1 else f"the holes at {places} meet no material"
    )
    hint = f"check the place and `toward=`: {_spans(node.inputs[0], uses, body)}"
    return Fault("cut-misses", message, hint, place=holes[missed[0]].point)


def _nothing_left(node: Node, uses: Uses, body: Callable[[Node], Body]) -> Fault:
    if node.op is INTERSECT:
        return _how_far(node.inputs[0], node.inputs[1:], uses, body, "empty-result", "this `&` leaves nothing")
    if node.op is SECTION:
        shape = next(iter(uses.of[node].arguments.values()))[1].node
        return Fault("empty-result", "the plane doesn't pass through the shape", _spans(shape, uses, body))
    if node.op in (CUT, DRILL):
        message = f"this removes all of {called(node.inputs[0], uses)}"
        return Fault("empty-result", message, "make the tool smaller, or check which side of `-` each shape is on")
    return Fault("empty-result", f"this `{uses.of[node].op}` leaves nothing")

"""In the worker: the material that one plan has and the other hasn't."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from pacdsl.apps.diff.picture import Parts, draw
from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes import boxes
from pacdsl.runtimes.body import Body
from pacdsl.runtimes.builder import Builder
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.messages import Progress, Request
from pacdsl.runtimes.run import Run

# The exact difference of shapes with more faces, or with threads, takes far longer than building them did.
_MOST_FACES = 4000


class _Member(NamedTuple):
    node: Node
    body: Body


def show_material(run: Run, old: Request) -> dict[str, Any]:
    """A `Product`. `added` and `removed` are volumes, or None if some shapes were `undivided`."""
    with ExitStack() as resources:
        earlier = Run(old, LocalHost(run.host.directory), run.on_progress)
        earlier.carry_out(resources)
        if not (earlier.report["ok"] and earlier.workshop and run.workshop):
            raise Fault("unreadable", f"a file that `{old['plan']}` reads changed during the comparison", "try again")
        builder = run.workshop.builder
        builder.results.update(earlier.workshop.builder.results)
        before, after = _members(earlier), _members(run)
        run.on_progress(Progress("the difference in material", None, 0, 0))
        parts = _divided(builder, before, after)
        added, removed = (sum(each.mass.volume for each in bodies) for bodies in (parts.added, parts.removed))
        exact = not any(each.kind == "solid" for each in parts.undivided)
        run.on_progress(Progress("the picture", None, 0, 0))
        names = (old["plan"], run.request["plan"])
        png = draw(parts, [each.body for each in before], [each.body for each in after], names)
    return {
        "added": added if exact else None,
        "removed": removed if exact else None,
        "undivided": len(parts.undivided),
        "png": base64.b64encode(png).decode(),
    }


def _members(run: Run) -> list[_Member]:
    assert run.workshop
    return [
        _Member(run.workshop.built_as[shape.node], item.body)
        for output in run.outputs
        for shape, item in zip(output.shapes.values(), output.items, strict=True)
        if item.body.counts.pieces
    ]


def _apart(these: Sequence[_Member], those: Sequence[_Member]) -> tuple[list[_Member], list[_Member]]:
    """Those that have an equal among `those`, whatever its name, and the rest."""
    spare = Counter(each.node.key for each in those)
    equal, rest = [], []
    for each in these:
        spare[each.node.key] -= 1
        (equal if spare[each.node.key] >= 0 else rest).append(each)
    return equal, rest


def _divided(builder: Builder, before: Sequence[_Member], after: Sequence[_Member]) -> Parts:
    (same, fresh), (_, gone) = _apart(after, before), _apart(before, after)
    parts = Parts([each.body for each in same], [], [], [])
    olds: dict[int, list[_Member]] = {}
    news: dict[int, list[_Member]] = {}
    for new, old in boxes.meeting([each.body.bounds for each in fresh], [each.body.bounds for each in gone], 1e-6):
        if fresh[new].body.kind == gone[old].body.kind:
            olds.setdefault(new, []).append(gone[old])
            news.setdefault(old, []).append(fresh[new])
    faces = sum(each.body.counts.faces for group in (*olds.values(), *news.values()) for each in group)
    undivided = {each for group in news.values() for each in group} if faces > _MOST_FACES else set()
    for index, each in enumerate(gone):
        others = news.get(index, [])
        if undivided.isdisjoint(others) and (split := _split(builder, each, others)):
            parts.removed.extend(split[0])
        else:
            undivided.update(others)
    for index, each in enumerate(fresh):
        if each not in undivided and (split := _split(builder, each, olds.get(index, []))):
            parts.added.extend(split[0])
            parts.kept.extend(split[1])
        else:
            parts.undivided.append(each.body)
    return parts


def _split(builder: Builder, member: _Member, others: Sequence[_Member]) -> tuple[list[Body], list[Body]] | None:
    """What of it is outside the others, and what is inside. None unless the two add up to it."""
    if not others:
        return [member.body], []
    node, tools = member.node, [each.node for each in others]
    threaded = any(each.op == "revolve" and each.args.get("pitch") for each in inputs_first([node, *tools]))
    if threaded or node.kind not in ("solid", "sketch"):
        return None

    def amount(body: Body) -> float:
        return body.mass.volume if node.kind == "solid" else body.mass.area

    with suppress(Fault):
        outside = builder.body(instructions.cut(node, tools))
        inside = builder.body(instructions.intersect(node, instructions.union(tools) if tools[1:] else tools[0]))
        whole = amount(member.body)
        if abs(amount(outside) + amount(inside) - whole) <= 1e-5 * whole:
            return [outside] * (amount(outside) > 1e-10 * whole), [inside] * (amount(inside) > 1e-10 * whole)
    return None

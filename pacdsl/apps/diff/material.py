"""In the worker: the material that one plan has and the other hasn't."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from pacdsl.apps.diff.carving import THINNEST, Carved, Carver
from pacdsl.apps.diff.picture import Parts, Piece, draw
from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Node
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.mesh import EMPTY, chord_for
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.kernel.mesh_body import MeshBody
from pacdsl.runtimes.messages import Progress, Request
from pacdsl.runtimes.run import Run


class _Member(NamedTuple):
    node: Node
    body: Body


def show_material(run: Run, old: Request) -> dict[str, Any]:
    """A `Product`. `added` and `removed` are volumes, and leave out the shapes that are `undivided`."""
    with ExitStack() as resources:
        earlier = Run(old, LocalHost(run.host.directory), run.on_progress)
        earlier.carry_out(resources)
        if not (earlier.report["ok"] and run.plan_builder):
            raise Fault("unreadable", f"a file that `{old['plan']}` reads changed during the comparison", "try again")
        before, after = _members(earlier), _members(run)
        if not before and not after:
            raise Fault(
                "output-no-geometry", "neither plan outputs a shape: there is nothing to draw", "leave `-o` out"
            )
        parts = divided(earlier, run)
        run.on_progress(Progress("the picture", None, 0, 0))
        names = (old["plan"], run.request["plan"])
        png = draw(parts, [part.body for part in before], [part.body for part in after], names)
    return {
        "added": sum(piece.volume for piece in parts.added),
        "removed": sum(piece.volume for piece in parts.removed),
        "undivided": len(parts.undivided),
        "thinnest": parts.thinnest,
        "png": base64.b64encode(png).decode(),
    }


def divided(earlier: Run, run: Run) -> Parts:
    """The outputs of two runs, as what is kept, added and removed."""
    assert run.plan_builder
    run.on_progress(Progress("the difference in material", None, 0, 0))
    before, after = _members(earlier), _members(run)
    if not before and not after:
        return Parts([], [], [], [], 0.0)
    chord = chord_for(*boxes.around([part.body.bounds for part in (*before, *after)])) / 2
    return _Divider(run.plan_builder.builder, chord).divide(before, after)


def _members(run: Run) -> list[_Member]:
    if run.plan_builder is None:
        return []
    return [
        _Member(run.plan_builder.built_as[shape.node], item.body)
        for output in run.outputs
        for shape, item in zip(output.shapes.values(), output.items, strict=True)
        if item.body.counts.pieces
    ]


def _apart(these: Sequence[_Member], those: Sequence[_Member]) -> tuple[list[_Member], list[_Member]]:
    """Those that have an equal among `those`, whatever its name, and the rest."""
    spare = Counter(part.node.key for part in those)
    equal: list[_Member] = []
    rest: list[_Member] = []
    for part in these:
        spare[part.node.key] -= 1
        (equal if spare[part.node.key] >= 0 else rest).append(part)
    return equal, rest


def _class_of(body: Body) -> str:
    """A closed mesh is compared as a solid is, and with solids, since a boolean turns one into the other."""
    return "solid" if isinstance(body, MeshBody) and body.closed else body.kind


class _Divider:
    def __init__(self, builder: Builder, chord: float) -> None:
        self._builder = builder
        self._chord = chord
        self._carver = Carver(chord)

    def divide(self, before: Sequence[_Member], after: Sequence[_Member]) -> Parts:
        (same, fresh), (_, gone) = _apart(after, before), _apart(before, after)
        parts = Parts([self._whole(part.body) for part in same], [], [], [], THINNEST * self._chord)
        olds: dict[int, list[_Member]] = {}
        news: dict[int, list[_Member]] = {}
        for new, old in boxes.meeting([part.body.bounds for part in fresh], [part.body.bounds for part in gone], 1e-6):
            if _class_of(fresh[new].body) == _class_of(gone[old].body):
                olds.setdefault(new, []).append(gone[old])
                news.setdefault(old, []).append(fresh[new])
        undivided: set[_Member] = set()
        for index, part in enumerate(gone):
            if carved := self._carve(part, news.get(index, [])):
                parts.removed.append(Piece(part.body, carved.outside, carved.volume))
            else:
                undivided.update(news[index])
        for index, part in enumerate(fresh):
            if part not in undivided and (carved := self._carve(part, olds.get(index, []))):
                parts.added.append(Piece(part.body, carved.outside, carved.volume))
                parts.kept.append(Piece(part.body, carved.inside, 0.0))
            else:
                parts.undivided.append(self._whole(part.body))
        for pieces in (parts.kept, parts.added, parts.removed):
            pieces[:] = [piece for piece in pieces if len(piece.mesh.triangles) or len(piece.mesh.line_points)]
        return parts

    def _whole(self, body: Body) -> Piece:
        return Piece(body, body.mesh(self._chord), body.mass.volume)

    def _carve(self, member: _Member, others: Sequence[_Member]) -> Carved | None:
        """None for surfaces, open meshes and curves, which have no inside."""
        node, body = member
        if not others:
            return Carved(body.mesh(self._chord), EMPTY, body.mass.volume)
        if _class_of(body) == "solid":
            return self._carver.carve(body, [other.body for other in others])
        if body.kind == "sketch":
            tools = instructions.union([other.node for other in others]) if others[1:] else others[0].node
            with suppress(Fault):
                found = map(self._builder.body, (instructions.cut(node, [tools]), instructions.intersect(node, tools)))
                outside, inside = (body.mesh(self._chord) if body.counts.pieces else EMPTY for body in found)
                return Carved(outside, inside, 0.0)
        return None

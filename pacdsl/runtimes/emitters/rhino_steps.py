"""Writes each recorded kernel call as the recipes that would do it in Rhino."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import rhino3dm

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions import SINGULAR, TRANSFORM, Matrix
from pacdsl.compiler.vectors import compose, is_rigid
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.compute import calls
from pacdsl.runtimes.compute.client import Failed
from pacdsl.runtimes.compute.lowering import work_for
from pacdsl.runtimes.compute.tasks import Task, Work
from pacdsl.runtimes.emitters import rhino_helpers
from pacdsl.runtimes.emitters.recording import Recording
from pacdsl.runtimes.emitters.rhino_helpers import packed
from pacdsl.runtimes.emitters.script_lines import PRIMITIVE, Step
from pacdsl.runtimes.emitters.script_text import Placement, as_arguments, number, placement_of, point
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.rhino.meshes import body_to_rhino
from pacdsl.runtimes.rhino.tables import with_tolerances

# What the script's nodes are. Their steps say the rest.
_EXPRESSION = Op("expression", dict)
# A point that only finds an edge or a piece needs no more places than this.
_FINDING_PLACES = 4


def moved(code: str, placement: Placement) -> str:
    return f"moved({code}, {arguments})" if (arguments := as_arguments(placement)) else code


class Translator:
    """Gives each body a node of the script, which stands for one Rhino shape, or for a list of the body's pieces.

    Moves are merged, but never across a body that is `named`.
    """

    def __init__(self, recording: Recording, named: Collection[BrepBody]) -> None:
        self.steps: dict[str, Step] = {}
        self.nodes: dict[BrepBody, Node] = {}
        self._made_by, self._named = recording.made_by, named
        self._moves: dict[Node, tuple[Node, Matrix]] = {}
        self._data: dict[Node, Sequence[Any]] = {}
        self._owners = {piece: body for body in self._made_by for piece in body.members if piece is not body}
        self._works: dict[BrepBody, Work | None] = {}
        self._lists: set[Node] = set()
        self._of_bodies: set[Node] = set()
        self._numbers = count()

    def translate(self, root: BrepBody) -> Node:
        """It doesn't recurse, since a plan may be a chain of thousands of steps."""
        waiting = [root]
        while waiting:
            body = waiting[-1]
            if needed := [operand for operand in self._operands(body) if operand not in self.nodes]:
                waiting += reversed(needed)
            elif waiting.pop() not in self.nodes:
                self.nodes[body] = self._definition(body)
                self._of_bodies.add(self.nodes[body])
        return self.nodes[root]

    def _move(self, body: BrepBody) -> tuple[BrepBody, Matrix] | None:
        call = self._made_by.get(body)
        moves_solid = call and call.op is TRANSFORM and call.kind == "solid"
        return (call.inputs[0], call.args["matrix"]) if call and moves_solid else body.original

    def _work(self, body: BrepBody) -> Work | None:
        if body not in self._works:
            self._works[body] = work_for(self._made_by[body]) if body in self._made_by else None
        return self._works[body]

    def _owner(self, body: BrepBody) -> BrepBody | None:
        owner = self._owners.get(body)
        return owner if owner and body.kind == "solid" and self._work(owner) else None

    def _operands(self, body: BrepBody) -> list[BrepBody]:
        if move := self._move(body):
            return [move[0]]
        if work := self._work(body):
            return [*work.kept, *_bodies_in([task.arguments for task in work.tasks])]
        return [owner] if (owner := self._owner(body)) else []

    def _definition(self, body: BrepBody) -> Node:
        if move := self._move(body):
            source, matrix = self.nodes[move[0]], move[1]
            if source in self._moves and move[0] not in self._named:
                source, matrix = self._moves[source][0], compose(matrix, self._moves[source][1])
            return self._moved(source, matrix)
        if work := self._work(body):
            parts = [*map(self._called, work.tasks), *map(self.nodes.__getitem__, work.kept)]
            if len(parts) != 1:
                members = [f"{'*' * (part in self._lists)}{{{index}}}" for index, part in enumerate(parts)]
                return self._node(Step(f"[{', '.join(members)}]", tuple(parts)), is_list=True)
            is_one = body.kind not in SINGULAR and body.kind != "sketch" and body.counts.pieces == 1
            return self._single(parts[0]) if is_one else self._listed(parts[0])
        if owner := self._owner(body):
            corners = ", ".join(point(corner, _FINDING_PLACES) for corner in body.bounds)
            return self._node(
                Step(f"piece({{0}}, {owner.counts.pieces}, {corners})", (self._listed(self.nodes[owner]),))
            )
        call = self._made_by.get(body)
        reason = f"Rhino.Compute has no call for this `{call.op.name}`" if call else "pacdsl made it without Rhino"
        shapes = body_to_rhino(body, 1.0)
        if len(shapes) == 1 and (form := _curve_text(shapes[0])):
            return self._node(Step(form))
        return self._stored(shapes, "it comes from another file" if call and call.op.imports else reason)

    def _node(self, step: Step, *, is_list: bool = False) -> Node:
        node = Node(_EXPRESSION, "value", number=next(self._numbers))
        self.steps[node.key] = step
        if is_list:
            self._lists.add(node)
        return node

    def _stored(self, shapes: Sequence[Any], reason: str) -> Node:
        is_list = len(shapes) != 1
        node = self._node(Step("{0}" if is_list else "one({0})", data=packed(shapes), reason=reason), is_list=is_list)
        self._data[node] = shapes
        return node

    def _single(self, node: Node) -> Node:
        return self._rewritten(node, "one({})", is_list=False) if node in self._lists else node

    def _listed(self, node: Node) -> Node:
        return node if node in self._lists else self._rewritten(node, "[{}]", is_list=True)

    def _rewritten(self, node: Node, around: str, *, is_list: bool) -> Node:
        """A call that nothing else refers to takes the brackets on its own line."""
        step = self.steps[node.key]
        if node.op is PRIMITIVE or step.placement is not None or node in self._of_bodies:
            step = Step("{0}", (node,))
        return self._node(step._replace(form=around.replace("{}", step.form)), is_list=is_list)

    def _moved(self, source: Node, matrix: Matrix) -> Node:
        is_list = source in self._lists
        shape = "member" if is_list else "{0}"
        rigid = is_rigid(matrix)
        form = moved(shape, placement_of(matrix)) if rigid else f"placed({shape}, {_numbers_text(matrix, 12)})"
        if is_list:
            return self._node(Step(f"[{form} for member in {{0}}]", (source,)), is_list=True)
        node = self._node(Step(form, (source,), placement_of(matrix) if rigid else None))
        self._moves[node] = source, matrix
        return node

    def _called(self, task: Task) -> Node:
        if task.recipe is calls.extrude and (primitive := _primitive(*task.arguments)):
            node = Node(PRIMITIVE, "solid", code=primitive[0])
            self.steps[node.key] = Step(primitive[0])
            return self._moved(node, primitive[1]) if placement_of(primitive[1]) else node
        operands: list[Node] = []

        def operand(node: Node) -> str:
            operands.append(node)
            return f"{{{len(operands) - 1}}}"

        parameters = inspect.signature(task.recipe).parameters
        texts = [
            self._argument(name, value, operand)
            for name, value in zip(parameters, task.arguments, strict=True)
            if not (isinstance(value, list) and not value)
        ]
        if task.recipe in (calls.union, calls.cut):
            texts[-1] = "[{all}]" if task.recipe is calls.union else "[{rest}]"
        form = f"{task.recipe.__name__}({', '.join(texts)})"
        if task.recipe is calls.extrude and not _is_valid(form, [self._data[node][0] for node in operands]):
            solid = with_tolerances(calls.extrude(*task.arguments))
            return self._stored([solid], "rhino3dm leaves this extrusion invalid")
        step = Step(form, tuple(operands), stands_alone=task.recipe not in calls.WITHOUT_SERVER)
        return self._node(step, is_list=task.gives_list)

    def _argument(self, name: str, value: Any, operand: Callable[[Node], str]) -> str:
        if name == "angle":
            return "angle=math.tau" if value == math.tau else f"angle=math.radians({number(math.degrees(value), 11)})"
        if isinstance(value, bool | int | float):
            return f"{name}={value if isinstance(value, bool) else number(value)}"
        if name in ("edges", "faces", "areas", "by"):
            return f"{name}={_numbers_text(value, 9 if name == 'by' else _FINDING_PLACES)}"
        if name == "legs":
            # Their order doesn't matter, and a run of lines reads better whole.
            runs = _runs(value)
            value = [*runs[-1], *value[: -len(runs[-1])]]
        text = f"[{', '.join(self._shapes(value, operand))}]" if isinstance(value, list) else None
        return f"{name}=" * (name == "ends") + (text or next(self._shapes([value], operand)))

    def _shapes(self, values: Sequence[Any], operand: Callable[[Node], str]) -> Iterator[str]:
        for run in _runs(values):
            if len(run) > 1:
                yield _lines_text(run)
            elif isinstance(run[0], OcctBody):
                yield operand(self._single(self.nodes[run[0]]))
            else:
                yield _curve_text(run[0]) or operand(self._stored(run, "it isn't made of lines and arcs alone"))


def _bodies_in(value: Any) -> list[BrepBody]:
    if isinstance(value, (list, tuple)):
        return [body for member in value for body in _bodies_in(member)]
    return [value] if isinstance(value, OcctBody) else []


def _is_valid(extrusion: str, curves: Sequence[Any]) -> bool:
    """rhino3dm calls its own extrusion invalid if the ends of a profile's legs differ in the last bit."""
    with suppress(Failed):
        code = extrusion.format(*(f"curves[{index}]" for index in range(len(curves))))
        return bool(eval(code, {**vars(rhino_helpers), "curves": curves}).IsValid)
    return False


def _primitive(loops: Sequence[Any], height: float) -> tuple[str, Matrix] | None:
    """The call that makes an extrusion, if it is a cylinder or a box along the axes, and the move that places it."""
    outline, box = loops[0], loops[0].GetTightBoundingBox()
    width, depth, centre = box.Max.X - box.Min.X, box.Max.Y - box.Min.Y, box.Center
    if len(loops) > 1:
        return None
    if isinstance(outline, rhino3dm.ArcCurve):
        code, centre = f"cylinder(d={number(2 * outline.Radius)}, h={number(abs(height))})", outline.Arc.Center
    elif isinstance(outline, rhino3dm.PolylineCurve) and outline.PointCount == 5:
        corners = [outline.Point(index) for index in range(4)]
        if max(math.hypot(abs(at.X - centre.X) - width / 2, abs(at.Y - centre.Y) - depth / 2) for at in corners) > 1e-9:
            return None
        code = f"box{point((width, depth, abs(height)))}"
    else:
        return None
    return code, ((1, 0, 0, centre.X), (0, 1, 0, centre.Y), (0, 0, 1, min(height, 0)))


def _numbers_text(value: Any, places: int) -> str:
    if isinstance(value, int | float):
        return number(value, places)
    members = ", ".join(_numbers_text(member, places) for member in value)
    return f"[{members}]" if isinstance(value, list) else f"({members})"


def _runs(shapes: Sequence[Any]) -> list[list[Any]]:
    """The shapes in order, each alone, except that lines which follow on from each other are together."""
    runs: list[list[Any]] = []
    for shape in shapes:
        lines = runs and all(isinstance(curve, rhino3dm.LineCurve) for curve in (runs[-1][-1], shape))
        if lines and runs[-1][-1].PointAtEnd.DistanceTo(shape.PointAtStart) < 1e-9:
            runs[-1].append(shape)
        else:
            runs.append([shape])
    return runs


def _call_text(function: str, points: Sequence[Any]) -> str:
    size = 3 if any(number(at.Z) != "0" for at in points) else 2
    return f"{function}({', '.join(point((at.X, at.Y, at.Z)[:size]) for at in points)})"


def _lines_text(lines: Sequence[Any]) -> str:
    return "*" + _call_text("lines", [lines[0].PointAtStart, *(line.PointAtEnd for line in lines)])


def _curve_text(curve: Any) -> str | None:
    """None unless it is made of lines and arcs."""
    if isinstance(curve, rhino3dm.LineCurve):
        return _call_text("line", [curve.PointAtStart, curve.PointAtEnd])
    if isinstance(curve, rhino3dm.PolylineCurve):
        corners = [curve.Point(index) for index in range(curve.PointCount - curve.IsClosed)]
        return _call_text("polygon" if curve.IsClosed else "polyline", corners)
    if isinstance(curve, rhino3dm.ArcCurve):
        first, last, centre = curve.Domain.T0, curve.Domain.T1, curve.Arc.Center
        east, heading = rhino3dm.Point3d(centre.X + curve.Radius, centre.Y, 0), curve.TangentAtStart.Y
        if curve.IsClosed and curve.PointAtStart.DistanceTo(east) < 1e-9 and abs(heading) > 1 - 1e-12:
            return (
                f"circle({point((centre.X, centre.Y))}, r={number(curve.Radius)}{', clockwise=True' * (heading < 0)})"
            )
        function, parts = ("circle_through", 4) if curve.IsClosed else ("arc", 2)
        return _call_text(function, [curve.PointAt(first + (last - first) * step / parts) for step in range(3)])
    if isinstance(curve, rhino3dm.PolyCurve):
        runs = _runs([curve.SegmentCurve(index) for index in range(curve.SegmentCount)])
        texts = [_lines_text(run) if len(run) > 1 else _curve_text(run[0]) for run in runs]
        return None if None in texts else f"chain({', '.join(filter(None, texts))})"
    return None

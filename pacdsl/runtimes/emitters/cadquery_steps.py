"""Finds the plain CadQuery for each node, by running its forms and comparing them with pacdsl's own shape."""

from __future__ import annotations

import base64
import io
import json
import math
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import cadquery.func
import numpy as np
from cadquery import Face, Shape, Vector
from OCP.BinTools import BinTools, BinTools_FormatVersion

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import DRILL, ITEM, REGION, SINGULAR, TRANSFORM
from pacdsl.compiler.instructions.guided import EXTRUDE_UNTIL
from pacdsl.compiler.instructions.sheet_metal import FLANGE
from pacdsl.compiler.vectors import IDENTITY, compose, is_rigid, translation
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.selection import faces_at
from pacdsl.runtimes.emitters.cadquery_forms import FORMS, HELPERS, Task, faces_of
from pacdsl.runtimes.emitters.cadquery_primitives import loop_of, moved, primitive_of
from pacdsl.runtimes.emitters.script_lines import PRIMITIVE, Step
from pacdsl.runtimes.emitters.script_text import placement_of, placement_of_axis
from pacdsl.runtimes.guards.registry import Job, shortcut
from pacdsl.runtimes.kernel.body import Body, BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.mesh_body import MESH_KINDS, MeshBody
from pacdsl.runtimes.kernel.protocol import Built, Call
from pacdsl.runtimes.kernel.watch import WATCH, Stopwatch
from pacdsl.runtimes.lowering.selection import resolved
from pacdsl.runtimes.occt.curves.segments import loops_of
from pacdsl.runtimes.occt.far import site_of

# A form is given up if it crashes or passes the first limit, and all that remain are given up after the second.
_TRIAL_SECONDS, _ALL_TRIALS_SECONDS = 20.0, 60.0
# Shapes agree within this share of their measures. With unlike numbers of faces a small feature may be missing, so
# they must then agree as closely as arithmetic allows.
_SHARE, _STRICT_SHARE = 1e-6, 1e-9
_MOMENT_SHARE, _PLACE_MM = 1e-5, 1e-4
# These are written as the operations that pacdsl makes them of.
_LOWERED = (DRILL, FLANGE, EXTRUDE_UNTIL)
# A sketch with more edges than this is stored, since nobody would read its outline.
_MOST_EDGES_WRITTEN = 100


class Translator:
    """Moves are merged, but never across a node whose key is `named`."""

    def __init__(self, builder: Builder, named: Collection[str]) -> None:
        self.steps: dict[str, Step] = {}
        self._builder, self._named = builder, named
        # What the script makes for each node: a shape, or a list of them.
        self._values: dict[str, Any] = {}
        self._scope: dict[str, Any] = {"cf": cadquery.func, "math": math}
        exec("\n".join(HELPERS.values()), self._scope)

    def translate(self, roots: Sequence[Node]) -> None:
        """It doesn't recurse, since a plan may be a chain of thousands of steps."""
        drafts: dict[str, tuple[Node, Step]] = {}
        waiting, stopwatch = list(roots), Stopwatch()
        while waiting and stopwatch.seconds < _ALL_TRIALS_SECONDS:
            node = waiting[-1]
            if node.key not in drafts:
                plain = self._lowered(node)
                drafts[node.key] = plain, (draft := self._draft(plain))
                waiting += [operand for operand in draft.operands if operand.key not in self.steps]
            elif waiting.pop().key not in self.steps:
                self._settle(node, *drafts[node.key])
        for root in roots:
            if root.key not in self.steps:
                self.store(root, "plain CadQuery takes too long over its steps")

    def store(self, node: Node, reason: str) -> None:
        if isinstance(body := self._builder.body(node), MeshBody):
            tables = json.dumps([body.facets.vertices.tolist(), body.facets.triangles.tolist()])
            self.steps[node.key] = Step("{0}", data=_packed(tables.encode()), reason=reason, reader="stored_mesh")
            return
        binary, version = io.BytesIO(), BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3
        BinTools.Write_s(self._body(node).shape.wrapped, binary, False, False, version)
        shape, plural = Shape.importBin(io.BytesIO(binary.getvalue())), node.kind in SINGULAR
        self.steps[node.key] = Step("list({0})" if plural else "{0}", data=_packed(binary.getvalue()), reason=reason)
        self._values[node.key] = list(shape) if plural else shape

    def _lowered(self, node: Node) -> Node:
        """The last node that the operation's lowering builds, which is its result; or the node itself."""
        asked = [node]

        def build(part: Node) -> Built:
            asked.append(part)
            return self._builder.built(part)

        if node.op in _LOWERED and all(self._body(source).counts.pieces for source in node.inputs):
            (lowering,) = shortcut.functions[node.op]
            lowering(Job(self._builder.kernel, resolved(self._call(node)), node, build))
        return asked[-1] if asked[-1] is node else self._lowered(asked[-1])

    def _draft(self, node: Node) -> Step:
        """Its operands. It has a form already if that needs no trial, and a reason if it must be stored."""
        if node.op is PRIMITIVE:
            return Step(node.args["code"])
        if any(source.kind in MESH_KINDS for source in (node, *node.inputs)):
            return Step("", reason="CadQuery doesn't work on meshes")
        if node.op is ITEM:
            return Step(f"{{0}}[{node.args['index']}]", node.inputs)
        if placed := self._as_placed(node):
            return placed
        if node.op.imports:
            return Step("", reason="it comes from another file")
        if node.op not in FORMS:
            return Step("", reason=f"CadQuery has no plain form of `{node.op.name}`")
        body = self._body(node)
        if not body.counts.pieces:
            return Step("", reason="it is empty")
        if site_of(body.mass.centroid):
            return Step("", reason="it is too far from the origin for plain CadQuery to work on")
        return Step("", node.inputs[:1] if node.op.selects else node.inputs)

    def _as_placed(self, node: Node) -> Step | None:
        base, matrix = node, IDENTITY
        while base is node or base.key not in self._named:
            if base.op is TRANSFORM and is_rigid(base.args["matrix"]):
                base, matrix = base.inputs[0], compose(matrix, base.args["matrix"])
            elif primitive := primitive_of(base):
                base, matrix = Node(PRIMITIVE, "solid", code=primitive[0]), compose(matrix, translation(primitive[1]))
            else:
                break
        is_round = base.op is PRIMITIVE and not base.args["code"].startswith("cf.box")
        placement = placement_of_axis(matrix) if is_round else placement_of(matrix)
        return None if base is node else Step(moved("{0}", placement), (base,), placement)

    def _body(self, node: Node) -> BrepBody:
        return self._builder.body(node).as_brep()

    def _call(self, node: Node) -> Call[Any]:
        return Call(node.op, node.kind, tuple(map(self._body, node.inputs)), node.args)

    def _settle(self, node: Node, plain: Node, draft: Step) -> None:
        """`plain` is what the node is lowered to, and `draft` is that of `plain`."""
        operands = [self._values[operand.key] for operand in draft.operands]
        if draft.form:
            self.steps[node.key], self._values[node.key] = draft, self._evaluated(draft.form, operands)
        elif not draft.reason and (found := self._working_form(plain, operands)):
            self.steps[node.key], self._values[node.key] = draft._replace(form=found[0]), found[1]
        elif node.kind == "sketch" and (found := self._written_out(self._body(node))):
            self.steps[node.key], self._values[node.key] = Step(found[0]), found[1]
        else:
            self.store(node, draft.reason or f"plain CadQuery doesn't give the same shape for this `{node.op.name}`")

    def _written_out(self, sketch: BrepBody) -> tuple[str, Any] | None:
        """The sketch's own outlines, if they are a few lines and arcs."""
        if not 0 < sketch.counts.edges <= _MOST_EDGES_WRITTEN:
            return None
        with suppress(Fault), kernel_trying("try it"):
            faces = list(map(self._face_form, sketch.shape.Faces()))
            form = faces[0] if len(faces) == 1 else f"cf.compound({', '.join(faces)})"
            if all(faces) and agrees(made := self._evaluated(form, []), sketch):
                return form, made
        return None

    def _face_form(self, face: Face) -> str:
        """It is empty if there is none that faces the same way."""
        outer, *holes = loops = list(map(loop_of, loops_of(face.wrapped)))
        forms = faces_of(outer, holes) if all(loops) else ()
        return next((form for form in forms if self._evaluated(form, []).normalAt().dot(face.normalAt()) > 0), "")

    def _evaluated(self, form: str, operands: list[Any]) -> Any:
        code = form.format("shapes[0]", "shapes[1]", rest="*shapes[1:]", all="*shapes")
        return eval(code, self._scope | {"shapes": operands})

    def _working_form(self, node: Node, operands: list[Any]) -> tuple[str, Any] | None:
        body, op = self._body(node), node.op
        task = Task(op, node.kind, operands, resolved(self._call(node)).args)
        trial = WATCH.get().attempt(f"{node.key} in plain CadQuery", "try it", _TRIAL_SECONDS)
        with suppress(Fault), trial, kernel_trying("try it"):
            for form in FORMS[op](task):
                with suppress(Fault), kernel_trying("try it"):
                    made = self._evaluated(form, operands)
                    if op.boolean and len(made.Faces()) + len(made.Edges()) > body.counts.faces + body.counts.edges:
                        cleaned = made.copy().clean()
                        if len(cleaned.Edges()) < len(made.Edges()) and agrees(cleaned, body):
                            return form + ".clean()", cleaned
                    if agrees(made, body) and (op is not REGION or faces_the_same_way(made, body)):
                        return form, made
        return None


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def agrees(made: Any, body: Body) -> bool:
    """Whether the script's shape, or list of them, is valid and has the body's pieces, measures and place."""
    if body.kind in SINGULAR:
        return len(made) == len(body.members) and all(map(agrees, made, body.members))
    theirs = OcctBody(made, body.kind)
    if theirs.counts.pieces != body.counts.pieces or not body.counts.pieces:
        return theirs.counts.pieces == body.counts.pieces
    share = _SHARE if theirs.counts.faces == body.counts.faces else _STRICT_SHARE
    measures = [(one.length,) if body.kind == "curve" else one.mass[:2] for one in (theirs, body)]
    places = [(one.mass.centroid, *one.bounds) for one in (theirs, body)]
    near = _PLACE_MM + _STRICT_SHARE * math.dist(*body.bounds)
    if not np.allclose(measures[0], measures[1], rtol=share, atol=0):
        return False
    if not np.allclose(places[0], places[1], rtol=0, atol=near):
        return False
    if body.kind == "solid":
        # These tell apart solids that differ only in how a feature is turned.
        moments = body.second_moments
        if not np.allclose(theirs.second_moments, moments, rtol=0, atol=_MOMENT_SHARE * np.trace(moments)):
            return False
    return theirs.valid


def faces_the_same_way(made: Shape, body: BrepBody) -> bool:
    """Whether a curve runs, or a surface faces, as the body does. Its measures don't tell."""
    if body.kind == "solid" or not body.counts.pieces:
        return True
    if body.kind == "curve":
        ours, theirs = (one.curve_at([0.25])[0]["point"] for one in (body, OcctBody(made, "curve")))
        return math.dist(ours, theirs) < _PLACE_MM + _SHARE * body.length
    at = body.topology.brep_faces[0].point
    one, other = (faces_at(shape, [at])[0].normalAt(Vector(at)) for shape in (body.shape, made))
    return one.dot(other) > 0

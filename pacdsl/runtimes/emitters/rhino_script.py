"""A plan as a standalone script of Rhino.Compute calls.

The plan is built once with the local kernel, which needs no server. That settles what the script can't: which edges a
query means, how deep a hole starts, which tools miss. Each call is then written as the recipes that would do it.
"""

from __future__ import annotations

import ast
import inspect
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

import rhino3dm

from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.compute import calls, client
from pacdsl.runtimes.compute.lowering import work_for
from pacdsl.runtimes.compute.tasks import Work
from pacdsl.runtimes.emitters import rhino_prelude
from pacdsl.runtimes.emitters.recording import Recording, record
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.rhino import archive, document, tables
from pacdsl.runtimes.rhino.write import to_rhino
from pacdsl.runtimes.run import Run

_HEADER = '''"""A pacdsl plan as Rhino.Compute calls. `build`, at the end, has its steps, in millimetres.

    pip install rhino3dm compute-rhino3d
    python SCRIPT [OUTPUT.3dm]

It reads the server's address from RHINO_COMPUTE_URL and its key from RHINO_COMPUTE_KEY.
"""'''


def script(run: Run) -> str:
    """A `Product`."""
    assert run.plan_builder
    nodes = [part.shape.node for output in run.outputs for part in output.parts]
    recording = record(run.plan_builder, nodes)
    steps = _Steps(recording)
    title, unit, items, *_ = run.model
    results = []
    for item, body in zip(items, map(recording.bodies.__getitem__, nodes), strict=True):
        fields = [ascii(item.name), ascii(item.guid), steps.whole(body), _number(body.mass.volume)]
        fields += map(ascii, (item.layer, item.color, item.data))
        results.append(f"    Output({', '.join(fields)}),")
    lines = [f"# {title!a}", *steps.lines, "return [", *results, "]"]
    build = "def build(run):\n" + "".join(f"    {line}\n" for line in lines)
    return f'{_HEADER}\n\n{_library()}\n\n\n{build}\n\nif __name__ == "__main__":\n    main(build, {unit!a})\n'


def _library() -> str:
    """The modules that recipes need, as one."""
    imports, code = {}, []
    for module in (archive, tables, document, client, calls, rhino_prelude):
        source = inspect.getsource(module)
        found = [
            statement for statement in ast.parse(source).body if isinstance(statement, (ast.Import, ast.ImportFrom))
        ]
        imports.update(dict.fromkeys(text for text in map(ast.unparse, found) if not text.startswith("from pacdsl")))
        code.append("\n".join(source.splitlines()[found[-1].end_lineno :]).strip())
    return "\n".join(imports) + "\n\n\n" + "\n\n\n".join(code)


class _Steps:
    """Each body gets a name, bound to a list of its pieces in Rhino's form."""

    def __init__(self, recording: Recording) -> None:
        self.lines: list[str] = []
        self._names: dict[BrepBody, str] = {}
        self._works: dict[BrepBody, Work | None] = {}
        self._made_by, self._steps = recording.made_by, recording.names
        self._owners = {piece: body for body in self._made_by for piece in body.members if piece is not body}

    def whole(self, root: BrepBody) -> str:
        """Writes the lines that make a body. It doesn't recurse, since a plan may be a chain of thousands of steps."""
        waiting = [root]
        while waiting:
            body = waiting[-1]
            if needed := [operand for operand in self._needs(body) if operand not in self._names]:
                waiting += reversed(needed)
            elif waiting.pop() not in self._names:
                label, value = self._definition(body)
                label = re.sub(r"[^A-Za-z0-9]+", "_", self._steps.get(body, [label])[0]).strip("_0123456789") or label
                self._names[body] = f"{label}_{len(self._names) + 1}"
                self.lines.append(f"{self._names[body]} = {value}")
        return self._names[root]

    def _work(self, body: BrepBody) -> Work | None:
        if body not in self._works:
            self._works[body] = work_for(self._made_by[body]) if body in self._made_by else None
        return self._works[body]

    def _owner(self, body: BrepBody) -> BrepBody | None:
        owner = self._owners.get(body)
        return owner if owner and body.kind == "solid" and self._work(owner) else None

    def _needs(self, body: BrepBody) -> list[BrepBody]:
        if work := self._work(body):
            return [*work.kept, *_bodies_in([task.arguments for task in work.tasks])]
        if body.original:
            return [body.original[0]]
        return [owner] if (owner := self._owner(body)) else []

    def _definition(self, body: BrepBody) -> tuple[str, str]:
        if work := self._work(body):
            tasks = [f"{recipe.__name__}({', '.join(map(self._text, arguments))})" for recipe, arguments in work.tasks]
            return self._made_by[body].op.name, " + ".join(
                [f"run({', '.join(tasks)})", *map(self._names.__getitem__, work.kept)]
            )
        if body.original:
            source, matrix = body.original
            return "moved", f"[placed(each, {self._text(matrix)}) for each in {self._names[source]}]"
        if owner := self._owner(body):
            return "piece", f"[piece({self._names[owner]}, {owner.counts.pieces}, *{self._text(body.bounds)})]"
        label = self._made_by[body].op.name if body in self._made_by else body.kind
        return label, self._text(to_rhino(body.shape.wrapped))

    def _text(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self._text, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self._text, value))}{',' * (len(value) == 1)})"
        if isinstance(value, (bool, int, float)):
            return _number(value) if isinstance(value, float) else repr(value)
        if isinstance(value, rhino3dm.CommonObject):
            return _geometry_text(value)
        return f"only({self._names[value]})"


def _bodies_in(value: Any) -> list[BrepBody]:
    if isinstance(value, (list, tuple)):
        return [body for member in value for body in _bodies_in(member)]
    return [value] if isinstance(value, OcctBody) else []


def _number(value: float) -> str:
    return repr(round(float(value), 12) + 0.0).removesuffix(".0")


def _geometry_text(geometry: Any) -> str:
    def call(name: str, points: Sequence[Any]) -> str:
        return f"{name}({', '.join('({}, {}, {})'.format(*map(_number, (at.X, at.Y, at.Z))) for at in points)})"

    if isinstance(geometry, rhino3dm.LineCurve):
        return call("line", [geometry.PointAtStart, geometry.PointAtEnd])
    if isinstance(geometry, rhino3dm.PolylineCurve):
        return call("polyline", [geometry.Point(index) for index in range(geometry.PointCount)])
    if isinstance(geometry, rhino3dm.ArcCurve):
        first, last = geometry.Domain.T0, geometry.Domain.T1
        name, parts = ("circle", 4) if geometry.IsClosed else ("arc", 2)
        return call(name, [geometry.PointAt(first + (last - first) * step / parts) for step in range(3)])
    if isinstance(geometry, rhino3dm.PolyCurve):
        return f"chain({', '.join(_geometry_text(geometry.SegmentCurve(at)) for at in range(geometry.SegmentCount))})"
    envelope = geometry.Encode()
    packed = b64encode(zlib.compress(b64decode(envelope["data"]), 9)).decode()
    return f"stored({envelope['archive3dm']}, {envelope['opennurbs']}, {packed!r})"

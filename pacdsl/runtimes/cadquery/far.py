"""Operations on shapes far from the origin are done near it, and their results moved back: see `occt/far.py`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from OCP.TopAbs import TopAbs_VERTEX

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Op
from pacdsl.compiler.instructions import Vec, sketches
from pacdsl.compiler.instructions.face_edits import DRAFT, PUSH, REMOVE
from pacdsl.compiler.instructions.guided import CLOSED_LOFT, RAIL_SWEEP, SECTION_SWEEP
from pacdsl.compiler.instructions.meshes import PROJECT
from pacdsl.compiler.instructions.sheet_metal import SEW
from pacdsl.compiler.instructions.surfaces import INTERSECTION_CURVES, ISOCURVE, PATCH, WRAP
from pacdsl.compiler.instructions.uneven import UNEVEN_CHAMFER, VARIABLE_FILLET
from pacdsl.compiler.vectors import apply, compose, scaled, subtract, translation
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built, Call, Stage
from pacdsl.runtimes.occt.explore import point_of, uses
from pacdsl.runtimes.occt.far import site_of

_HOME = (0.0, 0.0, 0.0)
# The operations that give the same shape wherever they are done, each with its arguments that hold points.
_PLACES: dict[Op[Any], tuple[str, ...]] = {
    **dict.fromkeys((*ops.BOOLEANS, ops.FILL, ops.OUTLINE, ops.TRIM, ops.EXTEND, ops.JOIN, ops.EXTRUDE, ops.DRAG), ()),
    **dict.fromkeys((ops.SWEEP, ops.LOFT, ops.THICKEN, ops.CAP, ops.OFFSET, ops.PANELS, ops.SECTION, ops.SPLIT), ()),
    **dict.fromkeys(ops.BLENDS, ("edges",)),
    **dict.fromkeys((INTERSECTION_CURVES, ISOCURVE, PATCH, PROJECT, SEW, WRAP), ()),
    ops.CURVE: ("legs",),
    ops.REGION: ("outer", "holes"),
    ops.SHELL: ("faces",),
    **dict.fromkeys((REMOVE, PUSH), ("faces",)),
    DRAFT: ("faces", "at"),
    VARIABLE_FILLET: ("edges", "start"),
    UNEVEN_CHAMFER: ("edges", "sides"),
    **dict.fromkeys((CLOSED_LOFT, RAIL_SWEEP, SECTION_SWEEP), ()),
    ops.FIND: ("features",),
    **dict.fromkeys((ops.ROUND_CORNERS, sketches.CHAMFER_CORNERS), ("near",)),
    **dict.fromkeys((sketches.FLATTEN, sketches.FILL_CURVES, sketches.HULL, sketches.SHADOW), ()),
}


def near_origin(call: Call[Any], attempt: Callable[[Call[Any]], Built | Fault]) -> Built | Fault:
    """The call's result. One that fails is made again in place, so that its message has the plan's coordinates."""
    if homeward := (_transform_at_home if call.op is ops.TRANSFORM else _at_home)(call):
        nearby, site = homeward
        if isinstance(built := attempt(nearby), Built):
            return _moved(built, site)
    return attempt(call)


def _at_home(call: Call[Any]) -> tuple[Call[Any], Vec] | None:
    if call.op not in _PLACES or call.args.get("twist"):
        return None
    # The section of a sweep is drawn about the origin, wherever its path is.
    swept = call.op in (ops.SWEEP, SECTION_SWEEP)
    fixed, moving = (call.inputs[:-1], call.inputs[-1:]) if swept else ((), call.inputs)
    # So is a sketch that is wrapped, which comes after its surface.
    moving, drawn = (moving[:1], moving[1:]) if call.op is WRAP else (moving, ())
    places = {name: call.args[name] for name in _PLACES[call.op]}
    site = site_of(_a_point(moving[0]) if moving else next(_points(tuple(places.values()))))
    if site is None:
        return None
    args = {**call.args, **{name: _less(value, site) for name, value in places.items()}}
    if call.op is ops.SPLIT:
        args["planes"] = tuple((subtract(point, site), normal) for point, normal in args["planes"])
    back = translation(scaled(site, -1))
    return call._replace(inputs=(*fixed, *(body.moved(back) for body in moving), *drawn), args=args), site


def _transform_at_home(call: Call[Any]) -> tuple[Call[Any], Vec] | None:
    (body,), matrix = call.inputs, call.args["matrix"]
    point = _a_point(body)
    source, target = site_of(point) or _HOME, site_of(apply(matrix, point)) or _HOME
    if source == target == _HOME:
        return None
    between = compose(translation(scaled(target, -1)), compose(matrix, translation(source)))
    return call._replace(inputs=(body.moved(translation(scaled(source, -1))),), args={"matrix": between}), target


def _moved(built: Built, site: Vec) -> Built:
    matrix = translation(site)
    stages = built.stages and tuple(
        Stage(tuple(body.moved(matrix) for body in stage.operands), stage.result.moved(matrix), stage.doubtful)
        for stage in built.stages
    )
    return built._replace(body=built.body.moved(matrix), stages=stages)


def _a_point(body: BrepBody) -> Vec:
    vertex = next(uses(body.shape.wrapped, TopAbs_VERTEX), None)
    return _HOME if vertex is None else point_of(vertex)


def _is_point(value: tuple[Any, ...]) -> bool:
    return len(value) == 3 and isinstance(value[0], int | float)


def _points(value: Any) -> Iterator[Vec]:
    if isinstance(value, tuple):
        yield from [value] if _is_point(value) else (point for part in value for point in _points(part))


def _less(value: Any, site: Vec) -> Any:
    if not isinstance(value, tuple):
        return value
    return subtract(value, site) if _is_point(value) else tuple(_less(part, site) for part in value)

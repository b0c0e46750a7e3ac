"""Queries, and what they find, in the plan's own words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Combine, Interval, Select, Selector
from pacdsl.compiler.vectors import scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import LENGTH_UNITS, REPORT_UNIT, show_angle, show_length, show_number, show_point
from pacdsl.runtimes.geometry.vectors import AXES, halfway
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.holes import Hole, features_of, holes_of
from pacdsl.runtimes.kernel.topology import Edge, Feature

_MOST_LISTED = 8
_MOST_DESCRIBED = 2000
_WHOLLY = "a match must lie wholly there"
_HINTS = {
    "side": f"`side=` is the extreme of the whole shape, and {_WHOLLY}; try `facing=`, a coordinate or `near=`",
    "facing": "`facing=` takes the outward normal of a flat face; with `tilt=`, of any face within that angle",
    "along": '`along=` matches straight edges, holes and cylinders; for a rim, try `kind="circle"`',
    "d": "`d=` is a diameter, and `r=` a radius",
    "thread": "a hole has a thread only if `drill(thread=)` made it, and it still has that size",
    "convex": "smooth joins, such as the borders of a fillet, are neither convex nor concave",
    "on": "a match must lie wholly on the surface of each shape; a list inside the list means any of its members",
    **dict.fromkeys("xyz", f"{_WHOLLY}: give a Range that holds all of it, or use `near=`"),
}


def size_of(feature: Feature, name: str) -> float | None:
    """The feature's `d`, `length` or `depth`, if it has one."""
    analytic = feature.analytic
    if name == "d":
        return 2 * analytic.radius if analytic.kind in ("circle", "cylinder", "sphere") else None
    if isinstance(feature, Hole):
        return feature.depth
    if isinstance(feature, Edge):
        return feature.length if name == "length" else None
    if analytic.kind != "cylinder":
        return None
    low, high = feature.reach(analytic.axis)
    return high - low


def rounded(point: Vec, digits: int = 3) -> Vec:
    return round(point[0], digits) + 0.0, round(point[1], digits) + 0.0, round(point[2], digits) + 0.0


def filters_for(face: Feature) -> Iterator[tuple[str, Any]]:
    """The filters that may hold for a face, with those that best survive a change of size first."""
    analytic = face.analytic
    if analytic.kind == "plane":
        yield from ((name, rounded(analytic.axis, 6)) for name in ("side", "facing"))
    yield "kind", analytic.kind
    if analytic.kind == "cylinder":
        yield "along", _unsigned(analytic.axis)
    if (diameter := size_of(face, "d")) is not None:
        yield "d", (round(diameter, 3),) * 2
    for name, axis in zip("xyz", AXES, strict=True):
        low, high = face.reach(axis)
        if high - low < 1e-3:
            yield name, (round(low, 3),) * 2


def show_query(query: Selector) -> str:
    if isinstance(query, Combine):
        parts = (f"({show_query(part)})" if isinstance(part, Combine) else show_query(part) for part in query.parts)
        return f" {query.operator} ".join(parts)
    given = (name for name in Select._fields[1:] if name != "tapped" and getattr(query, name) not in (None, ()))
    return f"{query.of}({', '.join(_show_filter(name, getattr(query, name)) for name in given)})"


def _show_filter(name: str, value: Any) -> str:
    if name in ("side", "facing", "along"):
        shown = _show_direction(value)
    elif name == "near":
        shown = f"({', '.join(map(_bare, value))})"
    elif name == "on":
        shown = "..."
    elif name == "tilt":
        shown = show_angle(value)
    elif isinstance(value, tuple):
        shown = _show_interval(value)
    else:
        shown = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return f"{'count' if name == 'exactly' else name}={shown}"


def _bare(millimetres: float) -> str:
    """A length in the plan's unit, with the digits that it takes to match again however far from the origin."""
    return f"{round(round(millimetres, 4) / LENGTH_UNITS[REPORT_UNIT.get()], 6) + 0.0:f}".rstrip("0").rstrip(".")


def _show_interval(interval: Interval) -> str:
    return "..".join(dict.fromkeys(map(_bare, interval)))


def _show_direction(direction: Vec) -> str:
    direction = rounded(direction, 6)
    for name, axis in zip("XYZ", AXES, strict=True):
        if direction in (axis, scaled(axis, -1)):
            return name if direction == axis else f"-{name}"
    return f"({', '.join(map(show_number, direction))})"


def _unsigned(axis: Vec) -> Vec:
    axis = rounded(axis, 6)
    return rounded(scaled(axis, 1 if axis[::-1] > (0, 0, 0) else -1), 6)


def _describe(feature: Feature, about: str | None) -> str:
    """Describes a feature by the filters that would match it, and above all by the one named."""
    analytic = feature.analytic
    words: list[str] = ["hole" if isinstance(feature, Hole) else analytic.kind]
    if (diameter := size_of(feature, "d")) is not None:
        words.append(f"d={_bare(diameter)}")
    if analytic.kind == "plane":
        words.append(f"facing={_show_direction(analytic.axis)}")
    elif analytic.kind in ("line", "cylinder"):
        words.append(f"along={_show_direction(_unsigned(analytic.axis))}")
    if isinstance(feature, Hole):
        words += [f"depth={_bare(feature.depth)}", _show_filter("through", feature.through)]
    elif about in ("length", "depth") and (size := size_of(feature, about)) is not None:
        words.append(f"{about}={_bare(size)}")
    if about == "convex" and isinstance(feature, Edge):
        words.append("smooth" if feature.convex is None else _show_filter("convex", feature.convex))
    if about in ("x", "y", "z"):
        words.append(_show_filter(about, feature.reach(AXES["xyz".index(about)])))
    return " ".join(words)


def _listed(entries: Iterable[str]) -> str:
    counts = Counter(entries)
    shown = [entry if count == 1 else f"{count} × {entry}" for entry, count in counts.most_common(_MOST_LISTED)]
    return "; ".join(shown) + ("; and more" if len(counts) > _MOST_LISTED else "")


def located(features: Sequence[Feature]) -> str:
    return _listed(
        f"{_describe(feature, None)} at {show_point(_centre(feature))}" for feature in features[: _MOST_LISTED + 1]
    )


def _centre(feature: Feature) -> Vec:
    (x0, x1), (y0, y1), (z0, z1) = map(feature.reach, AXES)
    return halfway((x0, y0, z0), (x1, y1, z1))


def no_match(body: BrepBody, query: Selector, why: str, there: Sequence[Feature], about: str | None = None) -> Fault:
    if not there:
        there = body.topology.faces or body.topology.edges
        why += ", only these" if there else ""
    found = _listed(_describe(feature, about) for feature in there[:_MOST_DESCRIBED])
    hint = _HINTS.get(about or "", "change the query to describe one of these")
    if query.of == "holes" and not holes_of(body.topology):
        hint = 'a hole goes all the way round; for part of a bore, use `faces(kind="cylinder")`'
    return Fault("no-match", f"`{show_query(query)}` matches nothing: {why}" + (f": {found}" if found else ""), hint)


def emptied(body: BrepBody, query: Select, name: str, before: Sequence[Feature]) -> Fault:
    """The fault of a query whose filter `name` ruled out all that were left."""
    noun = query.of if len(before) > 1 else query.of[:-1]
    left = " left" if len(before) < len(features_of(body.topology, query.of)) else ""
    why = f"`{_show_filter(name, getattr(query, name))}` rules out the {len(before)} {noun}{left}"
    if name == "side" and query.side:
        why += f" (the shape reaches {show_length(body.reach(query.side)[1])} that way)"
        axis = max(range(3), key=lambda index: abs(query.side[index]) if query.side else 0)
        fault = no_match(body, query, why, before, "xyz"[axis])
        fault.hint = _HINTS[name]
        return fault
    return no_match(body, query, why, before, name)


def wrong_count(query: Select, found: Sequence[Feature]) -> Fault:
    message = f"`{show_query(query)}` matches {len(found)}, not {query.exactly}"
    hint = "change the filters, or `count=` if these are the ones meant"
    return Fault("wrong-count", message + (f": {located(found)}" if found else ""), hint)


def tie(query: Select, found: Sequence[Feature]) -> Fault:
    message = f"`{show_query(query)}` is a tie: {len(found)} {query.of} are equally near: {located(found)}"
    return Fault(
        "near-tie", message, "move the point toward the middle of the one meant, or add a filter", place=query.near
    )

"""The dimensions along the world's axes: overall sizes, widths, depths, and distances from the datums."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf, pi, prod

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.analysis.dimensions.equations import difference
from pacdsl.runtimes.analysis.dimensions.freedoms import Probe
from pacdsl.runtimes.analysis.dimensions.layout import Layout, Level, anchors, is_round, view_across, with_coordinate
from pacdsl.runtimes.analysis.dimensions.model import Dimension
from pacdsl.runtimes.analysis.dimensions.overall import overall_size
from pacdsl.runtimes.analysis.dimensions.relations import mirror_point
from pacdsl.runtimes.analysis.features.blends import beyond
from pacdsl.runtimes.analysis.features.faces import MeasuredFace, grouped, sweep
from pacdsl.runtimes.geometry.vectors import AXES

# Two faces this share of the part apart, or nearer, are the sides of a wall or a groove, and have a size of their own.
_NARROW = 0.26
# A recess that is more than this share of the part is its inside, which follows from its walls.
_WIDE = 0.75
# How many faces further along an axis are tried as the other side of one.
_LOOK_AHEAD = 6
Pair = tuple[MeasuredFace, MeasuredFace]


def dimension_overall(layout: Layout) -> None:
    for axis in range(3):
        low, high = (layout.level(axis, corner[axis]) for corner in (layout.low, layout.high))
        if low.flats and high.flats:
            _between(layout, *((high, low) if layout.datums[axis] is high else (low, high)), flats_only=True)


def add_auxiliary_overall(layout: Layout) -> None:
    """An overall size that no dimension gives is what the stock is cut to, so it is given in brackets."""
    for axis, direction in enumerate(AXES):
        size = layout.high[axis] - layout.low[axis]
        across_spindle = layout.turned is not None and layout.turned.start[axis] == layout.turned.end[axis]
        given = (d for d in layout.dimensions if abs(d.value - size) < CLEARANCE)
        if not across_spindle and not any(_spans(dimension, axis) for dimension in given):
            overall = overall_size([layout.inventory.body], direction)
            layout.dimensions.append(overall._replace(best_view=view_across(direction)).in_brackets())


def _spans(dimension: Dimension, axis: int) -> bool:
    along = abs(dimension.direction[axis]) > 0.5
    if dimension.kind == "diameter":
        return not along or dimension.wording.template.startswith("S")
    return dimension.kind == "linear" and along


def _between(layout: Layout, start: Level, end: Level, *, flats_only: bool = False) -> None:
    if layout.is_news(difference(layout.form(start), layout.form(end))):
        faces = [level.flats if flats_only else level.faces for level in (start, end)]
        ends = [anchors(own) + level.points * (not flats_only) for own, level in zip(faces, (start, end), strict=True)]
        _add(layout, start, end, (ends[0], ends[1]), faces[0] + faces[1], _best_view(faces[1] or faces[0], end.axis))


def _add(
    layout: Layout,
    start: Level,
    end: Level,
    ends: tuple[list[Vec], list[Vec]],
    faces: Sequence[MeasuredFace],
    best_view: Vec | None,
) -> None:
    """A datum that is only a centre line has no points of its own."""
    starts = ends[0] or [with_coordinate(point, start.axis, start.value) for point in ends[1]]
    layout.add_linear(AXES[end.axis], (starts, ends[1]), faces, best_view=best_view)


def _best_view(faces: Sequence[MeasuredFace], axis: int) -> Vec | None:
    """Along an axis, or along the shorter side of a flat face, where it is a part of an outline."""
    if not faces:
        return None
    face = max(faces, key=lambda face: (face.kind != "plane", face.area))
    if face.kind != "plane":
        return face.axis
    others = [direction for index, direction in enumerate(AXES) if index != axis]
    shown = [sum(o.area for o in face.neighbours if o.is_square_to(direction)) for direction in others]
    return others[shown[1] > shown[0]] if shown[0] != shown[1] else None


def dimension_widths(layout: Layout) -> None:
    """Walls, ribs, grooves and pockets get sizes of their own, and then one side of each gets a place."""
    _dimension_flats(layout)
    walls = set()
    for axis in range(3):
        used: set[float] = set()
        pairs = dict.fromkeys(
            [*_recess_pairs(layout, axis), *sorted(_narrow_pairs(layout, axis), key=lambda pair: round(_gap(pair), 4))]
        )
        for alike in grouped(pairs, lambda pair: (layout.freedoms.snap(_gap(pair)), pair[0].axis)).values():
            chosen = []
            for pair in alike:
                levels = {layout.level(axis, face.origin[axis]).value for face in pair}
                # Sizes that followed each other would be a chain, whose errors add up.
                if used.isdisjoint(levels):
                    used |= levels
                    chosen.append(pair)
            if chosen and _add_pairs(layout, chosen) and chosen[0][0].axis[axis] < 0:
                walls.add(layout.freedoms.snap(_gap(chosen[0])))
    _dimension_depths(layout, walls)


def _add_pairs(layout: Layout, pairs: Sequence[Pair]) -> bool:
    """One dimension, with a count, for parallel faces that are equally far apart."""
    first, other = pairs[0]
    axis = first.world_axis or 0
    gaps = [difference(*(layout.freedoms.level(axis, face.origin[axis]) for face in pair)) for pair in pairs]
    if not layout.is_news(*gaps):
        return False
    faces = [face for pair in pairs for face in pair]
    view = _best_view([min(first, other, key=lambda face: face.area)], axis)
    layout.add_linear(AXES[axis], (first.border, other.border), faces, repeats=len(pairs), best_view=view)
    return True


def _gap(pair: Pair) -> float:
    return abs(dot(subtract(pair[1].origin, pair[0].origin), pair[0].axis))


def _recess_pairs(layout: Layout, axis: int) -> Iterator[Pair]:
    """Between fins that are thinner than their gaps, it is the fins that get the size."""
    rows = (row for row in layout.inventory.patterns[1] if row.axis == axis)
    pitches = {face: row.pitch for row in rows for faces in row.series for face in faces}
    for recess in layout.inventory.recesses:
        if len(recess.walls) == 2 and recess.width > pitches.get(recess.walls[0], inf) / 2:
            continue
        walls = [wall for wall in recess.walls if wall.kind == "plane" and wall.world_axis == axis and layout.has(wall)]
        if len(walls) == 2 and walls[0].axis != walls[1].axis and not recess.ends:
            low, high = sorted(walls, key=lambda wall: wall.origin[axis])
            if _gap((low, high)) < _WIDE * (layout.high[axis] - layout.low[axis]):
                yield low, high


def _narrow_pairs(layout: Layout, axis: int) -> Iterator[Pair]:
    """Opposite faces, the lower first, that are near each other and have a face between them."""
    inventory, narrow = layout.inventory, _NARROW * (layout.high[axis] - layout.low[axis])
    flats = [
        face for level in sorted(layout.levels[axis].values(), key=lambda level: level.value) for face in level.flats
    ]
    meets = ((other, face) for face in flats for j in face.joins for other, _ in beyond(face, j, inventory.blends))
    for between, pairs in grouped(dict.fromkeys(meets), lambda pair: pair[0]).items():
        faces = [face for _, face in pairs if between not in inventory.hole_of]
        for index, face in enumerate(faces):
            near = (other for other in faces[index + 1 : index + 1 + _LOOK_AHEAD] if _gap((face, other)) <= narrow)
            other = next((other for other in near if other.axis != face.axis and _overlap(face, other)), None)
            if other and _gap((face, other)) > CLEARANCE:
                yield face, other


def _overlap(face: MeasuredFace, other: MeasuredFace) -> bool:
    """Whether two parallel faces hide a part of each other."""
    spans = ((face.span(side), other.span(side)) for index, side in enumerate(AXES) if index != face.world_axis)
    return all(min(one[1], two[1]) - max(one[0], two[0]) > CLEARANCE for one, two in spans)


def _dimension_depths(layout: Layout, walls: set[float]) -> None:
    """A floor counts from its mouth, unless it is as thick as the walls are."""
    snap, pairs = layout.freedoms.snap, []
    for recess in layout.inventory.recesses:
        floor = recess.floor
        if floor and layout.has(floor) and (axis := floor.world_axis) is not None:
            under = (layout.low if floor.axis[axis] > 0 else layout.high)[axis]
            thickness = difference(*(layout.freedoms.level(axis, value) for value in (floor.origin[axis], under)))
            thin = snap(abs(floor.origin[axis] - under)) in walls or layout.equations.implies(thickness)
            level = layout.level(axis, under if thin else recess.centre[axis])
            if level.flats:
                pairs.append((max(level.flats, key=lambda face: face.area), floor))
    for alike in grouped(
        pairs, lambda pair: (pair[1].axis, *snap.all(f.origin[pair[1].world_axis or 0] for f in pair))
    ).values():
        _add_pairs(layout, alike[:1])


def _dimension_flats(layout: Layout) -> None:
    """A keyway's floor or a flat on a shaft is measured from the far side of the shaft or bore, as calipers do."""
    keyways = {recess.floor: recess.walls for recess in layout.inventory.recesses if recess.kind == "keyway"}
    for face in layout.faces:
        if face.kind != "plane" or (axis := face.world_axis) is None:
            continue
        joins = (join for wall in keyways.get(face, [face]) for join in wall.joins if join.sense > 0)
        shafts = [
            j.other for j in joins if j.other.kind == "cylinder" and not j.other.axis[axis] and layout.has(j.other)
        ]
        if len(shafts) < 2 or shafts.count(shafts[0]) < 2 or sweep(shafts[:1]) < pi:
            continue
        shaft = shafts[0]
        if face not in keyways and shaft.analytic.concave and dot(subtract(shaft.origin, face.origin), face.axis) < 0:
            continue
        away = scaled(face.axis, 1 if shaft.analytic.concave else -1)
        far = add(shaft.on_axis(dot(face.centroid, shaft.axis)), away, shaft.analytic.radius)
        normal = scaled(face.axis, -1)
        across = difference(
            layout.freedoms.shift(face, Probe(face.origin, face.axis)),
            {v: -c for v, c in layout.freedoms.shift(shaft, Probe(far, normal)).items()},
        )
        if layout.is_news(across):
            layout.add_linear(AXES[axis], ([far], face.border), [face], best_view=shaft.axis)


def dimension_hole_spacings(layout: Layout) -> None:
    """Two alike holes in line, or four on a rectangle, have the spacing of whatever is screwed to them."""
    holes = (
        hole
        for hole in layout.inventory.holes
        if hole.bore.world_axis is not None and hole.bore not in layout.left_to_model
    )
    for (_, along), alike in grouped(holes, lambda hole: (hole.size, hole.bore.world_axis)).items():
        bores = [hole.bore for hole in alike]
        places = {axis: layout.by_place(bores, axis) for axis in range(3) if axis != along}
        if any(len(lines) > 2 for lines in places.values()) or prod(map(len, places.values())) > len(bores):
            continue
        for axis, lines in places.items():
            levels = [layout.freedoms.level(axis, line[0].origin[axis], along) for line in lines]
            if len(lines) == 2 and layout.is_news(difference(*levels)):
                layout.add_linear(AXES[axis], (anchors(lines[0]), anchors(lines[1])), bores, best_view=bores[0].axis)


def dimension_levels(layout: Layout, *, holes: bool, only_round: bool) -> None:
    """Axes come before flat faces, so that what is tangent to a round follows from its centre."""
    hole_of = layout.inventory.hole_of
    for axis, datum in layout.datums.items():
        levels = [
            level
            for level in layout.levels[axis].values()
            if level.points
            or any((holes or face not in hole_of) and face not in layout.left_to_model for face in level.faces)
        ]
        # Across a centre line the outside of a wall is measured, and from an edge the nearer side of a pocket.
        order = -1 if axis in layout.symmetric else 1
        levels.sort(key=lambda level: (_rank(level), order * abs(level.value - datum.value)))
        for level in levels:
            start = _start_for(layout, level)
            if not layout.equations.implies(layout.form(level)) and (
                is_round(level.value - start.value) or not only_round
            ):
                _between(layout, start, level)


def _rank(level: Level) -> int:
    """The centre of a pipe's bend comes last, since it follows from the axes of the straight parts."""
    if level.points or any(face.kind != "torus" for face in level.rounds):
        return 0
    return 1 if level.flats else 2


def _start_for(layout: Layout, level: Level) -> Level:
    """The level's mirror image, or the nearer end of a turned part, or else the datum."""
    axis, datum = level.axis, layout.datums[level.axis]
    if axis in layout.symmetric or not layout.mirrored.get(axis, set()).isdisjoint(level.faces):
        image = layout.level(axis, 2 * datum.value - level.value, level.sight)
        if image.faces:
            return image
    elif layout.turned and axis not in layout.mirrored:
        ends = [end for corner in (layout.low, layout.high) if (end := layout.level(axis, corner[axis])).flats]
        known = (end for end in ends if layout.equations.implies(layout.form(end)))
        return min([datum, *known], key=lambda end: round(abs(end.value - level.value), 4))
    return datum


def coordinate_ends(layout: Layout, point: Vec, axis: int) -> tuple[list[Vec], list[Vec]]:
    """The ends of the dimension that would place a bare point along an axis."""
    datum = layout.datums[axis]
    if axis in layout.symmetric:
        return [mirror_point(point, axis, datum.value)], [point]
    return anchors(datum.faces) + datum.points or [with_coordinate(point, axis, datum.value)], [point]

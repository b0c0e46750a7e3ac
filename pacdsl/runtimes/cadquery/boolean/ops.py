"""Union, difference and intersection. Only operands that really need it are intersected."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import numpy as np
from cadquery import Shape
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import BOOLEANS, UNION
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY, FUZZY_COARSE, FUZZY_FINE, TOOL_GROWTH
from pacdsl.runtimes.cadquery.boolean.alike import askew, with_seam_aside
from pacdsl.runtimes.cadquery.boolean.attachments import Dismantled, has_doubtful_voids, holds_together
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse
from pacdsl.runtimes.cadquery.boolean.crossing import crossing
from pacdsl.runtimes.cadquery.boolean.footprints import Footprints, footprints, near_pairs
from pacdsl.runtimes.cadquery.boolean.imprint import (
    away_from_folds,
    levelling,
    meet_a_level,
    near_edges,
    with_holes,
    with_imprints,
)
from pacdsl.runtimes.cadquery.boolean.local import are_plain_on_freeform, separable, with_features
from pacdsl.runtimes.cadquery.boolean.notching import with_notches
from pacdsl.runtimes.cadquery.boolean.poles import has_spheres, with_skew_poles
from pacdsl.runtimes.cadquery.boolean.scaling import reduction
from pacdsl.runtimes.cadquery.boolean.sector import cut_by_sector
from pacdsl.runtimes.cadquery.boolean.sorting import joints_among, loners_among, majors_among
from pacdsl.runtimes.cadquery.boolean.tangency import meet_awkwardly
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes, meeting_pairs
from pacdsl.runtimes.occt.explore import compound, distinct, indexed
from pacdsl.runtimes.occt.healing import divided, grown, spun
from pacdsl.runtimes.occt.surfaces.refitting import has_offsets, refitted

# From this many tools up, it pays to look for those that need no intersecting.
_MANY = 6
_USUAL = BooleanOptions(tidy=True)


@operation(*BOOLEANS)
def boolean(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    if op != "union" and kind != "sketch" and len(shapes) <= _MANY and (factor := reduction(shapes[0])) > 1:
        small = Boolean(op, kind, _USUAL).of([shape.scale(1 / factor) for shape in shapes])
        return OpResult(small.shape.scale(factor), small.missed)
    return Boolean(op, kind, _USUAL).of(shapes)


@operation(*BOOLEANS, rescue="refitted", done="fitted splines to offset faces first")
def boolean_refitted(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    if not any(has_offsets(shape.wrapped) for shape in shapes):
        raise ArithmeticError("it has no offset face")
    return Boolean(op, kind, _USUAL).of([Shape.cast(refitted(shape.wrapped)) for shape in shapes])


@operation(*BOOLEANS, rescue="unmerged", done="left faces unmerged")
def boolean_unmerged(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False, tidy=True)).of(shapes)


@operation(*BOOLEANS, rescue="fuzzy_fine", done="closed gaps under 0.00001 mm")
def boolean_snapped(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False, fuzzy=FUZZY_FINE, tidy=True)).of(shapes)


@operation(*BOOLEANS, rescue="seams_turned", done="turned seams out of the way")
def boolean_spun(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    spun_shapes = [spun(shape, 0.65 + 1.1 * index) for index, shape in enumerate(shapes)]
    return Boolean(op, kind, BooleanOptions(merge=False, tidy=True)).of(spun_shapes)


@operation(*BOOLEANS, rescue="poles_moved", done="moved the poles of spherical faces out of the way")
def boolean_with_skew_poles(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    if kind != "solid" or not any(has_spheres(shape.wrapped) for shape in shapes):
        raise ArithmeticError("it has no spherical face")
    return Boolean(op, kind, BooleanOptions(merge=False, tidy=True)).of([with_skew_poles(shape) for shape in shapes])


@operation(*BOOLEANS, rescue="fuzzy", done="closed gaps under 0.0001 mm")
def boolean_snapped_more(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False, fuzzy=FUZZY)).of(shapes)


@operation(*BOOLEANS, rescue="slivers_kept", done="kept slivers between faces that almost coincide")
def boolean_untidy(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False)).of(shapes)


@operation(*BOOLEANS, rescue="divided", done="divided closed faces first")
def boolean_divided(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False, fuzzy=FUZZY_FINE)).of([divided(shape) for shape in shapes])


@operation(*BOOLEANS, rescue="fuzzy_coarse", done="closed gaps under 0.001 mm")
def boolean_snapped_most(*shapes: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False, fuzzy=FUZZY_COARSE)).of(shapes)


@operation(UNION, rescue="glued", done="glued shared faces")
def union_glued(*shapes: Shape, kind: Kind) -> OpResult:
    return Boolean("union", kind, BooleanOptions(merge=False, fuzzy=FUZZY_FINE, glue=True)).of(shapes)


@operation(*BOOLEANS, rescue="grown", done="grew the later shapes by under 0.001 mm")
def boolean_grown(first: Shape, *others: Shape, op: str, kind: Kind) -> OpResult:
    return Boolean(op, kind, BooleanOptions(merge=False)).of(
        [first, *(grown(spun(other, 2.3), TOOL_GROWTH) for other in others)]
    )


class Boolean:
    """One boolean in progress. It keeps a stage for each real intersection, for the guards to check."""

    def __init__(self, op: str, kind: Kind, options: BooleanOptions) -> None:
        self.op, self.kind, self.options = op, kind, options
        self.stages: list[tuple[tuple[Shape, ...], Shape, bool]] = []
        self._wholes: dict[TopoDS_Shape, Shape] = {}

    def of(self, shapes: Sequence[Shape]) -> OpResult:
        targets = [shapes[0].wrapped] if self.kind == "surface" else self._parts(shapes[0])
        owned = [(index, part) for index, shape in enumerate(shapes[1:]) for part in self._parts(shape)]
        missed: list[int] = []
        if self.op == "union":
            result = self._union([*targets, *(part for _, part in owned)])
        else:
            boxes = loose_boxes([shapes[0].wrapped, *(part for _, part in owned)])
            owned = [owned[row] for row in np.flatnonzero(boxes_meet(boxes[1:], boxes[0]))]
            tools = [part for _, part in owned]
            result, hit = self._trimmed(targets, tools)
            if self.op == "cut":
                missed = sorted(set(range(len(shapes) - 1)).difference(owned[row][0] for row in hit))
        return OpResult(self._whole(result), tuple(missed), tuple(self.stages))

    def _trimmed(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        """The result of a cut or an intersection, and the tools that took part.

        Solids are taken one at a time. Those of an assembly may overlap, and together they would divide each other.
        """
        if self.kind == "solid" and len(targets) > 1 and tools:
            tool_boxes, solids, hit = loose_boxes(tools), [], set[int]()
            for target, box in zip(targets, loose_boxes(targets), strict=True):
                near = np.flatnonzero(boxes_meet(tool_boxes, box)).tolist()
                result, took = self._trimmed([target], [tools[row] for row in near])
                solids += distinct(result, TopAbs_SOLID)
                hit.update(near[row] for row in took)
            return _gathered(solids), sorted(hit)
        if self.op == "cut":
            return self._applied(targets, tools)
        return self._intersected(targets, tools) if tools else (compound([]), [])

    def _parts(self, shape: Shape) -> list[TopoDS_Shape]:
        parts = distinct(shape.wrapped, TopAbs_FACE if self.kind == "sketch" else TopAbs_SOLID)
        if len(parts) == 1:
            self._wholes[parts[0]] = shape
        return parts

    def _union(self, parts: list[TopoDS_Shape]) -> TopoDS_Shape:
        boxes = loose_boxes(parts)
        many_sketches = self.kind == "sketch" and len(parts) >= _MANY
        first, second = near_pairs(footprints(parts)) if many_sketches else meeting_pairs(boxes)
        links = list(zip(first.tolist(), second.tolist(), strict=True))
        neighbours: list[set[int]] = [set() for _ in parts]
        for one, other in links:
            neighbours[one].add(other)
            neighbours[other].add(one)
        sizes = np.linalg.norm(boxes[:, 3:] - boxes[:, :3], axis=1)
        results = []
        for group in linked(len(parts), links):
            hosts = [max(group, key=sizes.__getitem__)]
            if self.kind == "solid" and self.options == _USUAL and len(neighbours[hosts[0]]) < len(group) - 1:
                hosts = joints_among(parts, group, neighbours, boxes) or hosts
            others = sorted(set(group).difference(hosts))
            results.append(self._applied([parts[row] for row in hosts], [parts[row] for row in others])[0])
        return _gathered(results)

    def _applied(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        """The result of a union or a cut, and the tools that took part."""
        # Intersecting and checking are slow on a face that has many holes already, however few the tools.
        enough = 1 if tools and indexed(compound(targets), TopAbs_WIRE).Extent() > 20 * _MANY else _MANY
        if len(tools) < enough or self.kind == "surface" or (self.kind, self.op) == ("sketch", "union"):
            return self._intersected(targets, tools)
        boxes = loose_boxes(tools)
        turn = levelling(targets, boxes) if self.kind == "solid" else TopLoc_Location()
        level_tools = tools if turn.IsIdentity() else [tool.Moved(turn) for tool in tools]
        level_target, boxes = compound(targets).Moved(turn), boxes if turn.IsIdentity() else loose_boxes(level_tools)
        # A large tool may make the floor that the others stand on.
        if self.kind == "solid" and not (
            meet_a_level(level_target, boxes)
            or meet_a_level(compound([level_tools[row] for row in majors_among(tools)]), boxes)
        ):
            return self._locally(targets, tools)
        prints = footprints(level_tools)
        easy = loners_among(prints)
        if self.kind == "solid":
            easy = np.intersect1d(easy, away_from_folds(level_target, prints))
            # The other tools would be applied in vain if these then turned out to be among them.
            if len(tools) - len(easy) >= _MANY:
                easy = np.setdiff1d(easy, near_edges(level_target, prints))
        stages_before = len(self.stages)
        while len(easy) >= enough:
            hard = np.setdiff1d(np.arange(len(tools)), easy).tolist()
            core, hit = self._locally(targets, [tools[row] for row in hard])
            imprinted = self._imprinted(core.Moved(turn), [level_tools[row] for row in easy], prints.of(easy))
            if not isinstance(imprinted, list):
                return imprinted.Moved(turn.Inverted()), [*easy.tolist(), *(hard[row] for row in hit)]
            easy = easy[imprinted]
            del self.stages[stages_before:]
        return self._locally(targets, tools)

    def _locally(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        """As `_intersected`, but tools that are clear of the edges and of each other are taken alone.

        The rescues leave this out, so a result of it that fails its guards is built again in the general way.
        """
        if self.kind != "solid" or len(tools) < _MANY or self.options != _USUAL:
            return self._intersected(targets, tools)
        if majors := majors_among(tools):
            return self._in_two_steps(targets, tools, majors)
        target = _gathered(targets)
        aside = [with_seam_aside(target, tools)] if len(targets) == 1 else targets
        turned, placed = separable(self.op, _gathered(aside), tools, _MANY // 2)
        if not placed and self.op == "cut":
            with suppress(ArithmeticError):
                grooved = cut_by_sector(target, tools)
                self.stages.append((tuple(map(self._whole, [target, *tools])), self._whole(grooved), True))
                return grooved, list(range(len(tools)))
        left = {row: tool for row, tool in enumerate(tools) if row not in placed}
        notched = crossing(self.op, aside[0], left) if len(targets) == 1 and len(left) >= _MANY else {}
        if not placed and not notched:
            return self._intersected(targets, tools)
        hard = [row for row in left if row not in notched]
        stages_before = len(self.stages)
        core, hit = self._intersected(aside, [askew(tools[row]) for row in hard])
        doubtful = any(doubt for _, _, doubt in self.stages[stages_before:])
        del self.stages[stages_before:]

        def with_those(rows: Sequence[int]) -> TopoDS_Shape | None:
            try:
                notches = with_notches(core, [notched[row][1:] for row in rows if row in notched])
            except ArithmeticError:
                return None
            return with_features(notches, [placed[row] for row in rows if row in placed])

        # The guards are shown one of each set of copies, unless that would spare them little.
        sources = {row: placed[row].source for row in placed} | {row: notched[row].source for row in notched}
        examples = list({source: row for row, source in sources.items()}.values())
        examples = examples if 2 * (len(examples) + len(hard)) < len(tools) else list(sources)
        result = with_those(list(sources))
        shown = result if len(examples) == len(sources) else with_those(examples)
        if result is None or shown is None:
            return self._intersected(targets, tools)
        doubtful = doubtful or meet_awkwardly([target, *(turned[row] for row in examples)], flat=False)
        operands = [target, *(tools[row] for row in (*hard, *examples))]
        self.stages.append((tuple(map(self._whole, operands)), self._whole(shown), doubtful))
        return result, [*sources, *(hard[row] for row in hit)]

    def _in_two_steps(
        self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape], first: list[int]
    ) -> tuple[TopoDS_Shape, list[int]]:
        core, hit = self._intersected(targets, [tools[row] for row in first])
        hit, rest = [first[at] for at in hit], [row for row in range(len(tools)) if row not in first]
        if solids := distinct(core, TopAbs_SOLID):
            core, took = self._locally(solids, [tools[row] for row in rest])
            hit += [rest[at] for at in took]
        # A tool is judged against the target alone, whatever the others take.
        if self.op == "cut" and (idle := sorted(set(rest).difference(hit))):
            hit += [idle[at] for at in self._intersected(targets, [tools[row] for row in idle])[1]]
        return core, hit

    def _imprinted(self, core: TopoDS_Shape, tools: list[TopoDS_Shape], prints: Footprints) -> TopoDS_Shape | list[int]:
        if self.kind == "sketch":
            return with_holes(core, tools, prints)
        return with_imprints(self.op, core, tools, prints, lambda scraps, tool: self._intersected(scraps, [tool])[0])

    def _intersected(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        target = _gathered(targets)
        if not tools:
            return target, []
        return self._spared(target, tools) or self._met(targets, tools)

    def _spared(self, target: TopoDS_Shape, tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]] | None:
        """The result, if the target has many attachments that no tool comes near. They are off for the time being."""
        if self.kind != "solid" or self.op == "intersect" or self.options != _USUAL:
            return None
        if indexed(target, TopAbs_WIRE).Extent() - indexed(target, TopAbs_FACE).Extent() < 2 * _MANY:
            return None
        whole = Dismantled(target)
        these, those = (cast(Any, boxes.reshape(-1, 2, 3)) for boxes in (whole.boxes(), loose_boxes(tools)))
        # One stays in any case, since it may be all that joins the two skins of a wall.
        near = {row for row, _ in meeting(these, those, CLEARANCE)} or {0}
        spared = [attachment for row, attachment in enumerate(whole.attachments) if row not in near]
        if len(spared) < 2 * _MANY or not holds_together(core := whole.keeping([whole.attachments[at] for at in near])):
            return None
        core, hit = self._met(distinct(core, TopAbs_SOLID), tools)
        if self.op == "cut" and not hit:
            return target, hit
        result = None if has_doubtful_voids(core) else with_features(core, list(map(whole.in_place, spared)))
        if result is None:
            self.stages.pop()
            return None
        return result, hit

    def _met(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        """The kernel is so slow on a freeform face that even one plain tool is better taken alone."""
        target = _gathered(targets)
        usual = self.kind == "solid" and self.op != "intersect" and self.options == _USUAL
        if usual and len(tools) < _MANY and are_plain_on_freeform(self.op, target, tools):
            _, placed = separable(self.op, target, tools, len(tools))
            if len(placed) == len(tools) and (result := with_features(target, list(placed.values()))) is not None:
                self.stages.append((tuple(map(self._whole, [target, *tools])), self._whole(result), True))
                return result, list(placed)
        return self._fused(targets, tools)

    def _fused(self, targets: list[TopoDS_Shape], tools: list[TopoDS_Shape]) -> tuple[TopoDS_Shape, list[int]]:
        target = _gathered(targets)
        fused = fuse(self.op, self.kind, targets, tools, self.options)
        hit = [row for row, took in enumerate(fused.hit) if took]
        result = target if self.op == "cut" and not hit else fused.shape
        others = [_gathered(tools)] if self.op == "intersect" else tools
        self.stages.append((tuple(map(self._whole, [target, *others])), self._whole(result), fused.doubtful))
        return result, hit

    def _whole(self, part: TopoDS_Shape) -> Shape:
        """The input that a part is all of, if any, so that what has been measured of it isn't measured again."""
        if part not in self._wholes:
            self._wholes[part] = Shape.cast(part)
        return self._wholes[part]


def _gathered(parts: list[TopoDS_Shape]) -> TopoDS_Shape:
    return parts[0] if len(parts) == 1 else compound(parts)

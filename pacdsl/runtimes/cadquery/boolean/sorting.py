"""Which of a boolean's many operands to take first, and which to leave until last."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.cadquery.boolean.footprints import Footprints, near_pairs
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes

_CROWD = 6
_MOST_MAJORS = 3


def majors_among(tools: list[TopoDS_Shape]) -> list[int]:
    """The few tools that stand out from the rest and reach most of them, as a bore does the holes into it.

    They stand out by their size or, like a hub among spokes, by being the only ones that aren't copies.
    """
    boxes = loose_boxes(tools)
    sizes = norms(boxes[:, 3:] - boxes[:, :3])
    copies = Counter(tool.TShape() for tool in tools)
    rare = [row for row, tool in enumerate(tools) if copies[tool.TShape()] < _MOST_MAJORS]
    if len(rare) > _MOST_MAJORS:
        rare = np.intersect1d(rare, np.flatnonzero(sizes > 1.2 * np.median(sizes))).tolist()
    majors = [row for row in rare if 2 * boxes_meet(boxes, boxes[row]).sum() > len(tools)]
    return majors if len(majors) <= _MOST_MAJORS and len(tools) - len(majors) >= _CROWD else []


def joints_among(parts: list[TopoDS_Shape], group: list[int], neighbours: list[set[int]], boxes: Floats) -> list[int]:
    """Copies of one shape that stand apart and together meet all the rest, as the joints of a frame do."""
    copies = defaultdict(list)
    for row in group:
        copies[parts[row].TShape()].append(row)
    reached = ((rows, set[int]().union(*(neighbours[row] for row in rows))) for rows in copies.values())
    able = [rows for rows, near in reached if len(near) + len(rows) == len(group) and near.isdisjoint(rows)]
    return max(able, key=lambda rows: (boxes[rows, 3:] - boxes[rows, :3]).min(), default=[])


def loners_among(prints: Footprints) -> Ints:
    """The tools that are clear of each other. One that is near many (a pocket under holes) is applied before them."""
    first, second = near_pairs(prints)
    major = np.bincount(np.concatenate([first, second]), minlength=len(prints.boxes)) >= _CROWD
    crowded = major.copy()
    crowded[first[~major[second]]] = crowded[second[~major[first]]] = True
    return np.flatnonzero(~crowded)

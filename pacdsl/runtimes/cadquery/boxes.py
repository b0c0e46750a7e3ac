"""Quick, loose boxes around shapes, and which of them overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.TopoDS import TopoDS_Shape

from pacdsl.runtimes.boxes import meeting
from pacdsl.runtimes.mesh import Floats, Ints

# Shapes further apart than this, in mm, are clearly apart. It is also the most that a rescue may move a surface.
CLEAR = 1e-3


def loose_boxes(shapes: Sequence[TopoDS_Shape]) -> Floats:
    """A row for each shape: the low corner, then the high one."""
    rows = []
    for shape in shapes:
        box = Bnd_Box()
        BRepBndLib.Add_s(shape, box, False)
        rows.append(box.Get())
    return np.array(rows, float).reshape(-1, 6)


def boxes_meet(boxes: Floats, others: Floats) -> np.ndarray:
    """Row by row; either may be a single box."""
    meet = (boxes[..., :3] <= others[..., 3:] + CLEAR) & (others[..., :3] <= boxes[..., 3:] + CLEAR)
    return np.asarray(meet.all(axis=-1))


def meeting_pairs(boxes: Floats, start: int = 0) -> tuple[Ints, Ints]:
    """Each pair of rows whose boxes meet, the lower first. The other is at least `start`."""
    corners: Any = boxes.reshape(-1, 2, 3)
    pairs = np.array(meeting(corners, corners[start:], CLEAR), np.int64).reshape(-1, 2) + np.array([0, start])
    first, second = pairs[pairs[:, 0] < pairs[:, 1]].T
    return first, second

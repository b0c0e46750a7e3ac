"""Shapes that lie far from the origin, as a site in national grid coordinates does.

At 10,000 km a coordinate is only good to 0.000002 mm, which is coarser than the kernel's tolerance. So such a shape
keeps its geometry near the origin, and only its placement says where it is.
"""

from __future__ import annotations

from collections.abc import Sequence

from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.runtimes.occt.motions import shift_by

_FAR_MM = 1e7


def site_of(point: Sequence[float], scale: float = 1.0) -> Vec | None:
    """A level shift to near the point, if that is far away. Its unit is `scale` mm.

    It is in whole units, so that subtracting it is exact.
    """
    x, y = point[0], point[1]
    return (float(round(x)), float(round(y)), 0.0) if max(abs(x), abs(y)) * scale > _FAR_MM else None


def shifted(shape: TopoDS_Shape, by: Vec) -> TopoDS_Shape:
    return shape.Moved(shift_by(by))


def far_placement(shape: TopoDS_Shape) -> Matrix | None:
    """The shape's own placement, if it takes the shape far away."""
    motion = shape.Location().Transformation()
    if motion.TranslationPart().Modulus() <= _FAR_MM:
        return None
    return tuple(tuple(motion.Value(row, column) for column in (1, 2, 3, 4)) for row in (1, 2, 3))

"""Rigid motions as OpenCASCADE's locations, which move a shape without copying it."""

from __future__ import annotations

from collections.abc import Sequence

from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location


def shift_by(step: Sequence[float]) -> TopLoc_Location:
    motion = gp_Trsf()
    motion.SetTranslation(gp_Vec(*step))
    return TopLoc_Location(motion)


def turn_about(axis: gp_Ax1, angle: float) -> TopLoc_Location:
    motion = gp_Trsf()
    motion.SetRotation(axis, angle)
    return TopLoc_Location(motion)


def displacement(start: gp_Ax3, end: gp_Ax3) -> TopLoc_Location:
    """The motion that takes one frame onto another."""
    motion = gp_Trsf()
    motion.SetDisplacement(start, end)
    return TopLoc_Location(motion)


def onto_z(direction: Sequence[float], origin: Sequence[float] = (0.0, 0.0, 0.0)) -> TopLoc_Location:
    """A motion that takes the line from `origin` along `direction` onto the Z axis."""
    motion = gp_Trsf()
    motion.SetTransformation(gp_Ax3(gp_Pnt(*origin), gp_Dir(*direction)))
    return TopLoc_Location(motion)

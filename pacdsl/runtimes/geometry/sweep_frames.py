"""The frames in which a sketch is carried along the path of a `sweep`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, flattest, norms, unit
from pacdsl.runtimes.geometry.samples import CurveSamples, turned

# Directions that differ by less are the same. Legs that meet at a smaller angle are tangent.
ALIGNED = 1e-6
SMOOTH = 1e-5
_WHIRL = 1e-3


class FrameLaw(NamedTuple):
    """Along one leg, v is `reference` made perpendicular to the tangent, and then rolled about it by a
    constant angle.
    """

    samples: CurveSamples
    reference: Floats
    roll: float

    def frames(self, tangents: Floats) -> tuple[Floats, Floats]:
        """The u and v directions at these tangents."""
        v = perpendicular_part(self.reference, tangents)
        v = math.cos(self.roll) * v + math.sin(self.roll) * np.cross(v, tangents)
        return np.cross(v, tangents), v


class Joint(NamedTuple):
    """Where one leg meets the next, in the plane perpendicular to `normal`. If `flush`, their ends coincide."""

    normal: Floats
    sharp: bool
    flush: bool


def perpendicular_part(direction: Floats, tangents: Floats) -> Floats:
    return unit(direction - (tangents @ direction)[..., None] * tangents)


def is_straight(samples: CurveSamples) -> bool:
    return bool(np.ptp(samples.tangents, axis=0).max() < 1e-9)


def is_round(loops: Sequence[Floats]) -> bool:
    """Whether a sketch is circles about its origin, so that no way of holding it differs from another."""
    return all(len(loop) > 100 and np.ptp(norms(loop)) < 1e-9 * norms(loop[0]) + 1e-9 for loop in loops)


def frame_laws(
    legs: Sequence[CurveSamples], up: Vec | None, any_way: bool
) -> tuple[list[FrameLaw], list[Joint | None]]:
    """Each leg's frame law, and the joint at its start: None for the first leg of an open path."""
    heading = legs[0].tangents[0]
    usual = np.array((0.0, 1.0, 0.0) if math.hypot(*heading[:2]) < ALIGNED else (0.0, 0.0, 1.0))
    upward = usual if up is None else unit(np.array(up, dtype=float))
    tangents = np.vstack([samples.tangents for samples in legs])
    defined = tangents[norms(np.cross(tangents, upward)) > ALIGNED]
    if len(defined) and defined[0] @ heading > ALIGNED - 1:
        v = turned(perpendicular_part(upward, defined[0]), defined[0], heading)
    else:
        v = perpendicular_part(usual, heading)
    first_v = v

    laws: list[FrameLaw] = []
    joints: list[Joint | None] = [None]
    for samples in legs:
        if laws:
            joint, v = _joint(laws[-1], samples, None if any_way else upward)
            joints.append(joint)
        reference = v if is_straight(samples) else _reference(samples, upward, any_way)
        u0, v0 = FrameLaw(samples, reference, 0.0).frames(samples.tangents[0])
        laws.append(FrameLaw(samples, reference, math.atan2(v @ u0, v @ v0)))
    if math.dist(legs[0].points[0], legs[-1].points[-1]) < 1e-5:
        joint, v = _joint(laws[-1], legs[0], None)
        joints[0] = joint._replace(flush=joint.flush and (any_way or math.dist(v, first_v) < ALIGNED))
    return laws, joints


def _joint(before: FrameLaw, samples: CurveSamples, upward: Floats | None) -> tuple[Joint, Floats]:
    """The joint, and the v direction just after it.

    At a corner v goes back toward `upward`, unless the path has turned over in an upright plane.
    """
    arriving, leaving = before.samples.tangents[-1], samples.tangents[0]
    if norms(arriving + leaving) < 1e-3:
        place = as_vec(samples.points[0])
        raise Fault(
            "bend-too-tight",
            f"the path turns straight back on itself at {show_point(place)}",
            "move that point, so that the legs on either side of it part",
            place=place,
        )
    v = turned(before.frames(arriving)[1], arriving, leaving)
    sharp = math.dist(arriving, leaving) > SMOOTH
    flush = not sharp or (is_straight(before.samples) and is_straight(samples))
    if sharp and upward is not None and norms(np.cross(leaving, upward)) > ALIGNED:
        wanted = perpendicular_part(upward, leaving)
        if norms(np.cross(v, wanted)) > ALIGNED:
            v, flush = wanted, False
    return Joint(unit(arriving + leaving), sharp, flush), v


def _reference(samples: CurveSamples, upward: Floats, any_way: bool) -> Floats:
    normal = flattest(samples.tangents)
    if np.abs(samples.tangents @ normal).max() < ALIGNED and (any_way or abs(normal @ upward) < ALIGNED):
        return normal
    choices = unit(
        np.array([normal, *(direction for direction in product((0.0, 1, -1, 2), repeat=3) if any(direction))])
    )
    clearest = choices[np.abs(samples.tangents @ choices.T).max(axis=0).argmin()]
    if any_way:
        return np.asarray(clearest)
    sideways = np.cross(samples.tangents, upward)
    whirls = (norms(sideways[1:]) < _WHIRL) | ((sideways[1:] * sideways[:-1]).sum(axis=1) < (_WHIRL) ** 2)
    if whirls.any():
        place = as_vec(samples.points[whirls.argmax()])
        raise Fault(
            "sweep-up",
            f"near {show_point(place)} the path runs along `up` while it curves in space, so the sketch would spin",
            "give a direction that the path never takes, such as up=({:.2g}, {:.2g}, {:.2g})".format(
                *clearest.round(2) + 0.0
            ),
            place=place,
        )
    return upward


def overhangs(law: FrameLaw, joint: Joint | None, end: int, points: Floats) -> Floats:
    """How far along the tangent each point of the sketch must go from one end (0 or -1) of a leg to reach its mitre."""
    if joint is None or not joint.sharp:
        return np.zeros(len(points))
    tangent = law.samples.tangents[end]
    return np.asarray(-(points[:, :2] @ (np.array(law.frames(tangent)) @ joint.normal)) / (tangent @ joint.normal))

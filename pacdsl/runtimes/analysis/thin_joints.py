"""Joints whose neck is a sliver: two inside edges close together, with the material widening on both sides."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, radians
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.arrays import unit as units
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import Joint

_INSIDE_EDGE = -radians(20)
_SQUARE = -radians(90.001)
# Faces that part at less than 35deg leave a crack beside the neck, so a much wider neck is already weak.
_CRACK = -radians(145)
# How far from the neck, and how far to a side, there must be material: in widths of the neck.
_PROBE_AT_CRACK = (0.3, 0.95)
_PROBE = (2.0, 2.0)
_NEIGHBOURS = 24
_ALL_PAIRS_UP_TO = 200
_ON = 1e-3


class Neck(NamedTuple):
    """`sides` are points of its two inside edges, and `lumps` points in the material at either end."""

    width: float
    middle: Vec
    way: Vec
    sides: tuple[Vec, Vec]
    lumps: tuple[Vec, Vec]


class ThinJoint(NamedTuple):
    neck: Neck
    parts: tuple[int, int]


def inside_edges(body: BrepBody) -> list[Joint]:
    found = []
    for brep_edge in body.topology.brep_edges:
        if len(set(brep_edge.brep_faces)) == 2 and (middle := brep_edge.joint(0.5)).angle < _INSIDE_EDGE:
            if brep_edge.analytic.kind == "circle" and len(set(brep_edge.vertices)) == 1 and middle.angle > _SQUARE:
                # The foot of a pin or a column, which is joined by its whole section.
                continue
            found += [middle] if brep_edge.analytic.kind == "line" else [brep_edge.joint(at / 8) for at in (1, 3, 5, 7)]
    return found


def find_necks(body: BrepBody, joints: Sequence[Joint]) -> list[Neck]:
    """The solid's necks, narrowest first."""
    if len(joints) < 2:
        return []
    points, tangents = np.array([joint.point for joint in joints]), np.array([joint.tangent for joint in joints])
    inward = -units(np.array([joint.normals for joint in joints]).sum(axis=1))
    others = _neighbours(points)
    gaps = points[others] - points[:, None]
    gaps -= tangents[others] * (gaps * tangents[others]).sum(axis=2, keepdims=True)
    ways, widths = units(gaps), np.linalg.norm(gaps, axis=2)
    opposed = (inward[others] * inward[:, None]).sum(axis=2) < -0.5
    facing = ((ways * inward[:, None]).sum(axis=2) > 0.6) & ((ways * inward[others]).sum(axis=2) < -0.6)
    widths[~(opposed & facing)] = np.inf
    mine = np.flatnonzero(widths.min(axis=1) < dist(*body.bounds) / 2)
    best = widths[mine].argmin(axis=1)
    theirs, ways, widths = others[mine, best], ways[mine, best], widths[mine, best]

    middles, through = points[mine] + ways * widths[:, None] / 2, units(np.cross(ways, tangents[mine]))
    cracked = np.array([joint.angle < _CRACK for joint in joints])
    reach = np.where((cracked[mine] & cracked[theirs])[:, None], _PROBE_AT_CRACK, _PROBE) * widths[:, None]
    ends = middles[:, None] + np.array([[-1], [1]]) * (through * reach[:, :1])[:, None]
    probes = ends[:, :, None] + np.array([[0], [-1], [1]]) * (ways * reach[:, 1:])[:, None, None]
    solid = np.reshape(body.contains(probes.reshape(-1, 3).tolist()), (-1, 2, 3)).astype(bool)
    necks = []
    for at in np.flatnonzero((solid[..., 0] & solid[..., 1:].any(axis=2)).all(axis=1)).tolist():
        here, there = (tuple(probes[at, end, 1 if solid[at, end, 1] else 2].tolist()) for end in (0, 1))
        sides = joints[mine[at]].point, joints[theirs[at]].point
        necks.append(
            Neck(float(widths[at]), tuple(middles[at].tolist()), tuple(ways[at].tolist()), sides, (here, there))
        )
    return sorted(necks, key=lambda neck: round(neck.width, 6))


def _neighbours(points: Floats) -> Ints:
    """A row for each point: all of them if they are few, which spares an ordinary part a slow import."""
    if len(points) <= _ALL_PAIRS_UP_TO:
        return np.tile(np.arange(len(points)), (len(points), 1))
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(points, _NEIGHBOURS)[1])


def thin_joints(necks: Sequence[Neck], joints: Sequence[Joint], parts: Sequence[BrepBody]) -> list[ThinJoint]:
    """The necks that are all that holds two parts together, one for each such pair."""
    extents = [part.bounds for part in parts]
    nearby: dict[int, list[int]] = {}
    for at, index in boxes.meeting([(neck.sides[0],) * 2 for neck in necks], extents, _ON):
        nearby.setdefault(at, []).append(index)
    points = np.array([joint.point for joint in joints])
    found: dict[tuple[int, int], Neck | None] = {}
    for at, indices in nearby.items():
        neck = necks[at]
        holders = {
            tuple(parts[index].contains(neck.lumps)): index
            for index in indices
            if all(lying_on(parts[index], neck.sides, _ON))
        }
        if (True, False) in holders and (False, True) in holders:
            one, other = sorted((holders[True, False], holders[False, True]))
            if (one, other) not in found:
                corners = np.array([extents[one], extents[other]])
                common = (
                    (corners[:, 0].max(axis=0) - _ON <= points) & (points <= corners[:, 1].min(axis=0) + _ON)
                ).all(axis=1)
                aside = np.abs((points - neck.middle) @ neck.way) > 1.5 * neck.width
                elsewhere = [joints[index].point for index in np.flatnonzero(common & aside).tolist()]
                wider = any(map(min, lying_on(parts[one], elsewhere, _ON), lying_on(parts[other], elsewhere, _ON)))
                found[one, other] = None if wider else neck
    thin = {pair: neck for pair, neck in found.items() if neck}
    if not thin:
        return []
    pairs = ((i, j) for i, j in boxes.meeting(extents, extents, _ON) if i < j and (i, j) not in thin)
    sound = (pair for pair in pairs if pair in found or parts[pair[0]].gap(parts[pair[1]]).distance == 0)
    group_of = {index: group[0] for group in linked(len(parts), sound) for index in group}
    joined = [ThinJoint(neck, pair) for pair, neck in thin.items() if group_of[pair[0]] != group_of[pair[1]]]
    return sorted(joined, key=lambda joint: (round(joint.neck.width, 4), joint.parts))

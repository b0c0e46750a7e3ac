"""Fillets and chamfers.

Along each chosen edge, the blend must pass through the point that a ball or a setback puts it at. Away from those
edges, nothing may change. Corners, and places where blends meet each other or another edge, are left free.
"""

import math

import cadquery as cq
import numpy as np
from scipy.spatial import KDTree

from tests.feature_chains.edges import SPACING, edges_of, unit
from tests.feature_chains.steps import EITHER, MARGIN, Rule, Step, both_sides, sides


def chosen_edges(edges, matches):
    """The sharp edges that match, and those that they run on into."""
    points = np.vstack([edge.points for edge in edges])
    chosen = [edge for edge in edges if matches(edge, points[:, 2].min(), points[:, 2].max()) and edge.turns]
    others = [edge for edge in edges if edge not in chosen]
    for edge in chosen:
        following = [other for other in others if edge.runs_into(other) and other.turns]
        others = [other for other in others if other not in following]
        chosen += following
    return chosen


def ball(edge, share, radius):
    """Where a fillet touches its two faces, and its middle."""
    point, tangent = edge.at(share)
    depth, centre = math.copysign(radius, edge.turn(share)), point
    for _ in range(4):
        feet, normals = zip(*(surface.foot(centre) for surface in edge.surfaces), strict=True)
        levels = [foot @ normal - depth for foot, normal in zip(feet, normals, strict=True)]
        centre = np.linalg.lstsq([*normals, tangent], [*levels, point @ tangent])[0]
    outward = unit(normals[0] + normals[1])
    return [centre + depth * normal for normal in normals], centre + depth * outward, outward


def bevel(edge, share, setback):
    """The same of a chamfer."""
    point, tangent = edge.at(share)
    normals = [surface.foot(point)[1] for surface in edge.surfaces]
    ways = np.cross(normals[0], tangent), np.cross(tangent, normals[1])
    feet = [surface.foot(point + setback * way)[0] for surface, way in zip(edge.surfaces, ways, strict=True)]
    return feet, (feet[0] + feet[1]) / 2, unit(normals[0] + normals[1])


def blend_rule(before, matches, section, size):
    """With no `section`, the blend itself is left free."""
    edges = edges_of(before.shape)
    chosen = chosen_edges(edges, matches)
    if not chosen:
        return Rule(lambda points: sides(before.holds(points)), both_sides(before, 300))
    everything = KDTree(np.vstack([edge.points for edge in edges]))
    owners = np.repeat(np.arange(len(edges)), [len(edge.points) for edge in edges])
    sharpest = max(abs(turn) for edge in chosen for turn in edge.turns)
    reach = size * max(1.0, math.tan(min(sharpest, 2.8) / 2))
    middles, outwards = [np.full(3, 1e9)], [np.zeros(3)]
    for edge in chosen if section else ():
        for share in (0.3, 0.7):
            near = everything.query_ball_point(edge.at(share)[0], 2 * reach + SPACING / 2)
            if len(set(owners[near])) == 1 and abs(edge.turn(share)) > 0.2:
                feet, middle, outward = section(edge, share, size)
                if before.distances(np.array(feet)).max() < MARGIN:
                    middles.append(middle)
                    outwards.append(outward)
    middles, outwards = np.array(middles), np.array(outwards)
    blended, stations = KDTree(np.vstack([edge.points for edge in chosen])), KDTree(middles)

    def side(points):
        found = np.where(blended.query(points)[0] < 2 * reach + SPACING, EITHER, sides(before.holds(points)))
        gaps, rows = stations.query(points)
        return np.where(gaps < 4 * MARGIN, sides(((points - middles[rows]) * outwards[rows]).sum(axis=1) < 0), found)

    probes = [middles[1:] + height * MARGIN * outwards[1:] for height in (-2.8, -1.6, 1.6, 2.8)]
    return Rule(side, np.vstack([*probes, both_sides(before, 300)]))


def is_level(edge, z):
    return np.abs(edge.points[:, 2] - z).max() < 1e-4


def _upright(edge):
    return np.ptp(edge.points[:, :2], axis=0).max() < 1e-6


def _query(random, stock):
    """A query, and a test of an edge that is also given the solid's lowest and highest z."""
    top = stock.top
    queries = {
        "edges(side=Z)": (3 * stock.flat_top, lambda edge, _, high: is_level(edge, high)),
        "edges(side=-Z)": (2 * stock.flat_bottom, lambda edge, low, _: is_level(edge, low)),
        "edges(along=Z)": (3 * stock.upright_edges, lambda edge, *_: _upright(edge)),
        "edges(convex=false)": (0.1 + 3 * stock.inside_edges, lambda edge, *_: edge.inside),
        f"edges(z={top:g})": (stock.flat_top, lambda edge, *_: is_level(edge, top)),
    }
    [text] = random.choices(list(queries), [weight for weight, _ in queries.values()])
    stock.upright_edges &= text != "edges(along=Z)"
    stock.inside_edges &= text != "edges(convex=false)"
    return text, queries[text][1]


def _blend(random, stock, text, section, apply):
    (query, matches), size = _query(random, stock), random.choice([0.4, 0.5, 0.8, 1, 1, 1.5, 2, 3])

    def plain(shape):
        edges = [edge.edge for edge in chosen_edges(edges_of(shape), matches)]
        return apply(cq.Compound.makeCompound([shape]), size, edges)

    return Step(text.format("{0}", query, size), lambda before: blend_rule(before, matches, section, size), plain)


def fillet(random, stock):
    return _blend(random, stock, "fillet({}, {}, r={})", ball, lambda shape, size, edges: shape.fillet(size, edges))


def chamfer(random, stock):
    return _blend(
        random, stock, "chamfer({}, {}, size={})", bevel, lambda shape, size, edges: shape.chamfer(size, None, edges)
    )

"""Uneven blends and scaling, and an extrusion whose length the solid decides."""

import math

import cadquery as cq
import numpy as np
from OCP.BRepFilletAPI import BRepFilletAPI_MakeFillet
from trimesh.ray.ray_pyembree import RayMeshIntersector

from tests.feature_chains import blends
from tests.feature_chains.edges import edges_of, unit
from tests.feature_chains.meshed import Meshed
from tests.feature_chains.outlines import outline, prism
from tests.feature_chains.steps import OUTSIDE, Rule, Step, both_sides, sides, size

# Above anything that a chain makes.
_SKY = 80


def variable_fillet(random, stock):
    """Along the front edge of the bottom, from left to right. A solid with no such edge gets an even fillet."""
    if not (stock.upright_edges and stock.flat_bottom):
        return blends.fillet(random, stock)
    left, right = random.sample([0.5, 1, 1.5, 2, 3], 2)

    def matching(solid):
        front = solid.BoundingBox().ymin
        return lambda edge, low, _: blends.is_level(edge, low) and np.abs(edge.points[:, 1] - front).max() < 1e-3

    def rule(before):
        chain = blends.chosen_edges(edges_of(before.shape), matches := matching(before.shape))
        if len(chain) != 1:
            return blends.blend_rule(before, matches, None, max(left, right))
        ends = sorted(point[0] for point, _ in chain[0].ends)

        def section(edge, share, _):
            return blends.ball(edge, share, np.interp(edge.at(share)[0][0], ends, (left, right)))

        return blends.blend_rule(before, matches, section, max(left, right))

    def plain(shape):
        (edge,) = blends.chosen_edges(edges_of(shape), matching(shape))
        maker = BRepFilletAPI_MakeFillet(shape.wrapped)
        maker.Add((left + right) / 2, edge.edge.wrapped)
        return cq.Shape.cast(maker.Shape())

    query = "edges(side=-Z) & edges(side=-Y)"
    return Step(f"fillet({{0}}, {query}, r=[{left}, {right}], start=(-999, 0, 0))", rule, plain)


def uneven_chamfer(random, stock):
    """Round the bottom, with one setback on it and another on the walls."""
    if not stock.flat_bottom:
        return blends.chamfer(random, stock)
    flat, wall = random.sample([0.5, 1, 1.5, 2, 3], 2)

    def matches(edge, low, _):
        return blends.is_level(edge, low)

    def section(edge, share, _):
        level = edge.at(share)[0][2]
        feet = [
            choose(blends.bevel(edge, share, setback)[0], key=lambda foot: abs(foot[2] - level))
            for choose, setback in ((min, flat), (max, wall))
        ]
        outward = unit(np.cross(feet[1] - feet[0], edge.at(share)[1]))
        return feet, (feet[0] + feet[1]) / 2, outward * np.sign(outward @ blends.bevel(edge, share, flat)[2])

    def plain(shape):
        edges = [edge.edge for edge in blends.chosen_edges(edges_of(shape), matches)]
        return cq.Compound.makeCompound([shape]).chamfer(flat, wall, edges)

    text = f"chamfer({{0}}, edges(side=-Z), size={flat}, face=faces(side=-Z), size2={wall})"
    return Step(text, lambda before: blends.blend_rule(before, matches, section, max(flat, wall)), plain)


def scale(random, stock):
    x, y, z = factors = random.sample([0.8, 1, 1, 1.1, 1.25], 3)
    stock.half_x, stock.half_y = stock.half_x * x, stock.half_y * y
    stock.top, stock.bottom = round(stock.top * z, 6), round(stock.bottom * z, 6)

    def rule(before):
        return Rule(lambda points: sides(before.holds(points / factors)), both_sides(before, 300) * factors)

    matrix = cq.Matrix(np.diag([*map(float, factors), 1.0]).tolist())
    return Step(f"scale({{0}}, x={x}, y={y}, z={z})", rule, lambda shape: shape.transformGeometry(matrix))


def post(random, stock):
    """It comes down from above, and each point of it stops where it first meets the solid."""
    width = size(random, 5, 10)
    base = outline(random.choice(["rect", "rounded", "circle", "hexagon"]), width, size(random, 3, width - 1))
    (x, y), top = (round(at / 2, 1) for at in stock.spot(random)), math.ceil(stock.top + size(random, 4, 20))
    stock.inside_edges = True

    def column():
        return prism(base.face(), -_SKY, top).translate((x, y, 0))

    def rule(before):
        within, rays = Meshed(column()), RayMeshIntersector(before.mesh)

        def side(points):
            starts, down = points * (1, 1, 0) + (0, 0, top), np.tile((0.0, 0.0, -1.0), (len(points), 1))
            met, rows, _ = rays.intersects_location(starts, down, multiple_hits=False)
            floors = np.full(len(points), np.inf)
            floors[rows] = met.reshape(-1, 3)[:, 2]
            found = sides(within.holds(points) & (points[:, 2] > floors) & ~before.holds(starts))
            return np.where(found == OUTSIDE, sides(before.holds(points)), found)

        return Rule(side, np.vstack([both_sides(within, 400), both_sides(before, 200)]))

    def plain(shape):
        pieces = [piece for piece in column().cut(shape).Solids() if piece.BoundingBox().zmax > top - 1e-3]
        if not pieces or any(piece.BoundingBox().zmin < 1 - _SKY for piece in pieces):
            raise ValueError("a part of it misses, or it starts inside")
        return shape.fuse(*pieces).clean()

    start = f"plane(at=({x}, {y}, {top}), normal=-Z)"
    return Step(f"{{0}} + extrude({base.text}, on={start}, until={{0}})", rule, plain)

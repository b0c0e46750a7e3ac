"""Shells and offsets, which are held against distances to the solid that they were made from."""

import cadquery as cq
import numpy as np
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeOffsetShape
from scipy.spatial import KDTree

from tests.feature_chains.edges import SPACING, edges_of
from tests.feature_chains.steps import EITHER, MARGIN, Rule, Step, both_sides, sides


def _around_level(triangles, height):
    return np.vstack([triangles.beside(150, height + low * MARGIN, height + (low + 3) * MARGIN) for low in (-5, 2)])


def offset(random, stock):
    by = random.choice([0.5, 1, 1, 2, 3, -0.5, -1, -1.5])
    stock.top, stock.bottom = stock.top + by, stock.bottom - by

    def rule(before):
        def side(points):
            return sides(before.distances(points) * sides(before.holds(points)) > -by)

        return Rule(side, _around_level(before, by))

    def plain(shape):
        maker = BRepOffsetAPI_MakeOffsetShape()
        maker.PerformByJoin(shape.wrapped, by, 1e-4)
        made = cq.Shape.cast(maker.Shape())
        return made if made.Solids() else cq.Solid.makeSolid(made.Shells()[0])

    return Step(f"offset({{0}}, by={by})", rule, plain)


def _without_opening(before, way):
    """The level of the bottom or the top, and the solid's other faces."""
    level = before.bounds[way > 0][2]
    in_plane = (np.abs(before.corners[..., 2] - level) < 1e-4).all(axis=1)
    return level, before.without((np.bincount(before.faces, ~in_plane) == 0)[before.faces] & bool(way))


def _end_area(shape, way):
    return sum(face.Area() for face in shape.faces(">Z" if way > 0 else "<Z").Faces())


def shell(random, stock):
    wall = random.choice([1, 1.2, 1.5, 2, 2, 2.5, 3])
    # The opening is at the bottom, at the top, or nowhere.
    way = random.choice([0, *[-1] * 5 * stock.flat_bottom, *[1] * 2 * stock.flat_top])
    stock.inside_edges = True
    if way > 0:
        stock.top, stock.half_x, stock.half_y = stock.bottom + wall, stock.half_x - wall, stock.half_y - wall

    def rule(before):
        level, closed = _without_opening(before, way)
        roots = KDTree(np.vstack([(1e9, 1e9, 1e9), *(edge.points for edge in edges_of(before.shape) if edge.inside)]))

        def side(points):
            found = sides(before.holds(points))
            inner = points[found > 0]
            feet = closed.nearest(inner)
            distances = np.linalg.norm(feet - inner, axis=1)
            # At the rim of an opening, a leaning wall may be carried on or rounded off.
            at_rim = (np.abs(feet[:, 2] - level) < 1e-4) & bool(way)
            free = at_rim & (distances < 3 * wall)
            # Beneath a thin rib the cavity may pass flat. Unlike a rounded edge, that ridge has no room for a ball.
            ridge = (wall < distances) & (distances < 1.42 * wall) & (roots.query(feet)[0] < SPACING)
            centres = inner[ridge] + (inner - feet)[ridge] * (wall / distances[ridge])[:, None]
            free[ridge] |= closed.distances(centres) < distances[ridge] + wall - MARGIN / 2
            found[found > 0] = np.where(free, EITHER, sides(distances < wall))
            return found

        return Rule(side, np.vstack([_around_level(closed, -wall), both_sides(before, 150)]))

    def plain(shape):
        solid = cq.Workplane(obj=shape.Solids()[0] if len(shape.Solids()) == 1 else shape)
        hollowed = (solid.faces(">Z" if way > 0 else "<Z") if way else solid).shell(-wall).val()
        if hollowed.Volume() > shape.Volume() - 1e-3:
            raise ValueError("there is no room for a cavity")
        if way and abs(_end_area(hollowed, way) - _end_area(shape, way)) < 1e-6:
            raise ValueError("the cavity doesn't reach the face that was to be open")
        return hollowed

    opening = f", open=faces(side={'Z' if way > 0 else '-Z'})" if way else ""
    return Step(f"shell({{0}}, wall={wall}{opening})", rule, plain)


def outward_shell(random, stock):
    wall, way = random.choice([1, 1.5, 2, 3]), random.choice([0, *[-1] * 4 * stock.flat_bottom])
    stock.top, stock.bottom, stock.inside_edges = stock.top + wall, stock.bottom - wall * (not way), True

    def rule(before):
        level, closed = _without_opening(before, way)

        def side(points):
            feet, outside = closed.nearest(points), ~before.holds(points)
            distances = np.linalg.norm(feet - points, axis=1)
            # At the rim of the opening, a leaning wall may be carried on or rounded off.
            free = outside & (np.abs(feet[:, 2] - level) < 1e-4) & (distances < 3 * wall) & bool(way)
            # One that leans out over the opening may be cut off level with it.
            free |= (points[:, 2] < level) & (distances < wall) & bool(way)
            return np.where(free, EITHER, sides(outside & (distances < wall)))

        return Rule(side, np.vstack([_around_level(closed, wall), both_sides(before, 150)]))

    def plain(shape):
        solid = cq.Workplane(obj=shape.Solids()[0] if len(shape.Solids()) == 1 else shape)
        return (solid.faces("<Z") if way else solid).shell(wall).val()

    return Step(f"shell({{0}}, wall={wall}{', open=faces(side=-Z)' * bool(way)}, outward=true)", rule, plain)

"""Draft and direct edits, which are held against the solid that they were made from."""

import math

import cadquery as cq
import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing
from scipy.spatial import KDTree

from tests.feature_chains.edges import SPACING, edges_of
from tests.feature_chains.steps import EITHER, INSIDE, MARGIN, OUTSIDE, Rule, Step, both_sides, sides

UP = np.array([0.0, 0.0, 1.0])


def remove(random, stock):
    """A hole that is drilled and then removed leaves the solid as it was."""
    x, y = stock.spot(random)

    def rule(before):
        heights = np.linspace(*(corner[2] for corner in before.bounds), 100)
        return Rule(lambda points: sides(before.holds(points)), np.array([(x, y, z) for z in heights]))

    def plain(shape):
        drilled = shape.cut(cq.Solid.makeCylinder(0.85, 2000, (x, y, -1000)))
        walls = [face for face in drilled.Faces() if face.geomType() == "CYLINDER" and face.BoundingBox().xlen < 1.71]
        if not walls or any(len(wall.edges("%LINE").Edges()) > 1 for wall in walls):
            raise ValueError("the hole doesn't go all the way round")
        maker = BRepAlgoAPI_Defeaturing()
        maker.SetShape(drilled.wrapped)
        for wall in walls:
            maker.AddFaceToRemove(wall.wrapped)
        maker.Build()
        return cq.Shape.cast(maker.Shape())

    return Step(f"remove(drill({{0}}, d=1.7, at=({x}, {y})), holes(d=1.7))", rule, plain)


def push(random, stock):
    """The bottom goes down. What is beside its outline depends on the slopes and the fillets there."""
    by = random.choice([0.5, 1, 2])
    stock.bottom -= by

    def rule(before):
        level = before.bounds[0][2]
        flat = (np.abs(before.corners[..., 2] - level) < 1e-4).all(axis=1)
        if not flat.any():
            return Rule(lambda points: np.full(len(points), OUTSIDE), both_sides(before, 100))
        bottom, rest = before.without(~flat), before.without(flat)

        def side(points):
            found, below = sides(before.holds(points)), points[:, 2] < level
            found[(found == OUTSIDE) & (points[:, 2] < level + 8)] = EITHER
            feet = points[below] * (1, 1, 0) + level * UP
            under = (bottom.distances(feet) < 1e-3) & (rest.distances(feet) > 1.5 * by)
            found[below] = np.where(under, INSIDE, EITHER)
            found[points[:, 2] < level - by] = OUTSIDE
            return found

        return Rule(side, bottom.beside(300, by - 5 * MARGIN, by + 5 * MARGIN))

    def plain(shape):
        bottoms = [face for face in shape.Faces() if face.BoundingBox().zmax < shape.BoundingBox().zmin + 1e-4]
        beside = [other for face in bottoms for other in face.siblings(shape, "Edge").Faces()]
        if not bottoms or any(abs(face.normalAt().z) > 1e-6 for face in beside):
            raise ValueError("it isn't a prism there")
        return shape.fuse(*(face.thicken(by) for face in bottoms))

    return Step(f"push({{0}}, faces(side=-Z), by={by})", rule, plain)


def draft(random, stock):
    """Where the solid is a prism, each section is an offset of what it was."""
    angle, level = random.choice([1, 1.5, 2]), stock.bottom
    slope = math.tan(math.radians(angle))
    stock.upright_edges = False

    def rule(before):
        edges = [edge.points for edge in edges_of(before.shape) if edge.inside]
        roots = KDTree(np.vstack([(1e9, 1e9, 1e9), *edges]))

        def side(points):
            held, away = sides(before.holds(points)), before.distances(points)
            shift = (points[:, 2] - level) * slope
            prismatic = np.all([np.abs(before.distances(points + way * UP) - away) < 0.01 for way in (-3, 3)], axis=0)
            plain = prismatic & (shift > 0) & (roots.query(points)[0] > 4 * shift + SPACING)
            far = away > 4 * np.abs(shift) + MARGIN
            return np.where(plain, sides(held * away > shift), np.where(far, held, EITHER))

        return Rule(side, before.beside(400, -(before.bounds[1][2] - level) * slope - 3 * MARGIN, 3 * MARGIN))

    def plain(shape):
        upright = [face for face in shape.Faces() if abs(face.normalAt().z) < 1e-6]
        if not upright or any(face.geomType() not in ("PLANE", "CYLINDER") for face in upright):
            raise ValueError("it has no faces that can be tilted")
        base = cq.Face.makePlane(1, 1, (0, 0, level), (0, 0, 1))
        return cq.occ_impl.shapes.draft(shape, base, cq.Compound.makeCompound(upright), (0, 0, 1), angle)

    return Step(f"draft({{0}}, angle={angle}deg, at=(0, 0, {level}))", rule, plain)

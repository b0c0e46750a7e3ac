"""The curved models as manifold3d meshes, which is what an OpenSCAD user would get: no exact faces, and no STEP file.

python manifold_models.py NAME SIZE prints the volume and the seconds, or nothing if the model needs splines or fillets.
"""

import math
import sys
import time

from manifold3d import CrossSection, Manifold, OpType

CHORD = 0.02


def sides(radius):
    """As many as pacdsl gives a circle."""
    return 4 * math.ceil(math.pi / 2 / min(math.radians(15), 2 * math.acos(1 - CHORD / radius)))


def rod(radius, length, top=None):
    return Manifold.cylinder(length, radius, radius if top is None else top, sides(radius))


def ball(radius):
    return Manifold.sphere(radius, sides(radius))


def outward(solid, x, z, angle):
    """A solid that stood on the origin, laid along a radius."""
    return solid.rotate((0, 90, 0)).translate((x, 0, z)).rotate((0, 0, angle))


def cut(target, tools):
    return Manifold.batch_boolean([target, *tools], OpType.Subtract)


def lampshade(n):
    shade = CrossSection([[(110, 0), (112, 0), (62, 140), (60, 140)]]).revolve(sides(112))
    rows = [rod(4.5 - 2 * i / n, 90) for i in range(n)]
    return cut(shade, (outward(rows[i], 40, 14 + i * 112 / n, i * 7.5 + j * 15) for i in range(n) for j in range(24)))


def golf_ball(n):
    dimple, heights = ball(4.2), [1 - (2 * i + 1) / n for i in range(n)]
    dimples = [dimple.translate((25 * math.sqrt(1 - h * h), 0, 25 * h)) for h in heights]
    return cut(ball(21.35), (dimple.rotate((0, 0, i * 137.508)) for i, dimple in enumerate(dimples)))


def strainer(n):
    bowl, hole = (ball(80) - ball(78.5)).trim_by_plane((0, 0, -1), 0), rod(2, 80)
    sites = [(i * 9, j * 60 / i) for i in range(1, n + 1) for j in range(6 * i)]
    return cut(bowl, (hole.translate((x, 0, -90)).rotate((0, 0, angle)) for x, angle in sites))


def tray(n):
    pocket = Manifold.batch_hull([ball(3).translate((x, y, z)) for x in (-9, 9) for y in (-5, 5) for z in (6, 20)])
    pockets = (pocket.translate(((i - 3.5) * 28, (j - (n - 1) / 2) * 20, 0)) for i in range(8) for j in range(n))
    return cut(Manifold.cube((230, n * 20 + 6, 14), True).translate((0, 0, 7)), pockets)


def grip(n):
    flute = CrossSection.circle(1.5, sides(1.5)).translate((16.5, 0)).extrude(42, 60, 63).translate((0, 0, -1))
    return cut(rod(16, 40), [rod(6, 40), *(flute.rotate((0, 0, i * 360 / n)) for i in range(n))])


def roller(n):
    stud = rod(4, 9, 1.5)
    studs = [outward(stud, 22, 10 + i * 12, i * 15 + j * 30) for i in range(n) for j in range(12)]
    return Manifold.batch_boolean([rod(25, 8 + n * 12), *studs], OpType.Add)


def drum(n):
    slot, height = Manifold.batch_hull([rod(2.5, 20).translate((x, 0, 0)) for x in (-9, 9)]), 12 + n * 30
    slots = [outward(slot, 40, 21 + i * 30, j * 15) for i in range(n) for j in range(24)]
    return cut(rod(50, height), [rod(48, height), *slots])


def knob(n):
    rows = [ball(3.5 - i * 0.15).translate((41 - (7 + i * 8) / 5, 0, 7 + i * 8)) for i in range(n)]
    return cut(rod(40, 65, 27), (rows[i].rotate((0, 0, i * 10 + j * 20)) for i in range(n) for j in range(18)))


def shower_head(n):
    jet, steps = rod(1.5, 60).translate((2, 3, 100)), [(i - (n - 1) / 2) * 10 for i in range(n)]
    dome = ball(150).trim_by_plane((0, 0, 1), 115)
    return cut(dome, [ball(147), *(jet.translate((x, y, 0)) for x in steps for y in steps)])


def sparger(n):
    wall = CrossSection.circle(12, sides(12)) - CrossSection.circle(10, sides(12))
    rows = [(rod(1.5, 20).translate((radius, 0, 0)), start) for radius, start in ((116, 1), (124, 3))]
    holes = (hole.rotate((0, 0, start + i * 360 / n)) for hole, start in rows for i in range(n))
    return cut(wall.translate((120, 0)).revolve(sides(132)), holes)


def barrel(n):
    end = CrossSection.circle(1.2, sides(1.2))
    fin = CrossSection.batch_hull([end.translate((30, 0)), end.translate((52, 0))])
    fins = [fin.translate((0, 4 + i * 6)) for i in range(n)]
    profile = CrossSection.batch_boolean([CrossSection.square((7, n * 6 + 2)).translate((25, 0)), *fins], OpType.Add)
    stud = rod(4, n * 6 + 4).translate((42, 0, -1))
    return cut(profile.revolve(sides(53.2)), (stud.rotate((0, 0, 15 + i * 60)) for i in range(6)))


def header(n):
    def tree(radius, branch_radius, reach, past):
        pair = [rod(branch_radius, reach).rotate((lean, 0, 0)) for lean in (50, -50)]
        branches = [branch.translate((20 + i * 30, 0, 0)) for i in range(n) for branch in pair]
        return Manifold.batch_boolean(
            [outward(rod(radius, n * 30 + 10 + 2 * past), -past, 0, 0), *branches], OpType.Add
        )

    return tree(25, 9, 60, 0) - tree(22, 7, 61, 1)


def burner(n):
    port = outward(rod(1.3, 18), -9, 0, 0).rotate((0, -25, 0))
    rows = [port.translate((55 - i * 4, 0, 6 + i * 8)) for i in range(4)]
    ports = (rows[i].rotate((0, 0, i * 5 + j * 360 / n)) for i in range(4) for j in range(n))
    return cut(rod(60, 40, 40), [rod(56, 36, 38), *ports])


def massage_ball(n):
    spike = rod(4, 11, 1).translate((0, 0, 33))
    spikes = [spike.rotate((0, math.degrees(math.acos(1 - (2 * i + 1) / n)), i * 137.508)) for i in range(n)]
    return Manifold.batch_boolean([ball(35), *spikes], OpType.Add)


def isogrid(n):
    floor = CrossSection.circle(2, sides(2)).translate((3, 4)).revolve(sides(5))
    corner = Manifold.batch_hull([floor, rod(5, 16).translate((0, 0, 4))])
    pocket = Manifold.batch_hull([corner.translate((10, 0, 0)).rotate((0, 0, angle)) for angle in (0, 120, 240)])
    sites = [(j * 34, i * 21, (i + j) % 2) for i in range(10) for j in range(n)]
    pockets = (pocket.rotate((0, 0, 180 * turned)).translate((x + 10 * turned, y, 0)) for x, y, turned in sites)
    return cut(Manifold.cube((n * 34 + 8, 233, 12)).translate((-16, -22, 0)), pockets)


def helical_gear(n):
    corners = (n - 2.5, 0), (n + 2, 0.22), (n + 2, 0.42), (n - 2.5, 0.64)
    polar = [(radius, (i + at) * math.tau / n) for i in range(n) for radius, at in corners]
    blank = CrossSection([[(r * math.cos(a), r * math.sin(a)) for r, a in polar]]).extrude(16, 12, 12)
    hole = rod(n / 8, 16).translate((n * 0.55, 0, 0))
    return cut(blank, [rod(n / 4, 16), *(hole.rotate((0, 0, i * 60)) for i in range(6))])


def flexible_duct(n):
    long = 30 + n * 10
    ribs = [CrossSection.circle(3.5, sides(3.5)).translate((50, 20 + i * 10)) for i in range(n)]
    flanges = [CrossSection.square((35, 10)).translate((45, z)) for z in (0, long - 10)]
    wall = CrossSection.batch_boolean([CrossSection.square((5, long)).translate((45, 0)), *ribs, *flanges], OpType.Add)
    bolt = (rod(4.5, long) + rod(7, long - 12).translate((0, 0, 6))).translate((68, 0, 0))
    return cut(wall.revolve(sides(80)), (bolt.rotate((0, 0, i * 22.5)) for i in range(16)))


def tube_bundle(n):
    spans, wall = [40 + i * 22 for i in range(6)], CrossSection.circle(8, sides(8)) - CrossSection.circle(6.5, sides(8))
    bends = [wall.translate((r, 0)).revolve(sides(r + 8) // 2, 180).rotate((90, 0, 0)) for r in spans]
    seats = [(side * r, j * 22, 0) for r in spans for side in (-1, 1) for j in range(n)]
    sheet = cut(Manifold.cube((360, n * 22 + 20, 20)).translate((-180, -20, 0)), map(rod(8, 20).translate, seats))
    placed = [bend.translate((0, j * 22, 600)) for bend in bends for j in range(n)]
    return Manifold.batch_boolean([sheet, *placed, *map(wall.extrude(600).translate, seats)], OpType.Add)


def valve_block(n):
    long = 20 + n * 30
    tools = [outward(rod(7, long), 0, 25, 0).translate((0, y, 0)) for y in (-15, 15)]
    for i in range(n):
        tools += [rod(4, 35).translate((20 + i * 30, y, 25)) for y in (-15, 15)]
        tools += [outward(rod(5, 25), 15, 26, angle).translate((32 + i * 30, 0, 0)) for angle in (-90, 90)]
    return cut(Manifold.cube((long, 70, 50)).translate((0, -35, 0)), tools)


TUNED = (lampshade, golf_ball, strainer, tray, grip, roller, drum, knob, shower_head, sparger, barrel, header)
UNTUNED = (burner, massage_ball, isogrid, helical_gear, flexible_duct, tube_bundle, valve_block)
MODELS = {model.__name__: model for model in (*TUNED, *UNTUNED)}

if __name__ == "__main__" and sys.argv[1] in MODELS:
    started = time.perf_counter()
    solid = MODELS[sys.argv[1]](int(sys.argv[2]))
    solid.to_mesh()
    print(solid.volume(), time.perf_counter() - started)

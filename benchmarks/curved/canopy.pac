# A freeform sheet with n rows of ten round holes, each of its own size.
param n: Int = 6
ribs = [spline([(0, y, 0), (250, y, h), (500, y, 0.2 * h)]) for y, h in zip([0mm, 180mm, 360mm], [70mm, 30mm, 55mm])]
holes = [cylinder(d=14 + i + j, z=-50..150, at=(34 + i * 48, 30 + j * 300 / n)) for i in range(10) for j in range(n)]
output part = extrude(loft(ribs), by=(0, 0, 4)) - holes

param n: Int = 2000
rows = round(sqrt(n * 0.8))
columns = n // rows
points = grid(columns, rows, dx=10, dy=10)
reach = columns * 8mm
sizes = [remap(clamp(distance(p, (30, 20)), 0, reach), 0..reach, 2mm..8mm) for p in points]
holes = [cylinder(d=d, z=3, at=p) for p, d in zip(points, sizes)]
output panel = box(x=columns * 10 + 10, y=rows * 10 + 10, z=3) - holes

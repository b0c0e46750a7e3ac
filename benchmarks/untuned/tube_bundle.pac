# A tube sheet with n rows of six hollow U-tubes, as separate solids.
param n: Int = 8
spans = [40mm + i * 22 for i in range(6)]
bends = [path([(-r, 0, 0), (-r, 0, 600 + r), (r, 0, 600 + r), (r, 0, 0)], round=r) for r in spans]
tubes = [move(sweep(circle(d=16) - circle(d=13), bend), y=j * 22) for bend in bends for j in range(n)]
seats = [cylinder(d=16, z=20, at=(side * r, j * 22)) for r in spans for side in [-1, 1] for j in range(n)]
output part = concat([box(x=360, y=-20 .. n * 22, z=20) - seats], tubes)

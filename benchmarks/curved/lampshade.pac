# A conical shade with n rings of 24 holes, which shrink toward the top.
param n: Int = 6
shade = revolve(polygon([(110, 0), (112, 0), (62, 140), (60, 140)]))
rings = [around(cylinder(d=9 - 4 * i / n, x=40..130, at=(0, 14 + i * 112 / n)) |> rotate(i * 7.5deg), 24) for i in range(n)]
output part = shade - concat(rings)

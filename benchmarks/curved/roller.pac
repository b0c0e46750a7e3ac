# A roller with n staggered rings of twelve conical studs.
param n: Int = 10
rings = [around(cone(d1=8, d2=3, x=22..31, at=(0, 10 + i * 12)) |> rotate(i * 15deg), 12) for i in range(n)]
output part = cylinder(d=50, z=8 + n * 12) + concat(rings)

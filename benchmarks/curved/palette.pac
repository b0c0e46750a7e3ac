# A disc with n rings of round wells, each with a rounded floor and rim.
param n: Int = 4
wells = concat([cylinder(d=20, z=4..20, at=ring(6 * i, d=52 * i)) for i in range(1, n + 1)])
output part = cylinder(d=52 * n + 36, z=12) - wells
  |> fillet(edges(z=4), r=5)
  |> fillet(edges(side=Z), r=1.5)

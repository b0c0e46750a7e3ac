# A panel with n rows of ten triangular pockets, rounded in their corners and at their floors.
param n: Int = 6
triangle = fillet(ngon(3, d=40), r=5)
pockets = [
  extrude(rotate(triangle, (i + j) % 2 * 180deg) |> move(x=j * 34 + (i + j) % 2 * 10, y=i * 21), z=2..20)
  for i in range(10)
  for j in range(n)
]
output part = box(x=-16 .. n * 34 - 8, y=-22..211, z=12) - pockets
  |> fillet(edges(z=2), r=2)

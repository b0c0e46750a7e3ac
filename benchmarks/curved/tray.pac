# A tray with n rows of eight pockets, whose inside edges are all rounded.
param n: Int = 8
pockets = box(x=24, y=16, z=3..20, at=grid(8, n, dx=28, dy=20))
output part = (box(x=230, y=n * 20 + 6, z=14) - pockets) |> fillet(edges(convex=false), r=3)

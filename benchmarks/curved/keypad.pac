# A mat with n rows of twelve tapered keys, rounded at the top and at the root.
param n: Int = 5
key = extrude(rect(u=14, v=14, round=3), z=2..9, taper=6deg) |> fillet(edges(side=Z), r=1)
keys = [move(key, x=at.x, y=at.y) for at in grid(12, n, dx=19, dy=19)]
output part = box(x=236, y=n * 19 + 8, z=2) + keys
  |> fillet(edges(convex=false), r=1)
